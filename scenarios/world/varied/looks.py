"""How a warehouse looks, whatever its floor plan: materials, colours, roof, windows, goods and light."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

import numpy as np
from ruamel.yaml import YAML

from flyproof.core.settings import Settings
from flyproof.scenarios.scene import Light, Material, Pattern, Pool
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.hall import pick
from flyproof.scenarios.world.parts import DARK_STEEL, SAFETY_YELLOW
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.layout import XY
from flyproof.scenarios.world.varied.materials import VARIANTS, make_material

Palette = tuple[Rgb, ...]
Roof = Literal["portal", "truss", "beams", "pitched"]
Windows = Literal["none", "band", "tall", "skylights"]
Lamps = Literal["strips", "pendants", "panels"]

GLARE = 1.32  # no pool is brighter: white walls would lose their texture, and orange would turn yellow
RACK_PAINTS: tuple[tuple[Rgb, Rgb], ...] = (  # uprights and beams
    ((0.13, 0.27, 0.55), (0.86, 0.42, 0.13)),
    ((0.13, 0.38, 0.3), (0.85, 0.4, 0.15)),
    ((0.62, 0.65, 0.67), (0.84, 0.66, 0.14)),
    ((0.6, 0.63, 0.66), (0.16, 0.33, 0.62)),
    ((0.16, 0.17, 0.2), (0.68, 0.17, 0.14)),
    ((0.8, 0.4, 0.14), (0.3, 0.33, 0.37)),
    ((0.12, 0.42, 0.5), (0.82, 0.7, 0.25)),
    ((0.58, 0.16, 0.14), (0.7, 0.71, 0.7)),
    ((0.7, 0.72, 0.73), (0.58, 0.6, 0.63)),
    ((0.2, 0.22, 0.25), (0.22, 0.5, 0.3)),
)
SIGN_PAINTS: tuple[tuple[Rgb, Rgb], ...] = (  # ink and paper
    ((0.04, 0.04, 0.05), (0.98, 0.84, 0.15)),
    ((0.04, 0.04, 0.05), (0.98, 0.98, 0.96)),
    ((0.98, 0.98, 0.96), (0.08, 0.2, 0.52)),
    ((0.98, 0.98, 0.96), (0.06, 0.06, 0.08)),
    ((0.98, 0.98, 0.96), (0.58, 0.08, 0.08)),
    ((0.98, 0.98, 0.96), (0.05, 0.32, 0.2)),
    ((0.04, 0.04, 0.05), (0.96, 0.6, 0.2)),
)
LINE_PAINTS: Palette = ((0.88, 0.72, 0.14), (0.88, 0.72, 0.14), (0.85, 0.85, 0.82), (0.82, 0.45, 0.15))
DOOR_PAINTS: Palette = ((0.66, 0.68, 0.7), (0.22, 0.36, 0.56), (0.8, 0.79, 0.74), (0.55, 0.2, 0.17), (0.25, 0.4, 0.33))
GUARDS = ((SAFETY_YELLOW, Pattern.HAZARD), (SAFETY_YELLOW, Pattern.WORN), (DARK_STEEL, Pattern.WORN))


class Surface(Settings):
    """Any of these materials in any of these colours."""

    materials: tuple[str, ...]
    colors: Palette


class LookEntry(Settings):
    """One look; looks.yaml explains the fields."""

    floor: Surface
    plinth: Surface
    wall: Surface
    roof: Surface
    frame: Palette
    structure: tuple[Roof, ...]
    windows: tuple[Windows, ...]
    lamps: tuple[Lamps, ...]
    goods: tuple[str, ...]
    brightness: tuple[float, float]
    warmth: tuple[float, float]
    unevenness: float


_CATALOGUE = files("flyproof.assets") / "catalogues" / "looks.yaml"
LOOKS = {name: LookEntry(**entry) for name, entry in YAML(typ="safe").load(_CATALOGUE.read_bytes()).items()}


@dataclass(frozen=True)
class Look:
    """One warehouse's choices within a `LookEntry`."""

    materials: Mapping[Pattern, Material]
    floor: Rgb
    plinth: Rgb
    wall: Rgb
    roof: Rgb
    frame: Rgb
    structure: Roof
    windows: Windows
    lamps: Lamps
    goods: tuple[str, ...]
    fullness: float  # the share of places in the racks that are loaded
    uprights: Rgb
    beams: Rgb
    sign: tuple[Rgb, Rgb]  # ink and paper
    lines: Rgb
    doors: Rgb
    guards: tuple[Rgb, Pattern]  # round doors and at the racks' ends
    sunny: bool  # patches of sunlight lie on the floor
    light: Light


def draw_look(rng: np.random.Generator, name: str, size: XY) -> Look:
    """For a building of this length and width."""
    entry = LOOKS[name]
    surfaces = {
        Pattern.FLOOR: entry.floor,
        Pattern.MASONRY: entry.plinth,
        Pattern.CLADDING: entry.wall,
        Pattern.ROOF: entry.roof,
    }
    names = {pattern: choose(rng, surface.materials) for pattern, surface in surfaces.items()}
    shared = (Pattern.CARTONS, Pattern.WRAPPED, Pattern.SACKS, Pattern.PALLET, Pattern.GRATING, Pattern.WORN)
    names |= {pattern: pattern.name.lower() for pattern in shared}
    variants = {material: choose(rng, range(VARIANTS)) for material in names.values()}
    floor, plinth, wall, roof = (pick(rng, surface.colors) for surface in surfaces.values())
    (uprights, beams), windows = choose(rng, RACK_PAINTS), choose(rng, entry.windows)
    staple = choose(rng, entry.goods)  # most warehouses hold mostly one sort of thing
    return Look(
        materials={pattern: make_material(material, variants[material]) for pattern, material in names.items()},
        floor=floor,
        plinth=plinth,
        wall=wall,
        roof=roof,
        frame=pick(rng, entry.frame),
        structure=choose(rng, entry.structure),
        windows=windows,
        lamps=choose(rng, entry.lamps),
        goods=(*entry.goods, *[staple] * choose(rng, (1, 4, 12))),
        fullness=rng.uniform(0.55, 0.97),
        uprights=uprights,
        beams=beams,
        sign=choose(rng, SIGN_PAINTS),
        lines=pick(rng, LINE_PAINTS),
        doors=pick(rng, DOOR_PAINTS),
        guards=choose(rng, (*GUARDS, (uprights, Pattern.WORN))),
        sunny=windows in ("tall", "skylights") and rng.random() < 0.6,
        light=_draw_light(rng, entry, size),
    )


def _draw_light(rng: np.random.Generator, entry: LookEntry, size: XY) -> Light:
    bearing, lean = rng.uniform(0, math.tau), rng.uniform(0.25, 1.1)
    direction = (math.sin(lean) * math.cos(bearing), math.sin(lean) * math.sin(bearing), math.cos(lean))
    warmth, brightness, key = rng.uniform(*entry.warmth), rng.uniform(*entry.brightness), rng.uniform(0.3, 0.52)
    color = (1.0 + min(warmth, 0.0), 1.0 - abs(warmth) / 3, 1.0 - max(warmth, 0.0))
    # One to each sixth of the floor, light and dark by turns, so that they never add up to black or to glare.
    columns, rows = (3, 2) if size[0] > size[1] else (2, 3)
    first = choose(rng, (0, 1))
    rise = min(entry.unevenness, GLARE / brightness - 1)
    pools = tuple(
        Pool(
            ((column + rng.uniform(0.25, 0.75)) / columns - 0.5) * size[0],
            ((row + rng.uniform(0.25, 0.75)) / rows - 0.5) * size[1],
            rng.uniform(3.5, 6.5),
            rng.uniform(0.6, 1.0) * (rise if (column + row + first) % 2 else -entry.unevenness / 3),
        )
        for column in range(columns)
        for row in range(rows)
    )
    return Light(direction, color, key * brightness, (1 - key) * brightness, pools)
