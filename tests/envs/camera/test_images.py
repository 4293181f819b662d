"""Decals, materials, pools of light and anti-aliasing."""

from dataclasses import replace

import numpy as np
import pytest
import zxingcpp
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.scene import Decal, Light, Material, Pattern, Pool, Texture
from flyproof.scenarios.world import build_warehouse

FLAT = Light(key=0.0, ambient=0.8)
BACK = (0.0, 0.0, 1.0, 0.0)  # faces -x
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8).repeat(16, 0).repeat(16, 1)


def looking(position, yaw=0.0, down=0.0, roll=0.0):
    return CameraPose(np.array(position, dtype=float), Rotation.from_euler("ZYX", [yaw, down, roll]).as_quat())


@pytest.fixture(scope="module")
def wall(part, scene_of):
    return scene_of(part((3.5, 0, 0), (0.5, 60, 60), color=1.0, pattern=Pattern.WOOD), light=FLAT)


def test_a_decal_reads_the_right_way_round_and_is_never_hit(wall):
    renderer = Renderer(replace(wall, decals=(Decal(0, (2.995, 0, 0), BACK, (4, 2), Texture(QUARTERS)),)))
    frame = renderer.render(looking((0, 0, 0)), 60, 60, 90)
    seen = frame.rgb[np.ix_([25, 35], [20, 40])] > 100
    assert np.array_equal(seen, QUARTERS[::16, ::16] > 0)
    assert frame.depth[30, 30] == pytest.approx(2.995, abs=2e-4) and frame.depth[15, 30] == pytest.approx(3)
    assert renderer.nearest((2, 0, 0))[0] == pytest.approx(1)


@pytest.mark.parametrize(("distance", "yaw", "read"), [(1.0, 0.0, True), (1.0, 0.6, True), (6.0, 0.0, False)])
def test_a_decoder_reads_a_code_from_near_enough(wall, distance, yaw, read):
    code = np.array(zxingcpp.create_barcode("C-07-2", zxingcpp.BarcodeFormat.QRCode).to_image(scale=4))
    label = Decal(0, (2.998, 0, 0), BACK, (0.25, 0.25), Texture(np.dstack([code] * 3)))
    pose = looking((3 - distance * np.cos(yaw), -distance * np.sin(yaw), 0.05), yaw)
    picture = Renderer(replace(wall, decals=(label,))).render(pose, 640, 480, 80).rgb
    assert [found.text for found in zxingcpp.read_barcodes(picture)] == ["C-07-2"] * read


def test_a_material_repeats_and_fades_to_its_mean_without_shimmer(wall):
    checks = np.dstack([np.kron(np.indices((8, 8)).sum(axis=0) % 2 * 255, np.ones((8, 8)))] * 3).astype(np.uint8)
    renderer = Renderer(replace(wall, materials={Pattern.WOOD: Material(Texture(checks), 1.0)}))
    row = renderer.render(looking((2, 0, 0)), 128, 128, 90).rgb[60:69, :, 0].astype(int)
    row = row[np.ptp(row, axis=1).argmax()]
    assert np.ptp(row) > 180 and np.count_nonzero(np.diff(row > 128)) in (15, 16)  # 2 m of squares of 12.5 cm
    far = renderer.render(looking((-30, 0, 0)), 64, 64, 40).rgb.astype(int)
    assert np.abs(np.diff(far, axis=1)).max() <= 3 and 95 < far.mean() < 135


def test_pools_light_their_own_patch_of_the_hall(part, scene_of, floor):
    light = replace(FLAT, ambient=0.5, pools=(Pool(0, 3, 1.0, 0.6), Pool(0, -3, 1.0, -0.5)))
    row = Renderer(scene_of(floor, light=light)).render(looking((0, 0, 60), 0, np.pi / 2), 101, 3, 9.62).rgb[1, :, 0]
    assert row[[20, 80]] / row[50] == pytest.approx([1.6, 0.5], abs=0.04)


def test_smoothed_edges_are_nearer_a_picture_with_sixteen_times_the_rays():
    rng = np.random.default_rng(0)
    builder = build_warehouse(rng)
    builder.scatter_clutter(rng)
    scene, pose = builder.build(), looking((1, 2, 1.8), 1.0, 0.1, 0.05)
    plain, smooth = (Renderer(scene, antialias).render(pose, 150, 98, 90) for antialias in (False, True))
    fine = Renderer(scene).render(pose, 600, 392, 90).rgb.reshape(98, 4, 150, 4, 3).mean(axis=(1, 3))
    errors = [np.sqrt(np.mean((frame.rgb - fine) ** 2)) for frame in (plain, smooth)]
    assert errors[1] < 0.7 * errors[0]
    assert np.array_equal(plain.depth, smooth.depth) and np.array_equal(plain.ids, smooth.ids)


def test_an_edge_shows_where_in_the_pixel_it_lies(part, scene_of):
    renderer = Renderer(scene_of(part((5.5, 5, 0), (0.5, 5, 5), color=1.0, pattern=Pattern.LAMP)), antialias=True)
    covered = [renderer.render(looking((0, y, 0)), 10, 10, 90).rgb[5, :, 0].sum() / 255 for y in (0.25, 0.75)]
    assert covered == pytest.approx([5.25, 5.75], abs=0.02)


def test_a_texture_past_the_limit_is_refused(wall):
    material = Material(Texture(np.zeros((4, 4096, 3), np.uint8)), 1.0)
    with pytest.raises(InputError, match="up to 2048 a side"):
        Renderer(replace(wall, materials={Pattern.WOOD: material})).render(looking((0, 0, 0)), 8, 8, 90)
