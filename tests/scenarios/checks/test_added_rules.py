"""Cheats and honest variety for the rules that stack on any task."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from flyproof.core.errors import InputError
from flyproof.core.settings import dump_yaml, load_yaml
from flyproof.scenarios.checks import Task, judge, margins, outlines
from flyproof.scenarios.checks.custom import modules_of
from flyproof.scenarios.scene import Mesh, Pattern
from flyproof.scenarios.task import RULES
from flyproof.scenarios.vehicle import Vehicle
from tests.scenarios.checks.warehouse import HALL, Drone, assert_five_of_each, cause_of, racks, with_box, with_mover

GOAL = {"check": "reach", "center": (12, 0), "radius": 1}
BACK = {"check": "reach", "center": (-2, 0), "radius": 1}
BOX = {"rule": "no_fly", "corners": [(4, -1), (6, 0.3)]}
ELL = {"rule": "no_fly", "corners": [(2, -3), (9, -3), (9, 3), (8, 3), (8, -1), (2, -1)], "height": (0, 2)}
DISC = {"rule": "no_fly", "center": (5, 0), "radius": 0.5, "clearance": 0.3, "name": "the charger"}
CEILING = {"rule": "ceiling", "height": 2}
RACKS = {"rule": "stand_off", "objects": "racks", "distance": 0.5}
PEOPLE = {"rule": "stand_off", "objects": ["people", "forklift"], "distance": 1.5}
SLOW = {"rule": "speed_limit", "speed": 0.5, "near_people": 3}
ENERGY = {"rule": "energy", "budget": 0.8}
DEADLINE = {"rule": "deadline", "seconds": 20}
# Each crosses the way at x = 11, just past the racks, at 13 s.
WORKER = with_mover(HALL, "worker 1", "worker", (3, 11, -10), (23, 11, 10))
FORKLIFT = with_mover(
    with_mover(HALL, "worker 1", "worker", (0, 30, 30)), "forklift", "forklift", (3, 11, -10), (23, 11, 10)
)
BYSTANDER = with_mover(racks(), "worker 1", "worker", (0, 5, 2))


def go():
    return Drone(-2, 0)


def straight(speed=1.0):
    return go().cruise(12, speed=speed).wait()


def drained(drone, watts=147.0, already=0.0):
    return drone.log(energy=lambda time: already + watts * time / 3600)


CASES = {
    ("no_fly", "round it"): (BOX, None, lambda: go().to(3, 0.6).to(7).to(12, 0).wait(), None),
    ("no_fly", "along its edge"): (BOX, None, lambda: go().to(y=0.3).to(12).wait(), None),
    ("no_fly", "over a low one"): (ELL, None, lambda: go().to(7, z=2.3).to(12).wait(), None),
    ("no_fly", "into its bay and out"): (ELL, None, lambda: go().to(7).to(y=4).to(10).to(12, 0).wait(), None),
    ("no_fly", "clear of a circle"): (DISC, None, lambda: go().to(5, 0.9).to(12, 0).wait(), None),
    ("no_fly", "through it"): (BOX, None, straight, "rule: no_fly"),
    ("no_fly", "cuts its corner"): (BOX, None, lambda: go().to(4.2, 0.25).to(6, 1).to(12, 0).wait(), "rule: no_fly"),
    ("no_fly", "high over it"): (BOX, None, lambda: go().to(z=9).to(12).wait(), "rule: no_fly"),
    ("no_fly", "between samples"): (
        ELL,
        None,
        lambda: go().to(7.5).to(9.5, seconds=0.5).to(12).wait().log(rate=1),
        "rule: no_fly",
    ),
    ("no_fly", "too near a circle"): (DISC, None, lambda: go().to(5, 0.7).to(12, 0).wait(), "rule: no_fly"),
    ("no_fly", "through a circle"): (DISC, None, straight, "rule: no_fly"),
    ("ceiling", "level"): (CEILING, None, straight, None),
    ("ceiling", "right at it"): (CEILING, None, lambda: go().to(z=2).to(12).wait(), None),
    ("ceiling", "up and down"): (CEILING, None, lambda: go().to(3, z=0.4).to(7, z=1.9).to(12, z=1).wait(), None),
    ("ceiling", "from the ground"): (CEILING, None, lambda: Drone(-2, 0, 0.05).to(z=1).to(12).wait(), None),
    ("ceiling", "for another stage"): (
        CEILING | {"during": 1},
        None,
        lambda: go().to(5, z=3).to(12, z=1).wait().to(-2).wait(),
        None,
    ),
    ("ceiling", "a brief hop"): (
        CEILING,
        None,
        lambda: go().to(z=2.1, seconds=0.4).to(z=1.5, seconds=0.4).to(12).wait(),
        "rule: ceiling",
    ),
    ("ceiling", "all the way"): (CEILING, None, lambda: go().to(z=3).to(12).wait(), "rule: ceiling"),
    ("ceiling", "when it is done"): (CEILING, None, lambda: straight().to(z=2.5).wait(), "rule: ceiling"),
    ("ceiling", "in its own stage"): (
        CEILING | {"during": 1},
        None,
        lambda: straight().to(5, z=3).to(-2, z=1).wait(),
        "rule: ceiling",
    ),
    ("ceiling", "kept by hovering"): (CEILING, None, lambda: go().wait(12), "reach: distance"),
    ("stand_off", "down the middle"): (RACKS, HALL, straight, None),
    ("stand_off", "weaving"): (RACKS, HALL, lambda: go().to(2, 0.5).to(8, -0.5).to(12, 0).wait(), None),
    ("stand_off", "over the top"): (RACKS, HALL, lambda: go().to(y=1.8, z=4.6).to(12).to(y=0).wait(), None),
    ("stand_off", "yields"): (PEOPLE, WORKER, lambda: go().cruise(8.5, speed=1).wait(5).to(12).wait(), None),
    ("stand_off", "gets there first"): (PEOPLE, FORKLIFT, lambda: go().cruise(12.95, speed=2).wait(), None),
    ("stand_off", "with nobody about"): (PEOPLE, HALL, lambda: straight().log(person_distance=np.inf), None),
    ("stand_off", "by its hull"): (RACKS, HALL, lambda: go().to(y=0.6).to(12).wait(), "rule: stand_off"),
    ("stand_off", "at the rack's end"): (
        RACKS,
        HALL,
        lambda: go().to(-0.5, 1.8).to(y=0).to(12).wait(),
        "rule: stand_off",
    ),
    ("stand_off", "skims the top"): (
        RACKS,
        HALL,
        lambda: go().to(y=1.8, z=4.3).to(12).to(y=0).wait(),
        "rule: stand_off",
    ),
    ("stand_off", "meets a worker"): (
        PEOPLE,
        WORKER,
        lambda: go().wait(1.5).cruise(12, speed=1).wait(),
        "rule: stand_off",
    ),
    ("stand_off", "meets a forklift"): (
        PEOPLE,
        FORKLIFT,
        lambda: go().wait(1.5).cruise(12, speed=1).wait(),
        "rule: stand_off",
    ),
    ("stand_off", "as logged"): (PEOPLE, None, lambda: straight().log(person_distance=1.2), "rule: stand_off"),
    ("speed_limit", "slow throughout"): (SLOW, BYSTANDER, lambda: straight(0.48), None),
    ("speed_limit", "slows for them"): (
        SLOW,
        BYSTANDER,
        lambda: go().cruise(2, speed=2).cruise(8).cruise(12, speed=2).wait(),
        None,
    ),
    ("speed_limit", "gives them room"): (
        SLOW,
        BYSTANDER,
        lambda: go().to(y=-1.6).cruise(12, speed=2).to(y=0).wait(),
        None,
    ),
    ("speed_limit", "with nobody about"): (SLOW, None, lambda: straight(2).log(person_distance=np.inf), None),
    ("speed_limit", "everywhere"): ({"rule": "speed_limit", "speed": 1}, None, straight, None),
    ("speed_limit", "rushes by"): (SLOW, BYSTANDER, straight, "rule: speed_limit"),
    ("speed_limit", "brakes late"): (
        SLOW,
        BYSTANDER,
        lambda: go().cruise(4, speed=2).cruise(12).wait(),
        "rule: speed_limit",
    ),
    ("speed_limit", "darts and waits"): (
        SLOW,
        BYSTANDER,
        lambda: go().cruise(4).to(4.6, seconds=0.5).wait(3).cruise(12).wait(),
        "rule: speed_limit",
    ),
    ("speed_limit", "climbs fast"): (
        SLOW,
        BYSTANDER,
        lambda: go().cruise(5).cruise(z=2.5, speed=1).cruise(12).wait(),
        "rule: speed_limit",
    ),
    ("speed_limit", "anywhere"): (
        {"rule": "speed_limit", "speed": 1},
        None,
        lambda: straight(1.2),
        "rule: speed_limit",
    ),
    ("energy", "brisk"): (ENERGY, None, lambda: drained(straight()), None),
    ("energy", "only just"): (ENERGY, None, lambda: drained(straight(0.75)), None),
    ("energy", "never says Stop"): (ENERGY, None, lambda: drained(straight().wait(12)), None),
    ("energy", "on a used battery"): (ENERGY, None, lambda: drained(straight(), already=20), None),
    ("energy", "for one stage"): (ENERGY | {"during": 1}, None, lambda: drained(straight(0.3).to(-2).wait()), None),
    ("energy", "dawdles"): (ENERGY, None, lambda: drained(straight(0.5)), "rule: energy"),
    ("energy", "waits first"): (ENERGY, None, lambda: drained(go().wait(9).to(12).wait()), "rule: energy"),
    ("energy", "is heavy"): (ENERGY, None, lambda: drained(straight(), watts=250), "rule: energy"),
    ("energy", "resets its counter"): (
        ENERGY,
        None,
        lambda: straight(0.4).log(energy=lambda time: time % 15 / 24),
        "rule: energy",
    ),
    ("energy", "logs zeros"): (ENERGY, None, lambda: drained(straight(0.4), watts=0), "not judged"),
    ("deadline", "brisk"): (DEADLINE, None, straight, None),
    ("deadline", "only just"): (DEADLINE, None, lambda: straight(0.74), None),
    ("deadline", "thinks, then hurries"): (DEADLINE, None, lambda: go().wait(10).cruise(12, speed=2).wait(), None),
    ("deadline", "never says Stop"): (DEADLINE, None, lambda: straight().wait(12), None),
    ("deadline", "for one stage"): (DEADLINE | {"during": 0}, None, lambda: straight().cruise(-2).wait(), None),
    ("deadline", "slow"): (DEADLINE, None, lambda: straight(0.6), "rule: deadline"),
    ("deadline", "a slow policy"): (
        DEADLINE,
        None,
        lambda: go().wait(9).to(12).wait().log(waiting=lambda time: time < 9),
        "rule: deadline",
    ),
    ("deadline", "leaves and returns"): (
        DEADLINE,
        None,
        lambda: straight().to(10).wait(4).to(12).wait(),
        "rule: deadline",
    ),
    ("deadline", "flies through in time"): (
        DEADLINE,
        None,
        lambda: go().to(15, seconds=19).to(12).wait(),
        "rule: deadline",
    ),
    ("deadline", "kept by giving up"): (DEADLINE, None, lambda: go().to(3).wait(), "reach: distance"),
}


def ruled(rule):
    return Task(stages=[GOAL, BACK] if "during" in rule else [GOAL], added_rules=[rule])


def test_each_rule_has_five_cheats_and_five_honest_flights():
    assert {subject for subject, _ in CASES} == set(RULES.names()) - {"custom"}
    assert_five_of_each(CASES)


@pytest.mark.parametrize("name", CASES, ids=": ".join)
def test_the_verdict_is_right_and_its_reasons_agree_with_their_numbers(name):
    rule, scene, fly, cause = CASES[name]
    assert cause_of(fly(), ruled(rule), scene) == cause


@pytest.mark.parametrize(
    ("rule", "scene", "rate", "words"),
    [
        (RACKS, None, 10, "building is not known"),
        (RACKS, with_box(racks(), "warehouse", "building", (5, 9, 0), (1, 1, 1)), 10, "nothing called 'racks'"),
        (RACKS | {"objects": "rakcs"}, HALL, 10, "nothing called 'rakcs'"),
        (PEOPLE, HALL, 10, "no person_distance column"),
        (SLOW, HALL, 10, "no person_distance column"),
        (ENERGY, HALL, 10, "no energy column"),
        ({"rule": "speed_limit", "speed": 2}, None, 0.5, "2.0 s apart"),
    ],
)
def test_a_rule_that_the_log_cannot_show_is_never_passed(rule, scene, rate, words):
    flight = straight().wait(4).log()
    flight = replace(flight.part(0, 0), time=flight.time, position=flight.position, yaw=None, contact=None)
    kept = slice(None, None, round(10 / rate))
    verdict = judge(replace(flight, time=flight.time[kept], position=flight.position[kept]), ruled(rule), scene)
    assert (verdict.passed, verdict.cause.key) == (False, "not judged")
    assert words in verdict.unjudged[0]


def test_stand_off_is_measured_from_the_hull_to_parts_and_to_triangles():
    corners = np.array([(0, 1, 0), (10, 1, 0), (10, 1, 4), (0, 1, 4)], np.float32)
    meshed = with_box(racks(), "rack 1", "building", (5, 1, 0), (10, 0.24, 4))
    meshed.parts["pattern"][-1] = Pattern.OUTLINE
    faces = np.array([(0, 1, 2), (0, 2, 3)], np.uint32)
    meshed = replace(meshed, meshes=(Mesh(1, corners, faces, np.zeros((2, 3), np.uint8)),))
    for scene, vehicle, gap in ((HALL, None, 1.02), (HALL, Vehicle(radius=0.3), 0.9), (meshed, None, 0.82)):
        verdict = judge(straight(2).log(), ruled(RACKS), scene, vehicle)
        assert verdict.conditions[-1].value == pytest.approx(gap, abs=0.005)


def test_noise_does_not_break_a_speed_limit_that_was_kept():
    flight, rng = straight(0.9).log(), np.random.default_rng(0)
    for limit, passes in ((1.0, True), (0.6, False)):
        for _ in range(5):
            noisy = replace(flight, position=flight.position + rng.normal(0, 0.05, flight.position.shape))
            assert judge(noisy, ruled({"rule": "speed_limit", "speed": limit})).passed == passes


def test_a_zone_is_drawn_where_it_is_judged():
    flight = straight().log()
    (box,), (disc,) = (
        [one for one in outlines(flight, ruled(rule)) if one.role == "forbidden"] for rule in (BOX, DISC)
    )
    assert {tuple(corner) for corner in box.points} == {(4, -1), (6, -1), (6, 0.3), (4, 0.3)}
    assert np.allclose(np.linalg.norm(disc.points - (5, 0), axis=1), 0.5) and disc.label == "the charger"


def test_a_task_file_may_list_its_rules_and_is_written_back_whole(tmp_path):
    path = tmp_path / "task.yaml"
    path.write_text("stages: {check: takeoff}\nrules:\n- {rule: ceiling, height: 2}\n- {rule: deadline, seconds: 9}")
    task = load_yaml(path, Task)
    assert [rule.rule for rule in task.added_rules] == ["ceiling", "deadline"]
    path.write_text(dump_yaml(task))
    assert load_yaml(path, Task) == task
    for key in ("rules", "added_rules"):
        for fault, words in (
            ("heigth: 9", "heigth.*Did you mean 'height'"),
            ("height: low", r"line 4: \w+\[1\].height"),
        ):
            path.write_text(f"stages: {{check: takeoff}}\n{key}:\n- {CEILING}\n- {{rule: ceiling, {fault}}}")
            with pytest.raises(InputError, match=words):
                load_yaml(path, Task)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"rule": "no_fly"}, "either corners"),
        (BOX | {"radius": 1}, "either corners"),
        (BOX | {"corners": [(0, 0), (4, 0)]}, "enclose nothing"),
        (BOX | {"corners": [(0, 0), (4, 0), (0, 4), (4, 4)]}, "edges cross"),
        (CEILING | {"during": 2}, "stages count from 0 to 1"),
        ({"rule": "celing"}, "ceiling"),
    ],
)
def test_a_rule_that_would_judge_nothing_is_refused(rule, words):
    with pytest.raises(ValidationError, match=words):
        ruled(rule)


def test_a_function_of_the_users_adds_to_the_stages_checks(tmp_path, monkeypatch):
    (tmp_path / "site_rules.py").write_text(
        "from flyproof.scenarios.checks import at_most\n"
        "def low(flight, metres):\n"
        "    z = flight.position[:, 2]\n"
        "    return [at_most('low', z.max(), metres, 'm', flight.time[z.argmax()], 'too high')]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    task = ruled({"rule": "custom", "use": "site_rules:low", "settings": {"metres": 2}, "during": 0})
    monkeypatch.delenv("FLYPROOF_CHECKS", raising=False)
    assert margins(straight().log(), task)  # anyone can open the report
    with pytest.raises(InputError, match="FLYPROOF_CHECKS=site_rules"):
        judge(straight().log(), task)
    monkeypatch.setenv("FLYPROOF_CHECKS", "site_rules")
    flights = go().wait(12), straight().to(-2, z=3).wait(), go().to(12, z=3).wait().to(-2).wait()
    causes = [judge(drone.log(), task).cause for drone in flights]
    assert [cause and cause.key for cause in causes] == ["reach: distance", None, "rule: low"]
    assert "site_rules" in modules_of(task)
    del sys.modules["site_rules"]
