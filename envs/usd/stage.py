"""A scene and its vehicle as a USD stage with physics: metres, kilograms and z up, like the scene itself."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

from flyproof.core.frames import Pose, level
from flyproof.envs.controller import RATE
from flyproof.envs.tessellation import box_mesh, decal_mesh
from flyproof.envs.usd import paths
from flyproof.envs.usd.looks import DOUBLE, Materials, apply_physx, put
from flyproof.envs.usd.meshes import Meshes
from flyproof.scenarios.geometry import extents
from flyproof.scenarios.scene import Mesh, Pattern, Scene, Shape
from flyproof.scenarios.vehicle import GRAVITY, Vehicle

FRICTION = 0.8  # rubber feet, as in the embedded simulator
REFINEMENT = 2  # RTX draws an unrefined cylinder or sphere with few enough faces to look smaller than it collides


def build_stage(
    scene: Scene,
    vehicle: Vehicle,
    start: Pose,
    payload: float,
    *,
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0),
    omit: Collection[int] = (),
    texture_folder: Path | None = None,
) -> Usd.Stage:
    """In memory, at time 0, without lights or camera. The objects whose indices are in `omit` are left out.

    A scene with textures needs `texture_folder`. They are written into it, and the stage must be saved beside it.
    """
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    UsdPhysics.SetStageKilogramsPerUnit(stage, 1.0)
    root = UsdGeom.Xform.Define(stage, paths.ROOT)
    put(root, origin)
    stage.SetDefaultPrim(root.GetPrim())
    Usd.ModelAPI(root).SetKind("component")
    materials, meshes = Materials(stage), Meshes(stage, texture_folder)
    _add_physics(stage)

    UsdGeom.Scope.Define(stage, paths.OBJECTS)
    movers = {mover.object: mover for mover in scene.movers}
    surfaces: dict[int, list[Mesh]] = defaultdict(list)
    for mesh in *scene.meshes, *map(decal_mesh, scene.decals):
        surfaces[mesh.object].append(mesh)
    means = {pattern: material.texture.image.mean(axis=(0, 1)) / 255 for pattern, material in scene.materials.items()}
    fixed = scene.true_parts
    for index, thing in enumerate(scene.objects):
        if index in omit:
            continue
        group = UsdGeom.Xform.Define(stage, paths.object_path(scene, index)).GetPrim()
        group.SetCustomDataByKey("flyproof", {"name": thing.name, "kind": thing.kind})
        parts = movers[index].parts_at(0.0) if index in movers else fixed[fixed["object"] == index]
        for number, (part, extent) in enumerate(zip(parts, extents(parts), strict=True)):
            shape = _add_shape(stage, paths.part_path(scene, index, number), part, Gf.Vec3f(*extent))
            pattern = Pattern(part["pattern"])
            materials.paint(shape, pattern, part["color"] * means.get(pattern, 1))
            # USD's simple shapes take no texture, so a box that has one is hit as a cube and drawn as a mesh.
            if pattern in means and part["shape"] == Shape.BOX and index not in movers:
                shape.CreatePurposeAttr(UsdGeom.Tokens.guide)
                surfaces[index].append(box_mesh(part, scene.materials[pattern]))
            if part["solid"]:
                UsdPhysics.CollisionAPI.Apply(shape.GetPrim())
                if index in movers:  # limbs move on their own, so each part is a body
                    UsdPhysics.RigidBodyAPI.Apply(shape.GetPrim()).CreateKinematicEnabledAttr(True)
        for number, mesh in enumerate(surfaces[index]):
            meshes.add(f"{group.GetPath()}/mesh{number}", mesh)
    _add_vehicle(stage, vehicle, start, payload)
    return stage


def _add_physics(stage: Usd.Stage) -> None:
    physics = UsdPhysics.Scene.Define(stage, paths.PHYSICS)
    physics.CreateGravityDirectionAttr(Gf.Vec3f(0, 0, -1))
    physics.CreateGravityMagnitudeAttr(GRAVITY)
    # One body flies faster on the CPU, and only there are its contacts reported.
    apply_physx(physics.GetPrim(), "Scene", timeStepsPerSecond=RATE, enableGPUDynamics=False, broadphaseType="MBP")
    grip = UsdShade.Material.Define(stage, f"{paths.LOOKS}/grip")
    surface = UsdPhysics.MaterialAPI.Apply(grip.GetPrim())
    surface.CreateStaticFrictionAttr(FRICTION)
    surface.CreateDynamicFrictionAttr(FRICTION)
    surface.CreateRestitutionAttr(0.0)
    UsdShade.MaterialBindingAPI.Apply(stage.GetDefaultPrim()).Bind(grip, materialPurpose="physics")


def _add_shape(stage: Usd.Stage, path: str, part: np.void, extent: Gf.Vec3f) -> UsdGeom.Gprim:
    kind, half = Shape(part["shape"]), part["half_size"].tolist()
    if kind == Shape.BOX:
        box = UsdGeom.Cube.Define(stage, path)
        box.CreateSizeAttr(2.0)
        box.CreateExtentAttr([(-1, -1, -1), (1, 1, 1)])
        put(box, part["position"], part["quaternion"])
        box.AddScaleOp(DOUBLE).Set(Gf.Vec3d(*half))
        return box
    schema = {Shape.CYLINDER: UsdGeom.Cylinder, Shape.CAPSULE: UsdGeom.Capsule, Shape.SPHERE: UsdGeom.Sphere}[kind]
    shape = schema.Define(stage, path)
    shape.CreateRadiusAttr(half[0])
    if kind != Shape.SPHERE:
        shape.CreateHeightAttr(2 * half[2])  # a capsule's is without its caps, like ours
        shape.CreateAxisAttr(UsdGeom.Tokens.z)
    shape.CreateExtentAttr([-extent, extent])
    put(shape, part["position"], part["quaternion"])
    shape.GetPrim().CreateAttribute("refinementEnableOverride", Sdf.ValueTypeNames.Bool).Set(True)
    shape.GetPrim().CreateAttribute("refinementLevel", Sdf.ValueTypeNames.Int).Set(REFINEMENT)
    return shape


def _add_vehicle(stage: Usd.Stage, vehicle: Vehicle, start: Pose, payload: float) -> None:
    frame = UsdGeom.Xform.Define(stage, paths.VEHICLE)
    put(frame, start[:3], level(start.yaw))
    body = frame.GetPrim()
    UsdPhysics.RigidBodyAPI.Apply(body)
    mass = UsdPhysics.MassAPI.Apply(body)
    mass.CreateMassAttr(vehicle.mass + payload)
    mass.CreateCenterOfMassAttr(Gf.Vec3f(0))
    mass.CreateDiagonalInertiaAttr(Gf.Vec3f(*vehicle.inertia))
    mass.CreatePrincipalAxesAttr(Gf.Quatf(1))
    # Drag is one of the forces applied from outside. A body that slept on a pad would stop reporting the pad.
    apply_physx(body, "RigidBody", linearDamping=0.0, angularDamping=0.0, sleepThreshold=0.0)
    apply_physx(body, "ContactReport", threshold=0.0)

    hull = UsdGeom.Cylinder.Define(stage, f"{paths.VEHICLE}/Hull")
    hull.CreateRadiusAttr(vehicle.radius)
    hull.CreateHeightAttr(vehicle.height)
    hull.CreateAxisAttr(UsdGeom.Tokens.z)
    extent = Gf.Vec3f(vehicle.radius, vehicle.radius, vehicle.height / 2)
    hull.CreateExtentAttr([-extent, extent])
    hull.CreatePurposeAttr(UsdGeom.Tokens.guide)  # not drawn: the camera is inside it
    UsdPhysics.CollisionAPI.Apply(hull.GetPrim())
