"""Compiling with numba on first use, with a cache on disk."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit


def cached(function: Callable[..., Any], **options: Any) -> Any:
    """numba checks only the function's own file and closure for changes, so it must close over a `digest`."""
    options.setdefault("no_cfunc_wrapper", True)
    compiled = njit(**options)(function)
    with suppress(RuntimeError):  # a read-only container has nowhere to keep a cache, and compiles in each process
        compiled.enable_caching()
    return compiled


def digest(files: Iterable[Path], constants: object) -> str:
    """Of the source files that a compiled function is made from, and the constants that it takes from others."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files)) + repr(constants).encode()).hexdigest()
