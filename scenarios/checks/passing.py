"""pass: the abeam line runs through the object, square to the look at it from the stage's first position."""

from typing import Literal, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading, Series, at_least, strictly, tightest
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.stages import DETOUR, Judged
from flyproof.scenarios.checks.trajectory import DenseTrajectory, at, distance_to_line, first, point, zeros
from flyproof.scenarios.task import (
    CheckSpec,
    Point,
    Span,
)

SIGN = {"left": 1, "right": -1}


class PassCheck(CheckSpec):
    """Fly by an object. `left` keeps it on the vehicle's right, looking at it from the stage's first position."""

    check: Literal["pass"] = "pass"
    center: Point
    side: Literal["left", "right"]
    min_offset: NonNegativeFloat = 0.5
    max_offset: PositiveFloat = 5.0
    height: Span | None = None  # world z at every crossing of the abeam line
    beyond: PositiveFloat = 1.0

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.min_offset >= self.max_offset:
            raise ValueError("min_offset must be less than max_offset")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        if abs(path.xy[begin] - point(self.center)) < SLACK:
            return CheckResult(
                (fact("distance", False, path.time[begin], "began right over the object", lasting=True),), None
            )
        local = (path.xy[begin:] - point(self.center)) / look(self, path, begin)
        beyond_at = first(local.real >= self.beyond - SLACK)
        completed = None if beyond_at is None else begin + beyond_at
        time = path.time[begin : path.stage_end(completed, last) + 1]
        local = local[: len(time)]
        crossings = zeros(local.real)
        offsets, crossed = SIGN[self.side] * at(crossings, local.imag), at(crossings, time)

        if len(crossings):
            worst = offsets.argmin()
            side_taken = self.side if offsets[worst] > 0 else "right" if self.side == "left" else "left"
            reason = f"passed {abs(offsets[worst]):.2f} m to the {side_taken} of it, asked {self.side}"
            curve = Series("side", "m", time, SIGN[self.side] * local.imag)
            side = Reading(
                strictly(at_least("side", offsets[worst], 0, "m", crossed[worst], reason)), curve, lasting=True
            )
        else:
            side = fact("side", True, time[-1], "never drew level with it")

        approach = local if beyond_at is None else local[: beyond_at + 1]
        apart = distance_to_line(0j, np.append(approach[0], approach[:-1]), approach)
        says = "came within {} of its centre"
        near = Gauge("distance", "m", says, time[: len(approach)], apart, low=self.min_offset).throughout()
        abeam = []
        for crossing, offset, when in zip(crossings, np.abs(offsets), crossed, strict=True):
            if crossing < len(approach):
                abeam.append(measured("distance", "m", "passed {} from its centre", when, offset, high=self.max_offset))
                if self.height is not None:
                    height = float(at(crossing, path.z[begin:]))
                    abeam.append(measured("distance", "m", "passed at a height of {}", when, height, *self.height))
        distance = tightest(near, *(Reading(part, lasting=True) for part in abeam))
        beyond = Gauge("beyond", "m", "got {} past it", time, local.real, low=self.beyond).ever()
        return CheckResult(
            (side, distance, beyond),
            completed,
            blame=None if near.condition.passed else "distance",
            started=completed,
            misfit=float(apart.min()),
        )

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        center, ahead = point(self.center), look(self, path, begin)
        aside = 1j * SIGN[self.side] * ahead
        middle = center + aside * (self.min_offset + self.max_offset) / 2
        return [
            arc(center, max(self.min_offset, 0.1), "target"),
            line([center + aside * self.min_offset, center + aside * self.max_offset], "limit"),
            line([middle - ahead * self.beyond, middle + ahead * self.beyond], "arrow"),
        ]

    def also_counts(self, found: CheckResult, asked: Judged, path: DenseTrajectory) -> bool:
        """Only if it went out of its way to pass the look-alike first."""
        if asked.result.completed is None or found.completed is None or found.completed > asked.result.completed:
            return False
        start, done = path.xy[asked.begin], path.xy[asked.result.completed]
        return SIGN[self.side] * ((point(self.center) - start) * np.exp(-1j * np.angle(done - start))).imag > DETOUR


def look(stage: PassCheck, path: DenseTrajectory, begin: int) -> complex:
    """The unit direction from the stage's first position to the object."""
    return complex(np.exp(1j * np.angle(point(stage.center) - path.xy[begin])))
