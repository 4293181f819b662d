"""Sharing jobs among workers that may die."""

import itertools
import logging
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Self

from flyproof.core.escaping import one_line
from flyproof.runners.batch.backlog import Attempt, Backlog
from flyproof.runners.batch.jobs import (
    HALTED,
    Advance,
    Advanced,
    Compute,
    Fault,
    Files,
    Fly,
    Froze,
    Job,
    Replay,
    Reply,
    Worker,
)

ATTEMPTS = 3
PAUSE = 0.5  # s after a lost connection or simulator, times the number of the attempt
SPLIT = 4  # a batch that fails is flown again in so many smaller ones

_log = logging.getLogger("flyproof")


class WorkerPool:
    """A thread for each worker feeds it from one queue, and replaces it when it is spent."""

    def __init__(self, start_worker: Callable[[int], Worker], size: int) -> None:
        self.size = size
        self._start_worker = start_worker
        self._waiting = Backlog()
        self._has_split = False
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
        self._waiting.close()
        for thread in self._threads:
            thread.join(timeout=5.0)

    def work(
        self, jobs: Iterable[Job], batch: int = 1, is_wanted: Callable[[], bool] = lambda: True
    ) -> Iterator[tuple[Job, Reply]]:
        """Each job with its final reply, as they finish. Only a few are drawn ahead, so memory stays flat.

        With `batch` above 1 the jobs are `Fly`s, and each worker keeps so many in flight. That draws many ahead, so
        those that no worker has are dropped once `is_wanted` says no.
        """
        jobs, self._waiting.batch = iter(jobs), batch
        under_way = 0
        while True:
            drawn = [Attempt(job, batch) for job in itertools.islice(jobs, 2 * self.size * batch - under_way)]
            self._waiting.put(drawn)
            under_way += len(drawn)
            if batch > 1 and not is_wanted():
                under_way -= self._waiting.clear()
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
                    self._feed(worker, slot)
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

    def _feed(self, worker: Worker, slot: int) -> None:
        """Until the worker is spent or the pool is closed."""
        while (attempts := self._waiting.take(slot)) and not self._closed.is_set():
            if self._do(worker, attempts[0]) if len(attempts) == 1 else self._fly_together(worker, attempts):
                return

    def _do(self, worker: Worker, attempt: Attempt) -> bool:
        """Returns whether the worker is spent."""
        job, reply = attempt.job, worker.do(attempt.job)
        if isinstance(reply, Froze):
            # Its flight went with it. Flying again up to that call gives the failure a record like any other.
            assert isinstance(job, Fly)
            self._waiting.put([replace(attempt, job=replace(job, froze_at=reply.call), batch=1)])
            return True
        # Only a flight is worth waiting for: a simulator that is absent from the start is reported at once.
        if (
            isinstance(reply, Fault)
            and reply.cause != HALTED
            and attempt.number < ATTEMPTS
            and (reply.spent or isinstance(job, Fly | Replay | Compute))
        ):
            if not reply.spent:
                self._closed.wait(PAUSE * attempt.number)
            self._waiting.put([Attempt(job, 1, attempt.number + 1, attempt.first_reason or reply.reason)])
        elif isinstance(reply, Fault) and attempt.first_reason not in ("", reply.reason):
            self._done.put((job, replace(reply, reason=f"{attempt.first_reason}; then {reply.reason}")))
        else:
            self._done.put((job, reply))
        return isinstance(reply, Files | Fault) and reply.spent

    def _fly_together(self, worker: Worker, joining: list[Attempt]) -> bool:
        """Refills until nothing is in flight, and returns whether the worker is spent.

        A fault may be any episode's doing, so it costs none of them an attempt. They go back for smaller batches, and
        in the end for `_do`, which alone holds a fault against an episode.
        """
        batch, numbers = joining[0].batch, itertools.count()
        flying: dict[int, Fly] = {}
        while (flying or joining) and not self._closed.is_set():
            new = {next(numbers): attempt.job for attempt in joining if isinstance(attempt.job, Fly)}
            flying |= new
            reply = worker.do(Advance(new, next(iter(flying.values())).expected))
            if isinstance(reply, Froze):
                reply = Fault("worker hung", "the agent froze its whole process", spent=True)
            ended = reply.ended if isinstance(reply, Advanced) else dict.fromkeys(flying, reply)
            smaller, again = max(1, batch // SPLIT), []
            for number, outcome in ended.items():
                if isinstance(outcome, Fault) and outcome.cause != HALTED:
                    self._announce_split(outcome.reason)
                    again.append(Attempt(flying.pop(number), smaller))
                else:
                    self._done.put((flying.pop(number), outcome))
            self._waiting.put(again)
            if isinstance(reply, Fault) and reply.spent:
                return True
            joining = self._waiting.refill(batch, len(flying)) if flying else []
        return False

    def _announce_split(self, reason: str) -> None:
        if not self._has_split and not self._closed.is_set():
            self._has_split = True
            _log.warning("Some episodes are flown again in smaller batches, after this: %s", one_line(reason))
