"""Samples on disk: collected in parallel a shard at a time, and read a batch at a time."""

import io
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.storage import write_file
from flyproof.scenarios.scenario import load_scenario, make_pair
from flyproof.training.long_jobs import run_in_parallel
from flyproof.training.meanings import Saying, parse_sayings, sayings
from flyproof.training.samples import Samples, Sampling, scene_samples

UNSEEN_SEED = 1_000_000  # past the scenes of any corpus: on those, an encoder is surer than it will be in use


class Corpus:
    """Each shard is an array of samples, with the sayings of its episodes in a file beside it."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._shards = [np.load(path, mmap_mode="r") for path in paths]
        self._starts = np.cumsum([0, *map(len, self._shards)])
        # For each sample, its stage's first frame, and its flight's.
        self.first = np.arange(len(self)) - self.column("since_first")
        self.glimpse = np.arange(len(self)) - self.column("since_glimpse")
        texts, self.meaning_of = np.unique(self.column("meaning"), return_inverse=True)
        self.meanings: list[dict[str, str]] = [json.loads(text) for text in texts]

    def __len__(self) -> int:
        return int(self._starts[-1])

    def column(self, name: str) -> NDArray[Any]:
        return np.concatenate([shard[name] for shard in self._shards])

    def take(self, indices: NDArray[np.int64]) -> Samples:
        shards = np.searchsorted(self._starts, indices, side="right") - 1
        rows = indices - self._starts[shards]
        return np.concatenate([self._shards[shard][row : row + 1] for shard, row in zip(shards, rows, strict=True)])

    def instructions(self) -> list[list[Saying]]:
        """The stages of each episode."""
        texts = (path.with_suffix(".jsonl").read_text(encoding="utf-8") for path in self._paths)
        return [parse_sayings(line) for text in texts for line in text.splitlines()]


def collect_corpus(
    folder: Path,
    scenarios: Mapping[str, int],
    shards: int,
    sampling: Sampling,
    workers: int | None,
    log: Callable[[str], None],
) -> Corpus:
    """Make the shards that `folder` still lacks. `scenarios` gives the scenes of each in one shard."""
    paths = [folder / f"train-{index:04}.npy" for index in range(shards)]
    turns = list(Counter(scenarios).elements())
    jobs = {
        path.name: partial(_write_shard, path, turns, index * len(turns), sampling)
        for index, path in enumerate(paths)
        if not path.exists()
    }
    run_in_parallel(jobs, workers, lambda name: log(f"collected {name}"))
    return Corpus(paths)


def _write_shard(path: Path, scenarios: Sequence[str], first_seed: int, sampling: Sampling) -> None:
    loaded = {name: load_scenario(name) for name in set(scenarios)}
    rows, lines = [], []
    for seed, name in enumerate(scenarios, first_seed):
        pair = make_pair(loaded[name], seed, "train")
        rows += scene_samples(pair, sampling, np.random.default_rng(seed))
        lines += [json.dumps(sayings(episode)) for episode in pair]
    content = io.BytesIO()
    np.save(content, np.array(rows, dtype=sampling.row))
    write_file(path.with_suffix(".jsonl"), "\n".join(lines).encode())
    write_file(path, content.getvalue())
