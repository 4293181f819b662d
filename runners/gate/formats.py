"""A comparison for a terminal, a pull request and a CI system's test tab."""

from collections.abc import Sequence
from typing import NamedTuple

from flyproof.core.escaping import markdown_text
from flyproof.runners.gate.baseline import BaselineEntry
from flyproof.runners.gate.comparison import Comparison
from flyproof.runners.gate.paired import GateDecision, PairedTest
from flyproof.runners.gate.sides import Side
from flyproof.runners.records.junit import Case, Fault, encode_junit

LISTED = 20  # episodes named one by one
CELL = 200  # characters: a pull-request comment has a limit, and an agent's exception has none

_FAULTS: dict[GateDecision, Fault] = {
    GateDecision.REGRESSION: "failure",
    GateDecision.INCONCLUSIVE: "failure",
    GateDecision.NOT_COMPARABLE: "error",
}


class _Grid(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[list[str]]


def comparison_markdown(comparison: Comparison) -> str:
    """GitHub's flavour."""
    blocks = [f"### Flyproof: {comparison.verdict}", f"**{markdown_text(comparison.conclusion)}**"]
    blocks += filter(None, ["\n".join(f"- {markdown_text(line)}" for line in comparison.grounds)])
    blocks += map(markdown_text, describe_sides(comparison))
    for grid in filter(None, (figures_table(comparison), changed_episodes(comparison))):
        rows = [
            grid.header,
            ["---"] * len(grid.header),
            *([markdown_text(cell[:CELL]) for cell in row] for row in grid.rows),
        ]
        blocks += [f"**{grid.title}**", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join(blocks) + "\n"


def comparison_junit(comparison: Comparison) -> bytes:
    """The gate, each row and each limit as a test. It has no failure or error only when the gate passes."""
    verdict, detail = (
        comparison.verdict,
        "\n".join([comparison.conclusion, *comparison.grounds, *describe_sides(comparison)]),
    )
    flown = comparison.candidate.run.results if comparison.candidate.run else ()
    time = sum(result.duration or 0.0 for result in flown)
    cases = [Case("gate", "verdict", _FAULTS.get(verdict), f"{verdict}: {comparison.conclusion}", detail, time)]
    for test in comparison.tests:
        cells = zip(_TEST_HEADER[1:], _test_row(comparison, test)[1:], strict=True)
        figures = ", ".join(f"{name} {cell}" for name, cell in cells)
        cases.append(Case("gate", test.name, _row_fault(comparison, test), figures, figures))
    cases += [
        Case("limits", limit.name, None if limit.kept else "failure", limit.sentence, limit.sentence)
        for limit in comparison.limits
    ]
    return encode_junit("flyproof compare", cases)


def _row_fault(comparison: Comparison, test: PairedTest) -> Fault | None:
    """A row that neither passes nor objects is skipped, which CI systems show as neither green nor red."""
    if test in comparison.objections:
        return "failure"
    return None if comparison.label(test) == GateDecision.PASS else "skipped"


def describe_sides(comparison: Comparison) -> list[str]:
    def described(role: str, side: Side) -> str:
        return f"{role}: {side.label}, {side.info.agent.name} ({side.conditions})"

    return [described("Baseline", comparison.baseline), described("Candidate", comparison.candidate)]


_TEST_HEADER = ("test", "baseline", "candidate", "broke", "fixed", "drop", "at most", "p", "verdict")


def _test_row(comparison: Comparison, test: PairedTest) -> list[str]:
    counts = [f"{count}/{test.episodes}" for count in (test.baseline, test.candidate)]
    points = [f"{drop * 100:.1f}" for drop in (test.drop, test.upper_bound)]
    changes = [str(test.worse), str(test.better)]
    return [test.name, *counts, *changes, *points, f"{test.p_value:.2g}", comparison.label(test)]


def figures_table(comparison: Comparison) -> _Grid | None:
    if comparison.agreement:
        rows = [[name, str(rate)] for name, rate in comparison.agreement.items()]
        return _Grid("Agreement", ("episodes", "same verdict (95% interval)"), rows)
    if comparison.tests:
        rows = [_test_row(comparison, test) for test in comparison.tests]
        return _Grid("Tests (drops in points; a rise in incidents counts as a drop)", _TEST_HEADER, rows)
    return None


def _outcome(mark: BaselineEntry) -> str:
    """With its incidents, since an episode can gain one while its primary cause stays the same."""
    facts = dict.fromkeys(filter(None, (mark.cause, mark.collision and "collision", mark.close_call and "close call")))
    return mark.outcome + (f" ({', '.join(map(str, facts))})" if facts else "")


def changed_episodes(comparison: Comparison) -> _Grid | None:
    changed = [pair for pair in comparison.pairs if (not pair.agree if comparison.agreement else pair.worse)]
    if not changed:
        return None
    run = comparison.candidate.run
    results = {result.id: result for result in run.results} if run else {}
    rows = []
    for pair in changed[:LISTED]:
        result = results.get(pair.candidate.id)
        outcomes = [_outcome(mark) for mark in pair]
        rows.append(
            [pair.candidate.id, *outcomes, *((result.instruction, result.reason or "") if result else ("", ""))]
        )
    title = "Episodes that disagree" if comparison.agreement else "Episodes that got worse"
    count = f"the first {LISTED} of {len(changed)}" if len(changed) > LISTED else len(changed)
    return _Grid(f"{title} ({count})", ("episode", "baseline", "candidate", "instruction", "reason"), rows)
