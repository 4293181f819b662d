"""A policy that was trained in the Gymnasium environment, as an agent."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Dict

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.plans import Plan, Velocities
from flyproof.core.errors import InputError
from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.envs.spaces import Spaces, Teacher, sensors_of
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.vehicle import Vehicle


class GymnasiumPolicy(Agent):
    """Gives a policy the environment's observations and flies its actions, so it makes the same flight as there.

    Args:
        policy: A Stable-Baselines3 model, anything else with its `predict`, or a function from observation to action.
        observation: As for `FlightEnv`, and so are `image_size`, `depth`, `sensors` and `history`. If the policy has
            an `observation_space`, all are read from that. With "state" its scores are labelled as seeing the truth.
        history_period: As for `FlightEnv`.
        vehicle: The one that it was trained with. Its actions are shares of that vehicle's limits.
    """

    def __init__(
        self,
        policy: Any,
        observation: str = "camera",
        image_size: int = 128,
        depth: bool = False,
        vehicle: Vehicle | str | Path = "default",
        sensors: Sequence[str] = (),
        history: int = 0,
        history_period: float = 0.1,
    ) -> None:
        # A Stable-Baselines3 model holds its training environment too, which cannot be copied to a worker.
        self._policy, self._keys = policy.policy if has_predict(getattr(policy, "policy", None)) else policy, None
        if (space := getattr(policy, "observation_space", None)) is not None:
            if not isinstance(space, Dict):
                raise InputError(
                    "The policy was trained behind a wrapper: give GymnasiumPolicy a function that applies it."
                )
            self._keys = list(space.keys())
            shapes = {key.partition("_")[0]: space[key].shape or () for key in self._keys}
            observation = "state" if "true" in shapes else "camera"
            sensors, depth = sensors_of(self._keys), "depth" in shapes
            # A picture has three axes, with its channels first or last, and a history puts another before them.
            picture = shapes.get("image") or (*shapes.get("depth", (1, 1)), 1)
            image_size, history = picture[-2], picture[0] - 1 if len(picture) == 4 else 0
        self._spaces = spaces = Spaces(vehicle, observation, image_size, depth, sensors, history, history_period)
        if unknown := set(self._keys or ()) - set(spaces.observation.keys()):
            raise InputError(
                f"The policy wants the observation {min(unknown)!r}, which the environment does not give it."
            )
        self.card = AgentCard(
            spaces.request.image_size,
            depth,
            sees_truth=spaces.request.truth,
            max_speed=np.inf,
            max_yaw_rate=np.inf,
            sensors=spaces.request.sensors,
            history=history,
            history_period=history_period,
        )

    def reset(self, seed: int) -> None:
        self._memory: Any = None  # of a recurrent policy
        self._teacher: Teacher | None = None

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:
        self._teacher = Teacher(episode, self._spaces.limits)

    def act(self, observation: Observation) -> Plan:
        if self._teacher and observation.truth:
            self._teacher.consult(observation.truth, observation.time)
        arrays = self._spaces.encode(observation, self._teacher)
        arrays = {key: arrays[key] for key in self._keys or arrays}
        if has_predict(self._policy):
            action, self._memory = self._policy.predict(arrays, state=self._memory, deterministic=True)
        else:
            action = self._policy(arrays)
        rows = np.atleast_2d(action)
        return Velocities(self._spaces.command(rows) if rows.shape == (1, 4) else rows)  # the run names a wrong shape


def has_predict(policy: object) -> bool:
    """Whether it can be flown as a Stable-Baselines3 model is."""
    return not isinstance(policy, Agent | type) and callable(getattr(policy, "predict", None))
