"""For a policy that knows only certain tasks: comparing its plans with the expert's, along the expert's flights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flyproof.agents.plans import Stop
from flyproof.agents.rehearsal import ExpertStep
from flyproof.core.frames import Floats, turned
from flyproof.runners.doctor.motions import Direction
from flyproof.runners.doctor.probe import HORIZON, AgentProbe, Answer
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.scenario import Scenario, make_episode

SECONDS = 8.0  # of each flight
EPISODES = 6  # in all, or a pair for each scenario if that is more
AGREEMENT = 0.6  # the correlation, either way, that shows an axis's sign
LEAST_SPREAD = 0.05  # m/s or rad/s by which the expert must vary on an axis for it to be judged


@dataclass(frozen=True, eq=False)
class Shadow:
    """Row by row, what the policy and the expert would do over the same moments."""

    answers: list[Answer]
    expert: Floats  # (N, 4), as `Answer.rate`

    @property
    def correlations(self) -> Floats:
        """(4,). Means are taken out, so a policy that always drifts one way agrees with nothing."""
        if len(self.answers) < 10:
            return np.zeros(4)
        policy = np.array([answer.rate for answer in self.answers])
        ours, theirs = self.expert - self.expert.mean(axis=0), policy - policy.mean(axis=0)
        judged = (ours.std(axis=0) > LEAST_SPREAD) & (theirs.std(axis=0) > 1e-6)
        return np.divide((ours * theirs).mean(axis=0), ours.std(axis=0) * theirs.std(axis=0), np.zeros(4), where=judged)

    @property
    def directions(self) -> list[Direction | None]:
        return [
            Direction(axis, int(np.sign(correlation))) if abs(correlation) >= AGREEMENT else None
            for axis, correlation in enumerate(self.correlations)
        ]


def shadow(probe: AgentProbe, scenarios: Sequence[Scenario]) -> Shadow:
    """Both instructions of a few training episodes of each scenario."""
    answers, expert = [], []
    for scenario in scenarios:
        for number in range(2 * max(1, EPISODES // 2 // len(scenarios))):
            episode = make_episode(scenario, number // 2, "train", opposite=bool(number % 2))
            moments = probe.moments(episode, SECONDS)
            for moment, answer in zip(moments, probe.ask(episode, moments), strict=False):
                if not isinstance(answer.plan, Stop):
                    answers.append(answer)
                    expert.append(_expert_rate(episode, moment, min(answer.path.end, HORIZON)))
    return Shadow(answers, np.reshape(expert, (-1, 4)))


def _expert_rate(episode: Episode, moment: ExpertStep, seconds: float) -> Floats:
    seconds, pose = max(round(seconds / CONTROL_DT), 1) * CONTROL_DT, moment.pose
    flight = episode.reference.rollout(pose, moment.observation.time, moment.progress, seconds)
    assert flight.yaw is not None
    return np.array([*turned(flight.position[-1] - pose[:3], -pose.yaw), flight.yaw[-1] - pose.yaw]) / seconds
