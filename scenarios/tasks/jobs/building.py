"""A building as jobs see it, whether generated or a site: its aisles, and quick questions about its solid parts."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import bounds
from flyproof.scenarios.planning.airspace import Box
from flyproof.scenarios.scene import Parts, Scene
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.racking import SiteBuilder
from flyproof.scenarios.world import Aisle, Area, Warehouse, WarehouseLayout, area_of

UNDERFOOT = 0.1  # m; what is lower is floor, to a vehicle and to a prop


def in_aisle(aisle: Aisle, points: ArrayLike) -> np.ndarray:
    """Points (..., 2 or 3) as complex numbers: metres along the aisle from its entry + i metres to the left."""
    at = np.asarray(points, dtype=float)
    return (at[..., 0] + 1j * at[..., 1] - complex(*aisle.entry)) / complex(*aisle.direction)


def on_aisle(aisle: Aisle, along: float, left: float = 0.0) -> tuple[float, float]:
    """The world x and y of a place in an aisle's frame."""
    place = complex(*aisle.entry) + complex(along, left) * complex(*aisle.direction)
    return place.real, place.imag


def standing(parts: Parts) -> Parts:
    """The solid parts that rise above the floor."""
    solid = parts[parts["solid"]]
    return solid[bounds(solid)[1][:, 2] > UNDERFOOT]


@dataclass(eq=False)
class Building:
    """What stays the same through all the attempts at one episode."""

    builder: Warehouse | SiteBuilder
    site: FixedSite | None = None
    scene: Scene = field(init=False)

    def __post_init__(self) -> None:
        self.scene = self.builder.build()
        self._solid = standing(self.scene.parts)
        self._low, self._high = bounds(self._solid)

    @property
    def layout(self) -> WarehouseLayout:
        return self.builder.layout

    @cached_property
    def floor(self) -> Box:
        if self.site:
            return self.site.floor.x, self.site.floor.y
        x, y, _ = self.layout.size
        return (-x / 2, x / 2), (-y / 2, y / 2)

    @cached_property
    def areas(self) -> list[Area]:
        """The floor on which things may stand. Of a site only its bounds are known."""
        if self.site:
            (west, east), (south, north) = self.floor
            return [Area(west, south, east, north)]
        return [*self.layout.open_floor, *map(area_of, (*self.layout.cross_aisles, *self.layout.aisles))]

    def in_areas(self, points: Floats) -> np.ndarray:
        """Which of (..., 2) points are on that floor."""
        x, y, (west, south, east, north) = points[..., :1], points[..., 1:2], np.array(self.areas).T
        return ((x >= west - 1e-6) & (x <= east + 1e-6) & (y >= south - 1e-6) & (y <= north + 1e-6)).any(axis=-1)

    def on_floor(self, points: ArrayLike, margin: float) -> np.ndarray:
        """Which of (..., 2) points have that floor all round them, to this distance."""
        rim = margin * np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])
        return np.asarray(self.in_areas(np.asarray(points, dtype=float)[..., None, :2] + rim).all(axis=-1))

    def near(self, points: Floats, reach: float) -> Parts:
        """The solid parts within `reach` of the box that holds these points (N, 3), and perhaps a few more."""
        low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
        return self._solid[((self._high >= low) & (self._low <= high)).all(axis=1)]

    @cached_property
    def span(self) -> float:
        """Its diagonal."""
        return math.hypot(*(high - low for low, high in self.floor))
