"""Reading a flight log of any known format, told by its content."""

import io
import re
from pathlib import Path
from typing import BinaryIO

from flyproof.core.errors import InputError
from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.logs import ardupilot, bags, mavlink, px4
from flyproof.scenarios.logs.conversion import to_log
from flyproof.scenarios.logs.log import Log, LogOptions, Track
from flyproof.scenarios.logs.text.reading import read_text
from flyproof.scenarios.logs.trajectory import MAX_TEXT_BYTES

BINARY_FORMATS = "PX4 ULog, ArduPilot .bin, MAVLink .tlog, ROS bags and MCAP"
OTHER_FILES = {
    b"PK\x03\x04": "a zip archive or a spreadsheet; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save it as CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or give the bag's folder",
    b"PAR1": "a Parquet file; save it as CSV",
    b"\x89HDF": "an HDF5 file; save it as CSV",
    b"ULogEnc": "an encrypted ULog; decrypt it",
}
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def read_log(path: Path, options: LogOptions | None = None) -> Log:
    """A flight that was recorded elsewhere, in the task's frame. Any fault is an `InputError` that names the file."""
    path, options = Path(path), options or LogOptions()
    if path.name == "metadata.yaml":
        path = path.parent
    if path.is_dir():
        if not (path / "metadata.yaml").is_file():
            raise InputError(f"{path}: a folder, and not a ROS 2 bag, which has a metadata.yaml; name the logs in it")
        return to_log(str(path), bags.read_bag(path, False, options), options)
    try:
        with path.open("rb") if path.is_file() else io.BytesIO(read_limited(path, MAX_TEXT_BYTES)) as file:
            return to_log(str(path), _read_track(path, file, options), options)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _read_track(path: Path, file: BinaryIO, options: LogOptions) -> Track:
    source, start = str(path), file.read(4096)
    file.seek(0)
    if start.startswith(px4.MAGIC):
        track = px4.read_ulog(source, file, options)
    elif start.startswith(ardupilot.MAGIC) or start.count(ardupilot.MAGIC) > 10 or ardupilot.TEXT_FORMAT.search(start):
        track = ardupilot.read_ardupilot(source, file, options)
    elif start.startswith((bags.ROS1, bags.MCAP, bags.SQLITE)):
        track = bags.read_bag(path, start.startswith(bags.ROS1), options)
    elif mavlink.is_tlog(start) or (path.suffix.lower() == ".tlog" and mavlink.PACKET.search(start)):
        track = mavlink.read_tlog(source, file, options)
    else:
        for magic, words in OTHER_FILES.items():
            if start.startswith(magic):
                raise InputError(f"{source}: this is {words}")
        _refuse_binary(source, start)
        text = decode_text(read_limited(path, MAX_TEXT_BYTES) if path.is_file() else file.read())
        return read_text(source, text, options)
    if options.columns:
        raise InputError(f"{source}: --columns is for tables, and this is a {track.format}; choose with --topic")
    return track


def _refuse_binary(source: str, start: bytes) -> None:
    is_wide = start.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")) or not any(start[1:200:2])
    if not is_wide and len(CONTROL.findall(start.rstrip(b"\0").decode("latin_1"))) > len(start.rstrip(b"\0")) / 100:
        raise InputError(f"{source}: a binary file of no known format. Flyproof reads tables of text, {BINARY_FORMATS}")
