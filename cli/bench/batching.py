"""Episodes a minute with and without `run --batch`, for a policy whose calls take as long whatever the batch."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from flyproof.agents import Agent, AgentCard, BatchObservation, EpisodeContext, Plan
from flyproof.agents.baselines import Expert
from flyproof.runners.batch.arguments import split_options
from flyproof.runners.evaluation import Watcher, run_batch
from flyproof.runners.records import EpisodeResult, Run

CALL = 0.1  # s


@dataclass(frozen=True)
class BatchSpeed:
    """Wall-clock time with one worker, from the first scored flight to the last record."""

    scenario: str
    batch: int
    episodes: int  # flown in batches
    episodes_alone: int  # the first of those, flown one at a time too
    per_minute: float
    per_minute_alone: float  # scaled by the count of calls to all the episodes, since their lengths differ
    ratio: float
    same_flights: bool  # every file of the episodes that both flew


class SlowExpert(Agent):
    """Stands for a model on a GPU: it is given pictures, and leaves the core idle for a fixed time in each call."""

    card = AgentCard(sees_truth=True)

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def begin_episode(self, context: EpisodeContext) -> None:
        assert context.episode is not None and context.true_pose is not None
        expert = context.state["expert"] = Expert()
        expert.reveal(context.episode, context.true_pose)

    def act_batch(self, observations: Sequence[BatchObservation]) -> list[Plan]:
        began = time.perf_counter()
        plans = [each.context.state["expert"].act(each) for each in observations]
        time.sleep(max(0.0, began + self._seconds - time.perf_counter()))
        return plans


class _Stopwatch(Watcher):
    seconds = 0.0

    def began(self, activity: str, total: int) -> None:
        self._began = time.perf_counter()

    def advanced(self, result: EpisodeResult | None) -> None:
        self.seconds = time.perf_counter() - self._began


def batch_speed(scenario: str, batch: int, rounds: int) -> BatchSpeed:
    """Flies `rounds` full batches, and `rounds` episodes alone."""
    with TemporaryDirectory(prefix="flyproof-") as folder:
        together, seconds = _fly(scenario, rounds * batch, batch, Path(folder, "together"))
        alone, seconds_alone = _fly(scenario, rounds, 1, Path(folder, "alone"))
        seconds_alone *= _calls(together) / _calls(alone)
        same = all(_files(alone, result.id) == _files(together, result.id) for result in alone.results)
    episodes = rounds * batch
    rates = 60 * episodes / seconds, 60 * episodes / seconds_alone
    return BatchSpeed(scenario, batch, episodes, rounds, *rates, seconds_alone / seconds, same)


def _fly(scenario: str, episodes: int, batch: int, out: Path) -> tuple[Run, float]:
    options = {"scenario": scenario, "episodes": episodes, "batch": batch, "out": out, "workers": 1, "video": "none"}
    stopwatch = _Stopwatch()
    run = run_batch(SlowExpert(CALL), *split_options({"agent": "slow expert", **options}), stopwatch)
    return run, stopwatch.seconds


def _calls(run: Run) -> int:
    return sum(len(run.record(result.id).plans) for result in run.results if result.outcome != "error")


def _files(run: Run, episode: str) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in run.record(episode).path.iterdir()}
