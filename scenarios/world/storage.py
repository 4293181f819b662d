"""A scene as a file: a NumPy .npz archive with no pickles, whose bytes depend on the scene alone.

Format 2 adds decals, materials, pools of light and meshes. A scene with none of them is written as format 1.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from flyproof.core.errors import InputError
from flyproof.core.settings import read_limited
from flyproof.scenarios.meshes import MAX_TEXELS, MAX_TEXTURE_SIDE, check_meshes
from flyproof.scenarios.scene import (
    PART,
    Decal,
    Light,
    Material,
    Mesh,
    Mover,
    Parts,
    Pattern,
    Pool,
    Scene,
    SceneObject,
    Texture,
    Walker,
)

FORMAT_VERSION = 2
MAX_UNPACKED = 20_000_000  # bytes but for meshes: about 200,000 parts
MAX_MESH_BYTES = 600_000_000

Arrays = dict[str, NDArray[Any]]
_MESH_ARRAYS = ("vertices", "faces", "colors", "uv")
_pngs: WeakKeyDictionary[Texture, bytes] = WeakKeyDictionary()  # the same labels come up in scene after scene


def save_scene(scene: Scene) -> bytes:
    """The scene, exactly."""
    arrays = _arrays(scene)
    if scene.meshes:
        arrays["meshes"] = np.frombuffer(_save_meshes(scene.meshes)[1], np.uint8)
    return _zipped(arrays)


def scene_files(scene: Scene, name: str) -> dict[str, bytes]:
    """The scene under this name, with its meshes in a second file, which is the same for all episodes of a site."""
    return {name: _zipped(_arrays(scene)), **dict([_save_meshes(scene.meshes)] if scene.meshes else [])}


def load_scene(data: bytes, folder: Path | None = None) -> Scene:
    """Read what `save_scene` wrote, in this release or an earlier one. An episode's scene needs its `folder` too."""
    with _opened(data, MAX_UNPACKED) as (header, archive):
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"This scene has format {version}, and this Flyproof reads up to {FORMAT_VERSION}: upgrade it."
            )
        meshes: tuple[Mesh, ...] = ()
        if "meshes" in archive:
            meshes = _load_meshes(archive["meshes"].tobytes())
        elif name := Path(header.get("meshes", "")).name:
            if folder is None:
                raise InputError(f"This scene's meshes are in {name}: give the folder that holds that file.")
            meshes = _load_meshes(read_limited(folder / name, MAX_MESH_BYTES))
        return _scene(header, archive, meshes)


def _arrays(scene: Scene) -> Arrays:
    light = asdict(scene.light)
    pools = light.pop("pools")
    header = {
        "format_version": 1,
        "size": scene.size,
        "light": light,
        "objects": [{**vars(thing), "traits": dict(thing.traits)} for thing in scene.objects],
        "movers": [mover.object for mover in scene.movers],
    }
    arrays: Arrays = {"parts": scene.parts}
    for number, mover in enumerate(scene.movers):
        arrays |= {f"parts{number}": mover.parts, f"track{number}": mover.track}
        if isinstance(mover, Walker):
            arrays[f"joints{number}"] = mover.joints
    if pools or scene.textured:
        numbers, images = _save_textures([*scene.decals, *scene.materials.values()])
        arrays |= images
        header |= {
            "format_version": FORMAT_VERSION,
            "pools": pools,
            "decals": [{**vars(decal), "texture": numbers[decal.texture]} for decal in scene.decals],
            "materials": [(pattern, numbers[each.texture], each.metres) for pattern, each in scene.materials.items()],
            "meshes": _save_meshes(scene.meshes)[0] if scene.meshes else "",
        }
    return {"header": _encoded(header), **arrays}


def _scene(header: dict[str, Any], archive: Mapping[str, Any], meshes: tuple[Mesh, ...]) -> Scene:
    movers = []
    for number, index in enumerate(header["movers"]):
        fields = (index, _parts(archive[f"parts{number}"]), archive[f"track{number}"])
        joints = archive.get(f"joints{number}")
        movers.append(Mover(*fields) if joints is None else Walker(*fields, joints))
    objects = tuple(SceneObject(**_tuples(thing)) for thing in header["objects"])
    light = Light(**_tuples(header["light"]), pools=tuple(Pool(*pool) for pool in header.get("pools", ())))
    textures = _load_textures(archive)
    decals = tuple(Decal(**_tuples(each) | {"texture": textures[each["texture"]]}) for each in header.get("decals", ()))
    materials = {Pattern(key): Material(textures[n], metres) for key, n, metres in header.get("materials", ())}
    parts, size = _parts(archive["parts"]), tuple(header["size"])
    return Scene(objects, parts, size, tuple(movers), light, materials, decals, meshes)


@lru_cache(maxsize=1)
def _save_meshes(meshes: tuple[Mesh, ...]) -> tuple[str, bytes]:
    """A file's name, which follows from its content, and that content."""
    numbers, arrays = _save_textures(meshes)
    rows = [(mesh.object, mesh.solid, numbers[mesh.texture] if mesh.texture else None) for mesh in meshes]
    for number, mesh in enumerate(meshes):
        arrays |= {f"{name}{number}": array for name in _MESH_ARRAYS if (array := getattr(mesh, name)) is not None}
    content = _zipped({"header": _encoded({"format_version": FORMAT_VERSION, "meshes": rows}), **arrays})
    return f"meshes-{sha256(content).hexdigest()[:16]}.npz", content


@lru_cache(maxsize=1)
def _load_meshes(data: bytes) -> tuple[Mesh, ...]:
    with _opened(data, MAX_MESH_BYTES) as (header, archive):
        textures, meshes = _load_textures(archive), []
        for number, (owner, solid, texture) in enumerate(header["meshes"]):
            vertices, faces, colors = (archive[f"{name}{number}"] for name in _MESH_ARRAYS[:3])
            image = None if texture is None else textures[texture]
            meshes.append(Mesh(owner, vertices, faces, colors, archive.get(f"uv{number}"), image, solid))
        check_meshes(meshes)
        return tuple(meshes)


def _save_textures(users: Sequence[Decal | Material | Mesh]) -> tuple[dict[Texture, int], Arrays]:
    """A number for each texture, and their PNG files end to end."""
    textures = list(dict.fromkeys(user.texture for user in users if user.texture))
    files = [png_of(texture) for texture in textures]
    arrays = {"pngs": np.frombuffer(b"".join(files), np.uint8), "png_ends": np.cumsum([0, *map(len, files)])[1:]}
    return {texture: number for number, texture in enumerate(textures)}, arrays


def png_of(texture: Texture) -> bytes:
    """Its image as a PNG file."""
    if texture not in _pngs:
        file, image = io.BytesIO(), texture.image
        Image.fromarray(image[..., 0] if (image == image[..., :1]).all() else image).save(file, "PNG")
        _pngs[texture] = file.getvalue()
    return _pngs[texture]


def _load_textures(archive: Mapping[str, Any]) -> list[Texture]:
    files = np.split(archive["pngs"], archive["png_ends"])[:-1] if "pngs" in archive else []
    images = [Image.open(io.BytesIO(file.tobytes()), formats=["PNG"]) for file in files]  # reads only their sizes
    sides = np.array([image.size for image in images]).reshape(-1, 2)
    if sides.max(initial=0) > MAX_TEXTURE_SIDE or sides.prod(axis=1).sum() > MAX_TEXELS:
        raise ValueError(f"its textures are over the limits of {MAX_TEXTURE_SIDE} pixels a side, {MAX_TEXELS:,} in all")
    return [Texture(np.asarray(image.convert("RGB"))) for image in images]


def _encoded(header: dict[str, Any]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(header, default=lambda number: number.item()).encode(), np.uint8)


def _zipped(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            entry = zipfile.ZipInfo(f"{name}.npy")  # always dated 1980
            entry.create_system = 3  # Unix, on Windows too
            archive.writestr(entry, member.getvalue(), zipfile.ZIP_STORED if name == "meshes" else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@contextmanager
def _opened(data: bytes, limit: int) -> Iterator[tuple[dict[str, Any], Mapping[str, Any]]]:
    """The header and the arrays. Any fault in reading them is an `InputError`."""
    try:
        sizes = {member.filename: member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()}
        for size, most in (sizes.pop("meshes.npy", 0), MAX_MESH_BYTES), (sum(sizes.values()), limit):
            if size > most:
                raise ValueError(f"it unpacks to more than the limit of {most / 1e6:g} MB")
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            yield json.loads(archive["header"].tobytes()), archive
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, TypeError, ValueError) as error:
        raise InputError(f"Not a Flyproof scene, or a damaged one: {error}") from error


def _parts(array: Parts) -> Parts:
    return array.astype(PART, casting="equiv")


def _tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
