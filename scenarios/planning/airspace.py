"""Where a vehicle may fly in a scene. It is made at no cost, and measures and searches only when it is asked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise, repeat

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.frames import Floats
from flyproof.scenarios.geometry import bounds, first_hits
from flyproof.scenarios.legs.steering import Point
from flyproof.scenarios.planning.distances import distance_field
from flyproof.scenarios.planning.grid import AMPLE_ROOM, LEAST_ROOM, Grid, Route, Way
from flyproof.scenarios.planning.limits import Limits
from flyproof.scenarios.planning.movers import Body, give_way
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.vehicle import Vehicle

CELL = np.array([0.25, 0.25, 0.4])  # m
LOWEST = 0.3  # m; the height of the bottom layer of cells
LOW_TOP = 3.9  # m; it searches above this only for a start or a goal up there, or when there is no way below
HIGHEST = 20.0  # m
LEAST_HULL = 0.17  # m; a smaller ball could find a wire between two free cells
WIDEST = 120.0  # m of a building that one grid covers, each way; a larger one is cut down to the part round the goal
GROUND = 0.05  # m; a part that is no higher counts as the floor
RULE_MARGIN = 0.06  # m; a rule's limit is kept by `LEAST_ROOM` less this, where there is no more room
MOST_PLACES = 60  # that are compared as a goal
FOLLOW_STEP = 0.3  # m between the points of a whole path

Box = tuple[tuple[float, float], tuple[float, float]]
"""The low and high ends of x, then of y."""


class _Charts:
    """The grids and routes of one set of fixed parts, which every airspace made from it shares."""

    def __init__(self, scene: Scene, floor: Box, hull: float, limits: Limits, base: "_Charts | None" = None) -> None:
        """With `base`, it measures only the parts that come after those of that one."""
        self.floor, self.hull, self.limits, self.base = floor, hull, limits, base
        self.scene = scene
        self.grid = lru_cache(4)(self._grid)
        self.route = lru_cache(12)(self._route)

    def window(self, goal: Sequence[float]) -> Box:
        def cut(span: tuple[float, float], at: float) -> tuple[float, float]:
            low = max(span[0], min(20.0 * round(at / 20.0) - WIDEST / 2, span[1] - WIDEST))
            return low, min(span[1], low + WIDEST)

        return cut(self.floor[0], goal[0]), cut(self.floor[1], goal[1])

    def _route(self, goal: Point, top: float) -> Route:
        return self.grid(self.window(goal), top).route_to(goal)

    def _grid(self, window: Box, top: float) -> Grid:
        limits, spans = self.limits, (*window, (LOWEST, top))
        x, y, z = (np.arange(low, high + 0.99 * size, size) for (low, high), size in zip(spans, CELL, strict=True))
        parts = self.scene.parts[len(self.base.scene.parts) if self.base else 0 :]
        parts = parts[parts["solid"] & (bounds(parts)[1][:, 2] > GROUND)]
        standoffs = np.array([max(limits.standoff, limits.standoff_from(thing)) for thing in self.scene.objects])
        keeps = self.hull + np.maximum(standoffs[parts["object"]] - RULE_MARGIN, 0.0)
        room = np.full((len(x), len(y), len(z)), AMPLE_ROOM, dtype=np.float32)
        for keep in np.unique(keeps).tolist():
            np.minimum(room, distance_field(parts[keeps == keep], (x, y, z), keep + AMPLE_ROOM) - keep, out=room)
        if self.base:
            np.minimum(room, self.base.grid(window, top).room, out=room)
        else:
            (west, east), (south, north) = self.floor
            edges = np.minimum.outer(np.minimum(x - west, east - x), np.minimum(y - south, north - y))
            np.minimum(room, edges[..., None] - self.hull, out=room)
            np.minimum(room, np.minimum(z, limits.ceiling + RULE_MARGIN - z) - self.hull, out=room)
            for zone in limits.zones:
                np.minimum(room, zone.distances(x, y, z) - self.hull, out=room)
        return Grid(room, np.array([x[0], y[0], z[0]]), CELL)


@dataclass(frozen=True, eq=False)
class Airspace:
    """A scene as one vehicle may fly it. Make it with `of`, and share it among the legs of an episode."""

    scene: Scene
    vehicle: Vehicle
    limits: Limits
    charts: _Charts = field(repr=False)
    delays: tuple[float, ...] = ()  # s by which each mover is behind its timetable, from waiting for the vehicle
    heeds_movers: bool = True  # False flies as if nobody were there, to show that a task needs them heeded
    heeds_obstacles: bool = True  # False flies straight at each goal, likewise

    @classmethod
    def of(cls, scene: Scene, vehicle: Vehicle, limits: Limits | None = None, floor: Box | None = None) -> "Airspace":
        """`floor` is the rectangle to stay over: by default, that of the scene's floor."""
        if floor is None:
            floors = [index for index, thing in enumerate(scene.objects) if thing.kind == "floor"]
            low, high = bounds(scene.parts[np.isin(scene.parts["object"], floors)] if floors else scene.parts)
            floor = (low[:, 0].min(), high[:, 0].max()), (low[:, 1].min(), high[:, 1].max())
        hull, limits = max(math.hypot(vehicle.radius, vehicle.height / 2), LEAST_HULL), limits or Limits()
        return cls(scene, vehicle, limits, _Charts(scene, floor, hull, limits))

    def with_scene(self, scene: Scene) -> "Airspace":
        """For a later draft of the scene. If that only adds parts at the end, or movers, nothing is measured twice."""
        charts, known = self.charts, len(self.scene.parts)
        if scene.parts is not self.scene.parts and not np.array_equal(scene.parts[:known], self.scene.parts):
            charts = _Charts(scene, charts.floor, charts.hull, self.limits)
        elif len(scene.parts) > known:
            charts = _Charts(scene, charts.floor, charts.hull, self.limits, charts)
        return replace(self, scene=scene, charts=charts)

    @cached_property
    def bodies(self) -> tuple[Body, ...]:
        """What moves, as it is given way to."""
        movers = self.scene.movers if self.heeds_movers and self.heeds_obstacles else ()
        return tuple(
            Body.of(self.scene, mover, self.charts.hull, self.limits, delay)
            for mover, delay in zip(movers, self.delays or repeat(0.0), strict=False)
        )

    def delay_of(self, name: str) -> float:
        """Of the mover with that name."""
        late = zip(self.scene.movers, self.delays, strict=False)
        return next((delay for mover, delay in late if self.scene.objects[mover.object].name == name), 0.0)

    def room(self, points: ArrayLike) -> Floats:
        """How far the hull at each point (..., 3) is from anything fixed or any limit, up to `AMPLE_ROOM`."""
        at = np.asarray(points, dtype=float)
        grid = self.charts.grid(self.charts.window(at.reshape(-1, 3)[0].tolist()), self._top(at[..., 2].max()))
        return grid.room_at(at)

    def is_open(self, start: ArrayLike, goal: ArrayLike) -> bool:
        """Whether the straight line has ample room, or as much as its ends let it have."""
        start, goal = np.asarray(start, dtype=float), np.asarray(goal, dtype=float)
        length = math.dist(start, goal)
        share = np.arange(int(length / 0.2) + 2) / (int(length / 0.2) + 1)
        room = self.room(goal + share[:, None] * (start - goal))
        # It may stay as tight as the goal is for the last two metres, and must open out at once from a tight start.
        by_goal, by_start = room[0] + 0.25 * np.maximum(share * length - 2.0, 0), room[-1] + 0.25 * (1 - share) * length
        needed = np.minimum(by_goal, by_start).clip(min(LEAST_ROOM, room[0]), AMPLE_ROOM - 0.1)
        return bool((room >= needed - 0.04).all())

    def way(self, start: ArrayLike, goal: Point) -> Way | None:
        """Where to head from any point, and how far it is; None if there is no way. Movers play no part.

        A search is kept for each goal, so asking about many starts costs little more than asking about one.
        """
        ends = np.array([start, goal], dtype=float)
        if not self.heeds_obstacles or self.is_open(*ends):
            return Way(ends, math.dist(*ends))
        tops = dict.fromkeys((self._top(ends[:, 2].max()), self._top(math.inf)))
        return next((way for top in tops if (way := self.charts.route(tuple(goal), top).way(ends[0]))), None)

    def path(self, start: ArrayLike, goal: Point) -> Floats | None:
        """The points (N, 3) that the reference flies with nobody about, or None if either end is shut in."""
        points = [np.asarray(start, dtype=float)]
        if self.heeds_obstacles and (self.room(goal) < LEAST_ROOM / 2 or self.room(points[0]) < 0):
            return None
        way = self.way(points[0], goal)
        for _ in range(int(3 * way.length / FOLLOW_STEP) + 9 if way else 0):
            if way is None or len(way.points) == 2:
                break
            step = way.points[1] - points[-1]
            length = float(np.linalg.norm(step))
            points.append(points[-1] + step * min(1.0, max(FOLLOW_STEP, length / 4) / length))
            way = self.way(points[-1], goal)
        return np.array([*points, goal]) if way and len(way.points) == 2 else None

    def length(self, *points: Point) -> float:
        """Of the way through these points in turn, to within a few percent; inf if there is none."""
        if self.heeds_obstacles and any(self.room(point) < LEAST_ROOM / 2 for point in points[1:]):
            return math.inf
        return sum(way.length if (way := self.way(*ends)) else math.inf for ends in pairwise(points))

    def viewpoint(self, start: Point, look: Point, distance: float, height: float, target: int = -1) -> Point | None:
        """The handiest place at that distance from a point, seen from above, with nothing but object `target` between.

        Returns None if no such place can be reached from `start`.
        """
        first = math.atan2(start[1] - look[1], start[0] - look[0])
        ring = complex(*look[:2]) + distance * np.exp(1j * (first + np.arange(24) * math.tau / 24))
        return self.handiest(start, np.column_stack([ring.real, ring.imag, np.full(len(ring), height)]), look, target)

    def handiest(self, start: Point, places: Floats, look: Point | None = None, target: int = -1) -> Point | None:
        """Of the places (N, 3) that can be reached, one that is near `start`, roomy, and close to `look`.

        With `look`, nothing but object `target`, or one that holds that point, may lie between the two.
        """
        room = self.room(places)
        places, costs = places[room >= 2 * LEAST_ROOM], 12.0 * (AMPLE_ROOM - room[room >= 2 * LEAST_ROOM])
        if look is not None and len(places):
            parts = self.scene.parts[self.scene.parts["solid"] & (self.scene.parts["object"] != target)]
            sights = places - look
            seen = first_hits(parts, look, sights + 1e-9)[0] > 1
            places, costs = places[seen], (costs + 2.0 * np.linalg.norm(sights, axis=1))[seen]
        best, least = None, math.inf
        # No way is shorter than the straight line, so most need not be asked about.
        at_least = costs + np.linalg.norm(places - start, axis=1)
        for index in np.argsort(at_least, kind="stable")[:MOST_PLACES].tolist():
            if (
                at_least[index] < least
                and (way := self.way(places[index], start))
                and way.length + costs[index] < least
            ):
                best, least = tuple(places[index].tolist()), way.length + costs[index]
        return best

    def speed_limit(self, point: Point, time: float) -> float:
        """What the rule on speed near people allows. It slows in good time."""
        limits = self.limits
        for body in self.bodies if limits.slow_within else ():
            spare = body.spare(np.array(point), time + np.array([0.0, 0.6, 1.2])).min()
            if body.is_person and spare < limits.slow_within - limits.person_distance + 0.8:
                return 0.8 * min(limits.slow_speed, limits.speed)
        return 0.8 * limits.speed

    def give_way(self, way: Floats, time: float, speed: float) -> Point | None:
        """The velocity that keeps clear of movers, or None if none is in the way (N, 3) or coming at the vehicle."""
        return give_way(self.bodies, way, time, speed, self.room)

    def _top(self, height: float) -> float:
        roof = min(self.scene.size[2], self.limits.ceiling + CELL[2], HIGHEST)
        return max(LOWEST + CELL[2], min(roof, LOW_TOP) if height <= LOW_TOP else roof)
