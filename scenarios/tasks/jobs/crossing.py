"""Fly into an aisle while a worker or a forklift crosses its mouth."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.checks.added.stand_off import StandOffRule
from flyproof.scenarios.checks.added.zones import CeilingRule
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.legs.planned import FlyToLeg
from flyproof.scenarios.meaning import Deed
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.jobs.building import in_aisle, on_aisle
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair, facing_down
from flyproof.scenarios.tasks.jobs.visits import (
    APART,
    ARRIVAL,
    TaggedJob,
    naming,
    reach_check,
    stand_in_view,
    visit,
    widest,
)
from flyproof.scenarios.tasks.jobs.workplace import AMPLE, Workplace
from flyproof.scenarios.tasks.objects import half_view
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.tasks.quantities import is_held_out
from flyproof.scenarios.world import Corridor, Prop, RackAisle, draw_outfit

Crosser = Literal["worker", "forklift"]
RUN_UP = (4.5, 5.5)  # m from the start to the crosser's way
SLOWEST, FASTEST = 0.5, 2.0  # m/s; a vehicle that flies on at any speed between them meets the crosser
INSIDE = 3.0  # m from the aisle's entry to the nearest object
FURTHEST = 12.0  # m from it to the furthest one with a number
AT_END = 1.8  # m from the end of the aisle's centre line
STEP = 0.05  # m, of the stated ceiling and stand-off
WAITING = 12.0  # s that giving way may take
LASTS = 150.0  # s for which the crosser goes to and fro
# The room that each needs beside its way, and how far from the aisle's centre line it must go to be out of the way.
_NEEDS: dict[Crosser, tuple[float, float]] = {"worker": (0.5, 3.2), "forklift": (0.8, 4.6)}


class CrossingJob(TaggedJob):
    """The crosser is in the start view. It stops before the mouth for a while, goes on, and keeps coming back.

    The words state a ceiling that is too low to fly over it. The opposite names another place in the same aisle.
    """

    task: Literal["crossing"] = "crossing"
    distance: PlacingSpan = (7.0, 16.0)
    crossers: tuple[Crosser, ...] = Field(("worker", "worker", "forklift"), min_length=1)
    pace: PositiveSpan = (0.9, 1.3)  # m/s
    ceiling: PositiveSpan = (2.0, 2.4)
    stand_off: PositiveSpan = (0.7, 1.0)

    def suggest_start(self, work: Workplace, height: float) -> Pose:
        aisle = work.pick(work.building.layout.aisles)
        return facing_down(work, aisle, _lane(aisle) - work.within(RUN_UP), height, work.within((-0.2, 0.2)))

    def errands(self, work: Workplace) -> ErrandPair:
        aisle, crosser = _aisle_ahead(work), work.settle("crosser", self.crossers)
        ceiling, stand_off = work.number(self.ceiling, STEP), work.number(self.stand_off, STEP)
        if work.here.z > ceiling - 0.25:
            raise UnfitError("the start was too near the ceiling rule")
        lane = np.array([on_aisle(aisle, _lane(aisle), left) for left in _extent(work, aisle, crosser)])
        places = self._places(work, aisle)
        track = self._timetable(work, aisle, crosser, lane)
        if crosser == "worker":
            outfit = draw_outfit(work.rng)
            work.enlist(lambda builder: builder.add_worker(outfit, track), 0.0, track=track)
        else:
            forklift = work.prop("forklift", work.pick(work.colors_of("forklift")))
            work.enlist(lambda builder: builder.add_moving(forklift, track), 0.0, track=track)
        work.keep_out += [Corridor(lane, 2.0), Corridor([work.here[:2], tuple(track[0, 1:3])], 1.0)]

        moving = ("people",) if work.building.site and crosser == "worker" else ("people", "forklifts")
        rules = CeilingRule(height=ceiling), StandOffRule(objects=moving, distance=stand_off)
        held_out = is_held_out(ceiling, STEP) or is_held_out(stand_off, STEP)
        asked, opposite = (
            replace(
                place,
                rules=rules,
                held_out=held_out,
                seconds=place.seconds + WAITING,
                tags=(crosser, *place.tags),
                waits=True,
            )
            for place in (places[index] for index in work.rng.permutation(2))
        )
        return ErrandPair(asked, opposite)

    def _places(self, work: Workplace, aisle: RackAisle) -> list[Errand]:
        """The aisle's end and an object on the way; two objects of one colour; or three with numbers."""
        props = self.candidates(work)
        if "tag" in props[0].traits:
            return _down_the_aisle(work, aisle, props[:3])
        to_end = work.settle("to the end", (True, True, False))
        props = props[: 1 if to_end else 3 : 2]
        spots = work.places_ahead(props, self.distance)
        local, last = in_aisle(aisle, spots), aisle.length - (2 * AT_END + 0.4 if to_end else 0.0)
        inside = (local.real >= INSIDE) & (local.real <= last) & (np.abs(local.imag) < aisle.width / 2)
        things = stand_in_view(work, props, spots[inside])
        errands = [visit(work, thing, things) for thing in things]
        if not to_end:
            return errands
        goal = (*on_aisle(aisle, aisle.length - 1.0), work.cruise)
        if work.clearance(goal) < work.hull + 0.35:
            raise UnfitError("the end of the aisle was blocked")
        end = Errand(
            (ReachCheck(name=f"the end of aisle {aisle.name}", center=aisle.end, radius=AT_END + 0.4),),
            (FlyToLeg(work.airspace, goal, aisle.yaw),),
            naming("(|far) end of the aisle (ahead|in front of you)"),
            look_alikes=(reach_check(things[0]),),
            meaning=(Deed("aisle_end"),),
            begins=goal,
            ends=Pose(*goal, aisle.yaw),
            seconds=ARRIVAL,
        )
        return [end, *errands]

    def _timetable(self, work: Workplace, aisle: RackAisle, crosser: Crosser, lane: Floats) -> Floats:
        pace, run_up = work.within(self.pace), _lane(aisle) - complex(in_aisle(aisle, work.here[:2])).real
        ends = work.rng.permutation(in_aisle(aisle, lane).imag)
        begins = self._seen_from(work, aisle, ends[0], pace * run_up / FASTEST)
        left, time = begins, work.clock
        rows = [(0.0, left), (time + 0.01, left)]
        leaves = work.clock + run_up / SLOWEST - 1.0  # it is in the way for a second or so after that
        while time < LASTS:
            ends = ends[::-1]
            time += abs(left) / pace
            rows += [(time, 0.0), (time := max(time + work.within((1.0, 5.0)), leaves), 0.0)]
            left, time = ends[0], time + abs(ends[0]) / pace
            rows += [(time, left), (time := time + work.within((5.0, 8.0)), left)]
        times, lefts = np.array(rows).T
        yaws = np.full(len(times), aisle.yaw - math.copysign(math.pi / 2, begins))
        if crosser == "worker":  # turns about at each end, where a forklift reverses
            yaws += math.pi * ((np.arange(len(times)) - 1) // 4).clip(min=0)
        return np.column_stack([times, [on_aisle(aisle, _lane(aisle), each) for each in lefts], yaws])

    def _seen_from(self, work: Workplace, aisle: RackAisle, end: float, furthest: float) -> float:
        """Where it sets out: as far towards that end as the start view shows it, and it is still in time."""
        for left in np.linspace(math.copysign(min(abs(end), furthest), end), math.copysign(0.8, end), 4).tolist():
            x, y = on_aisle(aisle, _lane(aisle), left)
            askew = abs(np.angle(complex(x - work.here.x, y - work.here.y) * np.exp(-1j * work.here.yaw)))
            if askew < half_view(work) - 0.1 and work.sees(work.here[:3], [(x, y, z) for z in (0.5, 1.0, 1.5)]).all():
                return left
        raise UnfitError("the crosser was not in the start view")


def _down_the_aisle(work: Workplace, aisle: RackAisle, props: Sequence[Prop]) -> list[Errand]:
    """Stand them on alternate sides. One may hide another from the start, so the words say where they are."""
    radius, side = widest(props), work.pick((-1.0, 1.0))
    aside, step = max(aisle.width / 2 - aisle.overhang - radius - 0.05, 0.0), 2 * radius + APART
    if (spare := min(aisle.length - radius, FURTHEST) - INSIDE - step * (len(props) - 1)) < 0:
        raise UnfitError(f"the aisle was too short for {len(props)} things")
    along = INSIDE + step * np.arange(len(props)) + np.sort(work.rng.uniform(0, spare, len(props)))
    places = np.array([on_aisle(aisle, metres, side * aside * (-1) ** at) for at, metres in enumerate(along.tolist())])
    if work.column(places, (0.4, 1.0)).min() < min(radius, AMPLE):
        raise UnfitError("the aisle had no room for a thing")
    things = [
        work.put(prop, place, aisle.yaw + work.within((-0.5, 0.5)), radius, radius + 2.0, work.here)
        for prop, place in zip(props, work.rng.permutation(places), strict=True)
    ]
    errands = [visit(work, thing, things, f"{work.words(thing)} in the aisle ahead") for thing in things]
    return [replace(one, meaning=(replace(one.meaning[0], here=True),)) for one in errands]


def _lane(aisle: RackAisle) -> float:
    """How far along the aisle the crosser passes: before its entry, so negative."""
    return complex(in_aisle(aisle, aisle.junctions[0])).real


def _aisle_ahead(work: Workplace) -> RackAisle:
    for aisle in work.building.layout.aisles:
        start = complex(in_aisle(aisle, work.here[:2]))
        lined_up = abs(start.imag) < 0.5 and math.cos(work.here.yaw - aisle.yaw) > 0.9
        if lined_up and RUN_UP[0] - 0.5 <= _lane(aisle) - start.real <= RUN_UP[1] + 0.5:
            way = np.linspace(work.here[:2], aisle.entry, 12)
            if work.column(way, (1.0, 1.6)).min() >= work.hull + 0.4:
                return aisle
    raise UnfitError("the start had no clear run of {:g} to {:g} m to an aisle's mouth".format(*RUN_UP))


def _extent(work: Workplace, aisle: RackAisle, crosser: Crosser) -> tuple[float, float]:
    """The ends of the crosser's way, to the right and to the left of the centre line."""
    (room, away), overhang = _NEEDS[crosser], 1.0 * (crosser == "forklift")
    way = np.array([on_aisle(aisle, _lane(aisle), left) for left in np.linspace(-1, 1, 21) * (away + overhang)])
    if not work.on_floor(way, room).all() or work.column(way, (0.4, 1.2, 2.0)).min() < room:
        raise UnfitError(f"a {crosser} had no room to cross")
    return -away, away
