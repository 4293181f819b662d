"""Land on a pad or on top of something."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from flyproof.core.errors import InputError
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.legs.land import LandLeg
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.generator import Step
from flyproof.scenarios.tasks.objects import Kinds, ObjectTask
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.tasks.traverse import widened
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import Prop, make_pad
from flyproof.scenarios.world.props import assemble

LEEWAY = 0.1  # m of surface needed on every side of the vehicle
PAD_RADIUS = (0.55, 0.8)  # m
LEVEL = 0.02  # m by which a surface may be uneven
_RIM = np.linspace(0, 2 * np.pi, 8, endpoint=False)


class LandTask(ObjectTask):
    """The opposite names another surface."""

    task: Literal["land"] = "land"
    kinds: Kinds = ("pad", "table")
    distance: PlacingSpan = (2.6, 7.0)
    pad_radius: PositiveSpan | None = None  # None: `PAD_RADIUS`, and more for a wide vehicle

    SLOTS: ClassVar = ("target",)
    DEMANDS: ClassVar = ("middle",)
    LANDS: ClassVar = True
    SURE: ClassVar = True
    WIDENING: ClassVar = 0.0  # the surfaces themselves are wider
    WAY: ClassVar = -0.4  # the way to one may lead over another

    def check_fit(self, vehicle: Vehicle) -> None:
        smallest = self._pad_radius(vehicle)[0]
        if "pad" in self.kinds and smallest < vehicle.radius + LEEWAY:
            raise InputError(
                f"Vehicle {vehicle.name!r} does not fit: it is {2 * vehicle.radius:g} m across and needs {LEEWAY:g} m "
                f"on each side, and the pads are as small as {2 * smallest:g} m."
            )

    def _pad_radius(self, vehicle: Vehicle) -> tuple[float, float]:
        return self.pad_radius or widened(PAD_RADIUS, vehicle.oversize)

    def room(self, prop: Prop) -> float:
        return prop.radius + 0.5

    def clear(self, prop: Prop) -> float:
        return prop.radius + 1.4

    def make(self, placement: Placement, kind: str, color: str) -> Prop:
        if kind == "pad":
            return make_pad(color, placement.within(self._pad_radius(placement.vehicle)))
        prop = placement.prop(kind, color)
        if kind not in self.kinds:
            return prop
        if placement.vehicle.oversize and kind == "table" and kind not in placement.custom:
            prop = _widened_table(prop, placement.vehicle.oversize)
        needed = placement.vehicle.radius + LEEWAY
        rim = np.column_stack([needed * np.cos(_RIM), needed * np.sin(_RIM)])
        far = 100.0  # rays from this high are as good as vertical
        drops = first_hits(prop.parts, (0, 0, prop.height + far), [(x, y, -far) for x, y in [(0, 0), *rim]])[0]
        if (drops - 1).max() * far > LEVEL:
            raise UnfitError(
                f"a {kind} has no level top {2 * needed:g} m across for vehicle {placement.vehicle.name!r}"
            )
        # Anywhere on it will do: at its top's height there is nothing else within its radius.
        return replace(prop, surface_radius=prop.radius)

    def step(self, placement: Placement, thing: PlacedObject) -> Step | None:
        radius = thing.prop.surface_radius or (thing.prop.radius if thing.prop.kind in self.kinds else None)
        if radius is None:
            return None
        center, rest_height = (thing.x, thing.y, thing.prop.height), placement.vehicle.height / 2
        check = LandCheck(name=thing.name, center=center, radius=radius, contact_height=round(rest_height + 0.1, 3))
        leg, middle = LandLeg(center, rest_height), {"radius": radius / 2}
        return Step(
            (check,), (leg,), {"target": placement.words(thing)}, thing, lands=True, on_demand={"middle": middle}
        )


def _widened_table(table: Prop, metres: float) -> Prop:
    """Its narrow side grows by this much at each edge, and the other side to no less."""
    parts = table.parts.copy()
    half = parts["half_size"][:, :2].max(axis=0)
    growth = np.maximum(half, half.min() + metres) / half
    parts["position"][:, :2] *= growth
    parts["half_size"][:, :2] *= growth
    return assemble(table.kind, parts.tolist(), table.traits)
