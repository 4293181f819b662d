"""turn: the net unwrapped change of heading, on the spot."""

from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from flyproof.scenarios.checks.conditions import SLACK, CheckResult, tightest
from flyproof.scenarios.checks.drawing import Outline, arc
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.trajectory import STILL_SECONDS, DenseTrajectory, fallen_back, first, inside
from flyproof.scenarios.task import CheckSpec

SIGN = {"left": 1, "right": -1}


class TurnCheck(CheckSpec):
    """Turn on the spot."""

    check: Literal["turn"] = "turn"
    direction: Literal["left", "right"]
    degrees: PositiveFloat
    tolerance_deg: PositiveFloat = 15.0  # or a third of `degrees`, if that is less
    reverse_deg: NonNegativeFloat = 30.0
    drift: PositiveFloat = 0.5
    rise: PositiveFloat | None = None  # how far its height may change, if not `drift`
    slowed: PositiveFloat = 0.1  # after another stage, the turn begins once the vehicle moves less than this in 0.5 s
    steady_deg: PositiveFloat = 5.0  # a smaller change of heading is not turning

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        heading = SIGN[self.direction] * np.degrees(path.heading("turn"))
        start = slowed(self, path, begin)
        if start is None:
            return CheckResult((fact("drift", False, path.time[-1], "never slowed down to turn"),), None)
        tolerance = min(self.tolerance_deg, self.degrees / 3)
        asked = self.degrees - tolerance, self.degrees + tolerance
        steady = np.abs(heading - path.shifted(heading, -STILL_SECONDS)) <= self.steady_deg + SLACK
        completed = first(steady & (inside(heading - heading[start], asked) >= -SLACK), start)
        window = slice(start, path.stage_end(completed, last) + 1)
        time, turned = path.time[window], heading[window] - heading[start]

        way = self.direction if turned[-1] >= 0 else "right" if self.direction == "left" else "left"
        says = (
            f"turned {{}} {way}"
            if way == self.direction
            else f"turned {-turned[-1]:.0f}° {way}, or {{}} {self.direction}"
        )
        angle = Gauge("angle", "°", says, time, turned, *asked).at(-1)
        back = Gauge("direction", "°", "turned {} the other way", time, fallen_back(turned), high=self.reverse_deg)

        across, vertical = np.abs(path.xy[window] - path.xy[start]), np.zeros(len(time))
        turning = first(np.abs(turned) >= self.steady_deg)  # height before this is a take-off, not drift
        if turning is not None:
            vertical[turning:] = np.abs(path.z[window][turning:] - path.z[start + turning])
        drift = tightest(
            Gauge("drift", "m", "moved {} across", time, across, high=self.drift).throughout(),
            Gauge("drift", "m", "moved {} in height", time, vertical, high=self.rise or self.drift).throughout(),
        )
        return CheckResult((angle, back.throughout(), drift), completed, started=start, ended=window.stop - 1)

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        start = slowed(self, path, begin) or begin
        sweep = SIGN[self.direction] * np.radians(min(self.degrees, 360))
        return [
            arc(path.xy[start], self.drift, "limit"),
            arc(path.xy[start], 1.5 * self.drift, "arrow", path.heading("turn")[start], sweep),
        ]


def slowed(stage: TurnCheck, path: DenseTrajectory, begin: int) -> int | None:
    """Where the turn begins: after another stage, the vehicle may brake first."""
    if begin == 0:
        return 0
    seen_out = path.time + STILL_SECONDS <= path.time[-1] + SLACK
    return first(seen_out & (path.moved(STILL_SECONDS) < stage.slowed), begin)
