"""Feedback laws and steering round obstacles. All suit a vehicle that answers a quarter of a second late."""

import math
from bisect import bisect
from collections.abc import Iterable
from typing import NamedTuple

from flyproof.core.frames import Pose, clamp, wrap

Point = tuple[float, float, float]

GAIN = 1.2  # m/s for each metre of error
CLIMB = 0.5  # m/s
TURN_GAIN = 1.8  # rad/s for each radian of error
TURN_RATE = 0.9  # rad/s
Timetable = tuple[tuple[float, float, float], ...]
"""Rows of time, x and y. One row is something that stands still."""

INFLUENCE = 0.8  # m outside an obstacle's circle at which steering round it begins


def limited(x: float, y: float, length: float) -> tuple[float, float]:
    """The vector, shortened to `length` if it is longer."""
    scale = length / max(math.hypot(x, y), length)
    return x * scale, y * scale


def towards(pose: Pose, x: float, y: float, speed: float) -> tuple[float, float]:
    """The level velocity that reaches a point and slows to rest there."""
    return limited(GAIN * (x - pose.x), GAIN * (y - pose.y), speed)


def climb_to(pose: Pose, z: float) -> float:
    """The vertical speed that reaches a height."""
    return clamp(GAIN * (z - pose.z), CLIMB)


def bearing(pose: Pose, x: float, y: float) -> float:
    """The heading that faces a point."""
    return math.atan2(y - pose.y, x - pose.x)


def turn_to(pose: Pose, yaw: float) -> float:
    """The yaw rate that reaches a heading the shorter way."""
    return clamp(TURN_GAIN * wrap(yaw - pose.yaw), TURN_RATE)


def tilt_to(pose: Pose, point: Point) -> float:
    """The camera tilt that centres a point once the vehicle faces it."""
    return math.atan2(point[2] - pose.z, math.hypot(point[0] - pose.x, point[1] - pose.y))


class Obstacle(NamedTuple):
    """A circle for the vehicle's centre to stay out of, seen from above."""

    track: Timetable
    radius: float


def position_at(track: Timetable, time: float) -> tuple[float, float]:
    """Where it is; it stands still before the first row and after the last."""
    row = bisect(track, (time,))
    if row in (0, len(track)):
        return track[max(row - 1, 0)][1:]
    (before, x, y), (after, next_x, next_y) = track[row - 1], track[row]
    share = (time - before) / (after - before)
    return x + share * (next_x - x), y + share * (next_y - y)


def skirt(pose: Pose, time: float, vx: float, vy: float, obstacles: Iterable[Obstacle]) -> tuple[float, float]:
    """The velocity with what it has towards a near obstacle turned along its edge, the way it already leans."""
    for track, radius in obstacles:
        x, y = position_at(track, time)
        distance = max(math.hypot(x - pose.x, y - pose.y), 1e-6)
        if distance >= radius + INFLUENCE:
            continue
        nx, ny = (x - pose.x) / distance, (y - pose.y) / distance
        turned = max(0.0, vx * nx + vy * ny) * min(1.0, 1.0 - (distance - radius) / INFLUENCE)
        outward, along = turned + GAIN * max(0.0, radius - distance), math.copysign(turned, vy * nx - vx * ny)
        vx, vy = vx - outward * nx - along * ny, vy - outward * ny + along * nx
    return vx, vy
