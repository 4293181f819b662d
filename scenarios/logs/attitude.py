"""A heading from a log's attitude, whose body axes may be a sensor's and not the vehicle's."""

from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.logs.frames import Frame, axis

UPRIGHT = 0.7  # the least length of the mean of the up direction in body axes, for a vehicle that flies upright
LEVEL = np.sin(np.radians(20))  # an axis that on average rises less than this is taken as it is
STEEP = np.sin(np.radians(50))  # and one that rises more than this has no heading


class Attitude(NamedTuple):
    """A body's axes in the task's frame."""

    axes: Floats  # (N, 3, 3); column i is the body's axis i
    up: Floats  # the mean of the task's z, in body axes

    @classmethod
    def of(cls, quaternions: Floats, frame: Frame) -> "Attitude":
        """From xyzw in the log's frame. Rows of NaN stay NaN."""
        axes = frame.matrix @ rotation_matrices(quaternions)
        return cls(axes, np.nanmean(axes[:, 2], axis=0))

    @property
    def steadiness(self) -> float:
        """1 if the body turns about the task's z alone."""
        return float(np.linalg.norm(self.up))

    def level_axes(self) -> list[str]:
        """Those that could be the nose."""
        rise = np.abs(self.up) / self.steadiness
        return [sign + name for name, sine in zip("xyz", rise, strict=True) for sign in ("", "-") if sine < STEEP]

    def angles(self, nose: str) -> dict[str, Floats]:
        """Yaw, pitch and roll. A sensor that is mounted at a slant is levelled by its mean attitude."""
        forward, mean_up = axis(nose), self.up / self.steadiness
        up = np.where(np.abs(mean_up) == np.abs(mean_up).max(), np.sign(mean_up), 0.0)
        if abs(forward @ mean_up) > LEVEL:
            up = mean_up
            forward = forward - (forward @ up) * up
        x, z = self.axes @ (forward / np.linalg.norm(forward)), self.axes @ up
        return {
            "yaw": np.arctan2(x[:, 1], x[:, 0]),
            "pitch": -np.arcsin(np.clip(x[:, 2], -1, 1)),
            "roll": np.arctan2(np.cross(z, x)[:, 2], z[:, 2]),
        }


def rotation_matrices(quaternions: Floats) -> Floats:
    """(N, 3, 3), from xyzw. Importing scipy for this would double the time that a short log takes."""
    x, y, z, w = (quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)).T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), 2, 0)
