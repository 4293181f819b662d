"""The labels agree with the checks and the reference flights, which they are not made from."""

import math

import pytest

from flyproof.agents.vocabulary import COLORS, KINDS, PRINT
from flyproof.scenarios.library import SCENARIO_FOLDER, names_in
from flyproof.scenarios.scenario import load_scenario, make_pair
from flyproof.training.language.labels import changes_of, intents_of


@pytest.mark.parametrize("name", sorted(set(names_in(SCENARIO_FOLDER)) - {"detour"}))  # that one takes a second
def test_each_phase_has_an_intent_and_opposites_differ(name):
    pair = make_pair(load_scenario(name), 0, "train")
    for episode in pair:
        assert len(intents_of(episode)) == len(episode.phases)
        for target in (intent.target for intent in intents_of(episode) if intent.target):
            assert target.kind in KINDS and target.color in COLORS and target.print in PRINT
    assert intents_of(pair[0]) != intents_of(pair[1])


@pytest.mark.parametrize("seed", range(3))
def test_directions_and_sizes_are_those_of_the_reference(seed):
    def pairs(name):
        episodes = make_pair(load_scenario(name), seed, "train")
        return [(intents_of(episode)[0], episode.reference.legs[-1]) for episode in episodes]

    for intent, leg in pairs("shape"):
        assert (intent.direction == "left", intent.bends) == (leg.amplitude > 0, leg.bends)
    for intent, leg in pairs("rotate"):
        assert math.isclose(intent.angle if intent.direction == "left" else -intent.angle, leg.angle)
    for intent, leg in pairs("translate"):
        assert (intent.distance if intent.direction == "left" else -intent.distance) == leg.left
    for intent, leg in pairs("orbit"):
        assert (intent.direction == "right", intent.angle, intent.distance) == (leg.clockwise, None, None)


def test_a_pause_is_a_hold_and_then_carrying_on():
    scenario = load_scenario("retarget")
    episode = next(one for seed in range(40) for one in make_pair(scenario, seed, "train") if "pause" in one.tags)
    ((hold, carry_on),) = changes_of(episode)
    assert (hold.verb, hold.seconds, carry_on.verb) == ("hold", episode.task.stages[0].seconds, "carry_on")
    assert intents_of(episode)[1] == hold
