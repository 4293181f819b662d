"""Targets that the start does not show, opposites that cannot be flown, and traffic."""

import math

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.core.frames import level
from flyproof.envs.backend import camera_pose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.checks import judge
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.scenario import Scenario, make_episode, make_pair

ROOMS = """
format: 1
floor: {x: [-8, 8], y: [-6, 6]}
solids:
  - {name: wall, x: [0, 0.2], y: [-6, 3], z: [0, 5]}
targets:
  red drum: {prop: {kind: drum, color: red, at: [0.8, -3]}}
  blue pad: {prop: {kind: pad, color: blue, at: [5, -2]}}
  green pad: {prop: {kind: pad, color: green, at: [5, 2]}}
  hoop: {prop: {kind: hoop, color: yellow, at: [-4, 3]}}
starts: [{x: [-7, -3], y: [-5, -2]}]
"""


@pytest.fixture
def rooms(site_of, monkeypatch):
    monkeypatch.setattr("flyproof.scenarios.sites.search.ATTEMPTS", 20)
    return site_of(ROOMS)


def passes(flight, episode):
    return judge(flight, episode.task, episode.scene).passed


@pytest.mark.parametrize(
    ("task", "target"), [("navigate", "red drum"), ("land", "blue pad"), ("orbit", "blue pad"), ("traverse", "hoop")]
)
def test_the_expert_finds_its_way_to_what_the_camera_does_not_show(rooms, expert, task, target):
    pair = make_pair(Scenario(site=rooms, stages=[{"task": task, "targets": [target], "in_view": False}]), 0, "val")
    flights = [expert(episode) for episode in pair]
    assert [[passes(flight, episode) for flight in flights] for episode in pair] == [[True, False], [False, True]]
    episode = pair[0]
    pose = camera_pose(episode.vehicle, np.array(episode.start[:3]), level(episode.start.yaw), episode.start_tilt)
    assert episode.target not in Renderer(episode.scene).render(pose, 256, 256, episode.vehicle.camera.fov_deg).ids


def test_a_target_that_no_start_shows_is_flown_unless_it_must_be_in_view(rooms):
    stage = {"task": "navigate", "targets": ["red drum"]}
    episode = make_episode(Scenario(site=rooms, stages=[stage]), 0, "val")
    assert episode.task.rules.time_limit > 16 * 12 / 3  # enough to search the floor
    with pytest.raises(InputError, match="hidden"):
        make_episode(Scenario(site=rooms, stages=[stage | {"in_view": True}]), 0, "val")

    # A metre and a half from the drum, with the wall between.
    time = np.arange(100) / 10
    position = np.array(episode.start[:3]) + np.minimum(time / 7, 1)[:, None] * np.subtract(
        (-0.7, -3, 1.5), episode.start[:3]
    )
    wrong_side = Flight(time, position, yaw=np.zeros(100), ending=Ending.STOPPED)
    assert judge(wrong_side, episode.task, episode.scene).cause.key == "reach: unobstructed"


def test_a_deed_is_flown_even_where_its_opposite_is_blocked(site_of, expert, monkeypatch):
    monkeypatch.setattr("flyproof.scenarios.sites.search.ATTEMPTS", 60)
    site = site_of("""
        format: 1
        floor: {x: [-8, 8], y: [-1, 6]}
        targets: {red drum: {prop: {kind: drum, color: red, at: [0, 0]}}}
        starts: [{x: [-6, -4], y: [0, 1]}]
    """)
    asked, opposite = make_pair(Scenario(site=site, stages=[{"task": "bypass"}]), 0, "val")
    assert (asked.task.stages[0].side, opposite.task.stages[0].check) == ("left", "turn")
    assert passes(expert(asked), asked)


def test_traffic_walks_round_the_building_and_the_expert_gives_way(rooms, expert):
    stages = [{"task": "land", "in_view": False}]
    assert not make_episode(Scenario(site=rooms, stages=stages), 0, "val").scene.movers
    busy, nearest = Scenario(site=rooms, stages=stages, traffic={"workers": 6, "forklift": 1}), math.inf
    fixed = rooms.scene.parts[rooms.scene.parts["solid"] & (rooms.scene.parts["position"][:, 2] > 0.05)]
    for seed in range(2):
        episode = make_episode(busy, seed, "val")
        assert len({thing.name for thing in episode.scene.objects}) == len(episode.scene.objects)
        for mover in episode.scene.movers:
            places = [(*mover.pose_at(time)[:2], 0.5) for time in np.arange(0, 60, 0.25)]
            assert distances(fixed, places).min() > episode.scene.objects[mover.object].radius
        flight = expert(episode)
        assert passes(flight, episode)
        nearest = min(nearest, flight.person_distance.min())
    assert 0.5 < nearest < 3
