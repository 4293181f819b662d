"""Reading a flight log of any known format, told by its content."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import trajectory, ulog
from flyproof.scenarios.logs.samples import NED_TO_WORLD, checked, yaw_of
from flyproof.scenarios.logs.table import Header, Table, headers
from flyproof.scenarios.logs.trajectory import QUATERNION, REQUIRED, parse_trajectory

MAX_LOG_BYTES = 300_000_000
TUM = [*REQUIRED, *QUATERNION]
AIRSIM = ("timestamp", "pos_x", "pos_y", "pos_z", "q_x", "q_y", "q_z", "q_w")


def read_flight(path: Path, *, height_only: bool = False) -> Flight:
    """CSV, TUM, an AirSim recording or a PX4 ULog. Any fault is an `InputError` naming the file and the line.

    `height_only` puts x and y at 0, and so admits a ULog flown without a horizontal position.
    """
    content = read_limited(Path(path), MAX_LOG_BYTES)
    if content.startswith(ulog.MAGIC):
        flight = ulog.parse_ulog(str(path), content, height_only)
    else:
        flight = parse_flight(decode_text(content), str(path))
    if height_only:
        flight.position[:, :2] = 0.0
    return flight


def parse_flight(text: str, source: str = "the log") -> Flight:
    """A text log. `source` names it in messages."""
    if not text or text.isspace():
        raise InputError(f"{source}: the file is empty")
    candidates = list(headers(text))
    for header in candidates:
        if is_airsim_header(header):
            return parse_airsim(source, text, header)
        if not trajectory.missing_columns(header):
            return trajectory.parse_trajectory(source, text, header)
        if header.delimiter == " " and is_tum_row(header):
            return parse_tum(source, text, header)
    nearest = min(candidates, key=lambda header: len(trajectory.missing_columns(header)))
    missing = trajectory.missing_columns(nearest)
    if len(missing) < len(trajectory.REQUIRED):
        raise InputError(f"{source}, line {nearest.line}: no column named {' or '.join(missing)}; needs t, x, y and z")
    raise InputError(f"{source}: no header with t, x, y and z, and not a TUM, AirSim or PX4 ULog file")


def is_tum_row(line: Header) -> bool:
    return len(line.names) == len(TUM) and all(re.fullmatch(r"[-+.,e\d]*\d|[-+]?(nan|inf)", x) for x in line.names)


def parse_tum(source: str, text: str, first_row: Header) -> Flight:
    """Seconds, metres with z up, and xyzw of a body whose x axis points forward."""
    return parse_trajectory(source, text, replace(first_row, names=TUM, line=first_row.line - 1))


def is_airsim_header(header: Header) -> bool:
    return set(AIRSIM) <= set(header.names)


def parse_airsim(source: str, text: str, header: Header) -> Flight:
    """Milliseconds and north-east-down. The flight's clock starts at its first sample."""
    columns = [header.names.index(name) for name in AIRSIM]
    named = [index for index, name in enumerate(header.names) if name == "vehiclename"]
    table = Table(source, text, header, columns + named)
    for vehicles in map(table.texts, named):
        for row in np.flatnonzero(np.array(vehicles) != vehicles[0])[:1]:
            raise table.fault(row, f"a second vehicle, {vehicles[row]!r}; keep the rows of one vehicle only")
    values = np.column_stack([table.numbers(column) for column in columns])
    yaw = yaw_of(values[:, 4:] * np.append(NED_TO_WORLD, 1.0), table.fault)
    time = (values[:, 0] - values[0, 0]) / 1000
    return checked(Flight(time=time, position=values[:, 1:4] * NED_TO_WORLD, yaw=yaw), table.fault)
