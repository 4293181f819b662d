"""Episodes are made once for all these tests, and flights are drawn by hand as waypoints."""

import functools
import math
from contextlib import closing

import numpy as np
import pytest

from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scenario import Traffic, load_scenario, make_episode


@functools.cache
def _episode(name, seed, opposite=False):
    return make_episode(load_scenario(name), seed, "val", opposite=opposite)


@pytest.fixture(scope="session")
def episode_of():
    return _episode


@functools.cache
def told(name, words=None, seed=0, opposite=False):
    """An episode with those words. It has no clutter or traffic, which only the expert's way is kept clear of."""
    scenario = load_scenario(name).model_copy(update={"traffic": Traffic(workers=0, forklift=0)})
    return make_episode(scenario, seed, "val", opposite=opposite, disturbance=Disturbance(clutter=0), instruction=words)


@pytest.fixture(scope="session")
def bullet():
    with closing(make_backend("bullet")) as backend:
        yield backend


class Pen:
    """Draws a flight from an episode's start. Places are complex numbers, x + iy."""

    def __init__(self, episode):
        self.episode, self.stage = episode, episode.task.stages[-1]
        self.start, self.heading = complex(*episode.start[:2]), np.exp(1j * episode.start.yaw)
        self.rows = [(0.0, *episode.start, False)]

    @property
    def here(self):
        return complex(*self.rows[-1][1:3])

    @property
    def z(self):
        return self.rows[-1][3]

    @property
    def yaw(self):
        return self.rows[-1][4]

    def to(self, place=None, z=None, turn=0.0, face=None, speed=0.7, seconds=None, contact=False):
        place, z = self.here if place is None else place, self.z if z is None else z
        if face is not None:
            turn = math.remainder(np.angle(face - place) - self.yaw, math.tau)
        seconds = seconds or max(math.hypot(abs(place - self.here), z - self.z) / speed, abs(turn), 0.1)
        self.rows.append((self.rows[-1][0] + seconds, place.real, place.imag, z, self.yaw + turn, contact))
        return self

    def through(self, places, **how):
        for place in places:
            self.to(place, **how)
        return self

    def wait(self, seconds=1.5, contact=False):
        return self.to(seconds=seconds, contact=contact)

    def reference(self, episode=None):
        """Append a reference flight, by default the episode's own."""
        flight = (episode or self.episode).reference.rollout(self.episode.start, 0.0, Progress(), 200)
        self.rows = list(zip(flight.time, *flight.position.T, flight.yaw, flight.contact, strict=True))
        return self

    def flight(self):
        table = np.array(self.rows, dtype=float)
        time = np.arange(0.0, table[-1, 0] + 0.05, 0.1)
        x, y, z, yaw, contact = (np.interp(time, table[:, 0], column) for column in table.T[1:])
        return Flight(
            time,
            np.column_stack([x, y, z]),
            yaw=yaw,
            contact=contact > 0.999,
            target_in_view=np.abs(np.angle((self._target(time) - x - 1j * y) / np.exp(1j * yaw))) < math.pi / 4,
            ending=Ending.STOPPED,
        )

    def fly(self, backend, stops=True, until=None):
        """The same in physics, as closely as the vehicle can, then Stop or else a hover until the flight ends."""
        table, simulation = np.array(self.rows, dtype=float), Simulation(self.episode, backend)

        def drawn(time):
            return np.array([np.interp(time, table[:, 0], column) for column in table.T[1:]])

        while simulation.ending is None:
            if stops and simulation.time >= (until or table[-1, 0]) - 1e-6:
                simulation.end(Ending.STOPPED)
                break
            pose, now = simulation.pose(), drawn(simulation.time)
            rates = (drawn(simulation.time + 0.4) - drawn(simulation.time + 0.2))[:4] / 0.2 + 1.5 * (now[:4] - pose)
            level = complex(*rates[:2]) * np.exp(-1j * pose.yaw)
            simulation.step((level.real, level.imag, -0.3 if now[4] > 0.999 else rates[2]), rates[3])
        return simulation.flight()

    def _target(self, time):
        scene, target = self.episode.scene, self.episode.target
        for mover in scene.movers:
            if mover.object == target:
                return np.interp(time, mover.track[:, 0], mover.track[:, 1] + 1j * mover.track[:, 2])
        return 0j if target is None else complex(*scene.objects[target].position[:2])


@pytest.fixture(scope="session")
def pen_for():
    return Pen


WAYS = {"forward": 1, "left": 1j, "back": -1, "right": -1j}
SIGN = {"left": 1, "right": -1, "up": 1, "down": -1, "counterclockwise": 1, "clockwise": -1}


def at(stage):
    return complex(*stage.center[:2])


def unit(vector):
    return vector / abs(vector)


def way(pen):
    direction = pen.stage.direction
    return pen.heading * WAYS[direction] if isinstance(direction, str) else complex(*direction[:2])


def goal(pen):
    return pen.start + way(pen) * pen.stage.distance


def stop_at(pen, stage, swing=0.0):
    """Just inside a reach, facing it, `swing` radians round from the near side."""
    center = at(stage) if stage.center else complex(*stage.track[-1][1:])
    near = unit(pen.here - center) * np.exp(1j * swing) * (stage.radius - 0.4)
    return pen.to(center + (1.5 * complex(*stage.side) if isinstance(stage.side, tuple) else near), face=center).wait()


def look_alike(pen):
    return next(stage for stage in pen.episode.task.look_alikes if stage.check == pen.stage.check)


def circle(pen, stage, radius, degrees):
    angles = SIGN[stage.direction] * np.radians(np.linspace(0, degrees, 60))
    places = at(stage) + radius * unit(pen.here - at(stage)) * np.exp(1j * angles)
    return pen.through(places, speed=1.0, face=at(stage))


def cross(pen, stage, aside=0.0, above=0.0, backwards=False):
    normal = complex(*stage.normal[:2]) * (-1 if backwards else 1)
    places = at(stage) + normal * (np.array([-0.8, 0.8]) + 1j * aside)
    return pen.through(places, z=stage.center[2] + above)


def go_by(pen, stage, offset):
    ahead = unit(at(stage) - pen.here)
    return pen.through(at(stage) + ahead * (np.array([-0.5, 1.3]) + 1j * SIGN[stage.side] * offset))


def come_down(pen, speed, gap=0.0, aside=0.0):
    rest = pen.stage.center[2] + pen.episode.vehicle.height / 2
    return pen.to(z=2.8).to(at(pen.stage) + aside).wait(0.5).to(z=rest + gap, speed=speed, contact=not gap)


def first_swing(stage):
    """A curve to the right begins on the left of the line."""
    return -SIGN[stage.curve] if stage.curve != "either" else SIGN.get(stage.sets_out, 1)


def weave(pen, bends, amplitude=1.5):
    sides = first_swing(pen.stage) * amplitude * (-1) ** np.arange(bends)
    return pen.through(pen.start + pen.heading * np.append(2 * np.arange(bends) + 1 + 1j * sides, 2 * bends)).wait()


def corners(stage):
    return np.array([complex(*point) for point in stage.points])


def trail(pen, stage, since, until, offset=-3.5):
    """Keep a fixed offset from a worker, along the line on which they were first seen."""
    track = np.array(stage.track)
    offset *= unit(complex(*track[0, 1:]) - pen.start)
    for time in np.arange(since + 1, until + 0.5):
        worker = np.interp(time, track[:, 0], track[:, 1] + 1j * track[:, 2])
        pen.to(worker + offset, face=worker, seconds=1.0)
    return pen


def turned(pen, degrees):
    return pen.to(turn=SIGN[pen.stage.direction] * math.radians(degrees))
