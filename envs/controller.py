"""The flight controller: velocity -> attitude -> body rates -> rotor commands.

It knows the vehicle's data sheet, its state and its rotors' thrusts, but neither the payload nor the wind. It is plain
Python, so that it runs beside any simulator. The embedded one compiles this same source, so the methods keep to what
numba takes: floats and tuples of them, in attributes that the constructor sets and whose names have no leading
underscore.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flyproof.envs.rotors import Rotors, Thrusts, Vector, wrench
from flyproof.scenarios.vehicle import GRAVITY, Vehicle

RATE = 240  # Hz
PHYSICS_DT = 1 / RATE

MAX_LEAN = math.radians(35)
LEAST_LIFT = 0.3  # share of its weight: the rotors keep this much, falling or landed, so that they can still steer
TAKE_OFF = 0.05  # m/s; on the ground, a slower climb leaves it there
FEED_FORWARD = 0.3  # share of the setpoint's own acceleration
MAX_HEADING_ERROR = 0.3  # rad; a heading that was held back is not made up later
MAX_HEIGHT_ERROR = 0.2  # m, likewise


def hypot(x: float, y: float) -> float:
    """`math.hypot`, under a name that compiled code can give Python's rounding; numba's own is a last bit off."""
    return math.hypot(x, y)


class Gains(NamedTuple):
    """Bandwidths, in 1/s."""

    pole: float  # the lean, its rate and the rotors' lag close as a triple pole here, which delays by 3 / pole
    across: float
    vertical: float
    yaw: float
    trim: float  # of the integral action

    @classmethod
    def of(cls, vehicle: Vehicle) -> "Gains":
        """As brisk as the rotors' lag and their spare thrust allow, up to a velocity response of about 0.25 s."""
        hover = vehicle.mass * GRAVITY / 4
        torque = 4 * min(hover, vehicle.rotor_thrust - hover) * vehicle.arm / math.sqrt(2)
        unsaturated = math.sqrt(3 * torque / max(vehicle.inertia[:2]) / MAX_LEAN)
        pole = min(28.0, 1.5 / vehicle.rotor_lag, unsaturated)
        return cls(pole, across=pole / 9, vertical=pole / 5.5, yaw=pole / 4, trim=pole / 7)


class Controller:
    """Call `push`, or else `aim` and `update`, every `PHYSICS_DT`. It starts trimmed, in a hover."""

    def __init__(self, vehicle: Vehicle, rotors: Rotors, yaw: float) -> None:
        self.rotors = rotors
        self.gains = Gains.of(vehicle)
        self.mass, self.inertia = vehicle.mass, vehicle.inertia
        self.drag_force, self.drag = vehicle.drag, vehicle.drag / vehicle.mass
        self.most_lift = 0.9 * 4 * vehicle.rotor_thrust / vehicle.mass  # the rest is for steering
        self.lead = 3 * self.gains.pole * PHYSICS_DT / rotors.blend
        self.setpoint = (0.0, 0.0, 0.0, 0.0)
        self.smoothed = (0.0, 0.0)  # the level setpoint, low-passed
        self.velocity: Sequence[float] = (0.0, 0.0, 0.0)
        self.trim = (0.0, 0.0, GRAVITY - rotors.thrust / vehicle.mass)  # acceleration that the model lacks
        self.heading, self.heading_rate = yaw, 0.0
        self.height_error, self.climb_rate = 0.0, 0.0

    def aim(self, vx: float, vy: float, vz: float, yaw_rate: float) -> None:
        """Set the world-frame velocity and the yaw rate to fly."""
        self.setpoint = (vx, vy, vz, yaw_rate)

    def push(
        self,
        setpoint: Sequence[float],
        wind: Sequence[float],
        quaternion: Sequence[float],
        velocity: Sequence[float],
        spin: Sequence[float],
        supported: bool,
    ) -> tuple[Vector, Vector]:
        """One whole period: `aim`, `update` and turn the rotors. Gives the `wrench` for a simulator to apply."""
        self.aim(setpoint[0], setpoint[1], setpoint[2], setpoint[3])
        self.rotors.spin(self.update(quaternion, velocity, spin, supported))
        return wrench(self.rotors, self.drag_force, quaternion, velocity, wind)

    def update(
        self, quaternion: Sequence[float], velocity: Sequence[float], spin: Sequence[float], supported: bool
    ) -> Thrusts:
        """Rotor commands, from world-frame velocities and whether something beneath bears the vehicle."""
        x, y, z, w = quaternion
        fx, fy, fz = 1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)  # the body's forward axis
        lx, ly, lz = 2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)  # left
        ux, uy, uz = 2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)  # up

        if supported and self.setpoint[2] < TAKE_OFF:
            # Landed: pushing sideways against friction is what tips a quadrotor over.
            ax, ay, az, turn = 0.0, 0.0, LEAST_LIFT * GRAVITY, 0.0
            self.heading, self.heading_rate = math.atan2(fy, fx), 0.0
            self.height_error, self.climb_rate = 0.0, 0.0
        else:
            if not supported:
                self._learn_trim(velocity, ux, uy, uz)
            ax, ay, az = self._lift(velocity)
            turn = self._turn_rate(math.atan2(fy, fx))
        self.velocity = velocity

        gains = self.gains
        pole = gains.pole
        lean = pole / 3 / math.sqrt(ax * ax + ay * ay + az * az)
        sx, sy, sz = spin
        sz -= turn
        roll_error = -lean * (ax * lx + ay * ly + az * lz) - (sx * fx + sy * fy + sz * fz)
        pitch_error = lean * (ax * fx + ay * fy + az * fz) - (sx * lx + sy * ly + sz * lz)
        yaw_error = -(sx * ux + sy * uy + sz * uz)

        # Asking for more than the torque wanted, by how far the rotors are from it, shortens their lag.
        roll, pitch, _ = self.rotors.torque
        inertia = self.inertia
        return self.rotors.mix(
            self.mass * az / max(uz, 0.5),
            roll + self.lead * (inertia[0] * pole * roll_error - roll),
            pitch + self.lead * (inertia[1] * pole * pitch_error - pitch),
            inertia[2] * gains.yaw * yaw_error,
        )

    def _learn_trim(self, velocity: Sequence[float], ux: float, uy: float, uz: float) -> None:
        """Integral action as a disturbance observer: it integrates only what the model fails to explain.

        So a change of setpoint or a saturated rotor cannot wind it up.
        """
        vx, vy, vz = velocity
        was_x, was_y, was_z = self.velocity
        tx, ty, tz = self.trim
        lift, drag, gain = self.rotors.thrust / self.mass, self.drag, self.gains.trim
        self.trim = (
            tx + gain * (vx - was_x - PHYSICS_DT * (lift * ux - drag * vx + tx)),
            ty + gain * (vy - was_y - PHYSICS_DT * (lift * uy - drag * vy + ty)),
            tz + gain * (vz - was_z - PHYSICS_DT * (lift * uz - drag * vz + tz - GRAVITY)),
        )

    def _lift(self, velocity: Sequence[float]) -> Vector:
        """The thrust wanted, per kilogram, in the world frame. Holding height comes before flying across."""
        vx, vy, vz = velocity
        to_x, to_y, to_z = self.setpoint[0], self.setpoint[1], self._climb(vz)
        tx, ty, tz = self.trim
        gains, drag, most = self.gains, self.drag, self.most_lift
        smooth_x, smooth_y = self.smoothed
        rate_x, rate_y = 2 * gains.across * (to_x - smooth_x), 2 * gains.across * (to_y - smooth_y)
        self.smoothed = smooth_x + PHYSICS_DT * rate_x, smooth_y + PHYSICS_DT * rate_y

        ax = gains.across * (to_x - vx) + FEED_FORWARD * rate_x + drag * vx - tx
        ay = gains.across * (to_y - vy) + FEED_FORWARD * rate_y + drag * vy - ty
        az = min(max(gains.vertical * (to_z - vz) + drag * vz - tz + GRAVITY, LEAST_LIFT * GRAVITY), most)
        room = min(az * math.tan(MAX_LEAN), math.sqrt(most * most - az * az))
        across = hypot(ax, ay)
        if across > room:
            return ax * room / across, ay * room / across, az
        return ax, ay, az

    def _climb(self, vz: float) -> float:
        """The climb asked for, corrected so that rotors saturated by a jittery setpoint do not ratchet the height."""
        asked, gain = self.setpoint[2], self.gains.vertical
        self.climb_rate += PHYSICS_DT * gain * (asked - self.climb_rate)
        error = self.height_error + PHYSICS_DT * (self.climb_rate - vz)
        self.height_error = error if abs(error) < MAX_HEIGHT_ERROR else math.copysign(MAX_HEIGHT_ERROR, error)
        return asked + gain / 4 * self.height_error

    def _turn_rate(self, heading: float) -> float:
        """The yaw rate asked for, corrected so that leaning this way and that does not walk the heading round."""
        asked, gain = self.setpoint[3], self.gains.yaw
        self.heading_rate += PHYSICS_DT * gain * (asked - self.heading_rate)
        error = math.remainder(self.heading + PHYSICS_DT * self.heading_rate - heading, math.tau)
        if abs(error) > MAX_HEADING_ERROR:
            error = math.copysign(MAX_HEADING_ERROR, error)
        self.heading = heading + error
        return asked + gain / 4 * error
