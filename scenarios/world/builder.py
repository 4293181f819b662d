"""Putting a scene together, one object at a time."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Floats
from flyproof.scenarios.scene import PART, Decal, Light, Mover, Parts, Scene, SceneObject, Walker, place
from flyproof.scenarios.world.catalogue import PROPS
from flyproof.scenarios.world.clutter import plan_background
from flyproof.scenarios.world.figure import SKINS, Build, make_figure
from flyproof.scenarios.world.floor_plan import FloorPlan, StandingPlace, StandingProp, draw_floor_plan
from flyproof.scenarios.world.hall import build_shell
from flyproof.scenarios.world.outfits import Outfit
from flyproof.scenarios.world.parts import pack, paint
from flyproof.scenarios.world.props import Prop, rgb_of
from flyproof.scenarios.world.racks import build_racks
from flyproof.scenarios.world.zones import Aisle, Circle, Corridor, Rect, Zone

LANE_WIDTH = 0.3
BERTH = 0.5  # kept free of clutter round whatever a scenario placed
_GROWING = ("objects", "_fixed", "_decals", "_movers", "_taken", "_names")


@dataclass(eq=False, kw_only=True)
class Builder:
    """A building that is being filled. Each `add` returns the new object's index in `objects`."""

    objects: list[SceneObject] = field(default_factory=list)
    _fixed: list[tuple[int, Parts]] = field(default_factory=list)  # in their objects' own frames
    _decals: list[Decal] = field(default_factory=list)
    _movers: list[Mover] = field(default_factory=list)
    _taken: list[Zone] = field(default_factory=list)
    _names: Counter[str] = field(default_factory=Counter)

    def add(self, prop: Prop, position: ArrayLike, yaw: float = 0.0) -> int:
        """Stand a prop on the floor at (x, y)."""
        x, y = np.asarray(position, dtype=float)[:2].tolist()
        self._taken.append(Circle((x, y), prop.radius + BERTH))
        return self._fix(prop, x, y, yaw)

    def add_lane(self, points: ArrayLike, color: str) -> int:
        """Paint a line on the floor. The object's position is the line's first point."""
        line = np.asarray(points, dtype=float)[:, :2]
        local = line - line[0]
        rows = []
        for start, end in pairwise(local):
            dx, dy = end - start
            # A little extra length closes the wedge on the outside of a bend.
            size = (math.hypot(dx, dy) + LANE_WIDTH / 2, LANE_WIDTH)
            rows.append(paint((*(start + end) / 2, 0.0), size, rgb_of(color), yaw=math.atan2(dy, dx)))
        radius = float(np.linalg.norm(local, axis=1).max()) + LANE_WIDTH
        self._taken.append(Corridor(line, LANE_WIDTH + BERTH))
        return self._fix(Prop("lane", pack(rows), radius, 0.0, {"color": color}), line[0, 0], line[0, 1], 0.0)

    def add_moving(self, prop: Prop, track: Floats) -> int:
        """A prop that follows a timetable, such as a forklift."""
        index, parts = self._enlist(prop, track)
        self._movers.append(Mover(index, parts, track))
        return index

    def add_worker(self, outfit: Outfit, track: Floats, tag: str = "") -> int:
        """A person who walks a timetable, perhaps with a digit on a bib."""
        # By the place they start from: neither clothes nor the order of adding may give the target away.
        skin = SKINS[int(abs(track[0, 1] + track[0, 2]) * 1000) % len(SKINS)]
        figure, joints = make_figure(outfit, skin, self._build_of(track), tag)
        index, parts = self._enlist(figure, track)
        self._movers.append(Walker(index, parts, track, joints))
        return index

    def install(self, placements: Sequence[StandingProp]) -> None:
        """Add parts of the building or its background."""
        for prop, (x, y, yaw) in placements:
            self._fix(prop, x, y, yaw)

    def copy(self) -> Self:
        """One to try things in: what is added to it leaves this one as it is."""
        return replace(self, **{name: copy(getattr(self, name)) for name in _GROWING})

    def _build_of(self, track: Floats) -> Build:
        return Build()

    def _banned(self, exclude_kinds: Collection[str]) -> set[str]:
        """The kinds that the background must not hold."""
        named = {*exclude_kinds, *(thing.kind for thing in self.objects)}
        return named.union(*(PROPS[kind].resembles for kind in named if kind in PROPS))

    def _scene(self, size: tuple[float, float, float], light: Light) -> Scene:
        indices, groups = zip(*self._fixed, strict=True)
        counts = [len(group) for group in groups]
        # Joining bytes skips numpy's field-by-field promotion of structured types, which is most of a concatenate.
        parts = np.frombuffer(b"".join(group.tobytes() for group in groups), dtype=PART)
        poses = np.repeat([(*self.objects[i].position, self.objects[i].yaw) for i in indices], counts, axis=0)
        parts = place(parts, poses[:, :3], poses[:, 3])
        parts["object"] = np.repeat(indices, counts)
        return Scene(tuple(self.objects), parts, size, tuple(self._movers), light, decals=tuple(self._decals))

    def _fix(self, prop: Prop, x: float, y: float, yaw: float) -> int:
        index = self._register(prop, x, y, yaw)
        self._fixed.append((index, prop.parts))
        self._decals += [_placed(decal, index, x, y, yaw) for decal in prop.decals]
        return index

    def _enlist(self, prop: Prop, track: Floats) -> tuple[int, Parts]:
        _, x, y, yaw = track[0]
        index = self._register(prop, x, y, yaw)
        self._taken.append(Corridor(track[:, 1:3], prop.radius + BERTH))
        parts = prop.parts.copy()
        parts["object"] = index
        return index, parts

    def _register(self, prop: Prop, x: float, y: float, yaw: float) -> int:
        name = _plain_name(prop.kind, prop.traits)
        self._names[name] += 1
        if self._names[name] > 1:
            name = f"{name} {self._names[name]}"
        position = (float(x), float(y), 0.0)
        self.objects.append(SceneObject(name, prop.kind, position, float(yaw), prop.radius, prop.height, prop.traits))
        return len(self.objects) - 1


@dataclass(eq=False)
class SceneBuilder(Builder):
    """The standard hall, being filled. Each `add` returns the new object's index in `objects`."""

    layout: FloorPlan

    @property
    def size(self) -> tuple[float, float, float]:
        return self.layout.size

    @property
    def work_floor(self) -> Rect:
        return self.layout.work_floor

    @property
    def aisles(self) -> tuple[Aisle, ...]:
        return self.layout.aisles

    @property
    def wall_sites(self) -> tuple[StandingPlace, ...]:
        return self.layout.wall_sites

    def scatter_clutter(
        self,
        rng: np.random.Generator,
        keep_out: Sequence[Zone] = (),
        amount: float = 1.0,
        exclude_kinds: Collection[str] = (),
        exclude_colors: Collection[str] = (),
    ) -> None:
        """Furnish the hall, after the task's own objects are in; `amount` multiplies the number of loose props.

        Nothing solid goes into `keep_out`, an aisle or a mover's way. Nothing is of a kind already in the scene or
        in `exclude_kinds`, or resembles one.
        """
        banned = self._banned(exclude_kinds)
        self.install(plan_background(rng, self.layout, [*keep_out, *self._taken], amount, banned, exclude_colors))

    def build(self) -> Scene:
        """The finished scene."""
        return self._scene(self.size, self.layout.light)


def _placed(decal: Decal, index: int, x: float, y: float, yaw: float) -> Decal:
    (ahead, left, up), (i, j, k, w) = decal.position, decal.quaternion
    cos, sin = math.cos(yaw), math.sin(yaw)
    position = x + cos * ahead - sin * left, y + sin * ahead + cos * left, up
    cos, sin = math.cos(yaw / 2), math.sin(yaw / 2)
    quaternion = cos * i - sin * j, cos * j + sin * i, cos * k + sin * w, cos * w - sin * k
    return Decal(index, position, quaternion, decal.size, decal.texture, decal.text)


def _plain_name(kind: str, traits: Mapping[str, str]) -> str:
    noun = PROPS[kind].nouns[0] if kind in PROPS else kind.replace("_", " ")
    if name := traits.get("name") or traits.get("tag"):
        return f"{noun} {name}"
    return f"{traits['color']} {noun}" if "color" in traits else noun


def build_hall(rng: np.random.Generator) -> SceneBuilder:
    """The standard hall: loaded racks at both ends of an empty work floor."""
    layout = draw_floor_plan(rng)
    builder = SceneBuilder(layout)
    builder.install([*build_shell(rng, layout), *build_racks(rng, layout)])
    return builder
