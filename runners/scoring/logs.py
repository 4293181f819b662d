"""Scoring flight logs against a task file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from flyproof.runners.scoring.output import condition_lines, draw, headline, json_line, picture_paths
from flyproof.runners.terminal import print_fault
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.files import load_yaml
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import read_flight
from flyproof.scenarios.task import Task


@dataclass(frozen=True)
class Reading:
    """How much of each log to judge."""

    start: float | None  # s after its first sample
    stop: float | None
    height_only: bool


def score_logs(
    paths: Sequence[Path], task_path: Path, reading: Reading, as_json: bool, picture: Path | None, force: bool = False
) -> int:
    """The exit code. One bad log does not keep the others from their verdicts."""
    task = load_yaml(task_path, Task)
    passed = refused = 0
    for path, picture_path in zip(paths, picture_paths(picture, paths, force), strict=True):
        try:
            log = read_flight(path, height_only=reading.height_only)
            flight, verdict = _judge_part(path, log, task, reading)
        except InputError as error:
            print_fault(error)
            refused += 1
            continue
        passed += verdict.passed
        if as_json:
            print(json_line(path, verdict))
        else:
            print(headline(path, verdict), *condition_lines(verdict, log.time[0]), sep="\n")
        if picture_path is not None:
            draw(picture_path, task, flight, verdict)
    if len(paths) > 1 and not as_json:
        print(f"{passed} of {len(paths)} passed" + (f"; {refused} could not be judged" if refused else ""))
    return 2 if refused else int(passed < len(paths))


def _judge_part(path: Path, log: Flight, task: Task, reading: Reading) -> tuple[Flight, Verdict]:
    flight, notes = log, []
    if reading.start is not None or reading.stop is not None:
        elapsed = np.round(log.time - log.time[0], 6)
        start, stop = reading.start or 0.0, elapsed[-1] if reading.stop is None else reading.stop
        kept = np.flatnonzero((elapsed >= start) & (elapsed <= stop))
        if len(kept) < 2:
            raise InputError(f"{path}: --from and --to leave under two samples of a log that lasts {elapsed[-1]:g} s")
        flight = log.part(kept[0], kept[-1] + 1)
        notes.append(f"anything outside {elapsed[kept[0]]:g} to {elapsed[kept[-1]]:g} s")
    if reading.height_only:
        notes.append("horizontal position and speed: x and y were taken to be 0")
    try:
        verdict = judge(flight, task)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return flight, replace(verdict, unjudged=(*verdict.unjudged, *notes))
