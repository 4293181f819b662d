"""Reading a whole run folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flyproof.core.errors import InputError, did_you_mean
from flyproof.runners.records.episode import RESULT, EpisodeRecord
from flyproof.runners.records.info import RunInfo, describe_disturbance
from flyproof.runners.records.result import EpisodeKey, EpisodeResult
from flyproof.runners.records.summary import Summary, disturbance_of, summarise

RUN = "run.json"
SUMMARY = "summary.json"
JUNIT = "junit.xml"
REPORT = "report.html"
EPISODES = "episodes"

DAMAGED = "damaged file"  # the cause of an `error` that stands for a result.json which cannot be read


@dataclass(frozen=True, repr=False)
class Run:
    """A run folder as it stood when read."""

    path: Path
    info: RunInfo
    results: tuple[EpisodeResult, ...]  # in the order of `info.episodes`, less any not yet flown

    @cached_property
    def summary(self) -> Summary:
        """Counted from the results, so it is right even when a killed run left summary.json behind the times."""
        return summarise(self.results, len(self.info.episodes))

    @cached_property
    def disturbance(self) -> str:
        """In words. Only a flown episode shows its scenario's own, so the keys speak only while there is none."""
        flown = [disturbance_of(result) for result in self.results if result.outcome != "error"]
        return describe_disturbance(flown or [key.disturbance for key in self.info.episodes])

    @property
    def conditions(self) -> str:
        """What belongs beside every score."""
        return f"{self.info.conditions}, disturbance {self.disturbance}"

    @property
    def failures(self) -> list[EpisodeResult]:
        """Episodes that got a verdict and failed."""
        return [result for result in self.results if result.outcome == "failed"]

    def record(self, episode: str) -> EpisodeRecord:
        """The files of the episode with this id."""
        path = self.path / EPISODES / episode
        if path.name != episode or not (path / RESULT).exists():
            raise unknown_episode(episode, (result.id for result in self.results))
        return EpisodeRecord(path)

    def __repr__(self) -> str:
        return f"<Run of {self.info.agent.name} in {self.path}: {self.summary.success}>"


def read_info(path: Path) -> RunInfo:
    """Read a run folder's run.json."""
    if not (path / RUN).is_file():
        raise InputError(f"{path} is not a run folder: it has no {RUN}.")
    return RunInfo.read(path / RUN)


def read_run(path: Path | str) -> Run:
    """Open a run folder of this or an earlier release, finished or not.

    Returns:
        Its header and results. An episode whose result is damaged has the outcome `error`, and says why.

    Raises:
        InputError: `path` is no run folder, or a later release wrote it in a newer format.
    """
    path = Path(path)
    info = read_info(path)
    files = ((key, path / EPISODES / key.id / RESULT) for key in info.episodes)
    return Run(path, info, tuple(_read_result(key, file) for key, file in files if file.exists()))


def _read_result(key: EpisodeKey, file: Path) -> EpisodeResult:
    try:
        result = EpisodeResult.read(file)
        if result.id != key.id:
            raise InputError(f"{file} holds the result of another episode, {result.id}.")
    except InputError as error:
        return EpisodeResult(**dict(key), outcome="error", cause=DAMAGED, reason=str(error))
    return result


def enclosing_run(path: Path) -> Path | None:
    """The run folder that a file is in, at any depth."""
    folders = path.resolve().parents
    return next((each for each in folders if (each / RUN).is_file() and (each / EPISODES).is_dir()), None)


def unknown_episode(episode: str, ids: Iterable[str]) -> InputError:
    """The error for an id that a run does not hold. There may be thousands, so it names only the nearest."""
    return InputError(f"Unknown episode {episode!r}.{did_you_mean(episode, ids)}")
