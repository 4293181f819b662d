"""A scene as a file: a NumPy .npz archive with no pickles, whose bytes depend on the scene alone."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from flyproof.core.errors import InputError
from flyproof.scenarios.scene import PART, Light, Mover, Parts, Scene, SceneObject, Walker

FORMAT_VERSION = 1
MAX_UNPACKED = 20_000_000  # bytes: about 200,000 parts


def save_scene(scene: Scene) -> bytes:
    """The scene, exactly."""
    header = {
        "format_version": FORMAT_VERSION,
        "size": scene.size,
        "light": asdict(scene.light),
        "objects": [{**vars(thing), "traits": dict(thing.traits)} for thing in scene.objects],
        "movers": [mover.object for mover in scene.movers],
    }
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), "parts": scene.parts}
    for number, mover in enumerate(scene.movers):
        arrays |= {f"parts{number}": mover.parts, f"track{number}": mover.track}
        if isinstance(mover, Walker):
            arrays[f"joints{number}"] = mover.joints
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            entry = zipfile.ZipInfo(f"{name}.npy")  # always dated 1980
            entry.create_system = 3  # Unix, on Windows too
            archive.writestr(entry, member.getvalue(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def load_scene(data: bytes) -> Scene:
    """Read what `save_scene` wrote, in this release or an earlier one."""
    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED:
            raise ValueError(f"it unpacks to more than the limit of {MAX_UNPACKED / 1e6:g} MB")
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            version = header["format_version"]
            if version <= FORMAT_VERSION:
                return _scene(header, archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"Not a Flyproof scene, or a damaged one: {error}") from error
    raise InputError(f"This scene has format {version}, and this Flyproof reads up to {FORMAT_VERSION}: upgrade it.")


def _scene(header: dict[str, Any], archive: np.lib.npyio.NpzFile) -> Scene:
    movers = []
    for number, index in enumerate(header["movers"]):
        fields = (index, _parts(archive[f"parts{number}"]), archive[f"track{number}"])
        joints = archive.get(f"joints{number}")
        movers.append(Mover(*fields) if joints is None else Walker(*fields, joints))
    objects = tuple(SceneObject(**_tuples(thing)) for thing in header["objects"])
    light = Light(**_tuples(header["light"]))
    return Scene(objects, _parts(archive["parts"]), tuple(header["size"]), tuple(movers), light)


def _parts(array: Parts) -> Parts:
    return array.astype(PART, casting="equiv")


def _tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
