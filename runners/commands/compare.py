"""`flyproof compare`."""

from pathlib import Path
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError


def compare(
    baseline: Annotated[Path, typer.Argument(help="A baseline file or a run folder.")],
    candidate: Annotated[Path, typer.Argument(help="A run folder or a baseline file.")],
    tolerance: Annotated[float, typer.Option(metavar="POINTS", help="The drop that is still acceptable.")] = 5.0,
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
    force: Annotated[bool, typer.Option("--force", help="Replace files that this command did not write.")] = False,
) -> None:
    """Say whether a candidate is worse than a baseline, pairing their episodes.

    Exit code 0: pass. 1: regression. 2: not comparable. 3: inconclusive. 70: internal error.
    """
    from flyproof.runners import gate
    from flyproof.runners.gate.formats import comparison_junit, comparison_markdown, print_comparison
    from flyproof.runners.new_files import require_own_page, sealed, write_files
    from flyproof.runners.terminal import print_fault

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


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(compare)
