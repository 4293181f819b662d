"""How often a reader's intents are all right: on the development list, and on the episodes of a suite."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from ruamel.yaml import YAML

from flyproof.agents.language.fields import VAGUE
from flyproof.agents.language.intent import Intent, Referent, Verb
from flyproof.agents.language.reader import Reader
from flyproof.scenarios.episode import Episode, Split
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair
from flyproof.scenarios.suite import load_suite
from flyproof.training.language.labels import changes_of, first_intents

DEVELOPMENT = Path(__file__).with_name("development.yaml")
TOLERANCE = 0.05  # of a number: the scenarios round what they give in feet
_OF_REFERENT = tuple(field.name for field in fields(Referent))


class Case(NamedTuple):
    instruction: str
    intents: list[Intent]


class Score(NamedTuple):
    scenario: str
    typed: bool
    right: bool  # every intent of the instruction, and of each change


def development_cases() -> list[Case]:
    listed = YAML(typ="safe").load(DEVELOPMENT)
    return [Case(words, [parse_intent(stage) for stage in stages.split(";")]) for words, stages in listed.items()]


def parse_intent(text: str) -> Intent:
    """From the development list's notation, such as "circle kind=drum color=blue laps=2"."""
    verb, *pairs = text.split()
    target, anchor, rest = dict[str, str](), dict[str, str](), dict[str, Any]()
    for name, _, value in (pair.partition("=") for pair in pairs):
        if name in _OF_REFERENT:
            target[name] = value
        elif name.startswith("anchor"):
            anchor[name.removeprefix("anchor").lstrip("_") or "kind"] = value
        elif name in ("degrees", "laps"):
            rest["angle"] = math.radians(float(value) * (360 if name == "laps" else 1))
        elif name == "shelves":
            rest[name] = tuple(map(int, value.split(",")))
        else:
            rest[name] = int(value) if value.isdigit() else float(value) if value[:1].isdigit() else value or True
    things: dict[str, Any] = {
        name: Referent(**traits) for name, traits in (("target", target), ("anchor", anchor)) if traits
    }
    return Intent(cast(Verb, verb), **things, **rest)


def cases_of(episode: Episode) -> list[Case]:
    """Its first instruction, and each change in flight."""
    changes = zip(episode.changes, changes_of(episode), strict=True)
    return [Case(episode.instruction, first_intents(episode)), *(Case(one.instruction, its) for one, its in changes)]


def agrees(read: Sequence[Intent], meant: Sequence[Intent]) -> bool:
    """Whether every field of every stage does. The scenarios give "slowly" no speed, so a vague one counts as none."""
    return len(read) == len(meant) and all(map(_same, read, meant))


def _same(read: Intent, meant: Intent) -> bool:
    if meant.speed is None and read.speed in VAGUE["speed"].values():
        read = replace(read, speed=None)
    pairs = ((getattr(read, field.name), getattr(meant, field.name)) for field in fields(Intent))
    return all(
        math.isclose(one, other, rel_tol=TOLERANCE) if isinstance(one, float) and other is not None else one == other
        for one, other in pairs
    )


def misread(reader: Reader, cases: Iterable[Case]) -> Iterator[tuple[Case, list[Intent]]]:
    """The cases that it gets wrong, each with what it read."""
    for case in cases:
        if not agrees(read := reader.read(case.instruction), case.intents):
            yield case, read


def score_suite(reader: Reader, name: str, split: Split = "test") -> Iterator[Score]:
    """One for each episode of a suite. It shows no words, so that `test` can be measured and stay unseen."""
    for entry in load_suite(name).entries:
        scenario = load_scenario(entry.scenario)
        for seed in dict.fromkeys(pick.seed for pick in entry.episodes()):
            if entry.pairs:
                episodes: Sequence[Episode] = make_pair(scenario, seed, split)
            else:
                episodes = [make_episode(scenario, seed, split, opposite=entry.opposite)]
            for episode in episodes:
                right = not any(misread(reader, cases_of(episode)))
                yield Score(episode.scenario, episode.factors.get("typed wording", False), right)
