"""DreamFly's actions."""

import numpy as np

from flyproof.agents.plans import Move

MOVES = tuple(Move)
STOP = len(MOVES)  # the token after the moves'
STEPS = np.array([*(move.value for move in MOVES), (0.0, 0.0, 0.0, 0.0)])  # dx, dy, dz, dyaw of each token
MOVE_TIME = 0.4  # s
CHUNK = 4
