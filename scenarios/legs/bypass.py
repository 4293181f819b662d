"""Fly by one side of an object."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose, clamp, wrap
from flyproof.scenarios.legs.relative import CRUISE_TILT
from flyproof.scenarios.legs.steering import bearing, climb_to, limited, towards, turn_to
from flyproof.scenarios.reference import Command, Memory

GLANCE = math.radians(35)  # the furthest it turns from its way to keep the object in view
LINED_UP_BY = 1.0  # offsets before the object


@dataclass(frozen=True)
class BypassLeg:
    """Memory: the bearing of the object from where the leg began, which tells left from right."""

    center: tuple[float, float]
    offset: float  # at which to pass its centre, positive on its left
    height: float
    beyond: float = 1.6
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        inward = bearing(pose, *self.center)
        (way,) = memory = memory or (inward,)
        cos, sin = math.cos(way), math.sin(way)
        dx, dy = pose.x - self.center[0], pose.y - self.center[1]
        past, aside = dx * cos + dy * sin, (dy * cos - dx * sin) / self.offset
        if past >= self.beyond:
            return None, memory

        # The aim waits short of the object until the vehicle is out on the asked side of it.
        gate = -abs(self.offset) * (LINED_UP_BY if aside > 0 else 1.5)
        aim = max(gate, past + 1.2 * min(1.0, max(0.0, (aside - 0.3) / 0.5))) if aside > 0.3 or past > 0 else gate
        x, y = self.center[0] + aim * cos - self.offset * sin, self.center[1] + aim * sin + self.offset * cos
        vx, vy = limited(*towards(pose, x, y, self.speed), 0.4 + self.beyond - past)
        glance = clamp(wrap(inward - way), GLANCE) * min(1.0, max(0.0, 0.5 - past))
        return Command(vx, vy, climb_to(pose, self.height), turn_to(pose, way + glance), CRUISE_TILT), memory
