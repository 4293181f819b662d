"""Whether what an agent returned is a plan that may be flown."""

from collections.abc import Mapping

import numpy as np

from flyproof.agents.agent import AgentCard
from flyproof.agents.plans import Decline, Move, Moves, Plan, Poses, Stop
from flyproof.agents.trajectory import YAW, anchor, steps_of
from flyproof.envs.observation import Odometry

MAX_ROWS = 1000
MAX_DURATION = 600.0  # s; a longer plan has its times in another unit, and an executor would sample all of it


class WiringError(Exception):
    """An answer is not laid out as a plan. That is no skill of the policy's, so it stops a run and is never scored."""


def wiring_fault(plan: object) -> str | None:
    """What is wrong with the answer's type or shape, with the remedy, or None. No answer, or no rows, is no wiring."""
    if plan is None:
        return None
    if not isinstance(plan, Plan):
        return f"returned {type(plan).__name__}, not Velocities, Steps, Moves, Poses or Stop; wrap it in one of those"
    wanted = {"values": (4,), "times": (), "positions": (3,), "rotations": (3, 3)}
    for name, row in wanted.items():
        array = getattr(plan, name, None)
        if isinstance(array, np.ndarray) and array.size and (array.ndim == 0 or array.shape[1:] != row):
            remedy = "pick out the columns forward, left, up and yaw" if name == "values" else "give one for each pose"
            return f"{name} has shape {array.shape}, not ({', '.join(['N', *map(str, row)])}); {remedy}"
    return None


def plan_fault(plan: object, card: AgentCard, capture: Odometry) -> str | None:
    """What is wrong with the plan, as a phrase, or None."""
    if fault := wiring_fault(plan):
        return fault
    if not isinstance(plan, Plan):
        return "returned None, not Velocities, Steps, Moves, Poses or Stop"
    try:
        return _content_fault(plan, card, capture)
    except Exception as error:  # converting a value runs its own code
        return f"{type(plan).__name__} must hold arrays of numbers ({error})"


def _content_fault(plan: Plan, card: AgentCard, capture: Odometry) -> str | None:
    if not isinstance(plan.notes, Mapping):
        return f"notes is {type(plan.notes).__name__}, not a mapping"
    if plan.tilt is not None and not np.isfinite(plan.tilt):
        return "the tilt is not finite"
    if isinstance(plan, Decline) and not isinstance(plan.reason, str):
        return f"the reason is {type(plan.reason).__name__}, not text"
    if isinstance(plan, Stop):
        return None
    if isinstance(plan, Moves) and not all(isinstance(move, Move) for move in plan.moves):
        return "Moves must hold members of Move"
    if isinstance(plan, Poses):
        arrays = {"times": (plan.times, ()), "positions": (plan.positions, (3,)), "rotations": (plan.rotations, (3, 3))}
        rows = len(plan.times)
    else:
        if not 0 < plan.period < np.inf:
            return f"the period is {plan.period}, not a positive number of seconds"
        if not isinstance(plan, Moves) and np.iscomplexobj(plan.values):
            return "values must hold real numbers"
        steps = steps_of(plan)
        arrays, rows = {"values": (steps, (4,))}, len(steps)
    if not 1 <= rows <= MAX_ROWS:
        return f"the plan has {rows} rows, not 1 to {MAX_ROWS}"
    for name, (array, row_shape) in arrays.items():
        if np.shape(array) != (rows, *row_shape):
            return f"{name} has shape {np.shape(array)}, not ({', '.join(['N', *map(str, row_shape)])})"
        if not np.isfinite(array).all():
            return f"{name} holds NaN or infinity"
    if isinstance(plan, Poses):
        if plan.times[0] < 0 or plan.times[-1] <= 0 or (np.diff(plan.times) <= 0).any():
            return "times must increase, from 0 or later"
        rotations = np.asarray(plan.rotations)
        if np.abs(rotations @ rotations.swapaxes(1, 2) - np.eye(3)).max() > 0.02 or np.linalg.det(rotations).min() < 0:
            return "rotations holds a matrix that is not a rotation"

    path = anchor(plan, capture)
    if path.end > MAX_DURATION:
        return f"the plan lasts {path.end:g} s, over the limit of {MAX_DURATION:g} s; its times must be in seconds"
    rates = np.diff(path.states, axis=0) / np.diff(path.times)[:, None]
    speed, yaw_rate = np.linalg.norm(rates[:, :3], axis=1).max(), np.abs(rates[:, YAW]).max()
    if speed > card.max_speed * (1 + 1e-6):
        return f"asked for {speed:.1f} m/s, above its declared {card.max_speed:g} m/s"
    if yaw_rate > card.max_yaw_rate * (1 + 1e-6):
        return f"asked for {yaw_rate:.1f} rad/s, above its declared {card.max_yaw_rate:g} rad/s"
    return None
