"""A policy that was trained in the Gymnasium environment, as an agent."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Dict

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.plans import Plan, Velocities
from flyproof.core.errors import InputError
from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.envs.spaces import Spaces, Teacher
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.vehicle import Vehicle


class GymnasiumPolicy(Agent):
    """Gives a policy the environment's observations and flies its actions, so it makes the same flight as there.

    Args:
        policy: A Stable-Baselines3 model, anything else with its `predict`, or a function from observation to action.
        observation: As for `FlightEnv`, and so are `image_size` and `depth`. If the policy has an
            `observation_space`, all three are read from that. With "state" its scores are labelled as seeing the truth.
        vehicle: The one that it was trained with. Its actions are shares of that vehicle's limits.
    """

    def __init__(
        self,
        policy: Any,
        observation: str = "camera",
        image_size: int = 128,
        depth: bool = False,
        vehicle: Vehicle | str | Path = "default",
    ) -> None:
        # A Stable-Baselines3 model holds its training environment too, which cannot be copied to a worker.
        self._policy, self._keys = policy.policy if has_predict(getattr(policy, "policy", None)) else policy, None
        if (space := getattr(policy, "observation_space", None)) is not None:
            if not isinstance(space, Dict):
                raise InputError(
                    "The policy was trained behind a wrapper: give GymnasiumPolicy a function that applies it."
                )
            self._keys, depth = list(space.keys()), "depth" in space.spaces
            observation = "state" if any(key.startswith("true_") for key in self._keys) else "camera"
            # The second axis is a side of the picture, whether its channels come first or last.
            image_size = next(((space[key].shape or ())[1] for key in self._keys if key in ("image", "depth")), 1)
        self._spaces = spaces = Spaces(vehicle, observation, image_size, depth)
        if unknown := set(self._keys or ()) - set(spaces.observation.keys()):
            raise InputError(
                f"The policy wants the observation {min(unknown)!r}, which the environment does not give it."
            )
        self.card = AgentCard(
            spaces.image_size, depth, sees_truth=spaces.sees_truth, max_speed=np.inf, max_yaw_rate=np.inf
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
