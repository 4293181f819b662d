"""The PyBullet quadrotor against closed-form physics, with its controller and without."""

import math
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from flyproof.core.frames import Pose, rotation_matrix
from flyproof.envs.backends import make_backend
from flyproof.envs.backends.bullet.compiled import compiled_push
from flyproof.envs.controller import PHYSICS_DT, Controller
from flyproof.envs.rotors import Rotors
from flyproof.scenarios.vehicle import GRAVITY, Vehicle

HIGH = Pose(-20, -20, 90, 0.3)
STILL = (0, 0, 0, 0)


def open_loop(backend, scene, vehicle, thrusts):
    """Start with the rotors already at these thrusts, and no controller."""
    backend.reset(scene, vehicle, HIGH, 0.0)
    controller = Controller(vehicle, Rotors(vehicle, PHYSICS_DT, 0.0), HIGH.yaw)
    controller.rotors.thrusts = tuple(min(thrust, vehicle.rotor_thrust) for thrust in thrusts)
    controller.update = lambda *_: thrusts
    backend.push = controller.push


@pytest.mark.parametrize("load", [0.0, 0.3])
def test_hovers_on_its_weight(bullet, hall, hold, vehicle, load):
    bullet.reset(hall, vehicle, HIGH, load * vehicle.mass)
    assert hold(bullet, STILL, 2)[-1, :4] == approx(HIGH, abs=1e-6)
    calm = (0, 0, 0)
    force, torque = bullet.push(STILL, calm, tuple(bullet.state().quaternion), calm, calm, False)
    assert (*force, *torque) == approx((0, 0, (1 + load) * vehicle.mass * GRAVITY, 0, 0, 0), abs=1e-6)


def test_falls_freely(bullet, hall, hold):
    open_loop(bullet, hall, Vehicle(drag=0), (0, 0, 0, 0))
    end = hold(bullet, STILL, 2)[-1]
    assert end[6] == approx(-GRAVITY * 2)
    assert HIGH.z - end[2] == approx(GRAVITY * 2**2 / 2, rel=0.003)


def test_drag_leads_to_terminal_velocity_and_to_the_wind(bullet, hall, hold):
    vehicle = Vehicle(drag=1.2)
    open_loop(bullet, hall, vehicle, (0, 0, 0, 0))
    rows = hold(bullet, STILL, 4, wind=(3, 0, 0))
    approach = 1 - np.exp(-np.arange(1, 41) / 10 * vehicle.drag / vehicle.mass)
    assert rows[:, 6] == approx(-vehicle.mass * GRAVITY / vehicle.drag * approach, rel=0.005)
    assert rows[:, 4] == approx(3 * approach, rel=0.005)


def test_rotors_saturate(bullet, hall, hold):
    vehicle = Vehicle(drag=0)
    open_loop(bullet, hall, vehicle, (100, 100, 100, 100))
    assert hold(bullet, STILL, 1)[-1, 6] == approx(4 * vehicle.rotor_thrust / vehicle.mass - GRAVITY)


def test_rotors_lag():
    vehicle = Vehicle(rotor_lag=0.05)
    rotors = Rotors(vehicle, PHYSICS_DT, 0.0)
    for _ in range(12):
        rotors.spin((2, 2, 2, -5))
    assert rotors.thrusts == approx([2 * (1 - 1 / math.e)] * 3 + [0])


def test_left_rotors_roll_it_right_by_torque_over_inertia(bullet, hall, hold):
    vehicle = Vehicle()
    open_loop(bullet, hall, vehicle, (2.1, 2.1, 1.9, 1.9))
    hold(bullet, STILL, 0.1)
    spin = bullet.state().angular_velocity @ rotation_matrix(bullet.state().quaternion)
    assert spin == approx([0.4 * vehicle.arm / math.sqrt(2) / vehicle.inertia[0] * 0.1, 0, 0], abs=1e-6)


def test_the_mixer_inverts_the_rotors_and_gives_up_yaw_first():
    rotors = Rotors(Vehicle(rotor_lag=1e-6), PHYSICS_DT, 0.0)
    rotors.spin(rotors.mix(8, 0.1, -0.05, 0.02))
    assert (rotors.thrust, *rotors.torque) == approx((8, 0.1, -0.05, 0.02))
    rotors.spin(rotors.mix(8, 0.1, -0.05, 5))
    assert (rotors.thrust, *rotors.torque[:2]) == approx((8, 0.1, -0.05))


@pytest.mark.parametrize("axis", range(4))
def test_step_response_is_brisk_and_damped(bullet, hall, hold, vehicle, axis):
    command = np.eye(4)[axis]
    bullet.reset(hall, vehicle, HIGH, 0.0)
    rows = hold(bullet, command, 2.5)
    delay = 2.5 - (rows[-1, axis] - HIGH[axis])
    assert 0.1 < delay < 0.32
    assert rows[:, 4 + axis].max() < 1.08
    assert rows[-1, 4:8] == approx(command, abs=0.01)
    assert np.abs(np.delete(rows[:, :4] - HIGH, axis, axis=1)).max() < 0.04


def test_leans_into_the_wind_by_the_drag(bullet, hall, hold, vehicle):
    bullet.reset(hall, vehicle, HIGH, 0.0)
    assert hold(bullet, STILL, 4, wind=(5, 0, 0))[-1, 4:7] == approx(0, abs=0.002)
    up = rotation_matrix(bullet.state().quaternion)[:, 2]
    assert -up[0] / up[2] == approx(5 * vehicle.drag / (vehicle.mass * GRAVITY), rel=0.01)


@pytest.mark.parametrize("load", [0.0, 0.4])
def test_wild_commands_do_not_upset_it(bullet, hall, hold, vehicle, load):
    rng = np.random.default_rng(0)
    bullet.reset(hall, vehicle, HIGH, load * vehicle.mass)
    limits = np.array([vehicle.max_speed, vehicle.max_speed, vehicle.max_climb, vehicle.max_yaw_rate])
    for _ in range(40):
        hold(bullet, limits * rng.choice([-1, 1], 4), rng.choice([0.1, 0.3]))
        assert rotation_matrix(bullet.state().quaternion)[2, 2] > math.cos(math.radians(45))
    assert hold(bullet, STILL, 3)[-1, 4:8] == approx(0, abs=0.02)


def test_a_jittery_policy_keeps_its_height(bullet, hall, hold, vehicle):
    bullet.reset(hall, vehicle, HIGH, 0.0)
    commands = np.random.default_rng(0).uniform(-1, 1, (150, 4)) * [1, 1, 0, 1]
    assert [hold(bullet, command, 0.1)[0, 2] for command in commands] == approx([HIGH.z] * 150, abs=0.15)


@pytest.mark.parametrize("command", [(0, 0, -0.05, 0), (0.1, 0, -0.35, 0), (0.3, 0.2, -0.7, 1)])
def test_settles_on_a_pad_and_takes_off_again(bullet, hall, hold, vehicle, command):
    rest = 0.02 + vehicle.height / 2
    bullet.reset(hall, vehicle, Pose(3, 0, rest - command[2], 0), 0.0)
    rows = hold(bullet, command, 4, wind=(2, 0, 0))
    touchdown = np.argmax(rows[:, 8])
    assert (5 if vehicle.oversize else 9) <= touchdown <= 13  # leaning into the wind, a wide rim touches sooner
    assert rows[touchdown:, 8].all()
    touchdown = max(touchdown, 9)
    assert rows[touchdown + 3 :, 2] == approx(rest, abs=0.002)
    assert np.ptp(rows[touchdown + 3 :, :2], axis=0).max() < 0.005
    assert bullet.contacts() == {2}
    assert hold(bullet, (0, 0, 0.5, 0), 1.5)[-1, [6, 8]] == approx([0.5, 0], abs=0.02)


def test_full_sideways_stick_on_the_ground_does_not_tip_it(bullet, hall, hold, vehicle):
    bullet.reset(hall, vehicle, Pose(3, 0, 0.2, 0), 0.0)
    hold(bullet, (0, 0, -0.3, 0), 1.5)
    hold(bullet, (2, 0, -0.3, 1.5), 3)
    assert rotation_matrix(bullet.state().quaternion)[2, 2] > 0.999
    assert bullet.contacts() == {2}


@pytest.mark.parametrize("speed", [0.3, 8])
def test_a_wall_stops_it_at_its_radius(bullet, hall, hold, speed):
    bullet.reset(hall, Vehicle(), Pose(9.8 - 2 * speed, 1, 2, 0), 0.0)
    furthest = 0.0
    while not bullet.contacts() and furthest < 11:
        furthest = max(furthest, hold(bullet, (speed, 0, 0, 0), 0.1)[0, 0])
    assert bullet.contacts() == {1}
    assert furthest == approx(10 - 0.18, abs=0.01 + 0.01 * speed)


def test_a_walking_worker_bumps_into_it_on_time(bullet, hall, hold):
    bullet.reset(hall, Vehicle(), Pose(0, 6, 1, 0), 0.0)
    rows = hold(bullet, STILL, 2.8)
    assert (np.argmax(rows[:, 8]) + 1) / 10 == approx(2.6)  # it has 3 - 0.25 - 0.18 m to walk
    assert rows[-1, 0] > 0.1


def test_repeats_to_the_byte_whatever_flew_before(bullet, hall, hold):
    def bumpy(backend):
        backend.reset(hall, Vehicle(), Pose(2, 0, 0.5, 1), 0.1)
        return hold(backend, (1.2, 0.2, -0.6, 0.5), 3, wind=(1, 2, 0)).tobytes()

    fresh = make_backend("bullet")
    expected = bumpy(fresh)
    fresh.close()
    bullet.reset(hall, Vehicle(mass=1), Pose(0, 6, 0.5, 0), 0.0)
    hold(bullet, (0, 0, -0.2, 0), 4)
    assert bumpy(bullet) == expected


def test_the_compiled_controller_is_the_plain_one_to_the_bit(vehicle):
    """Wild states saturate the lean and the rotors, and wrap the heading."""
    rng = np.random.default_rng(0)
    plain = Controller(vehicle, Rotors(vehicle, PHYSICS_DT, vehicle.mass * GRAVITY), yaw=20)
    push = compiled_push(plain)
    for step in range(3000):
        scale = 10 ** rng.uniform(-2, 1)
        setpoint, (wind, velocity, spin) = scale * rng.normal(size=4), scale * rng.normal(size=(3, 3))
        turn = rng.normal(size=4) * (scale / 10, scale / 10, 1, 1)
        given = [tuple(each.tolist()) for each in (setpoint, wind, turn / np.linalg.norm(turn), velocity, spin)]
        assert push(*given, step % 9 == 8) == plain.push(*given, step % 9 == 8)


def test_pybullet_prints_nothing_and_the_controller_needs_no_numba():
    code = (
        "import sys; from flyproof.envs.backends import make_backend; make_backend('bullet').close();"
        "import flyproof.envs.controller, flyproof.envs.backends.isaac;"
        "assert not {'numba', 'torch'} & sys.modules.keys()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""
