import pickle
from dataclasses import replace

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.scenarios.geometry import bounds, distances
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.scene import Light
from flyproof.scenarios.sites.fixed import carve
from flyproof.scenarios.world import save_scene
from flyproof.scenarios.world.parts import ball, box, pack


def test_targets_are_measured_and_cut_out_of_the_building(lab):
    objects = {thing.name: thing for thing in lab.scene.objects}
    bench, door = objects["bench"], lab.targets["doorway"]
    assert (*bench.position[:2], bench.radius, bench.height) == pytest.approx((0.8, 3.5, np.hypot(0.8, 0.5), 0.9))
    low, high = bounds(lab.scene.parts[lab.scene.parts["object"] == door.index])
    assert [*low.min(axis=0), *high.max(axis=0)] == pytest.approx([6, -1.2, 0, 6.2, 1.2, 2.7])
    assert (door.prop.opening.center_height, door.prop.opening.height) == (1.2, 2.4)
    assert (np.diff(lab.scene.parts["object"]) >= 0).all()


def test_carving_keeps_every_point_and_puts_it_on_the_right_side():
    rng = np.random.default_rng(0)
    parts = pack([box(rng.uniform(-2, 2, 3), rng.uniform(0.3, 3, 3), (1, 1, 1)) for _ in range(30)])
    low, high, points = (-1, -0.5, 0), (1, 2, 0.7), rng.uniform(-2.5, 2.5, (3000, 3))
    inside, rest = carve(parts, low, high)
    solid, within = distances(parts, points) < 0, ((points > low) & (points < high)).all(axis=1)
    assert (solid & within).sum() > 20
    assert np.array_equal(distances(inside, points) < 0, solid & within)
    assert np.array_equal(distances(rest, points) < 0, solid & ~within)
    inside, rest = carve(pack([ball((0.9, 0, 0.1), 1, (1, 1, 1)), ball((1.1, 0, 0.1), 1, (1, 1, 1))]), low, high)
    assert (inside["position"][:, 0].tolist(), rest["position"][:, 0].tolist()) == ([0.9], [1.1])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format: 1", "format: 2\nlifts: []", "format 2, and this Flyproof reads up to 1"),
        ("format: 1", "", "'format' is missing"),
        ("starts:", "strats:", "line 18: strats: unknown key. Did you mean 'starts'"),
        ("x: [-8, 2]", "x: [2, -8]", r"starts\[0\].x: should be \[low, high\]"),
        ("x: [-8, 2]", "x: [20, 30]", r"starts\[0\] is off the floor, which covers x -9 to 12"),
        ("width: 1.8", "width: -1", "targets.doorway.opening.width"),
        ("at: [1, 0]", "at: [.nan, 0]", "targets.blue pad.prop.at"),
        ("at: [1, 0]", "at: [100, 0]", "targets.blue pad: it is off the floor"),
        ("at: [6.1, 0]", "at: [6.1, 2]", "targets.doorway: 'partition' blocks the opening"),
        ("color: green", "color: gren", "Did you mean 'green'"),
        ("kind: drum", "kind: drun", "Did you mean 'drum'"),
        ("y: [2.5, 4.5]", "y: [5, 6]", "targets.bench: there is nothing at x -0.5 to 2, y 5 to 6, z 0 to 1"),
        ("workbench", "Red Drum", "'red drum' would name both 'bench' and 'red drum'"),
        ("workbench", '"(a|b)"', "plain words"),
        ("  bench:", "  partition:", "something else of that name"),
        ("floor: {x: [-9, 12], y: [-7, 7]}", "scene: absent.npz", "absent.npz: No such file"),
        ("floor: {x: [-9, 12], y: [-7, 7]}", "scene: site.yaml", "Not a Flyproof scene"),
        ("floor: {x: [-9, 12], y: [-7, 7]}", "", "either scene or floor"),
    ],
)
def test_a_fault_is_refused_with_its_place(site_of, examples, old, new, said):
    assert old in examples["lab.yaml"]
    with pytest.raises(InputError, match=said):
        site_of(examples["lab.yaml"].replace(old, new))


def test_a_scene_that_unpacks_beyond_the_limit_is_refused(site_of, tmp_path):
    np.savez_compressed(tmp_path / "big.npz", parts=np.zeros(20_000_001, np.uint8))
    with pytest.raises(InputError, match="limit of 20 MB"):
        site_of("{format: 1, scene: big.npz, starts: [{x: [0, 1], y: [0, 1]}]}")


def test_a_file_saved_on_windows_is_the_same_site(lab, site_of, examples):
    assert site_of("\ufeff" + examples["lab.yaml"].replace("\n", "\r\n")) == lab


def test_a_scenario_carries_its_site_and_its_fingerprint_follows_the_contents(tmp_path, examples):
    def scenario(folder, text):
        (tmp_path / folder / "sites").mkdir(parents=True)
        (tmp_path / folder / "sites" / f"{folder}.yaml").write_text(text)
        (tmp_path / folder / "task.yaml").write_text(f"site: sites/{folder}.yaml\nstages: [{{task: orbit}}]")
        loaded = load_scenario(tmp_path / folder / "task.yaml")
        (tmp_path / folder / "sites" / f"{folder}.yaml").unlink()
        return loaded

    first, moved = scenario("a", examples["lab.yaml"]), scenario("b", examples["lab.yaml"] + "# a remark")
    changed = scenario("c", examples["lab.yaml"].replace("at: [1, 0]", "at: [1, 0.1]"))
    assert first.fingerprint == moved.fingerprint != changed.fingerprint
    here, there = make_episode(first, 1, "val"), make_episode(pickle.loads(pickle.dumps(first)), 1, "val")
    assert (here.start, here.task, save_scene(here.scene)) == (there.start, there.task, save_scene(there.scene))


def test_an_episodes_scene_serves_as_a_site_and_counts_in_the_digest(site_of, tmp_path):
    episode = make_episode(load_scenario("orbit"), 0, "val")
    target = episode.scene.objects[episode.target]
    (x, y, _), reach = target.position, target.radius + 0.1
    text = f"""
        format: 1
        scene: scene.npz
        starts: [{{x: [-8, 8], y: [-7, 7]}}]
        targets: {{it: {{region: {{x: [{x - reach}, {x + reach}], y: [{y - reach}, {y + reach}], z: [0, 4]}}}}}}
    """
    (tmp_path / "scene.npz").write_bytes(save_scene(episode.scene))
    site = site_of(text)
    assert site.targets["it"].prop.height == pytest.approx(target.height)
    (tmp_path / "scene.npz").write_bytes(save_scene(replace(episode.scene, light=Light())))
    assert site_of(text).digest != site.digest
