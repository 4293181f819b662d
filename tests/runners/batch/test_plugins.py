"""Plugins as people write them. Wiring is never scored, and nothing of theirs is leaked or left behind."""

import os
import signal
from pathlib import Path

import pytest

from flyproof.core.errors import InputError
from flyproof.runners import evaluate, read_run

PLUGINS = """
import math, multiprocessing, os, re, subprocess, sys, time
from dataclasses import replace
from pathlib import Path
import numpy as np
from flyproof.agents import *
from flyproof.agents.baselines import Expert
from flyproof.scenarios.reference import Pose
from flyproof.scenarios.scenario import load_scenario, make_episode

class Turner(Agent):
    card = AgentCard(image_size=None, rate=5)
    def act(self, seen):
        words = seen.instruction.lower()
        degrees, side = re.search(r"\\d+", words), 1 if re.search("left|counter|anti", words) else -1
        error = side * math.radians(int(degrees[0]) if degrees else 90) - seen.odometry.yaw
        return Stop() if abs(error) < 0.05 else self.wrap(np.array([[0, 0, 0, np.clip(1.5 * error, -1, 1)]] * 4), seen)
    def wrap(self, rows, seen):
        return Velocities(rows)

class Batch(Turner):
    def wrap(self, rows, seen):
        return Velocities(rows[None])

class Bf16(Turner):
    def wrap(self, rows, seen):
        import torch
        return Velocities(torch.tensor(rows, dtype=torch.bfloat16))

class Compiles(Turner):
    calls = 0
    def wrap(self, rows, seen):
        self.calls += 1
        time.sleep(2.5 * (self.calls == 2))
        return Velocities(rows)

class Fussy(Turner):
    first = None
    def reset(self, seed):
        self.first = self.first or seed
        assert seed != self.first, "not these words"

class Arm(Turner):
    def wrap(self, rows, seen):
        return Velocities(np.zeros((4, 7)))

class Bare(Turner):
    def wrap(self, rows, seen):
        return rows

class Transposes(Turner):
    def wrap(self, rows, seen):
        return Velocities(rows[:3].T if seen.time > 0.9 else rows)

class Long(Turner):
    card = AgentCard(image_size=None, executor="fastdreamer")
    def wrap(self, rows, seen):
        return Velocities(np.zeros((1, 4)), period=1e8)

class Centimetres(Turner):
    def wrap(self, rows, seen):
        return Velocities([[80, 0, 0, 0]])

class Quits(Turner):
    def __init__(self):
        sys.exit("checkpoint not found")

class Late(Expert):
    card = AgentCard(image_size=None)
    def reset(self, seed):
        self.card = replace(self.card, sees_truth=True)

class FromSeed(Expert):
    card = AgentCard(image_size=None)
    def reset(self, seed):
        self.episode = make_episode(load_scenario("orbit"), seed, "test")
        self.reveal(self.episode, lambda: self.pose)
    def act(self, seen):
        start, (x, y, z) = self.episode.start, seen.odometry.position
        cos, sin = math.cos(start.yaw), math.sin(start.yaw)
        yaw = start.yaw + seen.odometry.yaw
        self.pose = Pose(start.x + cos * x - sin * y, start.y + sin * x + cos * y, start.z + z, yaw)
        return super().act(seen)

class Moves(Turner):
    lost = False
    def __init__(self):
        os.chdir("configs")
    def wrap(self, rows, seen):
        Path("model.cfg").read_text()
        if seen.time > 0.9 and not os.path.exists("dropped"):
            Path("dropped").touch()
            raise AgentUnavailableError("so that it is loaded again")
        return Velocities(rows)

def square(x):
    return x * x

class Spawns(Turner):
    def __init__(self):
        self.pool = multiprocessing.get_context("spawn").Pool(1)
        sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
        others = [subprocess.Popen(sleeper, start_new_session=alone) for alone in (False, "HANG" not in os.environ)]
        self.pids = [self.pool.apply(os.getpid), *(each.pid for each in others)]
    def wrap(self, rows, seen):
        assert self.pool.apply(square, (2,)) == 4
        if seen.time > 0.9:
            Path("pids").write_text(" ".join(map(str, self.pids)))
            time.sleep(600 * ("HANG" in os.environ))
        return Velocities(rows)

class Keyed(Turner):
    def __init__(self, api_key: str, after: float = 0.0, **more):
        self.key, self.after, self.more = api_key, after, more
        self.card = replace(self.card, description=f"Uses {api_key}.", details={"keys": [api_key]})
    def wrap(self, rows, seen):
        if seen.time < self.after:
            return Velocities(rows, notes={"url": f"?key={self.key}"})
        kind = AgentUnavailableError if "unavailable" in self.more else RuntimeError
        raise kind(f"429 Client Error for url: https://llm.example/v1?key={self.key} {self.more} {self.key[2:12]}")
"""
QUICKLY = ["--scenario", "rotate", "--episodes", 2, "--video", "none", "--out", "run"]


@pytest.fixture(autouse=True)
def plugins(project):
    project({"random.py": PLUGINS, "configs/model.cfg": ""})  # named like one of Python's own modules


@pytest.fixture
def run(flyproof):
    return lambda agent, *more: flyproof("run", "--agent", agent, *QUICKLY, "--workers", 0, *more)


@pytest.mark.parametrize("name", ["Batch", "Bf16"])
def test_what_frameworks_return_flies(run, name):
    assert (run(f"random.py:{name}").code, read_run("run").summary.passed) == (0, 2)


def test_compiling_costs_no_episode_and_no_measured_latency(run):
    assert run("random.py:Compiles", "--deadline", 2, "--latency", "measured").code == 0
    assert read_run("run").summary.passed == 2


def test_a_policy_that_fails_in_one_episode_alone_is_scored(run):
    assert run("random.py:Fussy").code == 0
    assert [result.ending for result in read_run("run").results] == ["agent_error", "stopped"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Arm", "shape (4, 7), not (N, 4); pick out the columns"),
        ("Bare", "returned ndarray"),
        ("Long", "over the limit of 600 s"),
        ("Centimetres", "asked for 80.0 m/s"),
        ("Quits", "it exited with 'checkpoint not found'"),
        ("Late", "no valid plan in any of the 2 episodes"),
    ],
)
def test_wiring_stops_the_run_with_no_score_and_no_folder(run, name, words):
    done = run(f"random.py:{name}")
    assert (done.code, done.out, done.err.count("\n"), Path("run").exists()) == (2, "", 1, False)
    assert words in done.err


def test_a_wrong_shape_in_mid_flight_is_not_scored_either(run):
    done = run("random.py:Transposes")
    assert (done.code, done.out, "shape (4, 3)" in done.err, read_run("run").results) == (2, "", True, ())


def test_a_class_whose_constructor_exits_is_refused_from_python_too():
    names = {"__name__": "notebook"}
    exec(PLUGINS, names)
    with pytest.raises(InputError, match="checkpoint not found"):
        evaluate(names["Quits"], "rotate", workers=0)


def test_the_episode_cannot_be_generated_from_the_seed(run):
    assert run("random.py:FromSeed", "--scenario", "orbit").code == 0
    assert read_run("run").summary.passed == 0


def test_a_plugin_keeps_the_directory_that_it_chose_and_the_run_keeps_its_own(run, tmp_path):
    done = run("random.py:Moves")
    assert (done.code, Path.cwd(), read_run("run").summary.passed) == (0, tmp_path, 2), done.err
    assert sorted(path.name for path in Path("configs").iterdir()) == ["dropped", "model.cfg"]


@pytest.fixture
def spawner(project):
    """In a folder of its own: beside the command, its name would shadow Python's in `python -c`."""
    project({"mine/random.py": PLUGINS})
    Path("random.py").unlink()
    return ["--agent", "mine/random.py:Spawns", *QUICKLY]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_plugin_may_spawn_and_leaves_no_child(launch, spawner, alive, workers):
    process = launch(*spawner, "--workers", workers)
    output, errors = process.communicate(timeout=300)
    assert (process.returncode, "2/2" in output, "leaked" in errors) == (0, True, False), errors
    assert not any(map(alive, Path("pids").read_text().split()))


def test_a_killed_run_leaves_no_child(launch, spawner, alive, until):
    process = launch(*spawner, "--workers", 1, env=os.environ | {"HANG": "1"})
    pids = until(lambda: Path("pids").exists() and Path("pids").read_text().split())
    assert all(map(alive, pids))
    process.send_signal(signal.SIGKILL)
    assert until(lambda: not any(map(alive, pids)), seconds=60)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("", 2),
        ("after: 0.9\nphrase: FAKE words\nheaders: {Authorization: Bearer FAKE}\nurl: 'db://me:FAKE@h/'", 0),
        ("after: 0.9\nunavailable: true", 4),
    ],
)
def test_no_secret_is_stored_or_printed(run, project, contents, options, code):
    project({"keyed.yaml": f"agent: random.py:Keyed\napi_key: sk-FAKE-123456\n{options}"})
    done = run("keyed.yaml", "--episodes", 1)
    assert (done.code, "key=[api_key]" in done.out + done.err) == (code, True), done.err
    assert "FAKE" not in done.out + done.err
    assert [name for name, content in contents(Path("run")).items() if b"FAKE" in content] == []
