"""The contract between Flyproof and a policy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from flyproof.agents.plans import Plan
from flyproof.envs.observation import Observation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import Pose


class AgentUnavailableError(ConnectionError):
    """The policy could not be reached. The episode is retried, and never counted against the policy."""


@dataclass(frozen=True)
class AgentCard:
    """What an agent declares about itself. A run reads it once, when the agent has been made."""

    image_size: tuple[int, int] | None = (128, 128)  # width, height; None for no image
    depth: bool = False
    rate: float = 10.0  # the most calls of `act` a simulated second
    latency: float = 0.0  # simulated seconds from capture until a plan can be flown
    executor: str = "queue"
    max_speed: float = 5.0  # m/s; a faster plan fails the episode, which catches wrong units
    max_yaw_rate: float = 6.0  # rad/s, likewise
    sees_truth: bool = False  # printed beside every score
    trained_for: tuple[str, ...] = ()  # scenarios; empty if that does not apply
    description: str = ""
    weights: str = ""  # a hash or label of the checkpoint: a run will not resume under another
    label: str = ""  # the user's name for the checkpoint; printed beside every score
    training: str = ""  # "zero-shot" or "fine-tuned", if the user says; printed likewise
    details: Mapping[str, Any] = field(default_factory=dict)  # plain JSON for run.json; a resume must match it


class Agent(ABC):
    """A policy. One instance flies many episodes, one after another."""

    card: AgentCard = AgentCard()

    def reset(self, seed: int) -> None:  # noqa: B027 - an agent without memory has nothing to reset
        """Forget the last episode. Draw any randomness from `seed`, so that flights repeat.

        `seed` is below 2**31, is not the seed that generates the episode, and is the same for an opposite pair.
        """

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:  # noqa: B027
        """Simulator truth. Called after `reset`, and only on an agent whose card says `sees_truth`."""

    @abstractmethod
    def act(self, observation: Observation) -> Plan:
        """What to do next."""
