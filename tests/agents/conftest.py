import math

import numpy as np
import pytest

from flyproof.agents import Observation
from flyproof.core.frames import turned
from flyproof.envs.observation import Odometry


def _observation(time=0.0, position=(0, 0, 0), yaw=0.0, tilt=0.0, depth=None):
    position = np.array(position, dtype=float)
    forward = turned(np.array([math.cos(tilt), 0, math.sin(tilt)]), yaw)
    right = turned(np.array([0.0, -1.0, 0.0]), yaw)
    rotation = np.column_stack([right, np.cross(forward, right), forward])
    camera = position + turned(np.array([0.1, 0.0, 0.0]), yaw)
    return Observation("", time, Odometry(position, yaw, np.zeros(3), 0.0, camera, rotation, tilt), None, depth)


@pytest.fixture
def observe():
    """Makes what a vehicle with a gimbal camera 0.1 m ahead of its centre would report."""
    return _observation
