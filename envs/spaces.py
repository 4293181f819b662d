"""Observations and actions as Gymnasium has them. docs/reference/gymnasium.md gives each key."""

import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats, Pose, turned
from flyproof.envs.observation import Observation, Truth
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.legs.land import TOUCHDOWN_SPEED
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

INSTRUCTION_BYTES = 512
FAR = 1000.0  # bounds every real-valued observation; depth reads this where nothing is hit
Arrays = dict[str, NDArray[Any]]


class Spaces:
    """The Gymnasium spaces of one vehicle. The environment and `GymnasiumPolicy` both convert through this."""

    def __init__(self, vehicle: Vehicle | str | Path, observation: str, image_size: int, depth: bool) -> None:
        if observation not in ("camera", "state"):
            raise unknown_name("observation", observation, ("camera", "state"))
        if depth and observation == "state":
            raise InputError('Depth comes from the camera: use observation="camera".')
        if image_size < 1:
            raise InputError(f"image_size must be at least 1 pixel, not {image_size}.")
        self.vehicle = vehicle = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
        self.limits = np.array([vehicle.max_speed, vehicle.max_speed, vehicle.max_climb, vehicle.max_yaw_rate])
        self.sees_truth, self.depth, size = observation == "state", depth, (image_size, image_size)
        self.image_size = None if self.sees_truth else size
        self.action = Box(-1.0, 1.0, (4,), np.float32)
        spaces: dict[str, gymnasium.Space[Any]] = {
            "instruction": Box(0, 255, (INSTRUCTION_BYTES,), np.uint8),
            "odometry": Box(-FAR, FAR, (9,), np.float32),
        }
        if self.sees_truth:
            spaces["true_state"] = Box(-FAR, FAR, (12,), np.float32)
            spaces["true_reference_action"] = Box(-1.0, 1.0, (4,), np.float32)
        else:
            spaces["image"] = Box(0, 255, (*size, 3), np.uint8)
        if depth:
            spaces["depth"] = Box(0.0, FAR, size, np.float32)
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
        if seen.image is not None:
            arrays["image"] = seen.image
        if seen.depth is not None:
            arrays["depth"] = _bounded(seen.depth)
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
        command, self._progress = self._episode.reference.step(truth.pose, time, self._progress)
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


def _bounded(values: Any) -> NDArray[np.float32]:
    return _within(np.asarray(values, np.float32), FAR)


def _within(values: NDArray[Any], limit: float) -> NDArray[Any]:
    """`np.clip`, which takes several times as long on a few values."""
    return np.minimum(np.maximum(values, -limit), limit)
