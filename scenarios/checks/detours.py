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
from flyproof.scenarios.checks.ways import way_left
from flyproof.scenarios.task import CheckSpec, Rules

STRIDE = 0.3  # m; smaller wobbles add no length
CLIMB = 0.5  # the share of a change of height that counts on the way to a stage: rising for a view is ordinary
BLOCKED = 2.0  # m; what lengthens the way by less, as a drum does, is covered by the allowance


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
        if origin is not None and stage.after is not None:  # until then it flew under other words
            origin = max(origin, judged.begin or 0)
        if origin is not None and result.started is not None and result.started > origin:
            yield _way_to(stage, path, origin, result.started, limit, rules.detour_share)
        if result.length is not None and result.started is not None:
            moments, points = _strides(path, result.started, max(result.completed, result.ended or 0), CLIMB)
            says, allowed = f"flew {{}} in the {stage.check} stage", limit + (1 + rules.detour_share) * result.length
            yield Gauge("detour", "m", says, path.time[moments], np.cumsum(_lengths(points)), high=allowed)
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


def _way_to(stage: CheckSpec, path: DenseTrajectory, origin: int, arrival: int, limit: float, share: float) -> Gauge:
    """The metres flown that brought it no nearer."""
    moments, points = _strides(path, origin, arrival, CLIMB)
    steps, left = _lengths(points), np.linalg.norm(points - points[-1], axis=1)
    if path.scene is not None and steps.sum() - left[0] > BLOCKED:
        around = np.hypot(way_left(path.scene, path.position[moments]), points[:, 2] - points[-1, 2])
        if around[0] - left[0] > BLOCKED:
            left = np.maximum(around, left)
    wasted, search = steps + np.diff(left, prepend=left[0]), stage.search_distance
    says = f"flew {{}} out of its way to {stage.name or f'the {stage.check} stage'}"
    allowed = limit + share * left[0]
    if isinstance(stage, ReachCheck) and (stage.search or stage.in_view) and path.flight.target_in_view is not None:
        seen = path.flight.target_in_view[path.sample[moments]].astype(bool)
        overspent = 0.0 if search is None else np.maximum(np.cumsum(wasted * ~seen) - search, 0.0)
        says += "" if search is None else f", besides a search of up to {search:.1f} m"
        return Gauge("detour", "m", says, path.time[moments], np.cumsum(wasted * seen) + overspent, high=allowed)
    return Gauge("detour", "m", says, path.time[moments], np.cumsum(wasted), high=allowed + (search or 0.0))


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
