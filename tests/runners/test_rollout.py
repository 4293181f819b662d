import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents import Agent, AgentCard, AgentUnavailableError, Stop, Velocities
from flyproof.agents.baselines import Expert
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair


@pytest.fixture(scope="module")
def episode():
    return make_episode(load_scenario("orbit"), 0, "val")


@pytest.fixture(scope="module")
def backend():
    backend = make_backend("bullet")
    yield backend
    backend.close()


class Scripted(Agent):
    def __init__(self, answer, **card):
        self.card, self.answer, self.seen = AgentCard(**card), answer, []

    def act(self, observation):
        self.seen.append(observation)
        return self.answer(observation)


def rise_then_stop(observation):
    return Stop() if observation.time > 1.95 else Velocities(np.tile([0, 0, 0.2, 0], (10, 1)))


def raising(error):
    def answer(observation):
        raise error

    return answer


def test_the_world_moves_on_while_the_agent_thinks(episode, backend):
    agent = Scripted(rise_then_stop, latency=0.5)
    flown = rollout(episode, agent, backend)
    assert [seen.time for seen in agent.seen] == pytest.approx([0, 0.5, 1, 1.5, 2])
    assert flown.flight.time[~flown.flight.braking][-1] == pytest.approx(2.5)
    assert flown.flight.position[5, 2] == pytest.approx(episode.start.z, abs=0.005)
    assert flown.flight.position[-1, 2] > episode.start.z + 0.3
    assert flown.execution["update_latency"] == pytest.approx(0.5)


def test_an_agent_is_asked_no_faster_than_its_rate(episode, backend):
    agent = Scripted(rise_then_stop, rate=2, image_size=(48, 32), depth=True)
    rollout(episode, agent, backend)
    assert [seen.time for seen in agent.seen] == pytest.approx([0, 0.5, 1, 1.5, 2])
    assert (agent.seen[0].image.shape, agent.seen[0].depth.shape) == ((32, 48, 3), (32, 48))


def test_a_rate_that_does_not_divide_the_control_rate_holds_on_average(episode, backend):
    agent = Scripted(rise_then_stop, rate=4, image_size=None)
    rollout(episode, agent, backend)
    assert [seen.time for seen in agent.seen] == pytest.approx([0, 0.3, 0.5, 0.8, 1, 1.3, 1.5, 1.8, 2])


def test_waiting_for_a_slow_agent_is_not_taken_for_stopping(episode, backend):
    flight = rollout(episode, Scripted(rise_then_stop), backend, latency=4.0, executor="blocking").flight
    assert (flight.ending, flight.time[~flight.braking][-1]) == (Ending.STOPPED, pytest.approx(9.0))


@pytest.mark.parametrize(
    ("answer", "ending", "words"),
    [
        (raising(KeyError("wrist_image")), Ending.AGENT_ERROR, "KeyError: 'wrist_image'"),
        (raising(SystemExit(1)), Ending.AGENT_ERROR, "SystemExit"),
        (lambda _: Velocities(np.full((1, 4), np.nan)), Ending.INVALID_PLAN, "NaN"),
    ],
)
def test_a_faulty_agent_fails_the_episode_with_the_cause(episode, backend, answer, ending, words):
    flown = rollout(episode, Scripted(answer), backend)
    assert flown.flight.ending == ending
    assert words in judge(flown.flight, episode.task).cause.reason
    assert not flown.abandoned


def test_an_agent_that_hangs_is_given_up_on(episode, backend):
    release = threading.Event()
    flown = rollout(episode, Scripted(lambda _: release.wait()), backend, deadline=0.3)
    release.set()
    assert flown.abandoned
    assert "deadline" in flown.flight.ending_detail


def test_a_lost_connection_is_not_a_verdict(episode, backend):
    with pytest.raises(AgentUnavailableError):
        rollout(episode, Scripted(raising(AgentUnavailableError("gone"))), backend)


def test_each_ablation_takes_away_one_input(episode, backend):
    blind, deaf = Scripted(lambda _: Stop(), depth=True), Scripted(lambda _: Stop())
    rollout(episode, blind, backend, ablate="vision")
    rollout(episode, deaf, backend, ablate="language")
    assert not blind.seen[0].image.any() and np.isinf(blind.seen[0].depth).all()
    assert (blind.seen[0].instruction, deaf.seen[0].instruction) == (episode.instruction, "")
    assert deaf.seen[0].image.any()


def test_truth_is_withheld_unless_the_card_admits_to_it(episode, backend):
    class Unlabelled(Expert):
        card = replace(Expert.card, sees_truth=False)

    assert rollout(episode, Unlabelled(), backend).flight.ending == Ending.AGENT_ERROR
    assert judge(rollout(episode, Expert(), backend).flight, episode.task).passed


def test_the_card_is_read_once(episode, backend):
    class Late(Expert):
        card = replace(Expert.card, sees_truth=False)

        def reset(self, seed):
            self.card = Expert.card

    assert rollout(episode, Late(), backend).flight.ending == Ending.AGENT_ERROR


def test_the_policys_seed_is_shared_by_a_pair_and_by_nothing_else(backend):
    seeds = []

    class Listener(Scripted):
        def reset(self, seed):
            seeds.append(seed)

    for name, seed, split in (("orbit", 0, "val"), ("orbit", 1, "val"), ("orbit", 0, "test"), ("land", 0, "val")):
        for half in make_pair(load_scenario(name), seed, split):
            rollout(half, Listener(lambda _: Stop(), image_size=None), backend)
    assert seeds[::2] == seeds[1::2] and len(set(seeds)) == 4
    assert all(1000 < seed < 2**31 for seed in seeds)


def test_plans_are_recorded_in_the_world_frame_as_plain_json(episode, backend):
    notes = {"score": np.float32(0.5), "odd": float("nan"), "sure": np.True_}
    plan = Velocities(np.array([[0.5, 0, 0, 0]]), period=1.0, notes=notes)
    first = rollout(episode, Scripted(lambda seen: Stop() if seen.time else plan), backend).plans[0]
    x, y, z, yaw = episode.start
    assert first["path"][-1] == pytest.approx([x + 0.5 * np.cos(yaw), y + 0.5 * np.sin(yaw), z], abs=0.002)
    assert json.loads(json.dumps(first, allow_nan=False))["notes"] == {"score": 0.5, "odd": "nan", "sure": True}


def test_an_agent_that_raises_is_told_its_own_line(episode, backend):
    def stumble(observation):
        return np.zeros(2).reshape(3)

    detail = rollout(episode, Scripted(stumble), backend).flight.ending_detail
    assert detail.startswith("ValueError: cannot reshape")
    assert detail.endswith(f"(in stumble, test_rollout.py:{stumble.__code__.co_firstlineno + 1})")
