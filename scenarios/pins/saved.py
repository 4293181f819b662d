"""An episode as bytes, and back."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, FiniteFloat, NonNegativeInt

from flyproof.core.errors import InputError
from flyproof.core.frames import Pose
from flyproof.core.storage import Document
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Episode, InstructionChange, Phase, Split
from flyproof.scenarios.meaning import Meaning
from flyproof.scenarios.pins.references import StoredReference, load_reference, store_reference
from flyproof.scenarios.planning.derive import reference_for
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world.storage import load_scene, save_scene

LONGEST = 36_000.0  # s of a time limit; no scenario gives more than a tenth of this
_COPIED = (
    *("scenario", "family", "split", "seed", "opposite", "start_tilt", "instruction", "target", "vehicle"),
    *("disturbance", "tags", "meaning", "changes", "movers_wait", "charge", "factors"),
)


class EpisodeFields(Document):
    """episode.json: all of an `Episode` but its scene and its task. Defaults are written out, so none can shift."""

    scenario: str  # with the split and the seed, it also seeds the wind, the noise and the policy
    family: str = ""
    split: Split
    seed: NonNegativeInt
    opposite: bool = False
    instruction: str
    changes: tuple[InstructionChange, ...] = ()
    start: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]  # x, y, z, yaw
    start_tilt: FiniteFloat
    target: NonNegativeInt | None = None
    vehicle: Vehicle
    disturbance: Disturbance
    movers_wait: bool = False
    charge: Annotated[FiniteFloat, Field(gt=0)] | None = None
    needs: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    factors: dict[str, bool] = Field(default_factory=dict)
    meaning: Meaning = ()
    phases: tuple[Phase, ...] = ()
    reference: StoredReference | None = None  # None: one is planned from the task

    @classmethod
    def of(cls, episode: Episode) -> Self:
        return cls(
            **{name: getattr(episode, name) for name in _COPIED},
            start=episode.start,
            needs=tuple(sorted(episode.needs)),
            phases=episode.phases,
            reference=store_reference(episode.reference),
        )

    def encode(self) -> bytes:
        """On one line, since a reference holds long timetables."""
        return self.model_dump_json().encode() + b"\n"


@dataclass(frozen=True)
class SavedEpisode:
    """What a pin holds, and what a worker is sent in place of a seed."""

    fields: bytes  # `EpisodeFields`
    task: bytes  # JSON
    scene: bytes  # as `save_scene` writes it

    @classmethod
    def of(cls, episode: Episode) -> Self:
        return cls.from_parts(EpisodeFields.of(episode), episode.task, save_scene(episode.scene))

    @classmethod
    def from_parts(cls, fields: EpisodeFields, task: Task, scene: bytes) -> Self:
        return cls(fields.encode(), task.model_dump_json(by_alias=True).encode(), scene)

    @property
    def digest(self) -> str:
        """Equal for two that hold the same bytes."""
        parts = (hashlib.sha256(part).digest() for part in (self.fields, self.task, self.scene))
        return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

    def read_fields(self) -> EpisodeFields:
        return EpisodeFields.model_validate_json(self.fields)

    def read_task(self) -> Task:
        return Task.model_validate_json(self.task)

    def load(self, vehicle: Vehicle | None = None) -> Episode:
        """The episode, with the sensors of `vehicle` if one is given. Raises `ValueError` if it is no whole episode."""
        fields, task, scene = self.read_fields(), self.read_task(), load_scene(self.scene)
        _require_whole(fields, task, scene)
        if vehicle is not None:
            require_same_airframe(fields.vehicle, vehicle)
            fields = fields.model_copy(update={"vehicle": vehicle})
        start, airframe = Pose(*fields.start), fields.vehicle.with_reference_sensors()
        reference = load_reference(fields.reference, scene, airframe) if fields.reference else None
        return Episode(
            **{name: getattr(fields, name) for name in _COPIED},
            scene=scene,
            task=task,
            start=start,
            needs=frozenset(fields.needs),
            phases=fields.phases if reference else (),  # they count the legs of the stored one
            reference=reference or reference_for(task, scene, airframe, start).reference,
        )


def same_airframe(one: Vehicle, other: Vehicle) -> bool:
    """Whether they differ in their names and sensors at most, which move no episode."""
    return one.with_reference_sensors() == other.with_reference_sensors().model_copy(update={"name": one.name})


def require_same_airframe(saved: Vehicle, given: Vehicle) -> None:
    if not same_airframe(saved, given):
        raise InputError(
            f"A saved episode was laid out for its vehicle, {saved.name}, so --vehicle may change only the sensors."
        )


def _require_whole(fields: EpisodeFields, task: Task, scene: Scene) -> None:
    if task.rules is None or max(task.rules.time_limit, task.rules.duration or 0.0) > LONGEST:
        raise ValueError(f"its task needs a time limit of {LONGEST:g} s at most")
    groups = [scene.parts, *(mover.parts for mover in scene.movers)]
    named = [fields.target, *(phase.target for phase in fields.phases)]
    named += [each.object for each in scene.movers] + [each.object for each in scene.decals]
    named += [each.object for each in scene.meshes]
    indices = np.concatenate([[index for index in named if index is not None], *(each["object"] for each in groups)])
    if not len(scene.parts) or indices.min() < 0 or indices.max() >= len(scene.objects):
        raise ValueError("it refers to an object that its scene does not have")
    numbers = [each[name] for each in groups for name in ("position", "quaternion", "half_size")]
    if not all(np.isfinite(each).all() for each in (*numbers, *(mover.track for mover in scene.movers))):
        raise ValueError("its scene holds a number that is not finite")
