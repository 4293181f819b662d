import math

import numpy as np
import pytest
from pydantic import ValidationError

from flyproof.core.errors import InputError
from flyproof.core.frames import level
from flyproof.envs.backend import camera_pose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.checks import judge
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.scenario import Scenario, make_episode
from flyproof.scenarios.sites.description import StartRegion
from flyproof.scenarios.sites.search import draw_places
from flyproof.scenarios.vehicle import load_vehicle


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("flyproof.scenarios.sites.search.ATTEMPTS", 10)


def scenario(site, *stages):
    return Scenario(site=site, stages=[{"task": stage} if isinstance(stage, str) else stage for stage in stages])


@pytest.mark.parametrize(
    "stages",
    [
        ["orbit"],
        ["navigate"],
        ["bypass"],
        ["retreat"],
        ["traverse"],
        [{"task": "land", "targets": ["bench"]}],
        [{"task": "land", "targets": ["blue pad"]}],
        ["translate"],
        ["navigate", "land"],
    ],
    ids=str,
)
def test_the_expert_flies_both_of_a_pair_and_neither_passes_for_the_other(lab, expert, stages):
    pair = [make_episode(scenario(lab, *stages), 0, "val", opposite=opposite) for opposite in (False, True)]
    flights = [expert(episode) for episode in pair]
    assert [[judge(flight, episode.task).passed for flight in flights] for episode in pair] == [
        [True, False],
        [False, True],
    ]
    assert pair[0].start == pair[1].start
    assert pair[0].instruction != pair[1].instruction


def test_the_words_name_the_target_and_the_camera_sees_it_anywhere_across_the_picture(lab):
    renderer, names, columns = Renderer(lab.scene), set(), []
    for seed in range(20):
        episode = make_episode(scenario(lab, "navigate"), seed, "val")
        name = lab.scene.objects[episode.target].name
        assert any(f"the {words}" in episode.instruction for words in lab.targets[name].words)
        assert {stage.name for stage in episode.task.look_alikes} == set(lab.targets) - {name}
        pose = camera_pose(episode.vehicle, np.array(episode.start[:3]), level(episode.start.yaw), episode.start_tilt)
        seen = np.nonzero(renderer.render(pose, 128, 128, episode.vehicle.camera.fov_deg).ids == episode.target)[1]
        assert len(seen) >= 15
        names.add(name)
        columns.append(seen.mean())
    assert names == set(lab.targets)
    assert min(columns) < 45 and max(columns) > 83


def test_the_opposite_names_a_second_target_or_else_turns_on_the_spot(lab):
    landing = [make_episode(scenario(lab, "land"), 0, "val", opposite=opposite) for opposite in (False, True)]
    assert len({episode.task.rules.landing_surface for episode in landing} - {None}) == 2
    lone = make_episode(scenario(lab, "traverse"), 0, "val", opposite=True)
    assert (lone.task.stages[0].check, lone.phases[0].task, lone.target) == ("turn", "rotate", None)
    assert "doorway" not in lone.instruction


def test_an_opening_is_flown_from_the_side_of_the_start(site_of, examples):
    for start, way in (("x: [-8, 2]", 1), ("x: [9.5, 11.5]", -1)):
        site = site_of(examples["lab.yaml"].replace("x: [-8, 2]", start))
        assert make_episode(scenario(site, "traverse"), 0, "val").task.stages[0].normal[0] == pytest.approx(way)


def test_no_episode_is_made_in_which_the_deed_on_a_neighbour_would_pass(site_of, impatient):
    def drums(apart):
        site = site_of(f"""
            format: 1
            floor: {{x: [-9, 9], y: [-9, 9]}}
            targets:
              red drum: {{prop: {{kind: drum, color: red, at: [0, 0]}}}}
              blue cone: {{prop: {{kind: cone, color: blue, at: {apart}}}}}
            starts: [{{x: [-5, -4], y: [-0.5, 0.5]}}]
        """)
        return scenario(site, {"task": "bypass", "targets": ["red drum"]})

    assert make_episode(drums([1, 5]), 0, "val").task.look_alikes[0].name == "blue cone"
    with pytest.raises(InputError, match="doing it to 'blue cone' instead would pass too"):
        make_episode(drums([0.8, 0]), 0, "val")


def test_splits_share_no_ground_even_where_regions_overlap():
    regions = [
        StartRegion(x=(0, 2), y=(0, 4), splits=["test"]),
        StartRegion(x=(-3, 4), y=(0, 4)),
        StartRegion(x=(3, 6), y=(0, 4), splits=["train", "val"]),
    ]
    places = {split: draw_places(np.random.default_rng(0), regions, split) for split in ("train", "val", "test")}
    squares = [set(map(tuple, np.floor(own / 0.5))) for own in places.values()]
    assert len(set.union(*squares)) == sum(map(len, squares)) == 9 * 4 * 4
    assert not ((places["train"][:, 0] > 0) & (places["train"][:, 0] < 2)).any()
    assert places["test"][:, 0].max() <= 4


def test_episodes_start_on_their_splits_squares_and_use_its_wording(lab):
    plain = scenario(lab, {"task": "navigate", "wording": {s: [f"{s} {{target}}"] for s in ("train", "val", "test")}})
    for number, split in enumerate(("train", "val", "test")):
        for episode in (make_episode(plain, seed, split) for seed in range(3)):
            assert (math.floor(episode.start.x / 0.5) + math.floor(episode.start.y / 0.5)) % 3 == number
            assert episode.phases[0].words.startswith(split)


@pytest.mark.parametrize(
    ("stage", "said"),
    [
        (
            {"task": "orbit", "targets": ["doorway"], "in_view": True},
            r"doorway: its circle .* of 'partition' at x 6\.\d",
        ),
        ({"task": "land", "targets": ["doorway"]}, "doorway: it has no level top"),
        ({"task": "traverse", "targets": ["bench"]}, "bench: it is not an opening"),
        ({"task": "navigate", "distance": [30, 40]}, "red drum: no start is 30 to 40 m from it"),
    ],
)
def test_a_task_that_cannot_be_flown_says_why(lab, stage, said):
    with pytest.raises(InputError, match=said):
        make_episode(scenario(lab, stage), 0, "val")


def test_a_hidden_target_a_narrow_door_and_a_split_with_no_start_are_explained(site_of, examples, lab, impatient):
    behind = site_of(examples["lab.yaml"].replace("{x: [-8, 2], y: [-6, 6]}", "{x: [7, 8], y: [3, 5], splits: [val]}"))
    with pytest.raises(InputError, match=r"bench: .*hidden"):
        make_episode(scenario(behind, {"task": "retreat", "targets": ["bench"]}), 0, "val")
    with pytest.raises(InputError, match="no start for split train"):
        make_episode(scenario(behind, "rotate"), 0, "train")
    narrow = site_of(examples["lab.yaml"].replace("width: 1.8", "width: 1.1"))
    with pytest.raises(InputError, match="doorway: Vehicle 'inspector' does not fit"):
        make_episode(scenario(narrow, "traverse"), 0, "val", vehicle=load_vehicle("inspector"))
    with pytest.raises(InputError, match="clutter cannot change"):
        make_episode(scenario(lab, "orbit"), 0, "val", disturbance=Disturbance(clutter=2))


def test_the_reference_keeps_clear_of_the_building_and_over_the_floor(site_of, expert):
    site = site_of("""
        format: 1
        floor: {x: [100, 108], y: [0, 6]}
        solids: [{x: [103, 105], y: [2, 4], z: [0, 4], yaw_deg: 30}]
        starts: [{x: [100, 108], y: [0, 6]}]
    """)
    for seed in range(5):
        episode = make_episode(scenario(site, {"task": "forward", "metres": [2]}), seed, "val")
        flight = expert(episode)
        assert flight.clearance.min() > 0.15
        assert (np.abs(flight.position[:, :2] - (104, 3)) < (4, 3)).all()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"stages": [{"task": "follow"}]}, "follow arranges its own scene"),
        ({"stages": [{"task": "orbit", "kinds": ["drum"]}]}, "takes no kinds"),
        ({"stages": [{"task": "orbit", "targets": ["bnch"]}]}, "Did you mean 'bench'"),
        ({"stages": [{"task": "orbit", "targets": ["bench"]}], "site": None}, "only a scenario with a site"),
        ({"stages": [{"task": "bypass", "in_view": False}]}, "must be in view"),
        ({"stages": [{"task": "orbit", "in_view": False}], "site": None}, "only a scenario with a site"),
    ],
)
def test_settings_that_a_site_would_ignore_are_refused(lab, settings, said):
    with pytest.raises(ValidationError, match=said):
        Scenario.model_validate({"site": lab, **settings})
