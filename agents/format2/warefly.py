"""A WareFly policy of release 0.2.0: one step for each image, from the last few."""

from pathlib import Path

import numpy as np

from flyproof.agents.agent import Agent
from flyproof.agents.format2.looking import look
from flyproof.agents.format2.mission import unaided
from flyproof.agents.format2.reading import read_stages
from flyproof.agents.format2.stored import Array, StoredNetwork
from flyproof.agents.plans import Plan, Steps
from flyproof.envs.observation import Observation


class WareFly(Agent):
    def __init__(self, weights: Path) -> None:
        self._network = StoredNetwork(weights, "warefly")
        metadata = self._network.metadata
        self._head, self._history = metadata["design"]["head"], metadata["design"]["history"]
        self.card = self._network.card("a policy of WareFly-VLA", metadata["image_size"], rate=metadata["rate"])

    def reset(self, seed: int) -> None:
        self._instruction: str | None = None

    def act(self, observation: Observation) -> Plan:
        network = self._network
        if observation.instruction != self._instruction:
            self._instruction, self._text = observation.instruction, read_stages(network, observation.instruction)[-1]
            self._digests: list[Array] = []
        digest = look(network, observation.image, self._text, unaided(observation.odometry)).digest
        self._digests = [*(self._digests or [digest] * self._history)[1:], digest]  # the first stands in for earlier
        (condition,) = network.run("history", "policy", digests=np.stack(self._digests, 1))
        (actions,) = network.run(f"{self._head}-head", "policy.head", condition=condition)
        return Steps(actions.astype(float) * network.weights["policy.unit"], 1 / self.card.rate)
