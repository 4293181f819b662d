"""What the reference policies share as agents: a weight file, the reader and vision."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.language.intent import Intent
from flyproof.agents.language.reader import SHIPPED as READER
from flyproof.agents.language.reader import Reader
from flyproof.agents.plans import Decline
from flyproof.agents.vision.crops import IMAGE_SIZE
from flyproof.agents.vision.percept import Percept
from flyproof.agents.vision.seeing import SHIPPED as VISION
from flyproof.agents.vision.seeing import Vision
from flyproof.agents.weights import GRAPHLESS_FORMAT, Network, load_network, read_metadata, weights_hash
from flyproof.core.errors import InputError
from flyproof.envs.observation import Observation
from flyproof.scenarios.sensors import FORWARD, CameraMount, Intrinsics

SENSELESS = Decline("These words ask for nothing that it can do.")
_USUAL_LENS = Intrinsics.of(CameraMount().fov_deg, IMAGE_SIZE, IMAGE_SIZE)


class WeightFiles(NamedTuple):
    policy: Path
    reader: Path = READER
    vision: Path = VISION

    def are_of_release_0_2(self, model: str) -> bool:
        old = bool(read_metadata(Path(self.policy), model)["format_version"] <= GRAPHLESS_FORMAT)
        if old and (self.reader, self.vision) != (READER, VISION):
            raise InputError(f"{self.policy} is of release 0.2.0, and uses no `reader` or `vision` file.")
        return old


class LearnedAgent(Agent):
    """Only the file's metadata is read before the first flight, so a process that only wants the card loads nothing."""

    def __init__(self, files: WeightFiles, model: str, paper: str, **card: Any) -> None:
        self._files, self._model = WeightFiles(*map(Path, files)), model
        self.metadata = read_metadata(self._files.policy, model)
        read_metadata(self._files.reader, "reader")  # a wrong file is bad input, and no failure of the policy
        read_metadata(self._files.vision, "vision")
        self.card = AgentCard(
            image_size=(IMAGE_SIZE, IMAGE_SIZE),
            trained_for=tuple(self.metadata["scenarios"]),
            description=f"A small re-implementation of {paper}, trained in Flyproof's simulator. "
            "Its scores are not the paper's.",
            weights=weights_hash(*self._files),
            **card,
        )

    @cached_property
    def network(self) -> Network:
        return load_network(self._files.policy, self._model)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self._files.reader)

    @cached_property
    def vision(self) -> Vision:
        return Vision(self._files.vision)

    def reset(self, seed: int) -> None:
        self._instruction: str | None = None

    def hear(self, observation: Observation) -> list[Intent]:
        """The stages of words that are new, or else none."""
        heard, self._instruction = self._instruction, observation.instruction
        return [] if observation.instruction == heard else self.reader.read(observation.instruction)

    def see(self, observation: Observation) -> tuple[Observation, Percept]:
        """The observation comes back with the pose and the lens of its picture. A dataset's frames state no lens."""
        assert observation.image is not None
        lens, odometry = observation.intrinsics or _USUAL_LENS, observation.odometry
        if taken := observation.cameras.get(FORWARD):  # a slow camera's picture is from earlier
            odometry = replace(odometry, camera_position=taken.position, camera_rotation=taken.rotation)
        percept = self.vision.look(observation.image, observation.depth, lens, odometry.tilt)
        return replace(observation, odometry=odometry, intrinsics=lens), percept


def is_senseless(intents: list[Intent]) -> bool:
    return any(intent.verb == "decline" for intent in intents)
