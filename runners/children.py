"""Ending the processes that a policy started."""

import gc
import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

PATIENCE = 1.0  # s for a process to end by itself when asked
_HELPERS = ("resource_tracker", "forkserver")  # of multiprocessing


@contextmanager
def ending_children() -> Iterator[None]:
    """On the way out, end every process started meanwhile. Only for a process that is Flyproof's own."""
    before = set(psutil.Process().children(recursive=True))
    try:
        yield
    finally:
        if _started_since(before):
            gc.collect()  # a pool that is collected ends its workers and frees its semaphores
        children = [child for child in _started_since(before) if not _ends_with_python(child)]
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for child in children:
                with suppress(psutil.Error):
                    end(child)
            _, children = psutil.wait_procs(children, PATIENCE)


def _started_since(before: set[psutil.Process]) -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True)) - before


def _ends_with_python(child: psutil.Process) -> bool:
    """`multiprocessing` ends these at exit, and would wait for ever on the lock that a killed pool worker held."""
    if any(each.daemon and each.pid == child.pid for each in multiprocessing.active_children()):
        return True
    with suppress(psutil.Error):
        return any(f"from multiprocessing.{name}" in " ".join(child.cmdline()) for name in _HELPERS)
    return False
