"""Observations and actions as Gymnasium has them. docs/reference/gymnasium.md gives each key."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats, Pose, turned
from flyproof.envs.observation import Observation, Truth
from flyproof.envs.sensing import SensorRequest, history_fault
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.legs.land import TOUCHDOWN_SPEED
from flyproof.scenarios.planning.variants import delayed
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.sensors import FORWARD, IMU
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

INSTRUCTION_BYTES = 512
FAR = 1000.0  # bounds every real-valued observation; depth reads this where nothing is hit
STATUS = ("battery", "intrinsics")  # what `sensors` may name besides the vehicle's own
Arrays = dict[str, NDArray[Any]]


class Spaces:
    """The Gymnasium spaces of one vehicle. The environment and `GymnasiumPolicy` both convert through this."""

    def __init__(
        self,
        vehicle: Vehicle | str | Path,
        observation: str,
        image_size: int,
        depth: bool,
        sensors: Sequence[str] = (),
        history: int = 0,
        history_period: float = 0.1,
    ) -> None:
        if observation not in ("camera", "state"):
            raise unknown_name("observation", observation, ("camera", "state"))
        if depth and observation == "state":
            raise InputError('Depth comes from the camera: use observation="camera".')
        if image_size < 1:
            raise InputError(f"image_size must be at least 1 pixel, not {image_size}.")
        if fault := history_fault(history, history_period):
            raise InputError(f"{fault}.")
        self.vehicle = vehicle = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
        self.limits = np.array([vehicle.max_speed, vehicle.max_speed, vehicle.max_climb, vehicle.max_yaw_rate])
        sensors = (sensors,) if isinstance(sensors, str) else tuple(sensors)
        sees_truth, size = observation == "state", (image_size, image_size)
        self._status = [name for name in STATUS if name in sensors and name not in vehicle.sensor_names]
        own = tuple(name for name in sensors if name not in self._status)
        self.request = SensorRequest(None if sees_truth else size, depth, sees_truth, own, (), history, history_period)
        self.action = Box(-1.0, 1.0, (4,), np.float32)
        spaces: dict[str, gymnasium.Space[Any]] = {
            "instruction": Box(0, 255, (INSTRUCTION_BYTES,), np.uint8),
            "odometry": Box(-FAR, FAR, (9,), np.float32),
        }
        if sees_truth:
            spaces["true_state"] = Box(-FAR, FAR, (12,), np.float32)
            spaces["true_reference_action"] = Box(-1.0, 1.0, (4,), np.float32)
        frames = (history + 1,) if history else ()
        for name in self.request.sizes(vehicle):
            spaces[_key("image", name)] = Box(0, 255, (*frames, *size, 3), np.uint8)
            if depth:
                spaces[_key("depth", name)] = Box(0.0, FAR, (*frames, *size), np.float32)
            if "intrinsics" in self._status:
                spaces[_key("intrinsics", name)] = Box(0.0, np.inf, (4,), np.float32)
        spaces |= {
            _key("range", name): Box(0.0, FAR, (1,), np.float32) for name in own if name in vehicle.range_finders
        }
        if IMU in own:
            spaces[IMU] = Box(-FAR, FAR, (6,), np.float32)
        if "battery" in self._status:
            spaces["battery"] = Box(0.0, FAR, (2,), np.float32)
        self.observation = Dict(list(spaces.items()))

    def command(self, action: NDArray[Any]) -> Floats:
        """(forward, left, up, yaw rate) in m/s and rad/s."""
        return _within(action, 1.0) * self.limits

    def encode(self, seen: Observation, teacher: "Teacher | None") -> Arrays:
        odometry = seen.odometry
        arrays: Arrays = {
            "instruction": encode_instruction(seen.instruction).copy(),
            "odometry": _bounded([*odometry.position, odometry.yaw, *odometry.velocity, odometry.tilt, seen.time]),
        }
        for name, camera in seen.cameras.items():
            frames = [*(earlier.cameras[name] for earlier in seen.history), camera]
            arrays[_key("image", name)] = np.stack([one.image for one in frames]) if seen.history else camera.image
            if camera.depth is not None:
                arrays[_key("depth", name)] = _bounded([one.depth for one in frames] if seen.history else camera.depth)
            if "intrinsics" in self._status:
                arrays[_key("intrinsics", name)] = np.array(camera.intrinsics[2:], np.float32)
        arrays |= {_key("range", name): _bounded([distance]) for name, distance in seen.ranges.items()}
        if seen.imu:
            arrays[IMU] = _bounded([*seen.imu.acceleration, *seen.imu.angular_velocity])
        if "battery" in self._status:
            arrays["battery"] = _bounded([seen.energy_used, seen.energy_left])
        if seen.truth and teacher:
            arrays["true_state"] = teacher.true_state(seen.truth, seen.time)
            arrays["true_reference_action"] = teacher.action.astype(np.float32)
        return arrays


class Teacher:
    """Follows one episode with the reference planner, for the reward and the `true_` observations."""

    def __init__(self, episode: Episode, limits: Floats) -> None:
        self.action = np.zeros(4)  # what it would do now, as shares of the limits
        self._episode, self._limits, self._progress = episode, limits, Progress()

    def consult(self, truth: Truth, time: float) -> None:
        """Call this once for each step."""
        command, self._progress = delayed(self._episode.reference, truth.delays).step(truth.pose, time, self._progress)
        if command is None:  # after a landing, staying means staying down
            motion = np.array([0.0, 0.0, -TOUCHDOWN_SPEED * truth.touching, 0.0])
        else:
            motion = along_heading(np.array(command[:4]), truth.pose)
        self.action = _within(motion / self._limits, 1.0)

    def true_state(self, truth: Truth, time: float) -> NDArray[np.float32]:
        pose, state, episode, offset = truth.pose, truth.state, self._episode, np.zeros(3)
        if episode.target is not None:
            target = np.array(episode.scene.objects[episode.target].position)
            for mover, delay in zip(episode.scene.movers, truth.delays, strict=False):
                if mover.object == episode.target:
                    target[:2] = mover.pose_at(time - delay)[:2]
            offset = turned(target - state.position, -pose.yaw)
        velocity = turned(state.velocity, -pose.yaw)
        return _bounded(
            [*state.position, math.cos(pose.yaw), math.sin(pose.yaw), *velocity, state.angular_velocity[2], *offset]
        )


def encode_instruction(text: str) -> NDArray[np.uint8]:
    """UTF-8, padded with zeros. Gymnasium's `Text` space does not survive vector environments."""
    encoded = text.encode()
    if len(encoded) > INSTRUCTION_BYTES:
        raise InputError(f"The instruction is {len(encoded)} bytes long, and an observation holds {INSTRUCTION_BYTES}.")
    return np.frombuffer(encoded.ljust(INSTRUCTION_BYTES, b"\0"), np.uint8)


def decode_instruction(padded: NDArray[np.uint8]) -> str:
    """The text of an observation's `instruction`."""
    return padded.tobytes().rstrip(b"\0").decode()


def along_heading(motion: Floats, pose: Pose) -> Floats:
    """World-frame x, y, z and yaw as forward, left, up and yaw."""
    return np.array([*turned(motion, -pose.yaw).tolist(), motion[3]])


def _key(kind: str, sensor: str) -> str:
    return kind if sensor == FORWARD else f"{kind}_{sensor}"


def sensors_of(keys: Sequence[str]) -> list[str]:
    """The `sensors` that give an observation these keys."""
    names = []
    for kind, _, sensor in (key.partition("_") for key in keys):
        names += [kind] if kind in (IMU, *STATUS) else []
        names += [sensor] if sensor and kind in ("image", "depth", "intrinsics", "range") else []
    return list(dict.fromkeys(names))


def _bounded(values: Any) -> NDArray[np.float32]:
    return _within(np.asarray(values, np.float32), FAR)


def _within(values: NDArray[Any], limit: float) -> NDArray[Any]:
    """`np.clip`, which takes several times as long on a few values."""
    return np.minimum(np.maximum(values, -limit), limit)
