import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.core.storage import write_folder
from flyproof.scenarios.scene import Decal, Light, Material, Mesh, Mover, Pattern, Pool, Texture, Walker
from flyproof.scenarios.world import (
    build_warehouse,
    draw_outfit,
    load_scene,
    make_prop,
    save_scene,
    storage,
    walk_track,
)


@pytest.fixture
def scene():
    rng = np.random.default_rng(0)
    builder = build_warehouse(rng)
    builder.add_worker(draw_outfit(rng), walk_track([(0, 0), (3, 1)], 1.0))
    builder.add_moving(make_prop("forklift"), walk_track([(0, 4), (5, 4)], 1.0))
    builder.scatter_clutter(rng)
    return builder.build()


def test_a_scene_comes_back_exactly(scene):
    loaded = load_scene(save_scene(scene))
    assert (loaded.objects, loaded.size, loaded.light) == (scene.objects, scene.size, scene.light)
    assert np.array_equal(loaded.parts, scene.parts)
    assert np.array_equal(loaded.moving_parts(1.3), scene.moving_parts(1.3))


def test_the_bytes_are_small_and_do_not_depend_on_the_clock_or_system(scene, monkeypatch):
    first = save_scene(scene)
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: 1e9)
        patch.setattr("sys.platform", "win32")
        again = save_scene(load_scene(first))
    assert again == first
    assert len(first) < scene.parts.nbytes / 2


def test_a_newer_format_is_refused(scene, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        data = save_scene(replace(scene, light=Light(pools=(Pool(0, 0, 1, 1),))))
    with pytest.raises(InputError, match="upgrade"):
        load_scene(data)


def test_damage_is_refused(scene):
    data = save_scene(scene)
    for damaged in (b"", b"not a scene", data[:-200], data[:5000] + bytes(50) + data[5050:]):
        with pytest.raises(InputError, match="damaged"):
            load_scene(damaged)


def test_a_scene_saved_in_format_1_still_opens():
    scene = load_scene(Path(__file__).with_name("format-1.npz").read_bytes())
    assert [thing.name for thing in scene.objects] == ["blue drum", "worker", "blue trolley"]
    assert np.allclose(scene.parts["position"][0], (3, 0, 0.515))
    assert [type(mover) for mover in scene.movers] == [Walker, Mover]
    assert [mover.pose_at(1.0) for mover in scene.movers] == [(1, 0, 0), (2, 2, 0)]


@pytest.fixture
def textured(scene):
    rng = np.random.default_rng(0)
    noise, grey = Texture(rng.integers(0, 256, (500, 400, 3), np.uint8)), Texture(np.full((2, 3, 3), 9, np.uint8))
    vertices, faces = rng.random((4, 3), np.float32), np.array([[0, 1, 2], [1, 2, 3]], np.uint32)
    plain = Mesh(1, vertices, faces, rng.integers(0, 256, (2, 3), np.uint8), solid=False)
    return replace(
        scene,
        light=Light(pools=(Pool(1, 2, 3, 0.5),)),
        materials={Pattern.WOOD: Material(grey, 2.0)},
        decals=(Decal(2, (1.0, np.float32(2), 3.0), (0.0, 0.0, 0.0, 1.0), (0.2, 0.1), grey, "C-07"),),
        meshes=(plain, replace(plain, uv=rng.random((4, 2), np.float32), texture=noise, solid=True)),
    )


def test_textures_and_meshes_come_back_exactly(textured):
    loaded = load_scene(save_scene(textured))
    assert loaded.light == textured.light and loaded.materials[Pattern.WOOD].metres == 2
    assert loaded.decals[0].texture is loaded.materials[Pattern.WOOD].texture
    assert replace(loaded.decals[0], texture=None) == replace(textured.decals[0], texture=None)
    assert np.array_equal(loaded.decals[0].texture.image, textured.decals[0].texture.image)
    assert np.array_equal(loaded.meshes[1].texture.image, textured.meshes[1].texture.image)
    for ours, theirs in zip(loaded.meshes, textured.meshes, strict=True):
        for name in "object", "vertices", "faces", "colors", "uv", "solid":
            assert np.array_equal(getattr(ours, name), getattr(theirs, name))


def test_episodes_in_one_building_share_its_meshes_on_disk(textured, tmp_path):
    for name in "ab":
        write_folder(tmp_path / name, storage.scene_files(textured, "scene.npz"))
    first, second = tmp_path.glob("*/meshes-*.npz")
    data = (tmp_path / "b/scene.npz").read_bytes()
    assert first.samefile(second) and len(load_scene(data, tmp_path / "b").meshes) == 2
    with pytest.raises(InputError, match=first.name):
        load_scene(data, tmp_path)


def test_a_face_that_names_no_vertex_is_refused(textured):
    broken = replace(textured.meshes[0], faces=textured.meshes[0].faces + 5)
    with pytest.raises(InputError, match="missing vertex"):
        load_scene(save_scene(replace(textured, meshes=(broken,))))
