"""The camera's public face."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.envs.backend import CameraPose, Frame
from flyproof.envs.camera import compiled
from flyproof.envs.camera.antialiasing import ring_for
from flyproof.envs.camera.images import Mipmaps, light_map, mipmaps_of
from flyproof.envs.camera.lanes import LANES, TILE
from flyproof.envs.camera.shadows import OUTLINE_COLUMNS
from flyproof.envs.camera.table import (
    GROUP_COLUMNS,
    OBJECT,
    PART_COLUMNS,
    MoverRows,
    Rows,
    aligned,
    decal_rows,
    rows_of,
)
from flyproof.envs.camera.triangles import MeshTable, mesh_table
from flyproof.envs.camera.visibility import DEPTH_BINS
from flyproof.scenarios.meshes import chunks_of
from flyproof.scenarios.scene import Decal, Material, Mover, Parts, Scene

MAX_SIDE = 8192  # pixels
GLANCE = 64  # pixels across


class Renderer:
    """Draws one scene and answers questions about it. Movers are posed once for each new `time`. Not thread-safe.

    Edges are anti-aliased if the scene is `textured`, or as `antialias` says. The shipped policies never saw that.
    """

    def __init__(self, scene: Scene, antialias: bool | None = None) -> None:
        self.scene = scene
        self._antialias = scene.textured if antialias is None else antialias
        self._meshes = mesh_table(scene.meshes) if scene.meshes else MeshTable(())
        self._caster = self._meshes.caster()
        users: list[Decal | Material] = [*scene.decals, *scene.materials.values()]
        self._textures = list(dict.fromkeys([*self._meshes.textures, *(user.texture for user in users)]))
        numbers = {texture: number for number, texture in enumerate(self._textures)}
        self._materials = np.tile(np.array([-1, 0], dtype=np.float32), (256, 1))
        for pattern, material in scene.materials.items():
            self._materials[pattern] = numbers[material.texture], 1 / material.metres
        self._everything = np.ones(len(scene.objects), dtype=np.bool_)
        decals = decal_rows(scene.decals, [numbers[decal.texture] for decal in scene.decals])
        fixed = np.concatenate([rows_of(scene.true_parts, self._materials), decals])
        others = [mesh.object for mesh in scene.meshes]
        owners = np.concatenate([fixed[:, OBJECT], others, *(mover.parts["object"] for mover in scene.movers)])
        if ((owners < 0) | (owners >= len(scene.objects))).any():
            raise InputError("a part of the scene belongs to no object")
        # Rows hold the fixed parts, then the movers', then extra ones. An end is a count of parts and of groups.
        self._parts: Rows = aligned(len(owners), PART_COLUMNS)
        self._outlines: Rows = np.empty((len(owners), OUTLINE_COLUMNS), dtype=np.float32)
        self._groups: Rows = np.empty((len(owners), GROUP_COLUMNS), dtype=np.float32)
        self._fixed_end = self._moving_end = self._write(fixed, (0, 0))
        self._movers = MoverRows(scene, self._materials)
        self._time: float | None = None
        self._buffers: dict[tuple[int, int], tuple[Rows, Rows, Rows]] = {}

    @cached_property
    def _look(self) -> tuple[Rows, Mipmaps]:
        """The light and the textures, which distances do not need."""
        light, number, place = self.scene.light, -1, (0.0, 0.0, 0.0)
        if light.pools:
            texture, place = light_map(light)
            number = len(self._textures)
            self._textures.append(texture)
        row = [*light.direction, *light.color, light.key, light.ambient, number, *place]
        return np.array([row], dtype=np.float32), mipmaps_of(self._textures)

    def render(
        self,
        pose: CameraPose,
        width: int,
        height: int,
        fov_deg: float,
        time: float = 0.0,
        extra_parts: Parts | None = None,
    ) -> Frame:
        """A picture with square pixels and a horizontal field of view. Depth and ids are those at a pixel's centre.

        `extra_parts` are drawn in this picture only, under their own `object` ids. A part that holds the camera is
        not seen.
        """
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise InputError(f"a picture's sides must be 1 to {MAX_SIDE} pixels, not {width} x {height}")
        end = self._pose_movers(time)
        if extra_parts is not None:
            end = self._write(rows_of(extra_parts, self._materials), end)
        groups = self._groups[: end[1]]
        links = np.empty(DEPTH_BINS + len(groups), dtype=np.int32)
        rows, columns = math.ceil(height / TILE), math.ceil(width / TILE)
        shape = rows * TILE, columns * TILE
        images = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32), np.empty(shape, np.int32)
        lens = _packed(pose), _edge(fov_deg), int(width), int(height)
        buffers = self._buffers_for(rows, columns)
        compiled.draw(self._parts, self._outlines, groups, *lens, *self._look, *self._caster, links, *buffers, *images)
        if shape == (height, width):
            return Frame(*images)
        cropped: list[Any] = [np.ascontiguousarray(image[:height, :width]) for image in images]
        return Frame(*cropped)

    def nearest(self, point: ArrayLike, time: float = 0.0, among: NDArray[np.bool_] | None = None) -> tuple[float, int]:
        """The signed distance to the nearest solid part or triangle, and its object; inf and -1 if there is none.

        `point` may be several (N, 3), of which the nearest counts. `among` marks the objects that count, with one flag
        for each of the scene's.
        """
        among = self._everything if among is None else among
        if among.shape != self._everything.shape:
            raise ValueError(f"among needs one flag for each of the {len(self._everything)} objects")
        points = np.array(point, dtype=float, order="C", ndmin=2)
        if points.shape[1:] != (3,):
            raise ValueError(f"a point has three coordinates, not the shape {np.shape(point)}")
        found = compiled.nearest(self._parts, self._groups[: self._pose_movers(time)[1]], points, among)
        if self.scene.meshes and (nearer := chunks_of(self.scene.meshes).nearest(points, among, found[0]))[1] >= 0:
            return nearer
        return found

    def in_view(self, pose: CameraPose, target: int, fov_deg: float, time: float = 0.0, aspect: float = 1.0) -> bool:
        """Whether some of object `target` shows in a picture `aspect` times as wide as it is high.

        Sixteen rays decide, or among meshes a small picture. So a sliver of the object can be missed; a hidden object
        is never reported.
        """
        if self.scene.meshes:
            return bool(np.any(self.render(pose, GLANCE, math.ceil(GLANCE / aspect), fov_deg, time).ids == target))
        groups, edge = self._groups[: self._pose_movers(time)[1]], _edge(fov_deg)
        return compiled.in_view(self._parts, groups, _packed(pose), edge, edge / aspect, int(target))

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """The same movers on other timetables."""
        self.scene = replace(self.scene, movers=movers)
        self._movers, self._time = MoverRows(self.scene, self._materials), None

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

    def _buffers_for(self, rows: int, columns: int) -> tuple[Rows, Rows, Rows]:
        """Four buffers of tiles, three summaries, and the ring for anti-aliasing. The last few sizes are kept."""
        if (rows, columns) not in self._buffers:
            summaries = np.zeros((3, rows + TILE - 1, columns + TILE - 1), dtype=np.float32)
            ring = ring_for(columns) if self._antialias else aligned(0, LANES)
            recent = dict(list(self._buffers.items())[-3:])  # a vehicle's cameras take turns
            self._buffers = recent | {(rows, columns): (aligned(4, rows * columns, LANES), summaries, ring)}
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
