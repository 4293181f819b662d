"""Every call that the bridge makes into Isaac Sim, held against the source of a release.

The stand-in records the calls, and offers no others. What Isaac Sim writes in Python must accept each one. Kit's
compiled modules have no source there, so for those Isaac Sim's own code must make the same call. The contact report
is looked up in the bindings of NVIDIA's PhysX repository.
"""

import ast
import inspect
import json
import os
import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from flyproof.envs.backends import make_backend
from flyproof.envs.backends.isaac import bridge
from flyproof.envs.proving_ground import GROUND, START, scene_of
from flyproof.scenarios.vehicle import Vehicle

BRIDGE = "".join(path.read_text() for path in sorted(Path(bridge.__file__).parent.glob("*.py")))
IN_PYTHON = {  # a class or function -> the extension that defines it, which is also the module to import it from
    "SimulationApp": "isaacsim.simulation_app",
    "SimulationManager": "isaacsim.core.simulation_manager",
    "RigidPrim": "isaacsim.core.experimental.prims",
    "get_version": "isaacsim.core.version",
    "get_assets_root_path": "isaacsim.storage.native",
}
COMPILED = {  # a class or function of the stand-in -> how Isaac Sim's code names what it is called on
    "Context": "context",
    "Timeline": "timeline",
    "Settings": "settings",
    "RenderProduct": "render_product|hydra_texture",
    "Annotator": "annot",
    "get_context": r"omni\.usd$",
    "get_timeline_interface": r"omni\.timeline$",
    "get_settings": r"carb\.settings$",
    "get_physx_simulation_interface": r"omni\.physx$",
    "intToSdfPath": "PhysicsSchemaTools$",
    "render_product": r"rep\.create$",
    "get_annotator": r"rep\.AnnotatorRegistry$",
}
BINDINGS = "omni/extensions/runtime/source/omni.physx/bindings/BindingsPhysXPython.cpp"
HALL = """#usda 1.0
(metersPerUnit = 1; upAxis = "Z")
def Cube "Floor" (apiSchemas = ["PhysicsCollisionAPI"]) {}
"""


@pytest.fixture(scope="module")
def calls(describe, tmp_path_factory):
    """(name, positional arguments, keyword arguments) of each different call, with None for what is not plain data."""
    folder = tmp_path_factory.mktemp("calls")
    (folder / "Isaac").mkdir()
    (folder / "Isaac" / "hall.usda").write_text(HALL)
    path = describe(standin={"calls": folder / "calls", "assets": folder}, level={"stage": "/Isaac/hall.usda"})
    with pytest.MonkeyPatch.context() as patch, closing(make_backend(str(path))) as backend:
        for _ in range(2):
            backend.reset(scene_of([GROUND]), Vehicle(), START._replace(z=1.05), 0.0)
            backend.advance(np.zeros(3), 0.0, np.zeros(3), 0.02)
            backend.capture(0.0, 16, 8)
        patch.setattr("flyproof.envs.backends.isaac.process.SHUT_DOWN", 60)
        backend.close()
    return [json.loads(line) for line in (folder / "calls").read_text().splitlines()]


def checkouts(variable):
    paths = [Path(path) for path in os.environ.get(variable, "").split(os.pathsep) if path]
    absent = pytest.param(None, marks=pytest.mark.skip(reason=f"set {variable}: see docs/reference/isaac-sim.md"))
    return pytest.mark.parametrize("checkout", paths or [absent], ids=str)


def test_the_recording_has_all_that_the_stand_in_offers(calls):
    """So the calls checked below are all that the bridge can make without failing in CI."""
    source = Path(__file__).with_name("standin_isaac.py").read_text()
    assert len({name for name, _, _ in calls}) == source.count("@api\n")
    assert {name.split(".")[0] for name, _, _ in calls} == {*IN_PYTHON, *COMPILED, "PhysxSimulation"}


def sources(folder, word):
    for path in sorted(folder.rglob("*.py")):
        if word in (text := path.read_text(errors="replace")):
            yield ast.parse(text)


def definition(checkout, name):
    owner, _, method = name.partition(".")
    extension = checkout / "source" / "extensions" / IN_PYTHON[owner]
    (found,) = (node for tree in sources(extension, owner) for node in tree.body if getattr(node, "name", "") == owner)
    return next(node for node in found.body if getattr(node, "name", "") == method) if method else found


def signature(function):
    """Without `self` or `cls`."""
    arguments, Parameter = function.args, inspect.Parameter
    defaults = [Parameter.empty] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    parameters = [
        Parameter(argument.arg, kind, default=default or Parameter.empty)
        for kind, pairs in [
            (Parameter.POSITIONAL_OR_KEYWORD, zip(arguments.args, defaults, strict=True)),
            (Parameter.KEYWORD_ONLY, zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)),
        ]
        for argument, default in pairs
        if argument.arg not in ("self", "cls")
    ]
    return inspect.Signature(parameters)


def is_made(checkout, name, positional, keywords):
    receiver, method = COMPILED[name.split(".")[0]], name.split(".")[-1]
    return any(
        isinstance(node, ast.Call)
        and getattr(node.func, "attr", "") == method
        and re.search(receiver, ast.unparse(node.func.value), re.IGNORECASE)
        and (len(node.args), {keyword.arg for keyword in node.keywords}) == (len(positional), set(keywords))
        for tree in sources(checkout / "source", f".{method}(")
        for node in ast.walk(tree)
    )


@pytest.mark.heavy
@checkouts("FLYPROOF_ISAAC_SOURCE")
def test_the_release_accepts_every_call(checkout, calls):
    for name, positional, keywords in calls:
        if name.split(".")[0] in IN_PYTHON:
            signature(definition(checkout, name)).bind(*positional, **keywords)
        elif name.split(".")[0] in COMPILED:
            assert is_made(checkout, name, positional, keywords), name
    print(f"{(checkout / 'VERSION').read_text().strip()}: {len(calls)} calls")

    with pytest.raises(TypeError):
        signature(definition(checkout, "RigidPrim.apply_forces_and_torques_at_pos")).bind(None, is_global=True)
    assert not is_made(checkout, "Timeline.set_end_time", [], {"end": 1})


@pytest.mark.heavy
@checkouts("FLYPROOF_ISAAC_SOURCE")
def test_the_release_knows_every_setting_and_extension(checkout, calls):
    ((config,), keywords) = next(call[1:] for call in calls if call[0] == "SimulationApp.__init__")
    defaults = next(node for node in definition(checkout, "SimulationApp").body if isinstance(node, ast.Assign))
    assert config.keys() <= ast.literal_eval(defaults.value).keys()

    apps = checkout / "source" / "apps"
    assert '"isaacsim.exp.base" = {}' in (apps / Path(keywords["experience"]).name).read_text()
    base = (apps / "isaacsim.exp.base.kit").read_text()
    for extension in [*IN_PYTHON.values(), "omni.replicator.core"]:
        assert f'"{extension}"' in base
    for module, name in re.findall(r"from (isaacsim\S*) import (\w+)", BRIDGE):
        assert any(sources(checkout / "source", f"from {module} import {name}")), (module, name)
    for word in ("/app/player/playSimulations", "rgb", "distance_to_image_plane"):
        assert f'"{word}"' in BRIDGE and any(sources(checkout / "source" / "extensions", f'"{word}"'))
    if (checkout / "VERSION").read_text() >= "6":
        for argument in config["extra_args"]:
            assert argument.strip("-/").replace("/", ".").replace("=false", " = true") in base


@pytest.mark.heavy
@checkouts("FLYPROOF_PHYSX_SOURCE")
def test_the_contact_report_has_what_the_bridge_reads(checkout):
    bindings = (checkout / BINDINGS).read_text()
    assert re.search(r'"get_contact_report",\s*\[\]\(IPhysxSimulation\* \w+\)', bindings)
    for variable, structure in [("header", "ContactEventHeader"), ("point", "ContactData")]:
        fields = set(re.findall(rf"\b{variable}\.(\w+)", BRIDGE))
        assert fields and fields <= set(re.findall(rf'def_readonly\("(\w+)", &{structure}::', bindings))
