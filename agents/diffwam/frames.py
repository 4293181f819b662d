"""The small frames that the video model denoises."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from flyproof.agents.vision.crops import Depth

SIDE = 16  # px
SLOTS = 8
SLOT_TIMES = np.linspace(0.0, 5.0, SLOTS + 1)[1:]  # s


def small_frame(image: NDArray[np.uint8], depth: Depth) -> NDArray[np.float32]:
    """(SIDE, SIDE, 4), about unit size: colour relative to the mean brightness, and log depth."""
    colors = np.asarray(Image.fromarray(image).reduce(len(image) // SIDE), dtype=np.float32)
    step = len(depth) // SIDE
    depths = np.log(depth.clip(0.05, 30.0)).reshape(SIDE, step, SIDE, step).mean((1, 3))
    return np.dstack([colors * (3 / (colors.mean() + 4)) - 3, depths - 1.5]).astype(np.float32)
