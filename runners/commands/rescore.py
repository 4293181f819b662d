"""`flyproof rescore`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from flyproof.runners.commands.run import NO_VERDICT


def rescore(
    run_dir: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, which is left as it is.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the run with its new verdicts.")],
) -> None:
    """Judge a stored run's flights again with today's checks, and say what could not be redone.

    Exit code 0: every episode has a verdict. 2: bad input. 4: some have none.
    """
    from flyproof.runners.batch import rescoring
    from flyproof.runners.batch.display import LISTED, print_run
    from flyproof.runners.records import read_run

    try:
        run = rescoring.rescore(run_dir, out)
    except OSError as error:
        print(f"flyproof: Cannot write {out}: {error.__cause__ or error}.", file=sys.stderr)
        raise typer.Exit(NO_VERDICT) from None
    print_run(run)
    before = {result.id: result.outcome for result in read_run(run_dir).results}
    changed = [result for result in run.results if result.outcome != before[result.id]]
    print(f"\nChanged verdicts  {len(changed)} of {len(run.results)}")
    for result in changed[:LISTED]:
        print(f"  {result.id}: was {before[result.id]}, now {result.outcome}")
    for note, count in Counter(note for result in run.results for note in result.unjudged).most_common():
        print(f"Not redone in {count} of {len(run.results)} episodes: {note}.")
    raise typer.Exit(NO_VERDICT if run.summary.incomplete else 0)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(rescore)
