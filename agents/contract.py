"""What Flyproof relies on in an agent, as tests that its author inherits:

class TestMyAgent(AgentContract):
    def make_agent(self):
        return MyAgent()
"""

from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from flyproof.agents.agent import Agent, SharedAgent, card_fault, read_card
from flyproof.agents.batching import method_fault
from flyproof.agents.executors import EXECUTORS
from flyproof.agents.plans import Stop
from flyproof.agents.rehearsal import expert_moments, rehearse
from flyproof.agents.trajectory import anchor
from flyproof.agents.validation import plan_fault
from flyproof.core.frames import Floats
from flyproof.envs.backends import make_backend
from flyproof.envs.observation import Observation
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.vehicle import load_vehicle

DEADLINE = 60.0  # s for a server's answer
TOLERANCE = 1e-4  # m and rad between plans that count as the same


class AgentContract:
    """Works as the base of a pytest class, or mixed into a `unittest.TestCase`. It judges no skill."""

    scenario = "orbit"  # whose training episodes the agent is shown
    vehicle = "default"  # a name or a file; it must have the sensors that the card names
    seconds = 2.0  # of each
    repeats = True  # False for a policy whose randomness cannot be seeded, as behind most servers

    def make_agent(self) -> Agent:
        """A new instance."""
        raise NotImplementedError("Define make_agent in your subclass of AgentContract.")

    def test_its_card_is_valid(self) -> None:
        agent = self.make_agent()
        assert isinstance(agent, Agent), "an agent is a subclass of flyproof.agents.Agent"
        assert (fault := method_fault(agent)) is None, f"it {fault}"
        assert (fault := card_fault(agent.card)) is None, fault
        assert agent.card.executor in EXECUTORS.names(), f"the executor is not one of {EXECUTORS.names()}"

    def test_its_plans_are_valid(self) -> None:
        self._paths(self.make_agent())

    def test_it_takes_any_words(self) -> None:
        agent = self.make_agent()
        for words in ("", "Fliege um das grüne Fass, 绕着它飞。", "Fly on, and on. " * 60):  # the first is --ablate's
            self._paths(agent, partial(replace, instruction=words))

    def test_it_takes_new_words_in_flight(self) -> None:
        def change(seen: Observation) -> Observation:
            return replace(seen, instruction="Stop. Hold where you are.") if seen.time >= self.seconds / 2 else seen

        self._paths(self.make_agent(), change)

    def test_it_takes_a_black_image(self) -> None:
        """As `--ablate vision` gives it."""
        self._paths(self.make_agent(), lambda seen: seen.with_images(np.zeros_like, lambda depth: depth + np.inf))

    def test_an_episode_depends_on_its_seed_alone(self) -> None:
        """Or its verdict would depend on which worker flew it, and after what."""
        used = self.make_agent()
        self._paths(used, seed=1)
        second, first = self._paths(used), self._paths(self.make_agent())
        same = len(first) == len(second) and all(
            one.shape == other.shape and np.allclose(one, other, rtol=0, atol=TOLERANCE)
            for one, other in zip(first, second, strict=True)
        )
        assert same or not self.repeats, (
            "the same episode gave other plans after an earlier one: reset must forget everything, "
            "and all randomness must come from its seed"
        )

    def _paths(
        self, agent: Agent, change: Callable[[Observation], Observation] = lambda seen: seen, seed: int = 0
    ) -> list[Floats]:
        """Each plan's times and states, for observations with that change."""
        episode = make_episode(load_scenario(self.scenario), seed, "train", vehicle=load_vehicle(self.vehicle))
        card = read_card(agent)
        with closing(make_backend()) as backend:
            moments = expert_moments(episode, backend, card, self.seconds)
        moments = [moment._replace(observation=change(moment.observation)) for moment in moments]
        with agent.seat(DEADLINE) if isinstance(agent, SharedAgent) else nullcontext():
            plans = rehearse(agent, card, episode, moments)
        paths = []
        for plan, (observation, _, _) in zip(plans, moments, strict=False):
            fault = plan_fault(plan, card, observation.odometry)
            assert fault is None, f"at {observation.time:g} s: {fault}"
            if not isinstance(plan, Stop):
                path = anchor(plan, observation.odometry)
                paths.append(np.column_stack([path.times, path.states]))
        return paths
