"""Agents for the batch tests, loaded as `stand_ins.py:Class`. They meet the tests in the folder that $STAGE names."""

import ctypes
import functools
import os
import signal
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from flyproof.agents import Agent, AgentCard, AgentUnavailableError, Stop, Velocities
from flyproof.agents.agent import policy_seed
from flyproof.agents.baselines import Expert
from flyproof.scenarios.scenario import load_scenario, make_episode


def first_time(name):
    marker = Path(os.environ["STAGE"]) / name
    if marker.exists():
        return False
    marker.touch()
    return True


@functools.cache
def seed_given_for(number, name):
    """What `reset` gets in that episode of `orbit`, or of a copy of it with another name."""
    return policy_seed(make_episode(load_scenario("orbit").model_copy(update={"name": name}), int(number)))


class Quitter(Agent):
    """The cheapest flight there is."""

    card = AgentCard(image_size=None)

    def act(self, observation):
        return Stop()


class Brief(Agent):
    """A second of flight that depends on the seed."""

    card = AgentCard(image_size=None, trained_for=("land",))

    def reset(self, seed):
        self.seed = seed
        self.velocity = np.random.default_rng(seed).uniform(-0.4, 0.4, (1, 4))

    def act(self, observation):
        return Stop() if observation.time > 1.0 else Velocities(self.velocity)


class Troubled(Brief):
    """Flies as `Brief` does, but for the trouble that $TROUBLE gives an orbit, such as `2=raise,3=nan`."""

    def act(self, observation):
        troubles = dict(item.split("=") for item in os.environ.get("TROUBLE", "").split(",") if item)
        name = os.environ.get("TROUBLED_SCENARIO", "orbit")
        number = next((each for each in troubles if seed_given_for(each, name) == self.seed), None)
        trouble = troubles.get(number) if observation.time > 0.45 else None
        if trouble == "raise":
            raise ValueError("<script>alert(1)</script> \x1b[31m & 'quotes'\nsecond line")
        if trouble == "nan":
            return Velocities(np.full((1, 4), np.nan))
        if trouble == "sleep":
            time.sleep(600)
        if trouble == "freeze":
            (Path(os.environ["STAGE"]) / "frozen").write_text(str(os.getpid()))
            ctypes.PyDLL(None).sleep(600)  # a PyDLL call keeps the interpreter's lock
        if trouble == "die" or (trouble == "die once" and first_time(f"died-{number}")):
            os.kill(os.getpid(), signal.SIGKILL)
        if trouble == "unreachable" or (trouble == "drop once" and first_time(f"dropped-{number}")):
            raise AgentUnavailableError("connection refused")
        if trouble == "chatter":
            os.write(1, b"=(not a pickle)\n")
        if trouble == "wait" and first_time(f"waited-{number}"):
            (Path(os.environ["STAGE"]) / "waiting").write_text(str(os.getpid()))
            time.sleep(600)
        return super().act(observation)


class Flipped(Expert):
    """The expert with the sign of its yaw rate wrong."""

    def act(self, observation):
        plan = super().act(observation)
        return plan if isinstance(plan, Stop) else replace(plan, values=plan.values * [1, 1, 1, -1])
