"""Tables, chairs, doors and pillars."""

import math

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.models import CORNERS, METAL, SIDES
from flyproof.scenarios.world.parts import DARK_STEEL, RUBBER, STEEL, Row, about, ball, bar, block, box, disc, shade


def workbench(color: Rgb) -> list[Row]:
    legs = [block((0.32 * x, 0.85 * y, 0), (0.06, 0.06, 0.84), shade(color, 0.8)) for x, y in CORNERS]
    boards = [block((0, 0, 0.84), (0.75, 1.8, 0.06), color), block((0, 0, 0.2), (0.66, 1.7, 0.04), shade(color, 0.8))]
    return [
        *legs,
        *boards,
        block((0.03, 0.5, 0.68), (0.68, 0.5, 0.16), color),
        box((0.38, 0.5, 0.76), (0.02, 0.2, 0.02), STEEL),
    ]


def trestle_table(color: Rgb) -> list[Row]:
    legs = [bar((0.3 * x, 0.6 * y, 0.02), (-0.26 * x, 0.6 * y, 0.68), 0.035, shade(color, 0.7)) for x, y in CORNERS]
    return [*legs, block((0, 0, 0.68), (0.75, 1.5, 0.06), color)]


def round_table(color: Rgb) -> list[Row]:
    stem = [disc((0, 0, 0), 0.28, 0.03, shade(color, 0.7)), disc((0, 0, 0), 0.05, 0.7, shade(color, 0.7), METAL)]
    return [*stem, disc((0, 0, 0.69), 0.55, 0.06, color)]


def moulded_chair(color: Rgb) -> list[Row]:
    legs = [bar((0.23 * x, 0.22 * y, 0.01), (0.18 * x, 0.19 * y, 0.43), 0.04, color) for x, y in CORNERS]
    back = box((-0.23, 0, 0.64), (0.03, 0.44, 0.38), color, turn=about(1, -0.15))
    return [*legs, block((0, 0, 0.42), (0.44, 0.45, 0.04), color), back]


def office_chair(color: Rgb) -> list[Row]:
    rows = [
        disc((0, 0, 0.08), 0.025, 0.36, STEEL, METAL),
        block((0, 0, 0.43), (0.48, 0.48, 0.09), color, Pattern.FABRIC),
        box((-0.25, 0, 0.8), (0.07, 0.45, 0.54), color, Pattern.FABRIC, about(1, -0.12)),
    ]
    for spoke in range(5):
        x, y = 0.3 * math.cos(spoke * math.tau / 5), 0.3 * math.sin(spoke * math.tau / 5)
        rows += [bar((0, 0, 0.1), (x, y, 0.06), 0.025, RUBBER), ball((x, y, 0.025), 0.025, RUBBER)]
    return rows


def double_door(color: Rgb) -> list[Row]:
    rows = [block((0, 0, 0), (0.1, 1.8, 2.15), DARK_STEEL)]
    for side in SIDES:
        rows.append(block((0, 0.42 * side, 0.02), (0.13, 0.82, 2.05), color, METAL))
        rows.append(box((0, 0.25 * side, 1.5), (0.14, 0.16, 0.6), (0.65, 0.78, 0.85), METAL))
        rows.append(box((0, 0.42 * side, 1.0), (0.2, 0.66, 0.04), STEEL, METAL))
    return rows


def square_pillar(color: Rgb) -> list[Row]:
    return [block((0, 0, 0), (0.4, 0.4, 2.5), color), block((0, 0, 0), (0.46, 0.46, 0.15), shade(color, 0.7))]


def girder_pillar(color: Rgb) -> list[Row]:
    flanges = [block((0.14 * side, 0, 0), (0.025, 0.3, 2.5), color, METAL) for side in SIDES]
    plates = [block((0, 0, z), (0.45, 0.45, 0.03), shade(color, 0.8)) for z in (0.0, 2.5)]
    return [*flanges, *plates, block((0, 0, 0), (0.28, 0.02, 2.5), shade(color, 0.85), METAL)]
