"""The cubes of a grid that a surface passes through. Only occupied ones are kept."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.sites.importing.surfaces import Integers, Samples

MAX_CELLS = 3_000_000
_BITS = 21  # for each axis of a key
_STRIDES = 1 << _BITS * np.arange(3, dtype=np.int64)
_MIDDLE = 1 << _BITS - 1


class Cells(NamedTuple):
    """One row a cell, in the order of their keys."""

    keys: Integers
    low: Floats  # (N, 3), the bounds of the points in it
    high: Floats
    sums: Floats  # (N, 4), weighted red, green and blue, and the weight

    @property
    def indices(self) -> Integers:
        """(N, 3); cell i spans i to i + 1 cell sizes."""
        return self.keys[:, None] // _STRIDES % (1 << _BITS) - _MIDDLE

    @property
    def colors(self) -> Floats:
        return self.sums[:, :3] / self.sums[:, 3:]

    def select(self, rows: np.ndarray) -> "Cells":
        return Cells(*(column[rows] for column in self))

    def holds(self, indices: Integers) -> np.ndarray:
        """Which of these (M, 3) are occupied."""
        wanted = keys_of(indices)
        return self.keys[np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)] == wanted


def keys_of(indices: Integers) -> Integers:
    """One number for each cell."""
    return (indices + _MIDDLE) @ _STRIDES


def gather(chunks: Iterable[Samples], size: float) -> Cells:
    """The cells that the points fall in."""
    found = [Cells(np.empty(0, np.int64), np.empty((0, 3)), np.empty((0, 3)), np.empty((0, 4)))]
    for points, colors, weights in chunks:
        # Modelled faces often lie just on a cell's side. The nudge keeps rounding from giving them both cells.
        keys = keys_of(np.floor(points / size + 1e-3).astype(np.int64))
        found.append(_pooled([Cells(keys, points, points, np.column_stack([colors * weights[:, None], weights]))]))
        if sum(len(cells.keys) for cells in found) > MAX_CELLS:
            found = [_pooled(found)]
    return _pooled(found)


def _pooled(groups: list[Cells]) -> Cells:
    cells = Cells(*map(np.concatenate, zip(*groups, strict=True)))
    cells = cells.select(np.argsort(cells.keys, kind="stable"))
    firsts = np.flatnonzero(np.diff(cells.keys, prepend=-1))
    if len(firsts) > MAX_CELLS:
        raise InputError(f"it fills more than the limit of {MAX_CELLS:,} cells: give a larger --cell, or --crop it")
    low, high = np.minimum.reduceat(cells.low, firsts), np.maximum.reduceat(cells.high, firsts)
    return Cells(cells.keys[firsts], low, high, np.add.reduceat(cells.sums, firsts))
