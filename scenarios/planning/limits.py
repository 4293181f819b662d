"""What a reference must keep to, besides hitting nothing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats


class NoFlyZone(NamedTuple):
    """An upright prism."""

    corners: tuple[tuple[float, float], ...]  # of a polygon, in order
    heights: tuple[float, float] = (-np.inf, np.inf)

    def distances(self, x: Floats, y: Floats, z: Floats) -> Floats:
        """(X, Y, Z) from each cell centred on these axes; 0 inside."""
        cells = x[:, None] + 1j * y
        corners = [complex(*corner) for corner in self.corners]
        across, inside = np.full(cells.shape, np.inf), np.zeros(cells.shape, dtype=bool)
        for one, other in zip(corners, corners[1:] + corners[:1], strict=True):
            if one != other:
                local = (cells - one) / (other - one)
                across = np.minimum(across, np.abs(local - local.real.clip(0, 1)) * abs(other - one))
                inside ^= ((one.imag > y) != (other.imag > y)) & ((local.imag > 0) == (other.imag > one.imag))
        upright = np.maximum(np.maximum(self.heights[0] - z, z - self.heights[1]), 0.0)
        return np.hypot(np.where(inside, 0.0, across)[..., None], upright)


@dataclass(frozen=True)
class Limits:
    """Distances are from the hull. The reference keeps a margin on each."""

    zones: tuple[NoFlyZone, ...] = ()
    ceiling: float = np.inf  # world z
    standoff: float = 0.0  # from everything fixed but the floor
    person_distance: float = 0.5
    speed: float = np.inf
    slow_within: float = 0.0  # of a person, it flies no faster than
    slow_speed: float = np.inf
