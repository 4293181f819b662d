"""COLLADA, through pycollada. trimesh's reader leaves out broken geometry without a word, and the up axis."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.core.settings import read_limited
from flyproof.scenarios.sites.importing.files import MAX_BYTES, Model, Reading
from flyproof.scenarios.sites.importing.polygons import triangulate
from flyproof.scenarios.sites.importing.surfaces import Surface, Triangles, triangles_of


def read_collada(path: Path, reading: Reading) -> Model:
    content = read_limited(path, MAX_BYTES)
    counts = re.findall(rb"<(?:triangles|polylist|polygons)\b[^>]*\bcount=[\"'](\d+)", content)
    reading.check_faces(sum(map(int, counts)))
    collada = import_extra("collada", "meshes")
    # Many published files have a faulty material. That is passed over, but faulty geometry is not.
    file = collada.Collada(io.BytesIO(content), ignore=[collada.DaeError])
    lost = len(re.findall(rb"<mesh\b", content)) > len(file.geometries) or file.scene is None
    if lost or any(re.search("geometry|node", str(error), re.IGNORECASE) for error in file.errors):
        raise InputError(f"some of its geometry cannot be read: {next(iter(file.errors), 'it has no scene')}")
    reading.warnings += [f"{path.name}: {error}" for error in file.errors]
    reading.check_faces(_face_count(file.scene.nodes, {}))
    surfaces: list[Surface] = [_surface(path, primitive, reading) for primitive in _primitives(file)]
    # The standard has defaults, but a file that relies on them has often just left them out.
    up = re.search(rb"<up_axis>\s*([XYZ])_UP", content)
    return Model(surfaces, file.assetInfo.unitmeter, up[1].decode().lower() if up else None)


def _face_count(nodes: list[Any], known: dict[int, int]) -> int:
    """Each node is visited once, since instances of instances multiply. An empty one costs as much as a face."""
    for node in nodes:
        if id(node) not in known:
            geometry = getattr(getattr(node, "controller", node), "geometry", None)
            own = sum(map(len, geometry.primitives)) if geometry else 0
            known[id(node)] = max(own + _face_count(getattr(node, "children", []), known), 1)
    return sum(known[id(node)] for node in nodes)


def _primitives(file: Any) -> Iterator[Any]:
    skinned = (
        controller.geometry for controller in file.scene.objects("controller") if hasattr(controller, "geometry")
    )
    for geometry in *file.scene.objects("geometry"), *skinned:
        yield from (each for each in geometry.primitives() if len(each) and "Line" not in type(each).__name__)


def _surface(path: Path, primitive: Any, reading: Reading) -> Triangles:
    corners = primitive.vertex[primitive.vertex_index.ravel()].astype(float)
    counts = np.diff(primitive.polyindex).ravel() if hasattr(primitive, "polyindex") else np.full(len(primitive), 3)
    faces, diffuse = triangulate(corners, counts)[0], primitive.material and primitive.material.effect.diffuse
    if isinstance(diffuse, tuple):
        return triangles_of(corners, faces, diffuse[:3])
    if not (diffuse and primitive.texcoordset):
        return triangles_of(corners, faces)
    uv = primitive.texcoordset[0][primitive.texcoord_indexset[0].ravel(), :2]
    return triangles_of(corners, faces, None, uv, reading.texture_beside(path, diffuse.sampler.surface.image.path))
