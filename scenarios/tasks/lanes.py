"""Keep to something long: a line on the floor, or an aisle."""

import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from flyproof.core.frames import Floats, Pose, wrap
from flyproof.scenarios.checks.lane import LaneCheck
from flyproof.scenarios.legs.line import LineLeg
from flyproof.scenarios.legs.relative import CRUISE_TILT
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.generator import CRUISE_HEIGHT, StagePair, Step, TaskGenerator
from flyproof.scenarios.tasks.objects import PALETTE, Colors, among, half_view
from flyproof.scenarios.tasks.placement import Placement, UnfitError
from flyproof.scenarios.wording import synonyms
from flyproof.scenarios.world import Aisle, Corridor

LINES_APART = 1.7  # m, everywhere: more than twice the check's half width
LINE_TILT = math.radians(-40)
LEAD_IN = 2.0  # m before an aisle's mouth at which the reference lines up


class LaneTask(TaskGenerator):
    """Two painted lines begin ahead of the start, and each has corners. The opposite names the other."""

    task: Literal["lane"] = "lane"
    colors: Colors = Field(PALETTE, min_length=2)
    corners: tuple[Literal[1, 2, 3], ...] = Field((1, 2), min_length=1)
    piece: PositiveSpan = (2.8, 4.0)  # between corners
    corner_deg: PositiveSpan = (65.0, 100.0)

    SLOTS: ClassVar = ("color",)
    ONLY_FIRST: ClassVar = True

    def plan(self, placement: Placement) -> StagePair:
        lines = [self._draw_line(placement, side) for side in placement.rng.permutation((1.0, -1.0))]
        dotted = np.concatenate([np.linspace(lines[0][at], lines[0][at + 1], 12) for at in range(len(lines[0]) - 1)])
        if Corridor(lines[1], LINES_APART).clearance(dotted).min() < 0:
            raise UnfitError("the two lines came too near each other")
        first = placement.pick(self.colors)
        colors = (
            first,
            placement.pick([color for color in self.colors if color != first] or [c for c in PALETTE if c != first]),
        )
        steps = [self._paint(placement, line, color) for line, color in zip(lines, colors, strict=True)]
        seen = tuple(step.target for step in steps if step.target)
        return StagePair(among(steps[0], steps), among(steps[1], steps), seen, least_share=0.5)

    def _draw_line(self, placement: Placement, side: float) -> Floats:
        first = placement.ahead(placement.within((2.2, 3.2)), side * placement.within((0.9, 1.5)))
        points, yaw = [first], placement.start.yaw + side * placement.within((-0.1, 0.3))
        for _ in range(placement.pick(self.corners) + 1):
            points.append(points[-1] + placement.within(self.piece) * np.array([math.cos(yaw), math.sin(yaw)]))
            yaw += placement.pick((-1, 1)) * math.radians(placement.within(self.corner_deg))
        placement.require_on_floor(np.array(points), 0.5)
        if math.dist(points[0], points[-1]) < 3.5:
            raise UnfitError("a line ended near its beginning")
        return np.array(points)

    def _paint(self, placement: Placement, line: Floats, color: str) -> Step:
        thing = placement.enlist(lambda builder: builder.add_lane(line, color), room=0.0)
        placement.keep_out += [Corridor([placement.start[:2], corner], 0.6) for corner in line]
        points = tuple((x, y) for x, y in line.tolist())
        check = LaneCheck(name=thing.name, points=points)
        return Step((check,), (LineLeg(points, CRUISE_HEIGHT, LINE_TILT),), {"color": synonyms(color)}, thing)


class ExploreTask(TaskGenerator):
    """The start faces one aisle, with the next on each side in view. The opposite names another of the three."""

    task: Literal["explore"] = "explore"
    distance: PlacingSpan = (6.0, 8.0)  # from the mouth of the aisle ahead

    SLOTS: ClassVar = ("aisle",)
    ONLY_FIRST: ClassVar = True
    ONLY_LAST: ClassVar = True

    def draw_start(self, placement: Placement, height: float) -> Pose:
        aisle = placement.pick(placement.hall.aisles)
        mouth = Pose(*aisle.entry, height, aisle.yaw)
        x, y = placement.ahead(-placement.within(self.distance), placement.within((-0.7, 0.7)), of=mouth).tolist()
        return Pose(x, y, height, aisle.yaw + math.radians(placement.within((-8, 8))))

    def plan(self, placement: Placement) -> StagePair:
        def askew(aisle: Aisle) -> float:
            return wrap(
                math.atan2(aisle.entry[1] - placement.start.y, aisle.entry[0] - placement.start.x) - placement.start.yaw
            )

        facing = [aisle for aisle in placement.hall.aisles if math.cos(aisle.yaw - placement.start.yaw) > 0]
        facing.sort(key=askew, reverse=True)  # from the left
        ahead = min(range(len(facing)), key=lambda at: abs(askew(facing[at])))
        if ahead in (0, len(facing) - 1) or max(askew(facing[ahead - 1]), -askew(facing[ahead + 1])) > half_view(
            placement
        ):
            raise UnfitError("three aisles were not in the start view")
        places = {ahead - 1: "left", ahead: "middle", ahead + 1: "right"}
        placement.keep_out += [Corridor([placement.start[:2], facing[at].entry], 1.6) for at in places]
        rack_top = round(max(thing.height for thing in placement.hall.objects if thing.kind == "rack"), 2)
        steps = [self._down(aisle, places.get(at, "far"), rack_top) for at, aisle in enumerate(facing)]
        asked, opposite = (among(steps[at], steps) for at in placement.rng.permutation(list(places))[:2])
        return StagePair(asked, opposite)

    def _down(self, aisle: Aisle, place: str, rack_top: float) -> Step:
        def along(metres: float) -> tuple[float, float]:
            x, y = (aisle.entry + metres * aisle.direction).tolist()
            return x, y

        # Its end is anywhere from the last bay to the wall behind the racks. Above them, it is not in the aisle.
        check = LaneCheck(
            name=f"{place} aisle",
            points=(aisle.entry, along(aisle.length + 0.7)),
            half_width=aisle.width / 2,
            entry=aisle.width / 2,
            finish=2.2,
            height=(0.0, rack_top),
        )
        leg = LineLeg((along(-LEAD_IN), aisle.end), CRUISE_HEIGHT, CRUISE_TILT, speed=1.2)
        return Step((check,), (leg,), {"aisle": synonyms(f"{place} aisle")}, leaves_floor=True)
