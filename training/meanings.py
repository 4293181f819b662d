"""What each stage of an instruction says, as labels for the reader to learn."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from flyproof.scenarios.episode import Episode, Script
from flyproof.scenarios.scene import SceneObject
from flyproof.scenarios.wording import parse, readings, slot_names
from flyproof.scenarios.world import COLORS, TELLING_SLOTS

TRAITS = ("color", *TELLING_SLOTS)
_NAMING = ("target", "targets", "color", "use")  # slots whose meaning is the target's kind and traits


class Saying(NamedTuple):
    """One stage: how it can be worded, and what any of those wordings means."""

    script: Script
    meaning: Mapping[str, str]


def sayings(episode: Episode) -> list[Saying]:
    """A meaning holds only what the words say: the task, its settings, and the target's kind and named traits."""
    found = []
    for phase, script in zip(episode.phases, episode.scripts, strict=True):
        spoken = set().union(*(slot_names(parse(template)) for template in script.templates)) - set(_NAMING)
        meaning = {name: next(readings(words)) for name, words in script.slots.items() if name in spoken}
        meaning["task"] = phase.task
        if phase.target is not None:
            thing = episode.scene.objects[phase.target]
            naming = " ".join(script.slots.get(name, "") for name in _NAMING)
            named = [trait for trait in TRAITS if trait in thing.traits and thing.traits[trait] in naming]
            meaning |= {"kind": thing.kind} | {trait: color_of(thing, trait) for trait in named}
        found.append(Saying(script, meaning))
    return found


def color_of(thing: SceneObject, trait: str) -> str:
    """The colour in a trait such as "blue" or "blue helmet"; empty if it has none."""
    return next((word for word in thing.traits.get(trait, "").split() if word in COLORS), "")


def parse_sayings(line: str) -> list[Saying]:
    """Undoes `json.dumps`."""
    return [Saying(Script(tuple(templates), slots), meaning) for (templates, slots), meaning in json.loads(line)]
