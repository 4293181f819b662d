"""Flying proposals on the batch runner's workers. Each is flown once, and found again in the folder ever after."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from flyproof.core.errors import InputError
from flyproof.core.storage import write_folder
from flyproof.runners.batch.jobs import Compute, Computed, Described, Fault, Files, Fly, Job, Refused, Reply
from flyproof.runners.batch.pool import WorkerPool
from flyproof.runners.falsify.limits import SearchLimits
from flyproof.runners.falsify.trials import TRIAL, Made, Proposal, Trial, expert_passes, make_best
from flyproof.runners.records import EpisodeKey, EpisodeResult
from flyproof.runners.records.episode import RESULT


class SearchStoppedError(Exception):
    """A worker, the simulator or the policy's server was lost. The same command goes on from there."""


@dataclass(frozen=True)
class Flights:
    """`folder` gets a record for each flight, as a run's episodes/ does."""

    pool: WorkerPool
    described: Described
    limits: SearchLimits
    template: EpisodeKey  # the scenario and the split
    folder: Path
    on_trial: Callable[[Trial], None]

    def fly(self, proposals: Sequence[Proposal]) -> list[Trial]:
        """Their trials, in order."""
        trials: dict[str, Trial] = {}

        def keep(trial: Trial, files: Mapping[str, bytes]) -> None:
            write_folder(self.folder / trial.id, {**files, TRIAL: trial.encode()})
            trials[trial.id] = trial
            self.on_trial(trial)

        for proposal in proposals:
            with suppress(InputError):  # not flown yet, or damaged
                trials[proposal.id] = Trial.read(self.folder / proposal.id / TRIAL)
                self.on_trial(trials[proposal.id])
        new = [proposal for proposal in proposals if proposal.id not in trials]
        made: dict[str, Made] = {}
        for proposal, best in zip(
            new, self.compute([partial(make_best, each, self.limits) for each in new]), strict=True
        ):
            if best is None:
                keep(Trial(id=proposal.id, variation=proposal.variations[0], outcome="no layout"), {})
            else:
                made[proposal.id] = best
        failures = []
        for job, reply in self.pool.work(self._job(name, each) for name, each in made.items()):
            files = require_done(reply)
            assert isinstance(job, Fly) and isinstance(files, Files)
            trial = _trial(made[job.key.id], EpisodeResult.model_validate_json(files.files[RESULT]))
            if trial.outcome == "passed":
                keep(trial, files.files)
            else:
                failures.append((trial, files.files))
        fair = self.compute([partial(expert_passes, made[trial.id].saved) for trial, _ in failures])
        for (trial, record), counts in zip(failures, fair, strict=True):
            keep(trial if counts else trial.model_copy(update={"outcome": "unfair"}), record)
        return [trials[proposal.id] for proposal in proposals]

    def compute(self, functions: Sequence[Callable[..., object]]) -> list[Any]:
        """What each returns on some worker, in order."""
        jobs = [Compute(function) for function in functions]
        values: dict[Job, object] = {}
        for job, reply in self.pool.work(jobs):
            computed = require_done(reply)
            assert isinstance(computed, Computed)
            values[job] = computed.value
        return [values[job] for job in jobs]

    def _job(self, name: str, made: Made) -> Fly:
        update = {"id": name, "seed": made.variation.seed, "pin": made.saved.digest}
        return Fly(self.template.model_copy(update=update), self.described, saved=made.saved)


def require_done(reply: Reply) -> Reply:
    if isinstance(reply, Refused):
        raise InputError(reply.reason)
    if isinstance(reply, Fault):
        raise SearchStoppedError(f"{reply.cause}: {reply.reason}")
    return reply


def _trial(made: Made, result: EpisodeResult) -> Trial:
    margins: dict[str, float] = {}
    for condition in result.conditions:
        if condition.unit and condition.margin is not None:
            name = f"{condition.check}: {condition.name}"
            margins[name] = min(condition.margin, margins.get(name, condition.margin))
    if (clearance := result.metrics.get("least_clearance")) is not None:  # a collision is only yes or no
        margins["clearance"] = clearance
    return Trial(
        id=result.id,
        variation=made.variation,
        features=made.features,
        outcome="passed" if result.outcome == "passed" else "failed",
        cause=result.cause,
        words=result.words,
        disturbed=result.disturbed,
        margins=margins,
    )
