"""Agents that take batches, honest and not. $TROUBLE and $STAGE are as in stand_ins.py."""

import ctypes
import functools
import os
import signal
import time
from pathlib import Path

import numpy as np

from flyproof.agents import Agent, AgentCard, AgentUnavailableError, Stop, Velocities
from flyproof.agents.agent import policy_seed
from flyproof.scenarios.scenario import load_scenario, make_episode


@functools.cache
def seed_of(number):
    return policy_seed(make_episode(load_scenario("forward"), int(number)))


def note(*words):
    if "STAGE" in os.environ:
        with (Path(os.environ["STAGE"]) / "log").open("a") as log:
            print(*words, file=log)


class Wanderer(Agent):
    """Each flight depends on its seed, its pictures and its own past, and has a length of its own."""

    card = AgentCard(image_size=(8, 8), latency=0.1)

    def __init__(self):
        note("load", os.getpid())
        note("gpu", os.environ.get("CUDA_VISIBLE_DEVICES") or -1)

    def begin_episode(self, context):
        note("begin", context.id)
        context.state.update(rng=np.random.default_rng(context.seed), left=6 + context.seed % 5)

    def end_episode(self, context):
        note("end", context.id)

    def act_batch(self, observations):
        note("batch", len(observations))
        return [self.plan(each) for each in observations]

    def plan(self, observation):
        state = observation.context.state
        state["left"] -= 1
        velocity = state["rng"].uniform(-0.4, 0.4, 4) + observation.image.mean() / 2000
        return Velocities(velocity, 0.3) if state["left"] else Stop()


class Troubled(Wanderer):
    """Its troubles come after the warm-up's calls."""

    def plan(self, observation):
        troubles = dict(item.split("=") for item in os.environ.get("TROUBLE", "").split(",") if item)
        mine = (trouble for number, trouble in troubles.items() if seed_of(number) == observation.context.seed)
        trouble = next(mine, None) if observation.time > 0.35 else None
        if trouble == "raise":
            raise ValueError("not this one")
        if trouble in ("nan", "none", "array"):
            return {"nan": Velocities([np.nan] * 4), "none": None, "array": np.zeros(4)}[trouble]
        if trouble == "unreachable":
            raise AgentUnavailableError("connection refused")
        if trouble == "sleep":
            note("sleep", os.getpid())
            time.sleep(600)
        if trouble == "freeze":
            ctypes.PyDLL(None).sleep(600)
        if trouble == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        return super().plan(observation)


class RunsOutOfMemory(Wanderer):
    def act_batch(self, observations):
        if len(observations) > 2 and max(each.time for each in observations) > 0.35:
            raise MemoryError("out of memory")
        return super().act_batch(observations)


class BadEnding(Wanderer):
    def end_episode(self, context):
        raise KeyError("cache")


class Truthful(Agent):
    card = AgentCard(image_size=None, sees_truth=True)

    def act_batch(self, observations):
        for each in observations:
            assert each.context.true_pose() == each.truth.pose
            assert each.instruction == each.context.episode.instruction_at(each.time)
        return [Stop(notes={"seed": each.context.episode.seed}) for each in observations]


class Reversed(Wanderer):
    def act_batch(self, observations):
        return super().act_batch(observations)[::-1]


class OneGenerator(Wanderer):
    def begin_episode(self, context):
        super().begin_episode(context)
        self.rng = context.state["rng"]

    def plan(self, observation):
        return Velocities(self.rng.uniform(-0.4, 0.4, 4))


class Averaging(Wanderer):
    """As batch normalisation does in training mode."""

    def act_batch(self, observations):
        return [Velocities(np.mean([self.plan(each).values for each in observations], axis=0))] * len(observations)


class OnlyTheFirst(Wanderer):
    def act_batch(self, observations):
        return super().act_batch(observations[:1])


class NoList(Wanderer):
    def act_batch(self, observations):
        return self.plan(observations[0])


class Resetting(Wanderer):
    def reset(self, seed):
        self.seed = seed


class Neither(Agent):
    pass


class OverridesAct(Wanderer):
    def act(self, observation):
        return Stop(notes={"by": "act"})
