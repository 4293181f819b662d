"""Whole runs against servers."""

import itertools
import math
import re
import socket
import sys
import time

import numpy as np
import pytest

from flyproof.agents.registry import load_agent
from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.runners import evaluate
from flyproof.runners.batch import pool
from flyproof.runners.records import read_run
from flyproof.runners.report.entries import make_entries

QUICK = {"scenario": "forward", "split": "val", "video": "none", "workers": 0}


def command(*words):
    with pytest.raises(SystemExit) as exit:
        main([str(word) for word in words])
    return exit.value.code


def test_a_server_that_dies_loses_no_episode_and_another_checkpoint_cannot_finish_the_run(
    stand_in, agent_file, tmp_path, monkeypatch
):
    """Two of each server's requests are the warm-up's."""
    monkeypatch.setattr(pool, "PAUSE", 0.0)
    dying = stand_in("openpi", lambda _: {"done": len(dying.requests) < 5 or sys.exit()}, metadata={"step": 1})

    def run(server, label="first"):
        spec = agent_file(server.url, wait=0, label=label, training="fine-tuned")
        return evaluate(spec, episodes=9, out=tmp_path / "run", **QUICK)

    broken = run(dying)
    assert [result.outcome for result in broken.results] == ["failed"] * 2 + ["error"] * 4  # and three never began
    assert broken.results[2].reason.startswith(f"lost {dying.url} in mid-episode")
    assert f"; then no policy server is answering at {dying.url}" in broken.results[2].reason
    finished = (broken.record(broken.results[0].id).path / "result.json").stat().st_mtime_ns
    with pytest.raises(InputError, match=r"server metadata \{'step': 1\}, where this one has \{'step': 2\}"):
        run(stand_in("openpi", lambda _: {"done": True}, metadata={"step": 2}))
    restarted = stand_in("openpi", lambda _: {"done": True}, metadata={"step": 1})
    with pytest.raises(InputError, match="label 'first', where this one has 'second'"):
        run(restarted, "second")
    whole = run(restarted)
    assert (whole.summary.failed, len(restarted.requests)) == (9, 2 + 2 + 2 + 7)  # two warm-ups, and two replays
    assert (whole.record(whole.results[0].id).path / "result.json").stat().st_mtime_ns == finished
    assert whole.info.conditions.startswith("checkpoint first, fine-tuned, latency 0 s")
    assert make_entries([whole])[0].agent.endswith("(first, fine-tuned)")


def test_an_absent_server_is_one_line_and_no_folder(closed_port, tmp_path, capsys):
    agent = f"groot://127.0.0.1:{closed_port}?wait=0"
    assert command("run", "--agent", agent, "--scenario", "forward", "--workers", 0, "--out", tmp_path / "run") == 2
    assert "no policy server is answering" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_each_of_several_servers_gets_one_worker_and_no_token_reaches_the_folder(
    stand_in, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("TOKEN", "s3cret")

    def complain(request):
        time.sleep(0.1)
        if request["proprio"][2] < 0.1:
            return {"actions": [[0, 0, 20, 0]]}
        raise KeyError("s3cret")

    servers = [stand_in("uavflow", complain, token="s3cret") for _ in range(2)]
    agent = ",".join(server.url for server in servers) + "?token_env=TOKEN"
    run = evaluate(agent, episodes=4, out=tmp_path / "run", **QUICK | {"workers": 5})
    assert "Starting 2 of 5 workers" in caplog.text
    assert all(server.requests for server in servers) and run.summary.failed == 4
    assert "[token]" in run.results[0].reason
    assert not any(b"s3cret" in path.read_bytes() for path in run.path.rglob("*") if path.is_file())
    evaluate(agent + "&wait=1", episodes=4, out=run.path, **QUICK)
    assert "Nothing was flown now" in caplog.text


def test_measured_latency_is_charged_and_replayed_exactly(stand_in, tmp_path):
    pauses = iter([0.25, 0.0, 0.15])

    def policy(request):
        time.sleep(next(pauses, 0.0) if (tmp_path / "first").exists() else 0.0)
        height = request["observation/state"][2]
        return {"done": True} if height > 0.2 else {"actions": np.tile([0, 0, 0.5 - height, 0], (3, 1))}

    first = evaluate(stand_in("openpi", policy).url, episodes=1, latency="measured", out=tmp_path / "first", **QUICK)
    record = first.record(first.results[0].id)
    assert record.plans[0]["ready"] == record.plans[0]["latency"] >= 0.25
    flights = {}
    for name, more in (("replayed", []), ("measured", ["--latency", "measured"])):
        command("run", "--again", first.path, "--workers", 0, "--video", "none", "--out", tmp_path / name, *more)
        again = read_run(tmp_path / name)
        assert f"latency {name}" in again.info.conditions
        flights[name] = (again.record(first.results[0].id).path / "trajectory.csv").read_bytes()
    assert flights["replayed"] == (record.path / "trajectory.csv").read_bytes() != flights["measured"]


def turner(gain=1.5, width=4, noise=0.0, until=math.inf):
    """Obeys "turn N degrees left", as a server. `until` is the angle after which it gives up."""
    rng = np.random.default_rng()

    def policy(request):
        words, yaw = request["prompt"].lower(), float(request["observation/state"][3])
        degrees, side = re.search(r"\d+", words), 1 if re.search("left|counter|anti", words) else -1
        error = math.remainder(side * math.radians(int(degrees[0]) if degrees else 90) - yaw, math.tau)
        actions = np.zeros((10, width))
        actions[:, 3] = np.clip(gain * error, -1, 1) + rng.normal(0, noise)
        return {"done": True} if abs(error) < 0.05 or abs(yaw) > until else {"actions": actions}

    return policy


@pytest.fixture
def turn(agent_file, tmp_path):
    def run(server, episodes=2, deadline=None, observation=None, **keys):
        spec = agent_file(server.url, observation={"image": None} | (observation or {}), **keys)
        options = QUICK | {"scenario": "rotate", "split": "test", "episodes": episodes, "deadline": deadline}
        return evaluate(spec, out=tmp_path / "run", **options)

    return run


@pytest.mark.parametrize(
    ("then", "now", "label", "refusal"),
    [
        (turner(), turner(), "", None),
        (turner(), turner(gain=0), "", "flown by another policy"),
        (turner(), turner(until=0.6), "", "flown by another policy"),  # its first calls are the same
        (turner(), turner(gain=0), "same", "flown by another policy"),
        (turner(noise=0.02), turner(noise=0.02), "", "give it a `label`"),
        (turner(noise=0.02), turner(noise=0.02), "same", None),
    ],
)
def test_a_server_resumes_only_if_it_is_shown_or_said_to_be_the_same(stand_in, turn, then, now, label, refusal):
    server = stand_in("openpi", then)
    first = turn(server, label=label)
    assert first.summary.passed == 2
    server.policy = now
    if refusal is None:
        assert turn(server, label=label).results == first.results
    else:
        with pytest.raises(InputError, match=refusal):
            turn(server, label=label)


def test_another_policy_started_at_the_address_cannot_finish_the_run(stand_in, turn, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "PAUSE", 0.0)

    def policy(request):
        if (tmp_path / "run/episodes/rotate-0000").exists():
            server.policy = turner(gain=0)
            server.connection.socket.shutdown(socket.SHUT_RDWR)
        return turner()(request)

    server = stand_in("openpi", policy)
    with pytest.raises(InputError, match="answers rotate-0000 otherwise"):
        turn(server, episodes=4)
    assert not read_run(tmp_path / "run").failures


def test_actions_padded_to_32_columns_fly(stand_in, turn):
    assert turn(stand_in("openpi", turner(width=32))).summary.passed == 2


def test_columns_that_hold_more_than_padding_stop_the_run_until_they_are_named(stand_in, turn, tmp_path):
    def policy(request):
        reply = turner(width=32)(request)
        return reply if "done" in reply else {"actions": reply["actions"] + np.eye(32)[6]}  # an arm's gripper

    server = stand_in("openpi", policy)
    with pytest.raises(InputError, match=r"\(10, 32\), not \(N, 4\).*action.columns"):
        turn(server)
    assert len(server.requests) == 1 and not (tmp_path / "run").exists()
    assert turn(server, action={"columns": ["x", "y", "z", "yaw"]}).summary.passed == 2


def test_a_slow_first_call_costs_no_episode(stand_in, turn):
    server = stand_in("openpi", lambda request: time.sleep(2.5 * (len(server.requests) == 1)) or turner()(request))
    assert turn(server, episodes=3, deadline=2).summary.passed == 3


def test_a_server_that_is_always_too_slow_gets_no_score(stand_in, turn):
    with pytest.raises(InputError, match="longer --deadline"):
        turn(stand_in("openpi", lambda _: time.sleep(0.3) or {"done": True}), deadline=0.1)


def test_constants_are_sent_and_in_the_identity_but_never_stored(stand_in, turn):
    def policy(request):
        if abs(request["observation/state"][3]) > 0.5:
            raise KeyError(f"{request['licence']} and {request['api_key']}")
        return turner()(request)

    server, constants = stand_in("openpi", policy), {"licence": "open sesame", "api_key": "sk-FAKE-123456"}
    run = turn(server, episodes=1, observation={"constants": constants})
    assert "[licence] and [api_key]" in run.results[0].reason
    stored = b"".join(path.read_bytes() for path in run.path.rglob("*") if path.is_file())
    assert b"sesame" not in stored and b"FAKE" not in stored
    with pytest.raises(InputError, match="weights fingerprint"):
        turn(server, episodes=1, observation={"constants": constants | {"licence": "another"}})


def test_a_served_plugin_keeps_its_secrets_and_announces_its_files(served, tmp_path):
    (source := tmp_path / "keyed.py").write_text(
        "from flyproof.agents import *\n"
        "class Keyed(Agent):\n"
        "    def __init__(self, api_key: str):\n"
        "        self.key, self.card = api_key, AgentCard(image_size=None, description=api_key)\n"
        "    def act(self, seen):\n"
        "        assert seen.time < 0.5, self.key\n"
        "        return Velocities([[0, 0, 0, 1]], notes={'key': self.key})\n"
    )
    (spec := tmp_path / "keyed.yaml").write_text("agent: keyed.py:Keyed\napi_key: sk-FAKE-123456")
    (agent := tmp_path / "served.yaml").write_text(f"agent: {served(lambda: load_agent(str(spec)))}")
    run = evaluate(str(agent), episodes=1, out=tmp_path / "run", **QUICK)
    assert "AssertionError: [api_key]" in run.results[0].reason
    assert not any(b"FAKE" in path.read_bytes() for path in run.path.rglob("*") if path.is_file())
    source.write_text(source.read_text() + "GAIN = 2\n")
    agent.write_text(f"agent: {served(lambda: load_agent(str(spec)))}")
    with pytest.raises(InputError, match=r"server metadata.*module keyed"):
        evaluate(str(agent), episodes=1, out=run.path, **QUICK)


def test_a_sweep_plots_a_line_for_each_executor(tmp_path, capsys):
    words = ["sweep", "--agent", "expert", "--scenario", "forward", "--episodes", 1, "--split", "val", "--workers", 0]
    words += ["--executor", "queue,blocking", "--out", tmp_path / "sweep"]
    assert command(*words, "--latency", "0,measured") == 2
    assert command(*words, "--latency", "0,3") == 0
    runs = {path.parent.name: read_run(path.parent) for path in (tmp_path / "sweep").glob("*/run.json")}
    assert {(run.info.agent.executor, run.info.agent.latency) for run in runs.values()} == set(
        itertools.product(["queue", "blocking"], [0, 3])
    )
    quick, slow = (runs[name].results[0] for name in ("queue-0.0", "queue-3.0"))
    assert (quick.outcome, slow.outcome) == ("passed", "passed") and slow.metrics["time"] > 5 * quick.metrics["time"]
    figure = (tmp_path / "sweep" / "success-vs-latency.svg").read_text()
    assert "executor queue" in figure and "executor blocking" in figure
