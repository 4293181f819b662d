"""Parts and decals as triangles, for files and programs that know nothing else."""

import math
from functools import cache
from itertools import product

import numpy as np
from scipy.spatial import ConvexHull

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import Indices, rotations
from flyproof.scenarios.scene import Decal, Material, Mesh, Parts, Shape

SIDES = 16  # of a round shape
_QUAD = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_HALVES = np.array([(0, 1, 2), (0, 2, 3)], np.uint32)
# A box's faces: the axis that each looks along, and those that run across it and up it, as the camera takes them.
_FACES = [(0, 1, 2), (1, 0, 2), (2, 0, 1)]


def tessellate(parts: Parts) -> tuple[Floats, Indices, Indices]:
    """Vertices in the world frame, outward triangles, and the row of `parts` that each vertex belongs to."""
    vertices, triangles, rows, count = [], [], [], 0
    for shape in Shape:
        chosen = np.flatnonzero(parts["shape"] == shape)
        own, (points, faces) = parts[chosen], _unit_mesh(shape)
        half = own["half_size"][:, None]
        local = points * half
        if shape == Shape.CAPSULE:
            ends = np.sign(points) * (0, 0, 1)
            local = (points - ends) * half[..., :1] + ends * half
        world = local @ rotations(own["quaternion"]).transpose(0, 2, 1) + own["position"][:, None]
        vertices.append(world.reshape(-1, 3))
        triangles.append((count + len(points) * np.arange(len(own))[:, None, None] + faces).reshape(-1, 3))
        rows.append(chosen.repeat(len(points)))
        count += len(rows[-1])
    return np.concatenate(vertices), np.concatenate(triangles), np.concatenate(rows)


def decal_mesh(decal: Decal) -> Mesh:
    """Two triangles."""
    local = np.column_stack([np.zeros(4), _QUAD * decal.size / 2])
    vertices = (local @ rotations(decal.quaternion).T + decal.position).astype(np.float32)
    uv, white = (_QUAD / 2 + 0.5).astype(np.float32), np.full((2, 3), 255, np.uint8)
    return Mesh(decal.object, vertices, _HALVES, white, uv, decal.texture, solid=False)


def box_mesh(part: np.void, material: Material) -> Mesh:
    """How a box looks in this material."""
    local, half = np.zeros((3, 2, 4, 3)), part["half_size"]
    for number, (normal, across, up) in enumerate(_FACES):
        local[number, :, :, normal] = [[-half[normal]], [half[normal]]]
        local[number][..., [across, up]] = _QUAD * half[[across, up]]
    uv = np.concatenate([local[number][..., [across, up]] for number, (_, across, up) in enumerate(_FACES)])
    vertices = local.reshape(-1, 3) @ rotations(part["quaternion"]).T + part["position"]
    faces = (_HALVES + 4 * np.arange(6, dtype=np.uint32)[:, None, None]).reshape(6, 2, 3)
    faces[[0, 3, 4]] = faces[[0, 3, 4], :, ::-1]  # these would face inwards
    colors = np.tile(np.rint(255 * part["color"].clip(0, 1)).astype(np.uint8), (12, 1))
    places = (uv.reshape(-1, 2) / material.metres).astype(np.float32)
    return Mesh(
        int(part["object"]), vertices.astype(np.float32), faces.reshape(-1, 3), colors, places, material.texture, False
    )


@cache
def _unit_mesh(shape: Shape) -> tuple[Floats, Indices]:
    """Points and outward triangles of a shape whose half sizes are all 1."""
    if shape == Shape.BOX:
        points = np.array(list(product((-1.0, 1.0), repeat=3)))
    else:
        lift = float(shape == Shape.CAPSULE)
        cap = [(math.cos(angle), lift + math.sin(angle)) for angle in np.radians([0, 30, 60, 90])]
        outline = [(1.0, 1.0)] if shape == Shape.CYLINDER else cap
        turns = np.arange(SIDES) * math.tau / SIDES
        rings = [(r * math.cos(a), r * math.sin(a), side * z) for r, z in outline for side in (-1, 1) for a in turns]
        points = np.unique(np.round(rings, 9) + 0.0, axis=0)
    faces = ConvexHull(points).simplices.astype(np.intp)
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return points, faces
