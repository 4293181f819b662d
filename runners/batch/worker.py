"""The program that a worker process runs. It reads pickled jobs from standard input and answers on standard output.

Each answer is one tag byte; `REPLY` is followed by a pickle. Both ends are Flyproof's own processes on one machine.
"""

import ctypes
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from flyproof.runners.children import ending_children

if TYPE_CHECKING:
    from flyproof.agents.agent import Agent

CALLING, CALLING_UNSCORED, RETURNED, REPLY = b"(", b"[", b")", b"="
GUARD_PERIOD = 0.2  # s between looks at whether the worker lives
_PR_SET_PDEATHSIG = 1


class _Stopped(BaseException):
    """Not `SystemExit`, which is what an agent's own `sys.exit` raises, and is reported as its fault."""


def serve() -> None:
    """Do jobs until the parent hangs up, asks us to stop, or dies."""
    if sys.platform == "linux":  # elsewhere a dead parent is noticed at the next read or write
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "fork") and os.getpgrp() == os.getpid():
        _guard_group()
    signal.signal(signal.SIGTERM, _stop)
    jobs, answers = _take_standard_streams()
    with suppress(_Stopped), ending_children(), suppress(EOFError, BrokenPipeError, pickle.UnpicklingError, _Stopped):
        _serve(jobs, answers)
    sys.stdout.flush()
    os._exit(0)  # a normal exit would wait for any thread that the agent left running


def _stop(number: int, frame: object) -> None:
    # Once only, so that the clearing up is not cut short. A handler, since SIG_IGN would be inherited by children.
    signal.signal(signal.SIGTERM, lambda number, frame: None)
    raise _Stopped


def _guard_group() -> None:
    """Fork a process that kills our group once we are gone, since a killed worker cannot end the agent's children."""
    worker = os.getpid()
    if os.fork() == 0:
        os.closerange(0, 3)
        while os.getppid() == worker:
            time.sleep(GUARD_PERIOD)
        os.killpg(0, signal.SIGKILL)


def _serve(jobs: BinaryIO, answers: BinaryIO) -> None:
    from flyproof.runners.batch.job_runner import JobRunner

    def send(message: bytes) -> None:
        answers.write(message)
        answers.flush()

    def on_call(inside: bool, scored: bool) -> None:
        send((CALLING if scored else CALLING_UNSCORED) if inside else RETURNED)

    config, agent, slot = pickle.load(jobs)
    runner = JobRunner(config, slot, lambda slot: _unpack(agent)(slot), on_call, Path.cwd())
    try:
        while True:
            send(REPLY + pickle.dumps(runner.do(pickle.load(jobs))))
    finally:
        runner.close()


def _unpack(agent: bytes) -> "Callable[[int], Agent]":
    # Unpacked inside a job, so that a class which cannot be imported here is reported like any other fault.
    return pickle.loads(agent)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes for ourselves: whatever a policy or a C library prints goes to standard error."""
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return jobs, answers
