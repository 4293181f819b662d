import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import msgpack
import numpy as np
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from flyproof.agents import Agent, AgentCard, AgentUnavailableError, Move, Moves, Steps, Stop, Velocities
from flyproof.agents.baselines import Expert, Hover
from flyproof.agents.contract import AgentContract
from flyproof.agents.registry import load_agent
from flyproof.agents.remote.arrays import pack, unpack
from flyproof.runners import evaluate
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.logs import write_trajectory
from flyproof.scenarios.scenario import load_scenario, make_episode


class Counter(Agent):
    """Its plans depend on its seed, and on how many calls it has had since its reset."""

    card = AgentCard(image_size=(16, 8), depth=True, rate=2, latency=0.3, executor="blocking")

    def reset(self, seed):
        self.seed, self.calls = seed, 0

    def act(self, observation):
        self.calls += 1
        notes = {"calls": self.calls, "seed": self.seed, "depth": observation.depth[4, 8]}
        if self.calls == 1:
            return Moves((Move.UP, Move.TURN_LEFT), 0.5, tilt=-1, notes=notes)
        return Stop(notes=notes) if self.calls > 2 else Steps([[0.1 * (self.seed % 5), 0, 0, 0.1]], 0.5, notes=notes)


class Raises(Hover):
    def act(self, observation):
        raise KeyError("wrist")


class TooFast(Hover):
    def act(self, observation):
        return Velocities(np.array([[90, 0, 0, 0]]))


@contextmanager
def serve_command(*words):
    # As at a terminal: a shell's background job, which pytest may be, inherits Ctrl-C as ignored.
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    program += "from flyproof.cli.main import main; main()"
    command = [sys.executable, "-c", program, "serve", "--port", "0", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


@pytest.mark.parametrize("name", ["diffwam", "expert", "random", f"{__file__}:Counter", f"{__file__}:TooFast"])
def test_an_agent_flies_the_same_bytes_behind_a_socket(served, backend, name):
    episode = make_episode(load_scenario("traverse"), 3, "val")
    here, there = load_agent(name), load_agent(served(lambda: load_agent(name)))
    assert replace(there.card, details={}) == here.card
    ours, theirs = rollout(episode, here, backend), rollout(episode, there, backend)
    assert write_trajectory(theirs.flight) == write_trajectory(ours.flight)
    assert theirs.plans == ours.plans
    assert judge(theirs.flight, episode.task) == judge(ours.flight, episode.task)


def test_an_agents_exception_fails_the_episode_and_the_server_goes_on(served, episode, backend):
    agent = load_agent(served(Raises, copies=1))
    for _ in range(2):
        assert "reported an error: KeyError: 'wrist'" in rollout(episode, agent, backend).flight.ending_detail


def test_a_served_expert_gives_no_verdict_on_a_scenario_that_it_cannot_know(served, episode, backend):
    with pytest.raises(AgentUnavailableError, match="only the shipped scenarios"):
        rollout(replace(episode, seed=5), load_agent(served(Expert)), backend)


def test_workers_that_share_the_server_do_not_share_its_agent(served, observe):
    url = served(Counter, copies=2) + "?episodes_at_once=3&wait=0"
    agents, seen = [load_agent(url) for _ in range(3)], observe(depth=np.ones((8, 16), np.float32))
    with agents[0].seat(5), agents[1].seat(5):
        agents[0].reset(1)
        agents[1].reset(2)
        notes = [agent.act(seen).notes for agent in agents[:2] * 2]
        with pytest.raises(AgentUnavailableError, match="all 2 copies"):
            agents[2].reset(3)
    assert [(each["seed"], each["calls"]) for each in notes] == [(1, 1), (2, 1), (1, 2), (2, 2)]


def test_a_plain_openpi_client_gets_velocities(served):
    request = {"observation/image": np.zeros((8, 16, 3), np.uint8), "observation/depth": np.ones((8, 16)), "prompt": ""}
    with connect(served(Counter).replace("openpi", "ws"), proxy=None) as connection:
        assert msgpack.unpackb(connection.recv())["flyproof"]["card"]["rate"] == 2
        replies = []
        for extra in ({}, {}, {}, {"reset": True}):
            connection.send(pack(request | extra))
            replies.append(unpack(connection.recv()))
        connection.send(pack({"prompt": ""}))
        assert "'observation/image' is missing; this agent needs an array of shape (8, 16, 3)" in connection.recv()
    assert [reply["done"] for reply in replies] == [False, False, True, False]
    assert replies[0]["actions"] == pytest.approx(np.repeat([[0, 0, 0.5, 0], [0, 0, 0, np.pi / 6]], 5, axis=0))


def test_web_pages_and_clients_without_the_token_are_refused(served, monkeypatch):
    url = served(Hover, token="open sesame")
    with pytest.raises(AgentUnavailableError, match="wants a token"):
        load_agent(url)
    monkeypatch.setenv("TOKEN", "open sesame")
    assert load_agent(f"{url}?token_env=TOKEN").card.image_size is None
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(served(Hover).replace("openpi", "ws"), origin="null", proxy=None),
    ):
        pass


class TestAServedAgent(AgentContract):
    seconds = 0.6

    @pytest.fixture(autouse=True)
    def start(self, served):
        self.url = served(Counter)

    def make_agent(self):
        return load_agent(self.url)


def test_the_command_listens_on_loopback_and_ends_on_ctrl_c():
    with serve_command("--agent", "random") as (process, url):
        assert url.startswith("openpi://127.0.0.1:")
        agent = load_agent(url)
        with agent.seat(5):
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 0


@pytest.mark.heavy
def test_a_run_through_the_command_matches_one_in_process(tmp_path, agent_file):
    (suite := tmp_path / "suite.yaml").write_text(
        "entries: [{scenario: orbit}, {scenario: traverse}, {scenario: land}]".replace("}", ", count: 4}")
    )
    options = {"suite": suite, "split": "val", "workers": 2, "video": "none"}
    ours = evaluate("diffwam", out=tmp_path / "here", **options)
    with serve_command("--agent", "diffwam") as (_, url):
        theirs = evaluate(agent_file(url, episodes_at_once=2), out=tmp_path / "there", **options)
    assert theirs.results == ours.results and ours.summary.passed > 0
    for result in ours.results:
        one, other = (run.record(result.id).path / "trajectory.csv" for run in (ours, theirs))
        assert one.read_bytes() == other.read_bytes()
