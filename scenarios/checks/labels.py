"""When a camera can read a label. The limits are calibrated against zxing-cpp on rendered frames."""

import math
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from flyproof.core.frames import Floats
from flyproof.core.settings import Settings
from flyproof.scenarios.checks.trajectory import Mask
from flyproof.scenarios.sensors import Camera, Intrinsics, Side, Yaw
from flyproof.scenarios.task import Direction, LevelDirection

# Each is the limit when the other two are perfect.
LEAST_PIXELS = 1.42  # across a cell, in its narrowest direction
MOST_SMEAR = 1.5  # cells
MOST_STRETCH = 2.6  # a cell's longest direction in the picture over its narrowest
GRID = 7  # lines of sight along each side of a code
PROUD = 0.02  # m in front of a label at which they end, since a survey may have put it just inside its beam
FLAWS = ("too small", "seen too obliquely", "smeared by motion")


class Label(Settings):
    """A square code, such as a QR code."""

    text: str = ""
    center: tuple[float, float, float]  # of the code
    normal: LevelDirection | Direction  # out of its face
    size: PositiveFloat = 0.1575  # the side of the code
    cell: PositiveFloat = 0.0075  # the side of its smallest square

    @model_validator(mode="after")
    def _holds_cells(self) -> Self:
        if self.cell >= self.size:
            raise ValueError("cell is the side of one square of the code, so it must be less than size")
        return self

    def axes(self) -> Floats:
        """Unit rows: out of it, along it and up it."""
        out = np.append(self.normal, 0.0)[:3]
        out /= np.abs(out).max()
        out /= np.linalg.norm(out)
        along = np.cross((0.0, 0.0, 1.0), out) if np.hypot(*out[:2]) > 1e-6 else np.array([1.0, 0.0, 0.0])
        along /= np.linalg.norm(along)
        return np.array([out, along, np.cross(out, along)])

    def points(self, count: int, proud: float = 0.0) -> Floats:
        """A grid (count * count, 3) over the code, out to the middles of its corner cells."""
        steps = (self.size - self.cell) * np.linspace(-0.5, 0.5, count)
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
    """How one label appears in each frame. Occlusion is tested apart."""

    framed: Mask  # the code faces the camera, and the middle of each of its cells is in the picture
    pixels: Floats  # across a cell, in its narrowest direction
    smear: Floats  # cells by which it moves while the shutter is open
    stretch: Floats  # 1 for a code that is square in the picture

    @property
    def flaws(self) -> Floats:
        """(3, F), in the order of `FLAWS`. Each is 1 where it alone is as much as a decoder can bear."""
        slant = (self.stretch - 1) / (MOST_STRETCH - 1)
        return np.array([LEAST_PIXELS / self.pixels.clip(min=1e-6), slant, self.smear / MOST_SMEAR])

    @property
    def difficulty(self) -> Floats:
        """Blurs add as their squares do, so a small label bears less smear than a large one."""
        return np.where(self.framed, np.linalg.norm(self.flaws, axis=0), np.inf)

    @property
    def readable(self) -> Mask:
        return self.difficulty <= 1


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
    framed = inside.all(axis=(0, 2)) & ((frames.places[0] - label.center) @ out > 0)

    pixels, smear, stretch = np.zeros(len(framed)), np.zeros(len(framed)), np.ones(len(framed))
    image = image[:, framed]
    cell = (image[:, :, 1:3] - image[:, :, :1]).mean(axis=0).swapaxes(1, 2)  # columns: a cell's two sides, in pixels
    longest, narrowest = np.linalg.svd(cell, compute_uv=False).T
    pixels[framed], stretch[framed] = narrowest, longest / narrowest.clip(min=1e-9)
    moved = np.linalg.pinv(cell) @ (image[1, :, 0] - image[0, :, 0])[..., None]
    smear[framed] = np.abs(moved).max(axis=(1, 2))
    return Views(framed, pixels, smear, stretch)
