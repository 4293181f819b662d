"""What a `Disturbance` does to the air, the pictures and the odometry.

Each effect draws from its own stream of the episode's seed, and pictures from one stream for each step, so nothing
depends on which other effects are on or on how often the camera is read.
"""

import math
import zlib

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.sensors import FORWARD

GUST_TIME = 1.5  # s over which gusts are correlated
GUST_SHAPE = np.array([1.0, 1.0, 0.5])  # a floor and a roof damp the vertical ones
BLUR_WIDTH = 128  # px; blur scales with the picture, as a lens's does


def stream(seed: int, effect: str, step: int = 0) -> np.random.Generator:
    """The random numbers of one effect. `seed` comes from `episode_seed`."""
    return np.random.default_rng([seed, zlib.crc32(effect.encode()), step])


def episode_seed(scenario: str, split: str, seed: int) -> int:
    """Shared by both episodes of an opposite pair, which must differ in their words alone."""
    return zlib.crc32(f"{scenario}/{split}/{seed}".encode())


class Wind:
    """A steady level wind plus gusts that are first-order Gauss-Markov on each axis."""

    def __init__(self, disturbance: Disturbance, seed: int) -> None:
        self._rng = stream(seed, "wind")
        direction = self._rng.uniform(0, math.tau)
        self._steady = disturbance.wind * np.array([math.cos(direction), math.sin(direction), 0.0])
        self._scale = disturbance.gusts * GUST_SHAPE
        self._gust = self._rng.standard_normal(3) if disturbance.gusts else None

    def blow(self) -> Floats:
        """The air's world-frame velocity over the next step."""
        if self._gust is None:
            return self._steady
        kept = math.exp(-CONTROL_DT / GUST_TIME)
        self._gust = kept * self._gust + math.sqrt(1 - kept**2) * self._rng.standard_normal(3)
        return self._steady + self._scale * self._gust


def odometry_bias(disturbance: Disturbance, seed: int) -> Floats:
    """The error that odometry gains for each metre flown: a fixed vector in a seeded, mostly level direction."""
    direction = stream(seed, "odometry").standard_normal(3) * (1.0, 1.0, 0.25)
    return disturbance.odometry_drift * direction / np.linalg.norm(direction)


def degrade(
    image: NDArray[np.uint8], disturbance: Disturbance, seed: int, step: int, camera: str = FORWARD, noise: float = 0.0
) -> NDArray[np.uint8]:
    """The picture after light, blur and noise, in that order. Done to the pixels, so that every back end has it.

    `noise` is that of the camera of this name, which adds to the disturbance's.
    """
    noise = math.hypot(noise, disturbance.camera_noise)
    if disturbance.light == 1 and not disturbance.camera_blur and not noise:
        return image
    pixels = image * np.float32(disturbance.light)
    if disturbance.camera_blur:
        from scipy.ndimage import gaussian_filter  # slow to import, and seldom needed

        pixels = gaussian_filter(pixels, disturbance.camera_blur * image.shape[1] / BLUR_WIDTH, axes=(0, 1))
    if noise:
        rng = stream(seed, "camera" if camera == FORWARD else f"camera/{camera}", step)
        pixels += 255 * noise * rng.standard_normal(image.shape, dtype=np.float32)
    return np.clip(np.rint(pixels), 0, 255).astype(np.uint8)
