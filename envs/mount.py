"""Headings, and where the camera is, given where the vehicle is. Plain floats, since this runs at every step."""

import math
from collections.abc import Iterable

import numpy as np

from flyproof.envs.backend import CameraPose
from flyproof.scenarios.scene import Floats
from flyproof.scenarios.vehicle import Vehicle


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
    """A 3-vector turned counter-clockwise about z."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([cos * vector[0] - sin * vector[1], sin * vector[0] + cos * vector[1], vector[2]])


def level(yaw: float) -> Floats:
    """The quaternion of a level body with this heading."""
    return np.array([0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)])


def camera_pose(vehicle: Vehicle, position: Floats, quaternion: Floats, tilt: float) -> CameraPose:
    """The camera of a vehicle at this pose, tilted up by `tilt`."""
    x, y, z, w = (level(heading(quaternion.tolist())) if vehicle.camera.gimbal else quaternion).tolist()
    sin, cos = math.sin(-tilt / 2), math.cos(tilt / 2)  # y points left, so looking up is a negative turn about it
    return CameraPose(
        position + rotation_matrix(quaternion) @ vehicle.camera.position,
        np.array([x * cos - z * sin, y * cos + w * sin, z * cos + x * sin, w * cos - y * sin]),
    )
