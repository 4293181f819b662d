"""Weights and training folders stored with a released format. Never regenerate these samples.

training-2/ is from 0.2.0: each model's recipe.yaml, a small model's checkpoint, and the weights that it went on to.
weights-2.zip holds untrained networks of several sizes and designs, written by 0.2.0. Their values repeat, so that they
compress. flights-2.json is what 0.2.0's agents, in torch, answered to `observations` with them.
"""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from flyproof.agents.format2 import format2_agent
from flyproof.agents.weights import load_arrays
from flyproof.core.errors import InputError
from flyproof.envs.observation import Observation, Odometry
from flyproof.training import ppo, trainer
from flyproof.training.checkpoints import load_tensors, save_tensors
from flyproof.training.long_jobs import RECIPE, claim_folder

HERE = Path(__file__).parent
SAMPLES = HERE / "training-2"
FLIGHTS = json.loads((HERE / "flights-2.json").read_text())


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    with zipfile.ZipFile(HERE / "weights-2.zip") as archive:
        archive.extractall(folder)
    return folder


def observations(card, instruction):
    """Six, a second apart. The depth has holes, and the fourth has no reading at all."""
    rng, blocks = np.random.RandomState(0), np.ones((card.image_size[0] // 8,) * 2)
    for time in range(6):
        colours = np.kron(rng.randint(200, size=(8, 8, 3)), blocks[..., None])
        image = (colours + rng.randint(56, size=colours.shape)).astype(np.uint8)
        depth = np.kron(rng.uniform(-1, 9, (8, 8)), blocks) + rng.uniform(-0.5, 0.5, image.shape[:2])
        depth = np.where(depth > 8.5, np.inf, depth.clip(0) * (time != 3)).astype(np.float32)
        position, yaw, tilt = time * rng.uniform(-0.5, 0.5, 3), 0.4 * time, rng.uniform(-0.5, 0.1)
        odometry = Odometry(position, yaw, np.zeros(3), 0.6 * time, position + 0.1, np.eye(3), tilt)
        yield Observation(instruction, float(time), odometry, image, depth if card.depth else None)


def described(plan):
    """Its kind and other words, its numbers, and its rounded probabilities."""
    numbers = [plan.tilt or 0.0, getattr(plan, "period", 0.0), *np.ravel(getattr(plan, "values", []))]
    if hasattr(plan, "positions"):
        numbers += [*plan.times[[9, -1]], *plan.positions[[9, -1]].ravel(), *plan.rotations[-1].ravel()]
    words = [type(plan).__name__, *(move.name for move in getattr(plan, "moves", ())), plan.notes.get("chunk", "")]
    notes = {name: note for name, note in plan.notes.items() if name != "chunk"}
    return " ".join(words).strip(), [round(float(number), 6) for number in numbers], notes


def agent_of(flight, weights):
    return format2_agent(weights / flight["file"], flight["file"].partition("-")[0], **flight["options"])


@pytest.mark.parametrize("flight", FLIGHTS, ids=lambda flight: f"{flight['file']}{list(flight['options'].values())}")
def test_stored_weights_fly_as_they_did(flight, weights):
    agent = agent_of(flight, weights)
    assert json.loads(json.dumps({name: getattr(agent.card, name) for name in flight["card"]})) == flight["card"]
    for instruction, plans in flight["plans"].items():
        agent.reset(7)
        for observation, (words, numbers, notes) in zip(observations(agent.card, instruction), plans, strict=True):
            found = described(agent.act(observation))
            assert found == (words, pytest.approx(numbers, abs=1e-3), pytest.approx(notes, abs=1.5e-3))


@pytest.mark.parametrize("model", ["diffwam", "dreamfly", "warefly"])
def test_a_new_instruction_in_flight_is_read(model, weights):
    flight = next(flight for flight in FLIGHTS if flight["file"].startswith(model))
    agent, answers = agent_of(flight, weights), []
    first, second, *_ = observations(agent.card, "Land on the red pad.")
    for instruction in (first.instruction, "Orbit the blue drum twice."):
        agent.reset(0)
        agent.act(first)
        answers.append(described(agent.act(replace(second, instruction=instruction))))
    assert answers[0] != answers[1]


def test_stored_weights_fly_without_torch_and_with_telemetry_off(weights):
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
def hear(event, arguments):
    assert event != "import" or "onnxruntime" not in arguments[0] or os.environ.get("ORT_DISABLE_TELEMETRY") == "1"
sys.addaudithook(hear)
from flyproof.agents.format2 import format2_agent
from flyproof.runners import evaluate
agent = format2_agent("warefly-flow.safetensors", "warefly")
(result,) = evaluate(agent, scenario="vertical", episodes=1, video="none", workers=0, out="run").results
assert result.outcome == "failed", result
assert sys.modules.keys() & {"onnx", "onnxruntime", "onnxscript", "torch"} == {"onnxruntime"}
"""
    subprocess.run([sys.executable, "-c", program], cwd=weights, check=True)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("diffwam-format-1", {"depth": True}, "format 1, which has one readout and takes no depth"),
        ("diffwam-narrow", {"readout": "flsh"}, "Did you mean 'flash'"),
        ("warefly-flow", {}, "holds warefly weights, not diffwam"),
    ],
)
def test_what_a_file_cannot_do_is_refused(weights, name, options, words):
    with pytest.raises(InputError, match=words):
        format2_agent(weights / f"{name}.safetensors", "diffwam", **options)


def test_a_file_without_its_metadata_is_refused(tmp_path):
    save_tensors(tmp_path / "bare", {}, "warefly", {})
    with pytest.raises(InputError, match="bare is damaged: its metadata lacks 'design'"):
        format2_agent(tmp_path / "bare", "warefly")


def test_ppo_weights_of_format_1_still_open(tmp_path):
    save_tensors(tmp_path / "ppo.safetensors", {"bias": torch.ones(1)}, "ppo", {"format_version": 1})
    assert load_arrays(tmp_path / "ppo.safetensors", "ppo")[0]["bias"].item() == 1


def test_ppo_still_claims_its_stored_folder(tmp_path):
    shutil.copy(SAMPLES / "ppo.yaml", tmp_path / RECIPE)
    (tmp_path / "train-0000.npy").touch()
    with claim_folder(tmp_path, ppo.Recipe(scenario="land", steps=160_000)):
        assert (tmp_path / RECIPE).read_bytes() == (SAMPLES / "ppo.yaml").read_bytes()


def test_a_stored_checkpoint_goes_on_with_its_momentum_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "fastest_precision", lambda device: torch.float32)  # as the sample was trained
    model = torch.nn.Linear(32, 32)

    def losses(rng):
        inputs = torch.tensor(rng.normal(size=(64, 32))).float()
        return {"copy": (model(inputs) - inputs).square().mean()}

    trainer.fit(model, losses, 8, 0.1, Path(shutil.copy(SAMPLES / "step-4.safetensors", tmp_path)), len)
    expected, _ = load_tensors(SAMPLES / "step-8.safetensors", "linear")
    torch.testing.assert_close(dict(model.state_dict()), expected, rtol=0, atol=1e-5)
