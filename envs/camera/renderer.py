"""The camera's public face."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.envs.backend import CameraPose, Frame
from flyproof.envs.camera import compiled
from flyproof.envs.camera.lanes import LANES, TILE
from flyproof.envs.camera.shadows import OUTLINE_COLUMNS
from flyproof.envs.camera.table import GROUP_COLUMNS, PART_COLUMNS, MoverRows, Rows, aligned, rows_of
from flyproof.envs.camera.visibility import DEPTH_BINS
from flyproof.scenarios.scene import Parts, Scene

MAX_SIDE = 8192  # pixels


class Renderer:
    """Draws one scene and answers questions about it. Movers are posed once for each new `time`. Not thread-safe."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        light = scene.light
        self._light = np.array([[*light.direction, *light.color, light.key, light.ambient]], dtype=np.float32)
        self._everything = np.ones(len(scene.objects), dtype=np.bool_)
        owners = np.concatenate([scene.parts["object"], *(mover.parts["object"] for mover in scene.movers)])
        if ((owners < 0) | (owners >= len(scene.objects))).any():
            raise InputError("a part of the scene belongs to no object")
        # Rows hold the fixed parts, then the movers', then extra ones. An end is a count of parts and of groups.
        self._parts: Rows = aligned(len(owners), PART_COLUMNS)
        self._outlines: Rows = np.empty((len(owners), OUTLINE_COLUMNS), dtype=np.float32)
        self._groups: Rows = np.empty((len(owners), GROUP_COLUMNS), dtype=np.float32)
        self._fixed_end = self._moving_end = self._write(rows_of(scene.parts), (0, 0))
        self._movers = MoverRows(scene)
        self._time: float | None = None
        self._buffers: dict[tuple[int, int], tuple[Rows, Rows]] = {}

    def render(
        self,
        pose: CameraPose,
        width: int,
        height: int,
        fov_deg: float,
        time: float = 0.0,
        extra_parts: Parts | None = None,
    ) -> Frame:
        """A picture with square pixels and a horizontal field of view, one ray through the centre of each pixel.

        `extra_parts` are drawn in this picture only, under their own `object` ids. A part that holds the camera is
        not seen.
        """
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise InputError(f"a picture's sides must be 1 to {MAX_SIDE} pixels, not {width} x {height}")
        end = self._pose_movers(time)
        if extra_parts is not None:
            end = self._write(rows_of(extra_parts), end)
        groups = self._groups[: end[1]]
        links = np.empty(DEPTH_BINS + len(groups), dtype=np.int32)
        rows, columns = math.ceil(height / TILE), math.ceil(width / TILE)
        shape = rows * TILE, columns * TILE
        images = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32), np.empty(shape, np.int32)
        lens = _packed(pose), _edge(fov_deg), int(width), int(height)
        buffers = self._buffers_for(rows, columns)
        compiled.draw(self._parts, self._outlines, groups, *lens, self._light, links, *buffers, *images)
        if shape == (height, width):
            return Frame(*images)
        cropped: list[Any] = [np.ascontiguousarray(image[:height, :width]) for image in images]
        return Frame(*cropped)

    def nearest(self, point: ArrayLike, time: float = 0.0, among: NDArray[np.bool_] | None = None) -> tuple[float, int]:
        """The signed distance to the nearest solid part, and its object; inf and -1 if there is none.

        `point` may be several (N, 3), of which the nearest counts. `among` marks the objects that count, with one flag
        for each of the scene's.
        """
        among = self._everything if among is None else among
        if among.shape != self._everything.shape:
            raise ValueError(f"among needs one flag for each of the {len(self._everything)} objects")
        points = np.array(point, dtype=float, order="C", ndmin=2)
        if points.shape[1:] != (3,):
            raise ValueError(f"a point has three coordinates, not the shape {np.shape(point)}")
        return compiled.nearest(self._parts, self._groups[: self._pose_movers(time)[1]], points, among)

    def in_view(self, pose: CameraPose, target: int, fov_deg: float, time: float = 0.0, aspect: float = 1.0) -> bool:
        """Whether some of object `target` shows in a picture `aspect` times as wide as it is high.

        Sixteen rays decide, so a sliver of the object can be missed; a hidden object is never reported.
        """
        groups, edge = self._groups[: self._pose_movers(time)[1]], _edge(fov_deg)
        return compiled.in_view(self._parts, groups, _packed(pose), edge, edge / aspect, int(target))

    def _pose_movers(self, time: float) -> tuple[int, int]:
        if self.scene.movers and time != self._time:
            self._moving_end, self._time = self._write(self._movers.at(time), self._fixed_end), time
        return self._moving_end

    def _write(self, rows: Rows, after: tuple[int, int]) -> tuple[int, int]:
        start, stop = after[0], after[0] + len(rows)
        if stop > len(self._parts):
            more = (0, stop - len(self._parts)), (0, 0)
            self._parts, self._outlines, self._groups = (
                np.pad(table, more) for table in (self._parts, self._outlines, self._groups)
            )
        self._parts[start:stop] = rows
        return stop, compiled.index(self._parts, self._outlines, start, stop, self._groups, after[1])

    def _buffers_for(self, rows: int, columns: int) -> tuple[Rows, Rows]:
        """Four buffers of tiles and three summaries. The last size is kept."""
        if (rows, columns) not in self._buffers:
            summaries = np.zeros((3, rows + TILE - 1, columns + TILE - 1), dtype=np.float32)
            self._buffers = {(rows, columns): (aligned(4, rows * columns, LANES), summaries)}
        return self._buffers[rows, columns]


def _packed(pose: CameraPose) -> Floats:
    packed = np.concatenate([pose.position, pose.quaternion], dtype=np.float64)
    values = packed.tolist()
    if len(values) != 7 or not math.isfinite(sum(values)) or not any(values[3:]):
        raise ValueError(f"not a camera pose: position {pose.position}, quaternion {pose.quaternion}")
    return packed


def _edge(fov_deg: float) -> float:
    """Half the picture's width, on a plane 1 m ahead."""
    if not 0 < fov_deg < 180:
        raise InputError(f"a camera's field of view must be between 0 and 180 degrees, not {fov_deg}")
    return math.tan(math.radians(fov_deg) / 2)
