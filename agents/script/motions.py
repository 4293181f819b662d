"""The script's flights on an open floor: one look from the start, and then dead reckoning."""

import cmath
import math
import re

import numpy as np

from flyproof.agents.piloting.drone import Drone, Flying, along, towards, unit
from flyproof.agents.script.blobs import COLORS, Blob, colors_of, find_blobs, misfit
from flyproof.agents.script.vocabulary import NUMBER, USUAL_COLORS, color_in, kind_in, number, ordinal_in
from flyproof.core.frames import wrap
from flyproof.scenarios.meaning import Meaning

USUAL_DISTANCE = 5.5  # m ahead, where the script flies when it sees no target
ORBIT_RADIUS = 1.9
PLACE = r"(left|right)(?: side)? of|in front of|near side|behind|far side"


def is_motion(deeds: Meaning, drone: Drone) -> bool:
    """Whether one of these flights is the better way to do what was understood as those deeds."""
    if len(deeds) != 1 or (target := deeds[0].target) is None:
        return not deeds
    if deeds[0].verb == "circle":
        return deeds[0].distance is None
    if deeds[0].verb == "follow" or deeds[0].here or target.kind == "loading_door" or target.anchor or target.without:
        return False
    if "tag" in target.traits or (target.relation and not target.traits):
        return False
    return not (deeds[0].verb == "go_to" and target.traits and _is_hemmed_in(drone))


def _is_hemmed_in(drone: Drone) -> bool:
    """Whether near, upright things fill much of the image, as an aisle's racks do."""
    if drone.is_blind:
        return False
    cloud = drone.cloud()
    return bool(np.mean((cloud.height > 0.3) & (np.abs(cloud.at - drone.at) < 5.0)) > 0.25)


class Motions:
    """Flies one instruction."""

    def __init__(self, drone: Drone, words: str) -> None:
        self._drone, self._floor = drone, drone.floor
        self._words = re.sub(r"right (through|between|to the back)", r"\1", words)
        self._kind, self._color = kind_in(words), color_in(words)
        side = self._says("left|right")
        self._side = 0 if side is None else 1 if side[0] == "left" else -1

    def _says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self._words)

    def fly(self) -> Flying[None]:
        """The manoeuvre that the words ask for."""
        if self._says("aisle"):
            return self._aisle()
        if self._says(r"\ban s\b|slalom|zigzag|wavy"):
            return self._weave()
        if self._color is None:
            return self._search(self._kind) if self._kind else self._move()
        if self._says("line|stripe|marking|path|lane|tape") and not self._kind:
            return self._lane()
        if self._says("away from|back from|further from|backward|straight back"):
            return self._nudge(-1.5)
        if self._says(r"(closer|nearer) to|so that you get|\b(forwards?|ahead)\b(?! of| and)") and not self._says(
            r"through|\bland|(touch|set) down"
        ):
            return self._nudge(1.3)
        if self._says("towards") and not self._says("until"):
            return self._nudge(1.3)
        if count := ordinal_in(self._words):
            return self._counted(count)
        if self._says("between|each side|the (two|pair of) .*(through|split)|(through|split).* the (two|pair of)"):
            return self._between()
        if self._says("clockwise"):
            return self._orbit()
        if self._kind == "pad" or self._says(r"\bland|(touch|set|come|put) down|down on|rest on|onto|on top of"):
            return self._land()
        if self._kind in ("hoop", "gate"):
            return self._traverse()
        if (place := self._says(PLACE)) and (which := re.search("left|right", self._words.replace(place[0], "", 1))):
            return self._beside(place[0], which[0])
        return self._bypass() if self._side else self._stop_before(self._find()[0])

    def _find(self, count: int = 1) -> list[Blob]:
        """The blobs that fit the words best, or guesses abreast of each other."""
        if self._drone.is_blind:
            return [Blob(USUAL_DISTANCE + 2j * (index - (count - 1) / 2)) for index in range(count)]
        blobs = find_blobs(self._drone.cloud(), self._drone.at, flat=self._kind == "pad")
        return sorted(blobs, key=self._misfit)[:count] or [Blob(USUAL_DISTANCE)]

    def _misfit(self, blob: Blob) -> float:
        return misfit(blob, self._kind or "drum", self._color) + max(0.0, abs(blob.center) - 8.5) / 2

    def _move(self) -> Flying[None]:
        fly, side = self._drone.fly_straight, self._side
        if angle := self._says(r"(\d+) ?(degrees|°)|quarter|half a turn"):
            degrees = int(angle[1]) if angle[1] else 270 if self._says("three q") else 90 if self._says("quar") else 180
            yield from fly(0j, yaw=math.radians(degrees) * (side or (1 if self._says("counter|anti") else -1)))
        elif length := self._says(rf"({NUMBER}) ?(m\b|met)"):
            metres = number(length[1])
            if side:
                yield from fly(1j * side * metres)
            elif self._says(r"(?<!back )(?<!end )up(wards)?\b|higher|climb|ascend|rise"):
                yield from fly(0j, metres)
            elif self._says("down|lower|descend|sink|drop"):
                yield from fly(0j, -metres)
            else:
                yield from fly(-metres if self._says("back|reverse") else metres)
        elif side:
            yield from fly(0j, yaw=side * math.pi / 2)
            yield from fly(2.5j * side, yaw=side * math.pi / 2)

    def _weave(self) -> Flying[None]:
        said = self._says(rf"({NUMBER}) (bends|curves)")
        bends = round(number(said[1])) if said else 2
        # A curve to the left bulges to the right of the line from start to end.
        curves = self._says(r"curving|bending|(curve|bend) (left|right)|(left|right) bend|bend is to")
        swing = -self._side if curves else self._side
        for bend in range(bends):
            yield from self._drone.fly_straight(2.2 * (bend + 0.5) + 0.8j * swing * (-1) ** bend, within=0.2)
        yield from self._drone.fly_straight(2.2 * bends)

    def _nudge(self, metres: float) -> Flying[None]:
        """Towards the target, and facing it."""
        way = unit(self._find()[0].center)
        yield from self._drone.fly_straight(metres * way, yaw=cmath.phase(way))

    def _stop_before(self, blob: Blob, gap: float = 0.9) -> Flying[None]:
        center = blob.center
        yield from self._drone.fly_straight(center - (blob.width / 2 + gap) * unit(center), yaw=cmath.phase(center))

    def _counted(self, count: int) -> Flying[None]:
        blobs = self._find(4 if self._drone.is_blind else 5)
        row = [blob for blob in blobs if self._misfit(blob) < self._misfit(blobs[0]) + 3]
        row.sort(key=lambda blob: -self._side * cmath.phase(blob.center))
        yield from self._stop_before(row[min(count, len(row)) - 1], gap=0.75)

    def _through(self, center: complex, across: complex, z: float) -> Flying[None]:
        """An opening that spans the direction `across`."""
        normal = unit(1j * across) or unit(center)
        normal *= 1 if along(normal, unit(center)) > 0 else -1
        yield from self._drone.fly_straight(center - 1.3 * normal, z)
        yield from self._drone.fly_straight(center + normal, z)

    def _between(self) -> Flying[None]:
        pair = self._find(2)
        one, other = pair[0].center, pair[-1].center
        yield from self._through((one + other) / 2, one - other, self._floor + 0.6)

    def _traverse(self) -> Flying[None]:
        blob = self._find()[0]
        if blob.cloud is None:
            yield from self._through(blob.center, 0j, 0.0)
            return
        rim = blob.cloud.at[blob.cloud.height > blob.height - 1.2]
        mean = complex(rim.mean())
        across = towards(cmath.phase(((rim - mean) ** 2).sum()) / 2)  # the axis of greatest spread
        spread = ((rim - mean) / across).real
        center = mean + across * (spread.min() + spread.max()) / 2
        yield from self._through(center, across, self._floor + blob.height - float(np.ptp(spread)) / 2)

    def _orbit(self) -> Flying[None]:
        drone, center = self._drone, self._find()[0].center
        sense = 1 if self._says("counter|anti") else -1
        yield from drone.fly_straight(center - ORBIT_RADIUS * unit(center), yaw=cmath.phase(center), within=0.2)
        swept, last = 0.0, cmath.phase(drone.at - center)
        while swept < math.tau + 0.2:
            angle = cmath.phase(drone.at - center)
            swept, last = swept + sense * wrap(angle - last), angle
            velocity = towards(angle + 0.15 * sense) * (1j * sense + ORBIT_RADIUS - abs(drone.at - center))
            yield drone.command(velocity, 0.0, drone.facing(center - drone.at) + 0.25 * sense)

    def _land(self) -> Flying[None]:
        drone, blob = self._drone, self._find()[0]
        yield from drone.fly_straight(blob.center, max(0.0, self._floor + blob.height + 0.4), within=0.08)
        while True:
            yield drone.command(blob.center - drone.at, climb=-0.5)

    def _beside(self, place: str, which: str) -> Flying[None]:
        blob = sorted(self._find(2), key=lambda one: cmath.phase(one.center))[-1 if which == "left" else 0]
        center, gap = blob.center, blob.width / 2 + 1
        way = 1j if "left" in place else -1j if "right" in place else -1 if re.search("front|near", place) else 1
        way *= towards(cmath.phase(center) / 2)  # between the start's heading and the line of sight
        if abs(way - unit(center)) < 1:
            yield from self._drone.fly_straight(center + gap * way * 1j, within=0.3)
        yield from self._drone.fly_straight(center + gap * way)

    def _bypass(self) -> Flying[None]:
        blob = self._find()[0]
        side = -self._side if self._says(r"\bit (is )?(on|to) your") else self._side
        onward = unit(blob.center)
        abeam = blob.center + (blob.width / 2 + 1) * 1j * side * onward
        yield from self._drone.fly_straight(abeam - onward, within=0.3)
        yield from self._drone.fly_straight(abeam + 1.7 * onward)

    def _search(self, kind: str) -> Flying[None]:
        drone, blobs = self._drone, []
        if drone.is_blind:
            return
        for sixth in range(6):
            yield from drone.fly_straight(0j, yaw=sixth * math.tau / 6)
            seen = find_blobs(drone.cloud(), drone.at, reach=7.6)
            # One at the edge of the image may be cut off, and is whole in the next.
            blobs += [blob for blob in seen if abs(drone.facing(blob.center) - drone.yaw) < 0.62]
        if blobs := [blob for blob in blobs if blob.color != "black"]:
            center = min(blobs, key=lambda blob: misfit(blob, kind, USUAL_COLORS.get(kind))).center
            drone.tilt = -0.4
            yield from drone.fly_straight(center - 1.7 * unit(center), yaw=drone.facing(center))

    def _lane(self) -> Flying[None]:
        """Always to the nearest paint that has not been flown over."""
        drone, paint = self._drone, np.zeros(0, complex)
        visited: list[complex] = []
        drone.tilt = -0.75
        while not drone.is_blind:
            cloud = drone.cloud()
            floor = cloud.where((abs(cloud.height) < 0.03) & (abs(cloud.at - drone.at) < 4.5))
            painted = colors_of(floor.rgb) == COLORS.index(self._color or "white")
            if self._color == "white" and len(floor.rgb):
                painted &= floor.rgb.max(axis=1) > np.median(floor.rgb.max(axis=1)) + 35
            paint = np.unique(np.append(paint, floor.at[painted].round(1)))
            left = paint[abs(paint[:, None] - visited).min(axis=1) > 0.6] if visited else paint[paint.real > 1.8]
            if not len(left):
                return
            step = complex(left[abs(left - drone.at).argmin()]) - drone.at
            if visited and abs(step) > 1.3:
                return
            if visited or abs(step) < 0.5:
                visited.append(drone.at)
            yield drone.command(0.65 * unit(step), 0.0, drone.facing(step))

    def _aisle(self) -> Flying[None]:
        drone = self._drone
        cloud = None if drone.is_blind else drone.cloud()
        racks = np.zeros(0, complex) if cloud is None else cloud.at[(cloud.height > 0.3) & (cloud.height < 4)]
        racks = racks[(racks.real > 5) & (racks.real < 12.5) & (abs(racks.imag) < 11)]
        if not ((racks.imag > 1).any() and (racks.imag < -1).any()):
            yield from drone.fly_straight(4.5 + 5.6j * self._side)
            yield from drone.fly_straight(16 + 5.6j * self._side)
            return

        def sharpness(yaw: float) -> float:
            return float((np.histogram((racks * towards(-yaw)).imag, np.arange(-12, 12, 0.1))[0] ** 2.0).sum())

        yaw = max(np.radians(np.arange(-9, 9.1, 0.5)).tolist(), key=sharpness)
        racks = racks * towards(-yaw)
        left, right = racks.imag[racks.imag > 0].min(initial=3), racks.imag[racks.imag < 0].max(initial=-3)
        middle = (left + right) / 2 + self._side * (left - right + 2.4)  # two racks stand back to back
        yield from drone.fly_straight((np.percentile(racks.real, 3) - 1.5 + 1j * middle) * towards(yaw), yaw=yaw)
        while (depth := drone.observation.depth) is not None and np.median(depth[44:50, 60:68]) > 2.2:
            yield drone.command(towards(yaw) * (1.2 + 1j * (middle - (drone.at * towards(-yaw)).imag)), 0.0, yaw)
