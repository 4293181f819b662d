"""Which of the landmarks that a policy remembers are the ones that the words mean."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from flyproof.agents.vision.percept import PRINTED, fits
from flyproof.agents.vocabulary import KINDS, PRINT
from flyproof.core.frames import Floats
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.legs.ground import DockLeg
from flyproof.scenarios.legs.planned import FlyToLeg
from flyproof.scenarios.legs.sweep import SweepLeg
from flyproof.scenarios.legs.traverse import TraverseLeg
from flyproof.scenarios.reference import Leg, Progress
from flyproof.training.teaching.stages import Stage

UNKNOWN, NONE_OF_THEM = -100, 0  # no loss counts the first; any other pointer is 1 + the landmark's row
WITHIN = {"loading_door": 2.5, "worker": 1.5}  # m from its true place at which a landmark is that thing; else 0.8


class Places(NamedTuple):
    """Where things really are."""

    episode: Episode
    tops: Floats  # of the scene's objects, now
    seeming: Callable[[ArrayLike], complex]  # where odometry puts a point of the world


def pointers_of(stage: Stage, progress: Progress, shown: np.ndarray, places: Places, slack: float) -> tuple[int, int]:
    """To the target, and to its anchor or aisle, or else to the left and right of a pair.

    Until a target in a named aisle has been seen, the aisle's sign stands for it.
    """
    intent, classes, legs = stage.intent, shown["classes"], stage.reference.legs
    shares = fits(classes, intent.target)

    def nearest(point: ArrayLike, among: np.ndarray, within: float) -> list[int]:
        away = np.abs(shown["at"] - places.seeming(point))
        return [int(row) + 1 for row in np.argsort(away) if among[row] and away[row] < within] or [NONE_OF_THEM]

    if intent.verb == "dock":
        return nearest(places.episode.start[:3], classes[:, KINDS.index("pad")] > 0.2, 0.7)[0], NONE_OF_THEM
    if intent.verb == "between" and isinstance(leg := legs[0], TraverseLeg):
        pair = nearest(leg.center, shares.prod(1) > 0.2, leg.half_width + 2.0)[:2]
        pair.sort(key=lambda row: -np.angle(shown["at"][row - 1]) if row else 0.0)
        return (pair[0], pair[1]) if len(pair) == 2 else (UNKNOWN, UNKNOWN)
    anchored, first = fits(classes, intent.anchor).prod(1), NONE_OF_THEM
    second = int(anchored.argmax()) + 1 if anchored.max(initial=0.0) > 0.3 else NONE_OF_THEM
    if stage.target is not None and intent.target is not None and intent.verb != "follow_line":
        first = nearest(places.tops[stage.target], shares[:, 0] > 0.05, slack * WITHIN.get(intent.target.kind, 0.8))[0]
    if intent.aisle and (goal := _goal(legs[min(progress.leg, len(legs) - 1)], progress) or _goal(legs[0], progress)):
        second = nearest(goal, classes[:, PRINTED.start + PRINT.index(intent.aisle)] > 0.4, np.inf)[0]
        if intent.verb == "face_slot":
            first = nearest(goal, classes[:, PRINTED.start + PRINT.index(str(intent.bay))] > 0.3, 2.0)[0]
        first = first or second
    return first, second


def _goal(leg: Leg, progress: Progress) -> tuple[float, float, float] | None:
    if isinstance(leg, SweepLeg):
        return leg.end if any(progress.memory) else leg.start
    return leg.goal if isinstance(leg, FlyToLeg) else leg.center if isinstance(leg, DockLeg) else None
