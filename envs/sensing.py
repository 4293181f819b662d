"""Reading a vehicle's sensors, each at its own rate and with its own faults, on any back end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import rotation_matrix
from flyproof.envs.backend import Backend, CameraPose, Feature, NamedSensors, mounted_pose
from flyproof.envs.depth_noise import measured_depth
from flyproof.envs.disturbances import degrade, stream
from flyproof.envs.features import require
from flyproof.envs.observation import CameraImage, ImuReading, Odometer
from flyproof.envs.termination import LogEntry
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.sensors import FORWARD, IMU, Camera, Imu, Intrinsics, RangeFinder, Sensor
from flyproof.scenarios.vehicle import GRAVITY, Vehicle

MAX_HISTORY = 30.0  # s back
MAX_KEPT_PIXELS = 2e8  # of all the images that a history holds
BEAM = (33, 17)  # px of the depth image whose middle is a range finder's reading; not every renderer draws one pixel

Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class SensorRequest:
    """What a policy is to be given. The fields mean what those of an `AgentCard` do."""

    image_size: Size | None = (128, 128)
    depth: bool = False
    truth: bool = False
    sensors: tuple[str, ...] = ()
    image_sizes: tuple[tuple[str, Size], ...] = ()
    history: int = 0
    history_period: float = CONTROL_DT

    def sizes(self, vehicle: Vehicle) -> dict[str, Size]:
        """Of each camera that is asked for, by name. A request that this vehicle cannot serve is an `InputError`."""
        given = dict(self.image_sizes)
        for name in (*self.sensors, *given):
            if name not in vehicle.sensor_names:
                raise InputError(
                    f"The policy reads the sensor {name!r}, and vehicle {vehicle.name!r} has only "
                    f"{', '.join(vehicle.sensor_names)}. Give --vehicle one that has it."
                )
        if FORWARD in given:
            raise InputError(
                f"The size of the {FORWARD!r} camera's image is image_size, so leave it out of image_sizes."
            )
        sizes = {FORWARD: self.image_size} if self.image_size else {}
        for name in dict.fromkeys((*self.sensors, *given)):
            if name in vehicle.all_cameras:
                if (size := given.get(name, self.image_size)) is None:
                    raise InputError(f"The camera {name!r} needs an image size.")
                sizes[name] = size
            elif name in given:
                raise InputError(f"image_sizes names {name!r}, which is no camera.")
        if self.depth and not sizes:
            raise InputError("Depth needs an image size.")
        if self.kept_steps * sum(map(math.prod, sizes.values())) > MAX_KEPT_PIXELS:
            raise InputError(
                f"That history holds more than the limit of {MAX_KEPT_PIXELS / 1e6:g} million pixels, as it keeps "
                f"{self.kept_steps} steps: make it shorter, or the images smaller."
            )
        return sizes

    @property
    def stride(self) -> int:
        """Steps between the observations of the history."""
        return round(self.history_period / CONTROL_DT)

    @property
    def kept_steps(self) -> int:
        return self.history * self.stride + 1


def history_fault(history: object, period: object) -> str | None:
    """What is wrong with those settings, as a phrase, or None."""
    if not isinstance(history, Integral) or int(history) < 0:
        return f"history is {history!r}, not a number of observations"
    steps = float(period) / CONTROL_DT if isinstance(period, Real) else 0.0
    if not 0.5 < steps < math.inf or abs(steps - round(steps)) > 1e-6:
        return f"history_period is {period!r}, not a whole number of tenths of a second"
    if int(history) * round(steps) > MAX_HISTORY / CONTROL_DT:
        return f"history reaches back {int(history) * steps * CONTROL_DT:g} s, over the limit of {MAX_HISTORY:g} s"
    return None


class Shot(NamedTuple):
    """A camera's image, with what only the simulator knows of it."""

    seen: CameraImage
    pose: CameraPose
    ids: NDArray[np.int32] | None


class Readings(NamedTuple):
    """The latest of each sensor that was asked for."""

    shots: dict[str, Shot]
    ranges: dict[str, float]
    imu: ImuReading | None


class SensorSuite:
    """The sensors of one request. Call `keep_up` after every step.

    Noise comes from one random stream for each sensor and step, so no reading depends on which others are taken.
    """

    def __init__(
        self, episode: Episode, backend: Backend, request: SensorRequest, odometer: Odometer, seed: int
    ) -> None:
        vehicle = episode.vehicle
        self._episode, self._backend, self._odometer, self._seed = episode, backend, odometer, seed
        self._sizes, self._depth = request.sizes(vehicle), request.depth
        self._sensors: dict[str, Sensor] = {name: vehicle.all_cameras[name] for name in self._sizes}
        self._finders = [name for name in request.sensors if name in vehicle.range_finders]
        self._sensors |= {name: vehicle.range_finders[name] for name in self._finders}
        if mounted := [name for name in self._sensors if name != FORWARD]:
            require(backend, Feature.NAMED_SENSORS, f"The policy reads {', '.join(map(repr, mounted))}")
        if vehicle.imu and IMU in request.sensors:
            self._sensors[IMU] = vehicle.imu
        self._slow = [name for name, sensor in self._sensors.items() if sensor.rate * CONTROL_DT < 1]
        self._held: dict[str, Any] = {}

    def keep_up(self, log: Sequence[LogEntry]) -> None:
        """Take the readings that are due of sensors slower than the control loop. The rest are taken when read."""
        step = len(log) - 1
        for name in self._slow:
            if name not in self._held or latest_step(self._sensors[name], step) == step:
                self._held[name] = self._take(name, log)

    def read(self, log: Sequence[LogEntry]) -> Readings:
        """Arrays are the caller's own."""
        taken = {name: self._take(name, log) for name in self._sensors if name not in self._held}
        taken |= self._held
        for name in self._held.keys() & self._sizes.keys():
            seen = taken[name].seen
            depth = None if seen.depth is None else seen.depth.copy()
            taken[name] = taken[name]._replace(seen=replace(seen, image=seen.image.copy(), depth=depth))
        return Readings(
            {name: taken[name] for name in self._sizes}, {name: taken[name] for name in self._finders}, taken.get(IMU)
        )

    def _take(self, name: str, log: Sequence[LogEntry]) -> Any:
        sensor, step = self._sensors[name], len(log) - 1
        if isinstance(sensor, Camera):
            return self._shoot(name, sensor, log[-1], step)
        if isinstance(sensor, RangeFinder):
            return self._range(name, sensor, step)
        assert isinstance(sensor, Imu)
        return self._feel(sensor, log[latest_step(sensor, max(0, step - 1))], log[-1], step)

    def _shoot(self, name: str, camera: Camera, now: LogEntry, step: int) -> Shot:
        size, disturbance = self._sizes[name], self._episode.disturbance
        if name == FORWARD:
            frame, pose = self._backend.capture(now.tilt, *size), now.camera
        else:
            frame = cast(NamedSensors, self._backend).look(camera, now.tilt, *size)
            pose = mounted_pose(camera, now.state.position, now.state.quaternion, now.tilt)
        lens, depth = Intrinsics.of(camera.fov_deg, *size), frame.depth if self._depth else None
        if depth is not None and camera.depth:
            depth = measured_depth(depth, camera.depth, lens, stream(self._seed, f"depth/{name}", step))
        image = degrade(frame.rgb, disturbance, self._seed, step, name, camera.noise)
        return Shot(CameraImage(now.time, image, depth, lens, *self._odometer.locate(pose)), pose, frame.ids)

    def _range(self, name: str, finder: RangeFinder, step: int) -> float:
        depth = cast(NamedSensors, self._backend).look(finder.beam, 0.0, *BEAM).depth
        error = finder.noise * stream(self._seed, f"range/{name}", step).standard_normal()
        distance = float(depth[BEAM[1] // 2, BEAM[0] // 2]) + error
        return math.inf if distance > finder.range[1] else max(distance, finder.range[0])

    def _feel(self, imu: Imu, before: LogEntry, now: LogEntry, step: int) -> ImuReading:
        """An IMU's filter leaves the mean over its period, which the change of velocity and attitude gives exactly."""
        from scipy.spatial.transform import Rotation

        was, state, seconds = before.state, now.state, now.time - before.time or math.inf  # at the start: no change
        start = Rotation.from_quat(was.quaternion)
        turn = (start.inv() * Rotation.from_quat(state.quaternion)).as_rotvec()
        midway = rotation_matrix((start * Rotation.from_rotvec(turn / 2)).as_quat())
        force = midway.T @ ((state.velocity - was.velocity) / seconds + (0.0, 0.0, GRAVITY))
        bias = stream(self._seed, "imu bias").standard_normal((2, 3))
        noise = stream(self._seed, IMU, step).standard_normal((2, 3))
        return ImuReading(
            now.time,
            force + imu.acceleration_bias * bias[0] + imu.acceleration_noise * noise[0],
            turn / seconds + imu.gyro_bias * bias[1] + imu.gyro_noise * noise[1],
        )


def latest_step(sensor: Sensor, step: int) -> int:
    """The last step, up to this one, at which a reading fell due."""
    per_step = sensor.rate * CONTROL_DT
    return math.ceil(math.floor(step * per_step + 1e-9) / per_step - 1e-9)
