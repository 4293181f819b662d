"""Telling plans that name a place from plans that name a motion.

"0.6 m to the right in 0.2 s" may mean "go there" or "fly right at 3 m/s". A policy that means the first corrects all
of its error in every 0.2 s, which no vehicle can follow: flown as a motion, it swings to and fro. Its next answers
show which it meant. A place stays where it is, or moves smoothly, whatever the vehicle does; a motion goes with it.
"""

from collections import deque
from itertools import pairwise

import numpy as np

from flyproof.agents.trajectory import MATCH_WEIGHTS, TILT, YAW, Trajectory
from flyproof.core.frames import Floats

NEAR_FUTURE = 0.6  # s into a plan, before which a place is closer than a vehicle can be steered to
STRIDE = 0.28  # s between the answers whose second differences are compared, so that noise does not drown them
MEMORY = 0.7  # of the evidence, kept from one answer to the next
LEAST_EVIDENCE = 0.01**2  # m^2
LEAST_ANSWERS = 3  # in a row that look like a place. A motion that stops looks like one for an answer or two.


class Aim:
    """Watches one point of every plan."""

    def __init__(self) -> None:
        self.is_place = False
        self._seen: deque[tuple[float, Floats]] = deque(maxlen=12)  # each time, with the point and the step to it
        self._answers = 0
        self._changes = np.zeros((2, 2))  # squared first and second differences, of the point and of the step

    def see(self, time: float, point: Floats, vehicle: Floats) -> None:
        """`time` is when the plan wants the vehicle at `point`, and `vehicle` is its state at the capture."""
        self._seen.append((time, now := np.array([point, point - vehicle])))
        self._changes *= MEMORY
        moved = _squared(now - self._seen[-2][1]) if len(self._seen) > 1 else np.zeros(2)
        self._changes[0] += moved
        spaced = [self._seen[-1]]
        for earlier in reversed(self._seen):
            if len(spaced) < 3 and earlier[0] <= spaced[-1][0] - STRIDE:
                spaced.append(earlier)
        if len(spaced) == 3:
            (middle, before), (first, oldest) = spaced[1:]
            self._changes[1] += _squared(now - before - (before - oldest) * (time - middle) / (middle - first))
        of_point, of_step = self._changes.T
        repeated = 16 * moved[1] < moved[0]  # the same step again, from somewhere else
        self._answers = self._answers + 1 if (4 * of_point + LEAST_EVIDENCE < of_step).any() and not repeated else 0
        if self._answers >= LEAST_ANSWERS:
            self.is_place = True
        elif (of_point > 2 * of_step + LEAST_EVIDENCE).all():
            self.is_place = False

    def drift(self, horizon: float) -> Floats:
        """The place's velocity. A median, so that a jump to another place is not taken for one.

        It is never more than the last plan asks for. A point that only goes along with the vehicle would otherwise
        feed the vehicle's own speed back to it, and keep it flying.
        """
        rates = np.zeros((3, TILT + 1))
        recent = list(self._seen)[-4:]
        for row, ((then, before), (time, after)) in enumerate(pairwise(recent)):
            rates[row, :TILT] = (after[0] - before[0])[:TILT] / max(time - then, 0.05)
        drift, asked = np.median(rates, axis=0), recent[-1][1][1] / horizon
        for axes in (slice(YAW), slice(YAW, TILT)):
            drift[axes] *= np.clip(asked[axes] @ drift[axes] / max(drift[axes] @ drift[axes], 1e-12), 0.0, 1.0)
        return drift


class Aims:
    """Watches the first row of every plan, its near future and its end."""

    def __init__(self) -> None:
        self._aims = Aim(), Aim(), Aim()

    @property
    def name_a_place(self) -> bool:
        return any(aim.is_place for aim in self._aims)

    def watch(self, path: Trajectory, capture: float) -> tuple[Trajectory, Floats] | None:
        """If the plan soon comes to a place: its path from there on, on the plan's clock, and the place's drift."""
        horizons = min(float(path.times[1]), NEAR_FUTURE), min(path.end, NEAR_FUTURE), path.end
        for aim, horizon in zip(self._aims, horizons, strict=True):
            aim.see(capture + horizon, path.at(horizon), path.states[0])
        for aim, horizon in zip(self._aims, horizons, strict=True):
            if aim.is_place and horizon <= NEAR_FUTURE:
                times = np.append(horizon, path.times[path.times > horizon + 1e-9])
                return Trajectory(times, path.at(times)), aim.drift(horizon)
        return None


def _squared(changes: Floats) -> Floats:
    return ((changes * MATCH_WEIGHTS) ** 2).sum(axis=-1)
