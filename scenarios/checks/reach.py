"""reach: be in a region round a target, and have stopped there."""

from dataclasses import replace

import numpy as np

from flyproof.scenarios.checks.conditions import Finding
from flyproof.scenarios.checks.drawing import Outline, arc, line, spot
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.path import Mask, Path, Points, first, point
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.flight import Floats
from flyproof.scenarios.task import Reach


def target(stage: Reach, path: Path) -> Points:
    """Where the target is at each moment."""
    return path.along_track(stage.track or [(0.0, *(stage.center or ()))])


def asked_side(stage: Reach, path: Path, begin: int) -> complex | None:
    """From the target towards the side to be on."""
    if stage.side == "near":
        return complex(path.xy[begin] - target(stage, path)[begin])
    return None if stage.side is None else point(stage.side)


def gauges(stage: Reach, path: Path, begin: int) -> list[Gauge]:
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


def speed(stage: Reach, path: Path) -> Floats:
    """Keeping pace with a target that moves is as good as standing still."""
    return path.speed() if stage.track is None else np.minimum(path.speed(), path.speed(target(stage, path)))


def judge(stage: Reach, path: Path, begin: int, last: bool) -> Finding:
    bounds = gauges(stage, path, begin)
    seen = np.ones(len(path.time), dtype=bool)
    if stage.in_view:
        if path.flight.target_in_view is None:
            raise InputError("the task's reach needs in_view, but the flight has no target_in_view column")
        seen = path.flight.target_in_view[path.sample].astype(bool)
    there, speeds = in_region(bounds) & seen, speed(stage, path)
    if stage.stop:
        completed = first(there & path.stopped(speeds, stage.stop_speed), begin)
    else:  # it has arrived where it gets no nearer, or leaves the region
        completed = first(there & ~(path.closing(bounds[0].values, stage.stop_speed) & np.roll(there, -1)), begin)
    window = slice(begin, path.stage_end(completed, last) + 1)

    if last and stage.stop:
        moment = path.end
    elif completed is not None:
        moment = completed
    elif there[begin:].any():  # it only flew through: show its slowest moment there
        moment = begin + int(np.where(there, speeds, np.inf)[begin:].argmin())
    else:
        moment = begin + int(bounds[0].margin[window].argmax())
    if stage.stop:
        bounds.append(Gauge("stopped", "m/s", "was moving at {}", path.time, speeds, high=stage.stop_speed))
    readings = [replace(one, time=one.time[window], values=one.values[window]).at(moment - begin) for one in bounds]
    if stage.in_view:
        reason = f"it was {'in' if seen[moment] else 'not in'} view"
        readings.insert(len(readings) - stage.stop, fact("in_view", seen[moment], path.time[moment], reason))
    return Finding(
        tuple(readings), completed, started=moment, ended=moment, misfit=float(bounds[0].values[window].min())
    )


def outlines(stage: Reach, path: Path, begin: int, last: bool) -> list[Outline]:
    walked = target(stage, path)[path.logged]
    center = walked[-1]
    drawn = [spot(center)] if stage.track is None else [spot(center), line(walked, "target")]
    if (side := asked_side(stage, path, begin)) is None:
        return drawn + [arc(center, radius, "limit") for radius in (stage.min_radius, stage.radius) if radius]
    bearings = np.exp(1j * (np.angle(side) + np.radians(stage.side_deg) * np.linspace(-1, 1, 25)))
    sector = np.concatenate([stage.radius * bearings, stage.min_radius * bearings[::-1], stage.radius * bearings[:1]])
    return [*drawn, line(center + sector, "limit")]
