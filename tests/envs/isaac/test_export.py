"""`flyproof export` as USD: read back by USD itself, it is the episode."""

import math
import sys
from dataclasses import replace

import numpy as np
import pytest

from flyproof.cli.main import main
from flyproof.core.frames import level
from flyproof.envs.backend import camera_pose
from flyproof.envs.usd import paths
from flyproof.runners.user_files import write_files
from flyproof.scenarios.geometry import bounds, rotations
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.scene import Shape, Walker

pytest.importorskip("pxr", reason="needs the usd extra")
from pxr import Usd, UsdGeom, UsdLux, UsdPhysics, UsdShade, UsdValidation
from usd_reading import read_camera, read_parts, shapes_of

from flyproof.envs.usd.export import CAMERA, usd_files
from flyproof.envs.usd.stage import build_stage

ARGUMENTS = ["export", "land", "--split", "val"]


def run(*arguments):
    with pytest.raises(SystemExit) as leaving:
        main([*ARGUMENTS, *map(str, arguments)])
    return leaving.value.code


@pytest.fixture(scope="module")
def episode():
    episode = make_episode(load_scenario("land"), 0, "val")
    assert any(isinstance(mover, Walker) and len(mover.track) > 1 for mover in episode.scene.movers)
    assert set(episode.scene.parts["shape"]) | set(episode.scene.moving_parts(0)["shape"]) == set(Shape)
    return episode


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "new folder" / "épisode.USD"
    assert run("--out", path) == 0
    return Usd.Stage.Open(str(path))


def faults(stage):
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    return [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)]


def test_every_validator_of_usd_passes_it(stage):
    assert faults(stage) == []


def test_the_validators_see_a_planted_fault(episode):
    broken = build_stage(episode.scene, episode.vehicle, episode.start, 0.0, omit=range(len(episode.scene.objects)))
    UsdPhysics.RigidBodyAPI.Apply(broken.GetPrimAtPath(paths.LOOKS))
    assert faults(broken)


def assert_same(read, parts, within):
    np.testing.assert_array_equal(read[["shape", "solid"]], parts[["shape", "solid"]])
    np.testing.assert_allclose(read["half_size"], parts["half_size"], atol=1e-6)
    np.testing.assert_allclose(read["color"], parts["color"], atol=0.51 / 255)
    np.testing.assert_allclose(read["position"], parts["position"], atol=within)
    np.testing.assert_allclose(rotations(read["quaternion"]), rotations(parts["quaternion"]), atol=5 * within)


def test_every_part_has_its_shape_pose_size_colour_and_collider(stage, episode):
    scene = episode.scene
    parts = np.concatenate([scene.parts, scene.moving_parts(0.0)])
    parts = parts[np.argsort(parts["object"], kind="stable")]
    prims = shapes_of(stage.GetPrimAtPath(paths.OBJECTS))
    assert_same(read_parts(prims), parts, 1e-6)
    names = [prim.GetParent().GetCustomDataByKey("flyproof:name") for prim in prims]
    assert names == [scene.objects[index].name for index in parts["object"]]

    boxes = UsdGeom.BBoxCache(0, ["default"])
    ranges = [boxes.ComputeWorldBound(prim).ComputeAlignedRange() for prim in prims]
    np.testing.assert_allclose([[box.min for box in ranges], [box.max for box in ranges]], bounds(parts), atol=1e-5)


@pytest.mark.parametrize(("seconds", "within"), [(3.0, 1e-6), (17.25, 1e-6), (5.02, 0.01), (30.31, 0.01)])
def test_workers_walk_as_in_the_scene(stage, episode, seconds, within):
    for mover in episode.scene.movers:
        prims = shapes_of(stage.GetPrimAtPath(paths.object_path(episode.scene, mover.object)))
        assert_same(read_parts(prims, seconds * stage.GetTimeCodesPerSecond()), mover.parts_at(seconds), within)
        assert all(UsdPhysics.RigidBodyAPI(prim).GetKinematicEnabledAttr().Get() for prim in prims)
    assert stage.GetEndTimeCode() / stage.GetTimeCodesPerSecond() == episode.task.rules.time_limit


def test_the_vehicle_and_its_camera_are_at_the_start(stage, episode):
    vehicle, start = episode.vehicle, episode.start
    body = UsdPhysics.MassAPI(stage.GetPrimAtPath(paths.VEHICLE))
    assert body.GetMassAttr().Get() == pytest.approx(vehicle.mass)
    assert tuple(body.GetDiagonalInertiaAttr().Get()) == pytest.approx(vehicle.inertia)
    (hull,) = read_parts(shapes_of(body.GetPrim()))
    assert (*hull["position"], *hull["half_size"][1:]) == pytest.approx(
        (*start[:3], vehicle.radius, vehicle.height / 2)
    )

    pose, fov_deg, _ = read_camera(stage.GetPrimAtPath(CAMERA))
    wanted = camera_pose(vehicle, np.array(start[:3]), level(start.yaw), episode.start_tilt)
    assert (*pose.position, fov_deg) == pytest.approx((*wanted.position, vehicle.camera.fov_deg))
    np.testing.assert_allclose(rotations(pose.quaternion), rotations(wanted.quaternion), atol=1e-6)


def test_it_is_lit_from_inside_and_says_what_it_is(stage, episode):
    def shines(name):
        frame = UsdGeom.Xformable(stage.GetPrimAtPath(f"{paths.LIGHTS}/{name}")).ComputeLocalToWorldTransform(0)
        return frame.ExtractTranslation(), tuple(frame.TransformDir((0, 0, -1)))

    assert shines("Key")[1] == pytest.approx(np.negative(episode.scene.light.direction))
    place, direction = shines("Fill")
    assert direction == (0, 0, -1) and 3 < place[2] < episode.scene.size[2]
    assert UsdLux.RectLight.Get(stage, f"{paths.LIGHTS}/Fill").GetIntensityAttr().Get() > 0
    assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (1, "Z")
    assert stage.GetRootLayer().customLayerData["flyproof"]["instruction"] == episode.instruction
    (target,) = stage.GetDefaultPrim().GetRelationship("flyproof:target").GetTargets()
    assert stage.GetPrimAtPath(target).GetCustomDataByKey("flyproof:name") == episode.task.rules.landing_surface
    grip, _ = UsdShade.MaterialBindingAPI(stage.GetPrimAtPath(f"{target}/part0")).ComputeBoundMaterial("physics")
    assert math.isclose(UsdPhysics.MaterialAPI(grip).GetStaticFrictionAttr().Get(), 0.8, rel_tol=1e-6)


def test_text_keeps_any_name_and_instruction(episode, tmp_path):
    from flyproof.envs.proving_ground import block, scene_of

    scene = scene_of([block((0, 0, 0), (1, 1, 1))] * 2)
    names = ['3" Faß/\n@x@', "3' Faß"]
    objects = tuple(replace(thing, name=name) for thing, name in zip(scene.objects, names, strict=True))
    odd = replace(episode, scene=replace(scene, objects=objects), target=0, instruction='"""} 着陆 \\')
    write_files(usd_files(odd, tmp_path / "odd.usda"))
    assert (tmp_path / "odd.usda").read_bytes().startswith(b"#usda 1.0")
    stage = Usd.Stage.Open(str(tmp_path / "odd.usda"))
    assert [
        prim.GetCustomDataByKey("flyproof:name") for prim in stage.GetPrimAtPath(paths.OBJECTS).GetChildren()
    ] == names
    assert stage.GetRootLayer().customLayerData["flyproof"]["instruction"] == odd.instruction


def test_bad_input_is_one_line_and_nothing_is_lost(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("flyproof.envs.usd.export.usd_files", lambda episode, out: {out: b"new"})
    mine = tmp_path / "mine.usda"
    mine.write_text("mine")
    for out, words in [(tmp_path / "a.obj", ".usda"), (mine, "--force"), (mine / "a.usd", "Cannot write")]:
        assert run("--out", out) == 2
        assert words in capsys.readouterr().err
    assert mine.read_text() == "mine"
    assert (run("--out", mine, "--force"), mine.read_text()) == (0, "new")

    monkeypatch.setitem(sys.modules, "pxr", None)
    assert run("--out", tmp_path / "b.usd") == 2
    assert "[usd] extra" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [mine]
