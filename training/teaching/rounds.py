"""Teaching the rewriter by DAgger: it learns from the teacher's flights, and then from its own, round by round."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from flyproof.core.settings import Settings
from flyproof.training.export import Graph, save_network
from flyproof.training.networks.rewriter import Rewriter
from flyproof.training.shards import Draws, Log, Shards, collect_shards
from flyproof.training.teaching.lessons import SITUATION, write_lessons
from flyproof.training.teaching.losses import rewriter_losses
from flyproof.training.teaching.syllabus import Syllabus
from flyproof.training.trainer import fit

CAUTION = 12.0  # the weight of coming nearer to an obstacle than the teacher does
OPENING = 3  # frames of a stage, in which the words and not the flight so far pick the target


class Round(Settings):
    shards: PositiveInt
    steps: PositiveInt
    rate: PositiveFloat = 2e-3


class RewriterRound(Round):
    scenarios: dict[str, PositiveInt] | None = Field(default=None, min_length=1)  # in place of the recipe's
    caution: NonNegativeFloat = CAUTION


def teach(
    rewriter: Rewriter,
    rounds: Sequence[RewriterRound],
    syllabus: Syllabus,
    folder: Path,
    workers: int | None,
    log: Log,
) -> Iterator[list[Path]]:
    """Yields each round's shards, once it has learned from them and from all before."""
    paths, pupil, scenes = list[Path](), None, 0
    for number, one in enumerate(rounds):
        taught = replace(syllabus, scenarios=one.scenarios or syllabus.scenarios)
        write, scenes = partial(write_lessons, taught, pupil, scenes), scenes + one.shards * len(taught.turns)
        paths += (fresh := collect_shards(folder, f"round-{number}", one.shards, write, workers, log))
        lessons = Shards(paths)
        losses = partial(rewriter_losses, rewriter, lessons, draws_of(lessons), one.caution)
        fit(rewriter, losses, one.steps, one.rate, folder / f"rewriter-{number}.safetensors", log)
        if not (pupil := folder / f"pupil-{number}.safetensors").exists():
            example = {name: torch.zeros(1, *shape).to(rewriter.head.weight) for name, shape in SITUATION.items()}
            save_network(pupil, "rewriter", rewriter, {"rewrite": Graph(rewriter.fly, example)}, {})
        yield fresh


def draws_of(lessons: Shards) -> Draws:
    """A rare verb is drawn more often than its share, and so is a stage's opening."""
    verbs = lessons.column("verb")
    return Draws(np.bincount(verbs)[verbs] ** -0.15 * (1 + (lessons.column("age") < OPENING)))
