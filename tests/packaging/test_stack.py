"""Flyproof installs and runs beside transformers and LeRobot.

The heavy tests make an environment of their own from this Python, or from STACK_PYTHON. LeRobot needs 3.12 or later.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from flyproof.agents.format2.reading import tokens_of

ROOT = Path(__file__).parents[2]
# What each asks of the packages that Flyproof also names.
THEIR_REQUIREMENTS = {
    "transformers 5.27.1": "tokenizers>=0.23.1,<0.24 huggingface-hub>=2.4,<3 safetensors>=0.8 numpy>=1.17 pyyaml>=5.1",
    "lerobot 0.7.1": "torch>=2.7,<2.16 numpy>=2,<2.6 pillow>=10,<14 huggingface-hub>=1.31,<3 filelock>=4.2.1,<5 "
    "gymnasium>=1.1.1,<2 safetensors>=0.4.3,<1 pandas>=2.2.3,<3.2 pyarrow>=21,<30",
}
# As the tokenizer of all-MiniLM-L6-v2 gives them.
TOKENS = {
    "Orbit the RED drum, counter-clockwise!": [8753, 1996, 2417, 6943, 1010, 4675, 1011, 22839, 999],
    "Fly 90° to the Kübel—then stop": [4875, 3938, 7737, 2000, 1996, 13970, 8671, 1517, 2059, 2644],
    "unflyable \N{HELICOPTER} " + "a" * 101: [4895, 14151, 3085, 100, 100],
}
BOTH = f"""
from transformers import AutoTokenizer
from flyproof.agents.format2.reading import tokens_of
from flyproof.runners import evaluate
theirs = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
for text, tokens in {TOKENS!r}.items():
    assert tokens_of(text) == theirs.encode(text, add_special_tokens=False) == tokens, text
run = evaluate("diffwam", scenario="navigate", episodes=3, video="none", workers=0, out="run")
assert any(result.outcome == "passed" for result in run.results)
"""


@pytest.mark.parametrize("project", THEIR_REQUIREMENTS)
def test_the_pinned_versions_suit_both_flyproof_and_the_other_project(project):
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = ours["dependencies"] + [line for extra in ours["optional-dependencies"].values() for line in extra]
    pins = [line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line]
    pinned = {canonicalize_name(name): version for name, version in pins}
    theirs = [Requirement(line) for line in THEIR_REQUIREMENTS[project].split()]
    shared = {canonicalize_name(each.name) for each in theirs} & pinned.keys()
    assert {"numpy", "safetensors"} <= shared
    for requirement in theirs + [Requirement(line) for line in lines]:
        if (name := canonicalize_name(requirement.name)) in shared:
            assert pinned[name] in requirement.specifier, requirement


def test_the_installed_tokenizers_gives_the_tokens_that_the_weights_were_trained_on():
    assert {text: tokens_of(text) for text in TOKENS} == TOKENS


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("packages", "imports", "least_python"),
    [
        pytest.param(["transformers>=5.27"], "import transformers", (3, 11), id="transformers"),
        pytest.param(["lerobot[smolvla,training]>=0.7"], "import lerobot.scripts.lerobot_train", (3, 12), id="lerobot"),
    ],
)
def test_both_install_and_run_in_one_environment(tmp_path, packages, imports, least_python):
    base = os.environ.get("STACK_PYTHON", sys.executable)
    if subprocess.run([base, "-c", f"import sys; sys.exit(sys.version_info < {least_python})"]).returncode:
        pytest.skip(f"STACK_PYTHON is older than {least_python}")
    # From a copy, since pip builds in the source folder.
    shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "results", "tests"))
    python = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    torch = next(line for line in (ROOT / "constraints.txt").read_text().splitlines() if line.startswith("torch=="))
    try:
        for command in (
            [base, "-m", "venv", "venv"],
            [python, "-m", "pip", "install", "--quiet", "--no-compile", "./source[lerobot,remote]", torch, *packages],
            [python, "-m", "pip", "check"],
            [python, "-c", imports + BOTH],
        ):
            assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == 0, command
    finally:
        shutil.rmtree(tmp_path / "venv", ignore_errors=True)  # gigabytes, which pytest would keep
