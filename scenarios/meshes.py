"""Limits on meshes, cutting them, and exact distances to their triangles, in numpy alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import Indices, box_gaps
from flyproof.scenarios.scene import Mesh

MAX_TRIANGLES = 3_000_000  # in a scene
MAX_TEXTURE_SIDE = 2048  # pixels; the camera counts a texture's pixels in float32
MAX_TEXELS = 100_000_000  # in all of a scene's textures
CHUNK = 64  # neighbouring triangles that share a bounding box


def check_meshes(meshes: Sequence[Mesh]) -> None:
    """Refuse what would make Embree or PyBullet read past an array."""
    if (count := sum(len(mesh.faces) for mesh in meshes)) > MAX_TRIANGLES:
        raise InputError(f"{count:,} triangles are over the limit of {MAX_TRIANGLES:,}")
    for mesh in meshes:
        vertices, faces = len(mesh.vertices), len(mesh.faces)
        shapes = (
            mesh.vertices.shape,
            mesh.faces.shape,
            mesh.colors.shape,
            (vertices, 2) if mesh.uv is None else mesh.uv.shape,
        )
        if shapes != ((vertices, 3), (faces, 3), (faces, 3), (vertices, 2)):
            raise InputError("a mesh's arrays do not go together")
        if not faces or mesh.faces.min() < 0 or mesh.faces.max() >= vertices or not np.isfinite(mesh.vertices).all():
            raise InputError("a mesh has no faces, a face with a missing vertex, or a vertex that is not finite")


def selected(mesh: Mesh, kept: NDArray[np.bool_]) -> list[Mesh]:
    """The mesh with only these faces, as a list that is empty if there are none."""
    used, renumbered = np.unique(mesh.faces[kept], return_inverse=True)
    uv = None if mesh.uv is None else mesh.uv[used]
    faces = renumbered.reshape(-1, 3).astype(np.uint32)
    return [replace(mesh, vertices=mesh.vertices[used], faces=faces, colors=mesh.colors[kept], uv=uv)] * bool(len(used))


def carve_mesh(mesh: Mesh, low: ArrayLike, high: ArrayLike) -> tuple[list[Mesh], list[Mesh]]:
    """What is inside a box along the axes, and the rest: one mesh each, or none. Triangles are cut at its faces."""
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    for axis in range(3):
        for bound in low[axis], high[axis]:
            corners = mesh.vertices[mesh.faces]
            meets = ((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high)).all(axis=1)
            if np.isfinite(bound) and meets.any():
                mesh = _cut(mesh, axis, bound, meets)
    middles = mesh.vertices[mesh.faces].mean(axis=1, dtype=float)
    inside = ((middles >= low - 1e-6) & (middles <= high + 1e-6)).all(axis=1)
    return selected(mesh, inside), selected(mesh, ~inside)


def _cut(mesh: Mesh, axis: int, bound: float, among: NDArray[np.bool_]) -> Mesh:
    """Each of these triangles that crosses the plane becomes three that do not."""
    heights = mesh.vertices[:, axis][mesh.faces] - bound
    crosses = among & (heights.min(axis=1) < -1e-6) & (heights.max(axis=1) > 1e-6)
    above = heights[crosses] > 0
    lone = (above == (above.sum(axis=1) == 1)[:, None]).argmax(axis=1)  # the corner that is alone on its side
    order = (lone[:, None] + np.arange(3)) % 3
    (a, b, c), (at_a, at_b, at_c) = (np.take_along_axis(each[crosses], order, 1).T for each in (mesh.faces, heights))
    ab = len(mesh.vertices) + np.arange(len(a))
    ac = ab + len(a)

    def extended(values: NDArray[np.float32]) -> NDArray[np.float32]:
        ends = (b, at_b), (c, at_c)
        new = [values[a] + (values[end] - values[a]) * (at_a / (at_a - at_end))[:, None] for end, at_end in ends]
        return np.concatenate([values, *new], dtype=np.float32)

    faces = [mesh.faces[~crosses], *map(np.column_stack, ((a, ab, ac), (ab, b, c), (ab, c, ac)))]
    return replace(
        mesh,
        vertices=extended(mesh.vertices),
        faces=np.concatenate(faces).astype(np.uint32),
        colors=np.concatenate([mesh.colors[~crosses], *[mesh.colors[crosses]] * 3]),
        uv=None if mesh.uv is None else extended(mesh.uv),
    )


class Chunks:
    """The solid triangles of meshes, in groups of `CHUNK` neighbours of one object. Get one from `chunks_of`."""

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        solid = [mesh for mesh in meshes if mesh.solid]
        groups, owners = [np.empty((0, CHUNK, 3, 3), np.float32)], []
        for owner in sorted({mesh.object for mesh in solid}):
            from scipy.spatial import KDTree  # a scene with no meshes loads none of it

            corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in solid if mesh.object == owner])
            # A few huge triangles, such as a wall's, would otherwise swell the boxes of all their small neighbours.
            order = KDTree(np.hstack([corners.min(axis=1), corners.max(axis=1)]), leafsize=CHUNK // 4).indices
            groups.append(corners[np.pad(order, (0, -len(order) % CHUNK), "edge")].reshape(-1, CHUNK, 3, 3))
            owners += [owner] * len(groups[-1])
        self.corners = np.concatenate(groups)  # (chunks, CHUNK, 3, 3); an object's last triangle may repeat
        self.objects = np.array(owners, dtype=np.intp)
        self._lows, self._highs = self.corners.min(axis=2), self.corners.max(axis=2)
        self.low, self.high = self._lows.min(axis=1), self._highs.max(axis=1)

    def nearest(self, points: Floats, among: NDArray[np.bool_], within: float = np.inf) -> tuple[float, int]:
        """The distance from any of a few close points to a triangle of the objects marked, and that object.

        It is `within` and -1 if none is nearer than that. A mesh has no inside, so it is never negative.
        """
        low, high, least, owner = points.min(axis=0), points.max(axis=0), within, -1
        gaps = np.where(among[self.objects], box_gaps(self.low, self.high, low, high), np.inf)
        near: Indices = np.flatnonzero(gaps < least)
        near = near[np.argsort(gaps[near])]
        for batch in near[:2], near[2:10], near[10:]:  # each lowers the limit for the next
            batch = batch[gaps[batch] < least]
            chunk, triangle = np.nonzero(box_gaps(self._lows[batch], self._highs[batch], low, high) < least)
            if len(chunk):
                found = _distances(self.corners[batch[chunk], triangle], points).min(axis=0)
                if found.min() < least:
                    least, owner = float(found.min()), int(self.objects[batch[chunk[found.argmin()]]])
        return least, owner


@lru_cache(maxsize=2)
def chunks_of(meshes: tuple[Mesh, ...]) -> Chunks:
    """Made once for a site, whose episodes share its meshes."""
    return Chunks(meshes)


def _distances(corners: NDArray[np.float32], points: Floats) -> Floats:
    """(P, T), from points (P, 3) to triangles (T, 3, 3): to the plane from over the inside, or else to an edge."""
    corners = corners.astype(float)
    edges = corners[:, [1, 2, 0]] - corners
    offsets = points[:, None, None] - corners
    along = np.einsum("ptkd,tkd->ptk", offsets, edges) / np.einsum("tkd,tkd->tk", edges, edges).clip(min=1e-30)
    aside = offsets - along.clip(0, 1)[..., None] * edges
    to_edge = np.sqrt(np.einsum("ptkd,ptkd->ptk", aside, aside).min(axis=2))
    normals = np.cross(edges[:, 0], edges[:, 1])
    over = (np.einsum("ptkd,tkd->ptk", offsets, np.cross(normals[:, None], edges)) > 0).all(axis=2)
    to_plane = np.abs(np.einsum("ptd,td->pt", offsets[:, :, 0], normals)) / np.linalg.norm(normals, axis=1).clip(1e-30)
    return np.where(over, to_plane, to_edge)
