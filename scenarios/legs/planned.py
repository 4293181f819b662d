"""Legs that plan their way through an airspace: round what is fixed, and giving way to what moves."""

import math
from dataclasses import dataclass

import numpy as np

from flyproof.core.frames import Floats, Pose, wrap
from flyproof.scenarios.legs.relative import CRUISE_TILT
from flyproof.scenarios.legs.steering import GAIN, Point, bearing, tilt_to, turn_to
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.grid import Way
from flyproof.scenarios.reference import Command, Leg, Memory, moved

CRUISE = 1.0  # m/s
CLIMB = 0.6  # m/s
ARRIVED = 0.12  # m
FACING = math.radians(5)
TURNS_WITHIN = 1.5  # m from its goal, where it turns from its way to what it came for
_FORESIGHT = np.array([0.0, 0.35, 0.7])[:, None]  # m ahead, over which tight room slows it
_ROLLOUT_STEP = 0.5  # s


def way_or_stay(airspace: Airspace, pose: Pose, goal: Point) -> Way:
    """Where there is no way it stays, and the flight ends as any other that holds still."""
    return airspace.way(pose[:3], goal) or Way(np.array([pose[:3], pose[:3]]), math.inf)


def velocity_along(airspace: Airspace, way: Way, time: float, speed: float, ready: float = 1.0) -> tuple[Point, bool]:
    """The velocity along a way, slower where it is tight or ends, and whether it is giving way to a mover.

    `ready` is the share of that speed to fly unless it is giving way.
    """
    here, step = way.points[0], way.points[1] - way.points[0]
    limit = airspace.speed_limit(tuple(here.tolist()), time)
    speed, length = min(speed, limit, airspace.vehicle.max_speed), math.hypot(*step)
    if length > 1e-6:
        step = step / length
        if airspace.heeds_obstacles:
            speed = min(speed, 0.25 + 2.0 * max(float(airspace.room(here + _FORESIGHT * step).min()), 0.0))
        speed = min(speed, CLIMB / max(abs(step[2]), 1e-6))
    if (evasion := airspace.give_way(way.points, time, speed)) is not None:
        return _capped(evasion, limit), True
    vx, vy, vz = (step * ready * min(speed, GAIN * way.length)).tolist()
    return (vx, vy, vz), False


def _capped(velocity: Point, limit: float) -> Point:
    scale = min(1.0, limit / max(math.hypot(*velocity), 1e-6))
    return velocity[0] * scale, velocity[1] * scale, velocity[2] * scale


def heading_along(pose: Pose, points: Floats) -> float:
    """That of the first point of a way that is well off to one side or ahead, and not just above or below."""
    for x, y, _ in points[1:8].tolist():
        if math.hypot(x - pose.x, y - pose.y) > 0.7:
            return bearing(pose, x, y)
    return pose.yaw


def readiness(pose: Pose, yaw: float) -> float:
    """The share of full speed: none until the way ahead is in the picture, as a pilot with one camera would fly."""
    return min(1.0, max(0.0, 2.0 - abs(wrap(yaw - pose.yaw)) / math.radians(30)))


@dataclass(frozen=True)
class FlyToLeg:
    """Fly to a place, nose first, and there take up a heading or face a point. No memory."""

    airspace: Airspace
    goal: Point
    yaw: float | None = None  # at the goal
    look: Point | None = None  # to face at the goal, with the camera on it
    within: float = ARRIVED  # half a metre or more makes it a waypoint, passed at speed and facing any way
    speed: float = CRUISE

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        way = way_or_stay(self.airspace, pose, self.goal)
        final = bearing(pose, *self.look[:2]) if self.look and self.yaw is None else self.yaw
        near = way.length < TURNS_WITHIN
        yaw = final if near and final is not None else heading_along(pose, way.points)
        velocity, giving_way = velocity_along(self.airspace, way, time, self.speed, near or readiness(pose, yaw))
        facing = final is None or abs(wrap(final - pose.yaw)) < FACING
        if way.length < self.within and (self.within >= 0.5 or (facing and not giving_way)):
            return None, ()
        tilt = tilt_to(pose, self.look) if self.look and way.length < 2 * TURNS_WITHIN else CRUISE_TILT
        return Command(*velocity, turn_to(pose, yaw), tilt), ()


@dataclass(frozen=True)
class HoldLeg:
    """Stay where the leg began, stepping aside for whatever comes. Memory: that pose, and when it began."""

    airspace: Airspace
    seconds: float = 0.0
    until: float = 0.0  # on the flight's clock; it ends when both have passed

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y, z, yaw, began = memory = memory or (*pose, time)
        if time >= max(began + self.seconds, self.until):
            return None, memory
        velocity, _ = velocity_along(self.airspace, way_or_stay(self.airspace, pose, (x, y, z)), time, 0.5)
        return Command(*velocity, turn_to(pose, yaw), CRUISE_TILT), memory


@dataclass(frozen=True)
class YieldingLeg:
    """A leg that knows nothing of movers, such as an orbit, made to give way to them. Memory: the leg's own."""

    airspace: Airspace
    leg: Leg

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        command, memory = self.leg.step(pose, time, memory)
        if command is None or not self.airspace.bodies:
            return command, memory
        limit = self.airspace.speed_limit(pose[:3], time)
        points, ahead, later, remembered = [pose[:3]], pose, command, memory
        for count in range(1, 13):
            ahead = moved(ahead, later, _ROLLOUT_STEP)
            points.append(ahead[:3])
            following, remembered = self.leg.step(ahead, time + count * _ROLLOUT_STEP, remembered)
            if following is None:
                break
            later = following
        evasion = self.airspace.give_way(np.array(points), time, min(math.hypot(*command[:3]), limit))
        vx, vy, vz = _capped(evasion or command[:3], limit)
        return command._replace(vx=vx, vy=vy, vz=vz), memory
