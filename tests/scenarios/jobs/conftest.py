"""Episodes and their reference flights are made once for all these tests."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from flyproof.scenarios.checks import judge
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scenario import load_scenario, make_pair
from flyproof.scenarios.suite import load_suite

JOBS = [entry.scenario for entry in load_suite("warehouse-500").entries]
SITE = """
format: 1
floor: {x: [-6, 9], y: [-5, 5]}
solids:
  - {name: rack 1, x: [0, 5.4], y: [1.0, 2.1], z: [0, 2.6]}
  - {name: rack 2, x: [0, 5.4], y: [-2.1, -1.1], z: [0, 2.6]}
targets:
  blue pad: {prop: {kind: pad, color: blue, at: [7.5, 3.5]}}
aisles:
  A: {entry: [0, 0], end: [5.4, 0], width: 2.2, bays: 2, shelves: [0.6, 1.6]}
starts: [{x: [-5, -1], y: [-2, 2]}]
"""


@functools.cache
def pair_of(name, seed=0, split="val"):
    return make_pair(load_scenario(name), seed, split)


def at_rest(flight, episode, ending=Ending.STOPPED):
    """With two seconds of stillness after it, and the energy of a hover."""
    time = np.append(flight.time, flight.time[-1] + np.arange(1, 21) / 10)
    rows = np.minimum(np.arange(len(time)), len(flight.time) - 1)
    columns = {name: value[rows] for name, value in vars(flight).items() if isinstance(value, np.ndarray)}
    return replace(flight, **columns | {"time": time}, energy=episode.vehicle.power() * time / 3600, ending=ending)


@functools.cache
def flown(episode):
    """Its reference, by a vehicle that obeys at once."""
    flight = episode.reference.rollout(episode.start, 0.0, Progress(), 400)
    return at_rest(flight, episode, Ending.DECLINED if episode.reference.declines else Ending.STOPPED)


def straight(episode, goal, speed=1.0):
    """From the start to a point, with no regard for anything."""
    start = np.array(episode.start[:3])
    time = np.arange(0.0, np.linalg.norm(goal - start) / speed + 0.1, 0.1)
    position = np.linspace(start, goal, len(time))
    return at_rest(Flight(time, position, yaw=np.full(len(time), episode.start.yaw)), episode)


def verdict(flight, episode):
    if not any(thing.kind == "worker" for thing in episode.scene.objects):  # as a simulator would report
        flight = replace(flight, person_distance=np.full(len(flight.time), np.inf))
    return judge(flight, episode.task, episode.scene, episode.vehicle)


@pytest.fixture
def written(tmp_path):
    """Loads a scenario file that lies beside a small site."""

    def load(text, site=SITE):
        (tmp_path / "site.yaml").write_text(site)
        (tmp_path / "mine.yaml").write_text(text)
        return load_scenario(tmp_path / "mine.yaml")

    return load
