"""A table's times, in seconds: from numbers in any unit, dates or times of day."""

import re
from collections.abc import Mapping

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.logs import sense
from flyproof.scenarios.logs.table import MISSING, Table
from flyproof.scenarios.logs.text.columns import Column
from flyproof.scenarios.logs.units import SECONDS, seconds_in, symbol, symbols

DAY = 86400
TIME_OF_DAY = re.compile(
    r"(?:(?P<date>.*?\d),?[ t_]+)?(?P<first>\d+):(?P<second>\d\d)(?::(?P<third>\d\d))?(?:[.,:](?P<fraction>\d+))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?"
)


def read_clock(
    table: Table, columns: Mapping[str, Column], position: Floats, asked: str | None, usual: str | None
) -> tuple[Floats, str]:
    """Seconds, and the unit that they were in: by the title, the user (`asked`), the values or the format (`usual`).

    A message's own stamp says when the vehicle was there, so it is better than the time at which it was recorded.
    """
    if "stamp_s" in columns:
        time = table.numbers(columns["stamp_s"].index, missing=True)
        time += table.numbers(columns["stamp_ns"].index, missing=True) / 1e9 if "stamp_ns" in columns else 0
        if "t" not in columns or _runs(time, position):
            return time, "s"
    column = columns.get("t") or columns["stamp"]
    if "stamp" in columns and _runs(table.readings(columns["stamp"].index), position):
        column = columns["stamp"]
    if any(":" in cell for cell in table.texts(column.index)[:100]):
        return _times_of_day(table, column.index), "clock time"
    stamps = table.numbers(column.index, missing=True)
    if column.unit and not seconds_in(column.unit) and column.unit not in ("utc", "unix", "epoch"):
        place = f"{table.source}, line {table.header.line}"
        raise InputError(f"{place}: unknown unit {column.unit!r} for t; choose from {symbols(SECONDS)}")
    if stated := column.unit if seconds_in(column.unit) else asked:
        return stamps * (seconds_in(stated) or 1.0), symbol(stated, SECONDS)
    known = np.isfinite(stamps) & np.isfinite(position).all(axis=1)
    if dated := sense.unit_since_1970(stamps[known]):
        return stamps * SECONDS[dated], f"{dated} since 1970"
    if usual is not None:
        return stamps * SECONDS[usual], usual
    units = sense.time_units(stamps[known], position[known])
    if len(units) > 1:
        step = np.median(np.abs(np.diff(stamps[known])))
        raise InputError(
            f"{table.source}: time has no unit, and its steps of {step:g} could be {' or '.join(units)}; "
            f"give --units {' or --units '.join(units)}, or name the column so, as in t_{units[0]}"
        )
    return stamps, "s (assumed)"


def _runs(stamps: Floats, position: Floats) -> bool:
    """Some publishers leave the stamp at zero, or never change it."""
    steps = np.diff(stamps[np.isfinite(stamps) & np.isfinite(position[:, 2])])
    return bool(len(steps) and (steps > 0).mean() > 0.9 and (steps >= 0).all())


def _times_of_day(table: Table, column: int) -> Floats:
    """Seconds since the first. Which of a date's numbers is the day does not matter: only that it changes."""
    cells = table.texts(column)
    seconds, days = np.full(len(cells), np.nan), 0
    date, last = None, None
    for row, cell in enumerate(cells):
        match = TIME_OF_DAY.fullmatch(cell.lower()[:60])
        if match is None:
            if MISSING.fullmatch(cell):
                continue
            raise table.fault(row, f"{table.header.names[column]} is {cell[:40]!r}, but should be a time")
        parts = [int(part) for part in match.group("first", "second", "third") if part]
        if len(parts) == 2:
            parts = [*parts, 0] if match["date"] or match["half"] else [0, *parts]
        hours = parts[0] % 12 + 12 * (match["half"] == "pm") if match["half"] else parts[0]
        now = 3600 * hours + 60 * parts[1] + parts[2] + float(f"0.{match['fraction'] or 0}")
        if last is not None:
            passed_midnight = now < last - 0.9 * DAY
            days += -1 if now > last + 0.9 * DAY else int(passed_midnight or match["date"] != date)
        date, last = match["date"], now
        zone = (3600 * int(match["hours"] or 0) + 60 * int(match["minutes"] or 0)) * (-1 if match["sign"] == "-" else 1)
        seconds[row] = DAY * days + now - zone
    return np.round(seconds - seconds[np.isfinite(seconds)][:1].sum(), 9)
