"""What is written down at each step of a flight, and the endings that follow from it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flyproof.envs.backend import CameraPose, VehicleState
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.task import Rules

LANDED_AFTER = 1.5  # s of unbroken contact with the landing surface
SETTLED_AFTER = 3.0  # s of keeping, by choice, within
STILL_DISTANCE = 0.15  # m and
STILL_ANGLE = math.radians(10)
CLOCK_TOLERANCE = 1e-6  # s; tenths of a second do not add up exactly


class Entry(NamedTuple):
    """The end of one step."""

    time: float
    state: VehicleState
    yaw: float  # unwrapped
    tilt: float
    camera: CameraPose
    touched: str  # during the step; anything else takes precedence over the landing surface
    waiting: bool  # the step was spent holding for the policy
    chosen: float  # s of the flight so far that were not


def ending_of(log: Sequence[Entry], rules: Rules) -> Ending | None:
    """How the flight ends at its last entry, if it does."""
    now = log[-1]
    if now.touched and now.touched != rules.landing_surface:
        return Ending.COLLISION
    if rules.duration is not None:
        if now.time >= rules.duration - CLOCK_TOLERANCE:
            return Ending.DURATION
    elif now.touched:  # touching down after a hover must not be cut short as standing still
        if _has_landed(log):
            return Ending.LANDED
    elif _has_settled(log):
        return Ending.SETTLED
    return Ending.TIME_LIMIT if now.time >= rules.time_limit - CLOCK_TOLERANCE else None


def _has_landed(log: Sequence[Entry]) -> bool:
    for entry in reversed(log):
        if not entry.touched:
            break
        if log[-1].time - entry.time >= LANDED_AFTER - CLOCK_TOLERANCE:
            return True
    return False


def _has_settled(log: Sequence[Entry]) -> bool:
    """Waiting stops the count without restarting it, or a slow policy that holds still could never finish."""
    now = log[-1]
    here = now.state.position.tolist()
    for entry in reversed(log):
        if math.dist(entry.state.position.tolist(), here) > STILL_DISTANCE or abs(entry.yaw - now.yaw) > STILL_ANGLE:
            break
        if now.chosen - entry.chosen >= SETTLED_AFTER - CLOCK_TOLERANCE:
            return True
    return False
