"""The shapes of what DiffWAM reads and predicts."""

import numpy as np

IMAGE_SIZE = 128
FUTURE_SIZE = 32
HORIZON = 5.0  # s
POSE_TIMES = np.linspace(0.0, HORIZON, 39)[1:]  # the 38 predicted poses; pose 0 is the capture
FUTURE_TIMES = np.array([0.8, 2.0, 3.5, 5.0])  # of the predicted frames
FUTURE_POSES = np.searchsorted(POSE_TIMES, FUTURE_TIMES - 0.07)  # the nearest to each
EVALUATIONS = 4  # of the video model in a whole rollout
RECONSTRUCT = "reconstruct"  # in place of a readout's name: finish the video, and recover the path from it
