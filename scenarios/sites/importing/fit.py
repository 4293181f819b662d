"""How well the boxes stand for the surface, measured both ways at random points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.meshes import Chunks
from flyproof.scenarios.scene import Mesh, Parts
from flyproof.scenarios.sites.importing.surfaces import Surface, Triangles, joined

SAMPLES, MESH_SAMPLES = 5000, 1000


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
    if not isinstance(surfaces[0], Triangles):
        return rng.choice(surfaces[0].vertices, count)
    vertices, triangles = joined(surfaces)
    one, other = (vertices[triangles[:, corner]] - vertices[triangles[:, 0]] for corner in (1, 2))
    areas = np.linalg.norm(np.cross(one, other), axis=1) + 1e-18
    corners = vertices[rng.choice(triangles, count, p=areas / areas.sum())]
    return np.einsum("nk,nkd->nd", rng.dirichlet(np.ones(3), count), corners)


def measure_fit(surfaces: Sequence[Surface], points: Floats, boxes: Parts, rng: np.random.Generator) -> Fit:
    """`points` are on the part of the surface that the boxes, which lie along the axes, were made from."""
    points = points[:SAMPLES]
    points = points[KDTree(points).indices]  # neighbours together, which makes `distances` quick
    half = boxes["half_size"]
    areas = (half.prod(axis=1, keepdims=True) / half).ravel()
    box, axis = np.divmod(rng.choice(len(areas), SAMPLES, p=areas / areas.sum()), 3)
    local = rng.uniform(-1, 1, (SAMPLES, 3))
    local[np.arange(SAMPLES), axis] = rng.choice((-1, 1), SAMPLES)
    on_faces = boxes["position"][box] + local * half[box]
    return Fit(Gap.of(distances(boxes, points).clip(min=0)), Gap.of(_distances_to(surfaces, on_faces)))


def _distances_to(surfaces: Sequence[Surface], points: Floats) -> Floats:
    if not isinstance(surfaces[0], Triangles):
        return np.asarray(KDTree(surfaces[0].vertices, balanced_tree=False).query(points)[0])
    vertices, triangles = joined(surfaces)
    chunks = Chunks([Mesh(0, vertices.astype(np.float32), triangles.astype(np.uint32), np.empty((0, 3), np.uint8))])
    return np.array([chunks.nearest(point[None], np.array([True]))[0] for point in points[:MESH_SAMPLES]])
