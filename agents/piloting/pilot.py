"""Doing what an instruction means, from what has been seen."""

import cmath
import math
from abc import ABC, abstractmethod
from dataclasses import replace

from flyproof.agents.piloting.drone import GAIN, Flying, along, towards, unit
from flyproof.agents.piloting.navigation import CRUISE_HEIGHT, CRUISE_SPEED, Navigator
from flyproof.agents.piloting.racks import Lane, fit_lane
from flyproof.agents.piloting.searching import Found, explore, look_round
from flyproof.agents.piloting.senses import Senses, Sighting
from flyproof.agents.plans import Decline, Plan, Stop
from flyproof.core.frames import wrap
from flyproof.scenarios.meaning import Deed, Description, Meaning
from flyproof.scenarios.planning.limits import Limits

BESIDE = 0.9  # m from an object's edge at which it stops
ORBIT_GAP = 1.0  # m from its edge
AHEAD = 6.0  # m from the start, where it looks first for what it has no clue to
IN_SIGHT = 3.5  # m from an aisle's end, from where all the rest of it shows
FOLLOWING = 2.4  # m behind a person


class CannotError(Exception):
    """The deed cannot or may not be done. Its text says why."""


class Pilot(ABC):
    """Flies one episode. Subclasses find their way among the racks as well as their senses allow."""

    SEARCH = 100.0  # m that it flies in search of something before it gives up

    def __init__(self, senses: Senses, limits: Limits) -> None:
        self.senses, self.drone, self.navigator = senses, senses.drone, Navigator(senses, limits)
        self._left: list[Deed] = []  # the first is being done
        self._flying: Flying[None] = self._work([])

    def obey(self, meaning: Meaning) -> None:
        """Drop what it is doing. "Carry on" stands for all of that, and a hold with no end keeps it for later."""
        left = [deed for deed in self._left if deed.verb != "hold"]
        deeds = [each for deed in meaning for each in (left if deed.verb == "carry_on" else [deed])]
        waits = bool(deeds) and deeds[-1] == Deed("hold")
        self._left = deeds + left if waits else deeds
        self._flying = self._work(self._left)

    def next_plan(self) -> Plan:
        """For the drone's latest observation."""
        self.senses.look()
        try:
            return next(self._flying, Stop())
        except CannotError as error:
            return Decline(str(error))

    def _work(self, deeds: list[Deed]) -> Flying[None]:
        while deeds:
            if self.drone.observation.landed and deeds[0].verb not in ("take_off", "land", "dock"):
                yield from self._take_off(deeds[0])
            yield from getattr(self, f"_{deeds[0].verb}")(deeds[0])
            del deeds[0]
            if deeds:
                yield from self._wait(1.4 if self.drone.observation.landed else 0.0)

    @abstractmethod
    def _scan(self, deed: Deed) -> Flying[None]: ...

    @abstractmethod
    def _face_slot(self, deed: Deed) -> Flying[None]: ...

    def _wait(self, seconds: float) -> Flying[None]:
        drone, until = self.drone, self.drone.time + seconds
        while drone.time < until:
            yield drone.command(climb=-0.2 if drone.observation.landed else 0.0)

    def _hold(self, deed: Deed) -> Flying[None]:
        yield from self._wait(math.inf if deed.seconds is None else deed.seconds + 2.0)

    def _take_off(self, deed: Deed) -> Flying[None]:
        drone = self.drone
        height = self.navigator.allowed(deed.height or max(CRUISE_HEIGHT, drone.height + 1.0))
        while drone.height < height - 0.35:
            yield drone.command(z=drone.floor + height)

    def _search(self, deed: Deed) -> Flying[Sighting]:
        """For its target. What is said to be in an aisle is looked for there, and nowhere else."""
        if (target := deed.target) is None:
            raise CannotError("The words name no place.")
        drone, senses, tried = self.drone, self.senses, set[complex]()
        senses.in_scope = lambda _: True

        def lead() -> Sighting | None:
            unread = [one for one in senses.unread(target) if one.at not in tried and senses.in_scope(one.at)]
            return senses.find(target) or min(unread, key=lambda one: abs(one.at - drone.at), default=None)

        if not deed.here:
            yield from look_round(drone, lead)
        while True:
            if deed.here:
                yield from self._search_aisle(deed.aisle, lead)
            else:
                yield from explore(self.navigator, lead, self.SEARCH, lambda: self._clue(target))
            if (one := lead()) is None:
                raise CannotError(f"No such {target.kind.replace('_', ' ')} can be seen.")
            tried.add(one.at)
            yield from self._inspect(one, target)
            if found := senses.find(target):
                return found

    def _search_aisle(self, aisle: str | None, found: Found) -> Flying[None]:
        yield from self._down_aisle(IN_SIGHT, found)

    def _inspect(self, one: Sighting, target: Description) -> Flying[None]:
        """Fly up to it, and then round it, until its sign has been read or the target has turned up."""
        drone, senses = self.drone, self.senses
        places = [one.at + (one.radius + 1.1) * unit(drone.at - one.at) * turn for turn in (1, 1j, -1j)]
        if one.kind == "loading_door" and one.yaw is not None:
            places = [one.at + metres * towards(one.yaw) for metres in (5.0, 3.0)]
        for place in places:
            until = math.inf
            while drone.time < until:
                if senses.find(target) or one not in senses.unread(target):
                    return
                if (plan := self.navigator.steer(place, watch=one.at)) is None:
                    break
                if self.navigator.way is not None and self.navigator.way.length < 1.0:
                    until = min(until, drone.time + 2.5)
                yield plan

    def _clue(self, target: Description) -> complex:
        """Where to look first: by its anchor, or others of its kind."""
        others = self.senses.matching(target.anchor or Description(target.kind))
        return others[-1].at if others else AHEAD

    def _approach(self, deed: Deed, gap: float | None) -> Flying[Sighting]:
        """To `gap` from its edge, or with None to above it. A better view may change which object is meant."""
        drone, target, height = self.drone, deed.target, deed.height or CRUISE_HEIGHT
        found = yield from self._search(deed)
        while target is not None:
            found = self.senses.find(target) or found
            goal, near = found.at, 0.5 if gap is None else found.radius + gap
            if found.kind == "loading_door" and found.yaw is not None:
                goal, near = found.at + 1.9 * towards(found.yaw), 0.5
            if self.senses.is_forbidden(goal):
                raise CannotError("That is in a no-fly zone.")
            if (left := abs(goal - drone.at) - near) < 0.15:
                break
            plan = self.navigator.steer(goal, height, min(CRUISE_SPEED, GAIN * left + 0.2), found.at if gap else None)
            if plan is None:
                raise CannotError("There is no way there.")
            yield plan
        return found

    def _go_to(self, deed: Deed) -> Flying[None]:
        found = yield from self._approach(deed, deed.distance or BESIDE)
        yaw, until = self.drone.facing(found.at - self.drone.at), self.drone.time + 1.2
        while abs(yaw - self.drone.yaw) > 0.3 or self.drone.time < until:
            yield self.drone.command(yaw=yaw)

    def _cross(self, deed: Deed) -> Flying[None]:
        zone = yield from self._approach(deed, None)
        yield from self.navigator.travel(zone.at + unit(zone.at) * (zone.radius + 0.5))

    def _circle(self, deed: Deed) -> Flying[None]:
        drone, height = self.drone, deed.height or CRUISE_HEIGHT
        found = yield from self._approach(deed, deed.distance or ORBIT_GAP)
        center, radius = found.at, deed.distance or found.radius + ORBIT_GAP
        onto = center + radius * unit(drone.at - center)
        yield from drone.fly_straight(onto, drone.z, drone.facing(center - drone.at), within=0.15, speed=0.8)
        sense, speed = -1 if deed.clockwise else 1, deed.speed or 0.8
        swept, last, lead = 0.0, cmath.phase(drone.at - center), 0.3 * speed / radius  # it answers 0.3 s late
        while swept < deed.laps * math.tau - lead / 2:
            angle = cmath.phase(drone.at - center)
            swept, last = swept + sense * wrap(angle - last), angle
            velocity = towards(angle + lead * sense) * (1j * sense * speed + radius - abs(drone.at - center))
            yield self.navigator.slide(velocity, height, drone.facing(center - drone.at) + sense * 1.6 * lead)

    def _land(self, deed: Deed) -> Flying[None]:
        if deed.target is None:
            yield from self._descend(self.drone.at + 0.3 * self.drone.velocity, self.drone.yaw, 0.0)
            return
        found = yield from self._approach(deed, None)
        yield from self._descend(found.at, self.drone.yaw, found.height)

    def _dock(self, deed: Deed) -> Flying[None]:
        if not (yield from self.navigator.travel(0j, 1.1, within=0.5)):
            raise CannotError("There is no way back.")
        yield from self._descend(0j, self.drone.facing(1), 0.0)

    def _descend(self, spot: complex, yaw: float, surface: float) -> Flying[None]:
        drone = self.drone
        drone.tilt = -1.3
        while not drone.observation.landed:
            above, aligned = drone.height - surface, abs(spot - drone.at) < 0.07 and abs(yaw - drone.yaw) < 0.1
            sink = min(0.9, 0.3 + 0.5 * max(above - 0.3, 0.0)) if aligned or above > 0.7 else 0.0
            yield drone.command(drone.closing_on(spot, 0.8), yaw=yaw, climb=-sink)

    def _aisle_end(self, deed: Deed) -> Flying[None]:
        yield from self._down_aisle(0.9)

    def _lane(self, found: Found = lambda: False) -> Flying[Lane | None]:
        """The aisle ahead. From afar too little of its racks shows, so it flies on until enough does."""
        drone = self.drone
        ahead = drone.at + 9.0 * towards(drone.yaw)
        while (lane := fit_lane(drone)) is None and not found():
            if abs(ahead - drone.at) < 0.5 or (plan := self.navigator.steer(ahead)) is None:
                raise CannotError("There is no aisle ahead.")
            yield plan
        return lane

    def _down_aisle(self, short: float, found: Found = lambda: False) -> Flying[None]:
        """To that far `short` of its end."""
        drone, lane = self.drone, (yield from self._lane(found))
        while lane is not None and not found():
            # Far racks are seen edge on, so their end comes into view only as it nears.
            known = max(face.length_from(lane.at, lane.direction, self.senses.map, 3.0) for face in lane.faces)
            end = lane.at + lane.direction * (known - short)
            if known < 3.0 and abs(lane.at) < 2.0:  # it began at the last bay of another aisle
                lane = lane._replace(at=lane.at + lane.direction * (known + 3.0))
                continue
            if along(end - drone.at, lane.direction) < 0.2 or (plan := self.navigator.steer(end)) is None:
                return
            yield plan

    def _follow(self, deed: Deed) -> Flying[None]:
        drone, target, gap = self.drone, deed.target, deed.distance or FOLLOWING
        found = (target and self._quarry(target)) or (yield from self._search(deed))
        self.navigator.overflies = False
        while target is not None:
            found = self._quarry(target) or found
            lost, at = drone.time - found.time > 0.3, found.expected_at(drone.time, 1.0)
            left = abs(at - drone.at) - (0.6 if lost else gap)
            pace = GAIN * left + (0.0 if lost else along(found.velocity, unit(at - drone.at)))
            plan = self.navigator.steer(at, 1.7, min(pace, 1.8), at) if pace > 0.1 else None
            way = found.velocity if lost and found.velocity and left < 0.5 else at - drone.at
            yield plan or drone.command(yaw=drone.facing(way))
            if lost and left < 0.5 and drone.time - found.time > 3.0:
                found = yield from self._regain(target, found)

    def _quarry(self, target: Description) -> Sighting | None:
        """Until it knows who is meant, the nearest who may be."""
        unread = self.senses.unread(target)
        return self.senses.find(target) or min(unread, key=lambda one: abs(one.at - self.drone.at), default=None)

    def _regain(self, target: Description, last: Sighting) -> Flying[Sighting]:
        def seen() -> bool:
            return (now := self._quarry(target)) is not None and now.time > last.time

        yield from look_round(self.drone, seen)
        yield from explore(self.navigator, seen, near=lambda: last.expected_at(self.drone.time, 5.0))
        return self._quarry(target) or replace(last, time=self.drone.time)
