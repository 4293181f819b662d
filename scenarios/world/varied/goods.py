"""What racks and stacks hold. Goods are dull or pale, and of no kind that an instruction names."""

import math

import numpy as np

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.hall import pick
from flyproof.scenarios.world.parts import CARDBOARD, TIMBER, Point, Row, block, rod, shade
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.materials import CARTON

PALLET = (1.1, 1.0, 0.14)
_CARD: tuple[Rgb, ...] = (CARDBOARD, (0.78, 0.63, 0.44), (0.64, 0.48, 0.32), (0.82, 0.7, 0.52))
_PRINTED: tuple[Rgb, ...] = (
    (0.9, 0.9, 0.87),
    (0.6, 0.67, 0.74),
    (0.72, 0.56, 0.5),
    (0.63, 0.68, 0.6),
    (0.84, 0.8, 0.67),
)
_FILM: tuple[Rgb, ...] = ((0.86, 0.88, 0.9), (0.82, 0.76, 0.66), (0.62, 0.74, 0.85), (0.3, 0.31, 0.34))
_PAPER: tuple[Rgb, ...] = ((0.9, 0.89, 0.84), (0.76, 0.64, 0.46), (0.72, 0.74, 0.74))
_PIPES: tuple[Rgb, ...] = ((0.58, 0.6, 0.63), (0.3, 0.31, 0.33), (0.62, 0.4, 0.28))
_PARCELS: tuple[Rgb, ...] = ((0.45, 0.47, 0.5), (0.3, 0.38, 0.5), (0.66, 0.62, 0.42), (0.5, 0.33, 0.3))
_BOARDS: tuple[Rgb, ...] = (TIMBER, (0.82, 0.7, 0.5), (0.55, 0.42, 0.3))
_PILED = {
    "cartons": (_CARD, Pattern.CARTONS),
    "printed": (_PRINTED, Pattern.CARTONS),
    "wrapped": (_FILM, Pattern.WRAPPED),
    "sacks": (_PAPER, Pattern.SACKS),
    "bales": (((0.76, 0.68, 0.46), (0.6, 0.5, 0.38), (0.52, 0.56, 0.48)), Pattern.SACKS),
    "tanks": (((0.8, 0.79, 0.7), (0.7, 0.73, 0.76)), Pattern.GRATING),
}


def pallet_load(rng: np.random.Generator, goods: str, base: Point, room: float, flat: bool = False) -> list[Row]:
    """A loaded pallet, within `PALLET`'s outline and `room` high. A `flat` one fills that height, to be stacked on."""
    x, y, z = base
    rows = [block(base, PALLET, shade(TIMBER, rng.uniform(0.8, 1.2)), Pattern.PALLET)]
    z, room = z + PALLET[2], room - PALLET[2]
    height = room if flat else room * rng.uniform(0.55, 1.0)
    if flat or goods in _PILED:
        colors, pattern = _PILED.get(goods, _PILED["cartons"])
        color, size = pick(rng, colors), (rng.uniform(1.0, 1.09), rng.uniform(0.9, 0.99))
        if pattern == Pattern.CARTONS and not flat and height > 2 * CARTON + 0.05:  # part of the top layer is picked
            top = (x + choose(rng, (-0.14, 0.1)), y, z + 2 * CARTON)
            rows.append(block(top, (2 * CARTON, 2 * CARTON, height - 2 * CARTON), color, pattern))
            height = 2 * CARTON
        return [*rows, block((x, y, z), (*size, height), color, pattern)]
    if goods == "boxes":
        for side in (-1, 1):
            size3 = (rng.uniform(0.42, 0.52), rng.uniform(0.6, 0.92), room * rng.uniform(0.4, 1.0))
            rows.append(block((x + 0.275 * side, y, z), size3, pick(rng, _CARD), Pattern.CARDBOARD))
    elif goods == "rolls":
        radius = min(height, 1.0) / 2
        for half, thickness, color in ((0.47, radius, pick(rng, _PAPER)), (0.48, 0.06, _PIPES[1])):  # and its core
            rows.append(rod((x, y - half, z + radius), (x, y + half, z + radius), thickness, color))
    elif goods == "pipes":
        radius, color = min(height / (2 + math.sqrt(3)), 0.26), pick(rng, _PIPES)
        for across, up in ((-1, 1), (1, 1), (0, 1 + math.sqrt(3))):
            middle = x + across * radius, z + up * radius
            rows.append(
                rod((middle[0], y - 0.49, middle[1]), (middle[0], y + 0.49, middle[1]), radius, color, Pattern.WORN)
            )
    else:  # timber
        for layer in range(2):
            size3 = (rng.uniform(0.85, 1.08), 0.98, 0.36 * height)
            rows.append(block((x, y, z + layer * size3[2]), size3, pick(rng, _BOARDS), Pattern.WOOD))
    return rows


def long_load(rng: np.random.Generator, base: Point, room: float, reach: float) -> list[Row]:
    """A pallet with a carton, and on its +x side something too long for it, which ends at y = `reach`."""
    x, y, z = base[0], base[1], base[2] + PALLET[2]
    colors, pattern = choose(rng, ((_BOARDS, Pattern.WOOD), (_CARD, Pattern.CARDBOARD)))
    length, height = abs(reach) + PALLET[1] / 2, (room - PALLET[2]) * rng.uniform(0.3, 0.7)
    return [
        block(base, PALLET, TIMBER, Pattern.PALLET),
        block((x - 0.2, y, z), (0.6, 0.85, height / 0.75), pick(rng, _CARD), Pattern.CARDBOARD),
        block(
            (x + 0.36, y + reach - math.copysign(length / 2, reach), z),
            (0.36, length, height),
            pick(rng, colors),
            pattern,
        ),
    ]


def shelf_load(rng: np.random.Generator, goods: str, base: Point, space: Point) -> Row:
    """One parcel or row of cartons that fits a space on a shelf."""
    size = space[0] * rng.uniform(0.7, 0.96), space[1] * rng.uniform(0.7, 0.95), space[2] * rng.uniform(0.5, 1.0)
    if goods in ("cartons", "printed", "wrapped", "sacks"):
        colors, pattern = _PILED[goods]
        return block(base, size, pick(rng, colors), pattern)
    if goods == "boxes":
        return block(base, size, pick(rng, _CARD), Pattern.CARDBOARD)
    return block(base, (size[0], size[1], 0.6 * space[2]), pick(rng, _PARCELS), Pattern.CARDBOARD)
