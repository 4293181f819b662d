"""Follow a worker through the aisles, past another who is dressed nearly the same."""

import math
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from flyproof.core.frames import Floats, Pose
from flyproof.scenarios.checks.follow import FollowCheck
from flyproof.scenarios.legs.trail import TrailLeg
from flyproof.scenarios.meaning import Deed, Description
from flyproof.scenarios.task import PositiveSpan, Share
from flyproof.scenarios.tasks.generator import TaskGenerator, about
from flyproof.scenarios.tasks.jobs.barriers import Panel, pallets
from flyproof.scenarios.tasks.jobs.building import in_aisle, on_aisle
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair, Job
from flyproof.scenarios.tasks.jobs.visits import naming
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.objects import half_view
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.wording import either
from flyproof.scenarios.world import CLOTHING, Corridor, Outfit, RackAisle, draw_outfit, walk_track
from flyproof.scenarios.world.figure import BIB_DIGITS
from flyproof.scenarios.world.props import assemble

STACK = 0.8  # m, the side of the stack at the corner of an aisle
HUG = 0.62  # m from it, at which a worker passes
INNER, OUTER = STACK + HUG, STACK + HUG + 1.0  # m out from the racks' ends: the two lanes that the workers change
RUN_UP = 8.2  # m from the start to the first corner
TRAILING, EYE_LEVEL = 2.5, 1.7  # m, of the reference
PARTED = 2.0  # m between the workers, once they have gone their own ways
TELLING = ("headwear", "lower")  # the two share `upper`, and one of these
ALIKE = ({"red", "orange"}, {"orange", "yellow"})  # too like each other, on a hat a few pixels wide
_BODY = np.array([(aside, z) for aside in (-0.3, 0.0, 0.3) for z in (0.2, 1.0, 1.85)])


class ShadowJob(Job):
    """Two workers set out ahead, cross each other's path, and each turns out of sight into an aisle of their own.

    The opposite names the other.
    """

    task: Literal["shadow"] = "shadow"
    pace: PositiveSpan = (0.75, 1.1)  # m/s
    duration: Annotated[float, Field(ge=18, le=60)] = 24.0
    tagged: Share = 0.0  # of the pairs, whose workers are dressed alike but for the numbers on their bibs

    SLOTS: ClassVar = ("target", "thing")
    ONLY_LAST: ClassVar = True
    NEEDS_AISLES: ClassVar = True

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [self.SLOTS]

    def cannot_follow(self, previous: TaskGenerator) -> str | None:
        return "its workers set out as the flight begins"

    def suggest_start(self, work: Workplace, height: float) -> Pose:
        aisle, side = work.pick(work.building.layout.aisles), work.pick((-1.0, 1.0))
        x, y = on_aisle(aisle, -(INNER + OUTER) / 2, -side * (aisle.width / 2 + RUN_UP))
        return Pose(x, y, height, aisle.yaw + side * math.pi / 2 + math.radians(work.within((-10, 10))))

    def errands(self, work: Workplace) -> ErrandPair:
        first, second, side = _aisles_ahead(work)
        corner = -first.width / 2
        later = side * complex(in_aisle(first, second.entry)).imag - second.width / 2

        def lane(*points: tuple[float, float]) -> list[tuple[float, float]]:
            return [on_aisle(first, -out, side * onward) for onward, out in points]

        leader = lane((corner - 3.7, OUTER), (corner - 3.0, OUTER), (corner - 1.2, INNER))
        other = lane((corner - 5.1, INNER), (corner - 3.0, INNER), (corner - 1.2, OUTER), (later - 2.8, OUTER))
        other += lane((later - 1.2, INNER))
        ways = [np.array([*way, *_down(work, aisle, side)]) for way, aisle in ((leader, first), (other, second))]
        for aisle in (first, second):
            stack = assemble("stack", pallets(Panel(-STACK / 2, STACK / 2, 0.0, 2.5)))
            work.put(stack, on_aisle(aisle, -STACK / 2 - 0.02, -side * (aisle.width + STACK) / 2), aisle.yaw, 0.0, 1.0)
        pace = work.within(self.pace)
        tracks = [walk_track(way, pace) for way in ways]
        for track in tracks:
            _require_fair(work, track, self.duration)
        times = np.arange((RUN_UP + INNER) / pace, self.duration, 0.5)  # both have left the lanes
        one, another = (np.interp(times, track[:, 0], track[:, 1] + 1j * track[:, 2]) for track in tracks)
        if np.abs(one - another).min(initial=np.inf) < PARTED:
            raise UnfitError("the workers met again")

        outfits, slots = _dress(work)
        tags = ["", ""]
        if work.chance("tagged", self.tagged):
            outfits, slots, tags = [outfits[0]] * 2, ["upper"], work.rng.permutation(list(BIB_DIGITS))[:2].tolist()
        order = work.rng.permutation(2)
        workers = [_hire(work, outfit, tag, tracks[at]) for outfit, tag, at in zip(outfits, tags, order, strict=True)]
        checks = [self._check(worker) for worker in workers]
        errands = [
            self._errand(work, worker, outfit, tag, slots, check, rival)
            for worker, outfit, tag, check, rival in zip(workers, outfits, tags, checks, checks[::-1], strict=True)
        ]
        return ErrandPair(*errands)

    def _check(self, worker: PlacedObject) -> FollowCheck:
        return FollowCheck(
            name=worker.name,
            track=worker.track,
            duration=self.duration,
            height=about(worker),
            distance=(0.8, 6.0),
            in_view=0,
            max_lost=6.0,
            unobstructed=True,
        )

    def _errand(
        self,
        work: Workplace,
        worker: PlacedObject,
        outfit: Outfit,
        tag: str,
        slots: list[str],
        check: FollowCheck,
        rival: FollowCheck,
    ) -> Errand:
        clothes = " and ".join(either([outfit[slot].phrases[0], *outfit[slot].phrases]) for slot in slots)
        traits = {slot: outfit[slot].phrases[0] for slot in slots}
        if tag:
            clothes, traits = f"{clothes} (marked|numbered) {tag}", {"tag": tag}
        height = min(EYE_LEVEL, work.cruise + 0.2)
        return Errand(
            (check,),
            (TrailLeg(work.airspace, worker.track, self.duration + 0.2, worker.name, TRAILING, height),),
            naming(f"(worker|worker|person) (in|with|wearing) the {clothes}"),
            worker,
            (rival.model_copy(update={"switch": 3.0}),),
            duration=self.duration,
            meaning=(Deed("follow", Description("worker", traits)),),
            seconds=self.duration,
            tags=("tagged",) * bool(tag),
        )


def _aisles_ahead(work: Workplace) -> tuple[RackAisle, RackAisle, float]:
    """Two neighbours whose mouths the start looks along, and 1 if it heads to their left or else -1."""
    aisles = work.building.layout.aisles
    for first in aisles:
        start, side = complex(in_aisle(first, work.here[:2])), math.sin(work.here.yaw - first.yaw)
        wanted = complex(-(INNER + OUTER) / 2, -math.copysign(first.width / 2 + RUN_UP, side))
        if abs(side) > 0.9 and abs(start - wanted) < 0.8:
            side, mouths = math.copysign(1.0, side), in_aisle(first, [aisle.entry for aisle in aisles])
            for second, mouth in zip(aisles, mouths.tolist(), strict=True):
                if abs(mouth.real) < 0.1 and 3.3 < side * mouth.imag < 7 and math.cos(second.yaw - first.yaw) > 0.99:
                    return first, second, side
    raise UnfitError("the start did not look along the mouths of two aisles")


def _down(work: Workplace, aisle: RackAisle, side: float) -> list[tuple[float, float]]:
    """Close round the stack, along the aisle, and if it is open at its end, round that corner too."""
    left = side * (HUG - aisle.width / 2)
    way = [on_aisle(aisle, -INNER, left), on_aisle(aisle, 0.0, left), on_aisle(aisle, 1.5)]
    if not aisle.dead_end:
        out = complex(in_aisle(aisle, aisle.junctions[1])).real
        for turn in work.rng.permutation([-1.0, 1.0]):
            onward = np.linspace(aisle.junctions[1], on_aisle(aisle, out, turn * 3.0), 6)
            if work.on_floor(onward, 0.6).all() and work.column(onward).min() >= 0.8:
                return [*way, *map(tuple, onward[[0, -1]].tolist())]
    return [*way, on_aisle(aisle, aisle.length - 1.0)]


def _require_fair(work: Workplace, track: Floats, duration: float) -> None:
    """The worker is in the start view, has room to walk, and is at some time wholly hidden from the reference."""
    times = np.arange(0.0, min(duration, track[-1, 0]), 0.25)
    trail = np.interp(times, track[:, 0], track[:, 1] + 1j * track[:, 2])
    way = np.column_stack([trail.real, trail.imag])
    way = np.vstack([np.linspace(work.here[:2], way[0], 6), way[::2]])
    if not work.on_floor(way, 0.4).all() or work.column(way, (0.5, 1.6)).min() < 0.5:
        raise UnfitError("a worker had no room to walk")
    eye = complex(*work.here[:2])
    in_field = abs(np.angle((trail[0] - eye) * np.exp(-1j * work.here.yaw))) < half_view(work) - 0.1
    if not in_field or not work.sees(work.here[:3], _outline(eye, trail[0])).all():
        raise UnfitError("a worker was not in the start view")
    hidden = 0
    for now, place in enumerate(trail.tolist()):
        behind = np.flatnonzero(np.abs(trail[:now] - place) >= TRAILING)
        # Only round a corner is the way walked much longer than the line of sight.
        if len(behind) and np.abs(np.diff(trail[behind[-1] : now + 1])).sum() > 1.25 * TRAILING:
            eye = trail[behind[-1]]
            if (hidden := hidden + (not work.sees((eye.real, eye.imag, EYE_LEVEL), _outline(eye, place)).any())) >= 2:
                return
    raise UnfitError("a worker was never wholly hidden")


def _outline(eye: complex, place: complex) -> Floats:
    across = place + 1j * _BODY[:, 0] * (place - eye) / abs(place - eye)
    return np.column_stack([across.real, across.imag, _BODY[:, 1]])


def _dress(work: Workplace) -> tuple[list[Outfit], list[str]]:
    """Two outfits that differ in the colour of one large garment alone, and the slots that the words name."""
    first, telling = draw_outfit(work.rng), work.pick(TELLING)
    worn = first[telling]
    colors = [color for color in CLOTHING[telling][worn.style].colors if {color, worn.color} not in ALIKE]
    garment = replace(worn, color=work.pick([color for color in colors if color != worn.color]))
    outfits = [first, {**first, telling: garment}]
    return [outfits[at] for at in work.rng.permutation(2)], work.rng.permutation(["upper", telling]).tolist()


def _hire(work: Workplace, outfit: Outfit, tag: str, track: Floats) -> PlacedObject:
    work.keep_out += [Corridor(track[:, 1:3], 1.5), Corridor([work.here[:2], tuple(track[0, 1:3])], 1.2)]
    return work.enlist(lambda builder: builder.add_worker(outfit, track, tag), 0.0, track=track)
