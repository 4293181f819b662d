"""A paper's figures: success in each group, and success against whatever was swept."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flyproof.core.frames import Floats
from flyproof.runners.records.info import AS_GENERATED
from flyproof.runners.report.entries import TableRow, setting_text, varying
from flyproof.runners.report.tables import Grouping, Score, group_names, score_of, tallies
from flyproof.scenarios.disturbance import Disturbance

COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")  # colour-blind safe (Okabe, Ito)
MARKERS = "osD^vP"  # one fewer than the colours, so that pairs of the two do not soon repeat
LEGEND_LETTERS = 60  # in a line
UNITS = {"latency": "s", "wind": "m/s", "gusts": "m/s", "payload": "kg", "response_lag": "s", "camera_blur": "px"}
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "pdf.fonttype": 42,  # TrueType: many publishers refuse the default Type 3
    "svg.hashsalt": "flyproof",  # with no date either, the same runs give the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
}


def figure_files(entries: Sequence[TableRow], by: Grouping) -> dict[str, bytes]:
    """Each figure as SVG and as PDF, by file name."""
    files = {}
    with matplotlib.rc_context(STYLE):
        for name, figure in _figures([entry for entry in entries if entry.summary.success.total], by):
            for suffix, undated in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
                content = io.BytesIO()
                figure.savefig(content, format=suffix, metadata=undated, bbox_inches="tight")
                files[f"{name}.{suffix}"] = content.getvalue()
    return files


def sweeps(entries: Sequence[TableRow], setting: str) -> list[list[TableRow]]:
    """Groups of entries that differ in this number and nothing else, each in rising order."""
    groups = defaultdict(list)
    for entry in entries:
        others = dict(entry.settings)
        if not isinstance(others.pop(setting), str):
            groups[entry.agent, entry.run.info.fingerprints.weights, entry.episodes, *others.values()].append(entry)
    return [
        sorted(group, key=lambda entry: entry.settings[setting])
        for group in groups.values()
        if len({entry.settings[setting] for entry in group}) > 1
    ]


def _figures(entries: Sequence[TableRow], by: Grouping) -> Iterator[tuple[str, Figure]]:
    if not entries:
        return
    yield f"success-by-{by}", _by_group(entries, by)
    for setting in varying(entries):
        if lines := sweeps(entries, setting):
            yield f"success-vs-{setting.replace('_', '-')}", _against(lines, setting)


def _by_group(entries: Sequence[TableRow], by: Grouping) -> Figure:
    names = group_names(entries, by)
    figure = Figure(figsize=(3.6, 0.5 + len(names) * (0.2 + 0.12 * len(entries))))
    axes = figure.add_subplot()
    for index, entry in enumerate(entries):
        found = {name: score_of(entry, by, name) for name, tally in tallies(entry, by).items() if tally.interval}
        rates, reaches = _percentages(list(found.values()))
        rows = [names.index(name) + 0.8 * ((index + 0.5) / len(entries) - 0.5) for name in found]
        axes.errorbar(rates, rows, xerr=reaches, fmt=_marker(index), color=_color(index), markersize=4, linewidth=1.2)
    axes.set_yticks(range(len(names)), names)
    axes.set_yticks(np.arange(len(names) - 1) + 0.5, minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(axis="y", which="minor")
    axes.grid(axis="x")
    axes.set(xlim=(-2, 102), ylim=(len(names) - 0.5, -0.5), xlabel="Task success (%), with 95% interval")
    _legend(axes, entries, varying(entries) + _unusual(entries))
    return figure


def _against(lines: Sequence[Sequence[TableRow]], setting: str) -> Figure:
    figure = Figure(figsize=(3.6, 2.8))
    axes = figure.add_subplot()
    for index, line in enumerate(lines):
        rates, reaches = _percentages([score_of(entry, "scenario") for entry in line])
        values = [float(entry.settings[setting]) for entry in line]
        axes.errorbar(
            values,
            rates,
            reaches,
            fmt=f"-{_marker(index)}",
            color=_color(index),
            markersize=4,
            linewidth=1.2,
            capsize=2,
        )
    title = setting.replace("_", " ").capitalize() + (f" ({UNITS[setting]})" if setting in UNITS else "")
    axes.grid(axis="y")
    axes.set(xlabel=title, ylabel="Task success (%), with 95% interval", ylim=(-2, 102))
    firsts = [line[0] for line in lines]
    _legend(axes, firsts, [name for name in varying(firsts) + _unusual(firsts) if name != setting])
    return figure


def _unusual(entries: Sequence[TableRow]) -> list[str]:
    """The vehicle, instruction and disturbances that all share, if they are not the defaults."""
    defaults = {"vehicle": "default", "instruction": AS_GENERATED, **Disturbance().model_dump()}
    return [name for name in defaults if name not in varying(entries) and entries[0].settings[name] != defaults[name]]


def _legend(axes: Axes, entries: Sequence[TableRow], settings: Sequence[str]) -> None:
    labels = [
        ", ".join([entry.agent, *(f"{name} {setting_text(entry.settings[name])}" for name in settings)])
        + (" (bars: ± 1 s.d. over seeds)" if entry.seeds else "")
        + (" (incomplete)" if entry.summary.incomplete else "")
        for entry in entries
    ]
    labels = [textwrap.fill(label, LEGEND_LETTERS, max_lines=4) for label in labels]
    axes.legend(axes.containers, labels, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.2)


def _percentages(scores: Sequence[Score]) -> tuple[Floats, Floats]:
    """Rates (N,), and how far each interval or spread reaches below and above them (2, N)."""
    rates = np.array([score.rate for score in scores], dtype=float)
    reaches = np.abs(np.array([score.interval for score in scores]).reshape(-1, 2).T - rates)
    spreads = np.array([score.spread for score in scores], dtype=float)
    return 100 * rates, 100 * np.where(np.isnan(spreads), reaches, spreads)


def _color(index: int) -> str:
    return COLORS[index % len(COLORS)]


def _marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]
