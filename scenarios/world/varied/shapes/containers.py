"""Drums, crates, pallets and bins."""

from itertools import product

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.models import CORNERS, METAL, SIDES
from flyproof.scenarios.world.parts import (
    DARK_STEEL,
    RUBBER,
    STEEL,
    TIMBER,
    WHITE,
    Row,
    ball,
    block,
    box,
    disc,
    rod,
    shade,
)


def plastic_drum(color: Rgb) -> list[Row]:
    """220 litres, with a black lid."""
    body = [disc((0, 0, z), radius, height, color) for z, radius, height in ((0, 0.255, 0.86), (0.07, 0.29, 0.7))]
    ribs = [disc((0, 0, z), 0.298, 0.04, shade(color, 0.85)) for z in (0.24, 0.56)]
    return [*body, *ribs, disc((0, 0, 0.86), 0.265, 0.035, STEEL, METAL), disc((0, 0, 0.89), 0.24, 0.04, RUBBER)]


def banded_drum(color: Rgb) -> list[Row]:
    """120 litres, with a grey band and a clamped lid."""
    rims = [disc((0, 0, z), 0.25, 0.025, STEEL, METAL) for z in (0.0, 0.74)]
    return [disc((0, 0, 0), 0.24, 0.77, color, METAL), disc((0, 0, 0.32), 0.243, 0.12, STEEL), *rims]


def keg(color: Rgb) -> list[Row]:
    """Bulging, with hoops."""
    staves = [disc((0, 0, 0.085 * step), 0.245 + 0.04 * step**0.5, 0.9 - 0.17 * step, color) for step in range(4)]
    hoops = [
        disc((0, 0, z), radius, 0.03, DARK_STEEL)
        for z, radius in ((0.1, 0.29), (0.26, 0.32), (0.61, 0.32), (0.77, 0.29))
    ]
    return staves + hoops


def plastic_crate(color: Rgb) -> list[Row]:
    """A ribbed box on feet, of a pallet's size."""
    trim = shade(color, 0.75)
    ribs = [block((x, 0, 0.12), (0.05, 1.0, 0.6), trim) for x in (-0.3, 0.0, 0.3)]
    ribs += [block((0, y, 0.12), (1.2, 0.05, 0.6), trim) for y in (-0.2, 0.2)]
    feet = [block((0.5 * x, 0.4 * y, 0), (0.18, 0.18, 0.12), trim) for x, y in CORNERS]
    return [block((0, 0, 0.12), (1.15, 0.95, 0.6), color), block((0, 0, 0.71), (1.2, 1.0, 0.06), color), *ribs, *feet]


def long_crate(color: Rgb) -> list[Row]:
    """Painted boards, with bare battens."""
    battens = [block((0, y, 0), (0.66, 0.08, 0.64), TIMBER, Pattern.WOOD) for y in (-0.42, 0.42)]
    return [block((0, 0, 0.07), (0.62, 1.3, 0.55), color, Pattern.WOOD), *battens]


def slatted_crate(color: Rgb) -> list[Row]:
    """Open at the top, with gaps between its boards."""
    rows = [block((0.44 * x, 0.36 * y, 0), (0.07, 0.07, 0.72), shade(color, 0.7)) for x, y in CORNERS]
    for side, z in product(SIDES, (0.08, 0.3, 0.52)):
        rows.append(block((0, 0.4 * side, z), (0.98, 0.02, 0.17), color, Pattern.WOOD))
        rows.append(block((0.48 * side, 0, z), (0.02, 0.8, 0.17), color, Pattern.WOOD))
    return [*rows, block((0, 0, 0.06), (0.94, 0.78, 0.03), shade(color, 0.7))]


def slatted_pallet(color: Rgb) -> list[Row]:
    runners = [block((0, y, 0), (1.2, 0.1, 0.12), shade(color, 0.75)) for y in (-0.45, 0.0, 0.45)]
    return [*runners, *(block((0.18 * i, 0, 0.12), (0.12, 1.0, 0.03), color) for i in range(-3, 4))]


def euro_pallet(color: Rgb) -> list[Row]:
    blocks = [block((x, 0, 0.022), (0.145, 0.8, 0.1), shade(color, 0.7)) for x in (-0.5275, 0.0, 0.5275)]
    skids = [block((0, y, 0), (1.2, 0.1, 0.022), shade(color, 0.85)) for y in (-0.35, 0.0, 0.35)]
    return [*blocks, *skids, *(block((0, 0.17 * i, 0.122), (1.2, 0.12, 0.022), color) for i in range(-2, 3))]


def footed_pallet(color: Rgb) -> list[Row]:
    feet = [disc((x, y, 0), 0.08, 0.11, shade(color, 0.75)) for x in (-0.5, 0.0, 0.5) for y in (-0.4, 0.0, 0.4)]
    return [*feet, block((0, 0, 0.11), (1.2, 1.0, 0.04), color)]


def four_wheeled_bin(color: Rgb) -> list[Row]:
    """660 litres."""
    castors = [ball((0.26 * x, 0.46 * y, 0.09), 0.09, RUBBER) for x, y in CORNERS]
    body = [block((0, 0, 0.17), (0.66, 1.1, 0.5), color), block((0, 0, 0.67), (0.74, 1.2, 0.45), color)]
    return [
        *body,
        block((0, 0, 1.12), (0.8, 1.26, 0.07), shade(color, 0.6)),
        box((0.37, 0, 0.88), (0.01, 0.3, 0.2), WHITE),
        *castors,
    ]


def swing_top_bin(color: Rgb) -> list[Row]:
    lid = rod((0, -0.2, 0.74), (0, 0.2, 0.74), 0.19, shade(color, 0.75))
    return [block((0, 0, 0), (0.42, 0.42, 0.74), color), lid, box((0.16, 0, 0.83), (0.06, 0.28, 0.08), RUBBER)]


def round_bin(color: Rgb) -> list[Row]:
    """A tapered dustbin, with handles on its sides and lid."""
    body = [disc((0, 0, 0.17 * step), 0.2 + 0.015 * step, 0.17, color) for step in range(4)]
    lid = [disc((0, 0, 0.68), 0.27, 0.04, shade(color, 0.75)), disc((0, 0, 0.72), 0.18, 0.03, shade(color, 0.75))]
    return [*body, *lid, block((0, 0, 0.75), (0.03, 0.14, 0.04), RUBBER), box((0, 0, 0.56), (0.12, 0.58, 0.03), RUBBER)]
