import math
from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents.language.intent import Intent, Referent
from flyproof.agents.mission.manager import Mission
from flyproof.agents.vision.seeing import Vision
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.teaching.drifting import Drifter
from flyproof.training.teaching.flights import Flight
from flyproof.training.teaching.mirror import mirrored
from flyproof.training.teaching.stages import stages_of
from flyproof.training.teaching.syllabus import Syllabus
from flyproof.training.teaching.teacher import lesson, motion_of
from flyproof.training.vision.truth import Sights


@pytest.fixture(scope="module")
def vision():
    return Vision()


def taught(vision, name, seed=0, errands=0):
    episode = make_episode(load_scenario(name), seed, "train")
    sights, rng = Sights(episode.scene, episode.vehicle), np.random.default_rng(seed)
    return episode, list(Flight(episode, sights, vision, Syllabus({}, sensed=1.0), rng, None).frames(errands))


def test_the_pointer_is_on_the_target_and_done_comes_only_beside_it(vision):
    episode, frames = taught(vision, "precise")
    target = np.array(episode.scene.objects[episode.target].position)
    for frame in frames:
        distance = np.linalg.norm((target - frame.lesson.path.states[0, :3])[:2])
        told = math.exp(frame.situation.landmarks[frame.pointers[0] - 1, 4] + 1) - 0.3
        assert told == pytest.approx(distance, abs=0.3)
        assert not frame.lesson.done or distance < 2.0
    assert frames[-1].lesson.done


def test_the_teacher_turns_left_until_a_hidden_target_has_been_seen(vision):
    first = [taught(vision, "search", seed)[1][0] for seed in range(4)]
    unseen = [frame for frame in first if not frame.pointers[0]]
    assert unseen
    for frame in unseen:
        assert motion_of(frame.lesson.path)[-1, :4] == pytest.approx([0, 0, 0, 4.5], abs=0.05)
        assert frame.mirrored is None


def test_a_landing_is_taught_through_the_surface():
    episode = make_episode(load_scenario("land"), 0, "train")
    (stage,) = stages_of(episode)
    x, y, z = stage.reference.legs[0].center
    landing = lesson(stage, np.array([x, y, z + 0.5, 0.0, -1.5]), 0.0, Progress(), episode.vehicle)
    assert landing.path.at(5.0)[2] < z - 0.5
    assert not landing.done


def test_a_change_of_words_ends_the_first_stage_at_its_time():
    episode = make_episode(load_scenario("retarget"), 0, "train")
    first, *later = stages_of(episode)
    assert first.until == episode.changes[0].time
    assert later[-1].until == math.inf


def test_a_mirrored_situation_is_what_the_mirrored_percepts_give(vision):
    episode = make_episode(load_scenario("ground"), 0, "train")
    intent = Intent("go_to", Referent("drum"), relation="leftmost", place="right")
    missions, sights = [Mission(), Mission()], Sights(episode.scene, episode.vehicle)
    missions[0].obey([intent])
    missions[1].obey([replace(intent, relation="rightmost", place="left")])
    vehicle, flip, optical = Drifter(episode, np.random.default_rng(0), 1.0, True), [1, -1, 1], [-1, 1, 1]
    for _ in range(4):
        view = sights.view(vehicle.state, 0.0, 256, 90.0)
        percept, seen = (
            vision.look(view.frame.rgb, view.frame.depth, view.lens, vehicle.state[4]),
            vehicle.observe(view.lens),
        )
        now, things = seen.odometry, percept.things
        rotation = np.diag(flip) @ now.camera_rotation @ np.diag(optical)
        other = replace(now, position=now.position * flip, yaw=-now.yaw, camera_position=now.camera_position * flip)
        things = things._replace(tops=things.tops * optical, facing=things.facing * optical)
        wanted = missions[1].situation(
            replace(seen, odometry=replace(other, camera_rotation=rotation)),
            percept._replace(things=things, depth=percept.depth[:, ::-1].copy()),
        )
        found = mirrored(missions[0].situation(seen, percept), missions[0], seen)
        vehicle.fly(lesson(stages_of(episode)[0], vehicle.state, 0.0, Progress(), episode.vehicle).path, 0.4, -np.inf)
    assert found.landmarks[:, 0].sum() > 3
    for name in ("prompt", "progress", "landmarks"):
        assert getattr(found, name) == pytest.approx(getattr(wanted, name), abs=0.03)
    assert np.median(np.abs(found.scan - wanted.scan)) < 0.01
