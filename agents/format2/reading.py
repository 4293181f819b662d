"""From an instruction to one vector for each of its stages."""

from functools import cache

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from flyproof.agents.format2.stored import Array, StoredNetwork
from flyproof.agents.weights import WORD_VECTORS, load_arrays

MAX_TOKENS = 160  # later ones are not read
MAX_WORD = 100  # characters; a longer word is unknown. The default differs between versions of tokenizers.
PADDING = 0


def tokens_of(text: str) -> list[int]:
    return list(_words()[0].encode(text).ids)


def read_stages(network: StoredNetwork, instruction: str) -> Array:
    """(stages, 1, width), with at least one stage."""
    ids = np.array(tokens_of(instruction)[:MAX_TOKENS] or [PADDING])
    if network.first_format:  # it reads the words in one piece
        return _clause(network, ids)[None]
    stages, count = network.run("stages", "perception.reader", **_embedded(ids))
    numbers = np.maximum.accumulate(stages[0, :, : count.argmax() + 1].argmax(-1))
    starts = np.cumsum([0, *map(len, network.metadata["vocabulary"].values())])[:-1]  # of each field's values
    meanings, texts = network.weights["perception.meanings.weight"].astype(np.float32), []
    for number in np.unique(numbers):
        clause, ends = _clause(network, ids[numbers == number]), [[number == numbers[0], number == numbers[-1]]]
        (logits,) = network.run("fields", "perception.reader.fields", clause=clause, ends=ends)
        choices = np.array([field.argmax() for field in np.split(logits[0], starts[1:])])
        texts.append(meanings[(starts + choices)[choices > 0]].sum(0, keepdims=True))  # 0 is a field left unsaid
    return np.array(texts)


def _clause(network: StoredNetwork, ids: Array) -> Array:
    return network.run("clause", "perception.reader.clause", **_embedded(ids))[0]


def _embedded(ids: Array) -> dict[str, Array]:
    return {"vectors": _words()[1][ids[None]], "padding": ids[None] == PADDING}


@cache
def _words() -> tuple[Tokenizer, Array]:
    arrays, metadata = load_arrays(WORD_VECTORS, "words")
    vocabulary = {token: index for index, token in enumerate(metadata["tokens"])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, max_input_chars_per_word=MAX_WORD))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    # tokenizers 1.0 encodes only once compiled. Earlier ones, which transformers requires, have no such step.
    return getattr(tokenizer, "compile", lambda: tokenizer)(), arrays["vectors"]
