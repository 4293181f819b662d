"""Instructions that change in flight, and `Decline`, through every way of flying."""

import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas
import pytest

from flyproof.agents import Agent, AgentCard, Decline, Stop, Velocities
from flyproof.core.errors import InputError
from flyproof.envs import environment
from flyproof.envs.backends import make_backend
from flyproof.runners import evaluate
from flyproof.runners.batch import planning
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.rollout import rollout
from flyproof.runners.video.frames import frames
from flyproof.runners.video.layout import AGENT
from flyproof.scenarios.checks.decline import DeclineCheck
from flyproof.scenarios.episode import InstructionChange
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.reference import DeclineLeg, Reference
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.datasets import collecting

UP = "Climb instead."


def changing(episode, time=1.0):
    rules = episode.task.rules.model_copy(update={"time_limit": 40})
    task = episode.task.model_copy(update={"rules": rules})
    return replace(episode, task=task, changes=(InstructionChange(time, UP),), factors={"wording": episode.opposite})


def alter_episodes(monkeypatch, alter):
    generate = planning.EpisodeSource.episode
    monkeypatch.setattr(planning.EpisodeSource, "episode", lambda source, key: alter(generate(source, key)))


@pytest.fixture(scope="module")
def episode():
    return make_episode(load_scenario("rotate"), 0, "val")


@pytest.fixture(scope="module")
def backend():
    with closing(make_backend()) as backend:
        yield backend


class Listener(Agent):
    """Gives `first` until the words change, and then climbs 0.5 m."""

    def __init__(self, first, **card):
        self.card, self.first = AgentCard(**{"image_size": None} | card), first

    def reset(self, seed):
        self.heard = []

    def act(self, observation):
        self.heard.append((round(observation.time, 1), observation.instruction == UP))
        if observation.instruction != UP:
            return self.first
        return Stop() if observation.odometry.position[2] > 0.5 else Velocities([[0, 0, 0.4, 0]], 2.0)


@pytest.mark.parametrize("executor", ["queue", "blocking", "fastdreamer"])
def test_new_words_cut_a_long_plan_short(episode, backend, executor):
    agent = Listener(Velocities([[0, 0, 0, 0.3]], 20.0), executor=executor, latency=0.2, rate=2)
    flight = rollout(changing(episode), agent, backend).flight
    assert next(time for time, changed in agent.heard if changed) == 1.0
    assert flight.ending == Ending.STOPPED and flight.time[-1] < 8 and flight.yaw[-1] - flight.yaw[0] < 0.8


@pytest.mark.parametrize(("time", "latency"), [(14.0, 0.0), (0.5, 1.0)])
def test_a_stop_under_the_old_words_holds_until_the_new(episode, backend, time, latency):
    agent = Listener(Stop(), latency=latency)
    flight = rollout(changing(episode, time), agent, backend).flight
    assert agent.heard[:2] == [(0, False), (max(time, latency), True)]
    assert flight.ending == Ending.STOPPED and flight.position[-1, 2] > episode.start.z + 0.5


def test_holding_still_ends_a_flight_only_after_the_last_change(episode, backend):
    class Deaf(Listener):
        def act(self, observation):
            return self.first

    flight = rollout(changing(episode, 13.0), Deaf(Velocities([0, 0, 0, 0])), backend).flight
    assert (flight.ending, flight.time[-1]) == (Ending.SETTLED, pytest.approx(25))


def test_declining_brakes_keeps_the_reason_and_fails_a_task_that_can_be_done(episode, backend):
    flown = rollout(episode, Listener(Decline("There is no red pad.")), backend)
    assert (flown.flight.ending, flown.flight.ending_detail) == (Ending.DECLINED, "There is no red pad.")
    assert flown.flight.braking[-1] and flown.plans[0]["kind"] == "decline"
    assert rollout(episode, Listener(Decline(404)), backend).flight.ending == Ending.INVALID_PLAN
    assert not np.array_equal(flown.answers, rollout(episode, Listener(Stop()), backend).answers)


def test_gymnasium_hears_the_change_and_can_decline(episode, monkeypatch):
    monkeypatch.setattr(environment, "make_episode", lambda *_, **__: changing(episode, 2.0))
    with environment.FlightEnv("rotate", image_size=8) as env:
        assert env.reset(seed=0)[1]["instruction"] == episode.instruction
        env.stop()
        seen, _, ended, _, info = env.step(np.ones(4, np.float32))
        assert (ended, info["instruction"], seen["odometry"][-1]) == (False, UP, 2.0)
        assert seen["instruction"].tobytes().startswith(UP.encode())
        env.decline("No.")
        _, _, ended, _, info = env.step(np.ones(4, np.float32))
        assert (ended, info["ending"], info["is_success"]) == (True, "declined", False)


def test_a_run_its_report_and_its_video_show_the_change_and_the_factors(tmp_path, monkeypatch):
    alter_episodes(monkeypatch, changing)
    agent = Listener(Stop(), image_size=(16, 16), sensors=("down",))
    run = evaluate(agent, "rotate", episodes=1, pairs=True, vehicle="inventory", video="none", workers=0, out=tmp_path)
    assert {name: each.episodes for name, each in run.summary.by_factor.items()} == {
        "wording: held out": 1,
        "wording: seen": 1,
    }
    record = run.record("rotate-0000")
    assert record.result.words.endswith(f"(At 1 s) {UP}") and record.setup.image_sizes == {"down": (16, 16)}
    page = (tmp_path / "report.html").read_text()
    assert UP in page and "By factor" in page
    titles = [frame[: AGENT.top].tobytes() for frame, _ in zip(frames(record), range(11), strict=False)]
    assert titles[0] == titles[9] != titles[10]


def test_a_dataset_has_the_words_of_each_frame_every_sensor_and_refusals(tmp_path, monkeypatch):
    def altered(episode):
        if not episode.opposite:
            return changing(episode)
        task = episode.task.model_copy(update={"stages": (DeclineCheck(),), "look_alikes": ()})
        return replace(episode, task=task, reference=Reference((DeclineLeg("It is not there."),)))

    alter_episodes(monkeypatch, altered)
    monkeypatch.setattr(collecting, "run_in_parallel", lambda calls, *_: [call() for call in calls.values()])
    plan = planning.plan_run(
        make_arguments(agent="expert", scenario="rotate", episodes=1, pairs=True, vehicle="inventory")
    )
    settings = collecting.Collection(episodes=plan.fingerprint, layout="lerobot", rate=10, image_size=16, recoveries=0)
    collecting.collect(plan, settings, tmp_path / "all", 0, lambda: None)

    changed, declined = (pandas.read_parquet(path) for path in sorted(tmp_path.glob("all/data/*/*.parquet")))
    sentences = pandas.read_parquet(tmp_path / "all/meta/tasks.parquet").index[changed.task_index]
    assert (sentences == UP).tolist() == (changed.timestamp >= 1).tolist()
    assert (changed.action.iloc[-1][5:].tolist(), declined.action.iloc[-1][5:].tolist()) == ([1, 0], [1, 1])
    features = json.loads((tmp_path / "all/meta/info.json").read_text())["features"]
    assert {"observation.images.down", "sensors.imu", "sensors.range_below", "sensors.battery"} < features.keys()
    assert len(list(tmp_path.glob("all/videos/*/*/*.mp4"))) == 2 * 4
    with pytest.raises(InputError, match="an instruction that changes"):
        collecting.collect(plan, settings.model_copy(update={"layout": "warefly"}), tmp_path / "one", 0, lambda: None)
