"""`flyproof bench`: Flyproof's speed beside its baselines, on the same scene and poses in one run."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from flyproof.core.errors import InputError


def bench(
    scenario: Annotated[str, typer.Option(metavar="NAME|FILE", help="The scenario whose steps are timed.")] = "orbit",
    rounds: Annotated[int, typer.Option(min=1, max=100, help="Timings of each camera, and episodes flown.")] = 5,
    pyflyt: Annotated[
        str | None, typer.Option(metavar="PYTHON", help="An interpreter that has PyFlyt, to time it too.")
    ] = None,
    site: Annotated[
        Path | None, typer.Option(metavar="SITE.yaml", help="Time meshes in this imported building.")
    ] = None,
    batch: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Time only `run --batch N`, with a policy of 100 ms a call.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Time the camera beside PyBullet's TinyRenderer, and whole environment steps, on one core."""
    from flyproof.cli.bench.batching import BatchSpeed, batch_speed
    from flyproof.cli.bench.results import measure, print_batch_speed, print_results

    if batch and (pyflyt or site):
        raise InputError("--batch times nothing else, so it cannot go with --pyflyt or --site.")
    results = batch_speed(scenario, batch, rounds) if batch else measure(scenario, rounds, pyflyt, site)
    if as_json:
        print(json.dumps(asdict(results), indent=2))
    elif isinstance(results, BatchSpeed):
        print_batch_speed(results)
    else:
        print_results(results)
