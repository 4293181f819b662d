"""Mezzanines and rooms."""

import math

import numpy as np

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.floor_plan import StandingPlace, StandingProp
from flyproof.scenarios.world.hall import LAMPLIGHT
from flyproof.scenarios.world.parts import DARK_STEEL, SAFETY_YELLOW, STEEL, Row, bar, block
from flyproof.scenarios.world.props import assemble
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.goods import pallet_load
from flyproof.scenarios.world.varied.layout import XY, Area
from flyproof.scenarios.world.varied.looks import Look
from flyproof.scenarios.world.varied.sketch import Block, Mezzanine

DECK = 0.3  # a mezzanine's thickness
RAILING = 1.1


def centred(kind: str, rows: list[Row], center: XY) -> StandingProp:
    """A prop that stands on `center`, from rows in the world frame."""
    moved = [(*row[:4], (row[4][0] - center[0], row[4][1] - center[1], row[4][2]), *row[5:]) for row in rows]
    return assemble(kind, moved), StandingPlace(*center, 0.0)


def _sides(area: Area) -> list[tuple[XY, XY]]:
    corners = [area[:2], (area.x_max, area.y_min), area[2:], (area.x_min, area.y_max)]
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


def build_mezzanine(rng: np.random.Generator, look: Look, plan: Mezzanine, under: Block) -> StandingProp:
    """The deck on posts between the shelving's backs, with railings, stairs, lamps beneath and goods on top."""
    deck, top, heading = plan.deck, plan.underside + DECK, np.array(under.heading)
    rows = [block((*deck.center, plan.underside), (*deck.size, DECK), look.uprights, Pattern.GRATING)]
    for row in range(under.count + 1):
        beside = heading[::-1] * (row - under.count / 2) * under.pitch
        for along in np.linspace(-0.5, 0.5, 4) * (under.length - 0.2):
            base = (*(under.area.center + beside + heading * along), 0)
            rows.append(block(base, (0.18, 0.18, plan.underside), look.uprights, Pattern.WORN))
    for aisle in under.aisles():
        for share in (0.2, 0.5, 0.8):
            at = (*(aisle.entry + heading * share * aisle.length), plan.underside - 0.06)
            rows.append(block(at, (1.5, 0.14, 0.06), LAMPLIGHT, Pattern.LAMP, aisle.yaw))
    for start, end in _sides(Area(*np.add(deck, (0.04, 0.04, -0.04, -0.04)))):
        rows += [bar((*start, top + z), (*end, top + z), 0.05, SAFETY_YELLOW) for z in (RAILING / 2, RAILING)]
        for post in np.linspace(start, end, round(math.dist(start, end) / 2), endpoint=False):
            rows.append(block((*post, top), (0.05, 0.05, RAILING), SAFETY_YELLOW))
    for x in np.arange(deck.x_min + 1.2, deck.x_max - 1.0, 2.4):
        for y in np.arange(deck.y_min + 1.2, deck.y_max - 1.0, 2.4):
            if rng.random() < 0.5:
                rows += pallet_load(rng, choose(rng, look.goods), (x, y, top), 1.3)
    stairs = plan.stairs
    foot, head = np.array([*stairs.entry, 0.12]), np.array([*stairs.end, top])
    for tread in np.linspace(foot, head, 16):
        rows.append(block(tread - (0, 0, 0.04), (0.3, stairs.width - 0.1, 0.04), STEEL, yaw=stairs.yaw))
    rows.append(block(np.add(head, (*stairs.direction * 0.6, -0.1)), (1.2, stairs.width, 0.1), STEEL, yaw=stairs.yaw))
    for side in (-0.5, 0.5):
        beside = np.array([*stairs.direction[::-1] * side * (stairs.width - 0.12), 0.0])
        rail = np.add(beside, (0, 0, 1.0))
        rows += [
            bar(foot + beside, head + beside, 0.12, look.uprights),
            bar(foot + rail, head + rail, 0.05, SAFETY_YELLOW),
        ]
        rows += [bar(at + beside, at + rail, 0.04, SAFETY_YELLOW) for at in np.linspace(foot, head, 4)]
    return centred("mezzanine", rows, deck.center)


def build_room(look: Look, room: Area, height: float) -> StandingProp:
    """Offices up to the roof, with a row of dark windows on each storey."""
    rows = [
        block((*room.center, 0), (*room.size, 1.1), look.plinth, Pattern.MASONRY),
        block((*room.center, 1.1), (*room.size, height - 1.1), look.wall, Pattern.CLADDING),
    ]
    for start, end in _sides(room):
        length, yaw = math.dist(start, end), math.atan2(end[1] - start[1], end[0] - start[0])
        for at in np.linspace(start, end, 2 * max(1, round(length / 3.2)) + 1)[1::2]:
            for z in (1.3, 4.1):
                rows.append(block((*at, z), (1.9, 0.06, 1.2), DARK_STEEL, yaw=yaw))
                rows.append(block((*at, z + 0.07), (1.76, 0.08, 1.06), (0.42, 0.54, 0.62), Pattern.METAL, yaw))
    return centred("wall", rows, room.center)
