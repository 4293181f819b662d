"""The recipe behind the shipped `warefly`: pretrain the trunk, freeze it, and fit each head to demonstrations.

The pretrained trunk stands where the paper has a pretrained vision-language model.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np
import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.sizes import POSE_TIMES
from flyproof.agents.networks.heads import HeadName
from flyproof.agents.networks.layers import mlp
from flyproof.agents.networks.perception import Perception
from flyproof.agents.networks.reader import vocabulary_of
from flyproof.agents.sizes import Widths
from flyproof.agents.warefly.network import WareFlyDesign, WareFlyNetwork, WareFlyPolicy
from flyproof.core.settings import load_yaml
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.batch.planning import plan_run
from flyproof.scenarios.scenario import load_scenario
from flyproof.training.corpus import UNSEEN_SEED, collect_corpus
from flyproof.training.datasets.collecting import Collection, collect
from flyproof.training.datasets.warefly import TILT_DEG, Recording, read_warefly
from flyproof.training.grounding import Feeder, Grounding
from flyproof.training.long_jobs import RECIPE, Job, claim_folder
from flyproof.training.reading import train_reader
from flyproof.training.samples import Sampling
from flyproof.training.trainer import best_device, fit, reduced_precision

TRUNK_BATCH = 64
HEAD_BATCH = 192
NEXT_SECOND = int(np.searchsorted(POSE_TIMES, 1.0))
Log = Callable[[str], None]


class Recipe(Job):
    """The defaults made the shipped weights."""

    scenarios: dict[str, PositiveInt] = Field(default={"approach": 90, "follow": 60}, min_length=1)  # in one shard
    shards: PositiveInt = 20
    image_size: int = Field(default=160, ge=32, le=1024, multiple_of=16)
    widths: Widths = Widths(tokens=96, blocks=2)
    trunk_steps: PositiveInt = 6500
    reader_steps: PositiveInt = 500
    episodes: int = Field(default=507, ge=2)  # of demonstrations, shared evenly between the scenarios
    rate: Literal[1, 10] = 1
    head_steps: PositiveInt = 1000
    designs: tuple[WareFlyDesign, ...] = tuple(
        WareFlyDesign(head=head, history=history) for head in get_args(HeadName) for history in (1, 4)
    )
    ship: WareFlyDesign = WareFlyDesign(head="diffusion")  # the best on `val`, also written as warefly.safetensors

    @model_validator(mode="after")
    def _ships_one_that_it_trains(self) -> Self:
        if self.ship not in self.designs:
            raise ValueError(f"ship is {self.ship.name}, which is not among the designs")
        return self


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    names = sorted(load_scenario(name).name for name in recipe.scenarios)  # a misspelt one must not claim the folder
    with claim_folder(folder, recipe):
        perception = pretrain(recipe, folder, workers, log)
        log(_demonstrate(recipe, folder / "dataset", workers))
        recordings = read_warefly(folder / "dataset", recipe.rate).training
        metadata = {"scenarios": names, "rate": recipe.rate, "recipe": recipe.model_dump()}
        for network in _fit_heads(recipe, perception, recordings, folder, log):
            network.save(folder / f"warefly-{network.policy.design.name}.safetensors", metadata)
            if network.policy.design == recipe.ship:
                network.save(folder / "warefly.safetensors", metadata)
    return folder / "warefly.safetensors"


def pretrain(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Perception:
    sampling = Sampling(recipe.image_size, moments=3, glances=5, video=False)
    corpus = collect_corpus(folder, recipe.scenarios, recipe.shards, sampling, workers, log)
    torch.manual_seed(0)
    perception = Perception(vocabulary_of(corpus.meanings), recipe.widths, recipe.image_size).to(best_device())
    trunk = _TrunkTraining(Feeder(perception, corpus)).to(best_device())
    fit(trunk, trunk, recipe.trunk_steps, 4e-3, folder / "trunk.safetensors", log)
    train_reader(perception.reader, corpus, recipe.reader_steps, folder, log)
    return perception.eval()


class _TrunkTraining(nn.Module):
    def __init__(self, feeder: Feeder) -> None:
        super().__init__()
        self.grounding, self._count = Grounding(feeder, recalls=False), len(feeder.corpus)
        self.step_head = mlp(2 * feeder.perception.widths.tokens, 128, 4)

    def forward(self, rng: np.random.Generator) -> dict[str, Tensor]:
        losses, seen, batch = self.grounding(rng.integers(self._count, size=TRUNK_BATCH), rng)
        step = functional.l1_loss(self.step_head(seen.gist).float(), batch["motion"][:, NEXT_SECOND, :4])
        # Telling the worker is the hard part, and where a chase will end is anybody's guess.
        return losses | {"step": 2 * step, "in_view": 3 * losses["in_view"], "end": losses["end"] / 4}


def _demonstrate(recipe: Recipe, folder: Path, workers: int | None) -> str:
    each = math.ceil(recipe.episodes / len(recipe.scenarios))
    plans = [
        plan_run(make_arguments(agent="expert", scenario=name, episodes=each, seed=UNSEEN_SEED, split="train"))
        for name in recipe.scenarios
    ]
    plan = replace(
        plans[0],
        keys=tuple(key for plan in plans for key in plan.keys)[: recipe.episodes],
        scenarios={source: scenario for plan in plans for source, scenario in plan.scenarios.items()},
    )
    episodes = f"{recipe.episodes} of {' '.join(plan.fingerprint for plan in plans)}"
    settings = Collection(
        episodes=episodes, layout="warefly", rate=recipe.rate, image_size=recipe.image_size, recoveries=0.5
    )
    if (folder / RECIPE).exists():  # like the corpus, it is kept although a later release flies other episodes
        settings = load_yaml(folder / RECIPE, Collection)
    return collect(plan, settings, folder, workers, lambda: None)


def _fit_heads(
    recipe: Recipe, perception: Perception, recordings: list[Recording], folder: Path, log: Log
) -> list[WareFlyNetwork]:
    torch.manual_seed(0)
    networks = [WareFlyNetwork(perception, design).to(best_device()) for design in recipe.designs]
    digests = torch.cat([_digests(perception, recording) for recording in recordings])
    steps = torch.tensor(np.concatenate([recording.steps for recording in recordings])).to(digests)
    ages = torch.cat([torch.arange(len(recording.frames)) for recording in recordings])
    for network in networks:
        policy = network.policy
        policy.unit.copy_(steps.square().mean(0).sqrt().clamp(min=0.01))
        windows = torch.arange(len(ages))[:, None] - torch.arange(policy.design.history).flip(0).minimum(ages[:, None])
        losses = partial(_head_losses, policy, digests, windows, steps)
        fit(policy, losses, recipe.head_steps, 3e-3, folder / f"{policy.design.name}.safetensors", log)
    return networks


def _digests(perception: Perception, recording: Recording) -> Tensor:
    """(frames, readings, width): with the words as read, and as if they asked for each task.

    New wording can leave the task in doubt ("track down the worker"), and a misread one must not end in a crash.
    """
    size, count = perception.image_size, len(recording.frames)
    images = np.array([recording.picture(index, (size, size)) for index in range(count)])
    meaning, tasks = perception.reader.read(recording.instruction)[-1], perception.reader.vocabulary["task"][1:]
    texts = perception.texts([{**meaning, "task": task} for task in tasks])
    with reduced_precision(texts.device):
        digests = perception.digests(images, [math.radians(TILT_DEG)] * count, texts)
    as_read = tasks.index(meaning.get("task", tasks[0]))
    return torch.cat([digests[:, as_read, None], digests], dim=1)


def _head_losses(
    policy: WareFlyPolicy, digests: Tensor, windows: Tensor, steps: Tensor, rng: np.random.Generator
) -> dict[str, Tensor]:
    chosen, readings = rng.integers(len(steps), size=HEAD_BATCH), rng.integers(digests.shape[1], size=(HEAD_BATCH, 1))
    return {"action": policy.loss(digests[windows[chosen], torch.from_numpy(readings)], steps[chosen])}
