import math
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from flyproof.agents.agent import AgentCard, card_fault
from flyproof.core.errors import InputError
from flyproof.core.frames import rotation_matrix
from flyproof.envs.depth_noise import measured_depth
from flyproof.envs.environment import FlightEnv
from flyproof.envs.sensing import SensorRequest
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.sensors import Depth, Intrinsics
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

PERFECT_IMU = dict.fromkeys(("acceleration_noise", "acceleration_bias", "gyro_noise", "gyro_bias"), 0)
CLEAN = {"noise": 0, "baseline": 0, "grazing_deg": 0, "holes": 0}
LENS = Intrinsics.of(90, 128, 128)


@pytest.fixture
def start(episode_in_hall, bullet):
    return lambda at=(0, 0, 1.5, 0), **vehicle: Simulation(episode_in_hall(at, vehicle=Vehicle(**vehicle)), bullet)


def fly(simulation, velocity, seconds, yaw_rate=0.0):
    for _ in range(round(10 * seconds)):
        simulation.step(velocity, yaw_rate)
    return simulation


@pytest.mark.parametrize("gimbal", [True, False])
def test_depth_lifted_by_the_intrinsics_lies_on_the_wall_whichever_camera_saw_it(start, gimbal):
    side = {"position": (0.05, 0.1, 0.02), "yaw_deg": 70, "tilt_deg": 10, "fov_deg": 50, "gimbal": gimbal}
    simulation = fly(start((6, 0, 1.5, -0.9), cameras={"left": side}), (1, 0.5, 0), 0.4, yaw_rate=0.3)  # leaning
    seen = simulation.read(SensorRequest((64, 64), True, True, ("left",), (("left", (48, 32)),)))
    assert seen.cameras["left"].image.shape == (32, 48, 3) and seen.image is seen.cameras["forward"].image
    to_world = rotation_matrix(np.array([0, 0, math.sin(-0.45), math.cos(-0.45)]))
    for name, camera in seen.cameras.items():
        rows, columns = np.nonzero(seen.truth.ids[name] == 1)
        optical = (
            np.linalg.solve(camera.intrinsics.matrix, [columns, rows, np.ones(len(rows))]) * camera.depth[rows, columns]
        )
        world = (camera.position + (camera.rotation @ optical).T) @ to_world.T + (6, 0, 1.5)
        assert len(world) > 50 and world[:, 0] == pytest.approx(10, abs=0.002)
        positions, rotations = simulation.flight().camera_poses(simulation.episode.vehicle.all_cameras[name])
        assert positions[-1] == pytest.approx(seen.truth.cameras[name].position)
        assert rotations[-1] == pytest.approx(rotation_matrix(seen.truth.cameras[name].quaternion))


def test_a_range_finder_reads_along_its_beam_within_its_range(start):
    finders = {
        "below": {"noise": 0},
        "ahead": {"tilt_deg": 0, "noise": 0, "position": (0.1, 0, 0)},
        "above": {"tilt_deg": 90},
    }
    request = SensorRequest(None, sensors=tuple(finders))
    assert start(range_finders=finders).read(request).ranges == pytest.approx(
        {"below": 1.5, "ahead": 9.9, "above": np.inf}, abs=1e-4
    )
    assert start((0, -5, 1.5, 0), range_finders=finders).read(request).ranges["below"] == pytest.approx(0.7, abs=1e-4)
    simulation = start(range_finders={"below": {"noise": 0.05}})
    readings = [
        fly(simulation, (0, 0, 0), 0.1).read(SensorRequest(None, sensors=("below",))).ranges["below"] for _ in range(80)
    ]
    assert (np.mean(readings), np.std(readings)) == pytest.approx((1.5, 0.05), abs=0.015)


@pytest.mark.parametrize("rate", [10, 5])
def test_integrating_the_imu_gives_the_flight(start, rate):
    from scipy.spatial.transform import Rotation

    simulation, request = start(imu=PERFECT_IMU | {"rate": rate}), SensorRequest(None, sensors=("imu",))
    assert simulation.read(request).imu.acceleration == pytest.approx([0, 0, 9.81])
    attitude, velocity = Rotation.identity(), np.zeros(3)
    for _ in range(2 * rate):
        imu = fly(simulation, (1, -0.5, 0.3), 1 / rate, yaw_rate=0.7).read(request).imu
        half = Rotation.from_rotvec(imu.angular_velocity / rate / 2)
        velocity += ((attitude * half).apply(imu.acceleration) - (0, 0, 9.81)) / rate
        attitude = attitude * half * half
    assert velocity == pytest.approx(simulation.truth().state.velocity, abs=1e-6)
    assert attitude.as_euler("ZYX")[0] == pytest.approx(simulation.pose().yaw, abs=1e-6)


def test_a_slow_camera_holds_the_image_that_fell_due_however_seldom_it_is_read(start):
    def images(every):
        simulation, seen = start(camera={"rate": 4, "noise": 0.05}), {}
        for step in range(11):
            if step % every == 0:
                seen[step] = simulation.observe((16, 16)).cameras["forward"]
            simulation.step((1, 0, 0), 1.0)
        return seen

    often = images(1)
    assert [each.time for each in often.values()] == pytest.approx([0, 0, 0, 0.3, 0.3, 0.5, 0.5, 0.5, 0.8, 0.8, 1])
    assert np.array_equal(often[3].image, often[4].image) and not np.array_equal(often[4].image, often[5].image)
    assert np.array_equal(images(7)[7].image, often[7].image)


def test_the_history_is_what_was_seen_then_and_begins_as_the_first_observation(start):
    simulation, images = start(), []
    for _ in range(9):
        images.append(simulation.observe((16, 16)).image)
        simulation.step((1, 0, 0), 1.0)
    simulation, request = start(), SensorRequest((16, 16), history=3, history_period=0.2)
    assert [each.time for each in simulation.read(request).history] == [0, 0, 0]
    assert [each.time for each in fly(simulation, (1, 0, 0), 0.3, 1.0).read(request).history] == pytest.approx(
        [0, 0, 0.1]
    )
    history = fly(simulation, (1, 0, 0), 0.5, 1.0).read(request).history
    assert np.array_equal([each.image for each in history], images[2:7:2])


def test_depth_noise_grows_as_the_square_of_depth():
    rng = np.random.default_rng(0)
    for distance in (1, 2, 4):
        wall = np.full((128, 128), distance, np.float32)
        depth = measured_depth(wall, Depth(**CLEAN | {"noise": 0.004}), LENS, rng)
        assert depth.dtype == np.float32 and depth.std() == pytest.approx(0.004 * distance**2, rel=0.05)


def test_depth_has_holes_where_a_stereo_pair_would():
    exact = np.full((128, 128), 4, np.float32)
    exact[:, 60:80], exact[:10], exact[10:20, 100:], exact[20:30, 100:] = 0.5, np.inf, 11, 0.1

    def holes(**faults):
        return measured_depth(exact, Depth(**CLEAN | faults), LENS, np.random.default_rng(0)) == 0

    assert np.array_equal(holes(), (exact > 10) | (exact < 0.2))
    # The disparities are 64 * 0.1 / 0.5 = 12.8 px and 1.6 px, so 11 px are hidden to the left of the post.
    assert np.flatnonzero(holes(baseline=0.1)[64]).tolist() == [0, 1, *range(49, 60)]
    assert np.flatnonzero(holes(grazing_deg=3)[64]).tolist() == [59, 60, 79, 80]
    assert holes(holes=0.2)[30:].mean() == pytest.approx(0.2, abs=0.05)


def test_reading_sensors_changes_neither_the_flight_nor_another_sensor(episode_in_hall, bullet):
    def last(*sensors):
        simulation = Simulation(episode_in_hall(vehicle=load_vehicle("inventory"), gusts=1), bullet)
        for _ in range(5):
            seen = fly(simulation, (1, 0, 0), 0.1).read(SensorRequest((16, 16), True, sensors=sensors))
        return seen.image.tobytes(), seen.depth.tobytes(), seen.odometry.position.tobytes()

    assert last() == last("down", "left", "below", "imu")


@pytest.mark.parametrize("name", ["navigate", "orbit", "follow", "land"])
def test_no_sensor_changes_an_episode(name):
    narrow = {"fov_deg": 45, "position": (0, 0.1, 0.04), "tilt_range_deg": (-5, 5), "gimbal": False}
    other = Vehicle(camera=narrow, cameras={"down": {"tilt_deg": -90}}, imu={})
    for seed in range(3):
        usual, changed = (make_episode(load_scenario(name), seed, "val", vehicle=one) for one in (Vehicle(), other))
        assert changed.vehicle == other
        for field in ("start", "start_tilt", "instruction", "task", "tags"):
            assert getattr(usual, field) == getattr(changed, field)
        assert np.array_equal(usual.scene.parts, changed.scene.parts)


@pytest.mark.parametrize(
    ("vehicle", "said"),
    [
        ({"cameras": {"forward": {}}}, "two sensors are called 'forward'"),
        ({"cameras": {"a": {}}, "range_finders": {"a": {}}}, "two sensors are called 'a'"),
        ({"cameras": {"down": {"position": (0, 0, -0.2)}}}, "cameras.down.position lies outside the height"),
        ({"range_finders": {"a": {"range": (3, 2)}}}, "nearer end"),
        ({"cameras": {"../up": {}}}, "pattern"),
    ],
)
def test_a_bad_sensor_is_named(vehicle, said):
    with pytest.raises(ValidationError, match=said):
        Vehicle(**vehicle)


def test_a_card_that_the_vehicle_cannot_serve_is_refused(start):
    with pytest.raises(InputError, match="reads the sensor 'down', and vehicle 'default' has only forward"):
        start().read(AgentCard(sensors=("down",)).request)
    with pytest.raises(InputError, match="million pixels"):
        start().read(AgentCard((4096, 4096), history=100).request)
    card = AgentCard()
    assert "tuple of names" in card_fault(replace(card, sensors="down"))
    assert "tenths" in card_fault(replace(card, history=2, history_period=0.25))
    assert "over the limit" in card_fault(replace(card, history=400))


def test_gymnasium_gives_the_sensors_and_a_policy_trained_there_gets_the_same(bullet):
    from flyproof.agents import GymnasiumPolicy
    from flyproof.runners.rollout import rollout

    sensors = ("down", "below", "imu", "battery", "intrinsics")
    env = FlightEnv("rotate", vehicle="inventory", image_size=16, depth=True, sensors=sensors, history=2)
    action = np.array([0.2, 0, 0, 0.5], np.float32)
    there = [env.reset(seed=1)[0], *(env.step(action)[0] for _ in range(3))]
    assert all(each in env.observation_space for each in there) and there[0]["image_down"].shape == (3, 16, 16, 3)

    class Model:
        observation_space = env.observation_space

        def predict(self, arrays, state, deterministic):
            here.append(arrays)
            return action, None

    here = []
    rollout(env.simulation.episode, GymnasiumPolicy(Model(), vehicle="inventory"), bullet, calls=4)
    env.close()
    for key in there[-1]:
        assert here[-1][key] == pytest.approx(there[-1][key], abs=1e-5), key
