"""lane: keep to a line from the circle round its first point to the circle round its last."""

from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from flyproof.scenarios.checks.conditions import SLACK, CheckResult
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.stages import Judged, rivals
from flyproof.scenarios.checks.trajectory import (
    DenseTrajectory,
    distance_to_line,
    first,
    latest,
    point,
    total,
)
from flyproof.scenarios.task import (
    CheckSpec,
    Point,
    Span,
)

CLEAR = 0.5  # m beyond the entry circle, past which the vehicle has set out; skirting the circle's edge is not that

MOST_OF = 0.5  # of a look-alike line
LINE_POINTS = 40


class LaneCheck(CheckSpec):
    """Join a line at its first point and keep to it up to its last, seen from above: a floor marking or an aisle."""

    check: Literal["lane"] = "lane"
    points: tuple[Point, ...] = Field(min_length=2, max_length=200)
    half_width: PositiveFloat = 0.75
    entry: PositiveFloat = 1.5  # it is joined within this distance of the first point
    finish: PositiveFloat = 1.0  # and finished within this distance of the last
    height: Span | None = None  # world z, once joined

    @model_validator(mode="after")
    def _points_differ(self) -> Self:
        if any(first == second for first, second in pairwise(self.points)):
            raise ValueError("points repeats a point")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        points = [point(corner) for corner in self.points]
        xy, time = path.xy[begin:], path.time[begin:]
        from_start, from_end = np.abs(xy - points[0]), np.abs(xy - points[-1])
        at_start = from_start <= self.entry + SLACK
        entered = first(at_start)

        # Coming near every corner in turn tells a loop flown from one skipped or flown backwards.
        near = max(2 * self.half_width, self.entry, self.finish) + SLACK
        astray, reached = np.full(len(xy), np.inf), entered
        for corner, following in pairwise(points):
            np.minimum(astray, distance_to_line(xy, corner, following), out=astray)
            reached = None if reached is None else first(np.abs(xy - corner) <= near, reached)
        finished = None if reached is None else first(from_end <= self.finish + SLACK, reached)
        completed = None if finished is None else begin + finished
        final = path.stage_end(completed, last) - begin

        window = slice(final + 1)
        start = Gauge("start", "m", "came within {} of its start", time[window], from_start[window], high=self.entry)
        readings = [start.ever()]
        if entered is not None:
            until = final if finished is None else finished
            clear = first(from_start[: until + 1] > self.entry + CLEAR, entered)
            entered = int(latest(at_start)[until if clear is None else clear])
            if entered < until:
                on = slice(entered + 1, until + 1)
                gauges = [Gauge("line", "m", "strayed {} from the line", time[on], astray[on], high=self.half_width)]
                if self.height is not None:
                    gauges.append(
                        Gauge("height", "m", "was at a height of {}", time[on], path.z[begin:][on], *self.height)
                    )
                readings += [gauge.throughout() for gauge in gauges]
        if finished is None and from_end[final] <= self.finish + SLACK:
            readings.append(fact("end", False, time[final], "was at its end without having flown all of it"))
        else:
            end = Gauge("end", "m", "ended {} from its end", time[window], from_end[window], high=self.finish)
            readings.append(end.at(-1))
        return CheckResult(tuple(readings), completed, started=None if entered is None else begin + entered)

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        points = np.array([point(corner) for corner in self.points])
        ways = np.diff(points) / np.abs(np.diff(points))
        edges = []
        for aside in (1j * self.half_width, -1j * self.half_width):
            edge = [points[0] + aside * ways[0]]
            for corner, before, turn in zip(points[1:-1], ways[:-1], np.angle(ways[1:] / ways[:-1]), strict=True):
                if turn * aside.imag < 0:  # the outside of a corner is round
                    edge += list(corner + aside * before * np.exp(1j * np.linspace(0, turn, 9)))
                else:
                    edge.append(corner + aside * before * np.exp(0.5j * turn) / max(np.cos(turn / 2), 0.2))
            edges.append(line([*edge, points[-1] + aside * ways[-1]], "limit"))
        return [line(points, "arrow"), *edges, arc(points[-1], self.finish, "target")]

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        """Over most of its length, either way, leaving out what it shares with an asked line."""
        corners = np.array([point(corner) for corner in self.points])
        along = total(np.abs(np.diff(corners)))
        marks = np.interp(np.linspace(0, along[-1], LINE_POINTS), along, corners)
        for stage in (judged.stage for judged in rivals(self, stages)):
            assert isinstance(stage, LaneCheck)
            for start, end in pairwise(map(point, stage.points)):
                marks = marks[distance_to_line(marks, start, end) > stage.half_width + self.half_width / 2]
        moments = sorted(m for mark in marks if (m := first(np.abs(path.xy - mark) <= self.half_width)) is not None)
        most = int(MOST_OF * max(len(marks), LINE_POINTS / 2))
        # Merely crossing a short line, or waiting at its mouth, is near much of it too.
        spanned = len(moments) > most and abs(path.xy[moments[most]] - path.xy[moments[0]]) > self.half_width
        return moments[most] if spanned else None
