"""A map of what depth has shown: which cells are occupied, and which places have been looked at."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from flyproof.agents.piloting.drone import Drone, Plane
from flyproof.core.frames import Floats

CELL = 0.25  # m across
LAYER = 0.5  # m high
LOWEST = 0.6  # m above the floor, of the middle of the lowest layer; nothing under that layer is in the way
LAYERS = 16
SIDE = 480  # cells, with the start in the middle
RANGE = 14.0  # m; further off, pixels are too far apart to show that a place is empty

Mask = NDArray[np.bool_]
Cells = tuple[NDArray[np.intp], NDArray[np.intp]]


def cells_of(at: Plane | complex) -> Cells:
    """The rows and columns of some points. Beyond the map they are those of its edge."""
    scaled = np.asarray(at) / CELL + (SIDE / 2 + 0.5) * (1 + 1j)
    return scaled.real.clip(0, SIDE - 1).astype(np.intp), scaled.imag.clip(0, SIDE - 1).astype(np.intp)


def center_of(rows: NDArray[np.intp] | int, columns: NDArray[np.intp] | int) -> Plane:
    return CELL * (np.asarray(rows) - SIDE // 2 + 1j * (np.asarray(columns) - SIDE // 2))


def layer_of(height: Floats | float) -> NDArray[np.intp]:
    """It is negative under the lowest."""
    return np.rint((np.asarray(height) - LOWEST) / LAYER).astype(np.intp)


class Occupancy:
    """In the start frame. It starts empty, and only `add` and `close` fill it."""

    def __init__(self) -> None:
        self.occupied: Mask = np.zeros((SIDE, SIDE, LAYERS), dtype=bool)
        self.closed: Mask = np.zeros((SIDE, SIDE), dtype=bool)  # at every height
        self.forbidden: Mask = np.zeros((SIDE, SIDE), dtype=bool)  # and so closed too
        self.seen: Mask = np.zeros((SIDE, SIDE), dtype=bool)
        self._fixed = self.occupied.copy()  # what can never move away
        self._fresh: list[Floats] = []

    def add(self, drone: Drone, chosen: Mask, fixed: Mask | None = None) -> None:
        """What the `chosen` pixels show is in the way. The `fixed` ones among them will stay so."""
        cloud = drone.cloud()
        chosen = chosen & (cloud.height > LOWEST - LAYER / 2) & (cloud.height < LOWEST + LAYER * (LAYERS - 0.6))
        cells = *cells_of(cloud.at[chosen]), layer_of(cloud.height[chosen])
        new = ~self.occupied[cells]
        self._fresh.append(drone.points()[chosen][new])
        self.occupied[cells] = True
        if fixed is not None:
            self._fixed[cells] |= fixed[chosen]

    def close(self, drone: Drone, at: Plane) -> None:
        """Nothing can or may pass over or under these points."""
        cells = cells_of(at)
        new = at[~self.closed[cells]]
        self._fresh.append(np.column_stack([new.real, new.imag, np.full(len(new), drone.z)]))
        self.closed[cells] = True

    def forbid(self, drone: Drone, paint: Plane) -> None:
        """Close the floor under these stripes, and between them."""
        rows, columns = cells_of(paint)
        if self.forbidden[rows, columns].all():
            return
        self.forbidden[rows, columns] = True
        top, left = max(rows.min() - 8, 0), max(columns.min() - 8, 0)
        near = self.forbidden[top : rows.max() + 9, left : columns.max() + 9]
        near |= ndimage.binary_closing(near, np.ones((5, 5), dtype=bool))
        self.close(drone, center_of(*np.nonzero(near)) + CELL * complex(top, left))

    def mark_seen(self, drone: Drone) -> None:
        """The places under a fan of rays through the rows of the image that are nearest to level, and the floor."""
        cloud, eye = drone.cloud(), drone.at
        level = round(drone.intrinsics.cy + drone.intrinsics.fy * np.tan(drone.observation.odometry.tilt + 0.1))
        ends = cloud.at[min(max(level, 0), len(cloud.at) - 1), ::2] - eye
        ends = ends[np.isfinite(ends)]
        ends *= np.minimum(1.0, RANGE / np.abs(ends).clip(min=1e-6))
        self.seen[cells_of(eye + ends[:, None] * np.linspace(0, 1, round(RANGE / CELL)))] = True
        self.seen[cells_of(cloud.at[(cloud.height < 0.1) & (np.abs(cloud.at - eye) < RANGE)])] = True

    def vacate(self, at: complex, radius: float) -> None:
        """Something there has turned out to move, so the cells that it filled are free again."""
        (top, bottom), (left, right) = cells_of(at + radius * np.array([-1 - 1j, 1 + 1j]))
        near = np.s_[top : bottom + 1, left : right + 1, :5]
        self.occupied[near] = self._fixed[near]

    def take_fresh(self) -> Floats:
        """(N, 3): the points that filled a cell since this was last asked."""
        fresh, self._fresh = np.concatenate([np.empty((0, 3)), *self._fresh]), []
        return fresh
