"""PX4 ULog: the estimator's local position, and the land detector for contact."""

import contextlib
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError, import_extra
from flyproof.core.frames import Floats
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs.samples import NED_TO_WORLD, checked

MAGIC = b"ULog\x01\x12\x35"
POSITION, LANDED = "vehicle_local_position", "vehicle_land_detected"
DETECTOR_LAG = 3.0  # s: the most by which a detected contact is dated back
GROUND_BAND = 0.05  # m from the height at which the detector fired

Topic = dict[str, NDArray[Any]]


def parse_ulog(source: str, content: bytes, height_only: bool) -> Flight:
    """Microseconds and north-east-down. The flight's clock starts at its first valid position."""
    pyulog = import_extra("pyulog", "logs")
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # pyulog prints what it skips, which would spoil --json
            log = pyulog.ULog(io.BytesIO(content), [POSITION, LANDED])
    except Exception as error:  # a damaged file surfaces as struct.error, KeyError, TypeError and more
        raise InputError(f"{source}: not a readable ULog: {error!r}") from error
    topics = {topic.name: topic.data for topic in log.data_list if topic.multi_id == 0}
    if POSITION not in topics:
        raise InputError(f"{source}: the log has no {POSITION} samples")
    return flight_from(source, topics[POSITION], topics.get(LANDED), height_only)


def flight_from(source: str, local: Topic, landed: Topic | None, height_only: bool = False) -> Flight:
    """Samples that the estimator marks invalid are left out, so a long run of them is a gap."""
    resets = (("x", "xy", "delta_xy[0]"), ("y", "xy", "delta_xy[1]"), ("z", "z", "delta_z"))
    position = np.column_stack([_without_resets(local, *names) for names in resets]) * NED_TO_WORLD
    yaw = -_without_resets(local, "heading" if "heading" in local else "yaw", "heading", "delta_heading")
    valid = (local["z_valid"] != 0) & np.isfinite(position[:, 2])
    if not valid.any():
        raise InputError(f"{source}: the estimator never had a valid height (z_valid is 0)")
    if not height_only:
        valid &= (local["xy_valid"] != 0) & np.isfinite(position).all(axis=1)
    if not valid.any():
        advice = "--height-only judges it as if x and y were 0"
        raise InputError(f"{source}: the estimator never had a valid horizontal position (xy_valid is 0); {advice}")
    stamps, position, yaw = local["timestamp"][valid].astype(np.int64), position[valid], yaw[valid]
    time = (stamps - stamps[0]) / 1e6
    contact = None
    if landed is not None:
        touching = (landed["landed"] != 0) | (landed.get("ground_contact", 0) != 0)
        reported = np.searchsorted(landed["timestamp"].astype(np.int64), stamps, side="right") - 1
        contact = _dated_back(touching[np.maximum(reported, 0)], time, position[:, 2])
    flight = Flight(time=time, position=position, yaw=yaw if np.isfinite(yaw).all() else None, contact=contact)
    return checked(flight, lambda row, message: InputError(f"{source}, at {time[row]:.3f} s: {message}"))


def _without_resets(local: Topic, name: str, group: str, delta: str) -> Floats:
    """An estimator reset moves the estimate, not the vehicle: earlier samples are carried into the final frame."""
    values = local[name].astype(float)
    counter = local.get(f"{group}_reset_counter")
    if counter is None or delta not in local:
        return values
    jumps = np.cumsum(np.where(np.diff(counter, prepend=counter[0]) != 0, local[delta], 0.0))
    return values + jumps[-1] - jumps


def _dated_back(contact: NDArray[np.bool_], time: Floats, z: Floats) -> NDArray[np.bool_]:
    """The detector fires only once the vehicle has been still for a while, when even a crash looks gentle."""
    dated = contact.copy()
    for fired in np.flatnonzero(contact[1:] & ~contact[:-1]) + 1:
        earliest = int(np.searchsorted(time, time[fired] - DETECTOR_LAG))
        highest = earliest + int(z[earliest : fired + 1].argmax())  # so that the take-off of a short hop is not chosen
        down = np.flatnonzero(z[highest : fired + 1] <= z[fired] + GROUND_BAND)
        dated[highest + down[0] : fired] = True
    return dated
