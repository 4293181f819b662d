"""`flyproof sweep`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError


def sweep(
    agent: Annotated[str, typer.Option("--agent", metavar="AGENT", help="As for `flyproof run`.")],
    scenario: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="One scenario.")] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A suite of scenarios.")] = None,
    latency: Annotated[str, typer.Option(metavar="S,S,...", help="Seconds; two or more.")] = "0,0.2,0.5,1,2",
    executor: Annotated[str | None, typer.Option(metavar="NAME,...", help="Default: all of them.")] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="Seeds for each scenario, at each point.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="K", help="The first seed. Default: 0.")] = None,
    split: Annotated[str | None, typer.Option(metavar="test|val|train", help="Default: test.")] = None,
    backend: Annotated[str | None, typer.Option(metavar="NAME|URL|FILE", help="Default: bullet.")] = None,
    vehicle: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="Another quadrotor.")] = None,
    deadline: Annotated[float | None, typer.Option(metavar="SECONDS", help="For one call. Default: 60.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Default: all cores.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A sweep there is resumed. Default: new, under results/runs.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace tables that this command did not write.")] = False,
) -> None:
    """Fly the same episodes at each latency with each executor, and plot success against latency.

    Exit codes are those of `flyproof run`.
    """
    from flyproof.agents.executors import executor_names
    from flyproof.runners.batch.options import make_arguments
    from flyproof.runners.folders import new_folder
    from flyproof.runners.report.paper import require_own_tables, write_paper
    from flyproof.runners.series import fly_series, stop_series

    shared: dict[str, object] = {
        "agent": agent,
        "scenario": scenario,
        "suite": suite,
        "episodes": episodes,
        "seed": seed,
        "split": split,
        "backend": backend,
        "vehicle": vehicle,
        "deadline": deadline,
    }
    if not (scenario or suite):
        raise InputError("Give --scenario or --suite; `flyproof list` shows the names.")
    asked = [
        make_arguments(**shared, executor=name.strip(), latency=seconds.strip())
        for name in (executor.split(",") if executor else executor_names())
        for seconds in latency.split(",")
    ]
    latencies = {point.latency for point in asked}
    if len(latencies) < 2 or "measured" in latencies:
        raise InputError(f"--latency takes two or more times in seconds, such as 0,0.5,1, not {latency!r}.")
    if out and not force:
        require_own_tables(out)
    folder = out or new_folder("sweep")
    points = {folder / f"{point.executor}-{point.latency}": point for point in asked}
    runs = []
    try:
        for run in fly_series(points, workers, folder):
            runs.append(run)
            if run.info.fingerprints != runs[0].info.fingerprints:
                raise InputError(f"{run.path} and {runs[0].path} were not flown by the same agent and simulator.")
        print(*write_paper(runs, folder, force=force), sep="\n")
    except OSError as error:
        stop_series(str(error), folder)
    finally:
        if out is None:
            with suppress(OSError):
                folder.rmdir()  # only if it is still empty, after bad input


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(sweep)
