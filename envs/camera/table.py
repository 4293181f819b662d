"""Parts laid out for the kernels: a float32 row each, and a bounding box for each run of one object's parts."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from flyproof.envs.camera.lanes import LANES, Triple, inlined, kernel, prefetch
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.scene import Decal, Parts, Scene, Shape

Rows: TypeAlias = NDArray[np.float32]

CENTRE = 0  # a column of both tables
# Columns of a part. Its first cache line has all that a ray needs. AXES holds its local x, y and z in the world frame,
# and REACH the half size of its axis-aligned bounding box.
SHAPE, HALF, AXES = 3, 4, 7
REACH, OBJECT, PATTERN, SOLID, COLOR, QUATERNION = 16, 19, 20, 21, 22, 25
# TEXTURE is an image's number, or -1. It repeats REPEATS times a metre, or with 0 is stretched over the face.
TEXTURE, REPEATS, PART_COLUMNS = 29, 30, 32
# Columns of a group, which holds parts FIRST to END - 1.
GROUP_REACH, GROUP_OBJECT, FIRST, END, GROUP_COLUMNS = 3, 6, 7, 8, 9

BOX, CYLINDER, CAPSULE, SPHERE = (int(shape) for shape in (Shape.BOX, Shape.CYLINDER, Shape.CAPSULE, Shape.SPHERE))
_GROUP_SIZE = 16
_DECAL_THICKNESS = 2e-4  # m
TICKS_A_SECOND = round(1 / CONTROL_DT)
AHEAD = 32  # ticks posed at once


def aligned(*shape: int) -> Rows:
    """An empty array that begins on a cache line."""
    size = math.prod(shape)
    room = np.empty(size + LANES, dtype=np.float32)
    skip = -(room.ctypes.data // room.itemsize) % LANES
    return room[skip : skip + size].reshape(shape)


def rows_of(parts: Parts, materials: Rows) -> Rows:
    """A row for each part, with the columns that it states itself; `index_parts` derives the rest.

    `materials` has the TEXTURE and REPEATS of each pattern.
    """
    rows = np.empty((*parts.shape, PART_COLUMNS), dtype=np.float32)
    for column, name in (OBJECT, "object"), (SHAPE, "shape"), (PATTERN, "pattern"), (SOLID, "solid"):
        rows[..., column] = parts[name]
    for column, name in (CENTRE, "position"), (HALF, "half_size"), (COLOR, "color"):
        rows[..., column : column + 3] = parts[name]
    rows[..., QUATERNION : QUATERNION + 4] = parts["quaternion"]
    rows[..., TEXTURE : REPEATS + 1] = materials[parts["pattern"]]
    return rows


def decal_rows(decals: Sequence[Decal], textures: Sequence[int]) -> Rows:
    """Each as a white box that is very thin."""
    rows = np.zeros((len(decals), PART_COLUMNS), dtype=np.float32)
    if decals:
        rows[:, CENTRE : CENTRE + 3] = [decal.position for decal in decals]
        rows[:, HALF : HALF + 3] = [(_DECAL_THICKNESS, *decal.size) for decal in decals]
        rows[:, HALF : HALF + 3] /= 2
        rows[:, QUATERNION : QUATERNION + 4] = [decal.quaternion for decal in decals]
        rows[:, OBJECT], rows[:, TEXTURE] = [decal.object for decal in decals], textures
        rows[:, SHAPE], rows[:, COLOR : COLOR + 3] = BOX, 1.0
    return rows


@inlined
def triple(rows: Rows, row: int, column: int) -> Triple:
    return rows[row, column], rows[row, column + 1], rows[row, column + 2]


@inlined
def prefetch_group(parts: Rows, groups: Rows, group: int) -> None:
    """A large scene outgrows the CPU's cache, which cannot guess what group comes next."""
    for part in range(int(groups[group, FIRST]), int(groups[group, END])):
        prefetch(parts, part * (PART_COLUMNS // LANES))


@inlined
def axes_of(parts: Rows, part: int) -> Any:
    return triple(parts, part, AXES), triple(parts, part, AXES + 3), triple(parts, part, AXES + 6)


@inlined
def extent_of(parts: Rows, part: int) -> Triple:
    """Half extents of the box that holds a part, in its own frame."""
    x, y, z = triple(parts, part, HALF)
    return x, y, z + x if parts[part, SHAPE] == CAPSULE else z


@inlined
def reach_along(direction: Triple, half: Triple) -> float:
    """How far a box reaches from its centre along a direction given in the box's frame."""
    return abs(direction[0]) * half[0] + abs(direction[1]) * half[1] + abs(direction[2]) * half[2]


@inlined
def quaternion_axes(x: float, y: float, z: float, w: float) -> Any:
    """The three axes of a rotation, in float32."""
    s, f = 2.0 / (x * x + y * y + z * z + w * w), np.float32
    return (
        (f(1 - s * (y * y + z * z)), f(s * (x * y + z * w)), f(s * (x * z - y * w))),
        (f(s * (x * y - z * w)), f(1 - s * (x * x + z * z)), f(s * (y * z + x * w))),
        (f(s * (x * z + y * w)), f(s * (y * z - x * w)), f(1 - s * (x * x + y * y))),
    )


@kernel
def index_parts(parts: Rows, start: int, stop: int, groups: Rows, count: int) -> int:
    """Derive axes and bounds for parts `start` to `stop`, add their groups after `count`, and return the new count."""
    first = start
    for part in range(start, stop):
        x, y, z = triple(parts, part, QUATERNION)
        axes = quaternion_axes(x, y, z, parts[part, QUATERNION + 3])
        extent = extent_of(parts, part)
        for k in range(3):
            parts[part, AXES + k], parts[part, AXES + 3 + k] = axes[0][k], axes[1][k]
            parts[part, AXES + 6 + k] = axes[2][k]
            parts[part, REACH + k] = reach_along((axes[0][k], axes[1][k], axes[2][k]), extent)
        end = part + 1
        if end < stop and end - first < _GROUP_SIZE and parts[end, OBJECT] == parts[first, OBJECT]:
            continue
        for k in range(3):
            low, high = np.inf, -np.inf
            for member in range(first, end):
                low = min(low, parts[member, CENTRE + k] - parts[member, REACH + k])
                high = max(high, parts[member, CENTRE + k] + parts[member, REACH + k])
            groups[count, CENTRE + k], groups[count, GROUP_REACH + k] = (low + high) / 2, (high - low) / 2
        groups[count, GROUP_OBJECT], groups[count, FIRST], groups[count, END] = parts[first, OBJECT], first, end
        first = end
        count += 1
    return count


class MoverRows:
    """Posing costs numpy as much for one time as for a dozen, and a flight asks for one tick after another."""

    def __init__(self, scene: Scene, materials: Rows) -> None:
        self._scene, self._materials = scene, materials
        self._ahead: dict[float, Rows] = {}

    def at(self, time: float) -> Rows:
        """The same rows whatever was asked before."""
        if time not in self._ahead:
            tick = round(time * TICKS_A_SECOND, 0)
            if tick / TICKS_A_SECOND != time:
                return rows_of(self._scene.moving_parts(time), self._materials)
            times = (tick + np.arange(AHEAD, dtype=float)) / TICKS_A_SECOND
            rows = rows_of(self._scene.moving_parts(times), self._materials)
            self._ahead = dict(zip(times.tolist(), rows, strict=True))
        return self._ahead[time]
