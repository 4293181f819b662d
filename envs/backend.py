"""What a simulator must do. It knows nothing of tasks or agents."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats, Pose, heading, level, rotation_matrix
from flyproof.core.settings import Settings
from flyproof.scenarios.scene import Mover, Scene
from flyproof.scenarios.sensors import Camera
from flyproof.scenarios.vehicle import Vehicle

UNLISTED = -1  # in place of an object's index: something in the user's own level that the scene does not list
BEARING = 0.9  # a contact beneath the vehicle whose normal is at least this upright bears it


class BackendError(RuntimeError):
    """The simulator died or stopped answering. Never the policy's fault."""


class Feature(StrEnum):
    """What a back end may be able to do besides the least. An episode that needs one that it lacks is refused."""

    DECALS = "decals"  # it draws `Scene.decals`
    MESHES = "meshes"  # it draws `Scene.meshes`, and they are hit
    GROUND_STARTS = "ground starts"  # `reset` takes a start that stands on something
    NAMED_SENSORS = "named sensors"  # it has the method of `NamedSensors`
    WAITING_MOVERS = "waiting movers"  # it has the method of `WaitingMovers`


class BackendOptions(Settings):
    """What a back end's YAML file holds. Each back end extends this."""

    vehicle: ClassVar[str] = "default"  # the one that is flown unless the user names another
    own_airframe: ClassVar[bool] = False  # it flies its own, whatever size the vehicle states

    backend: str

    @property
    def capacity(self) -> int | None:
        """The most workers that can fly at once; None for any number."""
        return None

    def behaviour(self) -> dict[str, Any]:
        """The options that can change a flight, for a run's fingerprint. Where the simulator is, is not one."""
        return self.model_dump(mode="json", exclude={"backend"}, exclude_defaults=True)


@dataclass(frozen=True, eq=False)
class VehicleState:
    """World frame."""

    position: Floats  # (3,)
    quaternion: Floats  # (4,) xyzw, body to world
    velocity: Floats  # (3,)
    angular_velocity: Floats  # (3,)


@dataclass(frozen=True, eq=False)
class CameraPose:
    """In the world frame. The camera's own axes are the body's: x along the optical axis, y left, z up."""

    position: Floats  # (3,)
    quaternion: Floats  # (4,) xyzw


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. Row 0 is the top."""

    rgb: NDArray[np.uint8]  # (H, W, 3)
    depth: NDArray[np.float32]  # (H, W), metres along the optical axis; inf where nothing is hit
    ids: NDArray[np.int32] | None  # (H, W), index into Scene.objects or -1; None if the simulator has none


class Backend(Protocol):
    """A simulator holding one scene and one vehicle. It knows nothing of tasks or policies.

    Each worker makes one as `Class(options, slot)`. `options` is an instance of the class's attribute `Options`, which
    is `BackendOptions` or a subclass, and `slot` is the worker's number, from 0. Any method raises `BackendError` if
    the simulator is lost, and the episode is then tried again on a new instance.

    It may also have `features`, a set of each `Feature` that it has. With `many_per_worker = True`, `run --batch N`
    makes several with one `slot`, which must not affect each other. Several threads call them, one at a time.
    """

    name: str
    version: int  # of its behaviour: raised whenever the same commands would fly or look different
    own_camera: bool  # its pictures are its own, so a video cannot draw them again from the scene

    def reset(self, scene: Scene, vehicle: Vehicle, start: Pose, payload: float) -> None:
        """Load the scene at time 0, with the vehicle hovering. It is called before each flight.

        Args:
            scene: The fixed parts, and the movers with their timetables.
            vehicle: The hull, the limits and the camera's mount.
            start: Where it hovers, in the world frame; with `Feature.GROUND_STARTS`, it may stand there.
            payload: Kilograms added to its mass, which its controller is not told of.
        """
        ...

    def advance(self, velocity: Floats, yaw_rate: float, wind: Floats, seconds: float) -> float:
        """Fly one setpoint, and move the movers on.

        Args:
            velocity: (3,), in m/s in the world frame. It is already within the vehicle's limits.
            yaw_rate: In rad/s, counterclockwise from above.
            wind: (3,), the air's velocity in m/s in the world frame.
            seconds: For about how long, usually 0.1.

        Returns:
            The simulated seconds that really passed, which are what the flight's clock counts.
        """
        ...

    def state(self) -> VehicleState:
        """The vehicle now."""
        ...

    def contacts(self) -> frozenset[int]:
        """Indices of the objects touched at any moment of the last `advance`, or `UNLISTED`."""
        ...

    def capture(self, tilt: float, width: int, height: int) -> Frame:
        """Render what the vehicle's camera sees now. It must not change the flight.

        Args:
            tilt: The optical axis's angle above the horizon, in radians.
            width: In pixels, across the camera's field of view.
            height: In pixels, which are square.

        Returns:
            The image, its planar depth and, if the simulator has them, each pixel's object.
        """
        ...

    def close(self) -> None:
        """Release the simulator and remove what was put into it."""
        ...


class NamedSensors(Protocol):
    """What a back end adds for `Feature.NAMED_SENSORS`. Range finders are read through it too."""

    def look(self, camera: Camera, tilt: float, width: int, height: int) -> Frame:
        """As `Backend.capture`, but through this camera: with its field of view, from its `mounted_pose`."""
        ...


class WaitingMovers(Protocol):
    """What a back end adds for `Feature.WAITING_MOVERS`."""

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """From now on, follow these in place of the scene's. They differ only in the future of their tracks."""
        ...


def camera_pose(
    vehicle: Vehicle, position: Floats, quaternion: Floats, tilt: float, name: str = "forward"
) -> CameraPose:
    """A camera of a vehicle at this pose, while the forward one is tilted up by `tilt`."""
    return mounted_pose(vehicle.all_cameras[name], position, quaternion, tilt)


def mounted_pose(camera: Camera, position: Floats, quaternion: Floats, tilt: float) -> CameraPose:
    """This camera on a vehicle at this pose, while the forward one is tilted up by `tilt`."""
    yaw, tilt = camera.aim(tilt)
    x, y, z, w = (level(heading(quaternion.tolist())) if camera.gimbal else quaternion).tolist()
    if yaw:
        sin, cos = math.sin(yaw / 2), math.cos(yaw / 2)
        x, y, z, w = x * cos + y * sin, y * cos - x * sin, z * cos + w * sin, w * cos - z * sin
    sin, cos = math.sin(-tilt / 2), math.cos(tilt / 2)  # y points left, so looking up is a negative turn about it
    return CameraPose(
        position + rotation_matrix(quaternion) @ camera.position,
        np.array([x * cos - z * sin, y * cos + w * sin, z * cos + x * sin, w * cos - y * sin]),
    )
