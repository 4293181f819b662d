"""A ground station's telemetry log, .tlog: MAVLink packets, each after the time at which it arrived."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.core.frames import Floats
from flyproof.scenarios.logs import ardupilot, px4
from flyproof.scenarios.logs.choosing import choose_topic, choose_vehicle
from flyproof.scenarios.logs.earth import Origin, from_fixes
from flyproof.scenarios.logs.frames import NED
from flyproof.scenarios.logs.log import LogOptions, Signal, Track

PACKET = re.compile(rb"\0[\0-\x0f].{6}[\xfd\xfe]", re.DOTALL)  # microseconds, big-endian, and a packet's first byte
LOCAL, GLOBAL = "LOCAL_POSITION_NED", "GLOBAL_POSITION_INT"
FIELDS = {
    LOCAL: ("time_boot_ms", "x", "y", "z", "vz"),
    GLOBAL: ("time_boot_ms", "lat", "lon", "relative_alt", "vz", "hdg"),
    "ATTITUDE": ("time_boot_ms", "yaw"),
    "DISTANCE_SENSOR": ("current_distance", "orientation"),
    "EXTENDED_SYS_STATE": ("landed_state",),
    "GPS_GLOBAL_ORIGIN": ("latitude", "longitude"),
    "HEARTBEAT": ("autopilot", "system_status"),
    "SYS_STATUS": ("voltage_battery", "current_battery"),
}
UNKNOWN = 65535
ARDUPILOT = 3
STANDBY, ACTIVE = 3, 4  # ArduCopter is on standby whenever it has landed, armed or not
ON_GROUND = 1
REBOOT = 5.0  # s by which the vehicle's clock must go back for that to be a restart, and not a late packet

Messages = dict[str, Floats]
"""Those of one type from one vehicle: their fields, and when each "arrived", in seconds."""


def is_tlog(start: bytes) -> bool:
    """It has no magic number, so two packets must follow one another."""
    if not PACKET.match(start) or len(start) < 11:
        return False
    end = _packet_end(start, 0)
    return end + 9 > len(start) or bool(PACKET.match(start, end))


def read_tlog(source: str, file: BinaryIO, options: LogOptions) -> Track:
    vehicles = {name: one for name, one in _decode(file).items() if LOCAL in one or GLOBAL in one}
    if not vehicles:
        raise InputError(f"{source}: a MAVLink log with no position: it has neither {LOCAL} nor {GLOBAL}")
    system = choose_vehicle(source, vehicles, options.vehicle)
    messages = vehicles[system]
    fixes = int(np.count_nonzero(messages[GLOBAL]["lat"])) if GLOBAL in messages else 0
    # The local position is finer, but some ground stations ask for it seldom or never.
    ranks = {LOCAL: 2 * (len(messages.get(LOCAL, {}).get("x", ())) < fixes / 2), GLOBAL: 1}
    name = choose_topic(source, {key: ranks[key] for key in ranks if key in messages}, LogOptions(topic=options.topic))
    state, time = _in_order(messages[name])
    words = f"MAVLink telemetry, {name} of system {system}"
    if name == LOCAL:
        position = np.column_stack([state[axis] for axis in "xyz"])
        track = Track(words, "ms, m, rad", time, position, NED, climb=-state["vz"])
    else:
        position, origin = from_fixes(state["lat"] / 1e7, state["lon"] / 1e7, state["relative_alt"] / 1000)
        track = Track(words, "ms, mm, deg", time, position, NED, origin=origin, climb=-state["vz"] / 100)
        track.yaw = np.radians(np.where(state["hdg"] == UNKNOWN, np.nan, state["hdg"] / 100))
    ahead = time - state["arrived"]

    def signal(kind: str, values: Floats) -> Signal | None:
        arrived = messages[kind]["arrived"]
        return Signal.of(arrived + np.interp(arrived, np.maximum.accumulate(state["arrived"]), ahead), values)

    if "ATTITUDE" in messages and (name == LOCAL or track.yaw is None or np.isnan(track.yaw).any()):
        attitude, when = _in_order(messages["ATTITUDE"])
        track.yaw = np.interp(time, when, np.unwrap(attitude["yaw"]))
        track.yaw[np.isnan(Signal(when, when).nearest(time))] = np.nan
    pulse = messages.get("HEARTBEAT", {})
    is_ardupilot = bool(pulse) and (pulse["autopilot"] == ARDUPILOT).any()
    if "EXTENDED_SYS_STATE" in messages and (landed := messages["EXTENDED_SYS_STATE"]["landed_state"]).any():
        track.landed = signal("EXTENDED_SYS_STATE", np.where(landed > 0, landed == ON_GROUND, np.nan))
    elif is_ardupilot:
        status = np.where(pulse["autopilot"] == ARDUPILOT, pulse["system_status"], np.nan)
        track.landed = signal("HEARTBEAT", np.where(status <= ACTIVE, status <= STANDBY, np.nan))
    if finder := messages.get("DISTANCE_SENSOR"):
        metres = np.where(finder["orientation"] == px4.DOWNWARD, finder["current_distance"] / 100, np.nan)
        track.ground_distance = signal("DISTANCE_SENSOR", metres)
    if power := messages.get("SYS_STATUS"):
        known = (power["voltage_battery"] != UNKNOWN) & (power["current_battery"] >= 0)
        watts = np.where(known, power["voltage_battery"] / 1000 * power["current_battery"] / 100, np.nan)
        track.batteries += filter(None, [signal("SYS_STATUS", watts)])
    if name == LOCAL:
        track.origin = _origin(track, messages, ardupilot.EARTH_RADIUS if is_ardupilot else px4.EARTH_RADIUS)
    return track


def _in_order(messages: Messages) -> tuple[Messages, Floats]:
    """By the vehicle's clock, with each moment once. After a restart that clock goes on by the ground station's."""
    time = messages["time_boot_ms"] / 1000
    steps, waited = np.diff(time, prepend=time[0]), np.diff(messages["arrived"], prepend=messages["arrived"][0])
    time = time + np.cumsum(np.where(steps < -REBOOT, np.maximum(waited, 1e-3) - steps, 0.0))
    time, rows = np.unique(time, return_index=True)
    return {key: values[rows] for key, values in messages.items()}, time


def _origin(track: Track, messages: dict[str, Messages], radius: float) -> Origin | None:
    """As stated, or else from a moment at which both positions are known."""
    if stated := messages.get("GPS_GLOBAL_ORIGIN"):
        return Origin(stated["latitude"][-1] / 1e7, stated["longitude"][-1] / 1e7, radius)
    if GLOBAL not in messages:
        return None
    fixes, time = _in_order(messages[GLOBAL])
    for row in np.flatnonzero((fixes["lat"] != 0) & (time >= track.time[0]) & (time <= track.time[-1]))[:1]:
        north, east = (np.interp(time[row], track.time, column) for column in track.position.T[:2])
        latitude = fixes["lat"][row] / 1e7 - np.degrees(north / radius)
        longitude = fixes["lon"][row] / 1e7 - np.degrees(east / radius / np.cos(np.radians(latitude)))
        return Origin(float(latitude), float(longitude), radius)
    return None


def _decode(file: BinaryIO) -> dict[str, dict[str, Messages]]:
    """By system and type. Only the types in `FIELDS` are decoded, and one with a wrong checksum is left out."""
    dialect = import_extra("pymavlink.dialects.v20.common", "logs")
    link = dialect.MAVLink(None)
    names = {getattr(dialect, f"MAVLINK_MSG_ID_{name}"): name for name in FIELDS}
    rows: dict[tuple[int, int, str], array[float]] = defaultdict(lambda: array("d"))
    for record in _records(file):
        name = names.get(record[13] if record[8] == 0xFE else int.from_bytes(record[15:18], "little"))
        if name is None:
            continue
        try:
            message = link.decode(bytearray(record[8:]))
        except dialect.MAVError:
            continue
        values = [int.from_bytes(record[:8]) / 1e6, *(getattr(message, key) for key in FIELDS[name])]
        rows[message.get_srcSystem(), message.get_srcComponent(), name].extend(values)
    found: dict[str, dict[str, Messages]] = defaultdict(dict)
    for system, _, name in (keys := sorted(rows)):  # the autopilot is component 1; a gimbal or computer comes later
        first = next(key for key in keys if (key[0], key[2]) == (system, name))
        table = np.reshape(rows[first], (-1, len(FIELDS[name]) + 1))
        found[str(system)][name] = dict(zip(("arrived", *FIELDS[name]), table.T, strict=True))
    return found


def _records(file: BinaryIO) -> Iterator[bytes]:
    data, at = b"", 0
    while block := file.read(ardupilot.BLOCK):
        data, at = data[at:] + block, 0
        while (found := PACKET.search(data, at)) and found.start() + 11 <= len(data):
            at = found.start()
            end = _packet_end(data, at)
            if end > len(data):
                break
            whole = end + 9 > len(data) or PACKET.match(data, end)
            if whole:
                yield data[at:end]
            at = end if whole else at + 1
        else:
            at = max(at, len(data) - 10)


def _packet_end(data: bytes, at: int) -> int:
    """MAVLink 1 has 8 bytes besides the payload. MAVLink 2 has 12, and 13 more if it is signed."""
    return at + 8 + data[at + 9] + (8 if data[at + 8] == 0xFE else 12 + 13 * (data[at + 10] & 1))
