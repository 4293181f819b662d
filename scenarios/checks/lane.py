"""lane: keep to a line from the circle round its first point to the circle round its last."""

from itertools import pairwise

import numpy as np

from flyproof.scenarios.checks.conditions import SLACK, Finding
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.path import Path, distance_to_line, first, latest, point
from flyproof.scenarios.task import Lane

CLEAR = 0.5  # m beyond the entry circle, past which the vehicle has set out; skirting the circle's edge is not that


def judge(stage: Lane, path: Path, begin: int, last: bool) -> Finding:
    points = [point(corner) for corner in stage.points]
    xy, time = path.xy[begin:], path.time[begin:]
    from_start, from_end = np.abs(xy - points[0]), np.abs(xy - points[-1])
    at_start = from_start <= stage.entry + SLACK
    entered = first(at_start)

    # Coming near every corner in turn tells a loop flown from one skipped or flown backwards.
    near = max(2 * stage.half_width, stage.entry, stage.finish) + SLACK
    astray, reached = np.full(len(xy), np.inf), entered
    for corner, following in pairwise(points):
        np.minimum(astray, distance_to_line(xy, corner, following), out=astray)
        reached = None if reached is None else first(np.abs(xy - corner) <= near, reached)
    finished = None if reached is None else first(from_end <= stage.finish + SLACK, reached)
    completed = None if finished is None else begin + finished
    final = path.stage_end(completed, last) - begin

    window = slice(final + 1)
    start = Gauge("start", "m", "came within {} of its start", time[window], from_start[window], high=stage.entry)
    readings = [start.ever()]
    if entered is not None:
        until = final if finished is None else finished
        clear = first(from_start[: until + 1] > stage.entry + CLEAR, entered)
        entered = int(latest(at_start)[until if clear is None else clear])
        if entered < until:
            on = slice(entered + 1, until + 1)
            gauges = [Gauge("line", "m", "strayed {} from the line", time[on], astray[on], high=stage.half_width)]
            if stage.height is not None:
                gauges.append(
                    Gauge("height", "m", "was at a height of {}", time[on], path.z[begin:][on], *stage.height)
                )
            readings += [gauge.throughout() for gauge in gauges]
    if finished is None and from_end[final] <= stage.finish + SLACK:
        readings.append(fact("end", False, time[final], "was at its end without having flown all of it"))
    else:
        end = Gauge("end", "m", "ended {} from its end", time[window], from_end[window], high=stage.finish)
        readings.append(end.at(-1))
    return Finding(tuple(readings), completed, started=None if entered is None else begin + entered)


def outlines(stage: Lane, path: Path, begin: int, last: bool) -> list[Outline]:
    points = np.array([point(corner) for corner in stage.points])
    ways = np.diff(points) / np.abs(np.diff(points))
    edges = []
    for aside in (1j * stage.half_width, -1j * stage.half_width):
        edge = [points[0] + aside * ways[0]]
        for corner, before, turn in zip(points[1:-1], ways[:-1], np.angle(ways[1:] / ways[:-1]), strict=True):
            if turn * aside.imag < 0:  # the outside of a corner is round
                edge += list(corner + aside * before * np.exp(1j * np.linspace(0, turn, 9)))
            else:
                edge.append(corner + aside * before * np.exp(0.5j * turn) / max(np.cos(turn / 2), 0.2))
        edges.append(line([*edge, points[-1] + aside * ways[-1]], "limit"))
    return [line(points, "arrow"), *edges, arc(points[-1], stage.finish, "target")]
