"""What every job has in a scenario file, and what it yields for one episode."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from flyproof.core.frames import Pose
from flyproof.scenarios.legs.steering import Point, bearing
from flyproof.scenarios.meaning import Meaning
from flyproof.scenarios.task import RuleSpec
from flyproof.scenarios.tasks.generator import Step, TaskGenerator
from flyproof.scenarios.tasks.jobs.building import in_aisle, on_aisle
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.wording import Wording
from flyproof.scenarios.world import RackAisle

MOUTH = 3.0  # m before an aisle's entry, from where it is "this aisle"


@dataclass(frozen=True, kw_only=True)
class Errand(Step):
    """One job of one episode. Its legs include the flight to it, from wherever the vehicle is."""

    meaning: Meaning = ()
    begins: Point | None = None  # where the deed does; None: wherever the vehicle is
    ends: Pose | None = None  # None: where it began
    seconds: float = 0.0  # that the reference takes over the deed, without the flight to it
    search: float = 0.0  # s more that a policy may need, to find the place
    rules: tuple[RuleSpec, ...] = ()  # the words state them
    surface: str | None = None  # what it lands on
    held_out: bool | None = None  # whether it states a number that only `test` does; None if it states none
    reads: bool = False  # it cannot be done without reading signs or labels
    tags: tuple[str, ...] = ()
    waits: bool = False  # an honest flight may have to hold still for long
    change: "Change | None" = None  # the instruction that interrupts it


class Change(NamedTuple):
    """A new instruction, given in flight."""

    time: float
    wording: Wording
    errand: Errand


class ErrandPair(NamedTuple):
    """A job as it is asked, and its contrary in the same scene if it has one."""

    asked: Errand
    opposite: Errand | None = None


class Job(TaskGenerator):
    """Base of the stages that work among the racks. A subclass defines `errands` where other stages define `plan`."""

    DEMANDS: ClassVar[tuple[str, ...]] = ()
    ENDS_AT_REST: ClassVar = True
    NEEDS_AISLES: ClassVar[bool] = False

    def suggest_start(self, work: Workplace, height: float) -> Pose:
        """Where a flight that begins with this job might start. By default: in any aisle or cross aisle."""
        layout = work.building.layout
        if not (aisles := (*layout.aisles, *layout.cross_aisles)):
            raise UnfitError("the building has no aisles")
        aisle = work.pick(aisles)
        x, y = on_aisle(aisle, work.within((0.0, aisle.length)), work.within((-0.2, 0.2)))
        return Pose(x, y, height, work.within((-math.pi, math.pi)))

    def errands(self, work: Workplace) -> ErrandPair:
        """Lay the job out for one attempt at an episode, from `work.here`.

        Raises:
            UnfitError: This attempt cannot give a fair episode.
        """
        raise NotImplementedError


def facing_down(work: Workplace, aisle: RackAisle, along: float, height: float, left: float = 0.0) -> Pose:
    """A pose that looks roughly towards an aisle's end. A negative `along` is before its entry."""
    return Pose(*on_aisle(aisle, along, left), height, aisle.yaw + math.radians(work.within((-10, 10))))


def anywhere_along(work: Workplace, height: float, left: float = 0.0) -> Pose:
    """In or before any aisle, looking along it either way, `left` of its half width less 0.6 m off its centre line."""
    aisle = work.pick(work.building.layout.aisles)
    aside = left * (aisle.width / 2 - 0.6)
    if work.rng.random() < (0.6 if aisle.length > 8 else 0.2):  # a short one has little room in it
        return facing_down(work, aisle, work.within((-2.6, -0.5)), height, aside)
    pose = facing_down(work, aisle, min(work.within((2.6, 3.6)), aisle.length - 0.8), height, aside)
    return pose._replace(yaw=pose.yaw + math.pi)


def aisle_ahead(work: Workplace) -> RackAisle | None:
    """The one whose entry the vehicle is at and looks into, which words may call "this aisle"."""
    for aisle in work.building.layout.aisles:
        place = complex(in_aisle(aisle, work.here[:2]))
        if (
            -MOUTH <= place.real <= 1.0
            and abs(place.imag) < aisle.width / 2
            and math.cos(work.here.yaw - aisle.yaw) > 0.85
        ):
            return aisle
    return None


def on_open_floor(work: Workplace, height: float) -> Pose:
    """On the largest patch of it, or at the mouth of an aisle beside it, looking across it."""
    layout = work.building.layout
    floor = layout.open_floor[0]
    mouths = [aisle.entry for aisle in layout.aisles if floor.clearance(aisle.entry) < 4.5]
    x, y = work.pick(mouths) if mouths and work.rng.random() < 0.5 else floor.draw_point(work.rng, 1.0)
    start = Pose(x, y, height, 0.0)
    return start._replace(yaw=bearing(start, *floor.center) + math.radians(work.within((-20, 20))))
