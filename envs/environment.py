"""A scenario as a Gymnasium environment."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats
from flyproof.envs.backends import choose_backend, make_backend
from flyproof.envs.simulation import Simulation
from flyproof.envs.spaces import Arrays, Spaces, Teacher, along_heading
from flyproof.scenarios.checks import Verdict
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Split
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.vehicle import Vehicle

PASS_REWARD = 10.0
COLLISION_REWARD = -10.0


class FlightEnv(gymnasium.Env[Any, NDArray[np.float32]]):
    """Fly one scenario at 10 Hz. docs/reference/gymnasium.md describes the observations and the reward.

    The action is (forward, left, up, counter-clockwise yaw rate) in the heading frame, as shares of the vehicle's
    limits. `stop`, `decline` and `tilt_camera` are separate calls.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / CONTROL_DT)}  # noqa: RUF012 - Gymnasium's attribute

    def __init__(
        self,
        scenario: str | Path,
        *,
        split: Split = "train",
        observation: Literal["camera", "state"] = "camera",
        image_size: int = 128,
        depth: bool = False,
        vehicle: Vehicle | str | Path | None = None,
        disturbance: Disturbance | Mapping[str, float] | None = None,
        backend: str = "bullet",
        render_mode: str | None = None,
        sensors: Sequence[str] = (),
        history: int = 0,
        history_period: float = 0.1,
    ) -> None:
        """`observation="state"` renders nothing, and gives simulator truth under keys that start with `true_`."""
        vehicle = vehicle or choose_backend(backend).options.vehicle
        self._spaces = spaces = Spaces(vehicle, observation, image_size, depth, sensors, history, history_period)
        self.action_space, self.observation_space, self.render_mode = spaces.action, spaces.observation, render_mode
        self._scenario, self._split, self._size = load_scenario(str(scenario)), split, (image_size, image_size)
        self._disturbance = None if disturbance is None else Disturbance.model_validate(disturbance)
        self._backend = make_backend(backend)
        self._simulation: Simulation | None = None

    @property
    def simulation(self) -> Simulation:
        """The flight in progress, or the one just ended. It holds simulator truth."""
        if self._simulation is None:
            raise gymnasium.error.ResetNeeded("Call reset first.")
        return self._simulation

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
            vehicle=self._spaces.vehicle,
            disturbance=self._disturbance,
        )
        self._simulation = Simulation(episode, self._backend, keep_views=False)
        self._teacher = Teacher(episode, self._spaces.limits)
        self._finish: tuple[Ending, str] | None = None  # as asked for, with the reason for declining
        self._teacher.consult(self._simulation.truth(), 0.0)
        return self._observe(), self._info()

    def step(self, action: NDArray[np.float32]) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        """Fly for 0.1 s.

        Args:
            action: (4,): forward, left, up and counterclockwise yaw rate, as shares of the vehicle's limits.

        Returns:
            The observation, the reward, `terminated`, `truncated` and `info`. Only the time limit truncates. At the
            last step `info` also has `is_success`, `ending` and `reason`.
        """
        simulation = self.simulation
        if simulation.ending is not None:
            raise gymnasium.error.ResetNeeded(f"The flight has ended ({simulation.ending}): call reset.")
        if np.shape(action) != (4,):
            raise InputError(f"An action has shape (4,), not {np.shape(action)}.")
        reward = 0.0
        finish, self._finish = self._finish, None
        if finish and finish[0] == Ending.STOPPED and simulation.will_change:
            changes = simulation.changes_made
            while simulation.ending is None and simulation.changes_made == changes:
                reward += self._fly(np.zeros(4))
        elif finish:
            simulation.end(*finish)
        elif not np.isfinite(action).all():
            simulation.end(Ending.INVALID_PLAN, f"the action {action} is not finite")
        else:
            reward = self._fly(self._spaces.command(np.asarray(action)))

        info = self._info()
        if simulation.ending is not None:
            verdict = self.verdict()
            reward += PASS_REWARD * verdict.passed + COLLISION_REWARD * (simulation.ending == Ending.COLLISION)
            reason = verdict.cause.reason if verdict.cause else ""
            info |= {"is_success": verdict.passed, "ending": str(simulation.ending), "reason": reason}
        truncated = simulation.ending == Ending.TIME_LIMIT
        return self._observe(), reward, simulation.ending is not None and not truncated, truncated, info

    def stop(self) -> None:
        """Declare the task done. The next `step` ignores its action and returns the verdict.

        If the instruction has yet to change, that step instead holds still until it does, and the flight goes on.
        """
        self._finish = Ending.STOPPED, ""

    def decline(self, reason: str = "") -> None:
        """Declare that the task cannot or should not be done. The next `step` brakes, and returns the verdict."""
        self._finish = Ending.DECLINED, reason

    def tilt_camera(self, angle: float) -> None:
        """Turn the camera towards this many radians above the horizon, over the next steps."""
        self.simulation.tilt_camera(angle)

    def verdict(self) -> Verdict:
        """The flight so far, judged as `flyproof run` would judge it."""
        return self.simulation.verdict()

    def render(self) -> Any:
        """The camera's picture, with `render_mode="rgb_array"`."""
        return self.simulation.observe(self._size).image if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        """Release the simulator."""
        self._backend.close()

    def _fly(self, command: Floats) -> float:
        """The reward is |c|^2 - |u - c|^2 a second, for the reference's command c and the motion u really made.

        Hovering earns nothing, obeying earns most, and going to and fro loses. With no reference it is 0.
        """
        simulation, wanted = self.simulation, self._teacher.action
        before, started = simulation.pose(), simulation.time
        simulation.step(command[:3], command[3])
        elapsed = simulation.time - started
        made = along_heading(np.subtract(simulation.pose(), before), before) / elapsed / self._spaces.limits
        self._teacher.consult(simulation.truth(), simulation.time)
        return 0.0 if simulation.episode.reference.missing else float(elapsed * (2 * made @ wanted - made @ made))

    def _observe(self) -> Arrays:
        return self._spaces.encode(self.simulation.read(self._spaces.request), self._teacher)

    def _info(self) -> dict[str, Any]:
        return {"instruction": self.simulation.instruction, "seed": self.simulation.episode.seed}
