"""What flights look like, for telling the frame and units of a log that does not state them."""

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.logs.units import SECONDS

TOP_SPEED, TOP_CLIMB = 45.0, 20.0  # m/s, kept up for a twentieth of a flight
TOP_TURN = 15.0  # rad/s
TOP_HEIGHT = 150.0  # m between a flight's lowest and highest points
UNDERGROUND = -0.3  # m
YEARS = (0.9e9, 4.2e9)  # s after 1970: from 1998 to 2103
STEPS = (2e-4, 30.0)  # s between samples
USUAL_STEP = 0.02  # s
CLOCKS = ("s", "ms", "us", "ns")


def speeds(time: Floats, position: Floats, seconds: float) -> tuple[float, float]:
    """The speed and the climb rate that a twentieth of the flight exceeds, each measured over about `seconds`."""
    stride = int(np.clip(seconds * (len(time) - 1) / max(np.ptp(time), 1e-12), 1, max((len(time) - 1) // 4, 1)))
    steps, moves = np.abs(np.diff(time[::stride])), np.diff(position[::stride], axis=0)
    velocity = moves[steps > 0] / steps[steps > 0, None]
    if not len(velocity):
        return 0.0, 0.0
    speed, climb = np.quantile([np.linalg.norm(velocity, axis=1), np.abs(velocity[:, 2])], 0.95, axis=1)
    return float(speed), float(climb)


def unit_since_1970(stamps: Floats) -> str | None:
    """The unit in which these times are a recent date, with steps such as a log has. An uptime's are too long."""
    steps = np.abs(np.diff(stamps))
    step = float(np.median(steps[steps > 0])) if steps.any() else 0.0
    units = (unit for unit in CLOCKS if STEPS[0] <= step * SECONDS[unit] <= STEPS[1])
    return next((unit for unit in units if YEARS[0] <= stamps[0] * SECONDS[unit] <= YEARS[1]), None)


def time_units(stamps: Floats, position: Floats) -> list[str]:
    """The units that these times could be in, likeliest first. Seconds alone, unless there is a reason for doubt."""
    steps = np.abs(np.diff(stamps))
    if not steps.any():
        return ["s"]
    step = float(np.median(steps[steps > 0]))
    sampled = [unit for unit in CLOCKS if STEPS[0] <= step * SECONDS[unit] <= STEPS[1]]
    if step < 0.5:
        return ["s"]
    finer = [
        unit
        for unit in sampled
        if unit != "s"
        and np.ptp(stamps) * SECONDS[unit] >= 0.2
        and speeds(stamps * SECONDS[unit], position, 0.02)[0] <= TOP_SPEED
    ]
    if not finer and step >= 4 and len(stamps) > 20:
        finer = [unit for unit in sampled if unit != "s"] or ["ms"]
    return [*sorted(finer, key=lambda unit: abs(np.log(step * SECONDS[unit] / USUAL_STEP))), "s"]


def too_large_for_metres(time: Floats, position: Floats) -> str:
    """What is unlike a drone's flight about these positions, or nothing."""
    speed, climb = speeds(time, position, 0.2)
    if speed > TOP_SPEED or climb > TOP_CLIMB:
        return f"it would fly at {speed:.0f} m/s"
    return f"it would climb {np.ptp(position[:, 2]):.0f} m" if np.ptp(position[:, 2]) > TOP_HEIGHT else ""


def angle_unit(yaw: Floats, time: Floats, position: Floats) -> str | None:
    """Which of "rad" and "deg" these headings are in, if they show it."""
    change = np.abs(np.diff(yaw))
    if not yaw.any():
        return "rad"
    if np.abs(yaw).max() > 2 * np.pi + 0.01:
        # Radians outside one turn must be unwrapped, so they start near zero and change no faster than a drone turns.
        if abs(yaw[0]) > 8 * np.pi or (change > np.maximum(TOP_TURN * np.diff(time), 0.1)).any():
            return "deg"
    elif (change > 1.5 * np.pi).any() and np.median(change) < 1:  # it wraps round
        return "rad"
    course = _course_turned(position)
    for unit, turned in (("rad", np.ptp(np.unwrap(yaw))), ("deg", np.radians(np.ptp(yaw)))):
        if course > np.pi and abs(turned / course - 1) < 0.15:
            return unit
    # A heading that was set, such as 1.571, is a round number of degrees.
    ends = np.array([yaw[0], yaw[-1]])[:, None] / np.radians([30, 45])
    is_round = (np.abs(ends - np.rint(ends)) * np.radians([30, 45]) < 6e-4) & (np.rint(ends) != 0)
    return "rad" if is_round.any() and np.abs(yaw).max() < 2 * np.pi + 0.01 else None


def _course_turned(position: Floats) -> float:
    """Radians through which the direction of travel swung, measured over steps of 0.3 m."""
    xy = position[:, 0] + 1j * position[:, 1]
    flown = np.concatenate([[0], np.cumsum(np.abs(np.diff(xy)))])
    moves = np.diff(xy[np.unique(flown // 0.3, return_index=True)[1]])
    moves = moves[np.abs(moves) > 0.2]
    return float(np.ptp(np.unwrap(np.angle(moves)))) if len(moves) else 0.0


def is_above_ground(height: Floats) -> bool:
    return bool(np.quantile(height, 0.02) > UNDERGROUND and np.quantile(height, 0.98) > -UNDERGROUND)


def is_underground(height: Floats) -> bool:
    return bool(np.quantile(height, 0.02) < UNDERGROUND and not np.quantile(height, 0.02) > -0.5 * np.max(height))
