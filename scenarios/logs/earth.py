"""Latitude and longitude, as metres north and east of an origin."""

from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats


class Origin(NamedTuple):
    """Where on Earth a log's x and y are zero, in degrees."""

    latitude: float
    longitude: float
    radius: float | None = None  # m, for an autopilot that takes the Earth for a sphere; None: WGS 84

    def north_east(self, latitude: Floats | float, longitude: Floats | float) -> Floats:
        """(..., 2) metres, on the plane that touches the Earth here."""
        import pymap3d

        shape = pymap3d.Ellipsoid(self.radius, self.radius) if self.radius else pymap3d.Ellipsoid.from_name("wgs84")
        north, east, _ = pymap3d.geodetic2ned(latitude, longitude, 0.0, self.latitude, self.longitude, 0.0, shape)
        return np.stack([north, east], axis=-1)


def from_fixes(latitude: Floats, longitude: Floats, height: Floats) -> tuple[Floats, Origin | None]:
    """North-east-down from the first fix, and that fix. Receivers write 0, 0 until they have one: those are NaN."""
    fixed = (np.abs(latitude) <= 90) & (np.abs(longitude) <= 360) & ((latitude != 0) | (longitude != 0))
    position = np.column_stack([np.full((len(height), 2), np.nan), -height])
    if not fixed.any():
        return position, None
    origin = Origin(float(latitude[fixed][0]), float(longitude[fixed][0]))
    position[fixed, :2] = origin.north_east(latitude[fixed], longitude[fixed])
    return position, origin


def above_first(altitude: Floats, latitude: Floats) -> Floats:
    """Heights above the first fix, from heights above the sea."""
    known = altitude[np.isfinite(altitude + latitude) & (latitude != 0)]
    return altitude - known[:1].sum()
