"""The `flyproof` command."""

import io
import re
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer

from flyproof.cli import bench, explain, failures, policies, reviewing, runs, scenes, score, training
from flyproof.core.errors import InputError, did_you_mean

# Python, typer and rich all exit with 1 for these, and 1 is a verdict: a regression, or a flight that failed.
INTERNAL_ERROR = 70  # EX_SOFTWARE of sysexits.h
BROKEN_PIPE = 141  # what a shell reports after SIGPIPE

COMMANDS: dict[str, dict[str, Any]] = {
    "Every day": {
        "run": runs.run,
        "report": reviewing.report,
        "explain": explain.explain,
        "doctor": policies.doctor,
        "list": scenes.list_names,
    },
    "Gate a change": {"baseline": reviewing.baseline, "compare": reviewing.compare, "merge": runs.merge},
    "From a failure to a test": {"falsify": failures.falsify, "pin": failures.pin},
    "Recorded flights": {"score": score.score, "rescore": runs.rescore, "replay": reviewing.replay},
    "Your own scenario or simulator": {
        "preview": scenes.preview,
        "export": scenes.export,
        "airsim-settings": scenes.airsim_settings,
        "site": scenes.site,
    },
    "Train and serve a policy": {"collect": training.collect, "serve": policies.serve, "train": training.train},
    "Studies": {
        "sweep": runs.sweep,
        "leaderboard": runs.leaderboard,
        "open-loop": policies.open_loop,
        "imagine": training.imagine,
        "bench": bench.bench,
    },
}
"""By job, as --help lists them. Each imports its machinery only when it runs."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit with its code. Bad input of any kind is one line and code 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a degree sign must not end a run whose output is a legacy code page
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        code = make_app()(args=words or ["--help"], prog_name="flyproof", standalone_mode=False) or 0
    except InputError as error:
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(_usage_message(error))
    except (Exception, SystemExit) as error:  # a command gives its own code by `typer.Exit`, which is returned above
        _crash(error)
    sys.exit(code)


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Fly language-conditioned drone policies closed loop and judge the whole flight.",
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_before_any_command)
    for job, commands in COMMANDS.items():
        for name, command in commands.items():
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=job)
            else:
                app.command(name, rich_help_panel=job)(command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"flyproof {version('flyproof')}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _usage_message(error: Any) -> str:
    """Typer's own message, with the nearest valid name. It keeps the subclasses of its errors private."""
    message: str = error.format_message()
    if type(error).__name__ == "NoSuchOption" and error.ctx is not None:
        options = [name for option in error.ctx.command.get_params(error.ctx) for name in option.opts if name[0] == "-"]
        return f"Unknown option {error.option_name!r}.{did_you_mean(error.option_name, options)}"
    if choice := re.search(r"'([^']*)' is not one of (.*)", message):
        return message + did_you_mean(choice[1], re.findall(r"'([^']*)'", choice[2]))
    return message


def _crash(error: BaseException) -> NoReturn:
    if isinstance(error, SystemExit) and isinstance(error.__context__, BrokenPipeError):
        sys.exit(BROKEN_PIPE)
    with suppress(OSError):  # a full disk may be the very fault
        traceback.print_exception(error)
        print(f"flyproof: Internal error ({type(error).__name__}). This is no verdict on the policy.", file=sys.stderr)
    sys.exit(INTERNAL_ERROR)


def _refuse(message: str) -> NoReturn:
    print(f"flyproof: {' '.join(line.strip() for line in message.splitlines())}", file=sys.stderr)
    sys.exit(2)
