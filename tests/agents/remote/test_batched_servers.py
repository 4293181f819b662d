"""`run --batch N` against servers."""

import json
import threading
import time

import numpy as np
import pytest

from flyproof.agents import Agent, AgentCard, Stop, Velocities
from flyproof.core.errors import InputError
from flyproof.runners import evaluate

SEEDED = {"image_size": [8, 8], "seed": "seed"}


def fly(agent, out, **options):
    run = evaluate(agent, "forward", episodes=4, workers=0, video="none", out=out, **options)
    return {path.relative_to(run.path): path.read_bytes() for path in run.path.glob("episodes/*/*")}


class Crowd:
    """Counts the requests that a server holds at once."""

    def __init__(self):
        self.now, self.most, self.lock = 0, 0, threading.Lock()

    def __enter__(self):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
            now = self.now
        time.sleep(0.03)
        return now

    def __exit__(self, *error):
        with self.lock:
            self.now -= 1


def climb(request):
    """Until it is 5 cm up, at a speed of its seed's."""
    speed = 0.3 + request["seed"] % 100 / 500
    return {"actions": np.array([[0, 0, speed, 0]]), "done": bool(request["observation/state"][2] > 0.05)}


@pytest.mark.parametrize(("limits", "most"), [((3, 3), 3), ((3, 2), 2), ((2, 3), 2), ((1, 1), 1)])
def test_requests_overlap_within_the_servers_limits(stand_in, agent_file, tmp_path, caplog, limits, most):
    crowd = Crowd()

    def policy(request):
        with crowd:
            return climb(request)

    url = stand_in("openpi", policy).url
    agent = agent_file(url, observation=SEEDED, episodes_at_once=limits[0], requests_at_once=limits[1])
    together = fly(agent, tmp_path / "together", batch=3)
    assert min(2, most) <= crowd.most <= most
    assert ("_at_once" in caplog.text) == (most < 3)
    if most == 3:
        assert together == fly(agent, tmp_path / "alone")


def test_every_protocol_flies_the_same_bytes(protocol, stand_in, agent_file, tmp_path):
    url = stand_in(
        protocol, lambda request: {"actions": np.array([[0.2, 0, 0, 0, 0], [0.2, 0, 0, 0, 0]]) * [[1], [2]]}
    ).url
    action = {"columns": ["x", "y", "z", "yaw", "stop"], "offset": [0, 0, 0, 0, 1]}
    agent = agent_file(url, observation={"image_size": [8, 8]}, action=action, episodes_at_once=4)
    assert fly(agent, tmp_path / "together", batch=4) == fly(agent, tmp_path / "alone")


@pytest.mark.parametrize("trouble", ["error", "slow"])
def test_a_server_that_fails_under_load_fails_no_episode(stand_in, agent_file, tmp_path, caplog, trouble):
    crowd = Crowd()

    def policy(request):
        with crowd as now:
            overloaded = now > 1 and (tmp_path / "together/run.json").exists()
        if overloaded and trouble == "error":
            raise MemoryError("out of memory")
        time.sleep(1.5 if overloaded else 0.0)
        return climb(request)

    agent = agent_file(stand_in("openpi", policy).url, observation=SEEDED, episodes_at_once=4, requests_at_once=4)
    assert fly(agent, tmp_path / "together", batch=4, deadline=1) == fly(agent, tmp_path / "alone", deadline=1)
    assert "smaller batches" in caplog.text


def test_a_server_that_dies_fails_no_episode(stand_in, agent_file, tmp_path, monkeypatch):
    monkeypatch.setattr("flyproof.runners.batch.pool.PAUSE", 0.0)

    def policy(request):
        if (tmp_path / "run/run.json").exists():
            raise SystemExit
        return climb(request)

    url = stand_in("openpi", policy).url
    agent = agent_file(url, observation=SEEDED, episodes_at_once=4, requests_at_once=4, wait=0)
    results = [json.loads(content) for content in fly(agent, tmp_path / "run", batch=4).values()]
    assert {(result["outcome"], result["cause"]) for result in results} == {("error", "policy unreachable")}


def test_a_server_that_remembers_one_episode_is_refused(stand_in, agent_file, tmp_path):
    calls = [0]

    def policy(request):
        calls[0] = 1 if request["first"] else calls[0] + 1
        time.sleep(0.03)
        return {"actions": np.array([[0.1 * calls[0], 0, 0, 0]])}

    agent = agent_file(stand_in("openpi", policy).url, observation=SEEDED | {"reset": "first"}, episodes_at_once=4)
    with pytest.raises(InputError, match="differently alone and with 4 at once"):
        fly(agent, tmp_path / "run", batch=4)


class Counter(Agent):
    card = AgentCard(image_size=None)

    def act_batch(self, observations):
        plans = []
        for each in observations:
            calls = each.context.state["calls"] = each.context.state.get("calls", 0) + 1
            plans.append(Stop() if calls > 3 else Velocities([0.1 * calls, each.context.seed % 7 / 10, 0, 0]))
        return plans


def test_flyproof_serve_takes_an_agent_with_act_batch(served, tmp_path):
    url = f"{served(Counter)}?episodes_at_once=2&requests_at_once=2"
    assert fly(url, tmp_path / "served", batch=2) == fly(Counter, tmp_path / "here")
