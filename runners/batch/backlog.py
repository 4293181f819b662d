"""The jobs that wait for a worker."""

import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from flyproof.runners.batch.jobs import Fly, Job


@dataclass(frozen=True, eq=False)
class Attempt:
    job: Job
    batch: int = 1  # the most episodes that may be in flight with it, itself included
    number: int = 1
    first_reason: str = ""  # of the first attempt's fault: later ones often find only that the server is gone

    @property
    def scene(self) -> object:
        return self.job.key.scene_key if isinstance(self.job, Fly) else None


class Backlog:
    """A queue for each batch size. A worker draws from one of them until it has nothing in flight.

    Episodes that were moved to smaller batches wait until there are a full batch of them, or nothing else, since a
    worker has to let its batch run out before it can take them. The smallest then go first.
    """

    def __init__(self) -> None:
        self.batch = 1  # the full size
        self._queues: defaultdict[int, deque[Attempt]] = defaultdict(deque)
        self._changed = threading.Condition()
        self._closed = False
        self._scenes: dict[int, object] = {}  # by worker, that of its latest job

    def put(self, attempts: Iterable[Attempt]) -> None:
        """All at once, so that a worker finds them together."""
        with self._changed:
            for attempt in attempts:
                self._queues[attempt.batch].append(attempt)
            self._changed.notify_all()

    def take(self, slot: int) -> list[Attempt]:
        """Wait for what an idle worker should start on. Empty once the backlog is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or any(self._queues.values()))
            if self._closed:
                return []
            sizes = [size for size, waiting in self._queues.items() if waiting]
            size = min(sizes) if self._is_overdue() or self.batch not in sizes else self.batch
            return self._pop(size, size) if size > 1 else [self._pop_for(slot)]

    def refill(self, batch: int, flying: int) -> list[Attempt]:
        """What may join so many episodes in a batch of that size. It does not wait."""
        with self._changed:
            return [] if batch == self.batch and self._is_overdue() else self._pop(batch, batch - flying)

    def clear(self) -> int:
        """Drop all that wait, and say how many they were."""
        with self._changed:
            count = sum(map(len, self._queues.values()))
            self._queues.clear()
            return count

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _is_overdue(self) -> bool:
        return sum(len(waiting) for size, waiting in self._queues.items() if size < self.batch) >= self.batch

    def _pop_for(self, slot: int) -> Attempt:
        """A scene costs a fifth of a flight to make, so the other of a pair is left for the worker that has it."""
        waiting, own, held = self._queues[1], self._scenes.get(slot), self._scenes.values()
        front = islice(waiting, len(held) + 1)  # each worker has left at most one there
        attempt = min(front, key=lambda one: 0 if one.scene is None or one.scene == own else 1 + (one.scene in held))
        waiting.remove(attempt)
        self._scenes[slot] = attempt.scene
        return attempt

    def _pop(self, size: int, most: int) -> list[Attempt]:
        waiting = self._queues[size]
        return [waiting.popleft() for _ in range(min(most, len(waiting)))]
