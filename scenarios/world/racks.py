"""Pallet racking and its loads. The goods come in dull colours only, so none answers to a colour's name."""

import math
from itertools import pairwise

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.scene import PART, Parts, Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.floor_plan import BAY_LENGTH, RACK_DEPTH, FloorPlan, StandingPlace, StandingProp
from flyproof.scenarios.world.hall import pick
from flyproof.scenarios.world.parts import CARDBOARD, SAFETY_YELLOW, TIMBER, UPRIGHT, bar, block, box, pack
from flyproof.scenarios.world.props import Prop

UPRIGHTS: tuple[Rgb, ...] = ((0.15, 0.26, 0.48), (0.17, 0.33, 0.3), (0.42, 0.45, 0.48), (0.16, 0.22, 0.33))
BEAMS: tuple[Rgb, ...] = ((0.8, 0.42, 0.16), (0.76, 0.35, 0.17), (0.78, 0.6, 0.2))
GOODS = np.array([CARDBOARD, CARDBOARD, (0.76, 0.62, 0.44), (0.6, 0.45, 0.3), (0.72, 0.73, 0.72)])
POST = 0.1
PALLET_HEIGHT = 0.13


def build_racks(rng: np.random.Generator, layout: FloorPlan) -> list[StandingProp]:
    """Every rack: one frame for the hall, loaded afresh for each."""
    length = layout.bays * BAY_LENGTH
    pitch = rng.uniform(1.4, 1.7)
    shelves = [0.0, pitch, 2 * pitch]
    height = 3 * pitch
    frame = _frame(layout.bays, shelves, height, pick(rng, UPRIGHTS), pick(rng, BEAMS))
    slots = np.array(
        [((slot + 0.5) * BAY_LENGTH / 2 - length / 2, 0.0, z) for slot in range(2 * layout.bays) for z in shelves]
    )
    fullness = rng.uniform(0.72, 0.95)
    placements = []
    for side in (-1, 1):
        for y in layout.rack_rows:
            loads = _loads(rng, slots[rng.random(len(slots)) < fullness], pitch - 0.42)
            rack = Prop("rack", np.concatenate([frame, loads], dtype=PART), math.hypot(length, RACK_DEPTH) / 2, height)
            placements.append(
                (rack, StandingPlace(side * (layout.rack_start + length / 2), y, 0.0 if side > 0 else math.pi))
            )
    return placements


def _frame(bays: int, shelves: list[float], height: float, upright: Rgb, beam: Rgb) -> Parts:
    """Along x, with its -x end towards the work floor."""
    reach, edge = (bays * BAY_LENGTH - POST) / 2, (RACK_DEPTH - POST) / 2
    rows = [block((-reach, 0, 0), (POST, RACK_DEPTH - 2 * POST, 0.4), SAFETY_YELLOW, Pattern.HAZARD)]
    for y in (-edge, edge):
        posts = np.linspace(-reach, reach, bays + 1)
        rows += [block((x, y, 0), (POST, POST, height), upright, Pattern.METAL) for x in posts]
        rows += [box((0, y, z - 0.07), (2 * reach, 0.06, 0.14), beam, Pattern.METAL) for z in shelves[1:]]
    zigzag = [(-reach, edge * (-1) ** step, z) for step, z in enumerate(np.linspace(0.45, height - 0.1, 5))]
    return pack([*rows, *(bar(start, end, 0.045, upright) for start, end in pairwise(zigzag))])


def _loads(rng: np.random.Generator, bases: Floats, headroom: float) -> Parts:
    """A pallet on each base, a large carton on each pallet, and a small one on top where there is room."""
    count = len(bases)
    pallet = np.tile((1.12, RACK_DEPTH - 0.06, PALLET_HEIGHT), (count, 1))
    large = rng.uniform((0.85, 0.8, 0.4 * headroom), (1.1, 1.0, headroom), (count, 3))
    small = rng.uniform(0.5, 0.85, (count, 3)) * np.column_stack([large[:, :2], headroom - large[:, 2] + 0.1])
    on_pallet = bases + pallet * (0, 0, 1)
    on_carton = on_pallet + large * (0, 0, 1) + (large - small) * rng.uniform(-0.5, 0.5, (count, 3)) * (1, 1, 0)
    sizes = np.concatenate([pallet, large, small])
    parts = np.zeros(3 * count, PART)
    parts["solid"], parts["quaternion"], parts["half_size"] = True, UPRIGHT, sizes / 2
    parts["position"] = np.concatenate([bases, on_pallet, on_carton]) + sizes * (0, 0, 0.5)
    parts["pattern"] = np.repeat([Pattern.WOOD, Pattern.CARDBOARD, Pattern.CARDBOARD], count)
    colors = np.concatenate([np.tile(TIMBER, (count, 1)), GOODS[rng.integers(len(GOODS), size=2 * count)]])
    parts["color"] = colors * rng.uniform(0.85, 1.1, (3 * count, 1))
    return parts[np.r_[np.ones(2 * count, bool), small[:, 2] > 0.28]]
