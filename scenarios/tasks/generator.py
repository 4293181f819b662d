"""What every type of stage has in a scenario file, and what it yields for one episode."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from flyproof.core.errors import unknown_name
from flyproof.core.frames import Pose
from flyproof.core.registry import ChosenBy, Registry
from flyproof.core.settings import Settings
from flyproof.scenarios.checks.custom import CustomCheck
from flyproof.scenarios.reference import Leg
from flyproof.scenarios.task import CheckSpec
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.wording import Slots, Wording, always_has, declared_demands, parse, slot_names, stock_wording

CRUISE_HEIGHT = 1.5  # at which the reference flies whenever the task leaves that open
OVERHEAD = 4.0  # m above an object's top, beyond which a flight is not at it, by it or round it at all
START_MARGIN = 0.8  # from the edge of the open floor


def about(thing: PlacedObject) -> tuple[float, float]:
    """The heights that count as being about an object, when the words give none."""
    return 0.0, round(thing.prop.height + OVERHEAD, 2)


@dataclass(frozen=True)
class Step:
    """One stage of one episode. Its checks ask only what every wording of it asks."""

    checks: tuple[CheckSpec, ...]
    legs: tuple[Leg, ...]
    slots: Slots
    target: PlacedObject | None = None
    look_alikes: tuple[CheckSpec, ...] = ()
    lands: bool = False  # on the target
    duration: float | None = None  # for a task judged over a fixed time
    leaves_floor: bool = False  # its path is safe by construction, outside the open floor
    berth: float = 1.4  # m kept free of clutter beside the reference flight
    # For each demand that the words may add, what it changes in the last check. The legs meet them all.
    on_demand: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def demanding(self, demands: Iterable[str]) -> "Step":
        """The step as a wording with these demands asks for it."""
        known = {"stop": {"stop": True}, **self.on_demand}
        changes = {key: value for name in sorted(demands) for key, value in known.get(name, {}).items()}
        return replace(self, checks=(*self.checks[:-1], self.checks[-1].model_copy(update=changes)))


class StagePair(NamedTuple):
    """A stage as it is asked, and its contrary in the same scene."""

    asked: Step
    opposite: Step  # `asked` itself, if it has none
    seen: tuple[PlacedObject, ...] = ()  # must show in the start view
    # The same deed on each look-alike. These must be flyable too, or the target would be the easiest to reach.
    rivals: tuple[Step, ...] = ()
    sighted: tuple[tuple[PlacedObject, Pose], ...] = ()  # each must show from that pose
    least_share: float = 0.8  # of the outline of each of those, in the picture and not hidden
    forked: bool = False  # the opposite of the whole instruction takes every forked stage's opposite


class TaskGenerator(Settings):
    """A type of task, as an entry of a scenario's `stages`. To add one, subclass this and register it.

    A subclass gives `task` its registered name as the default, adds its settings as fields, lists the `SLOTS` of its
    sentences, and defines `usual_wording` and `plan`.
    """

    task: str
    wording: Wording  # by default, that of the file library/wording/TASK.yaml
    check: CustomCheck | None = None  # the user's own, which must pass as well as the task's
    replace_check: bool = False  # it stands in place of the task's

    SLOTS: ClassVar[tuple[str, ...]] = ()  # those that its templates may use
    DEMANDS: ClassVar[tuple[str, ...]] = ("stop",)  # those that its templates may make
    NAMES_OBJECT: ClassVar[bool] = False
    ENDS_AT_REST: ClassVar[bool] = False
    ONLY_FIRST: ClassVar[bool] = False  # its words hold only from the start
    ONLY_LAST: ClassVar[bool] = False
    NEVER_LAST: ClassVar[bool] = False
    LANDS: ClassVar[bool] = False  # only a take-off can follow it
    # Its geometry alone makes the reference pass and the opposite fail, so the generator need not judge them.
    SURE: ClassVar[bool] = False

    @model_validator(mode="before")
    @classmethod
    def _default_wording(cls, value: Any) -> Any:
        if isinstance(value, dict) and "wording" not in value:
            return {**value, "wording": cls.usual_wording(value)}
        return value

    @classmethod
    def usual_wording(cls, given: Mapping[str, Any]) -> Wording | list[str]:
        """The templates for a stage whose file has the keys in `given`, and no `wording`: a list, or one for each
        split."""
        return stock_wording(cls.model_fields["task"].default)

    @model_validator(mode="after")
    def _words_say_enough(self) -> Self:
        for template in self.wording.templates():
            for name in sorted(slot_names(parse(template)) - set(self.SLOTS)):
                raise unknown_name(f"slot for {self.task}", name, self.SLOTS)
            for name in sorted(declared_demands(template) - set(self.DEMANDS)):
                raise unknown_name(f"demand for {self.task}", name, self.DEMANDS)
            for names in self.needed_slots():
                if not always_has(parse(template), names):
                    wanted = " or ".join(f"{{{name}}}" for name in names)
                    raise ValueError(
                        f"the wording {template!r} must have {wanted}, or the words would not give the task"
                    )
        return self

    @model_validator(mode="after")
    def _has_a_check_to_stand_in(self) -> Self:
        if self.replace_check and not self.check:
            raise ValueError("replace_check needs a check")
        return self

    def needed_slots(self) -> list[tuple[str, ...]]:
        """Every reading of a template must have one slot from each of these groups."""
        return [(name,) for name in self.SLOTS]

    def kinds_used(self) -> tuple[str, ...]:
        """The kinds of object that it may place."""
        return ()

    def cannot_follow(self, previous: "TaskGenerator") -> str | None:
        """Why it cannot come after that stage, if it cannot."""
        return "its words hold only from the start" if self.ONLY_FIRST else None

    def check_fit(self, vehicle: Vehicle) -> None:
        """Raise `InputError` if no episode could suit this vehicle."""

    def draw_start(self, placement: Placement, height: float) -> Pose:
        """Anywhere on the open floor, facing any way that has floor ahead."""
        for _ in range(100):
            start = placement.anywhere(height, START_MARGIN)
            if placement.on_floor(placement.ahead([8.0, 6.0, 6.0], [0.0, 3.0, -3.0], of=start), 2.0).all():
                return start
        raise UnfitError("no start had open floor ahead")

    def plan(self, placement: Placement) -> StagePair:
        """Lay the stage out for one attempt at an episode.

        Flyproof then flies both steps' legs. It tries another attempt unless both keep clear of everything, each passes
        its own checks and fails the other's, and hovering fails both.

        Args:
            placement: The start and the objects placed so far. Draw all randomness from it, and `put` objects through
                it.

        Returns:
            The step that is asked and its opposite, each with its checks, the reference's legs and the slots' words.

        Raises:
            UnfitError: This attempt cannot give a fair episode.
        """
        raise NotImplementedError


TASKS = Registry("task", "flyproof.tasks")


class OneOf(Settings):
    """A stage that each episode draws from several."""

    task: Literal["one_of"] = "one_of"
    stages: tuple[Annotated[TaskGenerator, ChosenBy("task", TASKS)], ...] = Field(min_length=1, max_length=50)

    @model_validator(mode="after")
    def _is_not_nested(self) -> Self:
        if any(isinstance(stage, OneOf) for stage in self.stages):
            raise ValueError("a one_of cannot hold another")
        return self


AnyStage = Annotated[TaskGenerator | OneOf, ChosenBy("task", TASKS)]
