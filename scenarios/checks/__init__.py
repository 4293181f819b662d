"""The checks: pure functions of a flight and a task. The same code judges every back end and real logs."""

from flyproof.scenarios.checks.conditions import (
    Cause,
    CheckResult,
    Condition,
    NotShownError,
    Reading,
    Series,
    Verdict,
    at_least,
    at_most,
    holds,
    within,
)
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge
from flyproof.scenarios.checks.judging import judge, margins, outlines
from flyproof.scenarios.checks.stages import Stretch
from flyproof.scenarios.checks.trajectory import DenseTrajectory
from flyproof.scenarios.task import CheckSpec, RuleSpec, Task

CHECKS_VERSION = 2
"""Goes up whenever some flight could get another verdict, so that runs judged differently are never compared."""

__all__ = [
    "CHECKS_VERSION",
    "Cause",
    "CheckResult",
    "CheckSpec",
    "Condition",
    "DenseTrajectory",
    "Gauge",
    "NotShownError",
    "Outline",
    "Reading",
    "RuleSpec",
    "Series",
    "Stretch",
    "Task",
    "Verdict",
    "arc",
    "at_least",
    "at_most",
    "holds",
    "judge",
    "line",
    "margins",
    "outlines",
    "within",
]
