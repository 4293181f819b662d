"""Exact distance, ray and visibility queries on a scene's parts, in numpy alone.

Each query first discards parts by their bounding volumes, then solves only the pairs that are left. Paint counts like
any other part: pass `parts[parts["solid"]]` to leave it out, and add `scene.moving_parts(time)` to include movers.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.core.frames import Floats
from flyproof.scenarios.scene import Parts, Shape

Indices = NDArray[np.intp]

_POINTS_AT_ONCE = 64
_RAYS_AT_ONCE = 1024
_SIGHT_GRID = 32  # rays across an object's outline
_SIGHT_REACH = 4.0  # an outline is followed this many half-pictures from the picture's centre
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


class Sighting(NamedTuple):
    """How well a camera sees an object."""

    share: float  # of its outline that is inside the picture and not hidden, 0 to 1
    pixels: float  # that show it


def rotations(quaternions: ArrayLike) -> Floats:
    """Local-to-world matrices (..., 3, 3) of unit xyzw quaternions (..., 4); unlike scipy's, it takes none at all."""
    q = np.asarray(quaternions, dtype=float)
    x, y, z, w = (q[..., axis] for axis in range(4))
    halves = [
        *(0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
        *(x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
        *(x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
    ]
    return 2 * np.stack(halves, axis=-1).reshape(*x.shape, 3, 3)


def extents(parts: Parts) -> Floats:
    """Half extents (N, 3) of the box that holds each part, in the part's own frame."""
    half = parts["half_size"].copy()
    half[:, 2] += np.where(parts["shape"] == Shape.CAPSULE, half[:, 0], 0.0)
    return half


def bounds(parts: Parts) -> tuple[Floats, Floats]:
    """The low and high corners (N, 3) of an axis-aligned box that holds each part."""
    reach = np.einsum("nij,nj->ni", np.abs(rotations(parts["quaternion"])), extents(parts))
    return parts["position"] - reach, parts["position"] + reach


def distances(parts: Parts, points: ArrayLike) -> Floats:
    """Signed distance (P,) from each point (P, 3) to the nearest part: negative inside one, inf with no parts."""
    return nearest_parts(parts, points)[0]


def nearest_parts(parts: Parts, points: ArrayLike) -> tuple[Floats, Indices]:
    """`distances`, and the index of that part (-1 with no parts). Quickest when successive points are close."""
    points = np.asarray(points, dtype=float).reshape(-1, 3)
    distance, index = np.full(len(points), np.inf), np.full(len(points), -1, dtype=np.intp)
    if not len(parts):
        return distance, index
    low, high = bounds(parts)
    for start in range(0, len(points), _POINTS_AT_ONCE):
        rows = slice(start, start + _POINTS_AT_ONCE)
        chunk = points[rows]
        # Any one part gives an upper limit; only a part whose bounding box is within that limit can be nearer.
        guess = np.argmin(box_gaps(low, high, chunk[0], chunk[0]))
        limit = _signed_distances(parts[np.full(len(chunk), guess)], chunk).clip(min=0) + 1e-9
        near = np.flatnonzero(box_gaps(low, high, chunk.min(axis=0), chunk.max(axis=0)) <= limit.max())
        gaps = box_gaps(low[near], high[near], chunk[:, None], chunk[:, None])
        limit = _signed_distances(parts[near[gaps.argmin(axis=1)]], chunk).clip(min=0) + 1e-9
        point, part = np.nonzero(gaps <= limit[:, None])
        exact = _signed_distances(parts[near[part]], chunk[point])
        distance[rows], index[rows] = _least(exact, point, near[part], len(chunk))
    return distance, index


def first_hits(parts: Parts, origin: ArrayLike, directions: ArrayLike) -> tuple[Floats, Indices]:
    """Where rays from one origin first enter a part: `t` (R,) and the part's index (R,), or inf and -1.

    The hit is at `origin + t * direction`, so `t` is in metres for unit directions, and a segment from the origin to
    `origin + direction` is clear when `t > 1`. A part that holds the origin is not hit.
    """
    origin = np.asarray(origin, dtype=float)
    directions = np.asarray(directions, dtype=float).reshape(-1, 3)
    t, index = np.full(len(directions), np.inf), np.full(len(directions), -1, dtype=np.intp)
    centres = parts["position"] - origin
    ranges = np.linalg.norm(centres, axis=1).clip(min=1e-12)
    bearings = centres / ranges[:, None]
    radii = np.linalg.norm(extents(parts), axis=1)
    half_angles = np.where(radii < ranges, np.arcsin((radii / ranges).clip(max=1)), np.pi) + 1e-6
    for start in range(0, len(directions), _RAYS_AT_ONCE):
        rows = slice(start, start + _RAYS_AT_ONCE)
        chunk = directions[rows]
        units = chunk / np.linalg.norm(chunk, axis=1, keepdims=True).clip(min=1e-300)
        # Keep the parts whose bounding spheres meet the cone of these rays, then the pairs that meet each other.
        axis = units[np.argmax(units @ units.mean(axis=0))]
        spread = np.arccos((units @ axis).min().clip(-1, 1))
        near = np.flatnonzero(np.arccos((bearings @ axis).clip(-1, 1)) <= spread + half_angles)
        cosines = np.where(half_angles[near] < np.pi, np.cos(half_angles[near]), -2.0)
        ray, part = np.nonzero(units @ bearings[near].T >= cosines)
        turns = rotations(parts["quaternion"][near])
        origins = np.einsum("nij,ni->nj", turns, -centres[near])
        local = np.einsum("nij,ni->nj", turns[part], chunk[ray])
        part, origins = near[part], origins[part]
        exact = _entries(parts["shape"][part], parts["half_size"][part], origins, local)
        t[rows], index[rows] = _least(exact, ray, part, len(chunk))
    return t, index


def visible_share(
    parts: Parts, target: int, position: ArrayLike, quaternion: ArrayLike, fov_deg: float = 90.0, size: int = 128
) -> Sighting:
    """How much of object `target` a square camera of `size` pixels sees, estimated from a grid of rays.

    The camera looks along the x axis of `quaternion` (xyzw), with y left and z up.
    """
    own = parts[parts["object"] == target]
    position, turn = np.asarray(position, dtype=float), rotations(quaternion)
    offsets = np.einsum("nij,nkj->nki", rotations(own["quaternion"]), extents(own)[:, None] * _CORNERS)
    corners = (own["position"][:, None] + offsets - position).reshape(-1, 3) @ turn
    if not (corners[:, 0] > 0).any():
        return Sighting(0.0, 0.0)
    edge = np.tan(np.radians(fov_deg) / 2)
    slopes = (corners[:, 1:] / corners[:, :1].clip(min=1e-6)).clip(-_SIGHT_REACH * edge, _SIGHT_REACH * edge)
    low, span = slopes.min(axis=0), np.ptp(slopes, axis=0)
    cells = (np.indices((_SIGHT_GRID, _SIGHT_GRID)).reshape(2, -1).T + 0.5) / _SIGHT_GRID
    grid = low + span * cells
    rays = np.column_stack([np.ones(len(grid)), grid]) @ turn.T
    outline = first_hits(own, position, rays)[1] >= 0
    hits = first_hits(parts, position, rays[outline & (np.abs(grid) <= edge).all(axis=1)])[1]
    seen = np.count_nonzero(parts["object"][hits] == target)
    pixels_per_ray = span.prod() / len(grid) * (size / (2 * edge)) ** 2
    return Sighting(float(seen / max(outline.sum(), 1)), float(seen * pixels_per_ray))


def box_gaps(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> Floats:
    """Distances between axis-aligned boxes."""
    apart = np.maximum(low - other_high, other_low - high).clip(min=0)
    return np.sqrt(np.einsum("...i,...i->...", apart, apart))


def _least(values: Floats, rows: Indices, labels: Indices, count: int) -> tuple[Floats, Indices]:
    """For each of `count` rows, its least value and that value's label."""
    least, label = np.full(count, np.inf), np.full(count, -1, dtype=np.intp)
    np.minimum.at(least, rows, values)
    best = (values == least[rows]) & np.isfinite(values)
    np.maximum.at(label, rows[best], labels[best])
    return least, label


def _signed_distances(parts: Parts, points: Floats) -> Floats:
    """From each point to the part in the same row."""
    local = np.abs(np.einsum("nij,ni->nj", rotations(parts["quaternion"]), points - parts["position"]))
    shape, half = parts["shape"], parts["half_size"]
    radial = np.hypot(local[:, 0], local[:, 1])
    beyond = local - half
    cylinder = shape == Shape.CYLINDER
    beyond[cylinder, 0] = (radial - half[:, 0])[cylinder]
    beyond[cylinder, 1] = -np.inf
    edged = np.linalg.norm(beyond.clip(min=0), axis=1) + beyond.max(axis=1).clip(max=0)
    along = np.where(shape == Shape.SPHERE, local[:, 2], beyond[:, 2].clip(min=0))
    return np.where(shape <= Shape.CYLINDER, edged, np.hypot(radial, along) - half[:, 0])


def _entries(shape: NDArray[np.uint8], half: Floats, origins: Floats, directions: Floats) -> Floats:
    """Where each ray enters the shape in the same row, both in the shape's frame; inf if it does not."""
    directions = np.where(np.abs(directions) < 1e-12, 1e-12, directions)
    middle, reach = -origins / directions, half / np.abs(directions)
    enter, leave = middle - reach, middle + reach  # of the three slabs

    curved = shape != Shape.BOX
    enter[curved, 0], leave[curved, 0] = _ball_span(origins[curved, :2], directions[curved, :2], half[curved, 0])
    enter[curved, 1], leave[curved, 1] = -np.inf, np.inf

    # A ray enters a capsule where it enters the sphere centred at the height at which it met the endless tube.
    capped = shape >= Shape.CAPSULE
    start, heading = origins[capped], directions[capped]
    length = np.where(shape[capped] == Shape.CAPSULE, half[capped, 2], 0.0)
    start[:, 2] -= (start[:, 2] + enter[capped, 0] * heading[:, 2]).clip(-length, length)
    enter[capped], leave[capped] = (end[:, None] for end in _ball_span(start, heading, half[capped, 0]))

    t = np.maximum(np.maximum(enter[:, 0], enter[:, 1]), enter[:, 2])
    return np.where((t > 0) & (t <= np.minimum(np.minimum(leave[:, 0], leave[:, 1]), leave[:, 2])), t, np.inf)


def _ball_span(origins: Floats, directions: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """Where rays enter and leave a disc or ball at the origin. One that misses leaves at -inf."""
    speed = np.einsum("ni,ni->n", directions, directions)
    closest = -np.einsum("ni,ni->n", origins, directions) / speed
    miss = origins + closest[:, None] * directions
    inside = radii**2 - np.einsum("ni,ni->n", miss, miss)
    reach = np.sqrt(inside.clip(min=0) / speed)
    return closest - reach, np.where(inside >= 0, closest + reach, -np.inf)
