"""The flight so far, as the encoder is told it: relative to the start of the active stage, with x along its heading."""

import math

import numpy as np

from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import Odometry

METRES = 4.0  # the length that the networks see as 1
WAVELENGTHS = np.array([3.0, 6.0, 12.0])  # m
DONE = 0.5  # the completion probability at which a stage is done
SETTLING = 1.1  # s for which a stage that is done stays active, so that one that ends at rest comes to rest


class Mission:
    """`glimpses` are the encoder's estimates from the flight's first image, one for each stage.

    An estimate holds the target's bearing, elevation and log distance, a logit that it is in view, and the change of
    x, y, z and heading to the end of the stage.
    """

    def __init__(self, glimpses: list[Floats], odometry: Odometry) -> None:
        self.stage = 0
        self._glimpses, self._opening, self._origin = glimpses, odometry, odometry
        self._target: Floats | None = None
        self._end: Floats | None = None
        self._done_at: float | None = None

    def situation(self, time: float, odometry: Odometry) -> Floats:
        """What to tell the networks now. The next stage begins here if it is due."""
        if self._done_at is not None and time >= self._done_at + SETTLING:
            self.stage += 1
            target, (position, yaw) = _target_of(self._glimpses[self.stage]), _relative(odometry, self._opening)
            self._target = None if target is None else turned(target - position, -yaw)
            self._origin, self._end, self._done_at = odometry, None, None
        flown = odometry.path_length - self._origin.path_length
        return _situation(*_relative(odometry, self._origin), flown, odometry.tilt, self._target, self._end)

    def hear(self, time: float, estimate: Floats, completion: float) -> bool:
        """Take what the networks made of that situation, and say whether the whole mission is done."""
        if self._end is None:
            target = _target_of(estimate)
            self._target, self._end = self._target if target is None else target, estimate[4:]
        if completion >= DONE and self._done_at is None and self.stage < len(self._glimpses) - 1:
            self._done_at = time
        return completion >= DONE and self.stage == len(self._glimpses) - 1


def unaided(odometry: Odometry) -> Floats:
    """The situation of an image that is looked at on its own."""
    return _situation(np.zeros(3), 0.0, 0.0, odometry.tilt, None, None)


def _situation(
    position: Floats, yaw: float, flown: float, tilt: float, target: Floats | None, end: Floats | None
) -> Floats:
    start, turns = turned(-position, -yaw) / METRES, yaw / math.tau
    progress = [*start, 2 * turns, 2 * abs(turns), math.sin(yaw), math.cos(yaw), flown / METRES / 3, tilt]
    of_target, of_end = [0.0] * 8, [0.0] * 9
    if target is not None:
        x, y, z = offset = turned(target - position, -yaw)
        sighting = math.atan2(y, x), math.atan2(z, math.hypot(x, y)), math.log(max(math.hypot(x, y, z), 0.1) / METRES)
        of_target = [1.0, *offset / METRES, *sighting, (yaw - math.atan2(target[1], target[0])) / math.tau]
    if end is not None:
        offset, to_turn = turned(end[:3] - position, -yaw), end[3] - yaw
        of_end = [1.0, *offset / METRES, *np.tanh(offset), to_turn / math.tau, math.tanh(to_turn)]
    phases = (math.tau * position[:2, None] / WAVELENGTHS).ravel()
    return np.concatenate([progress, of_target, of_end, position / METRES, np.sin(phases) / 2, np.sin(phases / 2) ** 2])


def _target_of(estimate: Floats) -> Floats | None:
    bearing, elevation, log_distance, in_view = map(float, estimate[:4])
    direction = turned(np.array([math.cos(elevation), 0.0, math.sin(elevation)]), bearing)
    return direction * METRES * math.exp(log_distance) if in_view > 0 else None


def _relative(odometry: Odometry, origin: Odometry) -> tuple[Floats, float]:
    return turned(odometry.position - origin.position, -origin.yaw), odometry.yaw - origin.yaw
