"""move: a straight line from the stage's first position, inside a corridor that widens as a cone."""

import numpy as np

from flyproof.scenarios.checks.conditions import SLACK, Finding, Reading
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge, measured
from flyproof.scenarios.checks.path import Path, fallen_back, first, inside, point
from flyproof.scenarios.flight import Floats
from flyproof.scenarios.task import Move

LEVEL = {"forward": 1, "left": 1j, "back": -1, "right": -1j}
VERTICAL = {"up": 1.0, "down": -1.0}
SET_OUT = 0.5  # m, by when it must have turned to a point that it is to face
NOSE_DEG = 45.0  # between the heading and the course, within which it flies nose first


def axis(stage: Move, path: Path, begin: int) -> Floats:
    """The unit direction of the move, in the world frame."""
    if isinstance(stage.direction, tuple):
        vector = np.array(stage.direction) / np.abs(stage.direction).max()
        return vector / np.linalg.norm(vector)
    if stage.direction in VERTICAL:
        return np.array([0.0, 0.0, VERTICAL[stage.direction]])
    way = LEVEL[stage.direction] * np.exp(1j * path.heading(f"move {stage.direction}")[begin])
    return np.array([way.real, way.imag, 0.0])


def asked_distance(stage: Move) -> tuple[float, float]:
    if isinstance(stage.distance, tuple):
        return stage.distance
    tolerance = min(max(stage.tolerance, stage.tolerance_share * stage.distance), stage.distance / 3)
    return stage.distance - tolerance, stage.distance + tolerance


def half_width(stage: Move, along: Floats) -> Floats:
    return stage.corridor + np.maximum(along, 0) * np.tan(np.radians(stage.spread_deg))


def judge(stage: Move, path: Path, begin: int, last: bool) -> Finding:
    way, asked = axis(stage, path, begin), asked_distance(stage)
    level, rise = path.xy[begin:] - path.xy[begin], path.z[begin:] - path.z[begin]
    if not way[2] and path.flight.contact is not None and path.flight.contact[path.sample[begin]]:
        # A level move from the ground takes off first: its height is the one at which it sets out.
        sets_out = first(np.abs(level) >= stage.corridor / 2) or len(rise) - 1
        rise = np.where(np.arange(len(rise)) < sets_out, 0.0, rise - rise[sets_out])
    offset = np.column_stack([level.real, level.imag, rise])
    along = offset @ way
    aside = offset - along[:, None] * way
    apart = stage.rise is not None and not way[2]  # its height has a limit of its own
    astray = np.linalg.norm(aside[:, :2] if apart else aside, axis=1)

    askew = np.zeros(len(along))
    if stage.heading != "any":
        heading = path.heading("move")[begin:]
        askew = _degrees(heading - (heading[0] if stage.heading == "keep" else np.angle(point(way))))
        if stage.heading == "along":  # the way that was asked, or the way that it went
            askew = np.where(along >= asked[0], np.minimum(askew, _degrees(heading - np.angle(level))), askew)
    there = (inside(along, asked) >= -SLACK) & (askew <= stage.heading_deg + SLACK)
    # It has arrived where it gets no further. One that flies straight on into the next stage is split at the distance.
    further = path.closing(np.concatenate([np.zeros(begin), -along]), stage.stop_speed)[begin:]
    done = first(there & ~further)
    done = first(there & (along >= np.mean(asked))) if done is None else done
    completed = None if done is None else begin + done
    window = slice(path.stage_end(completed, last) + 1 - begin)
    time, along = path.time[begin:][window], along[window]

    gauges = [Gauge("line", "m", "strayed {} from the line", time, astray[window], high=half_width(stage, along))]
    if apart:
        gauges.append(Gauge("height", "m", "moved {} in height", time, np.abs(rise[window]), high=stage.rise))
    gauges.append(Gauge("direction", "m", "went {} the other way", time, fallen_back(along), high=stage.reverse))
    readings = [gauge.throughout() for gauge in gauges]
    readings.append(Gauge("distance", "m", "went {} the asked way", time, along, *asked).at(-1))
    if stage.heading == "keep":
        readings.append(Gauge("heading", "°", "turned {}", time, askew[window], high=stage.heading_deg).throughout())
    elif stage.heading == "along":
        says = "ended facing {} from the way it was to move"
        readings.append(Gauge("heading", "°", says, time, askew[window], high=stage.heading_deg).at(-1))
    if stage.nose_first:
        readings.append(_nose_first(stage, path, slice(begin, begin + len(time))))
    if stage.facing is not None:
        under_way = first(np.abs(level[window]) >= SET_OUT) or len(time) - 1
        away = path.off_heading(point(stage.facing), "move")[begin:][window][under_way:]
        gauge = Gauge("facing", "°", "faced {} away from it", time[under_way:], away, high=stage.facing_deg)
        readings.append(gauge.throughout())
    return Finding(tuple(readings), completed, ended=begin + len(time) - 1)


def _degrees(angles: Floats) -> Floats:
    return np.abs(np.angle(np.exp(1j * angles), deg=True))


def _nose_first(stage: Move, path: Path, window: slice) -> Reading:
    course = path.xy[window][-1] - path.xy[window][0]
    gains = (np.diff(path.xy[window]) * np.exp(-1j * np.angle(course))).real
    ahead = _degrees(path.heading("move")[window][1:] - np.angle(course)) <= NOSE_DEG
    share = np.clip(gains @ ahead / max(abs(course), SLACK), 0.0, 1.0)
    says, when = "flew {} of the way nose first", path.time[window][-1]
    return Reading(measured("nose_first", "%", says, when, 100 * share, low=100 * stage.nose_first))


def outlines(stage: Move, path: Path, begin: int, last: bool) -> list[Outline]:
    start, way = path.xy[begin], point(axis(stage, path, begin))
    along = np.array([0.0, *asked_distance(stage)])
    if abs(way) < SLACK:
        return [arc(start, half_width(stage, along)[-1], "limit")]
    middle, aside = start + along * way, half_width(stage, along) * 1j * way / abs(way)
    left, right = middle + aside, middle - aside
    return [
        line([left[1], left[0], right[0], right[1]], "limit"),
        line([left[1], left[2], right[2], right[1], left[1]], "target"),
        line([start, middle[1:].mean()], "arrow"),
    ]
