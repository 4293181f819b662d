"""Asking an agent for plans that nobody flies."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from flyproof.agents.agent import Agent, AgentUnavailableError
from flyproof.agents.plans import Stop
from flyproof.agents.trajectory import Trajectory, anchor, state_of
from flyproof.agents.validation import plan_fault
from flyproof.envs.observation import Observation
from flyproof.runners.agent_calls import DEADLINE, AgentCaller, AgentFailedError
from flyproof.runners.records.storage import Stored
from flyproof.scenarios.errors import InputError

WARM_UP_CALLS, TIMED_CALLS = 10, 50
Ask = Callable[[Observation], Trajectory]


class Latency(Stored):
    """Wall-clock seconds for one call, in the middle of an episode."""

    median: float
    p95: float


class Asker:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.latency: Latency | None = None  # once an episode is over

    @contextmanager
    def episode(self, name: str, seed: int) -> Iterator[Ask]:
        """A stop is a path that stays where it is. A fault ends the scoring: no error could stand for it."""
        caller, asked = AgentCaller(self.agent, DEADLINE), []

        def ask(observation: Observation) -> Trajectory:
            plan = caller.call(partial(self.agent.act, copy.deepcopy(observation)))
            asked.append((observation, caller.took))
            if fault := plan_fault(plan, self.agent.card, observation.odometry):
                raise AgentFailedError(fault)
            if isinstance(plan, Stop):
                return Trajectory(np.zeros(1), state_of(observation.odometry)[None])
            return anchor(plan, observation.odometry)

        try:
            with caller.episode():
                caller.call(partial(self.agent.reset, seed))
                yield ask
                if self.latency is None:  # its last frame again: an episode's first call has more to do
                    for _ in range(WARM_UP_CALLS + TIMED_CALLS):
                        ask(asked[-1][0])
                    median, p95 = np.percentile([took for _, took in asked[-TIMED_CALLS:]], [50, 95])
                    self.latency = Latency(median=median, p95=p95)
        except (AgentFailedError, AgentUnavailableError) as error:
            raise InputError(f"The agent failed in {name}: {error}") from error
