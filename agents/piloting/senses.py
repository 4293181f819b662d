"""What a pilot knows of its surroundings, however it recognises them."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from flyproof.agents.piloting.drone import Drone, along, unit
from flyproof.agents.piloting.occupancy import Occupancy, cells_of
from flyproof.scenarios.meaning import Description

MOVING = 0.15  # m/s
BY_NUMBER = ("highest", "lowest")  # relations for which every candidate must have been read


@dataclass(frozen=True)
class Sighting:
    """An object as it was last seen, in the start frame."""

    kind: str
    at: complex
    radius: float
    height: float  # of its top above the floor
    time: float
    yaw: float | None = None
    velocity: complex = 0j
    moved: float = -math.inf  # when it was last seen to move
    traits: Mapping[str, str] = field(default_factory=dict)

    def expected_at(self, time: float, patience: float = 3.0) -> complex:
        """Had it kept its course for up to `patience` seconds."""
        return self.at + self.velocity * min(time - self.time, patience)


class Inscription(NamedTuple):
    """A sign or label that has been read."""

    text: str
    on: str  # the kind of object that bears it
    at: complex
    height: float
    normal: complex


class Senses(ABC):
    """Builds a map and a memory of objects from one observation after another."""

    def __init__(self, drone: Drone) -> None:
        self.drone, self.map = drone, Occupancy()
        self.inscriptions: list[Inscription] = []
        self.in_scope: Callable[[complex], bool] = lambda _: True  # whether the words may mean a thing at that place

    @abstractmethod
    def look(self) -> None:
        """Take in the drone's latest observation."""

    @abstractmethod
    def matching(self, description: Description) -> list[Sighting]:
        """Everything seen so far that has its kind and traits, the likeliest first. Its relation plays no part."""

    @abstractmethod
    def traffic(self) -> list[Sighting]:
        """People and vehicles that were seen to move, and are not in the map."""

    def unread(self, description: Description) -> list[Sighting]:
        """Those that may turn out to match, once what is printed on them has been read."""
        return []

    def is_forbidden(self, at: complex) -> bool:
        """Whether that place is among the markings of a no-fly zone that have been seen. It may hide those under it."""
        row, column = cells_of(at)
        return bool(self.map.forbidden[row - 3 : row + 4, column - 3 : column + 4].any())

    def find(self, description: Description) -> Sighting | None:
        """The one among those seen so far that the words single out."""
        candidates = [one for one in self.matching(description) if self.in_scope(one.at)]
        anchor = None if description.anchor is None else self.find(description.anchor)
        if not candidates or (description.anchor is not None and anchor is None):
            return None
        if description.relation in BY_NUMBER and self.unread(description):
            return None
        if description.relation is None:
            return candidates[0]
        candidates = [one for one in candidates if one != anchor] or candidates
        return min(candidates, key=_ranking(description.relation, anchor.at if anchor else 0j))


def _ranking(relation: str, anchor: complex) -> Callable[[Sighting], float]:
    """The lower, the better an object stands in that relation. The start is at 0."""

    def lying(direction: complex) -> Callable[[Sighting], float]:
        return lambda one: abs(one.at - anchor) / 4 - along(unit(one.at - anchor), direction * unit(anchor))

    rankings: dict[str, Callable[[Sighting], float]] = {
        "nearest": lambda one: abs(one.at - anchor),
        "farthest": lambda one: -abs(one.at - anchor),
        "behind": lying(1),
        "left_of": lying(1j),
        "right_of": lying(-1j),
        "leftmost": lambda one: -cmath.phase(one.at),
        "rightmost": lambda one: cmath.phase(one.at),
        "tallest": lambda one: -one.height,
        "shortest": lambda one: one.height,
        "highest": lambda one: -int(one.traits.get("tag", 0)),
        "lowest": lambda one: int(one.traits.get("tag", 0)),
    }
    return rankings[relation]
