"""What the benchmark times, and how it does so on a machine that may be doing other things."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import product
from statistics import median

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats
from flyproof.envs.backend import CameraPose
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.scene import Scene, SceneObject
from flyproof.scenarios.world import build_warehouse

SEED = 0
CLEARANCE = 1.0  # m from a camera to any part: a blocked view would be quick to draw
JOSTLE = 0.5  # m that a copy in the crowded hall is moved, at most, along x and along y
_SHELL = ("floor", "ceiling", "wall")


def warehouse(plan: str | None = None) -> Scene:
    """The hall of `motion-1000`, or a textured warehouse with this floor plan; with racks and clutter."""
    rng = np.random.default_rng(SEED)
    builder = build_warehouse(rng, plan, "val") if plan else build_warehouse(rng)
    builder.scatter_clutter(rng)
    return builder.build()


def poses(scene: Scene, count: int) -> list[CameraPose]:
    """Round the middle of the floor at flying height, facing evenly all round, level or looking a little down."""
    rng = np.random.default_rng(SEED)
    reach = np.minimum(7, np.array(scene.size[:2]) / 2)
    places = rng.uniform((*-reach, 1.2), (*reach, 2.5), (100 * count, 3))
    places[:, :2] += scene.objects[0].position[:2]
    places = places[distances(scene.parts, places) > CLEARANCE][:count]
    angles = np.column_stack([np.arange(count) * math.tau / count, rng.uniform(0, 0.4, count)])
    turns = Rotation.from_euler("ZY", angles).as_quat()
    return [CameraPose(place, turn) for place, turn in zip(places, turns, strict=True)]


def larger(scene: Scene) -> Scene:
    """Ten halls, two by five, with the walls between them taken out so that each can be seen from the others."""
    size, copies = np.array(scene.size), []
    cells = list(product(range(2), range(-2, 3)))
    for (x, y), (index, thing) in product(cells, enumerate(scene.objects)):
        across_x, across_y, _ = np.rint(2 * np.array(thing.position) / size)
        if thing.kind != "wall" or (x + across_x, y + across_y) not in cells:
            copies.append((index, size * (x, y, 0)))
    return _assemble(scene, copies)


def crowded(scene: Scene) -> Scene:
    """The same hall with ten jostled copies of all that stands in it."""
    rng = np.random.default_rng(SEED)
    copies = []
    for index, thing in enumerate(scene.objects):
        copies.append((index, np.zeros(3)))
        if thing.kind not in _SHELL:
            copies += [(index, rng.uniform(-JOSTLE, JOSTLE, 3) * (1, 1, 0)) for _ in range(9)]
    return _assemble(scene, copies)


def _assemble(scene: Scene, copies: Iterable[tuple[int, Floats]]) -> Scene:
    """A scene to draw, not to fly, made of shifted copies of objects."""
    objects: list[SceneObject] = []
    groups = []
    for index, shift in copies:
        parts = scene.parts[scene.parts["object"] == index]
        parts["position"] += shift
        parts["object"] = len(objects)
        objects.append(scene.objects[index])
        groups.append(parts)
    return replace(scene, objects=tuple(objects), parts=np.concatenate(groups))


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def race(contenders: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each one's median CPU seconds. They take turns, so that a busy spell slows them all."""
    times = [{name: cpu_seconds(work) for name, work in contenders.items()} for _ in range(rounds)]
    return {name: median(row[name] for row in times) for name in contenders}
