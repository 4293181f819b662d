"""UAV-Flow's episode files, converted to the start frame: metres, x forward, y left, z up."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.settings import read_limited
from flyproof.scenarios.flight import Flight

CLASSES, EPISODES = "classified_instr.json", "test_jsons"
MAX_JSON_BYTES = 20_000_000
STEP = 0.2  # s. The files have no clock; the checks need one, though no verdict here depends on it.
HOLD = 5  # steps added at the end: the benchmark's vehicle stays where it was last put

Pose = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
"""x, y, z in centimetres with y to the right; roll, yaw, pitch in degrees with yaw to the right."""
T = TypeVar("T")


class _EpisodeFile(BaseModel):
    instruction_unified: str = Field(max_length=1000)
    initial_pos: Pose
    target_pos: Pose | None = None
    # The "preprocessed" path is not used: in some files it has the start's tilt baked in.
    reference_path_raw: list[Pose] = Field(min_length=1)


@dataclass(frozen=True, eq=False)
class BenchmarkEpisode:
    """One test episode. The vehicle starts at the origin, facing along x."""

    path: Path
    kind: str  # one of the benchmark's ten classes
    instruction: str
    target: complex | None  # x + iy
    reference: Flight


def read_json(path: Path, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_json(read_limited(path, MAX_JSON_BYTES).removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        raise InputError(f"{path}: {key}{': ' if key else ''}{fault['msg']}") from error


def read_benchmark(folder: Path) -> list[BenchmarkEpisode]:
    """Every episode of a UAV-Flow checkout, given as its root, its UAV-Flow-Eval folder or its test_jsons."""
    places = [place for place in (folder, folder / "UAV-Flow-Eval", folder / "..") if (place / CLASSES).is_file()]
    if not places:
        raise InputError(f"{folder}: no {CLASSES}; give the UAV-Flow-Eval folder of the UAV-Flow repository")
    classes = read_json(places[0] / CLASSES, TypeAdapter(dict[str, list[str]]))
    shape = TypeAdapter(_EpisodeFile)
    episodes = []
    for kind, names in classes.items():
        for path in (places[0] / EPISODES / Path(name).name for name in names):
            file = read_json(path, shape)
            poses = _from_start(np.array(file.reference_path_raw), file.initial_pos)
            target = None
            if file.target_pos is not None:
                x, y = _from_start(np.array([file.target_pos]), file.initial_pos)[0, :2] / 100
                target = complex(x, -y)
            episodes.append(BenchmarkEpisode(path, kind, file.instruction_unified, target, flight_from(poses)))
    if not episodes:
        raise InputError(f"{places[0] / CLASSES}: lists no episodes")
    return episodes


def _from_start(poses: Floats, start: Pose) -> Floats:
    """World poses as the benchmark's results give them: rows of x, y, z, yaw from the start, in its own units."""
    offset = poses - np.array(start)
    level = (offset[:, 0] + 1j * offset[:, 1]) * np.exp(-1j * np.radians(start[4]))
    return np.column_stack([level.real, level.imag, offset[:, 2], offset[:, 4]])


def flight_from(poses: Floats) -> Flight:
    """From rows of x, y, z, yaw in the benchmark's units. A result leaves out the start, so it is put first."""
    rows = np.vstack([np.zeros(4), poses])
    rows = np.vstack([rows, np.tile(rows[-1], (HOLD, 1))])
    position = rows[:, :3] * np.array([0.01, -0.01, 0.01])
    return Flight(time=np.arange(len(rows), dtype=float) * STEP, position=position, yaw=-np.radians(rows[:, 3]))
