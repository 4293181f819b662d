"""The first five seconds of an episode, as the world model predicts them and as the simulator shows them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_POSES, HORIZON, IMAGE_SIZE
from flyproof.agents.networks.encoder import Seen
from flyproof.agents.situation import unaided
from flyproof.agents.weights import read_metadata
from flyproof.runners.training.samples import Filmer, motion_of
from flyproof.runners.training.wandering import Moment, right_future, stage_references
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.scene import Floats


class Opening(NamedTuple):
    """What really follows the first frame when the reference flies the first stage."""

    image: NDArray[np.uint8]
    video: NDArray[np.uint8]  # (slots, FUTURE_SIZE, FUTURE_SIZE, 3)
    motion: Floats  # (slots, 5)


def load_world_model(path: Path) -> DiffWamNetwork:
    if read_metadata(path, "diffwam")["format_version"] == 1:
        raise InputError(f"{path} is of format 1, whose video model was made for one evaluation and has no critic.")
    return DiffWamNetwork.load(path)


def opening_of(episode: Episode) -> Opening:
    start, filmer = Moment(0.0, episode.start, episode.start_tilt), Filmer(episode)
    future = right_future(stage_references(episode)[0], start, episode.vehicle, HORIZON)
    image = filmer.view(future.path.states[0], 0.0, IMAGE_SIZE).rgb
    return Opening(image, filmer.video(future, 0.0), motion_of(future)[FUTURE_POSES])


@torch.inference_mode()
def dream(network: DiffWamNetwork, episode: Episode, image: NDArray[np.uint8]) -> tuple[Seen, Tensor]:
    """From the first frame and the words alone. The video is scaled, (1, slots, FUTURE_SIZE, FUTURE_SIZE, 3)."""
    seen = network.look(image, network.texts(episode.instruction)[:1], unaided(episode.start_tilt))
    video = network.video.roll_out(seen, network.noise.manual_seed(episode.seed), EVALUATIONS, finish=True).video
    assert video is not None
    return seen, video
