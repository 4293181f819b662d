"""Things that a task can name, ready to be placed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise, product

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError, unknown_name
from flyproof.scenarios.scene import Decal, Parts, Shape
from flyproof.scenarios.world.catalogue import COLORS, PROPS, Rgb
from flyproof.scenarios.world.models import CORNERS, MODELS, SIDES, TABLE_HEIGHT
from flyproof.scenarios.world.parts import DARK_STEEL, RUBBER, STEEL, WHITE, Row, block, box, disc, limb, pack, paint

PAD_THICKNESS = 0.04
HOOP_TUBE_RADIUS = 0.08
HOOP_SEGMENTS = 16
GATE_BAR = 0.16
_BOX_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


@dataclass(frozen=True)
class Opening:
    """The clear hole in a hoop or gate. Its centre is above the prop's origin, and its normal is the prop's x."""

    center_height: float
    width: float
    height: float
    radius: float | None = None  # for a hoop


@dataclass(frozen=True, eq=False)
class Prop:
    """An object in its own frame: x forward, z up, origin at the centre of its base."""

    kind: str
    parts: Parts
    radius: float
    height: float
    traits: Mapping[str, str] = field(default_factory=dict)
    opening: Opening | None = None
    surface_radius: float | None = None  # of a pad, whose top is at `height`
    decals: tuple[Decal, ...] = ()  # in its own frame; a prop that moves shows none


def assemble(kind: str, rows: Iterable[Row], traits: Mapping[str, str] | None = None) -> Prop:
    """A prop whose radius and height are measured from its solid parts."""
    parts = pack(rows)
    parts.flags.writeable = False  # props are cached and shared between scenes
    solid = parts[parts["solid"]]
    shape, half = solid["shape"], solid["half_size"]
    turns = Rotation.from_quat(solid["quaternion"]).as_matrix()
    # Each shape is a core (a box, a segment or a point) swollen by a radius: a ball's, or for a cylinder a disc's.
    swell = np.where(shape == Shape.BOX, 0.0, half[:, 0])
    core = (half - swell[:, None] * (1, 1, 0)) * (shape != Shape.SPHERE)[:, None]
    corners = solid["position"][:, None] + (core[:, None] * _BOX_CORNERS) @ turns.transpose(0, 2, 1)
    rise = swell * np.where(shape == Shape.CYLINDER, np.hypot(turns[:, 0, 2], turns[:, 1, 2]), 1.0)
    radius = (np.hypot(corners[..., 0], corners[..., 1]).max(axis=1) + swell).max()
    return Prop(kind, parts, float(radius), float((corners[..., 2].max(axis=1) + rise).max()), traits or {})


def rgb_of(color: str) -> Rgb:
    """The value of a named colour."""
    if color not in COLORS:
        raise unknown_name("colour", color, COLORS)
    return COLORS[color].rgb


@cache
def make_prop(kind: str, color: str | None = None) -> Prop:
    """Any kind in the catalogue at its usual size, and by default in its usual colour."""
    if kind not in PROPS:
        raise unknown_name("prop", kind, PROPS)
    color = color or PROPS[kind].colors[0]
    if kind == "pad":
        return make_pad(color)
    if kind == "hoop":
        return make_hoop(color)
    if kind == "gate":
        return make_gate(color)
    return assemble(kind, MODELS[kind](rgb_of(color)), {"color": color})


def make_pad(color: str, radius: float = 0.6, on_table: bool = False) -> Prop:
    """A round landing pad marked with an H, on the floor or on a table that is part of it."""
    base = TABLE_HEIGHT if on_table else 0.0
    top = base + PAD_THICKNESS
    ink = RUBBER if color in ("white", "yellow") else WHITE
    rows = [
        disc((0, 0, base), radius, PAD_THICKNESS, rgb_of(color)),
        paint((0, 0, top), (0.12 * radius, 0.5 * radius), ink),
        *(paint((0, 0.27 * radius * side, top), (0.8 * radius, 0.12 * radius), ink) for side in SIDES),
    ]
    if on_table:
        rows.append(disc((0, 0, base - 0.05), radius, 0.05, STEEL))
        rows += [block((0.6 * radius * x, 0.6 * radius * y, 0), (0.07, 0.07, base - 0.05), STEEL) for x, y in CORNERS]
    return replace(assemble("pad", rows, {"color": color}), surface_radius=radius)


def make_hoop(color: str, inner_radius: float = 0.8, center_height: float = 1.6) -> Prop:
    """An upright ring on a stand. A disc of `inner_radius` just fits through."""
    # The tube follows a polygon; the middles of its sides come nearest the centre.
    apothem = inner_radius + HOOP_TUBE_RADIUS
    reach = apothem / math.cos(math.pi / HOOP_SEGMENTS)
    angles = (np.arange(HOOP_SEGMENTS + 1) + 0.5) * math.tau / HOOP_SEGMENTS
    corners = [(0.0, reach * math.cos(angle), center_height + reach * math.sin(angle)) for angle in angles]
    stand = _stand_height("hoop", center_height - apothem - HOOP_TUBE_RADIUS) + HOOP_TUBE_RADIUS
    rows = [limb(start, end, HOOP_TUBE_RADIUS, rgb_of(color)) for start, end in pairwise(corners)]
    rows += [disc((0, 0, 0), 0.04, stand, DARK_STEEL), disc((0, 0, 0), 0.35, 0.04, DARK_STEEL)]
    opening = Opening(center_height, 2 * inner_radius, 2 * inner_radius, inner_radius)
    return replace(assemble("hoop", rows, {"color": color}), opening=opening)


def make_gate(color: str, width: float = 1.8, height: float = 1.6, center_height: float = 1.6) -> Prop:
    """An upright rectangular frame on two legs. `width` and `height` are those of the hole."""
    rgb = rgb_of(color)
    stand = _stand_height("gate", center_height - height / 2 - GATE_BAR)
    rows = []
    for side in SIDES:
        y, z = side * (width + GATE_BAR) / 2, center_height + side * (height + GATE_BAR) / 2
        rows += [
            box((0, y, center_height), (GATE_BAR, GATE_BAR, height), rgb),
            box((0, 0, z), (GATE_BAR, width + 2 * GATE_BAR, GATE_BAR), rgb),
            block((0, y, 0), (0.07, 0.07, stand + 0.01), DARK_STEEL),
            block((0, y, 0), (0.7, 0.1, 0.04), DARK_STEEL),
        ]
    return replace(assemble("gate", rows, {"color": color}), opening=Opening(center_height, width, height))


def _stand_height(kind: str, underside: float) -> float:
    if underside < 0:
        raise InputError(f"The {kind} would reach {-underside:.2f} m into the floor: raise it or make it smaller.")
    return underside
