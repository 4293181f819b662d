"""The recipe behind the shipped `dreamfly`: clone the teacher, correct the learner's own flights, then fit LiteStop."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pydantic import Field, PositiveInt

from flyproof.scenarios.scenario import load_scenario
from flyproof.training.dreamfly.flights import write_flights
from flyproof.training.dreamfly.losses import PolicyTraining
from flyproof.training.dreamfly.network import DreamFlyDesign, DreamFlyNetwork, MaskedDecoder
from flyproof.training.long_jobs import PolicyJob, claim_folder
from flyproof.training.shards import Log, Shards, collect_shards
from flyproof.training.teaching.rounds import Round
from flyproof.training.trainer import best_device, fit

SHARES = {"route": 30, "double-back": 20, "orbit": 14, "navigate": 8, "traverse": 12, "land": 8, "mission": 8}
ROUNDS = (Round(shards=12, steps=1000, rate=3e-3), Round(shards=8, steps=1000), Round(shards=8, steps=2000))
ABLATIONS: dict[str, dict[str, object]] = {"-no-memory": {"memory": False}, "-one-move": {"chunk": 1}}


class Recipe(PolicyJob):
    """The defaults made the shipped weights."""

    scenarios: dict[str, PositiveInt] = Field(default=SHARES, min_length=1)  # flights in one shard
    rounds: tuple[Round, ...] = Field(default=ROUNDS, min_length=1)  # the teacher flies the first
    stop_steps: PositiveInt = 250
    design: DreamFlyDesign = DreamFlyDesign()
    ablations: bool = True  # also train it without memory, and with chunks of one move, on the same flights


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    names = sorted(load_scenario(name).name for name in recipe.scenarios)  # a misspelt one must not claim the folder
    metadata = {"scenarios": names, "recipe": recipe.model_dump()}
    with claim_folder(folder, recipe):
        for suffix, changes in {"": {}, **(ABLATIONS if recipe.ablations else {})}.items():
            torch.manual_seed(0)
            network = DreamFlyNetwork(recipe.design.model_copy(update=changes)).to(best_device())
            _teach(network, recipe, folder, suffix, metadata, workers, log)
    return folder / "dreamfly.safetensors"


def _teach(
    network: DreamFlyNetwork,
    recipe: Recipe,
    folder: Path,
    suffix: str,
    metadata: dict[str, Any],
    workers: int | None,
    log: Log,
) -> None:
    """The flights are those of whichever network comes first."""
    turns, paths, learner = list(Counter(recipe.scenarios).elements()), list[Path](), None
    for number, one in enumerate(recipe.rounds):
        write = partial(write_flights, turns, learner, len(paths))
        paths += collect_shards(folder, f"round-{number}", one.shards, write, workers, log)
        training = PolicyTraining(network, Shards(paths))
        fit(network, training.policy_losses, one.steps, one.rate, folder / f"policy{suffix}-{number}.safetensors", log)
        if not (learner := folder / f"learner-{number}.safetensors").exists():
            network.save(learner, metadata)
    if isinstance(decoder := network.decoder, MaskedDecoder):
        fit(
            decoder.lite_stop,
            training.stop_losses(),
            recipe.stop_steps,
            3e-3,
            folder / f"stop{suffix}.safetensors",
            log,
        )
    network.save(folder / f"dreamfly{suffix}.safetensors", metadata)
