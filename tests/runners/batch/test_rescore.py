import json
import shutil

import pytest

from flyproof.runners import evaluate, read_run


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    words = "Stop in front of the {target}."
    folder = tmp_path_factory.mktemp("flown")
    return evaluate("expert", "navigate", episodes=3, instruction=words, video="none", workers=0, out=folder).path


@pytest.fixture
def stored(flown, tmp_path):
    return shutil.copytree(flown, tmp_path / "stored")


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def as_of_an_older_release(folder):
    old = {"suite": "v1/a", "checks": "v1", "simulator": "bullet-v2/flight-v1"}
    edit(folder / "run.json", lambda info: info["fingerprints"].update(old))


def test_a_run_of_today_keeps_its_verdicts_and_its_folder(stored, flyproof, contents, tmp_path):
    before = contents(stored)
    done = flyproof("rescore", stored, "--out", tmp_path / "new")
    assert (done.code, "Changed verdicts  0 of 3" in done.out, "Not redone" in done.out) == (0, True, False)
    for old, new in zip(read_run(stored).results, read_run(tmp_path / "new").results, strict=True):
        assert new.metrics == pytest.approx(old.metrics, abs=0.001)  # the stored reference flight is rounded
        assert new.model_dump(exclude={"metrics"}) == old.model_dump(exclude={"metrics"})
    assert contents(stored) == before
    assert flyproof("compare", stored, tmp_path / "new").code == 0


def test_an_older_runs_words_are_held_to_what_they_demand_today(stored, flyproof, tmp_path):
    as_of_an_older_release(stored)
    first, second, third = (stored / "episodes" / f"navigate-000{seed}" for seed in range(3))
    task = first / "task.yaml"
    task.write_text(task.read_text().replace("side: near", "side: null"))
    edit(first / "result.json", lambda result: result.update(outcome="failed", cause="reach: height"))
    edit(second / "result.json", lambda result: result.update(instruction="Words that no seed gives."))
    edit(third / "result.json", lambda result: result.update(ending="settled"))
    done = flyproof("rescore", stored, "--out", tmp_path / "new")
    run = read_run(tmp_path / "new")
    assert run.record(first.name).task.stages[0].side == "near"
    assert [[note.split(":")[0] for note in result.unjudged] for result in run.results] == [[], ["task"], ["ending"]]
    assert "navigate-0000: was failed, now passed" in done.out and "Not redone in 1 of 3 episodes: task" in done.out
    assert (run.info.fingerprints.checks, run.info.fingerprints.simulator) == ("v2", "bullet-v2/flight-v1")


def test_a_damaged_flight_costs_only_its_own_verdict(stored, flyproof, tmp_path):
    (stored / "episodes/navigate-0001/trajectory.csv").write_text("t,x\n")
    done = flyproof("rescore", stored, "--out", tmp_path / "new")
    assert (done.code, "trajectory.csv" in done.out) == (4, True)
    assert [result.outcome for result in read_run(tmp_path / "new").results] == ["passed", "error", "passed"]


@pytest.mark.parametrize("out", [".", "episodes/new", ".."])
def test_it_writes_only_to_a_new_folder(stored, flyproof, contents, out):
    before = contents(stored)
    assert (flyproof("rescore", stored, "--out", stored / out).code, contents(stored)) == (2, before)
