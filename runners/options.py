"""A run's options. The command line, `evaluate`, run.json and the API reference are all made from these two classes."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.storage import Stored

VIDEO_CHOICES = ("sample", "failures", "all", "none")
MAX_WORKERS = 4096
MAX_BATCH = 256
LEAST_GPUS = 0.0001  # Ray counts no finer
WHAT, HOW, WHERE = "What to fly", "How to fly it", "Where it runs and goes"


class Option(NamedTuple):
    """How the command line and the manual show a field."""

    group: str
    metavar: str | None  # None for a flag
    help: str


class RunArguments(Stored):
    """The options that can change a result, as they were given."""

    agent: Annotated[str, Option(WHAT, "AGENT", "A name from `flyproof list`, module:Class, a URL or a YAML file.")]
    scenario: Annotated[str | None, Option(WHAT, "NAME|FILE", "One scenario.")] = None
    suite: Annotated[str | None, Option(WHAT, "NAME|FILE|DIR", "A suite, a folder of pins, or a whole run.")] = None
    again: Annotated[str | None, Option(WHAT, "DIR", "An earlier run's failures, with its agent and options.")] = None
    only: Annotated[tuple[str, ...], Option(WHAT, "ID", "Just this episode of those. May be repeated.")] = ()
    episodes: Annotated[int | None, Option(WHAT, "N", "Seeds for each scenario. Default: 20, or the suite's.")] = None
    seed: Annotated[int | None, Option(WHAT, "K", "The first seed. Default: 0.")] = None
    split: Annotated[Literal["train", "val", "test"] | None, Option(WHAT, "test|val|train", "Default: test.")] = None
    pairs: Annotated[bool, Option(WHAT, None, "Fly each seed twice, with opposite instructions.")] = False
    opposite: Annotated[bool, Option(WHAT, None, "Only the opposite instruction.")] = False
    disturb: Annotated[
        dict[str, tuple[float, ...]], Option(WHAT, "NAME=V,...", "Set (wind=3) or sweep (wind=0,3,6). May be repeated.")
    ] = Field(default_factory=dict)
    backend: Annotated[str, Option(HOW, "NAME|URL|FILE", "The simulator. Default: bullet.")] = "bullet"
    latency: Annotated[
        float | Literal["measured"] | None, Option(HOW, "SECONDS|measured", "Default: what the agent declares.")
    ] = None
    replay: bool = False  # reuse the measured latencies, or the model's replies, of the run in `again`
    executor: Annotated[str | None, Option(HOW, "NAME", "Default: what the agent declares.")] = None
    vehicle: Annotated[str | None, Option(HOW, "NAME|FILE", "Another quadrotor.")] = None
    instruction: Annotated[str | None, Option(HOW, "TEXT", "Other words for the same deed; may hold {target}.")] = None
    paraphrases: Annotated[str | None, Option(WHAT, "FILE", "Your own wordings, for the same scenes and deeds.")] = None
    ablate: Annotated[
        Literal["vision", "language"] | None, Option(HOW, "vision|language", "Withhold the image or the instruction.")
    ] = None
    deadline: Annotated[float | None, Option(HOW, "SECONDS", "Wall time for one call of the agent. Default: 60.")] = (
        None
    )

    @property
    def replays_latency(self) -> bool:
        """Whether calls are charged the times that the run in `again` measured."""
        return self.replay and self.latency == "measured"

    @property
    def subject(self) -> str:
        """What was flown, to follow "AGENT on"."""
        return self.scenario or self.suite or f"episodes of {self.again}"


@dataclass
class ExecutionOptions:
    """The options that cannot change a result."""

    out: Annotated[
        Path | None, Option(WHERE, "DIR", "The same run there is resumed. Default: new, under results/runs.")
    ] = None
    workers: Annotated[int | None, Option(WHERE, "N", "Default: all cores. 0 flies in this process.")] = None
    video: Annotated[
        str, Option(WHERE, "|".join(VIDEO_CHOICES), "Default: sample, up to 30 failures and 3 passes a scenario.")
    ] = "sample"
    ray: Annotated[str | None, Option(WHERE, "ADDRESS|auto", "Run the workers on a Ray cluster.")] = None
    shard: Annotated[
        tuple[int, int] | None, Option(WHERE, "I/N", "Fly the Ith of N shares, from 1, for `flyproof merge`.")
    ] = None
    batch: Annotated[
        int | None, Option(WHERE, "N", "Episodes in flight in each worker, for `act_batch` or a server. Default: 1.")
    ] = None
    gpus: Annotated[float | None, Option(WHERE, "SHARE", "GPUs for each Ray worker, such as 0.25. Default: 0.")] = None

    def __post_init__(self) -> None:
        self.out = None if self.out is None else Path(self.out)
        if isinstance(self.shard, str):
            if not (match := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", self.shard)):
                raise InputError(f"--shard takes I/N, such as 2/8, not {self.shard!r}.")
            self.shard = int(match[1]), int(match[2])
        if self.video not in VIDEO_CHOICES:
            raise unknown_name("video choice", self.video, VIDEO_CHOICES)
        if self.workers is not None and not 0 <= self.workers <= MAX_WORKERS:
            raise InputError(f"--workers must be from 0 to {MAX_WORKERS}, not {self.workers}.")
        if self.workers == 0 and self.ray:
            raise InputError("--workers 0 flies in this process, so it cannot go with --ray.")
        if self.shard and not 1 <= self.shard[0] <= self.shard[1]:
            raise InputError(f"--shard I/N counts from 1 to N, so {self.shard[0]}/{self.shard[1]} is no shard.")
        if self.batch is not None and not (type(self.batch) is int and 1 <= self.batch <= MAX_BATCH):
            raise InputError(f"--batch must be a whole number from 1 to {MAX_BATCH}, not {self.batch!r}.")
        if self.gpus is not None:
            self.gpus = _gpu_share(self.gpus)
        if self.gpus and not self.ray:
            raise InputError("--gpus goes with --ray. Workers on this machine see all of its GPUs.")


def _gpu_share(given: Any) -> float:
    with suppress(TypeError, ValueError):
        share = float(given)
        if LEAST_GPUS <= share < 1 or (share >= 0 and share.is_integer()):
            return share
    raise InputError(f"--gpus takes a share from {LEAST_GPUS} to 1, or a whole number, not {given!r}.")


OPTIONS: dict[str, Any] = {
    name: annotation
    for model in (RunArguments, ExecutionOptions)
    for name, annotation in model.__annotations__.items()
    if hasattr(annotation, "__metadata__")
}
"""Each option's `Annotated[type, Option]`, by name."""
FLYING_OPTIONS = tuple(name for name, annotation in OPTIONS.items() if annotation.__metadata__[0].group == HOW)


def usable_cores() -> int:
    """Those that this process may run on, which under Slurm or in a container is not all the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
