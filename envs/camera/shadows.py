"""Soft contact shadows. Each low part darkens the ground under it: more faintly and widely the higher it is."""

import math
from typing import NamedTuple

import numpy as np

from flyproof.envs.camera.lanes import (
    TILE,
    Triple,
    along,
    first,
    inlined,
    kernel,
    least,
    load,
    load_square,
    minus,
    rest,
    saturate,
    some,
    spread,
    sqrt,
    store,
    where,
)
from flyproof.envs.camera.table import (
    BOX,
    CENTRE,
    END,
    FIRST,
    GROUP_REACH,
    REACH,
    SHAPE,
    SOLID,
    Rows,
    axes_of,
    extent_of,
    reach_along,
    triple,
)
from flyproof.envs.camera.view import Patch, View, box_patch, in_patch, tile_nearness, tile_rays

_GROUND = 0.12  # surfaces up to this height take shadows: the floor, paint and pads
_LOWEST_TOP, _HIGHEST_BASE = 0.03, 3.0  # of a part that casts one
_BLUR, _BLUR_PER_METRE = 0.2, 0.12  # half the width of a shadow's edge
_DARKEST, _FAINTEST = 0.62, 0.05
_MOST_SLANT = 0.3  # metres sideways for each metre of height
_MARGIN = _BLUR + (_BLUR_PER_METRE + _MOST_SLANT) * _HIGHEST_BASE
_NOT_GROUND = 1e9  # a nearness that hides everything

# Columns of a part's outline, a rectangle with round corners: its middle and its height above the floor; its direction;
# its half sizes less the corners' radius, and that radius; how far its shadow reaches along x and y; and how it looks.
_BASE, _COS, _SIN, _SIZE, _SPAN_X, _SPAN_Y, _SHARPNESS, _DARKNESS, OUTLINE_COLUMNS = 0, 3, 4, 5, 8, 9, 10, 11, 12


@kernel
def outline_parts(parts: Rows, start: int, stop: int, outlines: Rows) -> None:
    """Work out what no camera changes about the shadows of indexed parts. One that casts none has no darkness."""
    for part in range(start, stop):
        outlines[part, _DARKNESS] = 0.0
        x, y, z = triple(parts, part, CENTRE)
        reach = triple(parts, part, REACH)
        base, top = max(z - reach[2], 0.0), z + reach[2]
        if base > _HIGHEST_BASE or top < _LOWEST_TOP or not parts[part, SOLID]:
            continue
        # The rectangle lies along the more level of the part's x and y axes.
        axes, extent = axes_of(parts, part), extent_of(parts, part)
        level = axes[0] if abs(axes[0][2]) <= abs(axes[1][2]) else axes[1]
        scale = np.float32(1) / math.sqrt(level[0] * level[0] + level[1] * level[1])
        cos, sin = level[0] * scale, level[1] * scale
        a, b, c = axes
        length = reach_along((a[0] * cos + a[1] * sin, b[0] * cos + b[1] * sin, c[0] * cos + c[1] * sin), extent)
        width = reach_along((a[1] * cos - a[0] * sin, b[1] * cos - b[0] * sin, c[1] * cos - c[0] * sin), extent)
        narrow = min(length, width)
        corner = 0.0 if parts[part, SHAPE] == BOX else narrow
        blur = min(_BLUR, 0.04 + 0.6 * top) + _BLUR_PER_METRE * base
        darkness = _DARKEST / (1 + 0.5 * base) * min(1.0, 3.0 * narrow / blur)
        if darkness < _FAINTEST:
            continue
        outlines[part, _BASE], outlines[part, _BASE + 1], outlines[part, _BASE + 2] = x, y, base
        outlines[part, _COS], outlines[part, _SIN] = cos, sin
        outlines[part, _SIZE], outlines[part, _SIZE + 1] = length - corner, width - corner
        outlines[part, _SIZE + 2] = corner
        outlines[part, _SPAN_X], outlines[part, _SPAN_Y] = reach[0] + blur * 1.3, reach[1] + blur * 1.3
        outlines[part, _SHARPNESS], outlines[part, _DARKNESS] = 0.5 / blur, darkness


class Ground(NamedTuple):
    """Working space for the pixels that take shadows."""

    depth: Rows  # (tiles, LANES); 0 where there is no ground
    farthest: Rows  # the summary of their nearness
    lightest: Rows  # and of their shadow


@kernel
def cast_shadows(
    view: View, outlines: Rows, groups: Rows, to_light: Triple, nearness: Rows, ground: Ground, shadow: Rows
) -> None:
    """Fill `shadow` with the share of light that each pixel loses."""
    for row in range(len(nearness) // view.columns):
        for column in range(view.columns):
            tile = row * view.columns + column
            near = load(nearness, tile)
            height = view.position[2] + tile_rays(view, view.axes, column, row)[2] / near
            low = (height < _GROUND) & (near > 0.0)
            store(ground.depth, tile, where(low, 1.0 / near, 0.0))
            store(shadow, tile, spread(0.0))
            ground.farthest[row, column] = least(where(low, near, _NOT_GROUND))
            ground.lightest[row, column] = 0.0 if some(low) else 1.0
    rise = max(to_light[2], math.sqrt(to_light[0] ** 2 + to_light[1] ** 2) / _MOST_SLANT, 1e-6)
    slant = -to_light[0] / rise, -to_light[1] / rise
    for group in range(len(groups)):
        x, y, z = triple(groups, group, CENTRE)
        reach = triple(groups, group, GROUP_REACH)
        if z - reach[2] > _HIGHEST_BASE or z + reach[2] < _LOWEST_TOP:
            continue
        centre, half = _ground_box(x, y, reach[0] + _MARGIN, reach[1] + _MARGIN)
        patch = box_patch(view, centre, half, view.axes)
        if _any_below(ground.farthest, patch, patch.nearness):
            for part in range(int(groups[group, FIRST]), int(groups[group, END])):
                if outlines[part, _DARKNESS]:
                    _cast(view, outlines, part, slant, ground, shadow)


@inlined
def _ground_box(x: float, y: float, reach_x: float, reach_y: float) -> tuple[Triple, Triple]:
    """The centre and half size of the ground round a point, from a little under the floor."""
    f = np.float32
    return (f(x), f(y), f(_GROUND / 2)), (f(reach_x), f(reach_y), f(_GROUND / 2 + 0.001))


@inlined
def _any_below(summary: Rows, patch: Patch, limit: float) -> bool:
    for top in range(patch.row, patch.end_row, TILE):
        for left in range(patch.column, patch.end_column, TILE):
            if some((load_square(summary, left, top) < limit) & in_patch(patch, left, top)):
                return True
    return False


@inlined
def _cast(view: View, outlines: Rows, part: int, slant: tuple[float, float], ground: Ground, shadow: Rows) -> None:
    """The darkest shadow on a pixel counts, so a tile that is as dark already is passed over."""
    x, y, base = triple(outlines, part, _BASE)
    shadow_x, shadow_y, darkness = x + slant[0] * base, y + slant[1] * base, outlines[part, _DARKNESS]
    centre, half = _ground_box(shadow_x, shadow_y, outlines[part, _SPAN_X], outlines[part, _SPAN_Y])
    patch, origin = box_patch(view, centre, half, view.axes), minus(view.position, centre)
    if not (_any_below(ground.lightest, patch, darkness) and _any_below(ground.farthest, patch, patch.nearness)):
        return
    start = view.position[0] - shadow_x, view.position[1] - shadow_y, view.position[2] - base
    cos, sin, sharpness = outlines[part, _COS], outlines[part, _SIN], outlines[part, _SHARPNESS]
    length, width, corner = triple(outlines, part, _SIZE)
    for top in range(patch.row, patch.end_row, TILE):
        for left in range(patch.column, patch.end_column, TILE):
            touched = (tile_nearness(view, half, origin, view.axes, left, top) > 0.0) & in_patch(patch, left, top)
            touched = touched & (load_square(ground.lightest, left, top) < darkness)
            while some(touched):
                lane, touched = first(touched), rest(touched)
                row, column = top + lane // TILE, left + lane % TILE
                tile = row * view.columns + column
                depth = load(ground.depth, tile)
                px, py, above = along(start, tile_rays(view, view.axes, column, row), depth)
                u, v = abs(px * cos + py * sin) - length, abs(py * cos - px * sin) - width
                out_u, out_v = max(u, 0.0), max(v, 0.0)
                distance = sqrt(out_u * out_u + out_v * out_v) + min(max(u, v), 0.0) - corner
                cover = saturate(0.65 - distance * sharpness)
                cover = where((above < 0.01) & (depth > 0.0), cover * cover * (3.0 - 2.0 * cover), 0.0)
                darker = max(load(shadow, tile), cover * darkness)
                store(shadow, tile, darker)
                ground.lightest[row, column] = least(where(depth > 0.0, darker, 1.0))
