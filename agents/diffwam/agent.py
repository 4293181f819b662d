"""DiffWAM as an agent."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.diffwam.sizes import IMAGE_SIZE, POSE_TIMES, RECONSTRUCT
from flyproof.agents.plans import Plan, Stop
from flyproof.agents.situation import Recall, situation, unaided
from flyproof.agents.trajectory import camera_poses
from flyproof.agents.weights import WEIGHTS, WORD_VECTORS, read_metadata, weights_hash
from flyproof.core.errors import unknown_name
from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import Observation, Odometry

if TYPE_CHECKING:
    from flyproof.agents.diffwam.network import DiffWamNetwork

DONE = 0.5  # the completion probability at which a stage is done
SETTLING = 1.1  # s for which a stage that is done stays active, so that one that ends at rest comes to rest
SHIPPED = WEIGHTS / "diffwam.safetensors"


class Mission:
    """`glimpses` are the encoder's estimates from the flight's first frame, one for each stage."""

    def __init__(self, glimpses: Floats, odometry: Odometry) -> None:
        self.stage = 0
        self._glimpses, self._opening = glimpses, odometry
        self._origin, self._recall = odometry, Recall()
        self._done_at: float | None = None

    def situation(self, time: float, odometry: Odometry) -> Floats:
        """What to tell the networks now. The next stage begins here if it is due."""
        if self._done_at is not None and time >= self._done_at + SETTLING:
            self.stage += 1
            self._origin, self._done_at = odometry, None
            self._recall = Recall.from_glimpse(self._glimpses[self.stage], _relative(odometry, self._opening))
        since = _relative(odometry, self._origin)
        flown = odometry.path_length - self._origin.path_length
        return situation(since[:3], since[3], flown, odometry.tilt, self._recall)

    def hear(self, time: float, estimate: Floats, completion: float) -> bool:
        """Take what the networks made of that situation, and say whether the whole mission is done."""
        if self._recall.end is None:
            self._recall = self._recall.with_first(estimate)
        if completion < DONE:
            return False
        if self.stage == len(self._glimpses) - 1:
            return True
        if self._done_at is None:
            self._done_at = time
        return False


def _relative(odometry: Odometry, origin: Odometry) -> Floats:
    return np.array([*turned(odometry.position - origin.position, -origin.yaw), odometry.yaw - origin.yaw])


class DiffWam(Agent):
    """Flies from the camera, the words and odometry.

    `readout` names one in the weight file, or is "reconstruct" for the pipeline that DiffWAM replaces. With `depth`,
    geometry comes from the depth sensor, which also lets FastDreamer check clearance.
    """

    def __init__(self, weights: Path = SHIPPED, readout: str = "full", depth: bool = False) -> None:
        self._weights, self._readout = Path(weights), readout
        metadata = read_metadata(self._weights, "diffwam")
        if readout not in (names := [*metadata["readouts"], RECONSTRUCT]):
            raise unknown_name("readout", readout, names)
        self.card = AgentCard(
            image_size=(IMAGE_SIZE, IMAGE_SIZE),
            depth=depth,
            rate=2.5,
            latency=0.2,
            executor="fastdreamer",
            trained_for=tuple(metadata["scenarios"]),
            description="A small re-implementation of DiffWAM, trained in Flyproof's simulator. "
            "Its scores are not the paper's.",
            weights=weights_hash(self._weights, WORD_VECTORS),
        )

    @cached_property
    def network(self) -> "DiffWamNetwork":
        # Imported here so that a process which only reads the card does not pay for torch.
        from flyproof.agents.diffwam.network import DiffWamNetwork

        return DiffWamNetwork.load(self._weights)

    def reset(self, seed: int) -> None:
        self.network.noise.manual_seed(seed)
        self._mission: Mission | None = None

    def act(self, observation: Observation) -> Plan:
        assert observation.image is not None
        network, odometry = self.network, observation.odometry
        if self._mission is None or observation.instruction != self._instruction:
            self._instruction: str = observation.instruction
            self._texts = network.texts(observation.instruction)
            glimpses = network.look(observation.image, self._texts, unaided(odometry.tilt)).estimate
            self._mission = Mission(glimpses.double().numpy(), odometry)
        situation = self._mission.situation(observation.time, odometry)
        seen = network.look(observation.image, self._texts[self._mission.stage, None], situation)
        motion, completion = network.propose(seen, situation, observation.depth, self._readout)
        notes = {"stage": self._mission.stage + 1, "completion": round(completion, 3)}
        if self._mission.hear(observation.time, seen.estimate[0].double().numpy(), completion):
            return Stop(notes=notes)
        return camera_poses(POSE_TIMES, motion, odometry, notes)


class DiffWamFlash(DiffWam):
    """Reads its poses from the first denoising evaluation alone."""

    def __init__(self, weights: Path = SHIPPED, depth: bool = False) -> None:
        super().__init__(weights, "flash", depth)
