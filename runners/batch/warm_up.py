"""Short flights that are never scored. They let a policy load and compile, and show whether it is wired at all."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.runners.agent_calls import warm_up_deadline
from flyproof.runners.answers import first_difference, valid_answers
from flyproof.runners.records import EpisodeKey
from flyproof.runners.rollout import Rollout

CALLS = 3  # a model with a history or a cache compiles again at its second call
DOCTOR = "`flyproof doctor --agent` shows what it is given and what it answers."


class FirstAnswers(NamedTuple):
    """What a policy answered in its warm-up, both times."""

    key: EpisodeKey
    answers: Floats


def warm_up(
    fly_first: Callable[[EpisodeKey, int, float], Rollout | None], keys: Sequence[EpisodeKey], deadline: float
) -> FirstAnswers | None:
    """Refuses a policy that gives no valid plan in any of those episodes. None if it does not repeat itself.

    `fly_first` flies so many calls of an episode under that deadline, and gives None for one that has no layout.
    """
    failures = []
    for key in keys:
        cold = fly_first(key, CALLS, warm_up_deadline(deadline))
        if cold is None:
            continue
        _require_an_answer(cold)
        if len(valid_answers(cold.answers)):
            warm = fly_first(key, CALLS, deadline)
            assert warm is not None
            _require_an_answer(warm)
            return FirstAnswers(key, warm.answers) if first_difference(cold.answers, warm.answers) is None else None
        failures.append(f"In {key.id}: {cold.flight.ending_detail.rstrip('.')}.")
    tried = "its one episode" if len(failures) == 1 else f"any of the {len(failures)} episodes tried"
    raise InputError(f"The agent gave no valid plan in {tried}, so nothing is scored. {failures[0]} {DOCTOR}")


def require_wired(flown: Rollout) -> None:
    if flown.miswired:
        raise InputError(
            f"The agent's answers have the wrong shape, so it gets no score: {flown.flight.ending_detail}. {DOCTOR}"
        )


def _require_an_answer(flown: Rollout) -> None:
    require_wired(flown)
    if flown.late:
        raise InputError(
            f"The agent was too slow while warming up, so nothing is scored: {flown.flight.ending_detail}. "
            "Give it a longer --deadline."
        )
