"""The files that UAV-Flow's evaluation script writes: one an episode, under the episode's own file name."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, TypeAdapter

from flyproof.core.errors import InputError
from flyproof.scenarios.checks import Cause, Verdict, holds, judge
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs.uav_flow.episodes import BenchmarkEpisode, flight_from, read_json
from flyproof.scenarios.logs.uav_flow.tasks import task_for, unjudged


class _Step(BaseModel):
    state: tuple[tuple[float, float, float], tuple[float, float, float]]  # x, y, z; roll, yaw, pitch


_RESULT = TypeAdapter(list[_Step])


def judge_result(episode: BenchmarkEpisode, path: Path) -> tuple[Verdict, Flight | None]:
    """A missing result fails, and so does one in which the policy flew to NaN or to infinity."""
    task = task_for(episode)
    if not path.exists():
        return _failure("no result", "there is no result for this episode"), None
    steps = read_json(path, _RESULT)
    flight = flight_from(np.array([(*step.state[0], step.state[1][1]) for step in steps]).reshape(-1, 4))
    try:
        with np.errstate(all="ignore"):
            return replace(judge(flight, task), unjudged=unjudged(episode)), flight
    except InputError as error:
        return _failure("invalid plan", str(error)), None


def _failure(key: str, reason: str) -> Verdict:
    condition = replace(holds("result", False, 0.0, reason), check="log")
    return Verdict(False, (condition,), Cause(key, reason, 0.0), (None,))
