"""Perfect recognition of what one image shows. This is the only part of `sighted` that holds the scene."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from flyproof.agents.piloting.drone import Drone, along, towards, unit
from flyproof.agents.piloting.occupancy import Mask
from flyproof.agents.piloting.senses import Inscription, Sighting
from flyproof.core.errors import InputError
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.sensors import FORWARD

LARGEST = 4.0  # m of radius; a glimpse of anything larger, such as a rack, tells its kind but not where it ends
LEAST_ANGLE = 12 / 320  # rad across a sign's narrower side, to read it: 12 pixels of a 640 px image 90 degrees wide
PRINTED = ("name", "tag")  # traits that no look at the object tells, only the sign that it bears
BIB_DIGIT, BIB_HEIGHT = 0.26, (1.05, 1.4)  # m: its size, and where it is worn, on the chest and the back
ON_PLANE = 0.06  # m from a sign's plane, within which a pixel shows the sign and not something before it


class View(NamedTuple):
    """What was recognised in one image. Its keys tell one thing from another, and nothing else."""

    owners: NDArray[np.int32]  # (H, W): the key of each pixel's object
    kinds: dict[int, str]  # of every object in the image
    sightings: dict[int, Sighting]
    inscriptions: dict[int, Inscription]


class Eyes:
    """Everything is placed relative to the camera, so it errs as odometry does."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._movers = {mover.object: (index, mover) for index, mover in enumerate(scene.movers)}
        self._decals = decals = [decal for decal in scene.decals if decal.text]
        self._positions = np.reshape([decal.position for decal in decals], (-1, 3))
        self._sizes = np.reshape([decal.size for decal in decals], (-1, 2))
        self._owners = np.array([decal.object for decal in decals], dtype=int)
        quaternions = np.reshape([decal.quaternion for decal in decals], (-1, 4))
        self._axes = Rotation.from_quat(quaternions).as_matrix()  # columns: out, along and up

    def recognise(self, drone: Drone) -> View:
        truth, odometry = drone.observation.truth, drone.observation.odometry
        if truth is None or FORWARD not in truth.ids:
            raise InputError("`sighted` needs each pixel's object, which this simulator does not give.")
        owners, yaw = truth.ids[FORWARD], odometry.yaw - truth.pose.yaw
        camera, turn = truth.cameras[FORWARD].position, towards(yaw)
        shown = np.flatnonzero(np.bincount(owners.ravel() + 1)[1:])
        kinds = {key: self._scene.objects[key].kind for key in shown.tolist()}
        inscriptions, sightings = self._read(drone, owners, camera, yaw), {}
        legible = {(self._owners[key], one.text) for key, one in inscriptions.items()}
        for key in kinds:
            one = self._scene.objects[key]
            if one.radius > LARGEST:
                continue
            x, y, heading = *one.position[:2], one.yaw
            if key in self._movers:
                index, mover = self._movers[key]
                x, y, heading = mover.pose_at(drone.time - (truth.delays[index] if truth.delays else 0.0))
            at = drone.eye + (complex(x, y) - complex(*camera[:2])) * turn
            top = one.position[2] + one.height
            if key in self._movers and _shows_bib(drone, owners == key, at, heading + yaw):
                legible.add((key, one.traits.get("tag", "")))
            traits = {name: text for name, text in one.traits.items() if name not in PRINTED or (key, text) in legible}
            sightings[key] = Sighting(one.kind, at, one.radius, top, drone.time, heading + yaw, traits=traits)
        return View(owners, kinds, sightings, inscriptions)

    def _read(
        self, drone: Drone, owners: NDArray[np.int32], camera: NDArray[np.float64], yaw: float
    ) -> dict[int, Inscription]:
        """Those that are large enough, and at whose middle the image shows them."""
        offsets = self._positions - camera
        distances = np.linalg.norm(offsets, axis=1)
        seen = np.einsum("ni,nij->nj", offsets, self._axes) / distances[:, None]
        narrower = (self._sizes * np.sqrt((1 - seen[:, 1:] ** 2).clip(min=0))).min(axis=1)
        keys = np.flatnonzero((seen[:, 0] < 0) & (narrower > LEAST_ANGLE * distances))
        turn, lens = Rotation.from_euler("z", yaw).as_matrix(), drone.intrinsics
        offsets, normals = offsets[keys] @ turn.T, self._axes[keys, :, 0] @ turn.T
        optical, read = offsets @ drone.observation.odometry.camera_rotation, {}
        for key, offset, normal, (right, down, ahead) in zip(keys.tolist(), offsets, normals, optical, strict=True):
            if ahead < 0.05:
                continue
            row, column = round(lens.cy + lens.fy * down / ahead), round(lens.cx + lens.fx * right / ahead)
            if not (0 <= row < lens.height and 0 <= column < lens.width and owners[row, column] == self._owners[key]):
                continue
            center = drone.camera + offset
            if abs((drone.points()[row, column] - center) @ normal) < ON_PLANE:
                text, kind = self._decals[key].text, self._scene.objects[self._owners[key]].kind
                read[key] = Inscription(text, kind, complex(*center[:2]), center[2] - drone.floor, complex(*normal[:2]))
        return read


def _shows_bib(drone: Drone, own: Mask, at: complex, yaw: float) -> bool:
    """Whether a person's number is large enough, and the middle of it shows."""
    body, sight = drone.cloud().where(own), at - drone.eye
    middle = np.abs(((body.at - at) * towards(-yaw)).imag) < 0.1
    large = BIB_DIGIT * abs(along(unit(sight), towards(yaw))) > LEAST_ANGLE * abs(sight)
    return large and bool((middle & (body.height > BIB_HEIGHT[0]) & (body.height < BIB_HEIGHT[1])).any())
