"""Things that only ever stand in the background. Each stands on the origin and faces +x."""

from functools import cache

import numpy as np

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.floor_plan import FloorPlan
from flyproof.scenarios.world.models import CORNERS, SIDES
from flyproof.scenarios.world.parts import (
    CARDBOARD,
    DARK_STEEL,
    RUBBER,
    SAFETY_YELLOW,
    TIMBER,
    Row,
    block,
    box,
    pack,
    paint,
    shade,
)
from flyproof.scenarios.world.props import Prop, assemble

VARIANTS = 8  # of each sort of pile; few enough to keep them all once built
SHUTTERS: tuple[Rgb, ...] = ((0.62, 0.65, 0.68), (0.3, 0.4, 0.52), (0.75, 0.74, 0.7))
MACHINE_BLUE: Rgb = (0.2, 0.33, 0.45)
CONVEYOR_LENGTH = 4.4


@cache
def roller_door(variant: int) -> Prop:
    """With its back to the wall."""
    rows = [
        block((0, 0, 0), (0.1, 3.0, 3.4), SHUTTERS[variant % len(SHUTTERS)], Pattern.SHUTTER),
        block((0.08, 0, 3.4), (0.36, 3.4, 0.4), DARK_STEEL, Pattern.METAL),
        box((0.05, 0, 1.9), (0.02, 2.2, 0.25), (0.75, 0.85, 0.92), Pattern.LAMP),
        *(block((0.02, 1.6 * side, 0), (0.22, 0.2, 3.4), SAFETY_YELLOW, Pattern.HAZARD) for side in SIDES),
        paint((0.9, 0, 0), (1.4, 3.0), DARK_STEEL, Pattern.METAL),
    ]
    return assemble("roller_door", rows)


@cache
def conveyor(variant: int) -> Prop:
    """One section, running along y, with parcels on its belt."""
    rng = np.random.default_rng(variant)
    rows = [block((0, 0, 0.68), (0.76, CONVEYOR_LENGTH - 0.02, 0.12), RUBBER, Pattern.SHUTTER)]
    rows += [block((0.41 * side, 0, 0.64), (0.06, CONVEYOR_LENGTH, 0.2), MACHINE_BLUE, Pattern.METAL) for side in SIDES]
    rows += [block((0.4 * x, 1.7 * y, 0), (0.07, 0.09, 0.64), DARK_STEEL) for x, y in CORNERS]
    for y in (-1.5, 0.0, 1.5):
        size, color = rng.uniform((0.35, 0.4, 0.25), (0.55, 0.7, 0.5)), shade(CARDBOARD, rng.uniform(0.85, 1.1))
        rows.append(block((0, y + rng.uniform(-0.3, 0.3), 0.8), size, color, Pattern.CARDBOARD, rng.uniform(-0.2, 0.2)))
    return assemble("conveyor", rows)


@cache
def cartons(variant: int) -> Prop:
    """A wooden pallet with uneven piles of cartons."""
    rng = np.random.default_rng(variant)
    rows = _wooden_pallet(0.0, 0.0)
    for x, y in CORNERS:
        z = 0.14
        for _ in range(rng.integers(1, 3)):
            size, color = rng.uniform((0.48, 0.4, 0.38), (0.56, 0.47, 0.55)), shade(CARDBOARD, rng.uniform(0.85, 1.12))
            rows.append(block((0.29 * x, 0.245 * y, z), size, color, Pattern.CARDBOARD))
            z += size[2]
    return assemble("cartons", rows)


@cache
def pallet_stack(variant: int) -> Prop:
    """Empty wooden pallets."""
    rng = np.random.default_rng(variant)
    layers = [_wooden_pallet(0.14 * layer, rng.uniform(-0.08, 0.08)) for layer in range(3 + variant % 3)]
    return assemble("pallet_stack", [row for layer in layers for row in layer])


def _wooden_pallet(z: float, yaw: float) -> list[Row]:
    return [
        block((0, 0, z), (1.1, 0.9, 0.09), shade(TIMBER, 0.45), Pattern.WOOD, yaw),
        block((0, 0, z + 0.09), (1.2, 1.0, 0.05), TIMBER, Pattern.WOOD, yaw),
    ]


def roof_pillar(height: float) -> Prop:
    """A concrete pillar up to the roof, with a striped guard."""
    shaft = block((0, 0, 0), (0.45, 0.45, height), (0.66, 0.66, 0.64), Pattern.CONCRETE)
    guard = block((0, 0, 0), (0.52, 0.52, 1.1), SAFETY_YELLOW, Pattern.HAZARD)
    return Prop("pillar", pack([shaft, guard]), 0.37, height)


def floor_markings(rng: np.random.Generator, layout: FloorPlan) -> Prop:
    """Lines round the work floor and along the aisles, staging bays by the dock, and a crossing."""
    half_x, half_y = layout.work_floor.half_x, layout.work_floor.half_y
    color, pale = shade(SAFETY_YELLOW, rng.uniform(0.85, 1.0)), (0.8, 0.8, 0.78)
    rows = []
    for side in SIDES:
        rows += [paint((0, side * y, 0), (2 * half_x, 0.12), color) for y in (half_y, half_y + 1.0)]
        rows.append(paint((side * (half_x + 0.06), 0, 0), (0.12, 2 * half_y + 2.12), color))
    for aisle in layout.aisles:
        x, y = (aisle.entry[0] + aisle.end[0]) / 2, aisle.entry[1]
        rows += [paint((x, y + side * (aisle.width / 2 - 0.2), 0), (aisle.length, 0.1), color) for side in SIDES]
    bays_y, first = layout.dock_side * (half_y - 1.36), rng.uniform(-half_x + 1, half_x - 8)
    rows += [paint((first + 1.7 * bay, bays_y, 0), (0.08, 2.6), pale) for bay in range(5)]
    crossing_x, crossing_y = rng.choice(SIDES) * (half_x + 1.05), rng.uniform(-4, 1)
    rows += [paint((crossing_x, crossing_y + 0.7 * stripe, 0), (1.4, 0.35), pale) for stripe in range(5)]
    return Prop("marking", pack(rows), float(np.hypot(*layout.size[:2])) / 2, 0.0)
