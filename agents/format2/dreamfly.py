"""DreamFly of release 0.2.0: a recurrent memory, and a chunk of moves of which the first is flown."""

from pathlib import Path

import numpy as np

from flyproof.agents.agent import Agent
from flyproof.agents.format2.looking import look
from flyproof.agents.format2.mission import unaided
from flyproof.agents.format2.reading import read_stages
from flyproof.agents.format2.stored import Array, StoredNetwork
from flyproof.agents.plans import Move, Moves, Plan, Steps, Stop
from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import Observation, Odometry

TOKENS = ("forward_short", "forward", "forward_long", "left", "right", "up", "down", "turn_left", "turn_right", "stop")
MASK = len(TOKENS)
MOVE_TIME = 0.5  # s
MOST_STAGES = 3  # later ones are not read
MEMORY = 128
STOPPING = 0.5  # LiteStop's probability at which it stops


class DreamFly(Agent):
    def __init__(self, weights: Path, lite_stop: bool = True) -> None:
        self._network, self._lite_stop = StoredNetwork(weights, "dreamfly"), lite_stop
        self._design = self._network.metadata["design"]
        self.card = self._network.card("DreamFly", self._network.metadata["image_size"], rate=1 / MOVE_TIME)

    def reset(self, seed: int) -> None:
        self._before: Odometry | None = None
        self._instruction: str | None = None

    def act(self, observation: Observation) -> Plan:
        network, odometry = self._network, observation.odometry
        if observation.instruction != self._instruction:
            self._instruction, self._state = observation.instruction, np.zeros((1, MEMORY))
            self._texts = read_stages(network, observation.instruction)[:MOST_STAGES]
        digests = np.stack(
            [look(network, observation.image, text, unaided(odometry)).digest for text in self._texts], 1
        )
        inputs = {"digests": digests, "texts": self._texts[:, 0], "ego_motion": self._ego_motion(odometry)[None]}
        condition, tilt, state = network.run("memory", "policy", state=self._state, **inputs)
        self._before, self._state = odometry, state if self._design["memory"] else self._state
        if self._design["decoder"] == "diffusion":
            actions = network.run("diffusion-head", "policy.decoder", condition=condition)[0]
            if actions[0, 4] > 1.0:
                return Stop(notes={"lite_stop": 0.0})
            return Steps(actions[:, :4].astype(float) / 4, MOVE_TIME, tilt=tilt.item())
        chunk, lite_stop = self._unmask(condition)
        notes: dict[str, float | str] = {"lite_stop": round(lite_stop, 3)}
        if chunk[0] == "stop" or (self._lite_stop and lite_stop >= STOPPING):
            return Stop(notes=notes)
        return Moves((Move[chunk[0].upper()],), MOVE_TIME, tilt=tilt.item(), notes=notes | {"chunk": " ".join(chunk)})

    def _ego_motion(self, now: Odometry) -> Floats:
        """The motion since the last image, in short moves; the half turns since the start; and the camera's tilt."""
        before = self._before or now
        shift = turned(now.position - before.position, -before.yaw)
        motion = np.array([*(4 * shift), 4 * (now.yaw - before.yaw), abs(now.yaw) / np.pi])
        return np.r_[motion * self._design["memory"], 2 * now.tilt]  # odometry is a memory too

    def _unmask(self, condition: Array) -> tuple[list[str], float]:
        """The chunk, filled in from the surest move down; and LiteStop's probability, from the all-masked pass."""
        tokens, stops = np.full((1, self._design["chunk"]), MASK), []
        while (masked := tokens[0] == MASK).any():
            chances, stop = self._network.run("masked-decoder", "policy.decoder", condition=condition, tokens=tokens)
            place = np.where(masked, chances[0].max(-1), -1.0).argmax()
            tokens[0, place] = chances[0, place].argmax()
            stops.append(stop.item())
        return [TOKENS[token] for token in tokens[0]], stops[0]
