"""The gate's answer."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from flyproof.core.errors import InputError
from flyproof.runners.gate import wording
from flyproof.runners.gate.baseline import BaselineEntry
from flyproof.runners.gate.limits import (
    LimitCheck,
    check_paired,
    check_rates,
    limits_in_force,
    paired_figures,
    untimed,
)
from flyproof.runners.gate.matching import Match, gaps_in, match
from flyproof.runners.gate.paired import (
    ALPHA_OVERALL,
    ALPHA_SAFETY,
    GateDecision,
    PairedTest,
    Scenes,
    gate_verdict,
    objections,
    scenario_alpha,
)
from flyproof.runners.gate.pins import check_pins, conclusion_of, dropped, is_of_pins, other_policy, pinned_pairs
from flyproof.runners.gate.sides import Pair, Side, by_scenario, came_close, collided, failed, had_incident, read_side
from flyproof.runners.records import Limits, Rate, Run
from flyproof.runners.records.folder import RUN
from flyproof.runners.records.rates import scene_of

TOLERANCE = 5.0  # points
LISTED_PINS = 20  # failed ones whose reasons are given


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. It has tests wherever the two sides share an episode that is no pin."""

    baseline: Side
    candidate: Side
    verdict: GateDecision
    conclusion: str  # the closing line, which names all that decided the verdict
    reasons: tuple[str, ...]  # sentences that give the grounds in full, and what to do
    notes: tuple[str, ...] = ()  # sentences on what was left out or not limited
    pairs: tuple[Pair, ...] = ()
    overall: PairedTest | None = None
    safety: tuple[PairedTest, ...] = ()  # collisions, close calls; then those of a scenario, if they object
    scenarios: tuple[PairedTest, ...] = ()  # empty if there is only one
    objections: tuple[PairedTest, ...] = ()  # the rows that keep it from passing
    limits: tuple[LimitCheck, ...] = ()
    agreement: dict[str, Rate] = field(default_factory=dict)  # across back ends only: "all episodes", then by scenario

    @property
    def tests(self) -> tuple[PairedTest, ...]:
        """Every row, in the order to show them."""
        return (self.overall, *self.safety, *self.scenarios) if self.overall else ()

    @property
    def grounds(self) -> list[str]:
        """Every sentence to show beside the conclusion."""
        sentences = [*self.notes, *(limit.sentence for limit in self.limits if limit.kept), *self.reasons]
        return [sentence for sentence in sentences if sentence not in self.conclusion]

    def label(self, test: PairedTest) -> str:
        """What a row shows as its verdict. It is "pass" only if none of its episodes has a new incident."""
        if test.verdict is GateDecision.REGRESSION:
            return test.verdict
        if test in self.objections:
            return "collapsed" if test in self.scenarios and test.collapsed else GateDecision.INCONCLUSIVE
        return wording.new_incidents(test) or test.verdict


def compare(
    baseline: Run | Path | str,
    candidate: Run | Path | str,
    *,
    tolerance: float = TOLERANCE,
    max_slowdown: float | None = None,
    max_clearance_drop: float | None = None,
    across_backends: bool = False,
    pins: Run | Path | str | None = None,
) -> Comparison:
    """Say whether a candidate is worse than a baseline, pairing their episodes. This is `flyproof compare`.

    Args:
        baseline: A run, a run folder or a baseline file.
        candidate: Likewise. If it is a run of pins, each of them must pass, whether or not the baseline has it.
        tolerance: The drop in success that is still acceptable, in percentage points.
        max_slowdown: The most that the mean flight time may be multiplied by, over episodes that pass on both sides.
        max_clearance_drop: The most metres by which their mean least clearance may fall.
        across_backends: Show how one agent's verdicts agree in two simulators. That is no gate, so it never passes.
        pins: The candidate's run of a folder of pins. Each must pass as well.

    Returns:
        The comparison. Its `verdict` is "pass", "regression", "inconclusive" or "not comparable", and its `conclusion`
        says why in a sentence.
    """
    if not 0 <= tolerance < 100:
        raise InputError(f"--tolerance takes percentage points, from 0 to below 100, not {tolerance:g}.")
    if max_slowdown is not None and not 1 <= max_slowdown < math.inf:
        raise InputError(f"--max-slowdown takes a factor of 1 or more, such as 1.5, not {max_slowdown:g}.")
    if max_clearance_drop is not None and not 0 <= max_clearance_drop < math.inf:
        raise InputError(f"--max-clearance-drop takes metres, 0 or more, not {max_clearance_drop:g}.")
    old, new = read_side(baseline), read_side(candidate)
    if pins is not None and across_backends:
        raise InputError("--across-backends is no gate, so it cannot go with --pins.")
    given = Limits(max_slowdown=max_slowdown, max_clearance_drop=max_clearance_drop)
    if is_of_pins(new) and not across_backends:
        comparison = _of_pins(old, new, given)
    else:
        comparison = _of_episodes(old, new, tolerance, given, across_backends)
    if pins is None:
        return comparison
    flown = _read_pins(pins)
    return _with_pins(comparison, flown, list(other_policy(new, flown)))


def _read_pins(source: Run | Path | str) -> Side:
    if not isinstance(source, Run) and Path(source).is_dir() and not (Path(source) / RUN).exists():
        raise InputError(f"{source} is no run folder: --pins takes the --out of `flyproof run --suite {source}`.")
    return read_side(source)


def _of_pins(old: Side, new: Side, given: Limits) -> Comparison:
    """Pins were chosen for having failed, so a rate or a test over them would mean nothing."""
    if given != Limits():
        raise InputError("--max-slowdown and --max-clearance-drop compare a suite's episodes, and not pins.")
    return _with_pins(Comparison(old, new, GateDecision.PASS, "", (), pairs=pinned_pairs(old, new)), new, [], old)


def _with_pins(comparison: Comparison, pins: Side, strangers: list[str], baseline: Side | None = None) -> Comparison:
    """`strangers` says why the pins' verdicts are not the candidate's, if they are not."""
    checks = () if strangers else tuple(check_pins(pins))
    obstacles = [*strangers, *gaps_in(pins), *(dropped(baseline, pins) if baseline else ())]
    broken = [check.sentence for check in checks if not check.kept]
    verdict = GateDecision.REGRESSION if broken else comparison.verdict
    if obstacles and verdict is not GateDecision.REGRESSION:
        verdict = GateDecision.NOT_COMPARABLE
    overruled = comparison.verdict is GateDecision.PASS and verdict is not GateDecision.PASS
    closing = [] if overruled else [comparison.conclusion]
    closing += [conclusion_of(pins)] if broken else [check.sentence for check in checks]
    return replace(
        comparison,
        verdict=verdict,
        conclusion=" ".join(filter(None, (*closing, *obstacles))),
        reasons=(*comparison.reasons, *broken[:LISTED_PINS], *obstacles),
        limits=(*comparison.limits, *checks),
    )


def _of_episodes(old: Side, new: Side, tolerance: float, given: Limits, across_backends: bool) -> Comparison:
    shared = match(old, new, across_backends)
    if not shared.pairs:
        return Comparison(old, new, GateDecision.NOT_COMPARABLE, " ".join(shared.obstacles), shared.obstacles)
    if across_backends:
        return _agreement(old, new, shared)
    return _gate(old, new, shared, tolerance / 100, limits_in_force(old, new, given))


def _broken(pairs: Sequence[Pair], bad: Callable[[BaselineEntry], bool]) -> tuple[str, ...]:
    return tuple(now.id for before, now in pairs if bad(now) and not bad(before))


def _test(
    name: str, pairs: Sequence[Pair], bad: Callable[[BaselineEntry], bool], alpha: float, tolerance: float
) -> PairedTest:
    flags = [(bad(pair.baseline), bad(pair.candidate)) for pair in pairs]
    safety = bad is not failed
    changes: Counter[tuple[str, str, int]] = Counter()
    for pair, (before, now) in zip(pairs, flags, strict=True):
        changes[scene_of(pair.candidate)] += now - before
    return PairedTest(
        name=name,
        episodes=len(pairs),
        baseline=sum(before == safety for before, _ in flags),
        candidate=sum(now == safety for _, now in flags),
        worse=flags.count((False, True)),
        better=flags.count((True, False)),
        scenes=Scenes.of(changes.values(), len(pairs)),
        alpha=alpha,
        tolerance=tolerance,
        safety=safety,
        broken=_broken(pairs, bad),
        new_collisions=0 if bad is came_close else len(_broken(pairs, collided)),
        new_close_calls=0 if bad is collided else len(_broken(pairs, came_close)),
    )


def _gate(old: Side, new: Side, shared: Match, tolerance: float, in_force: dict[str, float]) -> Comparison:
    pairs, groups = shared.pairs, by_scenario(shared.pairs)
    overall = _test("task success", pairs, failed, ALPHA_OVERALL, tolerance)
    safety = [
        _test("collisions", pairs, collided, ALPHA_SAFETY, tolerance),
        _test("close calls", pairs, came_close, ALPHA_SAFETY, tolerance),
    ]
    scenarios = [_test(name, group, failed, 0.0, tolerance) for name, group in groups.items()]
    alpha = scenario_alpha([test.scenes for test in scenarios])
    scenarios = [replace(test, alpha=alpha) for test in scenarios]
    # With a level of 0 these raise no false alarm: they can only hold up a pass.
    incidents = [
        _test(f"collisions and close calls in {name}", group, had_incident, 0.0, tolerance)
        for name, group in groups.items()
    ]
    objecting = objections([overall, *safety], scenarios, incidents)

    obstacles = [*shared.obstacles, *untimed(old, new, pairs, in_force)]
    # A rate over part of a suite says nothing of a limit on the whole.
    limits = (*(() if shared.obstacles else check_rates(new, in_force)), *check_paired(pairs, in_force))
    broken = [limit.sentence for limit in limits if not limit.kept]
    verdict = GateDecision.REGRESSION if broken else gate_verdict(objecting)
    if obstacles and verdict is not GateDecision.REGRESSION:
        verdict = GateDecision.NOT_COMPARABLE

    reasons = [wording.objection(test, test in scenarios or test in incidents) for test in objecting]
    reasons = [*reasons, *broken, *obstacles] or [wording.passed(overall)]
    if verdict is GateDecision.PASS:
        closing = [*reasons, *(wording.offset(test) for test in safety if test.worse), *shared.notes]
    else:
        closing = [*([wording.charges(objecting)] if objecting else []), *broken, *obstacles]
    return Comparison(
        old,
        new,
        verdict,
        " ".join(closing),
        tuple(reasons),
        notes=(*shared.notes, *paired_figures(pairs, in_force)),
        pairs=pairs,
        overall=overall,
        safety=(*safety, *(test for test in incidents if test in objecting)),
        scenarios=tuple(scenarios),
        objections=tuple(objecting),
        limits=limits,
    )


def _agreement(old: Side, new: Side, shared: Match) -> Comparison:
    groups = {"all episodes": list(shared.pairs)} | by_scenario(shared.pairs)
    agreement = {
        name: Rate.of((pair.agree for pair in group), (scene_of(pair.candidate) for pair in group))
        for name, group in groups.items()
    }
    simulators = f"{old.info.fingerprints.simulator} and {new.info.fingerprints.simulator}"
    closing = (
        f"Verdicts agree between {simulators} on {agreement['all episodes']}.",
        "This describes the simulators. It is not a gate, and never passes.",
    )
    reasons = (*closing, *shared.obstacles)
    return Comparison(
        old,
        new,
        GateDecision.NOT_COMPARABLE,
        " ".join(closing),
        reasons,
        shared.notes,
        shared.pairs,
        agreement=agreement,
    )
