"""What a warehouse's layout says is checked against the parts and decals that were built."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.scenarios import geometry, world
from flyproof.scenarios.world.varied import splits

SEEDS = 3
CASES = [(plan, seed) for plan in world.PLANS for seed in range(SEEDS)]
each_warehouse = pytest.mark.parametrize(("plan", "seed"), CASES)


@cache
def built(plan, seed):
    number = seed * len(world.PLANS) + world.PLANS.index(plan)
    look = list(world.LOOKS)[number % len(world.LOOKS)]
    warehouse = world.build_warehouse(np.random.default_rng(number), plan, look=look)
    return warehouse, warehouse.build()


def intruders(scene, bounds, area, below, margin=0.01):
    """The names of the solid things that reach into the space over an area."""
    parts = scene.parts[scene.parts["solid"]]
    low, high = bounds(parts)
    over = ((high[:, :2] > np.add(area[:2], margin)) & (low[:, :2] < np.subtract(area[2:], margin))).all(axis=1)
    inside = over & (high[:, 2] > 1e-6) & (low[:, 2] < below - 1e-6)
    return {scene.objects[index].name for index in parts["object"][inside]}


@each_warehouse
def test_aisles_and_open_floor_are_as_clear_as_the_layout_says(plan, seed, bounds):
    warehouse, scene = built(plan, seed)
    layout = warehouse.layout
    for area in (*layout.open_floor, *map(world.area_of, layout.cross_aisles)):
        assert not intruders(scene, bounds, area, world.HEADROOM)
    for aisle in layout.aisles:
        free = world.Aisle(aisle.entry, aisle.end, aisle.width - 2 * aisle.overhang)
        assert 1.8 - 1e-9 <= free.width <= aisle.width <= 3.0
        assert aisle.length <= 16.21 and aisle.headroom > world.HEADROOM
        assert not intruders(scene, bounds, world.area_of(free), aisle.headroom)
    assert min(layout.open_floor[0].size) >= 9 and max(layout.open_floor[0].size) >= 12
    assert len(layout.aisles) >= 4 and len(layout.doors) >= 2
    assert len(scene.parts) <= 4000 and len(scene.decals) <= 600


@each_warehouse
def test_every_label_and_sign_is_printed_where_the_layout_says_and_is_not_hidden(plan, seed):
    warehouse, scene = built(plan, seed)
    centers = np.array([decal.position for decal in scene.decals])
    normals = Rotation.from_quat([decal.quaternion for decal in scene.decals]).apply((1, 0, 0))
    faces = (*warehouse.layout.labels, *warehouse.layout.signs)
    for face in faces:
        index = np.linalg.norm(centers - face.center, axis=1).argmin()
        assert (scene.decals[index].text, scene.decals[index].size) == (face.text, face.size)
        assert np.abs(np.r_[centers[index] - face.center, normals[index] - face.normal]).max() < 1e-6
    # Each corner lies on something solid, with nothing just in front of it.
    center, normal = np.array([face.center for face in faces]), np.array([face.normal for face in faces])
    half = np.array([face.size for face in faces]) / 2 - 0.002
    for across, up in ((-1, -1), (1, 1)):
        corners = center + np.cross(normal, (0, 0, across)) * half[:, :1] + (0, 0, up) * half[:, 1:]
        gaps, nearest = geometry.nearest_parts(scene.parts, corners)
        assert gaps.min() > 0.0009, (faces[gaps.argmin()], scene.objects[scene.parts["object"][nearest[gaps.argmin()]]])
        assert gaps.max() < 0.0051


@each_warehouse
def test_bays_and_shelves_are_numbered_by_one_rule(plan, seed):
    layout = built(plan, seed)[0].layout
    assert len({label.text for label in layout.labels}) == len(layout.labels)
    assert [aisle.name for aisle in layout.aisles] == sorted({aisle.name for aisle in layout.aisles})
    for aisle in layout.aisles:
        left = np.array([-aisle.direction[1], aisle.direction[0]])
        for label in aisle.labels:
            face, offset = getattr(aisle, label.side), np.subtract(label.center[:2], aisle.entry)
            sign = 1 if label.side == "left" else -1
            assert label.text == f"{aisle.name}-{label.bay:02}-{label.shelf}"
            assert label.bay % 2 == (label.side == "left")
            assert offset @ left == pytest.approx(sign * aisle.width / 2, abs=0.01)
            assert label.normal[:2] @ left == pytest.approx(-sign)
            assert int(offset @ aisle.direction / aisle.length * len(face.bays)) == (label.bay - 1) // 2
            assert label.center[2] < face.shelves[label.shelf - 1] < label.slot_center[2] < face.height


@each_warehouse
def test_a_route_leads_to_every_aisle_and_only_dead_ends_are_closed(plan, seed):
    warehouse, scene = built(plan, seed)
    layout = warehouse.layout
    for aisle in layout.aisles:
        corners = layout.route(layout.doors[0].position, aisle.end)
        assert corners[-1] == pytest.approx(aisle.end)
        way = np.vstack([np.linspace(a, b, 2 + int(3 * np.linalg.norm(b - a))) for a, b in pairwise(corners)])
        way = way[layout_margin(layout, way) > 1.3]
        assert geometry.distances(scene.parts, np.c_[way, np.full(len(way), 1.4)]).min() > 0.88
        ahead = geometry.first_hits(scene.parts, (*aisle.end, 1.2), (*aisle.direction, 0))[0][0]
        assert (ahead < 1.0) == aisle.dead_end


def layout_margin(layout, points):
    return (np.divide(layout.size[:2], 2) - np.abs(points)).min(axis=1)


@each_warehouse
def test_doors_are_in_the_outer_wall_with_open_floor_before_them(plan, seed):
    warehouse, scene = built(plan, seed)
    named = {thing.name: thing for thing in scene.objects}
    assert len(named) == len(scene.objects)
    for door in warehouse.layout.doors:
        assert named[door.name].position[:2] == door.position
        assert layout_margin(warehouse.layout, np.array([door.position]))[0] == pytest.approx(0)
        assert min(area.clearance(door.before(2.5)) for area in warehouse.layout.open_floor) < -1.2
    assert all(named[face.rack].kind == "rack" for aisle in warehouse.layout.aisles for face in aisle.faces)
    assert not {thing.kind for thing in scene.objects} & set(world.PROPS)  # instructions name those


@pytest.mark.parametrize("plan", world.PLANS)
def test_clutter_keeps_out_of_the_way_and_out_of_the_words(plan):
    warehouse, bare = built(plan, 0)
    trial, rng = warehouse.copy(), np.random.default_rng(0)
    floor = trial.layout.open_floor[0]
    trial.add(trial.draw_prop(rng, "drum"), floor.center)
    zone = world.Circle(floor.draw_point(rng, 2.0), 2.0)
    trial.scatter_clutter(rng, [zone], amount=3.0, exclude_kinds=["cone"], exclude_colors=["red"])
    loose = trial.objects[len(bare.objects) + 1 :]
    assert len(loose) > 8 and len(warehouse.objects) == len(bare.objects)
    for thing in loose:
        assert thing.kind not in ("drum", "bin", "cone") and thing.traits.get("color") != "red"
        assert zone.clearance(np.array([thing.position[:2]]))[0] >= thing.radius
        assert min(area.clearance(thing.position) for area in trial.layout.open_floor) <= -thing.radius


def test_a_seed_gives_one_warehouse_and_a_look_leaves_its_layout_alone():
    first, again, other = (
        world.build_warehouse(np.random.default_rng(5), "grid", look=look) for look in ("mill", "mill", "night")
    )
    assert first.build().parts.tobytes() == again.build().parts.tobytes() != other.build().parts.tobytes()
    assert (first.layout.aisles, first.layout.doors) == (other.layout.aisles, other.layout.doors)


def test_a_saved_warehouse_keeps_its_print_and_its_held_out_factors():
    scene = world.build_warehouse(np.random.default_rng(0), "corner", look="barn").build()
    loaded = world.load_scene(world.save_scene(scene))
    assert world.held_out(loaded) == ("plan", "look")
    for before, after in zip(scene.decals, loaded.decals, strict=True):
        assert before.text == after.text and np.array_equal(before.texture.image, after.texture.image)


def test_only_test_holds_what_is_held_out_and_it_mixes_them():
    counts = {}
    for split in ("train", "val", "test"):
        found = []
        for seed in range(16 if split == "test" else 8):
            rng = np.random.default_rng(seed)
            warehouse = world.build_warehouse(rng, "any", split)
            target = warehouse.add(warehouse.draw_prop(rng, "crate"), warehouse.layout.open_floor[0].center)
            warehouse.scatter_clutter(rng, amount=2.0)
            scene = warehouse.build()
            assert world.held_out(scene) == world.held_out(scene, [target])  # the background adds none
            found += world.held_out(scene)
        counts[split] = [found.count(factor) for factor in splits.FACTORS]
    assert counts["train"] == counts["val"] == [0, 0, 0, 0]
    assert all(3 <= count <= 13 for count in counts["test"]), counts
    assert world.held_out(world.build_warehouse(np.random.default_rng(0)).build()) == ()


def test_what_is_held_out_exists_and_its_parts_are_seen_in_training():
    assert set(splits.HELD_OUT_PLANS) < set(world.PLANS) and set(splits.HELD_OUT_LOOKS) < set(world.LOOKS)
    for kind, shape in splits.HELD_OUT_SHAPES.items():
        assert shape in world.SHAPES[kind] and len(world.SHAPES[kind]) >= 3
    training = built("narrow", 0)[0]
    for kind, colors in splits.HELD_OUT_COLORS.items():
        assert set(colors) == set(world.PROPS[kind].colors) - set(training.colors(kind))
        assert all(sum(color in training.colors(other) for other in world.PROPS) >= 5 for color in colors)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"plan": "mezanine"}, "mezzanine"),
        ({"plan": []}, "at least one floor plan"),
        ({"plan": "any", "look": ["mill", "nigth"]}, "night"),
        ({"plan": "any", "split": "validation"}, "split"),
        ({"look": "mill"}, "one look"),
    ],
)
def test_a_wrong_name_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        world.build_warehouse(np.random.default_rng(0), **arguments)
