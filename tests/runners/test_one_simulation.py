"""The same actions give the same flight through a run, Gymnasium, data collection, a preview and doctor."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO

from flyproof.agents import AgentCard, GymnasiumPolicy
from flyproof.agents.baselines import Expert
from flyproof.agents.rehearsal import expert_moments
from flyproof.core.errors import InputError
from flyproof.envs.backends import make_backend
from flyproof.envs.environment import FlightEnv
from flyproof.runners import evaluate
from flyproof.runners.preview import try_seeds
from flyproof.runners.rollout import rollout
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.datasets.demonstration import demonstrate


def test_the_expert_makes_one_flight_through_each(tmp_path):
    scenario = load_scenario("traverse")
    episode = make_episode(scenario, 0, "val")
    with closing(make_backend()) as backend:
        flight = rollout(episode, Expert(), backend).flight
        flown = flight.position[~flight.braking]
        seen = expert_moments(episode, backend, AgentCard(image_size=None), 60)
        states = demonstrate(episode, backend, 16, 10, pushed=False, tilts=True).states
    assert np.array([step.pose[:3] for step in seen]) == pytest.approx(flown, abs=1e-9)
    assert states[:, :3] == pytest.approx(np.array([step.observation.odometry.position for step in seen]), abs=1e-9)
    assert try_seeds(scenario, [0], "val", episode.vehicle)[0].flight.position.tobytes() == flight.position.tobytes()
    run = evaluate("expert", "traverse", split="val", episodes=1, video="none", workers=0, out=tmp_path)
    assert run.record("traverse-val-0000").flight.position == pytest.approx(flight.position, abs=6e-5)

    with FlightEnv("traverse", split="val", observation="state") as env:
        env.reset(seed=0)
        progress, ended = Progress(), False
        while not ended:
            pose = env.simulation.pose()
            command, progress = episode.reference.step(pose, env.simulation.time, progress)
            if command is None:
                env.stop()
            vx, vy, vz, yaw_rate = (command or (0, 0, 0, 0))[:4]
            level = complex(vx, vy) * np.exp(-1j * pose.yaw)
            ended = env.step(np.array([level.real / 2, level.imag / 2, vz, yaw_rate / 1.5]))[2]
        assert env.simulation.flight().position == pytest.approx(flight.position, abs=1e-9)


@pytest.mark.parametrize(("options", "workers"), [({"observation": "state"}, 1), ({"image_size": 40}, 0)])
def test_a_stable_baselines3_model_is_scored_as_it_is(tmp_path, options, workers):
    with FlightEnv("rotate", split="val", **options) as env:
        model = PPO("MultiInputPolicy", env, seed=0, n_steps=8, batch_size=8, device="cpu")
        model.policy.action_net.weight.data *= 40  # untrained, it would hardly move
        observation, ended = env.reset(seed=3)[0], False
        while not ended:
            observation, _, terminated, truncated, info = env.step(model.predict(observation, deterministic=True)[0])
            ended = terminated or truncated
        flight = env.simulation.flight()
    run = evaluate(model, "rotate", split="val", seed=3, episodes=1, video="none", workers=workers, out=tmp_path)
    (result,) = run.results
    assert (result.ending, result.reason) == (info["ending"], info["reason"])
    assert np.ptp(flight.position, axis=0).max() > 1
    assert run.record(result.id).flight.position == pytest.approx(flight.position, abs=1e-3)
    assert run.info.agent.sees_truth == ("observation" in options)


def test_a_policy_that_was_trained_behind_a_wrapper_is_refused():
    flattened = gymnasium.wrappers.FlattenObservation(FlightEnv("rotate", observation="state"))
    with flattened as env, pytest.raises(InputError, match="behind a wrapper"):
        GymnasiumPolicy(PPO("MlpPolicy", env, device="cpu"))
