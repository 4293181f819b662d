"""Runs as the rows of a paper's table: one for each run, or set of training seeds, and each disturbance setting."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flyproof.core.errors import InputError
from flyproof.runners.records import EpisodeResult, Run, Summary, summarise
from flyproof.runners.records.info import AS_GENERATED, describe_disturbance
from flyproof.runners.records.summary import disturbance_of
from flyproof.runners.report.shipped import KeptRun
from flyproof.scenarios.disturbance import Disturbance


@dataclass(frozen=True, eq=False)
class TableRow:
    """One run at one setting of its sweep. With `seeds`, `run` is the first of them and `results` has them all."""

    run: Run
    name: str  # the agent's, with its folder's where nothing else tells two runs apart
    disturbance: dict[str, float]
    results: Sequence[EpisodeResult]
    planned: int
    seeds: tuple["TableRow", ...] = ()  # runs of one policy, trained several times

    @cached_property
    def summary(self) -> Summary:
        """Its figures."""
        return summarise(self.results, self.planned) if self.run.results else self.run.summary

    @property
    def untrained(self) -> Sequence[str]:
        """The scenarios that its agent was not trained for."""
        return self.run.info.untrained or (self.run.not_trained_for if isinstance(self.run, KeptRun) else ())

    @property
    def agent(self) -> str:
        """The name, with its labels and all that makes it less than a fair camera-driven policy."""
        info = self.run.info
        marks = [
            f"{len(self.seeds)} seeds" if self.seeds else info.agent.label,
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
        stated = self.run.stated_disturbance if isinstance(self.run, KeptRun) and not self.disturbance else None
        return fixed | {"disturbance": stated or describe_disturbance(self.in_force)}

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
        return frozenset((each.scenario, each.split, each.seed, each.opposite, instruction) for each in self.results)


def make_entries(runs: Sequence[Run], seeds: Mapping[str, Sequence[Run]] | None = None) -> list[TableRow]:
    """In the order given. `seeds` has the runs of each policy that was trained several times, by its name."""
    pooled = [row for name, trained in (seeds or {}).items() for row in _pooled(name, trained)]
    return pooled + [row for run in runs for row in _rows(run, _name(run, runs))]


def _rows(run: Run, name: str) -> list[TableRow]:
    if not run.info.episodes:
        return [TableRow(run, name, {}, (), run.summary.planned)]
    flown, planned = defaultdict(list), defaultdict(list)
    for result in run.results:
        flown[frozenset(result.disturbance.items())].append(result)
    for key in run.info.episodes:
        planned[frozenset(key.disturbance.items())].append(key)
    return [TableRow(run, name, dict(sorted(key)), flown[key], len(keys)) for key, keys in planned.items()]


def _pooled(name: str, runs: Sequence[Run]) -> list[TableRow]:
    """Whatever else differed between the runs would pass for the spread of training."""
    if len(runs) < 2:
        raise InputError(f"--seeds {name} needs two runs or more to have a spread.")

    def flown(run: Run) -> dict[str, object]:
        info = run.info
        return {
            "episodes": (info.fingerprints.suite, sorted(key.id for key in info.episodes)),
            "checks": info.fingerprints.checks,
            "simulator": info.fingerprints.simulator,
            "latency": info.agent.latency,
            "executor": info.agent.executor,
            "ablation": info.arguments.ablate,
            "access to the simulator's truth": info.agent.sees_truth,
        }

    first = flown(runs[0])
    for run in runs:
        if not run.results or run.summary.incomplete:
            raise InputError(f"--seeds {name}: {run.path} does not have a verdict for each of its episodes.")
        if other := next((setting for setting, value in flown(run).items() if value != first[setting]), None):
            raise InputError(f"--seeds {name}: {runs[0].path} and {run.path} differ in their {other}.")
    steps = defaultdict(list)
    for row in (row for run in runs for row in _rows(run, name)):
        steps[tuple(row.disturbance.items())].append(row)
    return [
        replace(
            rows[0],
            results=[result for row in rows for result in row.results],
            planned=sum(row.planned for row in rows),
            seeds=tuple(rows),
        )
        for rows in steps.values()
    ]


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
    if not run.info.episodes:
        return f"{run.info.agent.name}, {run.info.arguments.subject} in {run.path.name}"
    folder = run.path.resolve().name
    is_unique = sum(other.path.resolve().name == folder for other in runs) == 1
    return f"{run.info.agent.name}, {folder if is_unique else run.path.as_posix()}"
