"""Stages in order: each is judged from the moment the one before it was completed."""

from dataclasses import dataclass, replace

import numpy as np

from flyproof.scenarios.checks.conditions import CheckResult
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.trajectory import DenseTrajectory, first
from flyproof.scenarios.task import CheckSpec

DETOUR = 1.0  # m off the direct way, beyond which going to or round a look-alike is not just passing it
HALT_WITHIN = 3.0  # m from where a deed ended, for a stop to be the one that was asked for after it


@dataclass(frozen=True, eq=False)
class Judged:
    """A stage with what was found."""

    stage: CheckSpec
    begin: int | None  # None if its turn never came
    last: bool
    result: CheckResult


def judge_stages(stages: tuple[CheckSpec, ...], path: DenseTrajectory) -> list[Judged]:
    judged = []
    begin: int | None = 0
    for index, stage in enumerate(stages):
        last = index == len(stages) - 1
        # Judged even when its turn never comes, so that a missing column is bad input however the flight went.
        result = stage.judge(path, path.end if begin is None else begin, last)
        if stage.stop and not stage.JUDGES_STOP:
            result = _then_halt(stage, result, path, last)
        if begin is None:
            reason = "its turn never came: an earlier stage was not completed"
            result = CheckResult(tuple(fact(one.name, False, path.time[-1], reason) for one in result.conditions), None)
        elif result.completed is None and result.passed and not last:
            unfinished = fact("completed", False, path.time[-1], "never came to rest before the next stage")
            result = replace(result, readings=(*result.readings, unfinished))
        judged.append(Judged(stage, begin, last, result))
        begin = result.completed
    return judged


def rivals(look_alike: CheckSpec, stages: list[Judged]) -> list[Judged]:
    """The asked stages that are of its kind."""
    return [judged for judged in stages if judged.stage.check == look_alike.check]


def _then_halt(stage: CheckSpec, result: CheckResult, path: DenseTrajectory, last: bool) -> CheckResult:
    """The last stage ends the flight at rest. Another is completed by a stop before the vehicle goes on its way."""
    done, speeds = result.completed, path.speed()
    if done is None and not last:
        return result
    opens, closes, moment = done or 0, path.end, path.end
    if done is not None and not last:
        left = max(done, result.ended or 0)
        closes = first(np.abs(path.xy - path.xy[left]) > HALT_WITHIN, left) or path.end
        halted = first(path.stopped(speeds, stage.stop_speed)[: closes + 1], done)
        moment = done + int(speeds[done : closes + 1].argmin()) if halted is None else halted
        result = result if halted is None else replace(result, completed=halted)
    window = slice(opens, closes + 1)
    says = "ended moving at {}" if last else "slowed to {} after it"
    gauge = Gauge("stopped", "m/s", says, path.time[window], speeds[window], high=stage.stop_speed)
    return replace(result, readings=(*result.readings, gauge.at(moment - opens)))
