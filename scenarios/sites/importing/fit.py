"""How well the boxes stand for the surface, measured both ways at random points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from flyproof.core.errors import import_extra
from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.scene import Parts
from flyproof.scenarios.sites.importing.surfaces import Mesh, Surface

MOTIONS = 5000


class Gap(NamedTuple):
    """Metres."""

    mean: float
    p95: float
    worst: float

    @classmethod
    def of(cls, gaps: Floats) -> "Gap":
        return cls(float(gaps.mean()), float(np.percentile(gaps, 95)), float(gaps.max()))


class Fit(NamedTuple):
    """The floor is left out of both."""

    missed: Gap  # from the surface to the boxes: how far a vehicle could enter something real
    added: Gap  # from the boxes' faces to the surface: how early it could hit something


def scatter(surfaces: Sequence[Surface], count: int, rng: np.random.Generator) -> Floats:
    """Points spread evenly over meshes, or drawn from a cloud."""
    if not isinstance(surfaces[0], Mesh):
        return rng.choice(surfaces[0].vertices, count)
    vertices, triangles = _joined(surfaces)
    sides = (vertices[triangles[:, corner]] - vertices[triangles[:, 0]] for corner in (1, 2))
    areas = np.linalg.norm(np.cross(*sides), axis=1) + 1e-18
    corners = vertices[rng.choice(triangles, count, p=areas / areas.sum())]
    return np.einsum("nk,nkd->nd", rng.dirichlet(np.ones(3), count), corners)


def measure_fit(surfaces: Sequence[Surface], points: Floats, boxes: Parts, rng: np.random.Generator) -> Fit:
    """`points` are on the part of the surface that the boxes, which lie along the axes, were made from."""
    points = points[:MOTIONS]
    points = points[KDTree(points).indices]  # neighbours together, which makes `distances` quick
    half = boxes["half_size"]
    areas = (half.prod(axis=1, keepdims=True) / half).ravel()
    box, axis = np.divmod(rng.choice(len(areas), MOTIONS, p=areas / areas.sum()), 3)
    local = rng.uniform(-1, 1, (MOTIONS, 3))
    local[np.arange(MOTIONS), axis] = rng.choice((-1, 1), MOTIONS)
    on_faces = boxes["position"][box] + local * half[box]
    return Fit(Gap.of(distances(boxes, points).clip(min=0)), Gap.of(_distances_to(surfaces, on_faces)))


def _distances_to(surfaces: Sequence[Surface], points: Floats) -> Floats:
    if not isinstance(surfaces[0], Mesh):
        return np.asarray(KDTree(surfaces[0].vertices, balanced_tree=False).query(points)[0])
    caster = import_extra("open3d", "open3d").t.geometry.RaycastingScene()
    vertices, triangles = _joined(surfaces)
    caster.add_triangles(vertices.astype(np.float32), triangles.astype(np.uint32))
    return caster.compute_distance(points.astype(np.float32)).numpy()


def _joined(surfaces: Sequence[Surface]) -> tuple[Floats, np.ndarray]:
    meshes = [surface for surface in surfaces if isinstance(surface, Mesh)]
    offsets = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    triangles = [mesh.triangles + offset for mesh, offset in zip(meshes, offsets, strict=False)]
    return np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(triangles)
