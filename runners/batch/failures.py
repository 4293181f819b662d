"""failures.yaml: a run's failures as a suite."""

import itertools
import os
from pathlib import Path, PurePath

import yaml

from flyproof.runners.records import Run
from flyproof.scenarios.library import is_path
from flyproof.scenarios.vehicle import vehicle_names


def failures_suite(run: Run) -> bytes:
    """Files are named from the run's folder, so it tells nothing of this machine and moves with its project."""
    given, entries = run.info.arguments, []
    for (source, split, opposite, disturbance), group in itertools.groupby(
        run.failures, lambda result: (result.source, result.split, result.opposite, result.disturbance)
    ):
        entry = {
            "scenario": _from(run.path, source) if is_path(source) else source,
            "split": split,
            "seeds": [result.seed for result in group],
        }
        entries.append(
            entry | {name: value for name, value in [("opposite", opposite), ("disturbance", disturbance)] if value}
        )
    agent, vehicle = run.info.agent.name, given.vehicle
    suite = {
        "summary": f"The episodes that {agent if '://' in agent else PurePath(agent).name} failed.",
        "vehicle": vehicle if vehicle is None or vehicle in vehicle_names() else _from(run.path, vehicle),
        "instruction": given.instruction,
        "entries": entries,
    }
    kept = {key: value for key, value in suite.items() if value is not None}
    return yaml.safe_dump(kept, sort_keys=False, default_flow_style=None, allow_unicode=True).encode()


def _from(folder: Path, file: str) -> str:
    try:
        return PurePath(os.path.relpath(Path(file).resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return PurePath(file).name
