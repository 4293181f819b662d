"""A server's reply as a plan."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from flyproof.agents.plans import Decline, Steps, Stop, Velocities
from flyproof.agents.remote.wiring import RADIANS, ActionWiring
from flyproof.agents.tensors import PADDED_WIDTH, as_array, is_padded
from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import Odometry


class ShapeError(ValueError):
    """The reply is not laid out as the wiring says. The message goes on from "the server returned"."""


class ColumnsError(ShapeError):
    """It holds actions, but not of the wiring's columns."""


def read_reply(reply: Any, wiring: ActionWiring, odometry: Odometry) -> tuple[Velocities | Steps | Stop, bool]:
    """The plan, and whether the server says that it is the last."""
    reason = _find(reply, wiring.decline_key) if wiring.decline_key else None
    if isinstance(reason, str):
        if reason:
            return Decline(reason), True
    elif _is_raised(reply, wiring.decline_key, wiring):
        return Decline(), True
    last = _is_raised(reply, wiring.stop_key, wiring)
    if last and all(_is_empty(_find(reply, key)) for key in wiring.key):
        return Stop(), True
    rows = _table(reply, wiring)[: wiring.chunk] * wiring.scale + wiring.offset
    if "decline" in wiring.columns and rows[0, wiring.columns.index("decline")] > wiring.stop_above:
        return Decline(), True
    if "stop" in wiring.columns and (stops := rows[:, wiring.columns.index("stop")] > wiring.stop_above).any():
        if stops[0]:
            return Stop(), True
        rows = rows[: stops.argmax()]  # a stop further on is a forecast: the server is asked again before then
    columns = dict(zip(wiring.columns, rows.T, strict=True))
    zero = np.zeros(len(rows))
    lengths = np.column_stack([columns.get(name, zero) for name in ("x", "y", "z")]) @ wiring.to_metres
    motion = np.column_stack([lengths, columns.get("yaw", zero) * wiring.to_yaw])
    tilt = None if wiring.tilt_deg is None else math.radians(wiring.tilt_deg)
    if "tilt" in columns:
        tilt = float(columns["tilt"][0]) * RADIANS[wiring.angle]
    kind = Velocities if wiring.kind == "velocity" else Steps
    return kind(_in_heading_frame(motion, wiring, odometry), wiring.period, tilt=tilt), last


def steps_through(poses: Floats, origin: Floats) -> Floats:
    """The steps from `origin` through each pose, all (x, y, z, yaw) in one frame. Each turn is the short way round."""
    poses = np.vstack([origin, poses])
    poses[:, 3] = np.unwrap(poses[:, 3])
    return _relative(np.diff(poses, axis=0), poses[:-1, 3])


def _in_heading_frame(motion: Floats, wiring: ActionWiring, odometry: Odometry) -> Floats:
    if wiring.kind == "pose":
        origin = np.zeros(4) if wiring.frame == "heading" else np.array([*odometry.position, odometry.yaw])
        if "yaw" not in wiring.columns:
            motion[:, 3] = origin[3]
        return steps_through(motion, origin)
    if wiring.frame != "start":
        return motion
    # The headings at which `anchor` lays each row out: a step's before its turn, a velocity's half way through it.
    turns = motion[:, 3] * (wiring.period if wiring.kind == "velocity" else 1.0)
    return _relative(motion, odometry.yaw + np.cumsum(turns) - turns * (0.5 if wiring.kind == "velocity" else 1.0))


def _relative(rows: Floats, headings: Floats) -> Floats:
    return np.array([[*turned(row, -heading), row[3]] for row, heading in zip(rows, headings, strict=True)])


def _find(reply: Any, key: str) -> Any:
    for name in key.split("::"):
        reply = reply.get(name) if isinstance(reply, Mapping) else None
    return reply


def _is_empty(value: Any) -> bool:
    return value is None or (value.size == 0 if isinstance(value, np.ndarray) else value == [])


def _is_raised(reply: Any, key: str | None, wiring: ActionWiring) -> bool:
    flag = _find(reply, key) if key else None
    if flag is None:
        return False
    values = _numbers(flag, str(key))
    if values.size != 1:
        raise ShapeError(f"{key!r} with the wrong shape: {values.shape}, not one flag")
    return values.item() > wiring.stop_above


def _table(reply: Any, wiring: ActionWiring) -> Floats:
    """(rows, columns), from the arrays of all the keys side by side."""
    arrays = []
    for key in wiring.key:
        if (value := _find(reply, key)) is None:
            has = f"the keys {reprlib.repr(list(reply))}" if isinstance(reply, Mapping) else reprlib.repr(reply)
            raise ShapeError(f"no {key!r}, but {has}; see action.key")
        arrays.append(_numbers(value, key))
    tables, named = [np.atleast_2d(as_array(array, 2)) for array in arrays], len(wiring.columns)
    if all(table.ndim == 2 and 0 < len(table) == len(tables[0]) for table in tables):
        table = np.hstack(tables)
        # Columns that were named are taken on trust. The default ones are taken only if the rest hold nothing.
        trusted = "columns" in wiring.model_fields_set and table.shape[1] >= PADDED_WIDTH
        table = table[:, :named] if trusted or is_padded(table[: wiring.chunk], named) else table
    else:
        table = np.zeros((0, 0))
    if table.shape[1] != named:
        raise (ColumnsError if all(array.size for array in arrays) else ShapeError)(
            f"actions of the wrong shape: {' and '.join(str(array.shape) for array in arrays)}, not "
            f"(N, {named}) for the columns {', '.join(wiring.columns)}; name its columns in an agent file's "
            "action.columns"
        )
    if not np.isfinite(table[: wiring.chunk, np.array(wiring.columns) != "skip"]).all():
        raise ShapeError("actions that hold NaN or infinity")
    return table


def _numbers(value: Any, key: str) -> Floats:
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise ShapeError(f"{key!r} in the wrong shape: {reprlib.repr(value)} is no array of numbers") from error
