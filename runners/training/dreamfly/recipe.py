"""The recipe behind the shipped `dreamfly`: clone the teacher, correct the learner's own flights, then fit LiteStop."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from pydantic import Field, PositiveInt

from flyproof.agents.diffwam.agent import SHIPPED
from flyproof.agents.dreamfly.network import DreamFlyNetwork
from flyproof.agents.dreamfly.policy import Design, MaskedDecoder
from flyproof.agents.networks.perception import Perception
from flyproof.runners.long_jobs import Job, claim_folder, run_in_parallel
from flyproof.runners.training.dreamfly.flights import Lessons, read_flights, write_flights
from flyproof.runners.training.dreamfly.losses import PolicyTraining
from flyproof.runners.training.trainer import best_device, fit
from flyproof.scenarios.scenario import load_scenario

SHARES = {"route": 40, "navigate": 24, "traverse": 16, "land": 14, "orbit": 6}
ABLATIONS: dict[str, dict[str, object]] = {"-no-memory": {"memory": False}, "-one-move": {"chunk": 1}}
Log = Callable[[str], None]


class Recipe(Job):
    """The defaults made the shipped weights."""

    encoder: Path | None = None  # the diffwam weights whose frozen reader and encoder it shares; None: the shipped
    scenarios: dict[str, PositiveInt] = Field(default=SHARES, min_length=1)  # flights in one shard
    teacher_shards: PositiveInt = 16
    learner_shards: PositiveInt = 10
    first_steps: PositiveInt = 800  # before the learner flies
    steps: PositiveInt = 1300
    stop_steps: PositiveInt = 250
    design: Design = Design()
    ablations: bool = True  # also train it without memory, and with chunks of one move, on the same flights


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    names = sorted(load_scenario(name).name for name in recipe.scenarios)  # a misspelt one must not claim the folder
    metadata = {"scenarios": names, "recipe": recipe.model_dump(exclude={"encoder"})}
    perception = Perception.load(recipe.encoder or SHIPPED, "diffwam")
    with claim_folder(folder, recipe):
        learner, learner_path = _untrained(perception, recipe.design), folder / "learner.safetensors"
        learner.save(learner_path, metadata)
        taught = range(recipe.teacher_shards)
        flights = _fly(recipe, learner_path, taught, False, workers, log)
        losses = PolicyTraining(learner.policy, flights).policy_losses
        fit(learner.policy, losses, recipe.first_steps, 3e-3, folder / "first.safetensors", log)
        learner.save(learner_path, metadata)
        flights += _fly(
            recipe, learner_path, range(len(taught), len(taught) + recipe.learner_shards), True, workers, log
        )
        for suffix, changes in {"": {}, **(ABLATIONS if recipe.ablations else {})}.items():
            network = _untrained(perception, recipe.design.model_copy(update=changes))
            training, decoder = PolicyTraining(network.policy, flights), network.policy.decoder
            fit(network.policy, training.policy_losses, recipe.steps, 3e-3, folder / f"policy{suffix}.safetensors", log)
            if isinstance(decoder, MaskedDecoder):
                stops = training.stop_losses()
                fit(decoder.lite_stop, stops, recipe.stop_steps, 3e-3, folder / f"stop{suffix}.safetensors", log)
            network.save(folder / f"dreamfly{suffix}.safetensors", metadata)
    return folder / "dreamfly.safetensors"


def _untrained(perception: Perception, design: Design) -> DreamFlyNetwork:
    torch.manual_seed(0)
    return DreamFlyNetwork(perception, design).to(best_device())


def _fly(
    recipe: Recipe, weights: Path, shards: range, learner_flies: bool, workers: int | None, log: Log
) -> list[Lessons]:
    paths = {number: weights.with_name(f"flights-{number:04}.npz") for number in shards}
    turns = list(Counter(recipe.scenarios).elements())
    jobs = {
        path.name: partial(write_flights, path, weights, turns, number, learner_flies)
        for number, path in paths.items()
        if not path.exists()
    }
    run_in_parallel(jobs, workers, lambda name: log(f"collected {name}"))
    return [flight for path in paths.values() for flight in read_flights(path)]
