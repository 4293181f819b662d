from functools import cache

import pytest

from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.movers import as_walked
from flyproof.scenarios.scenario import load_scenario, make_pair


@pytest.fixture(scope="session")
def pair():
    """Makes a scenario's opposite pair, on `val`."""
    return cache(lambda name, seed=0: make_pair(load_scenario(name), seed, "val"))


@pytest.fixture(scope="session")
def fly():
    """Flies an episode, and gives the verdict."""
    backend = make_backend()

    def fly(episode, agent, **options):
        flight = rollout(episode, agent, backend, **options).flight
        return judge(flight, episode.task, as_walked(episode.scene, flight), episode.vehicle)

    yield fly
    backend.close()
