"""Calling a policy that may raise or hang."""

import queue
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from flyproof.agents import batching
from flyproof.agents.agent import Agent, AgentUnavailableError, DeadlineError, SharedAgent
from flyproof.agents.metering import HaltedError, MeteredAgent
from flyproof.agents.provenance import provenance_of
from flyproof.agents.validation import WiringError
from flyproof.core.errors import InputError

T = TypeVar("T")

DEADLINE = 60.0  # wall-clock seconds for one call of the agent
OWN_WORDS = 2.0  # s more for an agent that keeps the deadline itself, and can say better than we what was slow
HEARTBEAT = 1.0  # s between signs of life while a metered agent waits for its service


def warm_up_deadline(deadline: float) -> float:
    """Wall-clock seconds for each of a policy's first calls, in which it may load or compile its model."""
    return max(10 * deadline, 60.0)


class AgentFailedError(Exception):
    """The policy raised or missed its deadline. That fails the episode, with this message as the cause."""


class AgentCaller:
    """Runs one episode's calls on a daemon thread, which is the only kind that can be given up on."""

    def __init__(self, agent: Agent, deadline: float, on_call: Callable[[bool], None] | None = None) -> None:
        self.abandoned = False
        self.late = False  # a call missed its deadline
        self.miswired = False  # a server's reply had the wrong shape
        self.secrets = provenance_of(agent).secrets
        self.took = 0.0  # wall-clock s inside the latest call, without any wait for a turn
        self._shared = agent if isinstance(agent, SharedAgent) else None
        self._metered = agent if isinstance(agent, MeteredAgent) else None
        if self._metered:
            self._metered.timeout = deadline
        self._deadline = deadline
        self._on_call = on_call or (lambda inside: None)
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()

    @contextmanager
    def episode(self) -> Iterator[None]:
        """Calls are made inside this."""
        with self._shared.seat(self._deadline) if self._shared else nullcontext():
            threading.Thread(target=self._serve, name="agent", daemon=True).start()
            try:
                yield
            finally:
                self._jobs.put(None)

    def call(self, function: Callable[[], T], *, may_refuse: bool = False) -> T:
        """If it `may_refuse`, an `InputError` is the user's mistake and not the agent's, and is raised as it is."""
        future: Future[T] = Future()
        turn: AbstractContextManager[None] = self._shared.turn() if self._shared else nullcontext()
        with turn:
            self._on_call(True)
            self._jobs.put((future, function))
            while self._metered and not wait([future], HEARTBEAT).done:
                self._on_call(False)
                self._on_call(True)
            wait([future], self._deadline + (OWN_WORDS if self._shared else 0.0))
            self._on_call(False)
        if not future.done():
            self.abandoned = self.late = True
            raise AgentFailedError(f"no answer within its deadline of {self._deadline:g} s")
        error = future.exception()
        if isinstance(error, AgentUnavailableError):
            kind = HaltedError if isinstance(error, HaltedError) else AgentUnavailableError
            raise kind(self.secrets.hide_in_error(str(error))) from None
        if may_refuse and isinstance(error, InputError):
            raise InputError(self.secrets.hide_in_error(str(error))) from None
        if error is not None:
            self.late, self.miswired = isinstance(error, DeadlineError), isinstance(error, WiringError)
            said = self.secrets.hide_in_error(str(error))
            if (
                self._shared or self._metered
            ):  # the line would be our client's, and its words already say what the server did
                raise AgentFailedError(said or type(error).__name__) from None
            raise AgentFailedError(f"{type(error).__name__}: {said}{_where(error)}") from None
        return future.result()

    def _serve(self) -> None:
        for future, function in iter(self._jobs.get, None):
            began = time.perf_counter()
            try:
                result = function()
            except BaseException as error:  # a policy's sys.exit() is its own failure too
                future.set_exception(error)
            else:
                self.took = self._metered.took if self._metered else time.perf_counter() - began
                future.set_result(result)


def _where(error: BaseException) -> str:
    """The agent's own line: the deepest in the file that was called. Without its folder, since runs are shared."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if frame.filename != batching.__file__]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" (in {own[-1].name}, {Path(own[-1].filename).name}:{own[-1].lineno})" if own else ""
