"""Smooth edges with a second ray through each pixel's corner, cast only where the four pixels round it differ.

A corner takes its colour from those of the four that show what its ray met. A pixel is then half its centre and an
eighth of each corner (the quincunx pattern). Pixels away from edges are left alone, so labels stay sharp.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.envs.camera.lanes import (
    TILE,
    Lanes,
    Mask,
    Triple,
    inlined,
    kernel,
    least,
    load_square,
    minus,
    project,
    some,
    spread,
    store_tile,
    where,
)
from flyproof.envs.camera.rays import nearness as shape_nearness
from flyproof.envs.camera.table import CENTRE, HALF, SHAPE, Rows, axes_of, triple
from flyproof.envs.camera.triangles import Caster, cast
from flyproof.envs.camera.view import View, before_last_pixel, tile_rays
from flyproof.envs.camera.visibility import TIE

# Planes of the working space. Each is a picture with a margin of one tile, which stays zero. A pixel's KEY tells one
# surface from another. A corner is its pixel's lower right one: its colour, and 1 where it is on an edge or else all 0.
COLOR, NEARNESS, SHOWN, KEY, _CORNER, _ON_EDGE, PLANES = 0, 3, 4, 5, 6, 9, 10
_CREASE = 0.1  # between the keys of two surfaces
_STEP = 0.03  # as a share of the depth, between two triangles that look alike
_NO_PART = 1e9


@inlined
def surface_key(normal: Triple, number: Lanes) -> Lanes:
    """It differs between things with different numbers, and between the faces of one."""
    return number * 4.0 + normal[0] * 0.3 + normal[1] * 0.55 + normal[2] * 0.8


@kernel
def smooth_edges(view: View, parts: Rows, caster: Caster, planes: Rows, rgb: NDArray[np.uint8]) -> None:
    """Blend the pixels of `rgb` that an edge passes through. `planes` has its colours as levels from 0 to 255."""
    half = view.pitch * np.float32(0.5)
    corners = View(view.position, view.axes, view.pitch, view.left - half, view.up - half, 0, 0, 0)
    for row in range(len(rgb) // TILE):
        for column in range(view.columns):
            x, y = TILE * (column + 1), TILE * (row + 1)
            near, shown, keys = _four(planes, NEARNESS, x, y), _four(planes, SHOWN, x, y), _four(planes, KEY, x, y)
            edge = (_range(keys) > _CREASE) | ((_range(shown) > 0.0) & (_range(near) > near[0] * _STEP))
            edge = edge & before_last_pixel(view, column, row)
            red = green = blue = spread(0.0)
            if some(edge):
                met_near, met = _meet(view, parts, caster, tile_rays(corners, view.axes, column, row), shown, edge)
                a, b = _likeness(near[0], shown[0], met_near, met), _likeness(near[1], shown[1], met_near, met)
                c, d = _likeness(near[2], shown[2], met_near, met), _likeness(near[3], shown[3], met_near, met)
                weights, scale = (a, b, c, d), where(edge, 1.0 / (a + b + c + d), 0.0)
                red = _weighed(_four(planes, COLOR, x, y), weights) * scale
                green = _weighed(_four(planes, COLOR + 1, x, y), weights) * scale
                blue = _weighed(_four(planes, COLOR + 2, x, y), weights) * scale
            for plane, values in enumerate((red, green, blue, where(edge, 1.0, 0.0))):
                store_tile(planes[_CORNER + plane], column + 1, row + 1, (values,))
        # The row above has waited, since reading across tiles that were only just stored stalls the CPU.
        if row:
            _blend(view, planes, row - 1, rgb)
    _blend(view, planes, len(rgb) // TILE - 1, rgb)


@kernel
def _blend(view: View, planes: Rows, row: int, rgb: NDArray[np.uint8]) -> None:
    for column in range(view.columns):
        x, y = TILE * (column + 1), TILE * (row + 1)
        count = _sum(_four(planes, _ON_EDGE, x - 1, y - 1))
        if some(count > 0.0):
            own = 1.0 - count * 0.125
            store_tile(
                rgb,
                column,
                row,
                (_mixed(planes, 0, x, y, own), _mixed(planes, 1, x, y, own), _mixed(planes, 2, x, y, own)),
            )


@inlined
def _mixed(planes: Rows, channel: int, x: int, y: int, own: Lanes) -> Lanes:
    corners = _sum(_four(planes, _CORNER + channel, x - 1, y - 1))
    return load_square(planes[COLOR + channel], x, y) * own + corners * 0.125


@inlined
def _meet(view: View, parts: Rows, caster: Caster, rays: Triple, shown: Any, edge: Mask) -> tuple[Lanes, Lanes]:
    """The nearness and the part or triangle that rays meet. Only the parts that these pixels show are tried."""
    near, met = cast(caster, view.position, rays)
    part = -1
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
    apart = abs(near - met_near) / (near + met_near + 1e-9)
    return where(shown == met, 1.0, 1e-6 / (1e-4 + apart * apart))


@inlined
def _four(planes: Rows, plane: int, x: int, y: int) -> Any:
    """A tile's values, and those of the pixels to the right, below, and below to the right."""
    image = planes[plane]
    return (
        load_square(image, x, y),
        load_square(image, x + 1, y),
        load_square(image, x, y + 1),
        load_square(image, x + 1, y + 1),
    )


@inlined
def _range(four: Any) -> Lanes:
    return max(max(four[0], four[1]), max(four[2], four[3])) - min(min(four[0], four[1]), min(four[2], four[3]))


@inlined
def _sum(four: Any) -> Lanes:
    return four[0] + four[1] + four[2] + four[3]


@inlined
def _weighed(four: Any, weights: Any) -> Lanes:
    return four[0] * weights[0] + four[1] * weights[1] + four[2] * weights[2] + four[3] * weights[3]
