"""Jobs, rules, starts and changes in users' own scenario files and sites."""

import math

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.runners.evaluation import evaluate
from flyproof.runners.report.leaderboard import Leaderboard
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.tasks.layout import NoOppositeError
from flyproof.scenarios.vehicle import load_vehicle
from tests.scenarios.jobs.conftest import SITE, at_rest, flown, pair_of, straight, verdict

TASK = """
instruction: Take off (gently), go behind the racks, and land.
stages:
  - {check: takeoff}
  - {check: reach, center: [7, 0], radius: 0.8}
  - {check: land, center: [7, -3, 0], radius: 0.4}
"""
CEILING = """
from flyproof.scenarios.checks import at_most

def low(flight, center=None):
    return [at_most("low", flight.position[:, 2].max(), 2.5, "m", flight.time[-1], "flew high")]
"""


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("{site: site.yaml, stages: [{task: takeoff}, {task: scan}, {task: dock}], battery: 1.5}", "takeoff scan land"),
        ("{site: site.yaml, stages: [{task: land}, {task: takeoff}, {task: hover}]}", "land takeoff hover"),
        ("{site: site.yaml, start: {at: [-3, 0, 0], yaw_deg: 90}, stages: {task: forward}}", "move"),
        (
            "{site: site.yaml, stages: {task: locate, distance: [2, 12]}, traffic: {in_the_way: true, workers: 1}}",
            "face",
        ),
        (
            "{site: site.yaml, stages: [{task: takeoff}, {task: scan}], changes: {after: 6, stages: {task: dock}}}",
            "land",
        ),
        ("{stages: {task: navigate}, rules: [{rule: ceiling, height: 2}, {rule: speed_limit, speed: 0.6}]}", "reach"),
    ],
)
def test_the_reference_flies_what_a_file_puts_together(text, checks, written):
    episode = make_episode(written(text), 0, "val")
    assert [stage.check for stage in episode.task.stages] == checks.split()
    assert verdict(flown(episode), episode).cause is None


def test_a_task_file_is_flown_from_a_given_start_with_its_own_words(written, tmp_path):
    (tmp_path / "task.yaml").write_text(TASK)
    text = "{site: site.yaml, start: {at: [-3, 1], yaw_deg: 90}, stages: {task: given, file: task.yaml}}"
    scenario = written(text)
    episode = make_episode(scenario, 0)
    assert episode.start == pytest.approx((-3, 1, episode.vehicle.height / 2, math.pi / 2))
    assert episode.instruction == "Take off (gently), go behind the racks, and land."
    assert verdict(flown(episode), episode).cause is None
    with pytest.raises(NoOppositeError):
        make_episode(scenario, 0, opposite=True)
    (tmp_path / "task.yaml").write_text(TASK.replace("0.8", "0.9"))
    assert written(text).fingerprint != scenario.fingerprint


def test_a_users_own_check_adds_to_the_stages_unless_it_replaces_it(written, tmp_path, monkeypatch):
    (tmp_path / "low_flying.py").write_text(CEILING)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("FLYPROOF_CHECKS", "low_flying")
    stage = "task: navigate, check: {use: 'low_flying:low'}"
    added, alone = (make_episode(written(f"stages: {{{stage}{more}}}"), 0) for more in ("", ", replace_check: true"))
    still = at_rest(Flight(np.array([0.0, 0.1]), np.tile(added.start[:3], (2, 1)), yaw=np.zeros(2)), added)
    assert (verdict(still, added).passed, verdict(still, alone).passed) == (False, True)
    assert verdict(flown(added), added).passed
    high = straight(added, (*flown(added).position[-1, :2], 3.0))
    assert verdict(high, added).cause.reason == "flew high"


def test_a_zone_is_said_and_painted_and_kept_out_of(written):
    text = "{site: site.yaml, stages: {task: land}, battery: 2, rules: {rule: no_fly, corners: [[1, 2], [4, 5]]}}"
    episode = make_episode(written(text), 0, "val")
    (zone,) = (index for index, thing in enumerate(episode.scene.objects) if thing.kind == "no_fly_zone")
    stripes = episode.scene.parts[episode.scene.parts["object"] == zone]["position"]
    assert ((stripes[:, :2] >= (1, 2)) & (stripes[:, :2] <= (4, 5))).all() and len(stripes) > 8
    assert "no-fly zone" in episode.instruction
    assert verdict(flown(episode), episode).cause is None


def test_a_sites_labels_lie_on_the_building_where_it_stands_proud(written):
    episode = make_episode(written("{site: site.yaml, stages: {task: scan}}"), 0, "val")
    across = {label.text: label.center[1] for label in episode.task.stages[0].labels}
    assert len(across) == 8
    assert (across["A-01-1"], across["A-04-2"]) == pytest.approx((0.997, -1.097))


def test_surveyed_labels_keep_their_text_and_place(written):
    labels = (
        "labels: [{text: 0017-B, at: [2, 1, 1.2], bay: 1, shelf: 1}, {text: X2, at: [4, 1, 1.2], bay: 2, shelf: 1}]"
    )
    site = SITE.replace("bays: 2, shelves: [0.6, 1.6]", labels)
    episode = make_episode(written("{site: site.yaml, stages: {task: scan}}", site), 0, "val")
    assert [label.text for label in episode.task.stages[0].labels] == ["0017-B", "X2"]
    assert verdict(flown(episode), episode).cause is None


def test_no_sensor_changes_a_job():
    usual, vehicle = pair_of("scan")[0], load_vehicle("inventory")
    same_frame = usual.vehicle.model_copy(
        update={"camera": vehicle.camera.model_copy(update={"fov_deg": 50}), "cameras": vehicle.cameras}
    )
    other = make_episode(load_scenario("scan"), 0, "val", vehicle=same_frame)
    assert (other.start, other.task, other.vehicle) == (usual.start, usual.task, same_frame)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stages: [{task: dock}, {task: scan}]", "be followed by takeoff"),
        ("stages: [{task: scan}, {task: takeoff}]", "takeoff comes first, or after a landing"),
        ("stages: [{task: scan}, {task: detour}]", "only from the start"),
        ("stages: [{task: takeoff}, {task: lane}]", "arranges its own scene"),
        ("{stages: {task: scan}, start: {at: [0, 0]}}", "need a site"),
        ("{site: site.yaml, stages: {task: scan, aisles: B}}", "Unknown aisle 'B'"),
        ("{site: site.yaml, stages: {task: door}}", "navigate to a target"),
        ("{stages: {task: scan}, warehouse: {plans: narow}}", "Did you mean 'narrow'"),
        ("{stages: {task: scan}, rules: {rule: custom, use: 'a:b'}}", "`words`"),
        ("{stages: {task: scan}, rules: {rule: ceiling, height: 2, during: 1, words: x}}", "from 0 to 0"),
        ("{stages: {task: scan}, changes: {after: 3, stages: {task: forward}}}", "cannot begin there"),
        ("stages: {task: navigate, replace_check: true}", "needs a check"),
        ("stages: {task: scan, shelves: 2, wording: 'scan {racks}'}", "must have {shelves}"),
    ],
)
def test_what_cannot_go_together_is_refused(text, message, written):
    with pytest.raises(InputError, match=message):
        written(text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bays: 2, ", "", "either bays and shelves, or labels"),
        ("[0.6, 1.6]", "[1.6, 0.6]", "from the lowest up"),
        ("end: [5.4, 0]", "end: [54, 0]", "aisles.A is off the floor"),
        ("bays: 2, shelves: [0.6, 1.6]", "labels: {text: a, at: [2, 4, 1], bay: 1, shelf: 1}", "over 0.5 m from both"),
    ],
)
def test_a_wrong_aisle_is_refused(old, new, message, written):
    with pytest.raises(InputError, match=message):
        written("{site: site.yaml, stages: {task: scan}}", SITE.replace(old, new))


def test_a_suites_version_is_shown_with_its_scores(tmp_path):
    (tmp_path / "suite.yaml").write_text("{version: 3, entries: [{scenario: rotate, count: 1}]}")
    run = evaluate("expert", suite=tmp_path / "suite.yaml", out=tmp_path / "run", workers=0, video="none")
    assert run.conditions.startswith("suite version 3, ")
    table = Leaderboard.of({"expert": {"mine": run}}).markdown()
    assert "mine v3 (1)" in table and "suite version" not in table
