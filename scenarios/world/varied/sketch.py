"""A floor plan as rectangles, before anything is built on it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from flyproof.scenarios.world.varied.layout import XY, Area
from flyproof.scenarios.world.zones import Aisle

FLUE = 0.2  # between two racks that stand back to back


@dataclass(frozen=True)
class Racking:
    """The build of a rack."""

    style: Literal["pallets", "shelving"]
    depth: float
    bay_length: float
    shelves: tuple[float, ...]  # the height of each one's top
    height: float


@dataclass(frozen=True)
class Block:
    """Parallel aisles, each between two racks of its own."""

    racking: Racking
    count: int
    bays: int
    width: float  # of each aisle
    heading: XY = (1.0, 0.0)  # from the aisles' entries to their ends
    area: Area = Area(0.0, 0.0, 0.0, 0.0)  # noqa: RUF009

    @property
    def length(self) -> float:
        return self.bays * self.racking.bay_length

    @property
    def pitch(self) -> float:
        return self.width + 2 * self.racking.depth + FLUE

    @property
    def breadth(self) -> float:
        return self.count * self.pitch - FLUE

    def at(self, x_min: float, y_min: float, heading: XY) -> "Block":
        """Put down with its lowest corner here."""
        dx, dy = (self.length, self.breadth) if heading[0] else (self.breadth, self.length)
        return replace(self, heading=heading, area=Area(x_min, y_min, x_min + dx, y_min + dy))

    def aisles(self) -> list[Aisle]:
        """From right to left, as seen from their entries."""
        heading = np.array(self.heading)
        left = np.array([-heading[1], heading[0]])
        middles = self.area.center + np.outer((np.arange(self.count) - (self.count - 1) / 2) * self.pitch, left)
        ends = (middles[:, None] + np.outer((-0.5, 0.5), heading * self.length)).tolist()
        return [Aisle((x, y), (end_x, end_y), self.width) for (x, y), (end_x, end_y) in ends]


@dataclass(frozen=True)
class Mezzanine:
    """A steel deck over a block of shelving."""

    deck: Area
    underside: float
    stairs: Aisle  # from their foot to their head


@dataclass(frozen=True)
class Sketch:
    """A family draws one with a corner at the origin; `posed` then centres it."""

    size: XY
    blocks: tuple[Block, ...]
    cross_aisles: tuple[Aisle, ...]
    open_floor: tuple[Area, ...]
    docks: tuple[tuple[XY, XY], ...]  # stretches of outer wall that take loading doors
    stores: tuple[Area, ...] = ()  # strips by the walls where things are kept
    stacks: tuple[Area, ...] = ()  # goods piled on the floor
    rooms: tuple[Area, ...] = ()  # walled off, up to the roof
    mezzanine: Mezzanine | None = None

    def posed(self, rng: np.random.Generator) -> "Sketch":
        """Centred on the origin, in any of its eight turns and mirror images."""
        swap, flip_x, flip_y = (rng.random(3) < 0.5).tolist()

        def vector(x: float, y: float) -> XY:
            x, y = (-x if flip_x else x) + 0.0, (-y if flip_y else y) + 0.0
            return (y, x) if swap else (x, y)

        def point(at: XY) -> XY:
            return vector(at[0] - self.size[0] / 2, at[1] - self.size[1] / 2)

        def area(old: Area) -> Area:
            xs, ys = zip(point(old[:2]), point(old[2:]), strict=True)
            return Area(min(xs), min(ys), max(xs), max(ys))

        def aisle(old: Aisle) -> Aisle:
            return Aisle(point(old.entry), point(old.end), old.width)

        deck = self.mezzanine
        return Sketch(
            (self.size[1], self.size[0]) if swap else self.size,
            tuple(replace(block, heading=vector(*block.heading), area=area(block.area)) for block in self.blocks),
            tuple(map(aisle, self.cross_aisles)),
            tuple(map(area, self.open_floor)),
            tuple((point(start), point(end)) for start, end in self.docks),
            tuple(map(area, self.stores)),
            tuple(map(area, self.stacks)),
            tuple(map(area, self.rooms)),
            deck and Mezzanine(area(deck.deck), deck.underside, aisle(deck.stairs)),
        )
