"""What a drone can know, and the dead reckoning that gives it its odometry."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats, Pose, level, rotation_matrix
from flyproof.envs.backend import CameraPose, VehicleState
from flyproof.scenarios.sensors import FORWARD, Intrinsics

OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])  # (right, down, forward) to the body's


@dataclass(frozen=True, eq=False)
class Odometry:
    """In the start frame: origin at the start, x along the starting heading, y left, z up. It may drift."""

    position: Floats  # (3,)
    yaw: float  # unwrapped, counter-clockwise
    velocity: Floats  # (3,)
    path_length: float  # m flown so far
    camera_position: Floats  # (3,)
    camera_rotation: Floats  # (3, 3), optical frame (x right, y down, z forward) to start frame
    tilt: float  # of the camera, positive up


class Truth(NamedTuple):
    """What only the simulator knows of the vehicle. World frame."""

    pose: Pose  # with the heading unwrapped
    state: VehicleState
    touching: bool
    delays: tuple[float, ...] = ()  # s by which each of the scene's movers is behind its timetable, from waiting
    ids: Mapping[str, NDArray[np.int32]] = {}  # by camera, (H, W): index into Scene.objects or -1; if the back end can
    cameras: Mapping[str, CameraPose] = {}  # by camera, where it was when it took its image


@dataclass(frozen=True, eq=False)
class CameraImage:
    """One camera's latest image, and where odometry says it was taken, in the start frame."""

    time: float  # s since the start; earlier than the observation's if the camera is slower than 10 Hz
    image: NDArray[np.uint8]  # (H, W, 3) RGB
    depth: NDArray[np.float32] | None  # (H, W), planar metres; 0 in a hole, inf where an exact camera sees nothing
    intrinsics: Intrinsics
    position: Floats  # (3,)
    rotation: Floats  # (3, 3), optical frame (x right, y down, z forward) to start frame


@dataclass(frozen=True, eq=False)
class ImuReading:
    """Means since the reading before, in the body frame."""

    time: float
    acceleration: Floats  # (3,), specific force in m/s^2: about (0, 0, 9.81) at rest
    angular_velocity: Floats  # (3,), rad/s


@dataclass(frozen=True, eq=False)
class Observation:
    """All that an agent is given for one call."""

    instruction: str  # the one in force, which may change in flight
    time: float  # s since the start
    odometry: Odometry
    image: NDArray[np.uint8] | None  # (H, W, 3) RGB, from the forward camera; None for an agent that asks for no image
    depth: NDArray[np.float32] | None  # (H, W), planar metres; only for an agent that asks for it
    truth: Truth | None = None  # only for an agent whose card says `sees_truth`
    intrinsics: Intrinsics | None = None  # of `image` and `depth`
    cameras: Mapping[str, CameraImage] = field(default_factory=dict)  # "forward", and those that the card names
    ranges: Mapping[str, float] = field(default_factory=dict)  # m, by range finder; inf for none within its range
    imu: ImuReading | None = None
    history: tuple["Observation", ...] = ()  # as many earlier ones as the card asks for, oldest first
    landed: bool = False  # it stands on something
    energy_used: float = 0.0  # Wh
    energy_left: float = math.inf  # Wh
    radius: float | None = None  # m, of the vehicle

    def with_images(
        self,
        image: Callable[[NDArray[np.uint8]], NDArray[np.uint8]],
        depth: Callable[[NDArray[np.float32]], NDArray[np.float32]] = lambda same: same,
    ) -> "Observation":
        """A copy with every camera's image and depth, in the history too, put through these functions."""
        cameras = {
            name: replace(one, image=image(one.image), depth=None if one.depth is None else depth(one.depth))
            for name, one in self.cameras.items()
        }
        history = tuple(earlier.with_images(image, depth) for earlier in self.history)
        if forward := cameras.get(FORWARD):
            return replace(self, image=forward.image, depth=forward.depth, cameras=cameras, history=history)
        return replace(
            self,
            image=None if self.image is None else image(self.image),
            depth=None if self.depth is None else depth(self.depth),
            cameras=cameras,
            history=history,
        )


class Odometer:
    """Its position is off by `bias` for each metre flown. Heading, velocity and path length are true."""

    def __init__(self, start: Pose, bias: Floats) -> None:
        self._start, self._bias = start, bias
        self._origin = self._last = np.array(start[:3], dtype=float)
        self._to_start = rotation_matrix(level(-start.yaw))
        self._flown = 0.0

    def update(self, position: Floats) -> None:
        """Call once a step, with the true position."""
        self._flown += math.dist(position.tolist(), self._last.tolist())
        self._last = position

    def read(self, state: VehicleState, yaw: float, camera: CameraPose, tilt: float) -> Odometry:
        """`yaw` is the true, unwrapped heading."""
        camera_position, camera_rotation = self.locate(camera)
        return Odometry(
            position=self._believed(state.position),
            yaw=yaw - self._start.yaw,
            velocity=self._to_start @ state.velocity,
            path_length=self._flown,
            camera_position=camera_position,
            camera_rotation=camera_rotation,
            tilt=tilt,
        )

    def locate(self, camera: CameraPose) -> tuple[Floats, Floats]:
        """Where it believes a camera to be, and the rotation from its optical frame, in the start frame."""
        return self._believed(camera.position), self._to_start @ rotation_matrix(camera.quaternion) @ OPTICAL_AXES

    def _believed(self, position: Floats) -> Floats:
        return self._to_start @ (position - self._origin) + self._bias * self._flown
