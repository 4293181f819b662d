"""What tells one episode from another, for an agent that answers several at once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.scenarios.episode import Episode


@dataclass(frozen=True, eq=False)
class EpisodeContext:
    """One flight of one episode. The same object comes with each of its observations, and with no other flight's."""

    id: int  # unique in this process, as a key for a cache. It varies between runs, so no plan may depend on it.
    seed: int  # for all of this flight's randomness; the one that `Agent.reset` would be given
    state: dict[str, Any] = field(default_factory=dict)  # the policy's own memory of this flight, empty at its start
    episode: Episode | None = None  # only if the card says `sees_truth`, as for `Agent.reveal`
    true_pose: Callable[[], Pose] | None = None  # likewise


@dataclass(frozen=True, eq=False)
class BatchObservation(Observation):
    """An `Observation` that says which flight it is from."""

    context: EpisodeContext = field(kw_only=True)  # the same object at every call of that flight
