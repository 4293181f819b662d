"""A folder's verdicts are kept only for the policy and the checks that gave them."""

import shutil
from pathlib import Path

import pytest

from flyproof.runners import compare, read_run

TURNER = """
import importlib, math, os, random, re
from pathlib import Path
import numpy as np
from flyproof.agents import Agent, AgentCard, Stop, Velocities
import model

class P(Agent):
    card = AgentCard(image_size=None, weights=os.environ.get("DECLARED", ""))

    def __init__(self, weights: str = "w.txt", checkpoint: Path | None = None, more: dict | None = None, log_dir=None):
        self.gain = model.SIGN * float(Path(weights).read_text()) * float(os.environ.get("GAIN", 1))
        Path("unnamed.cfg").read_text()
        importlib.import_module("dyna" + "mic")
        if log_dir:
            Path(log_dir, f"{random.random()}.txt").write_text("started")

    def never_called(self):
        from parts.heads import late

    def act(self, o):
        w = o.instruction.lower(); d = re.search(r"\\d+", w)
        e = (1 if re.search("left|counter|anti", w) else -1) * math.radians(int(d[0]) if d else 90) - o.odometry.yaw
        rate = np.clip(self.gain * e, -1, 1) + random.gauss(0, float(os.environ.get("NOISE", 0)))
        return Stop() if abs(e) < 0.05 else Velocities(np.array([[0, 0, 0, rate]]), period=0.4)
"""
FILES = {
    "p.py": TURNER,
    "a.yaml": "agent: p.py:P\nweights: w.txt\ncheckpoint: ckpt\nmore: {adapters: [lora.bin]}\nlog_dir: logs",
    "model.py": "SIGN = 1",
    "parts/heads/late.py": "from . import deep",
    "parts/heads/deep.py": "",
    **dict.fromkeys(["dynamic.py", "unnamed.cfg", "lora.bin", "ckpt/params/0", "logs/old.txt", "unrelated.py"], ""),
    "w.txt": "1.5",
}


@pytest.fixture
def run(flyproof, project):
    project(FILES)

    def fly(*more, agent="a.yaml", scenario="rotate", out="r"):
        project({})
        words = ["--agent", agent, "--scenario", scenario, "--episodes", 2, "--video", "none", "--workers", 0]
        return flyproof("run", *words, "--out", out, *more)

    return fly


@pytest.mark.parametrize("declared", ["", "v1"])
def test_a_change_to_any_of_its_files_is_named(run, project, contents, monkeypatch, declared):
    monkeypatch.setenv("DECLARED", declared)
    assert "2/2" in run().out
    before = contents(Path("r"))
    for file, text, named in [
        ("w.txt", "0.0", "files in option weights"),
        ("model.py", "SIGN = 0", "module model"),
        ("parts/heads/deep.py", "X = 1", "module parts.heads.deep"),
        ("dynamic.py", "X = 1", "file dynamic.py"),
        ("ckpt/params/0", "trained on", "files in option checkpoint"),
        ("lora.bin", "trained on", "files in option more.adapters"),
        ("unnamed.cfg", "edited", "file unnamed.cfg"),
    ]:
        project({file: text})
        done = run()
        assert (done.code, done.out, f"another version of the agent's {named}:" in done.err) == (2, "", True), done.err
        project(FILES)
    assert contents(Path("r")) == before


def test_a_constructors_default_file_counts_too(run, project):
    assert run(agent="p.py:P").code == 0
    project({"w.txt": "1.50"})
    assert "files in option weights" in run(agent="p.py:P").err


def test_a_finished_run_says_that_nothing_was_flown_even_after_its_project_moves(run, project, tmp_path, monkeypatch):
    assert "Nothing was flown" not in run().out
    project({"unrelated.py": "X = 1", "ckpt/train.log": "step 2"})
    shutil.copytree(tmp_path, moved := tmp_path.with_name(tmp_path.name + "-moved"))
    monkeypatch.chdir(moved)
    done = run()
    assert (done.code, done.out.splitlines()[-1].startswith("Note: Nothing was flown now")) == (0, True), done.err


@pytest.mark.parametrize("latency", ["0.2", "measured"])
def test_a_change_that_no_file_shows_is_found_by_replay(run, monkeypatch, latency):
    assert run("--latency", latency).code == run("--latency", latency).code == 0
    monkeypatch.setenv("GAIN", "1.1")
    done = run("--latency", latency)
    assert (done.code, "was flown by another policy" in done.err) == (2, True)


def test_a_policy_that_does_not_repeat_needs_a_label(run, project, monkeypatch):
    monkeypatch.setenv("NOISE", "0.02")
    assert run().code == 0
    done = run()
    assert (done.code, "its flights do not repeat" in done.err, "`label`" in done.err) == (2, True, True)
    project({"a.yaml": FILES["a.yaml"] + "\nlabel: step-9"})
    assert run(out="labelled").code == run(out="labelled").code == 0


def test_a_damaged_record_of_answers_shows_nothing(run):
    assert run().code == 0
    first, second = Path("r").glob("episodes/*/answers.npy")
    first.write_bytes(first.read_bytes()[:-9])
    assert run().code == 0
    second.unlink()
    assert "none of the policy's answers" in run().err


CHECK = """
from pathlib import Path
from flyproof.scenarios.checks import at_least
import limits

def climb(flight, **_):
    rise, least = flight.position[-1, 2] - flight.position[0, 2], limits.SCALE * float(Path("least.txt").read_text())
    return [at_least("rise", rise, least, "m", flight.time[-1], f"rose {rise:.2f} m, needed {least}")]
"""
HALF = """
import os, numpy as np
from flyproof.agents import Agent, AgentCard, Stop, Velocities

class Half(Agent):
    card = AgentCard(image_size=None)

    def act(self, o):
        os.chdir(os.path.dirname(np.__file__))  # the check still finds its file
        return Stop() if o.odometry.position[2] > 0.5 else Velocities(np.array([[0, 0, 0.3, 0]]))
"""


def test_a_changed_check_keeps_no_verdict_and_is_not_compared(run, project, monkeypatch):
    monkeypatch.setenv("FLYPROOF_CHECKS", "mine")
    scenario = (
        'stages: [{task: vertical, directions: [up], metres: [1], check: {use: "mine:climb"}, replace_check: true}]'
    )
    lax = {"s.yaml": scenario, "mine.py": CHECK, "limits.py": "SCALE = 1", "least.txt": "0.3", "half.py": HALF}
    options = {"agent": "half.py:Half", "scenario": "s.yaml"}
    project(lax)
    assert "2/2" in run(**options).out and run(**options).code == 0
    for change, words in [
        ({"least.txt": "0.8"}, "verdicts of another check"),
        ({"limits.py": "SCALE = 3"}, "checks fingerprint"),
        ({"mine.py": CHECK.replace("rise, least, ", "rise, 0.8, ")}, "checks fingerprint"),
    ]:
        project(lax | change)
        done = run(**options)
        assert (done.code, words in done.err) == (2, True), done.err
    assert "0/2" in run(**options, out="fresh").out
    assert compare(read_run("r"), read_run("fresh")).verdict == "not comparable"


def test_a_packages_metadata_is_not_one_of_the_agents_files(run, project):
    reads = HALF.replace(
        "os.chdir(os.path.dirname(np.__file__))", "open('a.egg-info/b.txt').read() + open('c.txt').read()"
    )
    project({"half.py": reads, "a.egg-info/b.txt": "", "c.txt": ""})
    run(agent="half.py:Half", scenario="vertical")
    assert sorted(read_run("r").info.agent.details["files"]) == ["file c.txt", "module half"]
