"""What is kept on the floor: block stacks, and the strips along the walls."""

import math

import numpy as np

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world import fixtures
from flyproof.scenarios.world.floor_plan import StandingPlace, StandingProp
from flyproof.scenarios.world.hall import pick
from flyproof.scenarios.world.parts import STEEL, TIMBER, Row, block, box
from flyproof.scenarios.world.props import assemble
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.goods import pallet_load
from flyproof.scenarios.world.varied.layout import HEADROOM, Area
from flyproof.scenarios.world.varied.looks import Look
from flyproof.scenarios.world.varied.structures import centred

STACK_PITCH = 1.3


def build_stacks(rng: np.random.Generator, look: Look, area: Area, tiers: int, fullness: float) -> list[StandingProp]:
    """Loaded pallets side by side on the floor, up to `tiers` high. Each row holds one sort."""
    xs, ys = (
        middle + (np.arange(count := int(side / STACK_PITCH)) - (count - 1) / 2) * STACK_PITCH
        for middle, side in zip(area.center, area.size, strict=True)
    )
    rows = []
    for x in xs:
        goods, height, most = choose(rng, look.goods), rng.uniform(0.95, 1.35), choose(rng, (tiers, max(tiers - 1, 1)))
        for y in ys:
            count = (most - (most > 1 and rng.random() < 0.3)) * (rng.random() < fullness)
            for tier in range(count):
                base = (x + rng.uniform(-0.04, 0.04), y + rng.uniform(-0.04, 0.04), tier * height)
                rows += pallet_load(rng, goods, base, height, flat=tier < count - 1)
    return [centred("stack", rows, area.center)] if rows else []


def fill_store(rng: np.random.Generator, look: Look, store: Area) -> list[StandingProp]:
    """Pallets, a conveyor or a cantilever rack, in a strip 1.4 m wide."""
    along, which = int(store.size[1] > store.size[0]), rng.random()
    inward = -math.copysign(1.0, store.center[1 - along])
    length, yaw = store.size[along], math.atan2(inward * (1 - along), inward * along)
    if which < 0.5:
        return build_stacks(rng, look, store, choose(rng, (1, 2)), rng.uniform(0.3, 0.9))
    if which < 0.75:
        return [(assemble("cantilever_rack", _cantilever(rng, look, length - 1)), StandingPlace(*store.center, yaw))]
    count, (x, y) = int(length / fixtures.CONVEYOR_LENGTH), store.center
    return [
        (
            fixtures.conveyor(choose(rng, range(fixtures.VARIANTS))),
            StandingPlace(x + at * (1 - along), y + at * along, yaw),
        )
        for at in ((np.arange(count) - (count - 1) / 2) * fixtures.CONVEYOR_LENGTH).tolist()
    ]


def _cantilever(rng: np.random.Generator, look: Look, length: float) -> list[Row]:
    """Long goods on arms. The top arms stick out over the open floor, above its headroom."""
    levels = ((0.15, 1.2), (1.0, 1.2), (1.85, 1.2), (HEADROOM + 0.2, 1.9))  # the height and reach of each row of arms
    rows = []
    for y in np.linspace(-0.45, 0.45, round(length / 1.8)) * length:
        rows.append(block((-0.58, y, 0), (0.2, 0.12, 3.6), look.uprights, Pattern.WORN))
        rows += [box((reach / 2 - 0.55, y, z - 0.05), (reach, 0.08, 0.1), look.beams) for z, reach in levels]
    for z, _ in levels:
        color, pattern = choose(rng, ((TIMBER, Pattern.WOOD), (STEEL, Pattern.SHUTTER)))
        size = rng.uniform(0.5, 0.95), length * rng.uniform(0.6, 1.0), rng.uniform(0.15, 0.5)
        rows.append(block((0.05, 0, z), size, pick(rng, (color,)), pattern))
    return rows
