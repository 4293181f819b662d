"""STL and PLY meshes, through trimesh. Neither states its units or which way is up."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.sites.importing.files import MAX_BYTES, Model, Reading
from flyproof.scenarios.sites.importing.surfaces import Triangles, triangles_of


def read_stl(path: Path, reading: Reading) -> Model:
    content = read_limited(path, MAX_BYTES)
    reading.check_faces(content.count(b"endfacet") or len(content) // 50 - 1)
    return Model([triangles_of(mesh.vertices, mesh.faces) for mesh in _loaded(content, "stl")])


def read_ply_mesh(path: Path, reading: Reading, header: bytes, faces: int) -> Model:
    """`faces` is how many its header promises."""
    reading.check_faces(faces)
    meshes = _loaded(read_limited(path, MAX_BYTES), "ply")
    if sum(len(mesh.faces) for mesh in meshes) < faces:
        raise InputError(f"damaged or cut short: it lacks some of its {faces:,} faces")
    (mesh,), named = meshes, re.search(rb"(?mi)^comment TextureFile (.+)", header)
    if named and getattr(mesh.visual, "uv", None) is not None:
        texture = reading.texture_beside(path, decode_text(named[1]))
        return Model([triangles_of(mesh.vertices, mesh.faces, None, mesh.visual.uv, texture)])
    return Model([_with_own_colors(mesh)])


def _with_own_colors(mesh: Any) -> Triangles:
    if mesh.visual.kind == "face":
        faces = np.arange(mesh.faces.size).reshape(-1, 3)
        return triangles_of(mesh.triangles.reshape(-1, 3), faces, mesh.visual.face_colors[:, :3].repeat(3, 0) / 255)
    colors = mesh.visual.vertex_colors[:, :3] / 255 if mesh.visual.kind == "vertex" else None
    return triangles_of(mesh.vertices, mesh.faces, colors)


def _loaded(content: bytes, kind: str) -> list[Any]:
    scene = import_extra("trimesh", "meshes").load_scene(io.BytesIO(content), kind, process=False)
    return [mesh for mesh in scene.geometry.values() if len(getattr(mesh, "faces", ()))]
