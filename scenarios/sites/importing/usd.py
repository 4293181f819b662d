"""USD stages and USDZ packages, through OpenUSD."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Ar, Usd, UsdGeom, UsdShade

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.scene import Texture
from flyproof.scenarios.sites.importing.files import MAX_BYTES, Model, Reading
from flyproof.scenarios.sites.importing.polygons import triangulate
from flyproof.scenarios.sites.importing.shapes import solid
from flyproof.scenarios.sites.importing.surfaces import Integers, Triangles, to_srgb, triangles_of

NOW = Usd.TimeCode.EarliestTime()
_PRESENT = Usd.PrimIsActive & Usd.PrimIsDefined & ~Usd.PrimIsAbstract
_ALONG = {"X": [2, 0, 1], "Y": [1, 2, 0], "Z": [0, 1, 2]}  # the columns that turn z onto that axis
# The inputs for colour and image of UsdPreviewSurface, and of Isaac Sim's OmniPBR and its exports from Unreal.
_DIFFUSE = ("diffuseColor", "diffuse_texture", "AlbedoTexture", "diffuse_color_constant")


def read_usd(path: Path, reading: Reading) -> Model:
    stage = Usd.Stage.Open(str(path))
    if errors := stage.GetCompositionErrors():
        raise InputError(f"part of it is missing: {' '.join(str(errors[0]).split())}")
    metres = UsdGeom.GetStageMetersPerUnit(stage) if stage.HasAuthoredMetadata("metersPerUnit") else None
    up = UsdGeom.GetStageUpAxis(stage).lower() if stage.HasAuthoredMetadata("upAxis") else None
    reading.check_faces(_faces_under(stage.GetPseudoRoot(), {}))
    placed = list(_placed(stage.GetPseudoRoot(), np.eye(4)[None], UsdGeom.XformCache(NOW), reading))
    reading.check_faces(sum(len(matrices) * _face_count(prim) for prim, matrices in placed))
    return Model([each.placed(matrices) for prim, matrices in placed for each in _surfaces(prim, reading)], metres, up)


def _faces_under(root: Any, known: dict[Any, int]) -> int:
    """Each prototype is visited once, since instances of instances multiply. An empty one costs as much as a face."""
    if root not in known:
        faces, prims = 0, iter(Usd.PrimRange(root, _PRESENT))
        for prim in prims:
            if _is_hidden(prim):
                prims.PruneChildren()
            elif prim.IsA(UsdGeom.Gprim):
                faces += _face_count(prim)
            elif prim.IsInstance():
                faces += _faces_under(prim.GetPrototype(), known)
        known[root] = max(faces, 1)
    return known[root]


def _is_hidden(prim: Any) -> bool:
    image = UsdGeom.Imageable(prim)
    return bool(image) and (
        image.GetVisibilityAttr().Get(NOW) == "invisible" or image.GetPurposeAttr().Get() in ("guide", "proxy")
    )


def _placed(root: Any, places: Floats, cache: Any, reading: Reading) -> Iterator[tuple[Any, Floats]]:
    """Each shape under `root` that is drawn, with its matrices (N, 4, 4): `places` times its own in the world."""
    prims = iter(Usd.PrimRange(root, Usd.TraverseInstanceProxies(_PRESENT)))
    for prim in prims:
        if _is_hidden(prim):
            prims.PruneChildren()
        elif prim.IsA(UsdGeom.Gprim):
            yield prim, places @ _matrix(prim, cache)
        elif instancer := UsdGeom.PointInstancer(prim):
            prims.PruneChildren()
            kinds = np.array(instancer.GetProtoIndicesAttr().Get(NOW) or (), dtype=int)
            reading.check_faces(len(places) * len(kinds))
            kinds = kinds[np.array(instancer.ComputeMaskAtTime(NOW) or [True] * len(kinds), dtype=bool)]
            own = np.reshape(instancer.ComputeInstanceTransformsAtTime(NOW, NOW), (-1, 4, 4)).transpose(0, 2, 1)
            for number, target in enumerate(instancer.GetPrototypesRel().GetTargets()):
                prototype = prim.GetStage().GetPrimAtPath(target)
                if prim.GetPath().HasPrefix(target):
                    raise InputError(f"{prim.GetPath()} is an instance of itself")
                # An instance's matrix holds the prototype's own, so only what is under the prototype is added.
                copies = (places @ _matrix(prim, cache))[:, None] @ own[kinds == number]
                yield from _placed(
                    prototype, copies.reshape(-1, 4, 4) @ np.linalg.inv(_matrix(prototype, cache)), cache, reading
                )


def _matrix(prim: Any, cache: Any) -> Floats:
    return np.array(cache.GetLocalToWorldTransform(prim)).T


def _value(prim: Any, name: str) -> Any:
    return prim.GetAttribute(name).Get(NOW) if prim.HasAttribute(name) else None


def _face_count(prim: Any) -> int:
    return 12 if (counts := _value(prim, "faceVertexCounts")) is None else int((np.array(counts) - 2).sum())


def _surfaces(prim: Any, reading: Reading) -> Iterator[Triangles]:
    kind, primvars = prim.GetTypeName(), UsdGeom.PrimvarsAPI(prim)
    if kind != "Mesh":
        if not (shape := _solid(prim, kind)):
            reading.warnings.append(
                f"a {kind}, such as {prim.GetPath()}, has no surface that can be read: it is left out"
            )
            return
        color, shown = _look(prim, reading)[0], _value(prim, "primvars:displayColor")
        yield triangles_of(shape.vertices, shape.triangles, to_srgb(shown[0]) if color is None and shown else color)
        return
    counts, indices = (
        np.array(_value(prim, name) or (), dtype=np.int64) for name in ("faceVertexCounts", "faceVertexIndices")
    )
    corners = np.reshape(_value(prim, "points") or (), (-1, 3)).astype(float)[indices]
    faces, owners = triangulate(corners, counts)
    places = (
        each for each in primvars.FindPrimvarsWithInheritance() if each.GetTypeName() in ("texCoord2f[]", "float2[]")
    )
    uv = _by_corner(next(places, None), counts, indices)
    shown = _by_corner(primvars.FindPrimvarWithInheritance("displayColor"), counts, indices)
    subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
    bound = np.zeros(len(counts), int)
    for number, subset in enumerate(subsets, start=1):
        bound[np.array(subset.GetIndicesAttr().Get(NOW) or (), dtype=int)] = number
    bound[np.array(_value(prim, "holeIndices") or (), dtype=int)] = -1
    for number, holder in enumerate([prim, *(subset.GetPrim() for subset in subsets)]):
        color, texture = _look(holder, reading)
        colors = to_srgb(shown) if color is None and texture is None and shown is not None else color
        yield triangles_of(corners, faces[bound[owners] == number], colors, uv, texture)


def _solid(prim: Any, kind: str) -> Triangles | None:
    name = kind.lower().removesuffix("_1")
    radius = _value(prim, "radius") or max(_value(prim, "radiusTop") or 0, _value(prim, "radiusBottom") or 0)
    if name == "cube":
        return solid("box", size=[_value(prim, "size")] * 3)
    if name not in ("cylinder", "cone", "capsule", "sphere", "plane"):
        return None
    size = (_value(prim, "width"), _value(prim, "length"), 1) if name == "plane" else (1, 1, 1)
    shape = solid(name, radius=radius, length=_value(prim, "height"), size=size)
    return replace(shape, vertices=shape.vertices[:, _ALONG[_value(prim, "axis") or "Z"]])


def _by_corner(primvar: Any, counts: Integers, indices: Integers) -> Floats | None:
    if not primvar or not (values := primvar.ComputeFlattened(NOW)):
        return None
    rows = {
        "constant": 0 * indices,
        "uniform": np.arange(len(counts)).repeat(counts),
        "faceVarying": np.arange(len(indices)),
    }
    return np.array(values, dtype=float)[rows.get(primvar.GetInterpolation(), indices)]


def _look(prim: Any, reading: Reading) -> tuple[Floats | None, Texture | None]:
    """The sRGB colour or else the texture of the material that is bound to it."""
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
    shaders = [material.ComputeSurfaceSource(context)[0] for context in ("", "mdl")] if material else []
    for given in (shader.GetInput(name) for shader in shaders if shader for name in _DIFFUSE):
        for source in given.GetValueProducingAttributes() if given else ():
            if (file := UsdShade.Shader(source.GetPrim()).GetInput("file")) and UsdShade.Output.IsOutput(source):
                source = next(iter(file.GetValueProducingAttributes()), source)
            if hasattr(value := source.Get(NOW), "resolvedPath"):
                return None, _texture(value, reading)
            if value is not None:
                return to_srgb(value), None
    return None, None


def _texture(asset: Any, reading: Reading) -> Texture | None:
    opened = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(asset.resolvedPath)) if asset.resolvedPath else None
    if not opened or opened.GetSize() > MAX_BYTES:
        reading.warnings.append(f"the texture {asset.path} was not found")
        return None
    return reading.texture(bytes(opened.GetBuffer()), asset.path)
