"""episodes/ID/: all that a verdict or a replay needs, without the agent or the generator."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, ValidationError

from flyproof.core.storage import Document, Stored, reading
from flyproof.runners.records.result import EpisodeResult
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.vehicle import Vehicle

if TYPE_CHECKING:  # imported where used, so that reading results stays quick
    from flyproof.scenarios.episode import Episode
    from flyproof.scenarios.flight import Flight
    from flyproof.scenarios.pins import EpisodeFields, SavedEpisode
    from flyproof.scenarios.scene import Scene
    from flyproof.scenarios.task import Task

RESULT = "result.json"
SETUP = "setup.json"
EPISODE = "episode.json"
TRAJECTORY = "trajectory.csv"
REFERENCE = "reference.csv"
TASK = "task.yaml"
PLANS = "plans.jsonl"
SCENE = "scene.npz"
VIDEO = "video.mp4"


class Setup(Document):
    """setup.json: the rest of the episode, beside its scene and task."""

    vehicle: Vehicle
    disturbance: Disturbance
    start: tuple[float, float, float, float]  # x, y, z, yaw
    start_tilt: float
    target: int | None  # index into the scene's objects
    image_size: tuple[int, int] | None  # width and height of what the agent saw
    ablate: Literal["vision", "language"] | None = None  # what was withheld from it
    image_sizes: dict[str, tuple[int, int]] = Field(default_factory=dict)  # of the other cameras that it read
    movers_wait: bool = False
    charge: float | None = None  # Wh at the start, if the episode says


class _PlanRow(Stored):
    """What pages and videos need of a row of plans.jsonl."""

    capture: float
    ready: float | None
    handoff: float | None
    kind: str
    status: str
    path: list[tuple[float, float, float]]
    notes: dict[str, Any]


@dataclass(frozen=True)
class EpisodeRecord:
    """One episode's folder. An `error` has only its `result`.

    Each part is read when first used, and one that is missing or damaged raises an `InputError` that names its file.
    """

    path: Path

    @cached_property
    def result(self) -> EpisodeResult:
        """The verdict."""
        return EpisodeResult.read(self.path / RESULT)

    @cached_property
    def setup(self) -> Setup:
        """The vehicle, disturbance, start and target."""
        return Setup.read(self.path / SETUP)

    @cached_property
    def flight(self) -> "Flight":
        """What was flown, exactly as it was judged."""
        from flyproof.scenarios.logs import read_flight

        duration = self.result.duration or 0.0
        with reading(self.path / TRAJECTORY) as path:
            flight = read_flight(path)
            if flight.time[-1] < duration - 1e-3:  # what is left of a cut table still parses
                raise ValueError(f"it ends at {flight.time[-1]:g} s, and the flight lasted {duration:g} s")
        return flight

    @cached_property
    def reference(self) -> "Flight":
        """What the reference planner would have flown."""
        from flyproof.scenarios.logs import read_flight

        with reading(self.path / REFERENCE) as path:
            return read_flight(path)

    @cached_property
    def task(self) -> "Task":
        """What judged it."""
        from flyproof.core.settings import load_yaml
        from flyproof.scenarios.task import Task

        with reading(self.path / TASK) as path:
            return load_yaml(path, Task)

    @cached_property
    def scene(self) -> "Scene":
        """The warehouse, in which each mover follows the track that it really did."""
        from flyproof.scenarios.movers import as_walked

        return as_walked(self.timetabled_scene, self.flight)

    @cached_property
    def timetabled_scene(self) -> "Scene":
        """The warehouse as the episode began, before any mover had waited for the vehicle."""
        from flyproof.scenarios.world import load_scene

        with reading(self.path / SCENE) as path:
            return load_scene(path.read_bytes(), self.path)

    @cached_property
    def plans(self) -> list[dict[str, Any]]:
        """A row for each plan: `capture`, `ready`, `handoff`, `latency`, `kind`, `status`, `path` and `notes`."""
        rows = []
        with reading(self.path / PLANS) as path:
            for number, line in enumerate(path.read_bytes().splitlines(), start=1):
                try:
                    rows.append(json.loads(line))
                    _PlanRow.model_validate(rows[-1])
                except (json.JSONDecodeError, ValidationError) as error:
                    raise ValueError(f"line {number} is not a whole plan") from error
        return rows

    @property
    def saved(self) -> "SavedEpisode":
        """The whole episode, to fly again or to pin."""
        from flyproof.scenarios.pins import EpisodeFields, SavedEpisode
        from flyproof.scenarios.world.storage import save_scene

        fields = EpisodeFields.read(self.path / EPISODE) if (self.path / EPISODE).exists() else self._older_fields()
        with reading(self.path / SCENE) as path:
            scene = save_scene(self.timetabled_scene) if any(self.path.glob("meshes-*")) else path.read_bytes()
        return SavedEpisode.from_parts(fields, self.task, scene)

    def _older_fields(self) -> "EpisodeFields":
        """Release 0.2 kept all that a policy meets and a check judges, but not the reference's legs."""
        from flyproof.scenarios.pins import EpisodeFields

        changes = [(change.time, change.instruction) for change in self.result.changes]
        with reading(self.path / SETUP):
            return EpisodeFields.model_validate(dict(self.result) | dict(self.setup) | {"changes": changes})

    @property
    def video(self) -> Path:
        """Where its video is, or would be."""
        return self.path / VIDEO


def encode_episode(
    episode: "Episode",
    result: EpisodeResult,
    setup: Setup,
    trajectory: str,
    reference: "Flight",
    plans: Sequence[Mapping[str, Any]],
) -> dict[str, bytes]:
    """The files of an episode's folder, by name."""
    from flyproof.core.settings import dump_yaml
    from flyproof.scenarios.logs import write_trajectory
    from flyproof.scenarios.pins import EpisodeFields
    from flyproof.scenarios.world.storage import scene_files

    return {
        RESULT: result.encode(),
        SETUP: setup.encode(),
        EPISODE: EpisodeFields.of(episode).encode(),
        TRAJECTORY: trajectory.encode(),
        REFERENCE: write_trajectory(reference).encode(),
        TASK: dump_yaml(episode.task).encode(),
        PLANS: b"".join(json.dumps(plan).encode() + b"\n" for plan in plans),
        **scene_files(episode.scene, SCENE),
    }
