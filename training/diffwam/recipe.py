"""The recipe behind the shipped `diffwam`: collect, train the world model, freeze it, train the readouts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import torch
from pydantic import Field, PositiveInt, field_validator

from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.diffwam.readout import Readout, Tapping
from flyproof.agents.diffwam.sizes import IMAGE_SIZE
from flyproof.agents.networks.perception import Perception
from flyproof.agents.networks.reader import vocabulary_of
from flyproof.agents.sizes import Widths
from flyproof.scenarios.scenario import load_scenario
from flyproof.training.corpus import Corpus, collect_corpus
from flyproof.training.diffwam.critic import reconstruction_losses
from flyproof.training.diffwam.readouts import readout_losses
from flyproof.training.diffwam.recalling import Recalling
from flyproof.training.diffwam.world import WorldTraining, self_play_losses
from flyproof.training.grounding import Feeder
from flyproof.training.long_jobs import Job, claim_folder
from flyproof.training.reading import train_reader
from flyproof.training.samples import Sampling
from flyproof.training.trainer import best_device, fit

SHARES = {
    **dict.fromkeys(["forward", "translate", "vertical", "rotate", "forward-turn"], 5),
    **dict.fromkeys(["shape", "retreat", "explore", "between"], 8),
    **dict.fromkeys(["lane", "route"], 10),
    **dict.fromkeys(["navigate", "orbit", "land", "bypass", "ground"], 12),
    **dict.fromkeys(["traverse", "precise", "search", "mission"], 17),
}
SAMPLING = Sampling(IMAGE_SIZE, moments=4, glances=2, video=True)
VARIANTS = {"flash": Tapping(evaluations=1), "s1": Tapping(), "one-depth": Tapping(depths=1), "s2": Tapping()}
Log = Callable[[str], None]


class Recipe(Job):
    """The defaults made the shipped weights."""

    format: Literal[2] = 2  # type: ignore[assignment]
    # Scenes of each scenario in one shard. Tasks that are read from the picture need more than those told in words.
    scenarios: dict[str, PositiveInt] = Field(default=SHARES, min_length=1)
    shards: PositiveInt = 48
    widths: Widths = Widths()
    world_steps: PositiveInt = 9500
    reader_steps: PositiveInt = 1500
    reconstructor_steps: PositiveInt = 2000
    self_play_steps: PositiveInt = 200
    readout_steps: PositiveInt = 3500  # of the one readout that every variant starts from
    variant_steps: PositiveInt = 500
    ship: Literal["s1", "one-depth", "s2"] = "s1"  # the variant that `diffwam` flies

    @field_validator("format", mode="before")
    @classmethod
    def _refuse_format_1(cls, number: object) -> object:
        if number == 1:
            raise ValueError("the network of format 1 is no longer supported; train in a new folder, without this key")
        return number


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    names = sorted(load_scenario(name).name for name in recipe.scenarios)  # a misspelt one must not claim the folder
    metadata = {"scenarios": names, "recipe": recipe.model_dump()}
    with claim_folder(folder, recipe):
        corpus = collect_corpus(folder, recipe.scenarios, recipe.shards, SAMPLING, workers, log)
        torch.manual_seed(0)
        network = DiffWamNetwork(Perception(vocabulary_of(corpus.meanings), recipe.widths, IMAGE_SIZE), {})
        frames = _train_world(network.to(best_device()), recipe, corpus, folder, log)
        network.save(folder / "before-self-play.safetensors", metadata)
        losses = partial(self_play_losses, network, frames)
        fit(network.video, losses, recipe.self_play_steps, 5e-4, folder / "self-play.safetensors", log)
        _train_readouts(network, recipe, frames, folder, log)
        network.save(folder / "variants.safetensors", metadata)
        network.readouts = torch.nn.ModuleDict(
            {"full": network.readout(recipe.ship), "flash": network.readout("flash")}
        )
        network.save(folder / "diffwam.safetensors", metadata)
    return folder / "diffwam.safetensors"


def _train_world(network: DiffWamNetwork, recipe: Recipe, corpus: Corpus, folder: Path, log: Log) -> Recalling:
    feeder = Feeder(network.perception, corpus)
    world = WorldTraining(feeder, network.video, network.depth).to(best_device())
    fit(world, world, recipe.world_steps, 4e-3, folder / "world.safetensors", log)
    train_reader(network.perception.reader, corpus, recipe.reader_steps, folder, log)
    losses = partial(reconstruction_losses, network.reconstructor, corpus)
    fit(network.reconstructor, losses, recipe.reconstructor_steps, 4e-3, folder / "reconstructor.safetensors", log)
    return Recalling(feeder)


def _train_readouts(network: DiffWamNetwork, recipe: Recipe, frames: Recalling, folder: Path, log: Log) -> None:
    """The variants part from one readout, to be compared on the same frames at a fraction of the cost."""
    torch.manual_seed(0)
    widths = recipe.widths
    common = network.readouts["readout"] = Readout(widths, VARIANTS["flash"]).to(best_device())
    losses = partial(readout_losses, network, frames, ())
    fit(common, losses, recipe.readout_steps, 3e-3, folder / "readout.safetensors", log)
    network.readouts = torch.nn.ModuleDict({name: Readout(widths, each) for name, each in VARIANTS.items()})
    for readout in network.readouts.to(best_device()).values():
        readout.load_state_dict(common.state_dict())
    losses = partial(readout_losses, network, frames, ["s2"])
    fit(network.readouts, losses, recipe.variant_steps, 8e-4, folder / "readouts.safetensors", log)
