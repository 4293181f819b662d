"""DreamFly as an agent."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from flyproof.agents.agent import Agent
from flyproof.agents.dreamfly.frames import MOST_STAGES, Glance, glance_of
from flyproof.agents.dreamfly.moves import MOVE_TIME, MOVES, STEPS, STOP
from flyproof.agents.format2 import format2_agent
from flyproof.agents.learned import READER, SENSELESS, VISION, LearnedAgent, WeightFiles, is_senseless
from flyproof.agents.plans import Decline, Moves, Plan, Steps, Stop
from flyproof.agents.weights import WEIGHTS, Network
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation, Odometry

SHIPPED = WEIGHTS / "dreamfly.safetensors"
STOPPING = 0.5  # LiteStop's probability at which it stops
MEMORY = 192


def dreamfly(weights: Path = SHIPPED, lite_stop: bool = True, reader: Path = READER, vision: Path = VISION) -> Agent:
    """Plans four moves and flies one. Without `lite_stop`, it stops only when its first move says so."""
    if (files := WeightFiles(weights, reader, vision)).are_of_release_0_2("dreamfly"):
        return format2_agent(weights, "dreamfly", lite_stop=lite_stop)
    return DreamFly(files, lite_stop)


class Decision(NamedTuple):
    chunk: list[int] | None  # tokens; None from the continuous decoder
    step: Floats  # the first: dx, dy, dz, dyaw
    stops: bool  # the chunk begins with a stop
    lite_stop: float  # a probability
    tilt: float
    memory: Floats  # after this frame


def decide(network: Network, glance: Glance, memory: Floats | None) -> Decision:
    before = np.zeros((1, MEMORY)) if memory is None else memory
    planned, lite_stop, tilt, after = network.run("decide", **glance._asdict(), memory=before)
    if network.metadata["design"]["decoder"] == "masked":
        chunk = planned.tolist()
        return Decision(chunk, STEPS[chunk[0]], chunk[0] == STOP, lite_stop.item(), tilt.item(), after)
    return Decision(None, planned[:4].astype(float) / 4, bool(planned[4] > 1.0), 0.0, tilt.item(), after)


class DreamFly(LearnedAgent):
    def __init__(self, files: WeightFiles, lite_stop: bool) -> None:
        super().__init__(files, "dreamfly", "DreamFly", rate=1 / MOVE_TIME)
        self._lite_stop = lite_stop

    def reset(self, seed: int) -> None:
        super().reset(seed)
        self._before: Odometry | None = None

    def act(self, observation: Observation) -> Plan:
        if intents := self.hear(observation):
            self._intents = intents
            self._memory: Floats | None = None  # it holds how far through the old words the flight had come
        if is_senseless(self._intents):
            return SENSELESS
        if len(self._intents) > MOST_STAGES:
            return Decline(f"It can keep only {MOST_STAGES} stages in mind.")
        glance = glance_of(self._intents, *self.see(observation), self._before or observation.odometry)
        decision = decide(self.network, glance, self._memory)
        self._before, self._memory = observation.odometry, decision.memory
        notes: dict[str, float | str] = {"lite_stop": round(decision.lite_stop, 3)}
        if decision.stops or (self._lite_stop and decision.lite_stop >= STOPPING):
            return Stop(notes=notes)
        if decision.chunk is None:
            return Steps(decision.step[None], MOVE_TIME, tilt=decision.tilt)
        names = [*(move.name.lower() for move in MOVES), "stop"]
        notes["chunk"] = " ".join(names[token] for token in decision.chunk)
        return Moves((MOVES[decision.chunk[0]],), MOVE_TIME, tilt=decision.tilt, notes=notes)
