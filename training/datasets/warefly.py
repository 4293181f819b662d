"""WareFly-VLA's layout: `1fps/index.json`, and for each episode `episode.csv` and `frames/`."""

import csv
import json
import shutil
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel, TypeAdapter, ValidationError

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.logs.table import Table, headers
from flyproof.training.datasets.demonstration import Staged

COLUMNS = ("frame_name", "is_last", "x", "y", "z", "yaw_rad", "dx_local", "dy_local", "dz", "dyaw")
RATES = (1, 10)  # frames a second
HELD_OUT = 0.15
TILT_DEG = -15.0  # of the camera in what `collect` writes; the layout has no place for it
MAX_BYTES = 50_000_000  # of the index, or of one episode's table


@dataclass(frozen=True, eq=False)
class Recording:
    """One episode, with a row a frame."""

    name: str
    instruction: str
    frames: list[Path]
    poses: Floats  # (N, 4): x, y, z, yaw
    steps: Floats  # (N, 4): dx, dy, dz, dyaw until the next frame, in the heading frame
    is_last: NDArray[np.bool_]

    def picture(self, index: int, size: tuple[int, int]) -> NDArray[np.uint8]:
        """RGB, at that width and height."""
        try:
            with Image.open(self.frames[index]) as image:
                return np.array(image.convert("RGB").resize(size))
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"Cannot read the frame {self.frames[index]}: {error}") from error


@dataclass(frozen=True)
class Dataset:
    """Split as the paper splits it: by episode, sorted by name and permuted with NumPy's seed 0."""

    rate: int
    training: list[Recording]
    held_out: list[Recording]


class _Entry(BaseModel):
    language_instruction: str


def read_warefly(root: Path, rate: int | None = None) -> Dataset:
    """At that rate, or the slowest that `root` has. Frames are read when they are used."""
    rates = [each for each in RATES if rate in (None, each) and (root / f"{each}fps" / "index.json").is_file()]
    if not rates:
        raise InputError(f"{root} is not a dataset in the WareFly layout: it has no {rate or 1}fps/index.json.")
    index = root / f"{rates[0]}fps" / "index.json"
    text = decode_text(read_limited(index, MAX_BYTES))
    try:
        entries = TypeAdapter(dict[str, _Entry | str]).validate_python(json.loads(text))
    except ValidationError as error:
        raise InputError(f"{index} must give each episode's name a language_instruction.") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{index} is not valid JSON: {error}.") from error
    if len(entries) < 2:
        raise InputError(f"{index} lists {len(entries)} episodes, and a split needs two.")
    recordings = [
        _read_episode(
            _inside(index.parent, name, index), entry if isinstance(entry, str) else entry.language_instruction
        )
        for name, entry in sorted(entries.items())
    ]
    shuffled = [recordings[at] for at in np.random.default_rng(0).permutation(len(recordings))]
    count = max(1, round(HELD_OUT * len(shuffled)))
    return Dataset(rates[0], shuffled[count:], shuffled[:count])


def _read_episode(folder: Path, instruction: str) -> Recording:
    path = folder / "episode.csv"
    text = decode_text(read_limited(path, MAX_BYTES))
    header = next((each for each in headers(text) if set(COLUMNS) <= set(each.names)), None)
    if header is None:
        raise InputError(f"{path}: no header with the columns {', '.join(COLUMNS)}")
    names, is_last, *numbers = columns = [header.names.index(name) for name in COLUMNS]
    table = Table(str(path), text, header, columns)
    values = np.column_stack([table.numbers(column) for column in numbers])
    frames = [_inside(folder / "frames", name, path) for name in table.texts(names)]
    return Recording(folder.name, instruction, frames, values[:, :4], values[:, 4:], table.flags(is_last))


def _inside(folder: Path, name: str, source: Path) -> Path:
    if Path(name).name != name or name in ("", ".."):
        raise InputError(f"{source}: {name!r} is not a plain name.")
    return folder / name


def write_warefly(root: Path, episodes: Sequence[Staged], rate: int) -> None:
    root = root / f"{rate}fps"
    root.mkdir(exist_ok=True)
    index = {}
    for episode in episodes:
        name = str(uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(episode.about)))
        index[name] = {"language_instruction": episode.about["instruction"]}
        frames = root / name / "frames"
        frames.mkdir(parents=True, exist_ok=True)
        pictures = sorted(episode.folder.glob("*.png"))
        with (root / name / "episode.csv").open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(COLUMNS)
            for picture, state, step in zip(pictures, episode.array("states"), episode.array("steps"), strict=True):
                shutil.copyfile(picture, frames / picture.name)
                numbers = (f"{value:.5f}" for value in (*state[:4], *step))
                table.writerow([picture.name, int(picture == pictures[-1]), *numbers])
    (root / "index.json").write_text(json.dumps(index, indent=1), encoding="utf-8")
