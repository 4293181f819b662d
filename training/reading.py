"""Teaching the reader, on fresh wordings of the corpus's stages with words added, lost and blurred."""

import functools
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.networks.reader import Reader
from flyproof.agents.networks.text import MAX_TOKENS, PADDING
from flyproof.scenarios.wording import Wording, compose, phrasebook
from flyproof.training.corpus import Corpus
from flyproof.training.grounding import Draws
from flyproof.training.meanings import Saying
from flyproof.training.trainer import fit

BATCH = 64
MOST_ADDED, MOST_LOST = 0.35, 0.2  # the chance at each word, drawn anew for each instruction
BLUR = 0.3  # of a word's vector
COMMON_TOKENS = range(1996, 12000)  # the span of the vocabulary that holds everyday words
_PIECE = re.compile(r"\[[^]]*]|\w+|\S")  # what a slot holds is bracketed, and stays whole


def train_reader(reader: Reader, corpus: Corpus, steps: int, folder: Path, log: Callable[[str], None]) -> None:
    fit(reader, ReaderTraining(reader, corpus.instructions()), steps, 4e-3, folder / "reader.safetensors", log)


class ReaderTraining:
    """Unseen wording brings unseen words, and known ones in new places. Neither may change what the rest mean."""

    def __init__(self, reader: Reader, instructions: Sequence[Sequence[Saying]]) -> None:
        self._reader, self._instructions = reader, instructions
        self._tokens = functools.cache(reader.words.tokens)
        sorts = [(len(stages), stages[-1].meaning["task"]) for stages in instructions]
        counts = Counter(sorts)
        self._draw = Draws(np.array([sort[0] / counts[sort] for sort in sorts]))
        scripts = [saying.script for stages in instructions for saying in stages]
        telling = self._words_of({words for script in scripts for words in script.slots.values()})
        self._strays = [
            sorted(self._words_of({*phrasebook().frames.train, *phrasebook().joins.train})),
            sorted(self._words_of({each for script in scripts for each in script.templates}) - telling),
            sorted(set(COMMON_TOKENS) - telling),
        ]

    def __call__(self, rng: np.random.Generator) -> dict[str, Tensor]:
        reader, chance = self._reader, random.Random(rng.random())
        chosen = [self._instructions[index] for index in self._draw(rng, BATCH)]
        worded = [self._worded(stages, chance) for stages in chosen]
        whole = [[token for clause in clauses for token in clause] for clauses in worded]
        numbers = [[number for number, clause in enumerate(clauses) for _ in clause] for clauses in worded]
        vectors, padding = self._vectors(whole)
        stages, count = reader.split(vectors, padding)
        device = stages.device
        ends = torch.cat([torch.eye(len(clauses), device=device)[:, [0, -1]] for clauses in worded])
        fields = reader.interpret(*self._vectors([clause for clauses in worded for clause in clauses]), ends)
        wanted = reader.choices([saying.meaning for stages in chosen for saying in stages]).to(device).T
        pairs = list(zip(fields, wanted, strict=True))
        return {
            "stage": functional.cross_entropy(stages[~padding].float(), _padded(numbers).to(device)[~padding]),
            "count": functional.cross_entropy(count.float(), torch.tensor(list(map(len, chosen)), device=device) - 1),
            "fields": torch.stack([functional.cross_entropy(logits.float(), right) for logits, right in pairs]).sum(),
            "_all_right": torch.stack([logits.argmax(-1) == right for logits, right in pairs]).all(0).float().mean(),
        }

    def _worded(self, stages: Sequence[Saying], chance: random.Random) -> list[list[int]]:
        """The tokens of each stage. The words that join two count with the second."""
        spoken = [
            (_wording(script.templates), {name: f"[{words}]" for name, words in script.slots.items()})
            for script, _ in stages
        ]
        text, clauses = compose(spoken, "train", chance.getrandbits(62))
        text, ends = text.lower(), [0]
        for clause in (clause.words.lower().rstrip(".") for clause in clauses[:-1]):
            ends.append(text.index(clause, ends[-1]) + len(clause))
        added, lost = chance.uniform(0, MOST_ADDED), chance.uniform(0, MOST_LOST)
        worded = []
        for begin, end in zip(ends, [*ends[1:], len(text)], strict=True):
            tokens = []
            for piece in _PIECE.findall(text[begin:end]):
                while chance.random() < added:
                    tokens.append(chance.choice(chance.choice(self._strays)))
                if piece.startswith("[") or chance.random() > lost:
                    tokens += self._tokens(piece.strip("[]") or piece)
            while not tokens or chance.random() < added:
                tokens.append(chance.choice(chance.choice(self._strays)))
            worded.append(tokens)
        return worded

    def _vectors(self, rows: list[list[int]]) -> tuple[Tensor, Tensor]:
        ids, device = _padded(rows), self._reader.device
        vectors = self._reader.words.vectors[ids].to(device)
        return vectors + BLUR * torch.randn_like(vectors), (ids == PADDING).to(device)

    def _words_of(self, templates: set[str]) -> set[int]:
        return {token for each in templates for token in self._tokens(re.sub(r"\{\w+\}|[(|)]", " ", each))}


@functools.cache
def _wording(templates: tuple[str, ...]) -> Wording:
    return Wording.model_validate(templates)


def _padded(rows: list[list[int]]) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.tensor(row[:MAX_TOKENS]) for row in rows], batch_first=True)
