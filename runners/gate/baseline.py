"""A baseline: the verdicts of a run in one small file, a line an episode, to commit and to review as a diff."""

from pathlib import Path
from typing import Literal, Self

from flyproof.runners.new_files import write_files
from flyproof.runners.records import EpisodeResult, Outcome, Run
from flyproof.runners.records.info import RunHeader
from flyproof.runners.records.storage import Stored
from flyproof.scenarios.errors import InputError


class Mark(Stored):
    """What the gate needs to know of one episode."""

    id: str
    scenario: str
    split: str = "test"
    seed: int
    outcome: Outcome
    cause: str | None = None
    collision: bool = False
    close_call: bool = False

    @classmethod
    def of(cls, result: EpisodeResult) -> Self:
        """From a full result."""
        return cls.model_validate(result, from_attributes=True)


class Baseline(RunHeader):
    """The contents of a baseline file."""

    kind: Literal["baseline"]
    planned: int  # so that a line lost in a merge is noticed
    marks: tuple[Mark, ...]

    def encode(self) -> bytes:
        """The file's content."""
        header = self.model_dump_json(indent=1, exclude={"marks"}).removesuffix("\n}")
        lines = ",\n".join(f"  {mark.model_dump_json(exclude_defaults=True)}" for mark in self.marks)
        return f'{header},\n "marks": [\n{lines}\n ]\n}}\n'.encode()


def write_baseline(run: Run, path: Path) -> None:
    """Write a whole run's verdicts, in place of an earlier baseline but of no other file."""
    if run.info.shard:
        raise InputError(f"{run.path} is one shard: join them all with `flyproof merge` first.")
    summary = run.summary
    if summary.incomplete:
        raise InputError(
            f"{run.path} has a verdict for only {summary.success.total} of its {summary.planned} episodes: "
            "run its command again to finish it."
        )
    if path.exists():
        try:
            Baseline.read(path)
        except InputError as error:
            raise InputError(
                f"{path} is left as it is, since it is no baseline that this release reads: {error}"
            ) from error
    header = {name: getattr(run.info, name) for name in RunHeader.model_fields if name != "format"}
    baseline = Baseline(**header, kind="baseline", planned=summary.planned, marks=tuple(map(Mark.of, run.results)))
    write_files({path: baseline.encode()})
