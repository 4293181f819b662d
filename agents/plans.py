"""What an agent may answer. Metres, seconds and radians throughout.

Any array may be given as a framework returns it: a tensor of any float type, with a leading batch axis of one. Rows of
four may also be padded with zeros to 32 columns.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from flyproof.agents.tensors import as_array, as_number, is_padded
from flyproof.core.frames import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class _Plan:
    tilt: float | None = None  # turn the camera to this angle above the horizon; None leaves it
    notes: Mapping[str, float | str | bool] = field(default_factory=dict)  # copied into plans.jsonl

    def __post_init__(self) -> None:
        given = vars(self)
        for name in given.keys() & {"tilt", "period"}:
            given[name] = as_number(given[name])
        for name, dimensions in (("values", 2), ("times", 1), ("positions", 2), ("rotations", 3)):
            if name in given:
                given[name] = as_array(given[name], dimensions)
        if isinstance(rows := given.get("values"), np.ndarray) and rows.dtype.kind in "biuf":
            rows = rows[None] if rows.ndim == 1 and len(rows) else rows
            given["values"] = rows[:, :4] if rows.ndim == 2 and is_padded(rows, 4) else rows


@dataclass(frozen=True, eq=False)
class Velocities(_Plan):
    """Rows of (forward, left, up, counter-clockwise yaw rate) in the heading frame, each held for `period`."""

    values: Floats  # (N, 4)
    period: float = 0.1


@dataclass(frozen=True, eq=False)
class Steps(_Plan):
    """Rows of (dx, dy, dz, dyaw), each in the heading frame where the one before ended and taking `period`."""

    values: Floats  # (N, 4)
    period: float = 1.0


class Move(Enum):
    """A discrete move, as the step (dx, dy, dz, dyaw) that it stands for."""

    FORWARD_SHORT = (0.25, 0.0, 0.0, 0.0)
    FORWARD = (0.5, 0.0, 0.0, 0.0)
    FORWARD_LONG = (1.0, 0.0, 0.0, 0.0)
    LEFT = (0.0, 0.25, 0.0, 0.0)
    RIGHT = (0.0, -0.25, 0.0, 0.0)
    UP = (0.0, 0.0, 0.25, 0.0)
    DOWN = (0.0, 0.0, -0.25, 0.0)
    TURN_LEFT = (0.0, 0.0, 0.0, 0.2617993877991494)  # 15 degrees
    TURN_RIGHT = (0.0, 0.0, 0.0, -0.2617993877991494)


@dataclass(frozen=True, eq=False)
class Moves(_Plan):
    """Discrete moves, each taking `period`."""

    moves: tuple[Move, ...]
    period: float = 1.0


@dataclass(frozen=True, eq=False)
class Poses(_Plan):
    """Future camera poses in the camera's frame at capture: x right, y down, z forward.

    The rotations set both the heading and the camera's tilt.
    """

    times: Floats  # (N,) s after capture, increasing, from 0 or later
    positions: Floats  # (N, 3)
    rotations: Floats  # (N, 3, 3)


@dataclass(frozen=True, eq=False)
class Stop(_Plan):
    """The task is done. The vehicle brakes in physics, and the flight ends once it is at rest.

    If the instruction is yet to change, the vehicle holds still until it does, and the policy is then asked again.
    """


@dataclass(frozen=True, eq=False)
class Decline(Stop):
    """The instruction cannot or should not be done. The vehicle brakes as after `Stop`, and the flight ends."""

    reason: str = ""  # for people to read; it is recorded, and not judged


Plan = Velocities | Steps | Moves | Poses | Stop
