"""`flyproof doctor`."""

from contextlib import chdir, closing
from pathlib import Path
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError


def doctor(
    agent: Annotated[
        str | None, typer.Option("--agent", metavar="AGENT", help="Examine this agent's wiring, not the simulator.")
    ] = None,
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="For an agent that knows no basic motions: a task that it does know."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the agent's image. Default: new, under results/runs.")
    ] = None,
    deadline: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0.1, max=86400, help="For one call of the agent. Default: 60."),
    ] = None,
    backend: Annotated[
        str, typer.Option(metavar="B", help="A back end's name, airsim://HOST:PORT, or a YAML file of its options.")
    ] = "bullet",
    force: Annotated[bool, typer.Option("--force", help="Replace an image that doctor did not write.")] = False,
) -> None:
    """Check a simulator, or how an agent is wired. Exits with 0 if no fault is found, 1 if one is, 2 for bad input."""
    if agent is None:
        if scenario or out or deadline:
            raise InputError("--scenario, --out and --deadline go with --agent.")
        raise typer.Exit(0 if _examine_backend(backend) else 1)
    from flyproof.runners.agent_calls import DEADLINE
    from flyproof.runners.children import ending_children
    from flyproof.runners.probes.printing import examine_agent

    with ending_children(), chdir(Path.cwd()):  # back from wherever the agent went
        sound = examine_agent(agent, backend, scenario, out, deadline or DEADLINE, force)
    raise typer.Exit(0 if sound else 1)


def _examine_backend(spec: str) -> bool:
    """Prints a line for each check, on each of the back end's simulators."""
    from flyproof.envs.backend import BackendError
    from flyproof.envs.backends import choose_backend
    from flyproof.envs.contract import examine

    choice = choose_backend(spec)
    simulators, failures = choice.options.capacity or 1, 0
    for slot in range(simulators):
        print(f"Back end {choice.name}" + (f", simulator {slot + 1} of {simulators}" if simulators > 1 else ""))
        try:
            with closing(choice.make(slot)) as simulator:
                for finding in examine(simulator):
                    print(f"  {'ok' if finding.passed else 'FAIL':4}  {finding.check:12}  {finding.detail}", flush=True)
                    failures += not finding.passed
        except BackendError as error:
            print(f"  FAIL  {error}")
            failures += 1
    print(f"{failures} failed: verdicts from this back end cannot be trusted." if failures else "Every check passed.")
    return not failures


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(doctor)
