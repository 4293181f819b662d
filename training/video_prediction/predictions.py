"""The first five seconds of an episode, as the world model predicts them and as the simulator shows them."""

import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from torch import Tensor

from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.diffwam.sizes import EVALUATIONS, FUTURE_POSES, FUTURE_TIMES, HORIZON, IMAGE_SIZE
from flyproof.agents.networks.encoder import Seen
from flyproof.agents.situation import unaided
from flyproof.agents.weights import read_metadata
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.runners.maps.style import font
from flyproof.runners.video.encoder import h264
from flyproof.scenarios.episode import Episode
from flyproof.training.perturbed_rollouts import Moment, right_future, stage_references
from flyproof.training.samples import Filmer, motion_of

TILE, BAR = 256, 24  # pixels
RATE = 10
HELD = 1.0  # s for which the last frame stays
TIMES = np.r_[0.0, FUTURE_TIMES]


class FirstSeconds(NamedTuple):
    """What really follows the first frame when the reference flies the first stage."""

    image: NDArray[np.uint8]
    video: NDArray[np.uint8]  # (slots, FUTURE_SIZE, FUTURE_SIZE, 3)
    motion: Floats  # (slots, 5)


def load_world_model(path: Path) -> DiffWamNetwork:
    if read_metadata(path, "diffwam")["format_version"] == 1:
        raise InputError(f"{path} is of format 1, whose video model was made for one evaluation and has no critic.")
    return DiffWamNetwork.load(path)


def opening_of(episode: Episode) -> FirstSeconds:
    start, filmer = Moment(0.0, episode.start, episode.start_tilt), Filmer(episode)
    future = right_future(stage_references(episode)[0], start, episode.vehicle, HORIZON)
    image = filmer.view(future.path.states[0], 0.0, IMAGE_SIZE).rgb
    return FirstSeconds(image, filmer.video(future, 0.0), motion_of(future)[FUTURE_POSES])


@torch.inference_mode()
def dream(network: DiffWamNetwork, episode: Episode, image: NDArray[np.uint8]) -> tuple[Seen, Tensor]:
    """From the first frame and the words alone. The video is scaled, (1, slots, FUTURE_SIZE, FUTURE_SIZE, 3)."""
    seen = network.look(image, network.texts(episode.instruction)[:1], unaided(episode.start_tilt))
    video = network.video.roll_out(seen, network.noise.manual_seed(episode.seed), EVALUATIONS, finish=True).video
    assert video is not None
    return seen, video


def video_file(instruction: str, opening: FirstSeconds, predicted: Tensor) -> bytes:
    """An MP4 in real time, each frame shown until the next."""
    pairs = [_captioned(instruction, [pair]) for pair in _tiles(opening, predicted)]
    shown = np.searchsorted(TIMES, np.arange(0.0, TIMES[-1] + HELD, 1 / RATE) + 1e-6) - 1
    return h264((np.asarray(pairs[index]) for index in shown), pairs[0].size, RATE, crf=18)


def sheet(instruction: str, opening: FirstSeconds, predicted: Tensor) -> Image.Image:
    """Every frame at once, the predicted ones above."""
    return _captioned(instruction, list(map(list, zip(*_tiles(opening, predicted), strict=True))))


def _tiles(opening: FirstSeconds, predicted: Tensor) -> list[list[Image.Image]]:
    frames = ((predicted[0] + 2) * 64).round().clamp(0, 255).byte().numpy()
    rows = zip(TIMES, [opening.image, *frames], [opening.image, *opening.video], strict=True)
    return [
        [_tile(ours, f"predicted, {time:g} s" if time else "given"), _tile(real, f"simulator, {time:g} s")]
        for time, ours, real in rows
    ]


def _tile(pixels: NDArray[np.uint8], label: str) -> Image.Image:
    tile = Image.new("RGB", (TILE, TILE + BAR), "white")
    tile.paste(Image.fromarray(pixels).resize((TILE - 4, TILE - 4), Image.Resampling.NEAREST), (2, BAR))
    ImageDraw.Draw(tile).text((4, 4), label, "black", font(14))
    return tile


def _captioned(instruction: str, rows: list[list[Image.Image]]) -> Image.Image:
    width = TILE * len(rows[0])
    lines = textwrap.wrap(instruction, width // 9, max_lines=4)
    picture = Image.new("RGB", (width, BAR * len(lines) + (TILE + BAR) * len(rows)), "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(picture).text((4, 4 + BAR * number), line, "black", font(14, bold=True))
    for down, row in enumerate(rows):
        for across, tile in enumerate(row):
            picture.paste(tile, (TILE * across, BAR * len(lines) + (TILE + BAR) * down))
    return picture
