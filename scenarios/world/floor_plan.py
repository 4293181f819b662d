"""The plan of a hall, before anything is built.

Along x: cross aisle, racks, apron, work floor, apron, racks, cross aisle. Along y: a service strip by each long
wall, with the work floor between them. One strip is the loading dock and the other holds the conveyor.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from flyproof.scenarios.scene import Light
from flyproof.scenarios.world.props import Prop
from flyproof.scenarios.world.zones import Aisle, Rect

RACK_ROWS = 6
RACK_DEPTH = 1.1
BAY_LENGTH = 2.7
APRON = 2.0
CROSS_AISLE = 3.0
WALL_GAP = 0.35  # between a wall and the rack along it: room for the wall's columns


class StandingPlace(NamedTuple):
    """A place on the floor and a way to face."""

    x: float
    y: float
    yaw: float


ORIGIN = StandingPlace(0.0, 0.0, 0.0)
StandingProp = tuple[Prop, StandingPlace]


@dataclass(frozen=True)
class FloorPlan:
    """Where everything fixed goes."""

    size: tuple[float, float, float]
    work_floor: Rect
    rack_start: float  # |x| of the racks' inner ends
    bays: int
    rack_rows: tuple[float, ...]  # y of each rack's centre line
    aisles: tuple[Aisle, ...]
    wall_sites: tuple[StandingPlace, ...]  # bare wall with room for a door, facing into the hall
    dock_side: int  # the sign of y at the wall with the roller doors
    light: Light


def draw_floor_plan(rng: np.random.Generator) -> FloorPlan:
    """A hall of 44 to 48 m by 22 to 26 m, 6 to 8 m high."""
    floor = Rect(rng.uniform(9.0, 11.0), rng.uniform(8.0, 9.2))
    bays = 3
    start = floor.half_x + APRON
    end = start + bays * BAY_LENGTH
    half_x, half_y = end + CROSS_AISLE, floor.half_y + rng.uniform(3.2, 3.8)
    outermost = half_y - WALL_GAP - RACK_DEPTH / 2
    rows = tuple(np.linspace(-outermost, outermost, RACK_ROWS).tolist())
    aisles = tuple(
        Aisle((side * start, (low + high) / 2), (side * end, (low + high) / 2), high - low - RACK_DEPTH)
        for side in (1, -1)
        for low, high in pairwise(rows)
    )
    sites = tuple(
        StandingPlace(x * (floor.half_x - 0.5), y * (half_y - 0.12), -y * math.pi / 2) for x in (-1, 1) for y in (-1, 1)
    )
    size = (2 * half_x, 2 * half_y, rng.uniform(6.2, 8.0))
    return FloorPlan(size, floor, start, bays, rows, aisles, sites, int(rng.choice((-1, 1))), _draw_light(rng))


def _draw_light(rng: np.random.Generator) -> Light:
    bearing, lean = rng.uniform(0, math.tau), rng.uniform(0.3, 0.7)
    direction = (math.sin(lean) * math.cos(bearing), math.sin(lean) * math.sin(bearing), math.cos(lean))
    warmth = rng.uniform(-0.05, 0.09)
    color = (1.0 + min(warmth, 0.0), 1.0 - abs(warmth) / 3, 1.0 - max(warmth, 0.0))
    return Light(direction, color, key=rng.uniform(0.34, 0.5), ambient=rng.uniform(0.62, 0.8))
