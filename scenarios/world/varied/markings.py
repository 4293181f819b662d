"""Paint and sunlight on the floor. All of it lies under the 4 mm of a task's own paint."""

import math

import numpy as np

from flyproof.scenarios.scene import Pattern, Shape
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.floor_plan import ORIGIN, StandingProp
from flyproof.scenarios.world.parts import Point, Row, about, pack, shade
from flyproof.scenarios.world.props import Prop
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.layout import WarehouseLayout, area_of
from flyproof.scenarios.world.varied.looks import Look

WALKWAYS: tuple[Rgb, ...] = ((0.3, 0.42, 0.34), (0.3, 0.38, 0.5), (0.5, 0.34, 0.3))
PALE: Rgb = (0.85, 0.85, 0.82)


def coat(center: Point, size: Point, color: Rgb, millimetres: float, pattern: Pattern, yaw: float = 0.0) -> Row:
    """A rectangle on the floor. Where two overlap, the thicker shows."""
    half = millimetres / 2000
    return Shape.BOX, pattern, False, 0, (*center, half), about(2, yaw), (size[0] / 2, size[1] / 2, half), color


def paint_floor(rng: np.random.Generator, look: Look, layout: WarehouseLayout) -> StandingProp:
    """Lines along the aisles, a walkway in the first cross aisle, and staging lanes before the doors."""
    rows, width = _sunlight(rng, look, layout) if look.sunny else [], rng.uniform(0.07, 0.13)
    for aisle in (*layout.cross_aisles, *(layout.aisles if rng.random() < 0.6 else ())):
        middle, beside = np.array(area_of(aisle).center), aisle.direction[::-1] * (aisle.width / 2 - 0.2)
        for side in (-1, 1):
            rows.append(coat(middle + side * beside, (aisle.length, width), look.lines, 2.5, Pattern.PLAIN, aisle.yaw))
    first, style = layout.cross_aisles[0], rng.random()
    if style < 0.35:
        walkway = choose(rng, (*WALKWAYS, shade(look.floor, 0.7)))
        rows.append(coat(area_of(first).center, (first.length, 1.1), walkway, 1.5, Pattern.FLOOR, first.yaw))
    elif style < 0.65:
        dashes = np.linspace(first.entry, first.end, round(first.length / 2))[1:-1]
        rows += [coat(at, (0.9, width), look.lines, 2.5, Pattern.PLAIN, first.yaw) for at in dashes]
    for door in layout.doors if rng.random() < 0.6 else ():
        for left in (-1.4, 1.4):
            at = np.add(door.before(4.0), (-left * math.sin(door.yaw), left * math.cos(door.yaw)))
            rows.append(coat(at, (3.2, width), PALE, 2.0, Pattern.WORN, door.yaw))
    return Prop("marking", pack(rows), math.hypot(*layout.size[:2]) / 2, 0.0), ORIGIN


def _sunlight(rng: np.random.Generator, look: Look, layout: WarehouseLayout) -> list[Row]:
    """A row of bright patches across the open floor, each of three panes."""
    floor, yaw = layout.open_floor[0], math.atan2(look.light.direction[1], look.light.direction[0])
    red, green, blue = shade(look.floor, 1.4)
    along = int(floor.size[1] > floor.size[0])
    spot, beside = np.array(floor.draw_point(rng, 2.5)), np.array([-math.sin(yaw), math.cos(yaw)])
    rows = []
    for place in np.arange(floor[along] + 2.5, floor[along + 2] - 2.4, 5.0):
        spot[along] = place
        for pane in (-0.75, 0.0, 0.75):
            rows.append(
                coat(spot + pane * beside, (3.2, 0.66), (red, 0.96 * green, 0.85 * blue), 1.0, Pattern.FLOOR, yaw)
            )
    return rows
