"""What training and collecting share: a folder that they can be resumed in, and worker processes."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

from threadpoolctl import threadpool_limits

from flyproof.runners.batch.options import usable_cores
from flyproof.runners.folders import hold_folder
from flyproof.runners.records.storage import write_file
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.files import Settings, dump_yaml, load_yaml

Key = TypeVar("Key")

RECIPE = "recipe.yaml"


class Job(Settings):
    """Everything that decides what a job's folder holds."""

    format: Literal[1] = 1  # of the folder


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
    """Make each call in a worker process. The first that raises stops those not yet begun."""
    pool = ProcessPoolExecutor(workers or usable_cores(), multiprocessing.get_context("spawn"), _start_worker)
    try:
        keys = {pool.submit(call): key for key, call in calls.items()}
        for future in as_completed(keys):
            future.result()
            on_done(keys[future])
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def leave_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)  # an orphan would go on writing into a folder that is being resumed

    threadpool_limits(1)
    threading.Thread(target=leave_with_parent, daemon=True).start()
