"""The roof, and all that hangs from it."""

import math
from itertools import pairwise

import numpy as np

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.floor_plan import StandingPlace, StandingProp
from flyproof.scenarios.world.hall import LAMPLIGHT, THICKNESS, pick
from flyproof.scenarios.world.parts import (
    DARK_STEEL,
    SAFETY_YELLOW,
    STEEL,
    Row,
    about,
    ball,
    bar,
    block,
    box,
    disc,
    rod,
)
from flyproof.scenarios.world.props import assemble
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.layout import HEADROOM, XYZ, Area
from flyproof.scenarios.world.varied.looks import Look
from flyproof.scenarios.world.varied.shell import PIPES, frame_lines

SERVICES = 1.3  # below the eaves, for beams, lamps and ducts
SLOPE = 0.28  # of a pitched roof


def ridge_height(look: Look, size: XYZ) -> float:
    """The roof's highest point inside. A ridge runs along the longer side."""
    return size[2] + (SLOPE * min(size[:2]) / 2 if look.structure == "pitched" else 0.0)


def build_roof(rng: np.random.Generator, look: Look, size: XYZ, sky: Rgb) -> StandingProp:
    """In its own frame x runs along the longer side."""
    length, width, eaves = max(size[:2]), min(size[:2]), size[2]
    ridge, lines = ridge_height(look, size), frame_lines(length)
    rows = _deck(look, length, width, eaves, ridge, sky)
    for x in lines[1:-1]:
        rows += _frame(look, x, width, eaves, ridge)
    across = frame_lines(width)
    for x in np.add(lines[1:], lines[:-1]) / 2:
        for y in np.add(across[1:], across[:-1]) / 2:
            rows += _lamp(look, x, y, eaves, ridge - (ridge - eaves) * abs(y) / (width / 2))
    for y in rng.permutation(across[1:-1])[: choose(rng, (0, 1, 2))]:
        radius, color = choose(rng, ((0.32, STEEL), (0.08, pick(rng, PIPES))))
        rows.append(rod((-length / 2, y, eaves - 0.95), (length / 2, y, eaves - 0.95), radius, color, Pattern.METAL))
    return assemble("ceiling", rows), StandingPlace(0.0, 0.0, 0.0 if size[0] >= size[1] else math.pi / 2)


def _deck(look: Look, length: float, width: float, eaves: float, ridge: float, sky: Rgb) -> list[Row]:
    """Two halves, each with its purlins and skylights."""
    angle, rows = math.atan2(ridge - eaves, width / 2), []
    run, lines = width / 2 / math.cos(angle), frame_lines(length)
    for side in (-1, 1):
        # x, the share of the way from ridge to eaves, the height of its middle above the deck, size, colour, pattern
        pieces = [(0.0, 0.5, THICKNESS / 2, (length + 1, run + 0.4, THICKNESS), look.roof, Pattern.ROOF)]
        pieces += [(0.0, share, -0.09, (length, 0.1, 0.18), look.frame, Pattern.PLAIN) for share in (0.15, 0.5, 0.85)]
        if look.windows == "skylights":
            middles = np.add(lines[1:], lines[:-1]) / 2
            pieces += [(x, 0.5, -0.01, (1.3, 0.6 * run, 0.02), sky, Pattern.LAMP) for x in middles]
        for x, share, lift, size, color, pattern in pieces:
            y, z = share * width / 2 + lift * math.sin(angle), ridge - share * (ridge - eaves) + lift * math.cos(angle)
            rows.append(box((x, side * y, z + 0.001 * (side + 1)), size, color, pattern, about(0, -side * angle)))
    return rows


def _frame(look: Look, x: float, width: float, eaves: float, ridge: float) -> list[Row]:
    half, color = width / 2, look.frame
    if look.structure == "pitched":
        rows = [bar((x, side * half, eaves - 0.2), (x, 0, ridge - 0.2), 0.28, color, Pattern.WORN) for side in (-1, 1)]
        struts = [bar((x, 0, eaves - 0.25), (x, s * half / 2, (eaves + ridge) / 2 - 0.2), 0.1, color) for s in (-1, 1)]
        post = bar((x, 0, eaves - 0.25), (x, 0, ridge - 0.2), 0.12, color)
        return [*rows, *struts, post, box((x, 0, eaves - 0.25), (0.14, width, 0.16), color)]
    if look.structure == "truss":
        ys = np.linspace(-half, half, 2 * round(width / 4) + 1)
        zigzag = [(x, y, eaves - 0.1 - 1.0 * (step % 2)) for step, y in enumerate(ys)]
        chords = [box((x, 0, eaves - drop), (0.14, width, 0.12), color) for drop in (0.1, 1.1)]
        return [*chords, *(bar(start, end, 0.08, color) for start, end in pairwise(zigzag))]
    thickness, depth = (0.5, 0.95) if look.structure == "beams" else (0.22, 0.6)
    return [box((x, 0, eaves - depth / 2), (thickness, width, depth), color, Pattern.WORN)]


def _lamp(look: Look, x: float, y: float, eaves: float, roof: float) -> list[Row]:
    z = eaves - SERVICES + 0.16
    cord = rod((x, y, z), (x, y, roof), 0.012, DARK_STEEL)
    if look.lamps == "pendants":
        return [ball((x, y, z), 0.15, (1.0, 0.94, 0.76), Pattern.LAMP), disc((x, y, z), 0.3, 0.16, DARK_STEEL), cord]
    return [
        box((x, y, z), (3.2, 0.16, 0.08) if look.lamps == "strips" else (1.1, 0.7, 0.08), LAMPLIGHT, Pattern.LAMP),
        cord,
    ]


def hang_things(rng: np.random.Generator, look: Look, floor: Area, eaves: float, ridge: float) -> list[StandingProp]:
    """Up to three things that hang low over the open floor, each in its own third of it."""
    along = int(floor.size[1] > floor.size[0])
    placements = []
    for third, make in zip(rng.permutation(3), rng.permutation(len(_HANGING))[: choose(rng, (1, 2, 3))], strict=False):
        spot = list(floor.draw_point(rng, 2.5))
        spot[along] = floor[along] + (third + 0.5) * floor.size[along] / 3
        kind, rows = _HANGING[make](look, rng.uniform(HEADROOM + 0.2, min(eaves - SERVICES - 0.9, 4.4)), ridge)
        placements.append((assemble(kind, rows), StandingPlace(spot[0], spot[1], choose(rng, (0.0, math.pi / 2)))))
    return placements


def _fan(look: Look, bottom: float, roof: float) -> tuple[str, list[Row]]:
    blades = [block((0, 0, bottom + 0.7), (3.6, 0.2, 0.03), STEEL, yaw=turn * math.pi / 3) for turn in range(3)]
    hub = disc((0, 0, bottom + 0.62), 0.2, 0.3, DARK_STEEL)
    return "fan", [*blades, hub, rod((0, 0, bottom + 0.7), (0, 0, roof), 0.04, DARK_STEEL)]


def _hoist(look: Look, bottom: float, roof: float) -> tuple[str, list[Row]]:
    rail = bottom + 1.3
    rows = [
        block((0, 0, rail), (3.8, 0.18, 0.28), SAFETY_YELLOW, Pattern.WORN),
        block((0.6, 0, rail - 0.35), (0.5, 0.32, 0.35), DARK_STEEL),
        rod((0.6, 0, bottom + 0.1), (0.6, 0, rail), 0.015, DARK_STEEL),
        ball((0.6, 0, bottom + 0.09), 0.09, SAFETY_YELLOW),
    ]
    return "hoist", [*rows, *(rod((x, 0, rail), (x, 0, roof), 0.04, look.frame) for x in (-1.7, 1.7))]


def _heater(look: Look, bottom: float, roof: float) -> tuple[str, list[Row]]:
    rows = [block((0, 0, bottom), (0.7, 1.0, 0.7), STEEL, Pattern.SHUTTER)]
    return "heater", [
        *rows,
        *(rod((0, y, bottom + 0.7), (0, y, roof), r, DARK_STEEL) for y, r in ((-0.3, 0.07), (0.4, 0.015))),
    ]


def _banner(look: Look, bottom: float, roof: float) -> tuple[str, list[Row]]:
    rows = [
        block((0, 0, bottom), (0.02, 2.6, 0.9), look.uprights, Pattern.FABRIC),
        block((0, 0, bottom + 0.15), (0.03, 2.6, 0.18), look.beams, Pattern.FABRIC),
    ]
    return "banner", [*rows, *(rod((0, y, bottom + 0.9), (0, y, roof), 0.008, DARK_STEEL) for y in (-1.25, 1.25))]


_HANGING = (_fan, _hoist, _heater, _banner)
