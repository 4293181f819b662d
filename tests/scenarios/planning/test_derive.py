"""Task files such as are written to score a log, flown by `expert` in a small building and judged as any flight is."""

from contextlib import closing
from typing import Literal

import pytest

from flyproof.agents.baselines import Expert
from flyproof.core.frames import Pose
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.legs.planned import FlyToLeg
from flyproof.scenarios.planning.derive import reference_for
from flyproof.scenarios.sites.fixed import load_site
from flyproof.scenarios.task import CheckSpec, Task
from flyproof.scenarios.vehicle import Vehicle

SITE = """
format: 1
floor: {x: [-9, 12], y: [-7, 7]}
solids:
  - {name: wall, x: [6, 6.2], y: [-7, -0.9], z: [0, 4]}
  - {name: wall, x: [6, 6.2], y: [0.9, 7], z: [0, 4]}
  - {name: wall, x: [6, 6.2], y: [-0.9, 0.9], z: [2.4, 4]}
  - {name: rack, x: [-2, 2], y: [3, 4], z: [0, 4]}
  - {name: rack, x: [-2, 2], y: [5.8, 7], z: [0, 4]}
  - {name: cage, x: [9, 12], y: [4, 7], z: [0, 4]}
targets:
  drum: {prop: {kind: drum, color: red, at: [0, -3]}}
starts: [{x: [-8, 2], y: [-6, 6]}]
"""
AIR, GROUND = Pose(-6.0, 0.0, 1.5, 0.0), Pose(-6.0, 0.0, 0.05, 0.0)
LABELS = [
    {"center": [x, y, z], "normal": [0, side]}
    for y, side in ((4.005, 1), (5.795, -1))
    for x in (-1.5, 0, 1.5)
    for z in (0.35, 1.9)
]
BEHIND_THE_WALL = {"check": "reach", "center": [8, -4], "radius": 0.5, "height": [2, 2.6]}
TASKS = {
    "waypoints": [{"check": "reach", "center": [0, 4.9], "radius": 0.6, "stop": False}, BEHIND_THE_WALL],
    "in front": [{"check": "reach", "center": [0, -3], "radius": 2, "min_radius": 1, "side": [1, 0], "facing_deg": 20}],
    "someone": [{"check": "reach", "track": [[0, -3, -2], [4, -3, -5]], "radius": 2}],
    "orbit": [{"check": "orbit", "center": [0, -3], "radius": 1.5, "direction": "clockwise", "pace": 0.6}],
    "door": [{"check": "traverse", "center": [6.1, 0, 1.2], "normal": [1, 0, 0], "width": 1.8, "height": 2.4}],
    "hatch": [{"check": "traverse", "center": [-4, -2, 2], "normal": [0, 0, 1], "radius": 0.7}],
    "pass": [{"check": "pass", "center": [0, -3], "side": "right"}],
    "lane": [{"check": "lane", "points": [[-3, 4.9], [3, 4.9], [3, 1]]}],
    "follow": [{"check": "follow", "track": [[0, -4, 0], [4, -3, 4.9], [10, 3, 4.9]], "duration": 10, "in_view": 0}],
    "motions": [
        {"check": "move", "direction": [0, -1, 0], "distance": 2, "heading": "along"},
        {"check": "turn", "direction": "left", "degrees": 90},
        {"check": "move", "direction": "up", "distance": [0.5, 1.2]},
        {"check": "hover", "seconds": 2},
    ],
    "shape": [{"check": "shape", "first": "left"}],
    "face": [{"check": "face", "center": [0, 4, 2.5], "normal": [0, 1], "width": 1, "height": 0.8}],
    "abort": [
        {"check": "reach", "center": [-3, 0], "radius": 1},
        {"check": "land", "center": "here", "radius": 2, "after": 8},
    ],
    "decline": [{"check": "decline"}],
}
INVENTORY = [
    {"check": "takeoff", "min_height": 1, "max_height": 1.6},
    {"check": "scan", "labels": LABELS, "share": 1},
    {"check": "land", "center": [-6, 0, 0], "radius": 0.15, "yaw_deg": 90},
]


@pytest.fixture(scope="module")
def fly(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.yaml"
    path.write_text(SITE, encoding="utf-8")
    scene, vehicle = load_site(path).scene, Vehicle()
    with closing(make_backend("bullet")) as backend:

        def fly(stages, start=AIR, added_rules=(), heeded=True):
            rules = {"time_limit": 120, "landing_surface": "floor", "detour": None}
            task = Task.model_validate({"stages": stages, "rules": rules, "added_rules": added_rules})
            known = task if heeded else task.model_copy(update={"added_rules": ()})
            reference = reference_for(known, scene, vehicle, start).reference
            episode = Episode(
                "", "", "val", 0, False, scene, start, 0, "Go", task, reference, None, vehicle, Disturbance()
            )
            flight = rollout(episode, Expert(), backend).flight
            return flight, judge(flight, task, scene, vehicle)

        yield fly


@pytest.mark.parametrize("name", TASKS)
def test_each_kind_of_check_is_flown(fly, name):
    assert fly(TASKS[name])[1].cause is None


def test_from_the_ground(fly):
    assert fly(INVENTORY, GROUND)[1].cause is None
    assert fly([BEHIND_THE_WALL], GROUND)[1].cause is None


@pytest.mark.parametrize(
    "rule",
    [
        {"rule": "no_fly", "corners": [[-3, -2], [-1, 2]], "clearance": 0.4},
        {"rule": "no_fly", "center": [3, 0], "radius": 1},
        {"rule": "stand_off", "objects": ["rack"], "distance": 3.5},
        {"rule": "speed_limit", "speed": 0.7},
    ],
    ids=lambda rule: rule["rule"],
)
def test_added_rules_are_kept(fly, rule):
    assert fly([BEHIND_THE_WALL], added_rules=[rule])[1].cause is None
    assert not fly([BEHIND_THE_WALL], added_rules=[rule], heeded=False)[1].passed


@pytest.mark.parametrize(
    ("stage", "said"),
    [
        ({"check": "custom", "use": "math:sqrt"}, "stage 1 (custom): it is a check of your own"),
        ({"check": "reach", "center": [10.5, 5.5], "radius": 1, "height": [0, 3]}, "no way to within 1.0 m of x 10.5"),
    ],
)
def test_the_expert_says_what_it_cannot_fly(fly, monkeypatch, stage, said):
    monkeypatch.setitem(globals(), "judge", lambda *_: None)
    flight, _ = fly([stage])
    assert flight.ending == Ending.DECLINED and said in flight.ending_detail


def test_a_users_check_may_give_its_own_legs(fly, monkeypatch):
    class Perch(CheckSpec):
        check: Literal["perch"] = "perch"

        def judge(self, path, begin, last):
            raise NotImplementedError

        def legs(self, airspace, pose):
            return [FlyToLeg(airspace, (8.0, 3.0, 2.0))]

    monkeypatch.setitem(globals(), "judge", lambda *_: None)
    assert fly([Perch()])[0].position[-1] == pytest.approx((8, 3, 2), abs=0.2)
