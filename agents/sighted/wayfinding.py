"""Finding an aisle by its signs, and a slot or a shelf by its labels."""

import math
import re
from functools import partial
from typing import NamedTuple

from flyproof.agents.piloting.drone import Flying, along, towards
from flyproof.agents.piloting.pilot import IN_SIGHT, CannotError, Pilot
from flyproof.agents.piloting.racks import READING, Face, fly_along
from flyproof.agents.piloting.searching import Found, explore, look_round
from flyproof.agents.piloting.senses import Inscription
from flyproof.scenarios.meaning import Deed

LABEL = re.compile(r"(.+)-(\d+)-(\d+)")
NARROWEST = 1.8  # m; an aisle is taken to be so until both its sides have been read
WIDEST = 3.0
USUAL_BAY = 1.9  # m; likewise the shortest
USUAL_PITCH = 0.8  # m between shelves; likewise the least


class Label(NamedTuple):
    aisle: str
    bay: int
    shelf: int
    at: complex
    height: float
    normal: complex

    @property
    def onward(self) -> complex:
        """Towards the higher bays: odd ones are on the left."""
        return self.normal * (1j if self.bay % 2 else -1j)


class SignReader(Pilot):
    """Knows how warehouses are numbered, and nothing of this one."""

    _labels: tuple[Label, ...] = ()
    _parsed = 0  # inscriptions

    def _read(self, aisle: str | None = None) -> list[Label]:
        """The labels read so far, of one aisle or of all."""
        for one in self.senses.inscriptions[self._parsed :]:
            if match := LABEL.fullmatch(one.text):
                self._labels += (Label(match[1], int(match[2]), int(match[3]), one.at, one.height, one.normal),)
        self._parsed = len(self.senses.inscriptions)
        return [label for label in self._labels if aisle in (None, label.aisle)]

    def _nearest(self, labels: list[Label]) -> Label:
        return min(labels, key=lambda label: abs(label.at - self.drone.at))

    def _signs(self) -> list[Inscription]:
        return [one for one in self.senses.inscriptions if one.on in ("sign", "rack") and one.text.isalpha()]

    def _enter(self, aisle: str | None) -> Flying[str]:
        """Fly until one of its labels has been read. None is the aisle ahead, whose name this returns."""
        drone = self.drone
        if aisle is None:
            ahead = drone.at + 4.0 * towards(drone.yaw)
            while not self._read() and abs(ahead - drone.at) > 0.3 and (plan := self.navigator.steer(ahead, speed=0.7)):
                yield plan
            if not self._read():
                raise CannotError("There is no aisle ahead.")
            return self._nearest(self._read()).aisle
        tried: list[complex] = []

        def mouth() -> complex | None:
            # A hanging sign is over the mouth; one on a rack's end is beside it.
            places = [
                (sign.on != "sign", sign.at + sign.normal * (-0.4 if sign.on == "sign" else 1.2))
                for sign in self._signs()
                if sign.text == aisle
            ]
            places = [(beside, at) for beside, at in places if all(abs(at - other) > 1.0 for other in tried)]
            return min(places, key=lambda place: abs(place[1] - drone.at) + 4.0 * place[0])[1] if places else None

        def has_clue() -> bool:
            return bool(self._read(aisle)) or mouth() is not None

        yield from look_round(drone, has_clue)
        while not self._read(aisle):
            yield from explore(self.navigator, has_clue, near=partial(self._guess, aisle))
            if not has_clue():
                raise CannotError(f"There is no aisle {aisle}.")
            while not self._read(aisle) and (goal := mouth()) is not None:
                if abs(goal - drone.at) > 0.5 and (plan := self.navigator.steer(goal)):
                    yield plan
                else:
                    tried.append(goal)
                    yield from look_round(drone, partial(self._read, aisle), self._side_of(aisle))
        return aisle

    def _search_aisle(self, aisle: str | None, found: Found) -> Flying[None]:
        if aisle is None:
            yield from super()._search_aisle(aisle, found)
            return
        drone = self.drone
        yield from self._enter(aisle)
        self.senses.in_scope = partial(self._is_in, aisle)
        first = self._nearest(self._read(aisle))
        for direction in (first.onward, -first.onward)[: 1 + (_pair(first.bay) > 1)]:
            while not found():
                face = self._face(aisle, first.bay % 2 == 1)
                known = face.length_from(first.at, direction, self.senses.map, 3.0)
                goal = face.before(first.at + direction * max(known - IN_SIGHT, 0.0))
                if abs(goal - drone.at) > 0.4 and (plan := self.navigator.steer(goal)):
                    yield plan
                elif abs(drone.facing(direction) - drone.yaw) > 0.2:
                    yield drone.command(yaw=drone.facing(direction))
                else:
                    break

    def _is_in(self, aisle: str, at: complex) -> bool:
        """Whether that place is between its racks, as far as they are known."""
        label = min(self._read(aisle), key=lambda label: abs(label.at - at))
        onward = along(at - label.at, label.onward)
        face = self._face(aisle, label.bay % 2 == 1)
        known = face.length_from(label.at, label.onward * math.copysign(1.0, onward), self.senses.map, 3.0)
        return 0.0 < along(at - label.at, label.normal) < WIDEST and abs(onward) < known + 0.3

    def _side_of(self, aisle: str) -> int:
        """Which way to turn, from its mouth, to look into it."""
        ends = [sign for sign in self._signs() if sign.text == aisle and sign.on == "rack"]
        inward = -min(ends, key=lambda sign: abs(sign.at - self.drone.at)).normal if ends else towards(self.drone.yaw)
        return 1 if self.drone.facing(inward) >= self.drone.yaw else -1

    def _guess(self, aisle: str) -> complex:
        """Where its sign may be: letters run in order."""
        signs = sorted(self._signs(), key=lambda sign: abs(ord(sign.text[0]) - ord(aisle[0])))
        if not signs:
            return self.drone.at
        nearest = signs[0]
        others = [sign for sign in signs if abs(ord(sign.text[0]) - ord(nearest.text[0])) == 1]
        if not others:
            return nearest.at
        other = min(others, key=lambda sign: abs(sign.at - nearest.at))
        steps = (ord(aisle[0]) - ord(nearest.text[0])) / (ord(nearest.text[0]) - ord(other.text[0]))
        return nearest.at + (nearest.at - other.at) * min(max(steps, -2), 2)

    def _face(self, aisle: str, odd: bool) -> Face:
        labels = self._read(aisle)
        one = self._nearest([label for label in labels if label.bay % 2 == odd] or labels)
        across = [along(label.at - one.at, one.normal) for label in labels if (label.bay - one.bay) % 2]
        width = across[0] if across else NARROWEST
        if one.bay % 2 == odd:
            return Face(one.at, one.normal, min(width / 2, READING))
        return Face(one.at + width * one.normal, -one.normal, min(width / 2, READING))

    def _shelf_height(self, aisle: str, shelf: int) -> float:
        """Of its labels: as read, or else in step with the others."""
        heights = {label.shelf: label.height for label in self._read(aisle)}
        nearest, low, high = min(heights, key=lambda each: abs(each - shelf)), min(heights), max(heights)
        pitch = (heights[high] - heights[low]) / (high - low) if high > low else USUAL_PITCH
        return max(heights[nearest] + pitch * (shelf - nearest), 0.3)

    def _face_slot(self, deed: Deed) -> Flying[None]:
        drone, bay, shelf = self.drone, deed.bay or 1, (deed.shelves or (1,))[0]
        aisle = yield from self._enter(deed.aisle)
        while True:
            labels, face = self._read(aisle), self._face(aisle, bay % 2 == 1)
            one = min(labels, key=lambda label: abs(_pair(label.bay) - _pair(bay)))
            other = max(labels, key=lambda label: abs(_pair(label.bay) - _pair(one.bay)))
            apart = _pair(other.bay) - _pair(one.bay)
            length = along(other.at - one.at, one.onward) / apart if apart else USUAL_BAY
            goal = face.before(one.at + one.onward * length * (_pair(bay) - _pair(one.bay)))
            height, left = self._shelf_height(aisle, shelf) + 0.3, abs(goal - drone.at)
            if left < 1.0:
                yaw, drone.tilt = drone.facing(-face.normal), 0.0
                if (
                    left < 0.15
                    and abs(self.navigator.allowed(height) - drone.height) < 0.1
                    and abs(yaw - drone.yaw) < 0.1
                ):
                    break
                yield self.navigator.slide(drone.closing_on(goal, 0.7), height, yaw)
            elif plan := self.navigator.steer(goal, min(max(height, 1.1), 2.6)):
                yield plan
            else:
                raise CannotError("There is no way to that slot.")
        if not any((label.bay, label.shelf) == (bay, shelf) for label in self._read(aisle)):
            raise CannotError(f"Aisle {aisle} has no bay {bay} with a shelf {shelf}.")
        yield from self._wait(1.0)

    def _scan(self, deed: Deed) -> Flying[None]:
        drone = self.drone
        aisle = yield from self._enter(deed.aisle)
        sides = [side == "left" for side in deed.sides or ("left", "right")]
        while True:
            first = self._nearest(self._read(aisle))
            goal = self._face(aisle, sides[0]).before(first.at - 0.5 * first.onward * (_pair(first.bay) == 1))
            if abs(goal - drone.at) < 0.3:
                break
            if (plan := self.navigator.steer(goal)) is None:
                raise CannotError(f"There is no way into aisle {aisle}.")
            yield plan
        yield from self._look_across(aisle, sides[0])
        shelves, direction = list(deed.shelves or (1,)), first.onward
        if _pair(first.bay) > 1:  # it came in at the far end, or began inside
            seen = self._face(aisle, sides[0]).length_from(first.at, direction, self.senses.map)
            direction *= 1 if seen < 2.0 else -1
            yield from fly_along(
                self.navigator, self._face(aisle, sides[0]), direction, lambda: drone.height, lambda: ()
            )
            direction = -direction
        for odd in sides:
            yield from self._look_across(aisle, odd)
            for shelf in shelves:
                labels = partial(self._row, aisle)
                height = partial(self._shelf_height, aisle, shelf)
                yield from fly_along(self.navigator, self._face(aisle, odd), direction, height, labels)
                direction = -direction
                if not deed.shelves and odd == sides[0] and (yield from self._has_shelf(aisle, odd, shelf + 1)):
                    shelves.append(shelf + 1)
            shelves.reverse()

    def _look_across(self, aisle: str, odd: bool) -> Flying[None]:
        """Until a label of that side has been read, the aisle's width is a guess."""
        drone, until = self.drone, self.drone.time + 8.0
        while drone.time < until and not any(label.bay % 2 == odd for label in self._read(aisle)):
            facing = self._nearest(self._read(aisle))
            goal, drone.tilt = self._face(aisle, not odd).before(facing.at), -0.2
            yield self.navigator.slide(drone.closing_on(goal, 0.7), drone.height, drone.facing(facing.normal))

    def _row(self, aisle: str) -> list[complex]:
        """The places of its labels. Those of both sides count, since bays face each other."""
        return [label.at for label in self._read(aisle)]

    def _has_shelf(self, aisle: str, odd: bool, shelf: int) -> Flying[bool]:
        """Look up from the shelf under it."""
        drone, face, until = self.drone, self._face(aisle, odd), self.drone.time + 3.0
        goal, height = face.before(self._nearest(self._read(aisle)).at), drone.height + 0.7
        drone.tilt = math.radians(20)
        while not (found := any(label.shelf == shelf for label in self._read(aisle))) and drone.time < until:
            yield self.navigator.slide(drone.closing_on(goal, 0.5), height, drone.facing(-face.normal))
        return found


def _pair(bay: int) -> int:
    """Bays 1 and 2 face each other, and so on."""
    return (bay + 1) // 2
