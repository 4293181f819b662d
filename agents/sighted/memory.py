"""What `sighted` remembers of its views. It is given nothing else."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from flyproof.agents.piloting.drone import Drone
from flyproof.agents.piloting.occupancy import RANGE, Mask
from flyproof.agents.piloting.senses import BY_NUMBER, MOVING, Inscription, Senses, Sighting
from flyproof.agents.sighted.eyes import PRINTED, View
from flyproof.core.frames import Floats
from flyproof.scenarios.meaning import Description

IMPASSABLE = ("rack", "wall", "loading_door")  # it never tries a gap in one, nor the top
MOVABLE = ("worker", "forklift")
SAME_PLACE = 0.5  # m; any further from where it was, and a pad could be its neighbour


class Memory(Senses):
    def __init__(self, drone: Drone, recognise: Callable[[Drone], View]) -> None:
        super().__init__(drone)
        self._recognise = recognise
        self._sightings: dict[int, Sighting] = {}
        self._read: dict[int, Inscription] = {}
        self._traffic: set[int] = set()

    def look(self) -> None:
        drone, view = self.drone, self._recognise(self.drone)
        if np.abs(drift := self._drift(view)).max() > 0.02:
            drone.correction -= drift
            drone.update(drone.observation)
            view = self._recognise(drone)
        for key, sighting in view.sightings.items():
            self._remember(key, sighting)
        self.inscriptions += [one for key, one in view.inscriptions.items() if key not in self._read]
        self._read = view.inscriptions | self._read

        def showing(test: Callable[[int, str], bool]) -> Mask:
            chosen = np.zeros(max(view.kinds, default=0) + 2, dtype=bool)  # the last stands for no object
            chosen[[key for key, kind in view.kinds.items() if test(key, kind)]] = True
            return chosen[view.owners]

        cloud = drone.cloud()
        near = np.abs(cloud.at - drone.at) < RANGE + 4.0
        mapped = near & ~showing(lambda key, kind: key in self._traffic or kind == "worker")
        self.map.add(drone, mapped, showing(lambda _, kind: kind not in MOVABLE))
        self.map.close(drone, cloud.at[near & (cloud.height < 2.5) & showing(lambda _, kind: kind in IMPASSABLE)])
        self.map.forbid(drone, cloud.at[near & showing(lambda _, kind: kind == "no_fly_zone")])
        self.map.mark_seen(drone)

    def _drift(self, view: View) -> Floats:
        """How far odometry has strayed, by the fixed thing in view that was seen first and the signs' heights."""
        signs = [(now, self._read[key]) for key, now in view.inscriptions.items() if key in self._read]
        signs = [(now, before) for now, before in signs if now.on not in MOVABLE]
        offsets = [
            view.sightings[key].at - before.at
            for key, before in self._sightings.items()
            if key in view.sightings and before.kind not in MOVABLE
        ]
        offsets += [now.at - before.at for now, before in signs]
        offset = next((offset for offset in offsets if abs(offset) < SAME_PLACE), 0j)
        return np.array([offset.real, offset.imag, signs[0][0].height - signs[0][1].height if signs else 0.0])

    def _remember(self, key: int, sighting: Sighting) -> None:
        before = self._sightings.get(key)
        if before is not None:
            sighting = replace(sighting, traits={**before.traits, **sighting.traits})
        if before is not None and sighting.kind not in MOVABLE:
            self._sightings[key] = replace(before, traits=sighting.traits)
            return
        if before is not None and sighting.time > before.time:
            velocity = (sighting.at - before.at) / (sighting.time - before.time)
            if abs(velocity) > MOVING and key not in self._traffic:
                self._traffic.add(key)
                self.map.vacate(before.at, before.radius + 0.3)
            moved = sighting.time if abs(velocity) > MOVING else before.moved
            sighting = replace(sighting, velocity=velocity, moved=moved)
        if sighting.kind == "worker":
            self._traffic.add(key)
        self._sightings[key] = sighting

    def matching(self, description: Description) -> list[Sighting]:
        return [one for one in self._sightings.values() if _fits(one, description)]

    def unread(self, description: Description) -> list[Sighting]:
        if description.anchor is not None and self.find(description.anchor) is None:
            return self.unread(description.anchor)
        return [one for one in self._sightings.values() if _fits(one, description) is None]

    def traffic(self) -> list[Sighting]:
        return [one for key, one in self._sightings.items() if key in self._traffic]


def _fits(one: Sighting, description: Description) -> bool | None:
    """None if that turns on print which has not been read."""
    asked = {*description.traits, *description.without, *["tag"] * (description.relation in BY_NUMBER)}
    unread = asked.intersection(PRINTED).difference(one.traits)
    has = all(one.traits.get(name) == text for name, text in description.traits.items() if name not in unread)
    if one.kind != description.kind or not has or description.without.items() & one.traits.items():
        return False
    return None if unread else True
