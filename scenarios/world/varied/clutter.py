"""Loose things, left round the edges of the open floor."""

import math
from collections.abc import Callable, Collection, Sequence

import numpy as np

from flyproof.scenarios.world import fixtures
from flyproof.scenarios.world.clutter import GAP, LOOSE_WEIGHTS
from flyproof.scenarios.world.floor_plan import StandingPlace, StandingProp
from flyproof.scenarios.world.props import Prop, assemble
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.goods import pallet_load
from flyproof.scenarios.world.varied.layout import WarehouseLayout
from flyproof.scenarios.world.varied.looks import Look
from flyproof.scenarios.world.zones import Corridor, Zone

SQUARE_METRES_EACH = 14.0  # of open floor for each loose thing
TRIES = 10  # places drawn for each
DOOR_APRON = 3.0  # kept clear before a loading door


def scatter(
    rng: np.random.Generator,
    layout: WarehouseLayout,
    look: Look,
    keep_out: Sequence[Zone],
    amount: float,
    banned_kinds: Collection[str],
    draw_prop: Callable[[str], Prop | None],
) -> list[StandingProp]:
    """Each thing takes the first drawn place with room for it, and one that finds none is left out."""
    kinds = [kind for kind in LOOSE_WEIGHTS if kind not in banned_kinds]
    weights = np.array([LOOSE_WEIGHTS[kind] for kind in kinds])
    aprons = [Corridor((door.position, door.before(DOOR_APRON)), door.width / 2) for door in layout.doors]
    placed = []
    for floor in layout.open_floor if kinds else ():
        count = round(amount * math.prod(floor.size) / SQUARE_METRES_EACH)
        # A power under one pushes the places towards the edges.
        spread = rng.uniform(-1, 1, (count * TRIES, 2))
        spots = floor.center + np.sign(spread) * np.abs(spread) ** 0.55 * np.divide(floor.size, 2)
        room = np.min([-floor.clearance(spots), *(zone.clearance(spots) for zone in (*keep_out, *aprons))], axis=0)
        for kind in rng.choice(kinds, size=count, p=weights / weights.sum()).tolist():
            prop: Prop | None
            if kind == "cartons":
                prop = assemble(kind, pallet_load(rng, choose(rng, look.goods), (0, 0, 0), rng.uniform(1.0, 1.8)))
            elif kind == "pallet_stack":
                prop = fixtures.pallet_stack(choose(rng, range(fixtures.VARIANTS)))
            else:
                prop = draw_prop(kind)
            if prop and len(fits := np.flatnonzero(room >= prop.radius)):
                x, y = spots[fits[0]].tolist()
                placed.append((prop, StandingPlace(x, y, choose(rng, range(4)) * math.pi / 2 + rng.normal(0, 0.25))))
                np.minimum(room, np.hypot(spots[:, 0] - x, spots[:, 1] - y) - prop.radius - GAP, out=room)
    return placed
