"""Running the detector and the recogniser on a picture."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from flyproof.agents.vision.crops import (
    CELL,
    IMAGE_SIZE,
    MASK,
    SIDE,
    Depth,
    bearings,
    crop,
    framed,
    nearest_in_cells,
    rays_through,
    readable,
)
from flyproof.agents.vision.percept import PRINTED, Percept, Things
from flyproof.agents.weights import WEIGHTS, load_network
from flyproof.core.frames import Floats
from flyproof.scenarios.sensors import Intrinsics

SHIPPED = WEIGHTS / "vision.safetensors"
LEAST_HEAT = 0.17  # of a peak that is worth recognising
MOST_THINGS = 16
NOTHING = 0.6  # the probability that a crop shows no nameable thing, from which it is dropped
POOL = 4  # px of a sensor's depth image that make a cell
_MIDDLES = (np.indices((SIDE, SIDE)).reshape(2, -1).T[:, ::-1] + 0.5) * CELL
_NONE = Things(*(np.empty((0, *shape)) for shape in ((3,), (3,), (2,), (), (), (PRINTED.stop,))))


class Vision:
    def __init__(self, weights: Path = SHIPPED) -> None:
        self._network = load_network(weights, "vision")

    def look(self, pixels: NDArray[np.uint8], sensed: Depth | None, lens: Intrinsics, tilt: float) -> Percept:
        """Without a `sensed` depth image, distances are the detector's estimates."""
        image, level = Image.fromarray(pixels), np.array([pixels[::8, ::8].mean()], np.float32)
        attitude = np.array([[2 * lens.fx / IMAGE_SIZE, tilt]], np.float32)
        heat, found, estimated, paint, paint_at = self._network.run(
            "detect", image=np.asarray(image.reduce(2))[None], level=level, lens=attitude
        )
        peaks = np.flatnonzero(heat > LEAST_HEAT)
        peaks = peaks[np.argsort(-heat[peaks])[:MOST_THINGS]]
        middles, halves = _MIDDLES[peaks] + CELL * found[peaks, :2], found[peaks, 2:4] / 2
        boxes = framed(np.hstack([middles - halves, middles + halves]))
        depth = None if sensed is None else readable(sensed)
        things = self._recognise(image, level, boxes, found[peaks, 4], depth, lens, tilt) if len(peaks) else _NONE

        painted = np.flatnonzero(paint)
        spots = (_MIDDLES[painted] + CELL * paint_at[painted]).clip(0, IMAGE_SIZE - 1)
        ranges = estimated[painted] if depth is None else depth[spots[:, 1].astype(int), spots[:, 0].astype(int)]
        cells = estimated.reshape(SIDE, SIDE) if depth is None else _nearest(depth)
        shrunk = len(cells) / IMAGE_SIZE
        middle = (len(cells) - 1) / 2
        coarse = Intrinsics(len(cells), len(cells), lens.fx * shrunk, lens.fy * shrunk, middle, middle)
        return Percept(things, cells, rays_through(spots, lens) * ranges[:, None], paint[painted], coarse)

    def _recognise(
        self,
        image: Image.Image,
        level: NDArray[np.float32],
        boxes: Floats,
        ranges: Depth,
        depth: Depth | None,
        lens: Intrinsics,
        tilt: float,
    ) -> Things:
        if depth is None:
            depths = ranges[:, None].repeat(MASK, axis=1)
        else:
            depths = np.array([nearest_in_cells(depth, box) for box in boxes])
        crops = np.array([crop(image, box) for box in boxes])
        classes, middle, geometry = self._network.run(
            "recognise", crops=crops, level=level, bearings=bearings(boxes, lens, tilt), depths=depths
        )
        tops = rays_through((boxes[:, :2] + boxes[:, 2:]) / 2, lens) * middle[:, None] + geometry[:, :3]
        doubt = np.exp(geometry[:, 8]) + (0.07 * middle if depth is None else 0.0)
        pixels = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1))
        kept = classes[:, 0] < NOTHING
        columns = tops, geometry[:, 3:6], geometry[:, 6:8], doubt, pixels, classes
        return Things(*(column[kept].astype(float) for column in columns))


def _nearest(depth: Depth) -> Depth:
    rows = depth.reshape(-1, POOL, IMAGE_SIZE).min(1)
    return np.minimum.reduce([rows[:, at::POOL] for at in range(POOL)])
