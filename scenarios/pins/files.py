"""A pin: one saved episode as a zip archive of JSON and a scene, with no pickles and no code."""

import io
import json
import zipfile
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from flyproof.core.errors import InputError
from flyproof.core.settings import read_limited
from flyproof.core.storage import Stored, reading
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.pins.saved import SavedEpisode
from flyproof.scenarios.suite import suite_names
from flyproof.scenarios.world.storage import MAX_MESH_BYTES, MAX_UNPACKED

PIN_FORMAT = 1
"""Raise it when an older release would misread a pin; adding a field does not."""

SUFFIX = ".pin"
MAX_JSON_BYTES = 10_000_000  # of each member
MAX_PIN_BYTES = MAX_MESH_BYTES + MAX_UNPACKED
_HEADER, _FIELDS, _TASK, _SCENE = "pin.json", "episode.json", "task.json", "scene.npz"


class PinHeader(Stored):
    """pin.json: why the episode was kept. Nothing in it changes the flight."""

    format: int = PIN_FORMAT
    note: str = ""
    agent: str = ""  # that flew it when it was pinned; with how that went
    cause: str | None = None
    reason: str | None = None


class Pin(NamedTuple):
    """The contents of a pin's file."""

    path: Path
    header: PinHeader
    saved: SavedEpisode

    def load(self) -> Episode:
        """Any fault is an `InputError` that names the file."""
        with reading(self.path):
            try:
                return self.saved.load()
            except ValidationError as error:
                fault = error.errors()[0]
                raise ValueError(f"{error.title} {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error


def encode_pin(header: PinHeader, saved: SavedEpisode) -> bytes:
    """The file's content, which holds no date and no path."""
    members = {_HEADER: header.model_dump_json(indent=1).encode(), _FIELDS: saved.fields, _TASK: saved.task}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in (members | {_SCENE: saved.scene}).items():
            entry = zipfile.ZipInfo(name)  # always dated 1980
            entry.create_system, entry.external_attr = 3, 0o644 << 16  # Unix, on Windows too
            archive.writestr(entry, member, zipfile.ZIP_STORED if name == _SCENE else zipfile.ZIP_DEFLATED)
    return content.getvalue()


def read_pin(path: Path) -> Pin:
    """Its checksums are tested here, and its episode by `Pin.load`. Any fault is an `InputError` that names it."""
    content = io.BytesIO(read_limited(path, MAX_PIN_BYTES))
    if not zipfile.is_zipfile(content):
        raise InputError(f"{path} is not a pin, or is cut short: it is no whole zip archive.")
    with reading(path), zipfile.ZipFile(content) as archive:

        def member(name: str, limit: int = MAX_JSON_BYTES) -> bytes:
            if name not in archive.namelist():
                raise ValueError(f"{path} is not a pin, or is cut short: it has no {name}")
            if archive.getinfo(name).file_size > limit:
                raise ValueError(f"{path}: its {name} unpacks to more than the limit of {limit / 1e6:g} MB")
            with archive.open(name) as file:
                return file.read(limit)  # `archive.read` would unpack more than a member says that it holds

        header = json.loads(member(_HEADER))
        if not isinstance(header, dict) or not isinstance(version := header.get("format"), int):
            raise ValueError("it has no format version")
        if version > PIN_FORMAT:
            raise ValueError(
                f"{path} has format {version}, and this Flyproof reads up to {PIN_FORMAT}: upgrade Flyproof"
            )
        saved = SavedEpisode(member(_FIELDS), member(_TASK), member(_SCENE, MAX_PIN_BYTES))
        return Pin(path, PinHeader.model_validate(header), saved)


def holds_pins(suite: str) -> bool:
    """Whether `--suite` names a folder or a pin. A shipped suite's name means that suite, as ever."""
    return suite not in suite_names() and (Path(suite).is_dir() or Path(suite).suffix.lower() == SUFFIX)


def find_pins(path: Path) -> list[Path]:
    """The pin itself, or those in a folder at any depth, by name. Hidden files and folders are passed over."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.suffix.lower() == SUFFIX and not file.is_dir())
    shown = (file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts))
    return sorted(shown, key=lambda file: (file.name, file.as_posix()))
