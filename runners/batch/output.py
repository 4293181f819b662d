"""Keeping a run folder: claiming it, never mixing in another run's results, and writing what sums the run up."""

import itertools
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flyproof.core.errors import InputError
from flyproof.core.folders import hold_folder, new_folder
from flyproof.core.hashing import changed_file
from flyproof.core.storage import UNFINISHED, write_file
from flyproof.runners.records import EpisodeResult, Run, RunInfo, read_run, summarise
from flyproof.runners.records.episode import RESULT
from flyproof.runners.records.folder import EPISODES, JUNIT, RUN, SUMMARY
from flyproof.runners.records.junit import run_junit

SAMPLE_FAILURES = 30
SAMPLE_PASSES = 20
SAMPLE_PASSES_EACH = 3  # of one scenario


class RunWriteError(OSError):
    """The run folder could not be written. What is in it is whole, and the same command finishes the run."""


def fresh_folder(info: RunInfo) -> Path:
    """A new folder that is named after the run."""
    given = info.arguments
    words = [
        given.agent.rpartition(":")[2] if "://" not in given.agent else given.agent.partition(":")[0],
        given.scenario or given.suite,
    ]
    return new_folder("-".join(re.sub(r"[^\w-]+", "_", Path(word or "again").stem)[:40] for word in words))


@contextmanager
def claim(path: Path, info: RunInfo) -> Iterator[Run]:
    """Hold the folder for this run, and yield what it has already."""
    with hold_folder(path, RUN):
        yield _open(path, info)


def _open(path: Path, info: RunInfo) -> Run:
    run = read_run(path) if (path / RUN).exists() else None
    if run and any((path / EPISODES).glob(f"*/{RESULT}")):
        if difference := difference_between(run.info, info):
            raise InputError(f"{path} holds a run with {difference}: give another --out.")
    else:  # there is nothing to lose, so a command that was refused can be corrected
        write_file(path / RUN, info.encode())
        write_file(path / SUMMARY, summarise([], len(info.episodes)).encode())
        run = Run(path, info, ())
    for draft in (path / EPISODES).glob(f"*{UNFINISHED}"):
        shutil.rmtree(draft)
    return run


def difference_between(held: RunInfo, wanted: RunInfo) -> str | None:
    """Why results flown under the two cannot share a folder, or None if they can."""

    def identity(info: RunInfo) -> dict[str, object]:
        agent, given = info.agent, info.arguments
        return {
            "--agent": agent.name,
            "--executor": agent.executor,
            "label": agent.label,
            "server metadata": agent.details.get("server"),
            "--latency": f"as measured in {given.again}" if given.replays_latency else agent.latency,
            "--ablate": given.ablate,
            "--deadline": given.deadline,
            "--shard": info.shard and "/".join(map(str, info.shard)),
            "limits": info.limits.model_dump(exclude_none=True),
            **{f"{name} fingerprint": value for name, value in info.fingerprints},
        }

    ours, theirs = identity(held), identity(wanted)
    if ours["suite fingerprint"] != theirs["suite fingerprint"]:  # an option usually says why better than a hash does
        ours = {f"--{name}": value for name, value in held.arguments} | ours
        theirs = {f"--{name}": value for name, value in wanted.arguments} | theirs
    name = next((name for name in ours if ours[name] != theirs[name]), None)
    file = changed_file(held.agent.details.get("files", {}), wanted.agent.details.get("files", {}))
    if file and name in (None, "weights fingerprint"):
        return f"another version of the agent's {file}"
    if name is None:
        return None
    then, now = _differing(ours[name], theirs[name]) if name == "server metadata" else (ours[name], theirs[name])
    return f"{name} {_shown(then)}, where this one has {_shown(now)}"


def _differing(one: object, other: object) -> tuple[object, object]:
    """Of two nested maps, just the first key at which they differ."""
    if not isinstance(one, dict) or not isinstance(other, dict):
        return one, other
    key = next(key for key in one | other if one.get(key, ...) != other.get(key, ...))
    then, now = _differing(one.get(key), other.get(key))
    return {key: then}, {key: now}


def _shown(value: object) -> str:
    return "unset" if value is None or value is False or value in ((), {}) else repr(value)[:200]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk, or the like, into a `RunWriteError`."""
    try:
        yield
    except OSError as error:
        raise RunWriteError(
            f"Stopped while writing {error.filename or path}: {error.strerror or error}. "
            f"Finished episodes are safe, and the same command with --out {path} does the rest."
        ) from error


def write_results(path: Path) -> Run:
    """Bring the files that speak for the whole run up to date with its episodes."""
    run = read_run(path)
    write_file(path / SUMMARY, run.summary.encode())
    write_file(path / JUNIT, run_junit(run))
    return run


def choose_videos(results: Sequence[EpisodeResult], choice: str) -> list[EpisodeResult]:
    """`choice` is one of `VIDEO_CHOICES`."""
    failures = [result for result in results if result.outcome == "failed"]
    passes = [result for result in results if result.outcome == "passed"]
    if choice == "sample":
        return (
            _spread(failures, SAMPLE_FAILURES)[:SAMPLE_FAILURES] + _spread(passes, SAMPLE_PASSES_EACH)[:SAMPLE_PASSES]
        )
    return {"all": failures + passes, "failures": failures, "none": []}[choice]


def _spread(results: Iterable[EpisodeResult], most_each: int) -> list[EpisodeResult]:
    """The first of each scenario and cause, then the second of each, and so on."""
    groups = defaultdict(list)
    for result in results:
        groups[result.scenario, result.cause].append(result)
    rounds = itertools.zip_longest(*(group[:most_each] for group in groups.values()))
    return [result for turn in rounds for result in turn if result is not None]
