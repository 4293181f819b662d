"""The agents that bound every score: the reference planner above, hovering and chance below."""

from collections.abc import Callable

import numpy as np

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.plans import Decline, Plan, Stop, Velocities
from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.envs.simulation import Setpoint
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.planning.variants import delayed, flying_straight, ignoring_movers
from flyproof.scenarios.reference import Progress, Reference


class Expert(Agent):
    """Follows the episode's reference planner from the vehicle's true pose."""

    card = AgentCard(image_size=None, sees_truth=True, description="Follows the reference planner.")

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:
        self._punctual = self._reference = self._reference_of(episode)
        self._delays: tuple[float, ...] = ()
        self._true_pose = true_pose
        self._progress = Progress()

    def _reference_of(self, episode: Episode) -> Reference:
        return episode.reference

    def act(self, observation: Observation) -> Plan:
        pose = self._true_pose()
        if observation.truth and observation.truth.delays != self._delays:
            self._delays = observation.truth.delays
            self._reference = delayed(self._punctual, self._delays)
        command, self._progress = self._reference.step(pose, observation.time, self._progress)
        if command is None:
            reason = self._reference.missing or self._reference.declines
            return Decline(reason) if reason else Stop()
        return Velocities(
            np.array([[*Setpoint.following(command, pose).velocity, command.yaw_rate]]), tilt=command.tilt
        )


class CarelessExpert(Expert):
    """Ignores people and forklifts. A scenario about giving way must fail it."""

    card = AgentCard(image_size=None, sees_truth=True, description="Follows the reference, ignoring what moves.")

    def _reference_of(self, episode: Episode) -> Reference:
        return ignoring_movers(episode.reference)


class StraightExpert(Expert):
    """Flies straight at each goal. A scenario about obstacles must fail it."""

    card = AgentCard(image_size=None, sees_truth=True, description="Flies straight at the reference's goals.")

    def _reference_of(self, episode: Episode) -> Reference:
        return flying_straight(episode.reference)


class Hover(Agent):
    """Stays where it starts."""

    card = AgentCard(image_size=None, description="Stays where it starts.")

    def act(self, observation: Observation) -> Plan:
        return Velocities(np.zeros((1, 4)))


class Decliner(Agent):
    """Declines at once. No pair may pass it."""

    card = AgentCard(image_size=None, description="Declines every task.")

    def act(self, observation: Observation) -> Plan:
        return Decline("It declines everything.")


class Random(Agent):
    """Draws a new velocity every second, and stops after twenty on average."""

    card = AgentCard(image_size=None, rate=1.0, description="Flies a new random velocity every second.")

    def reset(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, observation: Observation) -> Plan:
        if self._rng.random() < 0.05:
            return Stop()
        return Velocities(self._rng.uniform(-1, 1, (1, 4)) * [1.0, 1.0, 0.4, 0.8], period=1.0)
