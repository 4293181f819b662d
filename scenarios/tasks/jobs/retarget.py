"""Set out for an object, and be told something else on the way."""

import math
from dataclasses import replace
from itertools import permutations
from typing import ClassVar, Literal, get_args

from pydantic import Field

from flyproof.core.frames import Pose
from flyproof.scenarios.meaning import Deed
from flyproof.scenarios.task import PlacingSpan, PositiveSpan
from flyproof.scenarios.tasks.jobs.ground import hover, land_here
from flyproof.scenarios.tasks.jobs.job import Change, Errand, ErrandPair, anywhere_along
from flyproof.scenarios.tasks.jobs.visits import WITHIN, TaggedJob, naming, stand_in_view, told_later, visit
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.tasks.quantities import is_held_out, time_slots
from flyproof.scenarios.wording import stock_wording

Kind = Literal["divert", "abort", "pause", "carry-on"]
SLOW = 0.6  # m/s at which the time that the words allow is enough, with
SPARE = 6.0  # these seconds more
STARTING = 1.0  # s that speeding up and slowing down add to the fastest flight
PAUSE, REACTION, LANDING = (3.0, 7.0), (2.0, 3.0), (13.0, 18.0)  # s


class RetargetJob(TaggedJob):
    """The pair have the same first instruction, and differ in the change."""

    task: Literal["retarget"] = "retarget"
    distance: PlacingSpan = (6.0, 13.0)
    changes: tuple[Kind, ...] = Field(get_args(Kind), min_length=1)
    after: PositiveSpan = (2.0, 3.5)  # s in the air

    ONLY_LAST: ClassVar = True

    def suggest_start(self, work: Workplace, height: float) -> Pose:
        return anywhere_along(work, height, work.within((-0.5, 0.5)))

    def errands(self, work: Workplace) -> ErrandPair:
        props = self.candidates(work)
        things = stand_in_view(work, props, work.places_ahead(props, self.distance))
        after = round(work.clock + work.within(self.after), 1)
        if not (distant := [at for at, thing in enumerate(things) if _soonest(work, thing) > after + STARTING]):
            raise UnfitError("a fast vehicle could have finished before the change")
        at = work.pick(distant)
        first, others = things[at], [things[at ^ bit] for bit in work.rng.permutation((1, 2))]  # each shares one word
        setting_out = visit(work, first, things)
        # Pausing is also a way to carry on, so those two are no opposites. Two diversions go to different things.
        pairs = [
            pair
            for pair in permutations(self.changes, 2)
            if len({*pair, "pause", "carry-on"}) > 2 and (pair[0] != pair[1] or pair[0] == "divert")
        ]
        errands = []
        for kind, other in zip(work.settle("changes", pairs or [self.changes[:1]]), others, strict=False):
            errand = _changed(work, kind, after, setting_out, other, things)
            errands.append(
                replace(
                    setting_out,
                    change=Change(after, stock_wording(f"changes/{kind}"), errand),
                    tags=(kind, *setting_out.tags),
                )
            )
        return ErrandPair(*errands)


def _soonest(work: Workplace, thing: PlacedObject) -> float:
    """The time by which the fastest flight could be at rest at it."""
    return (
        work.clock
        + STARTING
        + (math.dist(work.here[:2], thing.xy) - thing.prop.radius - WITHIN) / work.vehicle.max_speed
    )


def _changed(
    work: Workplace, kind: Kind, after: float, first: Errand, other: PlacedObject, things: list[PlacedObject]
) -> Errand:
    assert first.target is not None
    if kind == "pause":
        react = work.number(REACTION, 0.5)
        if _soonest(work, first.target) <= after + react:
            raise UnfitError("a vehicle that was deaf to the change could be at rest at its target in time")
        hold = told_later(hover(work, work.number(PAUSE, 0.5), react), after)
        return replace(
            told_later(first, after),
            checks=hold.checks + first.checks,
            legs=hold.legs + first.legs,
            slots={**hold.slots, **time_slots("reaction", react)},
            meaning=(*hold.meaning, Deed("carry_on")),
            seconds=hold.seconds + first.seconds,
            held_out=hold.held_out or is_held_out(react, 0.5),
        )
    if kind == "abort":
        errand, within = land_here(work), work.number(LANDING, 1.0)
    else:
        errand = visit(work, other, things) if kind == "divert" else replace(first, meaning=(Deed("carry_on"),))
        assert errand.target is not None
        # The vehicle may still be at the start, or at the first target already.
        least = max(math.dist(place, errand.target.xy) for place in (work.here[:2], first.target.xy)) / SLOW + SPARE
        least += errand.search
        within = work.number((least, least + 4.0), 1.0)
    slots = naming(work.words(other)) | time_slots("seconds", within)
    return replace(told_later(errand, after, within), slots=slots, held_out=is_held_out(within, 1.0))
