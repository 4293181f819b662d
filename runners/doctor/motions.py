"""Flying "forward", "left", "up" and "turn"."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats, turned
from flyproof.runners.doctor.probe import AgentProbe, Answer, Finding
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.scenario import Scenario, make_episode

SECONDS = 8.0  # of each probe
OPENING = 1.5  # s whose plans give the direction, before a miswired policy has been carried anywhere strange
DOMINANCE = 2.0  # times any other component, for a motion to count as being along one axis
ENDED_BY_CHOICE = (Ending.STOPPED, Ending.SETTLED)


class Motion(NamedTuple):
    """Motion number i asks for a positive motion along axis i of (forward, left, up, yaw)."""

    name: str
    words: str
    opposite: str
    amount: float  # m or rad
    stage: dict[str, object]


MOTIONS = (
    Motion("forward", "Fly forward 2 metres.", "Fly back 2 metres.", 2.0, {"task": "forward", "metres": [2]}),
    Motion("left", "Move left 2 metres.", "Move right 2 metres.", 2.0, {"task": "translate", "metres": [2]}),
    Motion("up", "Fly up 1 metre.", "Fly down 1 metre.", 1.0, {"task": "vertical", "metres": [1]}),
    Motion("turn", "Turn left 90 degrees.", "Turn right 90 degrees.", math.pi / 2, {"task": "rotate", "degrees": [90]}),
)


class Direction(NamedTuple):
    """One way along one of (forward, left, up, yaw)."""

    axis: int
    sign: int


@dataclass(frozen=True, eq=False)
class Trial:
    """One probe as flown."""

    motion: Motion
    episode: Episode
    flight: Flight
    answers: list[Answer]
    direction: Direction | None  # the way that it set off; None if unclear, or not because of the words

    @property
    def moved(self) -> Floats:
        """(4,): from start to end, in the starting heading's frame."""
        flight, start = self.flight, self.episode.start
        assert flight.yaw is not None
        return np.array([*turned(flight.position[-1] - start[:3], -start.yaw), flight.yaw[-1] - flight.yaw[0]])

    @property
    def finding(self) -> Finding:
        """It only reports: the diagnosis says what is wrong."""
        flight = self.flight
        ending = str(flight.ending).replace("_", " ") + (f": {flight.ending_detail}" if flight.ending_detail else "")
        forward, left, up, yaw = self.moved.round(2) + 0.0
        detail = (
            f'"{self.motion.words}" flew {forward:.2f} m forward, {left:.2f} left, {up:.2f} up and turned '
            f"{math.degrees(yaw):.0f} degrees left in {flight.time[-1]:.1f} s ({ending})"
        )
        return Finding("", self.motion.name, detail)


def motion_episode(motion: Motion, opposite: bool = False) -> Episode:
    """A real episode with room for the motion, so that a policy sees what it would in a run."""
    way = "left" if motion.name == "turn" else motion.name
    stages = [motion.stage | {"directions": [way]}]
    scenario = Scenario.model_validate({"name": "probe", "start": {"height": [2.0, 2.2]}, "stages": stages})
    return make_episode(
        scenario, 0, "train", opposite=opposite, instruction=motion.opposite if opposite else motion.words
    )


def fly_motions(probe: AgentProbe) -> list[Trial]:
    """In the order of `MOTIONS`."""
    trials = []
    for motion in MOTIONS:
        episode = motion_episode(motion)
        flight, answers = probe.fly(episode, SECONDS + 3 * probe.card.latency)
        trials.append(Trial(motion, episode, flight, answers, _direction(answers)))
    if len({trial.direction.axis for trial in trials if trial.direction}) >= 3:
        return trials
    # It may not know these words, so a direction counts only if the opposite words change it.
    return [trial if _heeds(probe, trial) else replace(trial, direction=None) for trial in trials]


def _heeds(probe: AgentProbe, trial: Trial) -> bool:
    _, answers = probe.fly(motion_episode(trial.motion, opposite=True), OPENING)
    return _direction(answers) != trial.direction


def _direction(answers: list[Answer]) -> Direction | None:
    opening = [answer for answer in answers if answer.observation.time <= OPENING]
    rate, odometry = np.mean([answer.rate for answer in opening], axis=0), opening[-1].observation.odometry
    moved = np.array([*odometry.position, odometry.yaw])
    if np.linalg.norm(moved) > 0.05 and rate @ moved <= 0:  # it has arrived, and asks only to undo the overshoot
        rate = moved
    second, first = np.argsort(np.abs(rate))[-2:]
    if abs(rate[first]) <= DOMINANCE * abs(rate[second]) + 1e-6:
        return None
    return Direction(int(first), int(np.sign(rate[first])))
