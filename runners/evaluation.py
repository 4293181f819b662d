"""A run from start to finish: plan, start the workers, fly what is missing, film, and sum up."""

import itertools
import logging
import math
import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from flyproof.agents.gymnasium_policy import GymnasiumPolicy, has_predict
from flyproof.core.errors import InputError
from flyproof.core.storage import write_file, write_folder
from flyproof.runners.batch.arguments import split_options
from flyproof.runners.batch.batch_size import allowed_batch, announce_batch
from flyproof.runners.batch.jobs import (
    HALTED,
    UNREACHABLE,
    Described,
    Fault,
    Files,
    Film,
    Fly,
    Refused,
)
from flyproof.runners.batch.output import choose_videos, claim, fresh_folder, write_results, writing
from flyproof.runners.batch.packing import AgentSource, agent_name
from flyproof.runners.batch.planning import RunPlan
from flyproof.runners.batch.pool import ATTEMPTS, WorkerPool
from flyproof.runners.batch.replanning import plan_episodes
from flyproof.runners.batch.resuming import check_kept, latencies_in, require_same_verdicts
from flyproof.runners.batch.spending import announce_calls, keep_replies, metering
from flyproof.runners.batch.starting import (
    choose_engine,
    describe_workers,
    handling_signals,
    run_info,
    share_of,
    worker_config,
)
from flyproof.runners.options import ExecutionOptions, RunArguments
from flyproof.runners.records import EpisodeKey, EpisodeResult, Run
from flyproof.runners.records.episode import RESULT, VIDEO
from flyproof.runners.records.folder import DAMAGED, EPISODES

_GIVE_UP_AFTER = 3  # episodes in a row whose policy could not be reached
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
    # An agent that flies in this process may change directory, and stays there until the run is over.
    with chdir(home), ExitStack() as held, ExitStack() as working:
        if ledger := held.enter_context(metering(agent, arguments, execution)):
            announce_calls(arguments, plan, plan.keys[share_of(execution)])
        config = worker_config(arguments, plan, ledger)
        batch = allowed_batch(agent, config, execution.batch or 1)
        start_worker, size = choose_engine(agent, config, replace(execution, batch=batch), working)
        held.enter_context(
            handling_signals(signal.default_int_handler)
        )  # after Ray, which installs a handler of its own
        share = len(plan.keys[share_of(execution)])
        pool = working.enter_context(WorkerPool(start_worker, max(1, min(size, share))))
        batch = max(1, min(batch, math.ceil(share / pool.size)))  # or the first worker would take every episode
        described = describe_workers(pool, batch)
        announce_batch(batch, described)
        info = run_info(config, execution, plan, described)
        with chdir(home):
            shown = execution.out or fresh_folder(info)
            with writing(shown):
                run = held.enter_context(claim(shown, info))
            held.callback(os.chdir, home)  # before the folder is released by its name
            require_same_verdicts(run, plan)
        path = home / shown
        kept = check_kept(pool, replace(run, path=path), plan.keys, described, in_python=not isinstance(agent, str))
        watcher.opened(run)
        if kept:
            watcher.resumed(run, kept)
        with writing(shown):
            if ledger:
                keep_replies(ledger, arguments, path)
            try:
                _fly_missing(pool, replace(run, path=path), plan, described, watcher, home)
                with chdir(home):
                    run = write_results(shown)
                _film(pool, replace(run, path=path), execution.video, watcher)
                working.close()
                _write_report(path)
            except (KeyboardInterrupt, InputError, OSError) as error:
                with handling_signals(signal.SIG_IGN):
                    working.close()
                    with chdir(home):
                        run = replace(write_results(path), path=shown)
                if not isinstance(error, KeyboardInterrupt):
                    raise
                _write_report(path)
                raise RunInterrupted(run) from None
    return run


def _fly_missing(pool: WorkerPool, run: Run, plan: RunPlan, described: Described, watcher: Watcher, home: Path) -> None:
    judged = {result.id for result in run.results if result.outcome != "error"}
    planned = {key.id: key for key in plan.keys}  # the stored keys name a scenario's file where it was at first
    missing = [planned[key.id] for key in run.info.episodes if key.id not in judged]
    watcher.began("Flying", len(missing))
    unreachable = 0  # once the server is gone the rest are left unflown, for the same command to finish
    halted = ""  # and so they are once a budget is spent
    measured = home / str(run.info.arguments.again) if run.info.arguments.replays_latency else None

    def is_wanted() -> bool:
        return unreachable < _GIVE_UP_AFTER and not halted

    def write(key: EpisodeKey, files: dict[str, bytes]) -> None:
        write_folder(run.path / EPISODES / key.id, files)
        watcher.advanced(EpisodeResult.model_validate_json(files[RESULT]))

    def write_error(key: EpisodeKey, cause: str, reason: str) -> None:
        write(key, {RESULT: EpisodeResult(**dict(key), outcome="error", cause=cause, reason=reason).encode()})

    def jobs() -> Iterator[Fly]:
        for key in itertools.takewhile(lambda key: is_wanted(), missing):
            try:
                saved = plan.read_saved(key)
            except InputError as error:
                write_error(key, DAMAGED, str(error))
            else:
                yield Fly(key, described, latencies=latencies_in(measured, key.id), saved=saved)

    for job, reply in pool.work(jobs(), described.batch, is_wanted):
        assert isinstance(job, Fly)
        if isinstance(reply, Refused):
            raise InputError(reply.reason)
        unreachable = unreachable + 1 if isinstance(reply, Fault) and reply.cause == UNREACHABLE else 0
        if isinstance(reply, Fault) and reply.cause == HALTED:
            halted = halted or reply.reason
        elif isinstance(reply, Fault):
            write_error(job.key, reply.cause, f"{reply.reason}; tried {ATTEMPTS} times")
        else:
            assert isinstance(reply, Files)
            write(job.key, reply.files)
    if halted:
        _log.warning("The run stopped: %s.", halted)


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
