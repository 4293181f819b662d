"""Giving way to people and forklifts: wait if that clears the way, and otherwise go round or over them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import bounds
from flyproof.scenarios.legs.steering import GAIN, Point, Timetable, position_at
from flyproof.scenarios.planning.limits import Limits
from flyproof.scenarios.scene import Mover, Scene

PERSON_MARGIN = 0.4  # m kept on top of what the rules ask
MACHINE_GAP = 0.6  # m from the hull to anything else that moves
STRIDE = 0.15  # m by which a person's limbs swing out of their outline
HORIZON = 4.0  # s for which a choice must stay clear
PATIENCE = 9.0  # s that it will wait; holding still for much longer ends a flight
RISE = 0.7  # m/s at which it climbs out of the way
SIDESTEP = 0.9  # m/s

_TIMES = np.arange(1, 13) * HORIZON / 12
_URGENCY = np.linspace(1.5, 0.5, len(_TIMES))  # what is far off can still be put right
_WAITS = np.arange(0.0, PATIENCE + 0.1)[:, None]
_LATER = np.arange(1, 2 * (PATIENCE + HORIZON + 3)) / 2
# Each choice is a share of its speed along the way, metres to the left of the way, and whether it climbs over.
_SIDES = (0.0, 0.3, -0.3, 0.7, -0.7, 1.3, -1.3, 2.2, -2.2)
_PACE, _ASIDE, _OVER = np.array(
    [(pace, 0.0, 0.0) for pace in (0.8, 0.6, 0.45, 0.3, 0.15, -0.3, -1.0)]
    + [(pace, aside, 0.0) for pace in (1.0, 0.0, -0.6) for aside in _SIDES]
    + [(pace, aside, 1.0) for pace in (1.0, 0.5, 0.0, -0.6) for aside in (0.0, 0.7, -0.7)]
).T
_SWERVE = _ASIDE[:, None] * (1 - np.exp(-_TIMES * (SIDESTEP / np.maximum(np.abs(_ASIDE), SIDESTEP))[:, None]))
_LEAVES_WAY = (_ASIDE != 0) | (_OVER != 0)
_HOLD = int(np.flatnonzero((_PACE == 0) & ~_LEAVES_WAY)[0])


@dataclass(frozen=True, eq=False)
class Body:
    """A mover as an upright box with rounded edges."""

    track: Floats  # rows of time, x, y and yaw
    timetable: Timetable
    centre: complex  # of the box, in its own frame
    half: tuple[float, float]
    top: float
    gap: float  # for the vehicle's centre to keep from the box
    speed: float  # its greatest
    is_person: bool

    @classmethod
    def of(cls, scene: Scene, mover: Mover, hull: float, limits: Limits, delay: float) -> Self:
        """`delay` is how many seconds the mover is behind its timetable."""
        track = mover.track + np.array([delay, 0.0, 0.0, 0.0])
        corners = bounds(mover.parts)
        low, high, thing = corners[0].min(axis=0), corners[1].max(axis=0), scene.objects[mover.object]
        steps = np.diff(track[:, :3], axis=0)
        speed = float((np.hypot(steps[:, 1], steps[:, 2]) / np.maximum(steps[:, 0], 1e-6)).max(initial=0.0))
        timetable = tuple(map(tuple, track[:, :3].tolist()))
        standoff = limits.standoff_from(thing)
        if thing.kind == "worker":
            girth = thing.radius + STRIDE
            gap = hull + max(limits.person_distance, standoff) + PERSON_MARGIN + girth
            return cls(track, timetable, 0j, (0.0, 0.0), high[2] - girth, gap, speed, True)
        half, centre = (high - low) / 2, complex(*(low + high)[:2] / 2)
        gap = hull + max(MACHINE_GAP, standoff + PERSON_MARGIN)
        return cls(track, timetable, centre, (half[0], half[1]), high[2], gap, speed, False)

    def may_come_near(self, point: Point, time: float, speed: float, seconds: float) -> bool:
        reach = self.gap + abs(self.centre) + math.hypot(*self.half) + (speed + self.speed) * seconds
        return math.dist(position_at(self.timetable, time), point[:2]) < reach

    def spare(self, points: Floats, times: Floats) -> Floats:
        """By how much the gap is more than enough, at points (..., T, 3) at the times (T,)."""
        x, y, yaw = (np.interp(times, self.track[:, 0], column) for column in self.track.T[1:])
        local = (points[..., 0] - x + 1j * (points[..., 1] - y)) * np.exp(-1j * yaw) - self.centre
        along, across = np.abs(local.real) - self.half[0], np.abs(local.imag) - self.half[1]
        above = np.maximum(points[..., 2] - self.top, 0.0)
        return np.sqrt(np.maximum(along, 0.0) ** 2 + np.maximum(across, 0.0) ** 2 + above**2) - self.gap


def give_way(
    bodies: Sequence[Body], way: Floats, time: float, speed: float, room_at: Callable[[Floats], Floats]
) -> Point | None:
    """The velocity that keeps clear of every mover, or None if flying the way and stopping here both would.

    It tries a few dozen choices over the next seconds against the movers' timetables, and remembers nothing.

    Args:
        bodies: What moves.
        way: The points (N, 3) that the vehicle means to fly, starting where it is. It stays at the last.
        time: Now.
        speed: At which it means to fly them.
        room_at: How far points are from anything fixed.
    """
    here = way[0]
    bodies = [body for body in bodies if body.may_come_near(tuple(here.tolist()), time, speed, HORIZON)]
    if not bodies:
        return None
    marks = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(way, axis=0), axis=1)))

    def along(metres: Floats) -> Floats:
        return np.stack([np.interp(metres, marks, column) for column in way.T], axis=-1)

    def intrusion(points: Floats, times: Floats) -> Floats:
        return np.maximum(-np.min([body.spare(points, time + times) for body in bodies], axis=0), 0.0)

    if not intrusion(along(np.outer((0.0, speed), _TIMES)), _TIMES).any():
        return None

    ahead = complex(*(along(np.array(0.8)) - here)[:2])
    if abs(ahead) < 0.05:  # going nowhere: back away from the nearest
        ahead = min((complex(*position_at(body.timetable, time)) - complex(*here[:2]) for body in bodies), key=abs)
    ahead = ahead / abs(ahead) if ahead else 1.0
    metres = np.outer(_PACE * np.where(_PACE < 0, max(speed, SIDESTEP), speed), _TIMES)
    points = along(metres)
    shift = ahead * (np.minimum(metres, 0.0) + 1j * _SWERVE)
    points[..., 0] += shift.real
    points[..., 1] += shift.imag
    clear_above = max(body.top + body.gap for body in bodies) + 0.1
    climb = np.minimum(here[2] + RISE * _TIMES, clear_above)
    points[_OVER > 0, :, 2] = np.maximum(points[_OVER > 0, :, 2], climb)

    # Swerving near someone is the last resort, unless no wait would get it past them.
    waits = along(speed * np.maximum(_LATER - _WAITS, 0.0))
    waiting_helps = not (intrusion(waits, _LATER) * (_LATER <= _WAITS + HORIZON + 2.0)).any(axis=1).all()
    costs = 1.0 - _PACE + 0.12 * np.abs(_ASIDE) + 0.3 * _OVER + 1.1 * waiting_helps * _LEAVES_WAY
    costs += 8.0 * intrusion(points, _TIMES) @ _URGENCY
    room = room_at(points)
    cramped = np.maximum(min(0.3, room[_HOLD, 0] - 0.03) - room, 0.0) @ _URGENCY
    best = int((costs + 60.0 * cramped * (_LEAVES_WAY | (_PACE < 0))).argmin())
    vx, vy, vz = ((points[best, 0] - here) / _TIMES[0]).tolist()
    if _OVER[best]:
        vz = min(vz, max(2 * GAIN * (clear_above - here[2]), -RISE))
    return vx, vy, vz
