from dataclasses import replace

import pytest

from flyproof.agents.plans import Decline
from flyproof.agents.registry import load_agent
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair


@pytest.fixture(scope="module")
def agent():
    return load_agent("dreamfly")


def first_plan(agent, **words):
    agent.reset(0)
    episode = make_episode(load_scenario("route"), 0, "val", **words)
    return agent.act(Simulation(episode, make_backend("bullet")).read(agent.card.request))


def test_it_plans_four_moves_and_flies_the_first(agent):
    plan = first_plan(agent)
    planned = plan.notes["chunk"].split()
    assert len(planned) == 4
    assert [move.name.lower() for move in plan.moves] == planned[:1]


def test_it_declines_more_stages_than_it_can_keep(agent):
    assert isinstance(first_plan(agent, instruction="Climb 1 m, turn left, fly 2 m forward, then land."), Decline)


@pytest.mark.parametrize("scenario", ["route", "orbit", "double-back"])
def test_the_words_decide_where_it_goes(agent, scenario):
    asked, contrary = make_pair(load_scenario(scenario), 0, "val")
    for instruction, passes in ((asked.instruction, True), (contrary.instruction, False)):
        flight = rollout(replace(asked, instruction=instruction), agent, make_backend("bullet")).flight
        assert judge(flight, asked.task).passed == passes
