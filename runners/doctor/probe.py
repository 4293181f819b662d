"""The agent under examination, and the two ways of questioning it."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from flyproof.agents.agent import Agent, AgentCard, read_card
from flyproof.agents.plans import Moves, Plan, Poses, Steps, Stop, Velocities
from flyproof.agents.rehearsal import ExpertStep, expert_moments, rehearse
from flyproof.agents.trajectory import Trajectory, anchor
from flyproof.agents.validation import plan_fault
from flyproof.core.frames import Floats, turned
from flyproof.envs.backend import Backend
from flyproof.envs.observation import Observation
from flyproof.runners.agent_calls import AgentCaller, AgentFailedError, warm_up_deadline
from flyproof.runners.rollout import rollout
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.vehicle import Vehicle

HORIZON = 1.0  # s of a plan that say which way it goes
_NO_LIMITS = AgentCard(max_speed=math.inf, max_yaw_rate=math.inf)


class Finding(NamedTuple):
    """One line of the diagnosis. Only "FAIL" is a fault of wiring; "warn" is something that the user should know."""

    mark: str  # "ok", "warn" or "FAIL"
    check: str
    detail: str


@dataclass(frozen=True, eq=False)
class Answer:
    """A well-formed plan, however fast, with what it answered."""

    observation: Observation
    plan: Plan

    @property
    def path(self) -> Trajectory:
        """(forward, left, up, yaw) from the vehicle at capture. A stop is a second of standing still."""
        if isinstance(self.plan, Stop):
            return Trajectory(np.array([0.0, HORIZON]), np.zeros((2, 4)))
        odometry = self.observation.odometry
        path = anchor(self.plan, odometry)
        offsets = [turned(state[:3] - odometry.position, -odometry.yaw) for state in path.states]
        return Trajectory(path.times, np.column_stack([offsets, path.states[:, 3] - odometry.yaw]))

    @property
    def rate(self) -> Floats:
        """(4,): the mean velocity and yaw rate that it starts with."""
        path = self.path
        seconds = min(path.end, HORIZON)
        if not isinstance(self.plan, Velocities):
            return path.at(seconds) / seconds
        # Not read off the path, which a yaw rate in the wrong unit winds into a knot.
        return np.diff(np.minimum(path.times, seconds)) @ np.asarray(self.plan.values, dtype=float) / seconds

    @property
    def numbers(self) -> Floats:
        """(N, 4): the rows as the policy gave them, whatever they are taken to mean."""
        if isinstance(self.plan, Velocities | Steps):
            return np.asarray(self.plan.values, dtype=float)
        return self.path.states[1:] if isinstance(self.plan, Poses | Moves) else np.zeros((1, 4))


@dataclass
class AgentProbe:
    """An agent that fails or answers nonsense raises `AgentFailedError`."""

    agent: Agent
    backend: Backend
    deadline: float
    vehicle: Vehicle = field(default_factory=Vehicle)  # with the sensors that it reads
    card: AgentCard = field(init=False)  # as it was when the agent was made

    def __post_init__(self) -> None:
        self.card = read_card(self.agent)

    def moments(self, episode: Episode, seconds: float) -> list[ExpertStep]:
        return expert_moments(replace(episode, vehicle=self.vehicle), self.backend, self.card, seconds)

    def ask(self, episode: Episode, moments: Sequence[ExpertStep], cold: bool = False) -> list[Answer]:
        """Its answers to the moments of one episode, which it does not fly. `cold` gives it the time of a warm-up."""
        caller = AgentCaller(self.agent, warm_up_deadline(self.deadline) if cold else self.deadline)
        with caller.episode():
            plans = rehearse(self.agent, self.card, episode, moments, caller.call)
        return [_answer(moment.observation, plan) for moment, plan in zip(moments, plans, strict=False)]

    def fly(self, episode: Episode, seconds: float) -> tuple[Flight, list[Answer]]:
        """With its own executor and latency, for at most that long."""
        assert episode.task.rules is not None
        rules = episode.task.rules.model_copy(update={"time_limit": seconds})
        short = replace(episode, vehicle=self.vehicle, task=episode.task.model_copy(update={"rules": rules}))
        heard: list[tuple[Observation, Any]] = []
        flight = rollout(
            short,
            self.agent,
            self.backend,
            card=self.card,
            deadline=self.deadline,
            on_answer=lambda observation, plan: heard.append((observation, copy.deepcopy(plan))),
        ).flight
        if flight.ending == Ending.AGENT_ERROR:
            raise AgentFailedError(flight.ending_detail)
        return flight, [_answer(*each) for each in heard]


def _answer(observation: Observation, plan: Any) -> Answer:
    if fault := plan_fault(plan, _NO_LIMITS, observation.odometry):
        raise AgentFailedError(f"invalid plan: {fault}")
    return Answer(observation, plan)
