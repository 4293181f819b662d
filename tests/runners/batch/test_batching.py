"""`run --batch N` leaves the files of `--batch 1`, whatever one episode does to the others."""

import os
import signal
from collections import Counter
from pathlib import Path

import pytest

from flyproof.agents.contract import AgentContract
from flyproof.agents.registry import load_agent
from flyproof.core.errors import InputError
from flyproof.envs.backends.bullet.backend import BulletBackend
from flyproof.runners import evaluate
from flyproof.runners.batch import pool, process

EPISODES = 7


def agent(name):
    return f"{Path(__file__).with_name('batch_stand_ins.py')}:{name}"


def fly(name, out, **options):
    usual = {"episodes": EPISODES, "workers": 0, "video": "none", "scenario": "forward"}
    return evaluate(agent(name), out=out, **usual | options)


def episodes_in(run):
    return {path.relative_to(run.path): path.read_bytes() for path in run.path.glob("episodes/*/*")}


def without(files, *numbers):
    return {path: content for path, content in files.items() if int(path.parent.name[-4:]) not in numbers}


def logged(stage, word):
    lines = (stage / "log").read_text().splitlines() if (stage / "log").exists() else []
    return [int(line.split()[1]) for line in lines if line.startswith(word)]


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(pool, "PAUSE", 0.0)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return fly("Troubled", tmp_path_factory.mktemp("alone"))


@pytest.mark.parametrize("workers", [0, 1])
def test_a_batch_refills_holds_one_model_and_leaves_the_same_bytes(alone, contents, stage, tmp_path, workers):
    run = fly("Troubled", tmp_path / "run", batch=4, workers=workers)
    assert contents(run.path) == contents(alone.path)
    assert len(logged(stage, "load")) == 1
    assert sorted(logged(stage, "end")) == sorted(set(logged(stage, "begin")))
    sizes, calls = logged(stage, "batch"), sum(len(run.record(each.id).plans) for each in run.results)
    while sum(sizes[1:]) >= calls:  # the warm-up's
        del sizes[0]
    assert sizes[0] == 4 and sizes == sorted(sizes, reverse=True)


def test_an_exception_or_bad_plan_fails_only_its_own_episode(alone, contents, tmp_path, monkeypatch):
    monkeypatch.setenv("TROUBLE", "1=raise,2=nan,5=none")
    run = fly("Troubled", tmp_path / "together", batch=4)
    assert contents(run.path) == contents(fly("Troubled", tmp_path / "alone").path)
    assert without(episodes_in(run), 1, 2, 5) == without(episodes_in(alone), 1, 2, 5)
    assert Counter(result.ending for result in run.results) == {"stopped": 4, "invalid_plan": 2, "agent_error": 1}
    assert "ValueError: not this one (in plan, batch_stand_ins.py" in run.results[1].reason


def test_a_batch_that_is_too_large_for_the_model_fails_nobody(alone, tmp_path, caplog):
    assert episodes_in(fly("RunsOutOfMemory", tmp_path, batch=EPISODES)) == episodes_in(alone)
    assert "smaller batches, after this: MemoryError" in caplog.text


@pytest.mark.parametrize(
    ("trouble", "workers", "outcome", "reason"),
    [
        ("sleep", 0, "failed", "deadline of 1 s"),
        ("unreachable", 0, "error", "connection refused"),
        pytest.param("freeze", 1, "failed", "froze its whole process", marks=pytest.mark.heavy),
        pytest.param("die", 1, "error", "signal 9", marks=pytest.mark.heavy),
    ],
)
def test_a_hang_or_a_death_is_laid_to_its_own_episode(alone, tmp_path, monkeypatch, trouble, workers, outcome, reason):
    monkeypatch.setenv("TROUBLE", f"2={trouble}")
    monkeypatch.setattr(process, "GRACE", 2.0)
    run = fly("Troubled", tmp_path, batch=3, workers=workers, deadline=1)
    assert (run.results[2].outcome, reason in run.results[2].reason) == (outcome, True)
    assert without(episodes_in(run), 2) == without(episodes_in(alone), 2)


def test_a_policy_that_is_gone_leaves_the_rest_unflown(tmp_path, monkeypatch):
    monkeypatch.setenv("TROUBLE", ",".join(f"{number}=unreachable" for number in range(12)))
    run = fly("Troubled", tmp_path, batch=4, episodes=12)
    assert {result.outcome for result in run.results} == {"error"} and 3 <= len(run.results) < 12


def test_ctrl_c_leaves_a_run_that_another_batch_size_finishes(alone, contents, launch, stage, until, alive, tmp_path):
    words = ["--agent", agent("Troubled"), "--scenario", "forward", "--episodes", EPISODES, "--video", "none"]
    run = launch(
        *words, "--workers", 1, "--batch", 3, "--out", tmp_path / "run", env=os.environ | {"TROUBLE": "6=sleep"}
    )
    (worker,) = until(lambda: logged(stage, "sleep"))
    run.send_signal(signal.SIGTERM)  # handled as Ctrl-C is, which a background job would ignore
    output, errors = run.communicate(timeout=120)
    assert (run.returncode, "Traceback" in errors, "not flown" in output, alive(worker)) == (4, False, True, False)
    assert contents(fly("Troubled", tmp_path / "run", batch=2).path) == contents(alone.path)


def test_changing_instructions_and_ablation_are_each_episodes_own(contents, tmp_path):
    options = {"scenario": "retarget", "episodes": 2, "ablate": "vision"}
    run = fly("Truthful", tmp_path / "together", batch=2, **options)
    assert contents(run.path) == contents(fly("Truthful", tmp_path / "alone", **options).path)
    for seed, result in enumerate(run.results):
        first, *later = [plan["notes"]["seed"] for plan in run.record(result.id).plans]
        assert later and {first, *later} == {seed}


def test_a_failure_in_end_episode_changes_no_verdict(alone, tmp_path, caplog):
    assert episodes_in(fly("BadEnding", tmp_path, batch=4)) == episodes_in(alone)
    assert "end_episode failed" in caplog.text


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Reversed", "differently alone and with 4 at once"),
        ("OneGenerator", "differently alone and with 4 at once"),
        ("Averaging", "differently alone and with 4 at once"),
        ("OnlyTheFirst", "returned 1 plans for a batch of 4"),
        ("NoList", "returned Velocities, not a list"),
        ("Resetting", "defines both act_batch and reset"),
        ("Neither", "neither act nor act_batch"),
    ],
)
def test_a_policy_that_mixes_its_episodes_gets_no_score(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        fly(name, tmp_path / "run", batch=4)
    assert not (tmp_path / "run").exists()


def test_an_answer_that_is_no_plan_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("TROUBLE", "1=array")
    with pytest.raises(InputError, match="wrong shape"):
        fly("Troubled", tmp_path, batch=3)


def test_an_agent_without_act_batch_flies_one_episode_at_a_time(calm, flyproof, contents, tmp_path, caplog):
    done = flyproof("run", *calm.options, "--workers", 0, "--batch", 4, "--out", tmp_path / "run")
    assert (done.code, "one episode at a time" in done.err + caplog.text) == (0, True)
    assert contents(tmp_path / "run") == contents(calm.path)


def test_a_subclass_that_overrides_act_is_flown_through_it(tmp_path):
    run = fly("OverridesAct", tmp_path, batch=2, episodes=2)
    assert run.record("forward-0001").plans[0]["notes"] == {"by": "act"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--batch 0", "from 1 to 256"),
        ("--batch 2 --latency measured", "cannot go with --latency measured"),
        ("--gpus 0.5", "goes with --ray"),
        *((f"--gpus {share}", "share from 0.0001") for share in ("1.5", "-1", "nan", "inf", "half", "0.00001")),
    ],
)
def test_bad_options_are_refused(flyproof, words, message):
    done = flyproof("run", "--agent", "hover", "--scenario", "forward", *words.split())
    assert (done.code, message in done.err) == (2, True)


def test_a_back_end_that_holds_one_scene_is_refused(tmp_path, monkeypatch):
    monkeypatch.delattr(BulletBackend, "many_per_worker")
    with pytest.raises(InputError, match="a simulator for each episode"):
        fly("Wanderer", tmp_path, batch=2)


class TestTheContractTakesBatches(AgentContract):
    scenario, seconds = "forward", 0.3

    def make_agent(self):
        return load_agent(agent("Wanderer"))
