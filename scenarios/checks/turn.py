"""turn: the net unwrapped change of heading, on the spot."""

import numpy as np

from flyproof.scenarios.checks.conditions import SLACK, Finding, tightest
from flyproof.scenarios.checks.drawing import Outline, arc
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.path import STILL_SECONDS, Path, fallen_back, first, inside
from flyproof.scenarios.task import Turn

SIGN = {"left": 1, "right": -1}


def slowed(stage: Turn, path: Path, begin: int) -> int | None:
    """Where the turn begins: after another stage, the vehicle may brake first."""
    if begin == 0:
        return 0
    seen_out = path.time + STILL_SECONDS <= path.time[-1] + SLACK
    return first(seen_out & (path.moved(STILL_SECONDS) < stage.slowed), begin)


def judge(stage: Turn, path: Path, begin: int, last: bool) -> Finding:
    heading = SIGN[stage.direction] * np.degrees(path.heading("turn"))
    start = slowed(stage, path, begin)
    if start is None:
        return Finding((fact("drift", False, path.time[-1], "never slowed down to turn"),), None)
    tolerance = min(stage.tolerance_deg, stage.degrees / 3)
    asked = stage.degrees - tolerance, stage.degrees + tolerance
    steady = np.abs(heading - path.shifted(heading, -STILL_SECONDS)) <= stage.steady_deg + SLACK
    completed = first(steady & (inside(heading - heading[start], asked) >= -SLACK), start)
    window = slice(start, path.stage_end(completed, last) + 1)
    time, turned = path.time[window], heading[window] - heading[start]

    way = stage.direction if turned[-1] >= 0 else "right" if stage.direction == "left" else "left"
    says = (
        f"turned {{}} {way}"
        if way == stage.direction
        else f"turned {-turned[-1]:.0f}° {way}, or {{}} {stage.direction}"
    )
    angle = Gauge("angle", "°", says, time, turned, *asked).at(-1)
    back = Gauge("direction", "°", "turned {} the other way", time, fallen_back(turned), high=stage.reverse_deg)

    across, vertical = np.abs(path.xy[window] - path.xy[start]), np.zeros(len(time))
    turning = first(np.abs(turned) >= stage.steady_deg)  # height before this is a take-off, not drift
    if turning is not None:
        vertical[turning:] = np.abs(path.z[window][turning:] - path.z[start + turning])
    drift = tightest(
        Gauge("drift", "m", "moved {} across", time, across, high=stage.drift).throughout(),
        Gauge("drift", "m", "moved {} in height", time, vertical, high=stage.rise or stage.drift).throughout(),
    )
    return Finding((angle, back.throughout(), drift), completed, started=start, ended=window.stop - 1)


def outlines(stage: Turn, path: Path, begin: int, last: bool) -> list[Outline]:
    start = slowed(stage, path, begin) or begin
    sweep = SIGN[stage.direction] * np.radians(min(stage.degrees, 360))
    return [
        arc(path.xy[start], stage.drift, "limit"),
        arc(path.xy[start], 1.5 * stage.drift, "arrow", path.heading("turn")[start], sweep),
    ]
