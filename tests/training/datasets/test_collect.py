import csv
import json
import math

import numpy as np
import pandas
import pytest
from imageio_ffmpeg import read_frames
from PIL import Image

from flyproof.cli.main import main
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.datasets import collecting
from flyproof.training.datasets.demonstration import demonstrate

CAMERA = "observation.images.front"


def collect(out, *options):
    with pytest.raises(SystemExit) as stopped:
        main(
            ["collect", "--scenario", "traverse", "--episodes", "2", "--image-size", "64", "--out", str(out), *options]
        )
    return stopped.value.code


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def in_process(monkeypatch):
    """Spares the start of worker processes, and lists the episodes that were flown."""
    flown = []

    def run(calls, workers, on_done):
        for key, call in calls.items():
            call()
            flown.append(key)

    monkeypatch.setattr(collecting, "run_in_parallel", run)
    return flown


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("datasets") / "v3"
    assert collect(folder, "--workers", "2") == 0
    return folder


def test_a_lerobot_dataset_holds_what_the_camera_saw(dataset):
    episode = make_episode(load_scenario("traverse"), 1, "train")
    listed = pandas.read_parquet(dataset / "meta/episodes/chunk-000/file-000.parquet").iloc[1]
    rows = pandas.read_parquet(dataset / "data/chunk-000/file-001.parquet")
    _, *frames = read_frames(dataset / f"videos/{CAMERA}/chunk-000/file-001.mp4")
    assert list(listed["tasks"]) == [episode.instruction]
    assert len(rows) == len(frames) == listed["length"]
    assert list(rows["index"]) == list(range(listed["dataset_from_index"], listed["dataset_to_index"]))
    assert [action[5] for action in rows["action"]] == [0] * (len(rows) - 20) + [1] * 20
    seen = Simulation(episode, make_backend("bullet")).observe((64, 64)).image
    assert np.abs(np.frombuffer(frames[0], np.uint8).reshape(64, 64, 3) - seen.astype(int)).mean() < 8


def column(dataset, name):
    return np.concatenate([np.stack(pandas.read_parquet(path)[name]) for path in sorted(dataset.glob("data/*/*"))])


@pytest.mark.parametrize(("name", "in_openpi"), [("action", "actions"), ("observation.state", "state")])
def test_the_stored_statistics_keep_every_value_in_range(dataset, name, in_openpi):
    values, stored = column(dataset, name), json.loads((dataset / "meta/stats.json").read_text())[name]
    for low, high in (("min", "max"), ("q01", "q99"), ("q10", "q90")):
        assert (stored[low] <= values).all() and (values <= stored[high]).all()
        assert (np.subtract(stored[high], stored[low]) > 0.19).all()
    assert np.abs((values - stored["mean"]) / stored["std"]).max() < 5.01
    openpi = json.loads((dataset / "meta/norm_stats.json").read_text())["norm_stats"][in_openpi]
    assert openpi == {key: stored[key] for key in ("mean", "std", "q01", "q99")}


def test_groots_modalities_name_the_columns_that_they_slice(dataset):
    modality, info = (json.loads((dataset / f"meta/{name}.json").read_text()) for name in ("modality", "info"))
    sliced = {
        (kind, name): info["features"][feature]["names"][part["start"] : part["end"]]
        for kind, feature in (("state", "observation.state"), ("action", "action"))
        for name, part in modality[kind].items()
    }
    assert sliced == {
        ("state", "position"): ["x", "y", "z"],
        ("action", "velocity"): ["forward", "left", "up"],
        **{("state", name): [name] for name in ("yaw", "tilt")},
        **{("action", name): [name] for name in ("yaw_rate", "tilt", "stop")},
    }
    assert info["features"][modality["video"]["front"]["original_key"]]["dtype"] == "video"
    assert set(column(dataset, modality["annotation"]["human.task_description"]["original_key"])) == {0, 1}


def test_an_interrupted_collection_resumes_to_the_same_files(dataset, tmp_path, in_process, monkeypatch):
    whole = collecting.stage

    def interrupted(folder, *rest, **options):
        if in_process:
            raise KeyboardInterrupt
        whole(folder, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(collecting, "stage", interrupted)
        assert collect(tmp_path) != 0
    assert not (tmp_path / "meta").exists()
    assert collect(tmp_path) == 0
    assert in_process == ["traverse-train-0000", "traverse-train-0001"]
    assert files_of(tmp_path) == files_of(dataset)


def test_nothing_is_overwritten(dataset, tmp_path, capsys):
    before = files_of(dataset)
    (tmp_path / "notes.txt").write_text("mine")
    assert (collect(dataset, "--seed", "5"), collect(tmp_path), collect(dataset)) == (2, 2, 0)
    assert "other settings" in capsys.readouterr().err
    assert files_of(dataset) == before
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_the_older_lerobot_layout_has_the_same_rows(dataset, tmp_path, in_process):
    assert collect(tmp_path, "--layout", "lerobot-v2.1") == 0
    assert json.loads((tmp_path / "meta/info.json").read_text())["codebase_version"] == "v2.1"
    older, newer = tmp_path / "data/chunk-000/episode_000001.parquet", dataset / "data/chunk-000/file-001.parquet"
    assert older.read_bytes() == newer.read_bytes()


def test_warefly_steps_lead_from_each_pose_to_the_next(tmp_path, in_process):
    assert collect(tmp_path, "--layout", "warefly", "--rate", "1", "--recoveries", "0") == 0
    name, *_ = json.loads((tmp_path / "1fps/index.json").read_text())
    with (tmp_path / "1fps" / name / "episode.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["is_last"] for row in rows] == ["0"] * (len(rows) - 1) + ["1"]
    assert Image.open(tmp_path / "1fps" / name / "frames" / rows[-1]["frame_name"]).size == (64, 64)
    x, y, yaw, dx, dy = (
        np.array([float(row[key]) for row in rows]) for key in ("x", "y", "yaw_rad", "dx_local", "dy_local")
    )
    stepped = (x + 1j * y + (dx + 1j * dy) * np.exp(1j * yaw))[:-1]
    assert np.abs(stepped - (x + 1j * y)[1:]).max() < 0.3  # the vehicle lags the reference by a quarter of a second
    assert math.hypot(x[-1], y[-1]) > 4
    assert x[-1] != x[-3]  # the stop is not held, as this layout has `is_last`


def test_a_push_moves_the_vehicle_and_never_the_label():
    episode, backend = make_episode(load_scenario("orbit"), 0, "train"), make_backend("bullet")
    clean, pushed = (demonstrate(episode, backend, 16, 10, push, tilts=True) for push in (False, True))
    assert pushed.pushed and pushed.verdict.passed and not clean.pushed
    assert pushed.states[60:, 2].std() > 3 * clean.states[60:, 2].std()
    # On the circle, the expert's climb answers the error in height and nothing else.
    assert np.corrcoef(pushed.states[60:-1, 2], pushed.actions[60:-1, 2])[0, 1] < -0.999


@pytest.mark.parametrize("options", [("--layout", "lerobo"), ("--rate", "1"), ("--image-size", "65")])
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options):
    assert collect(tmp_path / "new", *options) == 2
    assert not (tmp_path / "new").exists()
