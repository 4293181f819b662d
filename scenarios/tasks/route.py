"""The pieces of a route. Each puts its landmark ahead of where the one before it ended.

The first corner forks: the opposite turns the other way there, and whatever comes after it stands on both branches.
So the end can be told from its twin only by taking the turn that was asked.
"""

import math
from typing import ClassVar, Literal

from flyproof.scenarios.legs.approach import GoToLeg
from flyproof.scenarios.reference import Pose
from flyproof.scenarios.task import PositiveSpan, Reach
from flyproof.scenarios.tasks.motions import OTHER_SIDE, SIGN, Side, Sides
from flyproof.scenarios.tasks.navigate import VISIT_DEMANDS, Within, visit
from flyproof.scenarios.tasks.objects import Kinds, ObjectStage, among
from flyproof.scenarios.tasks.site import Site, Thing, UnfitError
from flyproof.scenarios.tasks.stage import CRUISE_HEIGHT, Plan, StageSettings, Step, about

BERTH = 1.2  # m between a landmark's edge and the route
NEAR = 2.3  # m from a landmark's edge that counts as passing it
WAYPOINT = 0.6  # m within which the reference goes on to the next
ONWARD = 3.5  # m after a corner, where the flight must come by to have taken it


class RouteStage(ObjectStage):
    """Base of the three. `distance` is from the end of the stage before."""

    def cannot_follow(self, previous: StageSettings) -> str | None:
        return None if isinstance(previous, PastStage | CornerStage) else "a route goes on only from past or corner"

    def draw_start(self, site: Site, height: float) -> Pose:
        for _ in range(200):
            start = site.anywhere(height, margin=0.8)
            if site.on_floor(site.ahead([9.0, 9.0], [6.0, -6.0], of=start), 0.5).all():
                return start
        raise UnfitError("no start had room for a route ahead")

    def branches(self, site: Site) -> tuple[Pose, ...]:
        return site.ends or (site.start._replace(z=CRUISE_HEIGHT),)

    def landmarks(self, site: Site) -> tuple[str, list[str]]:
        """A kind that the route does not have yet, its colour, and a look-alike's."""
        present = {thing.prop.kind for thing in site.things}
        if not (kinds := [kind for kind in self.kinds if kind not in present]):
            raise UnfitError(f"{self.task} needs a kind that no earlier stage has")
        kind = site.pick(kinds)
        return kind, self.draw_colors(site, [kind])

    def landmark(self, site: Site, kind: str, color: str, origin: Pose, forward: float, left: float) -> Thing:
        prop, position = site.prop(kind, color), site.ahead(forward, left, of=origin)
        site.require_on_floor(position, 0.0)
        if any(math.dist(position, thing.xy) < prop.radius + thing.prop.radius + 0.3 for thing in site.things):
            raise UnfitError("two landmarks stood in one place")
        yaw = origin.yaw + math.pi + site.within((-0.4, 0.4))
        return site.put(prop, position, yaw, prop.radius + BERTH, prop.radius + NEAR, seen_from=origin)


def _passing(thing: Thing) -> Reach:
    return Reach(name=thing.name, center=thing.xy, radius=thing.prop.radius + NEAR, height=about(thing), stop=False)


def _moved(site: Site, origin: Pose, forward: float, turn: float = 0.0) -> Pose:
    x, y = site.ahead(forward, of=origin).tolist()
    return Pose(x, y, origin.z, origin.yaw + turn)


class PastStage(RouteStage):
    """Keep straight on, by a landmark."""

    task: Literal["past"] = "past"
    kinds: Kinds = ("forklift", "table", "ladder", "trolley")
    distance: PositiveSpan = (3.8, 5.0)

    SLOTS: ClassVar = ("target",)
    NEVER_LAST: ClassVar = True

    def plan(self, site: Site) -> Plan:
        (kind, colors), distance, origins = self.landmarks(site), site.within(self.distance), self.branches(site)
        left = site.pick((-1, 1)) * (site.prop(kind, colors[0]).radius + BERTH - 0.3)
        things = [self.landmark(site, kind, colors[0], origin, distance, left) for origin in origins]
        site.ends = tuple(_moved(site, origin, distance) for origin in origins)
        steps = [
            Step((_passing(thing),), (GoToLeg(end[:3], within=WAYPOINT),), {"target": site.words(thing)}, thing)
            for thing, end in zip(things, site.ends, strict=True)
        ]
        views = tuple((thing, site.facing(thing, origin)) for thing, origin in zip(things, origins, strict=True))
        return Plan(steps[0], steps[-1], sighted=views, forked=len(steps) > 1)


class CornerStage(RouteStage):
    """Turn in front of a landmark. A look-alike stands by the way to it."""

    task: Literal["corner"] = "corner"
    kinds: Kinds = ("drum", "cone", "pillar", "crate")
    distance: PositiveSpan = (3.5, 5.0)
    sides: Sides = ("left", "right")

    SLOTS: ClassVar = ("target", "direction")
    NEVER_LAST: ClassVar = True

    def plan(self, site: Site) -> Plan:
        (kind, colors), distance, origins = self.landmarks(site), site.within(self.distance), self.branches(site)
        radius, side = site.prop(kind, colors[0]).radius, site.pick(self.sides)
        things, views = [], []
        for origin in origins:
            things.append(self.landmark(site, kind, colors[0], origin, distance + radius + BERTH, 0.0))
            self.landmark(site, kind, colors[1], origin, distance - 2.3, site.pick((-1, 1)) * (radius + BERTH))
            views.append((things[-1], origin))
        second = side if len(origins) > 1 else OTHER_SIDE[side]
        turns = ((things[0], origins[0], side), (things[-1], origins[-1], second))
        site.ends = tuple(_moved(site, origin, distance, SIGN[way] * math.pi / 2) for _, origin, way in turns)
        asked, opposite = (
            self._turn(site, thing, way, end) for (thing, _, way), end in zip(turns, site.ends, strict=True)
        )
        return Plan(asked, opposite, sighted=tuple(views), forked=True)

    def _turn(self, site: Site, thing: Thing, side: Side, corner: Pose) -> Step:
        onward = Reach(name=f"the {side} branch", center=_moved(site, corner, ONWARD)[:2], radius=2.8, stop=False)
        legs = (GoToLeg(corner[:3], thing.focus, within=0.3), GoToLeg(_moved(site, corner, 1.6)[:3], within=WAYPOINT))
        return Step((_passing(thing), onward), legs, {"target": site.words(thing), "direction": side}, thing)


class ArriveStage(RouteStage):
    """Stop at a landmark, beside which stands one of another colour."""

    task: Literal["arrive"] = "arrive"
    kinds: Kinds = ("door", "bin", "toolbox", "chair")
    distance: PositiveSpan = (5.5, 7.0)
    within: Within = 1.7

    SLOTS: ClassVar = ("target",)
    DEMANDS: ClassVar = VISIT_DEMANDS
    ENDS_AT_REST: ClassVar = True

    def plan(self, site: Site) -> Plan:
        (kind, colors), origins = self.landmarks(site), self.branches(site)
        things, views = [], []
        for origin in origins:
            distance, left = site.within(self.distance), site.pick((-1, 1)) * site.within((1.4, 1.8))
            for color, aside in zip(colors, (left, -left), strict=True):
                things.append(self.landmark(site, kind, color, origin, distance, aside))
                views.append((things[-1], origin))
        steps = [visit(site, thing, self.within, origin=origin) for thing, origin in views]
        forked = len(origins) > 1
        return Plan(
            among(steps[0], steps), among(steps[2 if forked else 1], steps), sighted=tuple(views), forked=forked
        )
