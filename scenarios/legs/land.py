"""Fly over a surface, come down on it gently and stay."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose
from flyproof.scenarios.legs.steering import Point, bearing, climb_to, tilt_to, towards, turn_to
from flyproof.scenarios.reference import Command, Memory

TOUCHDOWN_SPEED = 0.35  # m/s
STAY = 1.4  # s on the surface: longer than a check asks it to rest there


@dataclass(frozen=True)
class LandLeg:
    """Memory: when the vehicle came to rest, or nothing while it is in the air."""

    center: Point  # of the surface
    rest_height: float  # of the vehicle's centre above a surface that it stands on
    approach_height: float = 1.2  # above the surface
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y, z = self.center
        distance = math.hypot(x - pose.x, y - pose.y)
        floor = z + self.rest_height
        if pose.z <= floor + 0.01 and distance < 0.5:
            (since,) = memory or (time,)
            press = Command(0.0, 0.0, -TOUCHDOWN_SPEED, 0.0, -math.pi / 2, floor)
            return (None if time - since >= STAY else press), (since,)

        # A cone over the surface: only a vehicle that is nearly centred gets all the way down.
        glide = floor + min(self.approach_height, 2.0 * (distance - 0.3))
        near_surface = pose.z - floor < 0.4
        vz = climb_to(pose, glide) if distance > 0.3 else -0.5
        vz = max(vz, -TOUCHDOWN_SPEED) if near_surface else vz
        vx, vy = towards(pose, x, y, 0.35 if near_surface else self.speed)
        facing = min(1.0, max(0.0, distance - 0.4) / 0.6)  # overhead, the bearing means nothing
        yaw_rate = facing * turn_to(pose, bearing(pose, x, y))
        tilt = facing * tilt_to(pose, self.center) - (1.0 - facing) * math.pi / 2
        return Command(vx, vy, vz, yaw_rate, tilt, floor if distance < 0.5 else -math.inf), ()
