"""A WareFly policy as an agent."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.plans import Plan, Steps
from flyproof.agents.weights import WEIGHTS, WORD_VECTORS, read_metadata, weights_hash
from flyproof.envs.observation import Observation

if TYPE_CHECKING:
    from torch import Tensor

    from flyproof.agents.warefly.network import WareFlyNetwork


class WareFly(Agent):
    """One step a frame, from the pictures and the words. It has no stop: it ends a flight by holding still."""

    def __init__(self, weights: Path = WEIGHTS / "warefly.safetensors") -> None:
        self._weights = Path(weights)
        metadata = read_metadata(self._weights, "warefly")
        self.card = AgentCard(
            image_size=(metadata["image_size"], metadata["image_size"]),
            rate=metadata["rate"],
            trained_for=tuple(metadata["scenarios"]),
            description="A small re-implementation of a policy of WareFly-VLA, trained in Flyproof's simulator. "
            "Its scores are not the paper's.",
            weights=weights_hash(self._weights, WORD_VECTORS),
        )

    @cached_property
    def network(self) -> "WareFlyNetwork":
        # Imported here so that a process which only reads the card does not pay for torch.
        from flyproof.agents.warefly.network import WareFlyNetwork

        return WareFlyNetwork.load(self._weights)

    def reset(self, seed: int) -> None:
        self._digests: list[Tensor] = []

    def act(self, observation: Observation) -> Plan:
        assert observation.image is not None
        if not self._digests or observation.instruction != self._instruction:
            self._instruction: str = observation.instruction
            self._digests = []  # each was made with the old words
            self._text = self.network.text(observation.instruction)
        tilts = [observation.odometry.tilt]
        self._digests.append(self.network.perception.digests(observation.image[None], tilts, self._text))
        return Steps(np.array([self.network.step(self._digests)]), 1 / self.card.rate)
