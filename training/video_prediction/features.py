"""A fixed description of a video's look, and the Fréchet distance between two sets of them."""

import numpy as np
from scipy.linalg import sqrtm

from flyproof.core.frames import Floats
from flyproof.training.video_prediction.composing import Video
from flyproof.training.video_prediction.images import enlarged, reduced

NAME = "Laplacian pyramid energies"
OCTAVES = 4
STRIPS = 4  # from the top of the picture to the bottom
COMPONENTS = 16  # of the features; a covariance of them all would need thousands of videos
OPPONENTS = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]) / np.sqrt([[3], [2], [6]])  # grey, red-green, yellow-blue


def features_of(video: Video) -> Floats:
    """(192,): the log mean size of the detail, and of its change between frames, by octave, strip and colour axis.

    Each is given for the first and the second half of the video.
    """
    pixels, energies = video.transpose(1, 2, 0, 3) @ OPPONENTS.T, []
    for _ in range(OCTAVES):
        coarser = reduced(pixels, 2)
        detail = pixels - enlarged(coarser, 2)
        for signal in (detail[:, :, 1:], np.diff(detail, axis=2)):
            strips = np.abs(signal).reshape(STRIPS, -1, *signal.shape[2:]).mean(1)
            energies += [half.mean(1) for half in np.array_split(strips, 2, axis=1)]
        pixels = coarser
    return np.log1p(np.ravel(energies))


def frechet_distance(predicted: Floats, real: Floats) -> float | None:
    """|m1 - m2|^2 + tr(C1 + C2 - 2 (C1 C2)^1/2), on the real features' first components, in their total variance."""
    if len(real) < 2 * COMPONENTS:
        return None
    axes = np.linalg.svd(real - real.mean(0), full_matrices=False)[2][:COMPONENTS].T
    predicted, real = predicted @ axes, real @ axes
    one, other = np.cov(predicted.T), np.cov(real.T)
    spread = np.trace(one + other - 2 * sqrtm(one @ other).real)
    return float((np.sum((predicted.mean(0) - real.mean(0)) ** 2) + spread) / np.trace(other))
