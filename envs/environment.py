"""A scenario as a Gymnasium environment."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from flyproof.envs.backends import make_backend
from flyproof.envs.mount import turned
from flyproof.envs.sortie import Sortie
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Split
from flyproof.scenarios.errors import InputError, unknown_name
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.legs.land import TOUCHDOWN_SPEED
from flyproof.scenarios.logs import as_written
from flyproof.scenarios.reference import PERIOD, Pose, Progress
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.scene import Floats
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

INSTRUCTION_BYTES = 512
FAR = 1000.0  # bounds every real-valued observation; depth reads this where nothing is hit
PASS_REWARD = 10.0
COLLISION_REWARD = -10.0

Arrays = dict[str, NDArray[Any]]


class FlightEnv(gymnasium.Env[Any, NDArray[np.float32]]):
    """Fly one scenario at 10 Hz. docs/reference/gymnasium.md describes the observations and the reward.

    The action is (forward, left, up, counter-clockwise yaw rate) in the heading frame, as shares of the vehicle's
    limits. `stop` and `tilt_camera` are separate calls.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / PERIOD)}  # noqa: RUF012 - Gymnasium's attribute

    def __init__(
        self,
        scenario: str | Path,
        *,
        split: Split = "train",
        observation: Literal["camera", "state"] = "camera",
        image_size: int = 128,
        depth: bool = False,
        vehicle: Vehicle | str | Path = "default",
        disturbance: Disturbance | Mapping[str, float] | None = None,
        backend: str = "bullet",
        render_mode: str | None = None,
    ) -> None:
        """`observation="state"` renders nothing, and gives simulator truth under keys that start with `true_`."""
        if observation not in ("camera", "state"):
            raise unknown_name("observation", observation, ("camera", "state"))
        if depth and observation == "state":
            raise InputError('Depth comes from the camera: use observation="camera".')
        if image_size < 1:
            raise InputError(f"image_size must be at least 1 pixel, not {image_size}.")
        self.render_mode = render_mode
        self._scenario, self._split = load_scenario(str(scenario)), split
        self._vehicle = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
        self._disturbance = None if disturbance is None else Disturbance.model_validate(disturbance)
        self._size, self._depth, self._sees_truth = (image_size, image_size), depth, observation == "state"
        limits = self._vehicle
        self._limits = np.array([limits.max_speed, limits.max_speed, limits.max_climb, limits.max_yaw_rate])
        self._backend = make_backend(backend)
        self._sortie: Sortie | None = None

        self.action_space = Box(-1.0, 1.0, (4,), np.float32)
        spaces: dict[str, gymnasium.Space[Any]] = {
            "instruction": Box(0, 255, (INSTRUCTION_BYTES,), np.uint8),
            "odometry": Box(-FAR, FAR, (9,), np.float32),
        }
        if self._sees_truth:
            spaces["true_state"] = Box(-FAR, FAR, (12,), np.float32)
            spaces["true_reference_action"] = Box(-1.0, 1.0, (4,), np.float32)
        else:
            spaces["image"] = Box(0, 255, (*self._size, 3), np.uint8)
        if depth:
            spaces["depth"] = Box(0.0, FAR, self._size, np.float32)
        self.observation_space = Dict(list(spaces.items()))

    @property
    def sortie(self) -> Sortie:
        """The flight in progress, or the one just ended. It holds simulator truth."""
        if self._sortie is None:
            raise gymnasium.error.ResetNeeded("Call reset first.")
        return self._sortie

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, dict[str, Any]]:
        """Start the episode that `flyproof run` calls `seed`, or a random one. The one option is `opposite`."""
        super().reset(seed=seed)
        options = options or {}
        for key in options.keys() - {"opposite"}:
            raise unknown_name("option", key, ["opposite"])
        episode = make_episode(
            self._scenario,
            int(self.np_random.integers(2**31)) if seed is None else seed,
            self._split,
            opposite=options.get("opposite", False),
            vehicle=self._vehicle,
            disturbance=self._disturbance,
        )
        self._instruction = encode_instruction(episode.instruction)
        self._sortie = Sortie(episode, self._backend, keep_views=False)
        self._progress, self._stopping = Progress(), False
        self._consult_reference()
        return self._observe(), self._info()

    def step(self, action: NDArray[np.float32]) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        """Fly for 0.1 s. The time limit truncates; every other ending terminates."""
        sortie = self.sortie
        if sortie.ending is not None:
            raise gymnasium.error.ResetNeeded(f"The flight has ended ({sortie.ending}): call reset.")
        if np.shape(action) != (4,):
            raise InputError(f"An action has shape (4,), not {np.shape(action)}.")
        reward = 0.0
        if self._stopping:
            sortie.end(Ending.STOPPED)
        elif not np.isfinite(action).all():
            sortie.end(Ending.INVALID_PLAN, f"the action {action} is not finite")
        else:
            reward = self._fly(_within(np.asarray(action), 1.0) * self._limits)

        info = self._info()
        if sortie.ending is not None:
            verdict = self.verdict()
            reward += PASS_REWARD * verdict.passed + COLLISION_REWARD * (sortie.ending == Ending.COLLISION)
            reason = verdict.cause.reason if verdict.cause else ""
            info |= {"is_success": verdict.passed, "ending": str(sortie.ending), "reason": reason}
        truncated = sortie.ending == Ending.TIME_LIMIT
        return self._observe(), reward, sortie.ending is not None and not truncated, truncated, info

    def stop(self) -> None:
        """Declare the task done. The next `step` ignores its action and returns the verdict."""
        self._stopping = True

    def tilt_camera(self, angle: float) -> None:
        """Turn the camera towards this many radians above the horizon, over the next steps."""
        self.sortie.tilt_camera(angle)

    def verdict(self) -> Verdict:
        """The flight so far, judged as `flyproof run` would judge it."""
        return judge(as_written(self.sortie.flight())[1], self.sortie.episode.task)

    def render(self) -> Any:
        """The camera's picture, with `render_mode="rgb_array"`."""
        return self.sortie.observe(self._size).image if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        """Release the simulator."""
        self._backend.close()

    def _fly(self, command: Floats) -> float:
        """The reward is |c|^2 - |u - c|^2 a second, for the reference's command c and the motion u really made.

        Hovering earns nothing, obeying earns most, and going to and fro loses.
        """
        sortie, wanted = self.sortie, self._reference_action
        before, started = sortie.pose(), sortie.time
        sortie.step(command[:3], command[3])
        elapsed = sortie.time - started
        made = _along_heading(np.subtract(sortie.pose(), before), before) / elapsed / self._limits
        self._consult_reference()
        return float(elapsed * (2 * made @ wanted - made @ made))

    def _consult_reference(self) -> None:
        sortie, pose = self.sortie, self.sortie.pose()
        command, self._progress = sortie.episode.reference.step(pose, sortie.time, self._progress)
        if command is None:  # after a landing, staying means staying down
            motion = np.array([0.0, 0.0, -TOUCHDOWN_SPEED * sortie.touching, 0.0])
        else:
            motion = _along_heading(np.array(command[:4]), pose)
        self._reference_action = _within(motion / self._limits, 1.0)

    def _observe(self) -> Arrays:
        seen = self.sortie.observe(None if self._sees_truth else self._size, self._depth)
        odometry = seen.odometry
        arrays: Arrays = {
            "instruction": self._instruction.copy(),
            "odometry": _bounded([*odometry.position, odometry.yaw, *odometry.velocity, odometry.tilt, seen.time]),
        }
        if seen.image is not None:
            arrays["image"] = seen.image
        if seen.depth is not None:
            arrays["depth"] = _bounded(seen.depth)
        if self._sees_truth:
            arrays["true_state"] = self._true_state()
            arrays["true_reference_action"] = self._reference_action.astype(np.float32)
        return arrays

    def _true_state(self) -> NDArray[np.float32]:
        sortie = self.sortie
        pose, state, episode = sortie.pose(), sortie.state(), sortie.episode
        offset = np.zeros(3)
        if episode.target is not None:
            target = np.array(episode.scene.objects[episode.target].position)
            for mover in episode.scene.movers:
                if mover.object == episode.target:
                    target[:2] = mover.pose_at(sortie.time)[:2]
            offset = turned(target - state.position, -pose.yaw)
        velocity = turned(state.velocity, -pose.yaw)
        return _bounded(
            [*state.position, math.cos(pose.yaw), math.sin(pose.yaw), *velocity, state.angular_velocity[2], *offset]
        )

    def _info(self) -> dict[str, Any]:
        return {"instruction": self.sortie.episode.instruction, "seed": self.sortie.episode.seed}


def encode_instruction(text: str) -> NDArray[np.uint8]:
    """UTF-8, padded with zeros. Gymnasium's `Text` space does not survive vector environments."""
    encoded = text.encode()
    if len(encoded) > INSTRUCTION_BYTES:
        raise InputError(f"The instruction is {len(encoded)} bytes long, and an observation holds {INSTRUCTION_BYTES}.")
    return np.frombuffer(encoded.ljust(INSTRUCTION_BYTES, b"\0"), np.uint8)


def decode_instruction(padded: NDArray[np.uint8]) -> str:
    """The text of an observation's `instruction`."""
    return padded.tobytes().rstrip(b"\0").decode()


def _along_heading(motion: Floats, pose: Pose) -> Floats:
    """World-frame x, y, z and yaw as forward, left, up and yaw."""
    return np.array([*turned(motion, -pose.yaw).tolist(), motion[3]])


def _bounded(values: Any) -> NDArray[np.float32]:
    return _within(np.asarray(values, np.float32), FAR)


def _within(values: NDArray[Any], limit: float) -> NDArray[Any]:
    """`np.clip`, which takes several times as long on a few values."""
    return np.minimum(np.maximum(values, -limit), limit)
