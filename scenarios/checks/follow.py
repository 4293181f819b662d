"""follow: shares of a fixed time spent near a moving target and looking at it."""

from dataclasses import dataclass

import numpy as np

from flyproof.scenarios.checks.conditions import SLACK, Finding, Reading
from flyproof.scenarios.checks.drawing import Outline, line, spot
from flyproof.scenarios.checks.gauges import Gauge, measured
from flyproof.scenarios.checks.path import Mask, Path, first, held_for, inside
from flyproof.scenarios.flight import Floats
from flyproof.scenarios.task import Follow

LATE = 0.1  # s by which a flight may fall short of the duration: one command period
WALKING = 0.1  # m in a second, below which a target has no front or back
LOOKING_AWAY = 1.0  # m that facing 90 degrees or more from a target adds to its distance, when two are compared


@dataclass(frozen=True, eq=False)
class Pursuit:
    """The judged part of a follow stage: from the end of `catch_up` to the end of `duration`."""

    window: slice
    time: Floats
    distance: Floats
    in_range: Mask
    in_view: Mask

    @classmethod
    def of(cls, stage: Follow, path: Path, begin: int) -> "Pursuit":
        opens, closes = np.searchsorted(path.time, path.time[begin] + np.array([stage.catch_up, stage.duration]))
        window = slice(min(opens, path.end), closes + 1)
        target = path.along_track(stage.track)
        distance = np.abs(path.xy - target)
        in_range = inside(distance, stage.distance) >= -SLACK
        if stage.height is not None:
            in_range &= inside(path.z, stage.height) >= -SLACK
        if path.flight.target_in_view is not None:
            in_view = path.flight.target_in_view[path.sample].astype(bool)
        elif stage.in_view or path.yaw is not None:
            in_view = path.off_heading(target, "follow") <= stage.facing_deg + SLACK
        else:
            in_view = np.zeros(len(distance), dtype=bool)
        return cls(window, path.time[window], distance[window], in_range[window], in_view[window])

    def share(self, mask: Mask) -> float:
        """Of the time, not of the samples."""
        seconds = np.diff(self.time)
        return float(seconds @ mask[:-1] / seconds.sum()) if seconds.sum() else float(mask[0])


def judge(stage: Follow, path: Path, begin: int, last: bool) -> Finding:
    pursuit = Pursuit.of(stage, path, begin)
    time, end, target = pursuit.time, pursuit.time[-1], path.along_track(stage.track)
    flown = path.time[-1] - path.time[begin]
    duration = measured("duration", "s", "flew for {}", end, flown, low=stage.duration - LATE)
    low, high = stage.distance
    shares = [("in_range", pursuit.share(pursuit.in_range), stage.in_range, f"had it within {low:g} to {high:g} m")]
    kept = pursuit.in_range
    if stage.in_view:
        shares.append(("in_view", pursuit.share(pursuit.in_view), stage.in_view, "had it in view"))
        kept = kept & pursuit.in_view
    if stage.behind:
        stride = (path.shifted(target, 0.5) - path.shifted(target, -0.5))[pursuit.window]
        walking = np.abs(stride) >= WALKING
        behind = ((path.xy - target)[pursuit.window] * np.conj(stride)).real < 0
        share = pursuit.share(behind & walking) / pursuit.share(walking) if pursuit.share(walking) else 1.0
        shares.append(("behind", share, stage.behind, "was behind it"))
    readings = [Reading(duration)]
    for name, share, needed, how in shares:
        readings.append(Reading(measured(name, "%", f"{how} {{}} of the time", end, 100 * share, low=100 * needed)))
    lost = held_for(~kept, time)
    readings.append(Gauge("lost", "s", "lost it for {} on end", time, lost, high=stage.max_lost).throughout())
    readings.append(
        Reading(measured("end", "s", "had lost it for the last {}", end, lost[-1], high=stage.max_lost_at_end))
    )

    misfit = pursuit.distance
    if path.yaw is not None:
        misfit = misfit + LOOKING_AWAY * np.minimum(path.off_heading(target, "follow")[pursuit.window] / 90, 1.0)
    completed = first(path.time >= end) if duration.passed else None
    aid = Gauge("distance", "m", "", time, pursuit.distance, low, high).series
    return Finding(tuple(readings), completed, (aid,), misfit=float(misfit.mean()))


def outlines(stage: Follow, path: Path, begin: int, last: bool) -> list[Outline]:
    walked = path.along_track(stage.track)[path.logged]
    return [line(walked, "target"), spot(walked[-1])]
