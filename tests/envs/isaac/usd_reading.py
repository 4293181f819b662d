"""Read a stage back into parts and a camera, through USD's own transforms and frustum."""

import numpy as np
from PIL import Image
from pxr import Gf, Usd, UsdGeom, UsdPhysics, UsdShade
from scipy.spatial.transform import Rotation

from flyproof.envs.backend import CameraPose
from flyproof.scenarios.scene import PART, Mesh, Shape, Texture

SHAPES = {"Cube": Shape.BOX, "Cylinder": Shape.CYLINDER, "Capsule": Shape.CAPSULE, "Sphere": Shape.SPHERE}


def shapes_of(root):
    return [prim for prim in Usd.PrimRange(root, Usd.TraverseInstanceProxies()) if prim.GetTypeName() in SHAPES]


def read_parts(prims, time=0.0):
    """In the stage's frame."""
    transforms = UsdGeom.XformCache(time)
    parts = np.zeros(len(prims), PART)
    for part, prim in zip(parts, prims, strict=True):
        transform = Gf.Transform(transforms.GetLocalToWorldTransform(prim))
        turn = transform.GetRotation().GetQuat()
        part["shape"], part["solid"] = SHAPES[prim.GetTypeName()], prim.HasAPI(UsdPhysics.CollisionAPI)
        part["position"], part["quaternion"] = transform.GetTranslation(), (*turn.imaginary, turn.real)
        part["half_size"] = _half_size(prim) * transform.GetScale()
        part["color"] = _color(prim)
    return parts


def _half_size(prim):
    if prim.IsA(UsdGeom.Cube):
        return np.full(3, prim.GetAttribute("size").Get() / 2)
    radius = prim.GetAttribute("radius").Get()
    if prim.IsA(UsdGeom.Sphere):
        return np.full(3, radius)
    assert prim.GetAttribute("axis").Get() == "Z"
    return np.array([radius, radius, prim.GetAttribute("height").Get() / 2])


def _color(prim):
    material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()
    if not material:
        return 0.5
    linear = np.array(material.ComputeSurfaceSource()[0].GetInput("diffuseColor").Get())
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def read_meshes(stage):
    """Each mesh prim with its triangles in the stage's frame, and the image that its material finds on disk."""
    meshes, textures = {}, {}
    for prim in (prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)):
        shape, matrix = UsdGeom.Mesh(prim), np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(0))
        vertices = (np.array(shape.GetPointsAttr().Get()) @ matrix[:3, :3] + matrix[3, :3]).astype(np.float32)
        faces = np.array(shape.GetFaceVertexIndicesAttr().Get(), np.uint32).reshape(-1, 3)
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()
        source = material.ComputeSurfaceSource()[0].GetInput("diffuseColor").GetConnectedSource()[0]
        uv = texture = None
        if file := source.GetInput("file"):
            path = file.Get().resolvedPath
            if path not in textures:
                textures[path] = Texture(np.array(Image.open(path).convert("RGB")))
            uv, texture = np.array(UsdGeom.PrimvarsAPI(prim).GetPrimvar("st").Get()), textures[path]
        colors = (255 * np.array(shape.GetDisplayColorAttr().Get()) ** (1 / 2.2)).astype(np.uint8)
        meshes[prim] = Mesh(0, vertices, faces, colors, uv, texture)
    return meshes


def read_camera(prim):
    """Its pose in our convention, its horizontal field of view in degrees, and its width over its height."""
    camera = UsdGeom.Camera(prim).GetCamera(0)
    forward, up = camera.frustum.ComputeViewDirection(), camera.frustum.ComputeUpVector()
    turn = Rotation.from_matrix(np.column_stack([forward, np.cross(up, forward), up]))
    return (
        CameraPose(np.array(camera.frustum.position), turn.as_quat()),
        camera.horizontalFieldOfView,
        camera.aspectRatio,
    )
