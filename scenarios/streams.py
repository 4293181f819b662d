"""The random numbers of one episode."""

import zlib
from collections.abc import Callable
from enum import IntEnum
from typing import get_args

import numpy as np

from flyproof.scenarios.episode import Split


class Stream(IntEnum):
    """Each has its own random numbers, so that more clutter, say, leaves the task as it was."""

    HALL = 0
    LAYOUT = 1
    WORDS = 2
    TRAFFIC = 3
    CLUTTER = 4


Streams = Callable[[Stream], np.random.Generator]
"""Gives a stream afresh, from its beginning."""


def streams_of(scenario: str, split: Split, seed: int, words_seed: int | None = None) -> Streams:
    def stream(which: Stream) -> np.random.Generator:
        key = (zlib.crc32(scenario.encode()), get_args(Split).index(split), int(which))
        entropy = words_seed if which is Stream.WORDS and words_seed is not None else seed
        return np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=key))

    return stream
