"""Deciding whether paired yes-or-no outcomes got worse.

Of n episodes flown by both, b got worse and c got better, so the drop is (b - c) / n.

- Exact McNemar test: if the two are equally good, b is Binomial(b + c, 1/2), and p = P(X >= b) = I_0.5(b, c + 1).
- Upper bound of the drop, by the adjusted Wald method, one-sided at 95%: add one episode that got worse and one that
  got better, and take the mean change plus z standard errors.

The episodes of an opposite pair or a sweep share a scene, and tend to change together. So both are worked out over
scenes, each with its net change. With one episode a scene, that is the same thing.

"Regression" is a claim that the change is more than chance, and its false alarms are counted. "Pass" is a promise, so
what looks bad but may be chance, such as one more collision, gets neither: it is inconclusive.
"""

import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist
from typing import NamedTuple

from scipy.special import betainc

# The chance of a false alarm, 5% in all, by where it is spent.
# With none the other way, k scenes give p = 2^-k, so these are the levels that 5, 7 and 8 scenes reach.
ALPHA_OVERALL = 0.032
ALPHA_SCENARIOS = 0.01  # shared among them: see `scenario_alpha`
ALPHA_SAFETY = 0.004  # for collisions, and again for close calls

MOST_EPISODES = 100_000  # beyond this, more episodes are no answer
_Z = NormalDist().inv_cdf(0.95)
_ROUNDING = 1e-12  # a drop of exactly the tolerance does not exceed it


class GateDecision(StrEnum):
    """The gate's answer."""

    PASS = "pass"
    REGRESSION = "regression"
    NOT_COMPARABLE = "not comparable"
    INCONCLUSIVE = "inconclusive"

    @property
    def exit_code(self) -> int:
        """Of `flyproof compare`."""
        return list(GateDecision).index(self)


def mcnemar_p(worse: float, better: float) -> float:
    """One-sided and exact."""
    return float(betainc(worse, better + 1, 0.5)) if worse else 1.0


class Scenes(NamedTuple):
    """The independent units of a test. A scene's change is 1 when a scene of average size got wholly worse."""

    total: int
    worse: int
    better: int
    change: float  # summed over them
    squares: float  # the sum of the squared changes

    @classmethod
    def of(cls, changes: Collection[int], episodes: int) -> "Scenes":
        """From each scene's episodes that got worse, less those that got better."""
        size = episodes / len(changes)
        worse, better = sum(change > 0 for change in changes), sum(change < 0 for change in changes)
        return cls(len(changes), worse, better, sum(changes) / size, sum(change**2 for change in changes) / size**2)

    def p_value(self, scale: float = 1.0) -> float:
        """With `scale` times as many scenes at the same rates."""
        return mcnemar_p(self.worse * scale, self.better * scale)

    def upper_bound(self, scale: float = 1.0) -> float:
        """Of the drop, likewise."""
        total = self.total * scale + 2
        mean = self.change * scale / total
        return min(1.0, mean + _Z * math.sqrt(((self.squares * scale + 2) / total - mean**2) / total))


def scenario_alpha(scenarios: Collection[Scenes]) -> float:
    """The level for each scenario, by Tarone's form of the Bonferroni correction.

    A scenario in which k scenes changed cannot give a p below 2^-k, so it takes no share of a level below that.
    """
    floors = [0.5 ** (scenes.worse + scenes.better) for scenes in scenarios]
    shares = next(n for n in itertools.count(1) if sum(floor <= ALPHA_SCENARIOS / n for floor in floors) <= n)
    return ALPHA_SCENARIOS / shares


@dataclass(frozen=True)
class PairedTest:
    """One row of a comparison. Drops and tolerances are fractions; for a safety row, a drop is a rise in incidents."""

    name: str
    episodes: int
    baseline: int  # episodes that passed or, for a safety row, that had the incident
    candidate: int
    worse: int  # by this row's measure alone, and so shown as "broke"
    better: int  # shown as "fixed"
    scenes: Scenes
    alpha: float
    tolerance: float
    safety: bool = False  # any significant rise is a regression, however small, and no rise passes
    broken: tuple[str, ...] = ()  # the ids of the episodes that `worse` counts
    new_collisions: int = 0  # among its episodes, whatever their verdicts did
    new_close_calls: int = 0

    @property
    def drop(self) -> float:
        """Positive is worse."""
        return (self.worse - self.better) / self.episodes

    @property
    def upper_bound(self) -> float:
        """Of the drop."""
        return self.scenes.upper_bound()

    @property
    def p_value(self) -> float:
        """To be held against `alpha`."""
        return self.scenes.p_value()

    @property
    def verdict(self) -> GateDecision:
        """Of this row alone."""
        return self._verdict_with(1.0)

    @property
    def rose(self) -> bool:
        """More broke than were fixed, counting episodes or counting scenes."""
        return self.worse > self.better or self.scenes.worse > self.scenes.better

    @property
    def collapsed(self) -> bool:
        """It lost half of its good episodes, in two scenes or more; or every episode broke."""
        good = self.episodes - self.baseline if self.safety else self.baseline
        lost = self.worse - self.better
        halved = 2 * lost >= good and self.scenes.worse - self.scenes.better >= 2
        return self._beyond_tolerance and (halved or lost == self.episodes)

    @property
    def alarming(self) -> bool:
        """For a scenario's row: it collapsed, or would be a regression if there were no other scenario."""
        return self.collapsed or (self._beyond_tolerance and self.p_value <= ALPHA_SCENARIOS)

    @property
    def episodes_needed(self) -> int | None:
        """About how many would give an answer if the rates stayed as they are; None if no sensible number would."""
        scale = 1.0
        while self._verdict_with(scale) is GateDecision.INCONCLUSIVE:
            scale *= 1.05
            if scale * self.episodes > MOST_EPISODES:
                return None
        needed = math.ceil(scale * self.episodes)
        step = 10 ** max(len(str(needed)) - 2, 0)
        return math.ceil(needed / step) * step

    @property
    def _beyond_tolerance(self) -> bool:
        return self.safety or self.drop > self.tolerance + _ROUNDING

    def _verdict_with(self, scale: float) -> GateDecision:
        if self._beyond_tolerance and self.scenes.p_value(scale) <= self.alpha:
            return GateDecision.REGRESSION
        if self.safety and self.rose:
            return GateDecision.INCONCLUSIVE
        # Unchanged verdicts pass, so verdicts that only improved must too.
        if self.worse == 0 or self.scenes.upper_bound(scale) <= self.tolerance:
            return GateDecision.PASS
        return GateDecision.INCONCLUSIVE


def objections(
    main: Sequence[PairedTest], scenarios: Sequence[PairedTest], incidents: Sequence[PairedTest]
) -> list[PairedTest]:
    """The rows that keep the gate from passing.

    A `main` row must prove itself. A scenario is too small a sample to be asked for that, so its success (`scenarios`)
    and its collisions and close calls together (`incidents`) object only when they are alarming.
    """
    unproven = [test for test in main if test.verdict is not GateDecision.PASS]
    return unproven + [test for test in (*scenarios, *incidents) if test.alarming]


def gate_verdict(objecting: Sequence[PairedTest]) -> GateDecision:
    """From the `objections`."""
    if any(test.verdict is GateDecision.REGRESSION for test in objecting):
        return GateDecision.REGRESSION
    return GateDecision.INCONCLUSIVE if objecting else GateDecision.PASS
