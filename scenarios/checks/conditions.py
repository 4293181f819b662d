"""What a check gives back, and the few ways of comparing a value with its limit."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from flyproof.core.frames import Floats

DIGITS = 6
SLACK = 10.0**-DIGITS / 2
"""A value this near its limit meets it, so that a verdict never rests on the last bits of a float."""


class NotShownError(Exception):
    """The flight lacks what a rule needs. The message says what, such as "the flight has no energy column"."""


@dataclass(frozen=True)
class Condition:
    """One measurement. A yes-or-no condition has no unit, a value of 1 or 0 and a margin of 1 or -1."""

    name: str
    passed: bool
    value: float
    limit: float
    unit: str
    margin: float  # in `unit`; negative fails
    time: float  # when it was decided, on the flight's clock
    reason: str
    stage: int | None = None  # index into Task.stages; None for what concerns the whole flight
    check: str = ""  # the stage's check, or "rules" (standing), "rule" (added), "look-alike" or "log"


@dataclass(frozen=True)
class Cause:
    """The one thing to tell someone who asks why a flight failed."""

    key: str  # for grouping: "orbit: coverage", "collision", "look-alike", "never stopped", "agent error" ...
    reason: str
    time: float
    subject: str = ""  # what was hit, or which look-alike


@dataclass(frozen=True)
class Verdict:
    """A flight passes when every condition holds."""

    passed: bool
    conditions: tuple[Condition, ...]
    cause: Cause | None = None
    completed: tuple[float | None, ...] = ()  # when each stage was first completed
    unjudged: tuple[str, ...] = ()  # what the task asks but the flight's columns cannot show


@dataclass(frozen=True, eq=False)
class Series:
    """A condition's margin over time. Negative: not met, or not met yet."""

    name: str
    unit: str
    time: Floats
    margin: Floats
    stage: int | None = None


class Reading(NamedTuple):
    """A condition with its curve. At the condition's time the curve has the condition's margin."""

    condition: Condition
    series: Series | None = None
    lasting: bool = False  # once it has failed, no more flying can mend it


@dataclass(frozen=True, eq=False)
class CheckResult:
    """One stage, judged. Moments are indices into the path, and times count from its first sample."""

    readings: tuple[Reading, ...]
    completed: int | None
    aids: tuple[Series, ...] = ()  # curves that help to read a flight, and belong to no condition
    blame: str | None = None  # the condition that best explains a failure, if it failed; otherwise the first that did
    started: int | None = None  # where the deed itself began, if the vehicle first had to fly to it
    ended: int | None = None  # where it was left, if later than its completion
    misfit: float = 0.0  # how badly the deed is centred on this object: decides between two that both fit it
    unjudged: tuple[str, ...] = ()  # conditions that the log cannot wholly show; if one fails, that is why
    achieved: int | None = None  # where it was done, if `completed` waits to see that it lasts
    length: float | None = None  # m that the deed itself may take, from `started` to `ended`, if that is limited

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(reading.condition for reading in self.readings)

    @property
    def passed(self) -> bool:
        return all(condition.passed for condition in self.conditions)


def _measured(name: str, value: float, limit: float, margin: float, unit: str, time: float, reason: str) -> Condition:
    value, limit, margin = (round(float(number), DIGITS) + 0.0 for number in (value, limit, margin))
    return Condition(name, margin >= 0, value, limit, unit, margin, float(time), reason)


def at_least(name: str, value: float, limit: float, unit: str, time: float, reason: str) -> Condition:
    """Holds when `value` is `limit` or more."""
    return _measured(name, value, limit, value - limit, unit, time, reason)


def at_most(name: str, value: float, limit: float, unit: str, time: float, reason: str) -> Condition:
    """Holds when `value` is `limit` or less."""
    return _measured(name, value, limit, limit - value, unit, time, reason)


def within(name: str, value: float, span: tuple[float, float], unit: str, time: float, reason: str) -> Condition:
    """Holds when `value` is in `span`. The limit reported is the nearer end."""
    low, high = span
    if value - low < high - value:
        return at_least(name, value, low, unit, time, reason)
    return at_most(name, value, high, unit, time, reason)


def holds(name: str, met: bool, time: float, reason: str) -> Condition:
    """A condition with nothing to measure."""
    return _measured(name, bool(met), 1, 1 if met else -1, "", time, reason)


def strictly(condition: Condition) -> Condition:
    """The same, but failing on the limit itself."""
    return condition if condition.margin else replace(condition, passed=False, margin=-2 * SLACK)


def tightest(*parts: Reading) -> Reading:
    """Of the parts of one condition, the first that failed, or else the one with least to spare."""
    failed = [part for part in parts if not part.condition.passed]
    return failed[0] if failed else min(parts, key=lambda part: part.condition.margin)
