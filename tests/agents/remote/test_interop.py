"""Against the projects' own code. docs/reference/policy-servers.md says how to set it up."""

import json
import os
import subprocess
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from flyproof.agents import Agent, AgentUnavailableError, Stop, Velocities
from flyproof.agents.registry import load_agent
from flyproof.core.frames import turned
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.flight import Ending

pytestmark = pytest.mark.heavy

FOLDER = os.environ.get("FLYPROOF_INTEROP")
FILES = {
    "openpi": "openpi*/src/openpi/serving/websocket_policy_server.py",
    "groot": "Isaac-GR00T*/gr00t/policy/server_client.py",
    "openvla": "openvla*/vla-scripts/deploy.py",
    "uavflow": "UAV-Flow*/OpenVLA-UAV/vla-scripts/openvla_act.py",
}
SERVERS = [(name, path) for name, pattern in FILES.items() for path in (Path(FOLDER).glob(pattern) if FOLDER else ())]
KEYS = {
    "groot": {"token_env": "TOKEN"},
    "openvla": {
        "observation": {"constants": {"unnorm_key": "drone"}},
        "action": {"kind": "step", "columns": ["x", "y", "z", "skip", "skip", "yaw", "skip"]},
    },
}


@pytest.fixture
def their_side():
    if FOLDER is None:
        pytest.skip("FLYPROOF_INTEROP names no folder with the projects and their environment")
    with ExitStack() as running:

        def start(*words, **pipes):
            command = [Path(FOLDER, "venv/bin/python"), Path(__file__).with_name("their_side.py"), *map(str, words)]
            environment = os.environ | {"no_proxy": "*"}
            process = running.enter_context(subprocess.Popen(command, text=True, env=environment, **pipes))
            running.callback(process.kill)
            return process

        yield start


@pytest.mark.parametrize(("name", "path"), SERVERS, ids=[path.relative_to(FOLDER).parts[0] for _, path in SERVERS])
def test_our_client_drives_their_server(their_side, closed_port, agent_file, episode, backend, monkeypatch, name, path):
    monkeypatch.setenv("TOKEN", "a token")
    server = their_side(name, path, closed_port)
    agent = load_agent(agent_file(f"{name}://127.0.0.1:{closed_port}", wait=60, **KEYS.get(name, {})))

    failed = rollout(replace(episode, instruction="fail"), agent, backend).flight
    assert "reported an error" in failed.ending_detail
    assert ("unnorm_key" if name == "openvla" else "wrist_image") in failed.ending_detail

    flight = rollout(episode, agent, backend).flight
    assert flight.ending == Ending.SETTLED
    assert turned(flight.position[-1] - episode.start[:3], -episode.start.yaw) == pytest.approx([0, 1, 0.5], abs=0.08)

    with pytest.raises(AgentUnavailableError, match="in mid-episode"):
        rollout(episode, agent, backend, on_answer=lambda *_: (server.kill(), server.wait()))


def test_their_client_flies_diffwam_through_our_server(their_side, served, episode, backend, tmp_path):
    port = served(lambda: load_agent("diffwam"), token="a token").rpartition(":")[2]
    client = their_side("client", "127.0.0.1", port, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    local = load_agent("diffwam")
    assert json.loads(client.stdout.readline())["flyproof"]["weights"] == local.card.weights

    class ThroughTheirClient(Agent):
        card = local.card

        def act(self, observation):
            odometry = observation.odometry
            seen = {"image": observation.image, "state": [*odometry.position, odometry.yaw], "tilt": odometry.tilt}
            request = {f"observation/{key}": value for key, value in seen.items()}
            np.savez(tmp_path / "request.npz", prompt=observation.instruction, time=observation.time, **request)
            print(tmp_path / "request.npz", file=client.stdin, flush=True)
            reply = json.loads(client.stdout.readline())
            return Stop() if reply["done"] else Velocities(np.array(reply["actions"]), tilt=reply["tilts"][5][0])

    verdict = judge(rollout(episode, ThroughTheirClient(), backend).flight, episode.task)
    assert verdict.passed, verdict.cause
