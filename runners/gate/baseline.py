"""A baseline: the verdicts of a run in one small file, a line an episode, to commit and to review as a diff."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from flyproof.core.errors import InputError
from flyproof.core.storage import Stored
from flyproof.runners.records import EpisodeResult, Outcome, Run
from flyproof.runners.records.info import RunHeader
from flyproof.runners.user_files import require_outside_runs, write_files


class BaselineEntry(Stored):
    """What the gate needs to know of one episode."""

    id: str
    scenario: str
    split: str = "test"
    seed: int
    pin: str | None = None
    outcome: Outcome
    cause: str | None = None
    collision: bool = False
    close_call: bool = False
    # Of an episode that passed. They are rounded so that another CPU's last bits seldom show in a diff.
    time: float | None = Field(default=None, ge=0, allow_inf_nan=False)  # simulated s until it came to rest
    clearance: float | None = Field(default=None, allow_inf_nan=False)  # m; the least of the flight

    @classmethod
    def of(cls, result: EpisodeResult) -> Self:
        """From a full result."""
        mark = cls.model_validate(result, from_attributes=True)
        if result.outcome != "passed":
            return mark
        figures = {"time": (result.metrics.get("time"), 1), "clearance": (result.metrics.get("least_clearance"), 2)}
        return mark.model_copy(
            update={name: round(value, digits) for name, (value, digits) in figures.items() if value is not None}
        )


class Baseline(RunHeader):
    """The contents of a baseline file."""

    kind: Literal["baseline"]
    planned: int  # so that a line lost in a merge is noticed
    disturbance: str | None = None  # `Run.disturbance`; release 0.2 stored none
    marks: tuple[BaselineEntry, ...]

    def encode(self) -> bytes:
        """The file's content."""
        header = self.model_dump_json(indent=1, exclude={"marks"}).removesuffix("\n}")
        lines = ",\n".join(f"  {mark.model_dump_json(exclude_defaults=True)}" for mark in self.marks)
        return f'{header},\n "marks": [\n{lines}\n ]\n}}\n'.encode()


def write_baseline(run: Run, path: Path, *, force: bool = False) -> None:
    """Write a whole run's verdicts, in place of an earlier baseline. Any other file is replaced only with `force`."""
    if run.info.shard:
        raise InputError(f"{run.path} is one shard: join them all with `flyproof merge` first.")
    summary = run.summary
    if summary.incomplete:
        why = next((f" {result.id}: {result.reason}" for result in run.results if result.outcome == "error"), "")
        raise InputError(
            f"{run.path} has a verdict for only {summary.success.total} of its {summary.planned} episodes: "
            f"run its command again to finish it.{why}"
        )
    if path.is_file() and path.stat().st_size and not force:
        require_outside_runs(path)
        try:
            Baseline.read(path)
        except InputError as error:
            raise InputError(
                f"{path} is no baseline that this release reads, so only --force replaces it: {error}"
            ) from error
    baseline = Baseline(
        **{name: getattr(run.info, name) for name in RunHeader.model_fields if name != "format"},
        kind="baseline",
        planned=summary.planned,
        disturbance=run.disturbance,
        marks=tuple(map(BaselineEntry.of, run.results)),
    )
    write_files({path: baseline.encode()})
