"""The commands that find failures and keep them as tests."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flyproof.cli.options import run_options
from flyproof.cli.runs import NO_VERDICT
from flyproof.cli.terminal import print_fault
from flyproof.core.errors import InputError
from flyproof.core.escaping import one_line

if TYPE_CHECKING:
    from flyproof.runners.falsify.trials import Trial


@run_options(
    "agent", "scenario", "backend", "latency", "executor", "vehicle", "instruction", "deadline", "workers", "ray"
)
def falsify(
    budget: Annotated[
        int, typer.Option(metavar="N", help="Flights of the policy, those for shrinking included.")
    ] = 200,
    seed: Annotated[int, typer.Option(metavar="K", help="Another one searches other scenes.")] = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The same search there is resumed. Default: new, under results/runs."),
    ] = None,
    split: Annotated[str, typer.Option(metavar="val|train|test", help="Whose scenes and words to start from.")] = "val",
    limits: Annotated[Path | None, typer.Option(metavar="FILE", help="How far episodes may be changed.")] = None,
    unguided: Annotated[bool, typer.Option("--unguided", help="Sample at random within the same limits.")] = False,
    video: Annotated[str, typer.Option(metavar="all|none", help="Of the cases.")] = "all",
    **options: Any,
) -> None:
    """Search for episodes that a policy fails and `expert` passes, shrink them, and pin one of each cause.

    Exit code 0: the search finished, whatever it found. 2: bad input or wiring. 4: it was stopped, and can be resumed.
    """
    from flyproof.cli.run_output import ProgressBar
    from flyproof.core.folders import new_folder
    from flyproof.core.settings import load_yaml
    from flyproof.runners import falsify as searching
    from flyproof.runners.batch.output import RunWriteError
    from flyproof.runners.children import ending_children
    from flyproof.runners.falsify.cases import CASES

    if not (options["agent"] and options["scenario"]):
        raise InputError("Give --agent and --scenario; `flyproof list` shows the names.")
    within = load_yaml(limits, searching.SearchLimits) if limits else None
    folder, bar = out or new_folder("falsify"), ProgressBar()

    def advanced(trial: "Trial") -> None:
        if not bar.begun:
            bar.began("Searching", budget)
        bar.count(trial.outcome)

    options |= {"budget": budget, "seed": seed, "split": split, "video": video, "guided": not unguided}
    try:
        with ending_children(), bar:
            findings = searching.falsify(out=folder, limits=within, on_trial=advanced, **options)
    except (KeyboardInterrupt, searching.SearchStoppedError, RunWriteError) as error:
        why = error.__cause__ if isinstance(error, RunWriteError) else str(error).rstrip(".") or "Interrupted"
        print_fault(f"{why}. The same command with --out {folder} does the rest.")
        raise typer.Exit(NO_VERDICT) from None
    finally:
        if out is None:
            with suppress(OSError):
                folder.rmdir()  # only if it is still empty, after bad input
    for case in findings.cases:
        print(one_line(f"{folder / CASES / case.name}.pin (met in {case.scenes} of the scenes)"))
        print("  " + one_line(case.sentence))
    print(findings.tally)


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
