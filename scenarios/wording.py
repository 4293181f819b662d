"""Instructions from templates.

A template is text with alternatives, `(fly|go|)`, and slots, `{target}`; both nest. A template that starts in lower
case is a clause: it is put in a frame such as "Please ...", or joined to the next stage's. One that starts with a
capital is a whole sentence. A mark such as `{+stop}` adds no words: it declares a demand that the words round it make.
"""

import functools
import itertools
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

from pydantic import AfterValidator, Field, model_validator

from flyproof.core.errors import unknown_name
from flyproof.core.settings import Settings, load_yaml
from flyproof.scenarios.episode import Split

WORDING_FOLDER = Path(__file__).parent / "library" / "wording"
MAX_DEPTH = 20
Slots = Mapping[str, str]
"""What each slot stands for; the values are templates too."""


class Slot(NamedTuple):
    name: str


class Mark(NamedTuple):
    demand: str  # empty in `{+}`, which declares that there is none


class Choice(NamedTuple):
    options: tuple[tuple["Node", ...], ...]


Node = str | Slot | Mark | Choice


class Clause(NamedTuple):
    """One stage's words, and what they demand beyond the deed itself."""

    words: str
    demands: frozenset[str]


@functools.lru_cache(maxsize=4096)
def parse(template: str) -> Choice:
    """The template as a tree. Raises ValueError on brackets that do not match."""
    open_choices: list[list[list[Node]]] = [[[]]]
    for token in re.findall(r"\{\w+\}|\{\+\w*\}|[(){}|]|[^(){}|]+", template):
        if token == "(":
            open_choices.append([[]])
            if len(open_choices) > MAX_DEPTH:
                raise ValueError(f"alternatives may nest at most {MAX_DEPTH} deep")
        elif token == "|":
            open_choices[-1].append([])
        elif token == ")" and len(open_choices) > 1:
            closed = Choice(tuple(map(tuple, open_choices.pop())))
            open_choices[-1][-1].append(closed)
        elif token in ("{", "}", ")"):
            raise ValueError(f"unmatched {token!r} in {template!r}")
        elif token.startswith("{+"):
            open_choices[-1][-1].append(Mark(token[2:-1]))
        else:
            open_choices[-1][-1].append(Slot(token[1:-1]) if token.startswith("{") else token)
    if len(open_choices) > 1:
        raise ValueError(f"unmatched '(' in {template!r}")
    return Choice(tuple(map(tuple, open_choices[0])))


def _parsed(template: str) -> str:
    parse(template)
    return template


def _without_slots(template: str) -> str:
    if slot_names(parse(template)):
        raise ValueError(f"{template!r} cannot have a slot")
    return template


Template = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_parsed)]
Phrase = Annotated[Template, AfterValidator(_without_slots)]
Templates = Annotated[tuple[Template, ...], Field(min_length=1)]


def fill(template: str, slots: Slots, rng: random.Random) -> str:
    """One reading of a template.

    Each slot draws from a stream of its own, so the same seed with another value in a slot changes only those words.
    """
    return draw(template, slots, rng).words


def draw(template: str, slots: Slots, rng: random.Random) -> Clause:
    """As `fill`, with the reading's demands. A template that declares none has those that its words imply."""
    marks, bare = set(), []

    def read(node: Node) -> str:
        if isinstance(node, Choice):
            return "".join(map(read, node.options[int(rng.random() * len(node.options))]))
        if isinstance(node, Mark):
            marks.add(node.demand)
            return ""
        bare.append(node if isinstance(node, str) else "it")
        return node if isinstance(node, str) else fill(slots[node.name], slots, random.Random(rng.random()))

    words = _tidy(read(parse(template)))
    return Clause(words, frozenset(marks - {""}) if "{+" in template else implied_demands("".join(bare)))


def fill_slots(text: str, stages: Sequence[Slots], seed: int) -> str:
    """Plain text with each `{slot}` filled in, from the last stage that has it. Brackets and bars stay as they are."""
    slots = {name: words for stage in stages for name, words in stage.items()}

    def filled(match: re.Match[str]) -> str:
        if match[1] not in slots:
            raise unknown_name("slot in the instruction", match[1], slots)
        return fill(slots[match[1]], slots, random.Random(seed))

    return re.sub(r"\{(\w+)\}", filled, text)


def implied_demands(words: str) -> frozenset[str]:
    """Those of the phrasebook's usual phrases that the words hold."""
    text = _tidy(words.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return frozenset(name for name, phrases in phrasebook().demands.items() if re.search(rf"(?i)\b({phrases})\b", text))


def readings(template: str, marked: bool = False) -> Iterator[str]:
    """Every reading of a template, with its slots left as they are, and its marks too if `marked`."""

    def read(node: Node) -> list[str]:
        if isinstance(node, Slot):
            return [f"{{{node.name}}}"]
        if isinstance(node, Mark):
            return [f"{{+{node.demand}}}" if marked else ""]
        if isinstance(node, Choice):
            return ["".join(words) for option in node.options for words in itertools.product(*map(read, option))]
        return [node]

    return map(_tidy, read(parse(template)))


def slot_names(node: Node) -> set[str]:
    """The slots that some reading of a parsed template has."""
    if isinstance(node, Choice):
        return set().union(*(slot_names(part) for option in node.options for part in option))
    return {node.name} if isinstance(node, Slot) else set()


def unmarked(template: str) -> str:
    """The same words, with no demands declared."""
    return re.sub(r"\{\+\w*\}", "", template)


def declared_demands(template: str) -> set[str]:
    """The demands that some reading of a template is marked with."""
    return set(re.findall(r"\{\+(\w+)\}", template))


def always_has(node: Node, names: Sequence[str]) -> bool:
    """Whether every reading of a parsed template has one of these slots."""
    if isinstance(node, Choice):
        return all(any(always_has(part, names) for part in option) for option in node.options)
    return isinstance(node, Slot) and node.name in names


def _tidy(text: str) -> str:
    return re.sub(r" ([,.;:?!])", r"\1", " ".join(text.split()))


class Wording(Settings):
    """Templates for each split. A plain list serves all three."""

    train: Templates
    val: Templates
    test: Templates
    typed: Templates | None = None  # as people type in a hurry, one sentence at a time; only `test` draws on them

    @model_validator(mode="before")
    @classmethod
    def _share_a_list(cls, value: Any) -> Any:
        value = [value] if isinstance(value, str) else value
        return dict.fromkeys(get_args(Split), value) if isinstance(value, list | tuple) else value

    def of(self, split: Split) -> tuple[str, ...]:
        """The templates of one split."""
        return {"train": self.train, "val": self.val, "test": self.test}[split]

    def templates(self) -> set[str]:
        """Those of every split, and the typed ones."""
        return {*self.train, *self.val, *self.test, *(self.typed or ())}

    def slots(self) -> set[str]:
        """The slots that any of its templates has."""
        return set().union(*(slot_names(parse(template)) for template in self.templates()))


class Phrasebook(Settings):
    """The words that all scenarios share."""

    frames: Wording  # round a clause, {task}
    joins: Wording  # between two clauses
    typed_joins: Templates
    synonyms: dict[str, Template]  # for a colour or direction; the prop catalogue has the nouns
    demands: dict[str, str]  # a regular expression for the usual phrases of each, for words that carry no marks


@functools.cache
def phrasebook() -> Phrasebook:
    return load_yaml(WORDING_FOLDER / "common.yaml", Phrasebook)


@functools.cache
def stock_wording(task: str) -> Wording:
    """The templates that a type of stage has when its file gives none."""
    return load_yaml(WORDING_FOLDER / f"{task}.yaml", Wording)


def either(options: Sequence[str]) -> str:
    """A template for any one of these."""
    return f"({'|'.join(options)})"


def synonyms(word: str) -> str:
    """A template for a word and the others that mean the same."""
    return f"({phrasebook().synonyms.get(word, word)})"


_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def number_word(number: int) -> str:
    """A template for a count up to ten."""
    return either([_NUMBERS[number], str(number)])


def length_words(metres: float) -> str:
    """A template for a length: in digits or words, in either spelling."""
    plural = "" if metres == 1 else "s"
    unit = f"(metre{plural}|meter{plural})"
    forms = [f"{metres:g} {unit}", f"{metres:g} {unit}", f"{metres:g} m"]
    if 1 <= metres < len(_NUMBERS) and metres % 1 in (0, 0.5):
        forms.append(f"{_NUMBERS[int(metres)]}{' and a half' if metres % 1 else ''} {unit}")
    return either(forms)


def angle_words(degrees: float) -> str:
    """A template for an angle."""
    named = {90: "|a quarter turn", 180: "|half a turn", 270: "|three quarters of a turn"}.get(round(degrees), "")
    return f"({degrees:g} degrees|{degrees:g} degrees|{degrees:g}°{named})"


def compose(
    stages: Sequence[tuple[Wording, Slots]], split: Split, seed: int, typed: bool = False
) -> tuple[str, tuple[Clause, ...]]:
    """The instruction for stages flown in order, and each stage's own part of it.

    With `typed`, each stage that has typed sentences uses one, and nothing is framed or put in capitals.
    """
    rng = random.Random(seed)

    def read(templates: Sequence[str], slots: Slots) -> Clause:
        return draw(templates[int(rng.random() * len(templates))], slots, rng)

    clauses = []
    for wording, slots in stages:
        templates: Sequence[str] = (typed and wording.typed) or wording.of(split)
        if len(stages) > 1:
            templates = [template for template in templates if not _is_sentence(template)] or templates
        clauses.append(read(templates, slots))
    text = clauses[0].words
    for words, _ in clauses[1:]:
        join = read(phrasebook().typed_joins if typed else phrasebook().joins.of(split), {}).words
        text = _tidy(f"{text.rstrip('.')} {join} {words if typed else words[:1].lower() + words[1:]}")
    if typed:
        return text, tuple(clauses)
    if not _is_sentence(text):
        text = read(phrasebook().frames.of(split), {"task": "\0"}).words.replace("\0", text)
    return text[:1].upper() + text[1:], tuple(clauses)


def sentence(wording: Wording, slots: Slots, split: Split, seed: int, typed: bool = False) -> str:
    """One reading of one template, as it stands."""
    rng, templates = random.Random(seed), (typed and wording.typed) or wording.of(split)
    return fill(templates[int(rng.random() * len(templates))], slots, rng)


def _is_sentence(template: str) -> bool:
    return unmarked(template).lstrip("(| ")[:1].isupper()
