"""A stand-in Isaac Sim, started through a shell script as the real one is."""

import json
import os
import shlex
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from flyproof.envs.backends import make_backend

HERE = Path(__file__).parent
sys.path.append(str(HERE))  # for usd_reading


@pytest.fixture(scope="session")
def describe(tmp_path_factory):
    """Writes a back end's file. `standin` sets the stand-in's STANDIN_ variables."""
    pytest.importorskip("pxr", reason="needs the usd extra")
    if sys.platform == "win32":
        pytest.skip("the stand-in's launcher is a shell script")

    def describe(interpreter=sys.executable, standin=None, **options):
        folder = tmp_path_factory.mktemp("isaac sim")
        variables = [f"STANDIN_{name.upper()}={value}" for name, value in (standin or {}).items()]
        command = shlex.join(["env", *variables, interpreter, str(HERE / "standin_isaac.py")])
        launcher = folder / "python.sh"
        launcher.write_text(f'#!/bin/sh\necho $$ > "$0.pid"\necho Checking Vulkan\n{command} "$@" || exit 1\n')
        launcher.chmod(0o755)
        (folder / "isaac.yaml").write_text(json.dumps({"backend": "isaac", "python": str(launcher)} | options))
        return folder / "isaac.yaml"

    return describe


@pytest.fixture(scope="session")
def physx():
    """Arguments of `describe` for real PhysX beneath the stand-in."""
    if not (interpreter := os.environ.get("FLYPROOF_OVPHYSX_PYTHON")):
        pytest.skip("set FLYPROOF_OVPHYSX_PYTHON to a Python that has ovphysx: see docs/reference/isaac-sim.md")
    return {"interpreter": interpreter, "standin": {"engine": "standin_physx"}}


@pytest.fixture(scope="session", params=["bullet", pytest.param("physx", marks=pytest.mark.heavy)])
def engine(request):
    """Arguments of `describe` for each physics engine in turn."""
    return request.getfixturevalue("physx") if request.param == "physx" else {}


@pytest.fixture
def start(describe):
    """Starts a back end, which is closed after the test."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(make_backend(str(describe(**options)))))
