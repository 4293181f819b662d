"""A run from start to finish: plan, start the workers, fly what is missing, film, and sum up."""

import itertools
import logging
import os
import platform
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from flyproof.agents.gymnasium_policy import GymnasiumPolicy, has_predict
from flyproof.agents.registry import agent_capacity
from flyproof.core.errors import InputError
from flyproof.core.storage import write_file, write_folder
from flyproof.envs.backends import choose_backend
from flyproof.runners.agent_calls import DEADLINE
from flyproof.runners.batch.arguments import split_options
from flyproof.runners.batch.jobs import (
    UNREACHABLE,
    Describe,
    Described,
    Fault,
    Files,
    Film,
    Fly,
    Refused,
    Worker,
    WorkerConfig,
)
from flyproof.runners.batch.output import choose_videos, claim, fresh_folder, write_results, writing
from flyproof.runners.batch.packing import AgentSource, agent_maker, agent_name, pack_agent
from flyproof.runners.batch.planning import RunPlan, episode_settings, spread
from flyproof.runners.batch.pool import ATTEMPTS, WorkerPool
from flyproof.runners.batch.process import ProcessWorker
from flyproof.runners.batch.replanning import plan_episodes
from flyproof.runners.batch.resuming import require_same_policy, require_same_verdicts
from flyproof.runners.options import ExecutionOptions, RunArguments, usable_cores
from flyproof.runners.records import EpisodeKey, EpisodeResult, Fingerprints, Run, RunInfo
from flyproof.runners.records.episode import PLANS, RESULT, VIDEO, EpisodeRecord
from flyproof.runners.records.folder import DAMAGED, EPISODES

_PACKAGES = ("flyproof", "numpy", "scipy", "numba", "pybullet", "pybullet-arm64", "torch")
_GIVE_UP_AFTER = 3  # episodes in a row whose policy could not be reached
_WARM_UP_EPISODES = 10  # tried, or one of each scenario, before a policy is taken to give no valid plan at all
_log = logging.getLogger("flyproof")


class RunInterrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the run. `run` is what it had flown, which is on disk with a partial summary."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"interrupted after {len(run.results)} of {len(run.info.episodes)} episodes, in {run.path}")
        self.run = run


class Watcher:
    """Hears how a run is going. This one only warns that old results are kept."""

    def opened(self, run: Run) -> None:
        """The folder is ours, and `run` is what it held already."""

    def resumed(self, run: Run, kept: int) -> None:
        """So many of its verdicts are from before, and have been shown to be this policy's."""
        if kept == len(run.info.episodes):
            _log.warning("%s", describe_kept(run, kept))

    def began(self, activity: str, total: int) -> None:
        """Flying or filming begins."""

    def advanced(self, result: EpisodeResult | None) -> None:
        """An episode has been written, or a video (None)."""


def describe_kept(run: Run, kept: int) -> str:
    """So that an old score is never taken for a new one."""
    if kept == len(run.info.episodes):
        return f"Nothing was flown now: {run.path} was already finished. Give another --out to fly it afresh."
    return f"{kept} of these {len(run.info.episodes)} episodes were flown earlier, and kept from {run.path}."


def evaluate(agent: AgentSource, scenario: str | Path | None = None, **options: Any) -> Run:
    """Fly a policy through a scenario or a suite, judge every flight, and write a run folder.

    This is `flyproof run` as a function. A script that calls it needs no `__main__` guard.

    Args:
        agent: Anything that `--agent` takes, a subclass of `Agent`, or an instance, of which each worker gets a copy.
            A Stable-Baselines3 model, or any object with its `predict`, is flown as a `GymnasiumPolicy`.
        scenario: The name of a shipped scenario, or a scenario file. Leave it out to give `suite` or `again`.
        **options: The options of `flyproof run`, such as `suite="smoke"`, `episodes=5` or `out="runs/first"`. Give
            `disturb` as a mapping, such as `{"wind": [0, 3]}`, and `shard` as a pair.

    Returns:
        The run folder as typed records. Episodes that got no verdict raise nothing: see `Run.summary.incomplete`.

    Raises:
        InputError: An option or file is wrong, the policy is wired wrongly, or `out` holds another run.
        KeyboardInterrupt: After Ctrl-C or SIGTERM. Its `run` is what had been flown.
    """
    agent = GymnasiumPolicy(agent) if has_predict(agent) else agent
    return run_batch(agent, *split_options({"agent": agent_name(agent), "scenario": scenario, **options}), Watcher())


def run_batch(agent: AgentSource, arguments: RunArguments, execution: ExecutionOptions, watcher: Watcher) -> Run:
    """Fly whatever `execution.out` lacks of the run that `arguments` describes."""
    plan, home = plan_episodes(arguments), Path.cwd()
    config = _worker_config(arguments, plan)
    # An agent that flies in this process may change directory, and stays there until the run is over.
    with chdir(home), ExitStack() as held, ExitStack() as working:
        start_worker, size = _choose_engine(agent, config, execution, working)
        held.enter_context(_handling(signal.default_int_handler))  # after Ray, which installs a handler of its own
        share = len(plan.keys[_share(execution)])
        pool = working.enter_context(WorkerPool(start_worker, max(1, min(size, share))))
        described = _describe(pool)
        info = _info(config, execution, plan, described)
        with chdir(home):
            shown = execution.out or fresh_folder(info)
            with writing(shown):
                run = held.enter_context(claim(shown, info))
            held.callback(os.chdir, home)  # before the folder is released by its name
            require_same_verdicts(run, plan)
        path = home / shown
        kept = _check_kept(pool, replace(run, path=path), plan, described, in_python=not isinstance(agent, str))
        watcher.opened(run)
        if kept:
            watcher.resumed(run, kept)
        with writing(shown):
            try:
                _fly_missing(pool, replace(run, path=path), plan, described, watcher, home)
                with chdir(home):
                    run = write_results(shown)
                _film(pool, replace(run, path=path), execution.video, watcher)
                working.close()
                _write_report(path)
            except (KeyboardInterrupt, InputError, OSError) as error:
                with _handling(signal.SIG_IGN):
                    working.close()
                    with chdir(home):
                        run = replace(write_results(path), path=shown)
                if not isinstance(error, KeyboardInterrupt):
                    raise
                _write_report(path)
                raise RunInterrupted(run) from None
    return run


def _worker_config(arguments: RunArguments, plan: RunPlan) -> WorkerConfig:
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
        arguments, plan.scenarios, plan.vehicle, backend, deadline, warm_up, saved, plan.sensors, plan.own_tasks
    )


def _check_kept(pool: WorkerPool, run: Run, plan: RunPlan, described: Described, in_python: bool) -> int:
    """How many verdicts the folder holds. They are refused unless they are this policy's."""
    judged = {result.id for result in run.results if result.outcome != "error"}
    if judged and in_python and not described.named:
        raise InputError(
            f"{run.path} holds results already, and nothing says that they came from this very agent: "
            "set `weights` or `label` on its card, or give another folder."
        )
    if judged:
        measured = run.path if run.info.agent.latency == "measured" else None
        finished = [key for key in plan.keys if key.id in judged]
        require_same_policy(pool, run, finished, described, partial(_latencies, measured))
    return len(judged)


def _choose_engine(
    agent: AgentSource, config: WorkerConfig, execution: ExecutionOptions, stack: ExitStack
) -> tuple[Callable[[int], Worker], int]:
    """How to start a worker, and how many to start."""
    capacity = agent_capacity(agent) if isinstance(agent, str) else None
    if execution.workers == 0:
        from flyproof.runners.batch.job_runner import InlineWorker

        home = Path.cwd()
        return lambda slot: InlineWorker(config, agent_maker(agent), home), 1
    packed = pack_agent(agent)
    start: Callable[[int], Worker]
    if execution.ray:
        from flyproof.runners.batch.cluster import RayWorker, connect

        start, cores = (lambda slot: RayWorker(config, packed, slot)), stack.enter_context(connect(execution.ray))
    else:
        start, cores = (lambda slot: ProcessWorker(slot, config, packed)), usable_cores()
    workers = execution.workers or min(cores, config.backend.options.capacity or cores)
    if capacity is not None and workers > capacity:  # the rest could only wait, and other machines share no queue
        if execution.workers:
            _log.warning("Starting %d of %d workers: see episodes_at_once in the agent's file.", capacity, workers)
        workers = capacity
    config.backend.check_workers(workers)
    return start, workers


def _share(execution: ExecutionOptions) -> slice:
    """Every Nth episode, so that shards take equally long whatever the order of a suite."""
    index, count = execution.shard or (1, 1)
    return slice(index - 1, None, count)


def _describe(pool: WorkerPool) -> Described:
    """One request for each worker, so that they all load at once."""
    replies = []
    for _, reply in pool.work([Describe()] * pool.size):
        if isinstance(reply, Refused):
            raise InputError(reply.reason)
        replies.append(reply)
    for reply in replies:
        if isinstance(reply, Described):
            return reply
    assert isinstance(replies[0], Fault)
    raise InputError(f"The run could not start ({replies[0].cause}): {replies[0].reason}")


def _info(config: WorkerConfig, execution: ExecutionOptions, plan: RunPlan, described: Described) -> RunInfo:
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
        episodes=plan.keys[_share(execution)],
        saved=bool(plan.saved),
    )


def _fly_missing(pool: WorkerPool, run: Run, plan: RunPlan, described: Described, watcher: Watcher, home: Path) -> None:
    judged = {result.id for result in run.results if result.outcome != "error"}
    planned = {key.id: key for key in plan.keys}  # the stored keys name a scenario's file where it was at first
    missing = [planned[key.id] for key in run.info.episodes if key.id not in judged]
    watcher.began("Flying", len(missing))
    unreachable = 0  # once the server is gone the rest are left unflown, for the same command to finish
    keys = itertools.takewhile(lambda key: unreachable < _GIVE_UP_AFTER, missing)
    measured = home / str(run.info.arguments.again) if run.info.arguments.replay else None

    def write(key: EpisodeKey, files: dict[str, bytes]) -> None:
        write_folder(run.path / EPISODES / key.id, files)
        watcher.advanced(EpisodeResult.model_validate_json(files[RESULT]))

    def write_error(key: EpisodeKey, cause: str, reason: str) -> None:
        write(key, {RESULT: EpisodeResult(**dict(key), outcome="error", cause=cause, reason=reason).encode()})

    def jobs() -> Iterator[Fly]:
        for key in keys:
            try:
                saved = plan.read_saved(key)
            except InputError as error:
                write_error(key, DAMAGED, str(error))
            else:
                yield Fly(key, described, latencies=_latencies(measured, key.id), saved=saved)

    for job, reply in pool.work(jobs()):
        assert isinstance(job, Fly)
        if isinstance(reply, Refused):
            raise InputError(reply.reason)
        unreachable = unreachable + 1 if isinstance(reply, Fault) and reply.cause == UNREACHABLE else 0
        if isinstance(reply, Fault):
            write_error(job.key, reply.cause, f"{reply.reason}; tried {ATTEMPTS} times")
        else:
            assert isinstance(reply, Files)
            write(job.key, reply.files)


def _latencies(measured: Path | None, episode: str) -> tuple[float, ...]:
    """As the run in that folder charged them."""
    if measured is None or not ((folder := measured / EPISODES / episode) / PLANS).exists():
        return ()
    return tuple(plan["latency"] for plan in EpisodeRecord(folder).plans if plan.get("latency") is not None)


def _film(pool: WorkerPool, run: Run, choice: str, watcher: Watcher) -> None:
    records = [run.record(result.id) for result in choose_videos(run.results, choice)]
    folders = [record.path for record in records if not record.video.exists()]
    watcher.began("Filming", len(folders))
    jobs = (
        Film(path.name, {file.name: file.read_bytes() for file in path.iterdir() if file.is_file()}) for path in folders
    )
    for job, reply in pool.work(jobs):
        assert isinstance(job, Film)
        if isinstance(reply, Fault | Refused):
            _log.warning("No video of %s: %s", job.episode, reply.reason)
        else:
            assert isinstance(reply, Files)
            write_file(run.path / EPISODES / job.episode / VIDEO, reply.files[VIDEO])
        watcher.advanced(None)


def _write_report(path: Path) -> None:
    from flyproof.runners.report import write_report

    write_report(path)


@contextmanager
def _handling(handler: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    """Treat Ctrl-C and SIGTERM alike for a while. Only the main thread may, and only it receives them."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = [signal.signal(number, handler) for number in numbers]
    try:
        yield
    finally:
        for number, previous in zip(numbers, before, strict=True):
            signal.signal(number, previous or signal.SIG_DFL)
