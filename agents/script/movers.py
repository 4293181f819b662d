"""Noticing what moves from depth alone: it stands where an earlier image looked straight through."""

from collections import deque
from dataclasses import replace

import numpy as np
from scipy import ndimage

from flyproof.agents.piloting.drone import Drone, Plane
from flyproof.agents.piloting.occupancy import Mask, Occupancy, cells_of
from flyproof.agents.piloting.senses import MOVING, Sighting
from flyproof.agents.script.blobs import find_blobs
from flyproof.core.frames import Floats

REACH = 7.0  # m
LARGEST = 1.5  # m of radius
FORGOTTEN = 3.0  # s after it was last seen


def is_fixture(occupancy: Occupancy, at: Plane) -> Mask:
    """Whether these points belong to something taller than a person or a forklift, though not to a hanging sign."""
    return occupancy.occupied[(*cells_of(at), 4)]


class MoverTracker:
    def __init__(self) -> None:
        self.movers: list[Sighting] = []
        self._earlier: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=2)  # depth, and the camera's pose

    def update(self, drone: Drone, occupancy: Occupancy) -> Mask:
        """Returns the pixels that show movers."""
        cloud = drone.cloud()
        upright = (cloud.height > 0.3) & (cloud.height < 2.3) & (np.abs(cloud.at - drone.at) < REACH)
        upright[upright] = ~is_fixture(occupancy, cloud.at[upright])
        self.movers = [mover for mover in self.movers if drone.time - mover.time < FORGOTTEN]
        taken = np.zeros_like(upright)
        for index, mover in enumerate(self.movers):
            own = upright & ~taken & (np.abs(cloud.at - mover.expected_at(drone.time)) < mover.radius + 0.35)
            if own.sum() >= 8:
                self.movers[index], taken = _moved(mover, cloud.at[own], drone.time), taken | own
        # A pole thinner than a pixel comes and goes too, but never as a patch.
        if (new := ndimage.binary_erosion(self._newcomers(drone, upright & ~taken), np.ones((2, 2), bool))).sum() >= 8:
            for blob in find_blobs(cloud.where(new), drone.at):
                self.movers.append(Sighting("mover", blob.center, 0.4, blob.height, drone.time, moved=drone.time))
        assert drone.observation.depth is not None
        nearest = ndimage.minimum_filter(drone.observation.depth, 3).astype(float)
        self._earlier.append((nearest, drone.camera, drone.observation.odometry.camera_rotation))
        return taken | new

    def _newcomers(self, drone: Drone, among: Mask) -> Mask:
        new, lens = np.zeros_like(among), drone.intrinsics
        if self._earlier:
            depth, position, rotation = self._earlier[0]
            right, down, ahead = ((drone.points()[among] - position) @ rotation).T
            ahead = ahead.clip(min=1e-3)
            rows, columns = np.rint(lens.cy + lens.fy * down / ahead), np.rint(lens.cx + lens.fx * right / ahead)
            inside = (rows >= 0) & (rows < lens.height) & (columns >= 0) & (columns < lens.width)
            new[among] = inside & (depth[(rows * inside).astype(int), (columns * inside).astype(int)] > ahead + 0.5)
        return new


def _moved(mover: Sighting, points: Plane, time: float) -> Sighting:
    at = complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
    velocity = (mover.velocity + (at - mover.at) / max(time - mover.time, 0.1)) / 2
    radius = min(max(float(np.abs(points - at).max()), 0.3), LARGEST)
    moved = time if abs(velocity) > 2 * MOVING else mover.moved
    return replace(mover, at=at, radius=radius, time=time, velocity=velocity, moved=moved)
