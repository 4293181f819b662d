"""flyproof score"""

from pathlib import Path
from typing import Annotated

import typer

from flyproof.cli.options import Force
from flyproof.core.errors import InputError


def score(
    flights: Annotated[
        list[Path], typer.Argument(metavar="FLIGHT...", help="Logs: CSV, TUM, AirSim recording or PX4 ULog.")
    ],
    task: Annotated[Path | None, typer.Option(metavar="TASK.yaml", help="The stages to judge them by.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON a flight.")] = False,
    picture: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Draw each flight against the task: a .png file, or a folder.")
    ] = None,
    start: Annotated[float | None, typer.Option("--from", help="Skip this many seconds of each log.")] = None,
    stop: Annotated[float | None, typer.Option("--to", help="Stop this many seconds after each log's start.")] = None,
    height_only: Annotated[
        bool, typer.Option("--height-only", help="For a log with no horizontal position: take x and y to be 0.")
    ] = False,
    uav_flow: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="UAV-Flow's repository, in place of --task. FLIGHT is a folder of results."),
    ] = None,
    force: Force = False,
) -> None:
    """Judge recorded flights against a task. Exits with 0 if all passed, 1 if some failed, 2 for bad input."""

    if uav_flow is not None:
        if task is not None or start is not None or stop is not None or height_only or len(flights) != 1:
            raise InputError("--uav-flow takes one folder of results, and no --task, --from, --to or --height-only.")
        from flyproof.cli.score_logs import score_benchmark

        raise typer.Exit(score_benchmark(flights[0], uav_flow, as_json, picture, force))
    if task is None:
        raise InputError("Missing option '--task' (or '--uav-flow' for a folder of UAV-Flow results).")
    from flyproof.cli.score_logs import LogPart, score_logs

    raise typer.Exit(score_logs(flights, task, LogPart(start, stop, height_only), as_json, picture, force))
