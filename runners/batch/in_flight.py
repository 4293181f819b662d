"""Several episodes in flight in one worker.

Each is an ordinary `rollout` on a thread of its own, with a simulator of its own. Only the thread that holds the baton
runs, and it lets go only to wait for the policy. So no simulator, executor or check has to be thread-safe, and a policy
in this process never competes with them for the interpreter.
"""

import copy
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from flyproof.agents.agent import Agent, AgentCard, SharedAgent
from flyproof.agents.batching import EpisodeAdapter, answer_batch, takes_batches
from flyproof.agents.context import BatchObservation
from flyproof.agents.metering import MeteredAgent
from flyproof.agents.plans import Plan
from flyproof.envs.backend import Backend, BackendError
from flyproof.runners.agent_calls import HEARTBEAT, AgentCaller, AgentFailedError

T = TypeVar("T")
Result = TypeVar("Result")


class Equipment(NamedTuple):
    """What one episode is flown with."""

    agent: Agent
    backend: Backend
    caller: AgentCaller | None = None


class _Question(NamedTuple):
    observation: BatchObservation
    plan: Future[Plan]


class _ClosedError(Exception):
    """Nobody waits for this episode any more."""


def can_fly_several(agent: Agent) -> bool:
    return takes_batches(agent) or isinstance(agent, SharedAgent | MeteredAgent)


class InFlight(Generic[T]):
    """An agent that takes batches is called once every episode waits for it. A server is asked by each as it is ready.

    `on_call` hears True before and False after each call in this process, and as a sign of life while servers think.
    """

    def __init__(
        self,
        agent: Agent,
        card: AgentCard,
        deadline: float,
        on_call: Callable[[bool], None],
        make_backend: Callable[[], Backend],
    ) -> None:
        self._agent, self._card, self._deadline, self._on_call = agent, card, deadline, on_call
        self._make_backend = make_backend
        self._in_process = takes_batches(agent)
        self._held = ExitStack()
        self.caller = AgentCaller(agent, deadline, on_call)  # of an agent in this process
        if self._in_process:
            self._held.enter_context(self.caller.episode())
        self.batch_took = 0.0  # wall-clock s inside the latest `act_batch`
        self._baton = threading.Lock()
        self._events: queue.SimpleQueue[tuple[int, _Question | Future[T]]] = queue.SimpleQueue()
        self._questions: dict[int, _Question] = {}
        self._idle: list[Backend] = []
        self._closed = False
        self.count = 0  # of episodes that `advance` has yet to return

    def start(self, number: int, fly: Callable[[Equipment], T]) -> None:
        """`number` names the episode in what `advance` returns."""
        self.count += 1
        threading.Thread(target=self._fly, args=(number, fly), name=f"episode-{number}", daemon=True).start()

    def advance(self) -> dict[int, Future[T]]:
        """Fly until one or more have ended, and give what `fly` returned or raised for each."""
        ended: dict[int, Future[T]] = {}
        while True:
            all_wait = len(self._questions) == self.count
            if ended and (all_wait or not self._in_process):
                return ended
            if all_wait:
                self._answer()
            number, event = self._next_event()
            if isinstance(event, _Question):
                self._questions[number] = event
            else:
                ended[number] = event
                self.count -= 1

    def close(self) -> None:
        """Episodes in flight end at their next call, and leave nothing."""
        self._closed = True
        if self._baton.acquire(timeout=HEARTBEAT):
            self._baton.release()
        while not self._events.empty():
            number, event = self._events.get()
            if isinstance(event, _Question):
                self._questions[number] = event
        while self._questions:
            with suppress(InvalidStateError):  # a signal came while the answers were being handed out
                self._questions.popitem()[1].plan.set_exception(_ClosedError())
        while self._idle:
            _close(self._idle.pop())
        self._held.close()

    def _next_event(self) -> tuple[int, _Question | Future[T]]:
        while True:
            with suppress(queue.Empty):
                return self._events.get(timeout=HEARTBEAT)
            if self._baton.acquire(timeout=HEARTBEAT):  # an episode that keeps it may have hung
                try:
                    self._on_call(True)
                    self._on_call(False)
                finally:
                    self._baton.release()

    def _answer(self) -> None:
        asked = [self._questions[number] for number in sorted(self._questions)]
        try:
            with self._baton:
                plans = self._call(partial(answer_batch, self._agent, [each.observation for each in asked]))
        except AgentFailedError as error:
            for question in asked:
                question.plan.set_exception(AgentFailedError(str(error)))
        else:
            self.batch_took = self.caller.took
            for question, plan in zip(asked, plans, strict=True):
                question.plan.set_result(plan)
        self._questions.clear()

    def _call(self, function: Callable[[], Result]) -> Result:
        if self._closed:
            raise _ClosedError
        if self.caller.abandoned:
            raise AgentFailedError(f"an earlier call is still running, past its deadline of {self._deadline:g} s")
        return self.caller.call(function)

    def _fly(self, number: int, fly: Callable[[Equipment], T]) -> None:
        outcome: Future[T] = Future()
        with self._baton:
            backend, is_sound = None, False
            try:
                if self._closed:
                    raise _ClosedError
                backend = self._idle.pop() if self._idle else self._make_backend()
                outcome.set_result(fly(self._equip(number, backend)))
                is_sound = True
            except BaseException as error:  # or `advance` would wait for ever
                outcome.set_exception(error)
            self._events.put((number, outcome))
            if backend is not None and is_sound and not self._closed:
                self._idle.append(backend)
            elif backend is not None:
                _close(backend)

    def _equip(self, number: int, backend: Backend) -> Equipment:
        if self._in_process:
            adapter = EpisodeAdapter(self._agent, self._card, self._call, partial(self._ask, number))
            return Equipment(adapter, backend, _DirectCaller(adapter, self._deadline))
        client = copy.copy(self._agent)
        return Equipment(client, backend, _ServerCaller(client, self._deadline, self._waiting))

    def _ask(self, number: int, observation: BatchObservation) -> Plan:
        if self._closed:
            raise _ClosedError
        question = _Question(observation, Future())
        self._events.put((number, question))
        with self._waiting():
            wait([question.plan])
        return question.plan.result()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._baton.release()
        try:
            yield
        finally:
            self._baton.acquire()
        if self._closed:
            raise _ClosedError


class _DirectCaller(AgentCaller):
    """For an adapter, whose wait for the other episodes is no part of any deadline."""

    @contextmanager
    def episode(self) -> Iterator[None]:
        yield

    def call(self, function: Callable[[], T], *, may_refuse: bool = False) -> T:
        return function()


class _ServerCaller(AgentCaller):
    """Lets the other episodes fly while this one waits for its server."""

    def __init__(self, agent: Agent, deadline: float, waiting: Callable[[], AbstractContextManager[None]]) -> None:
        super().__init__(agent, deadline)
        self._waiting = waiting

    @contextmanager
    def episode(self) -> Iterator[None]:
        with ExitStack() as seated:
            with self._waiting():
                seated.enter_context(super().episode())
            yield

    def call(self, function: Callable[[], T], *, may_refuse: bool = False) -> T:
        with self._waiting():
            return super().call(function, may_refuse=may_refuse)


def _close(backend: Backend) -> None:
    with suppress(BackendError):
        backend.close()
