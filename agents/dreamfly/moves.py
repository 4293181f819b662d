"""DreamFly's actions. Imports no torch."""

import numpy as np

from flyproof.agents.plans import Move
from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import Odometry

MOVES = tuple(Move)
STOP = len(MOVES)  # the token after the moves'
STEPS = np.array([*(move.value for move in MOVES), (0.0, 0.0, 0.0, 0.0)])  # dx, dy, dz, dyaw of each token
MOVE_TIME = 0.5  # s
CHUNK = 4
MOST_STAGES = 3  # later ones are not read
EGO_MOTION_WIDTH = 6


def ego_motion(before: Odometry, now: Odometry) -> Floats:
    """The motion between two frames, in short moves; the half turns made since the start; and the camera's tilt."""
    shift = turned(now.position - before.position, -before.yaw)
    return np.array([*(4 * shift), 4 * (now.yaw - before.yaw), abs(now.yaw) / np.pi, 2 * now.tilt])
