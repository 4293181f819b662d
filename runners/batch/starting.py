"""Starting the workers of a run or a search, and recording what they loaded."""

import logging
import platform
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import metadata
from pathlib import Path

from flyproof.agents.metering import Ledger
from flyproof.agents.registry import agent_capacity
from flyproof.core.errors import InputError
from flyproof.envs.backends import choose_backend
from flyproof.runners.agent_calls import DEADLINE
from flyproof.runners.batch.jobs import (
    HALTED,
    Describe,
    Described,
    Fault,
    Refused,
    Worker,
    WorkerConfig,
)
from flyproof.runners.batch.packing import AgentSource, agent_maker, pack_agent
from flyproof.runners.batch.planning import RunPlan, episode_settings, spread
from flyproof.runners.batch.pool import WorkerPool
from flyproof.runners.batch.process import ProcessWorker
from flyproof.runners.options import ExecutionOptions, RunArguments, usable_cores
from flyproof.runners.records import Fingerprints, RunInfo

_PACKAGES = ("flyproof", "numpy", "scipy", "numba", "pybullet", "pybullet-arm64", "onnxruntime", "torch")
_WARM_UP_EPISODES = 10  # tried, or one of each scenario, before a policy is taken to give no valid plan at all
_log = logging.getLogger("flyproof")


def worker_config(arguments: RunArguments, plan: RunPlan, ledger: Ledger | None) -> WorkerConfig:
    warm_up, saved = spread(plan.keys, _WARM_UP_EPISODES), {}
    for key in warm_up if plan.saved else ():
        try:
            saved[key.id] = plan.saved[key.id]()
        except InputError:  # a damaged record costs only its own episode
            if not saved and key is warm_up[-1]:
                raise
    warm_up = tuple(key for key in warm_up if key.id in saved or not plan.saved)
    backend, deadline = choose_backend(arguments.backend), arguments.deadline or DEADLINE
    return WorkerConfig(
        arguments, plan.scenarios, plan.vehicle, backend, deadline, warm_up, saved, plan.sensors, plan.own_tasks, ledger
    )


def choose_engine(
    agent: AgentSource, config: WorkerConfig, execution: ExecutionOptions, stack: ExitStack
) -> tuple[Callable[[int], Worker], int]:
    """How to start a worker, and how many to start."""
    capacity = agent_capacity(agent, execution.batch or 1) if isinstance(agent, str) else None
    if execution.workers == 0:
        from flyproof.runners.batch.inline import InlineWorker

        home = Path.cwd()
        return lambda slot: InlineWorker(config, agent_maker(agent), home), 1
    packed = pack_agent(agent)
    start: Callable[[int], Worker]
    if execution.ray:
        from flyproof.runners.batch.cluster import RayWorker, connect

        gpus = execution.gpus or 0.0
        cores = stack.enter_context(connect(execution.ray, gpus))
        start = partial(RayWorker, config, packed, gpus=gpus)
    else:
        start, cores = (lambda slot: ProcessWorker(slot, config, packed)), usable_cores()
    workers = execution.workers or min(cores, config.backend.options.capacity or cores)
    if capacity is not None and workers > capacity:  # the rest could only wait, and other machines share no queue
        if execution.workers:
            _log.warning("Starting %d of %d workers: see episodes_at_once in the agent's file.", capacity, workers)
        workers = capacity
    config.backend.check_workers(workers)
    return start, workers


def share_of(execution: ExecutionOptions) -> slice:
    """Every Nth episode, so that shards take equally long whatever the order of a suite."""
    index, count = execution.shard or (1, 1)
    return slice(index - 1, None, count)


def describe_workers(pool: WorkerPool, batch: int = 1) -> Described:
    """One request for each worker, so that they all load at once."""
    replies = []
    for _, reply in pool.work([Describe(batch)] * pool.size):
        if isinstance(reply, Refused):
            raise InputError(reply.reason)
        replies.append(reply)
    for reply in replies:
        if isinstance(reply, Described):
            return reply
    assert isinstance(replies[0], Fault)
    cause = "" if replies[0].cause == HALTED else f" ({replies[0].cause})"
    raise InputError(f"The run could not start{cause}: {replies[0].reason}")


def run_info(config: WorkerConfig, execution: ExecutionOptions, plan: RunPlan, described: Described) -> RunInfo:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    files = {"files": described.files} if described.files else {}
    return RunInfo(
        arguments=config.arguments,
        agent=described.agent.model_copy(update={"details": described.agent.details | files}),
        backend=config.backend.name,
        fingerprints=Fingerprints(
            suite=plan.fingerprint,
            checks=described.checks,
            simulator=described.simulator,
            weights=described.weights,
        ),
        versions=versions,
        limits=plan.limits,
        suite_version=plan.suite_version,
        episode_settings=episode_settings(plan, config.arguments.instruction),
        shard=execution.shard,
        episodes=plan.keys[share_of(execution)],
        saved=bool(plan.saved),
    )


@contextmanager
def handling_signals(handler: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    """Treat Ctrl-C and SIGTERM alike for a while. Only the main thread may, and only it receives them."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = [signal.signal(number, handler) for number in numbers]
    try:
        yield
    finally:
        for number, previous in zip(numbers, before, strict=True):
            signal.signal(number, previous or signal.SIG_DFL)
