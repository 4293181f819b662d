"""Poses, angles and rotations. Plain floats where they will do, since these run at every step.

The world is right-handed with z up. The body is x forward, y left, z up. Quaternions are xyzw.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Pose(NamedTuple):
    """World frame."""

    x: float
    y: float
    z: float
    yaw: float


def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


def clamp(value: float, limit: float) -> float:
    """`value`, kept within plus or minus `limit`."""
    return max(-limit, min(limit, value))


def heading(quaternion: Iterable[float]) -> float:
    """The direction of the body's x axis seen from above, between -pi and pi."""
    x, y, z, w = quaternion
    return math.atan2(2 * (x * y + w * z), 1 - 2 * (y * y + z * z))


def rotation_matrix(quaternion: Floats) -> Floats:
    """(3, 3), from a unit xyzw quaternion."""
    x, y, z, w = quaternion.tolist()
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def turned(vector: Floats, yaw: float) -> Floats:
    """A 3-vector, or each column of (3, N), turned counter-clockwise about z."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([cos * vector[0] - sin * vector[1], sin * vector[0] + cos * vector[1], vector[2]])


def level(yaw: float) -> Floats:
    """The quaternion of a level body with this heading."""
    return np.array([0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)])
