"""Taking things away from a failing episode for as long as it fails for the same cause."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from flyproof.runners.falsify.trials import WORD, Proposal, Survey, Trial
from flyproof.runners.falsify.variation import Variation
from flyproof.scenarios.disturbance import Disturbance

OTHER_WORDINGS = 2  # that must all lose the failure before the words are blamed
WORDINGS_DRAWN = 5  # for each of those; the one that shares fewest words with the failing one is flown


class Part(NamedTuple):
    """Something that can be taken away."""

    sort: Literal["object", "disturbance", "change"]
    name: str  # of a loose object, or of a field of `Disturbance` or of `Variation`


class Shrinker:
    """Delta debugging, breadth first, so that whenever the flights run out the most that could go has gone.

    Fly what `propose` gives and pass the trial to `hear`, until `repeats` is known.
    """

    def __init__(self, find: Trial, survey: Survey, rewords: bool) -> None:
        self.first, self.best, self.survey = find, find, survey
        self.flown = 0
        self.needed: set[Part] = set()  # without this alone, the failure went
        self.repeats: bool | None = None  # whether `best` failed in the same way when flown once more
        objects = [Part("object", name) for name in survey.loose]
        others = [[part] for part in self.parts if part.sort != "object"]
        self._groups = deque(filter(None, [objects, *others]))
        self._wordings = OTHER_WORDINGS if rewords else 0
        self._wordings_passed = 0
        self._trying: list[Part] | Literal["words", "again"] = []

    @property
    def parts(self) -> list[Part]:
        """Those that `best` still has."""
        variation = self.best.variation
        return [
            *(Part("change", name) for name in ("added", "shift", "delay") if getattr(variation, name)),
            *(Part("disturbance", name) for name in self.best.disturbed if name != "clutter"),
            *(Part("object", name) for name in self.survey.loose if name not in variation.removed),
        ]

    @property
    def words_matter(self) -> bool:
        return self._wordings_passed == OTHER_WORDINGS

    def propose(self, name: str, left: int) -> Proposal:
        """The last of the flights that are `left` is kept for seeing whether the failure repeats."""
        variation = self.best.variation
        while self._groups and left > 1:
            if group := [part for part in self._groups.popleft() if part in self.parts]:
                self._trying = group
                return Proposal(name, [_without(variation, group)])
        if self._wordings and left > 1:
            self._trying = "words"
            first = (variation.words_seed or 0) + self._wordings * WORDINGS_DRAWN
            others = [variation.model_copy(update={"words_seed": first + step}) for step in range(WORDINGS_DRAWN)]
            return Proposal(name, others, partial(_unlikeness, frozenset(self.best.features)))
        self._trying = "again"
        return Proposal(name, [variation])

    def hear(self, trial: Trial) -> None:
        self.flown += 1
        same = trial.outcome == "failed" and trial.cause == self.first.cause
        if self._trying == "again":
            self.repeats = same
        elif self._trying == "words":
            self._wordings_passed += trial.outcome == "passed" and trial.words != self.best.words
            self._wordings = 0 if same else self._wordings - 1
        elif same:
            self.best = trial
        elif len(self._trying) > 1:
            half = (len(self._trying) + 1) // 2
            self._groups += [self._trying[:half], self._trying[half:]]
        elif trial.outcome != "unfair":
            self.needed.update(self._trying)


def _unlikeness(failing: frozenset[str], features: Sequence[str]) -> float:
    return -sum(feature in failing for feature in features if feature.startswith(WORD))


def _without(variation: Variation, parts: list[Part]) -> Variation:
    neutral = {name: Disturbance.model_fields[name].default for sort, name in parts if sort == "disturbance"}
    removed = tuple(name for sort, name in parts if sort == "object")
    changes = {name: None for sort, name in parts if sort == "change"}
    return variation.model_copy(
        update={"disturbance": variation.disturbance | neutral, "removed": variation.removed + removed, **changes}
    )
