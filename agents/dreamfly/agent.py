"""DreamFly as an agent."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.dreamfly.moves import MOVE_TIME, MOVES, ego_motion
from flyproof.agents.plans import Moves, Plan, Steps, Stop
from flyproof.agents.weights import WEIGHTS, WORD_VECTORS, read_metadata, weights_hash
from flyproof.envs.observation import Observation, Odometry

if TYPE_CHECKING:
    from torch import Tensor

    from flyproof.agents.dreamfly.network import DreamFlyNetwork

STOPPING = 0.5  # LiteStop's probability at which it stops


class DreamFly(Agent):
    """Plans four moves and flies one. Without `lite_stop`, it stops only when its first move says so."""

    def __init__(self, weights: Path = WEIGHTS / "dreamfly.safetensors", lite_stop: bool = True) -> None:
        self._weights, self._lite_stop = Path(weights), lite_stop
        metadata = read_metadata(self._weights, "dreamfly")
        self.card = AgentCard(
            image_size=(metadata["image_size"], metadata["image_size"]),
            rate=1 / MOVE_TIME,
            trained_for=tuple(metadata["scenarios"]),
            description="A small re-implementation of DreamFly, trained in Flyproof's simulator. "
            "Its scores are not the paper's.",
            weights=weights_hash(self._weights, WORD_VECTORS),
        )

    @cached_property
    def network(self) -> "DreamFlyNetwork":
        # Imported here so that a process which only reads the card does not pay for torch.
        from flyproof.agents.dreamfly.network import DreamFlyNetwork

        return DreamFlyNetwork.load(self._weights)

    def reset(self, seed: int) -> None:
        self._before: Odometry | None = None
        self._memory: Tensor | None = None

    def act(self, observation: Observation) -> Plan:
        assert observation.image is not None
        network, odometry = self.network, observation.odometry
        if self._before is None or observation.instruction != self._instruction:
            self._instruction: str = observation.instruction
            self._memory = None  # it holds how far through the old words the flight had come
            self._texts = network.texts(observation.instruction)
        digests = network.perception.digests(observation.image[None], [odometry.tilt], self._texts)
        motion, self._before = ego_motion(self._before or odometry, odometry), odometry
        decision, self._memory = network.decide(digests, self._texts, motion, self._memory)
        notes: dict[str, float | str] = {"lite_stop": round(decision.lite_stop, 3)}
        if decision.stops or (self._lite_stop and decision.lite_stop >= STOPPING):
            return Stop(notes=notes)
        if decision.chunk is None:
            return Steps(decision.step[None], MOVE_TIME, tilt=decision.tilt)
        names = [*(move.name.lower() for move in MOVES), "stop"]
        notes["chunk"] = " ".join(names[token] for token in decision.chunk)
        return Moves((MOVES[decision.chunk[0]],), MOVE_TIME, tilt=decision.tilt, notes=notes)
