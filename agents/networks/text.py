"""Reading an instruction: frozen word vectors under a small trained encoder."""

from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor, nn

from flyproof.agents.networks.layers import Block, learned_tokens
from flyproof.agents.weights import WORD_VECTORS, load_tensors

MAX_TOKENS = 160  # later ones are not read
MAX_WORD = 100  # characters; a longer word is unknown. The default differs between versions of tokenizers.
PADDING = 0


class Words:
    """A tokenizer and one vector a token, so that a word never trained on lies near those that were."""

    def __init__(self, path: Path = WORD_VECTORS) -> None:
        tensors, metadata = load_tensors(path, "words")
        self.vectors = tensors["vectors"].float()
        vocabulary = {token: index for index, token in enumerate(metadata["tokens"])}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, max_input_chars_per_word=MAX_WORD))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        # tokenizers 1.0 encodes only once compiled. Earlier ones, which transformers requires, have no such step.
        self._tokenizer = getattr(tokenizer, "compile", lambda: tokenizer)()

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def ids(self, sentences: Sequence[str]) -> Tensor:
        """(sentences, longest), padded with `PADDING`."""
        rows = [self.tokens(sentence)[:MAX_TOKENS] or [PADDING] for sentence in sentences]
        return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PADDING)


class TextEncoder(nn.Module):
    """Word vectors to one vector. Order enters through each word's neighbours, never through its place in the
    sentence, which unseen wording changes."""

    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.word = nn.Linear(word_width, width)
        self.neighbours = nn.Linear(2 * word_width, width, bias=False)
        self.summary = learned_tokens(1, width)
        self.blocks = nn.ModuleList(Block(width) for _ in range(2))
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, padding: Tensor) -> Tensor:
        """(batch, tokens, word width) and (batch, tokens) to (batch, width)."""
        spaced = nn.functional.pad(vectors * ~padding[..., None], (0, 0, 1, 1))
        tokens = self.word(vectors) + self.neighbours(torch.cat([spaced[:, :-2], spaced[:, 2:]], dim=-1))
        tokens = torch.cat([self.summary.weight.to(tokens).expand(len(tokens), 1, -1), tokens], dim=1)
        for block in self.blocks:
            tokens = block(tokens, hidden=nn.functional.pad(padding, (1, 0)))
        return self.norm(tokens[:, 0])
