"""Runs as the rows of a paper's table: one for each run and each disturbance setting within it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from flyproof.runners.records import EpisodeResult, Run, Summary, summarise
from flyproof.runners.records.info import AS_GENERATED, describe_disturbance
from flyproof.runners.records.summary import disturbance_of
from flyproof.scenarios.disturbance import Disturbance


@dataclass(frozen=True, eq=False)
class TableRow:
    """One run at one setting of its sweep."""

    run: Run
    name: str  # the agent's, with its folder's where nothing else tells two runs apart
    disturbance: dict[str, float]
    results: Sequence[EpisodeResult]
    planned: int

    @cached_property
    def summary(self) -> Summary:
        """Its figures."""
        return summarise(self.results, self.planned)

    @property
    def agent(self) -> str:
        """The name, with its labels and all that makes it less than a fair camera-driven policy."""
        info = self.run.info
        marks = [
            info.agent.label,
            info.agent.training,
            "sees truth" if info.agent.sees_truth else "",
            f"{info.arguments.ablate} ablated" if info.arguments.ablate else "",
        ]
        return f"{self.name} ({', '.join(filter(None, marks))})" if any(marks) else self.name

    @cached_property
    def in_force(self) -> list[dict[str, float]]:
        """The disturbance of each episode, with what its scenario adds to `disturbance`."""
        return [disturbance_of(each) for each in self.results if each.outcome != "error"] or [self.disturbance]

    @cached_property
    def labels(self) -> dict[str, float | str]:
        """What stands beside its scores in every table: the settings, with the disturbance as one."""
        fixed = {name: value for name, value in self.settings.items() if name not in Disturbance.model_fields}
        return fixed | {"disturbance": describe_disturbance(self.in_force)}

    @cached_property
    def settings(self) -> dict[str, float | str]:
        """What it was flown under. Numbers are what can be swept."""
        info = self.run.info
        fixed: dict[str, float | str] = {
            "latency": info.agent.latency,
            "executor": info.agent.executor,
            "back end": info.backend,
            "vehicle": info.vehicle,
            "instruction": info.instruction or AS_GENERATED,
        }
        for name, default in Disturbance().model_dump().items():
            values = {settings.get(name, default) for settings in self.in_force}
            fixed[name] = values.pop() if len(values) == 1 else "mixed"
        return fixed

    @property
    def episodes(self) -> frozenset[tuple[object, ...]]:
        """Equal for entries that flew the same scenes and words."""
        instruction = self.run.info.instruction
        return frozenset((each.source, each.split, each.seed, each.opposite, instruction) for each in self.results)


def make_entries(runs: Sequence[Run]) -> list[TableRow]:
    """In the order given."""
    entries = []
    for run in runs:
        flown, planned = defaultdict(list), defaultdict(list)
        for result in run.results:
            flown[frozenset(result.disturbance.items())].append(result)
        for key in run.info.episodes:
            planned[frozenset(key.disturbance.items())].append(key)
        name = _name(run, runs)
        entries += [TableRow(run, name, dict(sorted(key)), flown[key], len(keys)) for key, keys in planned.items()]
    return entries


def varying(entries: Sequence[TableRow]) -> list[str]:
    """The settings that are not the same in all."""
    return [name for name in entries[0].settings if len({entry.settings[name] for entry in entries}) > 1]


def setting_text(value: float | str) -> str:
    """As it is shown."""
    return value if isinstance(value, str) else f"{value:g}"


def _name(run: Run, runs: Sequence[Run]) -> str:
    def looks(each: Run) -> tuple[object, ...]:
        return each.info.agent.name, each.conditions

    if sum(looks(other) == looks(run) for other in runs) == 1:
        return run.info.agent.name
    folder = run.path.resolve().name
    is_unique = sum(other.path.resolve().name == folder for other in runs) == 1
    return f"{run.info.agent.name}, {folder if is_unique else run.path.as_posix()}"
