"""`warehouse-500` is frozen. A change that fails these needs a new version, and its figures measured again."""

import hashlib

import numpy as np
import pytest

from flyproof.scenarios.scenario import load_scenario
from flyproof.scenarios.suite import load_suite
from tests.scenarios.jobs.conftest import JOBS, pair_of

FIRST = {
    "detour": ("76cbef0758", 40.47, 184.59, 1616.64),
    "locate": ("76d98a433b", 50.52, 187.8, 1419.93),
    "scan": ("102edd5343", 20.01, 471.34, 1649.15),
    "dock": ("9b5c151ffb", 21.37, 649.74, 2390.59),
    "inventory": ("886573536e", 14.83, 1004.08, 2044.4),
    "crossing": ("e90637a10c", 35.83, 183.15, 1539.16),
    "shadow": ("366e430e9a", 21.98, 2136.72, 1262.3),
    "refer": ("4ca04eea83", 30.67, 106.17, 1870.68),
    "retarget": ("3809238671", 40.01, 266.39, 1476.85),
    "decline": ("ee30d69ca4", 23.53, 186.98, 1477.77),
}
ALL = {
    "detour": ("67c3da199d", 750.06, 4568.48, 43807.68),
    "locate": ("4dc9a48a66", 888.08, 5661.14, 43903.93),
    "scan": ("37018c59f3", 858.69, 13054.12, 40074.69),
    "dock": ("1922c07a93", 634.67, 19092.06, 47872.41),
    "inventory": ("a3b25760d1", 662.68, 27518.66, 46599.36),
    "crossing": ("a6ae1d251f", 641.27, 4389.53, 38799.85),
    "shadow": ("9e806f1975", 589.2, 52469.63, 42356.19),
    "refer": ("f6c8385bf0", 871.27, 61264.92, 43006.33),
    "retarget": ("c45180ea63", 674.92, 5909.81, 42147.21),
    "decline": ("57de3d9f0d", 674.98, 8285.33, 42327.51),
}


def leaves(value):
    if isinstance(value, dict):
        return [leaf for key, each in value.items() for leaf in (key, *leaves(each))]
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list | tuple) else [value]


def outline(name, seeds):
    """A hash of all that is text, and sums of the numbers, whose last digits differ between CPUs."""
    texts, starts, tasks, scenes = [load_scenario(name).fingerprint.partition("-")[2]], 0.0, 0.0, 0.0
    for episode in (episode for seed in seeds for episode in pair_of(name, seed, "test")):
        # The time limit is rounded up from a sum that may fall on a whole number.
        task = leaves(episode.task.model_dump(exclude_defaults=True, exclude={"rules": {"time_limit"}}))
        texts += [leaf for leaf in task if isinstance(leaf, str)]
        texts += [change.instruction for change in episode.changes] + [thing.name for thing in episode.scene.objects]
        starts += np.abs(episode.start).sum()
        tasks += sum(abs(leaf) for leaf in task if isinstance(leaf, int | float))
        scenes += np.abs([thing.position for thing in episode.scene.objects]).sum()
    return hashlib.sha256("|".join(texts).encode()).hexdigest()[:10], float(starts), float(tasks), float(scenes)


def test_the_suite_lists_the_episodes_of_its_version():
    suite = load_suite("warehouse-500")
    assert (suite.version, suite.vehicle, JOBS) == (1, None, list(ALL))
    assert {(entry.count, entry.pairs, entry.split, entry.disturbance) for entry in suite.entries} == {
        (25, True, None, None)
    }


@pytest.mark.parametrize("name", JOBS)
def test_the_first_pair_is_as_it_was_frozen(name):
    assert outline(name, [0]) == pytest.approx(FIRST[name], abs=0.02)


@pytest.mark.heavy
@pytest.mark.parametrize("name", JOBS)
def test_every_pair_is_as_it_was_frozen(name):
    assert outline(name, range(25)) == pytest.approx(ALL[name], abs=0.05)
