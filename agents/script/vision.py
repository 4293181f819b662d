"""The script's senses among the racks: a map from depth, and a memory of coloured blobs. It reads no sign or label."""

from dataclasses import replace

import numpy as np

from flyproof.agents.piloting.drone import Drone
from flyproof.agents.piloting.occupancy import RANGE, cells_of, layer_of
from flyproof.agents.piloting.senses import Senses, Sighting
from flyproof.agents.script.blobs import COLORS, DULL, Blob, colors_of, find_blobs, misfit
from flyproof.agents.script.movers import MoverTracker
from flyproof.agents.script.vocabulary import KINDS, color_in
from flyproof.scenarios.meaning import Description

RIVALS = ("drum", "crate", "cone", "bin", "forklift")  # a blob is of a kind if it fits none of these much better
WORST_FIT = 4.0
GARMENTS = {"headwear": (1.45, 2.0), "upper": (0.95, 1.4), "lower": (0.55, 0.85)}  # m above the floor


class Vision(Senses):
    def __init__(self, drone: Drone, heeds_zones: bool) -> None:
        super().__init__(drone)
        self._heeds_zones = heeds_zones
        self._tracker = MoverTracker()
        self._blobs: list[tuple[Blob, float]] = []  # each with the distance from which it was seen
        self._followed: Sighting | None = None
        self._searched: dict[bool, float] = {}  # when it last looked for flat things, and for upright ones

    def look(self) -> None:
        drone = self.drone
        if drone.is_blind:
            return
        cloud, moving = drone.cloud(), self._tracker.update(drone)
        for mover in self._tracker.movers:
            self.map.vacate(mover.at, mover.radius + 0.3)
        self.map.add(drone, (np.abs(cloud.at - drone.at) < RANGE) & ~moving)
        self.map.mark_seen(drone)
        if self._heeds_zones:
            floor = cloud.where((cloud.height < 0.015) & (np.abs(cloud.at - drone.at) < 7.0))
            self.map.forbid(drone, floor.at[colors_of(floor.rgb) == COLORS.index("red")])

    def traffic(self) -> list[Sighting]:
        return self._tracker.movers

    def matching(self, description: Description) -> list[Sighting]:
        kind, color = description.kind, description.traits.get("color")
        if self.drone.is_blind or kind not in (*KINDS, "worker"):
            return []
        if kind == "worker":
            return self._wearer(description)
        self._collect(flat=kind == "pad")
        scaled = description.relation in ("tallest", "shortest")
        fits = []
        for blob, _ in self._blobs:
            if color in (None, blob.color) and blob.color != description.without.get("color"):
                errors = {each: _misfit(blob, each, scaled) for each in (kind, *RIVALS)}
                if errors[kind] < min(WORST_FIT, min(errors.values()) + 0.7):
                    fits.append((errors[kind], Sighting(kind, blob.center, blob.width / 2, blob.height, 0.0)))
        return [sighting for _, sighting in sorted(fits, key=lambda fit: fit[0])]

    def _collect(self, flat: bool) -> None:
        """Whatever of one colour stands alone on the floor. The nearest whole view of each is kept."""
        drone = self.drone
        if drone.time < self._searched.get(flat, -1.0) + 0.35:
            return
        self._searched[flat] = drone.time
        cloud = drone.cloud()
        raised = (cloud.height > 0.015) & (cloud.height < 0.08) if flat else (cloud.height > 0.1) & (cloud.height < 3.4)
        cloud = cloud.where(raised & (np.abs(cloud.at - drone.at) < RANGE))
        colors = colors_of(cloud.rgb)
        for color in np.flatnonzero(np.bincount(colors, minlength=DULL)[:DULL] >= 6):
            for blob in find_blobs(cloud.where(colors == color), drone.at, flat, RANGE, least=6):
                distance = abs(blob.center - drone.at)
                whole = abs(drone.facing(blob.center - drone.at) - drone.yaw) + blob.width / 2 / distance < 0.76
                if whole and distance > 1.1 * drone.height + 0.4 and self._stands_alone(blob):
                    same = [old for old in self._blobs if _is_same(blob, old[0])]
                    if all(distance < before + 0.1 for _, before in same):
                        self._blobs = [old for old in self._blobs if old not in same] + [(blob, distance)]

    def _stands_alone(self, blob: Blob) -> bool:
        """Unlike a rack's post or load, it starts at the floor and has nothing over it."""
        assert blob.cloud is not None
        row, column = cells_of(blob.center)
        above = max(int(layer_of(blob.height)) + 1, 1)
        return bool(blob.cloud.height.min() < 0.4) and not self.map.occupied[row, column, above : above + 3].any()

    def _wearer(self, description: Description) -> list[Sighting]:
        """The clump of the right colour at chest height that has the other colours above or below it."""
        drone, last = self.drone, self._followed
        if last is None or last.time < drone.time:
            cloud = drone.cloud()
            cloud = cloud.where((cloud.height > 0.5) & (cloud.height < 2.0) & (np.abs(cloud.at - drone.at) < 8.0))
            colors, worn = colors_of(cloud.rgb), []
            for slot in sorted(description.traits, key=lambda slot: slot != "upper"):
                (low, high), color = GARMENTS[slot], color_in(description.traits[slot]) or "black"
                worn.append(cloud.where((colors == COLORS.index(color)) & (cloud.height > low) & (cloud.height < high)))
            scores = {}
            for blob in find_blobs(worn[0], drone.at, least=4) if worn else ():
                apart = 0.0 if last is None else abs(blob.center - last.expected_at(drone.time))
                missing = sum(not (np.abs(other.at - blob.center) < 0.45).any() for other in worn[1:])
                if blob.width < 0.9 and not self.map.occupied[(*cells_of(blob.center), slice(4, 6))].any():
                    scores[blob.center] = apart + 1.2 * missing - (0.0 if last is None else drone.time - last.time)
            if scores and scores[at := min(scores, key=scores.__getitem__)] < (1.0 if last is None else 1.7):
                seen = Sighting("worker", at, 0.3, 1.8, drone.time)
                if last is not None:
                    seen = replace(seen, velocity=(2 * last.velocity + (at - last.at) / (drone.time - last.time)) / 3)
                self._followed = seen
                self.map.vacate(at, 0.7)
        return [] if self._followed is None else [self._followed]


def _is_same(one: Blob, other: Blob) -> bool:
    return one.color == other.color and abs(one.center - other.center) < 0.5 + one.width / 3


def _misfit(blob: Blob, kind: str, scaled: bool) -> float:
    """If `scaled`, the words say that such things come in several sizes."""
    sizes = (0.7, 1.0, 1.4) if scaled else (1.0,)
    return min(misfit(replace(blob, height=blob.height / by, width=blob.width / by), kind, None, True) for by in sizes)
