"""Our episodes in Isaac Sim. The controller runs here, and sends PhysX its force and torque for every step."""

import itertools
import math
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.core.frames import Pose, level
from flyproof.envs.backend import BEARING, BackendError, Feature, Frame, VehicleState, mounted_pose
from flyproof.envs.backends.isaac.cast import Cast
from flyproof.envs.backends.isaac.options import IsaacOptions
from flyproof.envs.backends.isaac.process import Bridge, find_python
from flyproof.envs.backends.stepped import TOUCH, SteppedBackend
from flyproof.envs.controller import PHYSICS_DT, RATE
from flyproof.envs.usd import paths
from flyproof.scenarios.scene import Mover, Scene
from flyproof.scenarios.sensors import Camera
from flyproof.scenarios.vehicle import Vehicle

CAMERA = f"{paths.ROOT}/Camera"  # not on the body, so that a picture never depends on when PhysX writes its pose back


class IsaacBackend(SteppedBackend):
    """Starts a headless Isaac Sim of its own, and keeps it from one episode to the next."""

    version = 1
    own_camera = True
    features = frozenset(Feature)
    Options = IsaacOptions

    def __init__(self, options: IsaacOptions, slot: int) -> None:
        self._options, self._gpu = options, options.gpus[slot]
        self._python = find_python(options.python)
        import_extra("pxr", "usd")
        own = self.level = options.level
        if own and own.file and not own.file.is_file():  # before the minutes that starting takes
            raise InputError(f"level.stage: {own.file} is not a file.")
        self._origin = own.origin if own else (0.0, 0.0, 0.0)
        self._bridge = Bridge(self._python, self._gpu, options.load_timeout)
        self.name = f"isaac-{self._bridge.release}"  # releases draw differently, so their runs must not be mixed
        self._loads = itertools.count()
        self._file: Path | None = None

    def reset(self, scene: Scene, vehicle: Vehicle, start: Pose, payload: float) -> None:
        """Load the scene at time 0, with the vehicle hovering at `start`. A lost Isaac Sim is started again."""
        from flyproof.envs.usd.looks import add_camera, add_lights
        from flyproof.envs.usd.stage import build_stage

        options, own = self._options, self._options.level
        if not self._bridge.is_open:
            self._bridge.close()
            self._bridge = Bridge(self._python, self._gpu, options.load_timeout)
        self._cast = Cast(scene, own)
        textures = self._bridge.folder / "textures"
        shutil.rmtree(textures, ignore_errors=True)  # each warehouse has labels of its own
        stage = build_stage(
            scene, vehicle, start, payload, origin=self._origin, omit=self._cast.omitted, texture_folder=textures
        )
        if own is None or "ceiling" not in own.supplies:  # the lamps belong to the roof
            add_lights(stage, scene, options.brightness)
        position, quaternion = np.array(start[:3], dtype=float), level(start.yaw)
        lenses = [*vehicle.all_cameras.values(), *(finder.beam for finder in vehicle.range_finders.values())]
        self._cameras = {camera: f"{CAMERA}{number or ''}" for number, camera in enumerate(lenses)}
        for camera, prim in self._cameras.items():
            add_camera(stage, prim, mounted_pose(camera, position, quaternion, 0.0), camera.fov_deg)

        # Text, which Isaac Sim's older USD reads whatever ours is; and a new name, since USD keeps files by name.
        previous, self._file = self._file, self._bridge.folder / f"episode-{next(self._loads)}.usda"
        stage.GetRootLayer().Export(str(self._file))
        reply, _ = self._bridge.call(
            "load",
            options.load_timeout,
            path=str(self._file),
            level=own and {"stage": str(own.file or own.stage), "origin": own.origin, "cast": self._cast.bindings()},
            vehicle=paths.VEHICLE,
            pose=[*(position + self._origin).tolist(), *quaternion.tolist()],
            period=PHYSICS_DT,
        )
        if previous is not None:
            previous.unlink(missing_ok=True)
        self._read(reply)
        self._controller = self._begin(vehicle, start, payload)
        self._pictured: dict[Camera, tuple[int, int]] = {}  # the size of the last picture of each

    def _fly(self, steps: int, reach: float, setpoint: tuple[float, ...], wind: tuple[float, ...]) -> None:
        for poses in self._cast.moves((self._steps + steps) / RATE, steps, self.state().position, reach):
            quaternion, velocity, spin = self._state[3:7], self._state[7:10], self._state[10:]
            force, torque = self._controller.push(setpoint, wind, quaternion, velocity, spin, self._supported)
            reply, _ = self._bridge.call("step", self._options.timeout, force=force, torque=torque, poses=poses)
            self._read(reply)
            self._supported = False
            for collider, gap, pushed, height, upright in reply["contacts"]:
                if gap < TOUCH or pushed:
                    self._touched.add(self._cast.owner(collider))
                    # Which way a normal points depends on the order in which PhysX lists the pair.
                    self._supported |= abs(upright) > BEARING and height < self._state[2]

    def _read(self, reply: dict[str, Any]) -> None:
        self._state: list[float] = reply["state"]  # in the stage's frame
        if not all(map(math.isfinite, self._state)):
            raise BackendError("Isaac Sim gave a vehicle state that is not finite.")

    def state(self) -> VehicleState:
        """The vehicle now."""
        position, quaternion, velocity, spin = np.split(np.array(self._state), [3, 7, 10])
        return VehicleState(position - self._origin, quaternion, velocity, spin)

    def capture(self, tilt: float, width: int, height: int) -> Frame:
        """What the vehicle's camera sees now, tilted up by `tilt`."""
        return self.look(self._vehicle.camera, tilt, width, height)

    def look(self, camera: Camera, tilt: float, width: int, height: int) -> Frame:
        """What any of its cameras sees now."""
        from flyproof.envs.usd.looks import usd_camera_pose

        options, state = self._options, self.state()
        ready = self._pictured.get(camera) == (width, height)
        _, pixels = self._bridge.call(
            "capture",
            options.timeout if ready else options.load_timeout,  # it compiles shaders
            camera=self._cameras[camera],
            pose=usd_camera_pose(mounted_pose(camera, state.position, state.quaternion, tilt)).tolist(),
            width=int(width),
            height=int(height),
            frames=options.frames,
        )
        self._pictured[camera] = width, height
        rgb = np.frombuffer(pixels, np.uint8, 3 * width * height).reshape(height, width, 3)
        depth = np.frombuffer(pixels, "<f4", offset=rgb.size).reshape(height, width)
        return Frame(rgb, np.where(depth > 0, depth, np.float32(np.inf)), None)

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """Follow these tracks from now on."""
        self._cast.set_movers(movers)

    def close(self) -> None:
        """End Isaac Sim."""
        self._bridge.close()
