"""Square grids of log depth, with NaN where there is no reading, as DiffWAM's readout takes them."""

import math

import numpy as np

from flyproof.agents.format2.stored import Array


def sensed_log_depth(depth: Array) -> Array:
    """(16, 16) from a sensor's image."""
    return pooled(np.where(np.isfinite(depth) & (depth > 0), np.log(depth.clip(0.05, 50.0)), np.nan), 16)


def pooled(grid: Array, side: int) -> Array:
    """The mean of the readings in each of `side` by `side` cells."""
    cells = grid.reshape(side, len(grid) // side, side, -1)
    with np.errstate(invalid="ignore"):
        return np.nansum(cells, (1, 3)) / np.isfinite(cells).sum((1, 3))


def median_scale(logs: Array) -> float:
    """The exponential of the lower median, or 1 with no reading."""
    known = np.sort(logs[np.isfinite(logs)])
    return math.exp(known[(len(known) - 1) // 2]) if len(known) else 1.0


def geometry_of(log_depth: Array) -> tuple[Array, float]:
    """(8, 8, 8): each cell's position over the scale, normal, log depth and validity; and the scale, in metres."""
    scale, coarse = min(max(median_scale(log_depth), 0.1), 100.0), pooled(log_depth, 8)[..., None]
    axis = (np.arange(8) + 0.5) / 4 - 1  # of a 90 degree camera: x right, y down, z forward
    points = np.dstack([*np.meshgrid(axis, axis), np.ones((8, 8))]) * np.exp(coarse) / scale
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True).clip(1e-12)
    return np.nan_to_num(np.dstack([points.clip(-4, 4), normals, coarse - 1.5, np.isfinite(coarse)])), scale
