import math
from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents.language.intent import Intent, Referent
from flyproof.agents.mission.manager import Mission
from flyproof.agents.mission.surroundings import REACH, SECTORS
from flyproof.agents.mission.tokens import FIT, GEOMETRY
from flyproof.agents.vision.percept import CLASS_SIZES, Percept, Things
from flyproof.agents.vocabulary import COLORS, KINDS
from flyproof.scenarios.sensors import Intrinsics

DRUM = Intent("circle", Referent("drum", "blue"), direction="left")
LENS = Intrinsics.of(90, 64, 64)


def percept(observation, *things, depth=30.0):
    """Each thing is a kind, a colour and a place in the odometry frame."""
    odometry, count = observation.odometry, len(things)
    tops = (np.reshape([place for *_, place in things], (-1, 3)) - odometry.camera_position) @ odometry.camera_rotation
    chosen = np.reshape([(KINDS.index(kind), COLORS.index(color), 0, 0, 0, 0) for kind, color, _ in things], (-1, 6))
    classes = np.hstack([np.eye(size)[column.astype(int)] for size, column in zip(CLASS_SIZES, chosen.T, strict=True)])
    found = Things(
        tops, np.zeros((count, 3)), np.full((count, 2), 0.3), np.full(count, 0.05), np.full(count, 40), classes
    )
    return Percept(found, np.full((64, 64), depth, np.float32), np.empty((0, 3)), np.empty(0, int), LENS)


def begun(*intents):
    mission = Mission()
    mission.obey(intents)
    return mission


def test_a_thing_is_remembered_behind_the_vehicle_and_told_from_its_look_alike(observe):
    mission, start, turned = begun(DRUM), observe(), observe(1.0, yaw=math.pi / 2)
    mission.situation(start, percept(start, ("drum", "red", (4, 1, -1)), ("drum", "blue", (4, 0, -1))))
    landmarks = mission.situation(turned, percept(turned)).landmarks
    assert landmarks[:, FIT].tolist() == [1] + [0] * 13
    assert landmarks[0, GEOMETRY][:2] == pytest.approx([0, -1], abs=0.01)  # to the right


def test_a_thing_that_is_no_longer_where_it_was_seen_is_forgotten(observe):
    mission = begun(DRUM)
    for time in range(4):
        now = observe(float(time))
        mission.situation(now, percept(now, *[("drum", "blue", (4, 0, -1))] * (time == 0)))
    assert not len(mission.landmarks.rows)


def test_laps_are_counted_round_the_thing(observe):
    mission = begun(DRUM)
    for step, angle in enumerate(np.linspace(0, 3 * math.pi, 40)):
        now = observe(0.4 * step, (2 - 2 * math.cos(angle), -2 * math.sin(angle), 0), yaw=angle)
        mission.situation(now, percept(now, ("drum", "blue", (2, 0, -1))))
    assert mission.landmarks.rows["swept"] == pytest.approx([3 * math.pi], abs=0.01)


def test_a_walker_keeps_one_identity_and_gets_a_velocity(observe):
    mission = begun(Intent("follow", Referent("worker")))
    for step in range(12):
        now = observe(0.4 * step)
        mission.situation(now, percept(now, ("worker", "", (5, 0.4 * step - 2, 0))))
    assert mission.landmarks.rows["velocity"] == pytest.approx([1j], abs=0.1)


def test_a_wall_stays_in_the_scan_after_turning_away_and_goes_when_seen_through(observe):
    mission, ahead, away = begun(DRUM), observe(), observe(1.0, yaw=math.pi)
    assert mission.situation(ahead, percept(ahead, depth=3.0)).scan[SECTORS // 2, 2] == pytest.approx(3.1, abs=0.05)
    scan = mission.situation(away, percept(away)).scan[:, 2]
    assert scan[[0, SECTORS // 2]] == pytest.approx([3.1, REACH], abs=0.05)
    assert (mission.situation(ahead, percept(ahead)).scan == REACH).all()


def test_carrying_on_after_a_hold_resumes_the_stage_with_its_start_and_its_rules(observe):
    moving = Intent("move", direction="forward", distance=5.0, ceiling=2.0)
    mission, start, later = begun(moving, DRUM), observe(), observe(3.0, (2, 0, 0))
    mission.situation(start, percept(start))
    for words in ([Intent("hold")], [Intent("carry_on")]):
        mission.obey(words)
        mission.situation(later, percept(later))
        assert mission.intent.ceiling == 2.0
    assert (mission.intent, mission.origin.at) == (moving, 0)
    mission.advance()
    assert mission.at_last_stage
    assert mission.intent.verb == "circle"


def test_new_words_replace_the_stages_and_keep_the_rules():
    mission = begun(replace(DRUM, from_people=1.5))
    mission.obey([Intent("land")])
    assert mission.intent == Intent("land", from_people=1.5)


@pytest.mark.parametrize(
    ("said", "meant"),
    [(Referent(), DRUM.target), (Referent(color="red"), Referent("drum", "red")), (Referent("bin"), Referent("bin"))],
)
def test_new_words_may_lean_on_the_last_thing_named(said, meant):
    mission = begun(DRUM)
    mission.obey([Intent("go_to", said)])
    assert mission.intent.target == meant


def test_being_told_to_slow_down_changes_only_the_speed():
    mission = begun(DRUM)
    mission.obey([Intent("carry_on", speed=0.4)])
    assert mission.intent == replace(DRUM, speed=0.4)
