"""Printing users' text so that it stays text."""

import sys

from rich.console import Console

from flyproof.core.escaping import one_line


def plain_console() -> Console:
    """One for standard output that takes nothing for markup and breaks no line."""
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 200
    return console


def print_fault(text: object) -> None:
    """One line on standard error, for a fault that does not end the command."""
    print(f"flyproof: {one_line(text)}", file=sys.stderr)
