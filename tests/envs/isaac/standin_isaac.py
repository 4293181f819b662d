"""Stands in for Isaac Sim's Python: `python standin_isaac.py SCRIPT`.

It offers only what the bridge calls, over real USD, and has the traps that Isaac Sim's source shows. It reads:

STANDIN_ENGINE   the module that does physics and pictures (default `standin_bullet`)
STANDIN_RELEASE  the version that it claims
STANDIN_CALLS    a file to which it adds each different call, for `test_signatures.py`
STANDIN_FAULT    `licence`, `driver`, or `hang`, `crash` or `raise`, a colon, and the name of the call that does so
STANDIN_ASSETS   the root of NVIDIA's assets
"""

import ctypes
import functools
import importlib
import json
import os
import runpy
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np

FAULT = os.environ.get("STANDIN_FAULT", "")
PLAY_SIMULATIONS = "/app/player/playSimulations"
EMPTY_FRAMES = 40  # that a new render product gives
kit = SimpleNamespace(app=None, stage=None, engine=None, simulates=True, products=[], loading=0, changed=set())
_recorded = set()


def api(function):
    """Record each shape of call, and fail in it if told to."""

    @functools.wraps(function)
    def called(*args, **keywords):
        name = function.__qualname__
        given = args[1:] if function.__code__.co_varnames[:1] == ("self",) else args
        shape = name, len(given), tuple(keywords)
        if shape not in _recorded and (path := os.environ.get("STANDIN_CALLS")):
            _recorded.add(shape)
            with Path(path).open("a") as file:
                print(json.dumps([name, given, keywords], default=lambda value: None), file=file)
        if f"hang:{name}" == FAULT:
            print("stuck", flush=True)
            ctypes.PyDLL(None).sleep(600)  # holding the interpreter lock, as native code would
        if f"crash:{name}" == FAULT:
            print("[Fatal] the GPU fell off the bus", flush=True)
            os._exit(134)
        if f"raise:{name}" == FAULT:
            raise RuntimeError("no such device")
        return function(*args, **keywords)

    return called


def module(name, **members):
    parent, _, leaf = name.rpartition(".")
    if parent and parent not in sys.modules:
        module(parent)
    made = sys.modules[name] = ModuleType(name)
    vars(made).update(members, __path__=[])
    if parent:
        setattr(sys.modules[parent], leaf, made)


class SimulationApp:
    @api
    def __init__(self, launch_config=None, experience=""):
        assert kit.app is None, "one application a process"
        assert "pxr" not in sys.modules, "USD was imported before the application started"
        assert not any(name.startswith("flyproof.") and ".bridge" not in name for name in sys.modules)
        assert sys.argv[1:] == [], "Kit would take these for its own"
        print("Simulation App Starting")
        kit.app = self
        self._delayed = "zero_delay" not in experience
        _load_extensions()

    @api
    def update(self):
        kit.loading = max(0, kit.loading - 1)
        if kit.engine and kit.simulates:
            for _ in range(4):
                _step()
        for product in kit.products:
            product.draw(self._delayed)

    @api
    def reset_render_settings(self):
        pass

    @api
    def close(self):
        if kit.engine:
            kit.engine.close()
        os._exit(0)


class Context:
    @api
    def open_stage(self, path):
        from pxr import Tf, Usd

        assert not kit.engine and not kit.products, "the last stage is still in use"
        kit.stage, kit.loading = Usd.Stage.Open(path), 3
        self._listener = Tf.Notice.Register(Usd.Notice.ObjectsChanged, self._changed, kit.stage)
        return True

    def _changed(self, notice, stage):
        assert not (kit.engine and notice.GetResyncedPaths()), "PhysX would make these prims anew in mid-flight"
        paths = {str(path.GetPrimPath()) for path in notice.GetChangedInfoOnlyPaths()}
        kit.changed |= paths
        for product in kit.products:
            product.changed |= paths

    @api
    def get_stage(self):
        return kit.stage

    @api
    def get_stage_loading_status(self):
        return "", 0, kit.loading


class Timeline:
    _playing = False

    @api
    def play(self):
        self._playing = True

    @api
    def stop(self):
        self._playing = False

    @api
    def set_end_time(self, seconds):
        pass

    @api
    def commit(self):
        """Nothing happens before this."""
        if self._playing and kit.simulates and not kit.engine:
            assert not kit.loading, "the stage is still loading"
            kit.engine = _engine().Physics(kit.stage)
            kit.changed.clear()
            _step()
            _step()
        elif not self._playing and kit.engine:
            kit.engine.close()
            kit.engine = None


class Settings:
    @api
    def set_bool(self, path, value):
        assert path == PLAY_SIMULATIONS
        kit.simulates = value


def _engine():
    return importlib.import_module(os.environ.get("STANDIN_ENGINE", "standin_bullet"))


def _period():
    from pxr import UsdPhysics

    if kit.engine and hasattr(kit.engine, "period"):
        return kit.engine.period
    (scene,) = (prim for prim in kit.stage.Traverse() if prim.IsA(UsdPhysics.Scene))
    kit.engine.period = 1 / (scene.GetAttribute("physxScene:timeStepsPerSecond").Get() or 60)
    return kit.engine.period


def _step():
    from pxr import Gf, UsdGeom, UsdPhysics

    transforms, targets = UsdGeom.XformCache(), {}
    for path in sorted(kit.changed):
        body = UsdPhysics.RigidBodyAPI(kit.stage.GetPrimAtPath(path))
        if body and body.GetKinematicEnabledAttr().Get():
            transform = Gf.Transform(transforms.GetLocalToWorldTransform(body.GetPrim()))
            turn = transform.GetRotation().GetQuat()
            targets[path] = [*transform.GetTranslation(), *turn.imaginary, turn.real]
    kit.changed.clear()
    kit.engine.step(_period(), targets)


class SimulationManager:
    @staticmethod
    @api
    def step():
        _step()

    @staticmethod
    @api
    def get_physics_dt():
        return _period()


def _one(batch, width):
    assert isinstance(batch, np.ndarray) and batch.shape == (1, width), f"not a batch of one: {batch!r}"
    return batch[0].tolist()


def _warp(values):
    return SimpleNamespace(numpy=lambda: np.array([values], np.float32))


class RigidPrim:
    """Batched, with quaternions in wxyz order."""

    @api
    def __init__(self, paths):
        assert kit.stage.GetPrimAtPath(paths).HasAPI("PhysicsRigidBodyAPI")
        self._stage = kit.stage

    @api
    def is_physics_tensor_entity_valid(self):
        return kit.engine is not None and self._stage is kit.stage

    @api
    def get_world_poses(self):
        *position, x, y, z, w = kit.engine.pose()
        return _warp(position), _warp([w, x, y, z])

    @api
    def set_world_poses(self, positions=None, orientations=None):
        w, x, y, z = _one(orientations, 4)
        kit.engine.set_pose([*_one(positions, 3), x, y, z, w])

    @api
    def get_velocities(self):
        velocities = kit.engine.velocities()
        return _warp(velocities[:3]), _warp(velocities[3:])

    @api
    def set_velocities(self, linear_velocities=None, angular_velocities=None):
        kit.engine.set_velocities(_one(linear_velocities, 3) + _one(angular_velocities, 3))

    @api
    def apply_forces_and_torques_at_pos(self, forces=None, torques=None, *, local_frame=False):
        assert not local_frame
        kit.engine.push(_one(forces, 3), _one(torques, 3))


class PhysxSimulation:
    _paths = []  # noqa: RUF012

    @api
    def get_contact_report(self):
        """The vehicle comes first or second by turns, and the normal turns with it. Paths travel as numbers."""
        headers, data = [], []
        for number, (other, position, normal, separation, force) in enumerate(kit.engine.contacts()):
            sign = -1 if number % 2 else 1
            first, second = (self._number(path) for path in ("/Flyproof/Vehicle/Hull", other)[::sign])
            headers.append(
                SimpleNamespace(collider0=first, collider1=second, contact_data_offset=number, num_contact_data=1)
            )
            normal = [sign * axis for axis in normal]
            impulse = [force * _period() * axis for axis in normal]
            data.append(SimpleNamespace(position=position, normal=normal, separation=separation, impulse=impulse))
        return headers, data

    def _number(self, path):
        if path not in self._paths:
            self._paths.append(path)
        return self._paths.index(path)


class RenderProduct:
    def __init__(self, camera, resolution):
        self.path, self.pictures, self.changed = f"/Render/{id(self)}", {}, {camera}
        self._camera = _engine().Camera(kit.stage, camera, *resolution)
        self._frames, self._drawn, self.attached = 0, {}, 0
        kit.products.append(self)

    def draw(self, delayed):
        self._frames += 1
        earlier = self._drawn
        if self._frames > EMPTY_FRAMES and self.changed:
            rgb, depth = self._camera.draw(self.changed)
            rgba = np.dstack([rgb, np.full(depth.shape, 255, np.uint8)])
            self._drawn, self.changed = {"rgb": rgba, "distance_to_image_plane": depth}, set()
        self.pictures = earlier if delayed else self._drawn

    @api
    def destroy(self):
        assert not self.attached, "an annotator is still attached"
        kit.products.remove(self)


class Annotator:
    def __init__(self, name):
        assert name in ("rgb", "distance_to_image_plane")
        self._name, self._product = name, None

    @api
    def attach(self, paths):
        (self._product,) = (product for product in kit.products if [product.path] == paths)
        self._product.attached += 1

    @api
    def detach(self, paths):
        assert paths == [self._product.path]
        self._product.attached -= 1
        self._product = None

    @api
    def get_data(self):
        return self._product.pictures.get(self._name, np.array([], np.uint8))


context, timeline = Context(), Timeline()


@api
def get_context():
    return context


@api
def get_timeline_interface():
    return timeline


@api
def get_settings():
    return Settings()


@api
def get_physx_simulation_interface():
    return PhysxSimulation()


@api
def intToSdfPath(number):
    return PhysxSimulation._paths[number]


@api
def render_product(camera, resolution):
    return RenderProduct(camera, resolution)


@api
def get_annotator(name):
    return Annotator(name)


@api
def get_assets_root_path():
    return os.environ["STANDIN_ASSETS"]


@api
def get_version():
    release = os.environ.get("STANDIN_RELEASE", "5.1.0")
    return release, "rc.1", *release.split("."), "rc", "1", "gl"


def _load_extensions():
    import pxr

    pxr.PhysicsSchemaTools = SimpleNamespace(intToSdfPath=intToSdfPath)
    module("carb.settings", get_settings=get_settings)
    module("omni.usd", get_context=get_context)
    module("omni.timeline", get_timeline_interface=get_timeline_interface)
    module("omni.physx", get_physx_simulation_interface=get_physx_simulation_interface)
    module(
        "omni.replicator.core",
        create=SimpleNamespace(render_product=render_product),
        AnnotatorRegistry=SimpleNamespace(get_annotator=get_annotator),
    )
    module("isaacsim.core.version", get_version=get_version)
    module("isaacsim.core.simulation_manager", SimulationManager=SimulationManager)
    module("isaacsim.core.experimental.prims", RigidPrim=RigidPrim)
    module("isaacsim.storage.native", get_assets_root_path=get_assets_root_path)


class _Unlicensed(ModuleType):
    """Isaac Sim's pip package asks at its import, and exits if it gets no answer."""

    @property
    def SimulationApp(self):
        try:
            input("Do you accept the EULA? (Yes/No): ")
        except EOFError as error:
            sys.exit(f"Unable to bootstrap inner kit kernel: {error}")


class _Driverless(ModuleType):
    """Kit reports the cause early, says much more, and then exits as it does for the licence."""

    @property
    def SimulationApp(self):
        print("[Info] [carb] Logging to file: /logs/Kit/Isaac-Sim Python/5.1/kit_1.log")
        for time in ("1,468ms", "2,408ms"):
            print(f"21:31:42 [{time}] [Error] [carb.graphics-vulkan.plugin] VkResult: ERROR_INCOMPATIBLE_DRIVER")
        print("[18.3s] [ext: omni.kit.window.stats-0.1.7] startup\n" * 500)
        sys.exit("Unable to bootstrap inner kit kernel")


if __name__ == "__main__":
    os.environ["EXP_PATH"] = "/isaac-sim/apps"
    module("isaacsim", SimulationApp=SimulationApp)
    if FAULT == "licence":
        sys.modules["isaacsim"] = _Unlicensed("isaacsim")
    if FAULT == "driver":
        sys.modules["isaacsim"] = _Driverless("isaacsim")
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
