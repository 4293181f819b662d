import json
import math

import numpy as np
import pytest
from PIL import Image

from flyproof.agents import Agent, AgentCard, Steps, Velocities
from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.batch.planning import plan_run
from flyproof.training.datasets.warefly import COLUMNS, read_warefly
from flyproof.training.open_loop.asking import Asker
from flyproof.training.open_loop.poses import pose_errors, score_poses
from flyproof.training.open_loop.steps import answer_all, integrated, score_steps


def run(*words):
    with pytest.raises(SystemExit) as exit:
        main([str(word) for word in words])
    return exit.value.code


def write_dataset(root, episodes=20, frames=5):
    """Each frame's brightness gives its forward step, and its place in the episode its turn."""
    rng, index = np.random.default_rng(0), {}
    for number in range(episodes):
        folder = root / "1fps" / f"episode-{number:03}"
        (folder / "frames").mkdir(parents=True)
        index[folder.name], rows = {"language_instruction": "Follow the café worker"}, [",".join(COLUMNS)]
        for frame in range(frames):
            shade, last = int(rng.integers(200)), frame == frames - 1
            Image.new("RGB", (40, 30), (shade,) * 3).save(folder / "frames" / f"{frame}.png")
            step = (0, 0, 0, 0) if last else (shade / 100, 0.1, 0, frame / 10)
            rows.append(",".join(map(str, [f"{frame}.png", int(last), 5 + frame, 7, 1.5, 2.0, *step])))
        (folder / "episode.csv").write_text("\n".join(rows) + "\n")
    (root / "1fps" / "index.json").write_text(json.dumps(index))
    return root


class ReadsTheShade(Agent):
    card = AgentCard(image_size=(8, 8), rate=1)

    def act(self, observation):
        assert observation.odometry.path_length == pytest.approx(observation.time)
        return Steps(np.array([[observation.image[0, 0, 0] / 100, 0.3, 0, -observation.time / 10]]))


def test_mae_and_r_of_each_channel(tmp_path):
    dataset, asker = read_warefly(write_dataset(tmp_path)), Asker(ReadsTheShade())
    scores = score_steps(asker, "", dataset, answer_all(asker, dataset, 0.0))
    assert (scores.episodes, scores.frames) == (3, 12)
    assert [each.mae.value for each in scores.channels.values()] == pytest.approx([0, 0.2, 0, 0.3], abs=1e-9)
    assert [each.r.value for each in scores.channels.values()] == pytest.approx([1, 0, 0, -1])
    assert scores.channels["yaw"].constant_mae.value == pytest.approx(0.1)


def test_a_faster_agent_is_held_for_the_datasets_period(tmp_path):
    class Fast(Agent):
        def act(self, observation):
            return Velocities(np.array([[0.5, 0, 0.2, 0]]))

    (answers, *_) = answer_all(Asker(Fast()), read_warefly(write_dataset(tmp_path)), 0.0)
    assert answers.planned[0] == pytest.approx([0.5, 0, 0.2, 0])


def test_the_papers_split_holds_out_76_of_507(tmp_path):
    dataset = read_warefly(write_dataset(tmp_path, 507, frames=1))
    held_out = [int(each.name[-3:]) for each in dataset.held_out]
    assert held_out == np.random.default_rng(0).permutation(507)[:76].tolist()
    assert len(dataset.training) == 431


def test_steps_add_up_in_the_heading_that_each_begins_with():
    path = integrated(np.array([[1, 0, 0, math.pi / 2], [2, 1, 0.5, 0]]))
    assert path == pytest.approx(np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0.5]]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_a_spreadsheet_saves_them_read_the_same(tmp_path, encoding):
    clean = read_warefly(write_dataset(tmp_path, 2)).held_out[0]
    for path in tmp_path.rglob("episode.csv"):
        path.write_text(path.read_text().replace(",", ";").replace("\n", "\r\n"), encoding=encoding)
    index = tmp_path / "1fps" / "index.json"
    index.write_text(json.dumps(json.loads(index.read_text()), ensure_ascii=False), encoding=encoding)
    saved = read_warefly(tmp_path).held_out[0]
    assert saved.instruction == clean.instruction
    assert np.array_equal(saved.steps, clean.steps)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("dyaw", "turn", "no header"), (",1.5,", ",high,", "line 2: z is 'high'"), ("0.png", "../0.png", "plain name")],
)
def test_a_bad_table_is_named(tmp_path, old, new, words):
    path = write_dataset(tmp_path, 2) / "1fps" / "episode-001" / "episode.csv"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"episode-001.*{words}"):
        read_warefly(tmp_path)


def test_pose_errors():
    right, planned = np.zeros((2, 5)), np.array([[3, 0, 0, math.pi / 2, 0], [0, 0, 4, 0, -math.pi / 6]])
    assert pose_errors(planned, right) == pytest.approx([math.sqrt(12.5), 3.5, 4, 60])


def test_hovering_is_as_far_off_as_the_reference_flies(tmp_path):
    assert run("open-loop", "--agent", "hover", "--scenario", "rotate", "--episodes", 2, "--out", tmp_path) == 0
    scores = json.loads((tmp_path / "open-loop.json").read_text())
    assert scores["rmse"]["value"] < 1e-6
    assert scores["rotation_deg"]["value"] > 20
    assert run("open-loop", "--agent", "hover", "--scenario", "forward", "--out", tmp_path) == 2
    assert json.loads((tmp_path / "open-loop.json").read_text()) == scores


def test_a_short_plan_is_also_scored_as_far_as_it_goes_and_one_scene_has_no_interval():
    class Brief(Agent):
        def act(self, observation):
            return Velocities(np.zeros((5, 4)))

    plan = plan_run(make_arguments(agent="brief", scenario="forward", episodes=1, pairs=True, disturb={"wind": [0, 1]}))
    scores = score_poses(Asker(Brief()), "brief", plan)
    assert (scores.short_plans, scores.rmse.interval) == (4, None)
    assert 0 < scores.rmse_while_planned.value < scores.rmse.value / 3
    assert "since 4 end before 5 s" in scores.lines()[-1]


def test_the_command_writes_plots_and_refuses_an_agent_that_needs_truth(tmp_path, capsys):
    dataset = write_dataset(tmp_path / "data")
    assert run("open-loop", "--agent", "random", "--dataset", dataset, "--out", tmp_path / "out") == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"open-loop.json", "scatter.png", "drift.png"}
    assert run("open-loop", "--agent", "expert", "--dataset", dataset, "--out", tmp_path / "other") == 2
    assert "simulator truth" in capsys.readouterr().err
