"""The camera's motion in a video, by direct photometric alignment of each frame with the next.

Nothing here is learned. It is given pixels, the rig and the simulator's depth, and never the motion to expect.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from flyproof.agents.trajectory import TILT, YAW
from flyproof.core.frames import Floats
from flyproof.training.video_prediction.images import reduced
from flyproof.training.video_prediction.rig import Rig

NAME = "direct photometric alignment with the simulator's depth"
SIDES = (16, 32, 64)  # px, coarse to fine
TURNS = np.linspace(-0.6, 0.6, 13)  # rad between two frames, tried as first guesses
TILTS = np.linspace(-0.45, 0.45, 7)  # likewise
ITERATIONS = 8  # at most, at each size
DEPTHS = 0.1, 200.0  # m
STIFFNESS = np.array([4.0, 4.0, 4.0, 1.0, 4.0])  # per m^2 or rad^2 of a step: without evidence, the camera stays
LEAST_NOISE = 0.15  # grey levels
LEAST_MATCH = 0.5  # the correlation of two aligned frames' detail, below which they show no motion
LEAST_CONTRAST = 1.0  # grey levels along a frame's rows, about the least that a person sees
LEAST_OVERLAP = 0.3
DepthAt = Callable[[Floats, float, int], Floats]
"""The planar depth image from a state, at a time, with so many pixels a side."""


def recover_motion(video: NDArray[np.uint8], times: Floats, rig: Rig, depth_at: DepthAt) -> Floats:
    """(T, 5): the change of x, y, z, yaw and tilt at each frame of a video that begins at the start."""
    states, step = [rig.start], np.zeros(5)
    for time, (earlier, later) in zip(times, pairwise(map(_pyramid, video)), strict=False):
        state = states[-1]
        nearness = 1 / depth_at(state, time, SIDES[-1]).clip(*DEPTHS)
        pairs = [
            _Pair(rig, state, rig.points(1 / reduced(nearness, SIDES[-1] // side), state).T, one[:3], other)
            for side, one, other in zip(SIDES, earlier, later, strict=True)
        ]
        guesses = [np.array([0, 0, 0, turn, tilt]) for turn in TURNS for tilt in TILTS]
        step = min([np.zeros(5), step, *guesses], key=pairs[0].mismatch)
        for pair in pairs:
            step = pair.refined(step)
        if pairs[-1].match(step) < LEAST_MATCH or later[-1][:3].std(axis=2).mean() < LEAST_CONTRAST:
            step = np.zeros(5)
        states.append(state + step)
    return np.array(states) - rig.start


def _pyramid(frame: NDArray[np.uint8]) -> list[Floats]:
    """For each of `SIDES`, (9, side, side): the colours, and their slopes to the right and downwards."""
    levels, pixels = [], frame.astype(float)
    for side in SIDES[::-1]:
        pixels = reduced(pixels, len(pixels) // side)
        colors = ndimage.gaussian_filter(np.moveaxis(pixels, 2, 0), (0, 0.7, 0.7), mode="nearest")
        down, right = np.gradient(colors, axis=(1, 2))
        levels.append(np.concatenate([colors, right, down]))
    return levels[::-1]


class _Pair(NamedTuple):
    """Two frames at one size. A step is the change of state between them."""

    rig: Rig
    state: Floats  # of the earlier
    points: Floats  # (3, N): what its pixels show, in the start frame
    earlier: Floats  # (3, side, side)
    later: Floats  # (9, side, side)

    def mismatch(self, step: Floats) -> float:
        kept, _, found = self._warped(step)
        if kept.mean() < LEAST_OVERLAP:
            return np.inf
        return float(np.abs(found[:3] - self.earlier.reshape(3, -1)[:, kept]).mean())

    def match(self, step: Floats) -> float:
        """The correlation of their slopes, which unrelated pictures of one hall do not share as they do its colours."""
        kept, _, found = self._warped(step)
        if kept.mean() < LEAST_OVERLAP:
            return 0.0
        side = self.earlier.shape[1]
        warped = np.full((3, side * side), np.nan)
        warped[:, kept] = found[:3]
        one, other = (np.diff(each.reshape(3, side, side), axis=2).ravel() for each in (self.earlier, warped))
        one, other = one[np.isfinite(other)], other[np.isfinite(other)]
        return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))

    def refined(self, step: Floats) -> Floats:
        """Gauss-Newton, with Cauchy weights against occlusions and whatever moves by itself."""
        focal = self.rig.focal * self.earlier.shape[1]
        for _ in range(ITERATIONS):
            kept, (x, y, z), found = self._warped(step)
            if kept.mean() < LEAST_OVERLAP:
                break
            error = found[:3] - self.earlier.reshape(3, -1)[:, kept]
            squares = (error**2).mean(0)
            weights = 1 / (4 * np.median(squares) + LEAST_NOISE**2 + squares)
            moves = self._moves(self.state + step, x, y, z)
            right, down = (moves[0] - x / z * moves[2]) * (focal / z), (moves[1] - y / z * moves[2]) * (focal / z)
            slopes = right[:, None] * found[3:6] + down[:, None] * found[6:]
            weighted = (slopes * weights).reshape(5, -1)
            normal = weighted @ slopes.reshape(5, -1).T + np.diag(STIFFNESS)
            change = np.linalg.solve(normal, weighted @ error.ravel() + STIFFNESS * step)
            step = step - change
            if np.abs(change @ right).mean() + np.abs(change @ down).mean() < 0.02:  # px
                break
        return step

    def _moves(self, state: Floats, x: Floats, y: Floats, z: Floats) -> Floats:
        """(3, 5, N): how points in the optical frame move with each part of the state."""
        position, rotation = self.rig.pose(state)
        moves = np.zeros((3, 5, len(z)))
        moves[:, :3] = -rotation.T[..., None]
        from_body = np.array([x, y, z]) + (rotation.T @ (position - state[:3]))[:, None]
        moves[:, YAW] = rotation.T @ np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 0]]) @ rotation @ from_body
        moves[1, TILT], moves[2, TILT] = z, -y
        return moves

    def _warped(self, step: Floats) -> tuple[NDArray[np.bool_], Floats, Floats]:
        """Which points the later frame shows, where they are in its optical frame, and what it holds there."""
        side = self.earlier.shape[1]
        position, rotation = self.rig.pose(self.state + step)
        local = rotation.T @ (self.points - position[:, None])
        places = local[:2] * (self.rig.focal * side / local[2].clip(min=1e-6)) + (side - 1) / 2
        kept = (local[2] > DEPTHS[0] / 2) & ((places > -1e-6) & (places < side - 1 + 1e-6)).all(0)
        places = places.compress(kept, axis=1)
        whole = places.astype(int).clip(0, side - 2)
        (right, down), at, table = places - whole, whole[1] * side + whole[0], self.later.reshape(9, -1)
        upper = table.take(at, 1) * (1 - right) + table.take(at + 1, 1) * right
        lower = table.take(at + side, 1) * (1 - right) + table.take(at + side + 1, 1) * right
        return kept, local.compress(kept, axis=1), upper + (lower - upper) * down
