"""Fewer shapes for the same scene. Each costs AirSim three calls, and one more whenever it moves."""

import itertools
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats, level
from flyproof.scenarios.geometry import bounds, distances, extents, rotations
from flyproof.scenarios.scene import Parts, Pattern, Scene, SceneObject, Shape, place

UNSPAWNED = ("ceiling",)  # a closed roof would shut out the level's light, and AirSim can add none of its own
BLOCKS = ("rack", "cartons", "pallet_stack", "conveyor")  # no words tell one of these from another by its looks
MARKINGS = 6  # of the hall's own floor paint, the longest lines. What a task paints is of other kinds.
TRIM = 0.06  # m; a part that stands out no further than this from the larger ones is left out
LARGE_TRIM = {"forklift": 0.25, "wall": 0.3, "door": 0.3, "roller_door": 0.3}  # m, likewise
SHOWS = 0.06  # of an object's surface: trim of a colour that has this much is kept
SAME_COLOUR = 0.3  # the most by which a channel differs between a colour and a shade of it
SLENDER = 0.15  # m of radius, up to which one cylinder stands for a capsule
BEAM = 0.8  # of a rack's length

_GRID = np.array([point for point in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(point)])


def fixed_parts(scene: Scene, parts: Parts) -> Parts:
    """What to spawn for these parts of the scene."""
    simple = [parts[:0]]
    for index in np.unique(parts["object"]):
        thing, own = scene.objects[index], parts[parts["object"] == index]
        if thing.kind in BLOCKS:
            simple.append(_as_block(thing, own))
        elif thing.kind == "marking":
            simple.append(own[np.argsort(-own["half_size"].max(axis=1), kind="stable")[:MARKINGS]])
        elif thing.kind not in UNSPAWNED:
            own = _merged_discs(own)
            simple.append(without_capsules(own[kept_parts(thing, own)]))
    return np.concatenate(simple)


def kept_parts(thing: SceneObject, parts: Parts) -> NDArray[np.bool_]:
    """All but its trim. Paint stays, and so does all of an object that bears a number or is to be flown through."""
    keep = ~parts["solid"] | ("tag" in thing.traits) | (thing.kind in ("hoop", "gate"))
    half, outlines = extents(parts), _outlines(parts)
    areas = (half * np.roll(half, 1, axis=1)).sum(axis=1)
    trim = LARGE_TRIM.get(thing.kind, TRIM)
    for index in np.argsort(-half.prod(axis=1), kind="stable"):
        larger = parts[keep & parts["solid"]]
        gaps = distances(larger, outlines[index])
        is_new = (np.abs(larger["color"] - parts["color"][index]).max(axis=1) > SAME_COLOUR).all()
        shows = is_new and areas[index] * np.mean(gaps > 0) > SHOWS * areas[keep].sum()
        keep[index] |= gaps.max() > trim or shows
    return keep


def without_capsules(parts: Parts) -> Parts:
    """A thick one becomes a cylinder and two spheres, since stretching a capsule's mesh would squash its ends."""
    parts = parts.copy()
    is_capsule = parts["shape"] == Shape.CAPSULE
    is_thick = is_capsule & (parts["half_size"][:, 0] > SLENDER)
    balls = np.repeat(parts[is_thick], 2)
    along = rotations(balls["quaternion"])[:, :, 2] * balls["half_size"][:, 2:]
    balls["position"] += along * np.resize([1.0, -1.0], len(balls))[:, None]
    balls["shape"], balls["half_size"][:, 2] = Shape.SPHERE, balls["half_size"][:, 0]
    parts["half_size"][:, 2] += (is_capsule & ~is_thick) * 0.8 * parts["half_size"][:, 0]
    parts["shape"][is_capsule] = Shape.CYLINDER
    return np.concatenate([parts, balls])


def _merged_discs(parts: Parts) -> Parts:
    """A cone is a stack of discs. Neighbours of one colour and nearly one radius become one."""
    merged = parts.copy()
    is_disc = (parts["shape"] == Shape.CYLINDER) & parts["solid"] & ~parts["quaternion"][:, :2].any(axis=1)
    keep, last = np.ones(len(parts), bool), None
    for index in np.flatnonzero(is_disc):
        upper = merged[index]
        if last is not None and _stands_on(upper, lower := merged[last]):
            lower["position"][2] += upper["half_size"][2]
            lower["half_size"][2] += upper["half_size"][2]
            keep[index] = False
        else:
            last = index
    return merged[keep]


def _stands_on(upper: np.void, lower: np.void) -> bool:
    rise = (0, 0, upper["half_size"][2] + lower["half_size"][2])
    is_stacked = np.allclose(upper["position"], lower["position"] + rise, atol=1e-3)
    is_alike = np.allclose(upper["color"], lower["color"]) and 0 <= lower["half_size"][0] - upper["half_size"][0] < TRIM
    return bool(is_stacked and is_alike)


def _outlines(parts: Parts) -> Floats:
    """(N, 26, 3): points spread over each part's surface."""
    shape, half = parts["shape"][:, None, None], parts["half_size"][:, None]
    ball = _GRID / np.linalg.norm(_GRID, axis=1, keepdims=True)
    disc = np.column_stack([_GRID[:, :2] / np.hypot(*_GRID.T[:2]).clip(min=1)[:, None], _GRID[:, 2]])
    capsule = ball * half[..., :1] + _GRID * half * (0, 0, 1)
    local = np.select(
        [shape == Shape.BOX, shape == Shape.CYLINDER, shape == Shape.SPHERE],
        [_GRID * half, disc * half, ball * half],
        capsule,
    )
    return parts["position"][:, None] + np.einsum("nij,npj->npi", rotations(parts["quaternion"]), local)


def _as_block(thing: SceneObject, parts: Parts) -> Parts:
    """One box of its mean colour that holds it all. A rack's beams show as a band round that, at each shelf."""
    local = place(parts, (0, 0, 0), -thing.yaw)
    low, high = bounds(local)
    length = np.ptp([low, high], axis=(0, 1))[:2].max()
    shelves: dict[float, list[int]] = defaultdict(list)
    for index in np.flatnonzero((high - low)[:, :2].max(axis=1) > BEAM * length) if thing.kind == "rack" else ():
        shelves[round(local["position"][index, 2], 1)].append(int(index))
    boxes = np.repeat(parts[:1], 1 + len(shelves))
    boxes["shape"], boxes["pattern"], boxes["solid"], boxes["quaternion"] = Shape.BOX, Pattern.PLAIN, True, level(0.0)
    for box, members in zip(boxes, [list(range(len(parts))), *shelves.values()], strict=True):
        least, most = low[members].min(axis=0), high[members].max(axis=0)
        if len(members) < len(parts):
            least[:2], most[:2] = low.min(axis=0)[:2] - 0.01, high.max(axis=0)[:2] + 0.01
        box["position"], box["half_size"] = (least + most) / 2, (most - least) / 2
        box["color"] = np.average(parts["color"][members], axis=0, weights=extents(parts[members]).prod(axis=1))
    return place(boxes, (0, 0, 0), thing.yaw)
