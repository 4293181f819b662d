"""The reference, flown in discrete moves."""

import math

import numpy as np

from flyproof.agents.dreamfly.moves import CHUNK, MOVE_TIME, MOVES, STEPS, STOP
from flyproof.agents.language.intent import Intent
from flyproof.agents.plans import Move
from flyproof.agents.trajectory import Trajectory
from flyproof.core.frames import Floats, turned
from flyproof.scenarios.reference import CONTROL_DT, Progress, Reference
from flyproof.scenarios.vehicle import Vehicle
from flyproof.training.teaching.stages import Stage
from flyproof.training.teaching.teacher import lesson

AFTER_THE_END = -100  # the token of a step that no loss counts
LOOK_AHEAD = 9  # control periods
RUN_OUT = 18  # control periods, by which the reference has made most of any correction
URGENT = np.array([0.2, 0.2, 0.2, 0.17])  # m and rad of correction that come before getting on
COSTS = np.array([1.0, 1.0, 2.5, 1.2])  # of a square metre forward, left and up, and of a square radian


def next_moves(
    reference: Reference, state: Floats, time: float, progress: Progress, vehicle: Vehicle
) -> tuple[list[int], float]:
    """The chunk to fly from x, y, z, yaw and tilt, and where to turn the camera."""
    chunk, tilts, stage = list[int](), [], Stage(Intent("go_to"), reference)
    while len(chunk) < CHUNK and STOP not in chunk:
        taught = lesson(stage, state, time, progress, vehicle)
        ends_soon = taught.path.end < RUN_OUT * CONTROL_DT and math.isinf(taught.floor)  # the simulator ends a landing
        chunk.append(_move(taught.path, may_stop=ends_soon))
        tilts.append(float(taught.path.at(MOVE_TIME)[4]))
        step = STEPS[chunk[-1]]
        state, time, progress = (
            state + np.array([*turned(step, state[3]), step[3], 0.0]),
            time + MOVE_TIME,
            taught.progress,
        )
    return chunk + [AFTER_THE_END] * (CHUNK - len(chunk)), tilts[0]


def _move(path: Trajectory, may_stop: bool) -> int:
    """The move that does most of what the reference does next.

    One move cannot both get on and correct, and getting on would always win: an orbit would spiral outwards. So a
    correction, which is motion that dies away, goes first once it is nearly a move in size.
    """
    states = path.at(CONTROL_DT * np.arange(RUN_OUT + 1, dtype=float))
    steps = np.diff(states[:, :4], axis=0)
    level = (steps[:, 0] + 1j * steps[:, 1]) * np.exp(-1j * states[:-1, 3])
    steps[:, 0], steps[:, 1] = level.real, level.imag
    wanted, whole = steps[:LOOK_AHEAD].sum(0), steps.sum(0)
    costs = (wanted - STEPS) ** 2 @ COSTS
    if whole[0] < 1.6:  # a long move carries the vehicle well past its end
        costs[MOVES.index(Move.FORWARD_LONG)] = np.inf
    urgency = (whole - RUN_OUT * steps[-1]) * np.sign(wanted) / URGENT
    urgency[0] *= wanted[0] > 0  # there is no move backwards
    if urgency.max() > 1:
        costs[STEPS[:, urgency.argmax()] == 0] = np.inf
    return int(np.argmin(costs if may_stop else costs[:STOP]))
