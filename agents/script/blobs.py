"""Objects as clumps of points that stand on the floor, told apart by colour and size."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from flyproof.agents.piloting.drone import Cloud, unit
from flyproof.agents.script.vocabulary import KINDS

HUES = {"red": 0, "orange": 27, "yellow": 54, "green": 130, "blue": 224, "purple": 283}  # degrees
COLORS = (*HUES, "white", "black")  # the last stands for anything dull
WHITE, DULL = len(HUES), len(HUES) + 1
CELL = 0.2  # m; points in cells up to two apart belong together


@dataclass(frozen=True, eq=False)
class Blob:
    center: complex
    height: float = 1.0
    width: float = 0.7  # across the line of sight
    color: str = "black"
    top_share: float = 1.0  # of its width that its top 0.25 m has: little for a cone or a hoop
    cloud: Cloud | None = field(default=None, repr=False)  # None for a guess


def colors_of(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    """For each pixel, an index into `COLORS`."""
    red, green, blue = np.moveaxis(rgb.astype(np.float32), -1, 0)
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    saturation = (most - least) / (most + 1)
    hue = np.degrees(np.arctan2(math.sqrt(3) * (green - blue), 2 * red - green - blue))
    nearest = np.abs((hue[..., None] - np.array([*HUES.values()]) + 180) % 360 - 180).argmin(axis=-1)
    return np.where(saturation > 0.62, nearest, np.where((saturation < 0.25) & (most > 110), WHITE, DULL))


def find_blobs(cloud: Cloud, viewpoint: complex, flat: bool = False, reach: float = 10.5, least: int = 8) -> list[Blob]:
    """Of at least `least` pixels, within `reach` of the viewpoint. `flat` finds pads instead of what stands up."""
    raised = (cloud.height > 0.018) & (cloud.height < 0.07) if flat else (cloud.height > 0.1) & (cloud.height < 3.4)
    cloud = cloud.where(raised & (abs(cloud.at - viewpoint) < reach))
    cells = (cloud.at - viewpoint + (reach + CELL) * (1 + 1j)) / CELL
    rows, columns = cells.real.astype(int), cells.imag.astype(int)
    filled = np.zeros((int(2 * reach / CELL) + 3,) * 2, dtype=bool)
    filled[rows, columns] = True
    labels = ndimage.label(ndimage.binary_dilation(filled))[0][rows, columns]
    return [_blob(cloud.where(labels == label), viewpoint) for label in np.flatnonzero(np.bincount(labels) >= least)]


def _blob(cloud: Cloud, viewpoint: complex) -> Blob:
    offset = complex(cloud.at.mean()) - viewpoint
    seen = (cloud.at - viewpoint) * unit(offset).conjugate()  # real: away from the viewpoint; imaginary: to the left
    width = float(np.ptp(seen.imag)) + abs(offset) / 90 + 1e-6  # an edge pixel is half covered
    near = seen.real.min()
    far = max(seen.real.max(), near + min(width, 0.9))  # its back is hidden, so take it to be as deep as it is wide
    middle = complex(near + far, seen.imag.min() + seen.imag.max()) / 2
    shares = np.bincount(colors_of(cloud.rgb), minlength=len(COLORS)) / len(seen)
    color = int(shares[:WHITE].argmax()) if shares[:WHITE].max() > 0.25 else WHITE if shares[WHITE] > 0.3 else DULL
    height = float(cloud.height.max())
    top_share = float(np.ptp(seen.imag[cloud.height > height - 0.25])) / width
    return Blob(viewpoint + middle * unit(offset), height, width, COLORS[color], top_share, cloud)


def misfit(blob: Blob, kind: str, color: str | None, any_model: bool = False) -> float:
    """How unlike that object the blob is: as the standard hall has it, or any model. The real thing seldom scores 3."""
    sizes = KINDS[kind].sizes if any_model else KINDS[kind].sizes[:1]
    if kind in ("hoop", "gate"):
        error = 2 * abs(blob.width - sizes[0][1]) + 5 * (blob.height < 1.6)
        error += 3 * ((blob.top_share > 0.85) != (kind == "gate"))
    else:
        error = min(
            abs(blob.height - height) / (0.1 + 0.05 * height) + abs(blob.width - width) / (0.15 + 0.15 * width)
            for height, width in sizes
        )
    if kind in ("cone", "drum"):
        error += 2 * ((blob.top_share < 0.55) != (kind == "cone"))
    return error + 8 * (color is not None and blob.color != color)
