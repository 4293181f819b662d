"""follow: shares of a fixed time spent near a moving target and looking at it."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading
from flyproof.scenarios.checks.drawing import Outline, line, spot
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.sight import NO_BUILDING, hidden_along
from flyproof.scenarios.checks.stages import Judged, rivals
from flyproof.scenarios.checks.trajectory import DenseTrajectory, Mask, Points, first, held_for, inside
from flyproof.scenarios.task import Angle, CheckSpec, DistanceSpan, Share, Span, Track

LATE = 0.1  # s by which a flight may fall short of the duration: one command period
WALKING = 0.1  # m in a second, below which a target has no front or back
LOOKING_AWAY = 1.0  # m that facing 90 degrees or more from a target adds to its distance, when two are compared
CLEARLY = 0.3  # m by which a look-alike must then fit better


class FollowCheck(CheckSpec):
    """Stay with a moving target for `duration` seconds, seen from above."""

    check: Literal["follow"] = "follow"
    track: Track
    duration: PositiveFloat
    distance: DistanceSpan = (1.0, 5.0)
    height: Span | None = None  # world z
    facing_deg: Angle = 45.0  # stands in for "in view" where the flight has no `target_in_view`
    catch_up: NonNegativeFloat = 3.0  # s at the start that are not judged
    in_range: Share = 0.8  # of the time
    in_view: Share = 0.6  # 0 leaves the view unjudged
    behind: Share = 0.0  # of the time that the target moves
    max_lost: PositiveFloat = 5.0  # s on end out of range or out of view
    unobstructed: bool = False  # a target that the building hides is lost, however near it is
    max_lost_at_end: NonNegativeFloat = 2.0
    switch: PositiveFloat | None = None  # for a look-alike: s at the end for which trailing it is following it

    @model_validator(mode="after")
    def _leaves_time(self) -> Self:
        if self.catch_up >= self.duration:
            raise ValueError("catch_up must be less than duration")
        return self

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        pursuit = Pursuit.of(self, path, begin)
        time, end, target = pursuit.time, pursuit.time[-1], path.along_track(self.track, self.name)
        flown = path.time[-1] - path.time[begin]
        duration = measured("duration", "s", "flew for {}", end, flown, low=self.duration - LATE)
        low, high = self.distance
        shares = [("in_range", pursuit.share(pursuit.in_range), self.in_range, f"had it within {low:g} to {high:g} m")]
        kept = pursuit.in_range
        if self.in_view:
            shares.append(("in_view", pursuit.share(pursuit.in_view), self.in_view, "had it in view"))
            kept = kept & pursuit.in_view
        if self.behind:
            stride = (path.shifted(target, 0.5) - path.shifted(target, -0.5))[pursuit.window]
            walking = np.abs(stride) >= WALKING
            behind = ((path.xy - target)[pursuit.window] * np.conj(stride)).real < 0
            share = pursuit.share(behind & walking) / pursuit.share(walking) if pursuit.share(walking) else 1.0
            shares.append(("behind", share, self.behind, "was behind it"))
        readings = [Reading(duration)]
        for name, share, needed, how in shares:
            readings.append(Reading(measured(name, "%", f"{how} {{}} of the time", end, 100 * share, low=100 * needed)))
        lost = held_for(~kept, time)
        parted, unknown = lost, self.unobstructed and path.scene is None
        if self.unobstructed and not unknown:
            judged = (path.time >= time[0]) & (path.time <= end)
            parted = held_for(~kept | hidden_along(path, target, self.name, judged)[pursuit.window], time)
        readings.append(Gauge("lost", "s", "lost it for {} on end", time, parted, high=self.max_lost).throughout())
        if unknown:
            readings.append(fact("unobstructed", False, end, NO_BUILDING))
        readings.append(
            Reading(measured("end", "s", "had lost it for the last {}", end, lost[-1], high=self.max_lost_at_end))
        )

        misfit = _misfit(path, target)[pursuit.window]
        completed = first(path.time >= end) if duration.passed else None
        aid = Gauge("distance", "m", "", time, pursuit.distance, low, high).series
        return CheckResult(
            tuple(readings), completed, (aid,), misfit=float(misfit.mean()), unjudged=("unobstructed",) * unknown
        )

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        walked = path.along_track(self.track, self.name)[path.logged]
        return [line(walked, "target"), spot(walked[-1])]

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        if path.yaw is None and self.in_view:
            return None
        # The logged view is of the real target.
        unseeing = replace(path, flight=replace(path.flight, target_in_view=None), scene=None)
        moment = super(FollowCheck, self.model_copy(update={"unobstructed": False})).done_instead(stages, unseeing)
        return self._switched(stages, path) if moment is None else moment

    def _switched(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        """It ended up with this one: nearer to it and facing it more, by a clear margin, all through `switch`."""
        own = path.along_track(self.track, self.name)
        for judged in rivals(self, stages) if self.switch else ():
            assert isinstance(judged.stage, FollowCheck) and self.switch
            if (end := judged.result.completed) is None:
                continue
            asked, window = path.along_track(judged.stage.track, judged.stage.name), slice(end + 1)
            near = np.abs(path.xy - own) <= self.distance[1]
            chosen = near & (_misfit(path, own) < _misfit(path, asked) - CLEARLY)
            if path.yaw is not None:
                chosen &= path.off_heading(own, "follow") < path.off_heading(asked, "follow")
            if held_for(chosen[window], path.time[window])[-1] >= self.switch - SLACK:
                return end
        return None

    def also_counts(self, found: CheckResult, asked: Judged, path: DenseTrajectory) -> bool:
        return True


def _misfit(path: DenseTrajectory, target: Points) -> Floats:
    away = 0.0 if path.yaw is None else np.minimum(path.off_heading(target, "follow") / 90, 1.0)
    return np.abs(path.xy - target) + LOOKING_AWAY * away


@dataclass(frozen=True, eq=False)
class Pursuit:
    """The judged part of a follow stage: from the end of `catch_up` to the end of `duration`."""

    window: slice
    time: Floats
    distance: Floats
    in_range: Mask
    in_view: Mask

    @classmethod
    def of(cls, stage: FollowCheck, path: DenseTrajectory, begin: int) -> "Pursuit":
        opens, closes = np.searchsorted(path.time, path.time[begin] + np.array([stage.catch_up, stage.duration]))
        window = slice(min(opens, path.end), closes + 1)
        target = path.along_track(stage.track, stage.name)
        distance = np.abs(path.xy - target)
        in_range = inside(distance, stage.distance) >= -SLACK
        if stage.height is not None:
            in_range &= inside(path.z, stage.height) >= -SLACK
        if path.flight.target_in_view is not None:
            in_view = path.flight.target_in_view[path.sample].astype(bool)
        elif stage.in_view or path.yaw is not None:
            in_view = path.off_heading(target, "follow") <= stage.facing_deg + SLACK
            if path.scene is not None:
                in_view &= ~hidden_along(path, target, stage.name, in_view)
        else:
            in_view = np.zeros(len(distance), dtype=bool)
        return cls(window, path.time[window], distance[window], in_range[window], in_view[window])

    def share(self, mask: Mask) -> float:
        """Of the time, not of the samples."""
        seconds = np.diff(self.time)
        return float(seconds @ mask[:-1] / seconds.sum()) if seconds.sum() else float(mask[0])
