"""Leaving the ground, and coming back to a mark on it."""

import math
from dataclasses import dataclass

import numpy as np

from flyproof.core.frames import Pose, wrap
from flyproof.scenarios.legs.land import STAY, TOUCHDOWN_SPEED
from flyproof.scenarios.legs.planned import CLIMB, CRUISE, FlyToLeg
from flyproof.scenarios.legs.relative import CRUISE_TILT
from flyproof.scenarios.legs.steering import GAIN, Point, climb_to, tilt_to, towards, turn_to
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.reference import Command, Memory

OVERHEAD = 0.6  # m from a mark, seen from above, within which it stops planning and comes down
CENTRED = 0.05  # m and
ALIGNED = math.radians(4)  # within which it touches down
DOWN = -math.pi / 2


@dataclass(frozen=True)
class TakeOffLeg:
    """Climb straight up, once nobody is in the way. Memory: where it began."""

    airspace: Airspace
    height: float  # world z
    rest: float = -math.inf  # the z of the vehicle's centre on the ground, so that a rollout starts in contact

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y = memory = memory or pose[:2]
        if pose.z >= self.height - 0.1:
            return None, memory
        vx, vy, vz = *towards(pose, x, y, 0.5), min(CLIMB, 0.15 + GAIN * (self.height - pose.z))
        vz = min(vz, self.airspace.speed_limit(pose[:3], time))
        if evasion := self.airspace.give_way(np.array([pose[:3], (x, y, self.height)]), time, vz):
            vx, vy, vz = evasion if pose.z > self.rest + 0.05 else (0.0, 0.0, evasion[2])
        return Command(vx, vy, vz, 0.0, CRUISE_TILT, self.rest + 1e-9), memory


@dataclass(frozen=True)
class DockLeg:
    """Fly to a mark, turn to a heading over it, come down gently and stay.

    Memory: when the vehicle came to rest, or nothing while it is in the air.
    """

    airspace: Airspace
    center: Point  # of the surface
    yaw: float | None = None
    approach_height: float = 1.2  # above the surface
    speed: float = CRUISE
    stay: float = STAY  # s

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y, z = self.center
        distance, floor = math.hypot(x - pose.x, y - pose.y), z + self.airspace.vehicle.height / 2
        above, askew = pose.z - floor, 0.0 if self.yaw is None else abs(wrap(self.yaw - pose.yaw))
        if abs(above) <= 0.01 and distance < 2.5 * CENTRED and askew < 2.5 * ALIGNED:
            (since,) = memory or (time,)
            press = Command(0.0, 0.0, -TOUCHDOWN_SPEED, 0.0, DOWN, floor)
            return (None if time - since >= self.stay else press), (since,)

        if distance > OVERHEAD or not -0.1 < above < self.approach_height + 0.5:
            goal = (x, y, z + self.approach_height)
            command, _ = FlyToLeg(self.airspace, goal, within=0.0, speed=self.speed).step(pose, time, ())
            assert command is not None
            return command._replace(tilt=tilt_to(pose, self.center) if distance < 3.0 else command.tilt), ()

        # A funnel: only a vehicle that is centred and aligned gets all the way down.
        glide = min(self.approach_height, max(3.0 * (distance - CENTRED), askew - ALIGNED))
        vz = max(climb_to(pose, floor + glide) - 0.3 * (glide < 0.1), -0.5) if glide > 0 else -0.5
        vz = max(vz, -TOUCHDOWN_SPEED) if above < 0.5 else vz
        vz = 0.3 if above < 0.1 and (distance > 2 * CENTRED or askew > 2 * ALIGNED) else vz
        vx, vy = towards(pose, x, y, 0.3 if above < 0.4 else 0.6)
        limit = self.airspace.speed_limit(pose[:3], time)
        scale = min(1.0, limit / max(math.hypot(vx, vy, vz), 1e-6))
        velocity = vx * scale, vy * scale, vz * scale
        if above > 0.3:
            velocity = self.airspace.give_way(np.array([pose[:3], (x, y, floor + 0.3)]), time, 0.4) or velocity
        return Command(*velocity, 0.0 if self.yaw is None else turn_to(pose, self.yaw), DOWN, floor), ()


@dataclass(frozen=True)
class LandHereLeg:
    """Land on the nearest open floor. Memory: that place, then the landing's own."""

    airspace: Airspace

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y = memory[:2] or self._place(pose)
        dock = DockLeg(self.airspace, (x, y, 0.0), approach_height=1.2)
        command, landed = dock.step(pose, time, memory[2:])
        return command, (x, y, *landed)

    def _place(self, pose: Pose) -> tuple[float, float]:
        rings = np.outer(np.arange(0.0, 4.1, 0.25), np.exp(1j * (pose.yaw + np.arange(12) * math.tau / 12))).ravel()
        places = complex(pose.x, pose.y) + rings
        columns = np.stack(np.broadcast_arrays(places.real[:, None], places.imag[:, None], (0.7, 1.1)), axis=-1)
        # Low down, the floor itself leaves only this much room. Anything that lies on it leaves less.
        needed = 0.7 - self.airspace.charts.hull - 0.01
        for place in places[self.airspace.room(columns).min(axis=1) >= needed].tolist():
            if self.airspace.length(pose[:3], (place.real, place.imag, 1.1)) < pose.z + 6.0:
                return place.real, place.imag
        return pose.x, pose.y
