"""The intents that a generated episode's words state, as a perfect reader would give them."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from flyproof.agents.language.intent import Direction, Intent, Place, Referent, Relation, Verb
from flyproof.agents.vocabulary import COLORS, TRAITS
from flyproof.scenarios.checks.added.speed import SpeedLimitRule
from flyproof.scenarios.checks.added.stand_off import StandOffRule
from flyproof.scenarios.checks.added.zones import CeilingRule
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.episode import Episode, Phase, Script
from flyproof.scenarios.meaning import Deed, Description
from flyproof.scenarios.scene import SceneObject
from flyproof.scenarios.wording import implied_demands, readings, synonyms

_MOVES = ("forward", "translate", "vertical", "forward-turn")
_VERBS: dict[str, Verb] = {
    **dict.fromkeys(_MOVES, "move"),
    **dict.fromkeys(("navigate", "precise", "search", "ground", "approach", "arrive"), "go_to"),
    "rotate": "turn",
    "shape": "weave",
    "orbit": "circle",
    "land": "land",
    "retreat": "retreat",
    "bypass": "bypass",
    "past": "pass",
    "corner": "corner",
    "traverse": "traverse",
    "between": "between",
    "lane": "follow_line",
    "explore": "aisle_end",
    "follow": "follow",
}
"""The stages of the open floor, whose meaning is in their slots. The jobs among the racks state theirs as deeds."""
_WITH_DEEDS = ("navigate", "land")  # among the racks, these two have a deed as well
_NAMING = ("target", "targets", "color")
_WAYS: tuple[Direction, ...] = ("forward", "back", "left", "right", "up", "down")
_PLACES: tuple[Place, ...] = ("front", "behind", "left", "right")


def intents_of(episode: Episode) -> list[Intent]:
    """One for each of `episode.phases`. A change in flight gives its first stage: `changes_of` has them all."""
    return [*first_intents(episode), *(change[0] for change in changes_of(episode))]


def first_intents(episode: Episode) -> list[Intent]:
    """The stages of `episode.instruction`."""
    deeds, rules = iter(episode.meaning), _stated_rules(episode)
    count = len(episode.phases) - len(episode.changes)
    stages = zip(episode.phases[:count], episode.scripts, strict=False)
    return [replace(_stage(episode, phase, script, deeds), **rules) for phase, script in stages]


def changes_of(episode: Episode) -> list[list[Intent]]:
    """The stages of each of `episode.changes`. A pause has two: `hold`, then `carry_on`."""
    rules = _stated_rules(episode)
    return [
        [replace(_of_deed(deed, change.instruction), **rules) for deed in change.meaning] for change in episode.changes
    ]


def _stage(episode: Episode, phase: Phase, script: Script, deeds: Iterator[Deed]) -> Intent:
    thing = None if phase.target is None else episode.scene.objects[phase.target]
    if phase.task in _VERBS:
        if phase.task in _WITH_DEEDS:
            next(deeds, None)
        target = _named(thing, script) if thing else None
        intent = Intent(_VERBS[phase.task], target, **_slot_fields(phase.task, script))
        if intent.verb == "go_to" and thing and not intent.place:
            return replace(intent, place=_demanded_place(episode, thing))
        return intent
    if (deed := next(deeds, None)) is None:
        raise ValueError(f"the {phase.task} stage of {episode.scenario!r} does not say what its words mean")
    intent = _of_deed(deed, phase.words)
    # The deed of a worker with a bib leaves out the clothes, which the words name too.
    return replace(intent, target=_named(thing, script)) if thing and thing.kind == "worker" else intent


def _slot_fields(task: str, script: Script) -> dict[str, Any]:
    slots = script.slots
    match task:
        case _ if task in _MOVES:
            way = next(way for way in _WAYS if synonyms(way) == slots["direction"])
            return {"direction": way, "distance": _stated(script, "distance"), "nose_first": task == "forward-turn"}
        case "rotate":
            return {"direction": slots["direction"], "angle": math.radians(_number(slots["angle"]))}
        case "shape":
            bends = 2 if slots["shape"] == synonyms("an S") else int(_number(slots["shape"]))
            return {"direction": slots["direction"], "bends": bends}
        case "orbit":
            sense = _sense(slots["direction"] == synonyms("clockwise"))
            heights = [float(one) for one in re.findall(r"[\d.]+", slots["height"])]
            return {
                "direction": sense,
                "angle": _angle_of(_number(slots["degrees"]) / 360),
                "distance": _stated(script, "radius"),
                "height": _stated(script, "height") and sum(heights) / len(heights),
            }
        case "retreat":
            return {"direction": "back" if slots["backwards"] == synonyms("back") else "forward"}
        case "bypass":
            return {"direction": slots["side"]}
        case "corner":
            return {"direction": slots["direction"]}
        case "precise":
            ordinal = int(_number(slots["ordinal"]))
            return {"relation": f"{slots['side']}most", "ordinal": ordinal if ordinal > 1 else 0}
        case "ground":
            place = next(place for place in _PLACES if synonyms(f"{place} of") == slots["place"])
            return {"relation": f"{slots['which']}most", "place": place}
        case "explore":
            sides = [side for side in ("left", "right") if synonyms(f"{side} aisle") == slots["aisle"]]
            return {"direction": sides[0] if sides else ""}
    return {}


def _number(template: str) -> float:
    """The first that is written in digits."""
    return float(re.findall(r"\d+(?:\.\d+)?", template)[0])


def _stated(script: Script, slot: str) -> float | None:
    return _number(script.slots[slot]) if any(f"{{{slot}}}" in one for one in script.templates) else None


def _sense(clockwise: bool | None) -> Direction:
    return "" if clockwise is None else "right" if clockwise else "left"


def _angle_of(laps: float) -> float | None:
    """One lap is what a circle is anyway, so it is None whether or not the words say "once"."""
    return None if math.isclose(laps, 1) else math.tau * laps


def _named(thing: SceneObject, script: Script) -> Referent:
    """Its kind, and those of its traits that the words name."""
    naming = " ".join(f"{words} " for name in _NAMING if name in script.slots for words in readings(script.slots[name]))
    named = {trait: value for trait, value in thing.traits.items() if re.search(rf"\b{re.escape(value)}\b", naming)}
    colors = {trait: _color_in(named[trait]) for trait in TRAITS if trait in named}
    return Referent(thing.kind, **colors, print=named.get("tag", ""))


def _color_in(trait: str) -> str:
    return next((word for word in trait.split() if word in COLORS), "")


def _demanded_place(episode: Episode, thing: SceneObject) -> Place:
    for check in episode.task.stages:
        if isinstance(check, ReachCheck) and check.center and math.dist(check.center[:2], thing.position[:2]) < 0.01:
            return "front" if check.side else "beside" if check.min_radius else ""
    return ""


def _of_deed(deed: Deed, words: str) -> Intent:
    target = deed.target
    # No job judges the side at which the vehicle stops, so only the words show it.
    demands = implied_demands(words) if deed.verb == "go_to" else frozenset()
    return Intent(
        cast(Verb, deed.verb),
        _referent(target) if target else None,
        relation=cast(Relation, (target and target.relation) or ""),
        anchor=_referent(target.anchor) if target and target.anchor else None,
        place="front" if "front" in demands else "beside" if "beside" in demands else "",
        direction=deed.sides[0] if len(deed.sides) == 1 else _sense(deed.clockwise),
        distance=deed.distance,
        angle=_angle_of(deed.laps),
        speed=deed.speed,
        height=deed.height,
        seconds=deed.seconds,
        aisle=deed.aisle or "",
        here=deed.here and not deed.aisle,
        bay=deed.bay or 0,
        shelves=deed.shelves,
    )


def _referent(description: Description) -> Referent:
    traits = description.traits
    return Referent(
        description.kind,
        **{trait: _color_in(traits[trait]) for trait in TRAITS if trait in traits},
        print=traits.get("tag") or traits.get("name", ""),
        not_color=description.without.get("color", ""),
    )


def _stated_rules(episode: Episode) -> dict[str, Any]:
    """Those that hold for the whole flight. A speed limit near people is kept by keeping it everywhere."""
    stated: dict[str, Any] = {}
    for rule in episode.task.added_rules:
        if rule.during or rule.words == "":
            continue
        if isinstance(rule, CeilingRule):
            stated["ceiling"] = rule.height
        elif isinstance(rule, SpeedLimitRule):
            stated["speed_limit"] = min(rule.speed, stated.get("speed_limit", math.inf))
        elif isinstance(rule, StandOffRule):
            if {"people", "forklifts", "anything"} & set(rule.objects):
                stated["from_people"] = rule.distance
            if {"racks", "anything"} & set(rule.objects):
                stated["from_racks"] = rule.distance
    return stated
