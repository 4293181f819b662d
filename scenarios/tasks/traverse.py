"""Fly through a hoop or a gate."""

import math
from typing import ClassVar, Literal

from pydantic import Field

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.checks.traverse import TraverseCheck
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.legs.traverse import TraverseLeg
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.generator import Step
from flyproof.scenarios.tasks.objects import ObjectTask
from flyproof.scenarios.tasks.placement import PlacedObject, Placement
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import Prop, make_gate, make_hoop

LEEWAY = 0.3  # m that an opening must leave on every side of the vehicle
FRAME = 0.2  # m of frame below an opening
OPENING = (1.3, 1.7)  # m across


def clearance_for(vehicle: Vehicle) -> float:
    """How far the vehicle's centre must keep from the sides of an opening."""
    return round(vehicle.radius + 0.02, 3)


def widened(span: tuple[float, float], metres: float) -> tuple[float, float]:
    return span[0] + metres, span[1] + metres


def require_fit(vehicle: Vehicle, opening: float) -> None:
    """Refuse a vehicle too wide for the smallest opening."""
    if opening < 2 * (vehicle.radius + LEEWAY):
        raise InputError(
            f"Vehicle {vehicle.name!r} does not fit: it is {2 * vehicle.radius:g} m across and needs {LEEWAY:g} m "
            f"on each side, and the openings are as small as {opening:g} m."
        )


class TraverseTask(ObjectTask):
    """The opposite names another opening."""

    task: Literal["traverse"] = "traverse"
    kinds: tuple[Literal["hoop", "gate"], ...] = Field(("hoop", "gate"), min_length=1)
    distance: PlacingSpan = (3.5, 8.5)
    opening: PositiveSpan | None = None  # across. None: `OPENING`, and more for a wide vehicle
    center_height: PositiveSpan = (1.2, 2.1)
    skew_deg: float = Field(20.0, ge=0, le=45)  # between its normal and the line from the start

    SLOTS: ClassVar = ("target",)
    DEMANDS: ClassVar = ("stop", "middle")
    SURE: ClassVar = True
    WAY: ClassVar = 0.55
    WIDENING: ClassVar = 0.0  # the openings themselves are wider

    def check_fit(self, vehicle: Vehicle) -> None:
        require_fit(vehicle, self._opening(vehicle)[0])

    def _opening(self, vehicle: Vehicle) -> tuple[float, float]:
        return self.opening or widened(OPENING, 2 * vehicle.oversize)

    def room(self, prop: Prop) -> float:
        return prop.radius + 0.3

    def clear(self, prop: Prop) -> float:
        return 3.2

    def make(self, placement: Placement, kind: str, color: str) -> Prop:
        if kind not in ("hoop", "gate"):
            return placement.prop(kind, color)
        across = placement.within(self._opening(placement.vehicle))
        height = max(placement.within(self.center_height), across / 2 + FRAME)
        return make_hoop(color, across / 2, height) if kind == "hoop" else make_gate(color, across, across, height)

    def facing(self, placement: Placement, position: Floats) -> float:
        return bearing(placement.start, *position) + math.radians(placement.within((-self.skew_deg, self.skew_deg)))

    def step(self, placement: Placement, thing: PlacedObject) -> Step | None:
        if (opening := thing.prop.opening) is None:
            return None
        center = (thing.x, thing.y, opening.center_height)
        check = TraverseCheck(
            name=thing.name,
            center=center,
            normal=(math.cos(thing.yaw), math.sin(thing.yaw), 0.0),
            radius=opening.radius,
            width=None if opening.radius else opening.width,
            height=None if opening.radius else opening.height,
            clearance=clearance_for(placement.vehicle),
        )
        leg = TraverseLeg(center, thing.yaw, opening.width / 2)
        middle = {"clearance": max(check.clearance, round(min(opening.width, opening.height) / 4, 3))}
        return Step((check,), (leg,), {"target": placement.words(thing)}, thing, on_demand={"middle": middle})
