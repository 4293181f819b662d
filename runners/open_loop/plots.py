"""Planned steps against recorded ones, and how far their sums drift apart."""

import io

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from flyproof.runners.open_loop.steps import CHANNELS, Answers, StepScores, integrated
from flyproof.runners.report.figures import COLORS, STYLE

DRIFT_PANELS = (2, 4)


def plot_files(answers: list[Answers], scores: StepScores) -> dict[str, bytes]:
    files = {}
    with matplotlib.rc_context(STYLE):
        for name, figure in {"scatter.png": _scatter(answers, scores), "drift.png": _drift(answers)}.items():
            content = io.BytesIO()
            figure.savefig(content, format="png", dpi=110)
            files[name] = content.getvalue()
    return files


def _scatter(answers: list[Answers], scores: StepScores) -> Figure:
    planned = np.concatenate([each.planned for each in answers])
    recorded = np.concatenate([each.recorded for each in answers])
    figure = Figure(figsize=(11, 3), layout="constrained")
    for column, (axes, (name, unit)) in enumerate(zip(figure.subplots(1, 4), CHANNELS.items(), strict=True)):
        axes.scatter(recorded[:, column], planned[:, column], s=6, alpha=0.4, color=COLORS[0], linewidths=0)
        axes.axline((0, 0), slope=1, color=COLORS[-1], linewidth=0.6)
        title = f"{name}: r = {scores.channels[name].r.value:.2f}"
        axes.set(title=title, xlabel=f"recorded ({unit})", ylabel=f"planned ({unit})")
    return figure


def _drift(answers: list[Answers]) -> Figure:
    """The first held-out episodes, seen from above. They are in the split's random order, so none is picked."""
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    for place, each in enumerate(answers[: DRIFT_PANELS[0] * DRIFT_PANELS[1]], start=1):
        axes = figure.add_subplot(*DRIFT_PANELS, place)
        for label, steps, color in (("recorded", each.recorded, COLORS[-1]), ("planned", each.planned, COLORS[1])):
            axes.plot(*integrated(steps).T[:2], ".-", color=color, label=label, linewidth=1)
        axes.set(title=each.name[:8], xlabel="forward (m)", ylabel="left (m)", aspect="equal", adjustable="datalim")
    figure.axes[0].legend()
    return figure
