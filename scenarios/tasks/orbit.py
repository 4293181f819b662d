"""Circle an object."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from flyproof.scenarios.checks.orbit import OrbitCheck
from flyproof.scenarios.legs.orbit import OrbitLeg
from flyproof.scenarios.task import PlacingSpan, Span
from flyproof.scenarios.tasks.generator import CRUISE_HEIGHT, StagePair, Step, about
from flyproof.scenarios.tasks.objects import ObjectTask, among
from flyproof.scenarios.tasks.placement import PlacedObject, Placement
from flyproof.scenarios.wording import Wording, length_words, stock_wording, synonyms
from flyproof.scenarios.world import Prop

Sense = Literal["clockwise", "counterclockwise"]
USUAL_RADIUS = 2.0
OPEN_RADIUS = (1.0, 4.0)  # what passes when the words give none
FACING_DEG = 45.0
STATED = {"degrees": "through {degrees}", "radius": "at a radius of {radius}", "height": "at a height of {height}"}


class OrbitTask(ObjectTask):
    """The opposite goes the other way round the same object."""

    task: Literal["orbit"] = "orbit"
    distance: PlacingSpan = (3.2, 8.5)
    directions: tuple[Sense, ...] = Field(("clockwise", "counterclockwise"), min_length=1)
    degrees: float = Field(360.0, ge=180, le=1800)
    radius: float | None = Field(None, ge=0.5, le=5)
    height: Span | None = None

    SLOTS: ClassVar = ("target", "direction", "degrees", "radius", "height")
    DEMANDS: ClassVar = ("stop", "facing")
    SURE: ClassVar = True

    @classmethod
    def usual_wording(cls, given: Mapping[str, Any]) -> Wording:
        """The usual sentences all mean one lap of any size, so other measures have sentences of their own."""
        usual = {name: cls.model_fields[name].default for name in STATED}
        if not (stated := [words for name, words in STATED.items() if given.get(name, usual[name]) != usual[name]]):
            return stock_wording("orbit")
        ending = " " + ", ".join(stated)
        measured = stock_wording("orbit-measured")
        return Wording(**{split: tuple(one + ending for one in each) for split, each in measured if each})

    def needed_slots(self) -> list[tuple[str, ...]]:
        stated = {"target": True, "direction": True, "degrees": self.degrees != 360, "radius": self.radius is not None}
        return [(name,) for name, needed in stated.items() if needed]

    def room(self, prop: Prop) -> float:
        return max((self.radius or USUAL_RADIUS) + 0.85, prop.radius + 1.85)

    def plan(self, placement: Placement) -> StagePair:
        target, things = self.place(placement)
        asked = placement.pick(self.directions)
        contrary: Sense = "clockwise" if asked == "counterclockwise" else "counterclockwise"
        rivals, others = ([self._circle(placement, thing, sense) for thing in things] for sense in (asked, contrary))
        at = things.index(target)
        # No rivals need be flown: `room` leaves each its circle.
        return StagePair(among(rivals[at], rivals), among(others[at], others), tuple(things))

    def _circle(self, placement: Placement, thing: PlacedObject, sense: Sense) -> Step:
        radius = self.radius or max(USUAL_RADIUS, thing.prop.radius + 1.0)
        check = OrbitCheck(
            name=thing.name,
            center=thing.xy,
            radius=self.radius or OPEN_RADIUS,
            direction=sense,
            degrees=self.degrees,
            height=self.height or about(thing),
        )
        low, high = self.height or about(thing)
        height = CRUISE_HEIGHT if low + 0.3 <= CRUISE_HEIGHT <= high - 0.3 else (low + high) / 2
        slots = {
            "target": placement.words(thing),
            "direction": synonyms(sense),
            "degrees": f"{self.degrees:g} degrees",
            "radius": length_words(round(radius, 1)),
            "height": f"{low:g} to {high:g} (metres|meters|m)",
        }
        leg = OrbitLeg(thing.focus, radius, height, sense == "clockwise", self.degrees)
        return Step((check,), (leg,), slots, thing, on_demand={"facing": {"facing_deg": FACING_DEG}})
