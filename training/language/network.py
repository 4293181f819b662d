"""The reader's network: the first layers of all-MiniLM-L6-v2 (sentence-transformers, Apache-2.0), and three heads."""

import re
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.language.fields import ROLES, VALUES
from flyproof.agents.language.tokens import FIRST, LAST, MAX_TOKENS, UNKNOWN
from flyproof.core.errors import import_extra

SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, EPSILON = 384, 12, 1e-12
HEAD_GAIN = 6.0  # the new heads must learn faster than the pretrained layers, at the same learning rate
RARE = -5.0  # the score at which each token starts: most say nothing about most fields
MASKED = -1e4
DROPOUT = 0.1
_PRETRAINED = {
    "attended": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "second_norm": "output.LayerNorm",
}


class Layer(nn.Module):
    """One of BERT's."""

    def __init__(self) -> None:
        super().__init__()
        self.projections, self.attended = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, EPSILON), nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = self.projections(states).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4).unbind()
        # On a CPU, this trains twice as fast as `scaled_dot_product_attention` does with a mask.
        scores = (query * (WIDTH // HEADS) ** -0.5) @ key.mT
        scores = scores if mask is None else scores + mask.to(scores.dtype)
        mixed = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        states = self.first_norm(states + self.attended(mixed))
        return self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))


class ReaderNetwork(nn.Module):
    """The embeddings are frozen, so words that training never shows stay near those that it does."""

    embeddings: Tensor  # int8
    scales: Tensor
    positions: Tensor

    def __init__(self, pieces: int, layers: int) -> None:
        super().__init__()
        self.register_buffer("embeddings", torch.zeros(pieces, WIDTH, dtype=torch.int8))
        self.register_buffer("scales", torch.ones(pieces, 1))
        self.register_buffer("positions", torch.zeros(MAX_TOKENS, WIDTH))
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(layers))
        self.heads = nn.Linear(WIDTH, 1 + len(ROLES) + VALUES)
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)

    def encode(self, ids: Tensor, positions: Tensor, mask: Tensor | None = None) -> Tensor:
        """[rows, tokens, WIDTH]. `mask` is [rows, 1, tokens, tokens], and is added to the attention's scores."""
        words = functional.embedding(ids, self.embeddings).float() * functional.embedding(ids, self.scales)
        states = self.norm(words + functional.embedding(positions, self.positions))
        states = functional.dropout(states, DROPOUT, self.training)
        for layer in self.layers:
            states = layer(states, mask)
        return states

    def forward(self, ids: Tensor, positions: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """Each token's scores: that a stage starts there, for each role, and for each value of the closed fields."""
        scores = HEAD_GAIN * self.heads(self.encode(ids, positions, mask)).float() + RARE
        starts, roles, values = scores.split([1, len(ROLES), VALUES], -1)
        return starts[..., 0], roles, values

    def read(self, ids: Tensor) -> tuple[Tensor, ...]:
        """As `forward`, for one instruction."""
        return tuple(scores[0] for scores in self(ids[None], torch.arange(ids.shape[0], device=ids.device)[None]))


def load_pretrained(layers: int) -> tuple[ReaderNetwork, list[str]]:
    """Downloads the encoder. Also gives the word pieces that are kept: those that the tokeniser can produce."""
    download = import_extra("huggingface_hub", "train").hf_hub_download
    source = load_file(download(SOURCE, "model.safetensors"))
    pieces = Path(download(SOURCE, "vocab.txt")).read_text("utf-8").split("\n")
    usable = re.compile(r"(##)?[a-z]+|[!-~°]|\d\d")
    kept = [at for at, piece in enumerate(pieces) if usable.fullmatch(piece) or piece in (UNKNOWN, FIRST, LAST)]
    network = ReaderNetwork(len(kept), layers)
    words = source["embeddings.word_embeddings.weight"][kept]
    scales = (words.abs().amax(1, keepdim=True) / 127).half().float()
    positions = source["embeddings.position_embeddings.weight"][:MAX_TOKENS]
    state = {
        "embeddings": (words / scales).round().clamp(-127, 127).to(torch.int8),
        "scales": scales,
        "positions": positions + source["embeddings.token_type_embeddings.weight"][0],
    }
    for part in ("weight", "bias"):
        state[f"norm.{part}"] = source[f"embeddings.LayerNorm.{part}"]
        for layer in range(layers):
            theirs = f"encoder.layer.{layer}"
            state |= {
                f"layers.{layer}.{ours}.{part}": source[f"{theirs}.{name}.{part}"] for ours, name in _PRETRAINED.items()
            }
            three = [source[f"{theirs}.attention.self.{name}.{part}"] for name in ("query", "key", "value")]
            state[f"layers.{layer}.projections.{part}"] = torch.cat(three)
    network.load_state_dict(network.state_dict() | state)
    return network, [pieces[at] for at in kept]
