"""Several runs for one command, each in a folder of its own."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NoReturn

import typer

from flyproof.runners.batch.display import ProgressBar
from flyproof.runners.batch.options import Handling
from flyproof.runners.batch.output import RunWriteError
from flyproof.runners.batch.running import RunInterrupted, run_batch
from flyproof.runners.commands.run import NO_VERDICT
from flyproof.runners.records import Run, RunArguments
from flyproof.runners.terminal import one_line


def fly_series(asked: Mapping[Path, RunArguments], workers: int | None, out: Path) -> Iterator[Run]:
    """Each run as it finishes, without videos. One that cannot finish ends the command, whose --out is `out`."""
    for folder, arguments in asked.items():
        try:
            with ProgressBar() as bar:
                run = run_batch(arguments.agent, arguments, Handling(folder, workers, "none"), bar)
        except RunInterrupted:
            stop_series("Interrupted", out)
        except RunWriteError as error:
            stop_series(str(error.__cause__), out)
        print(one_line(f"{folder.relative_to(out)}, {run.conditions}: {run.summary.success}"), flush=True)
        if run.summary.incomplete:
            reason = next(result.reason for result in run.results if result.outcome == "error")
            stop_series(f"An episode got no verdict: {one_line(reason)}", out)
        yield run


def stop_series(why: str, out: Path) -> NoReturn:
    print(f"flyproof: {why}. The same command with --out {out} does the rest.", file=sys.stderr)
    raise typer.Exit(NO_VERDICT)
