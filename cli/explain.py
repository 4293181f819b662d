"""`flyproof explain`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from flyproof.runners.explain import Explanation

MOST_LISTED = 3


def explain(
    run_dir: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, finished or not.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the id of every failure.")] = False,
) -> None:
    """Say which kinds of episode fail: by word, colour, kind, range, bearing, light, clutter and more.

    Exit code 0 whatever it finds.
    """
    from flyproof.cli.terminal import print_fault
    from flyproof.core.escaping import one_line
    from flyproof.runners import explain as explaining
    from flyproof.runners.records import read_run

    run = read_run(run_dir)
    explanation = explaining.explain(run, print_fault)
    if as_json:
        print(explanation.model_dump_json(indent=1, ensure_ascii=True))
        return
    print(one_line(f"{run.info.agent.name} on {run.info.arguments.subject} ({run.conditions})"))
    for line in _lines(explanation):
        print("".join(letter if letter.isprintable() else " " for letter in line))


def _lines(explanation: "Explanation") -> Iterator[str]:
    from flyproof.runners.explain.mistakes import MEANINGS, Mistake

    yield f"Failed: {explanation.failed}"
    yield from explanation.notes
    yield ""
    yield explanation.conclusion
    for rank, finding in enumerate(explanation.findings, start=1):
        yield ""
        yield f"{rank}. {finding.dimension}: it fails when {finding.description}"
        yield f"   Failed: {finding.failed}. Elsewhere: {finding.elsewhere}. Corrected p: {finding.p_value:.3f}."
        if finding.same_as:
            yield f"   These are also just the episodes in which {', or '.join(finding.same_as)}."
        yield f"   Causes: {_counts(finding.causes)}."
        if finding.mistakes:
            yield f"   Where it went: {_counts(finding.mistakes)}."
        yield f"   Such as: {', '.join(finding.episodes[:MOST_LISTED])}"
    if explanation.mistakes:
        yield ""
        yield "Where the failures among look-alikes went:"
        for name, ids in explanation.mistakes.items():
            yield f"  {len(ids):>5}  {name:<26} {MEANINGS[Mistake(name)]} Such as {ids[0]}."


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in list(counts.items())[:MOST_LISTED])
