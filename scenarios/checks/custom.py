"""custom: a user's own function as a check or a rule.

Task files travel with runs and get passed around, so one can name code but never cause it to be imported:
whoever runs Flyproof must list the module in the environment variable `ALLOWED`.
"""

import copy
import importlib
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from flyproof.core.errors import InputError
from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Condition, Reading, holds
from flyproof.scenarios.checks.stages import Stretch
from flyproof.scenarios.checks.trajectory import DenseTrajectory
from flyproof.scenarios.task import CheckSpec, RuleSpec, Task

ALLOWED = "FLYPROOF_CHECKS"

FunctionName = Annotated[str, Field(pattern=r"^\w+(\.\w+)*:\w+$")]  # module:function


class CustomCheck(CheckSpec):
    """A function of the user's own: `function(flight, **settings)` returns a list of conditions."""

    check: Literal["custom"] = "custom"
    use: FunctionName
    settings: dict[str, JsonValue] = Field(default_factory=dict)

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        load(self.use)
        if begin == path.end:  # spares the user's code a flight of one sample
            return CheckResult(
                (Reading(holds("flown", False, path.time[-1], "nothing was flown in this stage")),), None
            )
        conditions = _call(self.use, self.settings, path, begin, path.end)
        readings = tuple(map(Reading, conditions))
        if not all(one.passed for one in conditions):
            return CheckResult(readings, None)
        decided = np.searchsorted(path.time, max(one.time for one in conditions) - SLACK)
        return CheckResult(readings, int(np.clip(decided, begin, path.end)))


class CustomRule(RuleSpec):
    """The same kind of function, as a rule: its conditions must hold as well as those of the stages."""

    rule: Literal["custom"] = "custom"
    use: FunctionName
    settings: dict[str, JsonValue] = Field(default_factory=dict)

    def judge(self, path: DenseTrajectory, stretch: Stretch) -> list[Reading]:
        return [Reading(one) for one in _call(self.use, self.settings, path, stretch.begin, stretch.end)]


def _call(
    name: str, settings: dict[str, JsonValue], path: DenseTrajectory, begin: int, end: int
) -> tuple[Condition, ...]:
    """The function's conditions on the samples of these moments, which are two at least if the flight has two."""
    function = load(name)
    start, final = np.searchsorted(path.logged, [begin, end]).tolist()
    flight = path.flight.part(max(min(start, final - 1), 0), max(final, 1) + 1)
    flight, settings = copy.deepcopy((flight, settings))  # it may shift them in place, and more is yet to judge
    try:
        result = function(flight, **settings)
    except Exception as error:
        raise InputError(f"the check {name} raised {error!r}") from error
    if not isinstance(result, list | tuple) or not result or not all(isinstance(one, Condition) for one in result):
        raise InputError(f"the check {name} must return a list of one or more conditions")
    if not np.isfinite([(one.value, one.limit, one.margin, one.time) for one in result]).all():
        raise InputError(f"the check {name} returned a condition that is not finite")
    return tuple(replace(one, time=one.time - float(path.flight.time[0])) for one in result)


def modules_of(task: Task) -> set[str]:
    """Those that define the task's checks and rules, a user's functions included."""
    return {
        (load(one.use) if isinstance(one, CustomCheck | CustomRule) else type(one)).__module__
        for one in (*task.stages, *task.look_alikes, *task.added_rules)
    }


def may_run(one: CheckSpec | RuleSpec) -> bool:
    """False for a user's function whose module is not listed."""
    return not isinstance(one, CustomCheck | CustomRule) or is_allowed(one.use)


def is_allowed(name: str) -> bool:
    """Whether the user has listed the module of `module:function`."""
    return name.split(":")[0] in os.environ.get(ALLOWED, "").replace(",", " ").split()


def load(name: str) -> Callable[..., object]:
    """The function that `module:function` names, if the user has allowed that module."""
    module, attribute = name.split(":")
    if not is_allowed(name):
        raise InputError(f"the task wants to run code from {module!r}; if you trust it, set {ALLOWED}={module}")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        function = getattr(importlib.import_module(module), attribute)
    except Exception as error:
        raise InputError(f"cannot load the check {name}: {error!r}") from error
    # Allowing a module does not allow everything that it happens to import.
    if not callable(function) or getattr(function, "__module__", None) != module:
        raise InputError(f"the check {name} is not a function defined in {module}")
    return function
