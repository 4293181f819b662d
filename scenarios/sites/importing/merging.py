"""From cells to few boxes: join by shape, split again by colour, then pull bare faces in to the surface."""

import heapq
from itertools import product
from typing import NamedTuple

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.sites.importing.cells import Cells
from flyproof.scenarios.sites.importing.surfaces import Integers

MAX_BOXES = 50_000  # before any are split by colour
EVEN = 0.05  # RMS error of a colour channel, 0 to 1, within which a box counts as one colour
SPECK = 0.1  # summed squared error below which a box is left alone, however uneven
THINNEST = 0.02  # m


class Boxes(NamedTuple):
    """Along the axes."""

    low: Floats  # (N, 3)
    high: Floats
    colors: Floats


def merge(cells: Cells, size: float, splits: int) -> Boxes:
    """Boxes that hold every point of the cells, of which at most `splits` are there for colour alone."""
    if not len(cells.keys):
        return Boxes(*np.empty((3, 0, 3)))
    indices, colors = cells.indices, cells.colors
    owners = join_cells(indices)
    if owners.max() >= MAX_BOXES:
        raise InputError(
            f"it needs {owners.max() + 1:,} boxes, over the limit of {MAX_BOXES:,}: give a larger --cell, or --crop it"
        )
    groups = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
    groups = _split_by_color(groups, indices, colors, splits)
    order, counts = np.concatenate(groups), np.array([len(group) for group in groups])
    firsts = np.cumsum(counts) - counts
    low, high = _reaches(cells, indices, size)
    low, high = np.minimum.reduceat(low[order], firsts), np.maximum.reduceat(high[order], firsts)
    padding = (THINNEST - (high - low)).clip(min=0) / 2
    boxes = Boxes(low - padding, high + padding, np.add.reduceat(colors[order], firsts) / counts[:, None])
    return Boxes(*(column[_neighbourly((low + high) / 2)] for column in boxes))


def join_cells(indices: Integers) -> Integers:
    """The box of each cell: cells join into runs along x, equal runs along y, and equal sheets along z."""
    low, high, owners = indices, indices + 1, np.arange(len(indices))
    for axis in range(3):
        section = np.delete(np.hstack([low, high]), (axis, axis + 3), axis=1)
        order = np.lexsort([low[:, axis], *section.T])
        low, high, section = low[order], high[order], section[order]
        begins = np.r_[True, (section[1:] != section[:-1]).any(axis=1) | (low[1:, axis] != high[:-1, axis])]
        owners = (np.cumsum(begins) - 1)[np.argsort(order)][owners]
        low, high = low[begins], high[np.roll(begins, -1)]
    return owners


def _split_by_color(groups: list[Integers], indices: Integers, colors: Floats, splits: int) -> list[Integers]:
    """Cut the box whose one colour fits worst, where the cut helps most, again and again."""
    worst: list[tuple[float, int]] = []

    def weigh(number: int) -> None:
        if len(groups[number]) > 1:
            own = colors[groups[number]]
            error = float(np.square(own - own.mean(axis=0)).sum())
            if error > max(SPECK, own.size * EVEN**2):
                heapq.heappush(worst, (-error, number))

    for number in range(len(groups)):
        weigh(number)
    for _ in range(splits):
        if not worst:
            break
        _, number = heapq.heappop(worst)
        group = groups[number]
        before = _best_cut(indices[group], colors[group])
        groups[number] = group[before]
        groups.append(group[~before])
        weigh(number)
        weigh(len(groups) - 1)
    return groups


def _best_cut(indices: Integers, colors: Floats) -> np.ndarray:
    """Which cells of a full box lie before the plane that lowers its colour error most."""
    indices = indices - indices.min(axis=0)
    block = np.empty((*(indices.max(axis=0) + 1), 3))
    block[tuple(indices.T)] = colors - colors.mean(axis=0)
    cuts = []
    for axis in np.flatnonzero(np.array(block.shape[:3]) > 1):
        sums = np.cumsum(block.sum(axis=((axis + 1) % 3, (axis + 2) % 3)), axis=0)[:-1]
        share = np.arange(1, block.shape[axis]) / block.shape[axis]
        gains = np.square(sums).sum(axis=1) / (share * (1 - share))
        cuts.append((gains.max(), axis, gains.argmax()))
    _, axis, last = max(cuts)
    return indices[:, axis] <= last


def _reaches(cells: Cells, indices: Integers, size: float) -> tuple[Floats, Floats]:
    """Each cell's bounds: its side where a cell lies beyond, even aslant, so no crack opens; else its last point."""
    low, high = cells.low.copy(), cells.high.copy()
    for offset in product((-1, 0, 1), repeat=3):
        beside = cells.holds(indices + offset)
        for axis, step in enumerate(offset):
            if step:
                (high if step > 0 else low)[beside, axis] = (indices[beside, axis] + (step > 0)) * size
    return low, high


def _neighbourly(centres: Floats) -> Integers:
    """A Z-order, since the camera culls successive parts together."""
    steps = ((centres - centres.min(axis=0)) * 4).astype(np.int64)
    code = sum((steps[:, axis] >> bit & 1) << 3 * bit + axis for bit in range(14) for axis in range(3))
    return np.argsort(code, kind="stable")
