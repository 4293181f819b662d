"""A scene's parts seen from above, as polygons."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import bounds, rotations
from flyproof.scenarios.scene import Parts, Pattern, Shape

_BEARINGS = (np.arange(20) + 0.37) * 2 * np.pi / 20  # offset, so that none is square to an aligned box
_DIRECTIONS = np.vstack([np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS), 0 * _BEARINGS]), [0, 0, 1]])
_VISIBILITY_PIXELS = 256
_WASH = 0.42  # share of white mixed into a part's colour, so that what is drawn on top stands out
_OVERHEAD_WASH = 0.8
_FURNITURE = 1.9  # m; what begins lower is drawn as an obstacle, even if the flight went under it
_PATH_POINTS = 128


class Footprint(NamedTuple):
    """One part."""

    points: Floats  # (N, 2), convex
    color: str  # #rrggbb


def footprints(
    parts: Parts, center: Floats, reach: Floats, ceiling: float, path: Floats | None = None
) -> list[Footprint]:
    """In painting order, the parts that begin below `ceiling` and show within `reach` of `center` along each axis.

    What hangs above a `path` (N, 3), such as a roof beam or a mezzanine's deck, is pale and hides nothing.
    """
    low, high = bounds(parts)
    inside = ((high[:, :2] > center - reach) & (low[:, :2] < center + reach)).all(axis=1)
    # The floor itself is the paper. A pitched roof reaches below a flight that is still under it.
    shown = inside & (low[:, 2] < ceiling) & (high[:, 2] > 1e-6) & (parts["pattern"] != Pattern.ROOF)
    parts, low, high = parts[shown], low[shown], high[shown]
    if not len(parts):
        return []
    overhead = np.zeros(len(parts), bool) if path is None else _overhead(low, high, path)
    extremes = _furthest_points(parts)
    tops = extremes[:, -1, 2]
    rims, order = extremes[:, :-1, :2], np.argsort(np.where(overhead, -low[:, 2], tops), kind="stable")
    corners = np.abs(rims - np.roll(rims, 1, axis=1)).max(axis=2) > 1e-3
    polygons = {index: rims[index, corners[index]] for index in order.tolist() if corners[index].sum() >= 2}
    wash = np.where(overhead, _OVERHEAD_WASH, _WASH).astype(np.float32)[:, None]
    colors = np.rint(255 * (wash + (1 - wash) * parts["color"].clip(0, 1))).astype(np.uint8)
    return [
        Footprint(polygons[index], "#" + colors[index].tobytes().hex()) for index in _visible(polygons, center, reach)
    ]


def _overhead(low: Floats, high: Floats, path: Floats) -> NDArray[np.bool_]:
    """Which boxes are above the path where it comes nearest them, and too high to be furniture."""
    points = np.vstack([path[:: 1 + len(path) // _PATH_POINTS], path[path[:, 2].argmax()]])
    overhead = low[:, 2] > _FURNITURE
    apart = np.maximum(low[overhead, None, :2] - points[:, :2], points[:, :2] - high[overhead, None, :2]).clip(min=0)
    gaps = np.linalg.norm(apart, axis=2)
    passing = np.where(gaps <= gaps.min(axis=1, keepdims=True) + 0.1, points[:, 2], -np.inf).max(axis=1)
    overhead[overhead] = low[overhead, 2] > passing
    return overhead


def _furthest_points(parts: Parts) -> Floats:
    """(parts, directions, 3): the point of each part that lies furthest along each of `_DIRECTIONS`."""
    turns = rotations(parts["quaternion"])
    local = _DIRECTIONS @ turns
    shape, half = parts["shape"][:, None, None], parts["half_size"][:, None, :]
    radial = local * (1, 1, 0)
    radial /= np.maximum(np.linalg.norm(radial, axis=2, keepdims=True), 1e-9)
    corner, ball = np.where(local < 0, -half, half), local * half[..., :1]
    end = corner * (0, 0, 1)
    points = np.select(
        [shape == Shape.BOX, shape == Shape.CYLINDER, shape == Shape.CAPSULE],
        [corner, end + radial * half, end + ball],
        ball,
    )
    return points @ turns.transpose(0, 2, 1) + parts["position"][:, None, :]


def _visible(polygons: dict[int, Floats], center: Floats, reach: Floats) -> list[int]:
    """Those not covered by later ones. Most of a rack is, and a run may hold thousands of maps."""
    scale = _VISIBILITY_PIXELS / (2 * reach.min())
    canvas = Image.new("I", np.ceil(2 * reach * scale).astype(int).tolist(), -1)
    draw = ImageDraw.Draw(canvas)
    for index, points in polygons.items():
        draw.polygon(((points - center + reach) * scale).ravel().tolist(), fill=index)
    seen = set(np.unique(np.asarray(canvas)).tolist())
    return [index for index in polygons if index in seen]
