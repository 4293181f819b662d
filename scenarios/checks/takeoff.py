"""takeoff: leave the ground cleanly, and stay up."""

from typing import Literal, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from flyproof.scenarios.checks.conditions import SLACK, CheckResult
from flyproof.scenarios.checks.drawing import Outline, arc
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.trajectory import STILL_SECONDS, DenseTrajectory, fallen_back, first
from flyproof.scenarios.task import CheckSpec

CLEAR = 0.2  # m up, from where it may set out


class TakeoffCheck(CheckSpec):
    """Climb from a surface. Heights are above the place where the vehicle stood."""

    check: Literal["takeoff"] = "takeoff"
    min_height: PositiveFloat = 0.5
    max_height: PositiveFloat | None = None  # if given, it must level off between the two
    skid: PositiveFloat = 0.5  # m that it may move across before it is clear of the ground
    sink: PositiveFloat = 0.3  # m that it may fall back on the way up

    @model_validator(mode="after")
    def _heights_are_ordered(self) -> Self:
        if self.max_height is not None and self.max_height <= self.min_height:
            raise ValueError("min_height must be less than max_height")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        time, risen = path.time[begin:], path.z[begin:] - path.z[begin]
        height = Gauge("height", "m", "rose {}", time, risen, self.min_height, self.max_height)
        climb = np.abs(path.z - path.shifted(path.z, -STILL_SECONDS))[begin:] / STILL_SECONDS
        level = np.ones(len(time), dtype=bool) if self.max_height is None else climb <= self.stop_speed + SLACK
        done = first(height.met & level)
        final = len(time) - 1 if last or done is None else done

        readings = []
        if (contact := path.flight.contact) is not None:
            # A simulator learns of contact in its first step.
            stood = bool(contact[path.sample[begin] : path.sample[begin] + 2].any())
            reason = "began on a surface" if stood else "was in the air already"
            readings.append(fact("grounded", stood, time[0], reason, lasting=True))
        window = slice(final + 1)
        reached = Gauge("height", "m", "rose {}", time[window], risen[window], self.min_height, self.max_height)
        readings.append(reached.at(-1) if last or done is not None or height.met.any() else reached.ever())
        if self.max_height is not None:
            says = "was climbing or sinking at {}"
            readings.append(Gauge("level", "m/s", says, time[window], climb[window], high=self.stop_speed).at(-1))
        low = slice((first(risen >= min(CLEAR, self.min_height)) or final) + 1)
        across = np.abs(path.xy[begin:] - path.xy[begin])[low]
        says = "moved {} across before it was clear of the ground"
        readings.append(Gauge("skid", "m", says, time[low], across, high=self.skid).throughout())
        rising = slice((first(risen >= self.min_height - SLACK) or final) + 1)
        sunk = fallen_back(risen[rising])
        readings.append(
            Gauge("sink", "m", "fell back {} on the way up", time[rising], sunk, high=self.sink).throughout()
        )
        return CheckResult(tuple(readings), None if done is None else begin + done)

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        return [arc(path.xy[begin], self.skid, "limit")]
