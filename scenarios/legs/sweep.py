"""Flying sideways along a rack face, with the camera on its labels."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Floats, Pose, wrap
from flyproof.scenarios.legs.planned import CRUISE, FlyToLeg, velocity_along, way_or_stay
from flyproof.scenarios.legs.steering import Point, turn_to
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.grid import LEAST_ROOM, Way
from flyproof.scenarios.reference import Command, Memory
from flyproof.scenarios.sensors import Camera

SWEEP_SPEED = 0.5  # m/s
SPACING = 0.25  # m between the stations of a sweep
LEAD = 0.55  # m; a station this near counts as passed, and it heads for the next
ASTRAY = 2.0  # m from its station, beyond which it flies there nose first
LOWEST = 0.55  # m at which it flies; it tilts the camera to labels below that
SAME_ROW = 0.3  # m in height within which labels are read in one pass


@dataclass(frozen=True)
class SweepLeg:
    """Pass along a line at a fixed heading and tilt, going round whatever juts into it. Memory: the next station."""

    airspace: Airspace
    start: Point
    end: Point
    yaw: float  # of the camera
    tilt: float = 0.0
    speed: float = SWEEP_SPEED
    camera_yaw: float = 0.0  # from the vehicle's nose, for a camera on its side

    @cached_property
    def stations(self) -> tuple[Point, ...]:
        """Along the line. One that is blocked is moved as little as will do, or else left out."""
        line = np.linspace(self.start, self.end, math.ceil(math.dist(self.start, self.end) / SPACING) + 1)
        if self.airspace.heeds_obstacles:
            back, up = (each.ravel() for each in np.meshgrid(np.arange(-2, 7) * 0.1, np.arange(-3, 4) * 0.2))
            shifts = np.column_stack([-back * math.cos(self.yaw), -back * math.sin(self.yaw), up])
            room = self.airspace.room(line[:, None] + shifts)
            best = (np.hypot(back, up) + 4.0 * np.maximum(2 * LEAST_ROOM - room, 0) + 9 * (room < LEAST_ROOM)).argmin(1)
            free = room[np.arange(len(line)), best] >= LEAST_ROOM
            line = (line + shifts[best])[free] if free.any() else line
        return tuple(map(tuple, line.tolist()))

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        stations, station = self.stations, int(memory[0]) if memory else 0
        facing = abs(wrap(self.yaw - self.camera_yaw - pose.yaw)) < math.radians(8)
        # It must be on the line, and looking at the rack, before it sets off.
        while station < len(stations) and facing:
            if math.dist(pose[:3], stations[station]) > (LEAD if 0 < station < len(stations) - 1 else 0.15):
                break
            station += 1
        if station == len(stations):
            return None, (station,)

        way = way_or_stay(self.airspace, pose, stations[station])
        if way.length > ASTRAY and (not station or math.dist(pose[:3], stations[station]) > ASTRAY):
            command, _ = FlyToLeg(self.airspace, stations[station]).step(pose, time, ())
            return command, (station,)
        if station and (onward := stations[station + 1 : station + 20]):
            way = Way(np.vstack([way.points, onward]), way.length + SPACING * len(onward))
        velocity, _ = velocity_along(self.airspace, way, time, self.speed if station else CRUISE)
        return Command(*velocity, turn_to(pose, self.yaw - self.camera_yaw), self.tilt), (station,)


def sweep_legs(
    airspace: Airspace,
    labels: ArrayLike,
    normal: ArrayLike,
    distance: float,
    start: Point,
    speed: float = SWEEP_SPEED,
    camera: Camera | None = None,
) -> tuple[SweepLeg, ...]:
    """One pass for each row of labels on a rack face, to and fro, beginning at the corner that is nearest `start`.

    Args:
        airspace: Where it flies.
        labels: Their centres (N, 3).
        normal: The way that they face, out into the aisle.
        distance: From the labels to the vehicle's centre.
        start: Where the vehicle comes from.
        speed: Along the face.
        camera: The one that reads them; by default the forward one.
    """
    centres = np.asarray(labels, dtype=float).reshape(-1, 3)
    outward = complex(*np.asarray(normal, dtype=float)[:2])
    outward /= abs(outward)
    camera = camera or airspace.vehicle.camera
    camera_yaw, fixed_tilt = camera.aim(0.0)
    rows = _rows(centres)
    if abs(rows[-1][0, 2] - start[2]) < abs(rows[0][0, 2] - start[2]):
        rows.reverse()
    legs: list[SweepLeg] = []
    for row in rows:
        places = row[:, 0] + 1j * row[:, 1] + distance * outward
        along, level = (places / outward).imag, float(row[:, 2].mean())
        highest = min(airspace.limits.ceiling, airspace.scene.size[2]) - airspace.charts.hull - 2 * LEAST_ROOM
        height = min(max(level - distance * math.tan(fixed_tilt), LOWEST + airspace.vehicle.height / 2), highest)
        ends = [(place.real, place.imag, height) for place in places[[along.argmin(), along.argmax()]].tolist()]
        near = legs[-1].end if legs else start
        ends.sort(key=lambda end: math.dist(end, near) if legs else airspace.length(end, near))
        tilt = math.atan2(level - height, distance - math.hypot(*camera.position[:2]))
        legs.append(SweepLeg(airspace, ends[0], ends[1], float(np.angle(-outward)), tilt, speed, camera_yaw))
    return tuple(legs)


def _rows(centres: Floats) -> list[Floats]:
    """From the bottom up."""
    rows, rest = [], centres[np.argsort(centres[:, 2], kind="stable")]
    while len(rest):
        count = int(np.searchsorted(rest[:, 2], rest[0, 2] + SAME_ROW, side="right"))
        rows.append(rest[:count])
        rest = rest[count:]
    return rows
