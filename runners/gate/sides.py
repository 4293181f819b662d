"""The baseline and the candidate, and an episode that both have flown."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from flyproof.runners.gate.baseline import Baseline, BaselineEntry
from flyproof.runners.records import Rate, Run, read_run
from flyproof.runners.records.info import RunHeader
from flyproof.runners.records.rates import scene_of


@dataclass(frozen=True)
class Side:
    """The baseline or the candidate."""

    label: str  # its path, as given
    info: RunHeader
    conditions: str  # what belongs beside its score
    planned: int
    marks: tuple[BaselineEntry, ...]
    run: Run | None = None  # None for a baseline file

    @property
    def judged(self) -> list[BaselineEntry]:
        """The episodes that have a verdict."""
        return [mark for mark in self.marks if mark.outcome != "error"]

    @property
    def ids(self) -> set[str]:
        """Of the episodes that it was to fly, as far as they are known."""
        return {key.id for key in self.run.info.episodes} if self.run else {mark.id for mark in self.marks}

    @property
    def success(self) -> Rate:
        """Over all of its episodes, shared or not."""
        return Rate.of((mark.outcome == "passed" for mark in self.judged), map(scene_of, self.judged))


def read_side(source: Run | Path | str) -> Side:
    """From a run, a run folder or a baseline file."""
    if not isinstance(source, Run):
        path = Path(source)
        if not path.is_dir():
            baseline = Baseline.read(path)
            conditions = f"{baseline.conditions}, disturbance {baseline.disturbance or 'not recorded'}"
            return Side(str(path), baseline, conditions, baseline.planned, baseline.marks)
        source = read_run(path)
    marks = tuple(map(BaselineEntry.of, source.results))
    return Side(str(source.path), source.info, source.conditions, len(source.info.episodes), marks, source)


def failed(mark: BaselineEntry) -> bool:
    return mark.outcome != "passed"


def collided(mark: BaselineEntry) -> bool:
    return mark.collision


def came_close(mark: BaselineEntry) -> bool:
    return mark.close_call


def had_incident(mark: BaselineEntry) -> bool:
    return mark.collision or mark.close_call


class Pair(NamedTuple):
    """One episode, with a verdict on both sides."""

    baseline: BaselineEntry
    candidate: BaselineEntry

    @property
    def worse(self) -> bool:
        """It newly fails, collides or comes too near a person. Nothing else that users read is called "worse"."""
        return any(has(self.candidate) and not has(self.baseline) for has in (failed, collided, came_close))

    @property
    def better(self) -> bool:
        """It lost one of those faults and gained none."""
        return not self.worse and Pair(self.candidate, self.baseline).worse

    @property
    def agree(self) -> bool:
        """The two verdicts are the same."""
        return self.baseline.outcome == self.candidate.outcome


def by_scenario(pairs: Iterable[Pair]) -> dict[str, list[Pair]]:
    """Empty if there is only one, which the figures of all episodes cover."""
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.candidate.scenario].append(pair)
    return dict(groups) if len(groups) > 1 else {}
