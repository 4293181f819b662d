"""A task's geometry seen from above, as lines that any map can draw."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Floats

Role = Literal["target", "limit", "arrow", "forbidden"]


@dataclass(frozen=True, eq=False)
class Outline:
    """A polyline; a closed one repeats its first point. An arrow has its head at the last point."""

    points: Floats  # (N, 2)
    role: Role
    stage: int | None = None  # None for a look-alike or a rule
    look_alike: bool = False
    label: str = ""


def line(points: ArrayLike, role: Role) -> Outline:
    """Through points given as x + iy."""
    xy = np.asarray(points, dtype=complex)
    return Outline(np.column_stack([xy.real, xy.imag]), role)


def arc(center: complex, radius: float, role: Role, start: float = 0.0, sweep: float = 2 * np.pi) -> Outline:
    """A circle, or `sweep` radians of one, counterclockwise from the bearing `start`."""
    return line(center + radius * np.exp(1j * np.linspace(start, start + sweep, 49)), role)


def spot(center: complex) -> Outline:
    """Marks a point that the task refers to."""
    return arc(center, 0.1, "target")
