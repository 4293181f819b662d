"""What an agent was made from: the files that decide how it flies, and the secrets that it was given."""

import functools
import hashlib
import itertools
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flyproof.agents.agent import Agent
from flyproof.agents.secrets import Secrets, is_file_name, leaves
from flyproof.agents.sources import is_library, source_digests, source_files

MAX_FOLDER = 10_000  # files; a folder of more is a dataset and no checkpoint
MAX_OPENED = 200  # files listed of those that an agent was seen to read

_WEIGHTS = {".bin", ".ckpt", ".gguf", ".h5", ".msgpack", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors"}
_OUTPUT_OPTION = re.compile(r"(^|[_.])(cache|debug|dump|log(s|dir|file)?|out(put|dir)?|record|save|te?mp|trace)($|_)")
_ATTRIBUTE = "_flyproof_provenance"


@dataclass(frozen=True)
class Provenance:
    """Kept on the agent by `load_agent`."""

    secrets: Secrets = field(default_factory=Secrets)
    modules: tuple[str, ...] = ()  # that define it
    named: tuple[tuple[str, Path], ...] = ()  # each option with a place that its value may name
    folders: tuple[Path, ...] = ()  # of the user's project, the current one first
    agent_file: Path | None = None

    def attach(self, agent: Agent) -> None:
        vars(agent)[_ATTRIBUTE] = self


def provenance_of(agent: Agent) -> Provenance:
    """Nothing is known of an agent that was made in Python."""
    return vars(agent).get(_ATTRIBUTE) or Provenance()


def named_places(options: Mapping[str, Any], folders: list[Path]) -> tuple[tuple[str, Path], ...]:
    """Any text may be a file's name, from any of `folders`. Call it before the agent can change directory."""
    return tuple(
        dict.fromkeys(
            (name, folder / os.path.expanduser(value))  # noqa: PTH111 - Path.expanduser raises on text such as "~5 m"
            for name, value in leaves(options)
            if isinstance(value, str | Path) and value not in ("", "/")
            for folder in folders
        )
    )


@dataclass(eq=False)
class Opened:
    """The files that Python code opened. Compiled code opens its own unseen."""

    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)


_watching: list[Opened] = []


@contextmanager
def watch_files(opened: Opened | None = None) -> Iterator[Opened]:
    """Adds to `opened`, if given. A module first imported meanwhile counts as read, even from the bytecode cache."""
    _listen()
    opened, before = opened or Opened(), set(sys.modules)
    _watching.append(opened)
    try:
        yield opened
    finally:
        _watching.remove(opened)
        specs = (getattr(module, "__spec__", None) for name, module in sys.modules.copy().items() if name not in before)
        opened.read.update(spec.origin for spec in specs if spec and spec.has_location)


@functools.cache
def _listen() -> None:
    """Once, since an audit hook cannot be removed."""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _watching and not isinstance(arguments[0], int):
            with suppress(OSError):  # the current folder may have been deleted
                path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100 - this runs inside pathlib's own calls
                for opened in _watching:
                    (opened.written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else opened.read).add(path)

    sys.addaudithook(hear)


def declared_digests(provenance: Provenance, opened: Opened) -> dict[str, str]:
    """Hashes of the agent's code and of what its options name. They are the same in any process and folder."""
    digests = {
        f"module {name}": digest for module in provenance.modules for name, digest in source_digests(module).items()
    }
    own = {Path(each).resolve() for each in opened.written} | {provenance.agent_file}
    found: dict[str, dict[str, None]] = {}
    for option, place in provenance.named:
        if not is_file_name(str(place)):
            continue
        # Where an agent keeps its logs, or the user their project, much changes that the agent never reads.
        only_weights = bool(_OUTPUT_OPTION.search(option)) or provenance.folders[0].is_relative_to(place.resolve())
        for file in _files_in(place):
            if file.suffix in _WEIGHTS or not (only_weights or file.resolve() in own):
                found.setdefault(option, {})[f"{file.relative_to(place).as_posix()} {_digest(file)}"] = None
    for option, lines in found.items():
        listing = "\n".join(lines).encode(errors="replace")
        digests[f"files in option {option}"] = hashlib.sha256(listing).hexdigest()[:16]
    return digests


def opened_digests(provenance: Provenance, opened: Opened) -> dict[str, str]:
    """Hashes of the project's files, and of weights anywhere, that it read.

    Which those are depends on what the process had loaded already, so compare only the names that two lists share.
    """
    digests: dict[str, str] = {}
    known = {provenance.agent_file, *(file for module in provenance.modules for file in source_files(module).values())}
    for path in map(Path, sorted(opened.read - opened.written)):
        folder = next((folder for folder in provenance.folders if path.is_relative_to(folder)), None)
        name = path.relative_to(folder) if folder else Path(path.name)
        wanted = path.suffix in _WEIGHTS or (folder is not None and not any(map(_is_clutter, name.parts)))
        if not wanted or not is_file_name(str(path)) or not path.is_file() or is_library(path):
            continue
        if len(digests) < MAX_OPENED and path.resolve() not in known:
            digests[f"file {name.as_posix()}"] = _digest(path)
    return digests


def _files_in(place: Path) -> list[Path]:
    def walk() -> Iterator[Path]:
        for folder, folders, names in os.walk(place, followlinks=True):
            folders[:] = [name for name in folders if not _is_clutter(name)]
            if "run.json" in names and "summary.json" in names:  # a run of ours, kept beside its checkpoint
                folders.clear()
            else:
                yield from (Path(folder, name) for name in names if not _is_clutter(name))

    files = list(itertools.islice(walk(), MAX_FOLDER + 1)) if place.is_dir() else [place]
    return [] if len(files) > MAX_FOLDER else sorted(filter(Path.is_file, files))


def _is_clutter(name: str) -> bool:
    endings = (".log", ".lock", ".egg-info", ".dist-info")  # the registry reads packages' metadata, whatever the agent
    return name.startswith((".", "events.out.")) or name.endswith(endings) or name == "__pycache__"


def _digest(path: Path) -> str:
    """A checkpoint is read once. A small file is read each time, since it can be rewritten within a clock's tick."""
    try:
        status = path.stat()
        read = _read_digest if status.st_size > 2**26 else _read_digest.__wrapped__
        return read(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return "unreadable"


@functools.cache
def _read_digest(path: Path, *status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
