"""The benchmark compares like with like. No speed is asserted."""

import json
import sys

import numpy as np
import pytest

from flyproof.cli import main as cli
from flyproof.cli.bench import batching, camera, results, scenes
from flyproof.cli.bench.environment import StepSpeed, beside_pyflyt
from flyproof.core.errors import InputError
from flyproof.envs.camera import Renderer


def test_json_and_tables_hold_the_same_consistent_figures(monkeypatch, capfd):
    for module in camera, results:
        monkeypatch.setattr(module, "POSES", 2)
    measured, measure = [], results.measure
    monkeypatch.setattr(results, "measure", lambda *options: measured.append(measure(*options)) or measured[0])
    with pytest.raises(SystemExit, match="0"):
        cli.main(["bench", "--json", "--rounds", "1", "--scenario", "land"])
    figures = json.loads(capfd.readouterr().out)

    assert [row["size"] for row in figures["camera"]] == [128, 224] * 2
    for row in figures["camera"]:
        assert row["depth_agreement"] > 0.9
        assert row["ratio"] == pytest.approx(row["tiny_renderer_ms"] / row["flyproof_ms"])
    ours, finer, *libraries = figures["meshes"]
    assert finer["triangles"] == 10 * ours["triangles"] and finer["depth_agreement"] > 0.99
    assert all(row["depth_agreement"] > (0.8 if row["drawn_by"] == "TinyRenderer" else 0.99) for row in libraries)
    base, *fuller = figures["scaling"]
    assert all(9 <= row["parts"] / base["parts"] <= 10 for row in fuller)
    step = figures["step"]
    assert step["simulated_seconds"] > 3 and step["real_time_factor"] * step["step_ms"] == pytest.approx(100)

    results.print_results(measured[0])
    assert f"{figures['camera'][1]['tiny_renderer_ms']:.1f}" in capfd.readouterr().out


def test_batches_are_timed_on_the_same_flights(monkeypatch, capfd):
    monkeypatch.setattr(batching, "CALL", 0.0)
    with pytest.raises(SystemExit, match="0"):
        cli.main(["bench", "--json", "--batch", "2", "--rounds", "1", "--scenario", "forward"])
    speed = batching.BatchSpeed(**json.loads(capfd.readouterr().out))
    assert (speed.episodes, speed.episodes_alone, speed.same_flights) == (2, 1, True)
    assert speed.ratio == pytest.approx(speed.per_minute / speed.per_minute_alone)
    results.print_batch_speed(speed)
    assert f"{speed.per_minute:.1f}" in capfd.readouterr().out


def test_the_larger_hall_is_closed_and_open_to_view():
    hall = scenes.warehouse()
    larger = scenes.larger(hall)
    frames = [Renderer(larger).render(pose, 64, 64, 90) for pose in scenes.poses(hall, 8)]
    assert min(frame.ids.min() for frame in frames) >= 0
    assert max(frame.depth.max() for frame in frames) > np.hypot(*hall.size[:2])


@pytest.mark.parametrize(
    ("python", "message"), [("no-such-python", "Cannot run"), (sys.executable, "No module named .PyFlyt")]
)
def test_an_interpreter_without_pyflyt_is_named(python, message):
    with pytest.raises(InputError, match=message):
        beside_pyflyt(python, StepSpeed("orbit", 1, 1.0, 1.0, 1.0, 1.0))
