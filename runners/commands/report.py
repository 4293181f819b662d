"""`flyproof report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError


class Columns(StrEnum):
    """What a table breaks success down by."""

    SCENARIO = "scenario"
    FAMILY = "family"


def report(
    run_dirs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run folders, finished or not.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where tables and figures go. Default: new, under results/runs."),
    ] = None,
    by: Annotated[Columns | None, typer.Option(help="The table's columns. Default: scenario.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that this command did not write.")] = False,
) -> None:
    """Make each run's report.html again. With several runs or any option, also a paper's tables and figures."""
    from flyproof.runners.folders import new_folder
    from flyproof.runners.records import read_run
    from flyproof.runners.report import write_report
    from flyproof.runners.report.run_page import require_own_report
    from flyproof.runners.terminal import print_fault

    runs = [read_run(folder) for folder in {folder.resolve(): folder for folder in run_dirs}.values()]
    try:
        for run in () if force else runs:
            require_own_report(run.path)
        if len(runs) > 1 or out or by:
            from flyproof.runners.report.paper import write_paper

            folder = out or new_folder("tables")
            print(*write_paper(runs, folder, "family" if by is Columns.FAMILY else "scenario", force=force), sep="\n")
        for run in runs:
            print(write_report(run.path, print_fault))
    except OSError as error:
        raise InputError(f"Cannot write the report: {error}.") from error


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(report)
