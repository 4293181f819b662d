"""The scene's solid parts and triangles as PyBullet bodies.

A body exists only while the vehicle is near it. PyBullet pays for every body at every step, and a hall has
thousands of parts of which the vehicle can touch a handful.
"""

import math
from dataclasses import replace

import numpy as np

from flyproof.core.frames import Floats
from flyproof.envs.backends.bullet.engine import pybullet
from flyproof.scenarios.geometry import bounds
from flyproof.scenarios.meshes import chunks_of
from flyproof.scenarios.scene import Mover, Scene, Shape

SLACK = 0.5  # m that the vehicle may fly before the fixed parts near it are looked up again
LIMB_REACH = 1.0  # m that a mover's parts may swing beyond its stated radius


class Obstacles:
    """Call `gather` before each stretch of flight, and `move` at each physics step of it."""

    def __init__(self, client: int, scene: Scene) -> None:
        self._client, self._scene = client, scene
        self._parts, self._chunks = scene.true_parts[scene.true_parts["solid"]], chunks_of(scene.meshes)
        pieces = zip(bounds(self._parts), (self._chunks.low, self._chunks.high), strict=True)
        self._low, self._high = (np.concatenate(corners).T.copy() for corners in pieces)  # parts, and then chunks
        self._chunk_shapes: dict[int, int] = {}  # PyBullet keeps a shape until it is reset, so each is made once
        tracks = [mover.track[:, 1:3] for mover in scene.movers]
        self._territories = [(*track.min(axis=0).tolist(), *track.max(axis=0).tolist()) for track in tracks]
        self._fixed: dict[int, int] = {}  # part or chunk -> body
        self._moving: dict[tuple[int, int], int] = {}  # (mover, part) -> body
        self._covered = (np.zeros(3), -1.0)  # the centre and radius of the ball whose fixed parts all have bodies
        self.paths: list[tuple[int, Floats, Floats, Floats]] = []  # body, position, velocity, quaternion
        self.objects: dict[int, int] = {}  # body -> index into Scene.objects

    def gather(self, position: Floats, reach: float, time: float, seconds: float) -> None:
        """Give a body to every part that comes within `reach` of `position` in the next `seconds`."""
        centre, radius = self._covered
        if math.dist(centre.tolist(), position.tolist()) + reach > radius:
            self._gather_fixed(position, reach + SLACK)
        self._gather_moving(position, reach, time, seconds)

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """The same movers on the same ways, at other times."""
        self._scene = replace(self._scene, movers=movers)

    def move(self, elapsed: float) -> None:
        """Put the movers' bodies where they are this long after `gather`."""
        for body, position, velocity, quaternion in self.paths:
            pybullet.resetBasePositionAndOrientation(body, position + elapsed * velocity, quaternion, self._client)
            pybullet.resetBaseVelocity(body, velocity, (0, 0, 0), self._client)

    def _gather_fixed(self, position: Floats, radius: float) -> None:
        gaps = np.maximum(self._low - position[:, None], position[:, None] - self._high)
        near = np.flatnonzero((gaps < radius).all(axis=0)).tolist()
        for index in sorted(self._fixed.keys() - near):
            self._remove(self._fixed.pop(index))
        for index in near:
            if index in self._fixed:
                continue
            if index < len(self._parts):
                self._fixed[index] = self._create(self._parts[index], int(self._parts["object"][index]))
            else:
                self._fixed[index] = self._create_chunk(index - len(self._parts))
        self._covered = (position, radius)

    def _gather_moving(self, position: Floats, reach: float, time: float, seconds: float) -> None:
        self.paths = []
        bodies = {}
        x, y, _ = position.tolist()
        for number, mover in enumerate(self._scene.movers):
            extent = reach + self._scene.objects[mover.object].radius + LIMB_REACH
            low_x, low_y, high_x, high_y = self._territories[number]
            if not (low_x - extent < x < high_x + extent and low_y - extent < y < high_y + extent):
                continue
            start, end = mover.pose_at(time)[:2], mover.pose_at(time + seconds)[:2]
            if math.dist(start, (x, y)) > extent + math.dist(start, end):
                continue
            parts, later = mover.parts_at(np.array([time, time + seconds]))
            shifts = later["position"] - parts["position"]
            low, high = bounds(parts)
            gaps = np.maximum(low - position, position - high) - np.abs(shifts)
            for index in np.flatnonzero(parts["solid"] & (gaps < reach).all(axis=1)).tolist():
                part, key = parts[index], (number, index)
                bodies[key] = self._moving.pop(key) if key in self._moving else self._create(part, mover.object)
                self.paths.append((bodies[key], part["position"], shifts[index] / seconds, part["quaternion"]))
        for body in self._moving.values():
            self._remove(body)
        self._moving = bodies

    def _create(self, part: np.void, owner: int) -> int:
        half = part["half_size"].tolist()
        kind = {
            Shape.BOX: pybullet.GEOM_BOX,
            Shape.CYLINDER: pybullet.GEOM_CYLINDER,
            Shape.CAPSULE: pybullet.GEOM_CAPSULE,
            Shape.SPHERE: pybullet.GEOM_SPHERE,
        }[Shape(part["shape"])]
        shape = pybullet.createCollisionShape(
            kind, radius=half[0], halfExtents=half, height=2 * half[2], physicsClientId=self._client
        )
        return self._body(shape, owner, part["position"].tolist(), part["quaternion"].tolist())

    def _create_chunk(self, chunk: int) -> int:
        """With `indices` PyBullet takes the triangles as they are, and not their convex hull."""
        if chunk not in self._chunk_shapes:
            vertices = self._chunks.corners[chunk].reshape(-1, 3).tolist()
            self._chunk_shapes[chunk] = pybullet.createCollisionShape(
                pybullet.GEOM_MESH, vertices=vertices, indices=range(len(vertices)), physicsClientId=self._client
            )
        return self._body(self._chunk_shapes[chunk], int(self._chunks.objects[chunk]), [0, 0, 0], [0, 0, 0, 1])

    def _body(self, shape: int, owner: int, position: list[float], quaternion: list[float]) -> int:
        body = pybullet.createMultiBody(
            0,
            shape,
            basePosition=position,
            baseOrientation=quaternion,
            useMaximalCoordinates=True,
            physicsClientId=self._client,
        )
        self.objects[body] = owner
        return body

    def _remove(self, body: int) -> None:
        pybullet.removeBody(body, self._client)
        del self.objects[body]
