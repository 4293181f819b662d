"""The recipe behind the shipped `diffwam`: teach the rewriter, train the video model, freeze both, train readouts."""

from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pydantic import Field, PositiveInt

from flyproof.scenarios.scenario import load_scenario
from flyproof.training.diffwam.critic import reconstruction_losses
from flyproof.training.diffwam.network import DiffWamNetwork
from flyproof.training.diffwam.readout import Readout, Tapping
from flyproof.training.diffwam.stages import readout_losses, self_play_losses, world_losses
from flyproof.training.long_jobs import PolicyJob, claim_folder
from flyproof.training.networks.rewriter import Rewriter
from flyproof.training.shards import Log, Shards
from flyproof.training.teaching.lessons import films_path
from flyproof.training.teaching.rounds import RewriterRound, draws_of, teach
from flyproof.training.teaching.syllabus import ERRANDS, Syllabus
from flyproof.training.trainer import best_device, fit

SHARES = {
    **dict.fromkeys(["forward", "translate", "vertical", "rotate", "forward-turn", "inventory", "double-back"], 1),
    **dict.fromkeys(["navigate", "orbit", "retreat", "mission", "follow", "shape", "approach", "explore"], 2),
    **dict.fromkeys(["land", "between", "route", "bypass", "search", "ground", "scan"], 3),
    **dict.fromkeys(["traverse", "lane", "precise", "shadow", "dock"], 4),
    **dict.fromkeys(["retarget", "crossing", "detour", "locate"], 7),
    **dict.fromkeys(["decline", "refer"], 10),
    **{"navigate+errands": 3, "search+errands": 3, "land+errands": 2, "approach+errands": 1},
}
# The open floor is learned from the teacher's flights alone, so the pupil's are mostly among the racks.
LATER_SHARES = {
    **dict.fromkeys(["precise", "lane", "traverse", "ground", "land", "between", "route", "search", "approach"], 1),
    **{"shape": 3, "shadow": 2, "inventory": 1, "retarget": 3, "dock": 4, "detour": 4, "crossing": 5},
    **{"scan": 6, "refer": 7, "locate": 9, "decline": 13, "navigate+errands": 3, "search+errands": 3},
}
ROUNDS = (
    RewriterRound(shards=10, steps=1500, rate=3e-3, caution=0),
    RewriterRound(shards=8, steps=1500, scenarios=LATER_SHARES),
    RewriterRound(shards=8, steps=4000, scenarios=LATER_SHARES),
)
SHIPPED_READOUTS = {"flash": Tapping(evaluations=1), "full": Tapping()}
VARIANTS = {"one-depth": Tapping(depths=1), "s2": Tapping()}


class Recipe(PolicyJob):
    """The defaults made the shipped weights."""

    scenarios: dict[str, PositiveInt] = Field(default=SHARES, min_length=1)  # scenes in one shard
    rounds: tuple[RewriterRound, ...] = Field(default=ROUNDS, min_length=1)
    width: int = Field(default=384, ge=32)  # of the rewriter
    blocks: PositiveInt = 3
    video_steps: PositiveInt = 5000
    reconstructor_steps: PositiveInt = 1500
    self_play_steps: PositiveInt = 200
    readout_steps: PositiveInt = 4000  # of the one readout that every variant starts from
    variant_steps: PositiveInt = 400
    studies: bool = True  # also train the `VARIANTS`, and the control: a readout whose backbone had no video loss


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    # A misspelt scenario must not claim the folder.
    names = sorted({load_scenario(name.removesuffix(ERRANDS)).name for name in recipe.scenarios})
    metadata = {"scenarios": names, "recipe": recipe.model_dump()}
    with claim_folder(folder, recipe):
        torch.manual_seed(0)
        network = DiffWamNetwork(Rewriter(recipe.width, recipe.blocks)).to(best_device())
        untrained = deepcopy(network.video)
        rounds = list(teach(network.rewriter, recipe.rounds, Syllabus(recipe.scenarios), folder, workers, log))
        lessons = Shards([path for paths in rounds for path in paths])
        _train_video(network, recipe, Shards(list(map(films_path, rounds[0]))), folder, metadata, log)
        common = _train_readout(network, recipe, lessons, folder / "readout.safetensors", log)
        _train_variants(network, common, SHIPPED_READOUTS, recipe, lessons, folder / "readouts.safetensors", log)
        network.save(folder / "diffwam.safetensors", metadata)
        if recipe.studies:
            _train_variants(network, common, VARIANTS, recipe, lessons, folder / "variant-readouts.safetensors", log)
            network.save(folder / "variants.safetensors", metadata, reconstructs=False)
            network.video, flash = untrained, {"flash": SHIPPED_READOUTS["flash"]}
            common = _train_readout(network, recipe, lessons, folder / "control-readout.safetensors", log)
            _train_variants(network, common, flash, recipe, lessons, folder / "control-readouts.safetensors", log)
            network.save(folder / "control.safetensors", metadata, reconstructs=False)
    return folder / "diffwam.safetensors"


def _train_video(
    network: DiffWamNetwork, recipe: Recipe, films: Shards, folder: Path, metadata: dict[str, Any], log: Log
) -> None:
    fit(
        network.video,
        partial(world_losses, network, films),
        recipe.video_steps,
        4e-3,
        folder / "video.safetensors",
        log,
    )
    losses = partial(reconstruction_losses, network.reconstructor, films)
    fit(network.reconstructor, losses, recipe.reconstructor_steps, 3e-3, folder / "reconstructor.safetensors", log)
    network.reconstructor.eval()
    if recipe.studies:
        network.save(folder / "before-self-play.safetensors", metadata, reconstructs=False)
    losses = partial(self_play_losses, network, films)
    fit(network.video, losses, recipe.self_play_steps, 4e-4, folder / "self-play.safetensors", log)


def _train_readout(network: DiffWamNetwork, recipe: Recipe, lessons: Shards, checkpoint: Path, log: Log) -> Readout:
    """Of the first evaluation alone, which is the cheapest."""
    torch.manual_seed(0)
    readout = Readout(SHIPPED_READOUTS["flash"]).to(best_device())
    network.readouts = torch.nn.ModuleDict({"readout": readout})
    fit(
        readout,
        partial(readout_losses, network, lessons, draws_of(lessons), ()),
        recipe.readout_steps,
        2e-3,
        checkpoint,
        log,
    )
    return readout


def _train_variants(
    network: DiffWamNetwork,
    common: Readout,
    variants: dict[str, Tapping],
    recipe: Recipe,
    lessons: Shards,
    checkpoint: Path,
    log: Log,
) -> None:
    """They part from one readout, to be compared on the same frames at a fraction of the cost."""
    network.readouts = torch.nn.ModuleDict({name: Readout(each) for name, each in variants.items()})
    for readout in network.readouts.to(best_device()).values():
        readout.load_state_dict(common.state_dict())
    losses = partial(readout_losses, network, lessons, draws_of(lessons), variants.keys() & {"s2"})
    fit(network.readouts, losses, recipe.variant_steps, 3e-4, checkpoint, log)
