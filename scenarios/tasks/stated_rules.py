"""Rules that stack on a scenario's stages, and the sentences that tell a policy of them."""

from collections.abc import Sequence

import numpy as np

from flyproof.scenarios.checks.added.budgets import DeadlineRule, EnergyRule
from flyproof.scenarios.checks.added.speed import SpeedLimitRule
from flyproof.scenarios.checks.added.stand_off import StandOffRule
from flyproof.scenarios.checks.added.zones import CeilingRule, NoFlyRule
from flyproof.scenarios.checks.custom import CustomRule
from flyproof.scenarios.episode import Split
from flyproof.scenarios.task import RuleSpec
from flyproof.scenarios.tasks.generator import TaskGenerator
from flyproof.scenarios.tasks.quantities import energy_slots, length_slots, speed_slots, time_slots
from flyproof.scenarios.wording import Slots, sentence, stock_wording

SENTENCES = ("ceiling", "deadline", "energy", "no_fly", "speed_limit", "speed_near_people", "stand_off")
_THINGS = {"people": "people", "racks": "(the racks|the racks|the racking)", "anything": "(anything|everything)"}
_PLAIN = str.maketrans("", "", "(){}|")


def stock_sentence(rule: RuleSpec) -> tuple[str, Slots] | None:
    """Which of `SENTENCES` says all of a rule, and its slots. None if only the user's own words can."""
    match rule:
        case _ if rule.during:
            return None
        case CeilingRule():
            return "ceiling", length_slots("value", rule.height)
        case DeadlineRule():
            return "deadline", time_slots("value", rule.seconds)
        case EnergyRule():
            return "energy", energy_slots("value", rule.budget)
        case NoFlyRule(clearance=0):  # the stripes show no height, and keeping out at every height keeps any
            return "no_fly", {}
        case SpeedLimitRule(near_people=None):
            return "speed_limit", speed_slots("value", rule.speed)
        case SpeedLimitRule():
            near = length_slots("distance", rule.near_people or 0)
            return "speed_near_people", speed_slots("value", rule.speed) | near
        case StandOffRule():
            things = [_THINGS.get(word) or _plural(word.translate(_PLAIN)) for word in rule.objects]
            return "stand_off", length_slots("value", rule.distance) | {"things": " and ".join(things)}
    return None


def _plural(word: str) -> str:
    return word if word.endswith("s") else f"(any|every) {word.replace('_', ' ')}"


def require_words(rule: RuleSpec) -> None:
    """Raises `ValueError` for a rule that a policy would be held to and never told of."""
    if rule.words is None and stock_sentence(rule) is None:
        raise ValueError(
            f"give the {rule.rule} rule `words`, the sentence that tells a policy of it; "
            "or words: '' if the policy is meant to keep it untold"
        )


def rule_sentences(rules: Sequence[RuleSpec], split: Split, seed: int, typed: bool) -> list[str]:
    """One for each rule, but that several no-fly zones share theirs."""
    said = []
    for rule in rules:
        if rule.words is not None:
            said.append(rule.words.strip())
        elif stock := stock_sentence(rule):
            name, slots = stock
            said.append(sentence(stock_wording(f"rules/{name}"), slots, split, seed + SENTENCES.index(name), typed))
    return list(dict.fromkeys(filter(None, said)))


def followed_by(words: str, sentences: Sequence[str]) -> str:
    for later in sentences:
        words = f"{words}{'' if words.endswith(('.', '!', '?')) else '.'} {later}"
    return words


def added_rules(
    rules: Sequence[RuleSpec], stages: Sequence[TaskGenerator], checks: Sequence[int], settings: Sequence[dict]
) -> tuple[RuleSpec, ...]:
    """The rules as a task holds them, with each stage's own `check` as one more.

    Args:
        rules: Their `during` counts the scenario's stages.
        stages: Those that are judged.
        checks: How many of the task's checks each has.
        settings: What each stage tells its own `check`.
    """
    ends = np.cumsum(checks).tolist()
    spans = [tuple(range(end - count, end)) for count, end in zip(checks, ends, strict=True)]
    kept = [rule.model_copy(update={"during": sum((spans[at] for at in rule.during), ())}) for rule in rules]
    for stage, span, told in zip(stages, spans, settings, strict=True):
        if stage.check and not stage.replace_check:
            during = span if len(stages) > 1 else ()
            kept.append(CustomRule(use=stage.check.use, settings=told | stage.check.settings, during=during))
    return tuple(kept)
