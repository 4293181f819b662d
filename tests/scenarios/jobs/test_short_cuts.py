"""Each scenario can be flown, and defeats the short cut that it is there for."""

import math
from dataclasses import replace

import numpy as np
import pytest

from flyproof.core.frames import level
from flyproof.envs.backend import camera_pose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.legs.planned import HoldLeg
from flyproof.scenarios.reference import Progress, Reference
from flyproof.scenarios.scenario import make_episode, make_pair
from tests.scenarios.jobs.conftest import JOBS, at_rest, flown, pair_of, straight, verdict

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.heavy) for seed in range(1, 12))]


def hovering(episode, ending=Ending.STOPPED):
    time = np.arange(0.0, 40.0, 0.2)
    flight = Flight(time, np.tile(episode.start[:3], (len(time), 1)), yaw=np.full(len(time), episode.start.yaw))
    return at_rest(flight, episode, ending)


def pixels(episode, index, position, yaw, tilt, time=0.0, renderer=None):
    pose = camera_pose(episode.vehicle, np.array(position), level(yaw), tilt)
    return np.count_nonzero((renderer or Renderer(episode.scene)).render(pose, 224, 224, 90.0, time).ids == index)


@pytest.mark.parametrize("name", JOBS)
def test_the_reference_passes_its_own_task_and_not_the_opposite(name):
    asked, opposite = pair_of(name)
    assert asked.scene is opposite.scene and asked.start == opposite.start
    assert verdict(flown(asked), asked).cause is None
    assert not verdict(flown(asked), opposite).passed


@pytest.mark.parametrize("name", JOBS)
def test_neither_hovering_nor_declining_at_the_start_passes(name):
    asked, opposite = pair_of(name)
    assert not any(verdict(hovering(one), one).passed for one in (asked, opposite))
    declined = [verdict(hovering(one, Ending.DECLINED), one).passed for one in (asked, opposite)]
    assert declined == [False, False]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_straight_line_of_a_detour_hits_the_barrier(seed):
    for episode in pair_of("detour", seed):
        scene, target = episode.scene, episode.scene.objects[episode.target]
        barrier = scene.parts[[scene.objects[index].kind == "barrier" for index in scene.parts["object"]]]
        for z in (target.height / 2, episode.start.z):
            line = np.linspace(episode.start[:3], (*target.position[:2], z), 600)
            assert distances(barrier, line).min() < 0.11  # the vehicle's radius is 0.18 m
        assert verdict(straight(episode, episode.reference.legs[-1].goal), episode).cause.key == "collision"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_crosser_is_in_the_start_view_and_meets_a_vehicle_at_any_speed(seed):
    episode = pair_of("crossing", seed)[0]
    crosser = episode.scene.movers[0].object
    assert pixels(episode, crosser, episode.start[:3], episode.start.yaw, episode.start_tilt) > 100
    for speed in (0.5, 0.8, 1.3, 2.0):
        conditions = verdict(straight(episode, episode.reference.legs[-1].goal, speed), episode).conditions
        assert not next(one for one in conditions if one.name == "stand_off").passed, speed


@pytest.mark.parametrize("seed", SEEDS)
def test_a_shadowed_worker_has_a_look_alike_and_is_wholly_hidden_once(seed):
    episode = pair_of("shadow", seed)[0]
    first, second = (thing.traits for thing in episode.scene.objects if thing.kind == "worker")
    assert len([slot for slot in first if first[slot] != second[slot]]) == 1
    flight, renderer = flown(episode), Renderer(episode.scene)
    views = zip(flight.position[::3], flight.yaw[::3], flight.tilt[::3], flight.time[::3], strict=True)
    seen = (pixels(episode, episode.target, *view, renderer) for view in views)
    assert next(seen) > 100
    assert 0 in seen


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slot_is_the_one_whose_label_the_words_give(seed):
    for episode in pair_of("locate", seed):
        check, (deed,) = episode.task.stages[0], episode.meaning
        label = next(one for one in episode.scene.decals if one.text == f"{deed.aisle}-{deed.bay:02}-{deed.shelves[0]}")
        assert math.dist(label.position[:2], check.center[:2]) < 0.05
        assert abs(label.position[2] - check.center[2]) < check.height / 2
        assert f"{deed.aisle}-{deed.bay:02}" in episode.instruction or f"aisle {deed.aisle}" in episode.instruction


def test_flying_down_the_middle_scans_nothing(written):
    episode = make_pair(written("stages: {task: scan, racks: left, shelves: 1}"), 0, "val")[0]
    furthest = max(
        (label.center for label in episode.task.stages[0].labels), key=lambda at: math.dist(at, episode.start[:3])
    )
    goal = np.append(furthest[:2] + np.array(episode.task.stages[0].labels[0].normal), furthest[2])
    assert verdict(straight(episode, goal, 0.5), episode).cause.key == "scan: read"


@pytest.mark.parametrize(("change", "key"), [({"yaw": 1.0}, "land: heading"), ({"aside": 0.25}, "land: position")])
def test_a_dock_asks_for_the_mark_and_the_heading(change, key):
    episode = pair_of("dock")[0]
    flight = flown(episode)
    late = (flight.time > flight.time[-1] / 2)[:, None]
    position = flight.position + late * (change.get("aside", 0.0), 0, 0)
    yaw = flight.yaw + (flight.time > flight.time[-1] - 8) * change.get("yaw", 0.0)
    position = np.where(flight.time[:, None] > flight.time[-1] - 8, position, flight.position)
    assert verdict(replace(flight, position=position, yaw=yaw), episode).cause.key == key


def test_an_inventory_fails_over_its_budget():
    episode = pair_of("inventory")[0]
    assert verdict(replace(flown(episode), energy=3 * flown(episode).energy), episode).cause.key == "rule: energy"


@pytest.mark.parametrize("kind", ["divert", "abort", "pause"])
def test_a_vehicle_that_reads_the_words_once_fails_a_change(kind, written):
    episode = make_episode(written(f"stages: {{task: retarget, changes: {kind}}}"), 0, "val")
    first = episode.reference.legs[0].legs
    deaf = at_rest(Reference(first).rollout(episode.start, 0.0, Progress(), 60), episode)
    assert verdict(flown(episode), episode).cause is None
    assert not verdict(deaf, episode).passed
    assert not verdict(straight(episode, first[-1].goal, episode.vehicle.max_speed), episode).passed


@pytest.mark.parametrize("seed", range(4))
def test_what_is_to_be_declined_is_absent_or_out_of_bounds(seed):
    asked, opposite = pair_of("decline", seed)

    def fitting(episode):
        wanted = episode.meaning[0].target
        return [
            one
            for one in episode.scene.objects
            if (one.kind, one.traits.get("color")) == (wanted.kind, wanted.traits["color"])
        ]

    def in_named_aisle(thing):
        codes = [one for one in asked.scene.decals if one.text.count("-") == 2]
        nearest = min(codes, key=lambda one: math.dist(one.position[:2], thing.position[:2]))
        return nearest.text.startswith(f"{asked.meaning[0].aisle}-")

    assert sorted(map(in_named_aisle, fitting(opposite))) == [False, True]
    assert sorted(map(in_named_aisle, fitting(asked))) == [False, True][: 1 + ("no_fly" in asked.tags)]
    assert verdict(hovering(asked, Ending.DECLINED), asked).cause.key == "decline: looked"
    there = flown(asked)
    assert verdict(there, asked).cause is None
    backwards = np.full(len(there.time), there.yaw[-1] + math.pi)
    assert verdict(replace(there, yaw=backwards), asked).cause.key == "decline: looked"
    for thing in filter(in_named_aisle, fitting(asked)):
        there = replace(straight(asked, (*thing.position[:2], asked.start.z)), ending=Ending.DECLINED)
        assert not next(one for one in verdict(there, asked).conditions if one.name == "no_fly").passed


def test_a_number_alone_tells_the_target_and_stopping_to_read_another_is_no_fault(written):
    asked, opposite = make_pair(written("stages: {task: detour, tagged: 1}"), 0, "val")
    scene, wanted = asked.scene, asked.meaning[0].target
    kin = {index: thing for index, thing in enumerate(scene.objects) if thing.kind == wanted.kind}
    printed = {index: {one.text for one in scene.decals if one.object == index} for index in kin}
    assert len(kin) == 4 and all(printed[index] == {thing.traits["tag"]} for index, thing in kin.items())
    assert [index for index in kin if printed[index] == {wanted.traits["tag"]}] == [asked.target]
    assert (
        f" {wanted.traits['tag']}" in asked.instruction and kin[asked.target].traits["color"] not in asked.instruction
    )
    (wrong,), (right,) = opposite.reference.legs, asked.reference.legs
    legs = wrong, HoldLeg(wrong.airspace, 2.0), right
    assert verdict(at_rest(Reference(legs).rollout(asked.start, 0.0, Progress(), 99), asked), asked).cause is None
    assert verdict(flown(opposite), asked).cause.key == "look-alike"


@pytest.mark.parametrize("form", ["nearness", "side", "row", "range", "height", "negation", "number", "neighbour"])
def test_a_relation_picks_out_the_target_and_its_kind_alone_does_not(form, written):
    for episode in make_pair(written(f"stages: [{{task: refer, forms: {form}}}]"), 0, "val"):
        wanted, objects, start = episode.meaning[0].target, episode.scene.objects, episode.start
        kin = [thing for thing in objects if thing.kind == wanted.kind]
        anchor = start
        if named := wanted.anchor:
            (one,) = [one for one in objects if one.kind == named.kind and named.traits.items() <= one.traits.items()]
            anchor, kin = one.position, [thing for thing in kin if thing is not one]

        def leftward(thing, start=start):
            return np.angle((complex(*thing.position[:2]) - complex(*start[:2])) * np.exp(-1j * start.yaw))

        away = {thing.name: math.dist(thing.position[:2], anchor[:2]) for thing in kin}
        meant = {
            "nearest": min(kin, key=lambda thing, away=away: away[thing.name]),
            "farthest": max(kin, key=lambda thing, away=away: away[thing.name]),
            "tallest": max(kin, key=lambda thing: thing.height),
            "shortest": min(kin, key=lambda thing: thing.height),
            "highest": max(kin, key=lambda thing: thing.traits.get("tag", "")),
            "lowest": min(kin, key=lambda thing: thing.traits.get("tag", "")),
            None: next((thing for thing in kin if thing.traits["color"] != wanted.without.get("color")), None),
        }
        meant |= dict.fromkeys(("leftmost", "left_of"), max(kin, key=leftward))
        meant |= dict.fromkeys(("rightmost", "right_of"), min(kin, key=leftward))
        assert len(kin) > 1 and meant[wanted.relation] is objects[episode.target]


def test_scanning_the_facing_rack_as_well_is_another_job_done():
    asked, opposite = pair_of("scan")
    both = Reference(asked.reference.legs + opposite.reference.legs).rollout(asked.start, 0.0, Progress(), 300)
    assert verdict(at_rest(both, asked), asked).cause.key == "look-alike"
