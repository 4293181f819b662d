"""Questions about a scene that a flight's log asks at every step, answered without drawing a picture."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.envs.camera.lanes import (
    LANES,
    Triple,
    along,
    choose,
    combine,
    inlined,
    kernel,
    lane_numbers,
    load,
    minus,
    project,
    some,
    spread,
    where,
)
from flyproof.envs.camera.rays import EXACT, box_nearness, nearness
from flyproof.envs.camera.table import (
    BOX,
    CENTRE,
    CYLINDER,
    END,
    FIRST,
    GROUP_OBJECT,
    GROUP_REACH,
    HALF,
    OBJECT,
    SHAPE,
    SOLID,
    SPHERE,
    Rows,
    axes_of,
    triple,
)

# A point inside a part for each ray, as shares of its half size: a spiral that stays within every shape.
_TURNS, _HEIGHTS = np.arange(LANES) * 2.4, np.linspace(-0.9, 0.9, LANES)[np.arange(LANES) * 7 % LANES]
_RADII = 0.9 * np.sqrt(1 - _HEIGHTS**2)
_AIMS = np.array([_RADII * np.cos(_TURNS), _RADII * np.sin(_TURNS), _HEIGHTS], dtype=np.float32)


@kernel
def nearest_solid(parts: Rows, groups: Rows, point: Triple, among: NDArray[np.bool_]) -> tuple[float, int]:
    """The signed distance to the nearest solid part of the objects marked in `among`, and that object."""
    least, owner = np.inf, -1
    for group in range(len(groups)):
        candidate = int(groups[group, GROUP_OBJECT])
        if (
            not among[candidate]
            or _box_distance(_offset(groups, group, point), triple(groups, group, GROUP_REACH)) >= least
        ):
            continue
        for part in range(int(groups[group, FIRST]), int(groups[group, END])):
            if parts[part, SOLID]:
                local = project(axes_of(parts, part), _offset(parts, part, point))
                distance = _distance(int(parts[part, SHAPE]), triple(parts, part, HALF), local)
                if distance < least:
                    least, owner = distance, candidate
    return least, owner


@kernel
def sees(parts: Rows, groups: Rows, position: Triple, axes: Any, edges: tuple[float, float], target: int) -> bool:
    """Whether any of sixteen rays, aimed at the target's parts and kept inside the picture, meets the target first."""
    count = 0
    for group in range(len(groups)):
        if groups[group, GROUP_OBJECT] == target:
            count += int(groups[group, END] - groups[group, FIRST])
    if count == 0:
        return False
    aimed_at, rank = (lane_numbers() + 0.5) * (count / LANES), 0
    aims = spread(0.0), spread(0.0), spread(0.0)
    for group in range(len(groups)):
        if groups[group, GROUP_OBJECT] == target:
            for part in range(int(groups[group, FIRST]), int(groups[group, END])):
                half = triple(parts, part, HALF)
                local = load(_AIMS, 0) * half[0], load(_AIMS, 1) * half[1], load(_AIMS, 2) * half[2]
                aim = minus(combine(axes_of(parts, part), local), _offset(parts, part, position))
                aims = choose(aimed_at < rank, aims, aim)
                rank += 1
    ahead, left, up = project(axes, aims)
    scale = 1.0 / max(ahead, 1e-3)
    left, up = min(max(left * scale, -edges[0]), edges[0]), min(max(up * scale, -edges[1]), edges[1])
    rays = along(along(axes[0], axes[1], left), axes[2], up)

    nearest, owner = spread(0.0), spread(-1.0)
    for group in range(len(groups)):
        offset, reach = _offset(groups, group, position), triple(groups, group, GROUP_REACH)
        if not some(box_nearness(reach, offset, rays, EXACT) > nearest):
            continue
        for part in range(int(groups[group, FIRST]), int(groups[group, END])):
            own = axes_of(parts, part)
            origin = project(own, _offset(parts, part, position))
            near = nearness(int(parts[part, SHAPE]), triple(parts, part, HALF), origin, project(own, rays))
            nearest, owner = max(near, nearest), where(near > nearest, parts[part, OBJECT], owner)
    return some(owner == target)


@inlined
def _offset(rows: Rows, row: int, point: Triple) -> Triple:
    return minus(point, triple(rows, row, CENTRE))


@inlined
def _distance(shape: int, half: Triple, point: Triple) -> float:
    if shape == BOX:
        return _box_distance(point, half)
    radial, height = math.sqrt(point[0] ** 2 + point[1] ** 2), abs(point[2])
    if shape == CYLINDER:
        return _corner_distance(radial - half[0], height - half[2], -np.inf)
    beyond = height if shape == SPHERE else max(height - half[2], 0.0)
    return math.sqrt(radial * radial + beyond * beyond) - half[0]


@inlined
def _box_distance(point: Triple, half: Triple) -> float:
    return _corner_distance(abs(point[0]) - half[0], abs(point[1]) - half[1], abs(point[2]) - half[2])


@inlined
def _corner_distance(a: float, b: float, c: float) -> float:
    """The signed distance to a corner, given those to its three faces."""
    return math.sqrt(max(a, 0.0) ** 2 + max(b, 0.0) ** 2 + max(c, 0.0) ** 2) + min(max(a, b, c), 0.0)
