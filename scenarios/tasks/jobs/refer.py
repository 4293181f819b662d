"""Go to or circle an object that is named by a relation, a comparison or a negation."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.checks.orbit import OrbitCheck
from flyproof.scenarios.legs.orbit import OrbitLeg
from flyproof.scenarios.legs.planned import FlyToLeg, YieldingLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.meaning import Deed
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.generator import about
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair, on_open_floor
from flyproof.scenarios.tasks.jobs.referents import FORMS, Form, Referent, Setting
from flyproof.scenarios.tasks.jobs.visits import APART, ARRIVAL, VisitJob, naming, reading_distance, visit, widest
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.tasks.quantities import is_held_out, lap_slots, length_slots, speed_slots
from flyproof.scenarios.wording import Wording, stock_wording, synonyms
from flyproof.scenarios.world import Circle, Prop

ARRANGEMENTS = 30  # tried on one set of places
STEPS = (0.1, 0.1, 0.05)  # of the laps, the radius and the speed
OVERSHOOT_DEG = 60.0
RUNS_ON_DEG = 15.0  # the orbit's leg flies further than it is told to, which a fraction of a lap has no room for
_ROUND = np.exp(1j * np.arange(24) * math.tau / 24)
_CIRCLE_SLOTS = (
    ("direction", "turn"),
    tuple(lap_slots("laps", 1)),
    tuple(length_slots("radius", 1)),
    tuple(speed_slots("speed", 1)),
)


class ReferJob(VisitJob):
    """The opposite names the contrary: the farthest for the nearest, say."""

    task: Literal["refer"] = "refer"
    deed: Literal["go", "circle"] = "go"
    forms: tuple[Form, ...] = Field(get_args(Form), min_length=1)
    distance: PlacingSpan = (4.0, 11.5)
    laps: PositiveSpan = (1.0, 2.0)
    radius: PositiveSpan = (1.5, 2.2)
    speed: PositiveSpan = (0.5, 1.2)

    SLOTS: ClassVar = ("target", "thing", *(name for names in _CIRCLE_SLOTS for name in names))
    NEEDS_AISLES: ClassVar = False

    @classmethod
    def usual_wording(cls, given: Mapping[str, Any]) -> Wording:
        return stock_wording("refer-circle" if given.get("deed") == "circle" else "visit")

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("target", "thing"), *(_CIRCLE_SLOTS if self.deed == "circle" else ())]

    def suggest_start(self, work: Workplace, height: float) -> Pose:
        return on_open_floor(work, height) if work.building.layout.open_floor else super().suggest_start(work, height)

    def errands(self, work: Workplace) -> ErrandPair:
        form = work.settle("form", self.forms)
        numbers = [
            work.number(span, step) for span, step in zip((self.laps, self.radius, self.speed), STEPS, strict=True)
        ]
        radius = numbers[1] if self.deed == "circle" else 0.0

        def stand(props: Sequence[Prop], fits: Callable[[Floats], bool]) -> list[PlacedObject]:
            circled = radius if len(props) > 1 else 0.0  # an anchor stands alone
            places = work.places_ahead(props, self.distance, circled + 0.3)
            apart = max(2 * widest(props) + APART, circled + widest(props) + 0.8)
            for _ in range(ARRANGEMENTS):
                if fits(chosen := work.spread(places, len(props), apart)):
                    return work.stand(props, chosen, max(radius - 0.6, 0.7))
            raise UnfitError(f"no arrangement made the {form} clear")

        things, *pair = FORMS[form](Setting(work, self.quartet(work), stand))
        referents = [referent for at in work.rng.permutation(2) if isinstance(referent := pair[at], Referent)]
        if self.deed == "go":
            errands = [visit(work, one.thing, things, one.words, one.description) for one in referents]
        else:
            clockwise = work.pick((True, False))
            errands = [_circle(work, one, things, clockwise, *numbers) for one in referents]
        return ErrandPair(*(replace(errand, tags=(form, self.deed, *errand.tags)) for errand in errands))


def _circle(
    work: Workplace,
    referent: Referent,
    things: Sequence[PlacedObject],
    clockwise: bool,
    laps: float,
    radius: float,
    speed: float,
) -> Errand:
    thing, height = referent.thing, work.cruise + 0.2
    ring = complex(*thing.xy) + radius * _ROUND * np.exp(1j * (bearing(work.here, *thing.xy) + math.pi))
    points = np.column_stack([ring.real, ring.imag, np.full(len(ring), height)])
    if work.clearance(points).min() < work.hull + 0.5:
        raise UnfitError("the circle was not clear")
    work.keep_out.append(Circle(thing.xy, radius + 1.4))
    sense: Literal["clockwise", "counterclockwise"] = "clockwise" if clockwise else "counterclockwise"
    degrees, entry = round(360 * laps, 6), tuple(points[0].tolist())

    def check(about_it: PlacedObject) -> OrbitCheck:
        return OrbitCheck(
            name=about_it.name,
            center=about_it.xy,
            radius=radius,
            direction=sense,
            degrees=degrees,
            overshoot_deg=OVERSHOOT_DEG,
            height=about(about_it),
        )

    further = reading_distance(work, things)
    lap = OrbitLeg(thing.focus, radius, height, clockwise, degrees - RUNS_ON_DEG, speed)
    slots = naming(referent.words) | {"direction": synonyms(sense), "turn": "(cw|clockwise)" if clockwise else "ccw"}
    last = complex(*thing.xy) + (ring[0] - complex(*thing.xy)) * np.exp(1j * math.tau * laps * (-1 if clockwise else 1))
    return Errand(
        (check(thing).model_copy(update={"pace": speed, "search_distance": further or None}),),
        (FlyToLeg(work.airspace, entry, look=thing.focus, within=0.2), YieldingLeg(work.airspace, lap)),
        slots | lap_slots("laps", laps) | length_slots("radius", radius) | speed_slots("speed", speed),
        thing,
        tuple(check(other) for other in things if other is not thing),
        meaning=(Deed("circle", referent.description, clockwise=clockwise, laps=laps, speed=speed, distance=radius),),
        begins=entry,
        ends=Pose(last.real, last.imag, height, float(np.angle(complex(*thing.xy) - last))),
        seconds=ARRIVAL + math.tau * radius * laps / speed,
        search=further,
        reads=bool(further),
        tags=("tagged",) * bool(further),
        held_out=any(is_held_out(*each) for each in zip((laps, radius, speed), STEPS, strict=True)),
    )
