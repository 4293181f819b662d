"""What the parent and its workers say to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from flyproof.runners.options import RunArguments
from flyproof.runners.records import AgentInfo, EpisodeKey
from flyproof.scenarios.vehicle import Vehicle

if TYPE_CHECKING:
    from flyproof.agents.metering import Ledger
    from flyproof.core.frames import Floats
    from flyproof.envs.backend import Backend
    from flyproof.envs.backends import BackendChoice
    from flyproof.runners.batch.warm_up import FirstAnswers
    from flyproof.scenarios.pins import SavedEpisode
    from flyproof.scenarios.scenario import Scenario
    from flyproof.scenarios.task import Task

UNREACHABLE = "policy unreachable"  # the cause of a `Fault`
HALTED = "no more calls"  # likewise. It is not tried again, and the run stops.


@dataclass(frozen=True)
class WorkerConfig:
    """What a worker is told once."""

    arguments: RunArguments
    scenarios: "dict[str, Scenario]"  # by `EpisodeKey.source`
    vehicle: Vehicle
    backend: "BackendChoice"
    deadline: float  # wall-clock seconds for one call of the agent
    warm_up: tuple[EpisodeKey, ...]  # tried in turn, until the agent gives a valid plan in one
    saved: "dict[str, SavedEpisode]" = field(default_factory=dict)  # those of `warm_up`, by id, if they are saved ones
    sensors: Vehicle | None = None  # this and the next are as in `RunPlan`
    own_tasks: "tuple[Task, ...]" = ()
    ledger: "Ledger | None" = None  # for a metered agent


@dataclass(frozen=True)
class Describe:
    """Load the agent and the simulator, warm the agent up, and answer with `Described`."""

    batch: int = 1  # the episodes that it should be ready to fly at once


@dataclass(frozen=True, eq=False)
class Described:
    """What a worker has loaded. Every worker of a run must have the same."""

    agent: AgentInfo
    weights: str  # this and the next two are fingerprints
    simulator: str
    checks: str
    named: bool  # its checkpoint has a label or declared weights, or it ships with Flyproof
    files: dict[str, str]  # hashes of the agent's, by name
    first_answers: "FirstAnswers | None"
    batch: int = 1  # as was asked, or 1 for an agent that flies one episode at a time


@dataclass(frozen=True)
class Fly:
    """Fly and judge an episode, and answer with `Files`."""

    key: EpisodeKey
    expected: Described
    froze_at: int | None = None  # this call of the agent, from 1, froze an earlier worker: fail it without making it
    latencies: tuple[float, ...] = ()  # measured in an earlier flight, to be charged again
    saved: "SavedEpisode | None" = None  # None: it is generated from the key


@dataclass(frozen=True, eq=False)
class Advance:
    """Add these episodes to those in flight, fly them all until some end, and answer with `Advanced`.

    After any other answer, none is in flight.
    """

    joining: dict[int, Fly]  # by a number that no other in flight has
    expected: Described


@dataclass(frozen=True)
class Advanced:
    """The episodes that ended, by number. A `Fault` may be the doing of another that was in flight."""

    ended: "dict[int, Files | Fault | Refused]"


@dataclass(frozen=True, eq=False)
class Replay:
    """Fly an episode for as many calls as there are `answers`, compare, and answer with `Replayed`."""

    key: EpisodeKey
    expected: Described
    answers: "Floats"
    latencies: tuple[float, ...] = ()
    saved: "SavedEpisode | None" = None


@dataclass(frozen=True)
class Replayed:
    """How the agent's answers compare with earlier ones."""

    differs_at: int | None = None  # the first call that does, from 0
    repeats: bool = True  # it gave that other answer every time


@dataclass(frozen=True)
class Film:
    """Render an episode's video from its record, and answer with `Files`."""

    episode: str
    files: dict[str, bytes]


@dataclass(frozen=True, eq=False)
class Call:
    """Call a function, for as long as it takes, and answer with no `Files`. Training and collecting use these."""

    function: Callable[[], object]


@dataclass(frozen=True, eq=False)
class Compute:
    """Call a function with the worker's config and a way to get its simulator, and answer with `Computed`."""

    function: "Callable[[WorkerConfig, Callable[[], Backend]], object]"


@dataclass(frozen=True)
class Computed:
    """What the function returned."""

    value: object


@dataclass(frozen=True)
class Files:
    """The contents of files, by name."""

    files: dict[str, bytes]
    spent: bool = False  # the worker still has an abandoned call of the agent running, and must be replaced


@dataclass(frozen=True)
class Fault:
    """The job could not be done, through no fault of the policy."""

    cause: str  # a short label
    reason: str
    spent: bool = False  # the worker is dead, or in no state to go on


@dataclass(frozen=True)
class Froze:
    """The agent held its whole process past the deadline in this call, from 1, so the worker was killed."""

    call: int


@dataclass(frozen=True)
class Refused:
    """Bad input: trying again will not help."""

    reason: str


Job = Describe | Fly | Advance | Replay | Film | Call | Compute
Reply = Described | Advanced | Replayed | Computed | Files | Fault | Froze | Refused


class Worker(Protocol):
    """Somewhere that does one job at a time."""

    def wait_until_ready(self) -> None:
        """Block while it has no machine to run on."""
        ...

    def do(self, job: Job) -> Reply:
        """Its own death is a reply too, never an exception."""
        ...

    def stop(self) -> None:
        """End it for good. Any thread may call this, at any moment and more than once."""
        ...
