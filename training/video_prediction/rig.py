"""The forward camera of a vehicle in a given state, in the start frame.

A state is x, y, z and yaw from the start, and the camera's tilt above the horizon.
"""

import math
from typing import NamedTuple

import numpy as np

from flyproof.agents.trajectory import TILT, YAW
from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import Observation
from flyproof.scenarios.sensors import Intrinsics


class Rig(NamedTuple):
    """A camera with square pictures. Optical axes are x right, y down and z forward."""

    focal: float  # in widths of the picture
    mount: Floats  # (3,), m in the body frame
    tilt: float  # at the start

    @classmethod
    def of(cls, observation: Observation) -> "Rig":
        """From the first observation of a flight."""
        lens, odometry = observation.intrinsics, observation.odometry
        assert lens is not None
        return cls(lens.fx / lens.width, odometry.camera_position - odometry.position, odometry.tilt)

    @property
    def start(self) -> Floats:
        return np.array([0.0, 0.0, 0.0, 0.0, self.tilt])

    def lens(self, side: int) -> Intrinsics:
        return Intrinsics(side, side, self.focal * side, self.focal * side, (side - 1) / 2, (side - 1) / 2)

    def pose(self, state: Floats) -> tuple[Floats, Floats]:
        """The camera's position, and the rotation from its optical frame."""
        cos, sin, level, up = math.cos(state[YAW]), math.sin(state[YAW]), math.cos(state[TILT]), math.sin(state[TILT])
        rotation = np.array([[sin, cos * up, cos * level], [-cos, sin * up, sin * level], [0.0, -level, up]])
        return state[:3] + turned(self.mount, state[YAW]), rotation

    def points(self, depth: Floats, state: Floats) -> Floats:
        """(N, 3): what the pixels of a planar depth image show, row by row."""
        lens, (position, rotation) = self.lens(len(depth)), self.pose(state)
        down, right = (np.indices(depth.shape) - lens.cx) / lens.fx
        return np.stack([right * depth, down * depth, depth], axis=-1).reshape(-1, 3) @ rotation.T + position
