"""Going to an object among look-alikes, which several jobs ask for."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.legs.planned import FlyToLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.meaning import Deed, Description
from flyproof.scenarios.task import PlacingSpan, Share
from flyproof.scenarios.tasks.generator import about
from flyproof.scenarios.tasks.jobs.job import Errand, Job
from flyproof.scenarios.tasks.jobs.tags import numbered
from flyproof.scenarios.tasks.jobs.workplace import Workplace, length_of
from flyproof.scenarios.tasks.navigate import STANDOFF
from flyproof.scenarios.tasks.objects import Kinds
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.wording import Wording, stock_wording
from flyproof.scenarios.world import PROPS, Prop

WITHIN = 1.5  # m from an object's edge; any more would reach through a rack into the next aisle
APART = 1.5  # m between two objects' edges
ARRIVAL = 3.0  # s to settle at a place
READING = 12.0  # m, at least, that looking at the others' numbers may add
_ROUND = np.exp(1j * np.arange(16) * math.tau / 16)


class VisitJob(Job):
    """Base of the jobs whose words say to go to something. They share their sentences."""

    kinds: Kinds = ("drum", "crate", "cone", "bin")
    distance: PlacingSpan = (4.5, 12.0)  # from the start

    SLOTS: ClassVar[tuple[str, ...]] = ("target", "thing")
    DEMANDS: ClassVar = ("stop",)
    ONLY_FIRST: ClassVar = True
    NEEDS_AISLES: ClassVar[bool] = True

    @classmethod
    def usual_wording(cls, given: Mapping[str, Any]) -> Wording:
        return stock_wording("visit")

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("target", "thing")]

    def kinds_used(self) -> tuple[str, ...]:
        return self.kinds

    def draw_kinds(self, work: Workplace) -> tuple[str, str]:
        """Two that cannot be taken for each other, and that the building does not hold already."""
        present = {thing.kind for thing in work.building.scene.objects}
        if not (kinds := [kind for kind in self.kinds if kind not in present]):
            raise UnfitError(f"the building has objects of every kind that {self.task} may place")
        first = work.pick(kinds)
        banned = {first, *present, *(PROPS[first].resembles if first in PROPS else ())}
        pools = (self.kinds, VisitJob.model_fields["kinds"].default, ("table", "chair", "trolley"))
        return first, work.pick(next(left for pool in pools if (left := [one for one in pool if one not in banned])))

    def quartet(self, work: Workplace) -> list[Prop]:
        """Two kinds in two colours each: the first two are of one kind, and the first and third of one colour."""
        kinds = self.draw_kinds(work)
        colors = work.rng.permutation(work.colors_of(*kinds))[:2].tolist()
        return [work.prop(kind, color) for kind in kinds for color in colors]


class TaggedJob(VisitJob):
    """Base of those whose target may be named by the number on it."""

    tagged: Share = 0.0  # of the pairs

    def candidates(self, work: Workplace) -> list[Prop]:
        """A quartet; or four of one kind, each with its own number."""
        props = self.quartet(work)
        return numbered(work.rng, props) if work.chance("tagged", self.tagged) else props


def stand_in_view(work: Workplace, props: Sequence[Prop], places: Floats) -> list[PlacedObject]:
    """On some of those places, all by one rule, so that neither the layout nor the picture gives the target away."""
    return work.stand(props, work.spread(places, len(props), 2 * widest(props) + APART))


def widest(props: Sequence[Prop]) -> float:
    return max(prop.radius for prop in props)


def naming(words: str) -> dict[str, str]:
    """The slots for a noun phrase, with its article and without."""
    return {"target": f"the {words}", "thing": words}


def described(thing: PlacedObject) -> Description:
    """By its kind, and its number or else its colour."""
    trait = "tag" if "tag" in thing.prop.traits else "color"
    return Description(thing.prop.kind, {trait: thing.prop.traits[trait]})


def reach_check(thing: PlacedObject) -> ReachCheck:
    return ReachCheck(
        name=thing.name,
        center=thing.xy,
        radius=round(thing.prop.radius + WITHIN, 3),
        height=about(thing),
        unobstructed=True,
    )


def reading_distance(work: Workplace, things: Sequence[PlacedObject]) -> float:
    """Metres that passing each in turn may add, to read their numbers; 0 if they have none."""
    if "tag" not in things[0].prop.traits:
        return 0.0
    places = sorted((thing.xy for thing in things), key=lambda place: math.dist(place, work.here[:2]))
    return max(READING, round(length_of(places), 1))


def visit(
    work: Workplace,
    thing: PlacedObject,
    among: Sequence[PlacedObject],
    words: str | None = None,
    description: Description | None = None,
) -> Errand:
    """Go to it, and to none of the others. By default the words are as `described` has it."""
    others = [other for other in among if other is not thing]
    goal = beside(work, thing, others)
    further = reading_distance(work, among)
    reads = bool(further)
    return Errand(
        (reach_check(thing).model_copy(update={"search_distance": further or None}),),
        (FlyToLeg(work.airspace, goal[:3], look=thing.focus),),
        naming(words or work.words(thing)),
        thing,
        tuple(reach_check(other).model_copy(update={"only_at_end": reads}) for other in others),
        meaning=(Deed("go_to", description or described(thing)),),
        begins=goal[:3],
        ends=goal,
        seconds=ARRIVAL,
        search=further,
        reads=reads,
        tags=("tagged",) * reads,
    )


def beside(work: Workplace, thing: PlacedObject, others: Sequence[PlacedObject]) -> Pose:
    """Where the reference stops: with room, clearly nearer to it than to the others, and on the near side if it can."""
    turns = _ROUND * np.exp(1j * (bearing(work.here, *thing.xy) + math.pi))
    ring = complex(*thing.xy) + (thing.prop.radius + STANDOFF) * turns
    places = np.column_stack([ring.real, ring.imag, np.full(len(ring), work.cruise)])
    room = work.clearance(places) - work.hull
    fits = (room >= 0.35) & work.on_floor(places[:, :2], work.hull) & work.sees(thing.focus, places, but=thing.index)
    for other in others:
        fits &= np.abs(ring - complex(*other.xy)) - other.prop.radius >= STANDOFF + 0.4
    if not fits.any():
        raise UnfitError(f"there was no room to stop beside a {thing.prop.kind}")
    x, y, z = places[np.where(fits, np.minimum(room, 0.6) + 0.2 * _ROUND.real, -np.inf).argmax()].tolist()
    return Pose(x, y, z, math.atan2(thing.y - y, thing.x - x))


def told_later(errand: Errand, after: float, within: float | None = None) -> Errand:
    """The same errand, asked for at that time."""
    first = errand.checks[0].model_copy(update={"after": after, "within": within})
    look_alikes = tuple(check.model_copy(update={"after": after}) for check in errand.look_alikes)
    return replace(errand, checks=(first, *errand.checks[1:]), look_alikes=look_alikes)
