"""Results that were kept without their run folders, as rows of a table: baseline files and leaderboards."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.storage import reading
from flyproof.runners.gate import Baseline
from flyproof.runners.records import EpisodeKey, EpisodeResult, Run, RunInfo, Summary, read_run
from flyproof.runners.records.info import RunHeader
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.scenario import load_scenario, scenario_names

_SETTING = re.compile(rf"-({'|'.join(Disturbance.model_fields)})(\d+(?:\.\d+)?(?:e[+-]\d+)?)")  # in an id


@dataclass(frozen=True, repr=False)
class KeptRun(Run):
    """Its `path` is a file. A baseline has each episode's verdict and no flight; a leaderboard has only totals."""

    stated_disturbance: str | None = None
    totals: Summary | None = None
    not_trained_for: tuple[str, ...] = ()

    @cached_property
    def summary(self) -> Summary:
        return self.totals or super().summary


def read_sources(paths: Sequence[Path], agents: Collection[str] = (), beside: Sequence[Run] = ()) -> list[Run]:
    """Run folders, baseline files and leaderboards, in the order given.

    Of a leaderboard come the `agents`, or with none all, on the suites that the other sources or `beside` flew.
    """
    boards = [path for path in paths if path.is_file() and _is_leaderboard(path)]
    if agents and not boards:
        raise InputError("--agent picks rows of a leaderboard.json, and none is given.")
    runs = {path: _baseline(path) if path.is_file() else read_run(path) for path in paths if path not in boards}
    others = [*beside, *runs.values()]
    return [run for path in paths for run in ([runs[path]] if path in runs else _standings(path, agents, others))]


def _is_leaderboard(path: Path) -> bool:
    with suppress(InputError), reading(path):
        content = json.loads(path.read_bytes())
        if "standings" in content or "marks" in content:
            return "standings" in content
    raise InputError(f"{path} is not a run folder, a baseline file or a leaderboard.json.")


def _baseline(path: Path) -> KeptRun:
    baseline = Baseline.read(path)
    shipped = {mark.scenario for mark in baseline.marks}.intersection(scenario_names())
    families = {name: load_scenario(name).family for name in shipped}
    results = []
    for mark in baseline.marks:
        variation = mark.id.removeprefix(mark.scenario)  # only its id tells of that
        fields = mark.model_dump(exclude={"time", "clearance"}) | {
            "source": mark.scenario,
            "family": families.get(mark.scenario, ""),
            "opposite": "-opposite" in variation,
            "disturbance": dict(_SETTING.findall(variation)),
        }
        with reading(path):
            results.append(EpisodeResult.model_validate(fields))
    if len({result.id for result in results}) != baseline.planned or len(results) != baseline.planned:
        raise InputError(f"{path} does not list each of its {baseline.planned} episodes once: restore it.")
    keys = [EpisodeKey.model_validate(result.model_dump()) for result in results]
    return KeptRun(path, _info(baseline, keys), tuple(results), baseline.disturbance or "not recorded")


def _standings(path: Path, agents: Collection[str], others: Sequence[Run]) -> list[KeptRun]:
    from flyproof.runners.report.leaderboard import Leaderboard  # which lays out its own table with this package

    standings = Leaderboard.read(path).standings
    for agent in sorted(set(agents) - standings.keys()):
        raise unknown_name(f"agent in {path}", agent, standings)
    suites, prints = {run.info.arguments.suite for run in others}, {run.info.fingerprints.suite for run in others}
    runs = [
        KeptRun(
            path,
            _info(each.run, []),
            (),
            each.conditions.rpartition(", disturbance ")[2] or "not recorded",
            each.summary,
            tuple(each.untrained),
        )
        for agent in dict.fromkeys(agents or standings)
        for suite, each in standings[agent].items()
        if not others or suite in suites or each.run.fingerprints.suite in prints
    ]
    if not runs:
        held = ", ".join(dict.fromkeys(suite for row in standings.values() for suite in row))
        raise InputError(f"{path} has results on {held}, and none of the runs is of one of those suites.")
    return runs


def _info(header: RunHeader, keys: Sequence[EpisodeKey]) -> RunInfo:
    return RunInfo(**{name: getattr(header, name) for name in RunHeader.model_fields}, episodes=tuple(keys))
