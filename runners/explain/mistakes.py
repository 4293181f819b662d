"""Whether a flight that failed went to the wrong object, or to the right one and flew badly."""

import re
from enum import StrEnum

import numpy as np

from flyproof.core.frames import Floats
from flyproof.runners.records import EpisodeResult
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import Scene, SceneObject
from flyproof.scenarios.task import Task
from flyproof.scenarios.wording import phrasebook

ENDED_AT = 2.5  # m from an object's edge
PASSED_BY = 1.2  # m likewise, for a flight that went on
APPROACHED = 1.0  # m nearer than at the stage's start; otherwise it merely began there
ON_THE_WAY = 0.75  # m from the reference flight, which itself comes near look-alikes
GOES_ON = ("pass", "traverse")  # checks whose flights end beyond their object


class Mistake(StrEnum):
    """What a failed flight did about the thing that its words named."""

    COLOR = "wrong colour"
    KIND = "wrong kind"
    BOTH = "wrong colour and kind"
    TWIN = "wrong one of several"
    PLACE = "wrong place"
    FLOWN = "right object, badly flown"
    NONE = "reached no object"


MEANINGS = {
    Mistake.COLOR: "It went to the right kind of object in another colour.",
    Mistake.KIND: "It went to another kind of object, in the right colour if one was named.",
    Mistake.BOTH: "It went to an object that shares neither word.",
    Mistake.TWIN: "It went to one that only a position, a number or clothing tells apart.",
    Mistake.PLACE: "It did the task in another aisle, slot or branch.",
    Mistake.FLOWN: "It went to what was named, and failed a condition of the flight.",
    Mistake.NONE: "It came near neither what was named nor a look-alike.",
}


def object_named(scene: Scene, name: str | None) -> SceneObject | None:
    """The object that a check is done to. For a gap between two of a kind, it is the first of them."""
    names = (name, name.removesuffix(" pair")) if name else ()
    return next((thing for each in names for thing in scene.objects if thing.name == each), None)


def mistake_of(result: EpisodeResult, task: Task, scene: Scene, flight: Flight, reference: Flight) -> Mistake | None:
    """None if it passed, broke down, had no look-alike to choose, or failed where nothing shows what it chose."""
    if result.outcome != "failed" or not task.look_alikes or result.ending in ("agent_error", "invalid_plan"):
        return None
    unmet = [each.stage for each in result.conditions if not each.passed and each.stage is not None]
    if result.cause == "look-alike":
        return _confusion(result, unmet, task, scene)
    if not unmet:
        return Mistake.FLOWN
    index = min(unmet)
    stage, completed = task.stages[index], dict(enumerate(result.completed))
    rivals = [one for one in task.look_alikes if one.check == stage.check and one.instead_of in (None, index)]
    if not rivals:
        return None
    if completed.get(index) is not None:
        return Mistake.FLOWN
    target = object_named(scene, stage.name)
    if target is None or stage.check == "lane" or stage.name != target.name:
        return None
    others = [thing for one in rivals if (thing := object_named(scene, one.name))]
    begin = min(max(completed.get(index - 1) or 0.0, stage.after or 0.0), flight.time[-1])
    during = flight.time >= begin
    chosen = _went_to(
        [target, *others], scene, flight.time[during], flight.position[during, :2], reference, stage.check in GOES_ON
    )
    if chosen is None:
        return Mistake.NONE
    return Mistake.FLOWN if chosen is target else _difference(chosen, target, result.words)


def _confusion(result: EpisodeResult, unmet: list[int], task: Task, scene: Scene) -> Mistake:
    """The checks found the whole deed done on a look-alike."""
    name = result.cause_subject
    rivalled = [
        index
        for one in task.look_alikes
        for index, stage in enumerate(task.stages)
        if one.name == name and one.check == stage.check and one.instead_of in (None, index)
    ]
    chosen = object_named(scene, name)
    targets = (object_named(scene, task.stages[index].name) for index in sorted(rivalled, key=lambda i: i not in unmet))
    target = next(targets, None)
    return _difference(chosen, target, result.words) if chosen and target else Mistake.PLACE


def _difference(chosen: SceneObject, target: SceneObject, words: str) -> Mistake:
    """No colour is wrong for "the bin nearest the forklift"."""
    asked = target.traits.get("color")
    color = asked and chosen.traits.get("color") != asked and re.search(rf"(?i)\b{_any_name(asked)}\b", words)
    if chosen.kind != target.kind:
        return Mistake.BOTH if color else Mistake.KIND
    return Mistake.COLOR if color else Mistake.TWIN


def _any_name(color: str) -> str:
    return f"({'|'.join(map(re.escape, phrasebook().synonyms.get(color, color).split('|')))})"


def _went_to(
    things: list[SceneObject], scene: Scene, time: Floats, path: Floats, reference: Flight, goes_on: bool
) -> SceneObject | None:
    """The one at which the path (N, 2) ended, or else that it passed closest. The first of `things` is the target."""
    gaps = np.array([np.linalg.norm(path - _track(thing, scene, time), axis=1) - thing.radius for thing in things])
    started = np.array(
        [np.linalg.norm(path[0] - _track(thing, scene, time), axis=1) - thing.radius for thing in things]
    )
    gaps[gaps > started - APPROACHED] = np.inf
    for row in gaps[1:]:
        for moment in np.flatnonzero(row <= ENDED_AT):
            if np.linalg.norm(reference.position[:, :2] - path[moment], axis=1).min() <= ON_THE_WAY:
                row[moment] = np.inf
    for distances, limit in ((gaps[:, -1], -np.inf if goes_on else ENDED_AT), (gaps.min(axis=1), PASSED_BY)):
        if distances.min() <= limit:
            return things[int(distances.argmin())]
    return None


def _track(thing: SceneObject, scene: Scene, time: Floats) -> Floats:
    """Where it is at those times, (N, 2)."""
    for mover in scene.movers:
        if scene.objects[mover.object] is thing:
            return np.column_stack([np.interp(time, mover.track[:, 0], mover.track[:, axis]) for axis in (1, 2)])
    return np.tile(thing.position[:2], (len(time), 1))
