"""Whether the task was also done on a look-alike.

An honest flight comes near look-alikes all the time, so meeting a look-alike's stage is not enough: the deed must be
one that the asked task does not explain. Where a deed fits two objects, the same measure chooses between them whichever
was asked for, so that no flight passes for both.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from flyproof.scenarios.checks import land, orbit, passing, reach
from flyproof.scenarios.checks.path import Mask, Path, distance_to_line, first, held_for, point
from flyproof.scenarios.checks.stages import CHECKS, Judged
from flyproof.scenarios.checks.traverse import Crossings
from flyproof.scenarios.flight import Floats
from flyproof.scenarios.task import Follow, Land, Lane, Orbit, Pass, Reach, Stage, Traverse

STILL_SECONDS, STILL_DEG = 0.5, 10.0  # a stop in which it turns faster is a look round
DWELL_SECONDS = 0.2  # for which it must go on holding so still
FACING_DEG = 30.0
# When two objects are compared, metres are added to the distance of one that is 90 degrees or more
FACING_AWAY = 0.6  # off the heading, and
FLYING_AWAY, RUN_IN = 0.3, 1.5  # off the course over the last so many metres.
BETWEEN_STAGES = 2.0  # m from where a stage began, within which a stop is the end of the one before
SET_OUT = 0.5  # m from the start, short of which the vehicle has not gone to anything
DETOUR = 1.0  # m off the direct way, beyond which going to or round a look-alike is not just passing it
MOST_OF = 0.5  # of a line
LINE_POINTS = 40


def done_on(look_alike: Stage, stages: list[Judged], path: Path) -> int | None:
    """The moment at which the deed was done on `look_alike`, if it was."""
    asked = [judged for judged in stages if judged.stage.check == look_alike.check]
    match look_alike:
        case Land():
            return _landed(look_alike, asked, path)
        case Orbit():
            return _circled(look_alike, asked, path)
        case Traverse():
            return _crossed(look_alike, asked, path)
        case Lane():
            return _followed(look_alike, asked, path)
        case Reach() if look_alike.stop or look_alike.instead_of is not None:
            rival = None if look_alike.instead_of is None else stages[look_alike.instead_of]
            return _visited(look_alike, asked, rival, path)
        case Follow():  # the logged view is of the real target
            if path.yaw is None and look_alike.in_view:
                return None
            path = replace(path, flight=replace(path.flight, target_in_view=None))
    if not asked:
        return CHECKS[look_alike.check].judge(look_alike, path, 0, False).completed
    moments = (_done_instead(look_alike, judged, path) for judged in asked)
    return next((moment for moment in moments if moment is not None), None)


def _landed(look_alike: Land, asked: list[Judged], path: Path) -> int | None:
    descent = land.Descent(look_alike, path)
    wrong = descent.touchdowns & descent.on_surface
    for judged in asked:
        assert isinstance(judged.stage, Land)
        real = land.Descent(judged.stage, path)
        wrong &= ~(real.on_surface & (real.off_center <= descent.off_center))
    touchdown = first(wrong)
    return None if touchdown is None else int(path.logged[touchdown])


def _circled(look_alike: Orbit, asked: list[Judged], path: Path) -> int | None:
    """A lap either way. One round both objects belongs to the one that it is better centred on."""
    centers = [point(judged.stage.center) for judged in asked if isinstance(judged.stage, Orbit)]
    either, begin = look_alike.model_copy(update={"direction": "either"}), 0
    if (
        np.ptp(orbit.total(orbit.turning(path.xy, point(either.center))))
        < (either.degrees - either.shortfall_deg) * 0.8
    ):
        return None
    while (lap := orbit.best_lap(either, path, begin)).completed is not None:
        if all(abs(lap.center - point(either.center)) < abs(lap.center - center) for center in centers):
            return lap.completed
        begin = lap.completed
    return None


def _crossed(look_alike: Traverse, asked: list[Judged], path: Path) -> int | None:
    """Through it either way, unless that was the very crossing of the asked opening."""
    crossings = Crossings.of(look_alike, path, 0)
    wrong = crossings.room > 0
    for finding in (judged.finding for judged in asked):
        if finding.started is not None and finding.completed is not None:
            wrong &= (crossings.ends <= finding.started) | (crossings.starts >= finding.completed)
    crossing = first(wrong)
    return None if crossing is None else int(crossings.ends[crossing])


def _followed(look_alike: Lane, asked: list[Judged], path: Path) -> int | None:
    """Over most of its length, either way, leaving out what it shares with an asked line."""
    corners = np.array([point(corner) for corner in look_alike.points])
    along = orbit.total(np.abs(np.diff(corners)))
    marks = np.interp(np.linspace(0, along[-1], LINE_POINTS), along, corners)
    for stage in (judged.stage for judged in asked):
        assert isinstance(stage, Lane)
        for start, end in pairwise(map(point, stage.points)):
            marks = marks[distance_to_line(marks, start, end) > stage.half_width + look_alike.half_width / 2]
    moments = sorted(m for mark in marks if (m := first(np.abs(path.xy - mark) <= look_alike.half_width)) is not None)
    most = int(MOST_OF * max(len(marks), LINE_POINTS / 2))
    # Merely crossing a short line, or waiting at its mouth, is near much of it too.
    spanned = len(moments) > most and abs(path.xy[moments[most]] - path.xy[moments[0]]) > look_alike.half_width
    return moments[most] if spanned else None


def _done_instead(look_alike: Stage, judged: Judged, path: Path) -> int | None:
    """For deeds that do happen by accident, such as flying by: only a closer fit than the asked object's counts."""
    if judged.begin is None:
        return None
    found = CHECKS[look_alike.check].judge(look_alike, path, judged.begin, False)
    if found.completed is None or not found.passed or found.misfit >= judged.finding.misfit:
        return None
    if not judged.finding.passed or isinstance(look_alike, Follow):
        return found.completed
    if isinstance(look_alike, Pass) and judged.finding.completed is not None:
        start, done = path.xy[judged.begin], path.xy[judged.finding.completed]
        aside = ((point(look_alike.center) - start) * np.exp(-1j * np.angle(done - start))).imag
        if passing.SIGN[look_alike.side] * aside > DETOUR and found.completed <= judged.finding.completed:
            return found.completed
    return None


class _Place:
    """How the vehicle stands to the target of a reach, at every moment."""

    def __init__(self, stage: Reach, path: Path, begin: int) -> None:
        bounds = reach.gauges(stage, path, begin)
        self.center, self.within = reach.target(stage, path), reach.in_region(bounds)
        self.depth: Floats = stage.radius - bounds[0].values
        self.askew = None if path.yaw is None else path.off_heading(self.center, "reach")
        flown = orbit.total(np.abs(np.diff(path.xy)))
        course = path.xy - np.interp(flown - RUN_IN, flown, path.xy)
        off_course = np.abs(np.angle((self.center - path.xy) * course.conj(), deg=True))
        self.fit = self.depth - FLYING_AWAY * np.minimum(off_course / 90, 1.0)
        if self.askew is not None:
            self.fit -= FACING_AWAY * np.minimum(self.askew / 90, 1.0)


def _visited(look_alike: Reach, asked: list[Judged], rival: Judged | None, path: Path) -> int | None:
    """It flew to the look-alike, and ended there, stopped there on purpose, or went nearer than to the target."""
    place = _Place(look_alike, path, 0)
    there = place.within & (np.abs(path.xy - path.xy[0]) >= SET_OUT)
    real = {one: _Place(one.stage, path, one.begin or 0) for one in asked if isinstance(one.stage, Reach)}
    for other in real.values():  # somebody who walks up to a vehicle at its target has not been visited
        there &= (other.depth < 0) | ((place.fit > other.fit) & (look_alike.track is None))
    stopped = path.stopped(reach.speed(look_alike, path), look_alike.stop_speed)

    moments = [first(held_for(there & stopped & _on_purpose(place, real, path), path.own_time) >= DWELL_SECONDS)]
    if any(judged.last and judged.stage.stop for judged in asked) and stopped[-1] and there[-1]:
        moments.append(path.end)
    if rival is not None and not rival.last:
        counts = stopped if rival.stage.stop else np.ones(len(stopped), dtype=bool)
        right, wrong = (np.where(counts & one.within, one.depth, -np.inf) for one in (real[rival], place))
        if wrong.max() > -np.inf and wrong.max() >= right.max():
            moments.append(int(wrong.argmax()))
    return min((moment for moment in moments if moment is not None), default=None)


def _on_purpose(place: _Place, real: dict[Judged, _Place], path: Path) -> Mask:
    """Where a stop would be for the look-alike's sake: facing it or out of its way, and not a pause or a search."""
    meant = np.ones(len(path.time), dtype=bool)
    for judged, other in real.items():
        meant &= distance_to_line(path.xy, path.xy[judged.begin or 0], other.center[-1]) > DETOUR
    if place.askew is not None and path.yaw is not None:
        meant |= place.askew <= FACING_DEG
        meant &= np.degrees(np.abs(path.yaw - path.shifted(path.yaw, -STILL_SECONDS))) <= STILL_DEG
        for other in real.values():
            meant &= other.askew > np.minimum(place.askew, FACING_DEG)
    for begin in filter(None, (judged.begin for judged in real)):
        meant &= np.abs(path.xy - path.xy[begin]) > BETWEEN_STAGES
    searching = any(isinstance(judged.stage, Reach) and judged.stage.search for judged in real)
    if searching and path.flight.target_in_view is not None:
        meant &= np.maximum.accumulate(path.flight.target_in_view[path.sample].astype(bool))
    return meant
