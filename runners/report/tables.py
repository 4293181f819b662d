"""A paper's table as Markdown, LaTeX and CSV, and a table of every episode."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import stdev
from typing import Literal, NamedTuple

from flyproof.core.escaping import csv_cell, latex_text, markdown_text
from flyproof.runners.records import Tally
from flyproof.runners.records.rates import Interval
from flyproof.runners.records.summary import disturbance_label
from flyproof.runners.report.entries import TableRow, setting_text

Grouping = Literal["scenario", "family"]
MOST_COLUMNS = 6  # of groups; with more, they become the rows unless there are yet more entries


class Score(NamedTuple):
    """A rate and its interval, both as fractions."""

    rate: float | None
    interval: Interval | None
    spread: float | None = None  # the standard deviation over training seeds, which is then shown instead


class PaperTable(NamedTuple):
    """The first row is the header. The first `labels` columns are text, and are set flush left."""

    rows: Sequence[Sequence[str | Score]]
    labels: int
    notes: list[str]


def tallies(entry: TableRow, by: Grouping) -> dict[str, Tally]:
    """An entry's groups."""
    return entry.summary.by_scenario if by == "scenario" else entry.summary.by_family


def score_of(entry: TableRow, by: Grouping, group: str | None = None, endpoint: bool = False) -> Score:
    """In one group, or in all. Seeds have the same episodes, so their pooled rate is the mean of their rates."""
    tally = entry.summary if group is None else tallies(entry, by).get(group)
    if tally is None:
        return Score(None, None)
    rates = [score_of(seed, by, group, endpoint).rate for seed in entry.seeds]
    spread = stdev(rate or 0.0 for rate in rates) if rates and None not in rates else None
    if endpoint:
        return Score(tally.endpoint_success_rate, tally.endpoint_interval, spread)
    return Score(tally.success_rate, tally.interval, spread)


def group_names(entries: Sequence[TableRow], by: Grouping) -> list[str]:
    """Those that any entry has."""
    return list(dict.fromkeys(name for entry in entries for name in tallies(entry, by)))


def make_table(entries: Sequence[TableRow], by: Grouping) -> PaperTable:
    """Task success in each group and in all, and endpoint success beside it."""
    settings, groups = list(entries[0].labels), group_names(entries, by)
    groups = groups if len(groups) > 1 else []
    rows: list[Sequence[str | Score]] = []
    for entry in entries:
        summary = (entry.seeds or [entry])[0].summary
        count = f"{summary.success.total} of {summary.planned}" if summary.incomplete else str(summary.success.total)
        labels = [entry.agent, *(setting_text(entry.labels[name]) for name in settings), count]
        scores = [score_of(entry, by, name) for name in (*groups, None)]
        rows.append([*labels, *scores, score_of(entry, by, endpoint=True)])
    titles = ["Latency (s)" if name == "latency" else name.replace("_", " ").capitalize() for name in settings]
    overall = "All" if groups else ", ".join(group_names(entries, by)) or "All"
    rows.insert(0, ["Agent", *titles, "n", *groups, overall, "Endpoint"])
    if len(groups) > max(MOST_COLUMNS, len(entries)):
        return PaperTable(list(zip(*rows, strict=True)), 1, _notes(entries))
    return PaperTable(rows, 1 + len(titles), _notes(entries))


def as_markdown(table: PaperTable) -> str:
    """GitHub's flavour."""
    header, *rows = _cells(table, markdown_text, "{} ({}\u2013{})", "{} ± {}", "\u2013")
    rule = ["---"] * table.labels + ["---:"] * (len(header) - table.labels)
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([*lines, "", markdown_text(" ".join(table.notes)), ""])


def as_latex(table: PaperTable) -> str:
    """A `table` environment, which shrinks if it is wider than the column."""
    header, *rows = _cells(table, _latex_cell, r"{} {{\scriptsize ({}--{})}}", r"{} {{\scriptsize $\pm$ {}}}", "--")
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(' '.join(table.notes))}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * (len(header) - table.labels)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(text: str) -> str:
    return latex_text(text).replace("\N{MINUS SIGN}", "$-$")  # which pdfLaTeX does not take as it is


def table_csv(entries: Sequence[TableRow], by: Grouping) -> str:
    """A row for each entry and group, unrounded. The group of an entry's total is empty."""
    return as_csv(
        {
            **_identity(entry),
            **_labels(entry),
            **{name: entry.settings[name] for name in disturbances},
            "incomplete": entry.summary.incomplete,
            by: group,
            "passed": tally.passed,
            "failed": tally.failed,
            "errors": tally.errors,
            "scenes": tally.scenes,
            **_rate("success", tally.success_rate, tally.interval),
            **_rate("endpoint_success", tally.endpoint_success_rate, tally.endpoint_interval),
            "collisions": tally.collisions,
            "close_calls": tally.close_calls,
            **_spread(entry, by, group or None),
        }
        for disturbances in [_disturbances(entries)]
        for entry in entries
        for group, tally in [*tallies(entry, by).items(), ("", entry.summary)]
    )


def episodes_csv(entries: Sequence[TableRow]) -> str:
    """A row for each episode, with every metric."""
    columns = (
        "id scenario family split seed opposite instruction outcome ending duration cause cause_subject reason "
        "failed_at collision close_call endpoint_success"
    )
    return as_csv(
        {
            **_identity(entry),
            **fixed,
            **{column: getattr(result, column) for column in columns.split()},
            "instruction": result.words,
            "tags": " ".join(result.tags),
            "held_out": "; ".join(factor for factor, held_out in result.factors.items() if held_out),
            "disturbance": disturbance_label(result),
            **result.metrics,
        }
        for row in entries
        for entry in row.seeds or [row]
        for fixed in [_labels(entry)]
        for result in entry.results
    )


def _spread(entry: TableRow, by: Grouping, group: str | None) -> dict[str, float | None]:
    if not entry.seeds:
        return {}
    rates = [score_of(seed, by, group).rate or 0.0 for seed in entry.seeds]
    figures = {"success_sd": score_of(entry, by, group).spread, "success_min": min(rates), "success_max": max(rates)}
    return {"seeds": len(rates), **figures}


def _labels(entry: TableRow) -> dict[str, float | str]:
    return {name.replace(" ", "_"): value for name, value in entry.labels.items()}


def _disturbances(entries: Sequence[TableRow]) -> list[str]:
    """Those in force anywhere, which get a column of numbers each."""
    return sorted({name for entry in entries for settings in entry.in_force for name in settings})


def _notes(entries: Sequence[TableRow]) -> list[str]:
    notes = [
        "Task success in percent, over the n episodes that have a verdict.",
        "In brackets are 95% Wilson intervals that count scenes.",
        "Endpoint is the share that ended within 1 m of the reference flight's end.",
    ]
    if any(entry.seeds for entry in entries):
        notes.append("A row of several training seeds has their mean and, after ±, their sample standard deviation.")
    if any(entry.summary.incomplete for entry in entries):
        notes.append("Where n is given out of a larger number, the run is incomplete.")
    prints = {entry.run.info.fingerprints.suite for entry in entries}
    listed = {entry.episodes for entry in entries if entry.run.info.episodes}  # a leaderboard lists none
    if len(listed) > 1 or (len(prints) > 1 and not all(entry.run.info.episodes for entry in entries)):
        notes.append("The runs do not all cover the same episodes.")
    if len({each.rpartition("/")[0] for each in prints}) > 1:
        notes.append("The episodes were made by different versions of the generator.")
    if len({entry.run.info.fingerprints.checks for entry in entries}) > 1:
        notes.append("The runs were judged by different versions of the checks.")
    simulators = {(entry.settings["back end"], entry.run.info.fingerprints.simulator) for entry in entries}
    if len(simulators) > len(dict(simulators)):
        notes.append("The runs were flown in different versions of the simulator.")
    untrained = {entry.name: entry.untrained for entry in entries if entry.untrained}
    return notes + [f"{name} was not trained for {', '.join(scenarios)}." for name, scenarios in untrained.items()]


def _cells(
    table: PaperTable, escape: Callable[[str], str], score_form: str, spread_form: str, no_score: str
) -> list[list[str]]:
    def text(cell: str | Score) -> str:
        if isinstance(cell, str):
            return escape(cell)
        if cell.rate is None or cell.interval is None:
            return no_score
        if cell.spread is not None:
            return spread_form.format(*(f"{100 * share:.1f}" for share in (cell.rate, cell.spread)))
        return score_form.format(*(f"{100 * share:.1f}" for share in (cell.rate, *cell.interval)))

    return [[text(cell) for cell in row] for row in table.rows]


def _identity(entry: TableRow) -> dict[str, object]:
    info = entry.run.info
    return {
        "run": "; ".join(each.run.path.as_posix() for each in entry.seeds or [entry]),
        "agent": entry.name if entry.seeds else info.agent.name,
        "sees_truth": info.agent.sees_truth,
        "ablate": info.arguments.ablate,
    }


def _rate(name: str, rate: float | None, interval: Interval | None) -> dict[str, float | None]:
    low, high = interval or (None, None)
    return {f"{name}_rate": rate, f"{name}_low": low, f"{name}_high": high}


def as_csv(rows: Iterable[Mapping[str, object]]) -> str:
    """With a column for each key that any row has. No cell can run as a formula."""
    safe = [{csv_cell(name): csv_cell(value) for name, value in row.items()} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in safe for name in row)))
    writer.writeheader()
    writer.writerows(safe)
    return text.getvalue()
