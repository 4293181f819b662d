"""Regions of the floor, seen from above."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Floats


@dataclass(frozen=True)
class Rect:
    """A rectangle centred on the origin."""

    half_x: float
    half_y: float

    def contains(self, points: ArrayLike) -> bool:
        """Whether every point is inside."""
        return bool(np.all(np.abs(np.asarray(points)[..., :2]) <= (self.half_x, self.half_y)))


@dataclass(frozen=True)
class Aisle:
    """The gap between two racks, from the work floor to the cross aisle behind them."""

    entry: tuple[float, float]
    end: tuple[float, float]
    width: float

    @property
    def length(self) -> float:
        return math.dist(self.entry, self.end)

    @property
    def direction(self) -> Floats:
        return np.subtract(self.end, self.entry) / self.length

    @property
    def yaw(self) -> float:
        return math.atan2(self.end[1] - self.entry[1], self.end[0] - self.entry[0])


@dataclass(frozen=True, eq=False)
class Circle:
    """A keep-out zone round a point."""

    center: ArrayLike
    radius: float

    def clearance(self, points: Floats) -> Floats:
        """How far outside each of (N, 2) points is; negative inside."""
        return np.linalg.norm(points - np.asarray(self.center)[:2], axis=1) - self.radius


@dataclass(frozen=True, eq=False)
class Corridor:
    """A keep-out zone round a polyline."""

    points: ArrayLike
    half_width: float

    def clearance(self, points: Floats) -> Floats:
        """How far outside each of (N, 2) points is; negative inside."""
        line = np.asarray(self.points, dtype=float)[:, :2]
        step_x, step_y = np.diff(line, axis=0, append=line[-1:]).T
        dx, dy = points[:, :1] - line[:, 0], points[:, 1:] - line[:, 1]
        share = np.clip((dx * step_x + dy * step_y) / np.maximum(step_x**2 + step_y**2, 1e-12), 0.0, 1.0)
        return np.sqrt(((dx - share * step_x) ** 2 + (dy - share * step_y) ** 2).min(axis=1)) - self.half_width


Zone = Circle | Corridor
