"""Cones, bollards, extinguishers and first-aid boxes."""

from collections.abc import Collection

from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.models import METAL
from flyproof.scenarios.world.parts import (
    DARK_STEEL,
    RUBBER,
    STEEL,
    WHITE,
    Row,
    ball,
    bar,
    block,
    box,
    disc,
    limb,
    shade,
)

_STEPS = 12


def _taper(color: Rgb, height: float, foot: float, tip: float, white: Collection[int]) -> list[Row]:
    rise = (height - 0.04) / _STEPS
    return [
        disc((0, 0, 0.04 + rise * i), foot + (tip - foot) * i / (_STEPS - 1), rise, WHITE if i in white else color)
        for i in range(_STEPS)
    ]


def traffic_cone(color: Rgb) -> list[Row]:
    return [block((0, 0, 0), (0.42, 0.42, 0.04), shade(color, 0.8)), *_taper(color, 0.75, 0.16, 0.03, (6, 7))]


def small_cone(color: Rgb) -> list[Row]:
    return [block((0, 0, 0), (0.3, 0.3, 0.04), color), *_taper(color, 0.5, 0.12, 0.025, ())]


def motorway_cone(color: Rgb) -> list[Row]:
    return [block((0, 0, 0), (0.48, 0.48, 0.04), DARK_STEEL), *_taper(color, 1.0, 0.21, 0.035, (5, 8))]


def slim_cone(color: Rgb) -> list[Row]:
    grip = ball((0, 0, 1.04), 0.045, color)
    return [disc((0, 0, 0), 0.2, 0.04, DARK_STEEL), *_taper(color, 1.02, 0.125, 0.04, (8, 10)), grip]


def domed_bollard(color: Rgb) -> list[Row]:
    return [
        disc((0, 0, 0), 0.085, 1.0, color, METAL),
        ball((0, 0, 1.0), 0.085, color, METAL),
        disc((0, 0, 0), 0.14, 0.015, STEEL),
    ]


def banded_bollard(color: Rgb) -> list[Row]:
    bands = [disc((0, 0, z), 0.113, 0.08, RUBBER) for z in (0.75, 0.98)]
    return [disc((0, 0, 0), 0.11, 1.2, color), *bands, block((0, 0, 0), (0.3, 0.3, 0.015), color)]


def square_bollard(color: Rgb) -> list[Row]:
    band = block((0, 0, 0.74), (0.185, 0.185, 0.06), STEEL)
    return [block((0, 0, 0), (0.18, 0.18, 0.9), color, METAL), band, block((0, 0, 0), (0.3, 0.3, 0.015), DARK_STEEL)]


def _bottle(color: Rgb, z: float) -> list[Row]:
    return [
        disc((0, 0, z), 0.09, 0.42, color, METAL),
        ball((0, 0, z + 0.42), 0.09, color, METAL),
        disc((0, 0, z + 0.24), 0.092, 0.07, WHITE),
        disc((0, 0, z + 0.5), 0.02, 0.06, STEEL, METAL),
        bar((-0.09, 0, z + 0.6), (0.03, 0, z + 0.55), 0.022, RUBBER),
        limb((0, 0.02, z + 0.53), (0.02, 0.115, z + 0.42), 0.012, RUBBER),
        limb((0.02, 0.115, z + 0.42), (0.02, 0.11, z + 0.15), 0.012, RUBBER),
    ]


def portable_extinguisher(color: Rgb) -> list[Row]:
    """9 litres."""
    return _bottle(color, 0.0)


def extinguisher_on_stand(color: Rgb) -> list[Row]:
    stand = [
        block((-0.02, 0, 0), (0.3, 0.32, 0.1), color),
        block((-0.145, 0, 0.1), (0.05, 0.32, 0.68), shade(color, 0.85)),
    ]
    return [*stand, *_bottle(color, 0.1)]


def first_aid_case(color: Rgb) -> list[Row]:
    """With a cross on its two large sides."""
    crosses = [box((0, 0, 0.18), size, WHITE) for size in ((0.17, 0.06, 0.2), (0.17, 0.2, 0.06))]
    return [block((0, 0, 0), (0.16, 0.48, 0.36), color), *crosses, block((0, 0, 0.36), (0.03, 0.16, 0.04), RUBBER)]
