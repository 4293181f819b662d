"""Figures that published benchmarks report. They stand beside the verdict and never decide it.

Distances are in three dimensions, and the goal is the reference flight's final position.
"""

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.follow import FollowCheck, Pursuit
from flyproof.scenarios.checks.stages import judge_stages
from flyproof.scenarios.checks.trajectory import DenseTrajectory
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.task import Task

SUCCESS_RADIUS = 1.0  # m
SPACING = 0.1  # m between the points that nDTW compares, so that neither speed nor sampling rate matters
MAX_POINTS = 2000
BLINK = 0.3  # s: a shorter loss of view is not an occlusion

Metrics = dict[str, float | bool | None]


def measure(flight: Flight, reference: Flight, task: Task) -> Metrics:
    """Every metric; None where the flight cannot show it.

    - `spl`: endpoint success * l / max(p, l), for the lengths p flown and l of the reference flight, which stands in
      for the shortest path because the shortest way to an orbit's end is not to move.
    - `ade`, `rmse`, `fde`: position errors at equal times since the start, over the reference's duration; a flight
      that ends early stays where it ended. `navigation_error` compares the two final positions instead.
    - `time`: until it came to rest for good, waiting for the policy included.
    """
    goal = reference.position[-1]
    error = float(np.linalg.norm(flight.position[-1] - goal))
    arrived = error <= SUCCESS_RADIUS
    flown, needed = _distance_flown(flight.position)[-1], _distance_flown(reference.position)[-1]
    duration = reference.time[-1] - reference.time[0]
    moments = np.linspace(0, duration, round(duration / CONTROL_DT) + 1)
    errors = np.linalg.norm(_at_times(flight, moments) - _at_times(reference, moments), axis=1)
    clearance = np.inf if flight.clearance is None else flight.clearance.min()
    path = DenseTrajectory.of(flight)
    nearest = np.hypot(np.abs(path.xy - complex(*goal[:2])), path.z - goal[2]).min()
    return {
        "endpoint_success": arrived,
        "navigation_error": error,
        "oracle_success": bool(nearest <= SUCCESS_RADIUS),
        "spl": float(arrived * max(needed, SPACING) / max(flown, needed, SPACING)),
        "ndtw": ndtw(_evenly_spaced(flight.position), _evenly_spaced(reference.position)),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "ade": float(errors.mean()),
        "fde": float(errors[-1]),
        "least_clearance": float(clearance) if np.isfinite(clearance) else None,
        "time": float(path.time[path.at_rest]),
        **_following(path, task),
    }


def ndtw(points: Floats, reference: Floats) -> float:
    """Normalised dynamic time warping: exp(-DTW(R, Q) / (|R| d)), with Euclidean costs and d = `SUCCESS_RADIUS`."""
    row = np.cumsum(np.linalg.norm(points - reference[0], axis=1))
    for point in reference[1:]:
        costs = np.linalg.norm(points - point, axis=1)
        entered = costs + np.minimum(row, np.append(np.inf, row[:-1]))
        # The best of entering this row at any column so far and then stepping along it.
        along = np.cumsum(costs)
        row = along + np.minimum.accumulate(entered - along)
    return float(np.exp(-max(row[-1], 0.0) / (len(reference) * SUCCESS_RADIUS)))


def _distance_flown(position: Floats) -> Floats:
    return np.append(0.0, np.cumsum(np.linalg.norm(np.diff(position, axis=0), axis=1)))


def _evenly_spaced(position: Floats) -> Floats:
    flown = _distance_flown(position)
    marks = np.linspace(0, flown[-1], min(round(flown[-1] / SPACING) + 1, MAX_POINTS))
    return np.column_stack([np.interp(marks, flown, column) for column in position.T])


def _at_times(flight: Flight, moments: Floats) -> Floats:
    return np.column_stack([np.interp(moments, flight.time - flight.time[0], column) for column in flight.position.T])


def _following(path: DenseTrajectory, task: Task) -> Metrics:
    """For the task's first `follow` stage. Time that an early ending left unflown counts as lost."""
    if not any(isinstance(stage, FollowCheck) for stage in task.stages):
        return {}
    stage, begin = next((j.stage, j.begin) for j in judge_stages(task.stages, path) if isinstance(j.stage, FollowCheck))
    if begin is None:
        return {"time_in_view": 0.0, "time_in_range": 0.0, "recovery_rate": None, "recovery_time": None}
    pursuit = Pursuit.of(stage, path, begin)
    flown = min(float(np.ptp(pursuit.time)) / (stage.duration - stage.catch_up), 1.0)
    change = np.diff(np.concatenate([[1], pursuit.in_view, [1]]).astype(int))
    lost, found = np.flatnonzero(change < 0), np.flatnonzero(change > 0)
    seconds = pursuit.time[np.minimum(found, len(pursuit.time) - 1)] - pursuit.time[lost]
    occluded = (lost > 0) & (seconds >= BLINK)
    recovered = occluded & (found < len(pursuit.time))
    return {
        "time_in_view": flown * pursuit.share(pursuit.in_view),
        "time_in_range": flown * pursuit.share(pursuit.in_range),
        "recovery_rate": float(recovered.sum() / occluded.sum()) if occluded.any() else None,
        "recovery_time": float(seconds[recovered].mean()) if recovered.any() else None,
    }
