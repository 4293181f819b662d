"""What training and collecting share: a folder that they can be resumed in, and worker processes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import model_validator

from flyproof.core.errors import InputError
from flyproof.core.folders import hold_folder
from flyproof.core.settings import Settings, dump_yaml, load_yaml
from flyproof.core.storage import write_file
from flyproof.runners.batch.jobs import Call, Fault, Refused
from flyproof.runners.batch.pool import WorkerPool
from flyproof.runners.batch.process import ProcessWorker
from flyproof.runners.options import usable_cores

Key = TypeVar("Key")

RECIPE = "recipe.yaml"


class Job(Settings):
    """Everything that decides what a job's folder holds."""

    format: Literal[1] = 1  # of the folder


class PolicyJob(Job):
    """The training of a reference policy."""

    format: Literal[3] = 3  # type: ignore[assignment]

    @model_validator(mode="before")
    @classmethod
    def _refuse_release_0_2(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("format") in (1, 2):
            raise ValueError(
                "this recipe is for a network of Flyproof 0.2.0, which cannot be trained further. The weight files "
                "that it finished still fly. Train in a new folder"
            )
        return given


@contextmanager
def claim_folder(folder: Path, job: Job) -> Iterator[None]:
    """Hold the folder for a new job, or for the same job as was started there. Nothing else is ever overwritten."""
    stored = folder / RECIPE
    # A recipe that a user wrote leaves out the format, and only the lock shows that a job was ever started beside it.
    if stored.is_file() and "format" not in load_yaml(stored, type(job)).model_fields_set:
        others = {path.name for path in folder.iterdir()} - {RECIPE}
        if others and ".lock" not in others:
            raise InputError(f"{folder} holds other files beside your {RECIPE}: give --out an empty or new folder.")
    with hold_folder(folder, RECIPE):
        if not stored.exists():
            write_file(stored, dump_yaml(job).encode())
        if load_yaml(stored, type(job)) != job:
            raise InputError(f"{folder} was started with other settings (see {RECIPE} there): choose another folder.")
        yield


def run_in_parallel(
    calls: Mapping[Key, Callable[[], None]], workers: int | None, on_done: Callable[[Key], None]
) -> None:
    """Make each call in a worker process. The first that fails stops the rest."""
    keys = {Call(call): key for key, call in calls.items()}
    with WorkerPool(ProcessWorker, min(workers or usable_cores(), len(keys))) as pool:
        for job, reply in pool.work(keys):
            assert isinstance(job, Call)
            if isinstance(reply, Refused | Fault):
                raise (InputError if isinstance(reply, Refused) else RuntimeError)(reply.reason)
            on_done(keys[job])
