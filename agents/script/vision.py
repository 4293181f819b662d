"""The script's senses among the racks: a map from depth, and a memory of coloured blobs. It reads no sign or label."""

from dataclasses import replace

import numpy as np

from flyproof.agents.piloting.drone import Drone
from flyproof.agents.piloting.occupancy import RANGE, cells_of, layer_of
from flyproof.agents.piloting.senses import Senses, Sighting
from flyproof.agents.script.blobs import COLORS, DULL, Blob, colors_of, find_blobs, misfit
from flyproof.agents.script.movers import MoverTracker, is_fixture
from flyproof.agents.script.people import Follower
from flyproof.agents.script.vocabulary import KINDS
from flyproof.scenarios.meaning import Description

RIVALS = ("drum", "crate", "cone", "bin", "forklift")  # a blob is of a kind if it fits none of these much better
WORST_FIT = 4.0


class Vision(Senses):
    def __init__(self, drone: Drone, heeds_zones: bool) -> None:
        super().__init__(drone)
        self._heeds_zones = heeds_zones
        self._tracker = MoverTracker()
        self._blobs: list[tuple[Blob, float]] = []  # each with the distance from which it was seen
        self._follower = Follower()
        self._searched: dict[bool, float] = {}  # when it last looked for flat things, and for upright ones

    def look(self) -> None:
        drone = self.drone
        if drone.is_blind:
            return
        cloud, moving = drone.cloud(), self._tracker.update(drone, self.map)
        for mover in self._tracker.movers:
            self.map.vacate(mover.at, mover.radius + 0.3)
        mapped = (np.abs(cloud.at - drone.at) < RANGE) & ~moving
        fixed = mapped & (cloud.height > 2.35)
        fixed[mapped] |= is_fixture(self.map, cloud.at[mapped])
        self.map.add(drone, mapped, fixed)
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
            self._follower.update(self.drone, self.map, description.traits)
            return [self._follower.seen] if self._follower.seen else []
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


def _is_same(one: Blob, other: Blob) -> bool:
    return one.color == other.color and abs(one.center - other.center) < 0.5 + one.width / 3


def _misfit(blob: Blob, kind: str, scaled: bool) -> float:
    """If `scaled`, the words say that such things come in several sizes."""
    sizes = (0.7, 1.0, 1.4) if scaled else (1.0,)
    return min(misfit(replace(blob, height=blob.height / by, width=blob.width / by), kind, None, True) for by in sizes)
