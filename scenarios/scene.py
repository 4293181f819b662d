"""A scene as plain data. The same parts feed physics, camera and export, so what is seen is what is hit.

World frame: right-handed, z up, metres. The floor's top is z = 0.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.core.frames import Floats

Parts = NDArray[Any]
"""A one-dimensional array of `PART` records. Asked about several times at once, movers give a row for each."""
Times = float | Floats
"""One time, or an array (T,) of them. Posing for many costs little more than for one."""


class Shape(IntEnum):
    """How to read a part's `half_size`. Round shapes lie along their local z axis."""

    BOX = 0  # half extents
    CYLINDER = 1  # radius, radius, half height
    CAPSULE = 2  # radius, radius, half the distance between the centres of the caps
    SPHERE = 3  # radius three times


class Pattern(IntEnum):
    """A procedural surface texture that modulates a part's colour."""

    PLAIN = 0
    CONCRETE = 1
    CARDBOARD = 2  # with tape and a label
    WOOD = 3  # slats
    METAL = 4  # glossy paint
    CORRUGATED = 5  # vertical ribs: wall cladding
    SHUTTER = 6  # horizontal ribs: roller doors
    HAZARD = 7  # diagonal black stripes
    FABRIC = 8
    LAMP = 9  # emits its colour, unshaded
    # These are plain, but for a `Material` that the scene gives them.
    FLOOR = 10
    MASONRY = 11  # the foot of a wall
    CLADDING = 12  # the rest of it
    ROOF = 13
    CARTONS = 14  # a pile of them
    WRAPPED = 15  # in stretch film
    SACKS = 16
    PALLET = 17
    GRATING = 18
    WORN = 19  # dirty, chipped paint
    OUTLINE = 255  # neither drawn nor hit: it stands for the triangles of a mesh, in plans and maps


PART = np.dtype(
    [
        ("shape", np.uint8),
        ("pattern", np.uint8),
        ("solid", np.bool_),  # False only for paint: markings at most 5 mm proud of a solid part
        ("object", np.int32),  # index into Scene.objects
        ("position", np.float64, 3),
        ("quaternion", np.float64, 4),  # xyzw, local to world
        ("half_size", np.float64, 3),
        ("color", np.float32, 3),  # sRGB, 0 to 1
    ]
)


def place(parts: Parts, origin: ArrayLike, yaw: ArrayLike) -> Parts:
    """A copy turned about z and then moved, by one pose or by one for each part."""
    placed = _copies(parts)
    position, quaternion = placed["position"], placed["quaternion"]
    cos, sin = np.cos(yaw), np.sin(yaw)
    x, y, _ = _components(parts["position"])
    position[..., 0], position[..., 1] = cos * x - sin * y, sin * x + cos * y
    position += origin
    cos, sin = np.cos(np.divide(yaw, 2)), np.sin(np.divide(yaw, 2))
    x, y, z, w = _components(parts["quaternion"])
    quaternion[..., 0], quaternion[..., 1] = cos * x - sin * y, cos * y + sin * x
    quaternion[..., 2], quaternion[..., 3] = cos * z + sin * w, cos * w - sin * z
    return placed


def _copies(parts: Parts, shape: tuple[int, ...] = ()) -> Parts:
    """An array of this shape of copies. They are made as bytes: numpy copies records field by field, slowly."""
    copies = np.empty((*shape, *parts.shape), parts.dtype)
    record = np.dtype((np.void, parts.itemsize))
    copies.view(record)[...] = parts.view(record)
    return copies


def _components(vectors: Floats) -> list[Floats]:
    return [vectors[..., axis] for axis in range(vectors.shape[-1])]


@dataclass(frozen=True)
class SceneObject:
    """A named group of parts."""

    name: str  # unique in the scene and fit for a sentence, such as "blue drum 2"
    kind: str  # "floor", "wall", "rack", "drum", "worker" ...
    position: tuple[float, float, float]  # the centre of its base, at time 0
    yaw: float
    radius: float  # of the circle that holds it, seen from above
    height: float  # of its top above its base
    traits: Mapping[str, str] = field(default_factory=dict)  # what words can say of it, such as {"color": "blue"}


@dataclass(frozen=True, eq=False)
class Mover:
    """An object that follows a timetable. It stands still before the first row and after the last."""

    object: int
    parts: Parts  # in its own frame: x forward, z up, origin on the floor
    track: Floats  # (N, 4): time, x, y, unwrapped yaw

    def pose_at(self, time: float) -> tuple[float, float, float]:
        """x, y and yaw."""
        x, y, yaw = (float(np.interp(time, self.track[:, 0], column)) for column in self.track.T[1:])
        return x, y, yaw

    def parts_at(self, time: Times) -> Parts:
        """Its parts in the world frame; always the same shapes in the same order."""
        origin = np.zeros((*np.shape(time), 1, 3))
        x, y, yaw = (np.interp(time, self.track[:, 0], column) for column in self.track.T[1:])
        origin[..., 0, 0], origin[..., 0, 1] = x, y
        return place(self.posed(time), origin, np.asarray(yaw)[..., None])

    def posed(self, time: Times) -> Parts:
        """Its parts in its own frame."""
        return _copies(self.parts, np.shape(time))


STRIDE = 1.35  # metres for two steps
FULL_SWING_SPEED = 0.8  # m/s
EASING = 0.25  # seconds either side over which speed is averaged, so that limbs settle rather than snap


@dataclass(frozen=True, eq=False)
class Walker(Mover):
    """A person, whose limbs swing with the distance walked.

    A part hangs from an upper joint (hip or shoulder) and a lower one (knee or elbow). Both lie on the plane
    x = 0 and turn about y; a positive angle takes a hanging limb forward. With phase p = 2 pi distance / STRIDE:
    upper = sign * swing * sin p, and lower = rest + bend * max(0, sign * cos p), so a knee folds as its leg
    comes forward. Swing and bend fade with speed.
    """

    joints: Floats  # (parts, 6): sign, upper joint's height, swing, lower joint's height, rest, bend

    @cached_property
    def _walked(self) -> Floats:
        return np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(self.track[:, 1:3], axis=0), axis=1))]

    def posed(self, time: Times) -> Parts:
        walked = np.interp(np.array([time - EASING, time, time + EASING]), self.track[:, 0], self._walked)
        before, now, after = walked[..., None]
        vigour = np.minimum(1.0, (after - before) / (2 * EASING * FULL_SWING_SPEED))
        phase = 2 * np.pi * now / STRIDE
        sign, upper_z, swing, lower_z, rest, bend = self.joints.T
        upper = sign * swing * (vigour * np.sin(phase))
        both = upper + rest + bend * np.maximum(0.0, sign * (vigour * np.cos(phase)))
        parts = super().posed(time)
        position, quaternion = parts["position"], parts["quaternion"]
        x, _, z = self.parts["position"].T
        # As x + iz, a forward swing is a multiplication by exp(i angle).
        swung = 1j * (upper_z + (lower_z - upper_z) * np.exp(1j * upper))
        swung += (x + 1j * (z - lower_z)) * np.exp(1j * both)
        lifted = swung.imag.min(axis=-1, keepdims=True) - z.min()  # the lower foot stays on the floor
        position[..., 0], position[..., 2] = swung.real, swung.imag - lifted
        cos, sin = np.cos(both / 2), -np.sin(both / 2)
        x, y, z, w = self.parts["quaternion"].T
        quaternion[..., 0], quaternion[..., 1] = cos * x + sin * z, cos * y + sin * w
        quaternion[..., 2], quaternion[..., 3] = cos * z - sin * x, cos * w - sin * y
        return parts


@dataclass(frozen=True, eq=False)
class Texture:
    """An image on a surface. Share one object among its users: it is filtered once, and stored once."""

    image: NDArray[np.uint8]  # (height, width, 3), sRGB, top row first


@dataclass(frozen=True)
class Material:
    """A texture that repeats over a part in place of its pattern. It multiplies the part's colour.

    Four copies meet at the middle of each face, and stand upright on the sides.
    """

    texture: Texture
    metres: float  # the side of the square that one copy covers


@dataclass(frozen=True)
class Decal:
    """A flat picture, such as a label or a sign's face. It is seen from its front only, and is never hit.

    It faces along the x axis of `quaternion`, with z up the picture. Lay it 1 to 5 mm proud of a solid part.
    """

    object: int  # index into Scene.objects
    position: tuple[float, float, float]  # of its centre
    quaternion: tuple[float, float, float, float]  # xyzw, local to world
    size: tuple[float, float]  # width and height
    texture: Texture
    text: str = ""  # what a person or a decoder reads on it


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one object and one material, in the world frame. They are drawn and hit from both sides.

    Placing, planning and maps read parts alone, so cover a solid mesh with boxes of the pattern `OUTLINE`.
    """

    object: int  # index into Scene.objects
    vertices: NDArray[np.float32]  # (V, 3)
    faces: NDArray[np.uint32]  # (F, 3), into vertices
    colors: NDArray[np.uint8]  # (F, 3), sRGB; they multiply the texture
    uv: NDArray[np.float32] | None = None  # (V, 2), with v up the texture, which repeats
    texture: Texture | None = None
    solid: bool = True  # False only for what lies flat on the floor


class Pool(NamedTuple):
    """A patch of the hall that is lit more or less than the rest, at every height."""

    x: float
    y: float
    radius: float  # at which its effect has fallen to 1/e
    gain: float  # added at its centre to a brightness of 1; negative for a dark corner


@dataclass(frozen=True)
class Light:
    """One key light and an ambient fill, as multipliers of a surface's colour."""

    direction: tuple[float, float, float] = (0.3, 0.2, 0.933)  # unit vector towards the light
    color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    key: float = 0.5
    ambient: float = 0.55
    pools: tuple[Pool, ...] = ()  # with none, the light varies gently in a fixed pattern


@dataclass(frozen=True, eq=False)
class Scene:
    """Everything in the hall but the vehicle. The floor, walls and ceiling are parts like any other."""

    objects: tuple[SceneObject, ...]
    parts: Parts  # those that never move
    size: tuple[float, float, float]  # of the hall's inside, z from 0; x and y centred on the origin, but for a site
    movers: tuple[Mover, ...] = ()
    light: Light = Light()
    materials: Mapping[Pattern, Material] = field(default_factory=dict)
    decals: tuple[Decal, ...] = ()
    meshes: tuple[Mesh, ...] = ()

    @property
    def textured(self) -> bool:
        """Whether it has more than parts and their patterns."""
        return bool(self.materials or self.decals or self.meshes)

    @cached_property
    def true_parts(self) -> Parts:
        """The fixed parts that are drawn and hit: all but the outlines of meshes."""
        return self.parts[self.parts["pattern"] != Pattern.OUTLINE] if self.meshes else self.parts

    def moving_parts(self, time: Times) -> Parts:
        """The movers' parts in the world frame, in the order of `movers`."""
        none = np.empty((*np.shape(time), 0), PART)
        return np.concatenate([none, *(mover.parts_at(time) for mover in self.movers)], axis=-1, dtype=PART)
