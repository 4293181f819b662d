"""Drawing one thing at a time, in plain Python types."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def choose(rng: np.random.Generator, options: Sequence[T]) -> T:
    """Any one, all alike."""
    return options[int(rng.random() * len(options))]
