"""Where a building's floor is, and whether the building stands on it."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from flyproof.core.frames import Floats
from flyproof.scenarios.sites.importing.cells import Cells, keys_of
from flyproof.scenarios.sites.importing.surfaces import Cloud, Surface

THIN_SLAB, THICKEST_SLAB = 0.45, 1.8  # m; a broad level any higher than the last is a ceiling
TALL = 1.0  # m; beams, ducts and lamps seldom hang further in one piece
GAP = 0.25  # m from a floor or ceiling within which a thing touches it


def _levels(points: Floats) -> tuple[Floats, np.ndarray]:
    """Heights in order, and how much of the surface lies level with each."""
    # One point from each small cube, or the ground under a scanner would outweigh the rest of the room.
    cubes = np.floor(points / 0.05).astype(np.int64)
    heights = np.sort(points[np.unique(keys_of(cubes - cubes.min(axis=0)), return_index=True)[1], 2])
    first, last = (np.searchsorted(heights, heights + reach) for reach in (-0.03, 0.03))
    return heights, last - first


def find_floor(points: Floats) -> float:
    """The lowest level with a quarter of the broadest's area, or the top of the slab whose underside that is."""
    heights, breadth = _levels(points)
    is_broad = breadth >= breadth.max() / 4
    rise = heights - heights[is_broad][0]
    # A thick slab's top is as broad as its underside, which nothing that stands on a floor is.
    is_top = (rise <= THICKEST_SLAB) & (breadth >= 0.8 * breadth[np.abs(rise) <= 0.03].max())
    top = heights[is_broad & ((rise <= THIN_SLAB) | is_top)][-1]
    return round(float(np.median(heights[(heights > top - 0.1) & (heights <= top)])), 3) + 0.0  # never -0


def is_upside_down(surfaces: Sequence[Surface], points: Floats, cells: Cells, size: float) -> bool:
    """Whether it would make more sense turned over. `points` sample the surfaces, and the floor found is at z = 0."""
    heights, breadth = _levels(points)
    ceiling = -find_floor(points * (1, 1, -1))
    below, above = (breadth[np.abs(heights - level) < 0.06].max(initial=0) for level in (0, ceiling))
    if ceiling < TALL or above < 0.7 * below:
        return False
    # With no roof, the tops of racks pass for a floor. A scan, though, may well see more of the ceiling.
    if below < 0.6 * above and not isinstance(surfaces[0], Cloud):
        return True
    standing, hanging = _tall_things(cells, size, ceiling)
    return hanging > max(2 * standing, 1.0)


def _tall_things(cells: Cells, size: float, ceiling: float) -> tuple[float, float]:
    """The upright area, in square metres, of tall things that touch only the floor, and only the ceiling.

    What joins a wall is left out, or the wall over a door would count as hanging.
    """
    indices = cells.indices
    indices = indices[(indices[:, 2] >= 0) & (indices[:, 2] * size < ceiling)]
    indices = indices[np.lexsort(indices.T[::-1])]
    begins = np.flatnonzero(np.r_[True, (np.diff(indices, axis=0) != (0, 0, 1)).any(axis=1)])  # of upright runs
    x, y = (indices[begins, :2] - indices[:, :2].min(axis=0)).T
    base, length = indices[begins, 2] * size, np.diff(begins, append=len(indices)) * size
    low, high = base < GAP + size, base + length > ceiling - GAP - size
    areas = []
    for runs in low & ~high & (length >= TALL), high & ~low & (length >= TALL):
        plan = np.zeros((x.max() + 1, y.max() + 1), bool)
        plan[x[runs | (low & high)], y[runs | (low & high)]] = True
        things = ndimage.label(plan, np.ones((3, 3)))[0][x, y]
        areas.append(float(length[runs & ~np.isin(things, things[low & high])].sum() * size))
    return areas[0], areas[1]
