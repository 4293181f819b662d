"""The gate's answer as a page, with each episode's two flights side by side."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flyproof.runners.records import EpisodeResult
from flyproof.runners.report import pages
from flyproof.runners.user_files import require_own_page, sealed, write_files

if TYPE_CHECKING:  # a run's own page need not load the gate's statistics
    from flyproof.runners.gate import BaselineEntry, Comparison, Pair, Side

ORDER = ("worse", "better", "both failed", "both passed")  # of the list


def write_comparison(comparison: "Comparison", path: Path, *, force: bool = False) -> Path:
    """Write the page of `flyproof compare --html`. Another file there is replaced only with `force`."""
    if not force:
        require_own_page(path, "compare")
    write_files({path: sealed(comparison_html(comparison, path, pages.log_damage), "compare")})
    return path


def comparison_html(comparison: "Comparison", path: Path, on_damage: pages.OnDamage) -> bytes:
    """The page links from `path` to the two run folders. Of a baseline file, it shows the verdicts alone."""
    sides = {"Baseline": comparison.baseline, "Candidate": comparison.candidate}
    results = [{result.id: result for result in side.run.results} if side.run else {} for side in sides.values()]
    rows = [
        _row(comparison, pair, [found.get(pair.candidate.id) for found in results], on_damage)
        for pair in sorted(comparison.pairs, key=lambda pair: ORDER.index(_change(pair)))
    ]
    return pages.render_page(
        "comparison.html",
        comparison.candidate.info,
        [pages.side(label, side.run, path) for label, side in sides.items()],
        rows,
        comparison=comparison,
        scores=[(label, side, side.success) for label, side in sides.items()],
        changes=Counter(row["status"] for row in rows),
        first={row["status"]: row["id"] for row in reversed(rows)},
    )


def _change(pair: "Pair") -> str:
    if pair.worse:
        return "worse"
    return "better" if pair.better else f"both {pair.candidate.outcome}"


def _row(
    comparison: "Comparison", pair: "Pair", results: list[EpisodeResult | None], on_damage: pages.OnDamage
) -> dict[str, Any]:
    known = results[1] or results[0]
    sides = (comparison.baseline, comparison.candidate)
    incidents = ["collision"] * pair.candidate.collision + ["close call"] * pair.candidate.close_call
    return {
        "id": pair.candidate.id,
        **(pages.words(known) if known else {"instruction": ""}),
        "status": _change(pair),
        "cause": pair.candidate.cause,
        "fault": pages.faults(results[1]) if results[1] else incidents,
        "unjudged": pages.unjudged_subjects(results[1]) if results[1] else [],
        **(pages.facets(known) if known else {"scenario": pair.candidate.scenario}),
        "flights": [_flight(*each, on_damage) for each in zip(sides, pair, results, strict=True)],
    }


def _flight(
    side: "Side", mark: "BaselineEntry", result: EpisodeResult | None, on_damage: pages.OnDamage
) -> dict[str, Any]:
    if side.run and result:
        return pages.flight(side.run, result, on_damage)
    return {"outcome": mark.outcome, "reason": mark.cause}
