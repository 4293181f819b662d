"""A flight so far, as the networks are told it. One frame cannot show how far round the drone has come.

All is relative to the start of the active stage: its origin, with x along its heading.
"""

import math
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats, turned

METRES = 4.0  # the length that the networks see as 1
WAVELENGTHS = np.array([3.0, 6.0, 12.0])  # m, of the waves that let a small network tell near places apart
SITUATION_WIDTH = 41
TILT = 8  # its column

# The columns of an estimate, which the encoder makes from one frame, in that frame's heading frame.
SIGHTING = slice(0, 3)  # the target's bearing, elevation and log distance
IN_VIEW = 3  # a logit
END = slice(4, 8)  # the change of x, y, z and heading from here to the end of the stage
ESTIMATE_WIDTH = 8


class Recall(NamedTuple):
    """What earlier frames said, by the encoder's own estimates."""

    target: Floats | None = None  # x, y, z
    end: Floats | None = None  # x, y, z, heading

    @classmethod
    def from_glimpse(cls, estimate: Floats, origin: Floats) -> "Recall":
        """From the flight's first frame, for a stage that began at `origin` (x, y, z, yaw) from there."""
        if estimate[IN_VIEW] <= 0:
            return cls()
        return cls(turned(offset_of(estimate[SIGHTING]) - origin[:3], -origin[3]))

    def with_first(self, estimate: Floats) -> "Recall":
        """Once the stage's own first frame has been seen."""
        return Recall(offset_of(estimate[SIGHTING]) if estimate[IN_VIEW] > 0 else self.target, estimate[END])


def situation(position: Floats, yaw: float, path_length: float, tilt: float, recall: Recall) -> Floats:
    """(SITUATION_WIDTH,), from odometry and `recall` alone."""
    start, turns = turned(-position, -yaw) / METRES, yaw / math.tau
    progress = [*start, 2 * turns, 2 * abs(turns), math.sin(yaw), math.cos(yaw), path_length / METRES / 3, tilt]
    of_target, of_end = [0.0] * 8, [0.0] * 9
    if recall.target is not None:
        target = turned(recall.target - position, -yaw)
        turned_past = (yaw - math.atan2(recall.target[1], recall.target[0])) / math.tau
        of_target = [1.0, *target / METRES, *sighting_of(target), turned_past]
    if recall.end is not None:
        end, to_turn = turned(recall.end[:3] - position, -yaw), recall.end[3] - yaw
        of_end = [1.0, *end / METRES, *np.tanh(end), to_turn / math.tau, math.tanh(to_turn)]
    phases = (math.tau * position[:2, None] / WAVELENGTHS).ravel()
    return np.concatenate([progress, of_target, of_end, position / METRES, np.sin(phases) / 2, np.sin(phases / 2) ** 2])


def unaided(tilt: float) -> Floats:
    """The situation of a frame that is looked at on its own."""
    return situation(np.zeros(3), 0.0, 0.0, tilt, Recall())


def sighting_of(offset: Floats) -> Floats:
    """A point in the heading frame as the encoder estimates it: bearing, elevation and log distance."""
    level = math.hypot(offset[0], offset[1])
    distance = max(math.hypot(level, offset[2]), 0.1)
    return np.array([math.atan2(offset[1], offset[0]), math.atan2(offset[2], level), math.log(distance / METRES)])


def offset_of(sighting: Floats) -> Floats:
    """The inverse of `sighting_of`."""
    bearing, elevation, log_distance = sighting
    direction = np.array([math.cos(elevation), 0.0, math.sin(elevation)])
    return turned(direction, bearing) * METRES * math.exp(log_distance)
