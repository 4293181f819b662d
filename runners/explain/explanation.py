"""`flyproof explain`: the slices in which a policy fails, worst first, and what its failures went to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.storage import Document, Stored
from flyproof.runners.explain.circumstances import Circumstances, read_circumstances
from flyproof.runners.explain.permutation import PermutationTest
from flyproof.runners.explain.slices import Flags, Slice, make_slices, one_sided
from flyproof.runners.records import EpisodeRecord, EpisodeResult, Rate, Run, read_run
from flyproof.runners.records.episode import SETUP
from flyproof.runners.records.folder import EPISODES
from flyproof.runners.records.rates import scene_of

ALPHA = 0.02  # the chance of any finding at all for a policy that fails at random
MOST_FINDINGS = 8
LEAST_SCENES = 3  # in a slice
FINE_CUTS = 400  # among which a finding's own limit is chosen
MOST_EPISODES = 20_000  # that are searched


class Finding(Stored):
    """A slice that fails more than chance explains. Its figures leave out the episodes of earlier findings."""

    dimension: str  # such as "word", "colour", "range" or "scenario"
    value: str  # such as "violet" or "above 6 m"
    description: str  # it can follow "it fails when"
    above: float | None = None  # the limits of a slice of a number
    below: float | None = None
    failed: Rate
    elsewhere: Rate  # failures among the other episodes of the same scenarios; for a scenario, among all others
    p_value: float  # corrected for all the slices
    same_as: tuple[str, ...] = ()  # descriptions of other slices that hold just the same episodes
    causes: dict[str, int]  # of its failures, the commonest first
    mistakes: dict[str, int]  # likewise
    episodes: tuple[str, ...]  # the ids of its failures


class Explanation(Document):
    """What `flyproof explain --json` prints."""

    failed: Rate  # of the episodes that have a verdict
    scenes: int
    slices: int  # how many were looked at
    findings: tuple[Finding, ...]  # the strongest first
    unexplained: int  # failures that are in no finding
    mistakes: dict[str, tuple[str, ...]]  # the ids of the failures by `Mistake`, the commonest first
    notes: tuple[str, ...] = ()

    @property
    def conclusion(self) -> str:
        """What was found, in a few sentences."""
        if not self.failed.total:
            return "No episode has a verdict."
        if self.failed.count in (0, self.failed.total):
            return f"{'Every' if self.failed.count else 'No'} episode failed, so no slice can stand out."
        if not self.findings:
            return (
                f"None of {self.slices:,} slices fails more than chance explains. "
                f"A weakness that is slight, or rare in these {self.scenes:,} scenes, would not show."
            )
        held = f"{self.failed.count - self.unexplained:,} of the {self.failed.count:,} failures"
        if len(self.findings) == 1:
            return f"1 of {self.slices:,} slices fails more than chance explains. It holds {held}."
        return (
            f"{len(self.findings)} of {self.slices:,} slices fail more than chance explains. They hold {held}. "
            "Each is counted among the episodes that those before it leave."
        )


class _Candidate(NamedTuple):
    score: float
    p_value: float
    slice: Slice
    among: Flags  # the episodes that were searched


def explain(run: Run | Path | str, on_damage: Callable[[str], None] | None = None) -> Explanation:
    """Find the kinds of episode that a policy fails. Nothing is flown or written.

    Args:
        run: A run or its folder, of this or an earlier release, finished or not.
        on_damage: Hears one line for each damaged file. Its episode still counts in the slices that its result shows.

    Returns:
        The findings, which are the same every time for the same run.
    """
    run = run if isinstance(run, Run) else read_run(run)
    judged = [result for result in run.results if result.outcome != "error"]
    facts, notes, unread = [], [], 0
    passed_all = all(result.outcome == "passed" for result in judged)
    for result in judged:
        record = EpisodeRecord(run.path / EPISODES / result.id)
        facts.append(Circumstances())
        try:
            if not passed_all and (record.path / SETUP).exists():
                facts[-1] = read_circumstances(record)
        except InputError as error:
            if on_damage:
                on_damage(str(error))
        unread += not passed_all and facts[-1].light is None
    if unread:
        notes.append(f"The scenes of {unread:,} episodes could not be read, so only their words and settings count.")
    if run.summary.incomplete:
        notes.append(f"Only {len(judged):,} of the run's {run.summary.planned:,} episodes have a verdict.")
    return explain_results(judged, facts, notes)


def explain_results(
    results: Sequence[EpisodeResult], circumstances: Sequence[Circumstances], notes: Sequence[str] = ()
) -> Explanation:
    """Of episodes that all have a verdict."""
    failures = {result.id: facts for result, facts in zip(results, circumstances, strict=True) if _failed(result)}
    mistakes = defaultdict(list)
    for episode, facts in failures.items():
        if facts.mistake:
            mistakes[str(facts.mistake)].append(episode)
    scenes = list(dict.fromkeys(map(scene_of, results)))
    kept = set(scenes[:: 1 + (len(results) - 1) // MOST_EPISODES or 1])
    searched = [index for index, result in enumerate(results) if scene_of(result) in kept]
    if len(searched) < len(results):
        notes = [*notes, f"The findings are of {len(searched):,} episodes, taken evenly from the run."]
    search = _Search([results[index] for index in searched], [circumstances[index] for index in searched])
    findings = search.findings()
    return Explanation(
        failed=_failure_rate(results),
        scenes=len(scenes),
        slices=len(search.slices) + len(search.scenarios),
        findings=findings,
        unexplained=len(failures.keys() - {episode for finding in findings for episode in finding.episodes}),
        mistakes={name: tuple(ids) for name, ids in sorted(mistakes.items(), key=lambda item: -len(item[1]))},
        notes=tuple(notes),
    )


class _Search:
    """Takes the worst slice, sets its episodes aside and looks again, so that one fault gives one finding.

    Scenarios differ in their words and their difficulty alike. So any other slice is held against the rest of the same
    scenarios, and the scenarios are held against each other in a test of their own.
    """

    def __init__(self, results: Sequence[EpisodeResult], circumstances: Sequence[Circumstances]) -> None:
        self.results, self.circumstances = results, circumstances
        self.failed = np.array([_failed(result) for result in results], dtype=float)
        numbers: dict[object, int] = {}
        self.scene = np.array([numbers.setdefault(scene_of(result), len(numbers)) for result in results], dtype=int)
        self.scenario = np.array([result.scenario for result in results], dtype=str)
        everything = np.ones(len(results), bool)
        self.slices = self._large_enough(make_slices(results, circumstances), everything)
        names = dict.fromkeys(self.scenario.tolist())
        scenarios = [Slice("scenario", name, f"the scenario is {name}", self.scenario == name) for name in names]
        self.scenarios = self._large_enough(scenarios, everything)

    def findings(self) -> tuple[Finding, ...]:
        found: list[Finding] = []
        left, unreported = np.ones((2, len(self.results)), bool)
        tests = 2 if self.scenarios else 1
        while len(found) < MOST_FINDINGS:
            candidates = self._worst_slice(left), self._worst_scenario(left & unreported)
            significant = [each for each in candidates if each and each.p_value * tests <= ALPHA]
            if not significant:
                break
            best = max(significant, key=lambda each: each.score)
            found.append(self._finding(best, best.p_value * tests))
            # A hard scenario may have a weak slice of its own, so its episodes stay in the search for slices.
            (unreported if best.slice.dimension == "scenario" else left)[best.slice.members] = False
        return tuple(found)

    def _large_enough(self, slices: Iterable[Slice], among: Flags) -> list[Slice]:
        return [
            each
            for each in slices
            if (among & ~each.members).any() and len(np.unique(self.scene[each.members & among])) >= LEAST_SCENES
        ]

    def _worst_slice(self, among: Flags) -> _Candidate | None:
        test = PermutationTest(self.failed[among], self.scene[among].tolist(), self.scenario[among].tolist())
        if not test.possible or not (slices := self._large_enough(self.slices, among)):
            return None
        members = np.array([each.members[among] for each in slices])
        score, worst = _highest(test, members, slices)
        p_value = test.p_value(members, score)
        if worst.measure and p_value <= ALPHA:
            # With a coarse limit, the few episodes just beyond it would come up as a finding of their own.
            finer = [worst, *self._large_enough(one_sided(worst.measure, FINE_CUTS), among)]
            _, worst = _highest(test, np.array([each.members[among] for each in finer]), finer)
        # To rank it beside a scenario, it is held against all the rest too: a fault may be why that scenario is hard.
        overall = PermutationTest(self.failed[among], self.scene[among].tolist(), [0] * int(among.sum()))
        return _Candidate(float(overall.scores(worst.members[None, among])[0]), p_value, worst, among.copy())

    def _worst_scenario(self, among: Flags) -> _Candidate | None:
        """Each scene is one outcome here, its share of failures, since not every scenario is flown in pairs."""
        if not (slices := self._large_enough(self.scenarios, among)):
            return None
        scenes, firsts, index = np.unique(self.scene[among], return_index=True, return_inverse=True)
        shares = np.bincount(index, self.failed[among]) / np.bincount(index)
        test = PermutationTest(shares, scenes.tolist(), [0] * len(scenes))
        if not test.possible:
            return None
        members = np.array([each.members[among][firsts] for each in slices])
        score, worst = _highest(test, members, slices)
        return _Candidate(score, test.p_value(members, score), worst, among)

    def _finding(self, candidate: _Candidate, p_value: float) -> Finding:
        found, among = candidate.slice, candidate.among
        inside, outside = found.members & among, ~found.members & among
        if found.dimension != "scenario":
            outside &= np.isin(self.scenario, np.unique(self.scenario[inside]))
        twins = [each for each in self.slices if each is not found and np.array_equal(each.members & among, inside)]
        failures = np.flatnonzero(inside & (self.failed > 0)).tolist()
        return Finding(
            dimension=found.dimension,
            value=found.value,
            description=found.description,
            above=found.above,
            below=found.below,
            failed=_failure_rate([self.results[index] for index in np.flatnonzero(inside).tolist()]),
            elsewhere=_failure_rate([self.results[index] for index in np.flatnonzero(outside).tolist()]),
            p_value=p_value,
            same_as=tuple(each.description for each in twins if each.measure is None)[:5],
            causes=dict(Counter(self.results[index].cause or "unknown" for index in failures).most_common()),
            mistakes=dict(
                Counter(str(kind) for index in failures if (kind := self.circumstances[index].mistake)).most_common()
            ),
            episodes=tuple(self.results[index].id for index in failures),
        )


def _highest(test: PermutationTest, members: Flags, slices: Sequence[Slice]) -> tuple[float, Slice]:
    """Of equal scores, the first."""
    scores = test.scores(members)
    index = int(np.flatnonzero(scores >= scores.max() - 1e-4)[0])
    return float(scores[index]), slices[index]


def _failed(result: EpisodeResult) -> bool:
    return result.outcome == "failed"


def _failure_rate(results: Sequence[EpisodeResult]) -> Rate:
    return Rate.of(map(_failed, results), map(scene_of, results))
