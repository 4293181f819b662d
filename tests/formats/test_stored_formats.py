"""What users stored with a released format must open in every later release. Never regenerate these samples."""

import shutil
from pathlib import Path

import pytest

from flyproof.runners import compare, evaluate, read_run
from flyproof.runners.batch.rescoring import rescore
from flyproof.runners.pins import pin_episodes
from flyproof.runners.report import write_report
from flyproof.runners.video import write_video
from flyproof.scenarios.checks import judge

SAMPLES = Path(__file__).parent


@pytest.fixture
def run(tmp_path):
    return read_run(shutil.copytree(SAMPLES / "run-1", tmp_path / "run"))


def test_a_format_1_run_opens_whole(run):
    record = run.record("vertical-val-0000")
    assert (run.summary.episodes, run.summary.failed, run.info.agent.name) == (1, 1, "random")
    assert judge(record.flight, record.task).cause.key == record.result.cause == "move: line"
    assert record.plans[0]["status"] == "flown"
    assert record.scene.objects[0].kind == "floor"
    assert record.reference.position[0] == pytest.approx(record.flight.position[0], abs=0.001)


def test_a_format_1_run_can_be_filmed_and_reported(run):
    record = run.record("vertical-val-0000")
    write_video(record.path)
    write_report(run.path)
    assert record.video.stat().st_size > 10_000
    assert "vertical-val-0000" in (run.path / "report.html").read_text(encoding="utf-8")


def test_a_format_1_run_can_be_rescored(run, tmp_path):
    (result,) = rescore(run.path, tmp_path / "again").results
    assert (result.outcome, result.instruction) == ("failed", run.results[0].instruction)


def test_a_format_1_run_can_be_pinned(run, tmp_path):
    pin_episodes(run, ["vertical-val-0000"], tmp_path / "pins")
    again = evaluate("expert", suite=tmp_path / "pins", out=tmp_path / "again", workers=0, video="none")
    before, now = (each.record("vertical-val-0000") for each in (run, again))
    assert (now.task, now.setup.start, now.scene.objects) == (before.task, before.setup.start, before.scene.objects)
    assert (now.result.instruction, now.result.outcome) == (before.result.instruction, "passed")


def test_a_format_1_baseline_still_gates_its_run(run):
    assert compare(SAMPLES / "baseline-1.json", run).verdict == "pass"


def test_format_1_pins_fly_and_are_judged(tmp_path):
    for agent, outcome in (("expert", "passed"), ("hover", "failed")):
        run = evaluate(agent, suite=SAMPLES / "pins-1", out=tmp_path / agent, workers=0, video="none")
        assert [result.outcome for result in run.results] == [outcome] * 2
    assert [len(result.changes) for result in run.results] == [0, 1]
    assert run.results[0].disturbed == {"wind": 2.0}
