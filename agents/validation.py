"""Whether what an agent returned is a plan that may be flown."""

from collections.abc import Mapping

import numpy as np

from flyproof.agents.agent import AgentCard
from flyproof.agents.plans import Move, Moves, Plan, Poses, Stop
from flyproof.agents.trajectory import YAW, anchor, steps_of
from flyproof.envs.observation import Odometry

MAX_ROWS = 1000


def plan_fault(plan: object, card: AgentCard, capture: Odometry) -> str | None:
    """What is wrong with the plan, as a phrase, or None."""
    if not isinstance(plan, Plan):
        return f"returned {type(plan).__name__}, not Velocities, Steps, Moves, Poses or Stop"
    try:
        return _content_fault(plan, card, capture)
    except Exception as error:  # converting a value runs its own code: a tensor with a gradient raises RuntimeError
        return f"{type(plan).__name__} must hold arrays of numbers ({error})"


def _content_fault(plan: Plan, card: AgentCard, capture: Odometry) -> str | None:
    if not isinstance(plan.notes, Mapping):
        return f"notes is {type(plan.notes).__name__}, not a mapping"
    if plan.tilt is not None and not np.isfinite(plan.tilt):
        return "the tilt is not finite"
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
    rates = np.diff(path.states, axis=0) / np.diff(path.times)[:, None]
    speed, yaw_rate = np.linalg.norm(rates[:, :3], axis=1).max(), np.abs(rates[:, YAW]).max()
    if speed > card.max_speed * (1 + 1e-6):
        return f"asked for {speed:.1f} m/s, above its declared {card.max_speed:g} m/s"
    if yaw_rate > card.max_yaw_rate * (1 + 1e-6):
        return f"asked for {yaw_rate:.1f} rad/s, above its declared {card.max_yaw_rate:g} rad/s"
    return None
