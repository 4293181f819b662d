"""Changing one input at a time, to see what a policy's answer depends on."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from flyproof.agents.plans import Stop
from flyproof.agents.rehearsal import ExpertStep
from flyproof.core.frames import Floats
from flyproof.runners.doctor.probe import AgentProbe, Answer, Finding
from flyproof.scenarios.episode import Episode

REPEATS = 4  # of each question, for a policy that does not repeat itself
BEYOND_NOISE = 2.0  # times the difference between answers to the same question
NEGLIGIBLE = 1e-4  # of an answer's size
SHIFT = 0.8  # m


def depends_on(probe: AgentProbe, what: str, episode: Episode, changes: Sequence[dict[str, Any]]) -> Finding:
    """Whether any of those changes to the episode's first observation changes the plan."""
    first = probe.moments(episode, 0.05)[0]

    def ask(times: int, **change: Any) -> list[Floats]:
        moment = first._replace(observation=replace(first.observation, **change))
        return [_outline(probe.ask(episode, [moment])[0]) for _ in range(times)]

    usual = ask(2)
    repeats = np.array_equal(usual[0], usual[1])
    usual += [] if repeats else ask(REPEATS - 2)
    noise = _mean_distance(itertools.combinations(usual, 2))
    least = BEYOND_NOISE * noise + NEGLIGIBLE * float(np.linalg.norm(usual[0]))
    for change in changes:
        if _mean_distance(itertools.product(usual, ask(1 if repeats else REPEATS, **change))) > least:
            return Finding("ok", what, f"its plan changes with the {what}")
    same = "the same plan" if repeats else "plans that differ no more than its own randomness makes them"
    return Finding("warn", what, f"it ignores the {what}: {len(changes) + 1} different ones gave {same}")


def position_gains(probe: AgentProbe, episode: Episode) -> Floats | None:
    """(2,): the change in its first forward number for each metre by which it is told that it is back, and on.

    A position in the start frame follows with a gain of 1. A velocity or a step has none, or pushes the other way.
    """
    first = probe.moments(episode, 0.05)[0]
    numbers = []
    for shift in (-SHIFT, 0.0, SHIFT):
        answer = probe.ask(episode, [first, _shifted(first, shift, 1 / probe.card.rate)])[-1]
        if isinstance(answer.plan, Stop):
            return None
        numbers.append(answer.numbers[0, 0])
    return np.diff(numbers) / SHIFT


def _shifted(moment: ExpertStep, metres: float, time: float) -> ExpertStep:
    odometry, offset = moment.observation.odometry, np.array([metres, 0.0, 0.0])
    moved = replace(odometry, position=odometry.position + offset, camera_position=odometry.camera_position + offset)
    return moment._replace(observation=replace(moment.observation, odometry=moved, time=time))


def _outline(answer: Answer) -> Floats:
    path = answer.path
    return np.append(path.at(np.linspace(0, path.end, 5)), answer.plan.tilt or 0.0)


def _mean_distance(pairs: Any) -> float:
    return float(np.mean([np.linalg.norm(one - other) for one, other in pairs]))
