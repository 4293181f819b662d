"""Going to places and things, with the camera on what matters."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose, clamp, wrap
from flyproof.scenarios.legs.relative import CRUISE_TILT
from flyproof.scenarios.legs.steering import (
    GAIN,
    TURN_RATE,
    Obstacle,
    Point,
    Timetable,
    bearing,
    climb_to,
    limited,
    position_at,
    skirt,
    tilt_to,
    towards,
    turn_to,
)
from flyproof.scenarios.reference import Command, Memory

ARRIVED = 0.15  # m
FACING = math.radians(10)
IN_VIEW = math.radians(42)
STRIDE = 0.5  # s over which a target's velocity is measured


def _readiness(pose: Pose, yaw: float) -> float:
    """The share of full speed: none until the way ahead has come into the picture."""
    return min(1.0, max(0.0, 2.0 - abs(wrap(yaw - pose.yaw)) / math.radians(30)))


@dataclass(frozen=True)
class GoToLeg:
    """Fly to a place. No memory."""

    goal: Point
    look: Point | None = None  # None: where it is going
    avoid: tuple[Obstacle, ...] = ()
    within: float = ARRIVED  # a metre or so makes it a waypoint, passed at speed
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y, z = self.goal
        if math.hypot(x - pose.x, y - pose.y) < self.within:
            return None, ()
        yaw = bearing(pose, *(self.look or self.goal)[:2])
        vx, vy = limited(*skirt(pose, time, *towards(pose, x, y, self.speed), self.avoid), self.speed)
        ready, tilt = _readiness(pose, yaw), tilt_to(pose, self.look) if self.look else CRUISE_TILT
        return Command(ready * vx, ready * vy, climb_to(pose, z), turn_to(pose, yaw), tilt), ()


@dataclass(frozen=True)
class ApproachLeg:
    """Come to a distance from something that may be walking, facing it. No memory."""

    track: Timetable
    look_height: float
    standoff: float
    height: float  # world z to fly at
    avoid: tuple[Obstacle, ...] = ()
    # While the target is out of view, turn left. Turning the shorter way would teach what no picture shows.
    searches: bool = False
    until: float | None = None  # stay with it up to this time, instead of ending on arrival
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y = position_at(self.track, time)
        yaw, distance = bearing(pose, x, y), math.hypot(x - pose.x, y - pose.y)
        askew, outside = abs(wrap(yaw - pose.yaw)), distance - self.standoff
        if (abs(outside) < ARRIVED and askew < FACING) if self.until is None else time > self.until:
            return None, ()
        if self.searches and askew > IN_VIEW:
            return Command(*skirt(pose, time, 0.0, 0.0, self.avoid), 0.0, TURN_RATE, CRUISE_TILT), ()

        next_x, next_y = position_at(self.track, time + STRIDE)
        dx, dy, cos, sin = (next_x - x) / STRIDE, (next_y - y) / STRIDE, math.cos(yaw), math.sin(yaw)
        closing = _readiness(pose, yaw) * clamp(GAIN * outside + dx * cos + dy * sin, self.speed)
        vx, vy = limited(*skirt(pose, time, closing * cos, closing * sin, self.avoid), self.speed)
        yaw_rate = turn_to(pose, yaw) + ((dy - vy) * cos - (dx - vx) * sin) / max(distance, 1.0)
        return Command(vx, vy, climb_to(pose, self.height), yaw_rate, tilt_to(pose, (x, y, self.look_height))), ()
