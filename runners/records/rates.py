"""Rates, with intervals that count scenes.

The two episodes of an opposite pair share a scene, as do the steps of a sweep, and they tend to pass or fail together.
If they always did, a rate over scenes of m_1 ... m_k episodes would have the variance p (1 - p) / n, with Kish's
effective sample size n = (sum m)^2 / sum m^2. That is the number of scenes when all are of one size, and no other
dependence within a scene gives a larger variance.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from statistics import NormalDist
from typing import Protocol, Self

from flyproof.core.storage import Stored

Interval = tuple[float, float]

_Z = NormalDist().inv_cdf(0.975)


class Seeded(Protocol):
    """An episode, its key or its result."""

    @property
    def scenario(self) -> str: ...
    @property
    def split(self) -> str: ...
    @property
    def seed(self) -> int: ...


def scene_of(episode: Seeded) -> tuple[str, str, int]:
    """Equal for episodes that share a scene, whatever their instruction and disturbance."""
    return episode.scenario, episode.split, episode.seed


def wilson_interval(rate: float, size: float) -> Interval:
    """The 95% Wilson score interval of a rate that was seen in `size` independent trials, which need not be whole."""
    pull = _Z**2 / size
    middle = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return 0.0 if rate == 0 else middle - reach, 1.0 if rate == 1 else middle + reach


class Rate(Stored):
    """`count` out of `total`."""

    count: int
    total: int
    rate: float | None
    interval: Interval | None

    @classmethod
    def of(cls, flags: Iterable[bool], scenes: Iterable[Hashable] | None = None) -> Self:
        """How many of `flags` are true. `scenes` gives the scene of each; without it, each has its own."""
        values = list(flags)
        count, total = sum(values), len(values)
        if not total:
            return cls(count=0, total=0, rate=None, interval=None)
        size = total if scenes is None else total**2 / sum(each**2 for each in Counter(scenes).values())
        return cls(count=count, total=total, rate=count / total, interval=wilson_interval(count / total, size))

    def __str__(self) -> str:
        if self.interval is None:
            return "none"
        return f"{self.count}/{self.total} = {self.rate:.1%} ({self.interval[0]:.1%} to {self.interval[1]:.1%})"
