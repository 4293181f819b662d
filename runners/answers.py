"""A policy's answers over one flight, in just enough numbers to tell whether it would give them again."""

import io
from pathlib import Path

import numpy as np

from flyproof.agents.plans import Decline, Moves, Plan, Poses, Steps, Stop, Velocities
from flyproof.agents.trajectory import anchor
from flyproof.core.frames import Floats
from flyproof.envs.observation import Odometry

ANSWERS = "answers.npy"  # in an episode's folder, with a row for each call
WIDTH = 12  # the kind of plan, its duration, and its path's mean and last states
TOLERANCE = 1e-4  # m, rad and s; another CPU changes the last bits
FAILURE = np.zeros(WIDTH)  # an exception or an invalid plan. A missed deadline depends on the machine, and has no row.

_KINDS = (Stop, Velocities, Steps, Moves, Poses, Decline)  # a Decline is a Stop too, so the last that fits counts


def outline(plan: Plan, capture: Odometry) -> Floats:
    """(WIDTH,), for a valid plan."""
    row = np.zeros(WIDTH)
    row[0] = max(number for number, kind in enumerate(_KINDS, start=1) if isinstance(plan, kind))
    if not isinstance(plan, Stop):
        path = anchor(plan, capture)
        row[1:] = [path.end, *path.states.mean(axis=0), *path.states[-1]]
    return row


def valid_answers(answers: Floats) -> Floats:
    return answers[answers[:, 0] > 0]


def first_difference(these: Floats, those: Floats) -> int | None:
    """The first call, from 0, that two flights answered differently or that only one of them made."""
    shared = min(len(these), len(those))
    differs = ~np.isclose(these[:shared], those[:shared], rtol=1e-6, atol=TOLERANCE).all(axis=1)
    if differs.any():
        return int(differs.argmax())
    return None if len(these) == len(those) else shared


def encode_answers(answers: Floats) -> bytes:
    content = io.BytesIO()
    np.save(content, answers.astype(np.float32), allow_pickle=False)
    return content.getvalue()


def read_answers(episode_folder: Path) -> Floats | None:
    """None if the file is absent or damaged."""
    try:
        answers = np.load(episode_folder / ANSWERS, allow_pickle=False)
        return answers.astype(float) if answers.shape[1:] == (WIDTH,) else None
    except Exception:  # numpy's parser raises errors of many kinds
        return None
