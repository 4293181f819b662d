"""The two episodes of a pair are generated from one scene, by one worker where that can be."""

import pytest

from flyproof.runners.batch.backlog import Attempt, Backlog
from flyproof.runners.batch.jobs import Fly
from flyproof.runners.batch.planning import EpisodeSource, episode_of
from flyproof.runners.records import EpisodeKey
from flyproof.scenarios.pins import SavedEpisode
from flyproof.scenarios.scenario import DEFAULT_VEHICLE, load_scenario


def key(seed, opposite=False, name="orbit", **more):
    return EpisodeKey(id="one", scenario=name, source=name, split="val", seed=seed, opposite=opposite, **more)


@pytest.mark.parametrize("name", ["orbit", "follow", "retarget", "crossing"])
def test_an_episode_is_the_same_whatever_was_generated_before_it(name):
    scenario = load_scenario(name)
    source = EpisodeSource({name: scenario}, DEFAULT_VEHICLE, None)
    first = source.episode(key(0, name=name))
    for each in (key(0, True, name), key(0, True, name, disturbance={"wind": 2}), key(1, name=name)):
        assert SavedEpisode.of(source.episode(each)) == SavedEpisode.of(
            episode_of(each, scenario, DEFAULT_VEHICLE, None)
        )
    assert SavedEpisode.of(source.episode(key(0, name=name))) == SavedEpisode.of(first)


def test_a_worker_gets_the_other_of_its_pair_unless_another_would_be_idle():
    backlog = Backlog()
    backlog.put(Attempt(Fly(key(seed, opposite), None)) for seed in range(3) for opposite in (False, True))
    taken = [backlog.take(slot)[0].job.key for slot in (0, 1, 1, 1, 1, 1)]
    assert taken == [key(0), key(1), key(1, True), key(2), key(2, True), key(0, True)]
