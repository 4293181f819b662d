"""From an instruction to its stages, and what each says. Both steps are learned."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn

from flyproof.agents.networks.layers import mlp
from flyproof.agents.networks.text import PADDING, TextEncoder, Words
from flyproof.agents.sizes import Widths

MOST_STAGES = 8
MEMORY = 64  # channels each way of the network that finds the stages
Meaning = Mapping[str, str]
"""Such as {"task": "orbit", "kind": "drum", "color": "blue", "direction": "clockwise"}."""
Vocabulary = Mapping[str, Sequence[str]]
"""For each field of a meaning, its values. The first is "", for a stage that does not say."""


def vocabulary_of(meanings: Iterable[Meaning]) -> dict[str, list[str]]:
    said = sorted({item for meaning in meanings for item in meaning.items()})
    return {name: ["", *(value for field, value in said if field == name)] for name, _ in said}


class Reader(nn.Module):
    def __init__(self, vocabulary: Vocabulary, widths: Widths) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.sizes = [len(values) for values in vocabulary.values()]
        self.words = Words()
        self.onwards = nn.LSTM(widths.word, MEMORY, batch_first=True)
        self.backwards = nn.LSTM(widths.word, MEMORY, batch_first=True)
        self.stage = mlp(2 * MEMORY, MEMORY, MOST_STAGES)
        self.count = mlp(2 * MEMORY, MEMORY, MOST_STAGES)
        self.clause = TextEncoder(widths.word, widths.text)
        self.fields = mlp(widths.text + 2, 2 * widths.text, sum(self.sizes))

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def split(self, vectors: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of each token's stage, (B, tokens, MOST_STAGES), and of the last stage's number, (B, MOST_STAGES)."""
        places = torch.arange(padding.shape[1], device=padding.device)
        mirrored = ((~padding).sum(1, keepdim=True) - 1 - places) % len(places)  # keeps the padding at the end
        rows = torch.arange(len(padding), device=padding.device)[:, None]
        both = [self.onwards(vectors)[0], self.backwards(vectors[rows, mirrored])[0][rows, mirrored]]
        tokens = torch.cat(both, dim=-1)
        return self.stage(tokens), self.count(tokens.masked_fill(padding[..., None], -1.0).amax(1))

    def interpret(self, vectors: Tensor, padding: Tensor, ends: Tensor) -> list[Tensor]:
        """Logits of each field, for clauses. `ends` (B, 2) says whether each is the first, and whether the last."""
        return list(self.fields(torch.cat([self.clause(vectors, padding), ends], dim=-1)).split(self.sizes, dim=-1))

    @torch.inference_mode()
    def read(self, instruction: str) -> list[Meaning]:
        """At least one stage."""
        ids = self.words.ids([instruction]).to(self.device)
        table = self.words.vectors.to(ids.device)
        stages, count = self.split(table[ids], ids == PADDING)
        numbers = stages[0, :, : int(count.argmax()) + 1].argmax(-1).cummax(0).values
        clauses = nn.utils.rnn.pad_sequence([ids[0, numbers == each] for each in numbers.unique()], batch_first=True)
        ends = torch.eye(len(clauses), device=ids.device)[:, [0, -1]]
        choices = torch.stack(
            [logits.argmax(-1) for logits in self.interpret(table[clauses], clauses == PADDING, ends)]
        )
        fields = self.vocabulary.items()
        return [
            {name: values[choice] for (name, values), choice in zip(fields, row, strict=True) if choice}
            for row in choices.T.tolist()
        ]

    def choices(self, meanings: Sequence[Meaning]) -> Tensor:
        """(meanings, fields): the index of each value."""
        fields = self.vocabulary.items()
        return torch.tensor([[values.index(each.get(name, "")) for name, values in fields] for each in meanings])
