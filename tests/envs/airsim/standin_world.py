"""The simulator behind the test server. It shares no code with the AirSim back end.

Everything is NED with xyzw quaternions. The vehicle's responses are fitted to those recorded from AirLib; Flyproof's
camera and geometry stand in for Unreal's.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.geometry import bounds, distances, first_hits, nearest_parts
from flyproof.scenarios.scene import PART, Scene, SceneObject, Shape

TICK = 0.003  # s
MESHES = {"Cube": Shape.BOX, "Cylinder": Shape.CYLINDER, "Sphere": Shape.SPHERE, "Cone": Shape.CYLINDER}
FLIP = np.array([1.0, -1.0, -1.0])
VEHICLE_ORIGIN = np.array([4.0, -3.0, 0.2])  # in the level: vehicle poses and object poses start from different points
BALL = np.zeros((1, 3)), 0.12  # a hull is balls of one radius, at these places on the body
_ACROSS = np.linspace(-0.46, 0.46, 17)
STOCK = np.array([(x, y, z) for x in _ACROSS for y in _ACROSS for z in (-0.08, 0.15)]), 0.03  # 98 x 98 x 29 cm


@dataclass
class Actor:
    mesh: str
    position: np.ndarray
    quaternion: np.ndarray
    scale: np.ndarray
    color: tuple = (0.7, 0.7, 0.7)
    movable: bool = True


class World:
    def __init__(self):
        self.actors = {
            "Ground": Actor("Cube", np.array([0, 0, 0.82]), np.array([0, 0, 0, 1.0]), np.array([200, 200, 1.0]))
        }
        self.time = 1_798_704_275_102_938_368  # ns
        self.wind, self.hull = np.zeros(3), BALL
        self.camera = np.array([0.46, 0, 0]), Rotation.identity()
        self.fov = 90.0
        self.collision = None  # (name, normal, position, point of impact, time)
        self.has_collided = False
        self.reset()
        self.changed()

    def reset(self):
        self.place([0, 0, 0], 0.0, [0, 0, 0])
        self.grounded, self.controlled, self.armed, self.goal, self.flown = True, False, False, None, False
        self.drawn = self.position.copy(), self.attitude()

    def place(self, position, yaw, velocity):
        self.position, self.yaw, self.velocity = np.array(position, float), yaw, np.array(velocity, float)
        self.acceleration, self.thrust, self.integral = np.zeros(3), np.zeros(3), 0.0
        self.yaw_rate = self.yaw_push = self.yaw_spin = 0.0
        self.grounded, self._clear = False, (self.position.copy(), 0.0)

    def changed(self):
        self._parts = self._renderer = None
        self._clear = (self.position.copy(), 0.0)

    def attitude(self):
        north, east, _ = self.acceleration / 9.81
        return Rotation.from_rotvec([east, -north, 0]) * Rotation.from_rotvec([0, 0, self.yaw])

    def run(self, ticks):
        for _ in range(ticks):
            self.time += round(TICK * 1e9)
            self._tick()
        self.drawn = self.position.copy(), self.attitude()

    def _tick(self):
        north, east, down, turn = self.goal or (0, 0, 0, 0)  # with no goal, it holds still
        if self.grounded:
            self.grounded = not (self.armed and down < 0)
            return
        climb_error = down - self.velocity[2]
        self.integral += TICK * 0.878 * climb_error
        wanted = np.array([1.108 * (north - self.velocity[0]), 1.108 * (east - self.velocity[1]), 0.0])
        wanted[2] = min(max(15.97 * (climb_error + self.integral), -6.74), 4.86)
        if not (self.armed and self.flown):
            wanted[:] = 0, 0, 9.81
        self.thrust += (wanted - self.thrust) * (TICK / 0.0308, TICK / 0.0308, TICK / 0.01)
        self.acceleration += (self.thrust - self.acceleration) * (TICK / 0.1276, TICK / 0.1276, TICK / 0.01026)
        self.velocity += TICK * (self.acceleration + 0.02 * self.wind)
        self.yaw_push += (3.798 * (turn - self.yaw_rate) - self.yaw_push) * TICK / 0.01
        self.yaw_spin += (self.yaw_push - self.yaw_spin) * TICK / 0.01
        self.yaw_rate += TICK * self.yaw_spin
        self.yaw += TICK * self.yaw_rate
        ahead = self.position + TICK * self.velocity
        if math.dist(ahead, self._clear[0]) < self._clear[1] or not self._hits(ahead):
            self.position = ahead

    def _hits(self, position):
        (balls, radius), parts, centre = self.hull, self.parts(), (position + VEHICLE_ORIGIN) * FLIP
        balls = Rotation.from_rotvec([0, 0, self.yaw]).apply(balls)
        low, high = self._bounds
        near = np.flatnonzero(((low - 2 < centre) & (centre < high + 2)).all(axis=1))
        gaps, indices = nearest_parts(parts[near], centre + balls * FLIP)
        ball = gaps.argmin()
        gap, index, point = gaps[ball], indices[ball], centre + balls[ball] * FLIP
        self._clear = position, (min(gap, 1.0) - radius) / (1 if len(balls) == 1 else 2)  # a wide one also turns
        if gap > radius:
            return False
        normal = (distances(parts[near[[index]]], point + 1e-5 * np.eye(3)) - gap) / 1e-5 * FLIP
        closing = normal @ self.velocity
        if closing >= 0:
            return False
        impact = self.position + balls[ball] - radius * normal
        self.collision = list(self.actors)[near[index]], normal, self.position.copy(), impact, self.time
        self.has_collided = True
        if normal[2] < -0.9:  # locked to the ground, so no further collision is raised
            self.place(self.position, self.yaw, [0, 0, 0])
            self.grounded = True
        else:
            self.velocity -= 1.55 * closing * normal
        return True

    def parts(self):
        if self._parts is None:
            rows = [
                (MESHES[a.mesh], 0, True, index, a.position * FLIP, a.quaternion * [*FLIP, 1], a.scale / 2, a.color)
                for index, a in enumerate(self.actors.values())
            ]
            self._parts = np.array(rows, PART)
            self._bounds = bounds(self._parts)
        return self._parts

    def picture(self, width, height):
        if self._renderer is None:
            objects = tuple(SceneObject(name, "actor", (0, 0, 0), 0, 0, 0) for name in self.actors)
            self._renderer = Renderer(Scene(objects, self.parts(), (200, 200, 200)))
        (position, body), (offset, turn) = self.drawn, self.camera
        lens = (position + VEHICLE_ORIGIN + body.apply(offset)) * FLIP
        frame = self._renderer.render(CameraPose(lens, (body * turn).as_quat() * [*FLIP, 1]), width, height, self.fov)
        is_roofed = np.isfinite(first_hits(self.parts(), lens, [(0, 0, 1)])[0][0])  # all its light is the sky's
        return replace(frame, rgb=frame.rgb // 12) if is_roofed else frame
