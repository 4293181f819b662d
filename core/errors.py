"""The error that means "the user gave us something wrong", and its usual wordings."""

import difflib
import importlib
from collections.abc import Iterable, Sequence
from types import ModuleType


class InputError(ValueError):
    """Bad input. The command line prints its message as one line and exits with code 2."""


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """A sentence to append that gives the nearest of `valid`; empty if there are none."""
    return "".join(f" Did you mean {match!r}?" for match in difflib.get_close_matches(name, list(valid), 1, cutoff=0.0))


def choose_from(name: str, valid: Sequence[str]) -> str:
    """The same, and then all of them."""
    return f"{did_you_mean(name.lower(), valid)} Choose from: {', '.join(valid)}." if valid else ""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that is not one of `valid`, pointing to the nearest that is."""
    return InputError(f"Unknown {kind} {name!r}.{choose_from(name, sorted(valid))}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional package, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"This needs {module}: install Flyproof with its [{extra}] extra ({error}).") from error
