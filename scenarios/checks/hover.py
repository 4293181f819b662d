"""hover: come to rest at once, wherever that is, and stay there."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading
from flyproof.scenarios.checks.drawing import Outline, arc
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.trajectory import DenseTrajectory, first
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.task import CheckSpec

TRY_EVERY = 0.5  # s between the moments from which a hover is tried
BRAKING = 1.0  # s before the halt that count towards `seconds`, since a pilot may count from being told


class HoverCheck(CheckSpec):
    """Hold position in the air, for `seconds` or `until` a time. It may turn on the spot."""

    check: Literal["hover"] = "hover"
    seconds: PositiveFloat | None = None
    until: PositiveFloat | None = None  # s from the flight's start, such as when it is told to carry on
    radius: PositiveFloat = 0.5  # in three dimensions, from where it came to rest
    react: PositiveFloat = 3.0  # s in which to come to rest; waiting for the policy does not count

    JUDGES_STOP: ClassVar = True

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if (self.seconds is None) == (self.until is None):
            raise ValueError("give either seconds or until")
        if self.until is not None and self.until <= (self.after or 0.0) + self.react:
            raise ValueError("until must be more than react seconds later than after, or nothing is left to judge")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        taken, slow = path.own_time - path.own_time[begin], path.speed_now() <= self.stop_speed + SLACK
        halted = first(slow, begin)
        if halted is None:
            return CheckResult((fact("halted", False, path.time[-1], "never came to rest"),), None)
        # It may be slow for a moment before the words have reached it, so later halts are tried too.
        prompt = halted + np.flatnonzero((slow & (taken <= self.react + SLACK))[halted:])
        halts = prompt[np.unique(taken[prompt] // TRY_EVERY, return_index=True)[1]]
        tried = [self._held(path, begin, int(halt), last) for halt in np.union1d([halted], [*halts, *prompt[-1:]])]
        return next((one for one in tried if one.passed), tried[0])

    def _held(self, path: DenseTrajectory, begin: int, halt: int, last: bool) -> CheckResult:
        since = max(path.time[begin], path.time[halt] - BRAKING)
        due = self.until if self.until is not None else since + (self.seconds or 0.0)
        over = max(path.moment_at(due), halt)
        taken = path.own_time[begin : halt + 1] - path.own_time[begin]
        halted = Gauge("halted", "s", "took {} to come to rest", path.time[begin : halt + 1], taken, high=self.react)
        window = slice(halt, path.stage_end(over, last) + 1)
        moved = np.linalg.norm(path.position[window] - path.position[halt], axis=1)
        drift = Gauge("drift", "m", "moved {} from where it came to rest", path.time[window], moved, high=self.radius)
        readings = [halted.at(-1, lasting=True), drift.throughout()]
        if path.flight.contact is not None:
            down = first(path.flight.contact[path.sample[window]].astype(bool))
            when, reason = (over, "stayed in the air") if down is None else (halt + down, "was on a surface")
            readings.append(fact("airborne", down is None, path.time[when], reason, lasting=True))
        if last and path.time[-1] < due and path.flight.ending in (Ending.STOPPED, Ending.SETTLED):
            readings.append(fact("duration", True, path.time[-1], "ended its flight in a hover"))
        else:
            held, needed = path.time[over] - since, max(due - since, 0.0)
            readings.append(Reading(measured("duration", "s", "held for {}", path.time[over], held, low=needed)))
        return CheckResult(
            tuple(readings), over if readings[-1].condition.passed else None, started=halt, achieved=halt
        )

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        return [arc(path.xy[self.judge(path, begin, last).started or begin], self.radius, "limit")]
