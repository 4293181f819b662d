"""Flies the weight files of release 0.2.0 as they are, through the graphs in assets/format-2/."""

from pathlib import Path
from typing import Any

from flyproof.agents.agent import Agent
from flyproof.agents.format2.diffwam import DiffWam
from flyproof.agents.format2.dreamfly import DreamFly
from flyproof.agents.format2.warefly import WareFly
from flyproof.core.errors import InputError

__all__ = ["format2_agent"]


def format2_agent(path: Path, model: str, **options: Any) -> Agent:
    """The agent for a file of format 1 or 2. Only the file's metadata is read before the first flight.

    `diffwam` takes the options `readout` and `depth`, `dreamfly` takes `lite_stop`, and `warefly` takes none.
    """
    try:
        return {"diffwam": DiffWam, "dreamfly": DreamFly, "warefly": WareFly}[model](Path(path), **options)
    except KeyError as error:
        raise InputError(f"{path} is damaged: its metadata lacks {error}.") from error
