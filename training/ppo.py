"""PPO from Stable-Baselines3 on simulator state, with the environment's dense reward."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray

from flyproof.agents.ppo import STATE_WIDTH, state_features
from flyproof.core.errors import import_extra
from flyproof.core.storage import write_file
from flyproof.envs.environment import FlightEnv
from flyproof.envs.spaces import FAR
from flyproof.scenarios.scenario import load_scenario
from flyproof.scenarios.vehicle import Vehicle
from flyproof.training.checkpoints import load_tensors, save_tensors
from flyproof.training.long_jobs import Job, claim_folder

WEIGHTS = "ppo.safetensors"
ENVIRONMENTS = 8
ROLLOUT = 256  # steps of each environment between updates
CHECKPOINT_STEPS = 10 * ENVIRONMENTS * ROLLOUT
LEARNING_RATE = 1e-3


class Recipe(Job):
    scenario: str
    steps: int


class _TargetState(gymnasium.ObservationWrapper[Any, Any, Any]):
    """The reference's own action is withheld, or there would be nothing to learn but copying it."""

    def __init__(self, scenario: str) -> None:
        super().__init__(FlightEnv(scenario, observation="state"))
        self.observation_space = gymnasium.spaces.Box(-FAR, FAR, (STATE_WIDTH,), np.float32)

    def observation(self, observation: Any) -> NDArray[np.float32]:
        simulation = cast(FlightEnv, self.env).simulation
        return state_features(simulation.episode, simulation.pose(), simulation.odometry())


def train(recipe: Recipe, folder: Path, log: Callable[[str], None]) -> Path:
    """Train on from the folder's checkpoint, if it has one, and return the agent file."""
    sb3 = import_extra("stable_baselines3", "rl")
    with closing(_TargetState(recipe.scenario)) as trial:
        trial.reset(seed=0)  # a scenario that cannot be trained on must not claim the folder
    with claim_folder(folder, recipe):
        _learn(sb3, recipe, folder / WEIGHTS, log)
    agent = folder / "agent.yaml"
    if not agent.exists():  # the user may have added a label
        write_file(agent, f"agent: ppo\nweights: {WEIGHTS}\n".encode())
    return agent


def _learn(sb3: ModuleType, recipe: Recipe, weights: Path, log: Callable[[str], None]) -> None:
    name = load_scenario(recipe.scenario).name
    tensors, metadata = load_tensors(weights, "ppo") if weights.exists() else ({}, {"steps": 0})
    done = metadata["steps"]

    torch.set_num_threads(1)  # the network is too small to share out
    environments = sb3.common.vec_env.VecMonitor(
        sb3.common.vec_env.DummyVecEnv([partial(_TargetState, recipe.scenario)] * ENVIRONMENTS)
    )
    model = sb3.PPO(
        "MlpPolicy",
        sb3.common.vec_env.VecNormalize(environments, norm_obs=False, gamma=0.9),
        learning_rate=lambda _: LEARNING_RATE * (1 - done / recipe.steps),
        n_steps=ROLLOUT,
        batch_size=256,
        n_epochs=6,
        gamma=0.9,  # the reward is dense, so a short horizon learns fastest
        gae_lambda=0.85,
        policy_kwargs={"log_std_init": -1.2},
        seed=done,
        device="cpu",
    )
    if tensors:
        model.policy.load_state_dict(tensors)
    vehicle, started, first = Vehicle(), time.monotonic(), done
    limits = [vehicle.max_speed, vehicle.max_speed, vehicle.max_climb, vehicle.max_yaw_rate]
    while done < recipe.steps:
        model.learn(min(CHECKPOINT_STEPS, recipe.steps - done), reset_num_timesteps=False)
        done = first + model.num_timesteps
        # Not model.save, whose files hold pickles.
        save_tensors(weights, model.policy.state_dict(), "ppo", {"scenario": name, "steps": done, "limits": limits})
        passed = f"{np.mean(model.ep_success_buffer or [0]):.0%} of recent flights passed while exploring"
        log(f"{done}/{recipe.steps} steps ({time.monotonic() - started:.0f} s): {passed}")
    environments.close()
