"""Runs each page's examples from top to bottom, in a folder that holds the files that the other pages show."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from flyproof.agents.registry import agent_capacity
from flyproof.cli.main import main
from flyproof.envs.backends import choose_backend

# Their commands install Flyproof, or are the methods of figures and take minutes to hours.
NOT_RUN = {"README.md", "docs/reference-policies.md", "docs/results.md", "docs/speed.md"}
PARSERS = {"json": json.loads, "toml": tomllib.loads}


def files(pages):
    return [block for page in pages if page.name not in NOT_RUN for block in page.blocks if block.file]


def save(block):
    Path(block.file).write_text(block.text, encoding="utf-8")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's empty folder, with Flyproof's environment active."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("COLUMNS", "200")
    yield
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def run_command(capsys, monkeypatch):
    def run(command):
        """Gives what it printed. `flyproof` runs in this process with no workers, which saves seconds of imports."""
        words = shlex.split(command, comments=True)
        variables = dict(word.split("=", 1) for word in words if re.match(r"[A-Z_]+=", word))
        program, *arguments = words[len(variables) :]
        capsys.readouterr()
        if program == "flyproof":
            arguments = [each for word in arguments for each in expanded(word)]
            with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
                for name, value in variables.items():
                    patch.setenv(name, value)
                main(arguments + (["--workers", "0"] if arguments[0] in ("run", "sweep") else []))
            code, output = stop.value.code, "".join(capsys.readouterr())
        else:
            done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
            code, output = done.returncode, done.stdout + done.stderr
        stated = re.search(r"# exits with (\d)", command)
        assert code == (int(stated[1]) if stated else 0), f"{command}\n{output}"
        return output

    return run


def expanded(word):
    return sorted(map(str, Path().glob(word))) if "*" in word else [word]


def steps(block):
    """Each command with the lines shown after it."""
    text = block.text.replace("\\\n", " ")
    if block.language == "sh":
        return [(line, []) for line in text.splitlines() if line and not line.startswith("#")]
    sessions = (session.splitlines() for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:])
    return [(command, shown) for command, *shown in sessions]


def missing_lines(shown, output):
    """`...` stands for any text, and the width of a gap does not count."""
    printed = [" ".join(line.split()) for line in output.splitlines()]
    patterns = {line: ".*".join(map(re.escape, " ".join(line.split()).split("..."))) for line in shown if line}
    return [line for line, pattern in patterns.items() if not any(re.fullmatch(pattern, each) for each in printed)]


def check_unused_file(block):
    """One that no example can fly is still read as its options, which contacts nothing."""
    keys = yaml.safe_load(block.text) if block.language == "yaml" else {}
    if "backend" in keys:
        choose_backend(block.file)
    else:
        assert "agent" in keys and agent_capacity(block.file), f"no example uses {block.file}"


def test_its_examples_run(page, pages, project, run_command):
    for block in files(other for other in pages.values() if other is not page):
        save(block)
    blocks = [] if page.name in NOT_RUN else [block for block in page.blocks if not block.exempt]
    names = {"__name__": "__main__"}
    for block in blocks:
        if block.file:
            save(block)
            uses = (other.text.partition("\n")[2] if other.file else other.text for other in blocks)
            if not any(block.file.removesuffix(".py") in text for text in uses):
                check_unused_file(block)
        elif block.language == "python":
            exec(compile("\n" * block.line + block.text, page.path, "exec"), names)
        elif block.language in ("sh", "console"):
            for command, shown in steps(block):
                output = run_command(command)
                assert missing_lines(shown, output) == [], f"{command}\n{output}"
        elif block.language in PARSERS:
            PARSERS[block.language](block.text)
        else:
            assert block.language == "text", f"line {block.line}: name the file, or mark the block as sh or text"


def test_no_two_files_share_a_name(pages):
    names = [block.file for block in files(pages.values())]
    assert sorted(names) == sorted(set(names))


def test_output_that_was_not_printed_is_found():
    shown = ["PASS  a.csv", "", "went ...° round", "went 345°", "FAIL ..."]
    assert missing_lines(shown, "PASS a.csv\n  went 345° round\n") == ["went 345°", "FAIL ..."]


def test_an_exit_code_that_is_not_stated_fails(run_command):
    run_command("flyproof score absent.csv  # exits with 2")
    with pytest.raises(AssertionError):
        run_command("flyproof score absent.csv")
