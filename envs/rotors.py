"""Four rotors in an X, and the air. Plain floats, which run with numba or without, like the controller.

The rotors are front left, rear left, rear right and front right. Each pushes along the body's z axis.
"""

import math
from collections.abc import Sequence

from flyproof.scenarios.vehicle import Vehicle

Vector = tuple[float, float, float]
Thrusts = tuple[float, float, float, float]

TORQUE_PER_ARM = 0.13  # a rotor's drag torque, as a share of its thrust times the arm: bigger frames have bigger props


class Rotors:
    """Each thrust follows its command with a first-order lag, between zero and the vehicle's `rotor_thrust`."""

    def __init__(self, vehicle: Vehicle, period: float, total: float) -> None:
        """`period` is the time between calls of `spin`. They start with `total` newtons shared evenly."""
        self.limit = vehicle.rotor_thrust
        self.lever = vehicle.arm / math.sqrt(2)  # about the roll and the pitch axis
        self.twist = vehicle.arm * TORQUE_PER_ARM  # about the yaw axis
        self.blend = 1 - math.exp(-period / vehicle.rotor_lag)
        self.thrusts: Thrusts = (total / 4,) * 4
        self.thrust = total  # N
        self.torque: Vector = (0.0, 0.0, 0.0)  # N m, body frame

    def spin(self, commands: Thrusts) -> None:
        """Follow the commands for one period."""
        a, b, c, d = self.thrusts
        limit, blend = self.limit, self.blend
        a += blend * (min(max(commands[0], 0.0), limit) - a)
        b += blend * (min(max(commands[1], 0.0), limit) - b)
        c += blend * (min(max(commands[2], 0.0), limit) - c)
        d += blend * (min(max(commands[3], 0.0), limit) - d)
        self.thrusts = a, b, c, d
        self.thrust = a + b + c + d
        self.torque = self.lever * (a + b - c - d), self.lever * (b + c - a - d), self.twist * (a - b + c - d)

    def mix(self, thrust: float, roll: float, pitch: float, yaw: float) -> Thrusts:
        """Commands for a total thrust and three torques. Near a limit, yaw gives way first and then thrust."""
        roll /= 4 * self.lever
        pitch /= 4 * self.lever
        yaw /= 4 * self.twist
        first, second = roll - pitch, roll + pitch  # the two diagonals
        limit = self.limit
        swing = abs(roll) + abs(pitch)
        if swing > limit / 2:
            first, second, swing = first * limit / 2 / swing, second * limit / 2 / swing, limit / 2
        mean = thrust / 4
        if not swing + abs(yaw) <= mean <= limit - swing - abs(yaw):
            mean = min(max(mean, swing), limit - swing)
            room = min(mean - swing, limit - swing - mean)
            yaw = min(max(yaw, -room), room)
        return mean + first + yaw, mean + second - yaw, mean - first + yaw, mean - second - yaw


def wrench(
    rotors: Rotors, drag: float, quaternion: Sequence[float], velocity: Sequence[float], wind: Sequence[float]
) -> tuple[Vector, Vector]:
    """World-frame force at the centre of mass, gravity aside, and torque: the rotors', and `drag` x airspeed."""
    x, y, z, w = quaternion
    thrust = rotors.thrust
    roll, pitch, yaw = rotors.torque
    up_x, up_y, up_z = 2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)
    return (
        thrust * up_x + drag * (wind[0] - velocity[0]),
        thrust * up_y + drag * (wind[1] - velocity[1]),
        thrust * up_z + drag * (wind[2] - velocity[2]),
    ), (
        roll * (1 - 2 * (y * y + z * z)) + pitch * 2 * (x * y - w * z) + yaw * up_x,
        roll * 2 * (x * y + w * z) + pitch * (1 - 2 * (x * x + z * z)) + yaw * up_y,
        roll * 2 * (x * z - w * y) + pitch * 2 * (y * z + w * x) + yaw * up_z,
    )
