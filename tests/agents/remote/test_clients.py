import io
import json
import math
import pickle
import re
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from flyproof.agents import AgentUnavailableError
from flyproof.agents.registry import agent_capacity, load_agent
from flyproof.agents.remote.arrays import decode
from flyproof.core.errors import InputError
from flyproof.core.frames import turned
from flyproof.runners.rollout import rollout
from flyproof.scenarios.flight import Ending

STILL = {"actions": np.zeros((1, 4))}
SECRET = "s3cret-of-the-test"


def moved(flight, episode):
    return [*turned(flight.position[-1] - episode.start[:3], -episode.start.yaw), flight.yaw[-1] - flight.yaw[0]]


def briefly(episode):
    rules = episode.task.rules.model_copy(update={"duration": 0.3})
    return replace(episode, task=episode.task.model_copy(update={"rules": rules}))


def raising(error):
    def policy(request):
        raise error

    return policy


def test_each_protocol_carries_the_exact_image_and_words(stand_in, protocol, episode, backend):
    server = stand_in(protocol, lambda request: STILL)
    agent, seen = load_agent(f"{server.url}?latency=0.1"), []
    flight = rollout(briefly(episode), agent, backend, on_answer=lambda shown, _: seen.append(shown)).flight
    assert flight.ending == Ending.DURATION
    sent = server.requests[0]
    if "groot" in protocol:
        image, words = sent["video"]["front"][0, 0], sent["language"]["task"][0][0]
        assert (sent["state"]["pose"].shape, sent["state"]["pose"].dtype) == ((1, 1, 4), np.float32)
    else:
        image = sent["observation/image" if protocol == "openpi" else "image"]
        words = sent[{"openpi": "prompt", "openvla": "instruction", "uavflow": "instr"}[protocol]]
    assert words == episode.instruction
    assert image.shape == (224, 224, 3) and np.array_equal(image, seen[0].image)
    assert server.resets == (protocol not in ("openpi", "openvla"))


@pytest.mark.parametrize("executor", ["queue", "blocking"])
def test_uav_flow_is_centimetres_to_the_right_with_degrees_in_and_radians_out(stand_in, episode, backend, executor):
    def policy(request):
        path = np.linspace(0, 1, 11)[1:, None] * [50, 80, 30, math.radians(40)]
        return (
            {"actions": path, "done": False} if len(server.requests) < 2 else {"actions": path[[-1] * 5], "done": True}
        )

    server = stand_in("uavflow", policy)
    flight = rollout(episode, load_agent(f"{server.url}?rate=0.4"), backend, executor=executor).flight
    assert flight.ending == Ending.STOPPED
    assert moved(flight, episode) == pytest.approx([0.5, -0.8, 0.3, -math.radians(40)], abs=0.1)
    assert len(server.requests) == 2
    assert server.requests[1]["proprio"] == pytest.approx([50, 80, 30, 40], abs=10)


def test_a_reply_that_says_done_is_flown_to_its_end(stand_in, episode, backend):
    server = stand_in("openpi", lambda request: {"actions": np.tile([0, 0, 0.4, 0], (20, 1)), "done": True})
    flight = rollout(episode, load_agent(server.url), backend).flight
    assert (flight.ending, len(server.requests)) == (Ending.STOPPED, 1)
    assert flight.time[~flight.braking][-1] == pytest.approx(2.0)
    assert moved(flight, episode)[2] == pytest.approx(0.75, abs=0.08)


def test_groot_gets_the_past_frames_and_split_actions_that_it_declares(stand_in, episode, backend):
    configs = {
        "state": {"modality_keys": ["pose"], "delta_indices": [-3, 0]},
        "action": {"modality_keys": ["linear", "turn"], "delta_indices": [0, 1]},
    }
    reply = {"linear": np.float32([[[0, 0, 0.5]] * 2]), "turn": np.zeros((1, 2, 1), np.float32)}
    server = stand_in("groot", lambda _: reply | {"done": len(server.requests) > 9}, metadata=configs)
    rollout(episode, load_agent(server.url), backend)
    heights = np.array([request["state"]["pose"][0, :, 2] for request in server.requests])
    assert heights[-1, 1] > 0.2
    assert heights[:, 0].tolist() == [heights[0, 1]] * 3 + heights[:-3, 1].tolist()


def test_the_file_overrides_what_the_server_announces(stand_in, agent_file):
    wiring = {"rate": 2, "observation": {"image_size": [64, 48]}, "action": {"length": "cm", "period": 0.5}}
    server = stand_in("openpi", None, metadata={"flyproof": {"format": 1, "weights": "abc", "wiring": wiring}})
    agent = load_agent(agent_file(server.url, action={"period": 0.25}, label=9000, training="zero-shot"))
    card, action = agent.card, agent.wiring.action
    assert (card.rate, card.image_size, action.length, action.period) == (2, (64, 48), "cm", 0.25)
    assert (card.weights, card.label, card.training) == ("abc", "9000", "zero-shot")


def test_an_absent_server_is_named(closed_port, protocol):
    url = f"{protocol.split()[-1]}://127.0.0.1:{closed_port}"
    with pytest.raises(AgentUnavailableError, match=f"no policy server is answering at {url}"):
        load_agent(f"{url}?wait=0")


def test_a_server_that_is_starting_is_waited_for(closed_port, stand_in):
    starter = threading.Timer(0.4, lambda: stand_in("openpi", None, metadata={"up": True}, port=closed_port))
    starter.start()
    assert load_agent(f"openpi://127.0.0.1:{closed_port}").card.details["server"] == {"up": True}
    starter.join()


def test_a_server_that_never_speaks_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(AgentUnavailableError, match="said nothing"):
        load_agent(f"openpi://127.0.0.1:{listener.getsockname()[1]}?wait=0")


def test_a_slow_server_fails_the_episode_and_is_named(stand_in, protocol, episode, backend):
    release = threading.Event()
    server = stand_in(protocol, lambda request: release.wait(10) and STILL)
    flown = rollout(episode, load_agent(server.url), backend, deadline=0.5)
    release.set()
    assert (flown.flight.ending, flown.abandoned) == (Ending.AGENT_ERROR, False)
    assert f"{server.url} is too slow" in flown.flight.ending_detail


def test_a_server_that_dies_gives_no_verdict(stand_in, protocol, episode, backend):
    server = stand_in(protocol, lambda request: STILL if len(server.requests) < 3 else sys.exit())
    with pytest.raises(AgentUnavailableError, match=f"lost {server.url} in mid-episode"):
        rollout(episode, load_agent(server.url), backend)


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        (lambda request: {"actions": np.zeros((10, 7))}, "wrong shape: (10, 7), not (N, 4)"),
        (raising(KeyError("wrist")), "reported an error"),
    ],
)
def test_a_policy_that_fails_is_told_from_one_of_the_wrong_shape(stand_in, protocol, episode, backend, policy, words):
    flight = rollout(episode, load_agent(stand_in(protocol, policy).url), backend).flight
    assert flight.ending == Ending.AGENT_ERROR
    assert words in flight.ending_detail and "Traceback" not in flight.ending_detail


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"\xc1", "cannot be read"),
        ({"action": [0, 0, 0, 0]}, "no 'actions', but the keys ['action']"),
        ({"actions": [[0, 0, 0, 0], [0]]}, "no array of numbers"),
        ({"actions": np.full((2, 4), np.nan)}, "NaN"),
        ({"actions": np.zeros((2, 3, 4))}, "(2, 3, 4)"),
        ({"actions": np.zeros((0, 4))}, "(0, 4)"),
        ([1, 2], "no 'actions'"),
    ],
)
def test_a_reply_that_is_no_plan_is_described(stand_in, episode, backend, reply, words):
    assert words in rollout(episode, load_agent(stand_in("openpi", lambda _: reply).url), backend).flight.ending_detail


def test_bfloat16_is_read_in_every_encoding():
    data = bytes.fromhex("803f 00c0")  # 1 and -2
    np.save(content := io.BytesIO(), np.frombuffer(data, "V2"))
    for found in (
        {b"__ndarray__": True, b"dtype": "<V2", b"shape": [2], b"data": data},
        {b"__ndarray__": True, b"dtype": "bfloat16", b"shape": [2], b"data": data},
        {b"nd": True, b"type": [["", "<V2"]], b"kind": b"V", b"shape": [2], b"data": data},
        {"__ndarray_class__": True, "as_npy": content.getvalue()},
    ):
        assert decode(found).tolist() == [1, -2]


def test_nothing_is_unpickled(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    np.save(tmp_path / "objects.npy", np.array([Touches()]))
    for found in (
        {b"nd": True, b"type": [["", "|O"]], b"kind": b"O", b"shape": [1], b"data": pickle.dumps(Touches())},
        {b"__ndarray__": True, b"dtype": "|O", b"shape": [1], b"data": bytes(8)},
        {"__ndarray_class__": True, "as_npy": (tmp_path / "objects.npy").read_bytes()},
    ):
        with pytest.raises(ValueError, match="pickle"):
            decode(found)
    assert not (tmp_path / "touched").exists()


def test_a_token_is_sent_but_never_recorded(stand_in, protocol, episode, backend, monkeypatch):
    server = stand_in(protocol, raising(KeyError(SECRET)), token=SECRET, metadata={"key": {"is": SECRET}})
    monkeypatch.setenv("TOKEN", SECRET)
    agent = load_agent(f"{server.url}?token_env=TOKEN")
    detail = rollout(episode, agent, backend).flight.ending_detail
    assert len(server.requests) == 1
    assert SECRET not in detail + json.dumps(agent.card.details)
    monkeypatch.setenv("TOKEN", "another")
    with pytest.raises(AgentUnavailableError, match=r"refused the token in \$TOKEN"):
        rollout(episode, load_agent(f"{server.url}?token_env=TOKEN"), backend)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        (f"openpi://me:{SECRET}@127.0.0.1:PORT", "no password"),
        (f"openpi://127.0.0.1:PORT?token={SECRET}", "Did you mean 'token_env'"),
        (f"openpi://127.0.0.1:PORT?token_env={SECRET}", "environment variable"),
        ("openpy://127.0.0.1:PORT", "Did you mean 'openpi'"),
        ("openvla://127.0.0.1:PORT/act", "no path"),
        ("groot://127.0.0.1:99999", "1 to 65535"),
        ("groot://127.0.0.1:PORT,localhost:PORT", "twice"),
        ("groot://127.0.0.1:PORT?executor=fast", "Did you mean 'fastdreamer'"),
    ],
)
def test_a_bad_url_is_refused_without_repeating_a_secret(url, words, closed_port):
    with pytest.raises(InputError, match=words) as refusal:
        load_agent(url.replace("PORT", str(closed_port)))
    assert SECRET not in str(refusal.value)


def test_workers_are_spread_over_the_addresses(stand_in, agent_file):
    servers = [stand_in("openpi", None) for _ in range(2)]
    spec = agent_file(",".join(server.url for server in servers), episodes_at_once=2)
    assert agent_capacity(spec) == 4
    assert [str(load_agent(spec, slot).address) for slot in range(4)] == [server.url for server in servers] * 2


def test_a_checkpoint_swapped_between_episodes_is_noticed(stand_in, episode, backend):
    server = stand_in("openpi", lambda _: STILL, metadata={"step": np.array([1000])})
    agent = load_agent(server.url)
    server.metadata = {"step": np.array([2000])}
    with pytest.raises(AgentUnavailableError, match="another checkpoint"):
        rollout(episode, agent, backend)


def test_a_server_restarted_between_episodes_is_noticed(stand_in, closed_port, episode, backend):
    first = stand_in("openpi", lambda _: STILL, port=closed_port)
    agent = load_agent(first.url)
    first.stop()
    first.stop = lambda: None
    starter = threading.Timer(1.0, lambda: stand_in("openpi", lambda _: STILL, port=closed_port))
    starter.start()
    with pytest.raises(AgentUnavailableError, match="was restarted"):
        rollout(episode, agent, backend)
    starter.join()


def test_two_runs_never_interleave_their_episodes_on_one_server(stand_in, agent_file, observe):
    server = stand_in("openpi", lambda _: time.sleep(0.01) or STILL)
    spec = agent_file(server.url, observation={"seed": "seed", "reset": "first"})

    def episodes(agent, seed):
        for _ in range(2):
            with agent.seat(5):
                agent.reset(seed)
                for _ in range(4):
                    agent.act(observe())

    runs = [threading.Thread(target=episodes, args=(load_agent(spec), seed)) for seed in (1, 2)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, runs))
    heard = np.reshape([(request["seed"], request["first"]) for request in server.requests], (4, 4, 2))
    assert (heard[:, :, 0] == heard[:, :1, 0]).all() and (heard[:, :, 1] == [1, 0, 0, 0]).all()


def test_our_own_queueing_is_neither_latency_nor_a_missed_deadline(stand_in, episode, backend):
    server = stand_in("openpi", lambda _: {"done": True})
    agent, other = (load_agent(f"{server.url}?episodes_at_once=2") for _ in range(2))
    holding, calls = threading.Event(), []

    def hold():
        with other.turn():
            holding.set()
            time.sleep(1.5)

    turn = agent.turn

    def turn_behind_the_other():
        if len(calls) == 2:  # reset has returned, and act is next
            threading.Thread(target=hold).start()
            holding.wait()
        return turn()

    agent.turn = turn_behind_the_other
    flown = rollout(
        episode, agent, backend, latency="measured", deadline=1.0, on_call=lambda _: calls.append(time.monotonic())
    )
    assert calls[2] - calls[1] > 1.4
    assert flown.flight.ending == Ending.STOPPED and flown.plans[0]["latency"] < 1.0


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.parametrize("kind", ["openpi", "openvla"])
def test_tls_checks_the_servers_certificate(stand_in, kind, episode, backend, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    words = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *words.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    url = stand_in(kind, lambda _: STILL, tls=context).url + "?tls=true&wait=0"
    with pytest.raises(AgentUnavailableError, match="certificate verify failed"):
        rollout(briefly(episode), load_agent(url), backend)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert rollout(briefly(episode), load_agent(url), backend).flight.ending == Ending.DURATION


def test_the_documented_file_flies(stand_in, episode, backend, tmp_path):
    page = (Path(__file__).parents[3] / "docs/reference/policy-servers.md").read_text(encoding="utf-8")
    rows = np.tile([0, 0, -10, 9, 9, 0, 0], (50, 1))
    server = stand_in("openpi", lambda _: {"actions": rows if len(server.requests) < 3 else np.ones((1, 7))})
    text = re.sub("openpi://.*", server.url, re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    (tmp_path / "pi0.yaml").write_text(text)
    flight = rollout(episode, load_agent(str(tmp_path / "pi0.yaml")), backend).flight
    assert flight.ending == Ending.STOPPED and moved(flight, episode)[2] > 0.3
    assert server.requests[-1]["observation/state"][2] < -0.2
