"""Flying in a user's own stage, with objects bound by prim path."""

import json
import math
from contextlib import closing

import numpy as np
import pytest

from flyproof.core.errors import InputError
from flyproof.core.frames import Pose
from flyproof.envs.backend import UNLISTED
from flyproof.envs.backends import choose_backend, make_backend
from flyproof.envs.backends.isaac.bridge.wire import RefusedError
from flyproof.envs.proving_ground import block, scene_of
from flyproof.scenarios.vehicle import Vehicle

pytest.importorskip("pxr", reason="needs the usd extra")
from pxr import Usd
from usd_reading import read_parts, shapes_of

from flyproof.envs.backends.isaac.bridge.level import graft
from flyproof.envs.usd.stage import build_stage

ORIGIN = [10.0, -20.0, 3.0]
HALL = """#usda 1.0
(
    metersPerUnit = 1
    upAxis = "Z"
)
def Xform "World" {
    double3 xformOp:translate = (10, -20, 3)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def PhysicsScene "Physics" {}
    def DomeLight "Sky" {}
    def Sphere "Balloon" {
        double3 xformOp:translate = (0, 0, 30)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Cube "Wall" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
        double3 xformOp:translate = (-1.5, 0, 1)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Xform "Crate" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {
        float3 xformOp:translate = (7, 7, 1)
        quatf xformOp:orient = (1, 0, 0, 0)
        float3 xformOp:scale = (0.25, 0.5, 1)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient", "xformOp:scale"]
        def Cube "Shape" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {}
    }
    def Xform "Cart" {
        double3 xformOp:translate = (-7, 7, 1)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Cube "Shape" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
            double size = 0.5
        }
    }
}
"""
START = Pose(0.0, 0.0, 1.0, 0.0)
SCENE = scene_of(
    [block((1, 0, 1), (0.1, 0.1, 1)), block((0, 1, 1), (0.5, 0.1, 1)), block((0, 0, 1), (0.1, 0.1, 1))],
    track=[(0, 0, -4, 0), (2, 0, 0, 0)],
)
OBJECTS = {"block 0": "/World/Crate", "block 2": "/World/Cart", "not in this scene": "/World/Balloon"}


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    path = tmp_path_factory.mktemp("assets") / "Isaac" / "my hall.usda"
    path.parent.mkdir()
    path.write_text(HALL)
    yield path
    assert path.read_text() == HALL and list(path.parent.iterdir()) == [path]


@pytest.fixture(scope="module")
def isaac(describe, engine, hall):
    level = {"stage": "/Isaac/my hall.usda", "origin": ORIGIN, "objects": OBJECTS}
    standin = engine.get("standin", {}) | {"assets": hall.parents[1]}
    with closing(make_backend(str(describe(**engine | {"standin": standin}, level=level)))) as backend:
        yield backend


@pytest.mark.parametrize(
    ("velocity", "touched", "where"),
    [((1, 0), 0, (0.57, 0)), ((0, 1), 1, (0, 0.72)), ((-1, 0), UNLISTED, (-0.32, 0)), ((0, 0), 2, (0, 0))],
    ids=["their prim, moved", "ours", "theirs, unbound", "their prim, driven"],
)
def test_contacts_name_the_scenes_objects(isaac, velocity, touched, where):
    isaac.reset(SCENE, Vehicle(), START, 0.0)
    for _ in range(19):
        isaac.advance(np.array([*velocity, 0.0]), 0.0, np.zeros(3), 0.1)
        if isaac.contacts():
            break
    assert isaac.contacts() == {touched}
    assert isaac.state().position == pytest.approx((*where, 1.0), abs=0.08)


def test_the_camera_sees_their_prims_by_their_light(isaac, engine):
    if engine:
        pytest.skip("ovphysx has no camera")
    isaac.reset(SCENE, Vehicle(), START, 0.0)
    frame = isaac.capture(0.0, 32, 24)
    assert frame.depth[12, 16] == pytest.approx(0.65, abs=0.001) and frame.rgb[12, 16].any()


def test_a_refusal_is_bad_input_and_the_simulator_lives_on(start, hall):
    backend = start(level={"stage": str(hall), "objects": {"block 1": "/World/Crat"}})
    with pytest.raises(InputError, match=r"no prim /World/Crat .* 'block 1'. Did you mean /World/Crate\?"):
        backend.reset(SCENE, Vehicle(), START, 0.0)
    backend.reset(scene_of([block((5, 5, 1), (1, 1, 1))]), Vehicle(), START, 0.0)


def grafted(folder, text, prim, pose):
    (folder / "theirs.usda").write_text(text)
    build_stage(SCENE, Vehicle(), START, 0.0, origin=ORIGIN).Export(str(folder / "ours.usda"))
    cast = [{"prim": prim, "name": "red drum", "pose": pose, "moves": False}]
    graft(str(folder / "ours.usda"), str(folder / "theirs.usda"), ORIGIN, cast)
    return Usd.Stage.Open(str(folder / "ours.usda"))


@pytest.mark.parametrize(
    ("place", "centre", "turned"), [((2, 3), (12, -17, 4), True), ((7.01, 7), (17, -13, 4), False)]
)
def test_a_bound_prim_is_moved_unless_it_is_in_place(tmp_path, place, centre, turned):
    quarter_turn = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
    stage = grafted(tmp_path, HALL, "/World/Crate", [*place, 0.0, *quarter_turn])
    (crate,) = read_parts(shapes_of(stage.GetPrimAtPath("/World/Crate")))
    assert (*crate["position"], *crate["half_size"]) == pytest.approx((*centre, 0.25, 0.5, 1))
    assert crate["quaternion"] == pytest.approx(quarter_turn if turned else [0, 0, 0, 1])
    assert not stage.GetPrimAtPath("/World/Crate").HasAPI("PhysicsRigidBodyAPI")


def test_a_loose_body_inside_a_bound_instance_is_fixed_too(tmp_path):
    text = HALL + 'def Xform "Copy" (instanceable = true; references = </World>) {}'
    stage = grafted(tmp_path, text.replace('def PhysicsScene "Physics" {}', ""), "/Copy", [0, 0, 0, 0, 0, 0, 1])
    assert not stage.GetPrimAtPath("/Copy/Crate").HasAPI("PhysicsRigidBodyAPI")
    assert stage.GetPrimAtPath("/World/Crate").HasAPI("PhysicsRigidBodyAPI")


@pytest.mark.parametrize(
    ("text", "prim", "words"),
    [
        (HALL, "/World/Balloon", "has no collider, so it could not be touched"),
        (HALL.replace("PhysicsCollisionAPI", "PhysicsMassAPI"), "/World/Crate", "Nothing in .* has a collider"),
        (HALL.replace('Xform "Cart"', 'Scope "Cart"'), "/World/Cart", "cannot be moved"),
        (HALL.replace("metersPerUnit = 1", ""), "/World/Crate", "not in metres"),
        (HALL.replace('"Z"', '"Y"'), "/World/Crate", "Z up"),
        (HALL.replace('"World"', '"Flyproof"'), "/World/Crate", "rename it"),
        (HALL[:300], "/World/Crate", "cannot be read"),
    ],
    ids=["ghost", "ghost hall", "scope", "centimetres", "y up", "our root", "cut short"],
)
def test_a_stage_that_would_give_wrong_verdicts_is_refused(tmp_path, text, prim, words):
    with pytest.raises(RefusedError, match=words):
        grafted(tmp_path, text, prim, [0, 0, 0, 0, 0, 0, 1])


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        ({"a": "World/Crate"}, "not a prim path"),
        ({"a": "/W/A", "b": "/W/A/B"}, "part of"),
        ({"a": "/A", "b": "/A"}, "one"),
    ],
)
def test_bad_bindings_are_refused_before_anything_starts(tmp_path, objects, words):
    path = tmp_path / "isaac.yaml"
    path.write_text(json.dumps({"backend": "isaac", "level": {"stage": "hall.usd", "objects": objects}}))
    with pytest.raises(InputError, match=words):
        choose_backend(str(path))


def test_a_missing_stage_is_refused_before_anything_starts(describe, tmp_path):
    path = describe(level={"stage": str(tmp_path / "gone.usd")})
    with pytest.raises(InputError, match=r"gone\.usd is not a file"):
        make_backend(str(path))
    assert not path.with_name("python.sh.pid").exists()
