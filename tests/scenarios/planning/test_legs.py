"""Planned legs, flown in the physics simulator through an aisle that is built here. The simulator measures the gaps."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from flyproof.core.frames import Pose, wrap
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Setpoint, Simulation
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.legs.control import UntilLeg
from flyproof.scenarios.legs.ground import DockLeg, LandHereLeg, TakeOffLeg
from flyproof.scenarios.legs.orbit import OrbitLeg
from flyproof.scenarios.legs.planned import FlyToLeg, HoldLeg, YieldingLeg
from flyproof.scenarios.legs.sweep import sweep_legs
from flyproof.scenarios.legs.trail import TrailLeg
from flyproof.scenarios.planning.airspace import Airspace
from flyproof.scenarios.planning.limits import Limits, NoFlyZone
from flyproof.scenarios.planning.variants import delayed, flying_straight, ignoring_movers
from flyproof.scenarios.reference import Progress, Reference
from flyproof.scenarios.scene import Mover, Scene, SceneObject
from flyproof.scenarios.task import Rules, Task
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import walk_track
from flyproof.scenarios.world.parts import block, pack, rod

GREY = (0.5, 0.5, 0.5)
VEHICLE = Vehicle()
WEST, EAST = (-7.0, 0.0, 1.5), (7.0, 0.0, 1.5)


def aisle(*extra, movers=()):
    """An aisle 1.8 m wide from x = -5 to 5, the only way from west to east but for a cross aisle that leads nowhere."""
    racks = [block((x, y, 0), (4, 5.1, 5), GREY) for x in (-3, 3) for y in (-3.45, 3.45)]
    parts = pack([block((0, 0, -0.2), (24, 12, 0.2), GREY), *racks, *extra])
    parts["object"][1:] = 1
    objects = [SceneObject(name, name, (0, 0, 0), 0, 1, 1) for name in ("floor", "rack")]
    moving = []
    for kind, track in movers:
        size = (0.4, 0.4, 1.85) if kind == "worker" else (2.6, 1.2, 2.2)
        body = pack([block((0, 0, 0), size, GREY)])
        body["object"] = len(objects)
        moving.append(Mover(len(objects), body, track))
        objects.append(SceneObject(kind, kind, (*track[0, 1:3], 0), 0, math.hypot(*size[:2]) / 2, size[2]))
    return Scene(tuple(objects), parts, (24, 12, 5), tuple(moving))


@pytest.fixture(scope="module")
def fly():
    with closing(make_backend("bullet")) as backend:

        def fly(scene, legs, start=(*WEST, 0.0), variant=lambda reference: reference):
            reference, progress = variant(Reference(tuple(legs))), Progress()
            task = Task(
                stages=[ReachCheck(center=(0, 0), radius=1)], rules=Rules(time_limit=90, landing_surface="floor")
            )
            episode = Episode(
                "aisle",
                "",
                "val",
                0,
                False,
                scene,
                Pose(*start),
                0.0,
                "",
                task,
                reference,
                None,
                VEHICLE,
                Disturbance(),
            )
            simulation = Simulation(episode, backend)
            while simulation.ending is None:
                command, progress = reference.step(simulation.pose(), simulation.time, progress)
                if command is None:
                    simulation.end(Ending.STOPPED)
                else:
                    simulation.run([Setpoint.following(command, simulation.pose())])
            return simulation.flight()

        yield fly


def arrived(flight, goal=EAST):
    return flight.ending == Ending.STOPPED and math.dist(flight.position[-1], goal) < 0.2


OBSTACLES = {
    "wire": [rod((-3, -1, 1.5), (-3, 1, 1.5), 0.004, GREY)],
    "slanted bar": [rod((-3.5, -1, 0.9), (-2.5, 1, 2.1), 0.015, GREY)],
    "banner": [block((3, 0, 1.4), (0.01, 1.8, 3.6), GREY)],
    "stack": [block((3, 0, 0), (1, 1.8, 2.6), GREY)],
    "chicane": [block((-4, 0.55, 0), (0.1, 0.7, 5), GREY), block((-2, -0.55, 0), (0.1, 0.7, 5), GREY)],
    "pole": [rod((3, 0.15, 0), (3, 0.15, 5), 0.015, GREY)],
}


@pytest.mark.parametrize("name", OBSTACLES)
def test_it_gets_past_what_a_straight_flight_hits(fly, name):
    scene = aisle(*OBSTACLES[name])
    legs = [FlyToLeg(Airspace.of(scene, VEHICLE), EAST, yaw=2.0)]
    flight = fly(scene, legs)
    assert arrived(flight) and abs(wrap(flight.yaw[-1] - 2.0)) < 0.1
    assert flight.clearance.min() > 0.15 and flight.time[-1] < 26
    if name != "chicane":
        assert fly(scene, legs, variant=flying_straight).ending == Ending.COLLISION


def test_it_arrives_from_anywhere_and_the_order_of_questions_changes_nothing():
    scene, rng = aisle(*OBSTACLES["banner"]), np.random.default_rng(0)
    shared = Airspace.of(scene, VEHICLE)
    starts = rng.uniform((-11, -5.5, 0.4), (11, 5.5, 4.7), (40, 3))
    for start in starts[shared.room(starts) > 0.02][:8].tolist():
        flight = Reference((FlyToLeg(shared, EAST),)).rollout(Pose(*start, 0.0), 0.0, Progress(), 60)
        assert math.dist(flight.position[-1], EAST) < 0.15
        assert shared.room(flight.position).min() >= min(0.12, shared.room(start) - 0.01)
        assert np.array_equal(Airspace.of(scene, VEHICLE).way(start, EAST).points, shared.way(start, EAST).points)


def test_a_shut_aisle_has_no_way_and_a_later_draft_knows_it():
    open_aisle = Airspace.of(aisle(), VEHICLE)
    assert open_aisle.length(WEST, EAST) == pytest.approx(14)
    shut = open_aisle.with_scene(aisle(block((3, 0, 0), (0.01, 1.8, 5), GREY)))
    assert shut.length(WEST, EAST) == math.inf and shut.path(WEST, EAST) is None
    assert open_aisle.length(WEST, (3.0, 3.0, 1.5)) == math.inf  # inside a rack
    corner = open_aisle.path((-7.0, 4.0, 1.5), EAST)
    assert 16.5 < np.linalg.norm(np.diff(corner, axis=0), axis=1).sum() < 18


def crossing(kind, meets):
    return kind, walk_track([(0, -5.5), (0, 5.5)], 1.1) + np.array([meets - 5.0, 0, 0, 0])


@pytest.mark.parametrize("kind", ["worker", "forklift"])
def test_it_waits_for_what_crosses(fly, kind):
    scene = aisle(movers=[crossing(kind, 7.3)])
    legs = [FlyToLeg(Airspace.of(scene, VEHICLE), EAST)]
    flight = fly(scene, legs)
    assert arrived(flight) and flight.clearance.min() > 0.45 and flight.person_distance.min() > 0.8
    assert np.ptp(flight.position[:, 2]) < 0.3  # it did not go over
    assert fly(scene, legs, variant=ignoring_movers).ending == Ending.COLLISION


def test_it_allows_for_a_mover_that_is_late(fly):
    legs = [FlyToLeg(Airspace.of(aisle(movers=[crossing("worker", 2.0)]), VEHICLE), EAST)]
    really = aisle(movers=[crossing("worker", 7.3)])
    assert fly(really, legs).ending == Ending.COLLISION
    assert arrived(fly(really, legs, variant=lambda reference: delayed(reference, [5.3])))


@pytest.mark.parametrize(
    "mover",
    [
        ("worker", walk_track([(9, 0), (-11, 0)], 1.2)),
        ("forklift", walk_track([(9, 0), (-11, 0)], 1.2)),
        ("worker", np.array([[0.0, 3.0, 0.0, 0.0]])),
    ],
    ids=["worker head on", "forklift head on", "worker who stays"],
)
def test_it_goes_over_what_no_wait_would_clear(fly, mover):
    scene = aisle(movers=[mover])
    flight = fly(scene, [FlyToLeg(Airspace.of(scene, VEHICLE), EAST)])
    assert arrived(flight) and flight.clearance.min() > 0.4 and flight.person_distance.min() > 0.75


def test_holding_and_orbiting_make_way(fly):
    scene = aisle(movers=[("worker", walk_track([(-8.5, -5.5), (-8.5, 5.5)], 1.0))])
    airspace = Airspace.of(scene, VEHICLE)
    held = fly(scene, [HoldLeg(airspace, seconds=14)], start=(-8.5, 0, 1.5, 0))
    assert arrived(held, (-8.5, 0, 1.5)) and held.person_distance.min() > 0.7
    orbit = OrbitLeg((-8.5, 0, 1), 1.8, 1.5, clockwise=False)
    assert fly(scene, [orbit], start=(-10.3, 0, 1.5, 0)).person_distance.min() < 0.5
    flight = fly(scene, [YieldingLeg(airspace, orbit)], start=(-10.3, 0, 1.5, 0))
    assert flight.ending == Ending.STOPPED and flight.person_distance.min() > 0.7


def test_it_keeps_to_zones_ceilings_stand_offs_and_speeds(fly):
    zone = NoFlyZone(((-9.5, 1.0), (-7.0, 1.0), (-7.0, 2.0), (-9.5, 2.0)))
    scene = aisle(*OBSTACLES["wire"], movers=[("worker", np.array([[0.0, 0.0, 2.2, 0.0]]))])
    limits = Limits((zone,), ceiling=1.7, standoff=0.4, slow_within=3.0, slow_speed=0.5)
    flight = fly(scene, [FlyToLeg(Airspace.of(scene, VEHICLE, limits), (7, 0, 1.2))], start=(-8.5, 4, 1.2, 0))
    x, y, z = flight.position.T
    assert arrived(flight, (7, 0, 1.2)) and z.max() < 1.6 and flight.clearance.min() > 0.4
    assert not ((np.abs(x + 8.25) < 1.43) & (np.abs(y - 1.5) < 0.68)).any()
    speed = np.linalg.norm(np.diff(flight.position, axis=0), axis=1) / np.diff(flight.time)
    assert speed[flight.person_distance[1:] < 3].max() < 0.5 < 0.9 < speed.max()


def test_it_takes_off_sweeps_and_docks(fly):
    scene = aisle(block((3, 0.75, 1.5), (0.6, 0.3, 0.4), GREY))  # a load that juts out
    airspace, pad = Airspace.of(scene, VEHICLE), (-8.0, 2.0, 0.0)
    labels = np.array([(x, 0.9, z) for x in (1.5, 2.5, 3.5, 4.5) for z in (0.35, 1.8)])
    sweeps = sweep_legs(airspace, labels, (0, -1), 0.7, (*pad[:2], 1.2))
    legs = [TakeOffLeg(airspace, 1.2), *sweeps, DockLeg(airspace, pad, yaw=-2.5)]
    flight = fly(scene, legs, start=(*pad[:2], VEHICLE.height / 2, 0.0))
    assert flight.ending == Ending.STOPPED and flight.contact[-1] and set(flight.contact_with) == {"", "floor"}
    assert math.dist(flight.position[-1, :2], pad[:2]) < 0.06 and abs(wrap(flight.yaw[-1] + 2.5)) < 0.1
    for label in labels:  # the camera's axis passed over each
        axis = np.column_stack([np.cos(flight.yaw), np.sin(flight.yaw), np.tan(flight.tilt)])
        sight = label - flight.position
        off = np.linalg.norm(np.cross(axis / np.linalg.norm(axis, axis=1)[:, None], sight), axis=1)
        assert off[(np.linalg.norm(sight, axis=1) < 1.2) & ((axis * sight).sum(axis=1) > 0)].min() < 0.25


def test_it_lands_beside_what_is_below_when_told_to_abort(fly):
    scene = aisle(block((-3, 0, 0), (1.2, 1.0, 0.15), GREY))
    airspace = Airspace.of(scene, VEHICLE)
    flight = fly(scene, [UntilLeg((FlyToLeg(airspace, EAST),), 4.0), LandHereLeg(airspace)])
    assert flight.ending == Ending.STOPPED and flight.contact_with[-1] == "floor"
    assert 1.0 < abs(flight.position[-1, 0] + 3) < 2.0


def test_it_follows_round_corners_and_back(fly):
    track = walk_track([(-7, 1), (-6, 0), (0, 0), (0, -5), (0, 0), (7, 0), (7, 4)], 1.1)
    scene = aisle(movers=[("worker", track)])
    leg = TrailLeg(Airspace.of(scene, VEHICLE), tuple(map(tuple, track[:, :3].tolist())), 26.0)
    flight = fly(scene, [leg], start=(-9, 4, 1.5, -1))
    apart = np.hypot(*(flight.position[:, :2] - [scene.movers[0].pose_at(time)[:2] for time in flight.time]).T)
    assert flight.ending == Ending.STOPPED and flight.person_distance.min() > 0.7 and apart.max() < 4.2
    assert replace(leg, duration=0.0).step(Pose(*WEST, 0), 1.0, (0.0,))[0] is None
