"""circumstances.json: what an episode asked of the policy, measured from its scene and its reference flight.

The worker writes it with the episode's other files, since reading a scene back costs ten times as much.
"""

import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.storage import Document
from flyproof.runners.explain.mistakes import Mistake, mistake_of, object_named
from flyproof.runners.records import EpisodeRecord, EpisodeResult, Setup
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.geometry import bounds
from flyproof.scenarios.scene import Scene, SceneObject, place
from flyproof.scenarios.task import Task
from flyproof.scenarios.world import PROPS
from flyproof.scenarios.world.clutter import LOOSE_WEIGHTS

CIRCUMSTANCES = "circumstances.json"
BESIDE = 3.0  # m from the reference flight, within which a loose object counts as clutter
WIDEST_AISLE = 6.0  # m; racks that are further apart have open floor between them
LEAST_RANGE = 0.5  # m; anything nearer has no bearing to speak of
_PATH_POINTS = 100


class Circumstances(Document):
    """A number is None where the episode has no such thing."""

    colors: tuple[str, ...] = ()  # of the objects that the task names
    kinds: tuple[str, ...] = ()
    # To the first of them, or with none to where the reference flight gets furthest from the start.
    range: float | None = None  # m, level
    bearing_deg: float | None = None  # from the start's heading, positive to the left
    light: float | None = None  # key light and fill together, times the disturbance; about 1.1 in the standard hall
    target_light: float | None = None  # the same at that place, where the hall is lit unevenly
    clutter: int | None = None  # loose objects beside the reference flight
    traffic: int | None = None  # people and vehicles that move
    aisle_width: float | None = None  # m; the narrowest that the reference flight enters
    mistake: Mistake | None = None  # of a flight that failed among look-alikes


def measure_circumstances(
    result: EpisodeResult, setup: Setup, task: Task, scene: Scene, flight: Flight, reference: Flight
) -> Circumstances:
    """Only `mistake` depends on what was flown."""
    named = [thing for stage in task.stages if (thing := object_named(scene, stage.name))]
    named += [] if setup.target is None else [scene.objects[setup.target]]
    start, path = np.array(setup.start[:2]), reference.position[:: 1 + len(reference.time) // _PATH_POINTS, :2]
    furthest = path[np.linalg.norm(path - start, axis=1).argmax()]
    places = (np.array(thing.position[:2]) for thing in named if thing.kind != "lane")
    goal = next(
        (each for each in places if math.dist(each, setup.start[:2]) >= LEAST_RANGE), furthest
    )  # not its own dock
    way = complex(*(goal - start)) * np.exp(-1j * setup.start[3])
    lamps = scene.light
    light = (lamps.key + lamps.ambient) * setup.disturbance.light
    pooled = 1 + sum(pool.gain * math.exp(-((math.dist(pool[:2], goal) / pool.radius) ** 2)) for pool in lamps.pools)
    placed = [*named, *filter(None, (object_named(scene, stage.name) for stage in task.look_alikes))]
    return Circumstances(
        colors=tuple(sorted({thing.traits["color"] for thing in named if "color" in thing.traits})),
        kinds=tuple(sorted({thing.kind for thing in named})),
        range=round(abs(way), 3) if abs(way) >= LEAST_RANGE else None,
        bearing_deg=round(math.degrees(np.angle(way)), 2) if abs(way) >= LEAST_RANGE else None,
        light=round(light, 4),
        target_light=round(light * max(pooled, 0), 4) if lamps.pools else None,
        clutter=_clutter(scene, path, placed),
        traffic=len(scene.movers),
        aisle_width=aisle_width(scene, path),
        mistake=mistake_of(result, task, scene, flight, reference),
    )


def read_circumstances(record: EpisodeRecord) -> Circumstances:
    """From its file, or else from the rest of the record, as for a run of release 0.2. Nothing is written."""
    with suppress(InputError):
        return Circumstances.read(record.path / CIRCUMSTANCES)
    return measure_circumstances(
        record.result, record.setup, record.task, record.scene, record.flight, record.reference
    )


def _clutter(scene: Scene, path: Floats, placed: Iterable[SceneObject]) -> int:
    left_out = {thing.name for thing in placed} | {scene.objects[mover.object].name for mover in scene.movers}
    return sum(
        bool(np.linalg.norm(path - thing.position[:2], axis=1).min() - thing.radius <= BESIDE)
        for thing in scene.objects
        if (thing.kind in LOOSE_WEIGHTS or thing.kind in PROPS) and thing.name not in left_out
    )


def aisle_width(scene: Scene, path: Floats) -> float | None:
    """The least distance between the faces of two racks that have a point of `path` (N, 2) between them."""
    offsets = []  # from each point to a rack's face, as x + iy; NaN where the point is not alongside that rack
    for index, rack in enumerate(scene.objects):
        local = (path @ [1, 1j] - complex(*rack.position[:2])) * np.exp(-1j * rack.yaw)
        if not rack.kind.endswith("rack") or np.abs(local).min() > rack.radius + WIDEST_AISLE:
            continue
        parts = scene.parts[scene.parts["object"] == index]
        if not len(parts):
            continue
        low, high = bounds(place(place(parts, -np.array(rack.position), 0.0), np.zeros(3), -rack.yaw))
        low, high, points = low.min(axis=0)[:2], high.max(axis=0)[:2], np.column_stack([local.real, local.imag])
        gaps, along = points.clip(low, high) - points, (high - low).argmax()
        offsets.append(np.where(gaps[:, along] == 0, gaps @ [1, 1j] * np.exp(1j * rack.yaw), np.nan))
    if not offsets:
        return None
    one, other = np.array(offsets)[:, None], np.array(offsets)[None]
    widths = np.abs(one - other)[(one * other.conj()).real < 0]
    return round(float(widths.min()), 2) if len(widths) and widths.min() <= WIDEST_AISLE else None
