"""A plan's notes as they are stored and sent."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from flyproof.agents.tensors import as_number


def plain_notes(notes: Mapping[str, object]) -> dict[str, float | str | bool]:
    """Each as something that JSON can hold."""
    return {str(key): _plain(note) for key, note in notes.items()}


def _plain(note: object) -> float | str | bool:
    if isinstance(note, bool | np.bool_):
        return bool(note)
    note = as_number(note)
    return float(note) if isinstance(note, Real) and math.isfinite(note) else str(note)
