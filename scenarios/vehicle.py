"""A vehicle as plain data, and the vehicle files."""

import math
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from flyproof import assets
from flyproof.core.errors import InputError, unknown_name
from flyproof.core.settings import Settings, load_yaml, single_value
from flyproof.scenarios.library import names_in

GRAVITY = 9.81  # m/s^2
LEAST_THRUST_TO_WEIGHT = 1.25  # with less, nothing is left to lean, climb or steer with
SHIPPED = Path(assets.__file__).parent / "vehicles"

Tilt = Annotated[float, Field(ge=-90, le=90)]


class CameraMount(Settings):
    """Tilt is the optical axis's angle above the horizon (or the body's x axis, without a gimbal)."""

    fov_deg: float = Field(default=90.0, ge=10, le=160)  # horizontal
    position: tuple[float, float, float] = (0.1, 0.0, 0.0)  # in the body frame
    gimbal: bool = True  # True: only heading and tilt turn the camera; False: it rolls and pitches with the body
    tilt_range_deg: Annotated[tuple[Tilt, Tilt], single_value()] = (-90.0, 20.0)
    tilt_rate_deg: PositiveFloat = 90.0  # a second

    @model_validator(mode="after")
    def _range_is_ordered(self) -> Self:
        if self.tilt_range_deg[0] > self.tilt_range_deg[1]:
            raise ValueError("give the lower end of tilt_range_deg first")
        return self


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
    camera: CameraMount = CameraMount()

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
        if math.hypot(*self.camera.position[:2]) > self.radius:
            raise ValueError(
                f"camera.position lies outside the radius of {self.radius:g} m, where it could enter walls"
            )
        return self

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
