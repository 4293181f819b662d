"""How many episodes a worker may keep in flight, and whether that changes the policy's answers."""

import itertools
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

from flyproof.agents.registry import server_limits
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.envs.backends import BACKENDS
from flyproof.runners.answers import first_difference
from flyproof.runners.batch.in_flight import Equipment, InFlight
from flyproof.runners.batch.jobs import Described, WorkerConfig
from flyproof.runners.batch.packing import AgentSource
from flyproof.runners.rollout import Rollout
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending

EPISODES = 4  # different ones among those that the warm-up flies together

_log = logging.getLogger("flyproof")


def allowed_batch(agent: AgentSource, config: WorkerConfig, asked: int) -> int:
    """What the run's options, its simulator and its servers allow. Contacts nothing."""
    if asked == 1:
        return 1
    if config.arguments.latency == "measured":
        raise InputError(
            "--batch cannot go with --latency measured: a call's time would depend on the other episodes in flight. "
            "Give --latency in seconds."
        )
    if not getattr(BACKENDS.load(name := config.backend.name), "many_per_worker", False):
        raise InputError(
            f"--batch needs a simulator for each episode in flight, and a worker has one {name} simulator."
        )
    if not isinstance(agent, str) or (limits := server_limits(agent)) is None:
        return asked
    batch = min(asked, limits.episodes)
    if batch < asked:
        _log.warning("Flying %d at once, not %d: see episodes_at_once in the agent's file or URL.", batch, asked)
    if limits.requests < batch:
        _log.warning(
            "The server is sent only %d at once of those episodes' requests: see requests_at_once.", limits.requests
        )
    return batch


def announce_batch(asked: int, described: Described) -> None:
    """Say what the user would otherwise take for granted."""
    if described.batch < asked:
        _log.warning("The agent defines no act_batch, so each worker flies one episode at a time whatever --batch is.")
    elif asked > 1 and described.first_answers is None:
        _log.warning("The policy's flights do not repeat, so nothing shows that --batch leaves them unchanged.")


def warm_up_together(
    in_flight: InFlight[Rollout],
    batch: int,
    deadline: float,
    alone: Sequence[tuple[Episode, Floats]],
    fly: Callable[[Episode, Equipment], Rollout],
    repeats: Callable[[Episode, Floats], bool],
) -> None:
    """Fly a full batch of those episodes, and refuse a policy that then answers otherwise than it did for each alone.

    `repeats` says whether the policy gives those answers whenever it flies that episode alone.
    """
    flights = list(itertools.islice(itertools.cycle(alone), batch))
    for number, (episode, _) in enumerate(flights):
        in_flight.start(number, partial(fly, episode))
    ended: dict[int, Future[Rollout]] = {}
    while in_flight.count:
        ended |= in_flight.advance()
    together = [ended[number].result() for number in range(len(flights))]
    if failed := next((each for each in together if each.flight.ending == Ending.AGENT_ERROR), None):
        raise InputError(
            f"The agent flies episodes alone, but failed with {batch} at once, so nothing is scored: "
            f"{failed.flight.ending_detail.rstrip('.')}. Put that right, or give a smaller --batch."
        )
    if in_flight.batch_took > deadline:
        raise InputError(
            f"The agent took {in_flight.batch_took:.1f} s over a batch of {batch}, so nothing is scored. "
            "Give it a longer --deadline, or a smaller --batch."
        )
    for (episode, answers), flown in zip(flights, together, strict=True):
        if (call := first_difference(answers, flown.answers)) is None:
            continue
        if not repeats(episode, answers):
            return
        raise InputError(
            f"The agent answers call {call + 1} of an episode differently alone and with {batch} at once, so --batch "
            "would change its score. Keep each episode's memory and random generator apart from the others', return "
            "plans in the order of the observations, and pad batches to one size if the model's rounding depends on it."
        )
