"""The folders that commands write into: each has one writer at a time, and holds nobody else's files."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from flyproof.core.errors import InputError
from flyproof.core.storage import UNFINISHED

RUNS = Path("results/runs")
_LOCK = ".lock"


def new_folder(label: str) -> Path:
    """An empty one under `RUNS`. Making it is the claim, so two commands in one second get one each."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{label}"
    path, numbers = RUNS / stem, itertools.count(2)
    with _making(RUNS):
        RUNS.mkdir(parents=True, exist_ok=True)
        while True:
            try:
                path.mkdir()
            except FileExistsError:
                path = RUNS / f"{stem}-{next(numbers)}"
            else:
                return path


@contextmanager
def hold_folder(path: Path, marker: str) -> Iterator[None]:
    """Make and lock a folder that is new, is empty or has the file `marker`. The system frees it however we die."""
    with _making(path):
        path.mkdir(parents=True, exist_ok=True)
    names = {entry.name for entry in path.iterdir()}
    if marker not in names and names - {_LOCK, marker + UNFINISHED}:
        raise InputError(f"{path} holds other files and no {marker}: give --out an empty or new folder.")
    lock = filelock.FileLock(path / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise InputError(f"Another run is using {path}: wait for it, or give another --out.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _making(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}. Give another --out.") from error
