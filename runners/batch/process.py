"""A worker in a fresh Python process, with a watchdog.

It is started as a new program, not through `multiprocessing`, which would run the user's script again in every worker
and cannot set the thread counts before numpy loads.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from flyproof.runners.agent_calls import warm_up_deadline
from flyproof.runners.batch import worker
from flyproof.runners.batch.jobs import Call, Fault, Froze, Job, Reply, WorkerConfig

GRACE = 5.0  # s past the deadline for `fly` to give up on a call by itself, before its process is taken for frozen
SILENCE = 900.0  # s without a sign of life from a worker that is loading, simulating or filming
TICK = 0.5  # s between looks at a worker
STOP_WAIT = 3.0  # s for a worker to release its simulator before it is killed

_ONE_THREAD = dict.fromkeys(
    [
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
        "RAYON_NUM_THREADS",
    ],
    "1",
)
# Or glibc gives each image's memory back to the kernel, and pays for its pages again at the next frame.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {worker.__name__} import serve; serve()"


class ProcessWorker:
    """On Linux the process dies with the thread that made it, so make it on the thread that uses it."""

    def __init__(self, slot: int, config: WorkerConfig | None = None, agent: bytes = b"") -> None:
        """With no `config` and pickled `agent`, it takes only `Call`s."""
        self._deadline = config.deadline if config else 0.0
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_KEEP_MEMORY | os.environ | _ONE_THREAD,
            process_group=0,  # or Ctrl-Z would suspend it in mid-call, and the agent would miss its deadline
        )
        self._unsent = pickle.dumps((config, agent, slot))
        self._replies: queue.SimpleQueue[Reply | None] = queue.SimpleQueue()
        self._calls = self._returns = 0
        self._scored_calls = 0  # of this job; a warm-up or a replay comes before them
        self._group_ended = False
        threading.Thread(target=self._listen, name=f"flyproof-listener-{slot}", daemon=True).start()

    def wait_until_ready(self) -> None:
        """It can be given a job while it starts."""

    def do(self, job: Job) -> Reply:
        """See `Worker`."""
        assert self._process.stdin is not None
        self._calls = self._returns = self._scored_calls = 0
        message, self._unsent = self._unsent + pickle.dumps(job), b""
        with suppress(OSError, ValueError):  # it is dead or stopped, which the wait below reports
            self._process.stdin.write(message)
            self._process.stdin.flush()
        # Ticks are counted, not read off a clock, so that time spent suspended is held against nobody.
        seen, quiet = (0, 0), 0.0
        while self._process.poll() is None:
            with suppress(queue.Empty):
                if (reply := self._replies.get(timeout=TICK)) is None:
                    break
                return reply
            calls, returns = self._calls, self._returns
            quiet = quiet + TICK if (calls, returns) == seen else 0.0
            seen = calls, returns
            if calls > returns and self._scored_calls and quiet > self._deadline + GRACE:
                self._process.kill()
                return Froze(self._scored_calls)
            if calls > returns and quiet > warm_up_deadline(self._deadline) + GRACE:
                self._process.kill()
                return Fault("worker hung", "the agent froze its whole process before it was scored", spent=True)
            if calls == returns and quiet > SILENCE and not isinstance(job, Call):
                return Fault("worker hung", f"the worker gave no sign of life for {SILENCE:g} s", spent=True)
        return Fault("worker died", f"the worker {_fate(self._wait())}", spent=True)

    def stop(self) -> None:
        """See `Worker`."""
        assert self._process.stdin is not None
        self._process.terminate()
        self._wait()
        ended, self._group_ended = self._group_ended, True
        if hasattr(os, "killpg") and not ended:  # whatever the agent started and the worker could not end
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(OSError):
            self._process.stdin.close()

    def _wait(self) -> int:
        try:
            return self._process.wait(STOP_WAIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            return self._process.wait()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as answers, suppress(EOFError, pickle.UnpicklingError):
            while tag := answers.read(1):
                if tag in (worker.CALLING, worker.CALLING_UNSCORED):
                    self._scored_calls += tag == worker.CALLING
                    self._calls += 1
                elif tag == worker.RETURNED:
                    self._returns += 1
                elif tag == worker.REPLY:
                    self._replies.put(pickle.load(answers))
        self._replies.put(None)


def _fate(code: int) -> str:
    if code >= 0:
        return f"exited with code {code}"
    hint = ", perhaps for lack of memory" if -code == signal.SIGKILL else ""
    return f"was ended by signal {-code} ({signal.strsignal(-code)}){hint}"
