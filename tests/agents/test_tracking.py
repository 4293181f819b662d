"""No executor spoils a good plan: whatever its type, the vehicle, the rate and the latency. Flown in physics."""

import functools
import itertools
import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents import Agent, AgentCard, Move, Moves, Steps, Stop, Velocities
from flyproof.agents.executors import EXECUTORS
from flyproof.agents.trajectory import camera_poses
from flyproof.core.frames import turned
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.vehicle import load_vehicle

KINDS = ("velocities", "steps", "poses")
VEHICLES = ("default", "palm", "inspector", "airsim")
RATES = (1, 2, 5, 10)
LATENCIES = (0, 0.1, 0.3, 1, 2, 4)
CHUNKS = ((1, 0.2), (5, 0.2), (1, 1.0), (10, 0.1), (10, 0.4))  # rows, and the seconds of each
RADIUS, SPEED = 1.5, 0.6


@pytest.fixture(scope="module")
def backend():
    with closing(make_backend("bullet")) as made:
        yield made


@functools.cache
def open_floor(vehicle):
    episode = make_episode(load_scenario("shape"), 0, "val", vehicle=load_vehicle(vehicle))
    scene = episode.scene
    scene = replace(scene, parts=scene.parts[scene.parts["object"] == 0], movers=())
    rules = episode.task.rules.model_copy(update={"time_limit": 3000})
    return replace(episode, scene=scene, task=episode.task.model_copy(update={"rules": rules}))


class Pointer(Agent):
    """Answers with `places(observation, times)`, rows of x, y and z in the odometry frame, as one kind of plan."""

    def __init__(self, kind, rate, chunk, places, done):
        self.card = AgentCard(image_size=None, rate=rate, max_speed=50)
        self.kind, (self.rows, self.period), self.places, self.done = kind, chunk, places, done

    def act(self, observation):
        if self.done(observation):
            return Stop()
        odometry, times = observation.odometry, self.period * np.arange(1, self.rows + 1)
        offsets = np.array(
            [turned(place - odometry.position, -odometry.yaw) for place in self.places(observation, times)]
        )
        if self.kind == "poses":
            return camera_poses(times, np.column_stack([offsets, np.zeros((self.rows, 2))]), odometry, {})
        steps = np.column_stack([np.diff(offsets, axis=0, prepend=np.zeros((1, 3))), np.zeros(self.rows)])
        return Steps(steps, self.period) if self.kind == "steps" else Velocities(steps / self.period, self.period)


def flown(agent, backend, executor, vehicle, latency):
    """Times, and positions in the odometry frame, up to Stop."""
    episode = open_floor(vehicle)
    flight = rollout(episode, agent, backend, executor=executor, latency=latency).flight
    assert flight.ending in ("stopped", "settled")
    local = np.array([turned(row, -episode.start.yaw) for row in flight.position - flight.position[0]])
    return flight.time[~flight.braking], local[~flight.braking]


def constant_goal(backend, kind, executor, vehicle, rate, latency, chunk, manner):
    """The worst error over the last seconds, and how far it ever got beyond the goal."""
    goal, seconds = np.array([0.0, -0.6, 0.1]), 14 + 7 * latency + 3 * chunk[0] * chunk[1]

    def places(observation, times):
        here = observation.odometry.position
        shares = {
            "at once": np.ones(len(times)),
            "evenly": times / times[-1],
            "at 1 m/s": np.minimum(1, times / max(np.linalg.norm(goal - here), 1e-9)),
        }
        return here + shares[manner][:, None] * (goal - here)

    time, position = flown(
        Pointer(kind, rate, chunk, places, lambda now: now.time > seconds), backend, executor, vehicle, latency
    )
    return np.linalg.norm(position - goal, axis=1)[time > time[-1] - 4].max(), -position[:, 1].min() - 0.6


def half_circle(backend, kind, executor, vehicle, rate, latency, chunk):
    """How far it strayed from a path that the policy joins wherever the vehicle is, and how much of it was flown."""

    def angle(position):
        return math.atan2(position[0], RADIUS - position[1])

    def places(observation, times):
        angles = angle(observation.odometry.position) + SPEED / RADIUS * times
        return np.column_stack([RADIUS * np.sin(angles), RADIUS * (1 - np.cos(angles)), 0 * angles])

    def done(now):
        return not -1 < angle(now.odometry.position) < 2.5 or now.time > 600

    _, position = flown(Pointer(kind, rate, chunk, places, done), backend, executor, vehicle, latency)
    astray = np.hypot(np.hypot(position[:, 0], position[:, 1] - RADIUS) - RADIUS, position[:, 2])
    return astray.max(), np.unwrap([angle(row) for row in position])[-1]


def cases(count, *more):
    """A seeded sample of the grid that holds every pairing of an executor with a kind of plan and a vehicle."""
    rng = np.random.default_rng(0)
    pairings = itertools.cycle(itertools.product(KINDS, EXECUTORS.names(), VEHICLES))
    return [
        (*pairing, *(values[rng.integers(len(values))] for values in (RATES, LATENCIES, CHUNKS, *more)))
        for pairing in itertools.islice(pairings, count)
    ]


MANNERS = ("at once", "evenly", "at 1 m/s")
UAV_FLOW = ("steps", "queue", "default", 5, 0, (1, 0.2), "at once")


@pytest.mark.parametrize("case", [UAV_FLOW, *cases(72, MANNERS)], ids=str)
def test_a_constant_goal_is_settled_on(backend, case):
    assert constant_goal(backend, *case)[0] < 0.05


@pytest.mark.parametrize("case", cases(36), ids=str)
def test_a_feasible_path_is_tracked(backend, case):
    astray, angle = half_circle(backend, *case)
    assert astray < 0.35
    assert angle > 2.3


@pytest.mark.parametrize(("executor", "latency"), itertools.product(EXECUTORS.names(), (0, 4)))
def test_moves_end_where_they_lead(backend, executor, latency):
    class Stepper(Agent):
        card = AgentCard(image_size=None, rate=1)

        def act(self, observation):
            left = round((-0.75 - observation.odometry.position[1]) / 0.25)
            if observation.time > 20 + 6 * latency:
                return Stop()
            return Moves((Move.LEFT if left > 0 else Move.RIGHT,) * abs(left)) if left else Steps(np.zeros((1, 4)))

    _, position = flown(Stepper(), backend, executor, "default", latency)
    assert np.linalg.norm(position[-1] - (0, -0.75, 0)) < 0.125  # a policy of 0.25 m moves asks for no better


@pytest.mark.parametrize(("rate", "seed"), [(5, 1), (5, 3), (5, 5), (5, 6), (10, 2), (10, 5)])
def test_a_policy_that_changes_its_mind_is_flown_as_it_says(backend, rate, seed):
    """A sudden stop or reversal can look, for a moment, like a place that stays put."""
    rng, asked = np.random.default_rng(seed), []

    class Fickle(Agent):
        card = AgentCard(image_size=None, rate=rate)
        velocity = np.zeros(4)

        def act(self, observation):
            if rng.random() < 1 / rate:
                choice, share, push = rng.integers(3), rng.random(), rng.uniform(-1, 1, 2)
                homeward = -0.15 * turned(observation.odometry.position, -observation.odometry.yaw)[:2]
                self.velocity = [np.zeros(4), share * self.velocity, np.r_[push + homeward, 0, 0]][choice]
            asked.append(self.velocity[:3])
            return Stop() if observation.time > 30 else Velocities([self.velocity], 1 / rate)

    _, position = flown(Fickle(), backend, "queue", "default", 0)
    assert np.linalg.norm(position[-1] - np.sum(asked[:-1], axis=0) / rate) < 0.3  # the vehicle lags by 0.2 s
