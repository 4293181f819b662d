"""From what the network found in each stage's words to intents in the order of flight."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from flyproof.agents.language.fields import VAGUE
from flyproof.agents.language.intent import Intent, Referent
from flyproof.agents.language.quantities import Quantity
from flyproof.agents.vocabulary import PRINT

MAX_STAGES = 8
MAX_SHELF = 20
DECLINE = Intent("decline")
CRUISE = 1.0  # m/s, for a move that is given in seconds
INCH = 0.0254

_NEED_TARGET = ("go_to", "circle", "retreat", "bypass", "pass", "corner", "traverse", "between", "follow")
_WITHOUT_ANCHOR = {"behind": "", "left_of": "leftmost", "right_of": "rightmost"}
_TARGET = ("target", "relation", "ordinal", "anchor", "aisle", "here")
_TAKES: dict[str, tuple[str, ...]] = {
    "move": ("direction", "nose_first", "distance", "seconds"),
    "turn": (*_TARGET, "direction", "angle"),
    "weave": ("direction", "bends", "distance"),
    "hold": ("seconds",),
    "land": (*_TARGET, "place", "distance"),
    "go_to": (*_TARGET, "place", "distance", "seconds"),
    "circle": (*_TARGET, "direction", "distance", "angle", "seconds"),
    "retreat": (*_TARGET, "direction", "distance"),
    "bypass": (*_TARGET, "direction", "distance"),
    "pass": _TARGET,
    "corner": (*_TARGET, "direction"),
    "traverse": _TARGET,
    "between": _TARGET,
    "follow_line": _TARGET,
    "aisle_end": ("direction", "aisle"),
    "follow": (*_TARGET, "distance", "seconds"),
    "face_slot": ("aisle", "bay", "shelves"),
    "scan": ("aisle", "direction", "shelves"),
}
"""The fields that mean something with each verb, beside `speed`, `height` and the rules."""


class Stage(NamedTuple):
    values: Mapping[str, str]  # of each of `FIELDS`
    quantities: Sequence[tuple[str, Quantity]]  # each with its role, the surest first

    def found(self, role: str) -> list[Quantity]:
        return [quantity for its_role, quantity in self.quantities if its_role == role]

    def number(self, role: str) -> float | None:
        """The one that is stated, or else the one that a vague word stands for."""
        if found := self.found(role):
            return _value(found[0], role)
        return VAGUE[role].get(self.values[role]) if role in VAGUE else None

    def label(self, role: str) -> str:
        return next((quantity.label for quantity in self.found(role)), "")


def assemble(stages: Sequence[Stage]) -> list[Intent]:
    """If any stage must be declined, the whole instruction is."""
    if not all(quantity.value < 1e9 for stage in stages for role, quantity in stage.quantities if role):
        return [DECLINE]
    groups: list[list[Intent]] = []
    named = None
    for stage in stages:
        intent, link = _intent(stage, named), stage.values["link"] if groups else ""
        named = intent if intent.target else named
        if link == "diagonal" and intent.verb == groups[-1][-1].verb == "move":
            groups[-1][-1:] = _diagonal(groups[-1][-1], intent)
        elif link == "replaces":
            groups[-1] = _spelt_out(intent)
        else:
            groups.insert(len(groups) - (link == "before"), _spelt_out(intent))
    intents = [intent for group in groups for intent in group]
    if len(intents) > MAX_STAGES or any(intent.verb == "decline" for intent in intents):
        return [DECLINE]
    # Nothing would end a hold with no time, and so the stages after it would never be flown.
    brief = Intent("hold", seconds=VAGUE["seconds"]["moment"])
    intents[:-1] = [brief if intent == Intent("hold") else intent for intent in intents[:-1]]
    rules = _rules(stages)
    return [replace(intent, **rules) for intent in intents]


def _value(quantity: Quantity, role: str) -> float:
    if role == "degrees" and quantity.dimension == "angle":
        return math.degrees(quantity.value)
    if role == "laps" and quantity.dimension == "ordinal":
        return 1 / max(quantity.value, 1)
    is_length = role in ("distance", "diameter", "height", "ceiling", "frompeople", "fromracks", "fromboth")
    return round(quantity.value * (INCH if quantity.inches and is_length else 1), 6)


def _intent(stage: Stage, named: Intent | None) -> Intent:
    """`named` is the last stage that had a target, which a pronoun stands for."""
    values: Mapping[str, Any] = stage.values
    verb, ordinal, diameter = values["verb"], int(stage.number("ordinal") or 0), stage.number("diameter")
    fields: dict[str, Any] = {
        "target": _target(stage, named),
        "anchor": _referent(values["anchorkind"], color=values["anchorcolor"], print=stage.label("anchorprint")),
        "ordinal": ordinal if ordinal > 1 else 0,
        **{name: values[name] for name in ("relation", "place", "direction")},
        "nose_first": bool(values["nose"]),
        "distance": diameter / 2 if diameter else stage.number("distance"),
        "angle": _angle(stage),
        "seconds": stage.number("seconds"),
        "bends": int(stage.number("bends") or 0),
        "aisle": stage.label("aisle"),
        "here": bool(values["here"]),
        "bay": int(stage.number("bay") or 0),
        "shelves": _shelves(stage),
    }
    if values["kind"] == "same" and named:
        fields |= {name: getattr(named, name) for name in _TARGET}
    if fields["target"] is None and verb in _NEED_TARGET:
        fields["target"] = Referent()
    if fields["anchor"] is None:
        fields["relation"] = _WITHOUT_ANCHOR.get(fields["relation"], fields["relation"])
    if verb != "between" and not fields["relation"]:
        fields["anchor"] = None
    taken = {name: fields[name] for name in _TAKES.get(verb, ())}
    things = [thing for name in ("target", "anchor") if (thing := taken.get(name))]
    if any(thing.kind == "other" or thing.print not in PRINT for thing in things):
        return DECLINE
    return Intent(verb, **taken, speed=stage.number("speed"), height=stage.number("height"))


def _target(stage: Stage, named: Intent | None) -> Referent | None:
    values, kind = stage.values, stage.values["kind"]
    if kind == "one" and named and named.target:
        kind = named.target.kind or "thing"
    colors = {trait: values[trait] for trait in ("color", "headwear", "upper", "lower")}
    return _referent(kind, **colors, print=stage.label("print"), not_color=values["notcolor"])


def _referent(kind: str, **traits: str) -> Referent | None:
    if not (kind or any(traits.values())):
        return None
    if kind == "door" and traits["print"]:  # no other door has a number
        kind = "loading_door"
    return Referent("" if kind in ("thing", "same", "one") else kind, **traits)


def _angle(stage: Stage) -> float | None:
    laps, degrees = stage.number("laps"), stage.number("degrees")
    if laps is not None:  # "two 360s" is both; in "turn around twice" the vague half turn is no factor
        degrees = laps * (degrees if degrees and stage.found("degrees") else 360)
    if degrees is None or (stage.values["verb"] == "circle" and math.isclose(degrees, 360)):
        return None
    return math.radians(degrees)


def _shelves(stage: Stage) -> tuple[int, ...]:
    labels = [label for quantity in stage.found("shelf") for label in quantity.label.split(",")]
    shelves = {int(label) for label in labels if label.isdigit()} | ({1} if stage.values["shelf"] else set())
    if last := stage.number("lastshelf") or stage.number("shelfcount"):
        shelves |= set(range(min(shelves, default=1), min(int(last), MAX_SHELF) + 1))
    return tuple(sorted(shelves))


def _diagonal(first: Intent, second: Intent) -> list[Intent]:
    """Two moves that share one distance, unless each has its own."""
    if first.distance and second.distance:
        return [first, second]
    distance = first.distance or second.distance
    shared: dict[str, Any] = {"distance": distance and distance / math.sqrt(2), "speed": first.speed or second.speed}
    return [replace(first, **shared), replace(second, **shared)]


def _spelt_out(intent: Intent) -> list[Intent]:
    """One clause may ask for what only two intents can hold."""
    match intent:
        case Intent(verb="go_to", seconds=seconds) if seconds is not None:
            return [replace(intent, seconds=None), Intent("hold", seconds=seconds)]
        case Intent(verb="land", target=Referent()) if intent.place or intent.distance:
            return [replace(intent, verb="go_to"), Intent("land")]
        case Intent(verb="move", seconds=seconds) if seconds is not None:
            speed = intent.speed or CRUISE
            return [replace(intent, seconds=None, speed=speed, distance=intent.distance or speed * seconds)]
    return [intent]


def _rules(stages: Sequence[Stage]) -> dict[str, Any]:
    """Wherever one is stated, it holds for the whole instruction. Of two, the stricter does."""

    def stated(*roles: str) -> list[float]:
        return [_value(quantity, role) for stage in stages for role in roles for quantity in stage.found(role)]

    return {
        "ceiling": min(stated("ceiling"), default=None),
        "speed_limit": min(stated("speedlimit"), default=None),
        "from_people": max(stated("frompeople", "fromboth"), default=None),
        "from_racks": max(stated("fromracks", "fromboth"), default=None),
    }
