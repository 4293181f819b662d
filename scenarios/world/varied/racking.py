"""An aisle's two racks, with their loads, labels and signs."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from flyproof.scenarios.scene import Decal, Pattern
from flyproof.scenarios.world.floor_plan import StandingPlace, StandingProp
from flyproof.scenarios.world.parts import DARK_STEEL, STEEL, Row, bar, block, box, pack, rod
from flyproof.scenarios.world.props import Prop, assemble
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.goods import long_load, pallet_load, shelf_load
from flyproof.scenarios.world.varied.layout import (
    HEADROOM,
    LABEL_SIZE,
    XY,
    XYZ,
    Label,
    Named,
    RackFace,
    Side,
    Sign,
    area_of,
)
from flyproof.scenarios.world.varied.looks import Look
from flyproof.scenarios.world.varied.printing import PROUD, print_label, print_sign, upright_decal
from flyproof.scenarios.world.varied.sketch import Block
from flyproof.scenarios.world.zones import Aisle

BEAM = LABEL_SIZE[1]  # a front beam's depth, which its labels fill
POST = 0.09
TIE = 0.08  # the depth of a bar across an aisle
BAY_SIGN = (0.45, 0.3)
AISLE_SIGN = 0.8  # the side of the cube that hangs at an aisle's mouth
EYE_LEVEL = 1.7
STICKING_OUT = 0.12  # the share of slots with a load that does


class Rack(NamedTuple):
    """One side of an aisle."""

    placement: StandingProp
    face: RackFace
    signs: list[Sign]


def overhang_in(aisles: Block) -> float:
    """How far a load may stick out: never so far that under 1.8 m is left between two of them."""
    return min(0.25, (aisles.width - 1.8) / 2) if aisles.racking.style == "pallets" else 0.0


def signs_of(placement: StandingProp, decals: Sequence[Decal], names: Named) -> list[Sign]:
    """Some upright decals of a prop, in the world frame."""
    yaw = placement[1].yaw
    signs = []
    for decal in decals:
        facing = yaw + 2 * math.atan2(decal.quaternion[2], decal.quaternion[3])
        normal = round(math.cos(facing), 9) + 0.0, round(math.sin(facing), 9) + 0.0, 0.0
        signs.append(Sign(decal.text, names, _in_world(placement[1], decal.position), normal, decal.size))
    return signs


def build_rack(
    rng: np.random.Generator, look: Look, aisles: Block, aisle: Aisle, name: str, side: Side, dead_end: bool
) -> Rack:
    """In its own frame x runs along the aisle, and the origin is under its middle."""
    racking, out = aisles.racking, -1 if side == "left" else 1  # the sign of y towards the aisle
    (dx, dy), offset = aisles.heading, -out * (aisle.width + racking.depth) / 2
    middle = np.add(aisle.entry, aisle.end) / 2
    site = StandingPlace(float(middle[0] - dy * offset), float(middle[1] + dx * offset), aisle.yaw)
    front, facing, normal = out * racking.depth / 2, out * math.pi / 2, (-dy * out + 0.0, dx * out + 0.0, 0.0)
    numbers = tuple(2 * bay + (1 if side == "left" else 2) for bay in range(aisles.bays))
    tops = (*(shelf - BEAM for shelf in racking.shelves[1:]), racking.height)
    sign_top = min(racking.shelves, key=lambda shelf: abs(shelf - EYE_LEVEL))
    rows, labels, decals, bay_signs = _beams(look, aisles, out), [], [], []
    for bay, number in enumerate(numbers):
        x = (bay + 0.5) * racking.bay_length - aisles.length / 2
        rows += _frame(look, aisles, x - (racking.bay_length - POST) / 2, braced=bay % 2 == 0)
        for shelf, (z, top) in enumerate(zip(racking.shelves, tops, strict=True), 1):
            rows += _loads(rng, look, aisles, (x, z), top - z - 0.08, out)
            text, at = f"{name}-{number:02}-{shelf}", (x, front + out * PROUD, z - BEAM / 2)
            slot, opening = _in_world(site, (x, front, (z + top) / 2)), (racking.bay_length - POST, top - z)
            labels.append(Label(text, _in_world(site, at), normal, name, side, number, shelf, slot, opening))
            decals.append(upright_decal(at, facing, LABEL_SIZE, print_label(text), text))
        # Beside the label, on the side from which a vehicle comes in.
        at, text = (x - 0.56, front + out * 2 * PROUD, sign_top - BAY_SIGN[1] / 2), f"{number:02}"
        rows.append(box((at[0], front - out * 0.007, at[2]), (BAY_SIGN[0], 0.02, BAY_SIGN[1]), look.sign[1]))
        bay_signs.append(upright_decal(at, facing, BAY_SIGN, print_sign(text, *look.sign, 1.5), text))
    rows += _frame(look, aisles, (aisles.length - POST) / 2, braced=True)
    end_signs = []
    for end in (-1,) if dead_end else (-1, 1):
        x, size = end * aisles.length / 2, min(0.8, racking.depth - 0.1)
        rows.append(box((x - end * 0.005, 0, EYE_LEVEL + 0.2), (0.02, size, size), look.sign[1]))
        rows.append(block((x - end * 0.05, 0, 0), (0.11, racking.depth - 0.02, 0.36), *look.guards))
        at = (x + end * (0.005 + PROUD), 0.0, EYE_LEVEL + 0.2)
        end_signs.append(upright_decal(at, math.pi * (end < 0), (size, size), print_sign(name, *look.sign), name))
    radius, traits = math.hypot(aisles.length / 2, racking.depth / 2 + 0.25) + 0.02, {"name": f"{name} {side}"}
    prop = Prop("rack", pack(rows), radius, racking.height, traits, decals=(*decals, *bay_signs, *end_signs))
    start, finish = (_in_world(site, (end * aisles.length / 2, front, 0.0))[:2] for end in (-1, 1))
    face = RackFace(
        f"rack {name} {side}",
        name,
        side,
        start,
        finish,
        normal,
        racking.height,
        numbers,
        racking.shelves,
        tuple(labels),
    )
    placement = prop, site
    return Rack(placement, face, [*signs_of(placement, bay_signs, "bay"), *signs_of(placement, end_signs, "aisle")])


def hang_sign(look: Look, name: str, at: XY, bottom: float, roof: float) -> StandingProp:
    """A cube with the aisle's letter on all four sides, so that it reads from along the cross aisle too."""
    middle, reach = max(bottom, HEADROOM) + AISLE_SIGN / 2, AISLE_SIGN / 2 + PROUD
    rows = [box((0, 0, middle), (AISLE_SIGN,) * 3, look.sign[1]), rod((0, 0, middle), (0, 0, roof), 0.012, DARK_STEEL)]
    picture = print_sign(name, *look.sign)
    decals = tuple(
        upright_decal((reach * math.cos(yaw), reach * math.sin(yaw), middle), yaw, (AISLE_SIGN,) * 2, picture, name)
        for yaw in (0.0, math.pi / 2, math.pi, -math.pi / 2)
    )
    return Prop("sign", pack(rows), 0.71 * AISLE_SIGN, roof, {"name": name}, decals=decals), StandingPlace(*at, 0.0)


def tie_racks(look: Look, aisles: Block, aisle: Aisle) -> StandingProp:
    """Bars across the top of an aisle, from each frame to the one opposite."""
    xs = np.linspace(-0.5, 0.5, aisles.bays + 1) * (aisles.length - POST)
    rows = [block((x, 0, aisles.racking.height - TIE), (0.07, aisle.width, TIE), look.uprights) for x in xs]
    return assemble("ties", rows), StandingPlace(*area_of(aisle).center, aisle.yaw)


def _in_world(site: StandingPlace, point: XYZ) -> XYZ:
    cos, sin = math.cos(site.yaw), math.sin(site.yaw)
    return site.x + cos * point[0] - sin * point[1], site.y + sin * point[0] + cos * point[1], point[2]


def _beams(look: Look, aisles: Block, out: int) -> list[Row]:
    length, depth, rows = aisles.length - 0.02, aisles.racking.depth, []
    for z in aisles.racking.shelves:
        rows.append(box((0, out * (depth / 2 - 0.025), z - BEAM / 2), (length, 0.05, BEAM), look.beams, Pattern.WORN))
        if aisles.racking.style == "shelving":
            rows.append(box((0, -out * 0.02, z - 0.02), (length, depth - 0.06, 0.04), STEEL, Pattern.WORN))
        else:
            rows.append(box((0, -out * (depth / 2 - 0.03), z - 0.06), (length, 0.05, 0.12), look.beams, Pattern.WORN))
    return rows


def _frame(look: Look, aisles: Block, x: float, braced: bool) -> list[Row]:
    height, edge = aisles.racking.height, (aisles.racking.depth - POST) / 2 + 0.002
    rows = [block((x, y, 0), (POST, POST, height), look.uprights, Pattern.WORN) for y in (-edge, edge)]
    steps = round(height / 1.3) if braced else 0
    zigzag = [(x, edge * (-1) ** step, 0.4 + (height - 0.5) * step / max(steps, 1)) for step in range(steps + 1)]
    return [*rows, *(bar(start, end, 0.04, look.uprights) for start, end in pairwise(zigzag))]


def _loads(rng: np.random.Generator, look: Look, aisles: Block, slot: XY, room: float, out: int) -> list[Row]:
    (x, z), racking, rows = slot, aisles.racking, []
    places = 2 if racking.style == "pallets" else 3
    width, goods = (racking.bay_length - 2 * POST) / places, choose(rng, look.goods)
    for place in range(places):
        if rng.random() > look.fullness:
            continue
        along = x + (place - (places - 1) / 2) * width
        if racking.style == "shelving":
            rows.append(shelf_load(rng, goods, (along, 0, z), (width, racking.depth - 0.1, room)))
            continue
        # Only at a bay's far end, where it hides neither the label nor the number.
        if place == 1 and rng.random() < STICKING_OUT:
            rows += long_load(rng, (along, 0, z), room, out * (racking.depth / 2 + overhang_in(aisles)))
        else:
            rows += pallet_load(rng, goods, (along, 0, z), room)
    return rows
