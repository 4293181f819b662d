"""Jobs that begin or end on the ground, and holding still."""

import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from flyproof.core.frames import Pose, wrap
from flyproof.scenarios.checks.hover import HoverCheck
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.checks.takeoff import TakeoffCheck
from flyproof.scenarios.legs.ground import DockLeg, LandHereLeg, TakeOffLeg
from flyproof.scenarios.legs.planned import HoldLeg
from flyproof.scenarios.meaning import Deed
from flyproof.scenarios.task import PositiveSpan
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair, Job
from flyproof.scenarios.tasks.jobs.signs import search_distance
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.marks import DOCK_TOP, make_dock
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.tasks.quantities import is_held_out, time_slots
from flyproof.scenarios.world import Prop

TAKE_OFF = 3.0  # s
LANDING = 8.0  # s
CLIMB = 1.0  # m, after a landing
BRAKING = 2.5  # m from where it was told to land, within which it has landed on the spot
REACTION = 3.0  # s to come to rest


def lay_pad(work: Workplace) -> None:
    """The vehicle's own pad, under the start."""
    pad = _pad(work)
    if work.column(work.start[:2], (0.3, 0.9, 1.5)) < pad.radius:
        raise UnfitError("there was no room for a pad at the start")
    work.home = work.put(pad, work.start[:2], work.start.yaw, pad.radius + 0.3, pad.radius + 1.2)


def _pad(work: Workplace) -> Prop:
    return make_dock(max(0.42, work.vehicle.radius + 0.2))


def contact_height(work: Workplace) -> float:
    return round(work.vehicle.height / 2 + 0.1, 3)


class TakeoffJob(Job):
    """From the ground at the start, or after a landing. It has no opposite."""

    task: Literal["takeoff"] = "takeoff"

    def errands(self, work: Workplace) -> ErrandPair:
        # At the start, `here` is already the pose that the first job in the air is planned from.
        rest = work.start.z if work.clock == 0 else work.here.z
        top = work.here if work.clock == 0 else work.here._replace(z=rest + CLIMB)
        if top.z - rest < 0.7 or work.clearance(top[:3]) < work.hull + 0.2:
            raise UnfitError("there was no room to take off")
        leg = TakeOffLeg(work.airspace, top.z, rest)
        return ErrandPair(
            Errand((TakeoffCheck(),), (leg,), {}, meaning=(Deed("take_off"),), ends=top, seconds=TAKE_OFF)
        )


class DockJob(Job):
    """Land on the pad under the start, facing as at the start. It has no opposite."""

    task: Literal["dock"] = "dock"
    radius: float = Field(0.15, ge=0.1, le=0.4)  # from the mark
    heading_deg: float = Field(20.0, ge=10, le=180)
    other_pads: int = Field(0, ge=0, le=4)  # just like its own, in one row with it

    LANDS: ClassVar = True

    def errands(self, work: Workplace) -> ErrandPair:
        home = work.home
        assert home is not None
        yaw_deg = round(math.degrees(wrap(home.yaw)), 2)
        further = search_distance(work)  # with no map, the way that it came is the only one that it knows
        check = self._check(work, home, self.radius).model_copy(
            update={"yaw_deg": yaw_deg, "yaw_tolerance_deg": self.heading_deg, "search_distance": further}
        )
        others = [thing for thing in work.things if thing.prop.kind == "dock" and thing is not home] or self._row(work)
        over = min(1.2, work.cruise - DOCK_TOP)
        errand = Errand(
            (check,),
            (DockLeg(work.airspace, (*home.xy, DOCK_TOP), home.yaw, over),),
            {},
            look_alikes=tuple(self._check(work, pad, pad.prop.radius) for pad in others),
            lands=True,
            meaning=(Deed("dock"),),
            begins=(*home.xy, DOCK_TOP + over),
            ends=Pose(*home.xy, DOCK_TOP + work.vehicle.height / 2, home.yaw),
            seconds=LANDING,
            surface=home.name,
        )
        return ErrandPair(errand)

    def _check(self, work: Workplace, pad: PlacedObject, radius: float) -> LandCheck:
        return LandCheck(name=pad.name, center=(*pad.xy, DOCK_TOP), radius=radius, contact_height=contact_height(work))

    def _row(self, work: Workplace) -> list[PlacedObject]:
        """Its own pad has any place in the row. They all point the same way, so only memory tells them apart."""
        if not self.other_pads:
            return []
        pad = _pad(work)
        steps = (
            np.delete(np.arange(self.other_pads + 1), own := work.settle("own pad", range(self.other_pads + 1))) - own
        )
        ways = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[work.rng.permutation(4)]
        for row in work.start[:2] + (2 * pad.radius + 0.3) * steps[:, None] * ways[:, None]:
            if work.on_floor(row, pad.radius).all() and work.column(row).min() >= pad.radius:
                return [work.put(pad, place, work.start.yaw, pad.radius + 0.3, pad.radius + 1.0) for place in row]
        raise UnfitError("there was no room for a row of pads")


class LandHereJob(Job):
    """Land on the floor, where the vehicle is. It has no opposite."""

    task: Literal["land-here"] = "land-here"

    LANDS: ClassVar = True

    def errands(self, work: Workplace) -> ErrandPair:
        return ErrandPair(land_here(work))


def land_here(work: Workplace) -> Errand:
    floor = next(thing.name for thing in work.building.scene.objects if thing.kind == "floor")
    return Errand(
        (LandCheck(center="here", radius=BRAKING, contact_height=contact_height(work)),),
        (LandHereLeg(work.airspace),),
        {},
        lands=True,
        meaning=(Deed("land"),),
        ends=work.here._replace(z=work.vehicle.height / 2),
        seconds=LANDING,
        surface=floor,
    )


class HoverJob(Job):
    """Hold still for a stated time. It has no opposite."""

    task: Literal["hover"] = "hover"
    seconds: PositiveSpan = (3.0, 8.0)

    SLOTS: ClassVar = ("seconds", "seconds_short")

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [self.SLOTS]

    def errands(self, work: Workplace) -> ErrandPair:
        return ErrandPair(hover(work, work.number(self.seconds, 0.5)))


def hover(work: Workplace, seconds: float, react: float = REACTION) -> Errand:
    return Errand(
        (HoverCheck(seconds=seconds, react=react),),
        (HoldLeg(work.airspace, seconds + 2.0),),
        time_slots("seconds", seconds),
        meaning=(Deed("hold", seconds=seconds),),
        seconds=seconds + 2.0,
        held_out=is_held_out(seconds, 0.5),
    )
