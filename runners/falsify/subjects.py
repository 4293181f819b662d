"""The objects that an episode's words and checks are about. What is said of them must stay true in a search."""

import math
import re
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats, turned, wrap
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.geometry import Sighting, visible_share
from flyproof.scenarios.meaning import Deed, Description
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.tasks.validity import IMAGE_SIZE, MIN_PIXELS
from flyproof.scenarios.world import PROPS

# Their words name a thing, and say nothing of where it is from the start but for its order in a row.
FREE_START = frozenset(
    {"navigate", "precise", "search", "approach", "follow", "orbit", "land", "traverse", "between", "bypass", "lane"}
    | {"locate", "refer", "crossing", "detour"}
)
SHARE_LOST = 0.1  # of an object's outline, which a change may hide
SLACK = 0.3  # m, for swinging limbs and the camera's mount


def all_words(episode: Episode) -> str:
    return " ".join([episode.instruction, *(change.instruction for change in episode.changes)])


def subjects_of(episode: Episode) -> list[int]:
    """The indices of the targets, the look-alikes, and all else that the task names or the vehicle may stand on."""
    task, targets = episode.task, {episode.target, *(phase.target for phase in episode.phases)}
    names = {each.name for each in (*task.stages, *task.look_alikes)} | {each.name for each in task.added_rules}
    names |= {episode.start_surface, *((task.rules.landing_surface, *task.rules.surfaces) if task.rules else ())}
    kinds = _mentioned_kinds(episode)
    return [
        index
        for index, thing in enumerate(episode.scene.objects)
        if thing.kind != "floor" and (index in targets or thing.name in names or thing.kind in kinds)
    ]


def confusable_kinds(episode: Episode) -> set[str]:
    """One more object of these could make the words fit two things, or fit one where they should fit none."""
    kinds = _mentioned_kinds(episode) | {episode.scene.objects[index].kind for index in subjects_of(episode)}
    alike = {other for kind in kinds & PROPS.keys() for other in PROPS[kind].resembles}
    return kinds | alike | {kind for kind, entry in PROPS.items() if kinds & set(entry.resembles)}


def _deeds(episode: Episode) -> list[Deed]:
    return [*episode.meaning, *(deed for change in episode.changes for deed in change.meaning)]


def _mentioned_kinds(episode: Episode) -> set[str]:
    def within(described: Description | None) -> set[str]:
        return {described.kind} | within(described.anchor) if described else set()

    words = all_words(episode).lower()
    said = {
        kind
        for kind, entry in PROPS.items()
        if re.search(rf"\b({'|'.join(map(re.escape, entry.nouns))})(s|es)?\b", words)
    }
    return said.union(*(within(deed.target) for deed in _deeds(episode)))


def start_may_move(episode: Episode) -> bool:
    """Not where the words depend on it, as "forward", "the nearest", "this aisle" and "your pad" do."""
    if episode.start_surface or episode.changes or not episode.phases:
        return False
    relative = any(deed.here or (deed.target.relation if deed.target else not deed.aisle) for deed in _deeds(episode))
    return not relative and all(phase.task in FREE_START for phase in episode.phases)


def looks_the_same(before: Episode, after: Episode, changed: Collection[int] | None = None) -> bool:
    """From the start, each subject shows about as well as it did, and they stand in the same order from left to right.

    One that was out of the picture must show as well once the vehicle has turned to it. `changed` lists the objects
    that differ from an episode which has passed this test already.
    """
    subjects = subjects_of(before)

    def bearing(episode: Episode, index: int) -> float:
        x, y, _ = episode.scene.objects[index].position
        return math.atan2(y - episode.start.y, x - episode.start.x)

    def order(episode: Episode) -> list[int]:
        return sorted(subjects, key=lambda index: wrap(bearing(episode, index) - before.start.yaw))

    if order(before) != order(after):
        return False
    things = [after.scene.objects[index] for index in changed or ()]
    places, radii = np.reshape([each.position for each in things], (-1, 3)), [each.radius for each in things]
    for index in subjects:
        if changed is not None and (_off_the_line(after, index, places) > radii).all():
            continue
        was, yaw = _sighting(before, index, before.start.yaw), after.start.yaw
        if was.pixels < MIN_PIXELS:
            was, yaw = _sighting(before, index, bearing(before, index)), bearing(after, index)
        if was.pixels >= MIN_PIXELS:
            now = _sighting(after, index, yaw)
            if now.pixels < MIN_PIXELS or now.share < was.share - SHARE_LOST:
                return False
    return True


@lru_cache(maxsize=16)  # each change is held against the same original
def _sighting(episode: Episode, index: int, yaw: float) -> Sighting:
    """By the default camera, as the generator judges it, so that no sensor changes what a search draws."""
    scene, camera = episode.scene, episode.vehicle.with_reference_sensors().camera
    parts = np.concatenate([scene.parts, scene.moving_parts(0.0)]) if scene.movers else scene.parts
    position = np.array(episode.start[:3]) + turned(np.array(camera.position), yaw)
    quaternion = Rotation.from_euler("ZY", [yaw, -episode.start_tilt]).as_quat()
    near = _off_the_line(episode, index, parts["position"]) <= np.linalg.norm(parts["half_size"], axis=1)
    return visible_share(
        parts[near | (parts["object"] == index)], index, position, quaternion, camera.fov_deg, IMAGE_SIZE
    )


def _off_the_line(episode: Episode, index: int, points: Floats) -> Floats:
    """How far each point (N, 3) is from all that lies between the camera and that object, seen from above."""
    thing, start = episode.scene.objects[index], np.array(episode.start[:2])
    line, offsets = thing.position[:2] - start, points[:, :2] - start
    along = np.clip(offsets @ line / max(line @ line, 1e-9), 0, 1)
    return np.linalg.norm(offsets - along[:, None] * line, axis=1) - thing.radius - episode.vehicle.radius - SLACK


def reference_path(episode: Episode) -> Floats:
    """The positions (N, 3) of the reference flight."""
    rules = episode.task.rules
    assert rules is not None
    return episode.reference.rollout(episode.start, 0.0, Progress(), rules.duration or rules.time_limit).position


def passers_by(episode: Episode) -> list[int]:
    """The indices of the workers and forklifts that are no subject."""
    subjects = set(subjects_of(episode))
    return [mover.object for mover in episode.scene.movers if mover.object not in subjects]
