"""Printing users' text so that it stays text."""

import sys

from rich.console import Console


def plain_console() -> Console:
    """One for standard output that takes nothing for markup and breaks no line."""
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 200
    return console


def print_fault(text: object) -> None:
    """One line on standard error, for a fault that does not end the command."""
    print(f"flyproof: {one_line(text)}", file=sys.stderr)


def one_line(text: object) -> str:
    """With no line breaks or terminal escapes, which an agent's exception may hold."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in str(text)).split())
