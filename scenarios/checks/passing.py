"""pass: the abeam line runs through the object, square to the look at it from the stage's first position."""

import numpy as np

from flyproof.scenarios.checks.conditions import SLACK, Finding, Reading, Series, at_least, strictly, tightest
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.path import Path, at, distance_to_line, first, point, zeros
from flyproof.scenarios.task import Pass

SIGN = {"left": 1, "right": -1}


def look(stage: Pass, path: Path, begin: int) -> complex:
    """The unit direction from the stage's first position to the object."""
    return complex(np.exp(1j * np.angle(point(stage.center) - path.xy[begin])))


def judge(stage: Pass, path: Path, begin: int, last: bool) -> Finding:
    if abs(path.xy[begin] - point(stage.center)) < SLACK:
        return Finding((fact("distance", False, path.time[begin], "began right over the object", lasting=True),), None)
    local = (path.xy[begin:] - point(stage.center)) / look(stage, path, begin)
    beyond_at = first(local.real >= stage.beyond - SLACK)
    completed = None if beyond_at is None else begin + beyond_at
    time = path.time[begin : path.stage_end(completed, last) + 1]
    local = local[: len(time)]
    crossings = zeros(local.real)
    offsets, crossed = SIGN[stage.side] * at(crossings, local.imag), at(crossings, time)

    if len(crossings):
        worst = offsets.argmin()
        side_taken = stage.side if offsets[worst] > 0 else "right" if stage.side == "left" else "left"
        reason = f"passed {abs(offsets[worst]):.2f} m to the {side_taken} of it, asked {stage.side}"
        curve = Series("side", "m", time, SIGN[stage.side] * local.imag)
        side = Reading(strictly(at_least("side", offsets[worst], 0, "m", crossed[worst], reason)), curve, lasting=True)
    else:
        side = fact("side", True, time[-1], "never drew level with it")

    approach = local if beyond_at is None else local[: beyond_at + 1]
    apart = distance_to_line(0j, np.append(approach[0], approach[:-1]), approach)
    says = "came within {} of its centre"
    near = Gauge("distance", "m", says, time[: len(approach)], apart, low=stage.min_offset).throughout()
    abeam = []
    for crossing, offset, when in zip(crossings, np.abs(offsets), crossed, strict=True):
        if crossing < len(approach):
            abeam.append(measured("distance", "m", "passed {} from its centre", when, offset, high=stage.max_offset))
            if stage.height is not None:
                height = float(at(crossing, path.z[begin:]))
                abeam.append(measured("distance", "m", "passed at a height of {}", when, height, *stage.height))
    distance = tightest(near, *(Reading(part, lasting=True) for part in abeam))
    beyond = Gauge("beyond", "m", "got {} past it", time, local.real, low=stage.beyond).ever()
    return Finding(
        (side, distance, beyond),
        completed,
        blame=None if near.condition.passed else "distance",
        started=completed,
        misfit=float(apart.min()),
    )


def outlines(stage: Pass, path: Path, begin: int, last: bool) -> list[Outline]:
    center, ahead = point(stage.center), look(stage, path, begin)
    aside = 1j * SIGN[stage.side] * ahead
    middle = center + aside * (stage.min_offset + stage.max_offset) / 2
    return [
        arc(center, max(stage.min_offset, 0.1), "target"),
        line([center + aside * stage.min_offset, center + aside * stage.max_offset], "limit"),
        line([middle - ahead * stage.beyond, middle + ahead * stage.beyond], "arrow"),
    ]
