"""The commands that write run folders."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from flyproof.cli.options import Force, run_options
from flyproof.cli.terminal import print_fault
from flyproof.core.errors import InputError
from flyproof.core.escaping import one_line
from flyproof.runners.options import ExecutionOptions, RunArguments

if TYPE_CHECKING:
    from flyproof.runners.records import Run

NO_VERDICT = 4  # the exit code when some episode got none


@run_options()
def run(**options: Any) -> None:
    """Fly an agent through a scenario or suite, and judge every flight.

    Exit code 0: every episode got a verdict, pass or fail. 2: bad input or wiring. 4: some got none.
    """
    from flyproof.cli.run_output import ProgressBar, print_run
    from flyproof.runners.batch.arguments import split_options
    from flyproof.runners.children import ending_children
    from flyproof.runners.evaluation import RunInterrupted, run_batch

    arguments, execution = split_options(options)
    bar = ProgressBar()
    try:
        with _writing_run(), ending_children(), bar:
            finished = run_batch(arguments.agent, arguments, execution, bar)
    except RunInterrupted as interruption:
        print_run(interruption.run, bar.kept)
        _stop("Interrupted.")
    print_run(finished, bar.kept)
    _exit(finished)


def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="SHARD...", help="The folder of every shard.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the whole run goes.")],
) -> None:
    """Join the shards of a run made with --shard I/N. A missing or unfinished shard is refused.

    Exit codes are those of `flyproof run`.
    """
    from flyproof.cli.run_output import print_run
    from flyproof.runners.batch.merging import merge_shards

    with _writing_run():
        merged = merge_shards(shards, out)
    print_run(merged)
    _exit(merged)


def rescore(
    run_dir: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, which is left as it is.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the run with its new verdicts.")],
) -> None:
    """Judge a stored run's flights again with today's checks, and say what could not be redone.

    Exit codes are those of `flyproof run`.
    """
    from flyproof.cli.run_output import LISTED, print_run
    from flyproof.runners.batch import rescoring
    from flyproof.runners.records import read_run

    try:
        judged = rescoring.rescore(run_dir, out)
    except OSError as error:
        _stop(f"Cannot write {out}: {error.__cause__ or error}.")
    print_run(judged)
    before = {result.id: result.outcome for result in read_run(run_dir).results}
    changed = [result for result in judged.results if result.outcome != before[result.id]]
    print(f"\nChanged verdicts  {len(changed)} of {len(before)}")
    for result in changed[:LISTED]:
        print(one_line(f"{result.id}: was {before[result.id]}, now {result.outcome}"))
    for note, count in Counter(note for result in judged.results for note in result.unjudged).most_common():
        print(f"Not redone in {count} of {len(before)} episodes: {one_line(note)}.")
    _exit(judged)


@run_options(
    "agent", "scenario", "suite", "episodes", "seed", "split", "backend", "vehicle", "deadline", "out", "workers"
)
def sweep(
    latency: Annotated[str, typer.Option(metavar="S,S,...", help="Seconds; two or more.")] = "0,0.2,0.5,1,2",
    executor: Annotated[str | None, typer.Option(metavar="NAME,...", help="Default: all of them.")] = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Fly the same episodes at each latency with each executor, and plot success against latency.

    Exit codes are those of `flyproof run`.
    """
    from flyproof.agents.executors import EXECUTORS
    from flyproof.core.folders import new_folder
    from flyproof.runners.batch.arguments import make_arguments
    from flyproof.runners.report.paper import require_own_tables, write_paper

    out, workers = options.pop("out"), options.pop("workers")
    if not (options["scenario"] or options["suite"]):
        raise InputError("Give --scenario or --suite; `flyproof list` shows the names.")
    asked = [
        make_arguments(**options, executor=name.strip(), latency=seconds.strip())
        for name in (executor.split(",") if executor else EXECUTORS.names())
        for seconds in latency.split(",")
    ]
    latencies = {point.latency for point in asked}
    if len(latencies) < 2 or "measured" in latencies:
        raise InputError(f"--latency takes two or more times in seconds, such as 0,0.5,1, not {latency!r}.")
    if out and not force:
        require_own_tables(out)
    folder, runs = out or new_folder("sweep"), []
    try:
        for each in _fly_series({folder / f"{one.executor}-{one.latency}": one for one in asked}, workers, folder):
            runs.append(each)
            if each.info.fingerprints != runs[0].info.fingerprints:
                raise InputError(f"{each.path} and {runs[0].path} were not flown by the same agent and simulator.")
        print(*write_paper(runs, folder, force=force), sep="\n")
    except OSError as error:
        _stop_series(error, folder)
    finally:
        if out is None:
            with suppress(OSError):
                folder.rmdir()  # only if it is still empty, after bad input


@run_options("episodes", "split", "workers")
def leaderboard(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the table and its runs. The same command resumes.")],
    agent: Annotated[
        list[str] | None, typer.Option("--agent", metavar="AGENT", help="May be repeated. Default: the shipped ones.")
    ] = None,
    suite: Annotated[list[str] | None, typer.Option(metavar="NAME|FILE", help="May be repeated. Default: all.")] = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Fly every agent on every suite, and write leaderboard.md and leaderboard.json.

    Exit codes are those of `flyproof run`.
    """
    from flyproof.runners.batch.arguments import make_arguments
    from flyproof.runners.report.leaderboard import LEADERBOARD_AGENTS, Leaderboard, folder_name
    from flyproof.runners.user_files import require_listed, write_listed
    from flyproof.scenarios.suite import suite_names

    workers = options.pop("workers")
    agents, suites = list(dict.fromkeys(agent or LEADERBOARD_AGENTS)), list(dict.fromkeys(suite or suite_names()))
    asked = {
        out / folder_name(row, name) / folder_name(column, each): make_arguments(agent=name, suite=each, **options)
        for row, name in enumerate(agents, start=1)
        for column, each in enumerate(suites, start=1)
    }
    require_listed(out, () if force else ("leaderboard.json", "leaderboard.md"), "leaderboard")
    runs = _fly_series(asked, workers, out)
    board = Leaderboard.of({name: {each: next(runs) for each in suites} for name in agents})
    files = {"leaderboard.json": board.encode(), "leaderboard.md": board.markdown().encode()}
    write_listed(out, files, "leaderboard", force=force)
    print(out / "leaderboard.md")


def _fly_series(asked: Mapping[Path, RunArguments], workers: int | None, out: Path) -> Iterator["Run"]:
    """Each run as it finishes, without videos. One that cannot finish ends the command, whose --out is `out`."""
    from flyproof.cli.run_output import ProgressBar
    from flyproof.runners.batch.output import RunWriteError
    from flyproof.runners.evaluation import RunInterrupted, run_batch

    for folder, arguments in asked.items():
        try:
            with ProgressBar() as bar:
                flown = run_batch(arguments.agent, arguments, ExecutionOptions(folder, workers, "none"), bar)
        except RunInterrupted:
            _stop_series("Interrupted", out)
        except RunWriteError as error:
            _stop_series(error.__cause__, out)
        print(one_line(f"{folder.relative_to(out)}, {flown.conditions}: {flown.summary.success}"), flush=True)
        if flown.summary.incomplete:
            reasons = (result.reason for result in flown.results if result.outcome == "error")
            _stop_series(f"An episode got no verdict: {next(reasons, 'the run stopped before it')}", out)
        yield flown


@contextmanager
def _writing_run() -> Iterator[None]:
    from flyproof.runners.batch.output import RunWriteError

    try:
        yield
    except RunWriteError as error:
        _stop(error)


def _stop_series(why: object, out: Path) -> NoReturn:
    _stop(f"{why}. The same command with --out {out} does the rest.")


def _stop(why: object) -> NoReturn:
    print_fault(why)
    raise typer.Exit(NO_VERDICT)


def _exit(finished: "Run") -> NoReturn:
    raise typer.Exit(NO_VERDICT if finished.summary.incomplete else 0)
