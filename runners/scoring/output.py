"""A verdict as text, as JSON and as a picture."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from flyproof.runners.terminal import one_line
from flyproof.scenarios.checks import Verdict
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.task import Task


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
    from flyproof.runners.new_files import require_own_png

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
    from flyproof.runners.new_files import write_png

    image = draw_map(task, flight, reference=reference, failed_at=verdict.cause.time if verdict.cause else None)
    write_png(path, image, "score", force=True)  # `picture_paths` has checked it
