"""Runs in which something dies. Each must end with the files of a run in which nothing did."""

import errno
import json
import math
import os
import random
import shutil
import signal
import threading
import time

import pytest

from flyproof.agents import Agent, AgentCard, Stop
from flyproof.core.errors import InputError
from flyproof.envs.backend import BackendError
from flyproof.envs.backends.bullet.backend import BulletBackend
from flyproof.runners import evaluate, read_run
from flyproof.runners.batch import pool, process


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(pool, "PAUSE", 0.0)


def test_two_workers_of_which_one_is_killed_leave_the_same_bytes(launch, calm, contents, stage, tmp_path, monkeypatch):
    """From a project with folders and modules named like ours and Python's, too."""
    for name in ("envs/__init__.py", "agents/__init__.py", "runners/__init__.py", "statistics.py", "queue.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    monkeypatch.setenv("TROUBLE", "0=chatter,1=die once,4=drop once")
    run = launch(*calm.options, "--workers", 2, "--out", "run", cwd=tmp_path)
    output, errors = run.communicate()
    assert run.returncode == 0, errors
    assert "not a pickle" in errors and "not a pickle" not in output
    assert {path.name for path in stage.iterdir()} == {"died-1", "dropped-4"}
    assert contents(tmp_path / "run") == contents(calm.path)


def test_an_agent_that_raises_hangs_or_returns_nan_fails_with_the_cause(stand_in, stage, alive, tmp_path, monkeypatch):
    monkeypatch.setenv("TROUBLE", "0=raise,1=nan,2=sleep,3=freeze")
    monkeypatch.setattr(process, "GRACE", 2.0)
    run = evaluate(stand_in("Troubled"), "orbit", episodes=5, deadline=2, workers=1, video="none", out=tmp_path / "run")
    assert [result.outcome for result in run.results] == ["failed"] * 5
    assert [result.ending for result in run.results] == [
        "agent_error",
        "invalid_plan",
        "agent_error",
        "agent_error",
        "stopped",
    ]
    raised, _, slept, froze, _ = run.results
    assert "ValueError: <script>" in raised.reason
    assert "deadline of 2 s" in slept.reason
    assert "froze its whole process" in froze.reason
    assert froze.duration == slept.duration == pytest.approx(0.5)
    assert not alive(int((stage / "frozen").read_text()))


def test_a_lost_connection_is_an_error_and_is_flown_on_resume(flyproof, calm, contents, stage, tmp_path, monkeypatch):
    words = ["run", *calm.options, "--workers", 0, "--out", tmp_path / "run"]
    monkeypatch.setenv("TROUBLE", "2=unreachable")
    done = flyproof(*words)
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert (done.code, "error orbit-0002: policy unreachable" in done.out, "INCOMPLETE" in done.out) == (4, True, True)
    assert (summary["errors"], summary["failed"], summary["incomplete"]) == (1, 5, True)
    monkeypatch.delenv("TROUBLE")
    written = (kept := tmp_path / "run/episodes/orbit-0000/result.json").stat().st_mtime_ns
    done = flyproof(*words)
    assert (done.code, "5 of these 6 episodes were flown earlier" in done.out) == (0, True)
    assert kept.stat().st_mtime_ns == written
    assert contents(tmp_path / "run") == contents(calm.path)


@pytest.mark.parametrize(("deaths", "outcome"), [(2, "failed"), (3, "error")])
def test_a_dead_simulator_is_tried_three_times(stand_in, tmp_path, monkeypatch, deaths, outcome):
    advance, dead = BulletBackend.advance, []

    def mortal(backend, *arguments):
        began = (tmp_path / "run.json").exists()
        if began and (backend in dead or len(dead) < deaths):
            dead.append(backend)
            raise BackendError("it stopped answering")
        return advance(backend, *arguments)

    monkeypatch.setattr(BulletBackend, "advance", mortal)
    run = evaluate(stand_in("Brief"), "orbit", episodes=1, workers=0, video="none", out=tmp_path)
    assert (run.results[0].outcome, len(dead)) == (outcome, deaths)


@pytest.mark.heavy
def test_an_episode_that_always_kills_its_worker_is_an_error(stand_in, stage, tmp_path, monkeypatch):
    monkeypatch.setenv("TROUBLE", "0=die")
    run = evaluate(stand_in("Troubled"), "orbit", episodes=2, workers=1, video="none", out=tmp_path / "run")
    assert [(result.outcome, result.cause) for result in run.results[:1]] == [("error", "worker died")]
    assert run.results[1].outcome == "failed"


def test_a_full_disk_stops_the_run_with_nothing_corrupt(flyproof, calm, contents, tmp_path, monkeypatch):
    words = ["run", *calm.options, "--workers", 0, "--out", tmp_path]
    files = len(list(calm.run.record("orbit-0000").path.iterdir()))
    syncs = iter(range(2 + 2 * files + 3))  # run.json, the summary, two episodes and part of a third

    def sync(descriptor):
        if next(syncs, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        done = flyproof(*words)
    assert (done.code, "No space left on device" in done.err.splitlines()[-1]) == (4, True)
    assert json.loads((tmp_path / "summary.json").read_text())["partial"]
    left = {name: content for name, content in contents(tmp_path).items() if name != "summary.json"}
    assert len(read_run(tmp_path).results) == 2 and left.items() <= contents(calm.path).items()
    assert flyproof(*words).code == 0
    assert contents(tmp_path) == contents(calm.path)


@pytest.mark.parametrize(
    ("number", "trouble", "marker"),
    [
        (signal.SIGTERM, "wait", "waiting"),
        (signal.SIGKILL, "freeze", "frozen"),
        pytest.param(signal.SIGINT, "wait", "waiting", marks=pytest.mark.heavy),
    ],
)
def test_a_signal_leaves_a_partial_run_and_no_worker(
    launch, flyproof, calm, contents, stage, until, alive, tmp_path, number, trouble, marker
):
    out = tmp_path / "run"
    run = launch(*calm.options, "--workers", 1, "--out", out, env=os.environ | {"TROUBLE": f"3={trouble}"})
    worker = int(until(lambda: (stage / marker).exists() and (stage / marker).read_text()))
    until((out / "episodes/orbit-0002").exists)
    run.send_signal(number)
    output, errors = run.communicate(timeout=120)
    until(lambda: not alive(worker), seconds=10)
    summary = json.loads((out / "summary.json").read_text())
    assert summary["partial"]
    if number != signal.SIGKILL:
        assert (run.returncode, summary["episodes"], "Traceback" in errors) == (4, 3, False)
        assert "3 were not flown" in output
    assert flyproof("run", *calm.options, "--workers", 0, "--out", out).code == 0
    assert contents(out) == contents(calm.path)


def test_what_a_kill_leaves_half_written_is_cleared(flyproof, calm, contents, tmp_path):
    out = shutil.copytree(calm.path, tmp_path / "run")
    draft = (out / "episodes/orbit-0001").rename(out / "episodes/orbit-0001.unfinished")
    (draft / "result.json").write_text('{"form')
    (out / "summary.json.unfinished").write_text("{")
    assert flyproof("run", *calm.options, "--workers", 0, "--out", out).code == 0
    assert contents(out) == contents(calm.path)


def test_sigkill_at_twenty_random_moments(launch, stand_in, contents, until, tmp_path):
    """Half the kills fall anywhere in the start-up, and half while episodes are being flown and written."""
    words = ["--agent", stand_in("Brief"), "--scenario", "orbit", "--episodes", 120, "--video", "none", "--workers", 2]
    assert launch(*words, "--out", tmp_path / "calm").wait() == 0
    rng, out = random.Random(0), tmp_path / "killed"

    def written():
        return len(list(out.glob("episodes/*")))

    start_up = math.inf
    for kill in range(20):
        run, before, began = launch(*words, "--out", out), written(), time.monotonic()
        if kill % 2 == 0:
            until(lambda before=before: written() > before)
            start_up = min(start_up, time.monotonic() - began)
        time.sleep(rng.uniform(0, start_up if kill % 2 else 0.2))
        run.kill()
        assert run.wait() == -signal.SIGKILL
        run.communicate(timeout=30)  # a worker left alive would hold its standard error open
        print(f"kill {kill}: {written()} episodes")
    assert launch(*words, "--out", out).wait() == 0
    assert contents(out) == contents(tmp_path / "calm")


class Witness(Agent):
    """Defined in a module that no worker can import."""

    card = AgentCard(image_size=(32, 32))

    def __init__(self, label="class"):
        self.label = label

    def act(self, observation):
        from threadpoolctl import threadpool_info

        threads = max(pool["num_threads"] for pool in threadpool_info())
        return Stop(notes={"label": self.label, "threads": threads, "pid": os.getpid()})


def test_an_instance_flies_and_is_filmed_in_a_worker_with_one_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    run = evaluate(Witness("instance"), "orbit", episodes=1, out=tmp_path)
    record = run.record("orbit-0000")
    notes = record.plans[0]["notes"]
    assert (notes["label"], notes["threads"]) == ("instance", 1) and notes["pid"] != os.getpid()
    assert record.video.read_bytes()[4:8] == b"ftyp"
    with pytest.raises(InputError, match="this very agent"):
        evaluate(Witness("retuned"), "orbit", episodes=1, workers=0, out=tmp_path)


def test_an_agent_that_cannot_be_copied_flies_in_this_process(tmp_path):
    agent = Witness()
    agent.lock = threading.Lock()
    with pytest.raises(InputError, match="workers=0"):
        evaluate(agent, "orbit", episodes=1, out=tmp_path)
    for index, given in enumerate((agent, Witness)):
        run = evaluate(given, "orbit", episodes=1, workers=0, video="none", out=tmp_path / str(index))
        assert run.record("orbit-0000").plans[0]["notes"]["pid"] == os.getpid()
