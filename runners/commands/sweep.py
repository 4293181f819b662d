"""`flyproof sweep`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from flyproof.runners.commands.run import NO_VERDICT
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
) -> None:
    """Fly the same episodes at each latency with each executor, and plot success against latency.

    Exit codes are those of `flyproof run`.
    """
    from flyproof.agents.executors import executor_names
    from flyproof.runners.batch.display import ProgressBar
    from flyproof.runners.batch.options import Handling, make_arguments
    from flyproof.runners.batch.output import RunWriteError, writing
    from flyproof.runners.batch.running import RunInterrupted, run_batch
    from flyproof.runners.folders import new_folder
    from flyproof.runners.report.paper import write_paper
    from flyproof.runners.terminal import one_line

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
    points = {f"{point.executor}-{point.latency}": point for point in asked}
    latencies = {point.latency for point in asked}
    if len(latencies) < 2 or "measured" in latencies:
        raise InputError(f"--latency takes two or more times in seconds, such as 0,0.5,1, not {latency!r}.")
    folder = out or new_folder("sweep")
    unfinished = f"The same command with --out {folder} does the rest."
    runs = []
    try:
        for name, point in points.items():
            with ProgressBar() as bar:
                run = run_batch(agent, point, Handling(folder / name, workers, "none"), bar)
            print(one_line(f"{run.info.conditions}: {run.summary.success}"), flush=True)
            if run.summary.incomplete:
                reason = next(result.reason for result in run.results if result.outcome == "error")
                _stop(f"An episode got no verdict: {one_line(reason)}. {unfinished}")
            runs.append(run)
            if run.info.fingerprints != runs[0].info.fingerprints:
                raise InputError(f"{run.path} and {runs[0].path} were not flown by the same agent and simulator.")
        with writing(folder):
            print(*write_paper(runs, folder), sep="\n")
    except RunInterrupted:
        _stop(f"Interrupted. {unfinished}")
    except RunWriteError as error:
        _stop(f"{error.__cause__}. {unfinished}")
    finally:
        if out is None:
            with suppress(OSError):
                folder.rmdir()  # only if it is still empty, after bad input


def _stop(message: str) -> None:
    print(f"flyproof: {message}", file=sys.stderr)
    raise typer.Exit(NO_VERDICT)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(sweep)
