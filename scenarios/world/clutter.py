"""The background that makes a hall look used: fixtures by the walls, and loose props wherever they fit."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.world import fixtures
from flyproof.scenarios.world.catalogue import PROPS
from flyproof.scenarios.world.floor_plan import ORIGIN, FloorPlan, StandingPlace, StandingProp
from flyproof.scenarios.world.props import Prop, make_prop
from flyproof.scenarios.world.zones import Zone

LOOSE_PROPS = 26
TRIES = 8  # places drawn for each loose prop
GAP = 0.15
EDGE_SHARE = 0.6  # of the places drawn: most things get left at the edge of the floor
LOOSE_WEIGHTS = {
    "cartons": 6.0,
    "pallet_stack": 2.0,
    "drum": 4.0,
    "cone": 2.0,
    "forklift": 1.3,
    "table": 1.3,
    "crate": 1.5,
    "bin": 1.0,
    "bollard": 0.7,
    "trolley": 0.8,
    "ladder": 0.5,
    "toolbox": 0.5,
    "chair": 0.4,
    "extinguisher": 0.4,
}
_PILES = {"cartons": fixtures.cartons, "pallet_stack": fixtures.pallet_stack}


def plan_background(
    rng: np.random.Generator,
    layout: FloorPlan,
    keep_out: Sequence[Zone],
    amount: float,
    banned_kinds: Collection[str],
    banned_colors: Collection[str],
) -> list[StandingProp]:
    """Choose and place the background. The fixtures do not depend on `amount`."""
    markings = [] if "lane" in banned_kinds else [(fixtures.floor_markings(rng, layout), ORIGIN)]
    wanted = [(prop, site) for prop, site in _fixtures(rng, layout, banned_colors) if prop.kind not in banned_kinds]
    room = _clearance(keep_out, np.array([site[:2] for _, site in wanted]).reshape(-1, 2))
    fixed = [(prop, site) for (prop, site), free in zip(wanted, room, strict=True) if free >= prop.radius]
    loose = _loose_props(rng, round(LOOSE_PROPS * amount), banned_kinds, banned_colors)
    return [*markings, *fixed, *_scatter(rng, layout, loose, fixed, keep_out)]


def _clearance(zones: Sequence[Zone], points: Floats) -> Floats:
    return np.min([np.full(len(points), np.inf), *(zone.clearance(points) for zone in zones)], axis=0)


def _colored(rng: np.random.Generator, kind: str, banned_colors: Collection[str]) -> Prop | None:
    colors = [color for color in PROPS[kind].colors if color not in banned_colors]
    # Squaring favours the kind's usual colour, which comes first.
    return make_prop(kind, colors[int(rng.random() ** 2 * len(colors))]) if colors else None


def _fixtures(rng: np.random.Generator, layout: FloorPlan, banned_colors: Collection[str]) -> list[StandingProp]:
    side, wall, bay = layout.dock_side, layout.size[1] / 2, layout.rack_start / 2
    shutter = fixtures.roller_door(int(rng.integers(len(fixtures.SHUTTERS))))
    placements = [(shutter, StandingPlace(x, side * (wall - 0.1), -side * math.pi / 2)) for x in (-bay / 2, bay / 2)]
    for section in (-1, 0, 1):
        site = StandingPlace(section * fixtures.CONVEYOR_LENGTH, -side * (wall - 1.2), math.pi / 2)
        placements.append((fixtures.conveyor(int(rng.integers(fixtures.VARIANTS))), site))
    pillar, floor = fixtures.roof_pillar(layout.size[2]), layout.work_floor
    placements += [(pillar, StandingPlace(x, y * (floor.half_y + 0.5), 0.0)) for x in (-bay, bay) for y in (-1, 1)]
    if door := _colored(rng, "door", banned_colors):
        placements += [(door, layout.wall_sites[i]) for i in rng.permutation(len(layout.wall_sites))[:3]]
    return placements


def _loose_props(
    rng: np.random.Generator, count: int, banned_kinds: Collection[str], banned_colors: Collection[str]
) -> list[Prop]:
    kinds = [kind for kind in LOOSE_WEIGHTS if kind not in banned_kinds]
    if not kinds:
        return []
    weights = np.array([LOOSE_WEIGHTS[kind] for kind in kinds])
    props = [
        _PILES[kind](int(rng.integers(fixtures.VARIANTS))) if kind in _PILES else _colored(rng, kind, banned_colors)
        for kind in rng.choice(kinds, size=count, p=weights / weights.sum()).tolist()
    ]
    return [prop for prop in props if prop]


def _scatter(
    rng: np.random.Generator, layout: FloorPlan, props: list[Prop], fixed: list[StandingProp], keep_out: Sequence[Zone]
) -> list[StandingProp]:
    """Give each prop the first drawn place with room for it; one that finds none is left out."""
    count, floor = len(props) * TRIES, layout.work_floor
    limits = np.array([floor.half_x, layout.size[1] / 2 - 0.3])  # short of the aisles' mouths and wall columns
    spots = rng.uniform(-1, 1, (count, 2)) * limits
    by_wall = np.sign(spots[:, 1]) * rng.uniform(floor.half_y - 2.0, limits[1], count)
    spots[:, 1] = np.where(rng.random(count) < EDGE_SHARE, by_wall, spots[:, 1])
    room = np.minimum(_clearance(keep_out, spots), (limits - np.abs(spots)).min(axis=1))

    def occupy(prop: Prop, site: StandingPlace) -> None:
        np.minimum(room, np.hypot(spots[:, 0] - site.x, spots[:, 1] - site.y) - prop.radius - GAP, out=room)

    for placement in fixed:
        occupy(*placement)
    placed = []
    for prop in props:
        fits = np.flatnonzero(room >= prop.radius)
        if len(fits):
            x, y = spots[fits[0]].tolist()
            placed.append((prop, StandingPlace(x, y, int(rng.integers(4)) * math.pi / 2 + rng.normal(0, 0.25))))
            occupy(*placed[-1])
    return placed
