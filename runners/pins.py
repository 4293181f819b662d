"""Keeping episodes of a run as pins."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Literal, NamedTuple

from flyproof.core.errors import InputError
from flyproof.runners.records import EpisodeResult, Run
from flyproof.runners.records.folder import enclosing_run
from flyproof.runners.user_files import write_files
from flyproof.scenarios.pins import SUFFIX, Pin, PinHeader, encode_pin, find_pins, read_pin


class Pinned(NamedTuple):
    """Where an episode is kept, and whether this call put it there."""

    path: Path
    status: Literal["pinned", "already pinned", "note added"]


def pin_episodes(run: Run, episodes: Iterable[str], out: Path, notes: Mapping[str, str] | None = None) -> list[Pinned]:
    """Save each episode whole in the folder `out`. No pin that is there is lost, and if one is refused none is written.

    An episode that the folder holds already, under any name, is not saved twice.
    """
    if inside := enclosing_run(out / SUFFIX):
        raise InputError(f"{out} is in the run {inside}: give --out a folder of its own.")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file: give --out a folder.")
    existing = find_pins(out) if out.is_dir() else []
    held = {pin.saved.digest: (pin.path, pin.header) for pin in map(read_pin, existing)}
    names = {path.stem.casefold() for path in existing}
    files, done = {}, []
    for episode in dict.fromkeys(episodes):
        record, note = run.record(episode), (notes or {}).get(episode, "")
        if record.result.outcome == "error":
            raise InputError(f"Episode {episode} was not flown, so the run does not hold it: {record.result.reason}")
        saved = record.saved
        if saved.digest in held:
            path, header = held[saved.digest]
            if note not in header.note:
                files[path] = encode_pin(header.model_copy(update={"note": f"{header.note}\n{note}".strip()}), saved)
            done.append(Pinned(path, "already pinned" if note in header.note else "note added"))
            continue
        header = header_for(record.result, run.info.agent.name, note)
        Pin(record.path, header, saved).load()  # a pin that cannot be flown would stop the whole folder
        name = f"{episode}-{saved.digest[:8]}" if episode.casefold() in names else episode
        path = out / f"{name}{SUFFIX}"
        files[path], held[saved.digest] = encode_pin(header, saved), (path, header)
        done.append(Pinned(path, "pinned"))
    write_files(files)
    return done


def header_for(result: EpisodeResult, agent: str, note: str) -> PinHeader:
    return PinHeader(note=note, agent=short_name(agent), cause=result.cause, reason=result.reason)


def short_name(agent: str) -> str:
    """Pins get committed, so the agent is named without its folder or its address."""
    return agent.partition("://")[0] if "://" in agent else PurePath(agent).name
