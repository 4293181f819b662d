"""What every generated episode keeps, checked on the finished scene by other means than the generator's."""

import hashlib
import math

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.core.frames import Pose, level
from flyproof.envs.backend import camera_pose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.geometry import distances, first_hits
from flyproof.scenarios.reference import CONTROL_DT, Progress, moved
from flyproof.scenarios.scenario import GENERATOR_VERSION, Scenario, load_scenario, make_episode
from flyproof.scenarios.suite import load_suite
from flyproof.scenarios.task import Task
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.tasks.validity import require_decisive
from flyproof.scenarios.tasks.workers import difficulty_tags
from flyproof.scenarios.vehicle import Vehicle, load_vehicle
from flyproof.scenarios.world import TELLING_SLOTS, build_warehouse, draw_outfit, make_prop, standing_track

OPEN_FLOOR = [entry.scenario for entry in load_suite("smoke").entries]
SEEDS = range(3)
IN_START_VIEW = (
    "navigate",
    "orbit",
    "retreat",
    "bypass",
    "land",
    "precise",
    "between",
    "traverse",
    "ground",
    "lane",
    "follow",
    "mission",
)


def reference_flight(episode):
    return episode.reference.rollout(episode.start, 0.0, Progress(), 200)


@pytest.mark.parametrize("name", OPEN_FLOOR)
def test_a_pair_shares_its_scene_and_start(name, episode_of):
    asked, opposite = episode_of(name, 0), episode_of(name, 0, True)
    assert asked.start == opposite.start
    assert asked.scene.objects == opposite.scene.objects
    assert np.array_equal(asked.scene.parts, opposite.scene.parts)
    assert np.array_equal(asked.scene.moving_parts(30.0), opposite.scene.moving_parts(30.0))
    assert asked.instruction != opposite.instruction


@pytest.mark.parametrize("name", OPEN_FLOOR)
def test_the_reference_keeps_clear_of_the_finished_scene(name, episode_of):
    for seed in SEEDS:
        episode = episode_of(name, seed)
        scene, flight = episode.scene, reference_flight(episode)
        lands = episode.task.rules.landing_surface is not None
        touchable = np.isin(scene.parts["object"], (0, episode.target) if lands else ())
        assert distances(scene.parts[scene.parts["solid"] & ~touchable], flight.position).min() > 0.4
        for time, position in zip(flight.time[::10], flight.position[::10], strict=True):
            assert distances(scene.moving_parts(time), position)[0] > 0.9
        assert episode.task.rules.time_limit >= 2 * flight.time[-1] + 10


@pytest.mark.parametrize("name", OPEN_FLOOR)
def test_the_reference_recovers_from_a_push(name, episode_of):
    rng = np.random.default_rng(0)
    for seed in SEEDS:
        episode = episode_of(name, seed)
        flight, pose, progress = reference_flight(episode), episode.start, Progress()
        steps = int(len(flight.time) * rng.uniform(0.1, 0.6))
        for step in range(steps):
            command, progress = episode.reference.step(pose, step * CONTROL_DT, progress)
            pose = moved(pose, command, CONTROL_DT)
        pushed = Pose(*(pose + rng.uniform(-1, 1, 4) * (0.6, 0.6, 0.3, 0.5)))
        rest = episode.reference.rollout(pushed, steps * CONTROL_DT, progress, 200)
        assert rest.time[-1] < flight.time[-1] + 8
        assert math.dist(rest.position[-1], flight.position[-1]) < 1.5


@pytest.mark.parametrize("name", IN_START_VIEW)
def test_the_camera_shows_each_target_at_the_start(name, episode_of):
    for seed in SEEDS:
        episode = episode_of(name, seed)
        pose = camera_pose(episode.vehicle, np.array(episode.start[:3]), level(episode.start.yaw), episode.start_tilt)
        ids = Renderer(episode.scene).render(pose, 128, 128, 90.0).ids
        assert all(np.count_nonzero(ids == phase.target) >= 15 for phase in episode.phases)


@pytest.mark.parametrize("name", ["navigate", "orbit", "retreat", "bypass", "land", "traverse", "mission"])
def test_only_both_words_together_give_the_target(name, episode_of):
    for seed in SEEDS:
        episode = episode_of(name, seed)
        target = episode.scene.objects[episode.target]
        fits = [
            (thing.kind == target.kind, thing.traits.get("color") == target.traits["color"])
            for thing in episode.scene.objects
        ]
        assert fits.count((True, True)) == 1
        assert (True, False) in fits
        assert (False, True) in fits


@pytest.mark.parametrize("name", ["approach", "follow"])
def test_the_words_fit_one_worker(name, episode_of):
    for seed in SEEDS:
        for opposite in (False, True):
            episode = episode_of(name, seed, opposite)
            workers = [thing for thing in episode.scene.objects if thing.kind == "worker"]
            target = episode.scene.objects[episode.target]
            said = [slot for slot in TELLING_SLOTS if target.traits[slot].split()[0] in episode.instruction]
            assert len(workers) >= 3
            assert [one for one in workers if all(one.traits[slot] == target.traits[slot] for slot in said)] == [target]


def test_an_opposite_that_grazes_the_asked_region_is_not_decisive(episode_of, pen_for):
    episode = episode_of("rotate", 0)
    start = complex(*episode.start[:2])
    task = Task(stages=tuple(ReachCheck(center=(place.real, place.imag), radius=1) for place in (start + 3, start + 6)))

    def stopping(aside):
        return pen_for(episode).to(start + 3 + aside * 1j).wait().to(start + 6).wait().flight()

    require_decisive(task, stopping(0), stopping(1.6))
    with pytest.raises(UnfitError, match="opposite"):
        require_decisive(task, stopping(0), stopping(1.1))


def test_a_stop_by_one_worker_of_a_pair_is_never_in_reach_of_the_other(episode_of):
    for seed in range(8):
        tracks = [np.array(episode_of("approach", seed, opposite).task.stages[0].track) for opposite in (False, True)]
        one, other = (np.interp(np.arange(30), track[:, 0], track[:, 1] + 1j * track[:, 2]) for track in tracks)
        assert np.abs(one - other).min() > 5.2


@pytest.mark.parametrize("name", ["traverse", pytest.param("orbit", marks=pytest.mark.heavy)])
def test_the_target_is_no_likelier_to_be_nearest_or_most_central(name):
    scenario, count, nearest, central = load_scenario(name), 100, 0, 0
    for seed in range(count):
        episode = make_episode(scenario, seed, "train")
        places = np.array([complex(*stage.center[:2]) for stage in (*episode.task.stages, *episode.task.look_alikes)])
        local = (places - complex(*episode.start[:2])) / np.exp(1j * episode.start.yaw)
        nearest += np.abs(local).argmin() == 0
        central += np.abs(np.angle(local)).argmin() == 0
    assert 13 <= nearest <= 37  # a quarter, within 2.8 standard deviations
    assert 13 <= central <= 37


def test_an_episode_repeats_and_splits_share_no_layout(episode_of):
    scenario = load_scenario("land")
    again = make_episode(scenario, 0, "val")
    assert (again.task, again.start) == (episode_of("land", 0).task, episode_of("land", 0).start)
    assert np.array_equal(again.scene.parts, episode_of("land", 0).scene.parts)
    episodes = [make_episode(scenario, seed, split) for split in ("train", "val", "test") for seed in range(3)]
    assert len({episode.scene.size for episode in episodes}) == len({episode.start for episode in episodes}) == 9


def test_clutter_leaves_the_task_as_it_was(episode_of):
    usual = episode_of("orbit", 0)
    crowded = make_episode(load_scenario("orbit"), 0, "val", disturbance=Disturbance(clutter=3))
    assert (crowded.task, crowded.start) == (usual.task, usual.start)
    assert len(crowded.scene.objects) > len(usual.scene.objects)


def test_checks_follow_from_the_vehicle():
    vehicle = load_vehicle("inspector")
    assert make_episode(load_scenario("traverse"), 0, "val", vehicle=vehicle).task.stages[0].clearance == 0.32
    assert make_episode(load_scenario("land"), 0, "val", vehicle=vehicle).task.stages[0].contact_height == 0.2


@pytest.mark.parametrize(
    "stage",
    [{"task": "traverse", "opening": 1.3}, {"task": "between", "gap": 1.4}, {"task": "land", "pad_radius": 0.55}],
)
def test_a_vehicle_that_cannot_fit_a_stated_size_is_refused(stage):
    with pytest.raises(InputError, match="does not fit: it is 1 m across"):
        make_episode(Scenario.model_validate({"name": "tight", "stages": [stage]}), 0, vehicle=Vehicle(radius=0.5))


@pytest.mark.parametrize("seed", range(3))
def test_openings_and_surfaces_grow_for_a_wide_vehicle(seed):
    vehicle = load_vehicle("airsim")
    through, between, land = (
        make_episode(load_scenario(name), seed, "val", vehicle=vehicle).task.stages[0]
        for name in ("traverse", "between", "land")
    )
    assert min(through.width or 2 * through.radius, between.width) >= 2 * (vehicle.radius + 0.35)
    assert 2 * land.radius >= vehicle.radius + 0.15  # "in the middle" halves it


@pytest.mark.parametrize(("aside", "hidden"), [(0.0, True), (0.45, False)])
def test_tags_of_a_worker_behind_a_pillar(aside, hidden, episode_of):
    rng = np.random.default_rng(0)
    hall = build_warehouse(rng)
    worker = hall.add_worker(draw_outfit(rng), standing_track((6, 0), 0.0))
    hall.add(make_prop("pillar"), (-2, aside))
    scene, still = hall.build(), episode_of("rotate", 0).reference.rollout(Pose(-5, 0, 1.5, 0), 0.0, Progress(), 0.2)
    assert (first_hits(scene.parts, (-5, 0, 1.5), [(11, 0, -0.5)])[0][0] < 1) == hidden
    assert difficulty_tags(scene, worker, still, 90.0) == (("far", "obstructed") if hidden else ("far",))
    away = episode_of("rotate", 0).reference.rollout(Pose(3, 0, 1.5, math.pi), 0.0, Progress(), 0.2)
    assert difficulty_tags(scene, worker, away, 90.0) == ("find", "close")


GOLDEN = {
    "approach": (1.99, -0.47, 5.9, 1.3, 1.7, 58),
    "between": (-6.33, 4.76, -5.72, -3.36, 0.68, 61),
    "bypass": (-2.65, 3.27, 0.61, -4.82, 1.5, 62),
    "explore": (6.91, 0.07, 20.93, 0.0, 1.5, 59),
    "follow": (-0.82, 4.37, -7.09, -3.84, 1.7, 56),
    "forward": (-2.31, 3.24, -3.06, 2.04, 2.08, 58),
    "forward-turn": (0.2, 5.77, 2.61, 5.83, 1.41, 58),
    "ground": (1.57, 2.51, 0.62, -2.39, 1.5, 61),
    "land": (-2.96, -2.3, 0.46, 2.62, 0.85, 63),
    "lane": (-6.22, -3.3, 1.67, -3.49, 1.5, 59),
    "mission": (-4.46, 4.74, -1.24, 0.12, 1.5, 60),
    "navigate": (1.29, -6.95, 4.02, -4.21, 1.5, 61),
    "orbit": (-6.78, 7.48, -0.75, 6.06, 1.5, 57),
    "precise": (4.07, 2.96, 4.76, -1.71, 1.5, 59),
    "retreat": (-3.33, -0.78, -5.02, -1.58, 1.52, 61),
    "rotate": (3.66, -3.21, 3.66, -3.21, 1.7, 58),
    "route": (5.22, -0.21, -3.74, 2.93, 1.5, 59),
    "search": (4.19, 1.02, 1.94, 2.07, 1.51, 61),
    "shape": (1.21, -4.52, 2.64, 0.12, 2.4, 58),
    "translate": (-5.88, -5.91, -7.25, -6.27, 2.04, 57),
    "traverse": (-2.01, 7.5, 1.57, 2.02, 2.09, 63),
    "vertical": (1.26, -4.27, 1.26, -4.27, 1.5, 58),
}


def test_a_change_to_the_episodes_raises_the_generators_version(episode_of):
    """The start's x and y, the end of the reference flight, and how many objects the scene has."""
    assert GENERATOR_VERSION == 2
    assert sorted(GOLDEN) == OPEN_FLOOR
    for name, expected in GOLDEN.items():
        episode = episode_of(name, 0)
        found = (*episode.start[:2], *reference_flight(episode).position[-1], len(episode.scene.objects))
        assert found == pytest.approx(expected, abs=0.02), name


def test_a_change_to_the_words_raises_it_too(episode_of):
    """No fingerprint hashes the synonyms, colours or clothing, so that adding to them leaves baselines comparable."""
    words = "".join(episode_of(name, seed).instruction for name in OPEN_FLOOR for seed in range(3))
    assert (GENERATOR_VERSION, hashlib.sha256(words.encode()).hexdigest()[:12]) == (2, "d3ec7b189732")
