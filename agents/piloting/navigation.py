"""Flying through a map that is still being made, and giving way to whatever moves."""

import math
from itertools import pairwise

import numpy as np

from flyproof.agents.piloting.drone import GAIN, Flying, along, towards, unit
from flyproof.agents.piloting.occupancy import CELL, LAYER, LAYERS, LOWEST, cells_of, center_of, layer_of
from flyproof.agents.piloting.senses import Senses, Sighting
from flyproof.agents.plans import Velocities
from flyproof.core.frames import Floats
from flyproof.scenarios.planning.grid import Grid, Route, Way
from flyproof.scenarios.planning.limits import Limits

CRUISE_SPEED = 1.4  # m/s
CRUISE_HEIGHT = 1.6  # m
CRUISE_TILT = -0.2  # rad
UNSEEN_TOLL = 0.6  # for each metre through a place that has not been looked at
PEOPLE_TOLL = 3.0  # likewise near someone, who may turn at any moment, where it could fly over them
SEARCHES = ((4.0, 2.6), (9.0, 3.6), (22.0, 3.6))  # m round the start and goal, and the highest layer: tried in turn
HORIZON = np.linspace(0.0, 3.0, 11)  # s ahead over which a meeting is foreseen
PATIENCE = 9.0  # s that it waits for someone who has stopped in its way, before it goes round them
SLOWEST = 0.6  # m/s; it waits rather than creep towards someone
SPARE = 0.45  # m on top of the distance that is owed to a person


class Navigator:
    """Takes what has not been seen to be free, flies nose first so that it is seen in time, and plans again if not."""

    def __init__(self, senses: Senses, limits: Limits) -> None:
        self.senses, self.drone, self.limits = senses, senses.drone, limits
        self.overflies = True  # people, where there is the height for it
        self.way: Way | None = None
        self._route: Route | None = None
        self._planned_at, self._stale, self._search = -math.inf, False, 0

    def allowed(self, height: float) -> float:
        """The nearest height that the ceiling allows."""
        return min(height, self.limits.ceiling - 0.3)

    def travel(
        self, goal: complex, height: float = CRUISE_HEIGHT, within: float = 0.3, speed: float = CRUISE_SPEED
    ) -> Flying[bool]:
        """To a point, or as near as it can get. Returns whether there was a way."""
        while abs(goal - self.drone.at) > within or abs(self.allowed(height) - self.drone.height) > within + 0.2:
            if (plan := self.steer(goal, height, speed)) is None:
                return False
            yield plan
        return True

    def steer(
        self, goal: complex, height: float = CRUISE_HEIGHT, speed: float = CRUISE_SPEED, watch: complex | None = None
    ) -> Velocities | None:
        """One step on the way there, or None if there is none. It faces `watch` if that is near enough its course."""
        drone = self.drone
        way = self._find_way(np.array([goal.real, goal.imag, drone.floor + self.allowed(height)]))
        if way is None or self._route is None:
            return None
        step = way.points[1] - way.points[0]
        length = max(float(np.linalg.norm(step)), 1e-6)
        path = _resampled(way.points, 0.25)
        room = float(self._route.grid.room_at(path[:5]).min())
        speed = min(speed, GAIN * way.length, 0.8 + 0.4 * length, 0.6 + 2.0 * max(room, 0.0))
        course, ahead = complex(*step[:2]) / length, complex(*path[min(5, len(path) - 1), :2]) - drone.at
        if watch is not None and (way.length < 1.0 or along(unit(watch - drone.at), unit(ahead)) > 0.5):
            yaw = drone.facing(watch - drone.at)
        else:
            yaw = drone.facing(ahead) if abs(ahead) > 0.4 else drone.yaw
            if way.length > 0.8 and abs(course) > 0.5:
                speed *= min(max(2.0 * along(unit(course), towards(drone.yaw)) - 0.6, 0.0), 1.0)
        speed = min(speed, 0.9 * length / max(abs(step[2]), 1e-6))
        drone.tilt = CRUISE_TILT
        if not (speed := self.safe_speed(speed, path)) and self._meets_mover(SLOWEST, path):
            # Where the way leads over whoever it waits for, it can climb meanwhile.
            top = np.array([drone.at.real, drone.at.imag, max(path[:12, 2].max(), drone.z)])
            return drone.command(z=top[2] if self._route.grid.room_at(top) > 0.15 else drone.z, yaw=yaw)
        return drone.command(speed * course, yaw=yaw, climb=speed * step[2] / length)

    def slide(self, velocity: complex, height: float, yaw: float) -> Velocities:
        """Fly that velocity through a place that is known to be clear, unless someone is in the way."""
        drone, speed = self.drone, abs(velocity)
        line = drone.at + unit(velocity) * 0.25 * np.arange(12)
        speed = self.safe_speed(speed, np.column_stack([line.real, line.imag, np.full(len(line), drone.z)]))
        return drone.command(speed * unit(velocity), drone.floor + self.allowed(height), yaw)

    def safe_speed(self, speed: float, path: Floats) -> float:
        """Along points 0.25 m apart: within the limits, and slow enough, or 0, not to meet a mover."""
        drone, limits = self.drone, self.limits
        speed = min(speed, 0.85 * limits.speed)
        for mover in self.senses.traffic():
            if abs(mover.expected_at(drone.time) - drone.at) < limits.slow_within + mover.radius + 1.5:
                speed = min(speed, 0.8 * limits.slow_speed)
        slower = (max(share * speed, SLOWEST) for share in (1.0, 0.7, 0.5))
        return min(speed, next((trial for trial in slower if not self._meets_mover(trial, path)), 0.0))

    def _meets_mover(self, speed: float, path: Floats) -> bool:
        drone, own = self.drone, path[np.minimum(speed * HORIZON / 0.25, len(path) - 1).astype(int)]
        for mover in self.senses.traffic():
            if drone.time - mover.time > 3.0:
                continue
            gaps = np.abs(own[:, 0] + 1j * own[:, 1] - mover.expected_at(drone.time) - mover.velocity * HORIZON)
            low = own[:, 2] - drone.floor < mover.height + self.limits.person_distance + 0.1
            spare = 0.0 if self._stands(mover) else SPARE  # the way round it is planned with little more
            if gaps[low].min(initial=math.inf) < min(self._berth(mover) + spare, gaps[0] - 0.1):
                return True
        return False

    def _berth(self, mover: Sighting) -> float:
        return mover.radius + self.drone.radius + self.limits.person_distance

    def _find_way(self, goal: Floats) -> Way | None:
        drone, fresh = self.drone, self.senses.map.take_fresh()
        here, age = np.array([drone.at.real, drone.at.imag, drone.z]), drone.time - self._planned_at
        moved = math.inf if self._route is None else math.dist(goal, self._route.goal)
        if moved > 3.0:
            self._search = 0
        elif self._route is not None and (way := self._route.way(here)) is not None:
            path = _resampled(way.points, 0.4)[:20]
            apart = np.linalg.norm(fresh[:: 1 + len(fresh) // 400, None] - path, axis=2).min(axis=0, initial=math.inf)
            blocked = apart < drone.radius + 0.4 + self.limits.standoff
            company = any(abs(one.at - drone.at) < 7 for one in self._about())
            self._stale |= blocked.any() or company or moved > 0.15 + 0.1 * way.length
            if not blocked[:6].any() and not (self._stale and age > min(0.9, 0.2 * way.length)):
                self.way = way
                return way
        self._planned_at, self._stale = drone.time, False
        for search in range(self._search, len(SEARCHES)):
            margin, top = SEARCHES[search]
            grid = self.grid(drone.at, complex(*goal[:2]), margin, max(top, drone.height, goal[2] - drone.floor))
            self._route, self._search = grid.route_to(goal), search
            if (way := self._route.way(here)) is not None:
                break
        else:
            self._route = way = None
        self.way = way
        return way

    def _about(self) -> list[Sighting]:
        return [one for one in self.senses.traffic() if self.drone.time - one.time < 5.0]

    def _stands(self, mover: Sighting) -> bool:
        """Whether to go round it: it has stood for long, or so near that it must be waiting for the vehicle."""
        near = abs(mover.at - self.drone.at) < self._berth(mover) + 0.7
        return mover.time - mover.moved > (PATIENCE / 2 if near else PATIENCE)

    def grid(self, one: complex, other: complex, margin: float, top: float) -> Grid:
        """The map round two points, up to the height `top`."""
        occupancy, drone = self.senses.map, self.drone
        (first, last), (left, right) = (np.sort(index) for index in cells_of(np.array([one, other])))
        more = round(margin / CELL)
        first, left = max(first - more, 0), max(left - more, 0)
        area = np.s_[first : last + more + 1, left : right + more + 1]
        highest = min(int(layer_of(self.allowed(top) - 0.1)), LAYERS - 2)
        layers = np.arange(max(highest, 1) + 2)  # one more, for what hangs just above
        occupied = occupancy.occupied[area][..., layers] | occupancy.closed[area][..., None]
        heights = LOWEST + LAYER * layers
        toll = UNSEEN_TOLL * ~occupancy.seen[area][..., None] + 0.15 * abs(heights - CRUISE_HEIGHT)
        rows, columns = np.ogrid[: occupied.shape[0], : occupied.shape[1]]
        for mover in self._about():
            apart = np.abs(center_of(rows + first, columns + left) - mover.expected_at(drone.time + 1.0))[..., None]
            low = heights < mover.height + self.limits.person_distance + 0.1
            if self._stands(mover):
                occupied |= low & (apart < self._berth(mover) - drone.radius + 0.1)
            if self.overflies and not low[:-1].all():
                toll += PEOPLE_TOLL * (low & (apart < 3.0))
        corner = complex(center_of(first, left))
        origin, cell = np.array([corner.real, corner.imag, drone.floor + heights[0]]), np.array([CELL, CELL, LAYER])
        room = Grid.from_occupancy(occupied, origin, cell, drone.radius + max(self.limits.standoff - 0.3, -0.08)).room
        return Grid(room[..., :-1], origin, cell, toll[..., :-1].astype(np.float32))


def _resampled(points: Floats, spacing: float) -> Floats:
    """Points that far apart along a line, and its end."""
    flown = np.cumsum([0.0, *(math.dist(one, other) for one, other in pairwise(points[:32].tolist()))])
    marks = np.append(np.arange(0.0, flown[-1], spacing), flown[-1])
    return np.column_stack([np.interp(marks, flown, axis) for axis in points[:32].T])
