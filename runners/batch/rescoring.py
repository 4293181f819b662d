"""Judging a stored run's flights again with today's checks. Nothing is flown."""

import functools
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.settings import dump_yaml
from flyproof.core.storage import write_folder
from flyproof.envs.simulation import SIMULATION_VERSION
from flyproof.runners.batch.describing import checks_fingerprint
from flyproof.runners.batch.judging import verdict_fields
from flyproof.runners.batch.output import claim, write_results, writing
from flyproof.runners.batch.planning import episode_of, user_modules
from flyproof.runners.explain.circumstances import CIRCUMSTANCES
from flyproof.runners.records import EpisodeKey, EpisodeRecord, EpisodeResult, Run, read_run
from flyproof.runners.records.episode import RESULT, TASK, VIDEO
from flyproof.runners.records.folder import EPISODES, enclosing_run
from flyproof.runners.report import write_report
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.scenario import GENERATOR_VERSION, Scenario, load_scenario
from flyproof.scenarios.task import Task

NOT_RESCORED = "not rescored"  # the cause of an `error`
STORED_TASK = "task: today's generator does not make this episode, so the demands of its words are as they were stored"
CUT_SHORT = "ending: an older simulator ended the flight, which today's might have let go on"


def rescore(folder: Path, out: Path) -> Run:
    """Write the run in `folder` to `out` with new verdicts. Each result's `unjudged` says what could not be redone."""
    run = read_run(folder)
    if enclosing_run(out) or (out.is_dir() and any(out.iterdir())):
        raise InputError(f"{out} is not empty, or is inside a run: give --out a new folder.")
    prints = run.info.fingerprints.model_copy(update={"checks": checks_fingerprint(_user_checks(run))})
    scenario_at = functools.cache(load_scenario)
    with writing(out), claim(out, run.info.model_copy(update={"fingerprints": prints, "rescored": True})):
        for result in run.results:
            try:
                files = _judged_again(run, result, scenario_at)
            except InputError as error:
                key = result.model_dump(include=set(EpisodeKey.model_fields))
                lost = EpisodeResult(**key, outcome="error", cause=NOT_RESCORED, reason=str(error))
                files = {RESULT: lost.encode()}
            write_folder(out / EPISODES / result.id, files)
        rescored = write_results(out)
        write_report(out)
    return rescored


def _user_checks(run: Run) -> list[str]:
    """The modules of the user's own checks. One that may not be run is bad input, before anything is written."""
    tasks = []
    for result in run.results:
        with suppress(InputError):  # a damaged file costs only its own episode
            tasks.append(run.record(result.id).task)
    return user_modules(tasks)


def _judged_again(run: Run, result: EpisodeResult, scenario_at: Callable[[str], Scenario]) -> dict[str, bytes]:
    if result.outcome == "error":
        return {RESULT: result.encode()}
    record, prints = run.record(result.id), run.info.fingerprints
    task, notes = record.task, []
    if not result.pin and not prints.suite.startswith(f"v{GENERATOR_VERSION}/"):
        todays = _todays_task(record, run.info.instruction, scenario_at)
        task, notes = todays or task, [] if todays else [STORED_TASK]
    fields = verdict_fields(record.flight, record.reference, task, record.scene, record.setup.vehicle)
    by_the_clock = result.ending in (Ending.SETTLED, Ending.LANDED, Ending.TIME_LIMIT)
    if by_the_clock and f"flight-v{SIMULATION_VERSION}" not in prints.simulator.split("/"):
        notes.append(CUT_SHORT)
    judged = result.model_copy(update=fields | {"unjudged": (*fields["unjudged"], *notes)})
    # These and the page's data show the old verdict, and are made again from the record.
    stale = (VIDEO, CIRCUMSTANCES)
    kept = (
        file for file in record.path.iterdir() if file.is_file() and file.name not in stale and file.suffix != ".js"
    )
    return {file.name: file.read_bytes() for file in kept} | {RESULT: judged.encode(), TASK: dump_yaml(task).encode()}


def _todays_task(record: EpisodeRecord, instruction: str | None, scenario_at: Callable[[str], Scenario]) -> Task | None:
    """What the same words demand today, if the seed still gives those words, that start and those objects."""
    result, setup = record.result, record.setup
    try:
        episode = episode_of(result, scenario_at(result.source), setup.vehicle, instruction)
    except InputError:
        return None
    same = episode.instruction == result.instruction and np.allclose(episode.start, setup.start)
    return episode.task if same and _deeds(episode.task) == _deeds(record.task) else None


def _deeds(task: Task) -> list[tuple[object, ...]]:
    return [(one.check, one.name, np.round(getattr(one, "center", None) or (), 3)[:2].tolist()) for one in task.stages]
