"""The checks: pure functions of a flight and a task. The same code judges every back end and real logs."""

from flyproof.scenarios.checks.conditions import Cause, Condition, Series, Verdict, at_least, at_most, holds, within
from flyproof.scenarios.checks.drawing import Outline
from flyproof.scenarios.checks.judging import judge, margins, outlines

CHECKS_VERSION = 2
"""Goes up whenever some flight could get another verdict, so that runs judged differently are never compared."""

__all__ = [
    "CHECKS_VERSION",
    "Cause",
    "Condition",
    "Outline",
    "Series",
    "Verdict",
    "at_least",
    "at_most",
    "holds",
    "judge",
    "margins",
    "outlines",
    "within",
]
