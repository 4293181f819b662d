"""The energy that a step costs. It needs only the vehicle's motion, so every back end is charged alike."""

import math

from flyproof.core.frames import Floats
from flyproof.envs.backend import VehicleState
from flyproof.envs.controller import LEAST_LIFT
from flyproof.scenarios.vehicle import GRAVITY, Vehicle


def thrust_between(
    vehicle: Vehicle, payload: float, before: VehicleState, after: VehicleState, wind: Floats, seconds: float
) -> float:
    """The rotors' mean thrust in the air, in newtons: the force that weight and drag leave unexplained."""
    mass = vehicle.mass + payload
    x, y, z = (
        mass * (now - was) / seconds + vehicle.drag * ((now + was) / 2 - air)
        for was, now, air in zip(before.velocity.tolist(), after.velocity.tolist(), wind.tolist(), strict=True)
    )
    return min(math.hypot(x, y, z + mass * GRAVITY), 4 * vehicle.rotor_thrust)


def idle_thrust(vehicle: Vehicle) -> float:
    """While it stands on something, in newtons."""
    return LEAST_LIFT * vehicle.mass * GRAVITY
