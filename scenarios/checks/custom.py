"""custom: a user's own function as a check.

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
from typing import Literal

import numpy as np
from pydantic import Field, JsonValue

from flyproof.core.errors import InputError
from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Condition, Reading, holds
from flyproof.scenarios.checks.trajectory import DenseTrajectory
from flyproof.scenarios.task import CheckSpec

ALLOWED = "FLYPROOF_CHECKS"


class CustomCheck(CheckSpec):
    """A function of the user's own: `function(flight, **settings)` returns a list of conditions."""

    check: Literal["custom"] = "custom"
    use: str = Field(pattern=r"^\w+(\.\w+)*:\w+$")  # module:function
    settings: dict[str, JsonValue] = Field(default_factory=dict)

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        function = load(self.use)
        if begin == path.end:  # spares the user's code a flight of one sample
            return CheckResult(
                (Reading(holds("flown", False, path.time[-1], "nothing was flown in this stage")),), None
            )
        flight = path.flight.part(int(np.searchsorted(path.logged, begin)), None)
        flight, settings = copy.deepcopy(
            (flight, self.settings)
        )  # it may shift them in place, and more is yet to judge
        try:
            result = function(flight, **settings)
        except Exception as error:
            raise InputError(f"the check {self.use} raised {error!r}") from error
        if not isinstance(result, list | tuple) or not result or not all(isinstance(one, Condition) for one in result):
            raise InputError(f"the check {self.use} must return a list of one or more conditions")
        if not np.isfinite([(one.value, one.limit, one.margin, one.time) for one in result]).all():
            raise InputError(f"the check {self.use} returned a condition that is not finite")
        conditions = tuple(replace(one, time=one.time - float(path.flight.time[0])) for one in result)
        readings = tuple(map(Reading, conditions))
        if not all(one.passed for one in conditions):
            return CheckResult(readings, None)
        decided = np.searchsorted(path.time, max(one.time for one in conditions) - SLACK)
        return CheckResult(readings, int(np.clip(decided, begin, path.end)))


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
