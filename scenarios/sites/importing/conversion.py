"""A file's surfaces, brought into the site's frame and turned into a scene."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats
from flyproof.scenarios.scene import PART, Parts, Scene
from flyproof.scenarios.sites.description import REACH, Area
from flyproof.scenarios.sites.fixed import bare_scene, with_object
from flyproof.scenarios.sites.importing.cells import Cells, gather
from flyproof.scenarios.sites.importing.fit import Fit, measure_fit, scatter
from flyproof.scenarios.sites.importing.merging import EVEN, Boxes, merge
from flyproof.scenarios.sites.importing.reading import SINGLE_PRECISION, read_surfaces
from flyproof.scenarios.sites.importing.surfaces import Mesh, Samples, Surface
from flyproof.scenarios.world.parts import PAINT_THICKNESS, UPRIGHT

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
# The file's axes that become x, y and z. Each is a rotation, so nothing is mirrored.
AXES = {
    "z": ("x", "y", "z"),
    "y": ("x", "-z", "y"),
    "x": ("y", "z", "x"),
    "-z": ("x", "-y", "-z"),
    "-y": ("x", "z", "-y"),
    "-x": ("y", "-z", "-x"),
}
CELLS = (0.02, 1.0)  # m, the least and the most
NARROWEST = 1.5  # m; anything less across is no building
MAX_SAMPLES = 100_000_000
FLOOR_BAND = 0.06  # m above and below the floor, within which a surface is the floor
THIN_SLAB, THICKEST_SLAB = 0.45, 1.8  # m; a broad level any higher than the last is a ceiling
COLOR_BOXES, FLOOR_COLOR_BOXES = 5000, 1000
SURVEY = 200_000  # points from which the floor is found and the fit measured


@dataclass(frozen=True)
class ImportOptions:
    """All but `units` and `up` are metres, along the site's axes."""

    units: str
    up: str
    cell: float = 0.1
    floor: float | None = None  # its height; None: the lowest broad level
    origin: tuple[float, float] = (0.0, 0.0)  # the place that becomes x = y = 0
    crop: tuple[float, float, float, float] | None = None  # low x, high x, low y, high y, from that origin

    def __post_init__(self) -> None:
        if self.units not in UNITS:
            raise unknown_name("unit", self.units, UNITS)
        if self.up not in AXES:
            raise unknown_name("up axis", self.up, AXES)
        if not CELLS[0] <= self.cell <= CELLS[1]:
            raise InputError(f"--cell must be {CELLS[0]:g} to {CELLS[1]:g} m, not {self.cell:g}.")
        if not np.isfinite([self.floor or 0, *self.origin, *(self.crop or ())]).all():
            raise InputError("--floor, --origin and --crop must be finite numbers.")


@dataclass(frozen=True)
class Imported:
    """A scene of a floor and one object, `building`."""

    scene: Scene
    area: Area
    floor: float  # the height in the file, in metres, that became z = 0
    below: float  # the share of the surface that is under the floor, and left out
    fit: Fit
    warnings: tuple[str, ...]


def import_site(path: Path, options: ImportOptions) -> Imported:
    """Every part of the surface above the floor ends up solid."""
    surfaces, warnings = read_surfaces(path)
    try:
        if path.suffix.lower() in SINGLE_PRECISION:
            _require_precise(surfaces, options)
        return _convert(surfaces, options, tuple(warnings))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _require_precise(surfaces: Sequence[Surface], options: ImportOptions) -> None:
    furthest = max(np.abs(surface.vertices).max() for surface in surfaces)
    if (step := np.spacing(np.float32(furthest)) * UNITS[options.units]) > 0.01:
        raise InputError(
            f"this far from the origin it can be read only to the nearest {100 * step:.0f} cm: "
            "move it nearer, or save it as PLY with double coordinates"
        )


def _convert(surfaces: list[Surface], options: ImportOptions, warnings: tuple[str, ...]) -> Imported:
    rng, cell = np.random.default_rng(0), options.cell
    turn = np.array([np.eye(3)["xyz".index(axis[-1])] * (-1 if "-" in axis else 1) for axis in AXES[options.up]])
    shift, scale = (*options.origin, 0.0), UNITS[options.units]
    surfaces = [replace(surface, vertices=surface.vertices @ turn.T * scale - shift) for surface in surfaces]
    area = _area(surfaces, options)
    surfaces = [kept for surface in surfaces if (kept := _near(surface, area))]
    if sum(surface.count(cell / 2) for surface in surfaces) > MAX_SAMPLES:
        raise InputError(f"too much surface for cells of {cell:g} m: check --units, give a larger --cell, or --crop it")
    survey = scatter(surfaces, SURVEY, rng) if surfaces else np.empty((0, 3))
    if not len(survey := survey[_within(survey, area)]):
        raise InputError("there is nothing inside --crop")
    floor = _find_floor(survey) if options.floor is None else options.floor
    surfaces = [replace(surface, vertices=surface.vertices - (0, 0, floor)) for surface in surfaces]
    survey[:, 2] -= floor
    if not (above := survey[:, 2] > FLOOR_BAND).any():
        raise InputError(f"nothing stands above the floor, at {floor:g} m: check --up and --floor")

    cells = gather(_samples(surfaces, area, cell), cell)
    is_floor = cells.indices[:, 2] < 0
    building = _parts(merge(cells.select(~is_floor), cell, COLOR_BOXES))
    scene = with_object(_ground(cells.select(is_floor), area, cell), "building", "building", building)
    fit = measure_fit(surfaces, survey[above], building, rng)
    return Imported(scene, area, floor, float(np.mean(survey[:, 2] < -FLOOR_BAND)), fit, warnings)


def _area(surfaces: Sequence[Surface], options: ImportOptions) -> Area:
    low = np.min([surface.vertices.min(axis=0) for surface in surfaces], axis=0)
    high = np.max([surface.vertices.max(axis=0) for surface in surfaces], axis=0)
    whole = f"it covers x {low[0]:.2f} to {high[0]:.2f} and y {low[1]:.2f} to {high[1]:.2f} m"
    if options.crop:
        low[:2], high[:2] = np.maximum(low[:2], options.crop[::2]), np.minimum(high[:2], options.crop[1::2])
    if (high - low)[:2].min() < NARROWEST:
        hint = "--crop" if options.crop else "--units and --up"
        raise InputError(f"{whole}, and a site is at least {NARROWEST:g} m across: check {hint}")
    if (high - low).max() > 2 * REACH:
        size = " x ".join(f"{side:.0f}" for side in high - low)
        raise InputError(f"it is {size} m, over the limit of {2 * REACH:g} m: check --units, or --crop it")
    if np.abs([low[:2], high[:2]]).max() > REACH:
        x, y = (low + high)[:2] / 2 + options.origin
        raise InputError(f"{whole}, over {REACH:g} m from the origin: check --units, or give --origin {x:.0f} {y:.0f}")
    return Area(x=(low[0], high[0]), y=(low[1], high[1]))


def _within(points: Floats, area: Area) -> np.ndarray:
    low, high = np.transpose([area.x, area.y])
    return ((points[:, :2] >= low - 1e-6) & (points[:, :2] <= high + 1e-6)).all(axis=1)


def _near(surface: Surface, area: Area) -> Surface | None:
    """Without the points and the whole triangles that are outside the area."""
    if not isinstance(surface, Mesh):
        kept = _within(surface.vertices, area)
        return replace(surface, vertices=surface.vertices[kept], colors=surface.colors[kept]) if kept.any() else None
    low, high = np.transpose([area.x, area.y])
    beyond = np.hstack([surface.vertices[:, :2] < low, surface.vertices[:, :2] > high])
    kept = ~np.any(np.all(beyond[surface.triangles], axis=1), axis=-1)
    uvs = None if surface.uvs is None else surface.uvs[kept]
    return replace(surface, triangles=surface.triangles[kept], uvs=uvs) if kept.any() else None


def _find_floor(points: Floats) -> float:
    """The lowest level with a quarter of the broadest's area, or the top of the slab whose underside that is."""
    # One point from each small cube, or the ground under a scanner would outweigh the rest of the room.
    heights = np.sort(points[np.unique(np.floor(points / 0.05), axis=0, return_index=True)[1], 2])
    first, last = (np.searchsorted(heights, heights + reach) for reach in (-0.03, 0.03))
    breadth = last - first
    is_broad = breadth >= breadth.max() / 4
    rise = heights - heights[is_broad][0]
    # A thick slab's top is as broad as its underside, which nothing that stands on a floor is.
    is_top = (rise <= THICKEST_SLAB) & (breadth >= 0.8 * breadth[np.abs(rise) <= 0.03].max())
    top = heights[is_broad & ((rise <= THIN_SLAB) | is_top)][-1]
    return round(float(np.median(heights[(heights > top - 0.1) & (heights <= top)])), 3)


def _samples(surfaces: Sequence[Surface], area: Area, cell: float) -> Iterator[Samples]:
    """The floor's are moved to the layer of cells under it, which nothing else is in."""
    for surface in surfaces:
        for samples in surface.cover(cell / 2):
            kept = _within(samples.points, area) & (samples.points[:, 2] >= -FLOOR_BAND)
            points, colors, weights = (column[kept] for column in samples)
            points[points[:, 2] <= FLOOR_BAND, 2] = -cell / 2
            yield Samples(points, colors, weights)


def _ground(cells: Cells, area: Area, cell: float) -> Scene:
    """A slab with no holes, in the floor's usual colour, and paint wherever the floor has another."""
    if not len(cells.keys):
        return bare_scene(area)
    usual = np.median(cells.colors, axis=0)
    scene, paint = bare_scene(area, tuple(usual)), _parts(merge(cells, cell, FLOOR_COLOR_BOXES))
    paint = paint[np.abs(paint["color"] - usual).max(axis=1) > EVEN]
    paint["solid"], paint["position"][:, 2], paint["half_size"][:, 2] = False, PAINT_THICKNESS / 2, PAINT_THICKNESS / 2
    return replace(scene, parts=np.concatenate([scene.parts, paint]))


def _parts(boxes: Boxes) -> Parts:
    parts = np.zeros(len(boxes.low), PART)
    low = boxes.low.copy()
    low[low[:, 2] < 2 * FLOOR_BAND, 2] = 0.0  # the foot of a wall was taken for floor
    parts["position"], parts["half_size"] = (low + boxes.high) / 2, np.abs(boxes.high - low) / 2
    parts["solid"], parts["quaternion"], parts["color"] = True, UPRIGHT, boxes.colors
    return parts
