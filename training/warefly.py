"""The recipe behind the shipped `warefly`: teach a trunk, freeze it, and fit each action head on it.

The trunk stands where the paper has a pretrained vision-language model.
"""

from functools import partial
from pathlib import Path
from typing import Self, get_args

import numpy as np
import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor, nn

from flyproof.agents.diffwam.sizes import POSE_TIMES
from flyproof.agents.warefly.agent import STEP_TIME
from flyproof.scenarios.scenario import load_scenario
from flyproof.training.export import Graph, save_network
from flyproof.training.long_jobs import PolicyJob, claim_folder
from flyproof.training.networks.heads import HeadName, make_head
from flyproof.training.networks.rewriter import INTENTION, Rewriter, rewrite
from flyproof.training.shards import Log, Shards
from flyproof.training.teaching.lessons import SITUATION
from flyproof.training.teaching.rounds import RewriterRound, teach
from flyproof.training.teaching.syllabus import Syllabus
from flyproof.training.trainer import best_device, fit, tensors_of

BATCH = 256
UNIT = (0.5, 0.3, 0.2, 0.4)  # m and rad of a step that the heads see as 1
AFTER_A_STEP = int(np.abs(POSE_TIMES - STEP_TIME).argmin())
ROUNDS = (
    RewriterRound(shards=6, steps=800, rate=3e-3),
    RewriterRound(shards=6, steps=800),
    RewriterRound(shards=6, steps=1500),
)


class Recipe(PolicyJob):
    """The defaults made the shipped weights."""

    scenarios: dict[str, PositiveInt] = Field(default={"approach": 30, "follow": 15, "shadow": 30}, min_length=1)
    rounds: tuple[RewriterRound, ...] = Field(default=ROUNDS, min_length=1)
    width: int = Field(default=192, ge=32)  # of the trunk
    blocks: PositiveInt = 2
    head_steps: PositiveInt = 1500
    heads: tuple[HeadName, ...] = get_args(HeadName)
    ship: HeadName = "diffusion"  # also written as warefly.safetensors

    @model_validator(mode="after")
    def _ships_one_that_it_trains(self) -> Self:
        if self.ship not in self.heads:
            raise ValueError(f"ship is {self.ship}, which is not among the heads")
        return self


class WareFlyNetwork(nn.Module):
    def __init__(self, trunk: Rewriter, head: HeadName) -> None:
        super().__init__()
        self.trunk, self.head = trunk, make_head(head, INTENTION, len(UNIT))

    def step(self, prompt: Tensor, progress: Tensor, landmarks: Tensor, scan: Tensor, paint: Tensor) -> Tensor:
        """(B, 4): dx, dy, dz and dyaw."""
        intention = self.trunk(prompt, progress, landmarks, scan, paint).intention
        return self.head.decode(intention) * torch.tensor(UNIT).to(intention)

    def losses(self, lessons: Shards, rng: np.random.Generator) -> dict[str, Tensor]:
        batch = tensors_of(lessons.take(rng.integers(len(lessons), size=BATCH)), self)
        with torch.no_grad():
            intention = rewrite(self.trunk, batch).intention.float()
        steps = batch["motion"][:, AFTER_A_STEP, :4].float() * (STEP_TIME / POSE_TIMES[AFTER_A_STEP])
        # With no stop, it must hold quite still to end a flight.
        return {"action": self.head.loss(intention, steps * ~batch["ending"][:, :1] / torch.tensor(UNIT).to(steps))}


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    names = sorted(load_scenario(name).name for name in recipe.scenarios)  # a misspelt one must not claim the folder
    with claim_folder(folder, recipe):
        torch.manual_seed(0)
        trunk = Rewriter(recipe.width, recipe.blocks).to(best_device())
        syllabus = Syllabus(recipe.scenarios, sensed=0.0, tilts=False, filmed=0.0)
        lessons = Shards(
            [path for paths in teach(trunk, recipe.rounds, syllabus, folder, workers, log) for path in paths]
        )
        example = {name: torch.zeros(1, *shape).to(best_device()) for name, shape in SITUATION.items()}
        for head in recipe.heads:
            torch.manual_seed(0)
            network = WareFlyNetwork(trunk, head).to(best_device())
            fit(
                network.head,
                partial(network.losses, lessons),
                recipe.head_steps,
                3e-3,
                folder / f"{head}.safetensors",
                log,
            )
            metadata = {"scenarios": names, "head": head, "recipe": recipe.model_dump()}
            for name in (f"warefly-{head}", *["warefly"] * (head == recipe.ship)):
                save_network(
                    folder / f"{name}.safetensors", "warefly", network, {"step": Graph(network.step, example)}, metadata
                )
    return folder / "warefly.safetensors"
