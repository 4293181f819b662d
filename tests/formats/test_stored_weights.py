"""Weights and training folders stored with a released format. Never regenerate these samples."""

import shutil
from pathlib import Path

import pytest
import torch

from flyproof.agents.diffwam.agent import DiffWam
from flyproof.agents.weights import load_tensors
from flyproof.envs.backends import make_backend
from flyproof.runners.episode_loop import fly
from flyproof.runners.training.diffwam.recipe import Recipe, train
from flyproof.scenarios.checks import judge
from flyproof.scenarios.files import load_yaml
from flyproof.scenarios.scenario import load_scenario, make_episode

SAMPLES = Path(__file__).parent


@pytest.mark.parametrize(("scenario", "end"), [("traverse", (1.826, 1.850, 1.919)), ("land", (0.405, 2.588, 0.850))])
def test_format_1_weights_fly_as_they_did(scenario, end):
    episode = make_episode(load_scenario(scenario), 0, "val")
    flight = fly(episode, DiffWam(SAMPLES / "diffwam-1.safetensors"), make_backend("bullet")).flight
    assert judge(flight, episode.task).passed
    assert flight.position[-1] == pytest.approx(end, abs=0.02)


def test_training_goes_on_from_a_format_1_folder_and_leaves_its_files(tmp_path):
    folder = shutil.copytree(SAMPLES / "training-1", tmp_path / "training")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    recipe = load_yaml(folder / "recipe.yaml", Recipe)
    brief = recipe.model_copy(update={name: 1 for name in Recipe.model_fields if name.endswith("steps")})
    finished, _ = load_tensors(train(brief, folder, 1, len), "diffwam")
    stored, _ = load_tensors(folder / "world.safetensors", "checkpoint")
    for now, then in (("perception.encoder.frame_places", "frame_places"), ("video.video_places", "video_places")):
        assert torch.allclose(finished[f"{now}.weight"].float(), stored[f"model/world.{then}.weight"], atol=0.002)
    assert all(path.read_bytes() == content for path, content in before.items())
