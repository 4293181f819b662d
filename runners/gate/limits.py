"""Hard limits, which need no statistics: on the candidate's rates, and on paired flight time and clearance."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from flyproof.runners.gate.sides import Pair, Side, by_scenario, came_close, collided, failed
from flyproof.runners.gate.wording import counted
from flyproof.runners.records import Limits
from flyproof.runners.records.rates import scene_of

FEWEST_SCENES = 5  # for a scenario to be held to a paired limit by itself
_SHORTEST = 0.1  # s; a baseline's times are rounded to this, so a mean of 0 is no divisor
_ROUNDING = 1e-9  # a figure of exactly the limit keeps it

_RATES = {
    "min_success": ("task success", lambda mark: not failed(mark)),
    "max_collision_rate": ("collisions", collided),
    "max_close_call_rate": ("close calls", came_close),
}


class LimitCheck(NamedTuple):
    """One hard limit."""

    name: str
    kept: bool
    sentence: str


class _Measure(NamedTuple):
    """A figure of the episodes that passed on both sides. How long a failure took says nothing of speed."""

    field: str  # of `BaselineEntry`
    title: str
    unit: str
    change: Callable[[float, float], float]  # from the baseline's and the candidate's means; higher is worse
    change_form: str


_MEASURES = {
    "max_slowdown": _Measure("time", "flight time", "s", lambda old, new: new / max(old, _SHORTEST), "{:.2f} times"),
    "max_clearance_drop": _Measure(
        "clearance", "least clearance", "m", lambda old, new: old - new, "a drop of {:.2f} m"
    ),
}


def limits_in_force(old: Side, new: Side, given: Limits) -> dict[str, float]:
    """Those `given` with the command, then the candidate's suite's, then the baseline's."""
    layers = (old.info.limits, new.info.limits, given)
    return {name: value for limits in layers for name, value in limits.model_dump(exclude_none=True).items()}


def check_rates(new: Side, limits: dict[str, float]) -> Iterator[LimitCheck]:
    """Over all of the candidate's episodes, shared or not."""
    for name, (title, counts) in _RATES.items():
        if name in limits:
            count, total = sum(map(counts, new.judged)), len(new.judged)
            kept = count / total >= limits[name] if name == "min_success" else count / total <= limits[name]
            figure = f"{title} {count}/{total} = {count / total:.1%}"
            yield LimitCheck(name, kept, f"The suite's {name} of {limits[name]:.1%} is {_fate(kept)}: {figure}.")


def check_paired(pairs: Sequence[Pair], limits: dict[str, float]) -> Iterator[LimitCheck]:
    """Over all episodes, and over each scenario with enough scenes, so that the others cannot hide one."""
    for name, measure in _MEASURES.items():
        if name not in limits or not _are_timed(pairs):
            continue
        measured = _measured(pairs, measure)
        if not measured:
            yield LimitCheck(name, True, f"{name} does not apply: no episode passed with a {measure.title} on both.")
            continue
        groups = {"": measured} | {
            f" of {scenario}": group
            for scenario, group in by_scenario(measured).items()
            if len({scene_of(pair.candidate) for pair in group}) >= FEWEST_SCENES
        }
        changes = {where: measure.change(*_means(group, measure)) for where, group in groups.items()}
        worst = max(changes, key=lambda where: changes[where])
        kept = changes[worst] <= limits[name] + _ROUNDING
        figure = _figure(groups[worst], measure, worst)
        yield LimitCheck(name, kept, f"The {name} of {limits[name]:g} is {_fate(kept)}: {figure}.")


def untimed(old: Side, new: Side, pairs: Sequence[Pair], limits: dict[str, float]) -> Iterator[str]:
    """A sentence if a paired limit is asked for and cannot be checked, which must not pass."""
    if (asked := [name for name in _MEASURES if name in limits]) and not _are_timed(pairs):
        side = old if any(pair.baseline.time is None for pair in _both_passed(pairs)) else new
        yield (
            f"{side.label} holds no flight times or clearances, so {' and '.join(asked)} cannot be checked: "
            "write it again from its run with `flyproof baseline`."
        )


def paired_figures(pairs: Sequence[Pair], limits: dict[str, float]) -> Iterator[str]:
    """A sentence for each measure that changed and that no limit speaks for."""
    for name, measure in _MEASURES.items():
        measured = _measured(pairs, measure)
        if name not in limits and measured and len({f"{mean:.2f}" for mean in _means(measured, measure)}) > 1:
            yield f"With no {name} set, {_figure(measured, measure, '')}."


def _both_passed(pairs: Sequence[Pair]) -> list[Pair]:
    return [pair for pair in pairs if not any(map(failed, pair))]


def _are_timed(pairs: Sequence[Pair]) -> bool:
    """A baseline file of release 0.2 has no times. A clearance may be absent from any, where nothing was about."""
    return all(mark.time is not None for pair in _both_passed(pairs) for mark in pair)


def _measured(pairs: Sequence[Pair], measure: _Measure) -> list[Pair]:
    return [pair for pair in _both_passed(pairs) if all(getattr(mark, measure.field) is not None for mark in pair)]


def _means(pairs: Sequence[Pair], measure: _Measure) -> tuple[float, float]:
    before, now = (fmean(getattr(mark, measure.field) for mark in side) for side in zip(*pairs, strict=True))
    return before, now


def _figure(pairs: Sequence[Pair], measure: _Measure, where: str) -> str:
    before, now = _means(pairs, measure)
    change = measure.change(before, now)
    return (
        f"the mean {measure.title} went from {before:.2f} to {now:.2f} {measure.unit}"
        + (f" ({measure.change_form.format(change)})" if now != before and change > 0 else "")
        + f" over {counted(len(pairs), 'episode')}{where} that passed on both sides"
    )


def _fate(kept: bool) -> str:
    return "kept" if kept else "broken"
