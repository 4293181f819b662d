"""reach: be in a region round a target, and have stopped there."""

from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import CheckResult
from flyproof.scenarios.checks.drawing import Outline, arc, line, spot
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.sight import NO_BUILDING, hidden_along
from flyproof.scenarios.checks.stages import DETOUR, Judged, rivals
from flyproof.scenarios.checks.trajectory import (
    STILL_SECONDS,
    DenseTrajectory,
    Mask,
    Points,
    distance_to_line,
    first,
    held_for,
    point,
    total,
)
from flyproof.scenarios.task import Angle, CheckSpec, LevelDirection, Point, Span, Track

LOOKING_ROUND_DEG = 10.0  # a stop in which it turns further in `STILL_SECONDS` is a look round
DWELL_SECONDS = 0.2  # for which it must go on holding still, to have visited a look-alike
FACING_DEG = 30.0
# When two objects are compared, metres are added to the distance of one that is 90 degrees or more
FACING_AWAY = 0.6  # off the heading, and
FLYING_AWAY, RUN_IN = 0.3, 1.5  # off the course over the last so many metres.
BETWEEN_STAGES = 2.0  # m from where a stage began, within which a stop is the end of the one before
SET_OUT = 0.5  # m from the start, short of which the vehicle has not gone to anything


class ReachCheck(CheckSpec):
    """Come to a place or an object, seen from above, and stop there. With `stop: false` it is a waypoint."""

    check: Literal["reach"] = "reach"
    center: Point | None = None
    track: Track | None = None  # in place of `center`, for a target that moves
    radius: PositiveFloat  # the furthest from it that counts
    min_radius: NonNegativeFloat = 0.0
    # From the centre towards the side to be on. The near side is the one on which the stage began.
    side: LevelDirection | Literal["near"] | None = None
    side_deg: Angle = 45.0
    height: Span | None = None  # world z
    facing_deg: Angle | None = None  # largest angle between the heading and the target
    in_view: bool = False  # the flight's `target_in_view` must hold on arrival
    unobstructed: bool = False  # on arrival, nothing of the building but the object `name` hides the target
    search: bool = False  # the target has to be found, so what is flown with it out of view is no detour
    stop: bool = True
    only_at_end: bool = False  # for a look-alike: stopping by it on the way, as to read its number, is no fault

    JUDGES_STOP: ClassVar = True  # its target may move

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if (self.center is None) == (self.track is None):
            raise ValueError("give either center or track")
        if self.min_radius >= self.radius:
            raise ValueError("min_radius must be less than radius")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        bounds = gauges(self, path, begin)
        seen = np.ones(len(path.time), dtype=bool)
        if self.in_view:
            if path.flight.target_in_view is None:
                raise InputError("the task's reach needs in_view, but the flight has no target_in_view column")
            seen = path.flight.target_in_view[path.sample].astype(bool)
        clear = ~walled_off(self, path, in_region(bounds))
        there, speeds = in_region(bounds) & seen & clear, speed(self, path)
        if self.stop:
            completed = first(there & path.stopped(speeds, self.stop_speed), begin)
        else:  # it has arrived where it gets no nearer, or leaves the region
            completed = first(there & ~(path.closing(bounds[0].values, self.stop_speed) & np.roll(there, -1)), begin)
        window = slice(begin, path.stage_end(completed, last) + 1)

        if last and self.stop:
            moment = path.end
        elif completed is not None:
            moment = completed
        elif there[begin:].any():  # it only flew through: show its slowest moment there
            moment = begin + int(np.where(there, speeds, np.inf)[begin:].argmin())
        else:
            moment = begin + int(bounds[0].margin[window].argmax())
        if self.stop:
            bounds.append(Gauge("stopped", "m/s", "was moving at {}", path.time, speeds, high=self.stop_speed))
        readings = [replace(one, time=one.time[window], values=one.values[window]).at(moment - begin) for one in bounds]
        if self.in_view:
            reason = f"it was {'in' if seen[moment] else 'not in'} view"
            readings.insert(len(readings) - self.stop, fact("in_view", seen[moment], path.time[moment], reason))
        unknown = self.unobstructed and path.scene is None
        if self.unobstructed and in_region(bounds)[moment]:
            reason = f"{'nothing' if clear[moment] else 'something'} stood between it and the target"
            reason = NO_BUILDING if unknown else reason
            readings.append(fact("unobstructed", clear[moment] and not unknown, path.time[moment], reason))
        return CheckResult(
            tuple(readings),
            completed,
            started=moment,
            ended=moment,
            misfit=float(bounds[0].values[window].min()),
            unjudged=("unobstructed",) if unknown else (),
        )

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        walked = target(self, path)[path.logged]
        center = walked[-1]
        drawn = [spot(center)] if self.track is None else [spot(center), line(walked, "target")]
        if (side := asked_side(self, path, begin)) is None:
            return drawn + [arc(center, radius, "limit") for radius in (self.min_radius, self.radius) if radius]
        bearings = np.exp(1j * (np.angle(side) + np.radians(self.side_deg) * np.linspace(-1, 1, 25)))
        sector = np.concatenate([self.radius * bearings, self.min_radius * bearings[::-1], self.radius * bearings[:1]])
        return [*drawn, line(center + sector, "limit")]

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        if not self.stop and self.instead_of is None:
            return super().done_instead(stages, path)
        rival = None if self.instead_of is None else stages[self.instead_of]
        return _visited(self, rivals(self, stages), rival, path)


def target(stage: ReachCheck, path: DenseTrajectory) -> Points:
    """Where the target is at each moment."""
    return path.along_track(stage.track or [(0.0, *(stage.center or ()))], stage.name)


def asked_side(stage: ReachCheck, path: DenseTrajectory, begin: int) -> complex | None:
    """From the target towards the side to be on."""
    if stage.side == "near":
        return complex(path.xy[begin] - target(stage, path)[begin])
    return None if stage.side is None else point(stage.side)


def gauges(stage: ReachCheck, path: DenseTrajectory, begin: int) -> list[Gauge]:
    """The quantities that bound the region, over the whole flight. Distance comes first."""
    center, time = target(stage, path), path.time
    found = [
        Gauge("distance", "m", "was {} from it", time, np.abs(path.xy - center), stage.min_radius or None, stage.radius)
    ]
    if (side := asked_side(stage, path, begin)) is not None:
        round_from = np.abs(np.angle((path.xy - center) * side.conjugate(), deg=True))
        found.append(Gauge("side", "°", "was {} round from the asked side", time, round_from, high=stage.side_deg))
    if stage.height is not None:
        found.append(Gauge("height", "m", "was at a height of {}", time, path.z, *stage.height))
    if stage.facing_deg is not None:
        askew = path.off_heading(center, "reach")
        found.append(Gauge("facing", "°", "faced {} away from it", time, askew, high=stage.facing_deg))
    return found


def in_region(bounds: list[Gauge]) -> Mask:
    return np.logical_and.reduce([gauge.met for gauge in bounds])


def walled_off(stage: ReachCheck, path: DenseTrajectory, within: Mask) -> Mask:
    """Where it is in the region as seen from above, but on the wrong side of a rack or a wall."""
    if not stage.unobstructed or path.scene is None:
        return np.zeros(len(within), dtype=bool)
    return hidden_along(path, target(stage, path), stage.name, within)


def speed(stage: ReachCheck, path: DenseTrajectory) -> Floats:
    """Keeping pace with a target that moves is as good as standing still."""
    return path.speed() if stage.track is None else np.minimum(path.speed(), path.speed(target(stage, path)))


class _Place:
    """How the vehicle stands to the target of a reach, at every moment."""

    def __init__(self, stage: ReachCheck, path: DenseTrajectory, begin: int) -> None:
        bounds = gauges(stage, path, begin)
        self.center, self.within = target(stage, path), in_region(bounds)
        self.within &= ~walled_off(stage, path, self.within)
        self.depth: Floats = stage.radius - bounds[0].values
        self.askew = None if path.yaw is None else path.off_heading(self.center, "reach")
        flown = total(np.abs(np.diff(path.xy)))
        course = path.xy - np.interp(flown - RUN_IN, flown, path.xy)
        off_course = np.abs(np.angle((self.center - path.xy) * course.conj(), deg=True))
        self.fit = self.depth - FLYING_AWAY * np.minimum(off_course / 90, 1.0)
        if self.askew is not None:
            self.fit -= FACING_AWAY * np.minimum(self.askew / 90, 1.0)


def _visited(look_alike: ReachCheck, asked: list[Judged], rival: Judged | None, path: DenseTrajectory) -> int | None:
    """It flew to the look-alike, and ended there, stopped there on purpose, or went nearer than to the target."""
    place = _Place(look_alike, path, 0)
    there = place.within & (np.abs(path.xy - path.xy[0]) >= SET_OUT)
    real = {one: _Place(one.stage, path, one.begin or 0) for one in asked if isinstance(one.stage, ReachCheck)}
    for other in real.values():  # somebody who walks up to a vehicle at its target has not been visited
        there &= (other.depth < 0) | ((place.fit > other.fit) & (look_alike.track is None))
    stopped = path.stopped(speed(look_alike, path), look_alike.stop_speed)

    dwelt = held_for(there & stopped & _on_purpose(place, real, path), path.own_time) >= DWELL_SECONDS
    moments = [None if look_alike.only_at_end else first(dwelt)]
    if any(judged.last and judged.stage.stop for judged in asked) and stopped[-1] and there[-1]:
        moments.append(path.end)
    if rival is not None and not rival.last:
        counts = stopped if rival.stage.stop else np.ones(len(stopped), dtype=bool)
        right, wrong = (np.where(counts & one.within, one.depth, -np.inf) for one in (real[rival], place))
        if wrong.max() > -np.inf and wrong.max() >= right.max():
            moments.append(int(wrong.argmax()))
    return min((moment for moment in moments if moment is not None), default=None)


def _on_purpose(place: _Place, real: dict[Judged, _Place], path: DenseTrajectory) -> Mask:
    """Where a stop would be for the look-alike's sake: facing it or out of its way, and not a pause or a search."""
    meant = np.ones(len(path.time), dtype=bool)
    for judged, other in real.items():
        meant &= distance_to_line(path.xy, path.xy[judged.begin or 0], other.center[-1]) > DETOUR
    if place.askew is not None and path.yaw is not None:
        meant |= place.askew <= FACING_DEG
        meant &= np.degrees(np.abs(path.yaw - path.shifted(path.yaw, -STILL_SECONDS))) <= LOOKING_ROUND_DEG
        for other in real.values():
            meant &= other.askew > np.minimum(place.askew, FACING_DEG)
    for begin in filter(None, (judged.begin for judged in real)):
        meant &= np.abs(path.xy - path.xy[begin]) > BETWEEN_STAGES
    searching = any(isinstance(judged.stage, ReachCheck) and judged.stage.search for judged in real)
    if searching and path.flight.target_in_view is not None:
        meant &= np.maximum.accumulate(path.flight.target_in_view[path.sample].astype(bool))
    return meant
