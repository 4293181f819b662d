"""Each row of a paper's table less one of them, paired episode by episode, with two-sided intervals and tests.

Between two runs these are the gate's statistics over scenes (`gate.paired`), made two-sided. A row of k training seeds
has each episode's mean over them, and adds s^2 / k to the variance, where s is the standard deviation of the seeds'
success. Interval and p are then Student's, with Satterthwaite's degrees of freedom. The seeds' term holds some of the
episodes' noise a second time, which errs on the wide side.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, variance
from typing import NamedTuple

from scipy.special import stdtr, stdtrit

from flyproof.core.errors import InputError, unknown_name
from flyproof.runners.gate.paired import mcnemar_p
from flyproof.runners.records import EpisodeResult, Run, Setup
from flyproof.runners.records.episode import SCENE, SETUP
from flyproof.runners.records.folder import EPISODES
from flyproof.runners.records.rates import Interval, scene_of
from flyproof.runners.report.entries import TableRow, setting_text, varying
from flyproof.runners.report.tables import Grouping, PaperTable, as_csv
from flyproof.scenarios.vehicle import SENSOR_FIELDS

_NORMAL = 1e9  # degrees of freedom
Key = tuple[object, ...]


class Difference(NamedTuple):
    """Success of `row` less that of `reference`, as a fraction, on the episodes that both have a verdict for."""

    row: str
    reference: str
    group: str  # empty for all of them
    episodes: int
    scenes: int
    difference: float
    interval: Interval
    p_value: float


def differences(entries: Sequence[TableRow], against: str, by: Grouping) -> list[Difference]:
    """`against` is a row's name, its agent or its path. If that is a sweep, each row meets the step that it flew."""
    references = _references(entries, against)
    found: list[Difference] = []
    for row in (entry for entry in entries if entry not in references):
        alike = [each for each in references if len(references) == 1 or each.disturbance == row.disturbance]
        if not alike:
            raise InputError(f"{against} was not flown at the disturbance of {_title(row, entries)}.")
        found += _paired(row, alike[0], by, _title(row, entries), _title(alike[0], entries))
    if not found:
        raise InputError(f"There is no other row to hold against {against}.")
    return found


def differences_table(found: Sequence[Difference], by: Grouping) -> PaperTable:
    rows: list[Sequence[str]] = [["Row", "Against", by.capitalize(), "n", "Difference", "95% interval", "p"]]
    for each in found:
        points = [f"{100 * share:+.1f}".replace("-", "\u2212") for share in (each.difference, *each.interval)]
        p_value = "< 0.001" if each.p_value < 0.001 else f"{each.p_value:.3f}"
        figures = [str(each.episodes), points[0], f"{points[1]} to {points[2]}", p_value]
        rows.append([each.row, each.reference, each.group or "All", *figures])
    notes = [
        "Differences in task success, in percentage points, on the n episodes that both flew.",
        "Intervals and p are two-sided and paired, count scenes, and include the spread of any training seeds.",
        "They are not corrected for the number of rows.",
    ]
    return PaperTable(rows, 3, notes)


def differences_csv(found: Sequence[Difference], by: Grouping) -> str:
    return as_csv(
        {
            **{by if name == "group" else name: value for name, value in each._asdict().items() if name != "interval"},
            **dict(zip(("low", "high"), each.interval, strict=True)),
        }
        for each in found
    )


def _references(entries: Sequence[TableRow], against: str) -> list[TableRow]:
    def is_at(entry: TableRow) -> bool:
        return not entry.seeds and entry.run.path.resolve() == Path(against).resolve()

    found = [entry for entry in entries if is_at(entry)] or [entry for entry in entries if entry.name == against]
    if not found:
        raise unknown_name("row for --against", against, dict.fromkeys(entry.name for entry in entries))
    if len({id(entry.run) for entry in found}) > 1:
        raise InputError(f"Several rows are {against}: give --against the path of one run.")
    return found


def _title(entry: TableRow, entries: Sequence[TableRow]) -> str:
    return ", ".join([entry.agent, *(f"{name} {setting_text(entry.settings[name])}" for name in varying(entries))])


def _paired(row: TableRow, reference: TableRow, by: Grouping, *titles: str) -> Iterator[Difference]:
    sides = [[_verdicts(seed) for seed in each.seeds or [each]] for each in (row, reference)]
    shared = [key for key in sides[0][0] if all(key in seed for side in sides for seed in side)]
    if obstacle := _obstacle(row.run, reference.run, [(sides[0][0][key], sides[1][0][key]) for key in shared]):
        raise InputError(f"{titles[0]} cannot be paired with {titles[1]}: {obstacle}.")
    groups = defaultdict(list)
    for key in shared:
        groups[getattr(sides[0][0][key], by) or getattr(sides[1][0][key], by)].append(key)
    for group, keys in [("", shared), *(groups.items() if len(groups) > 1 else ())]:
        passes = [[[float(seed[key].outcome == "passed") for key in keys] for seed in side] for side in sides]
        scenes = [scene_of(sides[0][0][key]) for key in keys]
        yield Difference(
            titles[0], titles[1], group, len(keys), len(set(scenes)), *paired_difference(passes[0], passes[1], scenes)
        )


def paired_difference(
    ours: Sequence[Sequence[float]], theirs: Sequence[Sequence[float]], scenes: Sequence[object]
) -> tuple[float, Interval, float]:
    """The difference, its 95% interval and p. Each side has 1 or 0 for each of its training seeds and each episode."""
    net: dict[object, float] = defaultdict(float)
    for scene, one, other in zip(scenes, zip(*ours, strict=True), zip(*theirs, strict=True), strict=True):
        net[scene] += fmean(one) - fmean(other)
    size, total = len(scenes) / len(net), len(net) + 2  # with one scene added that got better, and one that got worse
    changes = [change / size for change in net.values()]
    middle = sum(changes) / total
    spreads = [(variance(map(fmean, side)) / len(side), len(side) - 1) for side in (ours, theirs) if len(side) > 1]
    of_scenes = ((sum(change**2 for change in changes) + 2) / total - middle**2) / total
    error = math.sqrt(of_scenes + sum(spread for spread, _ in spreads))
    freedom = error**4 / max(sum(spread**2 / degrees for spread, degrees in spreads), error**4 / _NORMAL)
    reach = float(stdtrit(freedom, 0.975)) * error
    if spreads:
        p_value = 2 * float(stdtr(freedom, -abs(middle) / error))
    else:
        better, worse = sum(change > 0 for change in changes), sum(change < 0 for change in changes)
        p_value = min(1.0, 2 * mcnemar_p(max(better, worse), min(better, worse)))
    return fmean(changes), (max(-1.0, middle - reach), min(1.0, middle + reach)), p_value


def _verdicts(entry: TableRow) -> dict[Key, EpisodeResult]:
    return {(*scene_of(each), each.opposite, each.pin): each for each in entry.results if each.outcome != "error"}


def _obstacle(one: Run, other: Run, pairs: Sequence[tuple[EpisodeResult, EpisodeResult]]) -> str | None:
    """Words, sensors and disturbances may differ. What a seed lays out, and what judges it, may not."""
    if not (one.results and other.results):
        return "one has no episodes, as a leaderboard has none. Give its baseline file or its run folder"
    if not pairs:
        return "they share no episode"
    if one.info.fingerprints.checks != other.info.fingerprints.checks:
        return "they were judged by different checks. `flyproof rescore` judges the older again"
    if one.info.fingerprints.suite == other.info.fingerprints.suite:
        return None
    for ours, theirs in pairs:
        layout = _settings(one, ours)
        if layout is None or layout != _settings(other, theirs):
            layout = _recorded(one, ours)
            if layout is None or layout != _recorded(other, theirs):
                return f"nothing shows that {ours.id} is the same scene in both. Fly both on one scenario and airframe"
    return None


def _settings(run: Run, result: EpisodeResult) -> Key | None:
    """All that decides the scene of a seed."""
    if (settings := run.info.episode_settings) is None or result.scenario not in settings.scenarios:
        return None
    airframe = {name: value for name, value in settings.vehicle.items() if name not in ("name", *SENSOR_FIELDS)}
    return run.info.fingerprints.suite.rpartition("/")[0], settings.scenarios[result.scenario], airframe


def _recorded(run: Run, result: EpisodeResult) -> Key | None:
    """For a scenario file whose wording was edited, and for a run of release 0.2."""
    folder = run.path / EPISODES / result.id
    try:
        return (folder / SCENE).read_bytes(), Setup.read(folder / SETUP).model_dump(include={"start", "target"})
    except (OSError, InputError):
        return None
