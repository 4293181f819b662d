"""Go to an object: one named by colour and kind, by its place in a row, or by what it is for."""

import math
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from flyproof.core.frames import Pose
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.legs.approach import ApproachLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.generator import CRUISE_HEIGHT, StagePair, Step, TaskGenerator, about
from flyproof.scenarios.tasks.motions import OTHER_SIDE, Side
from flyproof.scenarios.tasks.objects import Kinds, ObjectTask, among, half_view
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.wording import either
from flyproof.scenarios.world import PROPS, Prop

STANDOFF = 0.9  # m from an object's edge at which the reference stops
OVER_IT = 0.4  # m from its centre, within which the vehicle is over an object and not beside it
FRONT_DEG = 60.0  # to either side of the front
VISIT_DEMANDS = ("stop", "front", "beside", "view")
ORDINALS = ("(first|first|1st)", "(second|second|2nd)", "(third|third|3rd)", "(fourth|fourth|4th)", "(fifth|fifth|5th)")
Within = Annotated[float, Field(ge=STANDOFF + 0.3, le=10)]
"""How far from an object's edge counts as being at it."""


def visit(
    placement: Placement, thing: PlacedObject, within: float, searching: bool = False, origin: Pose | None = None
) -> Step:
    """Go near an object. Its front is the side that faces `origin`, by default where the stage begins."""
    radius = thing.prop.radius + placement.vehicle.oversize
    check = ReachCheck(
        name=thing.name, center=thing.xy, radius=radius + within, height=about(thing), stop=False, search=searching
    )
    beside = {"min_radius": min(thing.prop.radius, OVER_IT)}
    front = "near" if origin is None else (origin.x - thing.x, origin.y - thing.y)
    on_demand: dict[str, dict[str, Any]] = {
        "beside": beside,
        "front": {**beside, "side": front, "side_deg": FRONT_DEG},
        "view": {"facing_deg": math.degrees(half_view(placement))},
    }
    avoid = placement.obstacles(but=thing)
    leg = ApproachLeg(thing.track, thing.focus[2], radius + STANDOFF, CRUISE_HEIGHT, avoid, searches=searching)
    return Step((check,), (leg,), {"target": placement.words(thing)}, thing, on_demand=on_demand)


class NavigateTask(ObjectTask):
    """The opposite names a look-alike."""

    task: Literal["navigate"] = "navigate"
    within: Within = 1.7

    SLOTS: ClassVar = ("target",)
    DEMANDS: ClassVar = VISIT_DEMANDS
    ENDS_AT_REST: ClassVar = True
    WAY: ClassVar = 0.2

    def bulk(self, prop: Prop) -> float:
        # A forklift fills little of its circle, and four whole circles of that size never fit in one view.
        return 0.9 if prop.kind == "forklift" else prop.radius

    def room(self, prop: Prop) -> float:
        return self.bulk(prop) + 1.6

    def step(self, placement: Placement, thing: PlacedObject) -> Step:
        return visit(placement, thing, self.within)


class PreciseTask(ObjectTask):
    """A row of identical objects, with look-alikes behind it. The opposite counts from the other end."""

    task: Literal["precise"] = "precise"
    kinds: Kinds = ("drum", "cone", "crate")
    distance: PlacingSpan = (4.5, 7.5)
    count: tuple[Annotated[int, Field(ge=3, le=len(ORDINALS))], ...] = Field((3, 4, 5), min_length=1)
    gap: PositiveSpan = (1.0, 1.4)  # between neighbours' edges
    within: Within = 1.3

    SLOTS: ClassVar = ("ordinal", "target", "side")
    DEMANDS: ClassVar = VISIT_DEMANDS
    ENDS_AT_REST: ClassVar = True
    ONLY_FIRST: ClassVar = True

    def plan(self, placement: Placement) -> StagePair:
        kinds = self.draw_kinds(placement)
        colors = self.draw_colors(placement, kinds)
        prop, count = placement.prop(kinds[0], colors[0]), placement.pick(self.count)
        pitch = 2 * prop.radius + placement.within(self.gap)
        turned = placement.start._replace(yaw=placement.start.yaw + math.radians(placement.within((-12, 12))))
        distance, slant = placement.within(self.distance), placement.within((-0.25, 0.25))

        def put(prop: Prop, place: float, behind: float) -> PlacedObject:
            left = pitch * ((count - 1) / 2 - place)
            position = placement.ahead(distance + behind + slant * left, left, of=turned)
            placement.require_on_floor(position, prop.radius + 0.5)
            return placement.put(prop, position, self.facing(placement, position), prop.radius + 1.0, prop.radius + 2.0)

        row = [put(prop, place, 0.0) for place in range(count)]  # from the left
        # The one of the same colour is of a very different height: at 128 px a crate could be counted as a drum.
        look_alikes = [(kinds[0], colors[1]), ("pillar" if prop.height < 2 else "cone", colors[0])]
        gaps = placement.rng.permutation(count - 1) + 0.5
        # Each stands on the line of sight through a gap, or the row would hide it.
        middle, spread = (count - 1) / 2, (distance + 2.0) / distance
        behind = [
            put(placement.prop(*pair), middle + (gap - middle) * spread, 2.0)
            for pair, gap in zip(look_alikes, gaps, strict=False)
        ]
        steps = [visit(placement, thing, self.within) for thing in (*row, *behind)]

        def counted(rank: int, side: Side) -> Step:
            step = among(steps[rank if side == "left" else count - 1 - rank], steps)
            return replace(step, slots={**step.slots, "ordinal": ORDINALS[rank], "side": side})

        sides: tuple[Side, ...] = ("left", "right")
        rank, side = placement.pick(range(count)), placement.pick(sides)
        is_middle = 2 * rank == count - 1
        opposite = counted(rank + placement.pick((-1, 1)), side) if is_middle else counted(rank, OTHER_SIDE[side])
        return StagePair(counted(rank, side), opposite, (*row, *behind))


class SearchTask(TaskGenerator):
    """Objects stand all round the start, and the words say what one is for. The opposite asks for another."""

    task: Literal["search"] = "search"
    kinds: Kinds = ("extinguisher", "first_aid_box", "ladder", "chair", "toolbox", "broom", "bin", "trolley")
    count: int = Field(4, ge=2, le=8)
    distance: PlacingSpan = (4.0, 6.5)
    within: Within = 2.2

    SLOTS: ClassVar = ("use", "target")
    DEMANDS: ClassVar = VISIT_DEMANDS
    ONLY_FIRST: ClassVar = True
    ONLY_LAST: ClassVar = True

    @model_validator(mode="after")
    def _has_enough_kinds(self) -> Self:
        if len(set(self.kinds)) < self.count:
            raise ValueError(f"a count of {self.count} needs as many different kinds")
        return self

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [self.SLOTS]

    def kinds_used(self) -> tuple[str, ...]:
        return self.kinds

    def draw_start(self, placement: Placement, height: float) -> Pose:
        return placement.anywhere(height, margin=5.0)

    def plan(self, placement: Placement) -> StagePair:
        kinds = placement.rng.permutation(sorted(set(self.kinds)))[: self.count].tolist()
        things = []
        for kind, position in zip(kinds, placement.all_round(self.count, self.distance), strict=True):
            prop = placement.prop(
                kind, placement.pick(PROPS[kind].colors if kind in PROPS else ("red", "blue", "green"))
            )
            facing = bearing(placement.start, *position) + math.pi + placement.within((-0.7, 0.7))
            things.append(placement.put(prop, position, facing, prop.radius + 1.0, prop.radius + 2.0))
        steps = [self._find(placement, thing) for thing in things]
        asked, opposite = (among(steps[index], steps) for index in placement.rng.permutation(self.count)[:2])
        views = tuple((thing, placement.facing(thing)) for thing in things)
        return StagePair(asked, opposite, sighted=views)

    def _find(self, placement: Placement, thing: PlacedObject) -> Step:
        kind = thing.prop.kind
        uses = (placement.custom.get(kind) or PROPS[kind]).uses
        if not uses and "use" in self.wording.slots():
            raise UnfitError(f"the wording has {{use}}, and a {kind} has no uses")
        return replace(
            visit(placement, thing, self.within, True), slots={"use": either(uses), "target": placement.noun(kind)}
        )
