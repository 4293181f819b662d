"""`flyproof run`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

NO_VERDICT = 4  # the exit code when some episode got none


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


_WHAT, _HOW, _WHERE = "What to fly", "How to fly it", "Where it runs and goes"


def run(
    agent: Annotated[
        str | None,
        _option(_WHAT, "AGENT", "A name from `flyproof list`, module:Class, a URL or a YAML file.", "--agent"),
    ] = None,
    scenario: Annotated[str | None, _option(_WHAT, "NAME|FILE", "One scenario.")] = None,
    suite: Annotated[str | None, _option(_WHAT, "NAME|FILE", "A suite of scenarios.")] = None,
    again: Annotated[
        Path | None, _option(_WHAT, "DIR", "The failures of an earlier run, with its agent and options.")
    ] = None,
    only: Annotated[list[str] | None, _option(_WHAT, "ID", "Just this episode of those. May be repeated.")] = None,
    episodes: Annotated[
        int | None, _option(_WHAT, "N", "Seeds for each scenario. Default: 20, or the suite's counts.")
    ] = None,
    seed: Annotated[int | None, _option(_WHAT, "K", "The first seed. Default: 0.")] = None,
    split: Annotated[str | None, _option(_WHAT, "test|val|train", "Default: test.")] = None,
    pairs: Annotated[bool, _option(_WHAT, None, "Fly each seed twice, with opposite instructions.", "--pairs")] = False,
    opposite: Annotated[bool, _option(_WHAT, None, "Fly only the opposite instruction.", "--opposite")] = False,
    disturb: Annotated[
        list[str] | None, _option(_WHAT, "NAME=V,...", "Set (wind=3) or sweep (wind=0,3,6). May be repeated.")
    ] = None,
    backend: Annotated[str | None, _option(_HOW, "NAME|URL|FILE", "The simulator. Default: bullet.")] = None,
    latency: Annotated[str | None, _option(_HOW, "SECONDS|measured", "Default: what the agent declares.")] = None,
    executor: Annotated[str | None, _option(_HOW, "NAME", "Default: what the agent declares.")] = None,
    vehicle: Annotated[str | None, _option(_HOW, "NAME|FILE", "Another quadrotor.")] = None,
    instruction: Annotated[
        str | None, _option(_HOW, "TEXT", "Other words. The task that is judged stays the same.")
    ] = None,
    ablate: Annotated[str | None, _option(_HOW, "vision|language", "Withhold the picture or the words.")] = None,
    deadline: Annotated[
        float | None, _option(_HOW, "SECONDS", "Wall time for one call of the agent. Default: 60.")
    ] = None,
    out: Annotated[
        Path | None, _option(_WHERE, "DIR", "The same run there is resumed. Default: new, under results/runs.")
    ] = None,
    video: Annotated[
        str,
        _option(
            _WHERE,
            "sample|failures|all|none",
            "Default: sample, up to 30 failures and 3 passes a scenario (20 in all).",
        ),
    ] = "sample",
    workers: Annotated[int | None, _option(_WHERE, "N", "Default: all cores. 0 flies in this process.")] = None,
    ray: Annotated[str | None, _option(_WHERE, "ADDRESS|auto", "Run the workers on a Ray cluster.")] = None,
    shard: Annotated[
        str | None, _option(_WHERE, "I/N", "Fly the Ith of N shares, from 1, for `flyproof merge`.")
    ] = None,
) -> None:
    """Fly an agent through a scenario or suite, and judge every flight.

    Exit code 0: every episode got a verdict, pass or fail. 2: bad input or wiring. 4: some got none.
    """
    from flyproof.runners.batch.display import ProgressBar, print_run
    from flyproof.runners.batch.options import Handling, make_arguments, parse_disturbances, parse_shard
    from flyproof.runners.batch.output import RunWriteError
    from flyproof.runners.batch.running import RunInterrupted, describe_kept, run_batch
    from flyproof.runners.children import ending_children
    from flyproof.runners.records import Run

    notes: list[str] = []

    class Bar(ProgressBar):
        def resumed(self, run: Run, kept: int) -> None:
            notes.append(f"Note: {describe_kept(run, kept)}\n")

    handling = Handling(out, workers, video, ray, None if shard is None else parse_shard(shard))
    arguments = make_arguments(
        agent=agent,
        scenario=scenario,
        suite=suite,
        again=again,
        only=only,
        episodes=episodes,
        seed=seed,
        split=split,
        pairs=pairs,
        opposite=opposite,
        disturb=parse_disturbances(disturb or []),
        backend=backend,
        latency=latency,
        executor=executor,
        vehicle=vehicle,
        instruction=instruction,
        ablate=ablate,
        deadline=deadline,
    )
    try:
        with ending_children(), Bar() as bar:
            finished = run_batch(arguments.agent, arguments, handling, bar)
    except RunInterrupted as interruption:
        print_run(interruption.run)
        sys.stdout.writelines(notes)
        print("flyproof: Interrupted.", file=sys.stderr)
        raise typer.Exit(NO_VERDICT) from None
    except RunWriteError as error:
        print(f"flyproof: {error}", file=sys.stderr)
        raise typer.Exit(NO_VERDICT) from None
    print_run(finished)
    sys.stdout.writelines(notes)
    raise typer.Exit(NO_VERDICT if finished.summary.incomplete else 0)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(run)
