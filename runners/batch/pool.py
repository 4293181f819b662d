"""Sharing jobs among workers that may die."""

import itertools
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from flyproof.runners.batch.jobs import HALTED, Compute, Fault, Files, Fly, Froze, Job, Replay, Reply, Worker

ATTEMPTS = 3
PAUSE = 0.5  # s after a lost connection or simulator, times the number of the attempt


@dataclass(frozen=True)
class _Attempt:
    job: Job
    number: int = 1
    first_reason: str = ""  # of the first attempt's fault: later ones often find only that the server is gone


class WorkerPool:
    """A thread for each worker feeds it from one queue, and replaces it when it is spent."""

    def __init__(self, start_worker: Callable[[int], Worker], size: int) -> None:
        self.size = size
        self._start_worker = start_worker
        self._waiting: queue.SimpleQueue[_Attempt | None] = queue.SimpleQueue()
        self._done: queue.SimpleQueue[tuple[Job, Reply] | BaseException] = queue.SimpleQueue()
        self._workers: dict[int, Worker] = {}
        self._closed = threading.Event()
        self._hiring = threading.Lock()
        self._threads = [threading.Thread(target=self._attend, args=(slot,), daemon=True) for slot in range(size)]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        with self._hiring:
            self._closed.set()
        # All at once, since each may take seconds.
        stoppers = [threading.Thread(target=worker.stop) for worker in self._workers.values()]
        for stopper in stoppers:
            stopper.start()
        for stopper in stoppers:
            stopper.join()
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            thread.join(timeout=5.0)

    def work(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Reply]]:
        """Each job with its final reply, as they finish. Only a few are drawn ahead, so memory stays flat."""
        jobs = iter(jobs)
        under_way = 0
        while True:
            for job in itertools.islice(jobs, 2 * self.size - under_way):
                self._waiting.put(_Attempt(job))
                under_way += 1
            if under_way == 0:
                return
            try:
                done = self._done.get(timeout=1.0)  # an endless wait is deaf to Ctrl-C on Windows
            except queue.Empty:
                continue
            if isinstance(done, BaseException):
                raise done
            under_way -= 1
            yield done

    def _attend(self, slot: int) -> None:
        try:
            while worker := self._hire(slot):
                try:
                    worker.wait_until_ready()
                    self._feed(worker)
                finally:
                    worker.stop()
        except BaseException as error:  # or `work` would wait for ever
            self._done.put(error)

    def _hire(self, slot: int) -> Worker | None:
        with self._hiring:
            if self._closed.is_set():
                return None
            self._workers[slot] = self._start_worker(slot)
            return self._workers[slot]

    def _feed(self, worker: Worker) -> None:
        """Until the worker is spent or the pool is closed."""
        while (attempt := self._waiting.get()) and not self._closed.is_set():
            job, reply = attempt.job, worker.do(attempt.job)
            if isinstance(reply, Froze):
                # Its flight went with it. Flying again up to that call gives the failure a record like any other.
                assert isinstance(job, Fly)
                self._waiting.put(replace(attempt, job=replace(job, froze_at=reply.call)))
                return
            # Only a flight is worth waiting for: a simulator that is absent from the start is reported at once.
            if (
                isinstance(reply, Fault)
                and reply.cause != HALTED
                and attempt.number < ATTEMPTS
                and (reply.spent or isinstance(job, Fly | Replay | Compute))
            ):
                if not reply.spent:
                    self._closed.wait(PAUSE * attempt.number)
                self._waiting.put(_Attempt(job, attempt.number + 1, attempt.first_reason or reply.reason))
            elif isinstance(reply, Fault) and attempt.first_reason not in ("", reply.reason):
                self._done.put((job, replace(reply, reason=f"{attempt.first_reason}; then {reply.reason}")))
            else:
                self._done.put((job, reply))
            if isinstance(reply, Files | Fault) and reply.spent:
                return
