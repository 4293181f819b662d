"""Dead reckoning: the vehicle's true motion, as seen from where it started."""

import math

import numpy as np

from flyproof.envs.backend import CameraPose, VehicleState
from flyproof.envs.mount import level, rotation_matrix
from flyproof.envs.observation import Odometry
from flyproof.scenarios.reference import Pose
from flyproof.scenarios.scene import Floats

OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])  # (right, down, forward) to the body's


class Odometer:
    """Its position is off by `bias` for each metre flown. Heading, velocity and path length are true."""

    def __init__(self, start: Pose, bias: Floats) -> None:
        self._start, self._bias = start, bias
        self._origin = self._last = np.array(start[:3], dtype=float)
        self._to_start = rotation_matrix(level(-start.yaw))
        self._flown = 0.0

    def update(self, position: Floats) -> None:
        """Call once a step, with the true position."""
        self._flown += math.dist(position.tolist(), self._last.tolist())
        self._last = position

    def read(self, state: VehicleState, yaw: float, camera: CameraPose, tilt: float) -> Odometry:
        """`yaw` is the true, unwrapped heading."""
        error = self._bias * self._flown
        return Odometry(
            position=self._to_start @ (state.position - self._origin) + error,
            yaw=yaw - self._start.yaw,
            velocity=self._to_start @ state.velocity,
            path_length=self._flown,
            camera_position=self._to_start @ (camera.position - self._origin) + error,
            camera_rotation=self._to_start @ rotation_matrix(camera.quaternion) @ OPTICAL_AXES,
            tilt=tilt,
        )
