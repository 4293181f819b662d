"""Stages that name an object by its colour and kind, among look-alikes.

Two kinds come in two colours each. All four are placed by one rule and the target is drawn afterwards, so neither the
layout nor the picture gives it away, and only both words together pick it out.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from flyproof.core.frames import Floats
from flyproof.scenarios.task import PlacingSpan
from flyproof.scenarios.tasks.custom import ColorName
from flyproof.scenarios.tasks.generator import StagePair, Step, TaskGenerator
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.world import PROPS, Prop

Kinds = Annotated[tuple[str, ...], Field(min_length=1)]
Colors = Annotated[tuple[ColorName, ...], Field(min_length=1)]

PALETTE = ("red", "blue", "green", "yellow", "orange", "purple", "white")
STAND_INS = ("drum", "crate")  # the other kind, where a stage lists only one
FURTHER = 6.0  # m more of distance for each of a vehicle's `oversize`, since fewer objects then fit in the view
DRAWS = 1000  # arrangements tried at once
VIEW_MARGIN = math.radians(2)
WIDEST_VIEW = math.radians(45)  # half the picture; a wider lens gets the same layouts


class ObjectTask(TaskGenerator):
    """Base of the stages whose words name an object."""

    kinds: Kinds = ("drum", "cone", "crate", "pillar")
    colors: Colors | None = None  # None: any that the kind comes in
    distance: PlacingSpan = (3.5, 8.0)  # from the start
    targets: Kinds | None = None  # in a fixed site, the names to draw from; None: any that can be flown
    in_view: bool | None = None  # in a fixed site, whether the target is in the start view; None: if it can be

    NAMES_OBJECT: ClassVar[bool] = True
    WAY: ClassVar[float] = 0.6  # kept between an object's edge and the straight line to another
    WIDENING: ClassVar[float] = 1.0  # of a vehicle's `oversize`, added to the room round each object

    def kinds_used(self) -> tuple[str, ...]:
        return self.kinds

    def bulk(self, prop: Prop) -> float:
        """The radius by which an object is spaced."""
        return prop.radius

    def room(self, prop: Prop) -> float:
        """How far from an object's centre the others' edges stay, and the edge of the open floor."""
        return prop.radius + 1.2

    def clear(self, prop: Prop) -> float:
        """How far from an object's centre clutter stays: room for flights unlike the reference."""
        return self.room(prop) + 0.6

    def make(self, placement: Placement, kind: str, color: str) -> Prop:
        return placement.prop(kind, color)

    def facing(self, placement: Placement, position: Floats) -> float:
        """The yaw of an object that stands there."""
        return placement.within((-math.pi, math.pi))

    def step(self, placement: Placement, thing: PlacedObject) -> Step | None:
        """The stage done on that object, or None if it cannot be."""
        raise NotImplementedError

    def plan(self, placement: Placement) -> StagePair:
        """The opposite names a look-alike."""
        target, things = self.place(placement)
        steps = {thing.index: step for thing in things if (step := self.step(placement, thing))}
        others = [thing for thing in things if thing.index in steps and _shares_one_word(thing, target)]
        asked, opposite = (among(steps[thing.index], [*steps.values()]) for thing in (target, placement.pick(others)))
        return StagePair(asked, opposite, tuple(things), tuple(steps.values()))

    def place(self, placement: Placement) -> tuple[PlacedObject, list[PlacedObject]]:
        """The target, and it with its look-alikes. What an earlier stage placed is used again, never doubled."""
        if placement.named:
            return placement.named
        kinds = self.draw_kinds(placement)
        colors = self.draw_colors(placement, kinds)
        pairs = [(kind, color) for kind in kinds for color in colors]
        if props := [self.make(placement, *pair) for pair in pairs if not placement.find(*pair)]:
            self.stand(placement, props)
        if any(len(placement.find(*pair)) > 1 for pair in pairs):
            raise UnfitError(f"{self.task} named a kind and colour of which an earlier stage has several")
        things = [placement.find(*pair)[0] for pair in pairs]
        wanted = [thing for thing in things if thing.prop.kind in self.kinds and thing.color in (self.colors or colors)]
        return placement.pick(wanted), things

    def stand(self, placement: Placement, props: Sequence[Prop]) -> list[PlacedObject]:
        """Put props in the start view."""
        wider = self.WIDENING * placement.vehicle.oversize
        room, clear = max(map(self.room, props)) + wider, max(map(self.clear, props)) + wider
        places = zip(props, self.arrange(placement, props, room), strict=True)
        return [
            placement.put(prop, position, self.facing(placement, position), room, clear) for prop, position in places
        ]

    def draw_kinds(self, placement: Placement) -> list[str]:
        """Two kinds; or one, where the other stages' objects are the look-alikes of the same colour."""
        present = {thing.prop.kind for thing in placement.things}
        first = placement.pick([kind for kind in self.kinds if kind not in present] or self.kinds)
        if placement.object_stages > 1 and present != {first}:
            return [first]
        others = [kind for kind in self.kinds if kind != first] or [kind for kind in STAND_INS if kind != first]
        return [first, placement.pick(others)]

    def draw_colors(self, placement: Placement, kinds: Sequence[str]) -> list[str]:
        """Two colours, the first of them one that the target may have."""
        usual = [color for color in PALETTE if all(color in PROPS[kind].colors for kind in kinds if kind in PROPS)]
        colors: list[str] = []
        for _ in range(2):
            pools = (self.colors or usual, usual, PALETTE)
            pool = next(left for pool in pools if (left := [color for color in pool if color not in colors]))
            colors.append(placement.pick([color for color in pool if color in placement.colors] or pool))
        placement.colors = placement.colors or tuple(colors)
        return colors

    def arrange(self, placement: Placement, props: Sequence[Prop], room: float) -> Floats:
        """Places (N, 2) in the start view, apart, with none in the way of another. The rule treats all alike."""
        radius, count = max(map(self.bulk, props)), len(props)
        low, high = self.distance[0], self.distance[1] + FURTHER * placement.vehicle.oversize
        ranges = placement.rng.uniform(low, high, (DRAWS, count))
        widest = half_view(placement) - np.arcsin((radius / ranges).clip(max=1))
        # One bearing from each of N equal sectors: far more of these arrangements fit than of free ones.
        sectors = (np.arange(count) + placement.rng.random((DRAWS, count))) / count if count > 2 else None
        bearings = widest * (2 * (placement.rng.random((DRAWS, count)) if sectors is None else sectors) - 1)
        points = placement.ahead(ranges * np.cos(bearings), ranges * np.sin(bearings))
        points = points[(placement.on_floor(points, room) & (widest > 0)).all(axis=1)]

        earlier = np.array([thing.xy for thing in placement.things]).reshape(-1, 2)
        every = np.concatenate([points, np.broadcast_to(earlier, (len(points), *earlier.shape))], axis=1)
        radii = np.array([radius] * count + [thing.prop.radius for thing in placement.things])
        rooms = np.array([room] * count + [thing.room for thing in placement.things])
        for new in range(count):
            rest = np.arange(new + 1, len(radii))
            mine, theirs = every[:, new : new + 1] - placement.start[:2], every[:, rest] - placement.start[:2]
            apart = np.linalg.norm(mine - theirs, axis=-1) >= np.maximum(room + radii[rest], rooms[rest] + radius)
            in_way = (_off_line(theirs, mine) < radii[rest] + self.WAY) | (_off_line(mine, theirs) < radius + self.WAY)
            every = every[(apart & ~in_way).all(axis=1)]
        if not len(every):
            raise UnfitError(f"{count} objects for {self.task} did not fit in the start view at {low:g} to {high:g} m")
        # Distant places have more room, so most arrangements that fit are distant. Half the time, take the nearest.
        nearest = np.linalg.norm(every[:, :count] - placement.start[:2], axis=-1).sum(axis=1).argmin()
        return placement.rng.permutation(every[placement.pick((0, nearest)), :count])


def half_view(placement: Placement) -> float:
    """The largest bearing from the start's heading at which something is in the picture."""
    return min(WIDEST_VIEW, math.radians(placement.vehicle.camera.fov_deg) / 2) - VIEW_MARGIN


def among(step: Step, rivals: Sequence[Step]) -> Step:
    """The step, with the same deed on each other object as something that must be left undone."""
    others = [rival for rival in rivals if rival is not step]
    return replace(step, look_alikes=tuple(check for rival in others for check in rival.checks))


def _shares_one_word(thing: PlacedObject, target: PlacedObject) -> bool:
    return (thing.prop.kind == target.prop.kind) != (thing.color == target.color)


def _off_line(points: Floats, ends: Floats) -> Floats:
    """Distance from points to the segments from the origin to `ends`."""
    share = ((points * ends).sum(axis=-1) / (ends * ends).sum(axis=-1)).clip(0, 1)
    return np.linalg.norm(points - share[..., None] * ends, axis=-1)
