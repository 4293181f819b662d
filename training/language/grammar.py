"""Drawing instructions, each with its meaning, from the model-written rules in `grammar_rules`.

A rule is a list of templates in the language of `flyproof.scenarios.wording`, one on each line. A line that starts with
`3* ` is drawn three times as often. Slots and marks have these meanings here:

    {rule}               one of that rule's templates
    {side}               "left" or "right", the same throughout a stage; {other_side} is its contrary
    {hand}               the same, drawn apart from it, for the side that picks out an object
    {word}, {mash}       any English word; keys hit at random
    {+field_value}       the stage has that value of one of `FIELDS`; "side" or "hand" in a value stands for that side
    {+stage}             the next stage starts here
    {rule_as_ROLE}       the quantity in it is for one of `ROLES`
    {rule_as_upper}      the colour in it is that field's, such as `upper` or `notcolor`
    {rule_as_anchor}     it describes the anchor, and not the target
    {rule_as_nothing}    its words mean nothing, as when they are negated or corrected
    {rule_with_other}    in it, {noun} stands for {other}
"""

import functools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from flyproof.agents.language.fields import FIELDS, ROLES
from flyproof.scenarios.wording import Choice, Mark, Node, parse, stock_wording

FOLDER = Path(__file__).parent
BUILT_IN = ("side", "other_side", "hand", "other_hand", "word", "mash")
_CONTRARY = {"left": "right", "right": "left"}
_OF_ANCHOR = {"kind": "anchorkind", "color": "anchorcolor"}
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", ascii_lowercase)


class Span(NamedTuple):
    text: str
    stage: int
    role: str  # of any quantity in it


@dataclass
class Sample:
    spans: list[Span] = field(default_factory=list)
    stages: list[dict[str, str]] = field(
        default_factory=list
    )  # the fields that are said, and "side", "hand" and "join"

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class _Scope(NamedTuple):
    """What the slots round a node have asked for."""

    use: str = ""  # what follows `_as_`
    anchor: bool = False
    noun: str = "noun"


class Grammar:
    """`words` are those from which nonsense is made. With none, there is none."""

    def __init__(self, words: Sequence[str] = ()) -> None:
        self.rules, self._words = load_rules(), words

    def draw(self, rng: random.Random, rule: str = "instruction") -> Sample:
        while True:
            sample = Sample(stages=[_new_stage(rng)])
            self._expand(self.rules[rule], _Scope(), sample, rng)
            if not any(_reads_as_one(sample, at) for at in range(1, len(sample.stages))):
                return sample

    def _expand(self, node: Node, scope: _Scope, sample: Sample, rng: random.Random) -> None:
        if isinstance(node, str):
            role = scope.use if scope.use in ROLES else ""
            span = Span(node, len(sample.stages) - 1, "anchorprint" if scope.anchor and role == "print" else role)
            if sample.spans and sample.spans[-1][1:] == span[1:]:
                span = span._replace(text=sample.spans.pop().text + node)
            sample.spans.append(span)
        elif isinstance(node, Choice):
            for part in rng.choice(node.options):
                self._expand(part, scope, sample, rng)
        elif isinstance(node, Mark):
            if scope.use != "nothing":
                _mark(node.demand, scope, sample, rng)
        else:
            name, use, noun = split_slot(node.name)
            if scope.use != "nothing" and use:
                scope = scope._replace(anchor=True) if use == "anchor" else scope._replace(use=use)
            scope = scope._replace(noun=noun) if noun else scope
            if name == "noun":
                name, scope = scope.noun, scope._replace(noun="noun")
            self._expand(
                self._built_in(name, sample, rng) if name in BUILT_IN else self.rules[name], scope, sample, rng
            )

    def _built_in(self, name: str, sample: Sample, rng: random.Random) -> str:
        if name in ("word", "mash") and not self._words:
            return ""
        if name == "word":
            return rng.choice(self._words)
        if name == "mash":
            return "".join(rng.choices(rng.choice(_KEY_ROWS), k=rng.randint(3, 9)))
        side = sample.stages[-1][name.removeprefix("other_")]
        return _CONTRARY[side] if name.startswith("other_") else side


@functools.cache
def split_slot(slot: str) -> tuple[str, str, str]:
    """Its rule, what follows `_as_`, and what follows `_with_`."""
    match = re.fullmatch(r"(\w+?)(?:_as_([a-z]+))?(?:_with_(\w+))?", slot)
    assert match is not None
    return match[1], match[2] or "", match[3] or ""


def _new_stage(rng: random.Random) -> dict[str, str]:
    return {name: rng.choice(("left", "right")) for name in ("side", "hand")}


def _mark(mark: str, scope: _Scope, sample: Sample, rng: random.Random) -> None:
    if mark == "stage":
        sample.stages.append(_new_stage(rng))
        return
    stage, (name, _, value) = sample.stages[-1], mark.partition("_")
    if name == "color" and scope.use in FIELDS:
        name = scope.use
    stage[_OF_ANCHOR[name] if scope.anchor else name] = re.sub("^(side|hand)", lambda side: stage[side[0]], value)


def _reads_as_one(sample: Sample, at: int) -> bool:
    """Whether the words of this stage and the one before could be those of one: "go to the drum and turn left"."""
    first, second = sample.stages[at - 1 : at + 1]
    if second.get("link"):
        return False

    def lacks(stage: int, *names: str) -> bool:
        said = {span.role for span in sample.spans if span.stage == stage} | sample.stages[stage].keys()
        return said.isdisjoint(names)

    match first["verb"], second["verb"]:
        case "go_to", _ if second.get("kind") == "same":
            return True
        case "go_to", "land":
            return first.get("kind") in ("pad", "table") and lacks(at, "kind")
        case "come_back", "land":
            return lacks(at, "kind")
        case "go_to", "turn":
            return "join" in second and lacks(at, "kind", "degrees", "laps")
        case "turn", "move":
            return "join" in second and second.get("direction") == "forward" and lacks(at - 1, "degrees", "laps")
        case "hold", "carry_on":
            return False
        case ("carry_on", _) | (_, "carry_on"):
            return True
    # "Stop" with no time may come before or after any stage's words.
    return any(sample.stages[one]["verb"] == "hold" and lacks(one, "seconds", "height") for one in (at - 1, at))


@functools.cache
def load_rules() -> dict[str, Choice]:
    rules: dict[str, list[str]] = {}
    for path in sorted((FOLDER / "grammar_rules").glob("*.yaml")):
        for name, lines in YAML(typ="safe").load(path).items():
            if name in rules:
                raise ValueError(f"{path.name} defines the rule {name!r} again")
            rules[name] = lines.splitlines()
    for name, entry in YAML(typ="safe").load(FOLDER / "borrowed.yaml").items():
        rules["stock_" + Path(name).name.replace("-", "_")] = [_borrow(one, entry) for one in stock_wording(name).train]
    return {name: Choice(tuple(option for line in lines for option in _options(line))) for name, lines in rules.items()}


def _options(line: str) -> list[tuple[Node, ...]]:
    weight, template = re.findall(r"^(?:(\d+)\*(?: |$))?(.*)", line)[0]
    return [(parse(template),)] * int(weight or 1)


def _borrow(template: str, entry: dict[str, Any]) -> str:
    template = re.sub(r"\{\+(\w*)\}", lambda mark: f"{{+place_{mark[1]}}}" * (mark[1] in ("front", "beside")), template)
    for old, new in entry.get("with", {}).items():
        template = template.replace(old, new)
    return f"{entry.get('means', '')}({template})"
