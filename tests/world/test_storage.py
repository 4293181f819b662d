import time
from pathlib import Path

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.scenarios.scene import Mover, Walker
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
        data = save_scene(scene)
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
