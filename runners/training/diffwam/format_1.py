"""Going on from a training folder of format 1, which is left as it is."""

from pathlib import Path

from pydantic import BaseModel
from torch.nn import functional

from flyproof.agents.diffwam.format_1 import FIRST_SITUATION_WIDTH, renamed
from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.situation import SITUATION_WIDTH
from flyproof.agents.weights import load_tensors
from flyproof.runners.long_jobs import RECIPE
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.files import load_yaml


class _Stored(BaseModel):
    format: int = 1
    world_steps: int | None = None  # which only diffwam's recipe has


def is_format_1(folder: Path) -> bool:
    stored = load_yaml(folder / RECIPE, _Stored) if (folder / RECIPE).exists() else None
    return stored is not None and stored.format == 1 and stored.world_steps is not None


def start_from_format_1(network: DiffWamNetwork, folder: Path) -> str:
    """Give the encoder and the video model the weights of the folder's checkpoint, and say what was done."""
    checkpoint = folder / "world.safetensors"
    if not checkpoint.exists():
        return f"{folder} is of format 1 and has no checkpoint, so training starts from nothing."
    stored = {
        renamed(name.removeprefix("model/")): each for name, each in load_tensors(checkpoint, "checkpoint")[0].items()
    }
    for prefix, module in (("encoder.", network.perception.encoder), ("video.", network.video)):
        tensors = {name: stored.get(prefix + name) for name in module.state_dict()}
        if (rewriter := tensors.get("rewriter.0.weight")) is not None:  # the situation has grown at its end
            tensors["rewriter.0.weight"] = functional.pad(rewriter, (0, SITUATION_WIDTH - FIRST_SITUATION_WIDTH))
        try:
            module.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(
                f"{checkpoint} has other widths than the recipe: give the one it was started with."
            ) from error
    return f"{folder} is of format 1: training goes on from its world model, in format-2/."
