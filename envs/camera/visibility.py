"""Find the part that each pixel shows. Groups go front to back, so that hidden ones are skipped whole."""

import numpy as np
from numpy.typing import NDArray

from flyproof.envs.camera.lanes import (
    TILE,
    first,
    inlined,
    kernel,
    least,
    load,
    load_square,
    minus,
    project,
    rest,
    some,
    spread,
    store,
    where,
)
from flyproof.envs.camera.rays import nearness as shape_nearness
from flyproof.envs.camera.table import CENTRE, END, FIRST, HALF, SHAPE, Rows, axes_of, extent_of, prefetch_group, triple
from flyproof.envs.camera.triangles import Caster, cast
from flyproof.envs.camera.view import (
    View,
    group_patch,
    in_patch,
    local_axes,
    may_show,
    part_patch,
    tile_nearness,
    tile_rays,
)

DEPTH_BINS = 64
TIE = 2e-5  # surfaces whose depths differ by less than this share are coplanar: the later part shows
_HIDDEN = 0.999  # a part is not tried in a tile where it has at most this share of every pixel's nearness


@kernel
def find_parts(
    view: View,
    parts: Rows,
    groups: Rows,
    caster: Caster,
    links: NDArray[np.int32],
    nearness: Rows,
    shown: Rows,
    farthest: Rows,
) -> None:
    """Fill `nearness` (1 / depth, or 0) and `shown` (a part's index, a triangle, or -1), both (tiles, LANES).

    `farthest` is working space for the summary of `nearness`, and `links` for a bucket sort: a list head for each
    depth bin, then a successor for each group.
    """
    for row in range(len(nearness) // view.columns):
        for column in range(view.columns):
            near, met = spread(0.0), spread(-1.0)
            if caster.intersect:
                near, met = cast(caster, view.position, tile_rays(view, view.axes, column, row))
            store(nearness, row * view.columns + column, near)
            store(shown, row * view.columns + column, met)
            farthest[row, column] = least(near) if caster.intersect else 0.0
    for depth_bin in range(DEPTH_BINS):
        links[depth_bin] = -1
    for group in range(len(groups)):
        patch = group_patch(view, groups, group)
        if patch.row < patch.end_row:
            depth_bin = int(min(2.0 / patch.nearness, DEPTH_BINS - 1))  # half a metre each
            links[DEPTH_BINS + group] = links[depth_bin]
            links[depth_bin] = group
    tried = 0  # tiles, since the summary was made
    for depth_bin in range(DEPTH_BINS):
        group = int(links[depth_bin])
        while group >= 0:
            following = int(links[DEPTH_BINS + group])
            if following >= 0:
                prefetch_group(parts, groups, following)
            if may_show(view, group_patch(view, groups, group), nearness):
                for part in range(int(groups[group, FIRST]), int(groups[group, END])):
                    tried += _draw(view, parts, part, nearness, shown, farthest)
            # An old summary only hides less. Keeping it exact would make each part wait for the one before.
            if tried > len(nearness) // 2:
                tried = 0
                _summarise(view, nearness, farthest)
            group = following


@inlined
def _summarise(view: View, nearness: Rows, farthest: Rows) -> None:
    for row in range(len(nearness) // view.columns):
        for column in range(view.columns):
            farthest[row, column] = least(load(nearness, row * view.columns + column))


@inlined
def _draw(view: View, parts: Rows, part: int, nearness: Rows, shown: Rows, farthest: Rows) -> int:
    """Returns how many tiles it tried."""
    patch, tried = part_patch(view, parts, part), 0
    if not may_show(view, patch, nearness):
        return tried
    axes = axes_of(parts, part)
    shape, half = int(parts[part, SHAPE]), triple(parts, part, HALF)
    origin, camera = project(axes, minus(view.position, triple(parts, part, CENTRE))), local_axes(view, axes)
    extent = extent_of(parts, part)
    for top in range(patch.row, patch.end_row, TILE):
        for left in range(patch.column, patch.end_column, TILE):
            most = tile_nearness(view, extent, origin, camera, left, top)
            touched = (most > load_square(farthest, left, top) * _HIDDEN) & in_patch(patch, left, top)
            while some(touched):
                lane, touched = first(touched), rest(touched)
                row, column = top + lane // TILE, left + lane % TILE
                tile = row * view.columns + column
                new = shape_nearness(shape, half, origin, tile_rays(view, camera, column, row))
                old, other = load(nearness, tile), load(shown, tile)
                wins = new > old * where(other < part, 1 - TIE, 1 + TIE)
                store(nearness, tile, where(wins, new, old))
                store(shown, tile, where(wins, part, other))
                tried += 1
    return tried
