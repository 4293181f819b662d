"""A verdict on a log, given only if every way to read the file leads to it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from flyproof.core.errors import InputError
from flyproof.scenarios.checks import Verdict
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs.log import Log


def judge_log(log: Log, judge: Callable[[Flight], Verdict]) -> Verdict:
    """Raises an `InputError`, which names the option that settles it, if another reading gives another verdict."""
    try:
        verdict = judge(log.flight)
    except InputError as error:
        if log.no_heading and "needs a heading" in str(error):
            raise InputError(f"{str(error).partition(', but')[0]}, but {log.no_heading}") from error
        raise
    for doubt in log.doubts:
        if doubt.remote and verdict.passed:
            continue
        try:
            other = judge(doubt.flight)
        except InputError:  # read that way it is no flight at all
            continue
        if other.passed != verdict.passed:
            raise InputError(f"the verdict depends on how the log is read: {doubt.question}")
    return verdict


def between(flight: Flight, start: float | None, stop: float | None) -> Flight:
    """The samples from `start` to `stop`, in seconds after the first."""
    if start is None and stop is None:
        return flight
    elapsed = np.round(flight.time - flight.time[0], 6)
    kept = np.flatnonzero((elapsed >= (start or 0.0)) & (elapsed <= (elapsed[-1] if stop is None else stop)))
    if len(kept) < 2:
        raise InputError(f"--from and --to leave under two samples of a log that lasts {elapsed[-1]:g} s")
    part = flight.part(kept[0], kept[-1] + 1)
    return part if part.energy is None else replace(part, energy=part.energy - part.energy[0])
