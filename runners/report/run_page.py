"""report.html: one run's figures, and a viewer for each of its episodes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from flyproof.core.errors import InputError
from flyproof.core.storage import write_file
from flyproof.runners.explain import explain
from flyproof.runners.explain.mistakes import MEANINGS
from flyproof.runners.records import EpisodeResult, Run, read_run
from flyproof.runners.records.folder import REPORT
from flyproof.runners.report import pages

ORDER = ("failed", "error", "passed")  # of the list
_TITLE = " · Flyproof</title>".encode()  # near the top of the report of every release


class CauseGroup(NamedTuple):
    """The episodes that share a primary cause."""

    cause: str
    first: EpisodeResult
    total: int
    subjects: list[tuple[str, int]]  # what was hit, or which look-alike; the commonest first


def require_own_report(run_dir: Path) -> None:
    """For a command that was not given --force. A run's report is there to be made again; another page is not."""
    path = run_dir / REPORT
    if path.is_file() and (content := path.read_bytes()) and _TITLE not in content:
        raise InputError(f"{path} is not Flyproof's report: move it, or replace it with --force.")


def write_report(run_dir: Path, on_damage: pages.OnDamage = pages.log_damage) -> Path:
    """Make or replace a run's report.html, from as much of the run as has been flown.

    Args:
        run_dir: The run folder.
        on_damage: Hears one line for each damaged file, which costs only its own episode. By default it is logged.

    Returns:
        The page's path.
    """
    run = read_run(run_dir)
    path = run_dir / REPORT
    pairs = defaultdict(list)
    for result in run.results:
        pairs[result.scene_key].append(result)
    ordered = sorted(run.results, key=lambda result: ORDER.index(result.outcome))
    explanation = explain(run)
    findings = {f"{rank}. {one.dimension}: {one.value}": one for rank, one in enumerate(explanation.findings, start=1)}
    rows = {result.id: _row(run, result, pairs[result.scene_key], on_damage) for result in ordered}
    for label, finding in findings.items():
        for episode in finding.episodes:
            rows[episode].setdefault("finding", []).append(label)
    for mistake, episodes in explanation.mistakes.items():
        for episode in episodes:
            rows[episode]["mistake"] = mistake
    page = pages.render_page(
        "report.html",
        run.info,
        [pages.side(run.info.agent.name, run, path)],
        list(rows.values()),
        info=run.info,
        conditions=run.conditions,
        summary=run.summary,
        failures=_by_cause(run.failures),
        errors=_by_cause([result for result in run.results if result.outcome == "error"]),
        faults=Counter(fault for row in rows.values() for fault in row["fault"]).most_common(),
        unjudged=Counter(subject for row in rows.values() for subject in row["unjudged"]).most_common(),
        explanation=explanation,
        findings=findings,
        meanings=MEANINGS,
    )
    write_file(path, page)
    return path


def _row(run: Run, result: EpisodeResult, pair: Sequence[EpisodeResult], on_damage: pages.OnDamage) -> dict[str, Any]:
    endpoint = {None: None, True: "reached", False: "missed"}[result.endpoint_success]
    return {
        "id": result.id,
        **pages.words(result),
        "opposite": next((other.id for other in pair if other.opposite != result.opposite), None),
        "status": result.outcome,
        "cause": None if result.outcome == "passed" else _cause(result),
        "subject": _subject(result),
        "fault": pages.faults(result),
        "unjudged": pages.unjudged_subjects(result),
        "endpoint": endpoint,
        **pages.facets(result),
        "flights": [pages.flight(run, result, on_damage)],
    }


def _cause(result: EpisodeResult) -> str:
    return result.cause or "unknown"


def _subject(result: EpisodeResult) -> str | None:
    """Without its number: "rack 7" in one warehouse has nothing to do with "rack 7" in the next."""
    if not result.cause_subject:
        return None
    name, _, number = result.cause_subject.rpartition(" ")
    return name if name and number.isdigit() else result.cause_subject


def _by_cause(results: Sequence[EpisodeResult]) -> list[CauseGroup]:
    groups = defaultdict(list)
    for result in results:
        groups[_cause(result)].append(result)
    return [
        CauseGroup(cause, group[0], len(group), Counter(filter(None, map(_subject, group))).most_common())
        for cause, group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
