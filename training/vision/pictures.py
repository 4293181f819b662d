"""Labelled pictures from in and around the reference's flights, through many lenses."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from flyproof.agents.vision.crops import (
    CELL,
    CROP,
    FARTHEST,
    IMAGE_SIZE,
    MASK,
    SIDE,
    Depth,
    bearings,
    crop,
    framed,
    nearest_in_cells,
    rays_through,
    readable,
)
from flyproof.agents.vocabulary import TRAITS
from flyproof.core.frames import Floats
from flyproof.scenarios.episode import Episode, Split
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.scene import Scene
from flyproof.training.shards import write_shard
from flyproof.training.vision.truth import Sights, View

MOST_THINGS = 32  # in a picture
LENSES = (60.0, 115.0)  # degrees across
PLAIN = 0.2  # the share of open floors drawn without their surfaces' patterns, as a simpler renderer would
PICTURE = np.dtype(
    [
        ("image", np.uint8, (IMAGE_SIZE // 2, IMAGE_SIZE // 2, 3)),
        ("lens", np.float32, 2),  # the focal length over half the picture's width, and the tilt
        ("things", np.float32, (MOST_THINGS, 5)),  # box and depth; zeros after the last
        ("log_depth", np.float16, (SIDE, SIDE)),  # the nearest in each cell
        ("paint", np.uint8, (SIDE, SIDE)),  # the colour of a lane in each cell
        ("paint_at", np.float16, (SIDE, SIDE, 2)),  # where in the cell, from its middle
    ]
)
THING = np.dtype(
    [
        ("image", np.uint8, (*CROP[::-1], 3)),
        ("level", np.float32),  # the whole picture's mean brightness
        ("bearings", np.float32, 10),
        ("depths", np.float16, MASK),
        ("mask", np.bool_, MASK),
        ("depth", np.float32),  # the median under the mask
        ("classes", np.uint8, len(TRAITS) + 2),
        ("geometry", np.float32, 8),  # in the optical frame, the top from the box's middle, and facing; radius, height
    ]
)


def things_path(path: Path) -> Path:
    """The shard of crops that goes with one of pictures."""
    return path.with_name(path.name.replace("pictures", "things"))


def write_pictures(scenarios: Sequence[str], frames: int, split: Split, path: Path, number: int) -> None:
    """One scene of each entry of `scenarios`."""
    loaded = {name: load_scenario(name) for name in set(scenarios)}
    pictures, things = [], []
    for seed, name in enumerate(scenarios, number * len(scenarios)):
        rng, episode = np.random.default_rng(seed), make_episode(loaded[name], seed, split)
        sights = Sights(_restyled(episode.scene, rng), episode.vehicle, antialias=rng.random() < 0.6)
        named = {phase.target for phase in episode.phases}
        for time, state in _viewpoints(episode, frames * (2 if episode.scene.textured else 1), rng):
            fov = 90.0 if rng.random() < 0.4 else rng.uniform(*LENSES)
            picture, crops = _label(sights, sights.view(state, time, IMAGE_SIZE, fov), state[4], named, rng)
            pictures.append(picture)
            things += crops
    write_shard(things_path(path), things, THING)
    write_shard(path, pictures, PICTURE)


def _restyled(scene: Scene, rng: np.random.Generator) -> Scene:
    if scene.textured or rng.random() > PLAIN:
        return scene
    parts = scene.parts.copy()
    parts["pattern"] = 0
    return replace(scene, parts=parts)


def _viewpoints(episode: Episode, count: int, rng: np.random.Generator) -> Iterator[tuple[float, Floats]]:
    """More of them early, where things are small, and late, where they fill the picture."""
    flight = episode.reference.rollout(episode.start, 0.0, Progress(), 60.0)
    assert flight.yaw is not None and flight.tilt is not None
    for at in (rng.beta(0.55, 0.75, count) * len(flight.time)).astype(int).clip(max=len(flight.time) - 1):
        state = np.array([*flight.position[at], flight.yaw[at], flight.tilt[at]])
        state[:2] += rng.normal(0, 0.3, 2) * min(1.0, state[2] + 0.2)
        state[2] = max(state[2] * rng.uniform(0.8, 1.3), min(state[2], 0.4))
        state[3] += rng.uniform(-math.pi, math.pi) if rng.random() < 0.15 else rng.normal(0, 0.3)
        state[4] = np.clip(state[4] + rng.normal(0, 0.15), -math.pi / 2, 0.35)
        yield float(flight.time[at]), state


def _label(
    sights: Sights, view: View, tilt: float, named: set[int | None], rng: np.random.Generator
) -> tuple[tuple[Any, ...], list[tuple[Any, ...]]]:
    frame, shown = view.frame, sights.shown(view, others=True)
    assert frame.ids is not None
    image, depth, level = Image.fromarray(frame.rgb), readable(frame.depth), frame.rgb[::4, ::4].mean()
    spans = np.tile(shown.boxes[:, 2:] - shown.boxes[:, :2], 2)
    # As a detector would find them.
    boxes = framed(shown.boxes + rng.normal(size=spans.shape) * (0.05 * spans + 0.7).clip(max=0.2 * spans))
    angles, rays = bearings(boxes, view.lens, tilt), rays_through((boxes[:, :2] + boxes[:, 2:]) / 2, view.lens)
    tops = (shown.tops - view.position) @ view.rotation
    found, crops = np.zeros((MOST_THINGS, 5)), list[tuple[Any, ...]]()
    for row, at in enumerate(np.argsort(np.linalg.norm(tops, axis=1))[:MOST_THINGS].tolist()):
        index, depths = shown.sights[at], nearest_in_cells(depth, boxes[at])
        own = frame.ids == index if index < sights.first_sign else _on_sign(depth, shown.boxes[at])
        mask = nearest_in_cells(np.where(own, depth, np.float32(2 * FARTHEST)), boxes[at]) <= depths + 0.1
        if not mask.any():
            continue
        middle, classes = float(np.median(depths[mask])), sights.classes[index]
        found[row] = (*shown.boxes[at], middle) if classes[0] else 0
        weight = 1.0 if index in named or classes[-1] or classes[2] else 0.7 if middle < 9 else 0.3
        if rng.random() < (0.4 if index >= sights.first_sign else weight if classes[0] else weight / 2):
            geometry = *(tops[at] - rays[at] * middle), *shown.facing[at] @ view.rotation, *sights.sizes[index]
            crops.append((crop(image, boxes[at]), level, angles[at], depths, mask, middle, classes, geometry))
    if rng.random() < 0.5 and (box := _empty_box(shown.boxes, rng)) is not None:
        crops.append((crop(image, box), level, bearings(box[None], view.lens, tilt)[0], 5, 0, 5, 0, 0))
    nearest = depth.reshape(SIDE, CELL, -1).min(1).reshape(SIDE, SIDE, CELL).min(2)
    lens = 2 * view.lens.fx / IMAGE_SIZE, tilt
    return (np.asarray(image.reduce(2)), lens, found, np.log(nearest), *_paint(sights.paint[frame.ids])), crops


def _on_sign(depth: Depth, box: Floats) -> Any:
    left, top, right, bottom = np.rint(box).astype(int)
    own = np.zeros(depth.shape, dtype=bool)
    own[top:bottom, left:right] = np.abs(depth[top:bottom, left:right] - np.median(depth[top:bottom, left:right])) < 0.4
    return own


def _empty_box(taken: Floats, rng: np.random.Generator) -> Floats | None:
    middle, half = rng.uniform(0, IMAGE_SIZE, 2), np.exp(rng.uniform(1.0, 3.6) + rng.normal(0, 0.35, 2))
    box = framed(np.r_[middle - half, middle + half][None])[0]
    shared = (np.minimum(box[2:], taken[:, 2:]) - np.maximum(box[:2], taken[:, :2])).clip(min=0).prod(1)
    return None if (shared > 0.12 * (box[2:] - box[:2]).prod()).any() else box


def _paint(colors: Any) -> tuple[Any, Any]:
    if not colors.any():
        return 0, 0
    cells = colors.reshape(SIDE, CELL, SIDE, CELL).swapaxes(1, 2)
    color = cells.max((2, 3))
    painted, places = cells == color[..., None, None], (np.arange(CELL) + 0.5) / CELL - 0.5
    middle = np.stack([painted.sum(2) @ places, painted.sum(3) @ places], axis=-1) / painted.sum((2, 3))[..., None]
    return color, middle
