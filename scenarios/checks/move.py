"""move: a straight line from the stage's first position, inside a corridor that widens as a cone."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge, measured
from flyproof.scenarios.checks.trajectory import (
    DenseTrajectory,
    fallen_back,
    first,
    inside,
    point,
)
from flyproof.scenarios.task import (
    Angle,
    CheckSpec,
    Direction,
    Point,
    PositiveSpan,
    Share,
)

LEVEL = {"forward": 1, "left": 1j, "back": -1, "right": -1j}
VERTICAL = {"up": 1.0, "down": -1.0}
SET_OUT = 0.5  # m, by when it must have turned to a point that it is to face
NOSE_DEG = 45.0  # between the heading and the course, within which it flies nose first


class MoveCheck(CheckSpec):
    """Fly straight from the stage's first position."""

    check: Literal["move"] = "move"
    # A word is relative to the heading at the start of the stage; a vector is in the world frame.
    direction: Literal["forward", "back", "left", "right", "up", "down"] | Direction
    distance: PositiveFloat | PositiveSpan  # a range when the words give none; `tolerance` does not widen it
    tolerance: PositiveFloat = 0.5  # or `tolerance_share` of the distance if more; never over a third of it
    tolerance_share: Share = 0.15
    corridor: PositiveFloat = 0.5  # how far it may stray from the line, plus
    spread_deg: float = Field(default=5.0, ge=0, le=45)  # a cone that widens with the distance flown
    rise: PositiveFloat | None = None  # how far a level move's height may change; None: within the corridor
    heading: Literal["any", "keep", "along"] = "any"  # keep: as at the start, all the way; along: ends facing the move
    heading_deg: Angle = 20.0
    nose_first: Share = 0.0  # of the distance, flown facing the way it goes
    facing: Point | None = None  # a point to face from when it sets out
    facing_deg: Angle = 45.0
    reverse: NonNegativeFloat = 1.0  # how far it may fall back from the furthest it has reached

    @model_validator(mode="after")
    def _can_face_the_move(self) -> Self:
        vertical = self.direction in ("up", "down") or self.direction[:2] == (0, 0)
        if (self.heading == "along" or self.nose_first) and vertical:
            raise ValueError("heading cannot be along a vertical move")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        way, asked = axis(self, path, begin), asked_distance(self)
        level, rise = path.xy[begin:] - path.xy[begin], path.z[begin:] - path.z[begin]
        if not way[2] and path.flight.contact is not None and path.flight.contact[path.sample[begin]]:
            # A level move from the ground takes off first: its height is the one at which it sets out.
            sets_out = first(np.abs(level) >= self.corridor / 2) or len(rise) - 1
            rise = np.where(np.arange(len(rise)) < sets_out, 0.0, rise - rise[sets_out])
        offset = np.column_stack([level.real, level.imag, rise])
        along = offset @ way
        aside = offset - along[:, None] * way
        apart = self.rise is not None and not way[2]  # its height has a limit of its own
        astray = np.linalg.norm(aside[:, :2] if apart else aside, axis=1)

        askew = np.zeros(len(along))
        if self.heading != "any":
            heading = path.heading("move")[begin:]
            askew = _degrees(heading - (heading[0] if self.heading == "keep" else np.angle(point(way))))
            if self.heading == "along":  # the way that was asked, or the way that it went
                askew = np.where(along >= asked[0], np.minimum(askew, _degrees(heading - np.angle(level))), askew)
        there = (inside(along, asked) >= -SLACK) & (askew <= self.heading_deg + SLACK)
        # It has arrived where it gets no further. One that flies on into the next stage is split at the distance.
        further = path.closing(np.concatenate([np.zeros(begin), -along]), self.stop_speed)[begin:]
        done = first(there & ~further)
        done = first(there & (along >= np.mean(asked))) if done is None else done
        completed = None if done is None else begin + done
        window = slice(path.stage_end(completed, last) + 1 - begin)
        time, along = path.time[begin:][window], along[window]

        gauges = [Gauge("line", "m", "strayed {} from the line", time, astray[window], high=half_width(self, along))]
        if apart:
            gauges.append(Gauge("height", "m", "moved {} in height", time, np.abs(rise[window]), high=self.rise))
        gauges.append(Gauge("direction", "m", "went {} the other way", time, fallen_back(along), high=self.reverse))
        readings = [gauge.throughout() for gauge in gauges]
        readings.append(Gauge("distance", "m", "went {} the asked way", time, along, *asked).at(-1))
        if self.heading == "keep":
            readings.append(Gauge("heading", "°", "turned {}", time, askew[window], high=self.heading_deg).throughout())
        elif self.heading == "along":
            says = "ended facing {} from the way it was to move"
            readings.append(Gauge("heading", "°", says, time, askew[window], high=self.heading_deg).at(-1))
        if self.nose_first:
            readings.append(_nose_first(self, path, slice(begin, begin + len(time))))
        if self.facing is not None:
            under_way = first(np.abs(level[window]) >= SET_OUT) or len(time) - 1
            away = path.off_heading(point(self.facing), "move")[begin:][window][under_way:]
            gauge = Gauge("facing", "°", "faced {} away from it", time[under_way:], away, high=self.facing_deg)
            readings.append(gauge.throughout())
        return CheckResult(tuple(readings), completed, ended=begin + len(time) - 1)

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        start, way = path.xy[begin], point(axis(self, path, begin))
        along = np.array([0.0, *asked_distance(self)])
        if abs(way) < SLACK:
            return [arc(start, half_width(self, along)[-1], "limit")]
        middle, aside = start + along * way, half_width(self, along) * 1j * way / abs(way)
        left, right = middle + aside, middle - aside
        return [
            line([left[1], left[0], right[0], right[1]], "limit"),
            line([left[1], left[2], right[2], right[1], left[1]], "target"),
            line([start, middle[1:].mean()], "arrow"),
        ]


def axis(stage: MoveCheck, path: DenseTrajectory, begin: int) -> Floats:
    """The unit direction of the move, in the world frame."""
    if isinstance(stage.direction, tuple):
        vector = np.array(stage.direction) / np.abs(stage.direction).max()
        return vector / np.linalg.norm(vector)
    if stage.direction in VERTICAL:
        return np.array([0.0, 0.0, VERTICAL[stage.direction]])
    way = LEVEL[stage.direction] * np.exp(1j * path.heading(f"move {stage.direction}")[begin])
    return np.array([way.real, way.imag, 0.0])


def asked_distance(stage: MoveCheck) -> tuple[float, float]:
    if isinstance(stage.distance, tuple):
        return stage.distance
    tolerance = min(max(stage.tolerance, stage.tolerance_share * stage.distance), stage.distance / 3)
    return stage.distance - tolerance, stage.distance + tolerance


def half_width(stage: MoveCheck, along: Floats) -> Floats:
    return stage.corridor + np.maximum(along, 0) * np.tan(np.radians(stage.spread_deg))


def _degrees(angles: Floats) -> Floats:
    return np.abs(np.angle(np.exp(1j * angles), deg=True))


def _nose_first(stage: MoveCheck, path: DenseTrajectory, window: slice) -> Reading:
    course = path.xy[window][-1] - path.xy[window][0]
    gains = (np.diff(path.xy[window]) * np.exp(-1j * np.angle(course))).real
    ahead = _degrees(path.heading("move")[window][1:] - np.angle(course)) <= NOSE_DEG
    share = np.clip(gains @ ahead / max(abs(course), SLACK), 0.0, 1.0)
    says, when = "flew {} of the way nose first", path.time[window][-1]
    return Reading(measured("nose_first", "%", says, when, 100 * share, low=100 * stage.nose_first))
