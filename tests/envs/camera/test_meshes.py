"""Meshes are drawn, measured and hit as their own triangles. Open3D's ray caster is the oracle."""

import pickle
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Pose
from flyproof.envs.backend import CameraPose
from flyproof.envs.backends import make_backend
from flyproof.envs.camera import Renderer
from flyproof.envs.ply import scene_ply
from flyproof.envs.tessellation import tessellate
from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.meshes import carve_mesh
from flyproof.scenarios.scene import Mesh, Pattern, Shape
from flyproof.scenarios.vehicle import Vehicle

LEVEL = np.array([0.0, 0.0, 0.0, 1.0])


def mesh_of(owner, corners):
    corners = np.array(corners, np.float32).reshape(-1, 3)
    faces = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)
    return Mesh(owner, corners, faces, np.full((len(faces), 3), 200, np.uint8))


@pytest.fixture(scope="module")
def shards(part, scene_of):
    """Three objects of scattered triangles, large and small, whose outlines hide everything."""
    rng = np.random.default_rng(0)
    corners = rng.uniform(-4, 4, (3, 300, 1, 3)) + rng.normal(size=(3, 300, 3, 3)) * rng.random((3, 300, 1, 1)) ** 3
    outline = part((0, 0, 0), 4, pattern=Pattern.OUTLINE)
    return replace(scene_of(*[outline] * 3), meshes=tuple(mesh_of(*each) for each in enumerate(corners)))


@pytest.fixture(scope="module")
def oracle(shards):
    open3d = pytest.importorskip("open3d", reason="the open3d extra is not installed", exc_type=ImportError)
    caster = open3d.t.geometry.RaycastingScene()
    for mesh in shards.meshes:
        caster.add_triangles(mesh.vertices, mesh.faces)
    return caster


def rays_of(pose, width, height, fov):
    row, column = np.indices((height, width)).reshape(2, -1)
    pitch = 2 * np.tan(np.radians(fov) / 2) / width
    local = np.column_stack([0 * row + 1, ((width - 1) / 2 - column) * pitch, ((height - 1) / 2 - row) * pitch])
    return Rotation.from_quat(pose.quaternion).apply(local)


@pytest.mark.parametrize("seed", range(4))
def test_depth_and_ids_agree_with_open3d(shards, oracle, seed):
    rng = np.random.default_rng(seed)
    pose = CameraPose(rng.uniform(-2, 2, 3), Rotation.random(rng=rng).as_quat())
    frame, rays = Renderer(shards).render(pose, 91, 62, 100), rays_of(pose, 91, 62, 100)
    hits = oracle.cast_rays(np.hstack([np.tile(pose.position, (len(rays), 1)), rays]).astype(np.float32))
    assert np.isclose(frame.depth.ravel(), hits["t_hit"].numpy(), rtol=1e-3).mean() > 0.999
    assert (frame.ids.ravel() == hits["geometry_ids"].numpy().astype(np.int32)).mean() > 0.999
    assert set(frame.ids.ravel()) == {-1, 0, 1, 2}


def test_boxes_as_triangles_agree_with_the_exact_boxes_and_with_parts_among_them(part, scene_of):
    """Open3D casts with Embree too, so this oracle is numpy's slabs."""
    rng = np.random.default_rng(0)
    turns = Rotation.random(40, rng=rng).as_quat()
    boxes = scene_of(
        *(part(rng.uniform((2, -3, -3), (8, 3, 3)), rng.uniform(0.1, 0.6, 3), quaternion=q) for q in turns)
    )
    meshes = [mesh_of(i, (lambda v, f, _: v[f])(*tessellate(boxes.parts[[i]]))) for i in range(0, 40, 2)]
    mixed, pose = replace(boxes, parts=boxes.parts[1::2], meshes=tuple(meshes)), CameraPose(np.zeros(3), LEVEL)
    frame, (depth, ids) = (
        Renderer(mixed).render(pose, 80, 80, 80),
        first_hits(boxes.parts, 0 * LEVEL[:3], rays_of(pose, 80, 80, 80)),
    )
    assert (
        np.isclose(frame.depth.ravel(), depth, rtol=1e-4).mean() > 0.999 and (frame.ids.ravel() == ids).mean() > 0.999
    )


def test_distances_agree_with_open3d(shards, oracle):
    points, renderer = np.random.default_rng(1).uniform(-6, 6, (150, 3)), Renderer(pickle.loads(pickle.dumps(shards)))
    distances, owners = np.array([renderer.nearest(point) for point in points]).T
    assert distances == pytest.approx(oracle.compute_distance(points.astype(np.float32)).numpy(), abs=1e-4)
    assert np.array_equal(owners, oracle.compute_closest_points(points.astype(np.float32))["geometry_ids"].numpy())
    assert renderer.nearest(points[:9], among=np.array([False, True, False]))[1] == 1


def test_carving_keeps_every_piece_on_its_own_side(shards):
    def area(mesh):
        a, b, c = mesh.vertices.astype(float)[mesh.faces.T]
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()

    whole = replace(shards.meshes[0], uv=shards.meshes[0].vertices[:, :2] * 2)
    (inside,), (rest,) = carve_mesh(whole, (-1, -2, -np.inf), (2, 1, 1))
    assert area(inside) + area(rest) == pytest.approx(area(whole)) and np.allclose(
        inside.uv, 2 * inside.vertices[:, :2], atol=1e-5
    )
    assert ((inside.vertices >= (-1.001, -2.001, -99)) & (inside.vertices <= (2.001, 1.001, 1.001))).all()
    assert carve_mesh(rest, (-0.999, -1.999, -np.inf), (1.999, 0.999, 0.999))[0] == []


@pytest.fixture(scope="module")
def slanted_gap(part, scene_of, floor):
    """Two sheets at x = 2 with a gap between y = -0.25 and 0.25, which their outline closes; and a table top."""
    sheets = [[(2, side * 0.25, 0), (2, side * 3, 0), (2, side * 0.25, 9)] for side in (-1, 1)]
    table = [(-3, -2, 0.8), (-3, 2, 0.8), (-1, 0, 0.8)]
    outlines = part((2, 0, 4), (0.1, 3, 4), pattern=Pattern.OUTLINE), part((-2, 0, 1), 1, pattern=Pattern.OUTLINE)
    return replace(scene_of(floor, *outlines), meshes=(mesh_of(1, sheets), mesh_of(2, table)))


@pytest.mark.parametrize(
    ("start", "velocity", "touched", "end"),
    [
        ((0, 0, 1.5), (2, 0, 0), set(), None),
        ((0, 0.1, 1.5), (2, 0, 0), {1}, None),
        ((4, 1, 1.5), (-2, 0, 0), {1}, (2.18, 1, 1.5)),
        ((-2.5, 0, 1.3), (0, 0, -0.4), {2}, (-2.5, 0, 0.85)),
    ],
)
def test_the_vehicle_hits_triangles_from_either_side_and_not_their_outline(slanted_gap, start, velocity, touched, end):
    with closing(make_backend("bullet")) as backend:
        backend.reset(slanted_gap, Vehicle(), Pose(*start, 0.0), 0.0)
        for _ in range(25):
            backend.advance(np.array(velocity, float), 0.0, np.zeros(3), 0.1)
            if found := set(backend.contacts()):
                break
        assert found == touched
        assert end is None or backend.state().position == pytest.approx(end, abs=0.04)


def test_a_target_behind_a_mesh_is_not_in_view(slanted_gap, part):
    ball = part((4, 1.5, 1.5), 0.3, Shape.SPHERE)
    ball["object"] = 2
    renderer = Renderer(replace(slanted_gap, parts=np.concatenate([slanted_gap.parts, ball])))
    assert [renderer.in_view(CameraPose(np.array([x, 1.5, 1.5]), LEVEL), 2, 90) for x in (0, 2.5)] == [False, True]


def test_a_ply_file_has_the_triangles_and_not_their_outline(slanted_gap):
    assert b"element vertex 17\n" in scene_ply(slanted_gap) and b"element face 15\n" in scene_ply(slanted_gap)
