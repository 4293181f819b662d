"""trajectory.csv, and any other table with t, x, y and z in the world frame."""

import csv
import io
import json
import math
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.logs.samples import checked, yaw_of
from flyproof.scenarios.logs.table import Header, Table, headers, name_and_unit

REQUIRED = ("t", "x", "y", "z")
ANGLES = ("yaw", "roll", "pitch", "tilt")
DISTANCES = ("clearance", "person_distance")  # inf with nothing about
FLAGS = ("contact", "target_in_view", "waiting", "braking")
QUATERNION = ("qx", "qy", "qz", "qw")
TEXTS = ("contact_with", "ending", "ending_detail", "held_up")
OTHER_NAMES = {"time": "t", "timestamp": "t", "tx": "x", "ty": "y", "tz": "z"}

SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
METRES = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
RADIANS = {"rad": 1.0, "radians": 1.0} | dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
UNITS = {"t": SECONDS} | dict.fromkeys(("x", "y", "z", *DISTANCES), METRES) | dict.fromkeys(ANGLES, RADIANS)
UNITS["energy"] = {"wh": 1.0, "j": 1 / 3600}

FORMULA_STARTS = ("=", "+", "-", "@", "'")  # a spreadsheet shows such a cell as text if an apostrophe comes first
MAX_TEXT = 2000
NAMES = TypeAdapter(tuple[str, ...])


def write_trajectory(flight: Flight) -> str:
    """Every field that the flight has, to a tenth of a millimetre. The ending is on the last row."""
    count = len(flight.time)
    numbers = {"t": flight.time, **dict(zip("xyz", flight.position.T, strict=True))}
    numbers |= {name: getattr(flight, name) for name in (*ANGLES, *DISTANCES, "energy")}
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


def known_columns(header: Header) -> list[tuple[str, str, int]]:
    """The name, unit and index of each column that means something here."""
    found, spare = [], []
    for index, title in enumerate(header.names):
        name, unit = name_and_unit(title)
        stem, _, suffix = name.rpartition("_")
        if not unit and suffix in UNITS.get(OTHER_NAMES.get(stem, stem), ()):
            name, unit = stem, suffix
        if name in (*UNITS, *FLAGS, *QUATERNION, *TEXTS):
            found.append((name, unit, index))
        elif name in OTHER_NAMES:
            spare.append((OTHER_NAMES[name], unit, index))
    names = {name for name, _, _ in found}
    return found + [column for column in spare if column[0] not in names]


def missing_columns(header: Header) -> list[str]:
    names = {name for name, _, _ in known_columns(header)}
    return [name for name in REQUIRED if name not in names]


def parse_trajectory(source: str, text: str, header: Header) -> Flight:
    columns, units = _choose_columns(source, header)
    table = Table(source, text, header, columns.values())
    columns = {
        name: index
        for name, index in columns.items()
        if name in (*REQUIRED, "contact_with") or not table.is_blank(index)
    }
    fields: dict[str, Any] = {}
    for name in (name for name in UNITS if name in columns):
        fields[name] = table.numbers(columns[name], infinite=name in DISTANCES) * UNITS[name].get(units[name], 1.0)
    fields |= {name: table.flags(columns[name]) for name in FLAGS if name in columns}
    time, position = fields.pop("t"), np.column_stack([fields.pop(name) for name in "xyz"])
    if "yaw" not in fields and all(name in columns for name in QUATERNION):
        fields["yaw"] = yaw_of(np.column_stack([table.numbers(columns[name]) for name in QUATERNION]), table.fault)
    if "contact_with" in columns:
        fields["contact_with"] = tuple(name.removeprefix("'") for name in table.texts(columns["contact_with"]))
    if "held_up" in columns:
        fields["held_up"] = _names(table, columns["held_up"])
    if "ending" in columns:
        fields["ending"] = _ending(table, columns["ending"])
    if "ending_detail" in columns:
        fields["ending_detail"] = table.texts(columns["ending_detail"])[-1].removeprefix("'")
    flight = checked(Flight(time=time, position=position, **fields), table.fault)

    if flight.ending is None and not units["t"] and len(time) > 20 and np.median(np.diff(time)) >= 4:
        step = np.median(np.diff(time))
        raise InputError(f"{source}: samples are {step:g} s apart; name the time column t_ms, t_us, t_ns or t_s")
    if flight.ending is None and "yaw" in columns and not units["yaw"] and _look_like_degrees(fields["yaw"], time):
        raise InputError(f"{source}: yaw looks like degrees, not radians; name the column yaw_deg or yaw_rad")
    return flight


def _choose_columns(source: str, header: Header) -> tuple[dict[str, int], dict[str, str]]:
    """Each known column's index and unit. A quantity may be given in several units, but only once in each."""
    columns: dict[str, int] = {}
    units: dict[str, str] = {}
    place = f"{source}, line {header.line}"
    for name, unit, index in known_columns(header):
        if unit and name in UNITS and unit not in UNITS[name]:
            raise InputError(f"{place}: unknown unit {unit!r} for {name}; choose from {', '.join(UNITS[name])}")
        if name not in columns:
            columns[name], units[name] = index, unit
        elif units[name] == unit:
            raise InputError(f"{place}: columns {columns[name] + 1} and {index + 1} are both {name}; rename one")
    return columns, units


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


def _look_like_degrees(yaw: Floats, time: Floats) -> bool:
    """Radians outside one turn must be unwrapped, so they start near zero and change no faster than a drone turns."""
    too_fast = np.abs(np.diff(yaw)) > np.maximum(15 * np.diff(time), 0.1)
    return bool(abs(yaw[0]) > 8 * np.pi or (np.ptp(yaw) > 2.1 * np.pi and too_fast.any()))
