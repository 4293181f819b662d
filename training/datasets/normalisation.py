"""The statistics by which trainers scale states and actions.

Trainers divide by a deviation, a range or the gap between two quantiles. A flight's columns defeat the plain figures:
`stop` is 0 in nearly every frame, a turn may take one frame in a hundred, and `tilt` may never change.
"""

import numpy as np

from flyproof.core.frames import Floats

LEAST_SPREAD = 0.1  # m, m/s, rad or rad/s: a column that varies less than this holds only noise
MOST_DEVIATIONS = 5.0  # from the mean, for any value


def normalisation_statistics(values: Floats) -> dict[str, Floats]:
    """For each column of (frames, columns), figures that scale every value to within 1, or `MOST_DEVIATIONS`.

    The outer quantiles are the ends of the range. An expert's flights have no outliers to guard against, and a
    trainer that clips to the quantiles would lose the rare commands.
    """
    least, greatest, mean = values.min(0), values.max(0), values.mean(0)
    margin = np.maximum(LEAST_SPREAD - (greatest - least) / 2, 0)
    low, high = least - margin, greatest + margin
    deviation = np.maximum(values.std(0), np.abs(values - mean).max(0) / MOST_DEVIATIONS).clip(min=LEAST_SPREAD)
    ends = {"min": low, "max": high, "q01": low, "q10": low, "q90": high, "q99": high}
    return ends | {"mean": mean, "std": deviation, "q50": np.median(values, axis=0)}
