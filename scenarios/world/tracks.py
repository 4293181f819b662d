"""Timetables for things that move: rows of time, x, y and unwrapped yaw."""

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats

TURN_DISTANCE = 0.4  # the heading swings round over this far either side of a corner


def standing_track(position: ArrayLike, yaw: float) -> Floats:
    """Stay in one place."""
    return np.array([[0.0, *np.asarray(position, dtype=float)[:2], yaw]])


def walk_track(points: ArrayLike, speed: float) -> Floats:
    """Follow a polyline at a steady speed, facing along it."""
    line = np.asarray(points, dtype=float)[:, :2]
    line = line[np.r_[True, np.diff(line, axis=0).any(axis=1)]]
    if len(line) < 2 or speed <= 0:
        raise InputError("A track needs two different points and a speed above zero.")
    steps = np.diff(line, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    corners = np.r_[0.0, np.cumsum(lengths)]
    lead = np.minimum(TURN_DISTANCE, lengths / 3)
    straights = np.column_stack([corners[:-1] + lead, corners[1:] - lead]).ravel()
    headings = np.repeat(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])), 2)
    along = np.union1d(corners, straights)
    x, y = (np.interp(along, corners, column) for column in line.T)
    return np.column_stack([along / speed, x, y, np.interp(along, straights, headings)])
