import shutil
from pathlib import Path

import pytest
import torch

from flyproof.agents.diffwam.agent import diffwam as diffwam_agent
from flyproof.agents.dreamfly.agent import dreamfly as dreamfly_agent
from flyproof.agents.plans import Moves, Poses, Steps, Stop
from flyproof.agents.vision.seeing import Vision
from flyproof.agents.warefly.agent import warefly as warefly_agent
from flyproof.core.errors import InputError
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training import warefly
from flyproof.training.checkpoints import load_tensors
from flyproof.training.diffwam import recipe as diffwam
from flyproof.training.dreamfly import recipe as dreamfly
from flyproof.training.vision import recipe as vision

ROUND = {"shards": 1, "steps": 2}
RELEASED = Path(__file__).parents[1] / "formats" / "training-2"


def brief(recipe, **changes):
    """Two steps of everything."""
    return recipe(**{name: 2 for name in recipe.model_fields if name.endswith("steps")}, **changes)


def first_observation(request):
    return Simulation(make_episode(load_scenario("navigate"), 0, "val"), make_backend("bullet")).read(request)


def first_plan(agent):
    agent.reset(0)
    return agent.act(first_observation(agent.card.request))


def test_diffwam_runs_from_nothing_to_an_agent_and_its_readouts_leave_the_world_model_frozen(tmp_path):
    sizes = {"scenarios": {"retreat+errands": 1}, "rounds": [ROUND], "width": 32, "blocks": 1}
    recipe = brief(diffwam.Recipe, studies=False, **sizes)
    weights = diffwam.train(recipe, tmp_path, 1, len)
    finished, _ = load_tensors(weights, "diffwam")
    for part, checkpoint in {"video": "self-play", "rewriter": "rewriter-0"}.items():
        trained, _ = load_tensors(tmp_path / f"{checkpoint}.safetensors", "checkpoint")
        for name in (name for name in trained if name.startswith("model/")):
            assert torch.equal(finished[name.replace("model/", f"{part}.")], trained[name].half())
    for readout in ("full", "flash", "reconstruct"):
        assert isinstance(first_plan(diffwam_agent(weights, readout)), Poses | Stop)
    assert diffwam_agent(weights).card.trained_for == ("retreat",)
    with pytest.raises(InputError, match="other settings"):
        diffwam.train(recipe.model_copy(update={"video_steps": 3}), tmp_path, 1, print)


@pytest.mark.heavy
def test_diffwams_studies_can_be_flown(tmp_path):
    diffwam.train(brief(diffwam.Recipe, scenarios={"retreat": 2}, rounds=[ROUND] * 2), tmp_path, 1, len)
    for name, readout in (("variants", "s2"), ("variants", "one-depth"), ("control", "flash")):
        assert isinstance(first_plan(diffwam_agent(tmp_path / f"{name}.safetensors", readout)), Poses | Stop)


@pytest.mark.parametrize(
    ("decoder", "plan"), [("masked", Moves), pytest.param("diffusion", Steps, marks=pytest.mark.heavy)]
)
def test_dreamfly_runs_from_nothing_to_an_agent(tmp_path, decoder, plan):
    sizes = {"scenarios": {"retreat": 1}, "rounds": [ROUND] * 2, "ablations": decoder != "masked"}
    agent = dreamfly_agent(
        dreamfly.train(brief(dreamfly.Recipe, design={"decoder": decoder}, **sizes), tmp_path, 1, len)
    )
    assert isinstance(first_plan(agent), plan | Stop)
    assert (tmp_path / "dreamfly-no-memory.safetensors").exists() == sizes["ablations"]


def test_warefly_runs_from_nothing_to_an_agent(tmp_path):
    sizes = {"scenarios": {"approach": 1}, "rounds": [ROUND], "width": 32, "blocks": 1}
    weights = warefly.train(brief(warefly.Recipe, heads=["tokens"], ship="tokens", **sizes), tmp_path, 1, len)
    plan = first_plan(warefly_agent(weights))
    assert (plan.values.shape, plan.period) == ((1, 4), 1.0)


def test_vision_runs_from_nothing_to_a_percept(tmp_path):
    weights = vision.train(
        brief(vision.Recipe, scenarios={"lane": 1, "refer": 1}, shards=1, frames=3), tmp_path, 1, len
    )
    seen = first_observation(diffwam_agent().card.request)
    assert Vision(weights).look(seen.image, None, seen.intrinsics, 0.0).depth.shape == (32, 32)


@pytest.mark.parametrize(("name", "policy"), {"diffwam": diffwam, "dreamfly": dreamfly, "warefly": warefly}.items())
def test_a_training_folder_of_release_0_2_is_named_and_left_as_it_is(tmp_path, name, policy):
    shutil.copy(RELEASED / f"{name}.yaml", tmp_path / "recipe.yaml")
    with pytest.raises(InputError, match=r"0\.2\.0.*still fly"):
        policy.train(policy.Recipe(), tmp_path, 1, len)
    assert [path.name for path in tmp_path.iterdir()] == ["recipe.yaml"]
    assert (tmp_path / "recipe.yaml").read_bytes() == (RELEASED / f"{name}.yaml").read_bytes()
