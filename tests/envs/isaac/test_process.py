"""An Isaac Sim that is absent, hung or dead: each is said clearly, and no process or file is left."""

import ast
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.envs.backend import BackendError
from flyproof.envs.backends import choose_backend, make_backend
from flyproof.envs.backends.isaac import process
from flyproof.envs.backends.isaac.bridge import wire
from flyproof.envs.proving_ground import GROUND, START, scene_of
from flyproof.scenarios.vehicle import Vehicle

STILL = np.zeros(3), 0.0, np.zeros(3), 0.01


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delenv(process.PYTHON_VARIABLE, raising=False)
    yield
    assert not list(tmp_path.glob("flyproof-isaac-*"))


def assert_gone(path):
    """The launcher leads a process group. Orphans take a moment to end, and may never be reaped in a container."""
    group = path.with_name("python.sh.pid").read_text().strip()
    for _ in range(300):
        listed = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True).stdout
        if not any(pgid == group and state[0] != "Z" for pgid, state in map(str.split, listed.splitlines())):
            return
        time.sleep(0.2)
    pytest.fail("the simulator is still running")


def begin(backend):
    backend.reset(scene_of([GROUND]), Vehicle(), START, 0.0)


def test_when_absent_it_says_what_to_install_without_starting_anything(monkeypatch):
    monkeypatch.setitem(sys.modules, "isaacsim", None)
    monkeypatch.setattr(subprocess, "Popen", None)
    with pytest.raises(BackendError, match=r"not found. Install Isaac Sim 5.1 or 6.0.*ISAACSIM_PYTHON_EXE"):
        make_backend("isaac")
    monkeypatch.setenv(process.PYTHON_VARIABLE, "/nowhere/python.sh")
    with pytest.raises(BackendError, match=r"/nowhere/python.sh is not a program.*Install"):
        make_backend("isaac")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (f'#!/bin/sh\nexec {sys.executable} -S "$@"', "No module named 'isaacsim'.*Install"),
        ("#!/bin/sh\necho no Vulkan driver; exit 3", "did not run .*Install.*no Vulkan driver"),
        ("not a program", "cannot be run"),
    ],
)
def test_a_wrong_python(describe, tmp_path, script, words):
    (tmp_path / "python").write_text(script)
    (tmp_path / "python").chmod(0o755)
    with pytest.raises(BackendError, match=words):
        make_backend(str(describe(python=str(tmp_path / "python"))))


@pytest.mark.parametrize(
    ("standin", "words"),
    [({"fault": "licence"}, "accept NVIDIA's licence"), ({"release": "4.5.0"}, "is Isaac Sim 4.5, and Flyproof needs")],
)
def test_an_installation_that_cannot_be_used(describe, standin, words):
    path = describe(standin=standin)
    with pytest.raises(BackendError, match=words):
        make_backend(str(path))
    assert_gone(path)


def test_a_failure_to_start_shows_its_own_cause_and_keeps_the_log(describe):
    with pytest.raises(BackendError) as failure:
        make_backend(str(describe(standin={"fault": "driver"})))
    said = str(failure.value)
    assert said.count("ERROR_INCOMPATIBLE_DRIVER") == 1 and "licence" not in said
    assert "/logs/Kit/Isaac-Sim Python/5.1/kit_1.log" in said
    assert Path(re.search(r"output is in (\S+\.log)", said)[1]).read_text().count("startup") == 500


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("hang", "did not answer `step` within 2 s.*stuck"),
        ("crash", "ended during `step`.*fell off the bus"),
        ("raise", "failed in `step` .RuntimeError: no such device"),
    ],
)
def test_a_simulator_that_fails_in_flight_is_ended_and_can_be_started_again(describe, fault, words):
    path = describe(standin={"fault": f"{fault}:SimulationManager.step"}, timeout=2)
    backend = make_backend(str(path))
    begin(backend)
    with pytest.raises(BackendError, match=words):
        backend.advance(*STILL)
    assert_gone(path)
    with pytest.raises(BackendError, match="closed"):
        backend.advance(*STILL)
    if fault == "crash":
        begin(backend)
        assert backend.state().position.tolist() == list(START[:3])
    backend.close()
    assert_gone(path)


@pytest.mark.parametrize("hung", [False, True])
def test_it_does_not_outlive_a_flyproof_that_is_killed(describe, hung):
    """All that the bridge sees of that is its connection closing."""
    path = describe(standin={"fault": "hang:SimulationApp.update"})
    bridge = process.Bridge(str(path.with_name("python.sh")), 0, 120)
    if hung:
        arguments = dict.fromkeys(["path", "level", "vehicle", "pose", "period"])
        wire.send(bridge._link, {"call": "load", "seconds": -4, "arguments": arguments})
    bridge._link.close()
    assert_gone(path)
    assert hung or not bridge.folder.exists()
    bridge.close()


def test_only_loopback_listens_and_only_until_the_bridge_gives_its_token(start, monkeypatch):
    create, listeners, strangers = socket.create_server, [], []

    def watched(address):
        listeners.append((address, create(address)))
        strangers.append(socket.create_connection(listeners[0][1].getsockname()))
        strangers[0].sendall(b"0" * 32)
        return listeners[0][1]

    monkeypatch.setattr(socket, "create_server", watched)
    assert start().name == "isaac-5.1"
    ((address, listener),) = listeners
    assert address == ("127.0.0.1", 0) and listener.fileno() == -1
    with strangers[0] as stranger:
        assert stranger.recv(1) == b""
    assert wire.INVITATION not in os.environ


def test_one_worker_for_each_gpu_entry_and_places_are_not_behaviour(describe):
    two = choose_backend(str(describe(gpus=[0, 0])))
    two.check_workers(2)
    with pytest.raises(InputError, match="its own isaac"):
        choose_backend("isaac").check_workers(2)
    assert two.options.behaviour() == choose_backend("isaac").options.behaviour()
    assert choose_backend(str(describe(brightness=2))).options.behaviour() != two.options.behaviour()


def test_the_bridge_imports_only_what_isaac_sims_python_has():
    allowed = sys.stdlib_module_names - {"pickle"} | {"numpy", "pxr", "omni", "carb", "isaacsim"}
    for path in Path(wire.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 11))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
                    assert name.split(".")[0] in allowed or name.startswith(f"{wire.__package__}."), (path.name, name)
