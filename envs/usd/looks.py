"""How prims look, and what several kinds of them share."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from pxr import Gf, Sdf, Usd, UsdGeom, UsdLux, UsdShade
from scipy.spatial.transform import Rotation

from flyproof.core.frames import Floats
from flyproof.envs.backend import CameraPose
from flyproof.envs.usd import paths
from flyproof.scenarios.geometry import bounds
from flyproof.scenarios.scene import Pattern, Scene

DOUBLE = UsdGeom.XformOp.PrecisionDouble
_PHYSX_TYPES = {
    bool: Sdf.ValueTypeNames.Bool,
    int: Sdf.ValueTypeNames.UInt,
    float: Sdf.ValueTypeNames.Float,
    str: Sdf.ValueTypeNames.Token,
}
ROUGHNESS = {Pattern.METAL: 0.35, Pattern.CORRUGATED: 0.6, Pattern.SHUTTER: 0.6, Pattern.PLAIN: 0.7}
MATT = 0.9
# Intensities for a `Light.ambient` or `Light.key` of 1. Isaac Sim's examples light a scene at about these values.
FILL, KEY = 1000.0, 3000.0
UPLIGHT = 0.4  # share of the fill that goes to the roof
BELOW_ROOF = 0.7  # m: under the beams
APERTURE = 0.36  # tenths of a metre, as USD counts it: a 36 mm sensor
CLIPPING = (0.01, 1000.0)  # m
# A USD camera looks along its -z with y up; ours looks along x with z up.
_USD_CAMERA = Rotation.from_matrix([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])


def quatd(xyzw: Iterable[float]) -> Gf.Quatd:
    """USD puts the real part first."""
    x, y, z, w = map(float, xyzw)
    return Gf.Quatd(w, x, y, z)


def put(prim: UsdGeom.Xformable, position: Iterable[float], quaternion: Iterable[float] = (0, 0, 0, 1)) -> None:
    """Give a new prim its pose, as the two operations that Isaac Sim itself writes."""
    prim.AddTranslateOp(DOUBLE).Set(Gf.Vec3d(*map(float, position)))
    prim.AddOrientOp(DOUBLE).Set(quatd(quaternion))


def apply_physx(prim: Usd.Prim, schema: str, **values: bool | int | float | str) -> None:
    """Apply `Physx<schema>API`, for which OpenUSD has no class."""
    prim.AddAppliedSchema(f"Physx{schema}API")
    for name, value in values.items():
        uniform = Sdf.VariabilityUniform if isinstance(value, str) else Sdf.VariabilityVarying
        prim.CreateAttribute(f"physx{schema}:{name}", _PHYSX_TYPES[type(value)], False, uniform).Set(value)


class Materials:
    """One `UsdPreviewSurface` for each pattern and 8-bit colour. A pattern sets the finish; it has no texture."""

    def __init__(self, stage: Usd.Stage) -> None:
        self._stage = stage
        self._made: dict[str, UsdShade.Material] = {}
        UsdGeom.Scope.Define(stage, paths.LOOKS)

    def paint(self, shape: UsdGeom.Gprim, pattern: Pattern, srgb: Floats) -> None:
        """Bind a material, and set the colour that a viewer without materials shows."""
        levels = [round(255 * value) for value in srgb.tolist()]
        color = Gf.Vec3f(*linear(np.divide(levels, 255)))
        name = f"{pattern.name.lower()}_{bytes(levels).hex()}"
        if name not in self._made:
            self._made[name] = self._make(f"{paths.LOOKS}/{name}", pattern, color)
        UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(self._made[name])
        shape.CreateDisplayColorAttr([color])

    def _make(self, path: str, pattern: Pattern, color: Gf.Vec3f) -> UsdShade.Material:
        material = UsdShade.Material.Define(self._stage, path)
        shader = UsdShade.Shader.Define(self._stage, f"{path}/Surface")
        shader.CreateIdAttr("UsdPreviewSurface")
        shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f).Set(color)
        shader.CreateInput("roughness", Sdf.ValueTypeNames.Float).Set(ROUGHNESS.get(pattern, MATT))
        if pattern == Pattern.LAMP:
            shader.CreateInput("emissiveColor", Sdf.ValueTypeNames.Color3f).Set(color)
        material.CreateSurfaceOutput().ConnectToSource(shader.CreateOutput("surface", Sdf.ValueTypeNames.Token))
        return material


def linear(srgb: ArrayLike) -> Floats:
    """USD takes colours in linear light."""
    levels = np.asarray(srgb, dtype=float)
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def add_lights(stage: Usd.Stage, scene: Scene, brightness: float = 1.0) -> None:
    """The hall is closed, so its fill is a panel under the roof, and its key light casts no shadow."""
    light, height = scene.light, scene.size[2]
    lows, highs = bounds(scene.parts)
    low, high = lows.min(axis=0)[:2], highs.max(axis=0)[:2]
    length, width = high - low
    color = Gf.Vec3f(*linear(light.color))
    UsdGeom.Scope.Define(stage, paths.LIGHTS)
    for name, share, quaternion in [("Fill", 1.0, (0, 0, 0, 1)), ("Uplight", UPLIGHT, (1, 0, 0, 0))]:
        panel = UsdLux.RectLight.Define(stage, f"{paths.LIGHTS}/{name}")  # lights shine along their -z
        put(panel, (*(low + high) / 2, height - BELOW_ROOF), quaternion)
        panel.CreateWidthAttr(float(length))
        panel.CreateHeightAttr(float(width))
        panel.CreateColorAttr(color)
        panel.CreateIntensityAttr(float(brightness * share * FILL * light.ambient))
    key = UsdLux.DistantLight.Define(stage, f"{paths.LIGHTS}/Key")
    put(key, (0, 0, height), Rotation.align_vectors([light.direction], [(0, 0, 1)])[0].as_quat())
    key.CreateColorAttr(color)
    key.CreateIntensityAttr(float(brightness * KEY * light.key))
    UsdLux.ShadowAPI.Apply(key.GetPrim()).CreateShadowEnableAttr(False)


def usd_camera_pose(pose: CameraPose) -> Floats:
    """(7,): the position and xyzw quaternion of a USD camera that sees what ours does."""
    return np.r_[pose.position, (Rotation.from_quat(pose.quaternion) * _USD_CAMERA).as_quat()]


def add_camera(stage: Usd.Stage, path: str, pose: CameraPose, fov_deg: float, aspect: float = 1.0) -> None:
    """A pinhole camera for pictures `aspect` times as wide as high, at this pose in its parent's frame."""
    camera = UsdGeom.Camera.Define(stage, path)
    put(camera, *np.split(usd_camera_pose(pose), [3]))
    camera.CreateHorizontalApertureAttr(APERTURE)
    camera.CreateVerticalApertureAttr(APERTURE / aspect)
    camera.CreateFocalLengthAttr(APERTURE / 2 / math.tan(math.radians(fov_deg) / 2))
    camera.CreateClippingRangeAttr(Gf.Vec2f(*CLIPPING))
