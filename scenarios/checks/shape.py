"""shape: bends are counted as swings to alternate sides of the straight line from start to end."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading, Series, within
from flyproof.scenarios.checks.drawing import Outline, line
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.trajectory import STILL_SECONDS, DenseTrajectory, Points, first
from flyproof.scenarios.task import Angle, CheckSpec, Share

SIDES = {1: "left", -1: "right"}


class ShapeCheck(CheckSpec):
    """Weave across the straight line from start to end, at any size: one bend is an arc, two an S, more a slalom."""

    check: Literal["shape"] = "shape"
    bends: int = Field(default=2, ge=1, le=20)
    first: Literal["left", "right", "either"] = "either"  # the side of the line on which the first bend lies
    curve: Literal["left", "right", "either"] = "either"  # the way that the first bend turns
    sets_out: Literal["left", "right", "either"] = "either"  # the side of its first heading to which it first swings
    forward_deg: Angle | None = None  # largest angle between that heading and the line
    amplitude: PositiveFloat = 0.3  # a bend gets this far from the line,
    amplitude_share: Share = 0.05  # or this share of the line's length if that is more
    min_length: PositiveFloat = 2.0  # from start to end
    drift: PositiveFloat = 1.0  # in height

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        completed = end_of(self, path, begin, last)
        window = slice(begin, path.stage_end(completed, last) + 1)
        time, offset = path.time[window], path.xy[window] - path.xy[begin]
        length = abs(offset[-1])
        readings = [Gauge("length", "m", "ended {} from its start", time, np.abs(offset), low=self.min_length).at(-1)]
        aids = []
        if self.sets_out != "either" or self.forward_deg is not None:
            ahead = offset * np.exp(-1j * path.heading("shape")[begin])
        if readings[0].condition.passed:  # a shorter line has no direction to measure from
            local = offset / (offset[-1] / length)
            readings += _bends(self, local, time[-1])
            aids.append(Series("swing", "m", time, np.abs(local.imag) - amplitude(self, length)))
            if self.sets_out != "either":
                out = first(np.abs(ahead.imag) >= self.amplitude) or int(np.abs(ahead.imag).argmax())
                side = SIDES[1 if ahead.imag[out] > 0 else -1]
                reason = f"set out to the {side}, asked {self.sets_out}"
                readings.append(fact("sets_out", side == self.sets_out, time[out], reason, lasting=True))
            if self.forward_deg is not None:
                askew = abs(np.angle(ahead[-1], deg=True))
                says = "ended {} from straight ahead"
                readings.append(Reading(measured("forward", "°", says, time[-1], askew, high=self.forward_deg)))
        rise = np.abs(path.z[window] - path.z[begin])
        readings.append(Gauge("drift", "m", "moved {} in height", time, rise, high=self.drift).throughout())
        return CheckResult(tuple(readings), completed, tuple(aids), ended=window.stop - 1)

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        ends = path.xy[[begin, path.stage_end(end_of(self, path, begin, last), last)]]
        aside = 1j * np.exp(1j * np.angle(ends[1] - ends[0])) * amplitude(self, abs(ends[1] - ends[0]))
        return [line(ends + aside, "limit"), line(ends - aside, "limit")]


def stops(stage: ShapeCheck, path: DenseTrajectory, begin: int, after: int) -> int | None:
    """The first stop of its own choosing that is far enough from the start to end the shape."""
    # Setting off after a wait for the policy is slow too, so the whole of the stop must be its own.
    own = path.own_time - path.shifted(path.own_time, -STILL_SECONDS) >= STILL_SECONDS - SLACK
    stopped = path.stopped(path.speed(), stage.stop_speed) & own
    return first(stopped & (np.abs(path.xy - path.xy[begin]) >= stage.min_length), after)


def amplitude(stage: ShapeCheck, length: float) -> float:
    return max(stage.amplitude, stage.amplitude_share * length)


def end_of(stage: ShapeCheck, path: DenseTrajectory, begin: int, last: bool) -> int | None:
    """A pause in mid-shape does not end it: its end is the first stop by which all its bends have been flown."""
    moment = first_stop = stops(stage, path, begin, begin)
    while moment is not None and not last:
        offset = path.xy[begin : moment + 1] - path.xy[begin]
        if _bends(stage, offset * np.exp(-1j * np.angle(offset[-1])), 0.0)[0].condition.value >= stage.bends:
            return moment
        moved_on = first(np.abs(path.xy - path.xy[moment]) > stage.amplitude, moment)
        moment = None if moved_on is None else stops(stage, path, begin, moved_on)
    return first_stop


def _with_smaller_bend(local: Points, needed: float) -> Points:
    """A lopsided S hardly crosses its line. Its smaller bend is measured from the chord to the tip of the larger."""
    tip = int(np.abs(local.imag).argmax())
    side = np.sign(local.imag[tip])
    if (side * local.imag).min() <= -needed:
        return local
    parts = local[: tip + 1], local[tip:]
    before, after = (side * ((part - part[0]) * np.exp(-1j * np.angle(part[-1] - part[0]))).imag for part in parts)
    off_chords = np.concatenate([before, after[1:]])
    return np.where(off_chords <= -needed / 2, local.real + 1j * side * off_chords, local)


def _bends(stage: ShapeCheck, local: Points, when: float) -> list[Reading]:
    needed = amplitude(stage, local[-1].real)
    if stage.bends == 2:
        local = _with_smaller_bend(local, needed)
    wide = np.flatnonzero(np.abs(local.imag) >= needed)
    sides = np.sign(local.imag[wide])
    swaps = np.flatnonzero(np.diff(sides))
    count = len(swaps) + 1 if len(wide) else 0
    reason = f"made {count} {'bend' if count == 1 else 'bends'} of {needed:.2f} m or more, asked {stage.bends}"
    readings = [Reading(within("bends", count, (stage.bends, stage.bends), "bends", when, reason))]
    if not count:
        return readings
    # A bend lasts while it is at least half as wide as needed. A wiggle on the spot or a loop makes no headway in one.
    narrow = np.flatnonzero((np.abs(local.imag) < needed / 2) | (np.diff(np.sign(local.imag), append=0) != 0))
    opens = narrow[np.searchsorted(narrow, wide[np.append(0, swaps + 1)]) - 1]
    closes = narrow[np.searchsorted(narrow, wide[np.append(swaps, -1)])]
    headway, least = (local.real[closes] - local.real[opens]).min(), stage.min_length / (2 * stage.bends)
    readings.append(Reading(measured("headway", "m", "advanced {} in its shortest bend", when, headway, low=least)))
    side, curve = SIDES[sides[0]], SIDES[-sides[0]]  # a bend that lies to the left of the line curves to the right
    if stage.first != "either":
        readings.append(fact("side", side == stage.first, when, f"swung {side} first, asked {stage.first}"))
    if stage.curve != "either":
        readings.append(fact("curve", curve == stage.curve, when, f"curved {curve} first, asked {stage.curve}"))
    return readings
