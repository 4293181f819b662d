"""Following someone through aisles, along the way that they walked."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.legs.planned import velocity_along, way_or_stay
from flyproof.scenarios.legs.steering import Point, Timetable, bearing, position_at, tilt_to, turn_to
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.grid import LEAST_ROOM, Way
from flyproof.scenarios.reference import Command, Memory

FOOTPRINT = 0.2  # m between the marks of the trail
ANCHOR = 8  # marks between the goals that it searches for, when it cannot fly straight to the trail
LAG = 0.8  # s by which steering at a moving point falls behind it


@dataclass(frozen=True)
class TrailLeg:
    """Keep a distance behind someone on their own trail, facing them. Memory: when it began."""

    airspace: Airspace
    track: Timetable
    duration: float
    name: str = ""  # of the mover, so that it is still followed when it has been held up
    distance: float = 2.5
    height: float = 1.7  # world z to fly at
    look_height: float = 1.2
    speed: float = 1.8

    @cached_property
    def _trail(self) -> tuple[Floats, Floats]:
        """When each mark was made, and where (N, 3) to fly over it: at another height where that has more room."""
        track = np.array(self.track)
        walked = np.append(0.0, np.cumsum(np.hypot(*np.diff(track[:, 1:], axis=0).T)))
        times, x, y = (np.interp(np.arange(0.0, walked[-1] + 1e-6, FOOTPRINT), walked, column) for column in track.T)
        rises = np.array([0.0, -0.3, 0.3, -0.6, 0.6])
        points = np.stack(np.broadcast_arrays(x[:, None], y[:, None], self.height + rises), axis=-1)
        best = (np.minimum(self.airspace.room(points), 0.4) - 0.1 * np.abs(rises)).argmax(axis=1)
        return times, points[np.arange(len(x)), best]

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        (began,) = memory = memory or (time,)
        if time - began > self.duration:
            return None, memory
        theirs = time - self.airspace.delay_of(self.name)
        velocity, _ = velocity_along(self.airspace, self._way(pose, theirs + LAG), time, self.speed)
        x, y = position_at(self.track, theirs + 0.4)
        yaw_rate = 1.5 * turn_to(pose, bearing(pose, x, y))
        return Command(*velocity, yaw_rate, tilt_to(pose, (x, y, self.look_height))), memory

    def _way(self, pose: Pose, time: float) -> Way:
        times, marks = self._trail
        x, y = position_at(self.track, time)
        made = marks[: np.searchsorted(times, time, side="right")]
        behind = np.flatnonzero(np.hypot(made[:, 0] - x, made[:, 1] - y) >= self.distance)
        if len(behind):
            goal, anchor = made[behind[-1]], made[behind[-1] // ANCHOR * ANCHOR]
        else:  # they have only just set out, so it keeps its distance on its own side of them
            away = bearing(pose, x, y) + math.pi
            goal = np.array([x + self.distance * math.cos(away), y + self.distance * math.sin(away), self.height])
            anchor = marks[0] if math.hypot(x - pose.x, y - pose.y) > self.distance else np.array(pose[:3])
        if self.airspace.room(goal) >= LEAST_ROOM and self.airspace.is_open(pose[:3], goal):
            return Way(np.array([pose[:3], goal]), math.dist(pose[:3], goal))
        # Round a corner: to the trail, by a search that serves for the next second or two as well.
        if len(behind) and math.dist(pose[:3], anchor) < math.dist(pose[:3], goal) < ANCHOR * FOOTPRINT + 2.0:
            anchor = marks[min(behind[-1] // ANCHOR * ANCHOR + ANCHOR, len(marks) - 1)]
        place: Point = tuple(anchor.tolist())
        way = way_or_stay(self.airspace, pose, place)
        return way._replace(length=min(way.length, max(math.dist(pose[:3], goal), 0.3)))
