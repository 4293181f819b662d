"""Workers on a Ray cluster. Each actor only looks after an ordinary worker process, so its results are the pool's."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from flyproof.core.errors import InputError, import_extra
from flyproof.runners.batch.jobs import Fault, Job, Reply, WorkerConfig
from flyproof.runners.batch.process import STOP_WAIT, ProcessWorker

ray = import_extra("ray", "ray")

CONNECT_WAIT = 5.0  # s
_log = logging.getLogger("flyproof")


@contextmanager
def connect(address: str, gpus: float = 0.0) -> Iterator[int]:
    """Join a running cluster, never starting one, and yield how many workers it has room for, with `gpus` each.

    A caller's own connection is kept.
    """
    ours = not ray.is_initialized()
    if ours:
        if address != "auto":
            _knock(address)
        try:
            ray.init(address=address, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise InputError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        cores = int(ray.cluster_resources().get("CPU", 0))
        if ray.available_resources().get("CPU", 0) < 1:  # no refusal: an autoscaler adds nodes only once work waits
            _log.warning("The Ray cluster at %s has %d cores and none free: waiting for one.", address, cores)
        if gpus and ray.available_resources().get("GPU", 0) < gpus:
            _log.warning("The Ray cluster at %s does not have %g of a GPU free: waiting for that.", address, gpus)
        nodes = (node["Resources"] for node in ray.nodes() if node["Alive"]) if gpus else ()
        yield max(1, sum(_room_on(node, gpus) for node in nodes) if gpus else cores)
    finally:
        if ours:
            ray.shutdown()


def _room_on(node: dict[str, float], gpus: float) -> int:
    """A share is of one GPU, so what is left of two does not make another."""
    count = int(node.get("GPU", 0))
    return min(int(node.get("CPU", 0)), count * int(1 / gpus) if gpus < 1 else count // int(gpus))


def _knock(address: str) -> None:
    """Ray itself keeps trying a dead address for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(f"--ray takes auto or HOST:PORT, not {address!r}.")
    try:
        socket.create_connection((host, port), CONNECT_WAIT).close()
    except OSError as error:
        raise InputError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from error


class _Keeper(ProcessWorker):
    """Ray adds to the class that it makes an actor of, so it gets one of its own."""


_Actor = ray.remote(num_cpus=1, max_concurrency=2)(_Keeper)  # a second thread, so that `stop` can cut `do` short


class RayWorker:
    """A `Worker` on whichever node has a core and `gpus` free. Its process inherits Ray's CUDA_VISIBLE_DEVICES."""

    def __init__(self, config: WorkerConfig, agent: bytes, slot: int, gpus: float = 0.0) -> None:
        self._arguments, self._gpus = (slot, config, agent), gpus
        self._actor: Any = None
        self._ready = self._stopped = False
        self._changing = threading.Lock()

    def wait_until_ready(self) -> None:
        """A node that dies before its first job costs no episode an attempt."""
        while not self._ready:
            with self._changing:
                if self._stopped:
                    return
                actor = self._actor = _Actor.options(num_gpus=self._gpus).remote(*self._arguments)
            try:
                ray.get(actor.wait_until_ready.remote())
                self._ready = True
            except ray.exceptions.RayActorError as error:
                if error.actor_init_failed:
                    raise InputError(
                        f"A Ray node could not start a worker. Does each have this Flyproof? {_last_line(error)}"
                    ) from error

    def do(self, job: Job) -> Reply:
        """See `Worker`."""
        try:
            return ray.get(self._actor.do.remote(job))
        except ray.exceptions.RayError as error:
            return Fault("worker died", f"Ray lost the worker: {_last_line(error)}", spent=True)

    def stop(self) -> None:
        """See `Worker`."""
        with self._changing:
            if not self._stopped and self._actor is not None:
                if self._ready:
                    with suppress(ray.exceptions.RayError):
                        ray.get(self._actor.stop.remote(), timeout=2 * STOP_WAIT)
                ray.kill(self._actor)
            self._stopped = True


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
