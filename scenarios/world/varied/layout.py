"""What a task needs to know of a warehouse: its aisles, racks, labels, doors and free floor, in the world frame."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import shortest_path

from flyproof.core.errors import unknown_name
from flyproof.core.frames import Floats
from flyproof.scenarios.world.zones import Aisle

Side = Literal["left", "right"]
"""As seen from an aisle's entry."""
Named = Literal["aisle", "bay", "door"]
XY = tuple[float, float]
XYZ = tuple[float, float, float]

HEADROOM = 2.6  # nothing of the building hangs lower over an aisle, a cross aisle or the open floor
LABEL_SIZE = (0.36, 0.18)
CODE_CELLS = 21  # along each side of a label's QR code
CODE_SHARE = 21 / 24  # of a label's height that its code takes
LABEL_MODULE = LABEL_SIZE[1] * CODE_SHARE / CODE_CELLS  # the side of one cell: 7.5 mm


class Area(NamedTuple):
    """A rectangle of floor, with its sides along x and y."""

    x_min: float
    y_min: float
    x_max: float
    y_max: float

    @property
    def center(self) -> XY:
        return (self.x_min + self.x_max) / 2, (self.y_min + self.y_max) / 2

    @property
    def size(self) -> XY:
        return self.x_max - self.x_min, self.y_max - self.y_min

    def clearance(self, points: ArrayLike) -> Floats:
        """How far outside each of (..., 2) points is; negative inside."""
        beyond = np.abs(np.asarray(points, dtype=float)[..., :2] - self.center) - np.divide(self.size, 2)
        return np.linalg.norm(beyond.clip(min=0), axis=-1) + beyond.max(axis=-1).clip(max=0)

    def draw_point(self, rng: np.random.Generator, margin: float = 0.0) -> XY:
        """Any point at least `margin` inside."""
        x, y = rng.uniform(np.add(self[:2], margin), np.subtract(self[2:], margin)).tolist()
        return x, y


def area_of(aisle: Aisle) -> Area:
    """The floor of an aisle or a cross aisle."""
    beside = np.abs(aisle.direction[::-1]) * aisle.width / 2
    low, high = np.minimum(aisle.entry, aisle.end) - beside, np.maximum(aisle.entry, aisle.end) + beside
    return Area(*low.tolist(), *high.tolist())


@dataclass(frozen=True)
class Label:
    """The label of one slot, on the beam under it. Its print and its QR code both say `text`."""

    text: str  # aisle, bay and shelf, such as "C-07-2"
    center: XYZ
    normal: XYZ  # level, out into the aisle
    aisle: str
    side: Side
    bay: int  # odd on the left and even on the right, counting from the entry
    shelf: int  # 1 is the lowest
    slot_center: XYZ  # of the opening above the label, in the plane of the rack's face
    slot_size: XY  # its width and height
    size: XY = LABEL_SIZE

    @property
    def code_size(self) -> float:
        """The side of its QR code."""
        return self.size[1] * CODE_SHARE

    @property
    def code_center(self) -> XYZ:
        """The middle of its QR code, which fills the half of it that is on a reader's left."""
        (x, y, z), left = self.center, self.size[0] / 4
        return x + left * self.normal[1], y - left * self.normal[0], z


@dataclass(frozen=True)
class RackFace:
    """The front of the rack along one side of an aisle."""

    rack: str  # the name of its object in the scene
    aisle: str
    side: Side
    start: XY  # at the aisle's entry
    end: XY
    normal: XYZ  # level, out into the aisle
    height: float
    bays: tuple[int, ...]  # their numbers, from the entry
    shelves: tuple[float, ...]  # the height of each one's top, from the lowest
    labels: tuple[Label, ...]  # bay by bay, each from the lowest shelf


@dataclass(frozen=True)
class RackAisle(Aisle):
    """A named aisle. `entry` and `end` are on its centre line, level with the racks' ends; `width` is face to face."""

    name: str
    left: RackFace
    right: RackFace
    junctions: tuple[XY, ...]  # where its centre line meets a cross aisle's: before the entry, and past an open end
    overhang: float  # the furthest that a load sticks out from a face
    headroom: float  # nothing crosses it lower than this

    @property
    def dead_end(self) -> bool:
        return len(self.junctions) == 1

    @property
    def faces(self) -> tuple[RackFace, RackFace]:
        return self.left, self.right

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.left.labels + self.right.labels


@dataclass(frozen=True)
class Sign:
    """One face of a sign that gives an aisle's letter, a bay's number or a loading door's."""

    text: str
    names: Named
    center: XYZ
    normal: XYZ
    size: XY


@dataclass(frozen=True)
class LoadingDoor:
    """A closed roller door in an outer wall, with open floor before it."""

    name: str  # of its object in the scene, such as "loading door 3"
    number: int  # on its sign
    position: XY  # the middle of its sill
    yaw: float  # into the building
    width: float
    height: float

    def before(self, distance: float) -> XY:
        """The point this far into the building from its middle."""
        return self.position[0] + distance * math.cos(self.yaw), self.position[1] + distance * math.sin(self.yaw)


@dataclass(frozen=True, eq=False)
class WarehouseLayout:
    """Where everything fixed is. Aisles, cross aisles and open floor run along x or y, and do not overlap racks."""

    plan: str  # its family
    look: str
    size: XYZ  # of the inside, centred on the origin
    aisles: tuple[RackAisle, ...]  # by name
    cross_aisles: tuple[Aisle, ...]
    open_floor: tuple[Area, ...]  # largest first, which is at least 9 m by 12 m
    doors: tuple[LoadingDoor, ...]
    signs: tuple[Sign, ...]

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        return tuple(label for aisle in self.aisles for label in aisle.labels)

    def aisle(self, name: str) -> RackAisle:
        """The aisle with this letter."""
        named = {aisle.name: aisle for aisle in self.aisles}
        if name not in named:
            raise unknown_name("aisle", name, named)
        return named[name]

    @cached_property
    def center_lines(self) -> Floats:
        """(N, 2, 2): the ends of each cross aisle's centre line, and each aisle's as far as its junctions."""
        aisles = [(aisle.junctions[0], aisle.end if aisle.dead_end else aisle.junctions[1]) for aisle in self.aisles]
        return np.array([*((cross.entry, cross.end) for cross in self.cross_aisles), *aisles])

    def route(self, start: ArrayLike, end: ArrayLike) -> Floats:
        """The corners (N, 2) of the shortest way along centre lines, between the points on them nearest these two."""
        low, high = self.center_lines.min(axis=1), self.center_lines.max(axis=1)
        nodes = []
        for point in (np.asarray(start, dtype=float)[:2], np.asarray(end, dtype=float)[:2]):
            nearest = point.clip(low, high)
            nodes.append(nearest[np.linalg.norm(nearest - point, axis=1).argmin()])
        for a, b in combinations(range(len(low)), 2):
            meeting = np.maximum(low[a], low[b])
            if (meeting <= np.minimum(high[a], high[b]) + 1e-6).all():
                nodes.append(meeting)
        points = np.array(nodes)
        on_line = ((points[:, None] >= low - 1e-6) & (points[:, None] <= high + 1e-6)).all(axis=2)
        # The toll on each hop keeps points that are no corner out of the way.
        lengths = (np.linalg.norm(points[:, None] - points, axis=2) + 1e-3) * (on_line @ on_line.T)
        previous = shortest_path(lengths, indices=1, return_predecessors=True)[1]
        way = [0]
        while way[-1] != 1:
            way.append(previous[way[-1]])
        return points[way]
