import pytest
import torch

from flyproof.agents.ppo import Ppo
from flyproof.agents.weights import FORMAT_VERSION
from flyproof.core.errors import InputError
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair
from flyproof.training import trainer
from flyproof.training.checkpoints import save_tensors
from flyproof.training.long_jobs import RECIPE, Job, claim_folder


def test_training_resumed_from_a_checkpoint_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_STEPS", 4)

    def fit(name, interrupt_at=None):
        torch.manual_seed(0)
        model, calls = torch.nn.Linear(32, 32).to(trainer.best_device()), []

        def losses(rng):
            calls.append(None)
            if len(calls) == interrupt_at:
                raise KeyboardInterrupt
            inputs = torch.tensor(rng.normal(size=(8, 32))).to(model.weight)
            return {"copy": (model(inputs) - inputs).square().mean()}

        trainer.fit(model, losses, 10, 0.1, tmp_path / name, lambda line: None)
        return model.weight, len(calls)

    undisturbed, _ = fit("whole")
    with pytest.raises(KeyboardInterrupt):
        fit("broken", interrupt_at=7)
    resumed, steps = fit("broken")
    assert steps == 6
    assert torch.equal(resumed, undisturbed)


@pytest.mark.parametrize(("precision", "rounded"), [(torch.float32, False), (torch.bfloat16, True)])
def test_muon_works_in_bfloat16_only_where_the_hardware_has_it(tmp_path, monkeypatch, precision, rounded):
    monkeypatch.setattr(trainer, "fastest_precision", lambda device: precision)
    model = torch.nn.Linear(32, 32)
    with torch.profiler.profile(record_shapes=True) as profile:
        trainer.fit(model, lambda rng: {"size": model.weight.square().sum()}, 1, 0.1, tmp_path / "checkpoint", len)
    types = {event.input_dtypes[0] for event in profile.events() if event.name == "aten::addmm"}
    assert types == {"c10::BFloat16" if rounded else "float"}


def test_a_users_recipe_does_not_make_their_folder_a_training_folder(tmp_path):
    class Recipe(Job):
        steps: int

    for name in ("theirs", "bare"):
        (tmp_path / name).mkdir()
        (tmp_path / name / RECIPE).write_text("steps: 3  # mine\n")
    (tmp_path / "theirs/diffwam.safetensors").write_text("mine")
    for _ in range(2):
        with pytest.raises(InputError, match="other files"), claim_folder(tmp_path / "theirs", Recipe(steps=3)):
            pass
        with claim_folder(tmp_path / "bare", Recipe(steps=3)):
            (tmp_path / "bare/world.safetensors").touch()
    assert (tmp_path / "bare" / RECIPE).read_text() == "steps: 3  # mine\n"


def test_a_pair_is_the_two_episodes_of_its_seed():
    scenario = load_scenario("mission")
    for episode in make_pair(scenario, 3, "val"):
        alone = make_episode(scenario, 3, "val", opposite=episode.opposite)
        assert (episode.task, episode.start, episode.reference) == (alone.task, alone.start, alone.reference)


@pytest.mark.parametrize(
    ("metadata", "words"),
    [({"model": "words"}, "holds words weights"), ({"format_version": FORMAT_VERSION + 1}, "newer Flyproof")],
)
def test_weights_of_another_model_or_a_later_format_are_refused(tmp_path, metadata, words):
    save_tensors(tmp_path / "weights", {}, "ppo", metadata)
    with pytest.raises(InputError, match=words):
        Ppo(tmp_path / "weights")
