"""Images with depth as surfaces that can be seen from elsewhere. Nearness is 1 / planar depth."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from flyproof.core.frames import Floats
from flyproof.training.video_prediction.images import filled, reduced
from flyproof.training.video_prediction.rasterising import rasterise
from flyproof.training.video_prediction.rig import Rig

EDGE = 0.05  # the share by which nearness must jump between pixels for a surface to end there
LEAST_EDGE = 0.008  # 1/m; a smaller jump opens a gap of only a pixel or two, which is better stretched over
WIDEST = 0.45  # of the picture's width; anything wider counts as background


class Layer(NamedTuple):
    colors: Floats  # (N, N, 3), 0 to 255
    nearness: Floats  # (N, N)
    corners: Floats  # (N, N, 4): the nearness at each pixel's corners, row by row
    state: Floats  # from which it was seen

    def seen_from(self, state: Floats, rig: Rig, side: int) -> Floats:
        """(side, side, 5): colour, 1 where there is any, and how far inside the image that lies, in widths."""
        (origin, axes), (position, rotation) = rig.pose(self.state), rig.pose(state)
        rays = axes @ np.linalg.inv(rig.lens(len(self.colors)).matrix)
        transfer = rig.lens(side).matrix @ rotation.T @ np.column_stack([rays, origin - position])
        picture: Floats = rasterise(self.colors, self.nearness, self.corners, transfer, side)
        return picture


def sheet_layer(colors: Floats, nearness: Floats, state: Floats) -> Layer:
    """One unbroken surface, which stretches and never tears."""
    shared = np.mean(_around(np.pad(nearness, 1, "edge")), axis=0)
    return Layer(np.ascontiguousarray(colors), nearness, np.stack(_around(shared), axis=-1), state)


def photo_layers(colors: Floats, nearness: Floats, state: Floats) -> tuple[Layer, Layer]:
    """A photograph cut apart at its depth edges, and a backdrop that continues the background behind its objects."""
    # The camera does not roll, so a floor is equally near all along a row, and only objects are opened away.
    background = ndimage.grey_opening(nearness, size=(1, int(WIDEST * len(nearness)) | 1))
    objects = nearness > background + _tolerance(background) / 2
    # Anti-aliasing leaves an object's colour in the pixels around it, which would stay behind as its outline.
    covered = ndimage.maximum_filter(objects, 3)
    # An object's foot is as near as the floor, so more is left out of the backdrop than is known to be object.
    behind = filled(colors, np.where(ndimage.maximum_filter(objects, (9, 5)), 0.0, 1.0))
    fringe = covered & ~objects & (ndimage.maximum_filter(nearness, 3) > nearness + 4 * LEAST_EDGE)
    photo = Layer(np.where(fringe[..., None], behind, colors), nearness, _torn_corners(nearness), state)
    return photo, sheet_layer(reduced(behind, 2), reduced(background, 2), state)


def _tolerance(nearness: Floats) -> Floats:
    return np.maximum(EDGE * nearness, LEAST_EDGE)


def _torn_corners(nearness: Floats) -> Floats:
    """Each pixel's plane is extended to its corners, and joined there to those neighbours' planes that it meets."""
    down, right = (_slope(nearness, axis) / 2 for axis in range(2))
    own = [nearness + y * down + x * right for y in (-1, 1) for x in (-1, 1)]
    meeting = np.array([_around(np.pad(each, 1, constant_values=-1.0))[3 - at] for at, each in enumerate(own)])
    corners = []
    for mine, others in zip(own, _around(meeting), strict=True):
        joined = np.abs(others - mine) < _tolerance(mine)
        corners.append((others * joined).sum(0) / joined.sum(0))
    return np.stack(corners, axis=-1).clip(min=nearness.min() / 2)


def _slope(nearness: Floats, axis: int) -> Floats:
    """The gentler of the steps to either side, since the other may be an edge."""
    steps = np.diff(nearness, axis=axis)
    steps = np.moveaxis(steps, axis, 0)
    before, after = np.concatenate([steps[1:2], steps]), np.concatenate([steps, steps[-2:-1]])
    return np.moveaxis(np.median([before, after, np.zeros_like(after)], axis=0), 0, axis)


def _around(grid: Floats) -> list[Floats]:
    """The four values around each inner crossing of the last two axes, row by row."""
    return [grid[..., :-1, :-1], grid[..., :-1, 1:], grid[..., 1:, :-1], grid[..., 1:, 1:]]
