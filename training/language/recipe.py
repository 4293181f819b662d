"""The recipe behind the shipped reader: fine-tune a sentence encoder's first layers on drawn instructions."""

import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from flyproof.agents.language.reader import TABLES, Reader
from flyproof.training.export import Graph, save_network
from flyproof.training.language.examples import COUNTED, Examples, reader_losses
from flyproof.training.language.network import SOURCE, load_pretrained
from flyproof.training.language.scoring import development_cases, misread
from flyproof.training.long_jobs import Job, claim_folder
from flyproof.training.trainer import best_device, fit


class Recipe(Job):
    """The defaults made the shipped weights."""

    layers: int = Field(4, ge=1, le=6)  # of the encoder's six
    steps: PositiveInt = 13000
    batch_tokens: PositiveInt = 700
    learning_rate: PositiveFloat = 2e-4
    counted_instructions: PositiveInt = COUNTED  # from which the speller learns its words


def train(recipe: Recipe, folder: Path, workers: int | None, log: Callable[[str], None]) -> Path:
    """Resume whatever `folder` holds, and return the finished weight file. It needs no `workers`."""
    with claim_folder(folder, recipe):
        network, pieces = load_pretrained(recipe.layers)
        examples = Examples(pieces, recipe.counted_instructions)

        def losses(rng: np.random.Generator) -> dict[str, Tensor]:
            return reader_losses(network, examples.batch(random.Random(rng.bytes(8)), recipe.batch_tokens))

        network.to(best_device())
        adam = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        fit(network, losses, recipe.steps, recipe.learning_rate, folder / "tuning.safetensors", log, [adam])
        metadata = {"source": SOURCE, "licence": "Apache-2.0", "recipe": recipe.model_dump(), "tables": TABLES}
        metadata |= {"pieces": " ".join(pieces), "counts": examples.counts}
        path, graph = folder / "reader.safetensors", Graph(network.read, {"ids": torch.arange(9)}, {"ids": [0]})
        save_network(path, "reader", network.cpu(), {"read": graph}, metadata)
        cases = development_cases()
        log(f"reader: {len(list(misread(Reader(path), cases)))} of {len(cases)} development instructions misread")
        return path
