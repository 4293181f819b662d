"""orbit: a lap is a stretch of the flight with a circle fitted to it. Direction and lap count hold at any radius."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading, Series
from flyproof.scenarios.checks.drawing import Outline, arc, spot
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.stages import Judged, rivals
from flyproof.scenarios.checks.trajectory import (
    SPARSE,
    DenseTrajectory,
    Mask,
    Points,
    fallen_back,
    first,
    inside,
    latest,
    point,
    total,
)
from flyproof.scenarios.task import (
    Angle,
    CheckSpec,
    Point,
    PositiveSpan,
    Share,
    Span,
)

SIGNS = {"counterclockwise": (1,), "clockwise": (-1,), "either": (1, -1)}
START_EVERY = 8.0  # degrees round the target between the starts that are tried for a lap
MAX_STARTS = 200
LEAST_ARC = 100.0  # degrees; a shorter arc has no circle worth fitting
FIT_POINTS = 96
WOBBLE = 0.08  # m by which even the smallest lap may stray from its circle
UNSTEADY = 0.65
STARTS_AFTER = 5  # tried after the first that gives a round lap, which may have some of the way in
OVERHEAD = 0.3  # m from the target, within which a bearing means nothing
STRAIGHT = 1.03  # a path's length over its chord's; an arc of 60 degrees has 1.047
TURNED_BACK = 20.0  # degrees the other way at which a completed lap has been left


class OrbitCheck(CheckSpec):
    """Fly a circle round a point, seen from above. The lap is judged about its own centre."""

    check: Literal["orbit"] = "orbit"
    center: Point
    radius: PositiveFloat | PositiveSpan  # of the circle fitted to the lap
    direction: Literal["clockwise", "counterclockwise", "either"]
    degrees: float = Field(default=360.0, ge=180)  # a straight line can sweep less
    height: Span | None = None  # world z, all through the lap
    facing_deg: Angle | None = None  # largest angle between the heading and the point, all through the lap
    band: PositiveFloat = 0.5  # the radius may be out by the larger of this and
    band_share: Share = 0.25  # this share of it
    off_center_share: Share = 0.75  # of the lap's radius, by which its centre may miss the point
    roundness: Share = 0.07  # of its radius, by which the lap may be out of round
    shortfall_deg: float = Field(default=15.0, ge=0, lt=180)
    reverse_deg: NonNegativeFloat = 60.0
    overshoot_deg: NonNegativeFloat | None = 120.0

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        lap = best_lap(self, path, begin)
        window = slice(begin, path.stage_end(lap.completed, last) + 1)
        time, start = path.time[window], lap.started - begin
        coverage = np.zeros(len(time))
        if not lap.fault:
            coverage[start : start + len(lap.sweep)] = lap.sweep[: len(time) - start]
        needed = self.degrees - self.shortfall_deg
        covered = Gauge("coverage", "°", "went {} round", time, np.maximum.accumulate(coverage), low=needed).ever()
        if why := _why_short(self, path, lap):
            covered = covered._replace(
                condition=replace(covered.condition, reason=f"{covered.condition.reason}; {why}")
            )
        readings, unjudged = [covered], []
        if lap.completed is not None:
            says, when = "was {} out of round", path.time[lap.completed]
            roundness = measured("roundness", "m", says, when, lap.wobble, high=lap.allowed_wobble(self))
            readings.append(Reading(roundness, lasting=True))
            if not roundness.passed and (step := _too_sparse(self, path, lap)):
                unjudged.append("roundness")
                readings[-1] = fact("roundness", False, when, f"samples {step:.1f} s apart cannot show a lap's shape")

        swept = _circling(self, path, window, lap)
        back = _reversed(path, window, lap, swept)
        says = f"went {{}} {'clockwise' if lap.sign > 0 else 'counterclockwise'}"
        readings.append(Gauge("direction", "°", says, time, back, high=self.reverse_deg).throughout())
        if self.overshoot_deg is not None:
            most = self.degrees + self.overshoot_deg
            readings.append(
                Gauge("overshoot", "°", "went {} round in all", time, fallen_back(-swept), high=most).throughout()
            )
        on_circle = Series("band", "m", time, inside(np.abs(path.xy[window] - lap.center), band(self, lap.radius)))
        started = None if lap.completed is None else lap.started
        return CheckResult(
            tuple(readings),
            lap.completed,
            (on_circle,),
            "direction",
            started,
            _left(self, path, lap),
            0.0,
            tuple(unjudged),
        )

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        lap, target = best_lap(self, path, begin), point(self.center)
        center, edges = (target, radii(self)) if lap.completed is None else (lap.center, band(self, lap.radius))
        drawn = [spot(target), *(arc(center, edge, "limit") for edge in edges)]
        if self.direction != "either":
            bearing = float(np.angle(path.xy[begin] - center))
            drawn.append(arc(center, 1.1 * edges[1], "arrow", bearing, lap.sign * np.pi / 3))  # where no lap hides it
        return drawn

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        """A lap either way. One round both objects belongs to the one that it is better centred on."""
        centers = [
            point(judged.stage.center) for judged in rivals(self, stages) if isinstance(judged.stage, OrbitCheck)
        ]
        either, begin = self.model_copy(update={"direction": "either"}), 0
        if np.ptp(total(turning(path.xy, point(either.center)))) < (either.degrees - either.shortfall_deg) * 0.8:
            return None
        while (lap := best_lap(either, path, begin)).completed is not None:
            if all(abs(lap.center - point(either.center)) < abs(lap.center - center) for center in centers):
                return lap.completed
            begin = lap.completed
        return None


@dataclass(frozen=True, eq=False)
class Lap:
    """A stretch of the flight, read as a lap in one direction."""

    sign: int
    center: complex
    radius: float
    started: int
    sweep: Floats  # degrees the asked way round `center`, from `started` for as long as the lap may go on
    completed: int | None = None
    wobble: float = 0.0  # m out of round
    fault: str = ""  # why it is no lap of this target, however far it goes

    @property
    def coverage(self) -> float:
        return 0.0 if self.fault else float(self.sweep.max())

    def allowed_wobble(self, stage: OrbitCheck) -> float:
        return max(WOBBLE, stage.roundness * self.radius)

    def is_round(self, stage: OrbitCheck) -> bool:
        return self.completed is not None and self.wobble <= self.allowed_wobble(stage) + SLACK


def band(stage: OrbitCheck, radius: float) -> tuple[float, float]:
    """The least and greatest radius that count as that one."""
    half_width = max(stage.band, stage.band_share * radius)
    return max(radius - half_width, radius / 2), radius + half_width


def radii(stage: OrbitCheck) -> tuple[float, float]:
    low, high = stage.radius if isinstance(stage.radius, tuple) else (stage.radius, stage.radius)
    return band(stage, low)[0], band(stage, high)[1]


def turning(xy: Points, center: complex) -> Floats:
    """Degrees counterclockwise round a point in each step."""
    return np.angle((xy[1:] - center) * np.conj(xy[:-1] - center), deg=True)


def fit_circle(xy: Points) -> tuple[complex, float, float]:
    """Centre, radius and how far out of round. Each metre counts alike, so neither pace nor pauses matter.

    Out of round is the root mean square distance from the circle. The part of it that repeats three or four times a
    lap, as the corners of a triangle or a square do, counts in full. The rest is an unsteady hand, and counts less.
    """
    flown = total(np.abs(np.diff(xy)))
    points = np.interp(np.linspace(0, flown[-1], FIT_POINTS), flown, xy)
    local = points - points.mean()
    # |p - c|^2 = r^2 is linear in c and r^2 - |c|^2.
    terms = np.column_stack([2 * local.real, 2 * local.imag, np.ones(FIT_POINTS)])
    x, y, _ = np.linalg.lstsq(terms, np.abs(local) ** 2)[0]
    arms = local - complex(x, y)
    radius = float(np.abs(arms).mean())
    waves = np.exp(1j * np.outer(np.angle(arms), (3, 4)))
    terms, errors = np.hstack([waves.real, waves.imag]), np.abs(arms) - radius
    corners = terms @ np.linalg.lstsq(terms, errors)[0]
    wobble = np.sqrt(np.mean(corners**2 + (UNSTEADY * (errors - corners)) ** 2))
    return complex(points.mean()) + complex(x, y), radius, float(wobble)


def best_lap(stage: OrbitCheck, path: DenseTrajectory, begin: int) -> Lap:
    """The roundest whole lap, or else the longest part of one."""
    tried = [lap for sign in SIGNS[stage.direction] for lap in _laps(stage, path, begin, sign)]
    whole = [lap for lap in tried if lap.completed is not None]
    if whole:
        return min(whole, key=lambda lap: round(lap.wobble / lap.allowed_wobble(stage), 1) + (not lap.is_round(stage)))
    longest = max(tried, key=lambda lap: lap.sweep.max())
    fair = max(tried, key=lambda lap: lap.coverage)
    return longest if longest.fault and fair.coverage < longest.sweep.max() - LEAST_ARC else fair


def _allowed(stage: OrbitCheck, path: DenseTrajectory) -> Mask:
    allowed = np.ones(len(path.time), dtype=bool)
    if stage.height is not None:
        allowed &= inside(path.z, stage.height) >= -SLACK
    if stage.facing_deg is not None:
        allowed &= path.off_heading(point(stage.center), "orbit") <= stage.facing_deg + SLACK
    return allowed


def _laps(stage: OrbitCheck, path: DenseTrajectory, begin: int, sign: int) -> Iterator[Lap]:
    """Laps from starts all the way round the target, up to a little after the first that is whole and round."""
    target, needed = point(stage.center), stage.degrees - stage.shortfall_deg
    yield Lap(sign, target, float(np.mean(stage.radius)), begin, np.zeros(1))
    allowed, tried_since = _allowed(stage, path), 0
    allowed[:begin] = False
    edges = np.flatnonzero(np.diff(allowed, prepend=False, append=False))
    for opens, closes in zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True):
        xy = path.xy[opens:closes]
        winding = total(sign * turning(xy, target))
        gained = total(np.maximum(np.diff(fallen_back(-winding)), 0.0))
        every = max(START_EVERY, gained[-1] / MAX_STARTS)
        # The last moment before each mark, so that a straight way in is no part of the lap.
        marks = np.searchsorted(gained, np.arange(0.5, gained[-1], every)) - 1
        for start in np.unique(marks).tolist():
            sweep = winding[start:] - winding[start]
            if sweep.max() < LEAST_ARC:
                yield Lap(sign, target, abs(xy[start] - target), opens + start, sweep)
                continue
            for _ in range(2):  # the second time, the lap ends where it is whole about its own centre
                whole = first(sweep >= needed - SLACK)
                center, radius, wobble = fit_circle(xy[start : start + (whole or int(sweep.argmax())) + 1])
                sweep = total(sign * turning(xy[start:], center))
                if sweep.max() < LEAST_ARC / 2:
                    break
            fault, whole = _fault(stage, center, radius), first(sweep >= needed - SLACK)
            completed = None if whole is None or fault else opens + start + whole
            lap = Lap(sign, center, radius, opens + start, sweep, completed, wobble, fault)
            yield lap
            tried_since += bool(tried_since or lap.is_round(stage))
            if tried_since > STARTS_AFTER:
                return
        if tried_since:
            return


def _fault(stage: OrbitCheck, center: complex, radius: float) -> str:
    (low, high), off = radii(stage), abs(center - point(stage.center))
    if not low - SLACK <= radius <= high + SLACK:
        return f"its circle had a radius of {radius:.1f} m, not {low:.1f} to {high:.1f} m"
    if off > stage.off_center_share * radius + SLACK:
        return f"its circle of radius {radius:.1f} m was centred {off:.1f} m from the target"
    return ""


def _circling(stage: OrbitCheck, path: DenseTrajectory, window: slice, lap: Lap) -> Floats:
    """Degrees the asked way round the target, at any radius, but not while flying mostly towards it or away."""
    xy, target = path.xy[window], point(stage.center)
    distance, steps = np.abs(xy - target), turning(xy, target)
    # Over a stride and not a step, or a staircase would have no direction.
    flown = total(np.abs(np.diff(xy)))
    before, after = (np.interp(flown[1:] + reach, flown, xy) - target for reach in (-0.15, 0.15))
    around = np.abs(np.angle(after * np.conj(before))) * distance[1:] >= np.abs(np.abs(after) - np.abs(before))
    if lap.completed is not None:
        around[lap.started - window.start : lap.completed - window.start] = True
    return total(lap.sign * steps * (around & (distance[1:] > OVERHEAD)))


def _reversed(path: DenseTrajectory, window: slice, lap: Lap, swept: Floats) -> Floats:
    """The most degrees flown the other way so far. A straight way to or from the lap may pass either side."""
    cuts = [] if lap.completed is None else [lap.started - window.start, lap.completed - window.start]
    found = []
    for number, (xy, sweep) in enumerate(zip(np.split(path.xy[window], cuts), np.split(swept, cuts), strict=True)):
        back = fallen_back(sweep)
        since, flown = latest(back <= 0), total(np.abs(np.diff(xy)))[: len(xy)]
        straight = (flown - flown[since] <= STRAIGHT * np.abs(xy - xy[since])) & (number != 1)
        found.append(back * ((np.diff(back, prepend=0.0) > 0) & ~straight))
    return np.maximum.accumulate(np.concatenate(found))


def _too_sparse(stage: OrbitCheck, path: DenseTrajectory, lap: Lap) -> float | None:
    """The time between samples, if they lie on a circle and only the straight lines between them do not."""
    assert lap.completed is not None
    samples = path.logged[path.sample[lap.started] + 1 : path.sample[lap.completed] + 1]
    step = float(np.ptp(path.time[[lap.started, lap.completed]])) / (len(samples) + 1)
    on_circle = len(samples) < 3 or np.abs(path.xy[samples] - lap.center).std() <= lap.allowed_wobble(stage)
    return step if step > SPARSE and on_circle else None


def _left(stage: OrbitCheck, path: DenseTrajectory, lap: Lap) -> int | None:
    """Where it stopped going on round a completed lap, or had gone as far as it may."""
    if lap.completed is None:
        return None
    xy = path.xy[lap.completed :]
    onward = total(lap.sign * turning(xy, lap.center))
    over = (inside(np.abs(xy - lap.center), band(stage, lap.radius)) < 0) | (fallen_back(onward) > TURNED_BACK)
    if stage.overshoot_deg is not None:
        over |= onward > stage.shortfall_deg + stage.overshoot_deg
    left = first(over)
    return path.end if left is None else lap.completed + left


def _why_short(stage: OrbitCheck, path: DenseTrajectory, lap: Lap) -> str:
    """What spoiled the best try at a lap."""
    if lap.completed is not None or lap.fault:
        return lap.fault
    cut_off = first(~_allowed(stage, path), lap.started + int(lap.sweep.argmax()))
    if cut_off is None:
        return ""
    if stage.height is not None and not stage.height[0] <= path.z[cut_off] <= stage.height[1]:
        return f"a lap must be {stage.height[0]:.1f} to {stage.height[1]:.1f} m high"
    return "a lap must face the target"
