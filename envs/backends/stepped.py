"""What back ends share when the simulator gives only rigid bodies, and our controller and rotors fly one of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

from flyproof.core.frames import Floats, Pose
from flyproof.envs.backend import VehicleState
from flyproof.envs.controller import PHYSICS_DT, RATE, Controller
from flyproof.envs.rotors import Rotors, Vector
from flyproof.scenarios.vehicle import GRAVITY, Vehicle

TOUCH = 0.001  # m; simulators also list contact points that are merely close
STRETCH = 24  # physics steps between looks at what is near
SPEEDING_UP = 3.0  # m/s: more than thrust, gravity or a blow can add in one stretch

Push = Callable[..., tuple[Vector, Vector]]
"""`Controller.push`."""


class SteppedBackend(ABC):
    """Cuts an `advance` into stretches of physics steps."""

    def _begin(self, vehicle: Vehicle, start: Pose, payload: float) -> Controller:
        """Put the clock to 0, and give a controller in a hover."""
        self._vehicle = vehicle
        self._steps = 0
        self._supported = False  # by something beneath, after the last physics step
        self._touched: set[int] = set()
        return Controller(vehicle, Rotors(vehicle, PHYSICS_DT, (vehicle.mass + payload) * GRAVITY), start.yaw)

    def advance(self, velocity: Floats, yaw_rate: float, wind: Floats, seconds: float) -> float:
        """Fly a world-frame velocity setpoint for the whole number of physics steps nearest to `seconds`."""
        steps = max(1, round(seconds * RATE))
        setpoint, air = (*velocity.tolist(), float(yaw_rate)), tuple(wind.tolist())
        hull = math.hypot(self._vehicle.radius, self._vehicle.height / 2)
        self._touched = set()
        for done in range(0, steps, STRETCH):
            stretch, speed = min(STRETCH, steps - done), math.hypot(*self.state().velocity.tolist())
            self._fly(stretch, hull + (speed + SPEEDING_UP) * (stretch / RATE), setpoint, air)
            self._steps += stretch
        return steps / RATE

    def contacts(self) -> frozenset[int]:
        """Indices of the objects touched at any physics step of the last `advance`, or `UNLISTED`."""
        return frozenset(self._touched)

    @abstractmethod
    def state(self) -> VehicleState:
        """The vehicle now."""

    @abstractmethod
    def _fly(self, steps: int, reach: float, setpoint: tuple[float, ...], wind: tuple[float, ...]) -> None:
        """Take physics steps, in which the vehicle can touch only what comes within `reach` of where it is now."""
