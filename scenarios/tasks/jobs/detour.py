"""Go to an object with something in the way."""

import math
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from pydantic import Field

from flyproof.core.frames import Pose
from flyproof.scenarios.legs.steering import Point
from flyproof.scenarios.tasks.jobs.barriers import BARRIERS, Panel, Style, make_barrier
from flyproof.scenarios.tasks.jobs.building import in_aisle, on_aisle
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair, anywhere_along
from flyproof.scenarios.tasks.jobs.visits import TaggedJob, stand_in_view, visit
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.world import RackAisle

AHEAD = (2.2, 3.2)  # m from the start to the barrier
BEYOND = 2.8  # m from it to the nearest object
ROOM = 0.4  # m on each side of the hull, in the gap
TOP, NET_TOP = 2.7, 2.1  # m
ROUND_IT = 5.0  # s that the gap adds
PAIRS = ((0, 1), (0, 2), (1, 3), (2, 3))  # of a quartet, those that share one word


class DetourJob(TaggedJob):
    """A barrier crosses the aisle, and every straight line to the target meets it. The opposite names a look-alike."""

    task: Literal["detour"] = "detour"
    barriers: tuple[Style, ...] = Field(get_args(Style), min_length=1)

    def suggest_start(self, work: Workplace, height: float) -> Pose:
        beside = BARRIERS[work.settle("barrier", self.barriers)].passed == "beside"
        return anywhere_along(work, height, work.pick((-1.0, 1.0)) * (1.0 if beside else work.within((0, 0.6))))

    def errands(self, work: Workplace) -> ErrandPair:
        style, (aisle, along) = work.settle("barrier", self.barriers), _place_of_barrier(work)
        start, props = complex(in_aisle(aisle, work.here[:2])), self.candidates(work)
        panel, gap = _panel(work, BARRIERS[style].passed, aisle, start.imag)
        through = [(*on_aisle(aisle, along + step, gap[0]), gap[1]) for step in (-0.6, 0.0, 0.6)]
        if work.clearance(through).min() < work.hull + ROOM - 0.05:
            raise UnfitError("the gap by the barrier was blocked")

        nearest = max(self.distance[0], abs(along - start.real) + BEYOND)
        places = work.places_ahead(props, (nearest, self.distance[1]))
        onward = math.copysign(1.0, along - start.real)
        things = stand_in_view(work, props, places[onward * (in_aisle(aisle, places).real - along) >= BEYOND])
        work.put(make_barrier(style, panel), on_aisle(aisle, along), aisle.yaw, 0.0, 2.0)

        where = f"(behind|beyond) the {BARRIERS[style].words}"
        where = f"(||{where})" if all(map(work.shows, things)) else where  # nothing else says where a hidden one is

        def errand(thing: PlacedObject) -> Errand | None:
            step = visit(work, thing, things, f"{work.words(thing)} {where}")
            assert step.begins is not None
            aims = step.begins, thing.focus, (*thing.xy, work.here.z)
            if not all(_meets(work.here[:3], aim, aisle, along, panel) for aim in aims):
                return None
            return replace(step, seconds=step.seconds + ROUND_IT, tags=(style, *step.tags))

        errands = [errand(thing) for thing in things]
        for index in work.rng.permutation(len(PAIRS)):
            asked, opposite = (errands[at] for at in work.rng.permutation(PAIRS[index]))
            if asked and opposite:
                return ErrandPair(asked, opposite)
        raise UnfitError("a straight line missed the barrier")


def _place_of_barrier(work: Workplace) -> tuple[RackAisle, float]:
    """The aisle that the vehicle looks along, and how far from its entry the barrier stands."""
    for aisle in work.building.layout.aisles:
        start, onward = complex(in_aisle(aisle, work.here[:2])), math.cos(work.here.yaw - aisle.yaw)
        if abs(start.imag) < aisle.width / 2 and abs(onward) > 0.9:
            along = float(np.clip(start.real + math.copysign(work.within(AHEAD), onward), 0.4, aisle.length - 0.4))
            if AHEAD[0] <= (along - start.real) * math.copysign(1.0, onward) <= AHEAD[1]:
                return aisle, along
    raise UnfitError("the start did not look along an aisle")


def _panel(work: Workplace, passed: str, aisle: RackAisle, start_left: float) -> tuple[Panel, tuple[float, float]]:
    """The barrier's, and the middle of the gap that it leaves: to the left of the centre line, and up."""
    half, gap = aisle.width / 2, 2 * (work.hull + ROOM)
    if passed == "under":
        bottom = gap + work.within((0.05, 0.15))
        return Panel(-half, half, bottom, TOP), (0.0, bottom / 2)
    if passed == "over":
        if NET_TOP + gap > work.limits.ceiling + work.hull:
            raise UnfitError("the way over the net was above the ceiling rule")
        return Panel(-half, half, 0.0, NET_TOP), (0.0, NET_TOP + gap / 2)
    gap += aisle.overhang
    if gap > aisle.width - 0.4:
        raise UnfitError("the aisle was too narrow for a barrier and this vehicle")
    edge, middle = half - gap, gap - half - work.hull - ROOM
    if start_left > 0:
        return Panel(-edge, half, 0.0, TOP), (middle, work.cruise)
    return Panel(-half, edge, 0.0, TOP), (-middle, work.cruise)


def _meets(start: Point, goal: Point, aisle: RackAisle, along: float, panel: Panel) -> bool:
    """Whether the straight line goes through the panel."""
    first, last = in_aisle(aisle, [start, goal]).tolist()
    share = (along - first.real) / (last.real - first.real)
    left, z = (first + share * (last - first)).imag, start[2] + share * (goal[2] - start[2])
    return 0 < share < 1 and panel.right <= left <= panel.left and panel.bottom <= z <= panel.top
