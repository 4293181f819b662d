"""Weights and training folders stored with a released format. Never regenerate these samples.

training-2/ is from 0.2.0: each model's recipe.yaml, a small model's checkpoint, and the weights that it went on to.
"""

import shutil
from pathlib import Path

import pytest
import torch

from flyproof.agents.weights import load_tensors, save_tensors
from flyproof.cli.main import main
from flyproof.training import ppo, trainer, warefly
from flyproof.training.diffwam import recipe as diffwam
from flyproof.training.dreamfly import recipe as dreamfly
from flyproof.training.long_jobs import RECIPE, claim_folder

SAMPLES = Path(__file__).parent / "training-2"
RECIPES = {
    "diffwam": diffwam.Recipe(),
    "dreamfly": dreamfly.Recipe(),
    "warefly": warefly.Recipe(),
    "ppo": ppo.Recipe(scenario="land", steps=160_000),
}


@pytest.mark.parametrize("model", RECIPES)
def test_the_default_recipe_still_claims_its_stored_folder(tmp_path, model):
    shutil.copy(SAMPLES / f"{model}.yaml", tmp_path / RECIPE)
    (tmp_path / "train-0000.npy").touch()
    with claim_folder(tmp_path, RECIPES[model]):
        assert (tmp_path / RECIPE).read_bytes() == (SAMPLES / f"{model}.yaml").read_bytes()


def test_a_stored_checkpoint_goes_on_with_its_momentum_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "fastest_precision", lambda device: torch.float32)  # as the sample was trained
    model = torch.nn.Linear(32, 32)

    def losses(rng):
        inputs = torch.tensor(rng.normal(size=(64, 32))).float()
        return {"copy": (model(inputs) - inputs).square().mean()}

    trainer.fit(model, losses, 8, 0.1, Path(shutil.copy(SAMPLES / "step-4.safetensors", tmp_path)), len)
    expected, _ = load_tensors(SAMPLES / "step-8.safetensors", "linear")
    torch.testing.assert_close(dict(model.state_dict()), expected, rtol=0, atol=1e-5)


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main([*map(str, arguments)])
    assert stopped.value.code == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_diffwam_weights_of_format_1_are_refused_in_one_line(tmp_path, capsys):
    save_tensors(tmp_path / "old.safetensors", {}, "diffwam", {"format_version": 1})
    (tmp_path / "old.yaml").write_text("agent: diffwam\nweights: old.safetensors\n")
    line = refusal(capsys, "run", "--agent", tmp_path / "old.yaml", "--scenario", "land", "--out", tmp_path / "run")
    assert "old.safetensors: diffwam weights of format 1 are no longer read" in line


def test_other_weights_of_format_1_still_open(tmp_path):
    save_tensors(tmp_path / "ppo.safetensors", {"bias": torch.ones(1)}, "ppo", {"format_version": 1})
    assert load_tensors(tmp_path / "ppo.safetensors", "ppo")[0]["bias"].item() == 1


def test_a_diffwam_folder_of_format_1_is_refused_and_left_as_it_is(tmp_path, capsys):
    (tmp_path / RECIPE).write_text("format: 1\nscenarios: {orbit: 1}\nworld_steps: 2\n")
    assert "format 1 is no longer supported" in refusal(capsys, "train", "diffwam", "--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [RECIPE]
