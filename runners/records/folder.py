"""Reading a whole run folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flyproof.runners.records.episode import RESULT, EpisodeRecord
from flyproof.runners.records.info import RunInfo
from flyproof.runners.records.result import EpisodeResult
from flyproof.runners.records.summary import Summary, summarise
from flyproof.scenarios.errors import InputError, did_you_mean

RUN = "run.json"
SUMMARY = "summary.json"
JUNIT = "junit.xml"
FAILURES = "failures.yaml"
REPORT = "report.html"
EPISODES = "episodes"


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
    """Read a run folder, finished or not."""
    path = Path(path)
    info = read_info(path)
    files = (path / EPISODES / key.id / RESULT for key in info.episodes)
    return Run(path, info, tuple(EpisodeResult.read(file) for file in files if file.exists()))


def unknown_episode(episode: str, ids: Iterable[str]) -> InputError:
    """The error for an id that a run does not hold. There may be thousands, so it names only the nearest."""
    return InputError(f"Unknown episode {episode!r}.{did_you_mean(episode, ids)}")
