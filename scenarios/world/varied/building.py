"""From a family and a look to everything fixed in a warehouse, and the layout that describes it."""

import numpy as np

from flyproof.scenarios.world.floor_plan import StandingProp
from flyproof.scenarios.world.varied import markings, roof, shell, stores, structures
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.layout import HEADROOM, XY, XYZ, RackAisle, Sign, WarehouseLayout, area_of
from flyproof.scenarios.world.varied.looks import Look, draw_look
from flyproof.scenarios.world.varied.plans import FAMILIES
from flyproof.scenarios.world.varied.racking import (
    AISLE_SIGN,
    TIE,
    build_rack,
    hang_sign,
    overhang_in,
    signs_of,
    tie_racks,
)
from flyproof.scenarios.world.varied.sketch import Block, Sketch
from flyproof.scenarios.world.zones import Aisle

LETTERS = "ABCDEFGHJKLMN"  # I would pass for 1
LEAST_EAVES = 5.6


def draw_building(
    rng: np.random.Generator, plan: str, look_name: str
) -> tuple[WarehouseLayout, Look, list[StandingProp]]:
    """The floor comes first among the props. The plan has a random stream of its own, so a look never changes it."""
    plan_rng, rng = (np.random.default_rng(seed) for seed in rng.integers(2**63, size=2))
    sketch = FAMILIES[plan](plan_rng).posed(plan_rng)
    tallest = max(block.racking.height for block in sketch.blocks)
    if sketch.mezzanine:
        tallest = max(tallest, sketch.mezzanine.underside + 1.8)
    size = (*sketch.size, max(tallest + roof.SERVICES + 0.3, LEAST_EAVES) + plan_rng.uniform(0.0, 1.6))
    doors, look = shell.place_doors(plan_rng, sketch), draw_look(rng, look_name, sketch.size)
    ridge, sky = roof.ridge_height(look, size), choose(rng, shell.SKIES)
    props = [
        shell.build_floor(rng, look, size, {"plan": plan, "look": look_name}),
        roof.build_roof(rng, look, size, sky),
        *shell.build_walls(rng, look, size, ridge, doors, sky),
        *(structures.build_room(look, room, ridge) for room in sketch.rooms),
    ]
    aisles, signs, racks = _build_aisles(plan_rng, rng, look, sketch, size, ridge)
    glazed = look.windows != "none" and rng.random() < 0.3
    for door in doors:
        props.append(shell.build_door(look, door, glazed))
        signs += signs_of(props[-1], props[-1][0].decals, "door")
    layout = WarehouseLayout(plan, look_name, size, aisles, sketch.cross_aisles, sketch.open_floor, doors, tuple(signs))
    props += [*racks, markings.paint_floor(rng, look, layout)]
    if sketch.mezzanine:
        props.append(structures.build_mezzanine(rng, look, sketch.mezzanine, sketch.blocks[0]))
    for area in sketch.stacks:
        props += stores.build_stacks(rng, look, area, 3, 0.92)
    for area in sketch.stores:
        props += stores.fill_store(rng, look, area)
    for floor in sketch.open_floor[:1]:
        props += roof.hang_things(rng, look, floor, size[2], ridge)
    return layout, look, props


def _build_aisles(
    plan_rng: np.random.Generator, rng: np.random.Generator, look: Look, sketch: Sketch, size: XYZ, ridge: float
) -> tuple[tuple[RackAisle, ...], list[Sign], list[StandingProp]]:
    # Letters run in order across the building, from either side.
    order = choose(plan_rng, (-1, 1))
    rows: dict[tuple[XY, float], list[tuple[Block, Aisle]]] = {}  # aisles whose entries are side by side
    for block in sketch.blocks:
        for aisle in block.aisles():
            rows.setdefault((block.heading, round(np.dot(aisle.entry, block.heading), 3)), []).append((block, aisle))
    lanes = [
        lane
        for (heading, _), row in rows.items()
        for lane in sorted(row, key=lambda lane: order * lane[1].entry[heading[0] != 0])
    ]
    first, deck = choose(plan_rng, (0, 0, 0, 1, 2, 4)), sketch.mezzanine
    sign_height = HEADROOM if deck else plan_rng.uniform(HEADROOM, 3.2)
    aisles, signs, props, tied = [], [], [], plan_rng.random() < 0.5
    for name, (block, aisle) in zip(LETTERS[first:], lanes, strict=False):
        junctions = []
        for mouth, outward in ((aisle.entry, -aisle.direction), (aisle.end, aisle.direction)):
            for cross in sketch.cross_aisles:
                if abs(cross.direction @ outward) < 0.5 and area_of(cross).clearance(mouth + 0.1 * outward) < 0:
                    junctions.append(_xy(mouth + outward * cross.width / 2))
                    at = _xy(mouth + outward * (AISLE_SIGN / 2 + 0.1))
                    top = deck.underside if deck and deck.deck.clearance(at) < 0 else ridge
                    props.append(hang_sign(look, name, at, sign_height, top))
                    signs += signs_of(props[-1], props[-1][0].decals, "aisle")
        left = build_rack(rng, look, block, aisle, name, "left", len(junctions) == 1)
        right = build_rack(rng, look, block, aisle, name, "right", len(junctions) == 1)
        props += [left.placement, right.placement]
        signs += left.signs + right.signs
        headroom = deck.underside - 0.06 if deck and block is sketch.blocks[0] else size[2] - roof.SERVICES
        if tied and block.racking.height > 4.0:
            props.append(tie_racks(look, block, aisle))
            headroom = block.racking.height - TIE
        faces = left.face, right.face
        aisles.append(
            RackAisle(aisle.entry, aisle.end, aisle.width, name, *faces, tuple(junctions), overhang_in(block), headroom)
        )
    return tuple(aisles), signs, props


def _xy(point: np.ndarray) -> XY:
    return float(point[0]), float(point[1])
