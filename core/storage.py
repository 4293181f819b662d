"""Versioned JSON documents, and writes that are whole or absent whatever stops the program."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from flyproof.core.errors import InputError

FORMAT = 1
"""Of run folders and baselines. Raise it when an older release would misread them; adding a field does not."""

UNFINISHED = ".unfinished"
"""The suffix of a file or folder that is still being written."""

SHARED = 500_000  # bytes from which a file is worth sharing between folders


class Stored(BaseModel):
    """Part of a document. Unknown keys are ignored, since a later release may add some."""

    model_config = ConfigDict(frozen=True)


class Document(Stored):
    """A whole JSON file."""

    format: int = FORMAT

    def encode(self) -> bytes:
        """The file's content."""
        return self.model_dump_json(indent=1).encode() + b"\n"

    @classmethod
    def read(cls, path: Path) -> Self:
        """Any fault, a newer format included, is an `InputError` that names the file."""
        try:
            content = json.loads(path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from error
        except RecursionError as error:
            raise InputError(f"{path} is not valid JSON: it is nested too deeply.") from error
        if not isinstance(content, dict) or not isinstance(content.get("format"), int):
            raise InputError(f"{path} was not written by Flyproof: it has no format version.")
        if content["format"] > FORMAT:
            raise InputError(
                f"{path} has format {content['format']}, and this Flyproof reads up to {FORMAT}: upgrade Flyproof."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise InputError(f"{path} is not a valid {cls.__name__}: {where}: {fault['msg']}.") from error


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn whatever a parser makes of a damaged file into an `InputError` of one line that names the file."""
    try:
        yield path
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except Exception as error:  # zip, NumPy, CSV, YAML and image readers each raise kinds of their own
        fault = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
        raise InputError(f"{fault}." if str(path) in fault else f"{path} is damaged: {fault}.") from error


def write_file(path: Path, content: bytes) -> None:
    """Make or replace a file in one step."""
    draft = path.with_name(path.name + UNFINISHED)
    try:
        _write_through(draft, content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_folder(path: Path, files: Mapping[str, bytes]) -> None:
    """Make a folder in one step, in place of any that was there. A large file that a sibling has too is linked."""
    draft = path.with_name(path.name + UNFINISHED)
    try:
        draft.mkdir(parents=True)
        for name, content in files.items():
            if not (len(content) >= SHARED and _link_to_twin(draft / name, content)):
                _write_through(draft / name, content)
        if path.exists():
            shutil.rmtree(path)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _link_to_twin(path: Path, content: bytes) -> bool:
    """Every episode in a site holds the same meshes. With a hard link each folder is whole, at no cost."""
    with suppress(OSError, StopIteration):  # some disks have no links
        twin = next(path.parent.parent.glob(f"*/{path.name}"))
        if twin.read_bytes() == content:
            path.hardlink_to(twin)
    return path.exists()


def _write_through(path: Path, content: bytes) -> None:
    # Without the sync, a power cut can leave the new name on an empty file, and a network disk reports "full" too late.
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
