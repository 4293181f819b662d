"""How flights ended, in plain words."""

from flyproof.runners.records.result import EpisodeResult

ENDINGS = {
    "stopped": "the policy stopped",
    "landed": "the drone landed",
    "settled": "the drone kept still",
    "duration": "the task's set time was over",
    "time_limit": "time ran out",
    "collision": "the drone hit something",
    "invalid_plan": "a plan was invalid",
    "agent_error": "the policy raised an error or gave no answer",
}
"""By the value of `Ending`. Each can follow "the flight ended because"."""

_FATES = ("flown", "rejected", "missed", "unfinished")  # `EpisodeResult.execution` counts each call under one


def ending_words(ending: str) -> str:
    """An ending from a later release keeps its own name."""
    return ENDINGS.get(ending, ending.replace("_", " "))


def stopped_at_first_call(result: EpisodeResult) -> bool:
    """Whether the policy's only answer was to stop. Calls are counted, since latency and braking both take time."""
    return result.ending == "stopped" and sum(result.execution.get(fate, 0) for fate in _FATES) == 1
