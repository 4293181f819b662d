"""One thing to fly: a scene, a start, an instruction and the task that judges it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from flyproof.core.frames import Pose
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.geometry import nearest_parts
from flyproof.scenarios.meaning import Meaning
from flyproof.scenarios.reference import Reference
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle

Split = Literal["train", "val", "test"]
STANDING = 0.001  # m between a vehicle's underside and what it stands on, at most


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


class InstructionChange(NamedTuple):
    """Words that replace the instruction in flight. Nothing tells the policy of them beforehand."""

    time: float  # s since the start
    instruction: str
    meaning: Meaning = ()


@dataclass(frozen=True, eq=False)
class Episode:
    """Depends on its scenario, split and seed alone: never on order, worker, back end or agent."""

    scenario: str
    family: str
    split: Split
    seed: int
    opposite: bool  # the second of a pair: the same scene and start with the contrary instruction
    scene: Scene
    start: Pose  # at rest: in the air, or with its underside on something solid
    start_tilt: float  # of the camera, positive up
    instruction: str  # the first
    task: Task
    reference: Reference
    target: int | None  # index into scene.objects of what the words name last
    vehicle: Vehicle
    disturbance: Disturbance
    tags: tuple[str, ...] = ()
    phases: tuple[Phase, ...] = ()
    scripts: tuple[Script, ...] = ()  # one for each phase
    meaning: Meaning = ()  # of the first instruction
    changes: tuple[InstructionChange, ...] = ()  # in order of time
    movers_wait: bool = False  # workers and forklifts stop short of a vehicle that is hovering or landed in their way
    charge: float | None = None  # Wh in the battery at the start; None: as much as the vehicle's holds
    needs: frozenset[str] = frozenset()  # "decals" if the task cannot be done without reading the scene's
    factors: Mapping[str, bool] = field(default_factory=dict)  # such as "floor plan": whether training never shows it

    @cached_property
    def start_surface(self) -> str | None:
        """The name of what the vehicle stands on at the start, or None in the air."""
        solid, (x, y, z, _) = self.scene.parts[self.scene.parts["solid"]], self.start
        (gap,), (part,) = nearest_parts(solid, [(x, y, z - self.vehicle.height / 2)])
        return self.scene.objects[solid["object"][part]].name if gap <= STANDING else None

    def instruction_at(self, time: float) -> str:
        """The words in force at this many seconds since the start."""
        made = self.changes_by(time)
        return self.changes[made - 1].instruction if made else self.instruction

    def changes_by(self, time: float) -> int:
        """How many of the changes have been made by then."""
        return sum(change.time <= time + 1e-6 for change in self.changes)  # tenths of a second do not add up exactly
