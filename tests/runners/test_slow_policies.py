"""Slow is not wrong: a policy passes at any latency what it passes at none."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents import Agent, AgentCard, Steps, Stop
from flyproof.agents.baselines import Expert
from flyproof.core.frames import Pose, turned
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.suite import load_suite


class Chunky(Agent):
    """One second of the reference's steps for each call."""

    card = AgentCard(image_size=None, sees_truth=True, executor="blocking")

    def reveal(self, episode, pose):
        self.reference, self.pose, self.progress = episode.reference, pose, Progress()

    def act(self, observation):
        pose, rows = self.pose(), []
        for step in range(10):
            command, self.progress = self.reference.step(pose, observation.time + step / 10, self.progress)
            if command is None:
                break
            change = np.array([command.vx, command.vy, command.vz, command.yaw_rate]) / 10
            rows.append([*turned(change[:3], -pose.yaw), change[3]])
            pose = Pose(*(pose + change))
        return Steps(np.array(rows), 0.1) if rows else Stop()


@pytest.fixture(scope="module")
def backend():
    with closing(make_backend("bullet")) as backend:
        yield backend


# A worker who is being followed does not wait for the policy, so there latency is part of the task.
@pytest.mark.parametrize(
    "name", [*(one.scenario for one in load_suite("smoke").entries if one.scenario != "follow"), "dock"]
)
def test_a_perfect_policy_passes_at_four_seconds(name, backend):
    episode = make_episode(load_scenario(name), 0, "val")
    flight = rollout(episode, Chunky(), backend, latency=4.0).flight
    assert judge(flight, episode.task, episode.scene, episode.vehicle).cause is None


def test_running_out_of_its_own_time_is_its_own_cause(backend):
    episode = make_episode(load_scenario("orbit").model_copy(update={"time_limit": 6}), 0, "val")
    assert judge(rollout(episode, Expert(), backend).flight, episode.task).cause.key == "out of time"


@pytest.mark.parametrize("name", ["land", "navigate", "forward", "orbit", "rotate"])
def test_five_centimetres_of_noise_fail_no_honest_flight(name, backend):
    episode = make_episode(load_scenario(name), 1, "val")
    flight, rng = rollout(episode, Expert(), backend).flight, np.random.default_rng(0)
    for _ in range(10):
        noisy = replace(flight, position=flight.position + rng.normal(0, 0.05, flight.position.shape))
        assert judge(noisy, episode.task).cause is None
