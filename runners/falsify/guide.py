"""What to try next, from the trials so far.

Each proposal has one of three aims: to cover features and pairs of them that have seldom been flown, to narrow one
condition's margin, or to meet a known cause again in another scene. The last two start from a parent, and weigh each
feature by how much commoner it is among such trials than among all, as a tree-structured Parzen estimator does.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

import numpy as np

from flyproof.runners.falsify.limits import SearchLimits
from flyproof.runners.falsify.trials import WORD, Proposal, Trial
from flyproof.runners.falsify.variation import draw, features_of

DRAWN, GENERATED = 48, 8  # variations for each flight; a draw is free, and generating its episode is not
TO_CAUSES = 0.45  # the share of proposals that follow up a failure, once there is one
TO_MARGINS = 0.5  # the share of the rest, while margins are narrowing
PROGRESS, PATIENCE = 0.85, 20  # a margin that has not fallen to this share of its least in so many passes loses half
NEAR_MISSES = 5  # of each condition, that may be parents
ENOUGH = 12  # passes before their margins are taken to show anything
SAME_SCENE = 0.3  # the chance that a near miss is tried again in its own scene
SEEDS = 10**7  # for each search seed; it is more than `MAX_BUDGET` flights use, and clear of any suite's

Weigh = Callable[[Sequence[str]], float]


class _Aim(NamedTuple):
    parents: Sequence[Trial]
    weigh: Weigh
    promise: float  # its share of the proposals of its sort
    headway: float = 1.0  # how much of that share it keeps; the rest goes to coverage


def seed_of(search_seed: int, number: int, candidate: int = 0) -> int:
    return (search_seed + 1) * SEEDS + number * GENERATED + candidate


class Guide:
    """Depends on the trials alone, so a search that resumes proposes what it would have."""

    def __init__(self, trials: Sequence[Trial], limits: SearchLimits, seed: int) -> None:
        self._limits, self._seed, self._flown = limits, seed, len(trials)
        self._counts = Counter(feature for trial in trials for feature in trial.features)
        self._novelty = partial(_novelty, Counter(each for trial in trials for each in _with_pairs(trial.features)))
        self._failed_seeds = {trial.variation.seed for trial in trials if trial.outcome == "failed"}
        self._causes = [self._aim(finds, 1 / len(finds)) for finds in by_cause(trials).values()]
        self._margins = list(self._margin_aims([trial for trial in trials if trial.outcome == "passed"]))

    def propose(self, name: str, number: int) -> Proposal:
        rng = np.random.default_rng([self._seed, number])
        follows_up = bool(self._causes) and rng.random() < TO_CAUSES
        aims = self._causes if follows_up else self._margins if rng.random() < TO_MARGINS else []
        promises = np.array([aim.promise for aim in aims])
        aim = aims[rng.choice(len(aims), p=promises / promises.sum())] if aims else None
        weigh: Weigh = self._novelty
        parent = None
        if aim and rng.random() < aim.headway:
            parents, weigh = aim.parents, aim.weigh
            parent = parents[int(len(parents) * rng.random() ** (1 if follows_up else 2))].variation
        # Of many draws, those most like the near misses would never go beyond them.
        drawn = [draw(rng, self._limits, 0, parent) for _ in range(GENERATED if parent else DRAWN)]
        drawn.sort(key=lambda variation: -weigh(features_of(variation, self._limits)))
        seeds = [seed_of(self._seed, number, index) for index in range(GENERATED)]
        if parent and parent.seed not in self._failed_seeds and rng.random() < SAME_SCENE:
            seeds = [parent.seed]
        variations = [each.model_copy(update={"seed": seed}) for each, seed in zip(drawn, seeds, strict=False)]
        return Proposal(name, variations, weigh)

    def _aim(self, trials: Sequence[Trial], promise: float, headway: float = 1.0) -> _Aim:
        weights = {}
        for feature, count in Counter(feature for trial in trials for feature in trial.features).items():
            share, usual = count / len(trials), self._counts[feature] / self._flown
            weights[feature] = share * max(0.0, math.log(share / usual))
        return _Aim(trials, partial(_likeness, weights), promise, headway)

    def _margin_aims(self, passes: Sequence[Trial]) -> Iterable[_Aim]:
        """A condition is promising in so far as its least margin is less than its usual one. So units drop out."""
        by_condition = defaultdict(list)
        for trial in passes:
            for name, margin in trial.margins.items():
                by_condition[name].append((margin, trial))
        for pairs in by_condition.values():
            headway = 0.5 ** (_since_progress([margin for margin, _ in pairs]) / PATIENCE)
            pairs.sort(key=lambda pair: pair[0])
            usual = median(margin for margin, _ in pairs)
            if len(pairs) >= ENOUGH and usual > max(pairs[0][0], 0):
                yield self._aim([trial for _, trial in pairs[:NEAR_MISSES]], (1 - pairs[0][0] / usual) ** 2, headway)


def _since_progress(margins: Sequence[float]) -> int:
    """A margin may be narrow for a reason that never makes it fail, as clearance is by an added object."""
    least, when = math.inf, 0
    for index, margin in enumerate(margins):
        if margin < PROGRESS * least:
            least, when = margin, index
    return len(margins) - 1 - when


def propose_evenly(name: str, number: int, limits: SearchLimits, seed: int) -> Proposal:
    """Random sampling within the same limits."""
    return Proposal(name, [draw(np.random.default_rng([seed, number]), limits, seed_of(seed, number))])


def by_cause(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    """The finds, with the first of each scene alone, in the order in which they were made."""
    groups: dict[str, dict[int, Trial]] = defaultdict(dict)
    for trial in trials:
        if trial.outcome == "failed":
            groups[trial.cause or ""].setdefault(trial.variation.seed, trial)
    return {cause: list(finds.values()) for cause, finds in groups.items()}


def _with_pairs(features: Sequence[str]) -> list[str | tuple[str, str]]:
    coarse = sorted(feature for feature in features if not feature.startswith((WORD, "~")))
    return [*features, *itertools.combinations(coarse, 2)]


def _novelty(counts: Mapping[str | tuple[str, str], int], features: Sequence[str]) -> float:
    """There are many more pairs than features, so each counts for less."""
    return sum(
        (1.0 if isinstance(each, str) else 0.2) / (1 + counts.get(each, 0)) ** 2 for each in _with_pairs(features)
    )


def _likeness(weights: Mapping[str, float], features: Sequence[str]) -> float:
    return sum(weights.get(feature, 0.0) for feature in features)
