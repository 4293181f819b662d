"""A pinhole camera whose picture is cut into tiles of 4 x 4 pixels, numbered row by row.

A summary of a picture holds each tile's least value, so that sixteen tiles are ruled in or out at once. It is
(rows + 3, columns + 3), for such a square may overhang the picture.
"""

from typing import Any, NamedTuple

import numpy as np

from flyproof.envs.camera.lanes import LANES, TILE, Lanes, Mask, Triple, along, dot, inlined, load, minus, project, some
from flyproof.envs.camera.rays import box_nearness
from flyproof.envs.camera.table import CENTRE, GROUP_REACH, Rows, axes_of, extent_of, reach_along, triple

_LANE_STEPS = np.array([np.arange(LANES) % TILE, np.arange(LANES) // TILE], dtype=np.float32)
_CLOSEST = np.float32(1e-6)
_SLACK = np.float32(1e-4)  # metres added to bounds, for rounding


class View(NamedTuple):
    position: Triple
    axes: Any  # forward, left and up, in the world frame
    pitch: np.float32  # of the pixels, on a plane 1 m ahead
    left: np.float32  # of the first pixel's centre, on that plane
    up: np.float32
    width: int
    height: int
    columns: int  # of tiles


class Patch(NamedTuple):
    """The tiles that something may cover, and the most nearness (1 / depth) that it may have there."""

    column: int
    end_column: int
    row: int
    end_row: int
    nearness: Any


@inlined
def tile_rays(view: View, axes: Any, column: int, row: int) -> Triple:
    """Directions through a tile's pixels, in whichever frame the camera's `axes` are given."""
    left = view.left - (load(_LANE_STEPS, 0) + TILE * column) * view.pitch
    up = view.up - (load(_LANE_STEPS, 1) + TILE * row) * view.pitch
    return along(along(axes[0], axes[1], left), axes[2], up)


@inlined
def before_last_pixel(view: View, column: int, row: int) -> Mask:
    """Which of a tile's pixels have another to their right and below."""
    across, down = load(_LANE_STEPS, 0) + TILE * column, load(_LANE_STEPS, 1) + TILE * row
    return (across < view.width - 1) & (down < view.height - 1)


@inlined
def pixel_steps(axes: Any, normal: Triple, ray: Triple) -> tuple[Triple, Triple]:
    """How a point slides over its tangent plane to the next pixel across and down, for each metre of pixel size."""
    slope = -1.0 / min(dot(normal, ray), -1e-3)
    return along(axes[1], ray, dot(normal, axes[1]) * slope), along(axes[2], ray, dot(normal, axes[2]) * slope)


@inlined
def tile_nearness(view: View, half: Triple, origin: Triple, axes: Any, column: int, row: int) -> Lanes:
    """The most nearness that a box may have in each of 4 x 4 tiles, given the camera's place and axes in its frame.

    It is not above 0 in a tile that the box misses, and a long beam seen aslant misses most.
    """
    across, down, middle = load(_LANE_STEPS, 0), load(_LANE_STEPS, 1), (TILE - 1) / 2
    left = view.left - ((across + column) * TILE + middle) * view.pitch
    up = view.up - ((down + row) * TILE + middle) * view.pitch
    a, b, reach = axes[1], axes[2], np.float32(middle + 0.05) * view.pitch
    leeway = (abs(a[0]) + abs(b[0])) * reach, (abs(a[1]) + abs(b[1])) * reach, (abs(a[2]) + abs(b[2])) * reach
    return box_nearness(half, origin, along(along(axes[0], a, left), b, up), leeway)


@inlined
def in_patch(patch: Patch, column: int, row: int) -> Mask:
    """Which of 4 x 4 tiles, the first of them in the patch, are in it."""
    return (load(_LANE_STEPS, 0) < patch.end_column - column) & (load(_LANE_STEPS, 1) < patch.end_row - row)


@inlined
def local_axes(view: View, axes: Any) -> Any:
    """The camera's axes in a part's frame."""
    return project(axes, view.axes[0]), project(axes, view.axes[1]), project(axes, view.axes[2])


@inlined
def part_patch(view: View, parts: Rows, part: int) -> Patch:
    return box_patch(view, triple(parts, part, CENTRE), extent_of(parts, part), local_axes(view, axes_of(parts, part)))


@inlined
def group_patch(view: View, groups: Rows, group: int) -> Patch:
    return box_patch(view, triple(groups, group, CENTRE), triple(groups, group, GROUP_REACH), view.axes)


@inlined
def box_patch(view: View, centre: Triple, half: Triple, axes: Any) -> Patch:
    """The patch of a box, given the camera's axes in its frame. It has no rows if the box is out of the picture."""
    ahead, left, up = project(view.axes, minus(centre, view.position))
    depth = reach_along(axes[0], half) + _SLACK
    if ahead + depth <= 0:
        return Patch(0, 0, 0, 0, np.float32(0))
    most, least = np.float32(1) / max(ahead - depth, _CLOSEST), np.float32(1) / (ahead + depth)
    column, end_column = _span(left, reach_along(axes[1], half), least, most, view.left, view.pitch, view.width)
    row, end_row = _span(up, reach_along(axes[2], half), least, most, view.up, view.pitch, view.height)
    return Patch(column, end_column, row, end_row if column < end_column else row, most)


@inlined
def _span(
    centre: float, reach: float, least: Any, most: Any, edge: np.float32, pitch: np.float32, pixels: int
) -> tuple[int, int]:
    """The tiles, along one side of the picture, with a pixel's centre within `centre` +- `reach`."""
    high, low, scale = centre + reach + _SLACK, centre - reach - _SLACK, np.float32(1) / pitch
    first = max(int(np.ceil((edge - max(high * most, high * least)) * scale)), 0)
    last = min(int(np.floor((edge - min(low * most, low * least)) * scale)), pixels - 1)
    return (first // TILE, last // TILE + 1) if first <= last else (0, 0)


@inlined
def may_show(view: View, patch: Patch, nearness: Rows) -> bool:
    """Whether anything drawn so far in the patch is farther than the patch's nearest point."""
    for row in range(patch.row, patch.end_row):
        for column in range(patch.column, patch.end_column):
            if some(load(nearness, row * view.columns + column) < patch.nearness):
                return True
    return False
