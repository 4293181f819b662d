"""DiffWAM as an agent."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flyproof.agents.agent import Agent
from flyproof.agents.diffwam.frames import SIDE, SLOTS, small_frame
from flyproof.agents.diffwam.sizes import POSE_TIMES
from flyproof.agents.format2 import format2_agent
from flyproof.agents.learned import READER, SENSELESS, VISION, LearnedAgent, WeightFiles, is_senseless
from flyproof.agents.mission.manager import Mission
from flyproof.agents.plans import Decline, Plan, Stop
from flyproof.agents.trajectory import camera_poses
from flyproof.agents.weights import WEIGHTS
from flyproof.core.errors import unknown_name
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation

SETTLING = 1.1  # s for which a stage that is done stays active, so that one that ends at rest comes to rest
RESTING = 1.9  # likewise on the ground, where a landing must last
SURE = 0.5  # the probability at which it is done, or declines
SHIPPED = WEIGHTS / "diffwam.safetensors"


def diffwam(
    weights: Path = SHIPPED,
    readout: str = "full",
    depth: bool | None = None,
    reader: Path = READER,
    vision: Path = VISION,
) -> Agent:
    """Flies from the camera, the words and odometry.

    `readout` names one in the weight file, or is "reconstruct" for the pipeline that DiffWAM replaces. With `depth`,
    geometry comes from the depth sensor, which also lets FastDreamer check clearance. That is the default, but for a
    file of release 0.2.0.
    """
    if (files := WeightFiles(weights, reader, vision)).are_of_release_0_2("diffwam"):
        return format2_agent(weights, "diffwam", readout=readout, depth=bool(depth))
    return DiffWam(files, readout, depth is not False)


def diffwam_flash(
    weights: Path = SHIPPED, depth: bool | None = None, reader: Path = READER, vision: Path = VISION
) -> Agent:
    """Reads its poses from the first denoising evaluation alone."""
    return diffwam(weights, "flash", depth, reader, vision)


class Proposal(NamedTuple):
    motion: Floats  # (38, 5): the change of x, y, z, yaw and tilt, in the heading frame
    done: float  # probabilities
    declines: float


class DiffWam(LearnedAgent):
    def __init__(self, files: WeightFiles, readout: str, depth: bool) -> None:
        super().__init__(files, "diffwam", "DiffWAM", depth=depth, rate=2.5, latency=0.2, executor="fastdreamer")
        if readout not in self.metadata["readouts"]:
            raise unknown_name("readout", readout, self.metadata["readouts"])
        self._readout = readout

    def reset(self, seed: int) -> None:
        super().reset(seed)
        self.mission, self._rng = Mission(), np.random.default_rng(seed)
        self._done_at: float | None = None

    def act(self, observation: Observation) -> Plan:
        mission, time = self.mission, observation.time
        if intents := self.hear(observation):
            mission.obey(intents)
            self._done_at, self._senseless = None, is_senseless(intents)
        if self._senseless:
            return SENSELESS
        if self._done_at is not None and time >= self._done_at + (RESTING if observation.landed else SETTLING):
            if mission.at_last_stage:
                return Stop()
            mission.advance()
            self._done_at = None
        proposal = self.propose(self.inputs(observation))
        notes = {"stage": mission.finished + 1, "completion": round(proposal.done, 3)}
        if proposal.declines >= SURE:
            return Decline("It has looked, and that is not there or may not be gone to.", notes=notes)
        if proposal.done >= SURE and self._done_at is None:
            if mission.at_last_stage and not observation.landed:
                return Stop(notes=notes)
            self._done_at = time
        return camera_poses(POSE_TIMES, proposal.motion, observation.odometry, notes)

    def inputs(self, observation: Observation) -> dict[str, Any]:
        """Take in a frame, and give what the video model and a readout take, each as a batch of one."""
        observation, percept = self.see(observation)
        assert observation.image is not None
        situation = self.mission.situation(observation, percept)
        (intention,) = self.network.run("rewrite", **situation.batch())
        inputs = {
            "frame": small_frame(observation.image, percept.depth),
            "lens": np.array([2 * percept.lens.fx / percept.lens.width, observation.odometry.tilt]),
            "intention": intention[0],
            "noise": self._rng.standard_normal((SLOTS, SIDE, SIDE, 4), np.float32),
            "progress": situation.progress,
        }
        return {name: part[None] for name, part in inputs.items()}

    def propose(self, inputs: dict[str, Any]) -> Proposal:
        motion, ending = self.network.run(self._readout, **inputs)
        return Proposal(motion[0].astype(float), *ending[0].tolist())
