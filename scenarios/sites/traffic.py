"""Workers and a forklift that go to and fro in a site. The reference gives way where they cross it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import bounds
from flyproof.scenarios.legs.planned import YieldingLeg
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.planning.airspace import GROUND, Airspace
from flyproof.scenarios.planning.distances import distance_field
from flyproof.scenarios.planning.grid import AMPLE_ROOM, Grid
from flyproof.scenarios.planning.variants import changed
from flyproof.scenarios.reference import Leg, Progress
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.racking import SiteBuilder
from flyproof.scenarios.sites.roving import airspace_of
from flyproof.scenarios.sites.staging import Staging
from flyproof.scenarios.tasks.layout import SLOWNESS, Layout, Variant
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.tasks.validity import reference_of
from flyproof.scenarios.world import PROPS, draw_outfit, make_prop, walk_track

CELL = 0.25  # m
HEIGHTS = np.array([0.25, 0.7, 1.15, 1.6, 2.0])  # m at which someone must have room
WORKER_RADIUS = 0.4
BEAT = (4.0, 14.0)  # m between the ends of a walk
CLEAR_OF_START = 2.5  # m from the vehicle, for the first
SETTLING = 3.0  # s
CLEAR_OF_END = 1.4  # m
LONGEST_DELAY = 20.0  # s by which traffic may hold the reference up
DRAWS = 12  # walks tried for each
TRIES = 3  # sets of walks tried before one mover fewer is
BRUSH = 0.2  # m of its margin from a mover that the reference may use up


def with_traffic(
    fixed: FixedSite, layout: Layout, rng: np.random.Generator, workers: int, forklift: bool, time_limit: float | None
) -> tuple[Layout, Scene]:
    """The site with up to that many movers, and the layout with references that give way to them.

    One that finds no room is left out, and so is one that would keep the reference from passing.
    """
    kinds = ["forklift"] * forklift + ["worker"] * workers
    airspace = airspace_of(fixed, layout.placement.vehicle)
    seconds = max(variant.rules.time_limit for variant in layout.variants) + 60.0
    ends = [complex(*variant.flight.position[-1, :2]) for variant in layout.variants]
    for count in np.repeat(np.arange(len(kinds), 0, -1), TRIES):
        scene = add_movers(fixed, rng, kinds[-count:], layout.placement.start[:2], seconds, ends)
        try:
            first, second = (
                _giving_way(one, layout, airspace.with_scene(scene), time_limit) for one in layout.variants
            )
        except UnfitError:
            continue
        return replace(layout, variants=(first, second)), scene
    return layout, fixed.scene


def add_movers(
    fixed: FixedSite,
    rng: np.random.Generator,
    kinds: list[str],
    start: tuple[float, float],
    seconds: float,
    ends: Sequence[complex] = (),
) -> Scene:
    """The site with a "worker" or a "forklift" for each of `kinds` that finds room, moving for that long.

    None comes near `start` at first, or ever near the `ends` (x + iy), where the vehicle has to land or stay.
    """
    arrivals = SiteBuilder.bare(fixed.scene)
    times = np.arange(0.0, seconds, 0.5)
    for kind in kinds:
        prop = make_prop(kind, str(rng.choice(PROPS[kind].colors))) if kind == "forklift" else None
        radius = prop.radius if prop else WORKER_RADIUS
        for _ in range(DRAWS):
            if (beat := _beat(_floor_grid(fixed, round(radius, 1)), rng)) is None:
                continue
            speed, length = rng.uniform(0.6, 1.2), np.linalg.norm(np.diff(beat, axis=0), axis=1).sum()
            track = walk_track(np.vstack([beat, beat[::-1]] * math.ceil(seconds * speed / (2 * length))), speed)
            places = _places(track, times)
            gaps = [
                np.abs(places - _places(other.track, times)).min() - arrivals.objects[other.object].radius
                for other in arrivals.build().movers
            ]
            gaps.append(np.abs(places[times <= SETTLING] - complex(*start)).min() - CLEAR_OF_START)
            gaps += [np.abs(places - end).min() - CLEAR_OF_END for end in ends]
            if min(gaps) > radius:
                arrivals.add_moving(prop, track) if prop else arrivals.add_worker(draw_outfit(rng), track)
                break
    return arrivals.build()


def _places(track: Floats, times: Floats) -> np.ndarray:
    return np.interp(times, track[:, 0], track[:, 1] + 1j * track[:, 2])


@lru_cache(4)
def _floor_grid(fixed: FixedSite, radius: float) -> Grid:
    """One layer: where something of that radius can stand."""
    parts = fixed.scene.parts
    parts = parts[parts["solid"] & (bounds(parts)[1][:, 2] > GROUND)]
    cell = max(CELL, math.sqrt(np.ptp(fixed.floor.x) * np.ptp(fixed.floor.y) / 400_000))
    x, y = (
        np.arange(low + radius, max(high - radius, low + radius + cell), cell)
        for low, high in (fixed.floor.x, fixed.floor.y)
    )
    room = distance_field(parts, (x, y, HEIGHTS), radius + cell + AMPLE_ROOM).min(axis=2, keepdims=True)
    return Grid(room - np.float32(radius + cell - CELL), np.array([x[0], y[0], 0.0]), np.full(3, cell))


def _beat(grid: Grid, rng: np.random.Generator) -> Floats | None:
    """The corners (N, 2) of a walk between two free places."""
    if not len(grid.graph.cells):
        return None
    first, *others = grid.centres(rng.integers(len(grid.graph.cells), size=200))
    last = next((place for place in others if BEAT[0] <= math.dist(place, first) <= BEAT[1]), None)
    if last is None:
        return None
    route, corners = grid.route_to(last), [first]
    while (way := route.way(corners[-1])) and len(corners) < 40:
        corners.append(way.points[1])
        if len(way.points) == 2:
            return np.array(corners)[:, :2]
    return None


def _giving_way(variant: Variant, layout: Layout, airspace: Airspace, time_limit: float | None) -> Variant:
    def heeding(leg: Leg) -> Leg:
        if hasattr(leg, "airspace"):
            return changed((leg,), lambda _: airspace)[0]
        return leg if isinstance(leg, PauseLeg) else YieldingLeg(airspace, leg)

    steps = tuple(replace(step, legs=tuple(map(heeding, step.legs))) for step in variant.steps)
    longest = variant.flight.time[-1] + LONGEST_DELAY
    flight = reference_of(steps).rollout(layout.placement.start, 0.0, Progress(), longest)
    # It has yet to brake when its flight ends, and must not be walked into then.
    times, points = np.append(flight.time, flight.time[-1] + 1.5), flight.position[[*range(len(flight.time)), -1]]
    if flight.time[-1] > longest - 1 or any(body.spare(points, times).min() < -BRUSH for body in airspace.bodies):
        raise UnfitError("the reference could not keep clear of the traffic")
    waited = 0 if time_limit else math.ceil(SLOWNESS * max(flight.time[-1] - variant.flight.time[-1], 0.0))
    rules = variant.rules.model_copy(update={"time_limit": variant.rules.time_limit + waited})
    heedful = Variant(steps, flight, rules)
    assert isinstance(layout.placement, Staging)
    layout.placement.require_passed(heedful)
    return heedful
