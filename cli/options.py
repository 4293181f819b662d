"""Options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import typer

from flyproof.runners.options import OPTIONS

Command = TypeVar("Command", bound=Callable[..., None])

Force = Annotated[bool, typer.Option("--force", help="Replace files that this command would otherwise keep.")]


def run_options(*names: str) -> Callable[[Command], Command]:
    """Gives a command those options of a run, or all of them. They arrive in its `**options`, None if not given."""

    def add(command: Command) -> Command:
        own = [each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD]
        parameters = [*map(_parameter, names or OPTIONS), *(each.replace(kind=each.KEYWORD_ONLY) for each in own)]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return add


def _parameter(name: str) -> inspect.Parameter:
    kind, (group, metavar, text) = get_args(OPTIONS[name])
    # Anything else is taken as text, and checked where a Python caller's value is.
    typed = kind if kind in (bool, int | None, Path | None) else str | None
    parsed: Any = list[str] | None if get_origin(kind) in (tuple, dict) else typed
    option = typer.Option(f"--{name}", metavar=metavar, help=text, rich_help_panel=group, show_default=False)
    default = False if kind is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[parsed, option]
    )
