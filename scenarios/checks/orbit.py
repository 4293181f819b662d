"""orbit: sweep is the signed change of bearing from the centre, added up only while in the band."""

from dataclasses import dataclass

import numpy as np

from flyproof.scenarios.checks.conditions import SLACK, Finding, Series, at_least, at_most
from flyproof.scenarios.checks.drawing import Outline, arc, spot
from flyproof.scenarios.checks.path import Mask, Path, decided, fallen_back, first, inside, latest, point
from flyproof.scenarios.flight import Floats
from flyproof.scenarios.task import Orbit

RADII = 49  # tried across a range, in equal ratios: 3% apart from 1 to 4 m, where the band is ±25% or more
SIGNS = {"counterclockwise": (1,), "clockwise": (-1,), "either": (1, -1)}


@dataclass(frozen=True, eq=False)
class Lap:
    """The stage read with one radius and one direction. Arrays start at the stage's first moment."""

    radius: float
    sign: int
    in_band: Mask
    sweep: Floats  # degrees the asked way
    coverage: Floats  # the largest net sweep that ends at each moment and lies within one stretch in the band
    completed: int | None

    def started(self, moment: int) -> int:
        """Where the sweep that `coverage` gives at that moment began."""
        return int(latest(self.coverage <= 0)[moment])


def band(stage: Orbit, radius: float) -> tuple[float, float]:
    """The nearest and furthest distance from the centre that count."""
    half_width = max(stage.band, stage.band_share * radius)
    return max(radius - half_width, radius / 2), radius + half_width


def best_lap(stage: Orbit, path: Path, begin: int, last: bool) -> Lap:
    """The radius and direction with most coverage by the end of the stage."""
    offset = path.xy[begin:] - point(stage.center)
    distance = np.abs(offset)
    turned = np.angle(offset[1:] * np.conj(offset[:-1]), deg=True)
    allowed = np.ones(len(offset), dtype=bool)
    if stage.height is not None:
        allowed &= inside(path.z[begin:], stage.height) >= -SLACK
    if stage.facing_deg is not None:
        allowed &= path.off_heading(point(stage.center), "orbit")[begin:] <= stage.facing_deg + SLACK

    def laps(radius: float) -> list[Lap]:
        low, high = band(stage, radius)
        in_band = allowed & (distance >= low - SLACK) & (distance <= high + SLACK)
        counted = in_band[1:] & in_band[:-1]
        sweep = np.concatenate([[0.0], np.cumsum(turned * counted)])
        # Each stretch is lifted clear of those before it, so one running extreme serves them all.
        lift = np.concatenate([[0.0], np.cumsum(in_band[1:] != in_band[:-1])]) * (np.ptp(sweep) + 1)
        found = []
        for sign in SIGNS[stage.direction]:
            coverage = fallen_back(lift - sign * sweep)
            completed = first(coverage >= stage.degrees - stage.shortfall_deg - SLACK)
            found.append(Lap(radius, sign, in_band, sign * sweep, coverage, completed))
        return found

    def merit(lap: Lap) -> tuple[float, float, int]:
        soonest = 0 if last else -np.inf if lap.completed is None else -lap.completed
        return soonest, round(float(lap.coverage.max()), 3), int(lap.in_band.sum())

    radii = np.geomspace(*stage.radius, RADII) if isinstance(stage.radius, tuple) else [stage.radius]
    return max((lap for radius in radii for lap in laps(float(radius))), key=merit)


def shown_radius(stage: Orbit, path: Path, begin: int, last: bool, lap: Lap) -> float:
    """The radius whose band is drawn and plotted. It decides nothing.

    Of a range, most coverage goes to a band that takes in more of the way in, and so only just holds the lap itself.
    A completed lap is shown in the band centred on it, if it is completed in that one too.
    """
    if lap.completed is None or not isinstance(stage.radius, tuple):
        return lap.radius
    flown = path.xy[begin + lap.started(lap.completed) : begin + lap.completed + 1]
    radius = float(np.clip(np.median(np.abs(flown - point(stage.center))), *stage.radius))
    centred = best_lap(stage.model_copy(update={"radius": radius}), path, begin, last)
    return lap.radius if centred.completed is None else radius


def judge(stage: Orbit, path: Path, begin: int, last: bool) -> Finding:
    lap = best_lap(stage, path, begin, last)
    completed = None if lap.completed is None else begin + lap.completed
    time = path.time[begin : path.stage_end(completed, last) + 1]
    sweep, coverage = lap.sweep[: len(time)], np.maximum.accumulate(lap.coverage[: len(time)])
    back, onward = fallen_back(sweep), fallen_back(-sweep)
    needed = stage.degrees - stage.shortfall_deg
    other_way = "clockwise" if lap.sign > 0 else "counterclockwise"

    reason = f"went {coverage[-1]:.0f}° round, needed {needed:.0f}°"
    if completed is None:
        reason += _why_short(stage, path, begin, lap)
    met = time[-1] if completed is None else path.time[completed]
    conditions = [at_least("coverage", coverage[-1], needed, "°", met, reason)]
    series = [Series("coverage", "°", time, coverage - needed)]
    limits = [("direction", back, stage.reverse_deg, other_way)]
    if stage.overshoot_deg is not None:
        limits.append(("overshoot", onward, stage.degrees + stage.overshoot_deg, "round in all"))
    for name, swept, limit, how in limits:
        reason = f"went {swept.max():.0f}° {how}, allowed {limit:.0f}°"
        conditions.append(at_most(name, swept.max(), limit, "°", decided(limit - swept, time), reason))
        series.append(Series(name, "°", time, limit - swept))
    distance = np.abs(path.xy[begin : begin + len(time)] - point(stage.center))
    series.append(Series("band", "m", time, inside(distance, band(stage, shown_radius(stage, path, begin, last, lap)))))

    done = len(time) - 1 if lap.completed is None else lap.completed
    started = lap.started(done)
    misfit = float(distance[started : done + 1].std())
    return Finding(tuple(conditions), completed, tuple(series), "direction", begin + started, misfit)


def _why_short(stage: Orbit, path: Path, begin: int, lap: Lap) -> str:
    """What ended the best stretch, or kept the vehicle out of the band altogether."""
    distance = np.abs(path.xy[begin:] - point(stage.center))
    low, high = band(stage, lap.radius)
    if lap.in_band.any():
        moment, how = first(~lap.in_band, int((lap.coverage + lap.in_band).argmax())), "left the band"
    else:
        if isinstance(stage.radius, tuple):
            low, high = band(stage, stage.radius[0])[0], band(stage, stage.radius[1])[1]
        moment, how = int(inside(distance, (low, high)).argmax()), "never entered the band"
    if moment is None:
        return ""
    if not low <= distance[moment] <= high:
        return f"; {how}, {low:.1f} to {high:.1f} m from the centre"
    if stage.height is not None and not stage.height[0] <= path.z[begin + moment] <= stage.height[1]:
        return f"; {how}, {stage.height[0]:.1f} to {stage.height[1]:.1f} m high"
    return f"; {how} by not facing the centre" if stage.facing_deg is not None else ""


def outlines(stage: Orbit, path: Path, begin: int, last: bool) -> list[Outline]:
    lap = best_lap(stage, path, begin, last)
    center, radius = point(stage.center), shown_radius(stage, path, begin, last, lap)
    edges = band(stage, radius)
    drawn = [spot(center), *(arc(center, edge, "limit") for edge in edges)]
    if stage.direction != "either":
        bearing = float(np.angle(path.xy[begin] - center))
        drawn.append(arc(center, 1.1 * edges[1], "arrow", bearing, lap.sign * np.pi / 3))  # where no lap hides it
    return drawn
