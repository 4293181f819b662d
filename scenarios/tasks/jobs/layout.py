"""The search for a building, a start and errands that make a fair episode."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from flyproof.core.frames import Floats, Pose, wrap
from flyproof.scenarios.checks.added.zones import NoFlyRule
from flyproof.scenarios.episode import Split
from flyproof.scenarios.planning.limits import Limits
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.racking import SiteBuilder
from flyproof.scenarios.sites.search import draw_places
from flyproof.scenarios.tasks.generator import OneOf, TaskGenerator
from flyproof.scenarios.tasks.jobs.borrowed import borrowed_errands
from flyproof.scenarios.tasks.jobs.building import Building
from flyproof.scenarios.tasks.jobs.ground import lay_pad
from flyproof.scenarios.tasks.jobs.job import ErrandPair, Job, on_open_floor
from flyproof.scenarios.tasks.jobs.orders import Duty, Order, surveyed
from flyproof.scenarios.tasks.jobs.workplace import UNDER_CEILING, Workplace
from flyproof.scenarios.tasks.marks import DOCK_TOP, mark_zone
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import Circle, build_warehouse

if TYPE_CHECKING:
    from flyproof.scenarios.scenario import Scenario

BUILDINGS = 20  # tried for one episode
ATTEMPTS = 60  # in each
SITE_ATTEMPTS = 120
PATIENCE = 120  # attempts for which what a job has settled on stays, in generated warehouses; a quarter of it in a site
START_ROOM = 0.4  # m between the hull and anything, at the start
NEAR_ENOUGH = 0.5  # m from where a job would like to start, within which a site's start stands in for it


@dataclass(frozen=True)
class Layout:
    """A valid attempt."""

    work: Workplace
    variants: tuple[tuple[Order, ...], ...]  # asked, and the opposite if there is one


def find_layout(
    scenario: "Scenario", buildings: np.random.Generator, rng: np.random.Generator, split: Split, vehicle: Vehicle
) -> Layout:
    """Raises `UnfitError`, with the commonest reasons, if no attempt is valid."""

    def drawn(stages: Sequence[TaskGenerator | OneOf]) -> list[TaskGenerator]:
        return [one.stages[int(rng.integers(len(one.stages)))] if isinstance(one, OneOf) else one for one in stages]

    # Drawn once, or the stages that are easiest to lay out would crowd out the rest.
    orders: list[tuple[list[TaskGenerator], float, float | None]] = [(drawn(scenario.stages), 0.0, None)]
    orders += [(drawn(one.stages), round(rng.uniform(*one.after), 1), one.within) for one in scenario.changes]
    for stage in (stage for stages, _, _ in orders for stage in stages):
        stage.check_fit(vehicle)
    reasons: Counter[str] = Counter()
    for work, start in workplaces(scenario, buildings, rng, split, vehicle):
        try:
            start([stage for stages, _, _ in orders for stage in stages])
            return _lay_out(work, orders)
        except UnfitError as reason:
            reasons[str(reason)] += 1
    common = "; ".join(f"{reason} ({count} times)" for reason, count in reasons.most_common(3))
    raise UnfitError(f"none of {reasons.total()} layouts was valid: {common}")


def workplaces(
    scenario: "Scenario", buildings: np.random.Generator, rng: np.random.Generator, split: Split, vehicle: Vehicle
) -> Iterator[tuple[Workplace, Callable[[Sequence[TaskGenerator]], None]]]:
    """A fresh one for each attempt, with the function that gives it a start for some stages."""
    site, limits = scenario.site, Limits.of(scenario.rules)
    places = draw_places(rng, site.starts, split) if site and not scenario.start.at else np.empty((0, 2))
    if site and not scenario.start.at and not len(places):
        raise UnfitError(f"the site has no start for split {split}")
    tilt = math.radians(np.clip(scenario.start.tilt_deg, *vehicle.camera.tilt_range_deg))
    choices: dict[str, Any] = {}
    for attempt in range(SITE_ATTEMPTS if site else BUILDINGS * ATTEMPTS):
        if site:
            building = _site_building(site)
        elif attempt % ATTEMPTS == 0:
            wanted = scenario.warehouse
            plans, looks = (wanted.plans, wanted.looks) if wanted else ((), ())
            building = Building(build_warehouse(buildings, plans or "any", split, looks or "any"))
        if attempt % (PATIENCE // 4 if site else PATIENCE) == 0:
            choices.clear()
        work = Workplace(
            rng, building.builder, vehicle, scenario.objects, 0,  # type: ignore[arg-type]
            building=building, split=split, limits=limits, tilt=tilt, choices=choices,
        )  # fmt: skip
        yield work, lambda stages, work=work: _start(work, scenario, stages, places)  # type: ignore[misc]


@lru_cache(4)
def _site_building(site: FixedSite) -> Building:
    return Building(SiteBuilder.of(site), site)


def _start(work: Workplace, scenario: "Scenario", stages: Sequence[TaskGenerator], places: Floats) -> None:
    given, top = scenario.start, work.limits.ceiling - UNDER_CEILING
    work.grounded = given.grounded or stages[0].task == "takeoff"
    height = work.within((min(given.height[0], top), min(given.height[1], top)))
    if given.at and len(given.at) == 3 and not work.grounded:
        height = given.at[2]
    pose = _suggested(work, stages, height)
    if given.at:
        pose = _stand_in(work, pose, np.array([given.at[:2]]), height)
    elif len(places):
        pose = _stand_in(work, pose, places, height)
    assert pose is not None
    yaw = pose.yaw if given.yaw_deg is None else math.radians(given.yaw_deg)
    work.here = work.start = pose._replace(yaw=wrap(yaw))
    needed = work.hull + (0.05 if given.at else max(START_ROOM, *(gap + 0.1 for _, gap in work.limits.standoffs), 0))
    if not work.on_floor(np.array(pose[:2]), work.hull) or work.clearance(pose[:3]) < min(needed, 1.0):
        raise UnfitError("the start was off the floor or too near something")
    work.keep_out.append(Circle(pose[:2], 1.5))
    for rule in scenario.rules:
        if isinstance(rule, NoFlyRule):
            prop, place = mark_zone(rule)
            work.draft.add(prop, place)
    if work.limits.zones and work.planned().room(pose[:3]) < 0.2:
        raise UnfitError("the start was in a no-fly zone")
    if work.grounded:
        work.start = work.start._replace(z=DOCK_TOP + work.vehicle.height / 2)
    if stages[0].task != "given" and (work.grounded or any(stage.task == "dock" for stage in stages)):
        lay_pad(work)


def _suggested(work: Workplace, stages: Sequence[TaskGenerator], height: float) -> Pose | None:
    """By the first stage that is flown in the air. In a site it may have no idea."""
    first = next((stage for stage in stages if stage.task != "takeoff"), stages[0])
    if work.building.site and not (isinstance(first, Job) and work.building.layout.aisles):
        return None
    return first.suggest_start(work, height) if isinstance(first, Job) else on_open_floor(work, height)


def _stand_in(work: Workplace, wanted: Pose | None, places: Floats, height: float) -> Pose:
    """One of the places where a site's flights may start: next to the pose that is wanted, if there is one."""
    if wanted and (gaps := np.linalg.norm(places - wanted[:2], axis=1)).min() <= NEAR_ENOUGH:
        x, y = places[gaps.argmin()].tolist()
        return wanted._replace(x=x, y=y)
    x, y = work.pick(places.tolist())
    return Pose(x, y, height, work.within((-math.pi, math.pi)))


def _lay_out(work: Workplace, orders: Sequence[tuple[list[TaskGenerator], float, float | None]]) -> Layout:
    origin, pairs = work.here, []
    for stages, time, _ in orders:
        # Nobody knows where a change will find the vehicle, so it names what could be seen from the start.
        work.here, work.clock = origin, time
        pairs.append([_plan(work, stage) for stage in stages])
    # Only the last stage that has an opposite is changed: those after it are flown from wherever it ends.
    fork = next((pair for pair in reversed(pairs[-1]) if pair.opposite), None)

    def variant(opposite: bool) -> tuple[Order, ...]:
        told = []
        for (stages, time, within), planned in zip(orders, pairs, strict=True):
            errands = [pair.opposite if opposite and pair is fork and pair.opposite else pair.asked for pair in planned]
            duties = tuple(Duty(stage, stage.wording, errand) for stage, errand in zip(stages, errands, strict=True))
            told.append(Order(duties, time, within))
        return surveyed(work, told)

    return Layout(work, (variant(False), variant(True)) if fork else (variant(False),))


def _plan(work: Workplace, stage: TaskGenerator) -> ErrandPair:
    pair = stage.errands(work) if isinstance(stage, Job) else borrowed_errands(stage, work)
    errand = pair.asked
    work.clock += errand.seconds + (math.dist(work.here[:3], errand.begins) if errand.begins else 0.0)
    work.here = errand.ends or work.here
    work.visited.update([errand.target.name] if errand.target else [])
    return pair
