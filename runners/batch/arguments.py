"""Checking a run's options, whether they came from the command line or from Python."""

import math
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from flyproof.agents.executors import EXECUTORS
from flyproof.core.errors import InputError, unknown_name
from flyproof.runners.options import FLYING_OPTIONS, OPTIONS, ExecutionOptions, RunArguments
from flyproof.runners.records import RunInfo
from flyproof.runners.records.folder import RUN, read_info
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Split
from flyproof.scenarios.pins import holds_pins
from flyproof.scenarios.suite import load_suite

_CHOOSE_EPISODES = ("episodes", "seed", "split", "pairs", "opposite", "disturb")


def split_options(options: Mapping[str, Any]) -> tuple[RunArguments, ExecutionOptions]:
    """Check any of `OPTIONS`, as Python values or as the command line's text."""
    for name in options.keys() - OPTIONS.keys():
        raise unknown_name("option", name, OPTIONS)
    given = {name: value for name, value in options.items() if value is not None}
    execution = ExecutionOptions(**{name: given.pop(name) for name in given.keys() - RunArguments.model_fields.keys()})
    return make_arguments(**given), execution


def make_arguments(**options: Any) -> RunArguments:
    """Check the fields of `RunArguments`. None, False and an empty collection all mean "not given"."""
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in options.items()
        if value is not None and value is not False and value not in ((), [], {})
    }
    sources = [name for name in ("scenario", "suite", "again") if name in given]
    if len(sources) != 1:
        raise InputError("Give one of --scenario, --suite and --again; `flyproof list` shows the names.")
    if "again" in given:
        given = _flown_again(read_info(Path(given["again"])), given)
    if "suite" in given and holds_pins(given["suite"]):
        if clash := next((name for name in (*_CHOOSE_EPISODES, "instruction", "paraphrases") if name in given), None):
            raise InputError(f"{given['suite']} holds whole episodes, so it cannot go with --{clash}.")
    elif "suite" in given:
        _require_no_list_of_failures(Path(given["suite"]))
        given = load_suite(given["suite"]).model_dump(include={"vehicle", "instruction"}, exclude_none=True) | given
    if "agent" not in given:
        raise InputError("Give --agent; `flyproof list` shows the names.")
    if "paraphrases" in given and given.keys() & {"instruction", "again"}:
        raise InputError("--paraphrases cannot go with --again, --instruction or a suite that gives an instruction.")
    if "pairs" in given and "opposite" in given:
        raise InputError("Give --pairs or --opposite, not both.")
    _check_choice("split", given.get("split"), get_args(Split))
    if "executor" in given:
        _check_choice("executor", given["executor"], EXECUTORS.names())
    _check_choice("ablation", given.get("ablate"), ("vision", "language"))
    if "latency" in given and given["latency"] != "measured":
        given["latency"] = _number("latency", given["latency"], "'measured' or seconds, 0 or more", least=0)
    if "deadline" in given:
        given["deadline"] = _number("deadline", given["deadline"], "seconds, 0.1 or more", least=0.1)
    for name, least in (("episodes", 1), ("seed", 0)):
        if not isinstance(value := given.get(name, least), int) or not least <= value < 2**31:
            raise InputError(f"--{name} must be a whole number from {least} to {2**31 - 1}, not {value!r}.")
    if not given.get("instruction", "-").strip():
        raise InputError("--instruction is empty; --ablate language withholds the words.")
    disturb = given.get("disturb", {})
    given["disturb"] = _disturbances(disturb if isinstance(disturb, Mapping) else _parse_disturbances(disturb))
    return RunArguments(**given)


def _require_no_list_of_failures(suite: Path) -> None:
    """Release 0.2 left this suite in each run folder. Those that exist still fly."""
    if suite.name == "failures.yaml" and not suite.exists() and (suite.parent / RUN).is_file():
        raise InputError(
            f"Runs no longer write failures.yaml. --again {suite.parent} flies its failures, "
            f"and `flyproof pin {suite.parent} --failures --out DIR` keeps them as a suite."
        )


def _parse_disturbances(settings: Iterable[str]) -> dict[str, list[str]]:
    """From words such as `wind=0,3,6`."""
    values: dict[str, list[str]] = {}
    for setting in settings:
        name, equals, listed = setting.partition("=")
        if not equals or "=" in listed:
            raise InputError(f"--disturb takes one NAME=VALUE or NAME=VALUE,VALUE at a time, not {setting!r}.")
        values.setdefault(name.strip().replace("-", "_"), []).extend(listed.split(","))
    return values


def _flown_again(earlier: RunInfo, given: dict[str, Any]) -> dict[str, Any]:
    if clash := next((name for name in _CHOOSE_EPISODES if name in given), None):
        raise InputError(f"--again takes its episodes from the earlier run, so it cannot go with --{clash}.")
    has_kept = earlier.arguments.latency == "measured" or earlier.agent.details.get("protocol") == "openai"
    replay = has_kept and not given.keys() & {"agent", "latency"}
    return (
        earlier.arguments.model_dump(include={"agent", *FLYING_OPTIONS}, exclude_none=True) | given | {"replay": replay}
    )


def _check_choice(kind: str, name: str | None, valid: Collection[str]) -> None:
    if name is not None and name not in valid:
        raise unknown_name(kind, name, valid)


def _number(option: str, given: Any, wanted: str, least: float = -math.inf) -> float:
    try:
        value = float(given)
    except ValueError:
        value = math.nan
    if not least <= value < math.inf:
        raise InputError(f"--{option} takes {wanted}, not {given!r}.")
    return value


def _disturbances(given: Mapping[str, Any]) -> dict[str, tuple[float, ...]]:
    sweeps = {}
    for name, listed in sorted(given.items()):
        _check_choice("disturbance", name, Disturbance.model_fields)
        several = isinstance(listed, Iterable) and not isinstance(listed, str)
        values = [_number(f"disturb {name}", value, "numbers") for value in (listed if several else [listed])]
        if not values:
            raise InputError(f"--disturb {name} has no values.")
        for value in values:
            try:
                Disturbance(**{name: value})
            except ValidationError as error:
                raise InputError(f"--disturb {name}={value:g}: {error.errors()[0]['msg']}.") from error
        sweeps[name] = tuple(dict.fromkeys(values))
    return sweeps
