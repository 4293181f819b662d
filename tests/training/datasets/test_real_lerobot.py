"""Against the real `lerobot` package. LEROBOT_PYTHON is the Python of an environment with 0.7 and its `smolvla`
and `training` extras, `websockets` and `msgpack`; LEROBOT_V21_PYTHON one with 0.3.3, the last to read v2.1."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas
import pytest
from imageio_ffmpeg import read_frames
from websockets.sync.client import connect

from flyproof.agents.remote.arrays import as_openpi, pack, unpack
from flyproof.runners import evaluate, standalone

pytestmark = pytest.mark.heavy

CAMERA = "observation.images.front"
READ = """
import json, sys
from lerobot.datasets.lerobot_dataset import LeRobotDataset
data = LeRobotDataset("local/flights", root=sys.argv[1], delta_timestamps={"action": [0, 0.1]}, video_backend="pyav")
last = data[len(data) - 1]
shapes = {name: list(last[name].shape) for name in (sys.argv[2], "observation.state", "action")}
stop = last["action"][0, 5].item()
print(json.dumps({"shapes": shapes, "task": last["task"], "stop": stop, "count": data.num_episodes}))
"""
NORMALISE = """
import json, sys, torch
from lerobot.configs.types import FeatureType, NormalizationMode, PolicyFeature
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.processor import NormalizerProcessorStep, TransitionKey, UnnormalizerProcessorStep
data = LeRobotDataset("local/flights", root=sys.argv[1], video_backend="pyav")
actions = torch.stack(list(data.hf_dataset["action"]))
found = {}
for mode in NormalizationMode:
    setup = {"action": PolicyFeature(FeatureType.ACTION, (6,))}, {FeatureType.ACTION: mode}, data.meta.stats
    scaled = NormalizerProcessorStep(*setup)({TransitionKey.ACTION: actions})[TransitionKey.ACTION]
    back = UnnormalizerProcessorStep(*setup)({TransitionKey.ACTION: scaled + 0.05})[TransitionKey.ACTION]
    found[mode.value] = [scaled.abs().max().item(), torch.equal(back[:, 5] > 0.5, actions[:, 5] == 1)]
print(json.dumps(found))
"""
MANUAL = Path(__file__).parents[3] / "docs/reference/training-data.md"
BRIEFLY = ["--num_workers=0", "--policy.device=cpu"]


def python_of(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


def collect(folder, layout, scenario="traverse"):
    options = ["--scenario", scenario, "--episodes", "2", "--image-size", "64", "--layout", layout, "--workers", "1"]
    program = "from flyproof.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", program, "collect", *options, "--out", folder], check=True)


@pytest.mark.parametrize(
    ("layout", "variable"), [("lerobot", "LEROBOT_PYTHON"), ("lerobot-v2.1", "LEROBOT_V21_PYTHON")]
)
def test_lerobot_loads_a_collected_dataset(tmp_path, layout, variable):
    python = python_of(variable)
    collect(tmp_path, layout)
    printed = subprocess.check_output([python, "-c", READ, tmp_path, CAMERA], cwd=tmp_path)
    assert json.loads(printed.splitlines()[-1]) == {
        "shapes": {CAMERA: [3, 64, 64], "observation.state": [5], "action": [2, 6]},
        "task": json.loads((tmp_path / "flyproof.json").read_text())["episodes"][-1]["instruction"],
        "stop": 1,
        "count": 2,
    }


@pytest.mark.parametrize("scenario", ["orbit", "rotate", "land"])
def test_each_normalisation_mode_gives_small_numbers_and_the_stop_back(tmp_path, scenario):
    python = python_of("LEROBOT_PYTHON")
    collect(tmp_path, "lerobot", scenario)
    found = json.loads(subprocess.check_output([python, "-c", NORMALISE, tmp_path], cwd=tmp_path).splitlines()[-1])
    assert found.keys() == {"MEAN_STD", "MIN_MAX", "QUANTILES", "QUANTILE10", "IDENTITY"}
    assert all(largest < 5.01 and stops for largest, stops in found.values()), found


def train(python, folder, options):
    subprocess.run([python, "-m", "lerobot.scripts.lerobot_train", *options, *BRIEFLY], cwd=folder, check=True)
    stored = json.loads((folder / "tuned/checkpoints/last/pretrained_model/train_config.json").read_text())
    assert not (stored["trackio"]["enable"] or stored["policy"]["push_to_hub"] or stored["save_checkpoint_to_hub"])


def documented_options():
    line = re.search(r"^lerobot-train (.*)", MANUAL.read_text().replace("\\\n", ""), re.MULTILINE)[1].split()
    assert {"--trackio.enable=false", "--policy.push_to_hub=false"} <= set(line)  # before anything can upload
    return line


@contextmanager
def served(python, folder):
    script = f"{standalone.__path__[0]}/lerobot_server.py"
    command = [python, script, "tuned/checkpoints/last/pretrained_model", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if line.startswith("Serving")).split()[-1]
        finally:
            server.terminate()


def test_smolvla_tuned_by_the_manuals_command_flies_through_the_server_script(tmp_path):
    python = python_of("LEROBOT_PYTHON")
    collect(tmp_path / "data/orbit", "lerobot")
    small = """--steps=2 --batch_size=1 --policy.vlm_model_name=HuggingFaceTB/SmolVLM2-256M-Video-Instruct
        --policy.num_vlm_layers=2 --policy.num_steps=2 --policy.resize_imgs_with_padding=[128,128]"""
    train(python, tmp_path, documented_options() + small.split())
    with served(python, tmp_path) as address:
        run = evaluate(address, scenario="traverse", episodes=1, split="val", video="none", out=tmp_path / "run")
    (result,) = run.results
    record = run.record(result.id)
    assert record.flight.ending not in ("agent_error", "invalid_plan")
    assert any(plan["kind"] == "velocities" and plan["status"] == "flown" for plan in record.plans)


def test_a_policy_trained_under_quantile_normalisation_stops_where_the_expert_did(tmp_path):
    python, data = python_of("LEROBOT_PYTHON"), tmp_path / "data/orbit"
    collect(data, "lerobot")
    act = """--policy.type=act --steps=300 --batch_size=8 --policy.optimizer_lr=5e-4 --policy.use_vae=false
        --policy.pretrained_backbone_weights=null --policy.dim_model=64 --policy.dim_feedforward=128
        --policy.n_encoder_layers=1 --policy.chunk_size=4 --policy.n_action_steps=4
        --policy.normalization_mapping={"VISUAL":"IDENTITY","STATE":"QUANTILES","ACTION":"QUANTILES"}"""
    train(python, tmp_path, [each for each in documented_options() if "vl" not in each] + act.split())
    states = pandas.read_parquet(data / "data/chunk-000/file-000.parquet")["observation.state"].tolist()
    _, *frames = read_frames(data / f"videos/{CAMERA}/chunk-000/file-000.mp4")
    stops = []
    with served(python, tmp_path) as address, connect(address.replace("openpi", "ws"), proxy=None) as server:
        column = unpack(server.recv())["flyproof"]["wiring"]["action"]["columns"].index("stop")
        for at in (0, len(frames) // 4, -1):
            image = np.frombuffer(frames[at], np.uint8).reshape(64, 64, 3)
            server.send(pack({"image": image, "state": states[at], "prompt": "Fly through."}, as_openpi))
            stops.append(unpack(server.recv())["actions"][0, column])
    assert stops == pytest.approx([0, 0, 1], abs=0.4)
