"""Bootstrap intervals over groups, since the frames of one episode, or the two of a pair, are not independent."""

from collections.abc import Callable, Sequence

import numpy as np

from flyproof.runners.records.storage import Stored
from flyproof.scenarios.scene import Floats

RESAMPLES = 1000


class Figure(Stored):
    """With its 95% percentile interval."""

    value: float
    interval: tuple[float, float] | None  # one group cannot show how groups differ

    def __format__(self, spec: str) -> str:
        if self.interval is None:
            return f"{self.value:{spec}} (too few for an interval)"
        return f"{self.value:{spec}} ({self.interval[0]:{spec}} to {self.interval[1]:{spec}})"


def bootstrapped(groups: Sequence[Floats], statistic: Callable[[Floats], Floats]) -> list[Figure]:
    """A figure for each value that `statistic` makes of the groups' rows together."""
    if len(groups) == 1:
        return [Figure(value=value, interval=None) for value in statistic(groups[0])]
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    again = [statistic(np.concatenate([groups[index] for index in draw])) for draw in draws]
    lows, highs = np.percentile(again, [2.5, 97.5], axis=0)
    rows = zip(statistic(np.concatenate(groups)), lows, highs, strict=True)
    return [Figure(value=value, interval=(low, high)) for value, low, high in rows]


def means(groups: Sequence[Floats]) -> list[Figure]:
    """Of each column."""
    return bootstrapped(groups, lambda rows: rows.mean(0))
