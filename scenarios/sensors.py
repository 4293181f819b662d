"""A vehicle's sensors as plain data. Positions are in the body frame, from the centre of mass."""

import math
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from flyproof.core.frames import Floats
from flyproof.core.settings import Settings, single_value

FORWARD = "forward"  # the name of the camera that every vehicle has, and that plans tilt
IMU = "imu"
MAX_RATE = 10.0  # Hz: one reading for each control period

Tilt = Annotated[float, Field(ge=-90, le=90)]
Yaw = Annotated[float, Field(ge=-180, le=180)]
Side = Annotated[int, Field(ge=1, le=16384)]
SensorName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=30)]


class Intrinsics(NamedTuple):
    """A pinhole camera with no distortion, in pixels. As in OpenCV, the centre of the top left pixel is (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def of(cls, fov_deg: float, width: int, height: int) -> "Intrinsics":
        """For square pixels and a horizontal field of view."""
        focal = width / 2 / math.tan(math.radians(fov_deg) / 2)
        return cls(int(width), int(height), focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> Floats:
        """(3, 3), from the optical frame (x right, y down, z forward) to pixels."""
        return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])


class Sensor(Settings):
    """Between readings, a policy is given the last one again."""

    rate: float = Field(default=MAX_RATE, ge=0.1, le=MAX_RATE)  # Hz


class Ranging(Settings):
    """What measures distance has a nearest and a farthest that it can."""

    range: tuple[NonNegativeFloat, PositiveFloat]

    @model_validator(mode="after")
    def _range_is_ordered(self) -> Self:
        if self.range[0] >= self.range[1]:
            raise ValueError("give the nearer end of range first")
        return self


class Depth(Ranging):
    """The faults of a stereo pair's depth image. A pixel with no reading, a hole, is 0."""

    range: tuple[NonNegativeFloat, PositiveFloat] = (0.2, 10.0)
    noise: float = Field(default=0.004, ge=0, le=0.1)  # standard deviation at 1 m; it grows as the square of depth
    baseline: float = Field(default=0.05, ge=0, le=1)  # to the second lens, on the right; what that cannot see is lost
    grazing_deg: float = Field(default=3.0, ge=0, le=45)  # a surface seen more nearly edge-on than this is lost
    holes: float = Field(default=0.01, ge=0, le=0.9)  # the share of the image that is lost besides, in patches


class Camera(Sensor):
    """What every camera has. A policy's images are of the size that it asks for, across the same field of view."""

    fov_deg: float = Field(default=90.0, ge=10, le=160)  # horizontal
    position: tuple[float, float, float] = (0.1, 0.0, 0.0)
    gimbal: bool = True  # True: only heading and tilt turn the camera; False: it rolls and pitches with the body
    resolution: tuple[Side, Side] | None = None  # width and height of its own pictures, if it reads labels in them
    exposure: float = Field(default=0.01, gt=0, le=0.1)  # s, for which motion smears a label
    noise: float = Field(default=0.0, ge=0, le=1)  # standard deviation of a pixel, as a share of white
    depth: Depth | None = None  # None: its depth is exact

    def aim(self, tilt: float) -> tuple[float, float]:
        """Its yaw from the vehicle's nose and its tilt, in radians, while the forward camera has this tilt."""
        return 0.0, tilt


class CameraMount(Camera):
    """The forward camera. Tilt is its optical axis's angle above the horizon (the body's x axis, without a gimbal)."""

    tilt_range_deg: Annotated[tuple[Tilt, Tilt], single_value()] = (-90.0, 20.0)
    tilt_rate_deg: PositiveFloat = 90.0  # a second

    @model_validator(mode="after")
    def _range_is_ordered(self) -> Self:
        if self.tilt_range_deg[0] > self.tilt_range_deg[1]:
            raise ValueError("give the lower end of tilt_range_deg first")
        return self


class FixedCamera(Camera):
    """Any other camera. It is turned to the left by `yaw_deg`, and then up by `tilt_deg`."""

    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    gimbal: bool = False
    yaw_deg: Yaw = 0.0
    tilt_deg: Tilt = 0.0

    def aim(self, tilt: float) -> tuple[float, float]:
        return math.radians(self.yaw_deg), math.radians(self.tilt_deg)


class RangeFinder(Sensor, Ranging):
    """One beam, fixed to the body and aimed as a `FixedCamera` is. By default it points down."""

    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    yaw_deg: Yaw = 0.0
    tilt_deg: Tilt = -90.0
    range: tuple[NonNegativeFloat, PositiveFloat] = (0.02, 12.0)
    noise: float = Field(default=0.01, ge=0, le=1)  # m, standard deviation

    @property
    def beam(self) -> FixedCamera:
        """A narrow camera whose middle pixel sees what it measures."""
        return FixedCamera(fov_deg=10, position=self.position, yaw_deg=self.yaw_deg, tilt_deg=self.tilt_deg)


class Imu(Sensor):
    """At the centre of mass, on the body's axes. Each figure is a standard deviation; biases last one flight."""

    acceleration_noise: float = Field(default=0.02, ge=0, le=10)  # m/s^2 in one reading
    acceleration_bias: float = Field(default=0.05, ge=0, le=10)
    gyro_noise: float = Field(default=0.002, ge=0, le=1)  # rad/s in one reading
    gyro_bias: float = Field(default=0.002, ge=0, le=1)
