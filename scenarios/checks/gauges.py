"""A quantity over time with its limits. A condition's sentence, value, margin, time and curve all come from it."""

from dataclasses import dataclass

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import DIGITS, SLACK, Condition, Reading, Series, at_least, at_most, holds
from flyproof.scenarios.checks.trajectory import Mask

DECIMALS = {"m": 2, "m/s": 2, "s": 1, "Wh": 2}  # other units are said in whole numbers


def measured(
    name: str, unit: str, says: str, time: float, value: float, low: float | None = None, high: float | None = None
) -> Condition:
    """`value` against one limit or two. `says` is the start of the sentence, with {} for the value and its unit."""
    is_low = high is None or (low is not None and value - low < high - value)
    limit = low if is_low else high
    assert limit is not None
    decimals = DECIMALS.get(unit, 0)
    if (limit - value if is_low else value - limit) > SLACK:  # a failure must not read as a tie
        while decimals < 6 and f"{value:.{decimals}f}" == f"{limit:.{decimals}f}":
            decimals += 1

    def said(number: float) -> str:
        return f"{number:z.{decimals}f}{'' if unit in ('°', '%') else ' '}{unit}"

    if low is not None and high is not None:
        asked = f"allowed {low:z.{decimals}f} to {said(high)}"
    else:
        asked = f"{'needed' if is_low else 'allowed'} {said(limit)}"
    reason = f"{says.replace('{}', said(value), 1)}, {asked}"
    return (at_least if is_low else at_most)(name, value, limit, unit, time, reason)


def fact(name: str, met: bool, time: float, reason: str, lasting: bool = False) -> Reading:
    """A condition with nothing to measure or plot."""
    return Reading(holds(name, met, time, reason), lasting=lasting)


@dataclass(frozen=True, eq=False)
class Gauge:
    """The arguments are those of `measured`, at every moment of a stretch of the flight."""

    name: str
    unit: str
    says: str
    time: Floats
    values: Floats
    low: float | Floats | None = None
    high: float | Floats | None = None

    @property
    def margin(self) -> Floats:
        above = np.inf if self.low is None else self.values - self.low
        return np.minimum(above, np.inf if self.high is None else self.high - self.values)

    @property
    def met(self) -> Mask:
        return self.margin >= -SLACK

    @property
    def series(self) -> Series:
        return Series(self.name, self.unit, self.time, self.margin)

    def at(self, index: int, lasting: bool = False) -> Reading:
        """For what must hold at one moment."""
        low, high = (limit[index] if isinstance(limit, np.ndarray) else limit for limit in (self.low, self.high))
        condition = measured(self.name, self.unit, self.says, self.time[index], self.values[index], low, high)
        return Reading(condition, self.series, lasting)

    def throughout(self) -> Reading:
        """For what must hold all the time: its worst moment."""
        return self.at(int(self.margin.round(DIGITS).argmin()), lasting=True)

    def ever(self) -> Reading:
        """For what must hold at some time: its best moment."""
        return self.at(int(self.margin.round(DIGITS).argmax()))
