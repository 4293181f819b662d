"""One attempt at laying out an episode: the start, and the objects that its stages have placed so far."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.legs.steering import Obstacle, Timetable, bearing
from flyproof.scenarios.scene import PART, Scene
from flyproof.scenarios.tasks.custom import CustomObject
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.wording import either, synonyms
from flyproof.scenarios.world import PROPS, Circle, Corridor, Prop, SceneBuilder, Zone, make_prop
from flyproof.scenarios.world.parts import pack, paint

T = TypeVar("T")
SIGHT_MARGIN = 0.3  # m kept free of clutter beside the line of sight to an object
OBJECT_BERTH = 0.6  # m from an object's edge to the centre of a vehicle that steers round it
PERSON_BERTH = 1.4
LOW = 0.6  # m; anything lower is flown over


class UnfitError(Exception):
    """This attempt does not give a valid episode. The message completes "the layout failed because ..."."""


@dataclass(frozen=True)
class PlacedObject:
    """An object that a stage has placed."""

    index: int  # among the placement's things
    name: str
    prop: Prop
    x: float
    y: float
    yaw: float
    room: float  # how far from its centre other objects' edges stay
    track: Timetable

    @property
    def xy(self) -> tuple[float, float]:
        return self.x, self.y

    @property
    def color(self) -> str:
        return self.prop.traits["color"]

    @property
    def focus(self) -> tuple[float, float, float]:
        """Where a camera looks to see it."""
        return self.x, self.y, min(self.prop.height / 2, 1.2)


@dataclass(eq=False)
class Placement:
    """Stages draw on an empty copy of the hall, so that a failed attempt costs little and leaves nothing behind."""

    rng: np.random.Generator
    hall: SceneBuilder
    vehicle: Vehicle
    custom: Mapping[str, CustomObject]
    object_stages: int  # how many of the episode's stages name an object
    start: Pose = Pose(0.0, 0.0, 0.0, 0.0)  # noqa: RUF009
    colors: tuple[str, ...] = ()  # those that earlier stages used: later ones prefer them
    at_rest: bool = True  # the stage before ends at rest, or there is none
    ends: tuple[Pose, ...] = ()  # where a route has come to, on each of its branches
    # In a fixed site, a stage's target and its look-alikes stand already.
    named: tuple[PlacedObject, list[PlacedObject]] | None = None
    things: list[PlacedObject] = field(default_factory=list)
    keep_out: list[Zone] = field(default_factory=list)
    additions: list[Callable[[SceneBuilder], int]] = field(default_factory=list)
    draft: SceneBuilder = field(init=False)

    def __post_init__(self) -> None:
        self.draft = SceneBuilder(self.hall.layout)

    def sketch(self) -> Scene:
        """The things alone, without the hall. `PlacedObject.index` counts its objects."""
        # A builder cannot finish a scene with nothing fixed in it. Paint under the floor is neither seen nor hit.
        self.draft.add(Prop("marking", pack([paint((0, 0, -1), (0.1, 0.1), (0, 0, 0))]), 0.0, 0.0), (0, 0))
        return self.draft.build()

    def pick(self, options: Sequence[T]) -> T:
        """Any one, all alike."""
        return options[int(self.rng.integers(len(options)))]

    def within(self, span: tuple[float, float]) -> float:
        """Any value in a range."""
        return float(self.rng.uniform(*span))

    def ahead(self, forward: ArrayLike, left: ArrayLike = 0.0, of: Pose | None = None) -> Floats:
        """World (..., 2) of points given in the heading frame of a pose, by default the start."""
        x, y, _, yaw = of or self.start
        cos, sin = math.cos(yaw), math.sin(yaw)
        forward, left = np.asarray(forward, dtype=float), np.asarray(left, dtype=float)
        return np.stack([x + forward * cos - left * sin, y + forward * sin + left * cos], axis=-1)

    def on_floor(self, points: Floats, margin: float) -> np.ndarray:
        """Which of (..., 2) points are at least `margin` inside the open floor."""
        floor = self.hall.work_floor
        return (np.abs(points[..., 0]) <= floor.half_x - margin) & (np.abs(points[..., 1]) <= floor.half_y - margin)

    def require_on_floor(self, points: Floats, margin: float) -> None:
        if not self.on_floor(points, margin).all():
            raise UnfitError("something fell outside the open floor")

    def anywhere(self, height: float, margin: float) -> Pose:
        """Any place at least `margin` inside the open floor, and any heading."""
        floor = self.hall.work_floor
        x, y = (self.within((margin - half, half - margin)) for half in (floor.half_x, floor.half_y))
        return Pose(x, y, height, self.within((-math.pi, math.pi)))

    def all_round(self, count: int, distance: tuple[float, float]) -> Floats:
        """Places (N, 2) in any direction from the start, in any order, no two in nearly the same direction."""
        bearings = self.rng.uniform(-math.pi, math.pi, (200, count))
        ranges = self.rng.uniform(*distance, bearings.shape)
        points = self.ahead(ranges * np.cos(bearings), ranges * np.sin(bearings))
        turns = np.sort(bearings, axis=1)
        apart = np.diff(turns, append=turns[:, :1] + math.tau, axis=1).min(axis=1) >= math.radians(30)
        fitting = points[apart & self.on_floor(points, 1.0).all(axis=1)]
        if not len(fitting):
            raise UnfitError(f"{count} things did not fit round the start at {distance[0]:g} to {distance[1]:g} m")
        return fitting[0]

    def prop(self, kind: str, color: str) -> Prop:
        """One of the scenario's own kinds, or of the catalogue's."""
        return self.custom[kind].prop(kind, color) if kind in self.custom else make_prop(kind, color)

    def noun(self, kind: str, plural: bool = False) -> str:
        """A template for what a kind is called; the usual word comes up most."""
        nouns = (self.custom[kind].nouns or (kind,)) if kind in self.custom else PROPS[kind].nouns
        if plural:
            nouns = tuple(noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s") for noun in nouns)
        return either([nouns[0], *nouns])

    def words(self, thing: PlacedObject, plural: bool = False) -> str:
        """A template such as "blue (drum|barrel)"."""
        return f"{synonyms(thing.color)} {self.noun(thing.prop.kind, plural)}"

    def find(self, kind: str, color: str) -> list[PlacedObject]:
        """The things that those two words fit."""
        return [thing for thing in self.things if thing.prop.kind == kind and thing.color == color]

    def facing(self, thing: PlacedObject, origin: Pose | None = None) -> Pose:
        """A pose, by default the start, turned towards a thing."""
        origin = origin or self.start
        return origin._replace(yaw=bearing(origin, *thing.xy))

    def obstacles(self, but: PlacedObject | None = None) -> tuple[Obstacle, ...]:
        """What a reference at cruising height steers round."""
        wider = self.vehicle.oversize
        return tuple(
            Obstacle(
                thing.track, thing.prop.radius + wider + (PERSON_BERTH if thing.prop.kind == "worker" else OBJECT_BERTH)
            )
            for thing in self.things
            if thing is not but and thing.prop.height > LOW
        )

    def put(
        self,
        prop: Prop,
        position: ArrayLike,
        yaw: float,
        room: float,
        clear: float | None = None,
        seen_from: Pose | None = None,
    ) -> PlacedObject:
        """Stand a prop on the floor. Clutter stays `clear` from its centre (by default `room`), and out of the view."""
        x, y = np.asarray(position, dtype=float).tolist()
        self.keep_out += [
            Circle((x, y), clear or room),
            Corridor([(seen_from or self.start)[:2], (x, y)], prop.radius + SIGHT_MARGIN),
        ]
        return self.enlist(lambda builder: builder.add(prop, (x, y), yaw), room, prop)

    def enlist(
        self, add: Callable[[SceneBuilder], int], room: float, prop: Prop | None = None, track: Floats | None = None
    ) -> PlacedObject:
        """Record whatever `add` puts in a hall, to be done again in the real one."""
        placed = self.draft.objects[add(self.draft)]
        x, y, _ = placed.position
        prop = prop or Prop(placed.kind, np.empty(0, PART), placed.radius, placed.height, placed.traits)
        rows = ((0.0, x, y),) if track is None else tuple((t, x, y) for t, x, y in track[:, :3].round(3).tolist())
        self.additions.append(add)
        self.things.append(PlacedObject(len(self.things), placed.name, prop, x, y, placed.yaw, room, rows))
        return self.things[-1]
