"""result.json: which episode was flown, and how it went."""

from typing import Any, Literal

from pydantic import Field

from flyproof.core.storage import Document, Stored

Outcome = Literal["passed", "failed", "error"]
"""`error` means no verdict: a worker, simulator or connection died. It is never the policy's fault."""
ENDINGS = {
    "stopped": "the policy stopped",
    "declined": "the policy declined",
    "landed": "the drone landed",
    "settled": "the drone kept still",
    "duration": "the task's set time was over",
    "time_limit": "time ran out",
    "collision": "the drone hit something",
    "battery_empty": "the battery ran out",
    "invalid_plan": "a plan was invalid",
    "agent_error": "the policy raised an error or gave no answer",
}
"""By the value of `Ending`. Each can follow "the flight ended because"."""

_FATES = ("flown", "rejected", "missed", "unfinished")  # `EpisodeResult.execution` counts each call under one


class EpisodeKey(Stored):
    """All that picks one episode out, given the run's vehicle and instruction."""

    # Such as orbit-0007, orbit-0007-opposite or orbit-0007-wind3. A folder of that name is replaced, so it is no path.
    id: str = Field(pattern=r"^[^/\\:.][^/\\:]*$")
    scenario: str
    source: str  # what to give --scenario: the name again, or a file. Of a pin, its own file
    split: Literal["train", "val", "test"]
    seed: int
    opposite: bool = False
    disturbance: dict[str, float] = Field(default_factory=dict)  # set by the command or suite, over the scenario's own
    paraphrase: str | None = None  # the user's words for it, with any slots unfilled
    pin: str | None = None  # a hash of the pin that it was flown from

    @property
    def scene_key(self) -> tuple[object, ...]:
        """Equal for the two episodes of an opposite pair."""
        return self.scenario, self.split, self.seed, tuple(sorted(self.disturbance.items()))


class ConditionResult(Stored):
    """One thing that had to hold. A number is None where it has no finite value."""

    name: str
    passed: bool
    value: float | None
    limit: float | None
    unit: str
    margin: float | None  # negative fails
    time: float | None  # s, when it was decided
    reason: str
    stage: int | None = None  # index into the task's stages; None for a rule of the simulator
    check: str = ""


class Change(Stored):
    """Words that replaced the instruction in flight, or would have had the flight lasted."""

    time: float  # s
    instruction: str


class EpisodeResult(EpisodeKey, Document):
    """With the outcome `error`, only the key, `cause` and `reason` are filled in."""

    outcome: Outcome
    instruction: str = ""  # the first
    changes: tuple[Change, ...] = ()
    family: str = ""
    tags: tuple[str, ...] = ()
    factors: dict[str, bool] = Field(default_factory=dict)  # such as "floor plan": whether it is held out of training
    disturbed: dict[str, float] = Field(default_factory=dict)  # every disturbance in force, the scenario's own included
    ending: str | None = None  # a value of `Ending`
    ending_detail: str = ""
    duration: float | None = None  # simulated s
    cause: str | None = None  # a short label to group failures by, such as "never stopped"
    cause_subject: str | None = None  # what was hit, or which look-alike
    reason: str | None = None  # the same as a sentence with figures
    failed_at: float | None = None  # s
    completed: tuple[float | None, ...] = ()  # s, when each stage was
    collision: bool = False
    close_call: bool = False  # came too near a person
    endpoint_success: bool | None = None
    metrics: dict[str, float | None] = Field(default_factory=dict)
    execution: dict[str, Any] = Field(default_factory=dict)  # the executor's counts
    conditions: tuple[ConditionResult, ...] = ()
    unjudged: tuple[str, ...] = ()  # what the flight's record cannot show, each as "subject: why"

    @property
    def words(self) -> str:
        """All that the policy was to be told, as one text."""
        return " ".join([self.instruction, *(f"(At {each.time:g} s) {each.instruction}" for each in self.changes)])


def ending_words(ending: str) -> str:
    """An ending from a later release keeps its own name."""
    return ENDINGS.get(ending, ending.replace("_", " "))


def stopped_at_first_call(result: EpisodeResult) -> bool:
    """Whether the policy's only answer was to stop. Calls are counted, since latency and braking both take time."""
    return result.ending == "stopped" and sum(result.execution.get(fate, 0) for fate in _FATES) == 1
