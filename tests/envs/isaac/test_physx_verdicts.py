"""Verdicts on real PhysX beside PyBullet's. `-s` prints each pair."""

import math
from contextlib import closing

import numpy as np
import pytest

from flyproof.agents.registry import load_agent
from flyproof.core.frames import wrap
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.scenario import load_scenario, make_episode

pytestmark = pytest.mark.heavy

SCENARIOS = ("orbit", "traverse", "land")
EPISODES = 7  # of each scenario, and then one for each way of failing


def expert(episode, backend):
    return rollout(episode, load_agent("expert"), backend).flight


def opposite(episode, backend):
    return expert(make_episode(load_scenario(episode.scenario), episode.seed, episode.split, opposite=True), backend)


def dive(episode, backend):
    """Straight at the foot of the target, without slowing."""
    simulation, aim = Simulation(episode, backend, keep_views=False), episode.scene.objects[episode.target].position
    while simulation.ending is None and simulation.time < 15:
        *position, yaw = simulation.pose()
        east, north, up = np.subtract(aim, position) / math.dist(aim, position) * 1.5
        bearing, across = wrap(math.atan2(north, east) - yaw), math.hypot(east, north)
        simulation.step((across * math.cos(bearing), across * math.sin(bearing), up), 0.0)
    simulation.end(Ending.STOPPED)
    return simulation.flight()


def test_verdicts_agree_with_pybullet(start, physx):
    pilots = [expert] * EPISODES + [opposite, dive]
    agreed, gaps = [], []
    with closing(make_backend("bullet")) as bullet:
        backends = start(**physx), bullet
        for name in SCENARIOS:
            for seed, pilot in enumerate(pilots):
                episode = make_episode(load_scenario(name), seed, "test")
                flights = [pilot(episode, backend) for backend in backends]
                causes = [judge(flight, episode.task).cause for flight in flights]
                ours, theirs = ("passed" if cause is None else f"{cause.key} {cause.subject or ''}" for cause in causes)
                common = min(len(flight.time) for flight in flights)
                gap = np.linalg.norm(flights[0].position[:common] - flights[1].position[:common], axis=1).max()
                print(
                    f"{name} {seed} {pilot.__name__}: PhysX {ours}; PyBullet {theirs}; {gap * 1000:.1f} mm apart",
                    flush=True,
                )
                assert (theirs == "passed") == (pilot is expert), "this flight does not test what it is meant to"
                agreed.append(ours == theirs)
                gaps += [gap] * (pilot is expert)
    print(
        f"{sum(agreed)} of {len(agreed)} agree, cause included; the expert's flights within {max(gaps) * 1000:.1f} mm"
    )
    assert np.mean(agreed) >= 0.95
