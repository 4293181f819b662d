"""The Gymnasium environments."""

import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx

from flyproof.core.errors import InputError
from flyproof.envs import environment_id
from flyproof.envs.spaces import decode_instruction, encode_instruction
from flyproof.scenarios.scenario import load_scenario, make_episode, scenario_names
from flyproof.scenarios.suite import load_suite

SLOW_TO_MAKE = {entry.scenario for entry in load_suite("warehouse-smoke").entries} - {"dock", "retarget"}
STILL = np.zeros(4, np.float32)


def play(env, policy, seed=0):
    seen, _ = env.reset(seed=seed)
    total, terminated, truncated = 0.0, False, False
    while not (terminated or truncated):
        seen, reward, terminated, truncated, info = env.step(policy(seen))
        total += reward
    return total, truncated, info


def expert(seen):
    return seen["true_reference_action"]


@pytest.mark.parametrize(
    ("name", "options"),
    [("Orbit", {}), ("Traverse", {"depth": True, "image_size": 64}), ("Land", {"observation": "state"})],
)
def test_passes_gymnasiums_checker_without_a_warning(name, options):
    with gymnasium.make(f"flyproof/{name}-v0", **options) as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


@pytest.mark.parametrize(
    "scenario", [pytest.param(name, marks=[pytest.mark.heavy] * (name in SLOW_TO_MAKE)) for name in scenario_names()]
)
def test_every_scenario_has_an_id_that_flies_the_runs_episode(scenario):
    with gymnasium.make(environment_id(scenario), split="val", observation="state") as env:
        seen, info = env.reset(seed=4)
        assert seen in env.observation_space
        assert env.step(STILL)[0] in env.observation_space
    episode = make_episode(load_scenario(scenario), 4, "val")
    assert decode_instruction(seen["instruction"]) == info["instruction"] == episode.instruction
    assert seen["true_state"][:3] == approx(episode.start[:3], abs=1e-5)


def test_registering_loads_no_simulator():
    code = "import sys, flyproof.envs; assert not {'pybullet', 'numba', 'scipy', 'pydantic'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["Orbit", "Traverse", "Land"])
def test_obeying_the_reference_earns_most_and_passes(name):
    rng = np.random.default_rng(0)
    with gymnasium.make(f"flyproof/{name}-v0", observation="state") as env:
        obeyed, _, info = play(env, expert)
        assert info["is_success"], info["reason"]
        assert obeyed > 10
        hovered, _, info = play(env, lambda _: STILL)
        assert (info["is_success"], info["ending"], hovered) == (False, "settled", approx(0, abs=1e-6))
        assert info["reason"]
        assert play(env, lambda _: rng.uniform(-1, 1, 4).astype(np.float32))[0] < 0


def test_endings_other_than_success():
    with gymnasium.make("flyproof/Traverse-v0", observation="state") as env:
        total, truncated, info = play(env, lambda _: np.array([0, 0, -1, 0], np.float32))
        assert (total < -10, truncated, info["ending"]) == (True, False, "collision")
        _, truncated, info = play(env, lambda _: np.array([0, 0, 0, 1], np.float32))
        assert (truncated, info["ending"], info["is_success"]) == (True, "time_limit", False)
        assert play(env, lambda _: STILL + np.nan)[2]["ending"] == "invalid_plan"
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(STILL)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments_keep_instructions_and_take_the_separate_calls(mode):
    options = {"vector_kwargs": {"context": "spawn"}} if mode == "async" else {}
    envs = gymnasium.make_vec("flyproof/Orbit-v0", 2, vectorization_mode=mode, image_size=32, **options)
    try:
        seen, info = envs.reset(seed=7)
        assert [decode_instruction(row) for row in seen["instruction"]] == list(info["instruction"])
        assert info["seed"].tolist() == [7, 8]
        envs.call("tilt_camera", -1.5)
        assert envs.step(np.zeros((2, 4)))[0]["odometry"][:, 7] == approx(seen["odometry"][:, 7] - np.radians(9))
        envs.call("stop")
        _, _, terminated, _, info = envs.step(np.ones((2, 4)))
        assert terminated.all()
        assert info["ending"].tolist() == ["stopped"] * 2
        assert not set(envs.step(np.zeros((2, 4)))[4]["seed"]) & {7, 8}
    finally:
        envs.close()


def test_options():
    with gymnasium.make("flyproof/Orbit-v0", vehicle="palm", disturbance={"light": 0}, render_mode="rgb_array") as env:
        _, info = env.reset(seed=1)
        assert not env.render().any()
        assert env.unwrapped.simulation.episode.vehicle.name == "palm"
        assert env.reset(seed=1, options={"opposite": True})[1]["instruction"] != info["instruction"]
        with pytest.raises(InputError, match="Did you mean 'opposite'"):
            env.reset(options={"oposite": True})
    with pytest.raises(InputError, match="Did you mean 'state'"):
        gymnasium.make("flyproof/Orbit-v0", observation="states")


def test_an_instruction_is_never_cut():
    assert decode_instruction(encode_instruction("Tourne de 90° à gauche")) == "Tourne de 90° à gauche"
    with pytest.raises(InputError, match="600 bytes"):
        encode_instruction("é" * 300)
