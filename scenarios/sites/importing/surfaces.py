"""Meshes and point clouds, as sources of coloured points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.scene import Texture
from flyproof.scenarios.sites.description import GREY

Integers = NDArray[np.int64]
CHUNK = 500_000  # points handled at once


class Samples(NamedTuple):
    """Points on a surface."""

    points: Floats  # (N, 3)
    colors: Floats  # (N, 3), sRGB
    weights: Floats  # (N,), how much of the surface each stands for


@dataclass(frozen=True, eq=False)
class Cloud:
    """Scanned points."""

    vertices: Floats
    colors: Floats

    def count(self, spacing: float) -> float:
        """How many points `cover` gives."""
        return len(self.vertices)

    def cover(self, spacing: float) -> Iterator[Samples]:
        """Every point."""
        for start in range(0, len(self.vertices), CHUNK):
            points = self.vertices[start : start + CHUNK]
            yield Samples(points, self.colors[start : start + CHUNK], np.ones(len(points)))


@dataclass(frozen=True, eq=False)
class Triangles:
    """Triangles of one material."""

    vertices: Floats
    colors: Floats  # of the vertices; a texture multiplies them
    triangles: Integers  # (M, 3)
    uv: Floats | None = None  # of the vertices, from the texture's bottom left
    texture: Texture | None = None

    def placed(self, matrices: Floats) -> "Triangles":
        """A copy at each of these (N, 4, 4), all as one surface."""
        vertices = self.vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        triangles = self.triangles + len(self.vertices) * np.arange(len(matrices))[:, None, None]
        copies = len(matrices), 1
        colors, uv = np.tile(self.colors, copies), None if self.uv is None else np.tile(self.uv, copies)
        return replace(self, vertices=vertices.reshape(-1, 3), triangles=triangles.reshape(-1, 3), colors=colors, uv=uv)

    def count(self, spacing: float) -> float:
        """How many points `cover` gives."""
        return sum(float(self._grids(rows, spacing).steps.prod(axis=1).sum()) for rows in self._chunks())

    def cover(self, spacing: float) -> Iterator[Samples]:
        """A grid of points on each triangle. Unlike points drawn by area, it cannot miss a thin cable."""
        for rows in self._chunks():
            order, foot, area, steps = self._grids(rows, spacing)
            along, up = steps.astype(np.int64).T
            ends = np.cumsum(along * up)
            for start in range(0, ends[-1], CHUNK):
                number = np.arange(start, min(start + CHUNK, ends[-1]))
                which = np.searchsorted(ends, number, side="right")
                column, row = np.divmod(ends[which] - 1 - number, up[which])
                t, f = column / (along[which] - 1), foot[which]
                # Columns stand on the longest side and reach up to the other two, which meet above f.
                reach = np.minimum(t / f, (1 - t) / (1 - f))
                apex = reach * row / (up[which] - 1)
                shares = np.column_stack([1 - t - apex * (1 - f), t - apex * f, apex])
                weights = (area / (along * up))[which] * (reach + 1e-3) + 1e-12
                yield Samples(*self._at(rows[which], order[which], shares), weights)

    def _chunks(self) -> list[Integers]:
        return np.array_split(np.arange(len(self.triangles)), len(self.triangles) // CHUNK + 1)

    def _grids(self, rows: Integers, spacing: float) -> "_Grids":
        corners = self.vertices[self.triangles[rows]]
        sides = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
        order = (sides.argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners, order[..., None], axis=1).transpose(1, 0, 2)
        length = sides.max(axis=1).clip(min=1e-9)
        height = np.linalg.norm(np.cross(b - a, c - a), axis=1) / length
        foot = (((b - a) * (c - a)).sum(axis=1) / length**2).clip(1e-9, 1 - 1e-9)
        steps = np.ceil(np.column_stack([length, height]) / spacing).clip(min=(2, 1)) + 1
        return _Grids(order, foot, length * height / 2, steps)

    def _at(self, rows: Integers, order: Integers, shares: Floats) -> tuple[Floats, Floats]:
        corners = self.triangles[rows[:, None], order]
        points, colors = (np.einsum("nk,nkd->nd", shares, values[corners]) for values in (self.vertices, self.colors))
        if self.texture is not None and self.uv is not None:
            u, v = np.einsum("nk,nkd->dn", shares, self.uv[corners]) % 1
            image = self.texture.image
            height, width, _ = image.shape
            colors = colors * image[((1 - v) * height).astype(int) % height, (u * width).astype(int) % width] / 255
        return points, colors


class _Grids(NamedTuple):
    order: Integers  # (M, 3) corners, with the longest side from the first to the second
    foot: Floats  # where along that side the third corner stands, 0 to 1
    area: Floats
    steps: Floats  # (M, 2) points along that side and across; floats, since a wrong unit can overflow integers


Surface = Cloud | Triangles


def triangles_of(
    vertices: ArrayLike,
    triangles: ArrayLike,
    colors: ArrayLike | None = None,
    uv: ArrayLike | None = None,
    texture: Texture | None = None,
) -> Triangles:
    """From what a file gave, less unused vertices. `colors` is one sRGB colour or one for each vertex, or none."""
    vertices = np.asarray(vertices, dtype=float)
    used, renumbered = np.unique(np.asarray(triangles, dtype=np.int64), return_inverse=True)
    if len(used) and (used[0] < 0 or used[-1] >= len(vertices)):
        raise InputError("a face names a vertex that the file does not have")
    if texture is None or uv is None:
        texture, uv = None, None
    given = np.nan_to_num(np.asarray((1.0 if texture else GREY) if colors is None else colors, dtype=float)).clip(0, 1)
    own = given[used] if given.ndim == 2 else np.broadcast_to(given, (len(used), 3))
    places = None if uv is None else np.nan_to_num(np.asarray(uv, dtype=float)[used], posinf=0, neginf=0)
    return Triangles(vertices[used], own, renumbered.reshape(-1, 3), places, texture)


def to_srgb(linear: ArrayLike) -> Floats:
    """glTF and USD give colours in linear light."""
    levels = np.asarray(linear, dtype=float).clip(0, 1)
    return np.where(levels < 0.0031308, 12.92 * levels, 1.055 * levels ** (1 / 2.4) - 0.055)


def joined(surfaces: Sequence[Surface]) -> tuple[Floats, Integers]:
    """The vertices and triangles of all that have any."""
    meshes = [surface for surface in surfaces if isinstance(surface, Triangles)]
    offsets = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    triangles = [mesh.triangles + offset for mesh, offset in zip(meshes, offsets, strict=False)]
    return np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(triangles)
