"""The recipe behind the shipped detector and recogniser."""

from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import torch
from pydantic import Field, PositiveInt

from flyproof.agents.vision.crops import CROP, IMAGE_SIZE, MASK
from flyproof.scenarios.scenario import load_scenario
from flyproof.training.export import Graph, save_network
from flyproof.training.long_jobs import Job, claim_folder
from flyproof.training.shards import Draws, Log, Shards, collect_shards
from flyproof.training.trainer import best_device, fit
from flyproof.training.vision.losses import detector_losses, recogniser_losses
from flyproof.training.vision.networks import Vision
from flyproof.training.vision.pictures import things_path, write_pictures

SHARES = {
    **dict.fromkeys(["orbit", "between", "detour", "inventory", "scan"], 2),
    **dict.fromkeys(["precise", "ground", "locate", "crossing", "retarget", "retreat", "dock"], 4),
    **dict.fromkeys(["navigate", "land", "route", "follow", "shadow", "refer", "decline"], 7),
    **dict.fromkeys(["traverse", "search", "lane", "approach"], 10),
}


class Recipe(Job):
    """The defaults made the shipped weights."""

    scenarios: dict[str, PositiveInt] = Field(default=SHARES, min_length=1)  # scenes in one shard
    shards: PositiveInt = 36
    frames: PositiveInt = 11  # of a scene on the open floor; one among the racks has twice as many
    detector_steps: PositiveInt = 12000
    recogniser_steps: PositiveInt = 12000


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    names = sorted(load_scenario(name).name for name in recipe.scenarios)  # a misspelt one must not claim the folder
    with claim_folder(folder, recipe):
        write = partial(write_pictures, list(Counter(recipe.scenarios).elements()), recipe.frames, "train")
        paths = collect_shards(folder, "pictures", recipe.shards, write, workers, log)
        torch.manual_seed(0)
        vision, things = Vision().to(best_device()), Shards(list(map(things_path, paths)))
        losses = partial(detector_losses, vision.detector, Shards(paths))
        fit(vision.detector, losses, recipe.detector_steps, 4e-3, folder / "detector.safetensors", log)
        losses = partial(recogniser_losses, vision.recogniser, things, _by_rarity(things))
        fit(vision.recogniser, losses, recipe.recogniser_steps, 3e-3, folder / "recogniser.safetensors", log)
        save_vision(vision, folder / "vision.safetensors", {"scenarios": names, "recipe": recipe.model_dump()})
    return folder / "vision.safetensors"


def _by_rarity(things: Shards) -> Draws:
    """A rare kind is drawn more often than its share, and so is a rare kind with print on it."""
    classes = things.column("classes")
    sort = 2 * classes[:, 0].astype(int) + (classes[:, -1] > 0)
    return Draws(np.bincount(sort)[sort] ** -0.3)


def save_vision(vision: Vision, path: Path, metadata: dict[str, object]) -> None:
    vision, level = vision.cpu().eval(), torch.ones(1)
    image = torch.zeros(1, IMAGE_SIZE // 2, IMAGE_SIZE // 2, 3, dtype=torch.uint8)
    crops = torch.zeros(3, *CROP[::-1], 3, dtype=torch.uint8)
    each = {"crops": crops, "level": level, "bearings": torch.zeros(3, 10), "depths": torch.ones(3, MASK)}
    graphs = {
        "detect": Graph(vision.detect, {"image": image, "level": level, "lens": torch.ones(1, 2)}, {}),
        "recognise": Graph(vision.recognise, each, dict.fromkeys(["crops", "bearings", "depths"], (0,))),
    }
    save_network(path, "vision", vision, graphs, metadata)
