"""One episode's map and plots, as a script that the page loads when the episode is opened.

It is a script because a page on disk may not fetch data files.
"""

import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.errors import InputError
from flyproof.core.storage import write_file
from flyproof.runners.maps.chart import SURROUNDINGS, Chart, make_chart
from flyproof.runners.maps.footprints import Footprint
from flyproof.runners.records import EpisodeRecord, EpisodeResult
from flyproof.runners.records.exchanges import ExchangeRow, read_exchanges
from flyproof.scenarios.checks import margins
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle

DETAIL = "review-1.js"
"""Raise the number when the page needs other content: older folders then get a new file from their record."""


def encode_detail(
    result: EpisodeResult,
    flight: Flight,
    reference: Flight,
    task: Task,
    scene: Scene,
    vehicle: Vehicle,
    plans: Sequence[Mapping[str, Any]],
    exchanges: Sequence[ExchangeRow] = (),
) -> bytes:
    """The content of `DETAIL`."""
    detail = {
        **result.model_dump(mode="json", include={"ending", "ending_detail", "completed", "conditions"}),
        "figures": result.model_dump(mode="json")["metrics"] | result.execution,
        "stages": [stage.check for stage in task.stages],
        "time": _numbers(flight.time, 3),
        **{axis: _numbers(column, 3) for axis, column in zip("xyz", flight.position.T, strict=True)},
        "yaw": _numbers(np.unwrap(flight.yaw) if flight.yaw is not None else 0 * flight.time, 3),
        "clearance": [] if flight.clearance is None else _numbers(flight.clearance, 2),
        "energy": [] if flight.energy is None else _numbers(flight.energy, 2),
        "waiting": [] if flight.waiting is None else flight.waiting.astype(int).tolist(),
        "map": _map(make_chart(task, flight, scene, reference)),
        "margins": _margins(flight, task, scene, vehicle),
        "plans": [_plan(plan) for plan in plans],
        **_exchanges(exchanges),
    }
    return f"document.currentScript.detail = {json.dumps(detail, separators=(',', ':'))};\n".encode()


def ensure_detail(record: EpisodeRecord, result: EpisodeResult) -> None:
    """Make the file from the record, unless it is there and whole."""
    path = record.path / DETAIL
    if not _is_whole(path):
        detail = encode_detail(
            result,
            record.flight,
            record.reference,
            record.task,
            record.scene,
            record.setup.vehicle,
            record.plans,
            read_exchanges(record.path),
        )
        try:
            write_file(path, detail)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _is_whole(path: Path) -> bool:
    """By its end alone, since a report may have thousands."""
    try:
        with path.open("rb") as file:
            file.seek(-4, os.SEEK_END)
            return file.read().rstrip().endswith(b"};")
    except OSError:
        return False


def _margins(flight: Flight, task: Task, scene: Scene, vehicle: Vehicle) -> list[dict[str, Any]]:
    return [
        {
            "stage": series.stage,
            "name": series.name,
            "unit": series.unit,
            "time": _numbers(series.time, 2),
            "values": _numbers(series.margin, 3),
        }
        for series in margins(flight, task, scene, vehicle)
        if np.isfinite(series.margin).sum() > 1  # one point is no curve
    ]


def _map(chart: Chart) -> dict[str, Any]:
    return {
        "center": _numbers(chart.center, 2),
        "span": round(chart.span, 2),
        "drawn": _numbers(SURROUNDINGS * chart.span, 2),
        "reference": "" if chart.reference is None else _points(chart.reference.position),
        "footprints": _shapes(chart.footprints),
        "outlines": [
            {"points": _points(outline.points), "role": outline.role, "lookAlike": outline.look_alike}
            for outline in chart.outlines
        ],
        "labels": [{"text": text, "at": _numbers(at, 2), "lookAlike": other} for text, at, other in chart.labels],
        "movers": [
            {"track": [_numbers(column, 2) for column in mover.track.T], "footprints": _shapes(shapes)}
            for mover, shapes in chart.movers
        ],
    }


def _plan(plan: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: plan[key] for key in ("capture", "ready", "handoff", "kind", "status", "notes")}
    return kept | {"path": _points(plan["path"]) if plan["path"] else ""}


def _exchanges(rows: Sequence[ExchangeRow]) -> dict[str, Any]:
    """Each text stands once, since a chat repeats its earlier turns."""
    texts: dict[str, int] = {}
    numbered = [
        row.model_dump() | {"prompt": [(role, texts.setdefault(text, len(texts))) for role, text in row.prompt]}
        for row in rows
    ]
    return {"exchanges": numbered, "texts": list(texts)} if rows else {}


def _shapes(shapes: Sequence[Footprint]) -> list[tuple[str, str]]:
    return [(shape.color, _points(shape.points)) for shape in shapes]


def _points(points: ArrayLike) -> str:
    """x and y as SVG takes them, in whole centimetres."""
    return " ".join(map(str, np.rint(100 * np.asarray(points)[:, :2]).astype(int).ravel().tolist()))


def _numbers(values: ArrayLike, decimals: int) -> list[float | None]:
    rounded = np.asarray(values, dtype=float).round(decimals).tolist()
    return [value if math.isfinite(value) else None for value in rounded]
