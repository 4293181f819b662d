"""A textured scene exported as USD, imported again, looks the same. USD's own validators pass it."""

from dataclasses import replace

import numpy as np
import pytest

from flyproof.core.frames import level
from flyproof.envs.backend import CameraPose, camera_pose
from flyproof.envs.camera import Renderer
from flyproof.envs.proving_ground import block, scene_of
from flyproof.runners.user_files import write_files
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.scene import Decal, Material, Mesh, Pattern, Texture
from flyproof.scenarios.sites.importing import ImportOptions, import_site
from flyproof.scenarios.vehicle import Vehicle

pytest.importorskip("pxr", reason="needs the usd extra")
from pxr import Usd, UsdPhysics, UsdValidation
from usd_reading import read_camera

from flyproof.envs.usd.export import CAMERA, usd_files


@pytest.fixture(scope="module")
def episode():
    rng = np.random.default_rng(0)
    one, two, three = (Texture(rng.integers(0, 256, (4, 4, 3), np.uint8).repeat(8, 0).repeat(8, 1)) for _ in range(3))
    scene = scene_of([block((0, 0, -0.1), (4, 4, 0.1)), block((3, 0, 1), (0.5, 1.5, 1)), block((2, 2, 1), (1, 1, 1))])
    scene.parts["pattern"][1:], scene.parts["color"][1] = (Pattern.CARTONS, Pattern.OUTLINE), 1
    corners, face = np.array([(2, 1.6, 0), (1, 3, 0), (2, 2, 2)], np.float32), np.array([[0, 1, 2]], np.uint32)
    sail = Mesh(2, corners, face, np.full((1, 3), 255, np.uint8), corners[:, 1:] / 2, three)
    plain = Mesh(2, corners * np.float32([1, -1, 1]), face, np.array([[200, 30, 90]], np.uint8))
    label = Decal(1, (2.495, 0.3, 1.2), (0.0, 0.0, 1.0, 0.0), (1.0, 0.6), two)
    scene = replace(scene, materials={Pattern.CARTONS: Material(one, 1.5)}, decals=(label,), meshes=(sail, plain))
    vehicle = Vehicle.model_validate({"cameras": {"left": {"yaw_deg": 90, "fov_deg": 60, "resolution": [800, 400]}}})
    return replace(make_episode(load_scenario("forward"), 0, "val"), scene=scene, vehicle=vehicle, target=None)


@pytest.mark.parametrize("name", ["hall.usda", "hall.usdz"])
def test_meshes_textures_and_every_camera_are_carried(episode, tmp_path, name):
    write_files(files := usd_files(episode, tmp_path / name))
    assert len(files) == (1 if name.endswith("z") else 4)
    stage = Usd.Stage.Open(str(tmp_path / name))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []
    assert sum(prim.HasAPI(UsdPhysics.MeshCollisionAPI) for prim in stage.Traverse()) == 2

    pose, fov, aspect = read_camera(stage.GetPrimAtPath(f"{CAMERA}_left"))
    ours = camera_pose(episode.vehicle, np.array(episode.start[:3]), level(episode.start.yaw), 0.0, "left")
    assert (fov, aspect, abs(pose.quaternion @ ours.quaternion)) == pytest.approx((60, 2, 1), rel=1e-5)

    again = replace(import_site(tmp_path / name, ImportOptions(cell=0.3)).scene, light=episode.scene.light)
    eye = CameraPose(np.array([-1.0, 0, 1]), level(0.0))
    before, after = (Renderer(scene).render(eye, 120, 80, 100) for scene in (episode.scene, again))
    shown = before.ids > 0
    assert np.isclose(before.depth, after.depth, rtol=0.01)[shown].mean() > 0.99
    assert (np.abs(before.rgb.astype(int) - after.rgb).max(axis=2) < 12)[shown].mean() > 0.9
