"""Jobs whose place is found by reading signs: a slot in the racks, or a loading door."""

import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat

from flyproof.core.frames import Pose, wrap
from flyproof.scenarios.checks.face import FaceCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.legs.planned import FlyToLeg
from flyproof.scenarios.legs.steering import Point, bearing
from flyproof.scenarios.meaning import Deed, Description
from flyproof.scenarios.scene import PART
from flyproof.scenarios.task import PlacingSpan
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair, Job
from flyproof.scenarios.tasks.jobs.visits import ARRIVAL
from flyproof.scenarios.tasks.jobs.workplace import UNDER_CEILING, Workplace, length_of
from flyproof.scenarios.tasks.objects import half_view
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.tasks.quantities import is_held_out
from flyproof.scenarios.world import Label, LoadingDoor, Prop

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
UNDER_LABEL = 0.2  # m; looking at a slot's own label is looking at the slot
AT_DOOR = 2.2  # m from the point a metre before a door's middle
BEHIND_DOOR = 1.0


def shelf_words(shelf: int) -> tuple[str, str]:
    """Templates for one shelf: with its article, and after "its"."""
    if shelf > len(ORDINALS):
        return f"shelf {shelf}", f"shelf {shelf}"
    named = "(bottom|lowest|first) shelf" if shelf == 1 else f"{ORDINALS[shelf - 1]} shelf(| up| from the bottom)"
    return f"(the {named}|shelf {shelf}|level {shelf})", named


def search_distance(work: Workplace) -> float:
    """Metres that honest looking may add: along the aisles' signs and back, and into one wrong aisle and out."""
    aisles = work.building.layout.aisles
    if not aisles:
        return round(work.building.span, 1)
    across = float(np.ptp([aisle.entry for aisle in aisles], axis=0).sum())
    return round(2 * across + 2 * max(aisle.length for aisle in aisles), 1)


def in_picture(work: Workplace, point: Point) -> bool:
    """Whether it shows from `here`."""
    ahead = abs(wrap(bearing(work.here, *point[:2]) - work.here.yaw)) < half_view(work) + 0.1
    return ahead and bool(work.sees(work.here[:3], [point])[0])


class LocateJob(Job):
    """Stop facing a slot that is out of view. The opposite names a slot in another aisle."""

    task: Literal["locate"] = "locate"
    distance: PlacingSpan = (7.0, 26.0)  # along the way there
    highest: PositiveFloat = 4.5  # of the slot's middle

    SLOTS: ClassVar = ("bay", "code", "shelf", "shelf_bare", "level")
    NEEDS_AISLES: ClassVar = True

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("bay", "code"), ("shelf", "shelf_bare", "level")]

    def errands(self, work: Workplace) -> ErrandPair:
        highest = min(self.highest, work.limits.ceiling - UNDER_CEILING)
        labels = [
            label
            for label in work.building.layout.labels
            if label.slot_center[2] <= highest
            and math.dist(label.center[:2], work.here[:2]) <= self.distance[1]
            and (work.split == "test" or work.building.site or not is_held_out(_pair_of(label), 1))
        ]
        asked = self._draw(work, labels)
        others = [label for label in labels if label.aisle != asked.aisle]
        opposite = self._draw(work, others or [label for label in labels if label is not asked])
        return ErrandPair(self._errand(work, asked, opposite), self._errand(work, opposite, asked))

    def _draw(self, work: Workplace, labels: list[Label]) -> Label:
        for index in work.rng.permutation(len(labels))[:8]:
            label = labels[index]
            stop = self._stop(work, label)
            if work.clearance(stop[:3]) < work.hull + 0.35 or in_picture(work, _before(label, 0.3)):
                continue
            if self.distance[0] <= length_of(work.way(work.here[:3], stop[:3])) <= self.distance[1]:
                return label
        raise UnfitError("no slot was out of view and {:g} to {:g} m away".format(*self.distance))

    def _stop(self, work: Workplace, label: Label) -> Pose:
        x, y, z = _before(label, min(1.3, work.building.layout.aisle(label.aisle).width / 2))
        return Pose(x, y, max(z, 0.7), math.atan2(-label.normal[1], -label.normal[0]))

    def _check(self, work: Workplace, label: Label) -> FaceCheck:
        (x, y, middle), (width, height) = label.slot_center, label.slot_size
        bottom, top = label.center[2] - UNDER_LABEL, middle + height / 2 + label.size[1] / 2 - UNDER_LABEL
        across = work.building.layout.aisle(label.aisle).width
        return FaceCheck(
            name=f"slot {label.text}",
            center=(x, y, (bottom + top) / 2),
            normal=label.normal[:2],
            width=width,
            height=top - bottom,
            distance=(work.vehicle.radius, min(across, 3.0)),
        )

    def _errand(self, work: Workplace, label: Label, other: Label) -> Errand:
        stop, code, further = self._stop(work, label), f"{label.aisle}-{label.bay:02}", search_distance(work)
        shelf, bare = shelf_words(label.shelf)
        slots = {
            "bay": f"(bay {code}|bay {code}|bay {label.bay} (of|in) aisle {label.aisle}|location {code})",
            "code": f"({code}|{code.lower()}|{label.aisle}{label.bay:02})" if label.aisle.isalpha() else code,
            "shelf": shelf,
            "shelf_bare": bare,
            "level": str(label.shelf),
        }
        return Errand(
            (self._check(work, label).model_copy(update={"search_distance": further}),),
            (FlyToLeg(work.airspace, stop[:3], stop.yaw, label.slot_center),),
            slots,
            look_alikes=(self._check(work, other),),
            meaning=(Deed("face_slot", aisle=label.aisle, bay=label.bay, shelves=(label.shelf,)),),
            begins=stop[:3],
            ends=stop,
            seconds=ARRIVAL,
            search=further,
            held_out=is_held_out(_pair_of(label), 1),
            reads=True,
        )


def _pair_of(label: Label) -> int:
    """Facing bays are held out together, or `test` alone would hold a share of one side's."""
    return (label.bay + 1) // 2


def _before(label: Label, metres: float) -> Point:
    x, y, z = label.slot_center
    return x + metres * label.normal[0], y + metres * label.normal[1], z


class DoorJob(Job):
    """Stop at a numbered loading door that is out of view. The opposite names another."""

    task: Literal["door"] = "door"
    distance: PlacingSpan = (12.0, 30.0)  # along the way there

    SLOTS: ClassVar = ("target", "thing")

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [self.SLOTS]

    def errands(self, work: Workplace) -> ErrandPair:
        doors, (near, far) = work.building.layout.doors, self.distance
        fitting = [
            door
            for door in doors
            if near <= length_of(work.way(work.here[:3], self._stop(work, door)[:3])) <= far
            and not in_picture(work, (*door.before(0.5), door.height + 0.8))
        ]
        if len(fitting) < 2:
            raise UnfitError(f"no two doors were out of view and {near:g} to {far:g} m away")
        asked, opposite = (fitting[index] for index in work.rng.permutation(len(fitting))[:2])
        return ErrandPair(self._errand(work, asked), self._errand(work, opposite))

    def _stop(self, work: Workplace, door: LoadingDoor) -> Pose:
        return Pose(*door.before(2.0), work.cruise, door.yaw + math.pi)

    def _check(self, door: LoadingDoor) -> ReachCheck:
        return ReachCheck(
            name=door.name, center=door.before(BEHIND_DOOR), radius=AT_DOOR, height=(0.0, door.height + 2)
        )

    def _errand(self, work: Workplace, door: LoadingDoor) -> Errand:
        stop, further, number = self._stop(work, door), search_distance(work), door.number
        index = [thing.name for thing in work.building.scene.objects].index(door.name)
        prop = Prop("loading_door", np.empty(0, PART), door.width / 2, door.height)
        return Errand(
            (self._check(door).model_copy(update={"search_distance": further}),),
            (FlyToLeg(work.airspace, stop[:3], stop.yaw),),
            {"target": f"(loading door|loading door|dock door|door) (|number) {number}", "thing": f"door (|#){number}"},
            PlacedObject(index, door.name, prop, *door.position, door.yaw, 0.0, ((0.0, *door.position),)),
            tuple(self._check(other) for other in work.building.layout.doors if other is not door),
            meaning=(Deed("go_to", Description("loading_door", {"name": str(number)})),),
            begins=stop[:3],
            ends=stop,
            seconds=ARRIVAL,
            search=further,
            reads=True,
        )
