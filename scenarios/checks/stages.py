"""Stages in order: each is judged from the moment the one before it was completed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.trajectory import DenseTrajectory, first, latest
from flyproof.scenarios.task import CheckSpec

DETOUR = 1.0  # m off the direct way, beyond which going to or round a look-alike is not just passing it
HALT_WITHIN = 3.0  # m from where a deed ended, for a stop to be the one that was asked for after it
PACE_TOLERANCE = 0.25  # of a speed that is given as one number
PACE_SHARE = 0.7  # of the deed's distance; the rest is for speeding up and slowing down
SHORTEST_DEED = 1.0  # m; a shorter one is an arrival, and the pace is that of the way to it
RECOVERY = 1.0  # s either side of a wait for the policy, in which no pace can be kept


@dataclass(frozen=True, eq=False)
class Judged:
    """A stage with what was found."""

    stage: CheckSpec
    begin: int | None  # None if its turn never came
    last: bool
    result: CheckResult


class Stretch(NamedTuple):
    """The moments for which a rule holds."""

    begin: int
    done: int  # when the work was finished, or given up: budgets are spent up to here
    end: int

    @property
    def window(self) -> slice:
        return slice(self.begin, self.end + 1)


def stretch_of(during: tuple[int, ...], stages: list[Judged], path: DenseTrajectory) -> Stretch | None:
    """Of these stages, or with none of the whole flight. None if their turn never came."""
    begin, final = stages[min(during)].begin if during else 0, stages[max(during, default=-1)]
    if begin is None:
        return None
    done = achieved(final.result)
    if final.last or done is None:
        return Stretch(begin, max(begin, done or 0, path.at_rest), path.end)
    return Stretch(begin, done, max(final.result.completed or 0, final.result.ended or 0))


def achieved(result: CheckResult) -> int | None:
    """When the deed was done."""
    return result.completed if result.completed is None or result.achieved is None else result.achieved


def judge_stages(stages: tuple[CheckSpec, ...], path: DenseTrajectory) -> list[Judged]:
    judged = []
    begin: int | None = 0
    for index, stage in enumerate(stages):
        last = index == len(stages) - 1
        reason = "its turn never came: an earlier stage was not completed"
        if begin is not None and stage.after is not None:
            reason = f"the flight ended before its words arrived, at {stage.after:g} s"
            begin = max(begin, path.moment_at(stage.after)) if stage.after <= path.time[-1] + SLACK else None
        # Judged even when its turn never comes, so that a missing column is bad input however the flight went.
        result = stage.judge(path, path.end if begin is None else begin, last)
        if stage.stop and not stage.JUDGES_STOP:
            result = _then_halt(stage, result, path, last)
        if begin is not None and result.completed is not None:
            manner = _pace(stage, result, path, begin), _in_time(stage, result, path, begin)
            result = replace(result, readings=(*result.readings, *filter(None, manner)))
        if begin is None:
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


def _in_time(stage: CheckSpec, result: CheckResult, path: DenseTrajectory, begin: int) -> Reading | None:
    """The words state this limit, so waiting for the policy counts."""
    if stage.within is None or (done := achieved(result)) is None:
        return None
    time = path.time[begin : max(begin, done) + 1]
    since, says = (time[0], "took {}") if stage.after is None else (stage.after, "did it {} after it was told")
    return Gauge("within", "s", says, time, time - since, high=stage.within).at(-1, lasting=True)


def _pace(stage: CheckSpec, result: CheckResult, path: DenseTrajectory, begin: int) -> Reading | None:
    """By distance and not by time, so that a pause costs nothing and cannot make up for a dash."""
    if stage.pace is None or (done := achieved(result)) is None:
        return None
    spread = np.array([1 - PACE_TOLERANCE, 1 + PACE_TOLERANCE])
    low, high = stage.pace if isinstance(stage.pace, tuple) else stage.pace * spread
    speeds = path.speed_now()
    steps = speeds * np.diff(path.time, prepend=0.0)
    start = result.started or begin
    window = slice((start if steps[start : done + 1].sum() >= SHORTEST_DEED else begin) + 1, done + 1)
    if path.waiting.any():
        waited = np.where(path.waiting[latest(path.waiting)], path.time[latest(path.waiting)], -np.inf)
        free = path.time - waited[np.searchsorted(path.time, path.time + RECOVERY, "right") - 1] > RECOVERY
        # One that is always waiting is judged on all that it flew.
        steps = steps * free if (steps * free)[window].sum() >= SHORTEST_DEED else steps
    speeds, steps = speeds[window], steps[window]
    flown = max(float(steps.sum()), SLACK)
    share = float(steps @ ((speeds >= low - SLACK) & (speeds <= high + SLACK))) / flown
    says = f"averaged {steps @ speeds / flown:.2f} m/s, and flew {{}} of the way at {low:.2f} to {high:.2f} m/s"
    return Reading(measured("pace", "%", says, path.time[done], 100 * share, low=100 * PACE_SHARE), lasting=True)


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
