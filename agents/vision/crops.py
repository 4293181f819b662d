"""Cutting a thing out of a picture. A box is left, top, right and bottom, in pixels from the picture's corner."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from flyproof.core.frames import Floats
from flyproof.scenarios.sensors import Intrinsics

IMAGE_SIZE = 256
SIDE = 32  # cells along each side of the detector's maps
CELL = IMAGE_SIZE // SIDE  # px
CROP = (32, 48)  # px across and down
CROP_CELLS = (8, 12)  # likewise, of a crop's mask and depths
MASK = CROP_CELLS[0] * CROP_CELLS[1]  # cells in all
FARTHEST = 30.0  # m; any depth beyond it, or missing, reads as this
Depth = NDArray[np.float32]


def framed(boxes: Floats) -> Floats:
    """(N, 4): with some of their surroundings, and inside the picture."""
    middle = ((boxes[:, :2] + boxes[:, 2:]) / 2).clip(0, IMAGE_SIZE)
    half = 0.58 * (boxes[:, 2:] - boxes[:, :2]) + 2.5
    return np.hstack([middle - half, middle + half]).clip(0, IMAGE_SIZE)


def crop(image: Image.Image, box: Floats) -> NDArray[np.uint8]:
    """(48, 32, 3), whatever the box's shape."""
    left, top, right, bottom = box.tolist()
    return np.asarray(image.resize(CROP, Image.Resampling.BILINEAR, (left, top, right, bottom)))


def nearest_in_cells(depth: Depth, box: Floats) -> Depth:
    """(96,): the least depth in each cell of a crop, so that a thin thing is not lost against what is behind it."""
    left, top, right, bottom = np.rint(box).astype(int).tolist()
    inside = depth[top:bottom, left:right]
    rows, columns = (
        np.arange(count) * side // count for count, side in zip(CROP_CELLS[::-1], inside.shape, strict=True)
    )
    return np.minimum.reduceat(np.minimum.reduceat(inside, rows, axis=0), columns, axis=1).ravel()


def readable(depth: Depth) -> Depth:
    """A sensor's image, with its holes and its empty sky far away."""
    return np.where((depth > 0) & (depth < FARTHEST), depth, np.float32(FARTHEST))


def rays_through(pixels: Floats, lens: Intrinsics) -> Floats:
    """(N, 3) in the optical frame, to unit depth, through points (N, 2) measured from the picture's corner."""
    rays = np.ones((len(pixels), 3))
    rays[:, :2] = (pixels - (lens.cx + 0.5, lens.cy + 0.5)) / (lens.fx, lens.fy)
    return rays


def bearings(boxes: Floats, lens: Intrinsics, tilt: float) -> NDArray[np.float32]:
    """(N, 10): where each framed box lies in the view, how large it looks, and which edges of the picture cut it."""
    rays = rays_through((boxes[:, :2] + boxes[:, 2:]) / 2, lens)
    sizes = np.log((boxes[:, 2:] - boxes[:, :2]) / (lens.fx, lens.fy)) / 2 + 0.7
    cut = (boxes <= 0) | (boxes >= IMAGE_SIZE)
    attitude = np.tile([np.sin(tilt), np.log(2 * lens.fx / IMAGE_SIZE)], (len(boxes), 1))
    return np.hstack([rays[:, :2], sizes, cut, attitude], dtype=np.float32)
