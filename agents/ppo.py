"""A policy trained by `flyproof train ppo`. It sees simulator state, not the camera or the words."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.plans import Plan, Velocities
from flyproof.agents.weights import read_metadata, weights_hash
from flyproof.core.errors import InputError
from flyproof.core.frames import Pose, turned
from flyproof.envs.observation import Observation, Odometry
from flyproof.scenarios.episode import Episode

STATE_WIDTH = 11


def state_features(episode: Episode, pose: Pose, odometry: Odometry) -> NDArray[np.float32]:
    """The top of the target (on a coarse and a fine scale), the velocity and the height, in the heading frame."""
    if episode.target is None:
        raise InputError(f"Scenario {episode.scenario!r} names no object, and a PPO policy is told of nothing else.")
    target = episode.scene.objects[episode.target]
    offset = turned(np.add(target.position, [0.0, 0.0, target.height]) - pose[:3], -pose.yaw)
    near = np.exp(-np.hypot(*offset[:2]))
    velocity = turned(odometry.velocity, -odometry.yaw)
    return np.array([*offset / 3, *np.tanh(1.5 * offset), 2 * near, *velocity, pose.z - 1], dtype=np.float32)


class Ppo(Agent):
    """The mean action of Stable-Baselines3's `MlpPolicy`, computed without it."""

    def __init__(self, weights: Path | str) -> None:
        metadata = read_metadata(Path(weights), "ppo")
        tensors = load_file(weights)
        names = ("mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net")
        self._layers = [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]
        self._limits = np.array(metadata["limits"])
        self.card = AgentCard(
            image_size=None,
            sees_truth=True,
            trained_for=(metadata["scenario"],),
            description="PPO on simulator state: it is told where the target is.",
            weights=weights_hash(Path(weights)),
        )

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:
        self._episode, self._true_pose = episode, true_pose

    def act(self, observation: Observation) -> Plan:
        values = state_features(self._episode, self._true_pose(), observation.odometry)
        *hidden, (last_weight, last_bias) = self._layers
        for weight, bias in hidden:
            values = np.tanh(weight @ values + bias)
        return Velocities(np.clip(last_weight @ values + last_bias, -1.0, 1.0)[None] * self._limits)
