"""The shapes of what DiffWAM predicts."""

import numpy as np

HORIZON = 5.0  # s
POSE_TIMES = np.linspace(0.0, HORIZON, 39)[1:]  # the 38 predicted poses; pose 0 is the capture
EVALUATIONS = 4  # of the video model in a whole rollout
RECONSTRUCT = "reconstruct"  # in place of a readout's name: finish the video, and recover the path from it
