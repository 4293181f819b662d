"""The contract between Flyproof and a policy."""

import copy
import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from flyproof.agents.context import BatchObservation, EpisodeContext
from flyproof.agents.plans import Plan
from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.envs.sensing import SensorRequest, history_fault
from flyproof.scenarios.episode import Episode

MAX_SIDE = 4096  # px
FREE_TEXT = ("description", "weights", "label", "training", "details")  # where an agent may repeat an option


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
    sensors: tuple[str, ...] = ()  # names of the vehicle's other cameras and range finders to read, and "imu"
    image_sizes: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # for cameras not of `image_size`
    history: int = 0  # how many earlier observations come with each one
    history_period: float = 0.1  # s between them, in tenths

    @property
    def request(self) -> SensorRequest:
        """What the simulation is asked for."""
        return SensorRequest(
            image_size=self.image_size and (int(self.image_size[0]), int(self.image_size[1])),
            depth=bool(self.depth),
            truth=bool(self.sees_truth),
            sensors=tuple(self.sensors),
            image_sizes=tuple((name, (int(size[0]), int(size[1]))) for name, size in self.image_sizes.items()),
            history=int(self.history),
            history_period=float(self.history_period),
        )


class Agent(ABC):  # noqa: B024 - either of two methods will do, which is checked when it is loaded
    """A policy. Subclass this, set `card`, and define `act` or `act_batch`.

    Each worker makes one instance, which flies many episodes, one after another. The constructor's parameters come from
    an agent file. Load the model there, or at the first call: the warm-up is neither timed nor scored.

    An agent is flown in one of two ways. With `act`, it is given `reset` and `reveal`, and keeps its episode's memory
    on itself. With `act_batch`, it is given `begin_episode` and `end_episode`, keeps each episode's memory in that
    episode's `EpisodeContext`, and can fly many at once under `run --batch N`. No two of its methods run at once.
    """

    card: AgentCard = AgentCard()

    def reset(self, seed: int) -> None:  # noqa: B027 - an agent without memory has nothing to reset
        """Forget the last episode. It is called before each one, warm-up flights included.

        Args:
            seed: Draw all randomness from this, so that flights repeat. It is below 2**31, is not the seed that
                generates the episode, and is the same for both episodes of an opposite pair.
        """

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:  # noqa: B027
        """Receive the simulator's truth. It is called after `reset`, and only if the card says `sees_truth`.

        Args:
            episode: The scene, the task and the reference planner.
            true_pose: Gives the vehicle's present pose in the world frame, whenever it is called.

        Raises:
            InputError: The agent is not made for such episodes. The run stops, and nothing is scored.
        """

    def act(self, observation: Observation) -> Plan:
        """Decide what to do next.

        It is called at most `card.rate` times a simulated second. The simulated clock runs on for `card.latency`
        seconds before the answer is flown, so make a plan last until the next one arrives.

        Args:
            observation: The instruction, which may change in flight, the time, the odometry and the sensors that the
                card asks for. It is a copy, which may be changed.

        Returns:
            `Velocities`, `Steps`, `Moves` or `Poses` to fly, `Stop` when the task is done, or `Decline` if it cannot or
            should not be. A plan that is not finite, too fast or too long fails the episode. One of the wrong shape
            stops the run, with no score.

        Raises:
            AgentUnavailableError: For what is no fault of the policy, such as a lost connection. The episode is tried
                again. Any other exception fails the episode.
        """
        raise NotImplementedError(f"{type(self).__name__} does not define act")

    def act_batch(self, observations: Sequence[BatchObservation]) -> Sequence[Plan]:
        """Decide what to do next in each of several episodes. Defining it is optional.

        An agent that defines it is always flown through it, in batches of one without `--batch`. Its `act` is then not
        called, and it may not define `reset` or `reveal`. A plan must depend only on its own episode: not on the
        others in the batch, on how many they are, or on their order.

        Args:
            observations: From 1 to N, each as `act` would get it and each from another episode. Their times and
                instructions differ, and so do the episodes from one call to the next. Each has a `context`, which
                holds its episode's seed and memory.

        Returns:
            A plan for each observation, in their order. An invalid plan, or None, fails only its own episode. Any
            other number of plans stops the run, with no score.

        Raises:
            AgentUnavailableError: As for `act`. After any exception or a missed deadline, the batch's episodes are
                flown again from their starts in smaller batches, and only one that does it alone is failed.
        """
        raise NotImplementedError(f"{type(self).__name__} does not define act_batch")

    def begin_episode(self, context: EpisodeContext) -> None:  # noqa: B027
        """Prepare for an episode of `act_batch`, while others may be in flight. Warm-up flights begin so too.

        Args:
            context: Put the episode's memory in its `state`, and draw all randomness from a generator made from its
                `seed`. A global generator would be shared with the other episodes.

        Raises:
            InputError: As for `reveal`, if the card says `sees_truth`. Any other exception fails the episode.
        """

    def end_episode(self, context: EpisodeContext) -> None:  # noqa: B027
        """Release what an episode of `act_batch` held outside its `state`, such as its rows of a cache.

        It is called once for each `begin_episode` that returned, however the flight ended, unless the agent itself is
        being discarded. An exception is logged, and changes no verdict.

        Args:
            context: The one that `begin_episode` was given. It will not come again.
        """


def read_card(agent: Agent) -> AgentCard:
    """A copy to keep, so that nothing the agent does later changes what it is given or how its score is labelled."""
    return copy.deepcopy(agent.card)


def card_fault(card: object) -> str | None:
    """What is wrong with the card, as a phrase, or None."""
    if not isinstance(card, AgentCard):
        return f"it is {type(card).__name__}, not AgentCard"
    if fault := _sensing_fault(card):
        return fault
    for name in ("rate", "max_speed", "max_yaw_rate"):
        if not (isinstance(value := getattr(card, name), Real) and float(value) > 0):
            return f"{name} is {value!r}, not a positive number"
    if not (isinstance(card.latency, Real) and 0 <= card.latency < math.inf):
        return f"latency is {card.latency!r}, not a number of seconds"
    if isinstance(card.trained_for, str):
        return "trained_for is one string, not a tuple of scenario names"
    return None


def _sensing_fault(card: AgentCard) -> str | None:
    if card.image_size is not None and not _is_size(card.image_size):
        return f"image_size is {card.image_size!r}, not None or (width, height) of 1 to {MAX_SIDE} pixels"
    if not (isinstance(card.sensors, tuple | list) and all(isinstance(name, str) for name in card.sensors)):
        return f"sensors is {card.sensors!r}, not a tuple of names"
    if not (isinstance(card.image_sizes, Mapping) and all(map(_is_size, card.image_sizes.values()))):
        return f"image_sizes is {card.image_sizes!r}, not names with (width, height) of 1 to {MAX_SIDE} pixels"
    if card.depth and card.image_size is None and not card.image_sizes:
        return "depth needs an image_size"
    return history_fault(card.history, card.history_period)


def _is_size(size: Any) -> bool:
    is_pair = isinstance(size, tuple | list) and len(size) == 2
    return is_pair and all(isinstance(side, Integral) and 0 < int(side) <= MAX_SIDE for side in size)


def policy_seed(episode: Episode) -> int:
    """From 0 to 2**31 - 1, which every framework takes. Both episodes of an opposite pair get the same.

    The episode's own seed would let a policy generate the episode and read the answer. A hash of that seed alone could
    be undone by trying small numbers, so the start goes in too: to test a guess, a policy must generate that episode,
    and then its first image would have told it as much.
    """
    start = [round(100 * each) for each in episode.start[:3]]  # cm, since another CPU changes the last bits
    text = f"policy/{episode.scenario}/{episode.split}/{episode.seed}/{start}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1


class DeadlineError(Exception):
    """A `SharedAgent` gave up on a call."""


class SharedAgent(Agent):
    """The wait to enter either context is Flyproof's own queueing: no deadline or latency includes it.

    Under `--batch`, each episode is flown by a shallow copy.
    """

    @abstractmethod
    def seat(self, deadline: float) -> AbstractContextManager[None]:
        """Held for one episode, in which the agent itself gives up on any call after `deadline` seconds."""

    @abstractmethod
    def turn(self) -> AbstractContextManager[None]:
        """Held for one call."""
