"""White noise in a log's positions: how much there is, and the flight without it."""

import math

import numpy as np

from flyproof.core.frames import Floats

CLEAN = 0.004  # m; less noise than this moves no verdict
RESIDUAL = 0.02  # m of noise that smoothing aims to leave
WINDOW = (0.3, 1.2)  # s over which it smooths, at the least and at the most
LONGEST_STEP = 0.25  # s; between sparser samples, manoeuvres cannot be told from noise
MEDIAN_DEVIATION = 0.6745  # of a standard normal variable


def denoised(time: Floats, position: Floats) -> tuple[Floats, float, float]:
    """The positions (N, 3) with white noise smoothed away, its standard deviation, and how much of it is left."""
    step = float(np.median(np.diff(time))) if len(time) >= 12 else 0.0
    if not 0 < step <= LONGEST_STEP:
        return position, 0.0, 0.0
    # A vehicle's own third differences are tiny, and those of white noise have 20 times its variance.
    noise = float(np.median(np.abs(np.diff(position, 3, axis=0)), axis=0).max()) / MEDIAN_DEVIATION / math.sqrt(20)
    if noise < CLEAN:
        return position, 0.0, 0.0
    even = np.linspace(time[0], time[-1], min(round((time[-1] - time[0]) / step) + 1, 4 * len(time)))
    count = np.clip((noise / RESIDUAL) ** 2, WINDOW[0] / step, WINDOW[1] / step)
    half = max(1, min(round(count / 2), (len(even) - 1) // 2))
    smooth = [np.interp(time, even, _running_line(np.interp(even, time, column), half)) for column in position.T]
    return np.column_stack(smooth), noise, noise / math.sqrt(2 * half + 1)


def _running_line(values: Floats, half: int) -> Floats:
    """A straight line fitted round each value: Savitzky-Golay, whose import from scipy costs most of a second."""
    width = 2 * half + 1
    offsets = np.arange(width)
    first, last = (np.polyval(np.polyfit(offsets, part, 1), offsets) for part in (values[:width], values[-width:]))
    return np.concatenate([first[:half], np.convolve(values, np.full(width, 1 / width), "valid"), last[half + 1 :]])
