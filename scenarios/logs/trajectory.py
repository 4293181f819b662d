"""trajectory.csv: a flight as Flyproof stores it, in the world frame."""

import csv
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.logs.log import Fault
from flyproof.scenarios.logs.table import Header, Table, headers

REQUIRED = ("t", "x", "y", "z")
ANGLES = ("yaw", "roll", "pitch", "tilt")
DISTANCES = ("clearance", "person_distance")  # inf with nothing about
NUMBERS = (*ANGLES, *DISTANCES, "energy")
FLAGS = ("contact", "target_in_view", "waiting", "braking")
TEXTS = ("contact_with", "ending", "ending_detail", "held_up")

MAX_TEXT_BYTES = 300_000_000
SAME_PLACE = 0.05  # m between two samples that share a time
FORMULA_STARTS = ("=", "+", "-", "@", "'")  # a spreadsheet shows such a cell as text if an apostrophe comes first
MAX_TEXT = 2000
NAMES = TypeAdapter(tuple[str, ...])


def write_trajectory(flight: Flight) -> str:
    """Every field that the flight has, to a tenth of a millimetre. The ending is on the last row."""
    count = len(flight.time)
    numbers = {"t": flight.time, **dict(zip("xyz", flight.position.T, strict=True))}
    numbers |= {name: getattr(flight, name) for name in NUMBERS}
    columns: dict[str, list[Any]] = {}
    for name, values in numbers.items():
        if values is not None:
            columns[name] = [f"{value:z.4f}" for value in values.tolist()]
    for name in FLAGS:
        if getattr(flight, name) is not None:
            columns[name] = np.asarray(getattr(flight, name), dtype=int).tolist()
    if flight.contact_with is not None:
        columns["contact_with"] = [name and _text_cell(name) for name in flight.contact_with]
    if flight.held_up is not None:
        columns["held_up"] = [json.dumps(names) if names else "" for names in flight.held_up]
    if flight.ending is not None:
        columns["ending"] = [""] * (count - 1) + [flight.ending.value]
        columns["ending_detail"] = [""] * (count - 1) + [_text_cell(flight.ending_detail)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


def as_written(flight: Flight) -> tuple[str, Flight]:
    """The text of trajectory.csv and the flight that reading it gives. Judging that one makes rescoring exact."""
    text = write_trajectory(flight)
    return text, parse_trajectory("trajectory.csv", text, next(headers(text)))


def _text_cell(text: str) -> str:
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text[:MAX_TEXT]).split())
    return f"'{line}" if line.startswith(FORMULA_STARTS) else line


def read_flight(path: Path) -> Flight:
    """A stored trajectory, exactly: a row that is not whole is an `InputError`. Other logs are for `read_log`."""
    text = decode_text(read_limited(Path(path), MAX_TEXT_BYTES))
    header = next((one for one in headers(text) if set(REQUIRED) <= set(one.names)), None)
    if header is None:
        raise InputError(f"{path}: {'no header with t, x, y and z' if text.strip() else 'the file is empty'}")
    return parse_trajectory(str(path), text, header)


def parse_trajectory(source: str, text: str, header: Header) -> Flight:
    columns = {name: header.names.index(name) for name in (*REQUIRED, *NUMBERS, *FLAGS, *TEXTS) if name in header.names}
    table = Table(source, text, header, columns.values(), decimal_mark="." if header.delimiter == "," else None)
    time, *position = (table.numbers(columns[name]) for name in REQUIRED)
    flight = Flight(time=time, position=np.column_stack(position), **optional_fields(table, columns))
    check_clock(flight.time, flight.position, table.fault, single=flight.ending is not None)
    return flight


def optional_fields(table: Table, columns: dict[str, int], missing: bool = False) -> dict[str, Any]:
    """The fields of a `Flight` that these columns fill, but for time and position. A blank column fills none."""
    fields: dict[str, Any] = {}
    for name, column in columns.items():
        if name == "contact_with":
            fields[name] = tuple(cell.removeprefix("'") for cell in table.texts(column))
        elif table.is_blank(column):
            continue
        elif name in NUMBERS:
            fields[name] = table.numbers(column, infinite=name in DISTANCES, missing=missing)
        elif name in FLAGS:
            fields[name] = table.flags(column, missing=missing)
        elif name == "held_up":
            fields[name] = _names(table, column)
        elif name == "ending":
            fields[name] = _ending(table, column)
        elif name == "ending_detail":
            fields[name] = table.texts(column)[-1].removeprefix("'")
    return fields


def check_clock(time: Floats, position: Floats, fault: Fault, single: bool) -> None:
    """Refuse times that no flight has. A simulated one may end at a `single` sample."""
    steps = np.diff(time)
    for row in np.flatnonzero(steps < 0)[:1] + 1:
        raise fault(row, f"time runs backwards, by {-steps[row - 1]:g} s")
    jumps = np.linalg.norm(np.diff(position, axis=0), axis=1)
    for row in np.flatnonzero((steps == 0) & (jumps > SAME_PLACE))[:1] + 1:
        raise fault(row, f"the same time as the sample before, but {jumps[row - 1]:.2f} m away; was time rounded?")
    if not steps.any() and not single:
        raise fault(-1, "a flight needs samples at two or more times")


def _names(table: Table, column: int) -> tuple[tuple[str, ...], ...]:
    cells = table.texts(column)
    lists = {}
    for cell in set(cells):
        try:
            lists[cell] = NAMES.validate_json(cell or "[]")
        except ValidationError:
            raise table.fault(cells.index(cell), "held_up should be a JSON list of names") from None
    return tuple(lists[cell] for cell in cells)


def _ending(table: Table, column: int) -> Ending:
    cells = table.texts(column)
    row = max(row for row, cell in enumerate(cells) if cell)
    try:
        return Ending(cells[row].lower())
    except ValueError:
        raise table.fault(row, f"ending is {cells[row][:40]!r}, but should be one of {', '.join(Ending)}") from None
