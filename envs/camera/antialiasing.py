"""Smooth edges with a second ray through each pixel's corner, cast only where the four pixels round it differ.

A corner takes its colour from those of the four that show what its ray met. A pixel is then half its centre and an
eighth of each corner (the quincunx pattern). Pixels away from edges are left alone, so labels stay sharp.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.envs.camera.lanes import (
    LANES,
    Lanes,
    Mask,
    Triple,
    dot,
    inlined,
    kernel,
    least,
    load,
    minus,
    project,
    slide,
    some,
    spread,
    store,
    store_tile,
    where,
)
from flyproof.envs.camera.rays import nearness as shape_nearness
from flyproof.envs.camera.table import CENTRE, HALF, SHAPE, Rows, aligned, axes_of, triple
from flyproof.envs.camera.triangles import Caster, cast
from flyproof.envs.camera.view import View, before_last_pixel, tile_rays
from flyproof.envs.camera.visibility import TIE

# The working space is a ring of rows of tiles, which stays in the CPU's cache. Each tile has these values, and each row
# a tile of zeros at either end. A pixel's key tells one surface from another. A corner is its pixel's lower right one:
# its colour and 1 where it is on an edge, or else all 0.
_COLOR, _NEARNESS, _SHOWN, _KEY, _CORNER, _ON_EDGE, _VALUES = 0, 3, 4, 5, 6, 9, 10
_RING = 4
_CREASE = 0.1  # between the keys of two surfaces
_STEP = 0.03  # as a share of the depth, between two triangles that look alike
_NO_PART = 1e9


def ring_for(columns: int) -> Rows:
    """Working space for a picture this many tiles wide."""
    ring = aligned(_RING * (columns + 2) * _VALUES, LANES)
    ring[:] = 0
    return ring


@inlined
def _slot(view: View, column: int, row: int) -> int:
    return ((row & _RING - 1) * (view.columns + 2) + column + 1) * _VALUES


@inlined
def keep_tile(
    view: View,
    ring: Rows,
    column: int,
    row: int,
    levels: Triple,
    near: Lanes,
    shown: Lanes,
    normal: Triple,
    surface: Lanes,
) -> None:
    """Note a shaded tile. `levels` run from 0 to 255, and `surface` is a number that differs between things."""
    slot, key = _slot(view, column, row), surface * 4.0 + dot(normal, (0.3, 0.55, 0.8))
    for channel in range(3):
        store(ring, slot + _COLOR + channel, levels[channel])
    store(ring, slot + _NEARNESS, near)
    store(ring, slot + _SHOWN, shown)
    store(ring, slot + _KEY, key)
    if row == 0:  # no corners lie above the picture
        for value in range(_CORNER, _VALUES):
            store(ring, _slot(view, column, -1) + value, spread(0.0))


@kernel
def smooth_row(view: View, parts: Rows, caster: Caster, ring: Rows, row: int, rgb: NDArray[np.uint8]) -> None:
    """Blend the pixels that an edge passes through, in one row of tiles. The row below must have been kept already."""
    half = view.pitch * np.float32(0.5)
    corners = View(view.position, view.axes, view.pitch, view.left - half, view.up - half, 0, 0, 0)
    for column in range(view.columns):
        slot, below, above = _slot(view, column, row), _slot(view, column, row + 1), _slot(view, column, row - 1)
        near, shown = _four(ring, slot, below, _NEARNESS), _four(ring, slot, below, _SHOWN)
        edge = (_range(shown) > 0.0) & (_range(near) > near[0] * _STEP)
        edge = (edge | (_range(_four(ring, slot, below, _KEY)) > _CREASE)) & before_last_pixel(view, column, row)
        for value in range(_CORNER, _ON_EDGE):
            store(ring, slot + value, spread(0.0))
        store(ring, slot + _ON_EDGE, where(edge, 1.0, 0.0))
        if some(edge):
            met_near, met = _meet(view, parts, caster, tile_rays(corners, view.axes, column, row), shown, edge)
            a, b = _likeness(near[0], shown[0], met_near, met), _likeness(near[1], shown[1], met_near, met)
            c, d = _likeness(near[2], shown[2], met_near, met), _likeness(near[3], shown[3], met_near, met)
            scale = where(edge, 1.0 / (a + b + c + d), 0.0)
            for channel in range(3):
                levels = _four(ring, slot, below, _COLOR + channel)
                mixed = levels[0] * a + levels[1] * b + levels[2] * c + levels[3] * d
                store(ring, slot + _CORNER + channel, mixed * scale)
        count = _corners(ring, above, slot, _ON_EDGE)
        if some(count > 0.0):
            own = 1.0 - count * 0.125
            red = load(ring, slot + _COLOR) * own + _corners(ring, above, slot, _CORNER) * 0.125
            green = load(ring, slot + _COLOR + 1) * own + _corners(ring, above, slot, _CORNER + 1) * 0.125
            blue = load(ring, slot + _COLOR + 2) * own + _corners(ring, above, slot, _CORNER + 2) * 0.125
            store_tile(rgb, column, row, (red, green, blue))


@inlined
def _meet(view: View, parts: Rows, caster: Caster, rays: Triple, shown: Any, edge: Mask) -> tuple[Lanes, Lanes]:
    """The nearness and the part or triangle that rays meet. Only the parts that these pixels show are tried."""
    near, met, part = spread(0.0), spread(-1.0), -1
    if caster.intersect:
        near, met = cast(caster, view.position, rays)
    while True:
        later = min(
            min(_after(shown[0], part), _after(shown[1], part)), min(_after(shown[2], part), _after(shown[3], part))
        )
        following = least(where(edge, later, _NO_PART))
        if following == _NO_PART:
            return near, met
        part = int(following)
        axes = axes_of(parts, part)
        origin = project(axes, minus(view.position, triple(parts, part, CENTRE)))
        new = shape_nearness(int(parts[part, SHAPE]), triple(parts, part, HALF), origin, project(axes, rays))
        wins = new > near * (1 - TIE)
        near, met = where(wins, new, near), where(wins, part, met)


@inlined
def _after(shown: Lanes, part: int) -> Lanes:
    return where(shown > part, shown, _NO_PART)


@inlined
def _likeness(near: Lanes, shown: Lanes, met_near: Lanes, met: Lanes) -> Lanes:
    """How well a pixel stands for a corner. A fine mesh shows another triangle in each, so depth decides there."""
    return where(shown == met, 1e3, max(met_near - 8.0 * abs(near - met_near), 1e-4))


@inlined
def _four(ring: Rows, slot: int, below: int, value: int) -> Any:
    """A tile's values, and those of the pixels to the right, below, and below to the right."""
    own, under = load(ring, slot + value), load(ring, below + value)
    right = slide(own, load(ring, slot + _VALUES + value), 1, 0)
    under_right = slide(under, load(ring, below + _VALUES + value), 1, 0)
    return own, right, slide(own, under, 0, 1), slide(right, under_right, 0, 1)


@inlined
def _corners(ring: Rows, above: int, slot: int, value: int) -> Lanes:
    """The sum over each pixel's four corners."""
    own, over = load(ring, slot + value), load(ring, above + value)
    own = own + slide(load(ring, slot - _VALUES + value), own, 3, 0)
    over = over + slide(load(ring, above - _VALUES + value), over, 3, 0)
    return own + slide(over, own, 0, 3)


@inlined
def _range(four: Any) -> Lanes:
    return max(max(four[0], four[1]), max(four[2], four[3])) - min(min(four[0], four[1]), min(four[2], four[3]))
