"""PX4's topics, from a ULog, a table or a ROS 2 bag: microseconds and north-east-down."""

import contextlib
import io
import re
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError, import_extra
from flyproof.core.frames import Floats
from flyproof.scenarios.logs.choosing import choose_topic, refuse_unmatched, words_of
from flyproof.scenarios.logs.earth import Origin
from flyproof.scenarios.logs.frames import NED
from flyproof.scenarios.logs.log import LogOptions, Signal, Track

MAGIC = b"ULog\x01\x12\x35"
EARTH_RADIUS = 6_371_000.0  # m, as in PX4's map projection
DOWNWARD = 25  # a range finder's orientation, in MAVLink's numbering
POSITION = "vehicle_local_position"
OTHER_POSITIONS = (f"{POSITION}_groundtruth", "vehicle_odometry", "vehicle_visual_odometry", "vehicle_mocap_odometry")
FIELDS = {
    POSITION: (
        *("x", "y", "z", "vz", "heading", "yaw", "xy_valid", "z_valid", "v_z_valid"),
        *("position_0", "position_1", "position_2", "q_0", "q_1", "q_2", "q_3"),  # as odometry has them
        *("xy_reset_counter", "z_reset_counter", "heading_reset_counter"),
        *("delta_xy_0", "delta_xy_1", "delta_z", "delta_heading", "ref_timestamp", "ref_lat", "ref_lon", "ref_alt"),
        *("dist_bottom", "dist_bottom_valid", "dist_bottom_sensor_bitfield"),
    ),
    "vehicle_land_detected": ("landed", "maybe_landed", "ground_contact"),
    "sensor_combined": ("accelerometer_m_s2_2",),
    "distance_sensor": ("current_distance", "orientation", "signal_quality"),
    "battery_status": ("voltage_v", "current_a"),
}

Topic = dict[str, NDArray[Any]]
"""One instance of a topic: its fields by `field_name`, and "time" in seconds. NaN marks rows of other topics."""


def field_name(title: str) -> str:
    """delta_xy_0, from pyulog's delta_xy[0] or PlotJuggler's delta_xy.00."""
    return re.sub(r"_0(\d)$", r"_\1", words_of(title))


def read_ulog(source: str, file: BinaryIO, options: LogOptions) -> Track:
    """pyulog passes over the topics that are not asked for, so memory does not grow with them."""
    pyulog = import_extra("pyulog", "logs")
    refuse_unmatched(source, options)
    ranks = dict.fromkeys(OTHER_POSITIONS, 1) | {POSITION: 0}
    position = choose_topic(source, ranks, options)
    names = {position: POSITION} | {name: name for name in FIELDS if name != POSITION}
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # pyulog prints what it skips, which would spoil --json
            log = pyulog.ULog(file, list(names))
    except Exception as error:  # a damaged file surfaces as struct.error, KeyError, TypeError and more
        raise InputError(f"{source}: not a readable ULog: {error!r}") from error
    topics: dict[str, list[Topic]] = {}
    for found in log.data_list:
        name = names[found.name]
        fields = {field_name(key): values for key, values in found.data.items() if field_name(key) in FIELDS[name]}
        topics.setdefault(name, []).append(fields | {"time": found.data["timestamp"] / 1e6})
    if POSITION not in topics or not {"z", "position_2"} & topics[POSITION][0].keys():
        raise InputError(f"{source}: the log has no {position} samples")
    local = topics[POSITION][0]
    for flag, what in (("z_valid", "height"), ("xy_valid", "horizontal position"))[: 1 if options.height_only else 2]:
        if position == POSITION and flag in local and not local[flag].any():
            advice = "; --height-only judges it as if x and y were 0" * (flag == "xy_valid")
            raise InputError(f"{source}: the estimator never had a valid {what} ({flag} is 0){advice}")
    if position != POSITION:  # a simulator's truth does not always set them
        topics[POSITION][0] = {key: values for key, values in local.items() if not key.endswith("_valid")}
    return track_of(f"PX4 ULog, {position}", topics)


def positions(local: Topic) -> Floats:
    """(N, 3) as logged."""
    keys = "xyz" if "z" in local else ("position_0", "position_1", "position_2")
    return np.column_stack([local[key] for key in keys]).astype(float)


def track_of(words: str, topics: Mapping[str, list[Topic]]) -> Track:
    """Positions that the estimator marks invalid are NaN, so a long run of them is a gap."""
    local = topics[POSITION][0]
    time, position = local["time"], positions(local)
    track = Track(words, "us, m, rad", time, position, NED)
    _apply_resets(track, local)
    position[_is(local, "xy_valid", 0), :2] = position[_is(local, "z_valid", 0), 2] = np.nan
    if (heading := local.get("heading", local.get("yaw"))) is not None:
        # A heading is reset when the estimator learns that it was wrong all along. The vehicle did not turn.
        jumps = np.cumsum(_jumps(local, "heading_reset_counter", "delta_heading"))
        track.yaw = heading + jumps[-1] - jumps
    elif "q_3" in local:
        track.quaternion = np.column_stack([local[f"q_{index}"] for index in (1, 2, 3, 0)]).astype(float)
    if "vz" in local:
        track.climb = np.where(_is(local, "v_z_valid", 0), np.nan, -local["vz"].astype(float))
    for detector in topics.get("vehicle_land_detected", [])[:1]:
        if stages := [detector[key] for key in FIELDS["vehicle_land_detected"] if key in detector]:
            track.landed = Signal.of(detector["time"], np.max(stages, axis=0))
    for imu in topics.get("sensor_combined", [])[:1]:
        if "accelerometer_m_s2_2" in imu:
            track.lift = Signal.of(imu["time"], -imu["accelerometer_m_s2_2"])
    track.ground_distance = _ground_distance(local, topics.get("distance_sensor", []))
    for battery in (one for one in topics.get("battery_status", []) if one.keys() >= {"voltage_v", "current_a"}):
        amperes = np.where(battery["current_a"] < 0, np.nan, battery["current_a"])  # -1 is "unknown"
        track.batteries += filter(None, [Signal.of(battery["time"], battery["voltage_v"] * amperes)])
    return track


def _is(topic: Topic, key: str, value: int) -> NDArray[np.bool_]:
    return topic[key] == value if key in topic else np.zeros(len(topic["time"]), dtype=bool)


def _changes(topic: Topic, key: str) -> NDArray[np.bool_]:
    """Where a field differs from its last known value."""
    changed = np.zeros(len(topic["time"]), dtype=bool)
    if key in topic:
        rows = np.flatnonzero(np.isfinite(topic[key]))
        changed[rows[1:]] = topic[key][rows[1:]] != topic[key][rows[:-1]]
    return changed


def _jumps(local: Topic, counter: str, delta: str) -> Floats:
    return np.where(_changes(local, counter), np.nan_to_num(local.get(delta, 0.0)), 0.0).astype(float)


def _apply_resets(track: Track, local: Topic) -> None:
    """Carry earlier samples into the final frame where the origin moved, and leave them where drift was corrected.

    PX4 counts a reset in both cases. Only when the origin moves does it also change the `ref_` fields.
    """
    deltas = (("xy", "delta_xy_0"), ("xy", "delta_xy_1"), ("z", "delta_z"))
    jumps = np.column_stack([_jumps(local, f"{group}_reset_counter", delta) for group, delta in deltas])
    across, upright = _changes(local, "ref_lat") | _changes(local, "ref_lon"), _changes(local, "ref_alt")
    renewed = _changes(local, "ref_timestamp") & ~across & ~upright  # as when the first fix sets them
    moved = np.column_stack([across | renewed, across | renewed, upright | renewed])
    # The reset may be published a sample before or after the new origin.
    near = moved | np.roll(moved, 1, axis=0) | np.roll(moved, -1, axis=0)
    shifts = np.cumsum(jumps * near, axis=0)
    track.position += shifts[-1] - shifts
    drift = jumps * ~near
    track.corrections = -np.cumsum(drift[:, 2])
    sizes = np.linalg.norm(drift, axis=1) * ~_is(local, "xy_valid", 0)
    if (count := int((sizes > 0.05).sum())) > 0:
        times = "once" if count == 1 else f"{count} times"
        track.notes.append(f"the estimator corrected drift {times}, so the path jumps by up to {sizes.max():.2f} m")
    if local.keys() >= {"ref_lat", "ref_lon"}:
        known = np.flatnonzero(np.isfinite(local["ref_lat"]) & (local["ref_lat"] != 0))
        for row in known[-1:]:
            track.origin = Origin(float(local["ref_lat"][row]), float(local["ref_lon"][row]), EARTH_RADIUS)


def _ground_distance(local: Topic, finders: list[Topic]) -> Signal | None:
    for finder in (one for one in finders if "current_distance" in one):
        down = _is(finder, "orientation", DOWNWARD) | ("orientation" not in finder)
        distance = np.where(down & ~_is(finder, "signal_quality", 0), finder["current_distance"], np.nan)
        if signal := Signal.of(finder["time"], distance):
            return signal
    if "dist_bottom" not in local:
        return None
    # Without a sensor, dist_bottom is only the height estimate again.
    measured = _is(local, "dist_bottom_valid", 1) & ~_is(local, "dist_bottom_sensor_bitfield", 0)
    return Signal.of(local["time"], np.where(measured, local["dist_bottom"], np.nan))
