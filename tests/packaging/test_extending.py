"""The manual's example package, installed by pip outside the repository, adds one of each kind of part."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/reference/extending.md").read_text(encoding="utf-8")
PROJECT = '[project]\nname = "holding"\nversion = "1"\n'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("extending")
    (home / "package").mkdir()
    (home / "package/holding.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    (home / "package/pyproject.toml").write_text(PROJECT + re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1])
    install = "install --quiet --no-deps --no-index --no-build-isolation --target site ./package"
    subprocess.run([sys.executable, "-m", "pip", *install.split()], cwd=home, check=True)
    (home / "hold.yaml").write_text("stages: [{task: hold, seconds: 4}]")
    return home


def flyproof(home, command):
    program = [sys.executable, "-c", "from flyproof.cli.main import main; main()", *command.split()]
    environment = os.environ | {"PYTHONPATH": str(home / "site"), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(program, cwd=home, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_its_task_is_flown_judged_plotted_drawn_and_fingerprinted(home):
    fly = "run --scenario hold.yaml --episodes 1 --pairs --backend draughty --video none --workers 1"
    code, out = flyproof(home, f"{fly} --agent expert --out good")
    assert (code, "Task success      2/2" in out, "back end draughty" in out) == (0, True, True), out
    assert "hold: held: held its place for 0.0 s, needed 4.0 s" in flyproof(home, f"{fly} --agent hover --out bad")[1]

    script = (home / "good/episodes/hold-0000/review-1.js").read_text()
    detail = json.loads(script[script.index("{") : script.rindex("}") + 1])
    assert "held" in [curve["name"] for curve in detail["margins"]]
    assert [outline["role"] for outline in detail["map"]["outlines"]] == ["target"]

    source = home / "site/holding.py"
    source.write_text(source.read_text().replace("radius: float = 0.3", "radius: float = 3.0"))
    code, out = flyproof(home, f"{fly} --agent hover --out bad")
    assert code == 2, out
    source.write_text(source.read_text().replace("radius: float = 3.0", "radius: float = 0.31"))
    assert "checks fingerprint" in flyproof(home, f"{fly} --agent hover --out bad")[1]


def test_its_rule_judges_a_log(home):
    (home / "sinks.csv").write_text("t,x,y,z\n0,0,0,3\n1,0,0,1\n2,0,0,1\n")
    (home / "task.yaml").write_text(
        "stages: {check: move, direction: down, distance: 2}\nrules: [{rule: descent, speed: 1}]"
    )
    code, out = flyproof(home, "score sinks.csv --task task.yaml")
    assert (code, "rule: descent: descended at 2.00 m/s, allowed 1.00 m/s" in out) == (1, True), out


def test_a_mistake_in_its_settings_is_explained_like_one_in_ours(home):
    (home / "typo.yaml").write_text("stages: [{task: hold, secnds: 4}]")
    assert "stages[0].secnds: unknown key. Did you mean 'seconds'?" in flyproof(home, "preview typo.yaml")[1]
