"""exchanges.jsonl and its images: what a model was asked in one episode, and what it replied."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from flyproof.core.storage import Stored, reading

if TYPE_CHECKING:
    from flyproof.agents.metering import Exchange

EXCHANGES = "exchanges.jsonl"


class ExchangeRow(Stored):
    """One request."""

    time: float  # s
    image: str  # the file that was sent, in the episode's folder
    prompt: tuple[tuple[str, str], ...]  # each message's role and text
    reply: str
    point: tuple[float, float] | None  # as shares of the image's width and height, from its top left corner
    fault: str  # why the reply could not be read
    prompt_tokens: int
    reply_tokens: int


def encode_exchanges(exchanges: "Sequence[Exchange]") -> tuple[list[ExchangeRow], dict[str, bytes]]:
    """The rows, and the files by name. There are none for a policy that is no chat."""
    names = {time: f"asked-{number:03d}.jpg" for number, time in enumerate(sorted({each.time for each in exchanges}))}
    rows = [
        ExchangeRow(
            time=round(each.time, 4),
            image=names[each.time],
            prompt=each.prompt,
            reply=each.reply.text,
            point=each.point,
            fault=each.fault,
            prompt_tokens=each.reply.prompt_tokens,
            reply_tokens=each.reply.reply_tokens,
        )
        for each in exchanges
    ]
    lines = {EXCHANGES: "".join(json.dumps(row.model_dump()) + "\n" for row in rows).encode()} if rows else {}
    return rows, lines | {names[each.time]: each.image for each in exchanges}


def read_exchanges(folder: Path) -> list[ExchangeRow]:
    if not (folder / EXCHANGES).exists():
        return []
    with reading(folder / EXCHANGES) as path:
        return [ExchangeRow.model_validate(json.loads(line)) for line in path.read_bytes().splitlines()]


def usage(rows: Sequence[ExchangeRow]) -> dict[str, int]:
    """For `EpisodeResult.execution`. Replies from the cache count too, so that a resumed run has the same figures."""
    if not rows:
        return {}
    return {
        "model_calls": len(rows),
        "prompt_tokens": sum(row.prompt_tokens for row in rows),
        "reply_tokens": sum(row.reply_tokens for row in rows),
    }
