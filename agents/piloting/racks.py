"""Flying along the face of a rack."""

import cmath
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.piloting.drone import GAIN, Drone, Flying, along, towards
from flyproof.agents.piloting.navigation import Navigator
from flyproof.agents.piloting.occupancy import Occupancy, cells_of, layer_of
from flyproof.core.frames import wrap

READING = 1.1  # m from a face at which to fly, where the aisle is wide enough
READING_SPEED = 0.45  # m/s, at which a label is not smeared
BETWEEN_LABELS = 1.0  # m/s
LEAD = 0.35  # rad by which the camera is turned from the face towards the way that it flies
LAST_STRETCH = 0.6  # m from a rack's end at which a pass is over; no label is nearer to it


class Face(NamedTuple):
    """The front of a rack."""

    at: complex  # any point of it
    normal: complex  # into the aisle
    distance: float  # at which to fly before it

    def before(self, point: complex) -> complex:
        """The place to fly that is level with that point."""
        return point + self.normal * (self.distance - along(point - self.at, self.normal))

    def length_from(
        self, point: complex, direction: complex, occupancy: Occupancy, gap: float = 1.3, height: float = 0.0
    ) -> float:
        """How far the rack is known to go on from level with that point, before a longer gap than `gap`.

        Its lowest 2 m count, and up to `height`.
        """
        steps = np.arange(0.0, 30.0, 0.125)
        layers = max(int(layer_of(height)) + 1, 4)
        line = self.before(point) - self.normal * self.distance + direction * steps
        cells = cells_of(line[:, None] - self.normal * np.array([0.0, 0.15]))
        filled = occupancy.occupied[cells][..., :layers].any(axis=2) | occupancy.closed[cells]
        marks = np.append(0.0, steps[filled.any(axis=1)])
        return float(marks[np.append(np.diff(marks) > gap, True).argmax()])


class Lane(NamedTuple):
    """An aisle, by the first point of its centre line that was seen to have a rack beside it."""

    at: complex
    direction: complex
    width: float

    def nearest(self, point: complex) -> complex:
        """On its centre line."""
        return self.at + self.direction * along(point - self.at, self.direction)

    @property
    def faces(self) -> tuple[Face, Face]:
        """The left one, and the right."""
        left, half, distance = 1j * self.direction, self.width / 2, min(self.width / 2, READING)
        return Face(self.at + half * left, -left, distance), Face(self.at - half * left, left, distance)


def fit_lane(drone: Drone) -> Lane | None:
    """The aisle that the depth image looks along: the two straight walls on either side."""
    if drone.is_blind:
        return None
    cloud = drone.cloud()
    points = cloud.at[(cloud.height > 0.25) & (cloud.height < 2.6) & (np.abs(cloud.at - drone.at) < 12.0)] - drone.at
    edges, some = np.arange(-3.0, 3.01, 0.05), points[:: 1 + len(points) // 1500]

    def counts(yaw: float) -> NDArray[np.intp]:
        across = (some * towards(-yaw)).imag
        return np.bincount(((across[np.abs(across) < 3.0] + 3.0) / 0.05).astype(int))

    yaw = max((drone.yaw + np.radians(np.arange(-25, 25.1, 0.5))).tolist(), key=lambda yaw: (counts(yaw) ** 2).sum())
    # A rack's beams run its whole length, where a load that sticks out does not.
    local = points * towards(-yaw)
    lengths = (np.histogram2d(local.imag, local.real, (edges, np.arange(0, 12, 0.25)))[0] > 0).sum(axis=1)
    middles, offsets = edges[1:] - 0.025, []
    for side in (1, -1):
        own = np.where(side * middles > 0.3, lengths, 0)
        if own.max() < 8:
            return None
        offsets.append(side * np.abs(middles[own > 0.6 * own.max()]).min())
    begins = np.percentile(local.real[np.abs(local.imag - np.array(offsets)[:, None]).min(axis=0) < 0.05], 2)
    return Lane(drone.at + complex(begins, sum(offsets) / 2) * towards(yaw), towards(yaw), offsets[0] - offsets[1])


def fly_along(
    navigator: Navigator,
    face: Face,
    direction: complex,
    height: Callable[[], float],
    labels: Callable[[], Sequence[complex]] | None,
) -> Flying[None]:
    """To the rack's end, looking at it. It slows for each of `labels`; with None, it is slow all the way."""
    drone, start = navigator.drone, face.before(navigator.drone.at)
    yaw = drone.facing(-face.normal * cmath.exp(1j * LEAD * (direction / -face.normal).imag))
    drone.tilt = 0.0
    while (
        abs(start - drone.at) > 0.2
        or abs(navigator.allowed(height()) - drone.height) > 0.15
        or (abs(wrap(yaw - drone.yaw)) > 0.15)
    ):
        yield navigator.slide(drone.closing_on(start, 0.7), height(), yaw)
    # At least for a moment, since a label may be in view already.
    began = drone.time
    while (
        left := face.length_from(drone.at, direction, navigator.senses.map, height=drone.height + 0.3) - LAST_STRETCH
    ) > 0.1 or (drone.time < began + 0.3):
        near = labels is None or any(-0.1 < along(label - drone.at, direction) < 1.15 for label in labels())
        speed = min(READING_SPEED if near else BETWEEN_LABELS, GAIN * max(left, 0.0) + 0.15)
        yield navigator.slide(speed * direction + GAIN * (face.before(drone.at) - drone.at), height(), yaw)
