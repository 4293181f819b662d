"""`flyproof baseline`."""

from pathlib import Path
from typing import Annotated

import typer


def baseline(
    run: Annotated[Path, typer.Argument(help="A finished run's folder.")],
    file: Annotated[Path, typer.Argument(help="The JSON file to write. An earlier baseline there is replaced.")],
    force: Annotated[bool, typer.Option("--force", help="Replace any other file too.")] = False,
) -> None:
    """Keep a run's verdicts as a small file to commit, for `flyproof compare`."""
    from flyproof.runners.gate import write_baseline
    from flyproof.runners.records import read_run
    from flyproof.runners.terminal import one_line

    finished = read_run(run)
    write_baseline(finished, file, force=force)
    flown = f"{finished.info.agent.name} ({finished.conditions})"
    print(one_line(f"{file}: {flown}, task success {finished.summary.success}"))


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(baseline)
