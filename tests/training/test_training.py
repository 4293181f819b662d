import numpy as np
import pytest
import torch

from flyproof.agents.networks.perception import Perception
from flyproof.agents.networks.reader import vocabulary_of
from flyproof.agents.ppo import Ppo
from flyproof.agents.situation import END, METRES, SIGHTING, offset_of, sighting_of
from flyproof.agents.sizes import Widths
from flyproof.agents.weights import FORMAT_VERSION, save_tensors
from flyproof.core.errors import InputError
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair
from flyproof.training import trainer
from flyproof.training.corpus import collect_corpus
from flyproof.training.grounding import Feeder
from flyproof.training.long_jobs import RECIPE, Job, claim_folder
from flyproof.training.meanings import sayings
from flyproof.training.samples import Sampling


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


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    sampling = Sampling(128, moments=4, glances=2, video=False)
    return collect_corpus(tmp_path_factory.mktemp("corpus"), {"mission": 2, "follow": 2}, 1, sampling, 1, len)


def test_a_target_is_labelled_where_the_picture_shows_it_even_as_it_walks(corpus):
    samples = corpus.take(np.arange(len(corpus)))
    whole = (
        (np.abs(samples["estimate"][:, 0]) < 0.5) & (samples["estimate"][:, 2] > 0) & (samples["estimate"][:, 3] > 0)
    )
    assert whole.sum() > 20
    for sample in samples[whole]:
        column = np.average(np.arange(256) % 16 + 0.5, weights=sample["target_pixels"])
        assert np.arctan(1 - column / 8) == pytest.approx(sample["estimate"][0], abs=0.15)
    assert np.abs(samples["motion"][samples["done"] == 1, :, :3]).max() < 0.45


def test_recalling_true_estimates_gives_the_true_target_and_end_in_every_stage(corpus):
    feeder = Feeder(Perception(vocabulary_of(corpus.meanings), Widths(), 128), corpus)
    truth, indices = corpus.column("estimate"), np.flatnonzero(feeder.shares({"follow": 0}) * ~corpus.column("glance"))
    told = feeder.situations(indices, truth, np.zeros((2, len(indices), 8)), [True] * len(indices))
    later = corpus.glimpse[indices] != corpus.first[indices]
    assert told[later, 9].all()  # a later stage knows its target from the flight's first frame
    for row, estimate in zip(told, truth[indices], strict=True):
        assert METRES * row[10:13] == pytest.approx(row[9] * offset_of(estimate[SIGHTING]), abs=0.05)
        assert METRES * row[18:21] == pytest.approx(row[17] * estimate[END][:3], abs=0.05)


def test_a_meaning_holds_nothing_that_the_words_leave_out():
    for name, fields in {"search": {"task", "kind"}, "orbit": {"task", "kind", "color", "direction"}}.items():
        assert sayings(make_episode(load_scenario(name), 0, "train"))[0].meaning.keys() == fields
    for episode in (make_episode(load_scenario("approach"), seed, "train") for seed in range(4)):
        named = sayings(episode)[0].meaning.keys() - {"task", "kind"}
        colors = "red orange yellow green blue purple white black"
        assert len(named) == sum(word in colors.split() for word in episode.instruction.split())


def test_a_pair_is_the_two_episodes_of_its_seed():
    scenario = load_scenario("mission")
    for episode in make_pair(scenario, 3, "val"):
        alone = make_episode(scenario, 3, "val", opposite=episode.opposite)
        assert (episode.task, episode.start, episode.reference) == (alone.task, alone.start, alone.reference)


def test_a_sighting_is_a_point():
    assert offset_of(sighting_of(np.array([3.0, -2.0, 1.0]))) == pytest.approx([3, -2, 1])


@pytest.mark.parametrize(
    ("metadata", "words"),
    [({"model": "words"}, "holds words weights"), ({"format_version": FORMAT_VERSION + 1}, "newer Flyproof")],
)
def test_weights_of_another_model_or_a_later_format_are_refused(tmp_path, metadata, words):
    save_tensors(tmp_path / "weights", {}, "ppo", metadata)
    with pytest.raises(InputError, match=words):
        Ppo(tmp_path / "weights")
