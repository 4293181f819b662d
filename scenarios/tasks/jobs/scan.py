"""Read the labels on some shelves of an aisle."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field, PositiveFloat

from flyproof.core.frames import Pose
from flyproof.scenarios.checks import scan
from flyproof.scenarios.checks.added.stand_off import StandOffRule
from flyproof.scenarios.legs.sweep import SweepLeg, sweep_legs
from flyproof.scenarios.meaning import Deed
from flyproof.scenarios.task import PositiveSpan
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair, Job, aisle_ahead, facing_down
from flyproof.scenarios.tasks.jobs.signs import search_distance, shelf_words
from flyproof.scenarios.tasks.jobs.workplace import UNDER_CEILING, Workplace, length_of
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.tasks.quantities import is_held_out
from flyproof.scenarios.wording import number_word
from flyproof.scenarios.world import Corridor, Label, RackAisle, RackFace

READING = 0.9  # m from the labels at which the reference passes
TURNING = 4.0  # s between one pass and the next
INSTEAD = 0.5  # the share of other labels whose reading is another job done
GLIMPSED = 2  # of them may be read in turning round, however few there are
STEP = 0.05  # m, of a stated stand-off


class ScanJob(Job):
    """The opposite is the other rack of the aisle; for both racks, another aisle, or else other shelves."""

    task: Literal["scan"] = "scan"
    aisles: tuple[Annotated[str, Field(coerce_numbers_to_str=True)], ...] | None = Field(
        None, min_length=1
    )  # None: any
    racks: tuple[Literal["left", "right", "both"], ...] = Field(("both",), min_length=1)
    shelves: tuple[Annotated[int, Field(ge=1, le=10)], ...] | None = Field(None, min_length=1)  # how many; None: all
    highest: PositiveFloat = 4.0  # of the labels, where only some shelves are asked for
    this_aisle: bool = True  # start at its entry, and call it "this aisle"; otherwise it is found by its sign
    distance: PositiveSpan = (0.01, 1000.0)  # along the way to a named aisle
    stand_off: PositiveSpan | None = None  # from the racks, as a rule that the words state

    SLOTS: ClassVar = ("racks", "racks_short", "shelves", "shelves_short")
    NEEDS_AISLES: ClassVar = True

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [self.SLOTS[:2], *([self.SLOTS[2:]] if self.shelves else [])]

    def suggest_start(self, work: Workplace, height: float) -> Pose:
        if not self.this_aisle:
            return super().suggest_start(work, height)
        aisle = work.settle("aisle", self._allowed(work))
        return facing_down(work, aisle, work.within((-2.0, -0.5)), height, work.within((-0.3, 0.3)))

    def _allowed(self, work: Workplace) -> list[RackAisle]:
        layout = work.building.layout
        if not (allowed := [aisle for aisle in layout.aisles if aisle.name in (self.aisles or [aisle.name])]):
            raise UnfitError(f"the building has no aisle {' or '.join(self.aisles or ())}")
        return allowed

    def errands(self, work: Workplace) -> ErrandPair:
        aisles, racks = self._allowed(work), work.settle("racks", self.racks)
        ahead = [aisle for aisle in aisles if self.this_aisle and work.at_start and aisle is aisle_ahead(work)]
        aisles = ahead or self._within_reach(work, aisles)
        aisle, faces = aisles[0], _faces(aisles[0], racks)
        shelves = self._draw_shelves(work, faces)
        stand_off = self.stand_off and work.number(self.stand_off, STEP)

        def errand(aisle: RackAisle, faces: Sequence[RackFace], shelves: tuple[int, ...]) -> Errand:
            return self._errand(work, aisle, faces, shelves, bool(ahead), stand_off)

        asked = errand(aisle, faces, shelves)
        if racks != "both" and (facing := [face for face in aisle.faces if face not in faces and face.labels]):
            other = errand(aisle, facing, shelves)
        elif similar := [one for one in aisles[1:] if _has(_faces(one, racks), shelves, self.highest)]:
            other = errand(similar[0], _faces(similar[0], racks), shelves)
        elif apart := [rows for rows in self._shelf_sets(work, faces) if not set(rows) & set(shelves)]:
            # One picture may hold two shelves, so reading the others on the way is no fault.
            return ErrandPair(asked, errand(aisle, faces, work.pick(apart)))
        else:
            return ErrandPair(asked)
        return ErrandPair(_not_instead(asked, other), _not_instead(other, asked))

    def _within_reach(self, work: Workplace, aisles: list[RackAisle]) -> list[RackAisle]:
        """Up to two, in any order."""
        near, far = self.distance
        found: list[RackAisle] = []
        for index in work.rng.permutation(len(aisles)):
            aisle: RackAisle = aisles[index]
            entry = (*aisle.entry, work.cruise)
            if len(found) < 2 and near <= length_of(work.way(work.here[:3], entry)) <= far:
                found.append(aisle)
        if len(found) < (1 if work.building.site else min(2, len(aisles))):
            raise UnfitError(f"too few aisles were {near:g} to {far:g} m away")
        return found

    def _shelf_sets(self, work: Workplace, faces: Sequence[RackFace]) -> list[tuple[int, ...]]:
        """Runs of neighbouring shelves. With no count there is one, which is empty and stands for all."""
        if not self.shelves:
            return []
        count, highest = work.settle("shelves", self.shelves), min(self.highest, work.limits.ceiling - UNDER_CEILING)
        runs = [tuple(range(low, low + count)) for low in sorted({label.shelf for label in faces[0].labels})]
        return [run for run in runs if _has(faces, run, highest)]

    def _draw_shelves(self, work: Workplace, faces: Sequence[RackFace]) -> tuple[int, ...]:
        if not faces:
            raise UnfitError("that side of the aisle has no labels")
        if not self.shelves:
            if max(label.center[2] for face in faces for label in face.labels) > work.limits.ceiling:
                raise UnfitError("the top shelf was above the ceiling rule: give `shelves`")
            return ()
        if not (runs := self._shelf_sets(work, faces)):
            raise UnfitError("the racks had too few shelves")
        return work.pick(runs)

    def _errand(
        self,
        work: Workplace,
        aisle: RackAisle,
        faces: Sequence[RackFace],
        shelves: tuple[int, ...],
        ahead: bool,
        stand_off: float | None,
    ) -> Errand:
        legs: list[SweepLeg] = []
        labels: list[Label] = []
        entry, straight = (*aisle.entry, work.cruise), replace(work.airspace, heeds_obstacles=False)
        reading = min(max(READING, work.vehicle.radius + (stand_off or 0) + 0.3), aisle.width / 2)
        for face in faces:
            labels += (own := [label for label in face.labels if label.shelf in (shelves or [label.shelf])])
            codes = [label.code_center for label in own]
            legs += sweep_legs(straight, codes, face.normal, reading, legs[-1].end if legs else entry)
        work.keep_out += [Corridor([leg.start[:2], leg.end[:2]], Errand.berth) for leg in legs]
        further = None if ahead else search_distance(work)
        sides = () if len(faces) == 2 else (faces[0].side,)
        check = scan.ScanCheck(
            name=f"{f'the {sides[0]} rack of ' if sides else ''}aisle {aisle.name}",
            labels=tuple(scan.Label(text=one.text, center=one.code_center, normal=one.normal[:2]) for one in labels),
            search_distance=further,
        )
        racks = ("anything",) if work.building.site else ("racks",)
        return Errand(
            (check,),
            tuple(legs),
            _rack_words(aisle, faces, ahead) | _shelves_words(shelves),
            meaning=(Deed("scan", aisle=None if ahead else aisle.name, sides=sides, shelves=shelves),),
            begins=legs[0].start,
            ends=Pose(*legs[-1].end, legs[-1].yaw),
            seconds=sum(math.dist(leg.start, leg.end) / leg.speed + TURNING for leg in legs),
            search=further or 0.0,
            rules=(StandOffRule(objects=racks, distance=stand_off),) if stand_off else (),
            held_out=is_held_out(stand_off, STEP) if stand_off else None,
            reads=True,
        )


def _faces(aisle: RackAisle, racks: str) -> list[RackFace]:
    return [face for face in aisle.faces if racks in (face.side, "both") and face.labels]


def _has(faces: Sequence[RackFace], shelves: Sequence[int], highest: float) -> bool:
    low = [{label.shelf for label in face.labels if label.center[2] <= highest} for face in faces]
    return bool(faces) and all(set(shelves) <= each for each in low)


def _not_instead(errand: Errand, other: Errand) -> Errand:
    check = other.checks[0]
    assert isinstance(check, scan.ScanCheck)
    share = min(1.0, max(INSTEAD, (GLIMPSED + 1) / len(check.labels)))
    instead = check.model_copy(update={"share": share, "search_distance": None})
    return replace(errand, look_alikes=(instead,))


def _rack_words(aisle: RackAisle, faces: Sequence[RackFace], ahead: bool) -> dict[str, str]:
    name = "(this aisle|the aisle ahead)" if ahead else f"aisle {aisle.name}"
    short = "this aisle" if ahead else f"(aisle|asile|row) {aisle.name}"
    if len(faces) == 2:
        return {"racks": f"(both racks of|both sides of) {name}", "racks_short": f"{short} both sides"}
    side = faces[0].side
    if ahead:
        words = f"(the {side}(|-hand) rack of {name}|the rack on your {side} in {name}|the {side} side of {name})"
        return {"racks": words, "racks_short": f"({side} rack|{side[0].upper()} side) {short}"}
    # From outside an aisle it has no left or right, but its bays have numbers.
    if len(parity := {"odd" if label.bay % 2 else "even" for label in faces[0].labels}) == 1:
        bays = f"{parity.pop()}(|-numbered) bays"
        return {"racks": f"the {bays} of {name}", "racks_short": f"{short} {bays}"}
    rack = f"rack on the {side} looking towards the higher bays"
    return {"racks": f"the {rack} of {name}", "racks_short": f"{short} {rack}"}


def _shelves_words(shelves: tuple[int, ...]) -> dict[str, str]:
    if not shelves:
        return {"shelves": "(every shelf|all shelves|all levels)", "shelves_short": "all lvls"}
    low, high = shelves[0], shelves[-1]
    if low == high:
        return {"shelves": shelf_words(low)[0], "shelves_short": f"(lvl|shelf) {low}"}
    numbered = f"(shelves|levels) {low} {'and' if len(shelves) == 2 else 'to'} {high}"
    bottom = f"the (bottom|lowest) {number_word(len(shelves))} shelves"
    return {
        "shelves": f"({bottom}|{numbered})" if low == 1 else numbered,
        "shelves_short": f"(lvls|shelfs) {low}-{high}",
    }
