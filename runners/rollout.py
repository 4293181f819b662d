"""The rollout loop: agent, executor and simulator on one simulated clock."""

import copy
import logging
import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.agent import Agent, AgentCard, policy_seed, read_card
from flyproof.agents.batching import EpisodeAdapter, one_at_a_time
from flyproof.agents.executors import EXECUTORS
from flyproof.agents.executors.base import TIME_SLACK, Executor, Request
from flyproof.agents.metering import Exchange, MeteredAgent
from flyproof.agents.plans import Decline, Stop
from flyproof.agents.secrets import Secrets
from flyproof.agents.tensors import plain_notes
from flyproof.agents.trajectory import anchor
from flyproof.agents.validation import plan_fault, wiring_fault
from flyproof.core.frames import Floats, Pose, turned
from flyproof.envs.backend import Backend
from flyproof.envs.observation import Observation
from flyproof.envs.simulation import Setpoint, Simulation
from flyproof.runners.agent_calls import DEADLINE, AgentCaller, AgentFailedError
from flyproof.runners.answers import FAILURE, WIDTH, outline
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.reference import CONTROL_DT

Latency = float | Literal["measured"]
Ablation = Literal["vision", "language"]

MAX_REASON = 500  # characters kept of why a policy declined
PATH_POINTS = 12  # kept of each plan in the record

_log = logging.getLogger("flyproof")


@dataclass(frozen=True, eq=False)
class Rollout:
    """What one flight leaves."""

    flight: Flight
    plans: list[dict[str, Any]]  # the rows of plans.jsonl
    execution: dict[str, float]  # counts of requests by fate, update latency and the share of time spent waiting
    views: list[tuple[float, NDArray[np.uint8]]]  # timed pictures from a simulator whose camera is its own
    abandoned: bool  # the agent is still inside a call that missed its deadline: do not use it again
    late: bool = False  # it ended at a call that missed its deadline
    miswired: bool = False  # it ended at an answer of the wrong type or shape, and must not be scored
    answers: Floats = field(default_factory=lambda: np.zeros((0, WIDTH)))  # an `outline` for each call
    exchanges: tuple[Exchange, ...] = ()  # with a model behind a chat API


def rollout(
    episode: Episode,
    agent: Agent,
    backend: Backend,
    *,
    card: AgentCard | None = None,
    executor: str | None = None,
    latency: Latency | None = None,
    ablate: Ablation | None = None,
    deadline: float = DEADLINE,
    on_call: Callable[[bool], None] | None = None,
    replay: Sequence[float] = (),
    on_answer: Callable[[Observation, object], None] | None = None,
    calls: int | None = None,
    caller: AgentCaller | None = None,
) -> Rollout:
    """Fly an episode to its end. The executor and latency default to what the agent's card declares.

    An agent that raises, hangs or returns a bad plan ends the flight with that cause. `AgentUnavailableError` and
    `BackendError` are not the policy's doing, and pass through. `on_call` hears True before and False after each call.
    With measured latency, the first calls are charged the times in `replay`, as an earlier flight's plans give them.
    `on_answer` hears each observation with what the agent made of it, valid or not. `calls` cuts the flight short after
    so many. Whoever flies an agent more than once gives the `card` that it had when it was made. A `caller` makes
    the agent's calls its own way, in place of `deadline` and `on_call`.
    """
    card = card or read_card(agent)
    latency = card.latency if latency is None else latency
    expected = card.latency if latency == "measured" else latency
    make_executor = partial(EXECUTORS.load(executor or card.executor), expected, episode.vehicle)
    agent = one_at_a_time(agent, card)
    caller = caller or AgentCaller(agent, deadline, on_call)
    replayed = iter(replay)

    def ask(observation: Observation) -> tuple[object, float]:
        # A copy, since a policy may scale its inputs in place. Protocol 5 would keep an array read-only.
        answer = caller.call(partial(agent.act, pickle.loads(pickle.dumps(observation, protocol=4))))
        if on_answer is not None:
            on_answer(observation, answer)
        return answer, next(replayed, round(caller.took, 4)) if latency == "measured" else latency

    with caller.episode():  # first, since another simulator's clock may run while we wait for a server
        simulation = Simulation(episode, backend)
        loop = _Loop(simulation, card, ask, make_executor, ablate, caller.secrets)
        try:
            caller.call(partial(agent.reset, policy_seed(episode)))
            if card.sees_truth:
                caller.call(partial(agent.reveal, episode, simulation.pose), may_refuse=True)
            simulation.run(loop.setpoints(calls))
        except AgentFailedError as error:
            simulation.end(Ending.AGENT_ERROR, str(error))
            loop.answers += [] if caller.late else [FAILURE]
        finally:
            _end_episode(agent, caller)
    flight = simulation.flight()
    plans = [_plan_row(request, pose, loop.latencies.get(request)) for request, pose in loop.requests]
    return Rollout(
        flight,
        plans,
        _execution([request for request, _ in loop.requests], flight),
        simulation.views,
        caller.abandoned,
        late=caller.late,
        miswired=caller.miswired or loop.miswired,
        answers=np.reshape(loop.answers, (-1, WIDTH)),
        exchanges=tuple(agent.exchanges) if isinstance(agent, MeteredAgent) else (),
    )


def _end_episode(agent: Agent, caller: AgentCaller) -> None:
    if isinstance(agent, EpisodeAdapter) and not caller.abandoned:
        try:
            caller.call(agent.end)
        except AgentFailedError as error:
            _log.warning("end_episode failed, which changes no verdict: %s", error)


class _Loop:
    def __init__(
        self,
        simulation: Simulation,
        card: AgentCard,
        ask: Callable[[Observation], tuple[Any, float]],
        make_executor: Callable[[], Executor],
        ablate: Ablation | None,
        secrets: Secrets,
    ) -> None:
        self.answers: list[Floats] = []
        self.miswired = False
        self._secrets = secrets
        self.requests: list[tuple[Request, Pose]] = []  # each with the true pose at its capture
        self.latencies: dict[Request, float] = {}  # as charged
        self._simulation, self._card, self._ask_agent, self._ablate = simulation, card, ask, ablate
        self._make_executor, self._executor, self._sensors = make_executor, make_executor(), card.request
        self._answer: tuple[Request, float] | None = None  # and when it will be ready; one is worked on at a time
        self._next_call = 0.0
        self._changes_heard = 0  # of the instruction, by the latest call
        self._stopped = False  # it has said Stop, and the instruction has yet to change

    def setpoints(self, calls: int | None) -> Iterator[Setpoint]:
        """One for each control period, until the flight ends or that many calls have been answered."""
        simulation = self._simulation
        while len(self.answers) != calls:
            self._deliver()
            if self._is_time_to_ask():
                self._ask()
                self._deliver()
            if simulation.ending is not None:
                return
            if self._stopped and simulation.changes_made == self._changes_heard:
                yield Setpoint()
            else:
                yield self._executor.setpoint(simulation.time, simulation.odometry())
        simulation.end(Ending.TIME_LIMIT)

    def _is_time_to_ask(self) -> bool:
        """New words are put to the policy at once, however much of its last plan the executor has left to fly."""
        simulation = self._simulation
        if simulation.ending is not None or self._answer is not None or simulation.time < self._next_call - TIME_SLACK:
            return False
        if simulation.changes_made > self._changes_heard:
            return True
        return not self._stopped and self._executor.wants_plan(simulation.time, simulation.odometry())

    def _ask(self) -> None:
        card = self._card
        request = Request(_ablated(self._simulation.read(self._sensors), self._ablate))
        self._changes_heard, self._stopped = self._simulation.changes_made, False
        self.requests.append((request, self._simulation.pose()))
        self._executor.launch(request)
        # Counted from when the call was due, so that 4 Hz stays 4 Hz on a 10 Hz clock.
        on_time = request.capture < self._next_call + CONTROL_DT - TIME_SLACK
        self._next_call = (self._next_call if on_time else request.capture) + 1 / card.rate
        plan, latency = self._ask_agent(request.observation)
        self.latencies[request] = latency
        if fault := plan_fault(plan, card, request.observation.odometry):
            fault, self.miswired = self._secrets.hide_in_error(fault), wiring_fault(plan) is not None
            self.answers.append(FAILURE)
            request.status = f"rejected: {fault}"
            self._simulation.end(Ending.INVALID_PLAN, fault)
            return
        notes = self._secrets.hide_within(plain_notes(plan.notes))
        request.plan = copy.deepcopy(replace(plan, notes=notes))  # it may reuse its output buffer
        self.answers.append(outline(plan, request.observation.odometry))
        self._answer = (request, request.capture + latency)

    def _deliver(self) -> None:
        now = self._simulation.time
        if self._answer is None or now < self._answer[1] - TIME_SLACK:
            return
        request, ready = self._answer
        request.ready, self._answer = ready, None
        if isinstance(request.plan, Stop):
            request.mark_flown(now)
            self._stop(request.plan)
        else:
            self._executor.receive(request, now, self._simulation.odometry())
        # Or a long flight fills memory.
        request.observation = replace(request.observation, image=None, depth=None, cameras={}, history=(), truth=None)

    def _stop(self, plan: Stop) -> None:
        if isinstance(plan, Decline):
            self._simulation.end(Ending.DECLINED, self._secrets.hide_in_error(plan.reason)[:MAX_REASON])
        elif self._changes_heard == len(self._simulation.episode.changes):
            self._simulation.end(Ending.STOPPED)
        else:  # it has done what it was told, and cannot know that more is to come
            self._executor, self._stopped = self._make_executor(), True


def _ablated(observation: Observation, ablate: Ablation | None) -> Observation:
    if ablate is None:
        return observation
    if ablate == "language":
        observation = replace(observation, instruction="")
    else:
        observation = observation.with_images(np.zeros_like, lambda depth: np.full_like(depth, np.inf))
        if truth := observation.truth:
            ids = {name: np.full_like(each, -1) for name, each in truth.ids.items()}
            observation = replace(observation, truth=truth._replace(ids=ids))
    return replace(observation, history=tuple(_ablated(earlier, ablate) for earlier in observation.history))


def _plan_row(request: Request, pose: Pose, latency: float | None) -> dict[str, Any]:
    """The plan's path is drawn from where the vehicle really was, however far its odometry had drifted."""
    plan, odometry = request.plan, request.observation.odometry
    path = []
    if plan is not None and not isinstance(plan, Stop):
        states = anchor(plan, odometry).states
        kept = states[np.linspace(0, len(states) - 1, min(PATH_POINTS, len(states))).round().astype(int), :3]
        offsets = turned((kept - odometry.position).T, pose.yaw - odometry.yaw).T
        path = (offsets + pose[:3]).round(3).tolist()
    times = {"capture": request.capture, "ready": request.ready, "handoff": request.handoff}
    return {
        **{name: None if value is None else round(value, 4) for name, value in times.items()},
        "latency": latency,
        "kind": "none" if plan is None else type(plan).__name__.lower(),
        "status": request.status,
        "path": path,
        "notes": {} if plan is None else dict(plan.notes),
    }


def _execution(requests: list[Request], flight: Flight) -> dict[str, float]:
    fates = Counter(request.status.partition(":")[0] for request in requests)
    figures: dict[str, float] = {fate: fates[fate] for fate in ("flown", "rejected", "missed", "unfinished")}
    handoffs = [(request.handoff, request.capture) for request in requests if request.handoff is not None]
    if handoffs and flight.waiting is not None:
        figures["update_latency"] = round(float(np.mean([handoff - capture for handoff, capture in handoffs])), 4)
        waiting = flight.waiting[flight.time > min(handoffs)[0] + TIME_SLACK]
        figures["waiting_share"] = round(float(waiting.mean()), 4) if len(waiting) else 0.0
    return figures
