"""What `flyproof score` does: judge flights that were recorded elsewhere, and print their verdicts."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from flyproof.cli.terminal import print_fault
from flyproof.core.errors import InputError
from flyproof.core.escaping import one_line
from flyproof.core.settings import load_yaml
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import read_flight
from flyproof.scenarios.logs.uav_flow import judge_result, read_benchmark, task_for
from flyproof.scenarios.task import Task


@dataclass(frozen=True)
class LogPart:
    """How much of each log to judge."""

    start: float | None  # s after its first sample
    stop: float | None
    height_only: bool


def score_logs(
    paths: Sequence[Path], task_path: Path, reading: LogPart, as_json: bool, picture: Path | None, force: bool = False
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


def _judge_part(path: Path, log: Flight, task: Task, reading: LogPart) -> tuple[Flight, Verdict]:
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


def score_benchmark(results: Path, benchmark: Path, as_json: bool, picture: Path | None, force: bool = False) -> int:
    """The exit code. Every episode of the benchmark counts, whether or not it has a result."""
    episodes = read_benchmark(benchmark)
    paths = [results / episode.path.name for episode in episodes]
    if not any(path.exists() for path in paths):
        raise InputError(f"{results}: not a folder with UAV-Flow results, which have names such as {paths[0].name}")
    pictures = picture_paths(picture, paths, force)
    judged = [judge_result(episode, path) for episode, path in zip(episodes, paths, strict=True)]
    by_class: dict[str, list[Verdict]] = {}
    for episode, path, picture_path, (verdict, flight) in zip(episodes, paths, pictures, judged, strict=True):
        by_class.setdefault(episode.kind, []).append(verdict)
        if as_json:
            print(json_line(path, verdict, **{"class": episode.kind, "instruction": episode.instruction}))
        elif not verdict.passed:
            print(headline(Path(path.name), verdict))
        if picture_path is not None and flight is not None:
            draw(picture_path, task_for(episode), flight, verdict, episode.reference)
    verdicts = [verdict for verdict, _ in judged]
    if not as_json:
        _print_summary(by_class | {"All": verdicts})
    return int(not all(verdict.passed for verdict in verdicts))


def _print_summary(by_class: dict[str, list[Verdict]]) -> None:
    print(f"\n{'Class':16}{'Passed':>9}{'Rate':>8}  Commonest cause of failure")
    for kind, verdicts in by_class.items():
        passed = sum(verdict.passed for verdict in verdicts)
        causes = Counter(verdict.cause.key for verdict in verdicts if verdict.cause)
        commonest = "".join(f"  {key} ({count})" for key, count in causes.most_common(1))
        print(f"{kind:16}{f'{passed}/{len(verdicts)}':>9}{passed / len(verdicts):8.1%}{commonest}")
    for note in dict.fromkeys(note for verdict in by_class["All"] for note in verdict.unjudged):
        print(f"Not judged: {note}")


def json_line(name: Path, verdict: Verdict, **more: str) -> str:
    return json.dumps({"flight": str(name), **asdict(verdict), **more}, allow_nan=False)


def headline(name: Path, verdict: Verdict) -> str:
    if verdict.cause is None:
        return f"PASS  {one_line(name)}"
    return f"FAIL  {one_line(name)}  {one_line(f'{verdict.cause.key}: {verdict.cause.reason}')}"


def condition_lines(verdict: Verdict, origin: float) -> list[str]:
    """Times are counted from `origin`, since a log's own clock may be the Unix epoch."""
    titles = [
        one_line(f"{'' if one.stage is None else f'{one.stage + 1}.'} {one.check}: {one.name}")
        for one in verdict.conditions
    ]
    width = max(map(len, titles))
    lines = [
        f"  {'ok  ' if one.passed else 'FAIL'}  {title:{width}}  {one.time - origin:6.1f} s  {one_line(one.reason)}"
        for one, title in zip(verdict.conditions, titles, strict=True)
    ]
    return lines + [f"  not judged: {note}" for note in verdict.unjudged]


def picture_paths(picture: Path | None, flights: Sequence[Path], force: bool) -> Sequence[Path | None]:
    """One for each flight. Without `force`, a file that is not ours to replace is refused before any is drawn."""
    if picture is None:
        return [None] * len(flights)
    from flyproof.runners.user_files import require_own_png

    paths = _picture_names(picture, flights)
    for path in () if force else paths:
        require_own_png(path, "score")
    return paths


def _picture_names(picture: Path, flights: Sequence[Path]) -> list[Path]:
    """Flights that share a name, as every trajectory.csv does, are numbered."""
    if picture.suffix.lower() == ".png":
        if len(flights) > 1:
            raise InputError(f"--picture {picture} is one file, but there are {len(flights)} flights; give a folder.")
        return [picture]
    stems = [flight.stem for flight in flights]
    if len({stem.lower() for stem in stems}) < len(stems):
        stems = [f"{number}-{flight.parent.name}-{flight.stem}" for number, flight in enumerate(flights, start=1)]
    return [picture / f"{stem}.png" for stem in stems]


def draw(path: Path, task: Task, flight: Flight, verdict: Verdict, reference: Flight | None = None) -> None:
    from flyproof.runners.maps import draw_map
    from flyproof.runners.user_files import write_png

    image = draw_map(task, flight, reference=reference, failed_at=verdict.cause.time if verdict.cause else None)
    write_png(path, image, "score", force=True)  # `picture_paths` has checked it
