"""A task: the geometry that a flight is judged against. World frame; metres and seconds unless named."""

from abc import abstractmethod
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from flyproof.core.registry import ChosenBy, Registry
from flyproof.core.settings import Settings, single_value

if TYPE_CHECKING:
    from flyproof.scenarios.checks.conditions import CheckResult
    from flyproof.scenarios.checks.drawing import Outline
    from flyproof.scenarios.checks.stages import Judged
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


class Rules(Settings):
    """The standing rules. Even without them, a flight whose `ending` is a fault fails."""

    time_limit: PositiveFloat  # s by which it must have come to rest; waiting for the policy does not count
    duration: PositiveFloat | None = None  # if set, the flight lasts this long and standing still does not end it
    landing_surface: str | None = None  # the name of the one object that may be touched
    person_distance: NonNegativeFloat = 0.5
    detour: PositiveFloat | None = 5.0  # m that it may fly after the task, or out of its way to a stage; None: any
    detour_share: NonNegativeFloat = 0.25  # of the direct way to a stage, allowed on top of that


class Task(Settings):
    """Stages to do in order, and the same deeds on look-alike objects, which must be left undone."""

    instruction: str | None = None
    stages: tuple[AnyCheck, ...] = Field(min_length=1, max_length=100)
    look_alikes: tuple[AnyCheck, ...] = Field(default=(), max_length=100)  # give each a `name`
    rules: Rules | None = None

    @model_validator(mode="after")
    def _rivals_exist(self) -> Self:
        for look_alike in self.look_alikes:
            index = look_alike.instead_of
            if index is not None and (index >= len(self.stages) or self.stages[index].check != look_alike.check):
                raise ValueError(f"a look-alike has instead_of: {index}, which is no {look_alike.check} stage")
        return self
