"""`flyproof list`."""

from collections.abc import Callable, Iterable
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError, unknown_name

Rows = Iterable[tuple[str, str]]


def _agents() -> Rows:
    from flyproof.agents.registry import agent_names, load_agent

    for name in agent_names():
        try:
            card = load_agent(name).card
        except InputError as error:  # one that is broken, or needs an agent file, should not hide the rest
            yield name, str(error)
        else:
            yield name, card.description + (" Sees the simulator's truth." if card.sees_truth else "")


def _scenarios() -> Rows:
    from flyproof.scenarios.scenario import load_scenario, scenario_names

    return [(name, load_scenario(name).summary) for name in scenario_names()]


def _suites() -> Rows:
    from flyproof.scenarios.suite import load_suite, suite_names

    for name in suite_names():
        suite = load_suite(name)
        yield name, f"{sum(len(list(entry.episodes())) for entry in suite.entries)} episodes. {suite.summary}"


def _disturbances() -> Rows:
    from flyproof.scenarios.disturbance import Disturbance

    return [
        (name, f"{field.description} (default {field.default:g})") for name, field in Disturbance.model_fields.items()
    ]


def _vehicles() -> Rows:
    from flyproof.scenarios.vehicle import load_vehicle, vehicle_names

    for vehicle in map(load_vehicle, vehicle_names()):
        yield vehicle.name, f"{vehicle.mass:g} kg, {2 * vehicle.radius:g} m across, up to {vehicle.max_speed:g} m/s"


def _executors() -> Rows:
    from flyproof.agents.executors import executor_names

    return [(name, "") for name in executor_names()]


def _backends() -> Rows:
    from flyproof.envs.backends import backend_names

    return [(name, "") for name in backend_names()]


_KINDS: dict[str, Callable[[], Rows]] = {
    "agents": _agents,
    "scenarios": _scenarios,
    "suites": _suites,
    "disturbances": _disturbances,
    "vehicles": _vehicles,
    "executors": _executors,
    "backends": _backends,
}


def list_names(kind: Annotated[str | None, typer.Argument(help=f"Only one of: {', '.join(_KINDS)}.")] = None) -> None:
    """Show the names that `flyproof run` takes."""
    if kind is not None and kind not in _KINDS:
        raise unknown_name("kind", kind, _KINDS)
    sections = []
    for each in [kind] if kind else _KINDS:
        lines = [f"  {name:15} {' '.join(text.split())}".rstrip() for name, text in _KINDS[each]()]
        sections.append("\n".join([each.capitalize(), *lines]))
    print("\n\n".join(sections))


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command("list")(list_names)
