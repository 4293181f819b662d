"""One stage in Isaac Sim, stepped and rendered on demand through calls that 5.1 and 6.0 have in common.

Poses are seven numbers, a position and an xyzw quaternion, in the frame of the prim's parent. The vehicle's is in the
stage's.
"""

from typing import Any

import carb.settings
import numpy as np
import omni.physx
import omni.replicator.core as rep
import omni.timeline
import omni.usd
from isaacsim.core.experimental.prims import RigidPrim
from isaacsim.core.simulation_manager import SimulationManager
from isaacsim.storage.native import get_assets_root_path
from pxr import Gf, PhysicsSchemaTools, Sdf, UsdGeom

from flyproof.envs.backends.isaac.bridge.level import graft
from flyproof.envs.backends.isaac.bridge.wire import Message

STOCK = "/Isaac/"  # how the path of one of NVIDIA's own stages begins
PLAY_SIMULATIONS = "/app/player/playSimulations"
ENDLESS = 1e6  # s on the timeline: reaching its end could stop the physics
WARM_UP = 30  # frames for a new camera's light and materials to settle
MOST_WARM_UP = 600

Poses = dict[str, list[float]]


class _View:
    """A camera's render product, with its colour and its depth."""

    def __init__(self, camera: str, size: tuple[int, int]) -> None:
        self.size, self._product = size, rep.create.render_product(camera, resolution=size)
        self.annotators = [
            rep.AnnotatorRegistry.get_annotator("rgb"),
            rep.AnnotatorRegistry.get_annotator("distance_to_image_plane"),
        ]
        for annotator in self.annotators:
            annotator.attach([self._product.path])

    def has_picture(self) -> bool:
        """Until then an annotator gives an empty array."""
        return all(np.shape(annotator.get_data())[1::-1] == self.size for annotator in self.annotators)

    def destroy(self) -> None:
        for annotator in self.annotators:
            annotator.detach([self._product.path])
        self._product.destroy()


class IsaacSimulation:
    """Physics advances only in `step`, and pictures are drawn only in `capture`."""

    def __init__(self, app: Any) -> None:
        self._app = app
        self._context = omni.usd.get_context()
        self._timeline = omni.timeline.get_timeline_interface()
        self._settings = carb.settings.get_settings()
        self._physx = omni.physx.get_physx_simulation_interface()
        self._views: dict[str, _View] = {}  # by camera

    def load(self, path: str, level: Message | None, vehicle: str, pose: list[float], period: float) -> Message:
        """Open the stage at `path`, over the user's own if there is one, with the vehicle at rest at `pose`."""
        while self._views:
            self._views.popitem()[1].destroy()
        self._timeline.stop()
        self._timeline.commit()
        self._render()
        if level is not None:
            own = level["stage"]
            graft(path, get_assets_root_path() + own if own.startswith(STOCK) else own, level["origin"], level["cast"])
        if not self._context.open_stage(path):
            raise RuntimeError(f"could not open {path}")
        self._render()
        while self._context.get_stage_loading_status()[2] > 0:
            self._render()
        self._app.reset_render_settings()  # opening a stage replaces them
        self._stage = self._context.get_stage()

        self._vehicle, self._body = vehicle, RigidPrim(vehicle)
        self._timeline.set_end_time(ENDLESS)
        self._timeline.play()
        self._timeline.commit()
        self._render()
        if not self._body.is_physics_tensor_entity_valid():
            raise RuntimeError("PhysX did not take up the vehicle")
        if abs((taken := SimulationManager.get_physics_dt()) - period) > 1e-7:
            raise RuntimeError(f"physics steps last {taken:g} s, not {period:g} s")
        # Starting the physics takes two steps of its own, in which the vehicle fell.
        x, y, z, w = pose[3:]
        self._body.set_world_poses(positions=_row(pose[:3]), orientations=_row([w, x, y, z]))
        self._body.set_velocities(linear_velocities=_row([0, 0, 0]), angular_velocities=_row([0, 0, 0]))
        return {"state": self._state()}

    def step(self, force: list[float], torque: list[float], poses: Poses) -> Message:
        """One physics step under a world-frame force and torque, at whose end the prims in `poses` are there."""
        self._place(poses)
        self._body.apply_forces_and_torques_at_pos(forces=_row(force), torques=_row(torque), local_frame=False)
        SimulationManager.step()
        return {"state": self._state(), "contacts": self._contacts()}

    def capture(self, camera: str, pose: list[float], width: int, height: int, frames: int) -> bytes:
        """Rows of RGB bytes from the top, then the same pixels' planar depths as little-endian float32."""
        self._place({camera: pose})
        if camera not in self._views or self._views[camera].size != (width, height):
            self._make_camera(camera, width, height)
        for _ in range(frames):
            self._render()
        if not self._views[camera].has_picture():
            raise RuntimeError("the camera gave no picture")
        rgba, depth = (annotator.get_data() for annotator in self._views[camera].annotators)
        return rgba[:, :, :3].tobytes() + depth.astype("<f4").tobytes()

    def _render(self) -> None:
        """An update of the application would also step the physics."""
        self._settings.set_bool(PLAY_SIMULATIONS, False)
        self._app.update()
        self._settings.set_bool(PLAY_SIMULATIONS, True)

    def _place(self, poses: Poses) -> None:
        """Through USD, which both the renderer and PhysX follow: for a kinematic body the pose is the next target."""
        attribute = self._stage.GetAttributeAtPath
        changes = [
            change
            for path, (*position, x, y, z, w) in poses.items()
            for change in [
                (attribute(f"{path}.xformOp:translate"), Gf.Vec3d(*position)),
                (attribute(f"{path}.xformOp:orient"), Gf.Quatd(w, x, y, z)),
            ]
        ]
        with Sdf.ChangeBlock():
            for operation, value in changes:
                operation.Set(value)

    def _state(self) -> list[float]:
        """Pose, velocity and angular velocity."""
        position, (w, x, y, z) = (array.numpy()[0].tolist() for array in self._body.get_world_poses())
        velocity, spin = (array.numpy()[0].tolist() for array in self._body.get_velocities())
        return [*position, x, y, z, w, *velocity, *spin]

    def _contacts(self) -> list[tuple[str, float, bool, float, float]]:
        """Of each point near the vehicle: the other collider, the gap, whether it pushed, its z and its normal's."""
        headers, data = self._physx.get_contact_report()
        points = []
        for header in headers:
            pair = [str(PhysicsSchemaTools.intToSdfPath(side)) for side in (header.collider0, header.collider1)]
            others = [path for path in pair if not path.startswith(f"{self._vehicle}/")]
            if len(others) == 1:  # a user's stage may report contacts of its own
                for index in range(header.contact_data_offset, header.contact_data_offset + header.num_contact_data):
                    point = data[index]
                    pushed = any(point.impulse[axis] for axis in range(3))
                    points.append((others[0], point.separation, pushed, point.position[2], point.normal[2]))
        return points

    def _make_camera(self, camera: str, width: int, height: int) -> None:
        if camera in self._views:
            self._views.pop(camera).destroy()
        lens = UsdGeom.Camera(self._stage.GetPrimAtPath(camera))
        lens.GetVerticalApertureAttr().Set(lens.GetHorizontalApertureAttr().Get() * height / width)
        view = self._views[camera] = _View(camera, (width, height))
        for frame in range(MOST_WARM_UP):
            self._render()
            if frame >= WARM_UP and view.has_picture():
                break


def _row(values: list[float]) -> Any:
    """Isaac Sim's prims take a batch."""
    return np.array([values], dtype=np.float32)
