"""Samples on disk: collected in parallel a shard at a time, and read a batch at a time."""

import io
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.storage import write_file
from flyproof.training.long_jobs import run_in_parallel

Samples = NDArray[Any]  # of a structured type
Indices = NDArray[np.int64]
Log = Callable[[str], None]


class Shards:
    """Several files of samples, read as one."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._shards = [np.asarray(np.load(path, mmap_mode="r")) for path in paths]
        self._starts = np.cumsum([0, *map(len, self._shards)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def column(self, name: str) -> NDArray[Any]:
        return np.concatenate([shard[name] for shard in self._shards])

    def take(self, indices: Indices) -> Samples:
        shards = np.searchsorted(self._starts, indices, side="right") - 1
        rows = (indices - self._starts[shards]).tolist()
        # As bytes: numpy copies records field by field, slowly.
        records = b"".join(self._shards[shard][row].tobytes() for shard, row in zip(shards.tolist(), rows, strict=True))
        return np.frombuffer(records, self._shards[0].dtype)


class Draws:
    """Draws samples in proportion to their weights."""

    def __init__(self, weights: NDArray[Any]) -> None:
        self._cumulative = np.cumsum(weights, dtype=float) / weights.sum(dtype=float)

    def __call__(self, rng: np.random.Generator, count: int) -> Indices:
        return np.searchsorted(self._cumulative[:-1], rng.random(count), side="right")


def write_shard(path: Path, rows: Iterable[tuple[Any, ...]], row: np.dtype[Any]) -> None:
    content = io.BytesIO()
    np.save(content, np.array(list(rows), dtype=row))
    write_file(path, content.getvalue())


def collect_shards(
    folder: Path, name: str, count: int, write: Callable[[Path, int], None], workers: int | None, log: Log
) -> list[Path]:
    """Call `write(path, number)` for each shard that `folder` still lacks."""
    paths = [folder / f"{name}-{number:04}.npy" for number in range(count)]
    jobs = {path.name: partial(write, path, number) for number, path in enumerate(paths) if not path.exists()}
    run_in_parallel(jobs, workers, lambda name: log(f"collected {name}"))
    return paths
