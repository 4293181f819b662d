"""The standing rule "hit nothing", from the contacts that were logged and from the building."""

from typing import NamedTuple

import numpy as np

from flyproof.scenarios.checks.clearance import places, touched
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.checks.stages import Judged
from flyproof.scenarios.checks.trajectory import DenseTrajectory, Mask, first, point
from flyproof.scenarios.flight import TAKEN_OFF, Ending
from flyproof.scenarios.task import Rules

UNDERFOOT = 0.25  # m; what the hull would clear if it were this much higher is a surface that it stands on
GENTLE = 1.0  # m/s, under which coming down at the end of a log is a landing


class Hit(NamedTuple):
    time: float
    name: str  # "" if it is not known


def collision(path: DenseTrajectory, rules: Rules | None, stages: list[Judged]) -> Hit | None:
    """When the vehicle first hit something, and what."""
    flight, names = path.flight, path.flight.contact_with
    hits = [] if rules is None else [_logged(path, rules, stages)]
    if path.scene is not None and (flight.clearance is None or names is None):
        hits.append(_with_building(path, rules, stages))
    if flight.ending == Ending.COLLISION:
        hits.append(Hit(float(path.time[-1]), names[-1] if names else ""))
    return min(filter(None, hits), key=lambda hit: hit.time, default=None)


def _left(path: DenseTrajectory, moment: int) -> int:
    """When it had left the place where it was at that moment; past the end if it never did."""
    away = first(np.linalg.norm(path.position - path.position[moment], axis=1) > TAKEN_OFF, moment)
    return path.end + 1 if away is None else away


def _may_stand(path: DenseTrajectory, stages: list[Judged], reach: float = np.inf) -> Mask:
    """Until it has left its start, and from the turn of each landing until it has left again.

    A landing excuses only what is within `reach` of its surface. A vehicle that comes home with its work unfinished
    fails for that, and has hit nothing.
    """
    allowed, begin = np.arange(len(path.time)) < _left(path, 0), 0
    for judged in stages:
        begin = begin if judged.begin is None else judged.begin
        if isinstance(judged.stage, LandCheck) and (judged.begin is not None or judged.stage.center != "here"):
            landed, center = judged.result.completed, judged.stage.surface(path, begin)
            window = slice(begin, None if landed is None or judged.last else _left(path, landed))
            beside = np.abs(path.xy[window] - point(center)) - judged.stage.radius
            allowed[window] |= np.maximum(beside, path.z[window] - center[2]) <= reach
    return allowed


def _logged(path: DenseTrajectory, rules: Rules, stages: list[Judged]) -> Hit | None:
    flight, names = path.flight, path.flight.contact_with or ()
    touches = [
        (int(path.logged[sample]), name)
        for sample, name in enumerate(names)
        if (name or (flight.contact is not None and flight.contact[sample])) and name != rules.landing_surface
    ]
    if not touches:
        return None
    may_stand, set_out = _may_stand(path, stages), _left(path, 0)
    stood_on = touches[0][1] if touches[0][0] == 0 else None
    for moment, name in touches:
        if not (may_stand[moment] and rules.may_touch(name)) and not (moment < set_out and name == stood_on):
            return Hit(float(path.time[moment]), name)
    return None


def _with_building(path: DenseTrajectory, rules: Rules | None, stages: list[Judged]) -> Hit | None:
    """A real log begins and ends on the ground, whatever its task says, and its height there is seldom exact."""
    assert path.scene is not None
    names, may_stand = [thing.name for thing in path.scene.objects], _may_stand(path, stages, TAKEN_OFF)
    if path.flight.ending is None:
        away = np.flatnonzero(np.linalg.norm(path.position - path.position[-1], axis=1) > TAKEN_OFF)
        arrived = int(away[-1]) if len(away) else 0
        may_stand[arrived:] |= path.speed_now()[arrived:].max() <= GENTLE
    solid = [index for index, name in enumerate(names) if rules is None or name != rules.landing_surface]
    moments = places(path, slice(None))
    objects = touched(path, solid, moments)
    if (standing := (objects >= 0) & may_stand[moments]).any():
        objects[standing] = touched(path, solid, moments[standing], UNDERFOOT)
    hit = first(objects >= 0)
    return None if hit is None else Hit(float(path.time[moments[hit]]), names[objects[hit]])
