import importlib
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from flyproof.cli.main import main
from flyproof.core.storage import write_file, write_folder
from flyproof.runners import evaluate
from flyproof.runners.options import RunArguments
from flyproof.runners.records import AgentInfo, EpisodeKey, EpisodeResult, Fingerprints, RunInfo, read_run

HERE = Path(__file__).parent
SCRIPT = HERE.parents[2] / "runners" / "closed_loop.py"


@pytest.fixture(scope="session")
def stand_in():
    """The --agent for a class in stand_ins.py."""
    return lambda name: f"{HERE / 'stand_ins.py'}:{name}"


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """Where `Troubled` leaves its markers."""
    (folder := tmp_path / "stage").mkdir()
    monkeypatch.setenv("STAGE", str(folder))
    return folder


@pytest.fixture(scope="session")
def calm(tmp_path_factory, stand_in):
    """Six episodes that nothing disturbed, and the options that fly them again."""
    options = ["--agent", stand_in("Troubled"), "--scenario", "orbit", "--episodes", "6", "--video", "none"]
    run = evaluate(
        stand_in("Troubled"), "orbit", episodes=6, video="none", workers=0, out=tmp_path_factory.mktemp("calm")
    )
    return SimpleNamespace(run=run, path=run.path, options=options)


@pytest.fixture(scope="session")
def contents():
    """Every file of a folder, by relative name."""
    return lambda folder: {
        str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def flyproof(capsys):
    """Run a command in this process."""

    def call(*words):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        output = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=output.out, err=output.err)

    return call


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's folder, as the current one. Calling it writes files there, as for a new process to read."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text))
        importlib.invalidate_caches()
        for name, module in sys.modules.copy().items():
            if str(vars(module).get("__file__")).startswith(str(tmp_path)):
                del sys.modules[name]

    yield write
    write({})


@pytest.fixture
def launch():
    """Start closed_loop.py as a program of its own."""
    started = []

    def start(*words, **options):
        command = [sys.executable, str(SCRIPT), *map(str, words)]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def until():
    """Wait for something to become true, and return it."""

    def wait(condition, seconds=300):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture(scope="session")
def alive():
    """Whether a process is running, which one that nobody has reaped is not."""

    def check(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    if not Path("/proc/self").is_dir():
        pytest.skip("needs Linux's /proc")
    return check


@pytest.fixture
def fake_run(tmp_path):
    """A run folder with verdicts alone. `letters` has one for each episode of each scenario:
    P passed, F failed, C collided, N came near a person, E error, and - not flown.
    """

    def make(name, letters, *, info=None, fingerprints=None, **fields):
        letters = {"orbit": letters} if isinstance(letters, str) else letters
        keys, path = [], tmp_path / name
        for scenario, outcomes in letters.items():
            for seed, letter in enumerate(outcomes):
                key = EpisodeKey(
                    id=f"{scenario}-{seed:04d}", scenario=scenario, source=scenario, split="test", seed=seed
                )
                keys.append(key)
                cause = {"F": "orbit: coverage", "C": "collision", "N": "too near a person", "E": "worker died"}.get(
                    letter
                )
                outcome = {"P": "passed", "E": "error"}.get(letter, "failed")
                facts = {
                    "cause": cause,
                    "reason": cause,
                    "collision": letter == "C",
                    "close_call": letter == "N",
                } | fields
                if letter != "-":
                    result = EpisodeResult(**dict(key), outcome=outcome, **facts)
                    write_folder(path / "episodes" / key.id, {"result.json": result.encode()})
        prints = {"suite": "v1/a", "checks": "v1", "simulator": "bullet-v1", "weights": "w"} | (fingerprints or {})
        header = RunInfo(
            arguments=RunArguments(agent="mine", suite="some"),
            agent=AgentInfo(name="mine", executor="queue", latency=0.1),
            backend="bullet",
            fingerprints=Fingerprints(**prints),
            episodes=tuple(keys),
        )
        write_file(path / "run.json", header.model_copy(update=info).encode())
        return read_run(path)

    return make
