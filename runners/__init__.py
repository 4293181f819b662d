"""Evaluation: the rollout loop, batches, run folders, the gate, reports and videos."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flyproof.runners.evaluation import evaluate
    from flyproof.runners.gate import compare
    from flyproof.runners.records import read_run

__all__ = ["compare", "evaluate", "read_run"]

# Imported on first use, so that `flyproof --help` does not wait for numpy.
_HOMES = {"compare": "gate", "evaluate": "evaluation", "read_run": "records"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
