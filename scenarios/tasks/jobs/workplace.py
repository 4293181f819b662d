"""One attempt at laying out jobs in a building: where the vehicle has got to, and what has been put in its way."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.episode import Split
from flyproof.scenarios.geometry import distances, first_hits, visible_share
from flyproof.scenarios.legs.steering import Point
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.limits import Limits
from flyproof.scenarios.scene import PART, Parts, Scene, place
from flyproof.scenarios.sites.targets import things_of
from flyproof.scenarios.tasks.generator import CRUISE_HEIGHT
from flyproof.scenarios.tasks.jobs.building import Building, standing
from flyproof.scenarios.tasks.objects import PALETTE, half_view
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.tasks.quantities import draw_number
from flyproof.scenarios.wording import either
from flyproof.scenarios.world import PROPS, Prop, Warehouse

T = TypeVar("T")
AMPLE = 1.0  # m; more room than this is not measured
UNDER_CEILING = 0.45  # m that the reference keeps below a ceiling rule
IMAGE_SIZE = 224
MIN_PIXELS = 25.0
PLACES = 1500  # drawn at once, for things to stand on
USUAL_RADIUS = 0.25  # m; every generated aisle has a way for a vehicle up to this size


@dataclass(eq=False)
class Workplace(Placement):
    """A job is planned from `here`, at the time `clock`. A `PlacedObject.index` counts the scene's own objects."""

    building: Building = field(kw_only=True)
    split: Split = field(kw_only=True)
    limits: Limits = field(kw_only=True)  # from the scenario's rules
    tilt: float = field(kw_only=True)  # of the camera, at the start
    choices: dict[str, Any] = field(kw_only=True)  # of `settle`; they outlast the attempt
    here: Pose = field(init=False)
    clock: float = 0.0
    grounded: bool = False  # the flight starts on the ground
    visited: set[str] = field(default_factory=set)  # the names of earlier stages' targets
    home: PlacedObject | None = None  # the pad under the start
    added: Parts = field(init=False)  # the solid parts that this attempt has placed

    def __post_init__(self) -> None:
        self.draft = self.building.builder.copy()  # type: ignore[assignment]
        self.added = np.empty(0, PART)
        self.airspace = Airspace.of(self.building.scene, self.vehicle, self.limits, self.building.floor)
        self.targets = list(things_of(self.building.site).values()) if self.building.site else []

    @property
    def hull(self) -> float:
        """The radius of the ball that holds the vehicle."""
        return math.hypot(self.vehicle.radius, self.vehicle.height / 2)

    @property
    def cruise(self) -> float:
        """The height at which the reference flies."""
        return min(CRUISE_HEIGHT, self.limits.ceiling - UNDER_CEILING)

    @property
    def at_start(self) -> bool:
        """Whether the vehicle has done no more than take off."""
        return self.here[:2] == self.start[:2] and self.here.yaw == self.start.yaw

    def sketch(self) -> Scene:
        return self.draft.build()

    def planned(self) -> Airspace:
        """With everything that has been placed. Questions put to it cost a search."""
        self.airspace = self.airspace.with_scene(self.sketch())
        return self.airspace

    def settle(self, name: str, options: Sequence[T]) -> T:
        """A choice that later attempts keep, or the options that are easiest to lay out would crowd out the rest."""
        drawn = self.choices.setdefault(name, self.rng.random())
        return options[int(drawn * len(options))]

    def chance(self, name: str, share: float) -> bool:
        """True in that share of episodes. Later attempts keep it, as they do what is settled."""
        return self.choices.setdefault(name, self.rng.random()) < share

    def number(self, span: tuple[float, float], step: float) -> float:
        """One for the words to state."""
        return draw_number(self.rng, span, step, self.split)

    def on_floor(self, points: Floats, margin: float) -> np.ndarray:
        return self.building.on_floor(points, margin)

    def colors_of(self, *kinds: str) -> list[str]:
        """Those that all these kinds may have in this split."""
        builder, shipped = self.building.builder, [kind for kind in kinds if kind in PROPS]
        each = [builder.colors(kind) if isinstance(builder, Warehouse) else PROPS[kind].colors for kind in shipped]
        return [color for color in PALETTE if all(color in colors for colors in each)]

    def prop(self, kind: str, color: str) -> Prop:
        builder = self.building.builder
        if isinstance(builder, Warehouse) and kind in PROPS:
            return builder.draw_prop(self.rng, kind, color)
        return super().prop(kind, color)

    def words(self, thing: PlacedObject, plural: bool = False) -> str:
        site = self.building.site
        if site and thing.name in site.targets:
            return either(site.targets[thing.name].words)
        if tag := thing.prop.traits.get("tag"):
            return f"{self.noun(thing.prop.kind)} (marked|numbered|labelled|with the number) {tag}"
        return super().words(thing, plural)

    def enlist(
        self, add: Callable[[Any], int], room: float, prop: Prop | None = None, track: Floats | None = None
    ) -> PlacedObject:
        thing = replace(super().enlist(add, room, prop, track), index=len(self.draft.objects) - 1)
        self.things[-1] = thing
        if prop is not None and track is None:
            parts = standing(place(prop.parts, (thing.x, thing.y, 0.0), thing.yaw))
            parts["object"] = thing.index
            self.added = np.concatenate([self.added, parts])
        return thing

    def solid(self, points: ArrayLike, reach: float = 0.0) -> Parts:
        """All that is solid and fixed in or near the box that holds these points (..., 3)."""
        return np.concatenate([self.building.near(np.reshape(points, (-1, 3)), reach), self.added])

    def clearance(self, points: ArrayLike) -> Floats:
        """From each point (..., 3) to the nearest solid but the floor, up to `AMPLE`."""
        at = np.asarray(points, dtype=float)
        return distances(self.solid(at, AMPLE), at).clip(max=AMPLE).reshape(at.shape[:-1])

    def column(self, places: ArrayLike, heights: Sequence[float] = (0.4, 1.0, 1.6)) -> Floats:
        """The least clearance at these heights above each place (..., 2)."""
        at = np.asarray(places, dtype=float)[..., None, :2]
        return self.clearance(np.stack(np.broadcast_arrays(at[..., 0], at[..., 1], heights), axis=-1)).min(axis=-1)

    def sees(self, eye: Point, points: ArrayLike, but: int = -1) -> np.ndarray:
        """Which of the points (N, 3) nothing fixed hides from there, object `but` aside."""
        at = np.reshape(points, (-1, 3))
        parts = self.solid(np.vstack([at, eye]))
        return first_hits(parts[parts["object"] != but], eye, at - eye)[0] > 1

    def shows(self, thing: PlacedObject, share: float = 0.6) -> bool:
        """Whether the picture from `here` has that much of a thing, large enough to be told from the others."""
        eye = (*self.ahead(*self.vehicle.camera.position[:2], of=self.here), self.here.z)
        own = place(thing.prop.parts, (thing.x, thing.y, 0.0), thing.yaw)
        own["object"] = thing.index
        others = self.solid([eye, (thing.x, thing.y, 0.0)], thing.prop.radius)
        parts = np.concatenate([own, others[others["object"] != thing.index]])
        turn = Rotation.from_euler("ZY", [self.here.yaw, -self.tilt]).as_quat()
        seen = visible_share(parts, thing.index, eye, turn, self.vehicle.camera.fov_deg, IMAGE_SIZE)
        return seen.share >= share and seen.pixels >= MIN_PIXELS

    def places_ahead(self, props: Sequence[Prop], distance: tuple[float, float], room: float = 0.0) -> Floats:
        """Many places (N, 2) in the picture from `here` that suit any of the props, with that much free floor."""
        radius, furthest = max(room, *(prop.radius for prop in props)), min(distance[1], *map(_shows_up_to, props))
        ranges = self.rng.uniform(distance[0], max(distance[0], furthest), PLACES)
        bearings = (half_view(self) - np.arcsin((radius / ranges).clip(max=1))) * self.rng.uniform(-1, 1, PLACES)
        places = self.ahead(ranges * np.cos(bearings), ranges * np.sin(bearings), of=self.here)
        places = places[self.building.in_areas(places)][: 600 if self.building.site else 300]
        places = places[self.on_floor(places, radius + 0.05)][: 600 if self.building.site else 100]
        if len(places):
            places = places[self.sees(self.here[:3], np.column_stack([places, np.full(len(places), 0.3)]))][:60]
        # An empty slot of a site's rack has some room too, and is no place to stand anything.
        needed = min(max(radius + 0.05, 0.6 * bool(self.building.site)), AMPLE)
        return places[self.column(places, (0.4, 1.2)) >= needed] if len(places) else places

    def spread(self, places: Floats, count: int, apart: float) -> Floats:
        """That many of the places, this far from each other and from what stands already, in any order."""
        for thing in self.things:
            places = places[np.linalg.norm(places - thing.xy, axis=1) >= thing.room + apart / 2]
        for _ in range(6 if len(places) else 0):
            left = self.rng.permutation(places)
            chosen: list[Floats] = []
            while len(left) and len(chosen) < count:
                chosen.append(left[0])
                left = left[np.linalg.norm(left - left[0], axis=1) >= apart]
            if len(chosen) == count:
                return self.rng.permutation(np.array(chosen))
        raise UnfitError(f"{count} things did not fit in the view")

    def stand(self, props: Sequence[Prop], places: Floats, room: float = 1.0) -> list[PlacedObject]:
        """Put each prop on its place, facing any way. All must show from `here`."""
        things = [
            self.put(prop, at, self.within((-math.pi, math.pi)), prop.radius + room, prop.radius + room + 1, self.here)
            for prop, at in zip(props, places, strict=True)
        ]
        for thing in things:
            if not self.shows(thing):
                raise UnfitError(f"a {thing.prop.kind} was hidden or too small in the picture")
        return things

    def way(self, start: Point, goal: Point) -> Floats:
        """The corners (N, 2) of a way that the reference can fly, for timing it and for keeping it clear.

        A generated warehouse has one along its centre lines, which takes no search to find.
        """
        if self.building.site or self.limits.zones or self.vehicle.radius > USUAL_RADIUS or self.limits.standoffs:
            if (path := self.planned().path(start, goal)) is None:
                raise UnfitError("there was no way to x {:.0f}, y {:.0f} within the rules".format(*goal))
            return path[:, :2]
        corners = np.array([start[:2], *self.building.layout.route(start, goal), goal[:2]])
        kept = [0]
        while kept[-1] < len(corners) - 1:
            lines = np.linspace(corners[kept[-1]], corners[kept[-1] + 1 :], 40)
            kept.append(kept[-1] + 1 + int(np.flatnonzero(self.on_floor(lines, 0.3).all(axis=0)).max(initial=0)))
        return corners[kept]


@lru_cache(1024)
def _shows_up_to(prop: Prop) -> float:
    """About the distance at which it shrinks to the fewest pixels that will do, seen from a flying height."""
    pixels = visible_share(prop.parts, 0, (-8.0, 0.0, 1.8), (0.0, 0.0, 0.0, 1.0), 90.0, IMAGE_SIZE).pixels
    return 8.0 * math.sqrt(pixels / MIN_PIXELS) if prop.height > 0.1 else 8.0 * (pixels / MIN_PIXELS) ** (1 / 3)


def length_of(way: ArrayLike) -> float:
    return sum(math.dist(*ends) for ends in pairwise(np.asarray(way).tolist()))
