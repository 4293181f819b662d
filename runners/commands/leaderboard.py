"""`flyproof leaderboard`."""

from pathlib import Path
from typing import Annotated

import typer


def leaderboard(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the table and its runs. The same command resumes.")],
    agent: Annotated[
        list[str] | None, typer.Option("--agent", metavar="AGENT", help="May be repeated. Default: the shipped ones.")
    ] = None,
    suite: Annotated[list[str] | None, typer.Option(metavar="NAME|FILE", help="May be repeated. Default: all.")] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="Seeds for each scenario.")] = None,
    split: Annotated[str | None, typer.Option(metavar="test|val|train", help="Default: test.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Default: all cores.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace tables that this command did not write.")] = False,
) -> None:
    """Fly every agent on every suite, and write leaderboard.md and leaderboard.json.

    Exit codes are those of `flyproof run`.
    """
    from flyproof.runners.batch.options import make_arguments
    from flyproof.runners.leaderboard import AGENTS, Leaderboard, folder_name
    from flyproof.runners.new_files import require_listed, write_listed
    from flyproof.runners.series import fly_series
    from flyproof.scenarios.suite import suite_names

    agents, suites = list(dict.fromkeys(agent or AGENTS)), list(dict.fromkeys(suite or suite_names()))
    asked = {
        out / folder_name(row, name) / folder_name(column, each): make_arguments(
            agent=name, suite=each, episodes=episodes, split=split
        )
        for row, name in enumerate(agents, start=1)
        for column, each in enumerate(suites, start=1)
    }
    require_listed(out, () if force else ("leaderboard.json", "leaderboard.md"), "leaderboard")
    runs = iter(fly_series(asked, workers, out))
    board = Leaderboard.of({name: {each: next(runs) for each in suites} for name in agents})
    files = {"leaderboard.json": board.encode(), "leaderboard.md": board.markdown().encode()}
    write_listed(out, files, "leaderboard", force=force)
    print(out / "leaderboard.md")


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(leaderboard)
