"""Deriving the shipped word vectors from all-MiniLM-L6-v2 (sentence-transformers, Apache-2.0)."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file

from flyproof.agents.weights import save_tensors
from flyproof.core.errors import import_extra

SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 96


def derive_word_vectors(path: Path) -> None:
    """Keep the leading principal components of the model's token embeddings, each vector scaled to unit variance."""
    download = import_extra("huggingface_hub", "train").hf_hub_download
    embeddings = load_file(download(SOURCE, "model.safetensors"))["embeddings.word_embeddings.weight"]
    vocabulary = json.loads(Path(download(SOURCE, "tokenizer.json")).read_bytes())["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    # The axes come from whole English words: unused and foreign tokens would spend them on nothing.
    english = embeddings[[token.isascii() and token.isalpha() for token in tokens]]
    axes = torch.linalg.svd(english - english.mean(0), full_matrices=False).Vh[:WIDTH]
    vectors = torch.nn.functional.normalize((embeddings - english.mean(0)) @ axes.T, dim=1) * WIDTH**0.5
    path.parent.mkdir(parents=True, exist_ok=True)
    save_tensors(
        path, {"vectors": vectors.half()}, "words", {"source": SOURCE, "licence": "Apache-2.0", "tokens": tokens}
    )
