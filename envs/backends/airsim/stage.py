"""A scene inside the running level: spawned shapes, and actors of the level that play some of its objects."""

import itertools
import math
import secrets
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats, level, rotation_matrix
from flyproof.envs.backend import UNLISTED, BackendError, CameraPose
from flyproof.envs.backends.airsim import conventions, wire
from flyproof.envs.backends.airsim.client import Client
from flyproof.envs.backends.airsim.installation import swatch_name, write_swatches
from flyproof.envs.backends.airsim.options import ALOFT, AirSimOptions
from flyproof.envs.backends.airsim.simplify import fixed_parts, kept_parts, without_capsules
from flyproof.envs.backends.level import Level
from flyproof.scenarios.scene import Mover, Parts, Scene, Shape

PREFIX = "flyproof_"  # of every actor that we spawn
SLACK = 0.1  # m by which the drawn camera may trail the vehicle
IN_PLACE = 0.05  # m; an actor of the level this near to where the scene wants it is left alone


class Piece(NamedTuple):
    """One mesh to spawn."""

    mesh: str  # a field of `Meshes`
    pose: wire.Pose
    scale: wire.Vector
    swatch: str
    owner: int  # index into Scene.objects


@dataclass
class SpawnedMover:
    """Its actors are moved only while it could be seen or hit, so they may stand where it was some time ago."""

    mover: Mover
    kept: NDArray[np.bool_]  # of its parts
    actors: list[str]
    shown: Floats  # (N, 3), where each actor stands

    def parts_at(self, time: float) -> Parts:
        return without_capsules(self.mover.parts_at(time)[self.kept])


class Stage:
    """Owns what is put into the level, and takes it out again."""

    def __init__(self, client: Client, options: AirSimOptions) -> None:
        self._client, self._options = client, options
        self.origin = conventions.from_vector(
            options.level.origin if options.level else ALOFT
        )  # from the level's origin
        # Unreal keeps a destroyed actor's name for a while, and numbers a name that another contains.
        token = secrets.token_hex(4)
        self._names = (f"{PREFIX}{token}_{number}x" for number in itertools.count())
        self._assets = client.call("simListAssets")
        self._scratch: tempfile.TemporaryDirectory[str] | None = None  # swatches, if the user named no folder
        self._owners: dict[str, int] = {}  # actor -> index into Scene.objects
        self._poses: dict[str, wire.Pose] = {}  # as last sent
        self._homes: dict[str, wire.Pose] = {}  # where the level's own actors stood before we moved them
        self._spawned_movers: list[SpawnedMover] = []
        self._time = 0.0
        self._bound_movers: list[tuple[Mover, str]] = []

    def owner(self, actor: str) -> int:
        """The index of the object that an actor is, or is part of."""
        return self._owners.get(actor, UNLISTED)

    def spawns(self, scene: Scene) -> list[bool]:
        """For each object, whether it is ours to spawn."""
        own = self._options.level
        return [own is None or own.builds(thing) for thing in scene.objects]

    def build(self, scene: Scene) -> None:
        """Put the scene, at time 0, into a cleared level."""
        spawns = np.array(self.spawns(scene), dtype=bool)
        self._spawn(fixed_parts(scene, scene.parts[spawns[scene.parts["object"]]]))
        self._time = 0.0
        for mover in (mover for mover in scene.movers if spawns[mover.object]):
            kept = kept_parts(scene.objects[mover.object], mover.parts)
            parts = without_capsules(mover.parts_at(0.0)[kept])
            self._spawned_movers.append(SpawnedMover(mover, kept, self._spawn(parts), parts["position"].copy()))
        if self._options.level is not None:
            self._bind(scene, self._options.level)

    def _bind(self, scene: Scene, own: Level) -> None:
        movers = {mover.object: mover for mover in scene.movers}
        for index, thing in enumerate(scene.objects):
            if (actor := own.objects.get(thing.name)) is None:
                continue
            home = self._client.object_pose(actor)
            if math.isnan(home.position.x_val):
                actors = self._client.call("simListSceneObjects", ".*")
                raise unknown_name("AirSim actor", actor, [name for name in actors if not name.startswith(PREFIX)])
            self._owners[actor] = index
            if thing.kind in own.supplies:  # such as the floor: named for its contacts, but never moved
                continue
            if index in movers:
                self._bound_movers.append((movers[index], actor))
            standing = conventions.from_vector(home.position) - self.origin
            if index in movers or math.dist(standing[:2], thing.position[:2]) > IN_PLACE:
                self._homes[actor] = home
                if self._send_poses({actor: self._played_at(actor, *thing.position[:2], thing.yaw)}):
                    raise InputError(
                        f"The actor {actor!r} plays {thing.name!r}, which belongs at ({thing.position[0]:.2f}, "
                        f"{thing.position[1]:.2f}), but it stands at ({standing[0]:.2f}, {standing[1]:.2f}) and cannot "
                        "be moved: make it Movable in Unreal, or correct level.origin."
                    )

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """The same movers, with other tracks."""
        by_object = {mover.object: mover for mover in movers}
        for spawned in self._spawned_movers:
            spawned.mover = by_object[spawned.mover.object]
        self._bound_movers = [(by_object[mover.object], actor) for mover, actor in self._bound_movers]

    def animate(self, time: float, vehicle: Floats, reach: float) -> None:
        """It is now this time: move whatever is within `reach` of the vehicle, and the level's own actors."""
        self._time = time
        poses = {actor: self._played_at(actor, *mover.pose_at(time)) for mover, actor in self._bound_movers}
        self._move(poses, lambda centres, radii: np.linalg.norm(centres - vehicle, axis=1) < radii + reach)

    def show(self, camera: CameraPose, across: float, up: float) -> None:
        """Before a picture: move whatever is in it. `across` and `up` are the tangents of its half angles."""
        sides = np.array(
            [(-across, 1, 0), (-across, -1, 0), (-up, 0, 1), (-up, 0, -1)]
        )  # outward, in the camera's frame
        normals = sides / np.linalg.norm(sides, axis=1, keepdims=True) @ rotation_matrix(camera.quaternion).T
        self._move({}, lambda centres, radii: ((centres - camera.position) @ normals.T).max(axis=1) < radii + SLACK)

    def _move(self, poses: dict[str, wire.Pose], matters: Callable[[Floats, Floats], NDArray[np.bool_]]) -> None:
        """Send those poses, and that of each piece that matters either where it is or where its actor stands."""
        for one in self._spawned_movers:
            parts = one.parts_at(self._time)
            radii = np.linalg.norm(parts["half_size"], axis=1)
            due = np.flatnonzero(matters(parts["position"], radii) | matters(one.shown, radii))
            one.shown[due] = parts["position"][due]
            poses |= {one.actors[index]: piece.pose for index, piece in zip(due, self._pieces(parts[due]), strict=True)}
        if stuck := self._send_poses(poses):
            raise BackendError(f"AirSim could not move {stuck[0]}: is another run using the same simulator?")

    def clear(self) -> None:
        """Destroy what we spawned, and what a run that was killed left behind. Put the level's actors back."""
        spawned = self._client.call("simListSceneObjects", f"{PREFIX}.*")
        self._client.call_each("simDestroyObject", ((actor,) for actor in spawned))
        self._send_poses(self._homes)
        self._owners, self._poses, self._homes = {}, {}, {}
        self._spawned_movers, self._bound_movers = [], []

    def close(self) -> None:
        """Remove our files."""
        if self._scratch is not None:
            self._scratch.cleanup()

    def _played_at(self, actor: str, x: float, y: float, yaw: float) -> wire.Pose:
        """An actor of the level keeps its height and lean, and its own heading counts as a yaw of 0."""
        home = self._homes[actor]
        turn = Rotation.from_quat(level(yaw)) * Rotation.from_quat(conventions.from_quaternion(home.orientation))
        return conventions.to_pose((self.origin[0] + x, self.origin[1] + y, -home.position.z_val), turn.as_quat())

    def _send_poses(self, poses: dict[str, wire.Pose]) -> list[str]:
        """Returns the actors that would not move."""
        changed = {actor: pose for actor, pose in poses.items() if pose != self._poses.get(actor)}
        moved = self._client.call_each("simSetObjectPose", ((actor, pose, True) for actor, pose in changed.items()))
        self._poses |= changed
        return [actor for actor, done in zip(changed, moved, strict=True) if not done]

    def _spawn(self, parts: Parts) -> list[str]:
        pieces = list(self._pieces(parts))
        assets = {piece.mesh: getattr(self._options.meshes, piece.mesh) for piece in pieces}
        for mesh, asset in assets.items():
            if asset not in self._assets:  # asking for it would crash the simulator
                raise InputError(
                    f"The Unreal project has no asset {asset!r}: in the back end's file, set meshes.{mesh} to a {mesh} "
                    "of the project that is 1 m across."
                )
        folder = self._swatch_folder({piece.swatch for piece in pieces})
        actors = self._client.call_each(
            "simSpawnObject",
            ((next(self._names), assets[piece.mesh], piece.pose, piece.scale, False, False) for piece in pieces),
        )
        spawned = dict(zip(actors, pieces, strict=True))
        self._owners |= {actor: piece.owner for actor, piece in spawned.items()}
        self._poses |= {actor: piece.pose for actor, piece in spawned.items()}
        paints = ((actor, f"{folder}/{piece.swatch}", 0) for actor, piece in spawned.items())
        if not all(self._client.call_each("simSetObjectMaterialFromTexture", paints)):
            raise InputError(
                "This AirSim build cannot colour spawned objects, so the instruction's colours would be wrong."
            )
        return actors

    def _swatch_folder(self, names: set[str]) -> str:
        if self._options.swatches is not None:
            return self._options.swatches.rstrip("/\\")
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="flyproof-swatches-")
        write_swatches(Path(self._scratch.name), names)
        return self._scratch.name

    def _pieces(self, parts: Parts) -> Iterator[Piece]:
        for part in parts:
            pose = conventions.to_pose(self.origin + part["position"], part["quaternion"])
            size = wire.Vector(*(2 * part["half_size"]).tolist())
            yield Piece(Shape(part["shape"]).name.lower(), pose, size, swatch_name(part["color"]), int(part["object"]))
