"""The commands that find failures and keep them as tests."""

from pathlib import Path
from typing import Annotated

import typer

from flyproof.core.errors import InputError
from flyproof.core.escaping import one_line


def pin(
    run_dir: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, which is left as it is.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder of pins, new or not. None in it is lost.")],
    episodes: Annotated[list[str] | None, typer.Argument(metavar="EPISODE...", help="Ids, such as orbit-0007.")] = None,
    failures: Annotated[bool, typer.Option("--failures", help="Every episode that failed.")] = False,
    review: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Those with a dispute or a note in a report's review."),
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why they are kept.")] = "",
) -> None:
    """Save episodes whole, each as one file that `flyproof run --suite DIR` flies and the gate requires to pass."""
    from flyproof.runners.pins import pin_episodes
    from flyproof.runners.records import read_run

    if not (episodes or failures or review):
        raise InputError("Say which episodes to pin: give their ids, --failures or --review FILE.")
    run = read_run(run_dir)
    notes = dict.fromkeys([*(episodes or ()), *(result.id for result in run.failures if failures)], note)
    if review:
        from flyproof.runners.report.review import read_review

        marks = read_review(review)
        notes |= {each: f"{marks.episodes[each].note}\n{note}".strip() for each in marks.episodes_to_pin(run)}
    for path, status in pin_episodes(run, notes, out, notes):
        print(one_line(f"{path}: {status}"))
    if not notes:
        print(one_line(f"Nothing to pin: no episode of {run_dir} {'has a note or a dispute' if review else 'failed'}."))
