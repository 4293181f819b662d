"""The video that a person watches, from the first observation and the world model's outputs alone."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from flyproof.agents.diffwam.frames import SIDE, SLOT_TIMES
from flyproof.agents.trajectory import Trajectory, Z
from flyproof.agents.vision.crops import FARTHEST
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation
from flyproof.training.video_prediction.images import enlarged, filled, reduced
from flyproof.training.video_prediction.layers import Layer, photo_layers, sheet_layer
from flyproof.training.video_prediction.rig import Rig

SIZE = 128  # px, of the video
PAINT = 64  # px at which painted layers are drawn
FEATHER = 0.04  # of the picture's width, over which one layer fades into the next
SKY = 200.0  # m, for a pixel that shows nothing
STANDING = 0.05  # m from a landed vehicle's middle to its surface
FOOTPRINT = 0.2  # m around a vehicle, within which a surface bears it
Video = NDArray[np.uint8]
"""(T, SIZE, SIZE, 3), RGB."""


class Prediction(NamedTuple):
    """What the graph `imagine` gives for one observation, at `SLOT_TIMES`."""

    frames: Floats  # (SLOTS, SIDE, SIDE, 4), as `small_frame` scales them
    camera: Floats  # (SLOTS, 5): the change of x, y, z, yaw and tilt


def compose(first: Observation, prediction: Prediction, times: Floats) -> Video:
    """The frames at `times`, in seconds. Between the model's own frames the camera moves evenly."""
    assert first.image is not None
    assert first.depth is not None
    rig, colors, nearness = Rig.of(first), first.image.astype(float), _nearness(first.depth)
    photo, backdrop = photo_layers(colors, nearness, rig.start)
    states = _kept_above(rig.points(1 / nearness, rig.start), rig.start + np.vstack([np.zeros(5), prediction.camera]))
    soft = [backdrop]
    for painted, state in zip(prediction.frames, states[1:], strict=True):
        soft.append(_painted_layer(painted, colors.mean(), state, _stacked(soft, state, rig)))
    frames = []
    for state in Trajectory(np.r_[0.0, SLOT_TIMES], states).at(times):
        under = _stacked(soft, state, rig)
        under = enlarged(filled(_straight(under), under[..., 3]), SIZE // PAINT)
        over = reduced(photo.seen_from(state, rig, 2 * SIZE), 2)
        # The photograph fades only near its own border, and only where that border has come into view.
        inside = enlarged(_fade(backdrop.seen_from(state, rig, PAINT)[..., 3]), SIZE // PAINT)
        over *= np.maximum(inside, (over[..., 4] / FEATHER).clip(0, 1))[..., None]
        frames.append(over[..., :3] + (1 - over[..., 3:4]) * under)
    return np.array(frames).round().clip(0, 255).astype(np.uint8)


def _nearness(depth: NDArray[np.float32]) -> Floats:
    """A hole in the sensor's image takes the nearest reading."""
    holes = ~(depth > 0)
    if holes.all():
        return np.full(depth.shape, 1 / FARTHEST)
    if holes.any():
        depth = depth[tuple(ndimage.distance_transform_edt(holes, return_distances=False, return_indices=True))]
    return 1 / depth.astype(float).clip(max=SKY)


def _kept_above(points: Floats, states: Floats) -> Floats:
    """The model is taught to land through a surface. The video stops on it, if the first frame shows it."""
    lowest = np.quantile(points[:, Z], 0.02)
    is_floor = np.mean(np.abs(points[:, Z] - lowest) < STANDING) > 0.1
    states = states.copy()
    for before, state in pairwise(states):
        beneath = (np.abs(points[:, :2] - state[:2]).max(1) < FOOTPRINT) & (points[:, Z] < before[Z])
        surface = points[beneath, Z].max(initial=lowest if is_floor else -np.inf)
        state[Z] = max(state[Z], min(surface + STANDING, before[Z]))
    return states


def _painted_layer(painted: Floats, brightness: float, state: Floats, shown: Floats) -> Layer:
    """`small_frame` undone, and tinted to meet what earlier layers have `shown` from there without a seam."""
    colors = (painted[..., :3] + 3) * (brightness + 4) / 3
    known = reduced(shown, PAINT // SIDE)
    colors = colors + filled(_straight(known) - colors, known[..., 3] ** 4)
    depth = np.exp((painted[..., 3] + 1.5).clip(np.log(0.05), np.log(FARTHEST)))
    return sheet_layer(enlarged(colors, 2), enlarged(1 / depth, 2), state)


def _stacked(layers: list[Layer], state: Floats, rig: Rig) -> Floats:
    """(PAINT, PAINT, 4), colour multiplied by opacity. The earliest layer wins, so that what was shown stays."""
    picture = np.zeros((PAINT, PAINT, 4))
    for layer in layers:
        drawn = layer.seen_from(state, rig, PAINT)[..., :4]
        picture += drawn * (_fade(drawn[..., 3]) * (1 - picture[..., 3]))[..., None]
        if picture[..., 3].min() > 0.999:
            break
    return picture


def _fade(covered: Floats) -> Floats:
    """From 0 where a layer ends to 1 well inside it. The picture's own border is no end."""
    near = ndimage.uniform_filter(covered, 2 * round(FEATHER * len(covered)) + 1, mode="nearest")
    return (2 * near - 1).clip(0, 1)


def _straight(picture: Floats) -> Floats:
    """The colours of a picture in which they are multiplied by opacity."""
    return picture[..., :3] / picture[..., 3:].clip(min=1e-9)
