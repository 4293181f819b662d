"""traverse: a crossing runs from the last moment `depth` on one side of the plane to the first `depth` on the other."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading, Series, at_least, at_most, strictly
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.stages import Judged, rivals
from flyproof.scenarios.checks.trajectory import DenseTrajectory, Indices, Mask, at, first, point, zeros
from flyproof.scenarios.task import (
    CheckSpec,
    Direction,
)


class TraverseCheck(CheckSpec):
    """Fly through an opening: a rectangle (`width`, `height`) or a hoop (`radius`). Also a gap between two things."""

    check: Literal["traverse"] = "traverse"
    center: tuple[float, float, float]
    normal: Direction  # the way to fly
    width: PositiveFloat | None = None  # level
    height: PositiveFloat | None = None
    radius: PositiveFloat | None = None
    clearance: NonNegativeFloat = 0.2  # kept from every side
    depth: PositiveFloat = 0.25  # a crossing runs from this far on one side of the plane to this far on the other

    @model_validator(mode="after")
    def _is_one_opening(self) -> Self:
        if self.radius is not None and self.width is None and self.height is None:
            half_size = self.radius
        elif self.radius is None and self.width is not None and self.height is not None:
            half_size = min(self.width, self.height) / 2
            if not any(self.normal[:2]):
                raise ValueError("only a hoop (radius) may have a vertical normal")
        else:
            raise ValueError("give width and height, or radius alone")
        if half_size <= self.clearance:
            raise ValueError(f"a clearance of {self.clearance:g} m leaves nothing of the opening")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        crossings = Crossings.of(self, path, begin)
        forward, rooms = crossings.forward, crossings.room
        through = first(forward & (rooms >= self.clearance - SLACK))
        completed = None if through is None else begin + int(crossings.ends[through])
        time = path.time[begin : path.stage_end(completed, last) + 1]
        judged = crossings.ends < len(time)
        past = Gauge("opening", "m", "got {} past the opening", time, crossings.past[: len(time)], low=self.depth)

        if (forward & judged).any():
            best = int(np.where(forward & judged, rooms, -np.inf).argmax())
            spare, when, needed = rooms[best], crossings.time[best], self.clearance
            condition = measured("opening", "m", "crossed {} inside the edge of the opening", when, spare, low=needed)
            if spare < 0:
                reason = f"crossed {-spare:.2f} m outside the opening, needed {needed:.2f} m inside"
                reason += f": {needed - spare:.2f} m out"
                condition = at_least("opening", spare, needed, "m", when, reason)
            opening = Reading(condition, Series("opening", "m", time, crossings.lined_up[: len(time)] - needed))
        elif 0 < past.values.max() < self.depth:
            opening = past.ever()
        else:
            opening = fact("opening", False, time[-1], "never crossed the opening's plane the asked way")
        if (~forward & judged).any():
            worst = int(np.where(~forward & judged, rooms, -np.inf).argmax())
            reason = f"flew through the opening from behind, {rooms[worst]:.2f} m inside its edge"
            if rooms[worst] < 0:
                reason = f"crossed the other way {-rooms[worst]:.2f} m outside the opening"
            direction = Reading(
                strictly(at_most("direction", rooms[worst], 0, "m", crossings.time[worst], reason)), None, True
            )
        else:
            direction = fact("direction", True, time[-1], "never crossed from behind")
        started = None if through is None else begin + int(crossings.starts[through])
        return CheckResult(
            (opening, direction), completed, (Series("past the plane", "m", time, past.margin),), "direction", started
        )

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        center = point(self.center)
        normal, level, _ = (point(axis) for axis in axes(self))
        half_width = self.radius or (self.width or 0) / 2
        if not normal:
            return [arc(center, half_width, "target")]
        return [
            line([center - half_width * level, center + half_width * level], "target"),
            line([center - 0.75 * normal, center + 0.75 * normal], "arrow"),
        ]

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        """Through it either way, unless that was the very crossing of the asked opening."""
        crossings = Crossings.of(self, path, 0)
        wrong = crossings.room > 0
        for result in (judged.result for judged in rivals(self, stages)):
            if result.started is not None and result.completed is not None:
                wrong &= (crossings.ends <= result.started) | (crossings.starts >= result.completed)
        crossing = first(wrong)
        return None if crossing is None else int(crossings.ends[crossing])


def axes(stage: TraverseCheck) -> Floats:
    """Rows: the normal, the level direction in the opening's plane, and the upward one."""
    normal = np.array(stage.normal) / np.abs(stage.normal).max()
    normal /= np.linalg.norm(normal)
    level = np.array([-normal[1], normal[0], 0.0]) if normal[:2].any() else np.array([0.0, 1.0, 0.0])
    level /= np.linalg.norm(level)
    return np.array([normal, level, np.cross(normal, level)])


def room(stage: TraverseCheck, across: Floats, up: Floats) -> Floats:
    """From points in the plane to the nearest edge of the opening; negative outside it."""
    if stage.radius is not None:
        return stage.radius - np.hypot(across, up)
    assert stage.width is not None and stage.height is not None
    return np.minimum(stage.width / 2 - np.abs(across), stage.height / 2 - np.abs(up))


@dataclass(frozen=True, eq=False)
class Crossings:
    """Each crossing of the opening's plane, through the opening or beside it. Moments count from the stage's first."""

    starts: Indices
    ends: Indices
    forward: Mask
    room: Floats  # a crossing is as good as the worst of the points where it meets the plane,
    time: Floats  # and this is when that was
    past: Floats  # at every moment: how far past the plane the vehicle is,
    lined_up: Floats  # and the room that it would have if it crossed there

    @classmethod
    def of(cls, stage: TraverseCheck, path: DenseTrajectory, begin: int) -> "Crossings":
        position = np.array([path.xy[begin:].real, path.xy[begin:].imag, path.z[begin:]])
        past, across, up = axes(stage) @ (position - np.array(stage.center)[:, None])
        clear = np.flatnonzero(np.abs(past) >= stage.depth - SLACK)
        flips = np.flatnonzero(np.diff(np.sign(past[clear])))
        starts, ends = clear[flips], clear[flips + 1]
        meetings = zeros(past)
        rooms = room(stage, at(meetings, across), at(meetings, up))
        spans = np.searchsorted(meetings, np.column_stack([starts, ends]))
        worst = np.array([low + rooms[low:high].argmin() for low, high in spans], dtype=np.intp)
        time = at(meetings[worst], path.time[begin:])
        return cls(starts, ends, past[ends] > 0, rooms[worst], time, past, room(stage, across, up))
