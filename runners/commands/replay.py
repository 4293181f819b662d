"""`flyproof replay`."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(replay)


def replay(
    run_dir: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")],
    episodes: Annotated[list[str], typer.Argument(metavar="EPISODE...", help="Ids, such as orbit-0007.")],
    force: Annotated[bool, typer.Option("--force", help="Render again a video that is there.")] = False,
) -> None:
    """Render episodes' videos from their records, without the agent, and add them to the run's report.

    Exit code 2 if an episode has no flight or a damaged one. The others are still rendered.
    """
    from urllib.parse import urlencode

    from flyproof.runners.records import read_run
    from flyproof.runners.report import write_report
    from flyproof.runners.report.run_page import require_own_report
    from flyproof.runners.terminal import print_fault
    from flyproof.runners.video import write_video
    from flyproof.scenarios.errors import InputError

    run = read_run(run_dir)
    records = [run.record(episode) for episode in dict.fromkeys(episodes)]
    faults: list[str] = []
    shown = []
    try:
        if not force:
            require_own_report(run_dir)
        for record in records:
            try:
                if record.result.outcome == "error":
                    raise InputError(f"Episode {record.result.id} has no flight to replay: {record.result.reason}")
                print(write_video(record.path) if force or not record.video.exists() else record.video)
                shown.append(record.result.id)
            except InputError as error:
                faults.append(str(error))
        if shown:
            page = write_report(run_dir, faults.append)
            print(f"{page.resolve().as_uri()}#{urlencode({'episode': shown[0]})}")
    except OSError as error:
        raise InputError(f"Cannot write the replay: {error}.") from error
    for fault in dict.fromkeys(faults):
        print_fault(fault)
    raise typer.Exit(0 if len(shown) == len(records) else 2)
