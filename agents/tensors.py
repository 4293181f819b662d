"""What frameworks return, as plain arrays and plain notes. No framework is imported."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

PADDED_WIDTH = 16  # columns from which a row may be padding; pi0, SmolVLA and GR00T pad to 32, and no drone has 16 axes
MAX_PADDING = 0.1  # a network only learns that its padding is zero, so it answers with a little noise there
NOISE_RATIO = 4.0  # times the noise in the last columns, above which an earlier one holds a real output


def as_array(value: Any, dimensions: int) -> Any:
    """A tensor of any float type, device or gradient as an array, less the leading batch axes of length one.

    What is no array of numbers is given back as it is, for `plan_fault` to name.
    """
    try:
        array = _numbers(value)
    except Exception:  # converting a value runs its own code
        return value
    while array.ndim > dimensions and len(array) == 1:
        array = array[0, ...]
    return array


def as_number(value: Any) -> Any:
    """A tensor of one element as a float, and anything else as it is."""
    array = as_array(value, 0) if hasattr(value, "shape") else None
    return float(array) if isinstance(array, np.ndarray) and array.ndim == 0 and array.dtype.kind in "biuf" else value


def is_padded(rows: Any, columns: int) -> bool:
    """Whether all but the first `columns` of those (N, width) rows are padding, and not outputs that would be lost."""
    if rows.shape[1] < max(PADDED_WIDTH, columns + 1) or not len(rows):
        return False
    spare = np.abs(rows[:, columns:])
    noise = spare[:, spare.shape[1] // 2 :].max()
    return bool(spare.max() <= min(MAX_PADDING, NOISE_RATIO * noise + 1e-6))


def _numbers(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return np.array([_numbers(each) for each in value])
    if hasattr(value, "detach"):  # torch, whose bfloat16 numpy cannot read
        value = value.detach().cpu().double()
    array = np.asarray(value)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind in "SUOc":
        raise TypeError("not real numbers")
    return array.astype(np.float32)  # the bfloat16 and float8 of JAX and TensorFlow


def plain_notes(notes: Mapping[str, object]) -> dict[str, float | str | bool]:
    """Each as something that JSON can hold."""
    return {str(key): _plain(note) for key, note in notes.items()}


def _plain(note: object) -> float | str | bool:
    if isinstance(note, bool | np.bool_):
        return bool(note)
    note = as_number(note)
    return float(note) if isinstance(note, Real) and math.isfinite(note) else str(note)
