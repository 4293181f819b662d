"""A review: which episodes someone has seen, noted or disputed. The pages export and import it; `pin` takes it."""

import json
from pathlib import Path
from typing import Literal

from pydantic import StrictBool

from flyproof.core.errors import InputError
from flyproof.core.hashing import digest
from flyproof.core.settings import decode_text, read_limited
from flyproof.core.storage import Stored, reading
from flyproof.runners.records import Run
from flyproof.runners.records.folder import unknown_episode
from flyproof.runners.records.info import RunHeader

REVIEW_FORMAT = 1
REVIEW_KIND = "flyproof review"
MAX_REVIEW_BYTES = 20_000_000


class EpisodeReview(Stored):
    """What was said of one episode."""

    seen: StrictBool = False
    disputed: StrictBool = False  # its verdict is thought wrong
    note: str = ""


class Review(Stored):
    """The contents of a review file."""

    format: Literal[1]
    kind: Literal["flyproof review"]
    run: str  # `review_id` of the run
    episodes: dict[str, EpisodeReview]  # by id

    def episodes_to_pin(self, run: Run) -> list[str]:
        """The ids of those that are disputed or have a note, in the run's order.

        Raises:
            InputError: It is the review of another run, or such an episode is not in this one.
        """
        if self.run != review_id(run.info):
            raise InputError(f"The review is of another run than {run.path}.")
        wanted = {episode for episode, mark in self.episodes.items() if mark.disputed or mark.note.strip()}
        ids = [result.id for result in run.results]
        if absent := sorted(wanted.difference(ids)):
            raise unknown_episode(absent[0], ids)
        return [episode for episode in ids if episode in wanted]


def review_id(info: RunHeader) -> str:
    """Equal for runs of the same flights: a run and its shards, a copy of it, and the same run rescored."""
    prints, agent = info.fingerprints, info.agent
    flown = prints.suite, prints.simulator, prints.weights, agent.name, agent.executor, agent.latency
    return digest(*flown, info.arguments.ablate)


def read_review(path: Path) -> Review:
    """Any fault, a newer format included, is an `InputError` that names the file."""
    with reading(path):
        content = json.loads(decode_text(read_limited(path, MAX_REVIEW_BYTES)))
    if not isinstance(content, dict) or content.get("kind") != REVIEW_KIND:
        raise InputError(f"{path} is not a review: export one from a run's report.html.")
    if isinstance(version := content.get("format"), int) and version > REVIEW_FORMAT:
        raise InputError(
            f"{path} has format {version}, and this Flyproof reads reviews up to {REVIEW_FORMAT}: upgrade Flyproof."
        )
    with reading(path):
        return Review.model_validate(content)
