"""When a camera can read a label. The limits are calibrated against zxing-cpp on rendered frames."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat

from flyproof.core.frames import Floats
from flyproof.core.settings import Settings
from flyproof.scenarios.checks.trajectory import Mask
from flyproof.scenarios.sensors import Camera, Intrinsics, Side, Yaw
from flyproof.scenarios.task import Direction, LevelDirection

LEAST_PIXELS = 2.0  # across a cell, in its narrowest direction
MOST_SMEAR = 0.8  # cells
MOST_SLANT_DEG = 55.0  # between the label's normal and the way to the camera
GRID = 7  # lines of sight along each side of a code
PROUD = 0.02  # m in front of a label at which they end, since a survey may have put it just inside its beam
TESTS = ("never whole in the picture", "seen too obliquely", "too small", "smeared by motion")


class Label(Settings):
    """A square code, such as a QR code."""

    text: str = ""
    center: tuple[float, float, float]  # of the code
    normal: LevelDirection | Direction  # out of its face
    size: PositiveFloat = 0.1575  # the side of the code
    cell: PositiveFloat = 0.0075  # the side of its smallest square

    def axes(self) -> Floats:
        """Unit rows: out of it, along it and up it."""
        out = np.append(self.normal, 0.0)[:3]
        out /= np.abs(out).max()
        out /= np.linalg.norm(out)
        along = np.cross((0.0, 0.0, 1.0), out) if np.hypot(*out[:2]) > 1e-6 else np.array([1.0, 0.0, 0.0])
        along /= np.linalg.norm(along)
        return np.array([out, along, np.cross(out, along)])

    def points(self, count: int, proud: float = 0.0) -> Floats:
        """A grid (count * count, 3) over the code, out to its corners."""
        steps = np.linspace(-self.size / 2, self.size / 2, count)
        grid = np.stack(np.meshgrid([proud], steps, steps, indexing="ij"), axis=-1).reshape(-1, 3)
        return self.center + grid @ self.axes()


class Scanner(Camera):
    """A camera for reading labels. It tilts with the forward camera, and is turned to the left by `yaw_deg`."""

    fov_deg: float = Field(default=60.0, ge=10, le=160)
    resolution: tuple[Side, Side] = (640, 480)
    yaw_deg: Yaw = 0.0

    def aim(self, tilt: float) -> tuple[float, float]:
        return math.radians(self.yaw_deg), tilt


class Exposures(NamedTuple):
    """Where a camera was as its shutter opened and as it closed, for each frame."""

    places: Floats  # (2, F, 3)
    turns: Floats  # (2, F, 3, 3), from its axes (x along the optical axis, y left, z up)


class Views(NamedTuple):
    """How one label appears in each frame."""

    framed: Mask  # the whole code is in the picture, and faces the camera
    slant_deg: Floats
    pixels: Floats  # across a cell, in its narrowest direction
    smear: Floats  # cells by which it moves while the shutter is open

    @property
    def tests(self) -> dict[str, Mask]:
        """What a frame must pass, each under the words for failing it. Occlusion is tested apart."""
        met = self.framed, self.slant_deg <= MOST_SLANT_DEG, self.pixels >= LEAST_PIXELS, self.smear <= MOST_SMEAR
        return dict(zip(TESTS, met, strict=True))

    @property
    def readable(self) -> Mask:
        return np.logical_and.reduce(list(self.tests.values()))


def lens_of(camera: Camera) -> Intrinsics:
    assert camera.resolution is not None  # or it reads no labels
    return Intrinsics.of(camera.fov_deg, *camera.resolution)


def views_of(label: Label, camera: Camera, frames: Exposures) -> Views:
    """Through a pinhole camera with a global shutter, in focus and well lit."""
    lens, (out, along, up) = lens_of(camera), label.axes()
    points = np.vstack([label.center + label.cell * np.array([0 * up, along, up]), label.points(2)])
    local = np.einsum("sfpi,sfij->sfpj", points - frames.places[:, :, None], frames.turns)
    image = lens.fx * local[..., 1:] / local[..., :1].clip(min=1e-6)  # pixels from the middle of the picture
    inside = (np.abs(image) <= (lens.width / 2, lens.height / 2)).all(axis=-1) & (local[..., 0] > 0)
    away = frames.places.mean(axis=0) - label.center
    slant = np.degrees(np.arccos((away @ out / np.linalg.norm(away, axis=1).clip(min=1e-9)).clip(-1, 1)))
    framed = inside.all(axis=(0, 2)) & (slant < 90)

    pixels, smear = np.zeros(len(framed)), np.full(len(framed), np.inf)
    image = image[:, framed]
    cell = (image[:, :, 1:3] - image[:, :, :1]).mean(axis=0).swapaxes(1, 2)  # columns: a cell's two sides, in pixels
    pixels[framed] = np.linalg.svd(cell, compute_uv=False)[:, 1]
    moved = np.linalg.pinv(cell) @ (image[1, :, 0] - image[0, :, 0])[..., None]
    smear[framed] = np.abs(moved).max(axis=(1, 2))
    return Views(framed, slant, pixels, smear)
