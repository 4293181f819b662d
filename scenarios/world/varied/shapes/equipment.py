"""Forklifts, trolleys, ladders and tools."""

from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.models import CORNERS, METAL, SIDES, forklift
from flyproof.scenarios.world.parts import (
    DARK_STEEL,
    RUBBER,
    STEEL,
    TIMBER,
    Row,
    ball,
    bar,
    block,
    box,
    limb,
    rod,
    shade,
)

BRISTLE: Rgb = (0.6, 0.52, 0.34)


def gas_forklift(color: Rgb) -> list[Row]:
    """With half doors, and a gas bottle on its counterweight."""
    doors = [block((-0.15, 0.48 * side, 0.8), (1.1, 0.04, 0.5), color, METAL) for side in SIDES]
    bottle = limb((-1.05, -0.28, 1.26), (-1.05, 0.28, 1.26), 0.16, STEEL, METAL)
    return [*forklift(color), *doors, bottle, block((-0.6, 0.3, 2.08), (0.1, 0.1, 0.1), (0.95, 0.6, 0.15))]


def reach_truck(color: Rgb) -> list[Row]:
    """Short and upright, on two legs that lie beside its forks."""
    rows = [
        block((-0.55, 0, 0.08), (0.95, 1.12, 0.85), color, METAL),
        block((-0.55, -0.28, 0.93), (0.95, 0.56, 0.36), color, METAL),
        block((-0.6, 0.3, 0.93), (0.45, 0.1, 0.5), RUBBER),
        block((-0.55, 0, 2.1), (1.0, 1.1, 0.08), color, METAL),
        box((0.08, 0, 2.3), (0.12, 0.66, 0.1), DARK_STEEL),
        box((0.18, 0, 0.5), (0.05, 0.75, 0.5), DARK_STEEL),
        rod((-0.7, -0.1, 0.12), (-0.7, 0.1, 0.12), 0.12, RUBBER),
    ]
    for side in SIDES:
        rows += [
            block((0.35, 0.47 * side, 0.06), (0.9, 0.18, 0.26), color, METAL),
            rod((0.7, 0.4 * side, 0.14), (0.7, 0.57 * side, 0.14), 0.14, RUBBER),
            block((0.06, 0.28 * side, 0.1), (0.16, 0.1, 2.2), DARK_STEEL, METAL),
            block((0.65, 0.22 * side, 0.2), (0.95, 0.11, 0.04), DARK_STEEL, METAL),
            block((-0.14, 0.5 * side, 0.93), (0.09, 0.09, 1.17), color, METAL),
            block((-0.96, 0.5 * side, 0.93), (0.07, 0.07, 1.17), RUBBER),
        ]
    return rows


def _castors(x: float, y: float) -> list[Row]:
    return [ball((x * i, y * j, 0.06), 0.06, RUBBER) for i, j in CORNERS]


def shelved_trolley(color: Rgb) -> list[Row]:
    trays = [block((0, 0, z), (0.9, 0.55, 0.08), color, METAL) for z in (0.12, 0.48, 0.84)]
    posts = [block((0.43 * x, 0.255 * y, 0.12), (0.035, 0.035, 0.8), color) for x, y in CORNERS]
    return [*trays, *posts, box((-0.5, 0, 0.93), (0.12, 0.5, 0.03), STEEL), *_castors(0.38, 0.21)]


def two_ended_trolley(color: Rgb) -> list[Row]:
    ends = [block((0.66 * side, 0, 0.22), (0.04, 0.6, 0.62), color, METAL) for side in SIDES]
    handles = [block((0.66 * side, 0.28 * y, 0.84), (0.03, 0.03, 0.25), STEEL) for side, y in CORNERS]
    handles += [box((0.66 * side, 0, 1.09), (0.035, 0.6, 0.035), STEEL) for side in SIDES]
    return [block((0, 0, 0.12), (1.36, 0.62, 0.1), color, METAL), *ends, *handles, *_castors(0.55, 0.24)]


def roll_cage(color: Rgb) -> list[Row]:
    rows = [block((0, 0, 0.12), (0.8, 0.7, 0.08), color), *_castors(0.33, 0.28)]
    for side in SIDES:
        rows += [block((x, 0.335 * side, 0.2), (0.035, 0.03, 1.48), color) for x in (-0.38, -0.13, 0.13, 0.38)]
        rows += [box((0, 0.335 * side, z), (0.8, 0.03, 0.05), color) for z in (0.6, 1.15, 1.68)]
    return [*rows, *(box((-0.385, 0, z), (0.03, 0.7, 0.05), color) for z in (0.6, 1.15, 1.68))]


def short_ladder(color: Rgb) -> list[Row]:
    """Three steps and a hand rail."""
    rows = [box((0.3 - 0.13 * step, 0, 0.24 * (step + 1)), (0.2, 0.44, 0.04), color) for step in range(3)]
    for side in SIDES:
        rows.append(bar((0.42, 0.23 * side, 0.02), (-0.14, 0.23 * side, 1.2), 0.045, color))
        rows.append(bar((-0.4, 0.23 * side, 0.02), (0.04, 0.23 * side, 0.8), 0.045, color))
    return [*rows, box((-0.14, 0, 1.2), (0.045, 0.5, 0.045), color)]


def platform_ladder(color: Rgb) -> list[Row]:
    """On wheels, with rails round its top."""
    rows = [box((0.55 - 0.17 * step, 0, 0.25 * (step + 1)), (0.2, 0.6, 0.04), color) for step in range(4)]
    rows += [box((-0.35, 0, 1.25), (0.6, 0.6, 0.05), color), box((-0.63, 0, 2.15), (0.05, 0.66, 0.05), color)]
    for side in SIDES:
        y = 0.31 * side
        outline = [(0.68, y, 0.12), (-0.08, y, 1.25), (-0.08, y, 2.15), (-0.63, y, 2.15), (-0.63, y, 0.12)]
        rows += [bar(start, end, 0.05, color) for start, end in zip(outline, outline[1:] + outline[:1], strict=True)]
    return [*rows, *_castors(0.62, 0.31)]


def tall_toolbox(color: Rgb) -> list[Row]:
    handles = [box((0, 0, z), (0.48, 0.52, 0.025), STEEL, METAL) for z in (0.35, 0.58, 0.8)]
    top = [block((-0.04, 0, 0.96), (0.36, 0.64, 0.4), color, METAL), box((-0.03, 0, 1.15), (0.38, 0.5, 0.025), STEEL)]
    chest = [block((0, 0, 0.12), (0.45, 0.68, 0.82), color, METAL), block((0, 0, 0.94), (0.46, 0.69, 0.02), RUBBER)]
    return [*chest, *top, *handles, *_castors(0.17, 0.28)]


def wide_toolbox(color: Rgb) -> list[Row]:
    handles = [box((0, 0.3 * side, z), (0.53, 0.46, 0.025), STEEL, METAL) for side in SIDES for z in (0.35, 0.55, 0.75)]
    chest = [
        block((0, 0, 0.12), (0.5, 1.25, 0.78), color, METAL),
        block((0, 0, 0.9), (0.46, 1.2, 0.03), shade(color, 0.6)),
    ]
    return [*chest, *handles, *_castors(0.19, 0.55)]


def push_broom(color: Rgb) -> list[Row]:
    head = [block((0, 0, 0), (0.09, 0.6, 0.06), BRISTLE), block((0, 0, 0.06), (0.09, 0.6, 0.06), color)]
    return [*head, rod((0, 0, 0.1), (0, 0, 1.45), 0.016, color)]


def house_broom(color: Rgb) -> list[Row]:
    head = [block((0, 0, 0), (0.06, 0.32, 0.2), color), block((0, 0, 0.2), (0.06, 0.22, 0.08), shade(color, 0.75))]
    return [*head, rod((0, 0, 0.25), (0, 0, 1.1), 0.014, color), rod((0, 0, 1.1), (0, 0, 1.3), 0.016, TIMBER)]
