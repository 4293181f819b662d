"""run.json: what a run was asked to do."""

import shlex
from collections.abc import Collection, Mapping
from pathlib import PureWindowsPath
from typing import Any, Literal

from pydantic import Field

from flyproof.core.storage import Document, Stored
from flyproof.runners.options import FLYING_OPTIONS, RunArguments
from flyproof.runners.records.result import EpisodeKey

AS_GENERATED = "as generated"  # shown for the instruction when each episode has its own


class AgentInfo(Stored):
    """The agent as it was flown: its card, with the command line's choices in force."""

    name: str
    executor: str
    latency: float | Literal["measured"]  # simulated s
    sees_truth: bool = False
    trained_for: tuple[str, ...] = ()
    description: str = ""
    label: str = ""  # the user's name for the checkpoint
    training: str = ""  # "zero-shot" or "fine-tuned", if the user said
    details: dict[str, Any] = Field(default_factory=dict)  # such as a server's metadata, and how it was wired


class Fingerprints(Stored):
    """Each is a declared behaviour version with, where there are settings, a hash of them."""

    suite: str  # the generator, the scenarios, the list of episodes, the vehicle and the wording
    checks: str
    simulator: str
    weights: str  # the checkpoint and the agent's declared settings


class Limits(Stored):
    """A suite's hard limits. The gate fails a run that breaks one."""

    min_success: float | None = None  # this and the two rates are fractions of the candidate's episodes
    max_collision_rate: float | None = None
    max_close_call_rate: float | None = None
    max_slowdown: float | None = None  # the candidate's flight time over the baseline's
    max_clearance_drop: float | None = None  # m


class EpisodeSettings(Stored):
    """What the suite fingerprint hashes beside the list of episodes.

    Where two runs agree on these, an id stands for the same episode in both, whatever else each has flown.
    """

    scenarios: dict[str, str]  # fingerprints, by name
    vehicle: dict[str, Any]  # the settings that are not at their defaults
    instruction: str | None = None


class RunHeader(Document):
    """Who flew what, and how: the part that a baseline keeps too."""

    arguments: RunArguments
    agent: AgentInfo
    backend: str  # its name, without any address or options
    fingerprints: Fingerprints
    versions: dict[str, str] = Field(default_factory=dict)  # of Python and the packages that fly
    limits: Limits = Limits()
    suite_version: int | None = None  # if its file states one
    episode_settings: EpisodeSettings | None = None  # release 0.2 stored none
    rescored: bool = False  # its flights were judged again, by `flyproof rescore`

    @property
    def vehicle(self) -> str:
        """Its name, or its file's without the folder, which has no place in a paper's table."""
        if self.arguments.vehicle:
            return PureWindowsPath(self.arguments.vehicle).name  # which takes either kind of slash
        own = self.episode_settings.vehicle if self.episode_settings else {}
        return own.get("name", "custom" if own else "default")

    @property
    def instruction(self) -> str | None:
        """The words that replaced each episode's own, if any did."""
        return self.episode_settings.instruction if self.episode_settings else self.arguments.instruction

    @property
    def conditions(self) -> str:
        """All that belongs beside a score but the disturbance, which the episodes hold: see `Run.conditions`."""
        latency = self.agent.latency
        measured = "latency replayed" if self.arguments.replay else "latency measured"
        labels = [
            *([f"suite version {self.suite_version}"] if self.suite_version else []),
            *filter(None, (self.agent.label and f"checkpoint {self.agent.label}", self.agent.training)),
            measured if latency == "measured" else f"latency {latency:g} s",
            f"executor {self.agent.executor}",
            f"back end {self.backend}",
        ]
        if self.arguments.ablate:
            labels.append(f"{self.arguments.ablate} ablated")
        if self.agent.sees_truth:
            labels.append("sees the simulator's truth")
        if self.rescored:
            labels.append("rescored")
        labels.append(f"vehicle {self.vehicle}")
        labels.append(f'instruction "{self.instruction}"' if self.instruction else f"instruction {AS_GENERATED}")
        return ", ".join(labels)


def describe_disturbance(episodes: Collection[Mapping[str, float]]) -> str:
    """Such as "gusts=1 and wind=0,3,6", from the disturbance in force in each episode."""
    parts = []
    for name in sorted({name for settings in episodes for name in settings}):
        values = [settings[name] for settings in episodes if name in settings]
        extent = "" if len(values) == len(episodes) else f" in {len(values)} of {len(episodes)} episodes"
        parts.append(f"{name}={','.join(f'{value:g}' for value in sorted(set(values)))}{extent}")
    return " and ".join(parts) or "none"


class RunInfo(RunHeader):
    """Written before the first flight, and never changed."""

    shard: tuple[int, int] | None = None  # I of N, from 1
    episodes: tuple[EpisodeKey, ...]  # all that this folder should hold, in order
    saved: bool = False  # they were read from pins or from another run, and not generated

    @property
    def untrained(self) -> list[str]:
        """Scenarios of this run that the agent says it was not trained for."""
        flown = dict.fromkeys(key.scenario for key in self.episodes)
        return [name for name in flown if self.agent.trained_for and name not in self.agent.trained_for]

    def command_for(self, key: EpisodeKey) -> str:
        """The POSIX shell command that flies one episode again. Unless it was a saved one, it needs no run folder."""
        given = self.arguments
        words = ["flyproof", "run", "--agent", given.agent]
        if self.saved and given.suite:
            words += ["--suite", given.suite, "--only", key.id]
        elif key.pin:
            words += ["--suite", key.source]
        else:
            words += ["--scenario", key.source, "--split", key.split, "--seed", str(key.seed), "--episodes", "1"]
            words += ["--opposite"] if key.opposite else []
            for name, value in key.disturbance.items():
                words += ["--disturb", f"{name}={value!r}"]
        words += ["--instruction", key.paraphrase] if key.paraphrase and not (self.saved or key.pin) else []
        for option in FLYING_OPTIONS:
            if (choice := getattr(given, option)) != RunArguments.model_fields[option].default:
                words += [f"--{option}", str(choice)]
        return shlex.join(words)
