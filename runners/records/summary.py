"""summary.json: the figures of a run. Every rate is a fraction of the episodes that have a verdict."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from pydantic import Field

from flyproof.core.storage import Document, Stored
from flyproof.runners.records.rates import Interval, Rate, scene_of
from flyproof.runners.records.result import EpisodeResult, stopped_at_first_call


class Tally(Stored):
    """The figures of any group of episodes."""

    episodes: int  # passed + failed + errors
    passed: int
    failed: int
    errors: int
    success_rate: float | None
    interval: Interval | None
    endpoint_success_rate: float | None
    endpoint_interval: Interval | None
    endpoint_successes: int
    endpoint_successes_failing_task: int
    collisions: int
    close_calls: int
    pairs: Rate  # opposite pairs with both flown correctly
    causes: dict[str, int]  # failures by primary cause, the commonest first
    metrics: dict[str, float]  # means over the episodes that have a value
    # A summary that was stored by release 0.2 has none of the rest.
    scenes: int | None = None  # of the episodes that have a verdict; the intervals count these
    endings: dict[str, int] = Field(default_factory=dict)  # flights by `EpisodeResult.ending`, the commonest first
    stopped_at_first_call: int = 0  # failures in which the policy's only answer was to stop

    @property
    def success(self) -> Rate:
        """Task success."""
        return Rate(count=self.passed, total=self.passed + self.failed, rate=self.success_rate, interval=self.interval)


class Summary(Tally, Document):
    """A whole run."""

    planned: int
    partial: bool  # some episodes have not been flown
    incomplete: bool  # partial, or some ended in `error`
    by_scenario: dict[str, Tally]
    by_family: dict[str, Tally]
    by_tag: dict[str, Tally]
    by_disturbance: dict[str, Tally]  # keys such as "wind=3", "gusts=1, wind=3" and "none"
    by_factor: dict[str, Tally] = Field(default_factory=dict)  # keys such as "wording: held out" and "wording: seen"


def tally(results: Sequence[EpisodeResult]) -> Tally:
    """Count a group of episodes."""
    judged = [result for result in results if result.outcome != "error"]
    failures = [result for result in judged if result.outcome == "failed"]
    success = Rate.of((result.outcome == "passed" for result in judged), map(scene_of, judged))
    measured = [result for result in judged if result.endpoint_success is not None]
    endpoint = Rate.of((bool(result.endpoint_success) for result in measured), map(scene_of, measured))
    return Tally(
        episodes=len(results),
        passed=success.count,
        failed=len(failures),
        errors=len(results) - len(judged),
        success_rate=success.rate,
        interval=success.interval,
        endpoint_success_rate=endpoint.rate,
        endpoint_interval=endpoint.interval,
        endpoint_successes=endpoint.count,
        endpoint_successes_failing_task=sum(bool(result.endpoint_success) for result in failures),
        collisions=sum(result.collision for result in judged),
        close_calls=sum(result.close_call for result in judged),
        pairs=_pairs(judged),
        causes=_commonest_first(result.cause or "unknown" for result in failures),
        metrics=_mean_metrics(judged),
        scenes=len(set(map(scene_of, judged))),
        endings=_commonest_first(result.ending for result in judged if result.ending),
        stopped_at_first_call=sum(map(stopped_at_first_call, failures)),
    )


def summarise(results: Sequence[EpisodeResult], planned: int) -> Summary:
    """Count a run that was to hold `planned` episodes."""
    overall = tally(results)
    partial = len(results) < planned
    return Summary(
        **dict(overall),
        planned=planned,
        partial=partial,
        incomplete=partial or overall.errors > 0,
        by_scenario=_tally_by(results, lambda result: [result.scenario]),
        by_family=_tally_by(results, lambda result: [result.family] if result.family else []),
        by_tag=dict(sorted(_tally_by(results, lambda result: result.tags).items())),
        by_disturbance=_tally_by(results, lambda result: [disturbance_label(result)]),
        by_factor=dict(sorted(_tally_by(results, factor_labels).items())),
    )


def factor_labels(result: EpisodeResult) -> list[str]:
    """Its keys in `Summary.by_factor`."""
    return [f"{factor}: {'held out' if held_out else 'seen'}" for factor, held_out in result.factors.items()]


def disturbance_label(result: EpisodeResult) -> str:
    """Its key in `Summary.by_disturbance`."""
    return ", ".join(f"{name}={value:g}" for name, value in sorted(disturbance_of(result).items())) or "none"


def disturbance_of(result: EpisodeResult) -> dict[str, float]:
    """All that was in force, whether the scenario, the suite or the command set it."""
    return result.disturbed | result.disturbance


def _commonest_first(labels: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(labels).items(), key=lambda item: (-item[1], item[0])))


def _tally_by(results: Sequence[EpisodeResult], labels: Callable[[EpisodeResult], Iterable[str]]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for result in results:
        for label in labels(result):
            groups[label].append(result)
    return {label: tally(group) for label, group in groups.items()}


def _pairs(judged: Sequence[EpisodeResult]) -> Rate:
    groups = defaultdict(list)
    for result in judged:
        groups[result.scene_key].append(result)
    pairs = [group for group in groups.values() if sorted(each.opposite for each in group) == [False, True]]
    passes = (all(result.outcome == "passed" for result in pair) for pair in pairs)
    return Rate.of(passes, (scene_of(first) for first, _ in pairs))


def _mean_metrics(judged: Sequence[EpisodeResult]) -> dict[str, float]:
    values = defaultdict(list)
    for result in judged:
        for name, value in result.metrics.items():
            if value is not None:
                values[name].append(value)
    return {name: fmean(values[name]) for name in sorted(values)}
