"""What is written down at each step of a flight, and the endings that follow from it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flyproof.envs.backend import CameraPose, VehicleState
from flyproof.scenarios.flight import STILL_ANGLE, STILL_DISTANCE, Ending
from flyproof.scenarios.task import Rules

PAUSE_MARGIN = 2.0  # s of holding still, beyond a pause, that end a flight; slowing and setting off look still too
LONGEST = 3600.0  # s of any flight, however much of it is spent waiting
BRAKED_SPEED = 0.05  # m/s and rad/s, under which a vehicle is at rest after Stop once it has been so for
BRAKED_FOR = 0.6  # s, or on a surface for
LANDED_FOR = 1.5  # s
LONGEST_BRAKING = 6.0  # s; gusts may never let it rest
CLOCK_TOLERANCE = 1e-6  # s; tenths of a second do not add up exactly


class LogEntry(NamedTuple):
    """The end of one step."""

    time: float
    state: VehicleState
    yaw: float  # unwrapped
    tilt: float
    camera: CameraPose
    touched: str  # during the step; anything else takes precedence over what may be touched
    waiting: bool  # the step was spent holding for the policy
    chosen: float  # s of the flight so far that were not
    braking: bool = False  # the step came after Stop
    collided: bool = False  # what it touched may not be touched
    energy: float = 0.0  # Wh used so far
    held_up: tuple[str, ...] = ()  # the movers that stood waiting for it during the step


def has_moved(now: LogEntry, since: LogEntry) -> bool:
    """Whether it is no longer holding still where it was. Touching down is a move, however slow the last of it."""
    apart = math.dist(now.state.position.tolist(), since.state.position.tolist())
    return apart > STILL_DISTANCE or abs(now.yaw - since.yaw) > STILL_ANGLE or bool(now.touched and not since.touched)


def ending_of(now: LogEntry, still_since: LogEntry, rules: Rules, charge: float) -> Ending | None:
    """How the flight ends at this entry, if it does. Whether the task is done plays no part.

    Waiting for the policy stops the clocks of holding still and of the time limit, without restarting them.
    """
    if now.collided:
        return Ending.COLLISION
    if now.energy >= charge:
        return Ending.BATTERY_EMPTY
    if rules.duration is not None:
        if now.time >= rules.duration - CLOCK_TOLERANCE:
            return Ending.DURATION
    elif now.chosen - still_since.chosen >= rules.pause + PAUSE_MARGIN - CLOCK_TOLERANCE:
        return Ending.LANDED if now.touched else Ending.SETTLED
    # One that came to rest in time is given as long as it takes to show that it will stay so.
    late = still_since.chosen >= rules.time_limit - CLOCK_TOLERANCE or now.time >= LONGEST
    return Ending.TIME_LIMIT if late else None


def is_at_rest(braking: Sequence[LogEntry]) -> bool:
    """Whether the entries from Stop on show that the vehicle has settled."""
    now = braking[-1]
    needed = LANDED_FOR if now.touched else BRAKED_FOR
    for entry in reversed(braking):
        speed = max(math.hypot(*entry.state.velocity.tolist()), abs(entry.state.angular_velocity[2]))
        if speed > BRAKED_SPEED or entry.touched != now.touched:
            break
        if now.time - entry.time >= needed - CLOCK_TOLERANCE:
            return True
    return now.time - braking[0].time >= LONGEST_BRAKING - CLOCK_TOLERANCE
