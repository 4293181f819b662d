"""The distance and in-view queries behind a flight's log."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios import geometry
from flyproof.scenarios.world import build_warehouse, draw_outfit, walk_track

AHEAD = CameraPose(np.zeros(3), np.array([0.0, 0.0, 0.0, 1.0]))


@pytest.fixture(scope="module")
def warehouse():
    rng = np.random.default_rng(4)
    builder = build_warehouse(rng)
    builder.add_worker(draw_outfit(rng), walk_track([(2, -2), (2, 3)], 1.0))
    builder.scatter_clutter(rng)
    return builder.build()


def test_nearest_matches_the_exact_distance(warehouse):
    rng, renderer = np.random.default_rng(0), Renderer(warehouse)
    parts = np.concatenate([warehouse.parts, warehouse.moving_parts(1.5)])
    points = parts["position"][rng.choice(len(parts), 300)] + rng.normal(0, 0.15, (300, 3))
    for among in None, rng.random(len(warehouse.objects)) < 0.3:
        counted = parts[parts["solid"] & (True if among is None else among[parts["object"]])]
        distance, owner = np.array([renderer.nearest(point, 1.5, among) for point in points]).T
        assert (distance < 0).any()
        assert distance == pytest.approx(geometry.distances(counted, points), abs=1e-5)
        own = geometry.distances(counted[counted["object"] == owner[0]], points[owner == owner[0]])
        assert own == pytest.approx(distance[owner == owner[0]], abs=1e-5)


def test_nearest_among_nothing(warehouse):
    renderer = Renderer(warehouse)
    assert renderer.nearest((0, 0, 1), among=np.zeros(len(warehouse.objects), bool)) == (np.inf, -1)
    with pytest.raises(ValueError, match="one flag for each"):
        renderer.nearest((0, 0, 1), among=np.ones(3, bool))


def test_in_view_agrees_with_the_picture(warehouse):
    rng, renderer = np.random.default_rng(1), Renderer(warehouse)
    props = [i for i, thing in enumerate(warehouse.objects) if thing.radius < 2]
    answers, pixels = [], []
    for _ in range(60):
        turn = Rotation.from_euler("ZY", [rng.uniform(0, 7), rng.uniform(0, 0.6)])
        pose = CameraPose(rng.uniform((-7, -7, 0.8), (7, 7, 2.5)), turn.as_quat())
        counts = np.bincount(renderer.render(pose, 512, 512, 90, 1.0).ids.ravel(), minlength=len(warehouse.objects))
        answers += [renderer.in_view(pose, target, 90, 1.0) for target in props]
        pixels += counts[props].tolist()
    answers, pixels = np.array(answers), np.array(pixels)
    assert answers[pixels == 0].mean() < 0.002  # slivers that fall between pixels
    assert answers[pixels > 320].mean() > 0.98  # 20 pixels at 128 px


def test_in_view_minds_walls_edges_and_close_ups(part, scene_of):
    hidden, wall, behind, high = part((6, 0, 0), 0.3), part((3, 0, 0), 0.5), part((-4, 0, 0), 1), part((5, 0, 4), 0.3)
    renderer = Renderer(scene_of(hidden, wall, behind, high))
    assert [renderer.in_view(AHEAD, target, 90) for target in range(5)] == [False, True, False, True, False]
    assert not renderer.in_view(AHEAD, 3, 90, aspect=2)
    assert Renderer(scene_of(part((0.7, 4, 0), (0.5, 5, 5)))).in_view(AHEAD, 0, 30)


def test_the_nearest_of_several_points_counts(warehouse):
    renderer, points = Renderer(warehouse), np.random.default_rng(2).uniform((-7, -7, 1), (7, 7, 3), (9, 3))
    assert renderer.nearest(points) == min(renderer.nearest(point) for point in points)
    with pytest.raises(ValueError, match="three coordinates"):
        renderer.nearest((0, 1))


def test_movers_are_the_same_posed_together_or_alone_and_in_any_order(warehouse):
    times = np.r_[np.arange(-2, 40) / 10, 1.25, 0.3, 99]
    renderer, worker = Renderer(warehouse), np.array([thing.kind == "worker" for thing in warehouse.objects])
    for time, together in zip(times.tolist(), warehouse.moving_parts(times), strict=True):
        alone = warehouse.moving_parts(time)
        assert (together == alone).all()
        expected = geometry.distances(alone, (2.5, -1, 0.4))[0]
        assert renderer.nearest((2.5, -1, 0.4), time, worker)[0] == pytest.approx(expected, abs=1e-5)
