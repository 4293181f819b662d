"""What is near the vehicle, remembered as points in the odometry frame after it leaves the picture."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.vision.crops import FARTHEST, rays_through
from flyproof.agents.vision.percept import Percept
from flyproof.core.frames import Floats
from flyproof.envs.observation import Odometry
from flyproof.scenarios.sensors import Intrinsics

SECTORS = 48  # of a range scan, counter-clockwise from straight behind
LAYER, LAYERS = 0.3, 14  # m, and how many of them are kept, half above the vehicle
BANDS = (0, 4, 6, 8, 10)  # the first layer of each of a scan's bands; the middle one is 0.3 m either side
REACH = 16.0  # m; a sector with nothing nearer reads as this
FLAT = 0.2  # m above the floor, below which nothing is in the way
PAINT_SIDE, PAINT_CELL, PAINT_BEHIND = 14, 0.6, 3.5  # cells a side, m, and cells behind the vehicle


class Surroundings:
    def __init__(self) -> None:
        self.floor = -1.5  # its z
        self._floor_weight = 0.0
        self._points = np.empty((0, 3), np.float32)
        self._paint: dict[tuple[int, int], tuple[float, float, int]] = {}

    def update(self, percept: Percept, odometry: Odometry) -> NDArray[np.float32]:
        """Take in a picture, and give the range scan (SECTORS, bands): the level distance to the nearest point."""
        camera, rotation = odometry.camera_position, odometry.camera_rotation
        depth = percept.depth.ravel()
        fresh = (_rays(percept.lens) * depth[:, None]) @ rotation.T.astype(np.float32) + camera.astype(np.float32)
        self._find_floor(fresh[::7, 2][depth[::7] < 6.0], float(odometry.position[2]))
        # The nearest in a cell of floor lies below the cell's middle, which lifts it a little.
        fresh = fresh[(depth < FARTHEST) & (fresh[:, 2] > self.floor + FLAT + depth / percept.lens.fx)]
        gone = seen_through(percept, (self._points - camera) @ rotation, 0.3)
        points = np.concatenate([self._points[~gone], fresh])
        spots = percept.paint @ rotation.T + camera
        for (x, y, z), color in zip(spots.tolist(), percept.paint_colors.tolist(), strict=True):
            if abs(z - self.floor) < 0.3:
                self._paint[round(x / 0.25), round(y / 0.25)] = x, y, color

        x, y, z = (points - odometry.position.astype(np.float32)).T
        layer = np.floor(z / LAYER + LAYERS / 2).astype(np.intp)
        ranges = np.sqrt(x * x + y * y)
        near = np.flatnonzero((layer >= 0) & (layer < LAYERS) & (ranges < REACH))
        turns = (np.arctan2(y[near], x[near]) - (odometry.yaw + math.pi) % math.tau) / math.tau + 2
        bins, ranges = (turns * 2 * SECTORS).astype(np.intp) % (2 * SECTORS) * LAYERS + layer[near], ranges[near]
        scan = np.full(2 * SECTORS * LAYERS, REACH, np.float32)
        np.minimum.at(scan, bins, ranges)
        self._points = points[near[ranges == scan[bins]]]
        return np.minimum.reduceat(scan.reshape(SECTORS, 2, LAYERS).min(1), BANDS, axis=1)

    def _find_floor(self, heights: NDArray[np.float32], own: float) -> None:
        """The lowest level surface that is near, averaged over the pictures that show much of it."""
        if len(heights := heights[heights < own]) < 10:
            return
        lowest = float(np.partition(heights, len(heights) // 10)[len(heights) // 10])
        if lowest < self.floor - 0.3:
            self._floor_weight = 0.0
        if not self._floor_weight or lowest < self.floor + 0.2:
            self._floor_weight = min(self._floor_weight + 1, 8.0)
            self.floor += (lowest - self.floor) / self._floor_weight

    def paint(self, color: int, odometry: Odometry) -> Floats:
        """(PAINT_SIDE, PAINT_SIDE), forward and left of the vehicle: how much lane of that colour; 0 is any."""
        spots = np.array([complex(x, y) for x, y, own in self._paint.values() if color in (0, own)], dtype=complex)
        cells = (spots - complex(*odometry.position[:2])) * np.exp(-1j * odometry.yaw) / PAINT_CELL
        axis = np.arange(PAINT_SIDE)[:, None]
        along = (1 - np.abs(cells.real + PAINT_BEHIND - axis)).clip(min=0)
        across = (1 - np.abs(cells.imag + (PAINT_SIDE - 1) / 2 - axis)).clip(min=0)
        return np.tanh(along @ across.T / 1.5)


def seen_through(percept: Percept, points: Floats, margin: float | Floats) -> NDArray[np.bool_]:
    """Which of these points of the optical frame are in the picture, with nothing nearer than `margin` behind them."""
    lens, ahead = percept.lens, np.maximum(points[:, 2], 1e-3)
    column, row = (points[:, :2] / ahead[:, None] * lens.fx + lens.width / 2).T
    inside = (ahead > 0.2) & (np.minimum(column, row) >= 0) & (np.maximum(column, row) < lens.width)
    there = percept.depth[(row * inside).astype(np.intp), (column * inside).astype(np.intp)]
    return inside & (there > ahead + margin)


@functools.lru_cache(maxsize=64)
def _rays(lens: Intrinsics) -> NDArray[np.float32]:
    middles = np.indices((lens.height, lens.width)).reshape(2, -1).T[:, ::-1] + 0.5
    return rays_through(middles.astype(float), lens).astype(np.float32)
