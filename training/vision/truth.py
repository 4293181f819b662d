"""What a picture really shows, from the simulator. It is a training target, and never an input in flight."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from flyproof.agents.vision.crops import rays_through
from flyproof.agents.vocabulary import COLORS, KINDS, PRINT, TRAITS
from flyproof.core.frames import Floats, level, rotation_matrix
from flyproof.envs.backend import Frame, camera_pose
from flyproof.envs.camera import Renderer
from flyproof.envs.observation import OPTICAL_AXES
from flyproof.scenarios.scene import Decal, Scene, SceneObject
from flyproof.scenarios.sensors import Intrinsics
from flyproof.scenarios.vehicle import Vehicle

RANGE = 15.0  # m beyond which nothing has to be found
LEAST_AREA = 10 / 256**2  # of the picture, that a thing must cover
LEAST_SIGN = 5 / 256  # of the picture, across a sign's narrower side
_ALIASES = {"dock": "pad"}
_SIGNED = ("loading_door", "sign", "rack")
_CORNERS = np.array([(0, -1, -1), (0, -1, 1), (0, 1, -1), (0, 1, 1)]) / 2


class View(NamedTuple):
    """One picture, and the camera that took it."""

    frame: Frame
    lens: Intrinsics
    position: Floats  # (3,), in the world
    rotation: Floats  # (3, 3), from the optical frame to the world
    time: float


class Shown(NamedTuple):
    """The things in a picture, a row each."""

    sights: NDArray[np.intp]  # into `Sights`: the scene's objects, and then its signs
    boxes: Floats  # (N, 4), round what shows of each
    tops: Floats  # (N, 3): the middle of each one's top, in the world
    facing: Floats  # (N, 3), in the world, on the camera's side; zero for a thing with no front


class Sights:
    """A scene's nameable things, and a camera to see them with."""

    def __init__(self, scene: Scene, vehicle: Vehicle, antialias: bool | None = None) -> None:
        self.scene, self._vehicle, self._renderer = scene, vehicle, Renderer(scene, antialias)
        signs = [(decal, kind) for decal in scene.decals if (kind := _sign_kind(decal, scene))]
        self.first_sign = len(scene.objects)
        rows = [_classes(thing) for thing in scene.objects]
        rows += [(KINDS.index(kind), *[0] * len(TRAITS), PRINT.index(decal.text.lstrip("0"))) for decal, kind in signs]
        self.classes = np.array(rows, dtype=np.uint8)  # kind, each trait's colour, and print
        sizes = [(thing.radius, thing.height) for thing in scene.objects]
        self.sizes = np.array(sizes + [(decal.size[0] / 2, decal.size[1]) for decal, _ in signs])  # radius, height
        lanes = self.classes[: self.first_sign, 0] == KINDS.index("lane")
        self.paint = np.append(self.classes[: self.first_sign, 1] * lanes, 0)  # by id: the colour of a lane, or 0
        self._named = (self.classes[: self.first_sign, 0] > 0) & ~lanes
        self._loose = np.array([one.radius < 2.5 and one.kind not in _SIGNED for one in scene.objects]) & ~lanes
        self._tops = np.array([np.add(thing.position, (0, 0, thing.height)) for thing in scene.objects])
        opens = np.array([thing.kind in ("hoop", "gate") for thing in scene.objects])
        self._fronts = np.array([(math.cos(one.yaw), math.sin(one.yaw), 0.0) for one in scene.objects]) * opens[:, None]
        self._signs = np.reshape([decal.position for decal, _ in signs], (-1, 3))
        self._axes = Rotation.from_quat(np.reshape([decal.quaternion for decal, _ in signs], (-1, 4))).as_matrix()
        spans = np.reshape([(0, *decal.size) for decal, _ in signs], (-1, 1, 3))
        self._corners = self._signs[:, None] + (_CORNERS * spans) @ self._axes.transpose(0, 2, 1)

    def view(self, state: Floats, time: float, size: int, fov_deg: float) -> View:
        """From a vehicle at x, y, z and yaw, with its camera at a tilt."""
        pose = camera_pose(self._vehicle, state[:3], level(state[3]), state[4])
        frame = self._renderer.render(pose, size, size, fov_deg, time)
        rotation = rotation_matrix(pose.quaternion) @ OPTICAL_AXES
        return View(frame, Intrinsics.of(fov_deg, size, size), pose.position, rotation, time)

    def clearance(self, points: Floats, time: float) -> float:
        """From the nearest of these (N, 3) to anything solid."""
        return self._renderer.nearest(points, time)[0]

    def tops_at(self, time: float) -> Floats:
        """Of every object."""
        for mover in self.scene.movers:
            self._tops[mover.object, :2] = mover.pose_at(time)[:2]
        return self._tops

    def shown(self, view: View, others: bool = False) -> Shown:
        """With `others`, also the loose objects that no instruction can name."""
        ids, tops = view.frame.ids, self.tops_at(view.time)
        assert ids is not None
        area = np.bincount(ids.ravel() + 1, minlength=self.first_sign + 1)[1:]
        wanted = self._named | (others & self._loose)
        wanted &= (area >= LEAST_AREA * ids.size) & (np.linalg.norm((tops - view.position)[:, :2], axis=1) < RANGE)
        index, spans = np.flatnonzero(wanted), ndimage.find_objects(ids + 1)
        boxes = [(across.start, down.start, across.stop, down.stop) for down, across in map(spans.__getitem__, index)]
        facing = self._fronts[index] * np.sign(((view.position - tops[index]) * self._fronts[index]).sum(1))[:, None]
        objects = Shown(index, np.reshape(boxes, (-1, 4)).astype(float), tops[index], facing)
        return Shown._make(map(np.concatenate, zip(objects, self._signs_in(view), strict=True)))

    def _signs_in(self, view: View) -> Shown:
        lens, offsets = view.lens, self._signs - view.position
        corners = (self._corners - view.position) @ view.rotation
        faces = -(offsets * self._axes[:, :, 0]).sum(1) > 0.2 * np.linalg.norm(offsets, axis=1)
        index = np.flatnonzero(faces & (corners[..., 2].min(1, initial=math.inf) > 0.1))
        pixels = corners[index, :, :2] / corners[index, :, 2:] * lens.fx + lens.width / 2
        low, high = pixels.min(1, initial=math.inf), pixels.max(1, initial=-math.inf)
        middle = (low + high) / 2
        large = ((high - low).min(1) > LEAST_SIGN * lens.width) & (np.abs(middle / lens.width - 0.5) < 0.49).all(1)
        index, low, high, middle = index[large], low[large], high[large], middle[large]
        column, row = middle.astype(int).T
        points = (rays_through(middle, lens) * view.frame.depth[row, column, None].clip(max=99)) @ view.rotation.T
        clear = np.abs(((points - offsets[index]) * self._axes[index, :, 0]).sum(1)) < 0.15
        index, boxes = index[clear], np.hstack([low, high])[clear].clip(0, lens.width)
        tops = self._signs[index] + self.sizes[self.first_sign + index, 1:] * (0, 0, 0.5)
        return Shown(self.first_sign + index, boxes, tops, self._axes[index, :, 0])


def _classes(thing: SceneObject) -> tuple[int, ...]:
    """A door is known by its sign, and a pillar with no colour holds up the roof."""
    kind = _ALIASES.get(thing.kind, thing.kind)
    if kind not in KINDS or kind == "loading_door" or (kind == "pillar" and "color" not in thing.traits):
        return (0,) * (len(TRAITS) + 2)
    words = (thing.traits.get(trait, "").split() for trait in TRAITS)
    colors = (next((COLORS.index(word) for word in each if word in COLORS), 0) for each in words)
    return KINDS.index(kind), *colors, PRINT.index(thing.traits.get("tag", ""))


def _sign_kind(decal: Decal, scene: Scene) -> str:
    owner, text = scene.objects[decal.object].kind, decal.text.lstrip("0")
    if not text or text not in PRINT or owner not in _SIGNED:
        return ""
    return owner if owner == "loading_door" else "bay_sign" if text.isdigit() else "aisle_sign"
