"""A task: the geometry that a flight is judged against. World frame; metres and seconds unless named."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from flyproof.core.errors import unknown_name
from flyproof.core.registry import ChosenBy, Registry
from flyproof.core.settings import Settings, single_value
from flyproof.scenarios.flight import PAUSE

if TYPE_CHECKING:
    from flyproof.scenarios.checks.conditions import CheckResult, Reading
    from flyproof.scenarios.checks.drawing import Outline
    from flyproof.scenarios.checks.stages import Judged, Stretch
    from flyproof.scenarios.checks.trajectory import DenseTrajectory


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the lower end first")
    return span


def _not_zero(vector: tuple[float, ...]) -> tuple[float, ...]:
    if not any(vector):
        raise ValueError("a direction cannot be all zeros")
    return vector


def _forward_in_time(track: tuple[tuple[float, float, float], ...]) -> tuple[tuple[float, float, float], ...]:
    if any(later[0] <= earlier[0] for earlier, later in pairwise(track)):
        raise ValueError("its times must increase")
    return track


Point = tuple[float, float]
Span = Annotated[tuple[float, float], AfterValidator(_ordered), single_value(0.25)]  # of heights to stay within
PositiveSpan = Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_ordered), single_value()]
DistanceSpan = Annotated[tuple[NonNegativeFloat, PositiveFloat], AfterValidator(_ordered), single_value(0.5)]
PlacingSpan = Annotated[PositiveSpan, single_value(1.5)]  # look-alikes need some depth of floor to stand on
LevelDirection = Annotated[tuple[float, float], AfterValidator(_not_zero)]
Direction = Annotated[tuple[float, float, float], AfterValidator(_not_zero)]
Angle = Annotated[float, Field(gt=0, le=180)]
Share = Annotated[float, Field(ge=0, le=1)]
Track = Annotated[tuple[tuple[float, float, float], ...], Field(min_length=1), AfterValidator(_forward_in_time)]
"""Rows of [seconds since the flight's first sample, x, y]. The target stands still before and after them."""


class CheckSpec(Settings):
    """One stage of a task: a check with its geometry. To add a check, subclass this and register it.

    A subclass gives `check` its registered name as the default, adds its settings as fields, and defines `judge`.
    Moments are indices into the `DenseTrajectory`.
    """

    check: str
    name: str | None = None  # what it is done to, such as "blue drum 2", for reasons and maps
    stop: bool = False  # come to a halt when it is done
    stop_speed: PositiveFloat = 0.3  # m/s over half a second; any slower has stopped
    instead_of: int | None = Field(default=None, ge=0)  # for a look-alike: the index of the stage that it rivals
    after: NonNegativeFloat | None = None  # s from the flight's start at which its words arrive
    within: PositiveFloat | None = None  # s in which it must be done, from `after` or else from its turn
    pace: PositiveFloat | PositiveSpan | None = None  # m/s at which the deed is flown
    search_distance: NonNegativeFloat | None = None  # m more that it may fly out of its way, to find the target

    JUDGES_STOP: ClassVar[bool] = False  # its own `judge` heeds `stop`

    @abstractmethod
    def judge(self, path: "DenseTrajectory", begin: int, last: bool) -> "CheckResult":
        """Hold the flight against this stage.

        Args:
            path: The whole flight, with moments added between its samples.
            begin: The moment at which the stage before was completed. It may be the flight's last.
            last: Whether no stage follows. The last stage answers for the flight up to its end, and any other only
                up to its own completion: see `path.stage_end`.

        Returns:
            The conditions, and the moment at which the stage was completed or None. A condition that comes from a
            `Gauge` is plotted in the report as a margin over time.
        """

    def outlines(self, path: "DenseTrajectory", begin: int, last: bool) -> "list[Outline]":
        """What maps and videos draw of this stage, seen from above. The arguments are those of `judge`."""
        return []

    def done_instead(self, stages: "list[Judged]", path: "DenseTrajectory") -> int | None:
        """For a look-alike: the moment at which its deed was done, or None. `stages` are the asked ones, as judged.

        Honest flights come near look-alikes all the time. So by default the deed counts only if it fits better than
        the asked stage's by `CheckResult.misfit`, and that stage failed or `also_counts` says so. Where a deed fits
        two objects, choose by the same measure whichever was asked for, so that no flight passes for both.
        """
        asked = [judged for judged in stages if judged.stage.check == self.check]
        for judged in (one for one in asked if one.begin is not None):
            found = self.judge(path, judged.begin or 0, False)
            closer = found.completed is not None and found.passed and found.misfit < judged.result.misfit
            if closer and (not judged.result.passed or self.also_counts(found, judged, path)):
                return found.completed
        return None if asked else self.judge(path, 0, False).completed

    def also_counts(self, found: "CheckResult", asked: "Judged", path: "DenseTrajectory") -> bool:
        """Whether the closer deed on this look-alike fails a flight that passed the asked stage too."""
        return False


CHECKS = Registry("check", "flyproof.checks")
AnyCheck = Annotated[CheckSpec, ChosenBy("check", CHECKS)]


class RuleSpec(Settings):
    """A limit that stacks on any task. To add a rule, subclass this and register it.

    A subclass gives `rule` its registered name as the default, adds its settings as fields, and defines `judge`.
    """

    rule: str
    name: str | None = None  # such as "charging bay", for reasons and maps
    words: str | None = None  # the sentence that tells a policy of it
    # It holds from the turn of the first of these stages to the end of the last. With none, for the whole flight.
    during: tuple[NonNegativeInt, ...] = Field(default=(), max_length=100)

    @abstractmethod
    def judge(self, path: "DenseTrajectory", stretch: "Stretch") -> "Sequence[Reading]":
        """Hold a stretch of the flight against this rule.

        Args:
            path: The whole flight, with the scene and the vehicle if they are known.
            stretch: The moments for which the rule holds.

        Returns:
            The conditions. One that comes from a `Gauge` is plotted in the report as a margin over time.

        Raises:
            NotShownError: The flight lacks what the rule needs. It then cannot pass, and the verdict says why.
        """

    def outlines(self, path: "DenseTrajectory") -> "list[Outline]":
        """What maps and videos draw of this rule, seen from above."""
        return []


RULES = Registry("rule", "flyproof.rules")
AnyRule = Annotated[RuleSpec, ChosenBy("rule", RULES)]


class Rules(Settings):
    """The standing rules. Even without them, a flight whose `ending` is a fault fails."""

    time_limit: PositiveFloat  # s by which it must have come to rest; waiting for the policy does not count
    duration: PositiveFloat | None = None  # if set, the flight lasts this long and standing still does not end it
    pause: PositiveFloat = PAUSE  # s for which it may hold still without ending its flight
    landing_surface: str | None = None  # the name of the one object that may be touched at any time
    surfaces: tuple[str, ...] = ()  # more that may be touched, but only before a take-off and in a landing
    person_distance: NonNegativeFloat = 0.5
    detour: PositiveFloat | None = 5.0  # m that it may fly after the task, or out of its way to a stage; None: any
    detour_share: NonNegativeFloat = 0.25  # of the direct way to a stage, allowed on top of that

    def may_touch(self, name: str) -> bool:
        """Whether touching this object leaves the flight to go on. The checks judge whether it was the time for it."""
        return name in (self.landing_surface, *self.surfaces)


class Task(Settings):
    """Stages to do in order, and the same deeds on look-alike objects, which must be left undone."""

    instruction: str | None = None
    stages: tuple[AnyCheck, ...] = Field(min_length=1, max_length=100)
    look_alikes: tuple[AnyCheck, ...] = Field(default=(), max_length=100)  # give each a `name`
    rules: Rules | None = None
    added_rules: tuple[AnyRule, ...] = Field(default=(), max_length=100)

    @model_validator(mode="before")
    @classmethod
    def _listed_rules_are_added(cls, given: Any) -> Any:
        """So that a scenario file's `rules` can be pasted into a task file."""
        if isinstance(given, dict) and isinstance(given.get("rules"), list | tuple):
            if given.get("added_rules"):
                raise ValueError("list the added rules under rules or under added_rules, not under both")
            for rule in (rule for rule in given["rules"] if isinstance(rule, dict) and "rule" in rule):
                keys = RULES.load(str(rule["rule"])).model_fields
                if unknown := [key for key in rule if key not in keys]:
                    raise unknown_name(f"key of {rule['rule']}", str(unknown[0]), keys)
            return given | {"added_rules": given["rules"]}
        return given

    @field_validator("rules", mode="before")
    @classmethod
    def _listed_rules_are_valid(cls, given: Any, info: ValidationInfo) -> Any:
        """Their faults are found here too, so that each is reported where it was written."""
        if not isinstance(given, list | tuple):
            return given
        TypeAdapter(tuple[AnyRule, ...]).validate_python(given, context=info.context)
        return None

    @model_validator(mode="after")
    def _stages_exist(self) -> Self:
        for rule in self.added_rules:
            if max(rule.during, default=0) >= len(self.stages):
                raise ValueError(
                    f"the {rule.rule} rule has during: {max(rule.during)}, but stages count from 0 "
                    f"to {len(self.stages) - 1}"
                )
        if any(stage.check == "decline" for stage in self.stages[:-1]):
            raise ValueError("declining ends the flight, so it must be the last stage")
        return self

    @model_validator(mode="after")
    def _rivals_exist(self) -> Self:
        for look_alike in self.look_alikes:
            index = look_alike.instead_of
            if index is not None and (index >= len(self.stages) or self.stages[index].check != look_alike.check):
                raise ValueError(f"a look-alike has instead_of: {index}, which is no {look_alike.check} stage")
        return self
