"""ArduPilot's own logs, .bin and .log: microseconds, north-east-down and degrees.

pymavlink says what each message holds. Its reader indexes every message of a file in memory, so the few that are
needed are picked out here in one pass.
"""

import io
import re
import struct
from array import array
from collections import defaultdict
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError, import_extra
from flyproof.scenarios.logs.choosing import choose_topic, refuse_unmatched
from flyproof.scenarios.logs.earth import Origin, above_first, from_fixes
from flyproof.scenarios.logs.frames import NED
from flyproof.scenarios.logs.log import LogOptions, Signal, Track
from flyproof.scenarios.logs.px4 import DOWNWARD

MARK = b"\xa3\x95"
MAGIC = MARK + b"\x80"
TEXT_FORMAT = re.compile(rb"(?m)^\W*FMT, ?\d+, ?\d+, ?\w+,")
FORMAT = struct.Struct("<BB4s16s64s")  # of a FMT message: type, length, name, field types, field names
BLOCK = 1 << 20
EARTH_RADIUS = 6_378_100.0  # m, as in ArduPilot's Location
ESTIMATORS = ("XKF1", "NKF1", "EKF1")  # newest first; each has its status in the message that ends in 4
POSITIONS = (*ESTIMATORS, "POS", "AHR2")
FIELDS = (
    dict.fromkeys(ESTIMATORS, ("C", "Yaw", "VD", "PN", "PE", "PD"))
    | {name[:3] + "4": ("C", "SS", "PI") for name in ESTIMATORS}
    | dict.fromkeys(("POS", "AHR2"), ("Lat", "Lng", "Alt", "RelHomeAlt", "RelAlt", "Yaw"))
    | {"ATT": ("Yaw",), "EV": ("Id",), "IMU": ("I", "AccZ"), "ORGN": ("Type", "Lat", "Lng")}
    | {"BAT": ("Inst", "Instance", "Volt", "Curr"), "RFND": ("Dist", "Stat", "Orient")}
)
CLOCKS = ("TimeUS", "TimeMS")
DISARMED, LAND_COMPLETE, NOT_LANDED = 11, 18, 28  # events
HAS_POSITION = 0b11000  # bits of an estimator's status: relative, or absolute
RANGE_GOOD = 4

Messages = dict[str, NDArray[Any]]
"""Those of one type: their fields, "time" in seconds, and "place" in the file."""


def read_ardupilot(source: str, file: BinaryIO, options: LogOptions) -> Track:
    refuse_unmatched(source, options)
    is_text = MAGIC not in file.read(4096)
    file.seek(0)
    messages = _from_text(file) if is_text else _from_binary(file)
    timed = [one for one in messages.values() if any(clock in one for clock in CLOCKS)]
    for one in timed:
        one["time"] = one["TimeUS"] / 1e6 if "TimeUS" in one else one["TimeMS"] / 1e3
    ranks = {
        name: rank
        for rank, name in enumerate(POSITIONS)
        if {"time", "PN", "PE", "PD"} <= (keys := messages.get(name, {}).keys())
        or {"time", "Lat", "Lng", "Alt"} <= keys
    }
    if not ranks:
        raise InputError(f"{source}: an ArduPilot log with no position: it has none of {', '.join(POSITIONS)}")
    name = choose_topic(source, ranks, options)
    for one in messages.values():  # old logs do not time their events
        one.setdefault("time", np.interp(one["place"], messages[name]["place"], messages[name]["time"]))
    track = _estimate(name, messages) if name in ESTIMATORS else _fixes(name, messages)
    _add_sensors(track, messages)
    return track


def _estimate(name: str, messages: dict[str, Messages]) -> Track:
    """The estimator runs several cores, and the vehicle flies by the primary one."""
    state, status = messages[name], messages.get(name[:3] + "4", {})
    if "C" in state:
        primary = Signal.of(status["time"], status["PI"]) if "PI" in status else None
        chosen = state["C"] == (state["C"].min() if primary is None else primary.latest(state["time"]))
        state = _where(state, chosen)
        status = _where(status, status["C"] == status["PI"]) if status.keys() >= {"C", "PI"} else status
    position = np.column_stack([state[key] for key in ("PN", "PE", "PD")])
    if "SS" in status and (flags := Signal.of(status["time"], status["SS"])):
        position[flags.latest(state["time"]).astype(int) & HAS_POSITION == 0, :2] = np.nan
    track = Track(f"ArduPilot log, {name}", "us, m, deg", state["time"], position, NED)
    track.yaw = np.radians(state["Yaw"]) if "Yaw" in state else None
    track.climb = -state["VD"] if "VD" in state else None
    if (origins := messages.get("ORGN", {})).keys() >= {"Type", "Lat", "Lng"}:
        for row in np.flatnonzero(origins["Type"] == 0)[-1:]:  # the other type is home
            track.origin = Origin(float(origins["Lat"][row]), float(origins["Lng"][row]), EARTH_RADIUS)
    return track


def _fixes(name: str, messages: dict[str, Messages]) -> Track:
    fixes = messages[name]
    height = fixes.get("RelHomeAlt", fixes.get("RelAlt", above_first(fixes["Alt"], fixes["Lat"])))
    position, origin = from_fixes(fixes["Lat"], fixes["Lng"], height)
    track = Track(f"ArduPilot log, {name}", "us, m, deg", fixes["time"], position, NED, origin=origin)
    attitude = fixes if "Yaw" in fixes else messages.get("ATT", {})
    if "Yaw" in attitude and (yaw := Signal.of(attitude["time"], np.radians(attitude["Yaw"]))):
        track.yaw = yaw.nearest(track.time)
    return track


def _add_sensors(track: Track, messages: dict[str, Messages]) -> None:
    if "Id" in (events := messages.get("EV", {})) and np.isin(events["Id"], (LAND_COMPLETE, NOT_LANDED)).any():
        events = _where(events, np.isin(events["Id"], (DISARMED, LAND_COMPLETE, NOT_LANDED)))
        # Only changes are logged, so it began on the ground unless the first of them is a landing.
        landed = np.append(events["Id"][0] != LAND_COMPLETE, events["Id"] != NOT_LANDED)
        track.landed = Signal.of(np.append(0.0, events["time"]), landed)
    if "AccZ" in (imu := messages.get("IMU", {})):
        imu = _where(imu, imu["I"] == imu["I"].min()) if "I" in imu else imu
        track.lift = Signal.of(imu["time"], -imu["AccZ"])
    if (finder := messages.get("RFND", {})).keys() >= {"Dist", "Stat", "Orient"}:
        finder = _where(finder, (finder["Stat"] == RANGE_GOOD) & (finder["Orient"] == DOWNWARD))
        track.ground_distance = Signal.of(finder["time"], finder["Dist"])
    if (power := messages.get("BAT", {})).keys() >= {"Volt", "Curr"}:
        instance = power.get("Inst", power.get("Instance", np.zeros(len(power["time"]))))
        for battery in (_where(power, instance == number) for number in np.unique(instance)):
            track.batteries += filter(None, [Signal.of(battery["time"], battery["Volt"] * battery["Curr"])])


def _where(messages: Messages, mask: NDArray[np.bool_]) -> Messages:
    return {key: values[mask] for key, values in messages.items()}


def _from_binary(file: BinaryIO) -> dict[str, Messages]:
    """Damaged stretches are passed over up to the next mark, as pymavlink does."""
    reader = import_extra("pymavlink.DFReader", "logs")
    lengths = {MAGIC[2]: 3 + FORMAT.size}
    formats: dict[int, Any] = {}
    bodies: dict[int, bytearray] = defaultdict(bytearray)
    places: dict[int, array[int]] = defaultdict(lambda: array("q"))
    data, start, at = b"", 0, 0
    while block := file.read(BLOCK):
        data, start, at = data[at:] + block, start + at, 0
        while at + 3 <= len(data):
            kind = data[at + 2]
            length = lengths.get(kind) if data.startswith(MARK, at) else None
            if length is None:
                at = found if (found := data.find(MARK, at + 1)) >= 0 else len(data) - 1
                continue
            if at + length > len(data):
                break
            if kind in formats:
                # A message that was cut short runs into the next one, and its numbers are nonsense.
                if at + length + 2 <= len(data) and data[at + length] != MARK[0] and MARK in data[at + 3 : at + length]:
                    at += 3
                    continue
                bodies[kind] += data[at + 3 : at + length]
                places[kind].append(start + at)
            elif kind == MAGIC[2]:
                number, size, *texts = FORMAT.unpack_from(data, at + 3)
                name, types, columns = (text.partition(b"\0")[0].decode("latin_1") for text in texts)
                is_sound = size >= 3 and lengths.setdefault(number, size) == size
                if is_sound and name in FIELDS and set(types) <= reader.FORMAT_TO_STRUCT.keys():
                    formats.setdefault(number, reader.DFFormat(number, name, size, types, columns))
            at += length
    return {
        layout.name: _decoded(layout, bodies.pop(kind)) | {"place": np.array(places[kind])}
        for kind, layout in formats.items()
        if places[kind] and struct.calcsize(layout.msg_struct) == layout.len - 3
    }


def _decoded(layout: Any, bodies: bytearray) -> Messages:
    from pymavlink.DFReader import FORMAT_TO_STRUCT

    fields, offset = {}, 0
    for column, letter in zip(layout.columns, layout.format, strict=False):
        code, factor, _ = FORMAT_TO_STRUCT[letter]
        if column in (*FIELDS[layout.name], *CLOCKS) and len(code) == 1:
            size = layout.len - 3
            raw: NDArray[Any] = np.ndarray(len(bodies) // size, f"<{code}", bodies, offset, (size,))
            fields[column] = raw.astype(float) * (factor or 1.0)
        offset += struct.calcsize(f"<{code}")
    return fields


def _from_text(file: BinaryIO) -> dict[str, Messages]:
    """Mission Planner's .log: a message a line, with its numbers already scaled."""
    wanted: dict[str, dict[str, int]] = {}
    widths: dict[str, int] = {}
    rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for place, line in enumerate(io.TextIOWrapper(file, encoding="latin_1")):
        name = line[: line.find(",")]
        if name != "FMT" and name not in wanted:
            continue
        cells = [cell.strip() for cell in line.split(",")]
        if name == "FMT" and len(cells) > 5 and cells[3] in FIELDS:
            keys = (*FIELDS[cells[3]], *CLOCKS)
            wanted.setdefault(cells[3], {key: index for index, key in enumerate(cells[5:], start=1) if key in keys})
            widths.setdefault(cells[3], len(cells) - 4)
        elif name != "FMT" and len(cells) == widths[name]:
            try:
                rows[name].extend([*(float(cells[index]) for index in wanted[name].values()), place])
            except ValueError:  # a line that was cut short
                continue
    return {
        name: dict(zip([*wanted[name], "place"], np.reshape(values, (-1, len(wanted[name]) + 1)).T, strict=True))
        for name, values in rows.items()
        if values
    }
