"""Meshes and their textures in a stage."""

from hashlib import sha256
from pathlib import Path

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade, Vt

from flyproof.envs.usd import paths
from flyproof.envs.usd.looks import MATT, linear
from flyproof.scenarios.meshes import selected
from flyproof.scenarios.scene import Mesh, Texture
from flyproof.scenarios.world.storage import png_of

_TYPES = Sdf.ValueTypeNames
MAX_TINTS = 16  # of one textured mesh; with more, it is given their mean


class Meshes:
    """Adds meshes to a stage. Their textures go into a folder, beside which the stage must be saved."""

    def __init__(self, stage: Usd.Stage, folder: Path | None) -> None:
        self._stage, self._folder = stage, folder
        self._names: dict[Texture, str] = {}
        self._materials: dict[tuple[Texture | None, bytes], UsdShade.Material] = {}

    def add(self, path: str, mesh: Mesh) -> None:
        """A preview surface cannot multiply a texture by each face's colour, so a textured mesh is split by colour."""
        if mesh.texture is None or mesh.uv is None:
            self._define(path, mesh, self._material(None, b""))
            return
        tints = np.unique(mesh.colors, axis=0)
        if len(tints) > MAX_TINTS:
            self._define(path, mesh, self._material(mesh.texture, mesh.colors.mean(axis=0).astype(np.uint8).tobytes()))
            return
        for number, tint in enumerate(tints):
            (own,) = selected(mesh, (mesh.colors == tint).all(axis=1))
            self._define(f"{path}_{number}", own, self._material(mesh.texture, tint.tobytes()))

    def _define(self, path: str, mesh: Mesh, material: UsdShade.Material) -> None:
        shape = UsdGeom.Mesh.Define(self._stage, path)
        shape.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(mesh.vertices))
        shape.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(mesh.faces.astype(np.int32).ravel()))
        shape.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(mesh.faces), 3, np.int32)))
        shape.CreateExtentAttr([Gf.Vec3f(*end.tolist()) for end in (mesh.vertices.min(0), mesh.vertices.max(0))])
        shape.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
        shape.CreateDoubleSidedAttr(True)
        colors = linear(mesh.colors / 255).astype(np.float32)
        shape.CreateDisplayColorPrimvar(UsdGeom.Tokens.uniform).Set(Vt.Vec3fArray.FromNumpy(colors))
        if mesh.uv is not None:
            places = UsdGeom.PrimvarsAPI(shape).CreatePrimvar("st", _TYPES.TexCoord2fArray, UsdGeom.Tokens.vertex)
            places.Set(Vt.Vec2fArray.FromNumpy(mesh.uv))
        UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(material)
        if mesh.solid:
            UsdPhysics.CollisionAPI.Apply(shape.GetPrim())
            UsdPhysics.MeshCollisionAPI.Apply(shape.GetPrim()).CreateApproximationAttr(UsdPhysics.Tokens.none)

    def _material(self, texture: Texture | None, tint: bytes) -> UsdShade.Material:
        """The texture times the tint, or with none the faces' own colours."""
        if (texture, tint) not in self._materials:
            path = f"{paths.LOOKS}/mesh{len(self._materials)}"
            material = self._materials[texture, tint] = UsdShade.Material.Define(self._stage, path)
            if texture:
                color = self._image(path, texture, tint)
            else:
                color = self._primvar(path, "displayColor", "float3", _TYPES.Float3)
            surface = self._shader(f"{path}/Surface", "UsdPreviewSurface")
            surface.CreateInput("diffuseColor", _TYPES.Color3f).ConnectToSource(color)
            surface.CreateInput("roughness", _TYPES.Float).Set(MATT)
            material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))
        return self._materials[texture, tint]

    def _image(self, path: str, texture: Texture, tint: bytes) -> UsdShade.Output:
        if texture not in self._names:
            assert self._folder is not None, "a scene with textures needs a folder for them"
            file = self._folder / f"{sha256(png_of(texture)).hexdigest()[:16]}.png"
            self._folder.mkdir(exist_ok=True)
            file.write_bytes(png_of(texture))
            self._names[texture] = f"./{self._folder.name}/{file.name}"
        image = self._shader(f"{path}/Image", "UsdUVTexture")
        image.CreateInput("file", _TYPES.Asset).Set(self._names[texture])
        for name, value in ("wrapS", "repeat"), ("wrapT", "repeat"), ("sourceColorSpace", "sRGB"):
            image.CreateInput(name, _TYPES.Token).Set(value)
        image.CreateInput("scale", _TYPES.Float4).Set(Gf.Vec4f(*linear(np.array([*tint, 255]) / 255)))
        image.CreateInput("st", _TYPES.Float2).ConnectToSource(self._primvar(path, "st", "float2", _TYPES.Float2))
        return image.CreateOutput("rgb", _TYPES.Float3)

    def _primvar(self, path: str, name: str, kind: str, typed: Sdf.ValueTypeName) -> UsdShade.Output:
        reader = self._shader(f"{path}/Primvar", f"UsdPrimvarReader_{kind}")
        reader.CreateInput("varname", _TYPES.String).Set(name)
        return reader.CreateOutput("result", typed)

    def _shader(self, path: str, kind: str) -> UsdShade.Shader:
        shader = UsdShade.Shader.Define(self._stage, path)
        shader.CreateIdAttr(kind)
        return shader
