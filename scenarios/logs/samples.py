"""What every log format must satisfy, and the conversions that several share."""

from collections.abc import Callable

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.flight import Flight

Fault = Callable[[int, str], InputError]
"""Makes the error for a sample's index and a message."""

NED_TO_WORLD = np.array([1.0, -1.0, -1.0])  # x north, y west, z up; the same for a quaternion's x, y and z
SAME_PLACE = 0.05  # m between two samples that share a time


def checked(flight: Flight, fault: Fault) -> Flight:
    """`flight`, if its clock makes sense."""
    steps = np.diff(flight.time)
    for row in np.flatnonzero(steps < 0)[:1] + 1:
        raise fault(row, f"time runs backwards, by {-steps[row - 1]:g} s")
    jumps = np.linalg.norm(np.diff(flight.position, axis=0), axis=1)
    for row in np.flatnonzero((steps == 0) & (jumps > SAME_PLACE))[:1] + 1:
        raise fault(row, f"the same time as the sample before, but {jumps[row - 1]:.2f} m away; was time rounded?")
    if not steps.any() and flight.ending is None:
        raise fault(-1, "a flight needs samples at two or more times")
    return flight


def yaw_of(quaternions: Floats, fault: Fault) -> Floats | None:
    """The heading of the body's x axis, from xyzw. None if all are zero, which is how logs say "position only"."""
    if not quaternions.any():
        return None
    lengths = np.linalg.norm(quaternions, axis=1)
    for row in np.flatnonzero(np.abs(lengths - 1) > 0.05)[:1]:
        raise fault(row, f"the quaternion's length is {lengths[row]:.3g}, but should be 1")
    x, y, z, w = quaternions.T
    return np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
