import pytest
import torch

from flyproof.agents.diffwam.agent import DiffWam
from flyproof.agents.dreamfly.agent import DreamFly
from flyproof.agents.plans import Moves, Poses, Steps, Stop
from flyproof.agents.warefly.agent import WareFly
from flyproof.agents.weights import load_tensors
from flyproof.core.errors import InputError
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training import warefly
from flyproof.training.diffwam import recipe as diffwam
from flyproof.training.dreamfly import recipe as dreamfly


def brief(recipe, **changes):
    """Two steps of everything."""
    return recipe(**{name: 2 for name in recipe.model_fields if name.endswith("steps")}, **changes)


def first_plan(agent):
    agent.reset(0)
    simulation = Simulation(make_episode(load_scenario("navigate"), 0, "val"), make_backend("bullet"))
    return agent.act(simulation.observe(agent.card.image_size))


def test_diffwam_runs_from_nothing_to_an_agent_and_its_readouts_leave_the_world_model_frozen(tmp_path):
    recipe = brief(diffwam.Recipe, scenarios={"mission": 1, "rotate": 1}, shards=1)
    weights = diffwam.train(recipe, tmp_path, 1, len)
    finished, _ = load_tensors(weights, "diffwam")
    first_phase, _ = load_tensors(tmp_path / "before-self-play.safetensors", "diffwam")
    played, _ = load_tensors(tmp_path / "self-play.safetensors", "checkpoint")
    assert not torch.equal(finished["video.video_out.weight"], first_phase["video.video_out.weight"])
    for name, tensor in first_phase.items():
        assert torch.equal(finished[name], played.get(name.replace("video.", "model/", 1), tensor).half())
    for readout in diffwam.VARIANTS:
        assert isinstance(first_plan(DiffWam(tmp_path / "variants.safetensors", readout)), Poses | Stop)
    assert DiffWam(weights).card.trained_for == ("mission", "rotate")
    with pytest.raises(InputError, match="other settings"):
        diffwam.train(recipe.model_copy(update={"world_steps": 3}), tmp_path, 1, print)


@pytest.mark.parametrize(("decoder", "plan"), [("masked", Moves), ("diffusion", Steps)])
def test_dreamfly_runs_from_nothing_to_an_agent(tmp_path, decoder, plan):
    sizes = {"scenarios": {"navigate": 1}, "teacher_shards": 1, "learner_shards": 1, "ablations": decoder == "masked"}
    agent = DreamFly(dreamfly.train(brief(dreamfly.Recipe, design={"decoder": decoder}, **sizes), tmp_path, 1, len))
    assert isinstance(first_plan(agent), plan | Stop)
    assert (tmp_path / "dreamfly-no-memory.safetensors").exists() == sizes["ablations"]


def test_warefly_runs_from_nothing_to_an_agent_for_each_head(tmp_path):
    recipe = brief(warefly.Recipe, scenarios={"approach": 1}, shards=1, image_size=64, episodes=2, rate=10)
    warefly.train(recipe, tmp_path, 1, len)
    for design in recipe.designs:
        plan = first_plan(WareFly(tmp_path / f"warefly-{design.name}.safetensors"))
        assert (plan.values.shape, plan.period) == ((1, 4), 0.1)

    # A release that flies other episodes has another fingerprint, and must not lock the user out of the folder.
    stored = tmp_path / "dataset/recipe.yaml"
    stored.write_text(stored.read_text().replace("2 of ", "2 of an earlier "))
    weights = (tmp_path / "warefly.safetensors").read_bytes()
    assert warefly.train(recipe, tmp_path, 1, len).read_bytes() == weights
