import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from flyproof.agents.registry import load_agent
from flyproof.core.errors import InputError
from flyproof.envs import environment_id
from flyproof.envs.spaces import decode_instruction
from flyproof.training import ppo
from flyproof.training.checkpoints import load_tensors


@pytest.mark.parametrize(
    ("scenario", "observation"), [("orbit", "camera"), ("traverse", "camera"), ("land", "camera"), ("land", "state")]
)
@pytest.mark.filterwarnings("error")
def test_environments_pass_stable_baselines_checker(scenario, observation):
    check_env(gymnasium.make(environment_id(scenario), observation=observation).unwrapped)


@pytest.mark.parametrize(("kind", "options"), [(DummyVecEnv, {}), (SubprocVecEnv, {"start_method": "spawn"})])
def test_environments_work_in_its_vector_environments(kind, options):
    environments = make_vec_env("flyproof.envs:flyproof/Land-v0", 2, seed=3, vec_env_cls=kind, vec_env_kwargs=options)
    environments.reset()
    observations, _, _, infos = environments.step(np.zeros((2, 4), np.float32))
    environments.close()
    assert observations["image"].shape == (2, 128, 128, 3)
    assert [decode_instruction(row) for row in observations["instruction"]] == [info["instruction"] for info in infos]
    assert [info["seed"] for info in infos] == [3, 4]


def test_the_trained_agent_acts_as_stable_baselines_would(tmp_path, monkeypatch):
    monkeypatch.setattr(ppo, "ROLLOUT", 32)
    agent = load_agent(str(ppo.train(ppo.Recipe(scenario="land", steps=256), tmp_path, lambda line: None)))
    environment = ppo._TargetState("land")
    model = PPO("MlpPolicy", environment, device="cpu")
    model.policy.load_state_dict(load_tensors(tmp_path / ppo.WEIGHTS, "ppo")[0])
    features, _ = environment.reset(seed=1)
    simulation = environment.unwrapped.simulation
    agent.reveal(simulation.episode, simulation.pose)
    wanted = model.predict(features, deterministic=True)[0] * [2, 2, 1, 1.5]
    assert agent.act(simulation.observe(None)).values[0] == pytest.approx(wanted, abs=1e-6)
    assert agent.card.sees_truth


def test_resuming_keeps_an_agent_file_that_the_user_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(ppo, "ROLLOUT", 32)
    recipe = ppo.Recipe(scenario="land", steps=256)
    agent = ppo.train(recipe, tmp_path, len)
    agent.write_text(labelled := agent.read_text() + "label: mine\n")
    assert ppo.train(recipe, tmp_path, len).read_text() == labelled


def test_a_scenario_without_a_target_is_refused(tmp_path):
    with pytest.raises(InputError, match="names no object"):
        ppo.train(ppo.Recipe(scenario="rotate", steps=1), tmp_path / "new", print)
    assert not (tmp_path / "new").exists()
