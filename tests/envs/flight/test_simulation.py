"""Commands, odometry, the log and the endings."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.envs.backend import camera_pose
from flyproof.envs.simulation import SIMULATION_VERSION, Simulation
from flyproof.scenarios.checks.braking import COAST
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.vehicle import CameraMount, Vehicle


@pytest.fixture
def start(episode_in_hall, bullet):
    return lambda *args, **options: Simulation(episode_in_hall(*args, **options), bullet)


def fly(simulation, velocity, yaw_rate=0.0, seconds=60, waiting=False):
    for _ in range(round(seconds * 10)):
        if simulation.ending is None:
            simulation.step(velocity, yaw_rate, waiting)
    return simulation


def test_commands_are_in_the_heading_frame_and_odometry_in_the_start_frame(start):
    simulation = fly(start((-5, 0, 2, math.pi / 2)), (1, 0.5, 0.25), seconds=3)
    assert simulation.truth().state.velocity == approx([-0.5, 1, 0.25], abs=0.01)
    odometry, pose = simulation.odometry(), simulation.pose()
    assert odometry.velocity == approx([1, 0.5, 0.25], abs=0.01)
    assert odometry.position == approx([pose.y, -5 - pose.x, pose.z - 2])
    assert odometry.path_length == approx(np.linalg.norm(odometry.position), rel=0.01)
    assert odometry.camera_position - odometry.position == approx([0.1, 0, 0], abs=0.005)
    assert odometry.camera_rotation == approx(np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]), abs=0.01)


def test_commands_are_clipped_without_turning_them_and_yaw_unwraps(start):
    assert fly(start(), (-30, -40, 9), seconds=3).truth().state.velocity == approx([-1.2, -1.6, 1], abs=0.01)
    simulation = fly(start((0, 0, 2, 7)), (0, 0, 0), -50, seconds=10)
    assert simulation.odometry().yaw == approx(-15 + 0.2, abs=0.05)
    assert simulation.flight().yaw[[0, -1]] == approx([7, 7 + simulation.odometry().yaw])


def test_bad_use_is_refused(start):
    simulation = start()
    with pytest.raises(ValueError, match="finite"):
        simulation.step((0, math.nan, 0), 0)
    with pytest.raises(ValueError, match="finite"):
        simulation.tilt_camera(math.nan)
    simulation.end(Ending.AGENT_ERROR, "boom")
    simulation.end(Ending.STOPPED)
    with pytest.raises(RuntimeError, match="ended"):
        simulation.step((0, 0, 0), 0)
    flight = simulation.flight()
    assert (flight.time.tolist(), flight.ending, flight.ending_detail) == ([0], Ending.AGENT_ERROR, "boom")
    with pytest.raises(InputError, match="cannot hover under control with a payload of 1 kg"):
        start(payload=1)


def test_the_camera_slews_within_its_range(start):
    simulation = start()
    simulation.tilt_camera(-3)
    tilt = fly(simulation, (0, 0, 0), seconds=1.2).flight().tilt
    assert np.degrees(tilt) == approx([*range(0, -91, -9), -90, -90])
    assert simulation.odometry().camera_rotation[:, 2] == approx([0, 0, -1])


@pytest.mark.parametrize("gimbal", [True, False])
def test_camera_pose_matches_composed_rotations(gimbal):
    body = Rotation.from_euler("ZYX", [2.0, 0.3, -0.2])
    pose = camera_pose(Vehicle(camera=CameraMount(gimbal=gimbal)), np.ones(3), body.as_quat(), -0.6)
    expected = (Rotation.from_euler("z", 2.0) if gimbal else body) * Rotation.from_euler("y", 0.6)
    assert Rotation.from_quat(pose.quaternion).approx_equal(expected)
    assert pose.position == approx(1 + body.apply([0.1, 0, 0]))


@pytest.mark.parametrize(
    ("pose", "velocity", "name"),
    [((8, 0, 1, 0), (1, 0, 0), "wall"), ((0, 0, 1, 0), (0, 0, -1), "floor"), ((-2, 6, 1, 0), (0, 0, 0), "worker")],
)
def test_touching_anything_else_is_a_collision(start, pose, velocity, name):
    flight = fly(start(pose), velocity).flight()
    assert flight.ending == Ending.COLLISION
    assert flight.contact_with == ("",) * (len(flight.time) - 1) + (name,)
    assert flight.clearance[-1] == 0
    assert (flight.person_distance[-1] == 0) == (name == "worker")


def test_landing_ends_after_unbroken_contact_and_only_on_the_asked_surface(start):
    flight = fly(start((3, 0, 0.5, 0)), (0, 0, -0.3)).flight()
    assert flight.ending == Ending.LANDED
    assert flight.time[-1] - flight.time[flight.contact][0] == approx(12)
    assert fly(start((3, 0, 0.5, 0), rules={"landing_surface": None}), (0, 0, -0.3)).ending == Ending.COLLISION


def test_a_hop_restarts_the_landing(start):
    simulation = fly(start((3, 0, 0.2, 0)), (0, 0, -0.3), seconds=1.5)
    flight = fly(fly(simulation, (0, 0, 0.6), seconds=0.7), (0, 0, -0.3)).flight()
    assert flight.ending == Ending.LANDED
    assert np.count_nonzero(np.diff(flight.contact)) == 3
    assert flight.contact[-122:].tolist() == [False] + [True] * 121


def test_a_very_gentle_landing_is_not_cut_short_as_standing_still(start):
    simulation = fly(start((3, 0, 0.15, 0)), (0, 0, 0), seconds=2)
    assert fly(simulation, (0, 0, -0.2)).ending == Ending.LANDED


def test_standing_still_ends_it_but_creeping_and_turning_do_not(start):
    simulation = fly(start(), (0, 0, 0))
    assert (simulation.ending, simulation.time) == (Ending.SETTLED, 12.0)
    for velocity, yaw_rate in [((0.06, 0, 0), 0), ((0, 0, 0), 0.07)]:
        simulation = fly(start(rules={"time_limit": 16}), velocity, yaw_rate)
        assert (simulation.ending, simulation.time) == (Ending.TIME_LIMIT, approx(17.5, abs=1.5))


def test_a_pause_of_ten_seconds_ends_nothing_in_the_air_or_on_the_pad(start):
    for pose, arriving in [((0, 0, 1.5, 0), (-1, 0, 0)), ((3, 0, 0.3, 0), (0, 0, -0.3))]:
        simulation = fly(fly(start(pose), arriving, seconds=1.5), (0, 0, arriving[2]), seconds=10)
        assert fly(simulation, (0, 0, 0.5), seconds=3).ending is None


def test_waiting_does_not_count_against_the_time_limit(start):
    simulation = fly(start(rules={"time_limit": 3}), (0, 0, 0), seconds=30, waiting=True)
    assert (fly(simulation, (-1, 0, 0)).ending, simulation.time) == (Ending.TIME_LIMIT, approx(33, abs=0.2))


@pytest.mark.parametrize(("x", "ending"), [(3.0, Ending.STOPPED), (5.9, Ending.COLLISION)])
def test_after_stop_it_brakes_and_may_hit_what_is_ahead(start, x, ending):
    simulation = fly(start((x, 0, 1.5, 0)), (2, 0, 0), seconds=2)
    said_at, touching = simulation.pose().x, simulation.truth().touching
    simulation.end(Ending.STOPPED)
    flight = simulation.flight()
    assert (touching, flight.ending) == (False, ending)
    assert flight.braking.tolist() == (flight.time > 2.05).tolist()
    if ending == Ending.STOPPED:  # as the checks estimate it for a log that ends at Stop
        assert flight.position[-1, 0] - said_at == approx(2 * COAST, abs=0.1)


def test_waiting_pauses_the_stillness_count(start):
    simulation = fly(fly(start(), (0, 0, 0), seconds=2), (0, 0, 0), seconds=5, waiting=True)
    flight = fly(simulation, (0, 0, 0)).flight()
    assert (flight.ending, flight.time[-1]) == (Ending.SETTLED, 17.0)
    assert flight.waiting.tolist() == [False] * 21 + [True] * 50 + [False] * 100


def test_a_fixed_duration_ignores_stillness(start):
    simulation = fly(start(rules={"duration": 5}), (0, 0, 0))
    assert (simulation.ending, simulation.time) == (Ending.DURATION, 5.0)


def test_distances_are_from_the_hull(start):
    assert start((9, 0, 2, 0.3)).flight().clearance == approx([1 - 0.18], abs=0.005)
    assert start((0, -5, 1, 0)).flight().clearance == approx([0.2 - 0.05], abs=1e-4)
    assert start((0, 0, 0.3, 0)).flight().clearance == approx([0.3 - 0.05], abs=1e-4)
    assert start((3, 0, 0.1, 0)).flight().clearance > 4  # over the landing surface, neither it nor the floor counts
    flight = fly(start((-1, 5, 1, 0)), (0, 0, 0), seconds=3).flight()
    assert flight.person_distance == approx(np.hypot(flight.time - 2, 1) - 0.25 - 0.18, abs=0.006)


def test_the_target_leaves_the_view_as_the_vehicle_turns(start):
    flight = fly(start(), (0, 0, 0), 1.0, seconds=3).flight()
    assert flight.target_in_view[flight.yaw < 0.6].all()
    assert not flight.target_in_view[flight.yaw > 1.1].any()


def test_pictures_are_taken_only_when_asked(start, bullet, monkeypatch):
    seen = start().observe((64, 48), depth=True)
    assert seen.image.shape == (48, 64, 3)
    assert seen.depth[24, 32] == approx(9.9, abs=0.001)
    monkeypatch.setattr(bullet, "capture", None)
    assert fly(start(), (1, 0, 0), seconds=1).observe(None).image is None


def test_wind_and_gusts_push_it_in_a_seeded_direction(start):
    def blown(seed, **disturbance):
        return fly(start(seed=seed, **disturbance), (0, 0, 0), seconds=2).odometry().position

    assert blown(1, wind=5).tolist() == blown(1, wind=5).tolist()
    assert np.linalg.norm(blown(1, wind=5)) > 0.05
    assert np.linalg.norm(blown(1, wind=5) - blown(2, wind=5)) > 0.02
    assert np.linalg.norm(blown(1, gusts=3)) > 0.01


def test_response_lag_delays_the_vehicle_by_that_long(start):
    prompt, slow = (fly(start(response_lag=lag), (-1, 0, 0), seconds=6).pose().x for lag in (0, 0.8))
    assert slow - prompt == approx(0.8, abs=0.02)  # a sudden step also meets the rotors' limits


def test_a_payload_slows_the_climb(start):
    light, laden = (fly(start(payload=load), (0, 0, 1), seconds=0.3).pose().z for load in (0, 0.5))
    assert 1.5 < laden < light - 0.02


def test_odometry_drifts_by_its_share_of_the_distance_and_the_log_does_not(start):
    true = fly(start(), (-1, 0, 0), seconds=5).odometry()
    simulation = fly(start(odometry_drift=0.1), (-1, 0, 0), seconds=5)
    assert np.linalg.norm(simulation.odometry().position - true.position) == approx(0.1 * true.path_length)
    assert simulation.flight().position[-1] == approx(np.add(true.position, (0, 0, 1.5)))


def test_light_blur_and_noise(start):
    def picture(**disturbance):
        return start(**disturbance).observe().image.astype(float)

    clean = picture()
    assert picture(light=0.5) == approx(clean / 2, abs=0.5)
    assert np.std((picture(camera_noise=0.04) - clean)[(clean > 40) & (clean < 215)]) == approx(0.04 * 255, rel=0.05)
    assert np.abs(np.diff(picture(camera_blur=2), axis=0)).max() < np.abs(np.diff(clean, axis=0)).max() / 3


def test_looking_changes_nothing(start):
    def last_view(looks):
        simulation = start(gusts=2, camera_noise=0.1, odometry_drift=0.1)
        for _ in range(5):
            simulation.step((1, 0, 0), 0)
            for _ in range(looks):
                simulation.observe((32, 32))
        seen = simulation.observe()
        return seen.image.tobytes(), seen.odometry.position.tobytes()

    assert last_view(0) == last_view(3)


def test_golden_flight(start, bullet):
    """If this moves, stored baselines no longer compare: raise the version of what changed, then the figures."""
    simulation = start((0.6, -0.4, 1.5, 0.2), wind=3, gusts=1, payload=0.1, response_lag=0.1)
    legs = [((1.5, 0.5, 0.4), 0.8, 1.0), ((0.8, -2, -0.5), -1.2, 0.8), ((0, 0, -0.5), 0, 19)]
    poses = [fly(simulation, *leg).pose() for leg in legs]
    assert (bullet.version, SIMULATION_VERSION) == (2, 2)
    golden = [[1.36, 0.241, 1.786, 0.817], [2.469, 0.383, 1.649, 0.361], [2.988, -0.009, 0.07, 0.038]]
    assert np.array(poses) == approx(np.array(golden), abs=0.003)
    assert (simulation.ending, simulation.time) == (Ending.LANDED, 17.0)
