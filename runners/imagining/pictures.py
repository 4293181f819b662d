"""The predicted video beside the simulator's."""

import textwrap

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from torch import Tensor

from flyproof.agents.diffwam.sizes import FUTURE_TIMES
from flyproof.runners.imagining.dreams import Opening
from flyproof.runners.maps.lettering import font
from flyproof.runners.video.encoder import h264

TILE, BAR = 256, 24  # pixels
RATE = 10
HELD = 1.0  # s for which the last frame stays
TIMES = np.r_[0.0, FUTURE_TIMES]


def video_file(instruction: str, opening: Opening, predicted: Tensor) -> bytes:
    """An MP4 in real time, each frame shown until the next."""
    pairs = [_captioned(instruction, [pair]) for pair in _tiles(opening, predicted)]
    shown = np.searchsorted(TIMES, np.arange(0.0, TIMES[-1] + HELD, 1 / RATE) + 1e-6) - 1
    return h264((np.asarray(pairs[index]) for index in shown), pairs[0].size, RATE, crf=18)


def sheet(instruction: str, opening: Opening, predicted: Tensor) -> Image.Image:
    """Every frame at once, the predicted ones above."""
    return _captioned(instruction, list(map(list, zip(*_tiles(opening, predicted), strict=True))))


def _tiles(opening: Opening, predicted: Tensor) -> list[list[Image.Image]]:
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
