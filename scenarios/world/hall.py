"""The building: floor, walls and roof."""

import math

import numpy as np

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.floor_plan import ORIGIN, FloorPlan, StandingPlace, StandingProp
from flyproof.scenarios.world.parts import DARK_STEEL, STEEL, WHITE, Row, block, box, pack, rod, shade
from flyproof.scenarios.world.props import Prop

THICKNESS = 0.5
FLOOR_SHIFT = 1.5
BARE_WALL = 7.2  # |x| on the long walls, between the second column and the personnel door
FLOORS: tuple[Rgb, ...] = (
    (0.56, 0.56, 0.55),
    (0.6, 0.58, 0.53),
    (0.47, 0.49, 0.51),
    (0.48, 0.53, 0.5),
    (0.53, 0.5, 0.47),
)
CLADDINGS: tuple[Rgb, ...] = ((0.76, 0.77, 0.77), (0.78, 0.75, 0.67), (0.62, 0.68, 0.74), (0.67, 0.72, 0.68))
FRAMES: tuple[Rgb, ...] = ((0.3, 0.33, 0.37), (0.24, 0.31, 0.42), (0.42, 0.27, 0.22), (0.52, 0.54, 0.55))
DAYLIGHT: Rgb = (0.8, 0.89, 0.97)
LAMPLIGHT: Rgb = (1.0, 0.99, 0.93)


def pick(rng: np.random.Generator, palette: tuple[Rgb, ...]) -> Rgb:
    """One of the colours, a little lighter or darker."""
    return shade(palette[rng.integers(len(palette))], rng.uniform(0.9, 1.08))


def build_shell(rng: np.random.Generator, layout: FloorPlan) -> list[StandingProp]:
    """The floor (always the scene's first object), the ceiling and four walls."""
    length, width, height = layout.size
    slab, radius = (length + 2 * THICKNESS, width + 2 * THICKNESS, THICKNESS), math.hypot(length, width) / 2 + 1
    cladding, frame, plinth = pick(rng, CLADDINGS), pick(rng, FRAMES), pick(rng, FLOORS)
    # The floor's joints are drawn from its centre: off-centre, they do not give the world's origin away.
    x, y = rng.uniform(-FLOOR_SHIFT, FLOOR_SHIFT, 2)
    ground = np.add(slab, (2 * abs(x), 2 * abs(y), 0))
    floor = [block((x, y, -THICKNESS), ground, pick(rng, FLOORS), Pattern.CONCRETE)]
    roof = [block((0, 0, height), slab, shade(cladding, 0.95), Pattern.CORRUGATED), *_roof_frame(layout, frame)]
    placements = [
        (Prop("floor", pack(floor), radius + 3 * FLOOR_SHIFT, 0.0), ORIGIN),
        (Prop("ceiling", pack(roof), radius, height + THICKNESS), ORIGIN),
    ]
    plinth_height = rng.uniform(1.0, 2.2)
    for side in (-1, 1):
        for span, columns, bare, site in (
            (length, _portals(layout), BARE_WALL, StandingPlace(0.0, side * width / 2, -side * math.pi / 2)),
            (
                width,
                layout.rack_rows[1:-1],
                layout.aisles[1].entry[1],
                StandingPlace(side * length / 2, 0.0, math.pi if side > 0 else 0.0),
            ),
        ):
            rows = [
                block((-THICKNESS / 2, 0, 0), (THICKNESS, span, plinth_height), plinth, Pattern.CONCRETE),
                block(
                    (-THICKNESS / 2, 0, plinth_height),
                    (THICKNESS, span, height - plinth_height),
                    cladding,
                    Pattern.CORRUGATED,
                ),
                box((0.03, 0, height - 1.9), (0.06, span, 0.14), frame),
                box((0.01, 0, height - 1.35), (0.02, span - 2, 0.8), DAYLIGHT, Pattern.LAMP),
                *(block((0.14, y, 0), (0.28, 0.3, height), frame, Pattern.METAL) for y in columns),
                *_services(rng, span, height, bare),
            ]
            placements.append((Prop("wall", pack(rows), span / 2 + THICKNESS, height), site))
    return placements


def _services(rng: np.random.Generator, span: float, height: float, bare: float) -> list[Row]:
    """A pipe, a louvre, a sign and a switch cabinet, on a wall that faces +x and is free at y = ±bare."""
    pipe = rng.uniform(3.9, height - 2.1)
    louvre, cabinet = rng.permutation((-bare, bare)).tolist()
    return [
        rod((0.06, -span / 2, pipe), (0.06, span / 2, pipe), 0.06, STEEL, Pattern.METAL),
        box((0.03, louvre, 3.1), (0.06, 0.9, 0.9), shade(STEEL, 0.7), Pattern.SHUTTER),
        box((0.01, louvre, 2.0), (0.02, 0.9, 0.6), shade(WHITE, 0.9)),
        box((0.02, louvre, 2.12), (0.02, 0.7, 0.16), DARK_STEEL),
        box((0.09, cabinet, 1.7), (0.18, 0.7, 0.9), STEEL, Pattern.METAL),
        rod((0.03, cabinet, 2.15), (0.03, cabinet, pipe), 0.03, DARK_STEEL),
    ]


def _portals(layout: FloorPlan) -> tuple[float, ...]:
    """x of the steel frames that carry the roof, evenly spaced and symmetric about the middle."""
    return tuple(layout.rack_start * step for step in (-1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5))


def _roof_frame(layout: FloorPlan, frame: Rgb) -> list[Row]:
    length, width, height = layout.size
    lanes = [aisle.entry[1] for aisle in layout.aisles if aisle.entry[0] > 0]
    beams = [box((x, 0, height - 0.3), (0.25, width, 0.6), frame, Pattern.METAL) for x in _portals(layout)]
    purlins = [box((0, y, height - 0.09), (length, 0.12, 0.18), frame) for y in layout.rack_rows[1:-1]]
    lamps = [
        box((layout.rack_start * (step + 0.5) / 2, y, height - 0.15), (1.8, 0.4, 0.3), LAMPLIGHT, Pattern.LAMP)
        for step in range(-3, 3)
        for y in lanes
    ]
    return [*beams, *purlins, *lamps]
