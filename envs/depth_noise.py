"""An exact depth image, made as faulty as a stereo pair's."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.scenarios.sensors import Depth, Intrinsics

NOISE_CELLS = 64  # across the image. Stereo matches patches, so the errors of neighbouring pixels go together
HOLE_CELLS = 24

Depths = NDArray[np.floating[Any]]


def measured_depth(exact: Depths, sensor: Depth, lens: Intrinsics, rng: np.random.Generator) -> Depths:
    """Planar metres, and 0 where there is no reading."""
    near, far = sensor.range
    inverse = np.reciprocal(
        np.maximum(exact, np.float32(1e-3))
    )  # in proportion to disparity, and linear across a flat surface
    lost = _hidden(inverse * (lens.fx * sensor.baseline))
    if sensor.grazing_deg and min(exact.shape) > 1:
        lost |= _facing(inverse, lens) < math.sin(math.radians(sensor.grazing_deg))
    # An error in disparity is the same at any distance, which makes the error in depth grow as its square.
    noisy = inverse + sensor.noise * _smooth_noise(exact.shape, NOISE_CELLS, rng)
    lost |= (noisy < 1 / far) | (noisy * near > 1) | np.isinf(exact)
    if sensor.holes:
        patches = _smooth_noise(exact.shape, HOLE_CELLS, rng)
        lost |= patches < np.quantile(patches, sensor.holes)
    return np.divide(1, noisy, out=np.zeros_like(exact), where=~lost)


def _hidden(disparity: Depths) -> NDArray[np.bool_]:
    """What the right-hand lens cannot see: a band at the left of the image, and at the left of anything nearer."""
    column = np.arange(disparity.shape[1]) - disparity  # in that lens's image
    covered = np.minimum.accumulate(column[:, ::-1], axis=1)[:, ::-1]
    return (column < -0.5) | (covered < column)


def _facing(inverse: Depths, lens: Intrinsics) -> Depths:
    """The sine of the angle between each ray and its surface. At an object's outline it is near 0."""
    down, across = np.gradient(inverse)
    x, y = (np.arange(lens.width) - lens.cx) / lens.fx, (np.arange(lens.height)[:, None] - lens.cy) / lens.fy
    nx, ny = across * lens.fx, down * lens.fy  # on the plane n . p = 1, inverse depth is nx x + ny y + nz
    lengths = np.sqrt((nx**2 + ny**2 + (inverse - nx * x - ny * y) ** 2) * (1 + x**2 + y**2))
    return inverse / np.maximum(lengths, 1e-9)


def _smooth_noise(shape: tuple[int, ...], cells: int, rng: np.random.Generator) -> Depths:
    """Of mean 0 and variance 1 at every pixel, and alike over about a cell."""

    def spread(pixels: int) -> Depths:
        place = np.arange(pixels) * min(1.0, cells / shape[1])
        weights = np.maximum(0, 1 - np.abs(place[:, None] - np.arange(math.ceil(place[-1]) + 1)))
        return (weights / np.linalg.norm(weights, axis=1, keepdims=True)).astype(np.float32)

    rows, columns = spread(shape[0]), spread(shape[1])
    return rows @ rng.standard_normal((rows.shape[1], columns.shape[1]), dtype=np.float32) @ columns.T
