"""The pieces of a route. Each puts its landmark ahead of where the one before it ended.

The first corner forks: the opposite turns the other way there, and whatever comes after it stands on both branches.
So the end can be told from its twin only by taking the turn that was asked.
"""

import math
from typing import ClassVar, Literal

from flyproof.core.frames import Pose
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.legs.approach import GoToLeg
from flyproof.scenarios.task import PlacingSpan
from flyproof.scenarios.tasks.generator import CRUISE_HEIGHT, StagePair, Step, TaskGenerator, about
from flyproof.scenarios.tasks.motions import OTHER_SIDE, SIGN, Side, Sides
from flyproof.scenarios.tasks.navigate import VISIT_DEMANDS, Within, visit
from flyproof.scenarios.tasks.objects import Kinds, ObjectTask, among
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError

BERTH = 1.2  # m between a landmark's edge and the route
NEAR = 2.3  # m from a landmark's edge that counts as passing it
WAYPOINT = 0.6  # m within which the reference goes on to the next
ONWARD = 3.5  # m after a corner, where the flight must come by to have taken it


class RouteTask(ObjectTask):
    """Base of the three. `distance` is from the end of the stage before."""

    def cannot_follow(self, previous: TaskGenerator) -> str | None:
        return None if isinstance(previous, PastTask | CornerTask) else "a route goes on only from past or corner"

    def draw_start(self, placement: Placement, height: float) -> Pose:
        for _ in range(200):
            start = placement.anywhere(height, margin=0.8)
            if placement.on_floor(placement.ahead([9.0, 9.0], [6.0, -6.0], of=start), 0.5).all():
                return start
        raise UnfitError("no start had room for a route ahead")

    def branches(self, placement: Placement) -> tuple[Pose, ...]:
        return placement.ends or (placement.start._replace(z=CRUISE_HEIGHT),)

    def landmarks(self, placement: Placement) -> tuple[str, list[str]]:
        """A kind that the route does not have yet, its colour, and a look-alike's."""
        present = {thing.prop.kind for thing in placement.things}
        if not (kinds := [kind for kind in self.kinds if kind not in present]):
            raise UnfitError(f"{self.task} needs a kind that no earlier stage has")
        kind = placement.pick(kinds)
        return kind, self.draw_colors(placement, [kind])

    def landmark(
        self, placement: Placement, kind: str, color: str, origin: Pose, forward: float, left: float
    ) -> PlacedObject:
        prop, position = placement.prop(kind, color), placement.ahead(forward, left, of=origin)
        placement.require_on_floor(position, 0.0)
        if any(math.dist(position, thing.xy) < prop.radius + thing.prop.radius + 0.3 for thing in placement.things):
            raise UnfitError("two landmarks stood in one place")
        yaw = origin.yaw + math.pi + placement.within((-0.4, 0.4))
        return placement.put(prop, position, yaw, prop.radius + BERTH, prop.radius + NEAR, seen_from=origin)


def _passing(thing: PlacedObject) -> ReachCheck:
    return ReachCheck(
        name=thing.name, center=thing.xy, radius=thing.prop.radius + NEAR, height=about(thing), stop=False
    )


def _moved(placement: Placement, origin: Pose, forward: float, turn: float = 0.0) -> Pose:
    x, y = placement.ahead(forward, of=origin).tolist()
    return Pose(x, y, origin.z, origin.yaw + turn)


class PastTask(RouteTask):
    """Keep straight on, by a landmark."""

    task: Literal["past"] = "past"
    kinds: Kinds = ("forklift", "table", "ladder", "trolley")
    distance: PlacingSpan = (3.8, 5.0)

    SLOTS: ClassVar = ("target",)
    NEVER_LAST: ClassVar = True

    def plan(self, placement: Placement) -> StagePair:
        (kind, colors), distance, origins = (
            self.landmarks(placement),
            placement.within(self.distance),
            self.branches(placement),
        )
        left = placement.pick((-1, 1)) * (placement.prop(kind, colors[0]).radius + BERTH - 0.3)
        things = [self.landmark(placement, kind, colors[0], origin, distance, left) for origin in origins]
        placement.ends = tuple(_moved(placement, origin, distance) for origin in origins)
        steps = [
            Step((_passing(thing),), (GoToLeg(end[:3], within=WAYPOINT),), {"target": placement.words(thing)}, thing)
            for thing, end in zip(things, placement.ends, strict=True)
        ]
        views = tuple((thing, placement.facing(thing, origin)) for thing, origin in zip(things, origins, strict=True))
        return StagePair(steps[0], steps[-1], sighted=views, forked=len(steps) > 1)


class CornerTask(RouteTask):
    """Turn in front of a landmark. A look-alike stands by the way to it."""

    task: Literal["corner"] = "corner"
    kinds: Kinds = ("drum", "cone", "pillar", "crate")
    distance: PlacingSpan = (3.5, 5.0)
    sides: Sides = ("left", "right")

    SLOTS: ClassVar = ("target", "direction")
    NEVER_LAST: ClassVar = True

    def plan(self, placement: Placement) -> StagePair:
        (kind, colors), distance, origins = (
            self.landmarks(placement),
            placement.within(self.distance),
            self.branches(placement),
        )
        radius, side = placement.prop(kind, colors[0]).radius, placement.pick(self.sides)
        things, views = [], []
        for origin in origins:
            things.append(self.landmark(placement, kind, colors[0], origin, distance + radius + BERTH, 0.0))
            self.landmark(
                placement, kind, colors[1], origin, distance - 2.3, placement.pick((-1, 1)) * (radius + BERTH)
            )
            views.append((things[-1], origin))
        second = side if len(origins) > 1 else OTHER_SIDE[side]
        turns = ((things[0], origins[0], side), (things[-1], origins[-1], second))
        placement.ends = tuple(_moved(placement, origin, distance, SIGN[way] * math.pi / 2) for _, origin, way in turns)
        asked, opposite = (
            self._turn(placement, thing, way, end) for (thing, _, way), end in zip(turns, placement.ends, strict=True)
        )
        return StagePair(asked, opposite, sighted=tuple(views), forked=True)

    def _turn(self, placement: Placement, thing: PlacedObject, side: Side, corner: Pose) -> Step:
        onward = ReachCheck(
            name=f"the {side} branch", center=_moved(placement, corner, ONWARD)[:2], radius=2.8, stop=False
        )
        legs = (
            GoToLeg(corner[:3], thing.focus, within=0.3),
            GoToLeg(_moved(placement, corner, 1.6)[:3], within=WAYPOINT),
        )
        return Step((_passing(thing), onward), legs, {"target": placement.words(thing), "direction": side}, thing)


class ArriveTask(RouteTask):
    """Stop at a landmark, beside which stands one of another colour."""

    task: Literal["arrive"] = "arrive"
    kinds: Kinds = ("door", "bin", "toolbox", "chair")
    distance: PlacingSpan = (5.5, 7.0)
    within: Within = 1.7

    SLOTS: ClassVar = ("target",)
    DEMANDS: ClassVar = VISIT_DEMANDS
    ENDS_AT_REST: ClassVar = True

    def plan(self, placement: Placement) -> StagePair:
        (kind, colors), origins = self.landmarks(placement), self.branches(placement)
        things, views = [], []
        for origin in origins:
            distance, left = placement.within(self.distance), placement.pick((-1, 1)) * placement.within((1.4, 1.8))
            for color, aside in zip(colors, (left, -left), strict=True):
                things.append(self.landmark(placement, kind, color, origin, distance, aside))
                views.append((things[-1], origin))
        steps = [visit(placement, thing, self.within, origin=origin) for thing, origin in views]
        forked = len(origins) > 1
        return StagePair(
            among(steps[0], steps), among(steps[2 if forked else 1], steps), sighted=tuple(views), forked=forked
        )
