"""Fly in to a circle and go round it, facing its centre."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose, clamp, wrap
from flyproof.scenarios.legs.steering import GAIN, Point, bearing, climb_to, tilt_to, turn_to
from flyproof.scenarios.reference import Command, Memory

ON_CIRCLE = 0.45  # m either side of the circle within which sweep counts; inside the check's narrowest band
SPARE = math.radians(30)  # flown beyond what was asked, so that a wobbly entry still leaves a whole lap


@dataclass(frozen=True)
class OrbitLeg:
    """Memory: the last bearing to the centre, and the angle swept the asked way."""

    center: Point  # z is where the camera looks
    radius: float
    height: float  # world z to fly at
    clockwise: bool
    degrees: float = 360.0
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        sense = -1.0 if self.clockwise else 1.0
        inward = bearing(pose, *self.center[:2])
        distance = math.hypot(self.center[0] - pose.x, self.center[1] - pose.y)
        outside = distance - self.radius
        last_inward, swept = memory or (inward, 0.0)
        if abs(outside) < ON_CIRCLE:
            swept += sense * wrap(inward - last_inward)
        remaining = math.radians(self.degrees) + SPARE - swept
        if remaining <= 0:
            return None, (inward, swept)

        closing = clamp(GAIN * outside, self.speed)
        around = sense * min(self.speed, 0.3 + remaining * self.radius) * math.exp(-((outside / 0.7) ** 2))
        cos, sin = math.cos(inward), math.sin(inward)
        command = Command(
            closing * cos + around * sin,
            closing * sin - around * cos,
            climb_to(pose, self.height),
            around / max(distance, 0.5) + turn_to(pose, inward),
            tilt_to(pose, self.center),
        )
        return command, (inward, swept)
