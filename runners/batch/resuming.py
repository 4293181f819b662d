"""Whether the verdicts that a folder holds are those of the policy and the checks that would finish it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from flyproof.core.errors import InputError
from flyproof.runners.batch.jobs import Described, Fault, Refused, Replay, Replayed
from flyproof.runners.batch.planning import RunPlan, spread, user_checks
from flyproof.runners.batch.pool import WorkerPool
from flyproof.runners.records import EpisodeKey, EpisodeRecord, Run
from flyproof.runners.records.episode import PLANS
from flyproof.runners.records.folder import EPISODES

LABELLED_EPISODES, LABELLED_CALLS = 3, 10  # replayed for a policy whose checkpoint has a name
PLUGIN_EPISODES = 5  # replayed whole for one that has none, but whose files can be seen

Latencies = Callable[[str], tuple[float, ...]]

_LABEL = "Give another --out. To resume such a policy, give it a `label` from the start, in its agent file or URL."
_log = logging.getLogger("flyproof")


def require_same_verdicts(run: Run, plan: RunPlan) -> None:
    """A user's check may read files or settings that no fingerprint covers, so it judges the stored flights again."""
    from flyproof.scenarios.checks import judge

    own = {scenario.name for scenario in plan.scenarios.values() if user_checks([scenario])}
    for result in run.results:
        if result.outcome == "error" or not (plan.own_tasks or result.scenario in own):
            continue
        record, stored = run.record(result.id), None
        with suppress(InputError, OSError):  # a damaged file costs only its own episode
            stored = record.flight, record.task, record.scene, record.setup.vehicle
        if stored and judge(*stored).passed != (result.outcome == "passed"):
            raise InputError(
                f"{run.path} holds verdicts of another check: {result.id} {result.outcome} then, and would not now. "
                "Give another --out."
            )


def check_kept(pool: WorkerPool, run: Run, keys: Sequence[EpisodeKey], described: Described, in_python: bool) -> int:
    """How many verdicts the folder holds. They are refused unless they are this policy's."""
    judged = {result.id for result in run.results if result.outcome != "error"}
    if judged and in_python and not described.named:
        raise InputError(
            f"{run.path} holds results already, and nothing says that they came from this very agent: "
            "set `weights` or `label` on its card, or give another folder."
        )
    if judged:
        measured = run.path if run.info.agent.latency == "measured" else None
        finished = [key for key in keys if key.id in judged]
        require_same_policy(pool, run, finished, described, partial(latencies_in, measured))
    return len(judged)


def latencies_in(measured: Path | None, episode: str) -> tuple[float, ...]:
    """As the run in that folder charged them."""
    if measured is None or not ((folder := measured / EPISODES / episode) / PLANS).exists():
        return ()
    return tuple(plan["latency"] for plan in EpisodeRecord(folder).plans if plan.get("latency") is not None)


def require_same_policy(
    pool: WorkerPool, run: Run, finished: Sequence[EpisodeKey], described: Described, latencies: Latencies
) -> None:
    """Fly finished episodes again, unscored, and compare the answers. The less that is known, the more is flown.

    `latencies` gives the times that an episode's calls were charged, if they were measured.
    """
    named, hidden = described.named, "server" in described.agent.details
    if hidden and not named:
        keys = finished
        _log.warning(
            "Nothing names the checkpoint at %s, so all %d finished episodes are replayed. A label makes this quick.",
            described.agent.name,
            len(keys),
        )
    else:
        keys = spread(finished, LABELLED_EPISODES if named else PLUGIN_EPISODES)
    shown = 0
    for job, reply in pool.work(_replays(run, keys, described, latencies)):
        assert isinstance(job, Replay)
        if isinstance(reply, Refused):
            raise InputError(reply.reason)
        if isinstance(reply, Fault):
            raise InputError(f"{run.path} cannot be resumed until {job.key.id} is replayed: {reply.reason}")
        assert isinstance(reply, Replayed)
        if reply.differs_at is not None and reply.repeats:
            raise InputError(
                f"{run.path} was flown by another policy: this one answers call {reply.differs_at + 1} of "
                f"{job.key.id} differently, every time. Give another --out."
            )
        if reply.differs_at is not None and not named:
            raise InputError(
                f"{run.path} holds results, and nothing shows that they are this policy's: its flights do not repeat. "
                + _LABEL
            )
        shown += 1
    if not shown and not named:
        raise InputError(f"{run.path} holds results, but none of the policy's answers to check it against. {_LABEL}")


def _replays(run: Run, keys: Sequence[EpisodeKey], described: Described, latencies: Latencies) -> Iterator[Replay]:
    from flyproof.runners.answers import read_answers, valid_answers

    for key in keys:
        answers = read_answers(run.path / EPISODES / key.id)
        if answers is not None and described.named:  # an exception that has since passed is no other checkpoint
            answers = valid_answers(answers)[:LABELLED_CALLS]
        if answers is not None and len(answers):
            with suppress(InputError):  # its record is damaged
                saved = run.record(key.id).saved if run.info.saved else None
                yield Replay(key, described, answers, latencies(key.id), saved)
