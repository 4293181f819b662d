"""Workers and forklifts that wait for a vehicle in their way, and the tracks that they then really follow."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.scene import Mover, Scene
from flyproof.scenarios.vehicle import Vehicle

HOVER_SPEED = 0.3  # m/s across, under which a vehicle is hovering once it has been so for
HOVER_TIME = 0.5  # s
STOP_SHORT = 0.4  # m outside the distance that must be kept, at which a mover stops
SWING = 0.15  # m that is allowed for limbs, in telling whether it would pass too near
NEXT = 0.2  # s of its timetable in which it would come to where it must stop
AHEAD = np.linspace(0.15, 3.0, 20)  # s of its timetable that a mover looks along
SWEEP = 2.0  # m by which a mover's parts may be outside its radius within `NEXT`
FOREVER = 1e5  # s

Wait = tuple[float, float]
"""From and until, in seconds since the start of the flight."""


class Traffic:
    """Decides, step by step, which movers stand still.

    A mover stops for a hovering vehicle that it would otherwise pass too near, and stays until the way is clear. It
    never stops for one that is flying on, which must give way itself.
    """

    def __init__(self, scene: Scene, vehicle: Vehicle, keep: float) -> None:
        """`keep` is the distance that the vehicle's hull must keep from people."""
        self._scene = scene
        self._near = keep + math.hypot(vehicle.radius, vehicle.height / 2)  # from the vehicle's centre
        self._waits: list[list[Wait]] = [[] for _ in scene.movers]  # the last may end `FOREVER`
        self._last_fast = -math.inf
        self.movers = scene.movers  # with the tracks followed so far, and the rest of their timetables
        self.waiting: tuple[str, ...] = ()  # names

    def delays(self, time: float) -> tuple[float, ...]:
        """How far each mover is behind its timetable."""
        return tuple(sum((min(until, time) - since for since, until in waits), 0.0) for waits in self._waits)

    def decide(self, time: float, position: Floats, velocity: Floats) -> bool:
        """Call before each step, with the vehicle's state. Returns whether `movers` has changed."""
        if math.hypot(velocity[0], velocity[1]) >= HOVER_SPEED:
            self._last_fast = time
        hovering, waiting = time - self._last_fast > HOVER_TIME, []
        for mover, waits, delay in zip(self._scene.movers, self._waits, self.delays(time), strict=True):
            name = self._scene.objects[mover.object].name
            waited = name in self.waiting
            if (hovering or waited) and self._is_blocked(mover, time - delay, position):
                waiting.append(name)
                waits += [] if waited else [(time, FOREVER)]
            elif waited:
                waits[-1] = (waits[-1][0], time)
        if tuple(waiting) == self.waiting:
            return False
        self.waiting, self.movers = tuple(waiting), tuple(map(_delayed, self._scene.movers, self._waits))
        return True

    def _is_blocked(self, mover: Mover, time: float, position: Floats) -> bool:
        """`time` is on its timetable."""
        here = mover.pose_at(time)
        reach = self._scene.objects[mover.object].radius + self._near + STOP_SHORT + SWEEP
        if math.dist(here[:2], position[:2]) > reach or here == mover.pose_at(time + NEXT):
            return False

        def gap(later: Floats) -> float:
            parts = mover.parts_at(time + later).ravel()
            return float(distances(parts[parts["solid"]], position[None])[0])

        if gap(np.array([NEXT])) > self._near + STOP_SHORT:
            return False
        return gap(AHEAD) < min(self._near + SWING, gap(np.zeros(1)) - 0.01)  # one that walks away need not wait


def as_walked(scene: Scene, flight: Flight) -> Scene:
    """The scene of that flight, with each mover's timetable put back by the times for which it waited."""
    if not any(flight.held_up or ()):
        return scene
    assert flight.held_up is not None
    time, movers = flight.time - flight.time[0], []
    for mover in scene.movers:
        stood = [scene.objects[mover.object].name in names for names in flight.held_up[1:]]
        edges = np.flatnonzero(np.diff([False, *stood, False]))
        movers.append(_delayed(mover, time[edges].reshape(-1, 2).tolist()))
    return replace(scene, movers=tuple(movers))


def _delayed(mover: Mover, waits: Sequence[Wait]) -> Mover:
    for since, until in waits:
        track, pose = mover.track, mover.pose_at(since)
        before, after = track[track[:, 0] < since], track[track[:, 0] > since] + np.array([until - since, 0, 0, 0])
        mover = replace(mover, track=np.vstack([before, (since, *pose), (until, *pose), after]))
    return mover
