"""A vehicle as plain data, and the vehicle files."""

import math
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from flyproof import assets
from flyproof.core.errors import InputError, unknown_name
from flyproof.core.settings import Settings, load_yaml
from flyproof.scenarios.library import names_in
from flyproof.scenarios.sensors import FORWARD, IMU, Camera, CameraMount, FixedCamera, Imu, RangeFinder, SensorName

GRAVITY = 9.81  # m/s^2
LEAST_THRUST_TO_WEIGHT = 1.25  # with less, nothing is left to lean, climb or steer with
SHIPPED = Path(assets.__file__).parent / "vehicles"

SENSOR_FIELDS = ("camera", "cameras", "range_finders", "imu")
LAID_OUT_FOR = 0.3  # m of radius
MAX_SENSORS = 8  # of each kind
AIR_DENSITY = 1.225  # kg/m^3
EFFICIENCY = 0.45  # of small rotors, motors and their drivers together, against momentum theory's ideal


class Vehicle(Settings):
    """A quadrotor. It collides as an upright cylinder centred on its centre of mass."""

    name: str = "default"
    mass: PositiveFloat = 0.8
    radius: PositiveFloat = 0.18
    height: PositiveFloat = 0.1
    inertia: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.004, 0.004, 0.007)
    arm: PositiveFloat = 0.12  # centre to rotor axis
    rotor_thrust: PositiveFloat = 4.5  # newtons, the most that one rotor gives
    rotor_lag: float = Field(default=0.03, gt=0, le=0.2)  # first-order time constant
    drag: float = Field(default=0.15, ge=0)  # newtons for each m/s of airspeed
    max_speed: float = Field(default=2.0, gt=0, le=10)  # across
    max_climb: float = Field(default=1.0, gt=0, le=10)  # up or down
    max_yaw_rate: float = Field(default=1.5, gt=0, le=10)
    battery: PositiveFloat | None = None  # Wh that it can use; None: it never runs out
    hover_power: PositiveFloat | None = None  # W; None: worked out from its weight and the size of its rotors
    camera: CameraMount = CameraMount()
    cameras: dict[SensorName, FixedCamera] = Field(default_factory=dict, max_length=MAX_SENSORS)
    range_finders: dict[SensorName, RangeFinder] = Field(default_factory=dict, max_length=MAX_SENSORS)
    imu: Imu | None = None

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude=set(SENSOR_FIELDS)))  # a dict has no hash

    @model_validator(mode="after")
    def _can_fly(self) -> Self:
        self.check_lift()
        if self.arm > self.radius:
            raise ValueError(f"an arm of {self.arm:g} m puts the rotors outside the radius of {self.radius:g} m")
        reach = math.hypot(self.radius, self.height / 2)
        low, high = self.mass * (0.05 * self.radius) ** 2, self.mass * reach**2
        if not all(low <= moment <= high for moment in self.inertia):
            raise ValueError(
                f"inertia must lie between {low:.2g} and {high:.2g} kg m^2 for a body of {self.mass:g} kg "
                f"and radius {self.radius:g} m"
            )
        if self.drag * self.max_speed > 0.4 * self.mass * GRAVITY:
            raise ValueError(
                f"drag at max_speed is {self.drag * self.max_speed:.3g} N, over 40% of its weight: it could not "
                "lean far enough to reach that speed"
            )
        return self

    @model_validator(mode="after")
    def _sensors_fit(self) -> Self:
        names = [FORWARD, IMU, *self.cameras, *self.range_finders]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(
                f"two sensors are called {twice!r}; `camera` is always {FORWARD!r}, and `imu` is always {IMU!r}"
            )
        places = {"camera": self.camera.position}
        places |= {f"cameras.{name}": camera.position for name, camera in self.cameras.items()}
        places |= {f"range_finders.{name}": finder.position for name, finder in self.range_finders.items()}
        for key, position in places.items():
            if math.hypot(*position[:2]) > self.radius:
                raise ValueError(
                    f"{key}.position lies outside the radius of {self.radius:g} m, where it could enter walls"
                )
            if key != "camera" and abs(position[2]) > self.height / 2:
                raise ValueError(
                    f"{key}.position lies outside the height of {self.height:g} m, where it could enter the floor"
                )
        return self

    @property
    def oversize(self) -> float:
        """Metres by which its radius passes the largest that the shipped tasks are laid out for. They grow by this."""
        return max(0.0, self.radius - LAID_OUT_FOR)

    @property
    def all_cameras(self) -> dict[str, Camera]:
        """By name, with the forward one first."""
        return {FORWARD: self.camera, **self.cameras}

    @property
    def scanners(self) -> dict[str, Camera]:
        """The cameras that read labels."""
        return {name: camera for name, camera in self.all_cameras.items() if camera.resolution}

    @property
    def sensor_names(self) -> list[str]:
        return [*self.all_cameras, *self.range_finders, *([IMU] if self.imu else [])]

    def with_reference_sensors(self) -> "Vehicle":
        """The same airframe with the default camera alone. Episodes are laid out for this, so no sensor moves them."""
        return self.model_copy(update={"camera": CameraMount(), "cameras": {}, "range_finders": {}, "imu": None})

    def power(self, thrust: float | None = None) -> float:
        """Watts drawn while the four rotors give this many newtons in all; by default, in a hover with no payload.

        By momentum theory, power is thrust^1.5 / sqrt(2 x air density x disc area).
        """
        weight = self.mass * GRAVITY
        area = 4 * math.pi * (self.arm / 2) ** 2
        hover = self.hover_power or weight**1.5 / math.sqrt(2 * AIR_DENSITY * area) / EFFICIENCY
        return hover if thrust is None else hover * float((thrust / weight) ** 1.5)

    def check_lift(self, payload: float = 0.0) -> None:
        """Refuse a load that the rotors cannot hold up and still steer."""
        weight, thrust = (self.mass + payload) * GRAVITY, 4 * self.rotor_thrust
        if thrust < LEAST_THRUST_TO_WEIGHT * weight:
            load = f" with a payload of {payload:g} kg" if payload else ""
            raise InputError(
                f"The vehicle cannot hover under control{load}: it weighs {weight:.3g} N and its four rotors "
                f"give {thrust:.3g} N, where {LEAST_THRUST_TO_WEIGHT:g} times its weight is needed."
            )


def vehicle_names() -> list[str]:
    """The shipped vehicles."""
    return names_in(SHIPPED)


def load_vehicle(name_or_path: str | Path) -> Vehicle:
    """A shipped vehicle, or a YAML file. One with no `name` is called after its file."""
    path = Path(name_or_path)
    if name_or_path in vehicle_names():
        path = SHIPPED / f"{name_or_path}.yaml"
    elif not path.suffix and not path.is_file():
        raise unknown_name("vehicle", str(name_or_path), vehicle_names())
    vehicle = load_yaml(path, Vehicle)
    return vehicle if "name" in vehicle.model_fields_set else vehicle.model_copy(update={"name": path.stem})
