"""`--paraphrases FILE`: the user's own words for the same scenes and the same deeds."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import RootModel

from flyproof.core.errors import InputError, did_you_mean, unknown_name
from flyproof.core.hashing import digest
from flyproof.core.settings import MAX_YAML_BYTES, decode_text, load_yaml, read_limited
from flyproof.core.storage import reading
from flyproof.runners.records import EpisodeKey
from flyproof.scenarios.scenario import Scenario

EVERY = ""  # the key of wordings that serve every scenario
MAX_LETTERS = 2000
_SLOT = re.compile(r"\{(\w+)\}")


class _Wordings(RootModel[dict[str, list[str] | str] | list[str]]):
    pass


def read_paraphrases(path: Path) -> dict[str, list[str]]:
    """Wordings by scenario, by episode id or for `EVERY`, from YAML, CSV or lines of text."""
    found: dict[str, list[str]] = {}
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        content = load_yaml(path, _Wordings).root
        for name, lines in (content if isinstance(content, dict) else {EVERY: content}).items():
            found[name] = [lines] if isinstance(lines, str) else lines
    elif path.suffix.lower() in (".csv", ".tsv"):
        with reading(path):
            for name, line in _rows(path):
                found.setdefault(name, []).append(line)
    else:
        lines = decode_text(read_limited(path, MAX_YAML_BYTES)).splitlines()
        found[EVERY] = [line for line in lines if not line.lstrip().startswith("#")]
    found = {name: [" ".join(line.split()) for line in lines if line.strip()] for name, lines in found.items()}
    if not any(found.values()):
        raise InputError(f"{path} holds no paraphrase.")
    if any(len(line) > MAX_LETTERS for lines in found.values() for line in lines):
        raise InputError(f"{path} has a paraphrase of more than {MAX_LETTERS:,} letters.")
    return found


def _rows(path: Path) -> list[tuple[str, str]]:
    text = decode_text(read_limited(path, MAX_YAML_BYTES))
    delimiter = max(",;\t", key=text.partition("\n")[0].count)  # which a spreadsheet uses depends on its country
    header, *rows = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if any(row)] or [[]]
    columns = [name.strip().lower() for name in header]
    key = next((name for name in ("id", "scenario") if name in columns), None)
    if key is None or "instruction" not in columns:
        raise InputError(f"{path} needs the columns id and instruction, or scenario and instruction.")
    if uneven := next((row for row in rows if len(row) != len(columns)), None):
        raise InputError(f"{path}: the row of {uneven[0]!r} has {len(uneven)} cells. Quote text that holds a comma.")
    return [(row[columns.index(key)].strip(), row[columns.index("instruction")]) for row in rows]


def paraphrased(
    keys: Sequence[EpisodeKey], scenarios: Mapping[str, Scenario], path: Path
) -> tuple[list[EpisodeKey], str]:
    """The keys with their words, and a name for the file's content, to stand beside the score.

    Seeds take a scenario's wordings in turn, so both episodes of a pair get the same one.
    """
    wordings, checked, worded = read_paraphrases(path), set(), []
    for key in keys:
        name = next((name for name in (key.id, key.scenario, EVERY) if wordings.get(name)), None)
        if name is None:
            raise InputError(
                f"{path} has no paraphrase for {key.id} or for {key.scenario}.{did_you_mean(key.scenario, wordings)}"
            )
        lines, is_template = wordings[name], name != key.id
        if not is_template and len(lines) > 1:
            raise InputError(f"{path} has {len(lines)} paraphrases for {key.id}, and an episode is flown once.")
        if (name, key.source) not in checked:
            checked.add((name, key.source))
            try:
                _require_fit(lines, scenarios[key.source], is_template)
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
        line = lines[key.seed % len(lines)]
        # A rule that is judged must be said, and a template cannot know which rules its episode has.
        line += " {rules}" if is_template and "{rules}" not in line else ""
        worded.append(key.model_copy(update={"paraphrase": line}))
    return worded, f"paraphrases in {path.name}, {digest(wordings)[:8]}"


def _require_fit(lines: Sequence[str], scenario: Scenario, is_template: bool) -> None:
    """A sentence that left out the direction or the target would be judged on what it does not say."""
    choices = scenario.choices[: len(scenario.stages)]
    slots = {"rules"}.union(*(stage.SLOTS for each in choices for stage in each))
    needed = [group for each in choices for group in each[0].needed_slots()]
    repeated = max(Counter(needed).values(), default=0) > 1
    varied = any(
        (one.wording, one.needed_slots()) != (each[0].wording, each[0].needed_slots())
        for each in choices
        for one in each
    )
    if is_template and (repeated or varied):
        raise InputError(
            f"no one sentence fits every episode of {scenario.name}, so give its paraphrases by episode id."
        )
    for line in lines:
        used = set(_SLOT.findall(line))
        for name in sorted(used - slots):
            raise unknown_name(f"slot for {scenario.name}", name, slots)
        for group in needed if is_template else ():
            if used.isdisjoint(group):
                wanted = " or ".join(f"{{{name}}}" for name in group)
                raise InputError(f"{line!r} must have {wanted}, or it would not give the task of {scenario.name}.")
