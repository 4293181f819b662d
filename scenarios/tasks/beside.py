"""Stages about the sides of objects: go by one, back off from one, pass between two, stop at a side of one."""

import math
from dataclasses import replace
from typing import Any, ClassVar, Literal

from pydantic import Field

from flyproof.core.frames import wrap
from flyproof.scenarios.checks.move import MoveCheck
from flyproof.scenarios.checks.passing import PassCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.checks.traverse import TraverseCheck
from flyproof.scenarios.legs.approach import GoToLeg
from flyproof.scenarios.legs.bypass import BypassLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.legs.traverse import TraverseLeg
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.generator import CRUISE_HEIGHT, StagePair, Step, about
from flyproof.scenarios.tasks.motions import OTHER_SIDE, SHORT, SIGN, UNSTATED_RISE, Side, Sides
from flyproof.scenarios.tasks.objects import Kinds, ObjectTask, among
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.tasks.traverse import clearance_for, require_fit, widened
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.wording import synonyms
from flyproof.scenarios.world import Circle, Prop

BESIDE = 1.0  # m from an object's edge at which the reference passes or stops
GAP = (1.4, 2.0)  # m
LOWEST_PAIR = 0.7  # m; the way between lower objects would scrape the floor
OVER_A_PAIR = 1.0  # m above their tops, or above the start, that is still between them unless the words say low

Place = Literal["left", "right", "front", "behind"]
_TURNS: dict[Place, float] = {"behind": 0.0, "left": math.pi / 2, "front": math.pi, "right": -math.pi / 2}
_ACROSS: dict[Place, Place] = {"left": "right", "right": "left", "front": "behind", "behind": "front"}


class BypassTask(ObjectTask):
    """The opposite takes the other side."""

    task: Literal["bypass"] = "bypass"
    sides: Sides = ("left", "right")

    SLOTS: ClassVar = ("target", "side", "other_side")
    WIDENING: ClassVar = 2.0  # it passes further out, and must still clear the next

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("target",), ("side", "other_side")]

    def room(self, prop: Prop) -> float:
        return prop.radius + BESIDE + 0.7

    def plan(self, placement: Placement) -> StagePair:
        target, things = self.place(placement)
        side, at = placement.pick(self.sides), things.index(target)
        rivals, others = ([self._by(placement, thing, way) for thing in things] for way in (side, OTHER_SIDE[side]))
        return StagePair(among(rivals[at], rivals), among(others[at], others), tuple(things), (*rivals, *others))

    def _by(self, placement: Placement, thing: PlacedObject, side: Side) -> Step:
        radius = thing.prop.radius + placement.vehicle.oversize
        check = PassCheck(
            name=thing.name,
            center=thing.xy,
            side=side,
            height=about(thing),
            min_offset=max(thing.prop.radius, 0.5),
            max_offset=radius + 2.5,
        )
        slots = {"target": placement.words(thing), "side": side, "other_side": OTHER_SIDE[side]}
        return Step((check,), (BypassLeg(thing.xy, SIGN[side] * (radius + BESIDE), CRUISE_HEIGHT),), slots, thing)


class RetreatTask(ObjectTask):
    """Back away by any distance, still facing it. The opposite moves closer."""

    task: Literal["retreat"] = "retreat"
    distance: PlacingSpan = (3.4, 7.0)

    SLOTS: ClassVar = ("target", "away_from", "backwards")
    DEMANDS: ClassVar = ("stop", "facing", "unturned", "short")
    ENDS_AT_REST: ClassVar = True
    ONLY_FIRST: ClassVar = True
    WAY: ClassVar = 0.1

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("target",), ("away_from", "backwards")]

    def room(self, prop: Prop) -> float:
        return prop.radius + 0.6

    def plan(self, placement: Placement) -> StagePair:
        target, things = self.place(placement)
        placement.keep_out.append(Circle(placement.ahead(-2.0), 3.0))
        return StagePair(self._move(placement, target, -2.0), self._move(placement, target, 1.5), tuple(things))

    def _move(self, placement: Placement, thing: PlacedObject, closer: float) -> Step:
        facing = placement.facing(thing)
        askew = wrap(facing.yaw - placement.start.yaw)
        # Along the heading and along the line to the object are both honest, so the corridor takes in both.
        axis, sign = placement.start.yaw + askew / 2, math.copysign(1.0, closer)
        furthest = math.dist(thing.xy, placement.start[:2]) if closer > 0 else 8.0
        check = MoveCheck(
            name=thing.name,
            direction=(sign * math.cos(axis), sign * math.sin(axis), 0.0),
            distance=(0.8, furthest),
            spread_deg=min(abs(math.degrees(askew)) / 2 + 25, 45),
            rise=UNSTATED_RISE,
        )
        on_demand: dict[str, dict[str, Any]] = {
            # "Keep facing it" takes the way that it faces at the start to be good enough.
            "facing": {"facing": thing.xy, "facing_deg": max(30.0, abs(math.degrees(askew)) + 5)},
            "unturned": {"heading": "keep", "heading_deg": 90.0},
            "short": {"distance": (0.8, min(furthest, SHORT))},
        }
        x, y = placement.ahead(closer, of=facing).tolist()
        words = ("closer to", "forward") if closer > 0 else ("away from", "back")
        slots = {"target": placement.words(thing), "away_from": synonyms(words[0]), "backwards": synonyms(words[1])}
        return Step((check,), (GoToLeg((x, y, placement.start.z), thing.focus),), slots, thing, on_demand=on_demand)


class BetweenTask(ObjectTask):
    """Two pairs that differ in colour or in kind. The opposite names the other pair."""

    task: Literal["between"] = "between"
    kinds: Kinds = ("cone", "drum", "pillar", "crate")
    distance: PlacingSpan = (4.0, 8.0)
    gap: PositiveSpan | None = None  # between the two's edges. None: `GAP`, and more for a wide vehicle

    SLOTS: ClassVar = ("targets",)
    DEMANDS: ClassVar = ("stop", "low")
    WAY: ClassVar = 0.7

    def check_fit(self, vehicle: Vehicle) -> None:
        require_fit(vehicle, self._gap_for(vehicle)[0])

    def _gap_for(self, vehicle: Vehicle) -> tuple[float, float]:
        return self.gap or widened(GAP, 2 * vehicle.oversize)

    def plan(self, placement: Placement) -> StagePair:
        kinds = self.draw_kinds(placement)
        colors = self.draw_colors(placement, kinds)
        other = placement.pick([(kinds[0], colors[1]), *((kind, colors[0]) for kind in kinds[1:])])
        if placement.find(kinds[0], colors[0]) or placement.find(*other):
            raise UnfitError("between needs a kind and colour that no earlier stage has")
        props = [placement.prop(kinds[0], colors[0]), placement.prop(*other)]
        gap = placement.within(self._gap_for(placement.vehicle))
        if min(prop.height for prop in props) < LOWEST_PAIR:
            raise UnfitError(f"between needs objects at least {LOWEST_PAIR:g} m tall")
        spans = [replace(prop, radius=gap / 2 + 2 * prop.radius) for prop in props]
        centers = self.arrange(placement, spans, max(span.radius for span in spans) + 0.3)
        first = len(placement.things)
        steps = [self._gap(placement, prop, gap, *center) for prop, center in zip(props, centers.tolist(), strict=True)]
        return StagePair(among(steps[0], steps), among(steps[1], steps), tuple(placement.things[first:]))

    def _gap(self, placement: Placement, prop: Prop, gap: float, x: float, y: float) -> Step:
        way = placement.start._replace(
            x=x, y=y, yaw=bearing(placement.start, x, y) + math.radians(placement.within((-20, 20)))
        )
        apart = gap + 2 * prop.radius
        left, _ = (
            placement.put(prop, position, self.facing(placement, position), prop.radius + 0.5, 2.5)
            for position in placement.ahead([0.0, 0.0], [apart / 2, -apart / 2], of=way)
        )
        clearance = clearance_for(placement.vehicle)
        low = prop.height + clearance  # so the vehicle's centre may be as high as their tops, and no higher
        top = max(prop.height, placement.start.z) + OVER_A_PAIR + clearance
        check = TraverseCheck(
            name=f"{left.name} pair",
            center=(x, y, top / 2),
            normal=(math.cos(way.yaw), math.sin(way.yaw), 0.0),
            width=apart,
            height=top,
            clearance=clearance,
        )
        leg = TraverseLeg((x, y, min(CRUISE_HEIGHT, 0.65 * prop.height)), way.yaw, gap / 2)
        on_demand = {"low": {"center": (x, y, low / 2), "height": low}}
        return Step((check,), (leg,), {"targets": placement.words(left, plural=True)}, left, on_demand=on_demand)


class GroundTask(ObjectTask):
    """A side of one of two identical objects, as seen from the start. The opposite changes the side or the object."""

    task: Literal["ground"] = "ground"
    kinds: Kinds = ("crate", "drum", "cone", "pillar")
    distance: PlacingSpan = (3.8, 8.0)
    places: tuple[Place, ...] = Field(("left", "right", "front", "behind"), min_length=1)

    SLOTS: ClassVar = ("place", "target", "which")
    ENDS_AT_REST: ClassVar = True
    ONLY_FIRST: ClassVar = True
    WAY: ClassVar = 0.4

    def room(self, prop: Prop) -> float:
        return prop.radius + BESIDE + 0.7

    def plan(self, placement: Placement) -> StagePair:
        kinds = self.draw_kinds(placement)
        colors = self.draw_colors(placement, kinds)
        pairs = [(kinds[0], colors[0])] * 2 + [(kinds[0], colors[1]), *((kind, colors[0]) for kind in kinds[1:])]
        things = self.stand(placement, [placement.prop(*pair) for pair in pairs])
        right, left = sorted(things[:2], key=lambda thing: wrap(placement.facing(thing).yaw - placement.start.yaw))
        across = (left.y - right.y) * math.cos(placement.start.yaw) - (left.x - right.x) * math.sin(placement.start.yaw)
        if across < 2 * (left.prop.radius + BESIDE) + 0.8:
            raise UnfitError("the two objects of ground stood too close to tell their sides apart")
        twins: dict[Side, PlacedObject] = {"left": left, "right": right}
        which, place = placement.pick(tuple(twins)), placement.pick(self.places)

        def step(which: Side, place: Place) -> Step:
            rivals = [self._at(placement, thing, place) for thing in things]
            asked = among(rivals[things.index(twins[which])], rivals)
            return replace(asked, slots={**asked.slots, "which": which})

        opposite = step(which, _ACROSS[place]) if placement.pick((True, False)) else step(OTHER_SIDE[which], place)
        return StagePair(step(which, place), opposite, tuple(things))

    def _at(self, placement: Placement, thing: PlacedObject, place: Place) -> Step:
        # "Left" may be square to the heading or to the line of sight: the sector is centred between the two.
        way = placement.start.yaw + wrap(placement.facing(thing).yaw - placement.start.yaw) / 2 + _TURNS[place]
        cos, sin, radius = math.cos(way), math.sin(way), thing.prop.radius + placement.vehicle.oversize
        check = ReachCheck(
            name=thing.name,
            center=thing.xy,
            radius=radius + 2.0,
            min_radius=thing.prop.radius,
            side=(cos, sin),
            stop=False,
            height=about(thing),
        )
        goal = (thing.x + (radius + BESIDE) * cos, thing.y + (radius + BESIDE) * sin, CRUISE_HEIGHT)
        slots = {"target": placement.words(thing), "place": synonyms(f"{place} of")}
        return Step((check,), (GoToLeg(goal, thing.focus, placement.obstacles()),), slots, thing)
