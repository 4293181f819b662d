"""One thing to fly: a scene, a start, an instruction and the task that judges it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from flyproof.core.frames import Pose
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.reference import Reference
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle

Split = Literal["train", "val", "test"]


class Phase(NamedTuple):
    """One stage of the instruction."""

    task: str  # its type, such as "orbit"
    words: str  # the clause that asks for it, as generated
    legs: int  # how many of the reference's legs fly it
    target: int | None  # index into scene.objects


class Script(NamedTuple):
    """What a stage's clause was drawn from, so that training can word the same stage in other ways."""

    templates: tuple[str, ...]  # of the episode's split
    slots: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Episode:
    """Depends on its scenario, split and seed alone: never on order, worker, back end or agent."""

    scenario: str
    family: str
    split: Split
    seed: int
    opposite: bool  # the second of a pair: the same scene and start with the contrary instruction
    scene: Scene
    start: Pose  # in the air and at rest
    start_tilt: float  # of the camera, positive up
    instruction: str
    task: Task
    reference: Reference
    target: int | None  # index into scene.objects of what the words name last
    vehicle: Vehicle
    disturbance: Disturbance
    tags: tuple[str, ...] = ()
    phases: tuple[Phase, ...] = ()
    scripts: tuple[Script, ...] = ()  # one for each phase
