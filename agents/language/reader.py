"""Reading an instruction with a fine-tuned sentence encoder. See docs/reference/reader.md."""

import json
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.language.assembly import DECLINE, Stage, assemble
from flyproof.agents.language.fields import COLUMNS, FIELDS, ROLES
from flyproof.agents.language.intent import Intent
from flyproof.agents.language.tokens import MAX_TOKENS, Tokeniser, Tokens
from flyproof.agents.weights import WEIGHTS, load_network
from flyproof.core.errors import InputError

SHIPPED = WEIGHTS / "reader.safetensors"
MAX_CHARACTERS = 20 * MAX_TOKENS
TABLES = json.dumps([FIELDS, list(ROLES)])
MAYBE_START = 0.05  # the least probability that counts towards a stage's start

Scores = NDArray[np.floating[Any]]


class Reader:
    """Turns an instruction into the intents of its stages. It keeps nothing from one instruction to the next."""

    def __init__(self, path: Path = SHIPPED) -> None:
        self.path = path
        self._network = load_network(path, "reader")
        metadata = self._network.metadata
        if metadata.get("tables") != TABLES:
            raise InputError(f"{path} was trained for other verbs, kinds or colours than these; train it again.")
        self._tokenise = Tokeniser(metadata["pieces"].split(), metadata["counts"])

    def read(self, instruction: str) -> list[Intent]:
        """From one to eight intents, in the order of flight.

        The only one is `decline` if any part must be declined, or if the text is empty, is longer than `MAX_TOKENS`
        or has more than eight stages.
        """
        if len(instruction) > MAX_CHARACTERS or not any(map(str.isalnum, instruction)):
            return [DECLINE]
        tokens = self._tokenise(instruction)
        if not 2 < len(tokens.ids) <= MAX_TOKENS:
            return [DECLINE]
        return assemble(find_stages(tokens, *self._network.run("read", ids=tokens.ids)))


def find_stages(tokens: Tokens, starts: Scores, roles: Scores, values: Scores) -> list[Stage]:
    """Split the tokens into stages, and pool each one's scores.

    Args:
        tokens: The instruction's.
        starts: [tokens], the log-odds that a later stage starts at each.
        roles: [tokens, roles], scores for what a quantity that starts there is for.
        values: [tokens, values], scores for the closed fields, laid out as `COLUMNS` says.
    """
    stages = []
    for first, end in pairwise([0, *_stage_starts(starts), len(tokens.ids)]):
        pooled = np.logaddexp.reduce(values[first:end])
        chosen = {}
        for name, options in FIELDS.items():
            scores = pooled[COLUMNS[name]]
            chosen[name] = options[scores.argmax() + 1] if scores.max() > 0 or name == "verb" else ""
        found = []
        for at, quantity in tokens.quantities.items():
            if first <= at < end:
                allowed = [quantity.dimension in dimensions for dimensions in ROLES.values()]
                scores = np.where(allowed, roles[at], -np.inf)
                found.append((np.logaddexp.reduce(scores) - scores.max(), at, list(ROLES)[scores.argmax()]))
        stages.append(Stage(chosen, [(role, tokens.quantities[at]) for _, at, role in sorted(found)]))
    return stages


def _stage_starts(scores: Scores) -> list[int]:
    """The network may be sure of a start but not of its token, so neighbours' probabilities are added up."""
    chances = (1 + np.tanh(scores / 2)) / 2
    starts = []
    for likely, group in groupby(range(2, len(chances) - 1), lambda at: chances[at] > MAYBE_START):
        run = sorted(group, key=lambda at: -chances[at])
        starts += run[: round(float(chances[run].sum()))] if likely else []
    return sorted(starts)
