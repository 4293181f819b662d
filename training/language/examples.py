"""Drawn instructions as tokens with their targets, packed into batches, and the losses on them."""

import random
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flyproof.agents.language.fields import COLUMNS, FIELDS, ROLES
from flyproof.agents.language.quantities import NUMBER_WORDS
from flyproof.agents.language.tokens import MAX_TOKENS, Tokeniser, fold
from flyproof.training.language.grammar import Grammar, Sample
from flyproof.training.language.network import MASKED, ReaderNetwork
from flyproof.training.language.typing_noise import SHORT_FORMS, hurry

IGNORED = -100
ROW = 64  # tokens, unless an example is longer
COUNTED = 40_000  # instructions, from which the speller's counts come
_ROLE_NAMES = list(ROLES)
_LINK = list(FIELDS).index("link")  # only the verb comes before it


class Example(NamedTuple):
    ids: list[int]
    stages: list[int]  # the stage of each token
    roles: list[int]  # of each token; `IGNORED` where no quantity starts
    values: list[list[int]]  # of each stage: an index into each of `FIELDS`


class Examples:
    """An endless supply. `pieces` is the encoder's vocabulary."""

    def __init__(self, pieces: Sequence[str], counted: int = COUNTED) -> None:
        self._words = [piece for piece in pieces if piece.isalpha() and len(piece) > 3][1000:]  # not the commonest
        self.grammar = Grammar(self._words)
        self.counts = count_words(counted)
        self.tokenise = Tokeniser(pieces, self.counts)

    def draw(self, rng: random.Random) -> Sample:
        sample = self.grammar.draw(rng)
        spans = [span._replace(text=fold(span.text)) for span in sample.spans]
        return Sample(hurry(spans, rng, self._words), sample.stages)

    def label(self, sample: Sample) -> Example | None:
        """None if it is too long, or if a stage has lost all its words."""
        tokens = self.tokenise(sample.text)
        ends = list(accumulate(len(span.text) for span in sample.spans))
        spans = [sample.spans[bisect_right(ends, start)] for start in tokens.starts[1:-1]]
        if len(tokens.ids) > MAX_TOKENS or len({span.stage for span in spans}) < len(sample.stages):
            return None
        roles = [IGNORED] * len(tokens.ids)
        for at, quantity in tokens.quantities.items():
            role = spans[at - 1].role
            roles[at] = _ROLE_NAMES.index(role) if quantity.dimension in ROLES[role] else 0
        values = [[options.index(stage.get(name, "")) for name, options in FIELDS.items()] for stage in sample.stages]
        values[0][_LINK] = IGNORED
        for stage, its in zip(sample.stages, values, strict=True):
            if stage["verb"] == "decline":
                its[_LINK + 1 :] = [IGNORED] * len(its[_LINK + 1 :])
        return Example(tokens.ids, [0, *(span.stage for span in spans), len(values) - 1], roles, values)

    def batch(self, rng: random.Random, tokens: int) -> list[Example]:
        examples: list[Example] = []
        while tokens > 0:
            if example := self.label(self.draw(rng)):
                examples.append(example)
                tokens -= len(example.ids)
        return examples


def count_words(instructions: int) -> dict[str, int]:
    """How often the grammar uses each word, leaving out its nonsense. Short forms and number words count too."""
    grammar, rng = Grammar(), random.Random(0)
    text = " ".join(grammar.draw(rng).text for _ in range(instructions))
    text += " ".join(["", *NUMBER_WORDS * 20, *(form for forms in SHORT_FORMS.values() for form in forms)])
    return dict(sorted(Counter(re.findall("[a-z]+", fold(text).replace("'", ""))).items()))


def pack(examples: Sequence[Example]) -> dict[str, Tensor]:
    """Rows that each hold several examples end to end, so that little is padding.

    All but `values`, which is [stages, fields], are [rows, tokens]. `example` and `stage` count through the batch,
    and are -1 in the padding.
    """
    width = max(ROW, *(len(example.ids) for example in examples))
    fills = {"ids": 0, "positions": 0, "example": -1, "stage": -1, "starts": IGNORED, "roles": IGNORED}
    arrays = {name: np.full((len(examples), width), fill) for name, fill in fills.items()}
    used, values = np.zeros(len(examples), int), list[list[int]]()
    for number, example in enumerate(sorted(examples, key=lambda example: -len(example.ids))):
        row = int(np.argmax(used + len(example.ids) <= width))
        place = row, slice(used[row], used[row] + len(example.ids))
        arrays["ids"][place], arrays["positions"][place] = example.ids, range(len(example.ids))
        arrays["example"][place], arrays["stage"][place] = number, np.add(example.stages, len(values))
        arrays["starts"][place], arrays["roles"][place] = np.diff(example.stages, prepend=0), example.roles
        used[row] += len(example.ids)
        values += example.values
    return {name: torch.from_numpy(array[used > 0]) for name, array in arrays.items()} | {
        "values": torch.tensor(values)
    }


def reader_losses(network: ReaderNetwork, examples: Sequence[Example]) -> dict[str, Tensor]:
    """Cross-entropies, summed over each instruction."""
    batch = {name: tensor.to(network.scales.device) for name, tensor in pack(examples).items()}
    apart = batch["example"][:, None, :, None] != batch["example"][:, None, None, :]
    starts, roles, values = network(batch["ids"], batch["positions"], apart * MASKED)
    real, targets = batch["stage"] >= 0, batch["values"]
    # The logarithm of a sum of exponentials over each stage's tokens, as the reader pools them.
    totals = values.new_zeros(len(targets), values.shape[-1])
    pooled = totals.index_add(0, batch["stage"][real], values[real].clamp(-60, 60).exp()).log()
    losses, wrong = [], torch.zeros(len(targets), dtype=torch.bool, device=targets.device)
    for target, (name, columns) in zip(targets.T, COLUMNS.items(), strict=True):
        scores = functional.pad(pooled[:, columns], (1, 0), value=MASKED if name == "verb" else 0.0)
        losses.append(functional.cross_entropy(scores, target, ignore_index=IGNORED, reduction="sum"))
        wrong |= (scores.argmax(1) != target) & (target != IGNORED)
    summed = {
        "fields": torch.stack(losses).sum(),
        "starts": functional.binary_cross_entropy_with_logits(
            starts[real], batch["starts"][real].float(), reduction="sum"
        ),
        "roles": functional.cross_entropy(roles[real], batch["roles"][real], ignore_index=IGNORED, reduction="sum"),
    }
    return {name: loss / len(examples) for name, loss in summed.items()} | {"_wrong": wrong.float().mean()}
