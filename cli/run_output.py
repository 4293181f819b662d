"""What runs and the gate show in a terminal: progress on standard error, and results on standard output."""

import sys
import time
from collections import Counter
from collections.abc import Mapping

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Table

from flyproof.cli.terminal import plain_console
from flyproof.core.escaping import one_line
from flyproof.runners.evaluation import Watcher, describe_kept
from flyproof.runners.gate.comparison import Comparison
from flyproof.runners.gate.formats import changed_episodes, describe_sides, figures_table
from flyproof.runners.gate.paired import GateDecision
from flyproof.runners.records import EpisodeResult, Run, Tally
from flyproof.runners.records.folder import REPORT
from flyproof.runners.records.result import ending_words, stopped_at_first_call

LISTED = 50  # failures and errors printed one by one; the rest are counted by cause
LOG_PERIOD = 30.0  # s between lines of progress where a bar cannot be redrawn
_STYLES = {GateDecision.PASS: "bold green", GateDecision.REGRESSION: "bold red"}


class ProgressBar(Watcher):
    """Use it as a context manager."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        columns = [
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(elapsed_when_finished=True),
        ]
        self._progress = Progress(*columns, TextColumn("{task.fields[counts]}"), console=self._console)
        self._task: TaskID | None = None
        self._outcomes: Counter[str] = Counter()
        self._logged = time.monotonic()
        self.kept = 0  # episodes from before

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *error: object) -> None:
        if self._task is not None:
            self._progress.stop()

    def opened(self, run: Run) -> None:
        kept = sum(result.outcome != "error" for result in run.results)
        note = f", which has {kept} of them already" if kept else ""
        print(f"Episodes: {len(run.info.episodes)}, into {run.path}{note}", file=sys.stderr)

    def resumed(self, run: Run, kept: int) -> None:
        self.kept = kept

    def began(self, activity: str, total: int) -> None:
        if total:
            self._task = self._progress.add_task(f"{activity:7}", total=total, counts="")
            self._progress.start()

    @property
    def begun(self) -> bool:
        return self._task is not None

    def advanced(self, result: EpisodeResult | None) -> None:
        self.count(result.outcome if result else None)

    def count(self, outcome: str | None) -> None:
        """One more is done."""
        assert self._task is not None
        counts = ""
        if outcome is not None:
            self._outcomes[outcome] += 1
            counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(self._outcomes.items(), reverse=True))
        self._progress.update(self._task, advance=1, counts=counts)
        if not self._console.is_terminal and time.monotonic() - self._logged > LOG_PERIOD:
            self._logged = time.monotonic()
            task = self._progress.tasks[-1]
            print(f"{task.description} {task.completed:.0f}/{task.total} {counts}", file=sys.stderr)


def print_run(run: Run, kept: int = 0) -> None:
    """The failures first, so that the score is still on the screen at the end."""
    console, summary, info = plain_console(), run.summary, run.info
    unhappy = sorted(
        (result for result in run.results if result.outcome != "passed"), key=lambda result: result.outcome
    )
    for result in unhappy[:LISTED]:
        console.print(one_line(f"{result.outcome} {result.id}: {result.cause}: {result.reason}{_ending(result)}"))
    if len(unhappy) > LISTED:
        console.print(f"... and {len(unhappy) - LISTED} more, in the report and junit.xml")
    tables = {"scenario": summary.by_scenario, "factor": summary.by_factor, "disturbance": summary.by_disturbance}
    for title, groups in tables.items():
        if len(groups) > 1:
            console.print()
            console.print(_table(title, groups), soft_wrap=False)
    shard = f", shard {info.shard[0]}/{info.shard[1]}" if info.shard else ""
    console.print("\n" + one_line(f"{info.agent.name} on {info.arguments.subject}{shard} ({run.conditions})"))
    console.print(f"Task success      {summary.success}{_interval_note(summary)}", style="bold")
    if summary.endpoint_success_rate is not None:
        console.print(
            f"Endpoint success  {summary.endpoint_successes}/{summary.success.total} = "
            f"{summary.endpoint_success_rate:.1%}, of which {summary.endpoint_successes_failing_task} failed the task"
        )
    if summary.pairs.total:
        console.print(f"Both of a pair    {summary.pairs}")
    console.print(f"Safety            collisions {summary.collisions}, close calls with people {summary.close_calls}")
    if summary.causes:
        console.print("Failures          " + ", ".join(f"{cause} ({count})" for cause, count in summary.causes.items()))
    if summary.endings:
        endings = (f"{ending_words(ending)} ({count})" for ending, count in summary.endings.items())
        console.print(f"Endings           {', '.join(endings)}")
    calls, asked, replied = (
        sum(result.execution.get(name, 0) for result in run.results)
        for name in ("model_calls", "prompt_tokens", "reply_tokens")
    )
    if calls:
        console.print(
            f"Model             {calls:,} calls, {asked:,} prompt and {replied:,} reply tokens, kept ones included"
        )
    if summary.stopped_at_first_call:
        console.print(
            f"Note: {info.agent.name} stops at its first call, before it flies anything, in "
            f"{summary.stopped_at_first_call} of {summary.success.total} episodes. "
            "`flyproof doctor --agent` shows what it is given and what it answers.",
            style="yellow",
        )
    if (waiting := sum(each.execution.get("waiting_share", 0) for each in run.results)) > summary.episodes / 2:
        share = waiting / summary.episodes
        console.print(
            f"Note: it spent {share:.0%} of the time hovering for its next plan. Plans must outlast the latency."
        )
    if info.untrained:
        console.print(f"Note: {info.agent.name} was not trained for {', '.join(info.untrained)}.", style="yellow")
    if summary.incomplete:
        console.print(
            f"INCOMPLETE: of {summary.planned} episodes, {summary.planned - summary.episodes} were not flown and "
            f"{summary.errors} ended in error. The same command with --out {run.path} flies them.",
            style="bold red",
        )
    console.print(f"Report            {run.path / REPORT}")
    if kept:
        console.print(f"Note: {describe_kept(run, kept)}")


def _ending(result: EpisodeResult) -> str:
    if result.ending is None or result.duration is None:
        return ""
    when = " at its first call" if stopped_at_first_call(result) else ""
    return f" (ended at {result.duration:.1f} s: {ending_words(result.ending)}{when})"


def _interval_note(tally: Tally) -> str:
    if tally.interval is None:
        return ""
    if tally.scenes == tally.success.total:
        return ", 95% interval"
    return f", 95% interval over {tally.scenes} scene{'' if tally.scenes == 1 else 's'}"


def _table(title: str, groups: Mapping[str, Tally]) -> Table:
    table = Table(title, "task success (95% interval)", "endpoint", "errors", box=None, pad_edge=False)
    for label, tally in groups.items():
        endpoint = "" if tally.endpoint_success_rate is None else f"{tally.endpoint_success_rate:.1%}"
        table.add_row(label, str(tally.success), endpoint, str(tally.errors or ""))
    return table


def print_comparison(comparison: Comparison) -> None:
    """The verdict comes last, where a log ends."""
    console = plain_console()
    for line in describe_sides(comparison):
        console.print(one_line(line))
    if changed := changed_episodes(comparison):
        console.print(f"\n{changed.title}")
        for episode, before, now, _, reason in changed.rows:
            console.print(one_line(f"{episode}: was {before}, now {now}" + (f": {reason}" if reason else "")))
    if figures := figures_table(comparison):
        table = Table(*figures.header, box=None, pad_edge=False)
        for row in figures.rows:
            table.add_row(*map(one_line, row))
        console.print()
        console.print(table, soft_wrap=False)
    if comparison.grounds:
        console.print("", *map(one_line, comparison.grounds), sep="\n")
    console.print(f"\n{comparison.verdict.upper()}", style=_STYLES.get(comparison.verdict, "bold yellow"))
    console.print(one_line(comparison.conclusion))
