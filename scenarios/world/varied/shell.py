"""The floor and the outer walls, with their windows, fittings and loading doors."""

import math

import numpy as np

from flyproof.scenarios.scene import Decal, Pattern
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.floor_plan import ORIGIN, StandingPlace, StandingProp
from flyproof.scenarios.world.hall import DAYLIGHT, FLOOR_SHIFT, THICKNESS, pick
from flyproof.scenarios.world.parts import DARK_STEEL, STEEL, Row, block, box, pack, rod, shade
from flyproof.scenarios.world.props import Prop
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.layout import XYZ, LoadingDoor
from flyproof.scenarios.world.varied.looks import Look
from flyproof.scenarios.world.varied.markings import coat
from flyproof.scenarios.world.varied.printing import INK, PAPER, PROUD, print_sign, upright_decal
from flyproof.scenarios.world.varied.sketch import Sketch

SKIES: tuple[Rgb, ...] = (DAYLIGHT, (0.95, 0.97, 1.0), (0.66, 0.82, 0.98), (1.0, 0.93, 0.78))
NOTICES = ("NO SMOKING", "KEEP CLEAR", "SAFETY FIRST", "GOODS IN", "DISPATCH", "MIND THE TRUCKS", "RETURNS")
PIPES: tuple[Rgb, ...] = (STEEL, (0.6, 0.16, 0.13), (0.78, 0.66, 0.2), DARK_STEEL)
DOOR_SIGN = 0.9


def build_floor(rng: np.random.Generator, look: Look, size: XYZ, traits: dict[str, str]) -> StandingProp:
    """Off-centre, so that its joints do not give the world's origin away."""
    x, y = rng.uniform(-FLOOR_SHIFT, FLOOR_SHIFT, 2).tolist()
    slab = size[0] + 2 * (THICKNESS + abs(x)), size[1] + 2 * (THICKNESS + abs(y)), THICKNESS
    rows = [block((x, y, -THICKNESS), slab, look.floor, Pattern.FLOOR)]
    return Prop("floor", pack(rows), math.hypot(*size[:2]) / 2 + 1 + 3 * FLOOR_SHIFT, 0.0, traits), ORIGIN


def place_doors(rng: np.random.Generator, sketch: Sketch) -> tuple[LoadingDoor, ...]:
    """Two to five in each dock, numbered along it."""
    width, height, pitch = rng.uniform(2.5, 3.1), rng.uniform(2.8, 3.5), rng.uniform(4.2, 5.6)
    number, doors = choose(rng, (1, 1, 1, 2, 3, 5)), []
    for start, end in sketch.docks:
        length, middle = math.dist(start, end), np.add(start, end) / 2
        along = np.subtract(end, start) / length
        inward = -np.sign(middle) * np.abs(along[::-1])
        count = min(max(int(length / pitch), 2), choose(rng, (3, 4, 5)))
        shift = rng.uniform(-0.5, 0.5) * (length - count * pitch)
        for place in range(count):
            x, y = (middle + along * (shift + (place - (count - 1) / 2) * pitch)).tolist()
            yaw = math.atan2(inward[1], inward[0])
            doors.append(LoadingDoor(f"loading door {number}", number, (x, y), yaw, width, height))
            number += 1
    return tuple(doors)


def build_door(look: Look, door: LoadingDoor, glazed: bool) -> StandingProp:
    """With its number above it, and a steel plate in the floor before it."""
    width, height, text = door.width, door.height, str(door.number)
    middle = height + 0.45 + DOOR_SIGN / 2
    rows = [
        block((0.04, 0, 0), (0.08, width, height), look.doors, Pattern.SHUTTER),
        block((0.16, 0, height), (0.32, width + 0.4, 0.38), DARK_STEEL, Pattern.METAL),
        box((0.14, 0, middle), (0.28, DOOR_SIGN, DOOR_SIGN), look.sign[1]),
        box((0.08, width / 2 + 0.38, 1.4), (0.16, 0.24, 0.36), STEEL, Pattern.METAL),
        coat((1.1, 0), (2.0, width - 0.5), (0.4, 0.41, 0.43), 3, Pattern.WORN),
    ]
    for side in (-1, 1):
        rows.append(block((0.1, side * (width / 2 + 0.09), 0), (0.2, 0.18, height), *look.guards))
        for z in (1.1, 1.7, 2.3) if glazed else (1.7,) if look.windows in ("band", "skylights") else ():
            pane = (0.02, width / 2.5, 0.5) if glazed else (0.02, width / 4, 0.28)
            rows.append(box((0.08, side * width / 4.5, z), pane, DAYLIGHT, Pattern.LAMP))
    sign = upright_decal((0.28 + PROUD, 0.0, middle), 0.0, (DOOR_SIGN,) * 2, print_sign(text, *look.sign), text)
    prop = Prop("loading_door", pack(rows), width / 2 + 0.55, middle + DOOR_SIGN / 2, {"name": text}, decals=(sign,))
    return prop, StandingPlace(*door.position, door.yaw)


def frame_lines(span: float) -> list[float]:
    """Where columns stand along a wall, and beams cross the roof: about 5.5 m apart, from wall to wall."""
    return np.linspace(-span / 2, span / 2, round(span / 5.5) + 1).tolist()


def build_walls(
    rng: np.random.Generator, look: Look, size: XYZ, ridge: float, doors: tuple[LoadingDoor, ...], sky: Rgb
) -> list[StandingProp]:
    """Each faces +x in its own frame, and rises to the ridge. Nothing on it sticks out more than 0.35 m."""
    length, width, eaves = size
    plinth, pipe, stripe = rng.uniform(1.0, 2.8), pick(rng, PIPES), rng.random() < 0.4
    column = (0.34, 0.5) if look.structure == "beams" else (0.28, 0.26)
    walls = []
    for span, site in (
        (width, StandingPlace(-length / 2, 0.0, 0.0)),
        (width, StandingPlace(length / 2, 0.0, math.pi)),
        (length, StandingPlace(0.0, -width / 2, math.pi / 2)),
        (length, StandingPlace(0.0, width / 2, -math.pi / 2)),
    ):
        cos, sin = math.cos(site.yaw), math.sin(site.yaw)
        own = [door for door in doors if math.cos(door.yaw - site.yaw) > 0.5]
        taken = [cos * door.position[1] - sin * door.position[0] for door in own]
        back, outer = -THICKNESS / 2, span + 2 * THICKNESS
        rows = [
            block((back, 0, 0), (THICKNESS, outer, plinth), look.plinth, Pattern.MASONRY),
            block((back, 0, plinth), (THICKNESS, outer, ridge - plinth), look.wall, Pattern.CLADDING),
        ]
        if stripe:
            rows.append(box((0.005, 0, plinth + 0.15), (0.01, span, 0.3), look.beams, Pattern.WORN))
        if not own:
            z = rng.uniform(2.9, 3.3)
            rows += [rod((0.07, -span / 2, z + up), (0.07, span / 2, z + up), 0.05, pipe) for up in (0.0, 0.16)]
        lines = frame_lines(span)
        decals: list[Decal] = []
        for y in lines:
            foot = own[0].height + 1.5 if any(abs(y - door) < 2.3 for door in taken) else 0.0
            rows.append(block((column[0] / 2, y, foot), (*column, eaves - foot), look.frame, Pattern.WORN))
        for y in np.add(lines[1:], lines[:-1]) / 2:
            free = all(abs(y - door) > 3.2 for door in taken)
            rows += _window(look, y, span / (len(lines) - 1), eaves, sky, 3.6 if free else 5.0)
            if free:
                fittings, prints = _fitting(rng, y + rng.uniform(-0.6, 0.6))
                rows, decals = rows + fittings, decals + prints
        walls.append((Prop("wall", pack(rows), span / 2 + 2 * THICKNESS, ridge, decals=tuple(decals)), site))
    return walls


def _window(look: Look, y: float, bay: float, eaves: float, sky: Rgb, lowest: float) -> list[Row]:
    top = eaves - 0.5
    width, height = (bay - 1.0, 1.0) if look.windows == "band" else (2.4, min(top - lowest, 3.4))
    if look.windows not in ("band", "tall") or height < 0.6 or top - height < lowest - 1e-6:
        return []
    middle, frame = top - height / 2, shade(look.frame, 0.6)
    rows = [box((0.01, y, middle), (0.02, width, height), sky, Pattern.LAMP)]
    rows += [box((0.03, y + width * step / 6, middle), (0.04, 0.07, height), frame) for step in (-1, 1)]
    if look.windows == "tall":
        rows += [box((0.03, y, middle + height * step / 6), (0.04, width, 0.07), frame) for step in (-1, 1)]
    return rows


def _fitting(rng: np.random.Generator, y: float) -> tuple[list[Row], list[Decal]]:
    """A switch cabinet, a louvre, a notice, a fire exit or nothing."""
    which = rng.random()
    if which < 0.25:
        conduit = rod((0.03, y, 2.0), (0.03, y, 3.0), 0.03, DARK_STEEL)
        return [box((0.11, y, 1.6), (0.22, rng.uniform(0.5, 1.2), 0.9), STEEL, Pattern.WORN), conduit], []
    if which < 0.4:
        return [box((0.04, y, 2.2), (0.08, 1.0, 0.9), shade(STEEL, 0.7), Pattern.SHUTTER)], []
    if which < 0.7:
        text, (ink, paper) = choose(rng, NOTICES), choose(rng, ((INK, PAPER), (PAPER, (0.15, 0.3, 0.55))))
        notice = upright_decal((0.03 + PROUD, y, 2.3), 0.0, (1.8, 0.45), print_sign(text, ink, paper, 4.0), text)
        return [box((0.015, y, 2.3), (0.03, 1.8, 0.45), paper)], [notice]
    if which < 0.82:
        leaf = block((0.04, y, 0), (0.08, 0.92, 2.05), (0.45, 0.47, 0.5), Pattern.WORN)
        lamp = box((0.05, y, 2.35), (0.1, 0.4, 0.16), (0.4, 0.9, 0.55), Pattern.LAMP)
        frame, push_bar = (
            block((0.03, y, 0), (0.06, 1.1, 2.14), DARK_STEEL),
            box((0.1, y, 1.0), (0.05, 0.8, 0.05), STEEL),
        )
        return [frame, leaf, push_bar, lamp], []
    return [], []
