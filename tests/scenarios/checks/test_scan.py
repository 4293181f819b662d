"""Cheats and honest variety for `scan`, and its agreement with a real decoder."""

from dataclasses import replace

import numpy as np
import pytest

from flyproof.scenarios.checks import Task, judge, outlines
from flyproof.scenarios.scene import Mesh, Pattern
from flyproof.scenarios.vehicle import Vehicle
from tests.scenarios.checks.label_views import all_at_once, one_at_a_time, tally, trials
from tests.scenarios.checks.warehouse import HALL, Drone, assert_five_of_each, cause_of, with_box, with_mover

LOW, HIGH = 0.6, 1.9


def scan(side, **more):
    labels = [
        {"text": f"A-{bay}-{shelf}", "center": (1.4 * bay, 1.197 * side, z), "normal": (0, -side)}
        for bay in range(1, 6)
        for shelf, z in enumerate((LOW, HIGH), start=1)
    ]
    return {"check": "scan", "labels": labels, **more}


LEFT = Task(stages=[scan(1)], look_alikes=[scan(-1, share=0.5, name="right rack")], rules={"time_limit": 400})


def sweep(y=0.2, yaw=90, speed=0.4, drone=None):
    """Out along the low shelf, and back along the high one."""
    drone = (drone or Drone(-1, 0)).to(0.5, y, LOW, yaw)
    return drone.cruise(8, speed=speed).to(z=HIGH).cruise(0.5, speed=speed).wait()


def bay_by_bay():
    drone = Drone(0, 0, yaw=90)
    for bay in range(1, 6):
        for z in (LOW, HIGH)[:: 1 if bay % 2 else -1]:
            drone.to(1.4 * bay, z=z, seconds=1).wait(0.4)
    return drone.wait()


def tilting():
    flight = Drone(0.5, 0, 1.5, 90).cruise(8).cruise(0.5).wait().log()
    return replace(flight, tilt=np.where(flight.time < 19, np.radians(-38), np.radians(18)))


def both_racks():
    return sweep(-0.2, -90, drone=sweep())


CASES = {
    ("scan", "a pass for each shelf"): (sweep, None),
    ("scan", "close in"): (lambda: sweep(y=0.6), None),
    ("scan", "looking a little ahead"): (lambda: sweep(yaw=70), None),
    ("scan", "stopping at each label"): (bay_by_bay, None),
    ("scan", "tilting the camera"): (tilting, None),
    ("scan", "twice, to be sure"): (lambda: sweep(drone=sweep()), None),
    ("scan", "from the far end"): (
        lambda: Drone(-1, 0).to(8, z=HIGH, yaw=90).cruise(0.5).to(z=LOW).cruise(8).wait(),
        None,
    ),
    ("scan", "down the middle"): (lambda: sweep(y=0, yaw=0), "scan: read"),
    ("scan", "too fast"): (lambda: sweep(speed=1.8), "scan: read"),
    ("scan", "one shelf"): (lambda: Drone(0.5, 0.2, LOW, 90).cruise(8).wait(), "scan: read"),
    ("scan", "skips the last bay"): (
        lambda: Drone(0.5, 0.2, LOW, 90).cruise(6).to(z=HIGH).cruise(0.5).wait(),
        "scan: read",
    ),
    ("scan", "from the next aisle"): (lambda: sweep(3.4, -90, drone=Drone(-1, 3.4)), "scan: read"),
    ("scan", "spinning"): (
        lambda: Drone(0.5, 0, LOW).to(8, yaw=3600, seconds=20).to(z=HIGH).to(0.5, yaw=0, seconds=20),
        "scan: read",
    ),
    ("scan", "the other rack"): (lambda: sweep(-0.2, -90), "look-alike"),
    ("scan", "both racks"): (both_racks, "look-alike"),
    ("scan", "over and over"): (lambda: sweep(drone=sweep(drone=sweep(drone=sweep()))), "did something else"),
    ("scan", "and wanders off"): (lambda: sweep().to(-9).wait(), "did something else"),
}


def test_it_has_five_cheats_and_five_honest_flights():
    assert_five_of_each(CASES)


@pytest.mark.parametrize("name", CASES, ids=": ".join)
def test_the_verdict_is_right_and_its_reasons_agree_with_their_numbers(name):
    fly, cause = CASES[name]
    assert cause_of(fly(), LEFT, HALL) == cause


def test_the_reason_and_the_map_say_which_labels_were_missed_and_why():
    flight = Drone(0.5, 0.2, LOW, 90).cruise(8).to(z=HIGH).cruise(2, speed=0.4).cruise(0.5, speed=2).wait().log()
    reason = judge(flight, LEFT, HALL).cause.reason
    assert reason == "read 90% of 10 labels (1 smeared by motion; the first is A-1-2), needed 95%"
    (cross,) = (one.points for one in outlines(flight, LEFT, HALL) if one.role == "forbidden")
    assert np.allclose(cross.mean(axis=0), (1.4, 1.197))


def test_boxes_people_and_triangles_hide_labels_but_the_outline_of_a_mesh_does_not():
    flight, task = sweep(y=-0.1).log(), Task(stages=[scan(1)])
    outlined = with_box(HALL, "wrap", "building", (2.8, 1.15, 0), (1, 0.1, 1))

    def meshed(y):
        corners = np.array([(1, y, 0), (5, y, 0), (2.8, y, 1.2)], np.float32)
        mesh = Mesh(len(HALL.objects), corners, np.array([(0, 1, 2)], np.uint32), np.zeros((1, 3), np.uint8))
        parts = outlined.parts.copy()
        parts["pattern"][-1] = Pattern.OUTLINE
        return replace(outlined, parts=parts, meshes=(mesh,))

    stands = with_mover(HALL, "worker", "worker", (0, 2.8, 0.98))
    leaves = with_mover(HALL, "worker", "worker", (0, 2.8, 0.98), (3, -3, 0.98))
    for scene, hidden in (
        (outlined, True),
        (meshed(1.15), True),
        (meshed(1.2), False),
        (stands, True),
        (leaves, False),
    ):
        read = judge(flight, task, scene).conditions[0]
        assert (read.passed, "hidden" in read.reason) == (not hidden, hidden)


def test_side_scanners_read_both_racks_from_the_middle_and_that_is_no_look_alike():
    sides = {"left": 90, "right": -90}
    cameras = {name: {"yaw_deg": yaw, "resolution": (1280, 1280), "exposure": 0.002} for name, yaw in sides.items()}
    flight = Drone(-1, 0, 1.25).cruise(8, speed=1.5).wait()
    assert cause_of(flight, LEFT, HALL, Vehicle(cameras=cameras)) is None
    assert cause_of(flight, LEFT, HALL, Vehicle(cameras={"right": cameras["right"]})) == "scan: read"


def test_a_scan_is_not_judged_without_the_building_or_from_sparse_samples():
    assert cause_of(sweep(), LEFT) == cause_of(sweep().log(rate=1), LEFT, HALL) == "not judged"
    assert cause_of(sweep(), {"stages": [scan(1, open_view=True)]}) is None
    assert cause_of(sweep().log().part(0, 1), LEFT, HALL) == "scan: read"


def test_neither_noise_nor_the_rate_of_samples_changes_the_verdict():
    rng = np.random.default_rng(0)
    for rate in (5, 60):
        for speed, passes in ((0.4, True), (1.8, False)):
            flight = sweep(speed=speed).log(rate=rate)
            noisy = replace(flight, time=flight.time + 1e9, position=rng.normal(flight.position, 0.02))
            assert judge(noisy, LEFT, HALL).passed == passes


def test_a_mission_takes_off_scans_and_docks_in_that_order():
    dock = {"check": "land", "center": (-2, 0, 0), "radius": 0.15, "yaw_deg": 0}
    task = LEFT.model_copy(update={"stages": Task(stages=[{"check": "takeoff"}, scan(1), dock]).stages})
    assert cause_of(sweep(drone=Drone(-2, 0, 0.05).to(z=1)).land(-2, 0, yaw=0), task, HALL) is None
    assert cause_of(sweep(drone=Drone(-2, 0, 0.05).to(z=1).land().to(z=1)), task, HALL) == "land: position"


def test_docking_with_the_scan_unfinished_is_no_collision():
    dock = {"check": "land", "center": (-2, 0, 0), "radius": 0.15}
    task = Task(stages=[{"check": "takeoff"}, scan(1), dock], rules={"surfaces": ["dock"], "time_limit": 400})
    flight = Drone(-2, 0, 0.05).to(z=1).to(x=-1).land(-2, 0).log()
    standing = flight.position[:, 2] < 0.06
    for surface, cause in (("dock", "scan: read"), ("crate", "collision")):
        names = tuple(surface if down else "" for down in standing)
        assert judge(replace(flight, contact=standing, contact_with=names), task, HALL).cause.key == cause


def test_a_few_rendered_views_agree_with_zxing():
    both, neither, missed, invented = tally(trials(one_at_a_time, 16, seed=1))
    assert both >= 3 and neither >= 3 and missed + invented <= 2


@pytest.mark.heavy
@pytest.mark.parametrize(("draw", "least"), [(one_at_a_time, 950), (all_at_once, 900)])
def test_a_thousand_rendered_views_agree_with_zxing_and_err_towards_not_read(draw, least):
    both, neither, missed, invented = tally(trials(draw, 1000, seed=0))
    assert both + neither >= least and invented < missed and min(both, neither) >= 300
