import numpy as np
import pytest

from flyproof.agents import Agent, AgentCard, Velocities
from flyproof.agents.contract import AgentContract
from flyproof.agents.registry import load_agent


class TestRandom(AgentContract):
    def make_agent(self):
        return load_agent("random")


class TestDreamFly(AgentContract):
    scenario = "route"

    def make_agent(self):
        return load_agent("dreamfly")


class TestWareFly(AgentContract):
    scenario = "follow"

    def make_agent(self):
        return load_agent("warefly")


class TestDiffWam(AgentContract):
    def make_agent(self):
        return load_agent("diffwam")


@pytest.mark.parametrize(
    ("clause", "card", "speed"),
    [
        ("test_its_card_is_valid", AgentCard(executor="fast"), lambda agent, seen: 0),
        ("test_its_plans_are_valid", AgentCard(), lambda agent, seen: 80),
        ("test_it_takes_any_words", AgentCard(), lambda agent, seen: len(seen.instruction.split()[0]) / 100),
        ("test_it_takes_a_black_image", AgentCard(), lambda agent, seen: 1 / int(seen.image.max())),
        ("test_an_episode_depends_on_its_seed_alone", AgentCard(), lambda agent, seen: agent.calls / 100),
    ],
)
def test_each_clause_catches_its_fault(clause, card, speed):
    class Faulty(Agent):
        calls = 0

        def act(self, observation):
            self.calls += 1
            return Velocities(np.array([[speed(self, observation), 0, 0, 0]]))

    class Contract(AgentContract):
        seconds = 0.2

        def make_agent(self):
            return Faulty()

    Faulty.card = card
    with pytest.raises((AssertionError, IndexError, ZeroDivisionError)):
        getattr(Contract(), clause)()
