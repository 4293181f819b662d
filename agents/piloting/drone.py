"""The vehicle as a rule-based pilot knows it.

Everything is in the start frame. A point or direction seen from above is a complex number, x + iy.
"""

import cmath
import math
from collections.abc import Generator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.plans import Plan, Velocities
from flyproof.core.frames import Floats, clamp, wrap
from flyproof.envs.observation import Observation
from flyproof.scenarios.sensors import Intrinsics

_Result = TypeVar("_Result")
Flying = Generator[Plan, None, _Result]
"""A manoeuvre. It yields one plan for each observation, and may return what it found out."""

Plane = NDArray[np.complexfloating[Any, Any]]
"""Points seen from above."""

RATE = 5.0  # calls a second
GAIN = 1.3  # m/s for each metre of error
TURN_GAIN = 2.0  # rad/s for each radian of error
TURN_RATE = 1.3  # rad/s
USUAL_FOV_DEG = 90.0
USUAL_RADIUS = 0.18  # m
USUAL_HEIGHT = 1.4  # m at which a flight starts in the air


class Cloud(NamedTuple):
    """One image's pixels as points. Those with no depth are NaN."""

    at: Plane
    height: Floats  # above the floor
    rgb: NDArray[np.uint8]

    def where(self, chosen: NDArray[Any]) -> "Cloud":
        return Cloud(self.at[chosen], self.height[chosen], self.rgb[chosen])


def unit(vector: complex) -> complex:
    """Of length 1, or 0 for none."""
    return vector / max(abs(vector), 1e-9)


def towards(yaw: float) -> complex:
    """The unit vector with that heading."""
    return cmath.exp(1j * yaw)


def along(vector: complex, direction: complex) -> float:
    """The part of `vector` in a unit direction."""
    return (vector * direction.conjugate()).real


class Drone:
    """The latest observation, and plans made from wishes in the start frame."""

    observation: Observation

    def __init__(self) -> None:
        self.tilt: float | None = None  # sent with every plan
        self.floor = math.nan  # its z, from the first observation
        self.correction = np.zeros(3)  # added to odometry, by a pilot that can tell how far that has drifted
        self._points: Floats | None = None
        self._cloud: Cloud | None = None

    def update(self, observation: Observation) -> None:
        odometry = observation.odometry
        x, y, self.z = (odometry.position + self.correction).tolist()
        self.observation, self._points, self._cloud = observation, None, None
        self.camera = odometry.camera_position + self.correction
        self.at, self.yaw, self.time = complex(x, y), odometry.yaw, observation.time
        self.velocity = complex(*odometry.velocity[:2])
        self.radius = observation.radius or USUAL_RADIUS
        if math.isnan(self.floor):
            self.floor = self._lowest()

    def _lowest(self) -> float:
        seen = np.empty(0) if self.is_blind else self.points()[..., 2]
        if len(seen := seen[np.isfinite(seen)]):
            return float(np.percentile(seen, 3))
        return -0.1 if self.observation.landed else -USUAL_HEIGHT

    @property
    def height(self) -> float:
        """Above the floor."""
        return self.z - self.floor

    @property
    def eye(self) -> complex:
        """Where the camera is."""
        return complex(*self.camera[:2])

    @property
    def is_blind(self) -> bool:
        return self.observation.depth is None

    @property
    def intrinsics(self) -> Intrinsics:
        assert self.observation.depth is not None
        return self.observation.intrinsics or Intrinsics.of(USUAL_FOV_DEG, *self.observation.depth.shape[::-1])

    def points(self) -> Floats:
        """(H, W, 3): what each pixel shows, or NaN where it has no depth."""
        if self._points is None:
            depth, odometry, lens = self.observation.depth, self.observation.odometry, self.intrinsics
            assert depth is not None
            right, down, forward = odometry.camera_rotation.T
            columns, rows = (np.arange(lens.width) - lens.cx) / lens.fx, (np.arange(lens.height) - lens.cy) / lens.fy
            rays = columns[:, None] * right + (rows[:, None] * down + forward)[:, None]
            depth = np.where((depth > 0) & (depth < math.inf), depth, np.nan)
            self._points = rays * depth[..., None] + self.camera
        return self._points

    def cloud(self) -> Cloud:
        if self._cloud is None:
            points, image = self.points(), self.observation.image
            assert image is not None
            self._cloud = Cloud(points[..., 0] + 1j * points[..., 1], points[..., 2] - self.floor, image)
        return self._cloud

    def facing(self, direction: complex) -> float:
        """The unwrapped heading of that direction which is the shortest turn away."""
        return self.yaw + wrap(cmath.phase(direction) - self.yaw)

    def command(
        self, velocity: complex = 0j, z: float | None = None, yaw: float | None = None, climb: float = 0.0
    ) -> Velocities:
        """Fly that velocity while closing on a height, or else climbing at a rate, and on an unwrapped heading."""
        body = velocity * towards(-self.yaw)
        up = climb if z is None else clamp(GAIN * (z - self.z), 1.0)
        turn = 0.0 if yaw is None else clamp(TURN_GAIN * (yaw - self.yaw), TURN_RATE)
        return Velocities(np.array([[body.real, body.imag, up, turn]]), period=1 / RATE, tilt=self.tilt)

    def closing_on(self, goal: complex, speed: float) -> complex:
        """The velocity that ends at rest there."""
        return unit(goal - self.at) * min(speed, GAIN * abs(goal - self.at))

    def fly_straight(
        self, goal: complex, z: float = 0.0, yaw: float = 0.0, within: float = 0.12, speed: float = 1.2
    ) -> Flying[None]:
        """To a pose, whatever is in the way."""
        while abs(goal - self.at) > within or abs(z - self.z) > 0.12 or abs(yaw - self.yaw) > 0.05:
            yield self.command(self.closing_on(goal, speed), z, yaw)
