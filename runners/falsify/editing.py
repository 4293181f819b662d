"""Making a variation's changes to an episode. One that would make the episode unfair is left out."""

import itertools
import math
from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np

from flyproof.core.frames import Floats, Pose, turned, wrap
from flyproof.runners.falsify.subjects import (
    confusable_kinds,
    looks_the_same,
    passers_by,
    reference_path,
    start_may_move,
)
from flyproof.runners.falsify.variation import AddedObject, Shift, Variation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.geometry import distances, first_hits
from flyproof.scenarios.planning.variants import changed
from flyproof.scenarios.scene import Mover, Parts, Scene, SceneObject, place
from flyproof.scenarios.tasks.validity import MARGIN, PERSON_MARGIN
from flyproof.scenarios.world import PROPS
from flyproof.scenarios.world.props import Prop, make_prop

ROOM = 0.5  # m round the hull at a moved start, unless the start had less
APART = 0.1  # m between an added object and any other
TURNS_DEG = (0, 45, -45, 90, -90, 135, -135, 180)  # from the angle drawn, tried in turn for an added object


def edited(episode: Episode, variation: Variation, banned: Collection[str] = ()) -> tuple[Episode, Variation]:
    """The changed episode, and the changes that it really has. No object of a `banned` kind is added."""
    original, shift, delay, added = episode, variation.shift, variation.delay, variation.added
    if episode.reference.declines:  # whether the task can be done may rest on anything in view
        shift = delay = added = None
    staying = [index for index in passers_by(episode) if episode.scene.objects[index].name not in variation.removed]
    late = _delayed(episode, staying, delay) if delay and staying else None
    if late and _keeps_off_movers(late, original) and looks_the_same(original, late, staying):
        episode = late
    else:
        delay = None
    moved = _shifted(episode, shift) if shift and start_may_move(episode) else None
    if moved and _keeps_off_movers(moved, original) and looks_the_same(original, moved):
        episode = moved
    else:
        shift = None
    if added and added.kind not in {*banned, *confusable_kinds(original)}:
        episode, added = _furnished(episode, original, added)
    else:
        added = None
    made = variation.model_copy(update={"shift": shift, "delay": delay, "added": added})
    return _without(episode, variation.removed) if variation.removed else episode, made


def _with_scene(episode: Episode, scene: Scene) -> Episode:
    legs = changed(episode.reference.legs, cache(lambda airspace: airspace.with_scene(scene)))
    return replace(episode, scene=scene, reference=replace(episode.reference, legs=legs))


def _hull(episode: Episode) -> float:
    return math.hypot(episode.vehicle.radius, episode.vehicle.height / 2)


def _delayed(episode: Episode, indices: Collection[int], delay: float) -> Episode:
    objects, movers = list(episode.scene.objects), []
    for mover in episode.scene.movers:
        if mover.object in indices:
            x, y, yaw = mover.pose_at(-delay)
            later = mover.track + np.array([delay, 0.0, 0.0, 0.0])
            mover = replace(mover, track=np.vstack([(0.0, x, y, yaw), later[later[:, 0] > 0]]))
            objects[mover.object] = replace(objects[mover.object], position=(x, y, 0.0), yaw=yaw)
        movers.append(mover)
    return _with_scene(episode, replace(episode.scene, objects=tuple(objects), movers=tuple(movers)))


def _keeps_off_movers(episode: Episode, original: Episode) -> bool:
    """Nobody comes upon the start in its first seconds, before a policy could have seen them and got away."""

    def gap(each: Episode) -> float:
        parts = each.scene.moving_parts(np.arange(0.0, 3.1, 0.5)).ravel()
        return float(distances(parts, [each.start[:3]])[0]) if len(parts) else math.inf

    return gap(episode) >= min(gap(original), _hull(episode) + PERSON_MARGIN)


def moved_start(start: Pose, shift: Shift) -> Pose:
    x, y, z = (start[:3] + turned(np.array([shift.ahead, shift.left, 0.0]), start.yaw)).tolist()
    return Pose(x, y, z, start.yaw + math.radians(shift.turn_deg))


def _shifted(episode: Episode, shift: Shift) -> Episode | None:
    moved, solid = replace(episode, start=moved_start(episode.start, shift)), episode.scene.parts["solid"]
    room = distances(episode.scene.parts[solid], np.linspace(episode.start[:3], moved.start[:3], 16))
    if room.min() < min(room[0], _hull(episode) + ROOM) - 1e-9:
        return None
    return moved


def fixed_target(episode: Episode) -> SceneObject | None:
    """The target, if it keeps still and is one compact thing, as a rack or a painted line is not."""
    if episode.target is None or any(mover.object == episode.target for mover in episode.scene.movers):
        return None
    target = episode.scene.objects[episode.target]
    return target if target.radius < 2.5 else None


def _furnished(episode: Episode, original: Episode, added: AddedObject) -> tuple[Episode, AddedObject | None]:
    prop, path, target = make_prop(added.kind, added.color), reference_path(episode), fixed_target(episode)
    (x, y), radius = (target.position[:2], target.radius) if target else (path[-1, :2].tolist(), _hull(episode))
    reach, facing = radius + added.gap + prop.radius, math.atan2(original.start.y - y, original.start.x - x)
    for turn in TURNS_DEG:
        angle = wrap(math.radians(added.angle_deg + turn))
        spot = x + reach * math.cos(facing + angle), y + reach * math.sin(facing + angle), 0.0
        parts = place(prop.parts, spot, facing)
        if _has_room(episode.scene, prop, spot) and distances(parts, path).min() >= _hull(episode) + MARGIN:
            furnished = _with_scene(episode, _holding(episode.scene, prop, parts, spot, facing))
            if looks_the_same(original, furnished, [len(episode.scene.objects)]):
                return furnished, added._replace(angle_deg=round(math.degrees(angle), 2))
    return episode, None


def _has_room(scene: Scene, prop: Prop, spot: tuple[float, float, float]) -> bool:
    """It stands on the floor, and in nothing's place or way."""
    flat = np.array([thing.kind in ("floor", "marking") for thing in scene.objects])[scene.parts["object"]]
    column = np.array(spot) + np.linspace(0.0, prop.height, 8)[:, None] * (0, 0, 1)
    if not flat.any() or first_hits(scene.parts[flat], np.add(spot, (0, 0, 0.5)), (0.0, 0.0, -1.0))[0][0] > 0.55:
        return False
    if not flat.all() and distances(scene.parts[~flat], column).min() < prop.radius + APART:
        return False
    return all(
        np.linalg.norm(_walked(mover) - spot[:2], axis=1).min()
        >= scene.objects[mover.object].radius + prop.radius + APART
        for mover in scene.movers
    )


def _walked(mover: Mover) -> Floats:
    times = np.union1d(mover.track[:, 0], np.arange(0.0, mover.track[-1, 0], 0.2))
    return np.column_stack([np.interp(times, mover.track[:, 0], mover.track[:, axis]) for axis in (1, 2)])


def _holding(scene: Scene, prop: Prop, parts: Parts, spot: tuple[float, float, float], yaw: float) -> Scene:
    plain, taken = f"{prop.traits['color']} {PROPS[prop.kind].nouns[0]}", {thing.name for thing in scene.objects}
    names = itertools.chain([plain], (f"{plain} {number}" for number in itertools.count(2)))
    thing = SceneObject(
        next(name for name in names if name not in taken), prop.kind, spot, yaw, prop.radius, prop.height, prop.traits
    )
    parts["object"] = len(scene.objects)
    return replace(scene, objects=(*scene.objects, thing), parts=np.concatenate([scene.parts, parts]))


def _without(episode: Episode, names: Collection[str]) -> Episode:
    scene = episode.scene
    stays = np.array([thing.name not in names for thing in scene.objects])
    index = (np.cumsum(stays) - 1).tolist()

    def renumbered(parts: Parts) -> Parts:
        parts = parts[stays[parts["object"]]]
        parts["object"] = np.take(index, parts["object"])
        return parts

    scene = replace(
        scene,
        objects=tuple(itertools.compress(scene.objects, stays)),
        parts=renumbered(scene.parts),
        movers=tuple(
            replace(each, object=index[each.object], parts=renumbered(each.parts))
            for each in scene.movers
            if stays[each.object]
        ),
        decals=tuple(replace(each, object=index[each.object]) for each in scene.decals if stays[each.object]),
        meshes=tuple(replace(each, object=index[each.object]) for each in scene.meshes if stays[each.object]),
    )
    phases = tuple(each._replace(target=None if each.target is None else index[each.target]) for each in episode.phases)
    target = None if episode.target is None else index[episode.target]
    return replace(_with_scene(episode, scene), target=target, phases=phases)
