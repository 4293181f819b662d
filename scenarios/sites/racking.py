"""A site's aisles as a layout, with their labels and signs drawn on the building, ready to be furnished."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.scene import PART, Parts, Scene
from flyproof.scenarios.sites.description import SiteAisle, SiteLabel
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.world import (
    LABEL_SIZE,
    Label,
    Prop,
    RackAisle,
    RackFace,
    WarehouseLayout,
    label_decal,
    print_sign,
    upright_decal,
)
from flyproof.scenarios.world.builder import Builder
from flyproof.scenarios.world.varied.layout import Side
from flyproof.scenarios.world.varied.printing import PROUD

LEEWAY = 0.4  # m by which the building may stand proud of a stated face, and still have its labels on it
JUNCTION = 1.3  # m from an aisle's mouth, where people pass it
SIGN = 0.6  # m, the side of an aisle's sign
SIGN_HEIGHT = 2.6
TOP_SLOT = 1.0  # m from the highest label up to where a next would be
_OUTLINE = np.array([(across, up) for across in (-0.5, -0.25, 0, 0.25, 0.5) for up in (-0.5, 0, 0.5)]) * LABEL_SIZE


@dataclass(eq=False)
class SiteBuilder(Builder):
    """A site that is being furnished. Each `add` returns the new object's index in `objects`."""

    scene: Scene
    layout: WarehouseLayout

    @classmethod
    def bare(cls, scene: Scene, aisles: tuple[RackAisle, ...] = ()) -> "SiteBuilder":
        """With nothing added yet."""
        names = Counter(thing.name.rstrip("0123456789").rstrip() for thing in scene.objects)
        layout = WarehouseLayout("site", "site", scene.size, aisles, (), (), (), ())
        return cls(scene, layout, objects=list(scene.objects), _names=names)

    @classmethod
    def of(cls, site: FixedSite) -> "SiteBuilder":
        """With its aisles' labels and signs."""
        solid = site.scene.parts[site.scene.parts["solid"]]
        aisles = tuple(_aisle(name, stated, solid, site.scene.size[2]) for name, stated in site.aisles.items())
        builder = cls.bare(site.scene, aisles)
        for aisle in aisles:
            builder.add(_print(aisle, site.scene.size[2]), (0.0, 0.0))
        return builder

    def build(self) -> Scene:
        """The site with all that has been added."""
        scene = replace(self.scene, objects=tuple(self.objects), movers=(*self.scene.movers, *self._movers))
        if not self._fixed:
            return scene
        added = self._scene(scene.size, scene.light)
        return replace(scene, parts=np.concatenate([scene.parts, added.parts]), decals=(*scene.decals, *added.decals))


def _aisle(name: str, stated: SiteAisle, solid: Parts, roof: float) -> RackAisle:
    entry, end = complex(*stated.entry), complex(*stated.end)
    way = (end - entry) / abs(end - entry)
    left, right = (_face(name, stated, side, solid) for side in ("left", "right"))
    mouths = tuple((point.real, point.imag) for point in (entry - JUNCTION * way, end + JUNCTION * way))
    return RackAisle(stated.entry, stated.end, stated.width, name, left, right, mouths, 0.0, roof)


def _face(name: str, stated: SiteAisle, side: Side, solid: Parts) -> RackFace:
    entry, end = complex(*stated.entry), complex(*stated.end)
    out = (-1j if side == "left" else 1j) * (end - entry) / abs(end - entry)
    first, last = entry - out * stated.width / 2, end - out * stated.width / 2
    marks = [mark for mark in stated.labels if ((complex(*mark.at[:2]) - entry) / out).real < 0]
    for bay in range(stated.bays or 0) if side in stated.sides else ():
        number, at = 2 * bay + (1 if side == "left" else 2), first + (last - first) * (bay + 0.5) / (stated.bays or 1)
        for shelf, z in enumerate(stated.shelves, start=1):
            on = at + out * _proud_of(solid, at, z, out)
            marks.append(
                SiteLabel(text=f"{name}-{number:02}-{shelf}", at=(on.real, on.imag, z), bay=number, shelf=shelf)
            )
    labels = tuple(_label(name, side, mark, marks, out, abs(end - entry)) for mark in marks)
    heights = tuple(sorted({label.center[2] for label in labels}))
    bays = tuple(sorted({label.bay for label in labels}))
    ends = (first.real, first.imag), (last.real, last.imag)
    normal = (out.real, out.imag, 0.0)
    return RackFace(f"aisle {name}", name, side, *ends, normal, max(heights, default=0.0), bays, heights, labels)


def _proud_of(solid: Parts, at: complex, z: float, out: complex) -> float:
    """How far out from the stated face a label must be, for nothing to cover any of it."""
    origin = at + out * (LEEWAY + 1.0)
    spots = at + 1j * out * _OUTLINE[:, 0] - origin
    hits = first_hits(solid, (origin.real, origin.imag, z), np.column_stack([spots.real, spots.imag, _OUTLINE[:, 1]]))[
        0
    ]
    proud = (1 - hits) * (LEEWAY + 1.0)
    return float(proud[np.abs(proud) <= LEEWAY].max(initial=0.0))


def _label(aisle: str, side: Side, mark: SiteLabel, marks: list[SiteLabel], out: complex, length: float) -> Label:
    """Its slot is as wide as the gap to the next label along, and as high as the gap to the next one up."""
    (x, y, z), others = mark.at, [other for other in marks if other is not mark]
    beside = [math.dist(other.at[:2], (x, y)) for other in others if other.bay != mark.bay]
    above = [other.at[2] - z for other in others if other.bay == mark.bay and other.at[2] > z + LABEL_SIZE[1]]
    width = max(min(beside, default=length), LABEL_SIZE[0])
    height = min(above, default=TOP_SLOT) - LABEL_SIZE[1]
    center, slot = (x + PROUD * out.real, y + PROUD * out.imag, z), (x, y, z + (LABEL_SIZE[1] + height) / 2)
    return Label(mark.text, center, (out.real, out.imag, 0.0), aisle, side, mark.bay, mark.shelf, slot, (width, height))


def _print(aisle: RackAisle, roof: float) -> Prop:
    """Its labels, and over each mouth its name on the four sides of a cube. They are seen, and never hit."""
    decals = [label_decal(0, label) for label in aisle.labels]
    z, picture = min(SIGN_HEIGHT, max(roof - SIGN, 1.8)), print_sign(aisle.name)
    for x, y in (aisle.entry, aisle.end):
        for yaw in aisle.yaw + np.arange(4) * math.pi / 2:
            at = x + SIGN / 2 * math.cos(yaw), y + SIGN / 2 * math.sin(yaw), z
            decals.append(upright_decal(at, float(yaw), (SIGN, SIGN), picture, aisle.name))
    return Prop("signs", np.empty(0, PART), 0.0, 0.0, {"name": aisle.name}, decals=tuple(decals))
