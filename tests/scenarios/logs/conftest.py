import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from flyproof.cli.main import main


@pytest.fixture(scope="session")
def writers():
    for library in ("pyulog", "pymavlink", "rosbags"):
        pytest.importorskip(library)
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parent / "writers.py")))


@pytest.fixture
def score(capsys, tmp_path):
    """Runs the command. The task is a file, or the text of one."""

    def run(log, task, *options):
        if isinstance(task, str):
            (tmp_path / "task.yaml").write_text(task)
            task = tmp_path / "task.yaml"
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(["score", str(log), "--task", str(task), "--json", *map(str, options)])
        out, err = capsys.readouterr()
        verdict = json.loads(out or "{}")
        conditions = {f"{one['check']}: {one['name']}": one for one in verdict.get("conditions", ())}
        cause = verdict["cause"]["key"] if verdict.get("cause") else None
        return SimpleNamespace(code=stop.value.code, error=err, cause=cause, conditions=conditions, verdict=verdict)

    return run
