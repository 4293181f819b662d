"""PLY, OBJ, glTF and PCD files, through Open3D. It reports faults by printing, and may then return stray memory."""

import io
import json
import re
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.core.frames import Floats
from flyproof.scenarios.sites.description import GREY
from flyproof.scenarios.sites.importing.surfaces import Cloud, Mesh, Surface

SINGLE_PRECISION = (".obj", ".gltf", ".glb")  # as Open3D reads them
SUFFIXES = (".ply", *SINGLE_PRECISION, ".pcd")
INSTANCING = "EXT_mesh_gpu_instancing"
MAX_BYTES = 500_000_000
MAX_ELEMENTS = 20_000_000  # points or faces that a PLY or PCD header may declare
HEADER_BYTES = 65_536


def read_surfaces(path: Path) -> tuple[list[Surface], list[str]]:
    """What a file holds, in its own units and axes, and Open3D's warnings, such as of a missing texture."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a site is imported from one of {', '.join(SUFFIXES)}")
    try:
        header = _checked_header(path, suffix)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    open3d = import_extra("open3d", "open3d")
    with redirect_stdout(io.StringIO()) as printed:
        surfaces = _read(open3d, path, suffix, header)
    warnings = list(dict.fromkeys(re.findall(r"\[Open3D WARNING\] ([^\x1b\n]*)", printed.getvalue())))
    if not surfaces or any(re.match(r"Read (PLY|PCD) failed", warning) for warning in warnings):
        raise InputError(f"{path}: damaged, or with no triangles or points. {' '.join(warnings)}".strip())
    if not all(np.isfinite(surface.vertices).all() for surface in surfaces):
        raise InputError(f"{path}: a vertex is not a finite number")
    return surfaces, warnings


def _checked_header(path: Path, suffix: str) -> bytes:
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        if suffix in (".gltf", ".glb") and size <= MAX_BYTES:  # its data may be in other files
            size = max(size, _declared_bytes(path, header + file.read()))
        if size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES / 1e6:g} MB; thin or split it first")
        counts = [int(count) for count in re.findall(rb"(?m)^(?:element \w+|POINTS) +(\d+)", header)]
        if max(counts, default=0) > MAX_ELEMENTS:
            raise InputError(f"{path}: {max(counts):,} points or faces, over the limit of {MAX_ELEMENTS:,}")
        if suffix == ".pcd" and counts and (text := re.search(rb"(?m)^DATA ascii\s*?\n", header)):
            file.seek(text.end())  # Open3D does not notice when this form is cut short
            if (rows := sum(not line.isspace() for line in file)) < counts[0]:
                raise InputError(f"{path}: cut short, with {rows:,} of its {counts[0]:,} points")
    return header


def _declared_bytes(path: Path, content: bytes) -> int:
    """Of a glTF file's buffers. Refuses one whose geometry Open3D would leave out or misplace without a word."""
    if content.startswith(b"glTF"):  # the first chunk of a .glb is the JSON
        content = content[20 : 20 + int.from_bytes(content[12:16], "little")]
    try:
        gltf = json.loads(content)
        used, size = set(gltf.get("extensionsUsed", ())), sum(buffer["byteLength"] for buffer in gltf["buffers"])
    except (ValueError, KeyError, TypeError, AttributeError):
        return 0  # Open3D says what is wrong with it
    if INSTANCING in used | set(gltf.get("extensionsRequired", ())):
        raise InputError(f"{path}: it uses {INSTANCING}, which cannot be read yet; export it without GPU instances")
    return size


def _read(open3d: ModuleType, path: Path, suffix: str, header: bytes) -> list[Surface]:
    if suffix == ".ply" and re.search(rb"(?m)^element face +[1-9]", header):
        mesh = open3d.io.read_triangle_mesh(path)
        return [_mesh(path, mesh, _colors(mesh.vertex_colors, len(mesh.vertices)))] if mesh.has_triangles() else []
    if suffix in (".ply", ".pcd"):
        # A depth camera's cloud has NaN wherever it saw nothing.
        cloud = open3d.io.read_point_cloud(path, remove_nan_points=True, remove_infinite_points=True)
        return [Cloud(np.array(cloud.points), _colors(cloud.colors, len(cloud.points)))] if cloud.has_points() else []
    model = open3d.io.read_triangle_model(path)
    materials = model.materials
    return [
        _with_material(path, part.mesh, materials[part.material_idx], suffix != ".obj")
        for part in model.meshes
        if part.mesh.has_triangles()
    ]


def _with_material(path: Path, mesh: Any, material: Any, is_gltf: bool) -> Mesh:
    """In glTF the material's colour, the vertices' and the texture multiply, and the first two are linear."""
    textured = material.albedo_img is not None and not material.albedo_img.is_empty() and mesh.has_triangle_uvs()
    colors = np.ones((len(mesh.vertices), 3))
    if mesh.has_vertex_colors():
        colors *= np.asarray(mesh.vertex_colors)
    if is_gltf or not (textured or mesh.has_vertex_colors()):
        colors *= material.base_color[:3]
    colors = colors.clip(0, 1) ** (1 / 2.2 if is_gltf else 1)
    if not textured:
        return _mesh(path, mesh, colors)
    image = np.atleast_3d(np.array(material.albedo_img))
    image = image[..., :3] if image.shape[2] >= 3 else image[..., [0, 0, 0]]
    texture = (image >> 8 * (image.itemsize - 1)).astype(np.uint8)
    return _mesh(path, mesh, colors, uvs=np.array(mesh.triangle_uvs).reshape(-1, 3, 2), texture=texture)


def _mesh(path: Path, mesh: Any, colors: Floats, **texturing: Any) -> Mesh:
    triangles = np.array(mesh.triangles, dtype=np.int64)
    if triangles.min() < 0 or triangles.max() >= len(mesh.vertices):
        raise InputError(f"{path}: a face names a vertex that the file does not have")
    return Mesh(np.array(mesh.vertices), colors, triangles, **texturing)


def _colors(given: Any, count: int) -> Floats:
    return np.array(given).clip(0, 1) if len(given) else np.broadcast_to(GREY, (count, 3))
