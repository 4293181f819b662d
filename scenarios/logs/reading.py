"""Reading a flight log of any known format, told by its content."""

from pathlib import Path

from flyproof.scenarios.errors import InputError
from flyproof.scenarios.files import decode_text, read_limited
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import recordings, trajectory, ulog
from flyproof.scenarios.logs.table import headers

MAX_LOG_BYTES = 300_000_000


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
        if recordings.is_airsim_header(header):
            return recordings.parse_airsim(source, text, header)
        if not trajectory.missing_columns(header):
            return trajectory.parse_trajectory(source, text, header)
        if header.delimiter == " " and recordings.is_tum_row(header):
            return recordings.parse_tum(source, text, header)
    nearest = min(candidates, key=lambda header: len(trajectory.missing_columns(header)))
    missing = trajectory.missing_columns(nearest)
    if len(missing) < len(trajectory.REQUIRED):
        raise InputError(f"{source}, line {nearest.line}: no column named {' or '.join(missing)}; needs t, x, y and z")
    raise InputError(f"{source}: no header with t, x, y and z, and not a TUM, AirSim or PX4 ULog file")
