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
from flyproof.core.frames import Pose
from flyproof.scenarios.checks import Verdict
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import Log, LogOptions, read_log
from flyproof.scenarios.logs.building import Building
from flyproof.scenarios.logs.places import NO_OFFSET, load_task, placed
from flyproof.scenarios.logs.scoring import between, judge_log
from flyproof.scenarios.logs.uav_flow import judge_result, read_benchmark, task_for
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle


@dataclass(frozen=True)
class Scoring:
    """How to read each log, and what to hold it against."""

    task: Path
    options: LogOptions
    start: float | None = None  # s after its first sample
    stop: float | None = None
    offset: Pose = NO_OFFSET
    site: Path | None = None
    vehicle: Vehicle | None = None


def score_logs(paths: Sequence[Path], scoring: Scoring, as_json: bool, picture: Path | None, force: bool) -> int:
    """The exit code. One bad log does not keep the others from their verdicts."""
    building = _building(scoring)
    load_task(scoring.task, names=building.names)  # a fault in it is no log's
    passed = refused = 0
    for path, picture_path in zip(paths, picture_paths(picture, paths, force), strict=True):
        try:
            log, task, verdict = _score_log(path, scoring, building)
        except InputError as error:
            print_fault(error)
            refused += 1
            continue
        passed += verdict.passed
        if as_json:
            reading = {"format": log.format, "frame": log.frame, "units": log.units, "notes": log.notes}
            print(json_line(path, verdict, log=reading))
        else:
            print(headline(path, verdict), *condition_lines(verdict, log.flight.time[0]), *log_lines(log), sep="\n")
        if picture_path is not None:
            draw(picture_path, task, between(log.flight, scoring.start, scoring.stop), verdict, scene=building.scene)
    if len(paths) > 1 and not as_json:
        print(f"{passed} of {len(paths)} passed" + (f"; {refused} could not be judged" if refused else ""))
    return 2 if refused else int(passed < len(paths))


def _building(scoring: Scoring) -> Building:
    """As given, or else that of the stored episode whose task this is, so that scoring one repeats its verdict."""
    if scoring.site is not None:
        return Building.load(scoring.site, scoring.vehicle)
    if scoring.task.name == "task.yaml" and (scoring.task.parent / "setup.json").is_file():
        from flyproof.runners.records.episode import EpisodeRecord

        record = EpisodeRecord(scoring.task.parent)
        return Building(record.timetabled_scene, scoring.vehicle or record.setup.vehicle)
    return Building(None, scoring.vehicle)


def _score_log(path: Path, scoring: Scoring, building: Building) -> tuple[Log, Task, Verdict]:
    log = read_log(path, scoring.options)
    try:
        task = load_task(scoring.task, log, scoring.offset, building.names)
        log = placed(log, task, scoring.offset)
        verdict = judge_log(log, lambda flight: building.judge(between(flight, scoring.start, scoring.stop), task))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    notes = []
    if scoring.start is not None or scoring.stop is not None:
        ends = np.round(between(log.flight, scoring.start, scoring.stop).time[[0, -1]] - log.flight.time[0], 6)
        notes.append(f"anything outside {ends[0]:g} to {ends[1]:g} s")
    if scoring.options.height_only:
        notes.append("horizontal position and speed: x and y were taken to be 0")
    return log, task, replace(verdict, unjudged=(*verdict.unjudged, *notes))


def log_lines(log: Log) -> list[str]:
    lines = [f"read as: {log.format}; frame: {log.frame}; units: {log.units}", *(f"note: {one}" for one in log.notes)]
    return [f"  {one_line(line)}" for line in lines]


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


def json_line(name: Path, verdict: Verdict, **more: object) -> str:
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


def draw(
    path: Path,
    task: Task,
    flight: Flight,
    verdict: Verdict,
    reference: Flight | None = None,
    scene: Scene | None = None,
) -> None:
    from flyproof.runners.maps import draw_map
    from flyproof.runners.user_files import write_png

    image = draw_map(
        task, flight, scene=scene, reference=reference, failed_at=verdict.cause.time if verdict.cause else None
    )
    write_png(path, image, "score", force=True)  # `picture_paths` has checked it
