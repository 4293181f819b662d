"""Legs that know nothing of a speed limit, slowed to keep one."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.reference import Command, Leg, Memory

SHARE = 0.8  # of the limit, which leaves room for a real vehicle's overshoot


@dataclass(frozen=True)
class CappedLeg:
    """Flies the same curve more slowly. Memory: the leg's own."""

    legs: tuple[Leg]  # one
    speed: float

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        command, memory = self.legs[0].step(pose, time, memory)
        if command is None or (speed := math.hypot(*command[:3])) <= self.speed:
            return command, memory
        vx, vy, vz, yaw_rate = (each * self.speed / speed for each in command[:4])
        return command._replace(vx=vx, vy=vy, vz=vz, yaw_rate=yaw_rate), memory


def capped(legs: tuple[Leg, ...], limit: float) -> tuple[Leg, ...]:
    """The legs, none faster than the limit, which may be infinite."""
    return tuple(
        leg if limit == math.inf or isinstance(leg, PauseLeg) else CappedLeg((leg,), SHARE * limit) for leg in legs
    )
