"""What each pixel shows, and how far away it is."""

import numpy as np
import pybullet
import pytest
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios import geometry
from flyproof.scenarios.scene import Mover, Shape
from flyproof.scenarios.world import build_warehouse, draw_outfit, walk_track

AHEAD = CameraPose(np.zeros(3), np.array([0.0, 0.0, 0.0, 1.0]))


def pixel_rays(pose, width, height, fov_deg):
    focal = width / 2 / np.tan(np.radians(fov_deg) / 2)
    row, column = np.indices((height, width)).reshape(2, -1) + 0.5
    rays = np.column_stack([np.ones(len(row)), (width / 2 - column) / focal, (height / 2 - row) / focal])
    return Rotation.from_quat(pose.quaternion).apply(rays)


def random_part(part, rng, shape, centre):
    half = rng.uniform(0.08, 0.9, 3)
    half = {Shape.BOX: half, Shape.SPHERE: half[[0, 0, 0]]}.get(shape, half[[0, 0, 2]])
    return part(centre, half, shape, Rotation.random(rng=rng).as_quat())


def bullet_rays(parts, origin, rays, reach=30.0):
    client = pybullet.connect(pybullet.DIRECT)
    kinds = pybullet.GEOM_BOX, pybullet.GEOM_CYLINDER, pybullet.GEOM_CAPSULE, pybullet.GEOM_SPHERE
    for row in parts:
        half = row["half_size"]
        shape = pybullet.createCollisionShape(
            kinds[row["shape"]], radius=half[0], halfExtents=half, height=2 * half[2], physicsClientId=client
        )
        pybullet.createMultiBody(0, shape, -1, row["position"], row["quaternion"], physicsClientId=client)
    hits = pybullet.rayTestBatch([origin] * len(rays), origin + reach * rays, physicsClientId=client)
    pybullet.disconnect(client)
    ids = np.array([hit[0] for hit in hits])
    return np.where(ids < 0, np.inf, [reach * hit[2] for hit in hits]), ids


@pytest.mark.parametrize("shape", Shape)
@pytest.mark.parametrize(("width", "height", "fov"), [(64, 64, 90), (97, 41, 120), (31, 75, 40)])
def test_depth_and_ids_agree_with_pybullet(part, scene_of, shape, width, height, fov):
    rng = np.random.default_rng([shape, width])
    pose = CameraPose(rng.uniform(-9, 9, 3), Rotation.random(rng=rng).as_quat())
    centres = pose.position + Rotation.from_quat(pose.quaternion).apply(rng.uniform((2, -3, -3), (7, 3, 3), (25, 3)))
    scene = scene_of(*(random_part(part, rng, shape, centre) for centre in centres))
    frame = Renderer(scene).render(pose, width, height, fov)
    depth, ids = bullet_rays(scene.parts, pose.position, pixel_rays(pose, width, height, fov))

    assert frame.rgb.shape == (height, width, 3) and frame.depth.shape == frame.ids.shape == (height, width)
    assert len(np.unique(ids)) > 5
    # PyBullet iterates to a tolerance, and rounds edges by its collision margin.
    same = frame.ids.ravel() == ids
    assert same.mean() > 0.985
    errors = np.abs(frame.depth.ravel()[same & (ids >= 0)] - depth[same & (ids >= 0)])
    assert np.median(errors) < 0.002 and np.quantile(errors, 0.98) < 0.03
    assert np.array_equal(np.isinf(frame.depth), frame.ids == -1)


def assert_exact(frame, parts, pose, fov):
    height, width = frame.depth.shape
    depth, index = geometry.first_hits(parts, pose.position, pixel_rays(pose, width, height, fov))
    wrong = ~np.isclose(frame.depth.ravel(), depth, rtol=5e-4, atol=1e-5)
    assert wrong.sum() <= 1  # a ray may graze an edge within rounding
    return np.where(index < 0, -1, parts["object"][index])


@pytest.mark.parametrize("seed", range(30))
def test_culling_loses_nothing_among_parts_on_every_side(part, scene_of, seed):
    """Parts hold the camera, pass beside it and cross its plane."""
    rng = np.random.default_rng(seed)
    spread = rng.choice([1.0, 2.0, 5.0])
    things = [random_part(part, rng, Shape(i % 4), rng.uniform(-spread, spread, 3)) for i in range(int(12 * spread))]
    things += [part(rng.uniform(-3, 3, 3), (9, 0.02, 0.04), quaternion=Rotation.random(rng=rng).as_quat())]
    scene, pose = scene_of(*things), CameraPose(np.zeros(3), Rotation.random(rng=rng).as_quat())
    width, height, fov = *rng.integers(1, 70, 2), rng.uniform(20, 160)
    frame = Renderer(scene).render(pose, width, height, fov)
    assert (frame.ids.ravel() != assert_exact(frame, scene.parts, pose, fov)).sum() <= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_warehouse_matches_the_exact_rays(seed):
    rng = np.random.default_rng(seed)
    builder = build_warehouse(rng)
    builder.add_worker(draw_outfit(rng), walk_track([(2, -2), (2, 3)], 1.0))
    builder.scatter_clutter(rng)
    scene = builder.build()
    for yaw in 0.1, 1.7, 3.0:
        pose = CameraPose(np.array([-1, 0.3, 1.5]), Rotation.from_euler("ZYX", [yaw, 0.2, seed * 0.3]).as_quat())
        frame = Renderer(scene).render(pose, 64, 48, 90, time=2.0)
        ids = assert_exact(frame, np.concatenate([scene.parts, scene.moving_parts(2.0)]), pose, 90)
        assert (frame.ids.ravel() == ids).mean() > 0.998 and frame.ids.min() >= 0


def test_left_is_left_up_is_up_and_depth_is_planar(part, scene_of):
    frame = Renderer(scene_of(part((5.5, 0, 0), (0.5, 20, 20)), part((3, 1.5, 1.5), 0.2))).render(AHEAD, 40, 40, 90)
    assert np.argwhere(frame.ids == 1).mean(axis=0) == pytest.approx([9.5, 9.5], abs=0.6)
    assert frame.depth[frame.ids == 0] == pytest.approx(5.0)


@pytest.mark.parametrize("shape", Shape)
def test_a_part_that_holds_the_camera_is_not_seen(part, scene_of, shape):
    frame = Renderer(scene_of(part((0.1, 0, 0), 0.5, shape), part((3, 0, 0), (1, 9, 9)))).render(AHEAD, 9, 9, 90)
    assert (frame.ids == 1).all()


def test_there_is_no_near_plane(part, scene_of):
    assert Renderer(scene_of(part((1.001, 0, 0), 1))).render(AHEAD, 8, 8, 90).depth == pytest.approx(0.001, rel=1e-3)


def test_a_ball_shows_from_inside_its_bounding_box(part, scene_of):
    frame = Renderer(scene_of(part((0.9, 0.9, 0), 1, Shape.SPHERE))).render(AHEAD, 15, 15, 90)
    assert frame.depth[7, 7] == pytest.approx(0.9 - np.sqrt(1 - 0.81), rel=1e-4)


@pytest.mark.parametrize(("shape", "top"), [(Shape.BOX, 1), (Shape.CYLINDER, 1), (Shape.CAPSULE, 1.5)])
def test_a_ray_exactly_along_an_axis(part, scene_of, shape, top):
    down = np.array([0, 1, 0, 1]) / np.sqrt(2)
    renderer = Renderer(scene_of(part((0, 0, 0), (0.5, 0.5, 1), shape)))
    assert renderer.render(CameraPose(np.array([0, 0, 4.0]), down), 5, 5, 60).depth[2, 2] == pytest.approx(4 - top)
    assert renderer.render(CameraPose(np.array([0.6, 0, 4]), down), 5, 5, 60).ids[2, 2] == -1
    assert renderer.render(CameraPose(np.array([-3.0, 0, 0]), AHEAD.quaternion), 1, 1, 60).depth == pytest.approx(2.5)


def test_a_thin_distant_rod_keeps_its_width(part, scene_of):
    frame = Renderer(scene_of(part((60, 0, 0), (0.01, 0.01, 2), Shape.CAPSULE))).render(AHEAD, 100, 1, 0.1)
    assert (frame.ids == 0).sum() == pytest.approx(100 * (0.02 / 60) / np.radians(0.1), abs=1.5)


@pytest.mark.parametrize("proud", [0.0, 0.004])
def test_paint_never_fights_with_the_floor_or_other_paint(part, scene_of, floor, proud):
    coats = [part((x, 0, proud - 0.002), (30, 30, 0.002), solid=False) for x in (1.3, -0.7)]
    pose = CameraPose(np.array([-17.3, 4.1, 1.5]), Rotation.from_euler("ZYX", [0.1, 0.5, 0.05]).as_quat())
    frame = Renderer(scene_of(floor, *coats)).render(pose, 128, 128, 60)
    assert (frame.ids[frame.depth < 35] == 2).all()


def test_movers_and_extra_parts(part, scene_of):
    cart, drone = part((0, 0, 0), 0.5), part((2, 0, 0), 0.25).repeat(40)
    cart["object"], drone["object"] = 1, 7
    mover = Mover(1, cart, np.array([[0, 4, 0, 0], [10, 8, 0, 0]], dtype=float))
    renderer = Renderer(scene_of(part((21, 0, 0), 1), movers=[mover]))

    def centre(**options):
        frame = renderer.render(AHEAD, 5, 5, 90, **options)
        return frame.ids[2, 2], round(float(frame.depth[2, 2]), 4)

    assert [centre(time=time) for time in (0, 5, 99, 0)] == [(1, 3.5), (1, 5.5), (1, 7.5), (1, 3.5)]
    assert centre(extra_parts=drone) == (7, 1.75)
    assert centre() == (1, 3.5) and renderer.nearest((2, 0, 0)) == (1.5, 1)


def test_an_empty_scene_is_black(scene_of):
    frame = Renderer(scene_of()).render(AHEAD, 6, 5, 90)
    assert not frame.rgb.any() and (frame.ids == -1).all() and np.isposinf(frame.depth).all()


@pytest.mark.parametrize(("width", "height", "fov"), [(0, 8, 90), (8, 10**6, 90), (8, 8, 180), (8, 8, np.nan)])
def test_impossible_pictures_are_refused(scene_of, width, height, fov):
    with pytest.raises(InputError, match="must be"):
        Renderer(scene_of()).render(AHEAD, width, height, fov)


@pytest.mark.parametrize(("position", "quaternion"), [((np.nan, 0, 0), (0, 0, 0, 1)), ((0, 0, 0), (0, 0, 0, 0))])
def test_impossible_poses_are_refused(scene_of, position, quaternion):
    with pytest.raises(ValueError, match="not a camera pose"):
        Renderer(scene_of()).render(CameraPose(np.array(position), np.array(quaternion)), 8, 8, 90)
