"""Episodes in a fixed site. Nothing can be moved, so the search is over targets and starts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.episode import Split
from flyproof.scenarios.sites.description import StartRegion
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.roving import Roving
from flyproof.scenarios.sites.staging import Staging
from flyproof.scenarios.sites.targets import PLANNED_TASKS
from flyproof.scenarios.tasks.generator import StagePair, TaskGenerator
from flyproof.scenarios.tasks.layout import Layout, join_plans
from flyproof.scenarios.tasks.objects import ObjectTask
from flyproof.scenarios.tasks.orbit import OrbitTask
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.tasks.traverse import TraverseTask
from flyproof.scenarios.tasks.validity import require_decisive
from flyproof.scenarios.vehicle import Vehicle

ATTEMPTS = 600  # starts tried for one episode, shared among the targets
PLANNED_ATTEMPTS = 60  # likewise where the reference plans its way, which few starts prevent
TARGETS = 10  # that share them, each having its turn
PAIRED = 2 / 3  # of a target's first turn, the share that insists on a second target for the opposite
SQUARE = 0.5  # m
DRAWS = 2000

Reasons = defaultdict[str, Counter[str]]
"""By target, why attempts failed."""


def lay_out_in(
    fixed: FixedSite,
    stages: Sequence[TaskGenerator],
    rng: np.random.Generator,
    split: Split,
    vehicle: Vehicle,
    heights: tuple[float, float],
    tilt: float,
    time_limit: float | None,
) -> Layout:
    """A fair pair of tasks from one start. Raises `UnfitError`, with the reasons for each target, if none is found.

    A target that the stage lists must work once it is drawn. Where it lists none, those that do not are passed over.
    Unless a stage says `in_view`, a start with a straight line to a target in view is looked for first.
    """
    # A site has no hall: the methods that would read it are replaced, or belong to stages that are refused.
    given: tuple[Any, ...] = (rng, None, vehicle, {}, 0)
    plain = Staging(*given, fixed=fixed, stages=stages)
    places = draw_places(rng, fixed.starts, split)
    places = places[plain.on_floor(places, plain.hull)]
    if not len(places):
        raise UnfitError(
            f"the site has no start for split {split}; a region's splits take {SQUARE:g} m squares in turn"
        )
    naming = [stage for stage in stages if isinstance(stage, ObjectTask)]
    reasons: Reasons = defaultdict(Counter)
    if all(stage.in_view is not False for stage in naming):
        if layout := _search(plain, places, heights, tilt, time_limit, reasons, ATTEMPTS):
            return layout
        # The other side of a target may be blocked, and a user's check needs no second target.
        plain.alone = any(stage.task not in PLANNED_TASKS or stage.check for stage in naming)
        if plain.alone and (
            layout := _search(plain, places, heights, tilt, time_limit, defaultdict(Counter), ATTEMPTS)
        ):
            return layout
    if any(stage.task in PLANNED_TASKS and stage.in_view is not True for stage in naming):
        roving, reasons = Roving(*given, fixed=fixed, stages=stages, tilt=tilt), defaultdict(Counter)
        if layout := _search(roving, places, heights, tilt, time_limit, reasons, PLANNED_ATTEMPTS):
            return layout
    raise UnfitError(". ".join(f"{name}: {_commonest(counts)}" for name, counts in reasons.items()))


def _search(
    site: Staging,
    places: Floats,
    heights: tuple[float, float],
    tilt: float,
    time_limit: float | None,
    reasons: Reasons,
    attempts: int,
) -> Layout | None:
    stage, queue = _first_targets(site, places, reasons)
    turn = max(attempts // TARGETS, 1)
    for attempt in range(attempts if queue else 0):
        target, near = queue[attempt // turn % len(queue)]
        try:
            site.begin(near, site.within(heights), stage, target)
            paired = attempt < turn * len(queue) and attempt % turn < PAIRED * turn and not site.alone
            return _lay_out(site, site.plans(target, paired), tilt, time_limit)
        except UnfitError as reason:
            reasons[target.name if target else "anywhere"][str(reason)] += 1
    return None


def _first_targets(
    site: Staging, places: Floats, reasons: Reasons
) -> tuple[ObjectTask | None, list[tuple[PlacedObject | None, Floats]]]:
    """The first stage that names something, and the targets to try for it in turn, each with its starts."""
    naming = [(number, stage) for number, stage in enumerate(site.stages) if isinstance(stage, ObjectTask)]
    for number, stage in naming:
        unfit = site.unsuited[number]
        if ruled_out := [name for name in stage.targets or (() if site.suited[number] else unfit) if name in unfit]:
            raise UnfitError(". ".join(f"{name}: {unfit[name]}" for name in ruled_out))
    if not naming:
        return None, [(None, places)]
    number, stage = naming[0]
    things = site.suited[number]
    if stage.targets:
        name = site.pick(stage.targets)
        things = [thing for thing in things if thing.name == name]
    queue: list[tuple[PlacedObject | None, Floats]] = []
    for index in site.rng.permutation(len(things)):
        thing = things[index]
        try:
            if not len(near := places[site.in_range(stage, thing, places)]):
                square = f" and within {stage.skew_deg:g} degrees of square" if isinstance(stage, TraverseTask) else ""
                raise UnfitError("no start is {:g} to {:g} m from it".format(*stage.distance) + square)
            if isinstance(stage, OrbitTask):
                site.require_circle(stage, thing)
            queue.append((thing, near))
        except UnfitError as reason:
            reasons[thing.name][str(reason)] += 1
        if len(queue) >= TARGETS:
            break
    return stage, queue


def _lay_out(site: Staging, plans: list[StagePair], tilt: float, time_limit: float | None) -> Layout:
    layout = join_plans(site, site.stages, plans, tilt, time_limit)
    asked, opposite = layout.variants
    if not all(site.on_floor(each.flight.position, site.hull).all() for each in layout.variants):
        raise UnfitError("the reference flight left the site's floor")
    if len(plans) == 1 and site.stages[0].SURE and not site.stages[0].check:
        # It is sure only of the layouts that it makes itself. Here two targets may stand side by side.
        require_decisive(asked.task(), asked.flight, opposite.flight)
        require_decisive(opposite.task(), opposite.flight, asked.flight)
    for variant in layout.variants:
        site.require_distinct(variant)
    return replace(layout, variants=(site.finished(asked, time_limit), site.finished(opposite, time_limit)))


def _commonest(counts: Counter[str]) -> str:
    return "; ".join(reason + (f" ({count} starts)" if count > 1 else "") for reason, count in counts.most_common(3))


def draw_places(rng: np.random.Generator, regions: Sequence[StartRegion], split: Split) -> Floats:
    """Many places (N, 2), spread evenly over the ground that belongs to this split and to no other.

    A region's splits take its squares in turn. Where regions overlap, the first listed decides.
    """
    own = [region for region in regions if split in region.splits]
    if not own:
        return np.empty((0, 2))
    spans = np.array([(region.x, region.y) for region in own])
    areas = np.diff(spans).prod(axis=(1, 2))
    drawn = spans[rng.choice(len(own), DRAWS, p=areas / areas.sum())]
    places = rng.uniform(drawn[..., 0], drawn[..., 1])
    squares = np.floor(places / SQUARE).astype(int).sum(axis=1)
    allowed = np.zeros(DRAWS, dtype=bool)
    for region in reversed(regions):
        low, high = np.transpose([region.x, region.y])
        inside = ((places >= low) & (places <= high)).all(axis=1)
        allowed[inside] = (np.array(region.splits)[squares[inside] % len(region.splits)]) == split
    return places[allowed]
