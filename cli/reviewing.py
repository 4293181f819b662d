"""The commands that show and gate finished runs."""

import glob
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flyproof.cli.options import Force
from flyproof.core.errors import InputError


class Columns(StrEnum):
    """What a table breaks success down by."""

    SCENARIO = "scenario"
    FAMILY = "family"


def report(
    run_dirs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="DIR...", help="Run folders, finished or not; for tables also baselines or a leaderboard."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where tables and figures go. Default: new, under results/runs."),
    ] = None,
    by: Annotated[Columns | None, typer.Option(help="The table's columns. Default: scenario.")] = None,
    seeds: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=DIR,...", help="One row for a policy that was trained several times. May be repeated."
        ),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="DIR|NAME", help="Also write each row's paired difference from this one.")
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Of a leaderboard.json, just this row. May be repeated.")
    ] = None,
    force: Force = False,
) -> None:
    """Make each run's report.html again. With several runs or any option, also a paper's tables and figures."""
    from flyproof.cli.terminal import print_fault
    from flyproof.core.folders import new_folder
    from flyproof.runners.report import write_report
    from flyproof.runners.report.run_page import require_own_report
    from flyproof.runners.report.shipped import read_sources

    groups = _seed_paths(seeds or ())
    if not (run_dirs or groups):
        raise InputError("Give a run folder.")
    trained = {name: read_sources(paths) for name, paths in groups.items()}
    pooled = [run for runs in trained.values() for run in runs]
    given = [
        *(run_dirs or ()),
        *([Path(against)] if against and against not in groups and Path(against).exists() else ()),
    ]
    alone = {path.resolve(): path for path in given if path.resolve() not in {run.path.resolve() for run in pooled}}
    runs = read_sources(list(alone.values()), agent or (), pooled)
    folders = [run.path for run in (*pooled, *runs) if run.path.is_dir()]
    try:
        for path in () if force else folders:
            require_own_report(path)
        if len(runs) > 1 or len(folders) < len(runs) or out or by or trained or against:
            from flyproof.runners.report.paper import paper_files, write_tables

            files = paper_files(runs, "family" if by is Columns.FAMILY else "scenario", trained, against)
            print(*write_tables(out or new_folder("tables"), files, force=force), sep="\n")
        for path in folders:
            print(write_report(path, print_fault))
    except OSError as error:
        raise InputError(f"Cannot write the report: {error}.") from error


def _seed_paths(options: Iterable[str]) -> dict[str, list[Path]]:
    """From such as `ours=a,b` or `ours=runs/ours-*`, which no shell expands after the name."""
    groups: dict[str, dict[Path, Path]] = {}
    for option in options:
        name, _, listed = option.partition("=")
        if not (name.strip() and listed):
            raise InputError(f"--seeds takes NAME=DIR,DIR,..., not {option!r}.")
        for word in filter(None, map(str.strip, listed.split(","))):
            path = Path(word).expanduser()
            matches = [] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207 - may be absolute
            groups.setdefault(name.strip(), {}).update({each.resolve(): each for each in matches or [path]})
    return {name: list(paths.values()) for name, paths in groups.items()}


def replay(
    run_dir: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")],
    episodes: Annotated[list[str], typer.Argument(metavar="EPISODE...", help="Ids, such as orbit-0007.")],
    force: Force = False,
) -> None:
    """Render episodes' videos from their records, without the agent, and add them to the run's report.

    Exit code 2 if an episode has no flight or a damaged one. The others are still rendered.
    """
    from urllib.parse import urlencode

    from flyproof.cli.terminal import print_fault
    from flyproof.core.errors import InputError
    from flyproof.runners.records import read_run
    from flyproof.runners.report import write_report
    from flyproof.runners.report.run_page import require_own_report
    from flyproof.runners.video import write_video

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


def baseline(
    run: Annotated[Path, typer.Argument(help="A finished run's folder.")],
    file: Annotated[Path, typer.Argument(help="The JSON file to write. An earlier baseline there is replaced.")],
    force: Force = False,
) -> None:
    """Keep a run's verdicts as a small file to commit, for `flyproof compare`."""
    from flyproof.core.escaping import one_line
    from flyproof.runners.gate import write_baseline
    from flyproof.runners.records import read_run

    finished = read_run(run)
    write_baseline(finished, file, force=force)
    flown = f"{finished.info.agent.name} ({finished.conditions})"
    print(one_line(f"{file}: {flown}, task success {finished.summary.success}"))


def compare(
    baseline: Annotated[Path, typer.Argument(help="A baseline file or a run folder.")],
    candidate: Annotated[Path, typer.Argument(help="A run folder or a baseline file.")],
    tolerance: Annotated[float, typer.Option(metavar="POINTS", help="The drop that is still acceptable.")] = 5.0,
    pins: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The candidate's run of a folder of pins. Each must pass.")
    ] = None,
    max_slowdown: Annotated[
        float | None, typer.Option(metavar="FACTOR", help="Fail if passing flights take this many times as long.")
    ] = None,
    max_clearance_drop: Annotated[
        float | None, typer.Option(metavar="METRES", help="Fail if passing flights come this much nearer to things.")
    ] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with both side by side.")] = None,
    across_backends: Annotated[
        bool,
        typer.Option("--across-backends", help="Show how one agent's verdicts agree in two simulators. Never passes."),
    ] = False,
    force: Force = False,
) -> None:
    """Say whether a candidate is worse than a baseline, pairing their episodes.

    Exit code 0: pass. 1: regression. 2: not comparable. 3: inconclusive. 70: internal error.
    """
    from flyproof.cli.run_output import print_comparison
    from flyproof.cli.terminal import print_fault
    from flyproof.runners import gate
    from flyproof.runners.gate.formats import comparison_junit, comparison_markdown
    from flyproof.runners.user_files import require_own_page, sealed, write_files

    outputs = [path for path in (markdown, junit, html) if path]
    for path in outputs:
        if path.resolve() in (baseline.resolve(), candidate.resolve()):
            raise InputError(f"{path} is being compared, so it is not written over.")
        if sum(other.resolve() == path.resolve() for other in outputs) > 1:
            raise InputError(f"{path} is given for two outputs: give each a file of its own.")
        if not force:
            require_own_page(path, "compare")
    comparison = gate.compare(
        baseline,
        candidate,
        tolerance=tolerance,
        max_slowdown=max_slowdown,
        max_clearance_drop=max_clearance_drop,
        across_backends=across_backends,
        pins=pins,
    )
    pages = {}
    if markdown:
        pages[markdown] = comparison_markdown(comparison).encode(errors="replace")
    if junit:
        pages[junit] = comparison_junit(comparison)
    if html:
        from flyproof.runners.report.comparison_page import comparison_html

        pages[html] = comparison_html(comparison, html, print_fault)
    print_comparison(comparison)
    write_files({path: sealed(page, "compare") for path, page in pages.items()})
    raise typer.Exit(comparison.verdict.exit_code)
