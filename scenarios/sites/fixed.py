"""A site file, resolved into plain data that needs no file again."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.settings import load_yaml, read_limited
from flyproof.scenarios.geometry import bounds, nearest_parts
from flyproof.scenarios.meshes import carve_mesh
from flyproof.scenarios.scene import PART, Light, Mesh, Parts, Pattern, Scene, SceneObject, Shape, place
from flyproof.scenarios.sites.description import (
    GREY,
    Area,
    Doorway,
    SiteAisle,
    SiteFile,
    Solid,
    StartRegion,
    Target,
    Volume,
)
from flyproof.scenarios.world import Opening, Prop, load_scene, make_prop
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.parts import about, block, box, pack
from flyproof.scenarios.world.props import assemble
from flyproof.scenarios.world.storage import MAX_MESH_BYTES, MAX_UNPACKED

FRAME = 0.3  # m of wall round an opening that counts as the opening, for seeing it
SLAB = 0.5  # m, the floor's thickness
LIGHT = Light(key=0.42, ambient=0.58)
SLIVER = 1e-4  # m; no cut is made this near a face


@dataclass(frozen=True)
class Landmark:
    """A target, measured."""

    index: int  # into the scene's objects
    prop: Prop  # its parts, about its place on the floor
    words: tuple[str, ...]


@dataclass(frozen=True)
class FixedSite:
    """One scene for every episode, with what may be named in it and where flights may start."""

    digest: str  # of its contents, wherever its files are
    scene: Scene = field(compare=False, repr=False)
    floor: Area = field(compare=False)
    targets: Mapping[str, Landmark] = field(compare=False, repr=False)
    starts: tuple[StartRegion, ...] = field(compare=False)
    aisles: Mapping[str, SiteAisle] = field(default_factory=dict, compare=False, repr=False)


def load_site(path: Path) -> FixedSite:
    """Read a site file, and the scene that it names."""
    file = load_yaml(path, SiteFile)
    source = path.parent / (file.scene or "")
    stored = b"" if file.scene is None else read_limited(source, MAX_UNPACKED + MAX_MESH_BYTES)
    try:
        scene = bare_scene(file.floor) if file.floor else load_scene(stored, source.parent)
        floor = _floor_of(scene)
    except InputError as error:
        raise InputError(f"{path}: scene {file.scene}: {error}") from error
    for solid in file.solids:
        scene = _with_solid(scene, solid)
    targets: dict[str, Landmark] = {}
    for name, target in file.targets.items():
        try:
            scene, targets[name] = _with_target(scene, name, target, [each.index for each in targets.values()])
            x, y, _ = scene.objects[-1].position
            if not (floor.x[0] <= x <= floor.x[1] and floor.y[0] <= y <= floor.y[1]):
                raise InputError(f"it is off the floor, which covers {_describe(floor)}")
        except InputError as error:
            raise InputError(f"{path}: targets.{name}: {error}") from error
    for number, start in enumerate(file.starts):
        if any(ours[0] >= its[1] or ours[1] <= its[0] for ours, its in ((start.x, floor.x), (start.y, floor.y))):
            raise InputError(f"{path}: starts[{number}] is off the floor, which covers {_describe(floor)}")
    for name, aisle in file.aisles.items():
        if not all(
            floor.x[0] <= x <= floor.x[1] and floor.y[0] <= y <= floor.y[1] for x, y in (aisle.entry, aisle.end)
        ):
            raise InputError(f"{path}: aisles.{name} is off the floor, which covers {_describe(floor)}")
    parts = scene.parts[np.argsort(scene.parts["object"], kind="stable")]  # the camera culls by runs of one object
    parts.flags.writeable = False  # every episode shares them
    digest = hashlib.sha256(
        file.model_dump_json(exclude={"scene"}, exclude_defaults=True).encode() + stored
    ).hexdigest()
    return FixedSite(digest, replace(scene, parts=parts), floor, targets, file.starts, file.aisles)


def _read_key(value: Any, info: ValidationInfo) -> FixedSite:
    if isinstance(value, FixedSite):
        return value
    if not isinstance(value, str | Path):
        raise ValueError("should be the name of a site file")
    return load_site((info.context or {}).get("folder", Path()) / value)


SiteKey = Annotated[FixedSite, PlainValidator(_read_key), PlainSerializer(lambda site: site.digest)]
"""A key that names a site file beside the YAML being read. It dumps as the digest, and so counts in fingerprints."""


def bare_scene(floor: Area, color: Rgb = GREY) -> Scene:
    """A floor and nothing else."""
    x, y = sum(floor.x) / 2, sum(floor.y) / 2
    length, width = floor.x[1] - floor.x[0], floor.y[1] - floor.y[0]
    slab = pack([block((x, y, -SLAB), (length, width, SLAB), color, Pattern.CONCRETE)])
    ground = SceneObject("floor", "floor", (x, y, -SLAB), 0.0, math.hypot(length, width) / 2, SLAB)
    return Scene((ground,), slab, (length, width, 0.0), light=LIGHT)


def with_object(scene: Scene, name: str, kind: str, parts: Parts) -> Scene:
    """The scene with these parts, which are in the world frame, as one more object."""
    x, y = _middle(parts)
    prop = assemble(kind, place(parts, (-x, -y, 0.0), 0.0))
    return _with(scene, SceneObject(name, kind, (x, y, 0.0), 0.0, prop.radius, prop.height), parts)


def _with(scene: Scene, thing: SceneObject, parts: Parts) -> Scene:
    parts = parts.astype(PART)
    parts["object"] = len(scene.objects)
    size = (*scene.size[:2], max(scene.size[2], thing.height))
    return replace(scene, objects=(*scene.objects, thing), parts=np.concatenate([scene.parts, parts]), size=size)


def _with_solid(scene: Scene, solid: Solid) -> Scene:
    """Solids of one name make one object."""
    low, high = np.array(solid.corners)
    parts = pack([box((low + high) / 2, high - low, solid.color, turn=about(2, math.radians(solid.yaw_deg)))])
    names = [thing.name for thing in scene.objects]
    if solid.name not in names:
        return with_object(scene, solid.name, "building", parts)
    parts["object"] = names.index(solid.name)
    size = (*scene.size[:2], max(scene.size[2], solid.z[1]))
    return replace(scene, parts=np.concatenate([scene.parts, parts]), size=size)


def _with_target(scene: Scene, name: str, target: Target, earlier: list[int]) -> tuple[Scene, Landmark]:
    if any(thing.name == name for thing in scene.objects):
        raise InputError("the site has something else of that name; rename it, and keep the name under `words`")
    if placed := target.prop:
        prop, (x, y), yaw = make_prop(placed.kind, placed.color), placed.at, math.radians(placed.yaw_deg)
        parts = place(prop.parts, (x, y, 0.0), yaw)
    else:
        door = target.opening
        volume = door.surround(FRAME) if door else target.region
        assert volume is not None
        if door:
            _require_open(scene, door)
        floors = [index for index, thing in enumerate(scene.objects) if thing.kind == "floor"]
        spared = np.isin(scene.parts["object"], floors + earlier)
        parts, rest = carve(scene.parts[~spared], *volume.corners)
        if not parts["solid"].any():
            raise InputError(f"there is nothing at {_describe(volume)} but floor, air and targets listed before it")
        meshes = _with_meshes_taken(scene, volume, floors + earlier)
        scene = replace(scene, parts=np.concatenate([scene.parts[spared], rest]), meshes=meshes)
        (x, y), yaw = (door.at, math.radians(door.yaw_deg)) if door else (_middle(parts), 0.0)
        prop = assemble("target", place(place(parts, (-x, -y, 0.0), 0.0), (0.0, 0.0, 0.0), -yaw))
        if door:
            prop = replace(prop, opening=Opening(sum(door.z) / 2, door.width, door.z[1] - door.z[0]))
    thing = SceneObject(name, prop.kind, (x, y, 0.0), yaw, prop.radius, prop.height, prop.traits)
    return _with(scene, thing, parts), Landmark(len(scene.objects), prop, target.words or (name,))


def _with_meshes_taken(scene: Scene, volume: Volume, spared: list[int]) -> tuple[Mesh, ...]:
    """The scene's meshes, with what is inside the volume given to the object that comes next."""
    meshes: list[Mesh] = []
    for mesh in scene.meshes:
        inside, rest = ([], [mesh]) if mesh.object in spared else carve_mesh(mesh, *volume.corners)
        meshes += [*rest, *(replace(each, object=len(scene.objects)) for each in inside)] if inside else [mesh]
    return tuple(meshes)


def _require_open(scene: Scene, door: Doorway) -> None:
    solid = scene.parts[scene.parts["solid"]]
    (gap,), (part,) = nearest_parts(solid, (*door.at, sum(door.z) / 2))
    if gap < min(door.width, door.z[1] - door.z[0]) / 4:
        raise InputError(f"{scene.objects[solid['object'][part]].name!r} blocks the opening")


def _middle(parts: Parts) -> tuple[float, float]:
    low, high = bounds(parts[parts["solid"]])
    x, y, _ = ((low.min(axis=0) + high.max(axis=0)) / 2).tolist()
    return x, y


def _floor_of(scene: Scene) -> Area:
    floors = [index for index, thing in enumerate(scene.objects) if thing.kind == "floor"]
    low, high = bounds(scene.parts[np.isin(scene.parts["object"], floors)])
    if not len(low):
        raise InputError("it has no floor")
    return Area.model_construct(x=(low[:, 0].min(), high[:, 0].max()), y=(low[:, 1].min(), high[:, 1].max()))


def _describe(area: Area) -> str:
    return ", ".join(f"{axis} {span[0]:g} to {span[1]:g}" for axis, span in area if axis in "xyz")


def carve(parts: Parts, low: ArrayLike, high: ArrayLike) -> tuple[Parts, Parts]:
    """What is inside a box along the axes, and the rest. Together they fill just what `parts` did.

    Unturned boxes are cut at its faces. Any other part goes wholly to the side that its centre is on.
    """
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    lows, highs = bounds(parts)
    square = (parts["shape"] == Shape.BOX) & (np.abs(parts["quaternion"][:, :3]) < 1e-9).all(axis=1)
    meets = ((highs > low + SLIVER) & (lows < high - SLIVER)).all(axis=1)
    centred = ((parts["position"] >= low) & (parts["position"] <= high)).all(axis=1)
    cut, whole = square & meets, ~square & centred
    boxes, lows, highs = parts[cut], lows[cut], highs[cut]
    rest = [parts[~cut & ~whole]]
    for axis in range(3):
        for near, far, face, sign in ((lows, highs, low[axis], -1), (highs, lows, high[axis], 1)):
            beyond = sign * (near[:, axis] - face) > SLIVER
            inner = far[beyond]
            inner[:, axis] = face
            rest.append(_between(boxes[beyond], near[beyond], inner))
            near[beyond, axis] = face
    return np.concatenate([parts[whole], _between(boxes, lows, highs)]), np.concatenate(rest)


def _between(boxes: Parts, corner: Floats, opposite: Floats) -> Parts:
    boxes["position"], boxes["half_size"] = (corner + opposite) / 2, np.abs(corner - opposite) / 2
    return boxes
