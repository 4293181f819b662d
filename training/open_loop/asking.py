"""Asking an agent for plans that nobody flies, and the intervals of what is measured on them."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from flyproof.agents.agent import Agent, AgentUnavailableError
from flyproof.agents.plans import Stop
from flyproof.agents.trajectory import Trajectory, anchor, state_of
from flyproof.agents.validation import plan_fault
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.storage import Stored
from flyproof.envs.observation import Observation
from flyproof.runners.agent_calls import DEADLINE, AgentCaller, AgentFailedError

WARM_UP_CALLS, TIMED_CALLS = 10, 50
Ask = Callable[[Observation], Trajectory]
RESAMPLES = 1000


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


class Estimate(Stored):
    """With its 95% percentile interval."""

    value: float
    interval: tuple[float, float] | None  # one group cannot show how groups differ

    def __format__(self, spec: str) -> str:
        if self.interval is None:
            return f"{self.value:{spec}} (too few for an interval)"
        return f"{self.value:{spec}} ({self.interval[0]:{spec}} to {self.interval[1]:{spec}})"


def bootstrapped(groups: Sequence[Floats], statistic: Callable[[Floats], Floats]) -> list[Estimate]:
    """A figure for each value that `statistic` makes of the groups' rows together."""
    if len(groups) == 1:
        return [Estimate(value=value, interval=None) for value in statistic(groups[0])]
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    again = [statistic(np.concatenate([groups[index] for index in draw])) for draw in draws]
    lows, highs = np.percentile(again, [2.5, 97.5], axis=0)
    rows = zip(statistic(np.concatenate(groups)), lows, highs, strict=True)
    return [Estimate(value=value, interval=(low, high)) for value, low, high in rows]


def means(groups: Sequence[Floats]) -> list[Estimate]:
    """Of each column."""
    return bootstrapped(groups, lambda rows: rows.mean(0))
