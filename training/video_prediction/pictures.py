"""A predicted video beside the simulator's, as an MP4 or as a sheet."""

import textwrap

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from flyproof.agents.diffwam.frames import SLOT_TIMES
from flyproof.agents.diffwam.sizes import HORIZON
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation
from flyproof.runners.maps.style import font
from flyproof.runners.video.encoder import h264
from flyproof.scenarios.episode import Episode
from flyproof.training.video_prediction.composing import Prediction, compose
from flyproof.training.video_prediction.footage import Footage, intended_path

TILE, BAR = 256, 24  # pixels
RATE = 10
HELD = 1.0  # s for which the last frame stays


def video_file(episode: Episode, first: Observation, prediction: Prediction) -> bytes:
    """An MP4 in real time."""
    times = np.linspace(0.0, HORIZON, round(HORIZON * RATE) + 1)
    pairs = [_captioned(first.instruction, [pair]) for pair in _tiles(episode, first, prediction, times)]
    pairs += pairs[-1:] * (round(HELD * RATE) - 1)
    return h264(map(np.asarray, pairs), pairs[0].size, RATE, crf=18)


def sheet(episode: Episode, first: Observation, prediction: Prediction) -> Image.Image:
    """The first frame and the model's eight at once, the predicted ones above."""
    tiles = _tiles(episode, first, prediction, np.r_[0.0, SLOT_TIMES])
    return _captioned(first.instruction, list(map(list, zip(*tiles, strict=True))))


def _tiles(episode: Episode, first: Observation, prediction: Prediction, times: Floats) -> list[list[Image.Image]]:
    videos = compose(first, prediction, times), Footage(episode).video(intended_path(episode), times)
    return [
        [_tile(ours, f"predicted, {time:.1f} s" if time else "given"), _tile(real, f"simulator, {time:.1f} s")]
        for time, ours, real in zip(times, *videos, strict=True)
    ]


def _tile(pixels: NDArray[np.uint8], label: str) -> Image.Image:
    tile = Image.new("RGB", (TILE, TILE + BAR), "white")
    tile.paste(Image.fromarray(pixels).resize((TILE - 4, TILE - 4), Image.Resampling.BICUBIC), (2, BAR))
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
