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

from flyproof.agents.agent import Agent, AgentUnavailableError
from flyproof.agents.sharing import SharedAgent

T = TypeVar("T")

DEADLINE = 60.0  # wall-clock seconds for one call of the agent
OWN_WORDS = 2.0  # s more for an agent that keeps the deadline itself, and can say better than we what was slow


class AgentFailedError(Exception):
    """The policy raised or missed its deadline. That fails the episode, with this message as the cause."""


class AgentCaller:
    """Runs one episode's calls on a daemon thread, which is the only kind that can be given up on."""

    def __init__(self, agent: Agent, deadline: float, on_call: Callable[[bool], None] | None = None) -> None:
        self.abandoned = False
        self.took = 0.0  # wall-clock s inside the latest call, without any wait for a turn
        self._shared = agent if isinstance(agent, SharedAgent) else None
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

    def call(self, function: Callable[[], T]) -> T:
        future: Future[T] = Future()
        turn: AbstractContextManager[None] = self._shared.turn() if self._shared else nullcontext()
        with turn:
            self._on_call(True)
            self._jobs.put((future, function))
            wait([future], self._deadline + (OWN_WORDS if self._shared else 0.0))
            self._on_call(False)
        if not future.done():
            self.abandoned = True
            raise AgentFailedError(f"no answer within its deadline of {self._deadline:g} s")
        error = future.exception()
        if isinstance(error, AgentUnavailableError):
            raise error
        if error is not None:
            raise AgentFailedError(f"{type(error).__name__}: {error}{_where(error)}") from error
        return future.result()

    def _serve(self) -> None:
        for future, function in iter(self._jobs.get, None):
            began = time.perf_counter()
            try:
                result = function()
            except BaseException as error:  # a policy's sys.exit() is its own failure too
                future.set_exception(error)
            else:
                self.took = time.perf_counter() - began
                future.set_result(result)


def _where(error: BaseException) -> str:
    """The agent's own line: the deepest in the file that was called. Without its folder, since runs are shared."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" (in {own[-1].name}, {Path(own[-1].filename).name}:{own[-1].lineno})" if own else ""
