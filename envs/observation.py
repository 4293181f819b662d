"""What a drone can know, and the dead reckoning that gives it its odometry."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats, Pose, level, rotation_matrix
from flyproof.envs.backend import CameraPose, VehicleState

OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])  # (right, down, forward) to the body's


@dataclass(frozen=True, eq=False)
class Odometry:
    """In the start frame: origin at the start, x along the starting heading, y left, z up. It may drift."""

    position: Floats  # (3,)
    yaw: float  # unwrapped, counter-clockwise
    velocity: Floats  # (3,)
    path_length: float  # m flown so far
    camera_position: Floats  # (3,)
    camera_rotation: Floats  # (3, 3), optical frame (x right, y down, z forward) to start frame
    tilt: float  # of the camera, positive up


class Truth(NamedTuple):
    """What only the simulator knows of the vehicle. World frame."""

    pose: Pose  # with the heading unwrapped
    state: VehicleState
    touching: bool


@dataclass(frozen=True, eq=False)
class Observation:
    """All that an agent is given for one call."""

    instruction: str
    time: float  # s since the start
    odometry: Odometry
    image: NDArray[np.uint8] | None  # (H, W, 3) RGB; None for an agent that asks for no image
    depth: NDArray[np.float32] | None  # (H, W), planar metres; only for an agent that asks for it
    truth: Truth | None = None  # only for an agent whose card says `sees_truth`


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
