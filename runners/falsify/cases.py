"""What a search found: one shrunk case for each cause, and a sentence on it."""

import math
from collections.abc import Sequence

from flyproof.core.escaping import markdown_text
from flyproof.core.storage import Document, Stored
from flyproof.runners.falsify.shrinking import Part, Shrinker
from flyproof.runners.falsify.trials import WORD, Trial

CASES = "cases"
FINDINGS = "findings.json"
NAMED = 3  # loose objects that a sentence names one by one
TELLING_FINDS = 3  # that must share a word before it is named

_DISTURBANCES = {
    "wind": "the wind is {:g} m/s",
    "gusts": "gusts are {:g} m/s",
    "light": "the light is at {:.0%}",
    "camera_noise": "the camera's noise is {:.0%}",
    "camera_blur": "the picture is blurred by {:g} px",
    "odometry_drift": "the odometry drifts by {:.0%}",
    "payload": "it carries {:g} kg",
    "response_lag": "the vehicle answers {:g} s late",
}


class Case(Stored):
    """One cause of failure."""

    name: str  # of its pin and its video in `CASES`
    cause: str
    sentence: str
    reason: str  # the check's own, with figures
    scenes: int  # in which the search met this cause
    episode: str  # the folder under episodes/ with the flight of the pin
    loose_before: int  # objects, the passers-by and any added one included
    loose_after: int
    repeats: bool | None  # None if no flight was left to find out


class Findings(Document):
    """findings.json."""

    searched: int  # flights of the policy
    shrinking: int  # likewise
    unfair: int  # failures of the search that do not count, since `expert` failed too
    scenes: int  # in which a failure counts; each has a seed of its own
    cases: tuple[Case, ...]

    def markdown(self, title: str) -> str:
        """The README of `CASES`."""
        rows = [
            f"| {markdown_text(case.name)} | {case.scenes} | {case.loose_after} of {case.loose_before} | "
            f"{markdown_text(case.sentence)} | {markdown_text(case.reason)} |"
            for case in self.cases
        ]
        header = ["| Pin | Scenes | Loose objects kept | When | The check's reason |", "|---|---|---|---|---|"]
        return "\n".join([f"# {markdown_text(title)}", "", self.tally, "", *header, *rows, ""])

    @property
    def tally(self) -> str:
        return (
            f"Flights: {self.searched} to search and {self.shrinking} to shrink. Scenes with a failure: {self.scenes}. "
            f"Failures left out because expert failed too: {self.unfair}."
        )


def loose_counts(shrinker: Shrinker) -> tuple[int, int]:
    """Before and after."""
    before, after = shrinker.first.variation, shrinker.best.variation
    count = len(shrinker.survey.loose)
    return count + bool(before.added), count - len(after.removed) + bool(after.added)


def sentence_for(shrinker: Shrinker, finds: Sequence[Trial], searched: Sequence[Trial]) -> str:
    """After "when" comes only what was shown to be needed. `finds` are those of its cause."""
    best, parts, setting = shrinker.best, shrinker.parts, shrinker.survey.setting
    told = f'"{best.words.removesuffix(".")}"' + (f", with {setting}" if setting else "")
    shown = shrinker.repeats is not False  # or any pass while shrinking may have been chance
    needed = [part for part in parts if shown and part in shrinker.needed]
    objects = [part for part in needed if part.sort == "object"]
    clauses = [_clause(shrinker, part) for part in needed if part not in objects[NAMED:]]
    clauses += [f"{len(objects) - NAMED} more of the loose objects are there"] if len(objects) > NAMED else []
    if shown and shrinker.words_matter:
        told = told.removesuffix(f", with {setting}") if Part("change", "shift") in needed else told  # said already
        word = _telling_word(best, finds, searched)
        clauses.append(f'the instruction says "{word}"' if word else f"it is told {told}")
    text = f"Fails ({best.cause}) "
    if clauses:
        text += f"when {', '.join(clauses[:-1])}{' and ' * (len(clauses) > 1)}{clauses[-1]}"
    else:
        text += f"on {told}"
    if not shown:
        return f"{text}; it did not fail so when flown once more."
    if untried := len(parts) - len(needed):
        return f"{text}; {untried} more of its objects and disturbances may play a part."
    return f"{text}." if clauses else f"{text}; it takes no loose object and no disturbance."


def _telling_word(best: Trial, finds: Sequence[Trial], searched: Sequence[Trial]) -> str | None:
    """The word of this instruction that most finds have, if it is in no flight that passed."""
    passed = {feature for trial in searched if trial.outcome == "passed" for feature in trial.features}
    words = [feature for feature in best.features if feature.startswith(WORD) and feature not in passed]
    counts = {word: sum(word in find.features for find in finds) for word in words}
    most = max(counts.values(), default=0)
    leaders = [word.removeprefix(WORD) for word, count in counts.items() if count == most]
    return leaders[0] if len(leaders) == 1 and most >= TELLING_FINDS else None


def _clause(shrinker: Shrinker, part: Part) -> str:
    variation = shrinker.best.variation
    if part.sort == "object":
        return shrinker.survey.loose[part.name]
    if part.sort == "disturbance":
        return _DISTURBANCES[part.name].format(shrinker.best.disturbed[part.name])
    if part.name == "added" and (added := variation.added):
        thing = f"{'an' if added.color[0] in 'aeiou' else 'a'} {added.color} {added.kind.replace('_', ' ')}"
        return f"{thing} stands {added.gap:.1f} m from {shrinker.survey.anchor}"
    if part.name == "shift" and (shift := variation.shift):
        moved = f"the start is moved by {math.hypot(shift.ahead, shift.left):.1f} m and {abs(shift.turn_deg):.0f}°"
        return f"{moved} (which puts {shrinker.survey.setting})" if shrinker.survey.setting else moved
    assert variation.delay is not None
    return f"the passers-by come {abs(variation.delay):.1f} s {'late' if variation.delay > 0 else 'early'}"
