"""Ground starts, the battery, movers that wait, and what a back end must have for each."""

from dataclasses import replace

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.envs.backends.bullet import compiled
from flyproof.envs.backends.bullet.backend import BulletBackend
from flyproof.envs.sensing import SensorRequest
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.logs import as_written
from flyproof.scenarios.movers import as_walked
from flyproof.scenarios.scene import Mesh
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

LONG = {"time_limit": 100}


def fly(simulation, velocity, seconds):
    for _ in range(round(10 * seconds)):
        if simulation.ending is None:
            simulation.step(velocity, 0.0)
    return simulation


def test_it_stands_takes_off_lands_and_flies_on(episode_in_hall, bullet, vehicle):
    start = (3, 0, 0.02 + vehicle.height / 2, 1.0)
    simulation = Simulation(episode_in_hall(start, vehicle=vehicle, rules=LONG), bullet)
    assert simulation.observe(None).landed
    assert fly(simulation, (1, 0, 0), 2).pose() == pytest.approx(start, abs=0.002)
    for _ in range(2):
        assert not fly(simulation, (0, 0, 0.5), 2).observe(None).landed and simulation.pose().z > 0.8
        assert fly(simulation, (0, 0, -0.4), 4).observe(None).landed
    flight = simulation.flight()
    assert flight.ending is None and flight.contact_with[0] == "pad" and flight.clearance.min() > 0.5


def test_the_start_may_be_touched_only_until_it_has_been_left(episode_in_hall, bullet):
    simulation = Simulation(episode_in_hall((0, -5, 0.85, 0)), bullet)
    assert simulation.episode.start_surface == "table" and episode_in_hall().start_surface is None
    assert fly(fly(fly(simulation, (0, 0, 0), 1), (0, 0, 0.3), 0.6), (0, 0, -0.3), 2).ending is None
    assert fly(fly(simulation, (0, 0, 0.5), 2), (0, 0, -0.4), 4).ending == Ending.COLLISION


def test_the_battery_is_charged_for_the_thrust_that_the_rotors_gave(episode_in_hall, bullet, monkeypatch):
    thrusts = []

    def watched(controller):
        def push(*arguments):
            thrusts.append(controller.rotors.thrust)
            return controller.push(*arguments)

        return push

    monkeypatch.setattr(compiled, "compiled_push", watched)
    simulation = Simulation(episode_in_hall((3, 0, 0.07, 0), rules=LONG, wind=4, gusts=1, payload=0.2), bullet)
    for velocity in [(0, 0, 0), (0, 0, 1), (2, 0, 0), (-2, 1, 0), (0, -2, -0.5), (0, 2, 1)]:
        fly(simulation, velocity, 1.5)
    by_the_rotors = sum(map(Vehicle().power, thrusts)) / 240 / 3600
    assert simulation.ending is None and simulation.flight().energy[-1] == pytest.approx(by_the_rotors, rel=0.02)


def test_a_hover_draws_the_stated_power_and_an_empty_battery_ends_the_flight(episode_in_hall, bullet):
    vehicle = Vehicle(battery=0.2, hover_power=144)
    simulation = fly(Simulation(episode_in_hall(vehicle=vehicle), bullet), (0, 0, 0), 2)
    seen = simulation.observe(None)
    assert (seen.energy_used, seen.energy_left) == pytest.approx((0.08, 0.12))
    assert fly(simulation, (0, 0, 0), 9).ending == Ending.BATTERY_EMPTY and simulation.time == pytest.approx(
        5, abs=0.11
    )
    assert "batter" in simulation.verdict().cause.key
    half = Simulation(replace(episode_in_hall(vehicle=vehicle), charge=0.1), bullet)
    assert fly(half, (0, 0, 0), 9).time == pytest.approx(2.5, abs=0.11)


def waiting(episode):
    return replace(episode, movers_wait=True)


def test_a_worker_waits_for_a_hovering_vehicle_and_the_record_says_so(episode_in_hall, bullet):
    episode = episode_in_hall((0, 6, 1.4, np.pi), rules=LONG)
    assert fly(Simulation(episode, bullet), (0, 0, 0), 6).ending == Ending.COLLISION

    simulation, depths = Simulation(waiting(episode), bullet), []
    for _ in range(50):
        depths.append(fly(simulation, (0, 0, 0), 0.1).observe((9, 9), True).depth[4, 4])
    fly(fly(simulation, (0, 1, 0), 2), (0, 0, 0), 5)
    flight = as_written(simulation.flight())[1]
    assert flight.ending is None and 0.5 < flight.person_distance.min() < 1.1

    worker = as_walked(episode.scene, flight).movers[0]
    assert depths == pytest.approx([-worker.pose_at(time)[0] - 0.35 for time in flight.time[1:51]], abs=1e-3)
    on_timetable = [episode.scene.movers[0].pose_at(time) for time in flight.timetable_time("worker", flight.time)]
    assert np.array(on_timetable) == pytest.approx(np.array([worker.pose_at(time) for time in flight.time]))
    assert worker.pose_at(flight.time[-1])[0] == pytest.approx(3) and 3 < simulation.truth().delays[0] < 5


@pytest.mark.parametrize("speed", [0.5, 1.0, 2.0])
def test_a_worker_does_not_wait_for_a_vehicle_that_flies_on(episode_in_hall, bullet, speed):
    episode = waiting(episode_in_hall((0, 6 - 2.8 * speed, 1.4, np.pi / 2)))
    flight = fly(Simulation(episode, bullet), (speed, 0, 0), 5).flight()
    assert flight.ending == Ending.COLLISION and flight.held_up is None


@pytest.mark.parametrize("start", [(0, 4.8, 1.4, 0), (0, 6, 2.8, 0), (-3.8, 6, 1.4, 0)])
def test_nobody_waits_for_a_vehicle_beside_above_or_behind_them(episode_in_hall, bullet, start):
    assert fly(Simulation(waiting(episode_in_hall(start)), bullet), (0, 0, 0), 6).flight().held_up is None


def test_a_back_end_refuses_by_name_what_it_cannot_show(episode_in_hall, monkeypatch):
    class Plain(BulletBackend):
        name = "plain"

    monkeypatch.delattr(BulletBackend, "features")
    backend, usual = Plain(None, 0), episode_in_hall()
    table = Mesh(3, np.eye(3, dtype=np.float32), np.array([[0, 1, 2]], np.uint32), np.zeros((1, 3), np.uint8))
    for episode, lacks in [
        (episode_in_hall((3, 0, 0.07, 0)), "starts on 'pad'.*ground starts"),
        (waiting(usual), "waiting movers"),
        (replace(usual, needs=frozenset({"decals"})), "reading labels.*decals"),
        (replace(usual, scene=replace(usual.scene, meshes=(table,))), "'table'.*meshes"),
    ]:
        with pytest.raises(InputError, match=f"Scenario 'hall' .*{lacks}"):
            Simulation(episode, backend)
    simulation = Simulation(replace(usual, vehicle=load_vehicle("inventory")), backend)
    assert simulation.read(SensorRequest(sensors=("imu",))).imu
    with pytest.raises(InputError, match="reads 'down', and the plain back end has no named sensors"):
        simulation.read(SensorRequest(sensors=("down",)))
    backend.close()
