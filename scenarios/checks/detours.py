"""The standing rule "do nothing else": how far the vehicle flew beyond what the way from deed to deed takes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import Reading, tightest
from flyproof.scenarios.checks.custom import CustomCheck
from flyproof.scenarios.checks.gauges import Gauge
from flyproof.scenarios.checks.lane import LaneCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.checks.stages import Judged
from flyproof.scenarios.checks.trajectory import DenseTrajectory, Indices, point
from flyproof.scenarios.task import Rules

STRIDE = 0.3  # m; smaller wobbles add no length
CLIMB = 0.5  # the share of a change of height that counts on the way to a stage: rising for a view is ordinary


def detour(stages: list[Judged], path: DenseTrajectory, rules: Rules) -> Reading | None:
    """The worst of the ways between the deeds that were done, and after the last."""
    found = [] if rules.detour is None else [gauge.throughout() for gauge in _ways(stages, path, rules, rules.detour)]
    return tightest(*found) if found else None


def _ways(stages: list[Judged], path: DenseTrajectory, rules: Rules, limit: float) -> Iterator[Gauge]:
    origin: int | None = 0  # None after a user's own check, since nobody else knows where its deed ends
    for judged in stages:
        stage, result = judged.stage, judged.result
        if result.completed is None:
            return
        if origin is not None and result.started is not None and result.started > origin:
            moments, points = _strides(path, origin, result.started, CLIMB)
            left = np.linalg.norm(points - points[-1], axis=1)
            wasted = _lengths(points) + np.diff(left, prepend=left[0])
            if (
                isinstance(stage, ReachCheck)
                and (stage.search or stage.in_view)
                and path.flight.target_in_view is not None
            ):
                wasted *= path.flight.target_in_view[path.sample[moments]]
            says = f"flew {{}} out of its way to {stage.name or f'the {stage.check} stage'}"
            allowed = limit + rules.detour_share * left[0]
            yield Gauge("detour", "m", says, path.time[moments], np.cumsum(wasted), high=allowed)
        if isinstance(stage, LaneCheck) and result.started is not None:
            moments, points = _strides(path, result.started, result.completed, 0.0)
            length = sum(abs(point(one) - point(other)) for one, other in pairwise(stage.points))
            flown = np.cumsum(_lengths(points))
            gauge = Gauge("detour", "m", "flew {} more than the length of the line", path.time[moments], flown - length)
            yield replace(gauge, values=np.maximum(gauge.values, 0.0), high=limit + rules.detour_share * length)
        origin = None if isinstance(stage, CustomCheck) else max(result.completed, result.ended or 0)
    if origin is not None:
        moments, points = _strides(path, origin, max(origin, path.at_rest), 1.0)
        says = "flew on for {} after the task"
        yield Gauge("detour", "m", says, path.time[moments], np.cumsum(_lengths(points)), high=limit)


def _strides(path: DenseTrajectory, start: int, stop: int, climb: float) -> tuple[Indices, Floats]:
    """The ends of a stretch and moments a stride apart between them, with their positions (N, 3)."""
    moments = np.union1d(path.logged[(path.logged > start) & (path.logged < stop)], [start, stop])
    level, height = path.xy[moments].tolist(), (climb * path.z[moments]).tolist()
    kept = [0]
    for index in range(1, len(moments)):
        if abs(level[index] - level[kept[-1]]) + abs(height[index] - height[kept[-1]]) >= STRIDE:
            kept.append(index)
    moments = np.union1d(moments[kept], [stop])
    return moments, np.column_stack([path.xy[moments].real, path.xy[moments].imag, climb * path.z[moments]])


def _lengths(points: Floats) -> Floats:
    """Of the step that leads to each point."""
    return np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1)
