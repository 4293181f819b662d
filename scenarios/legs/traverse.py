"""Line up with an upright opening and fly through it."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose
from flyproof.scenarios.legs.steering import GAIN, Point, bearing, climb_to, limited, turn_to
from flyproof.scenarios.reference import Command, Memory

LINED_UP_BY = 1.2  # m before the plane; any nearer and a 90 degree camera loses the frame
FRAME_REACH = 0.45  # m either side of the plane within which the vehicle could touch the frame


@dataclass(frozen=True)
class TraverseLeg:
    """A funnel: the nearer the plane, the better lined up the vehicle must be to go on.

    Memory: the last distance past the plane, and 1 once it has crossed inside the opening.
    """

    center: Point
    heading: float  # of the normal: the way to fly
    half_width: float  # of the opening
    beyond: float = 1.5  # m past the plane at which the leg ends
    speed: float = 0.9

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        dx, dy = pose.x - self.center[0], pose.y - self.center[1]
        past, left = dx * cos + dy * sin, dy * cos - dx * sin
        off_axis = math.hypot(left, pose.z - self.center[2])
        last_past, through = memory or (past, 0.0)
        if last_past < 0 <= past and off_axis < self.half_width:
            through = 1.0
        if through and past >= self.beyond:
            return None, (past, through)

        sideways = -GAIN * left
        if through:
            onward = min(self.speed, 0.3 + self.beyond - past)
        elif past > -FRAME_REACH and (past > 0 or off_axis > self.half_width):
            # Missed it: get clear of the frame, then back out.
            room = abs(left) - self.half_width - 0.8
            sideways = math.copysign(min(0.6, GAIN * max(-room, 0.0)), left)
            onward = -0.6 if room > -0.3 or past < 0 else 0.0
        else:
            funnel = 0.35 * self.half_width + 0.7 * max(0.0, -past - LINED_UP_BY)
            onward = self.speed * max(-0.3, min(1.0, 0.3 + (funnel - off_axis) / 0.25))
        onward, sideways = limited(onward, sideways, self.speed)
        look = max(1.0, past + 2.5) if through or past < 0 else 0.0
        command = Command(
            onward * cos - sideways * sin,
            onward * sin + sideways * cos,
            climb_to(pose, self.center[2]),
            turn_to(pose, bearing(pose, self.center[0] + look * cos, self.center[1] + look * sin)),
            -0.15,  # a little floor in view gives scale
        )
        return command, (past, through)
