"""A file's surfaces, brought into the site's frame and turned into a scene."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats
from flyproof.scenarios.meshes import MAX_TRIANGLES, carve_mesh, selected
from flyproof.scenarios.scene import PART, Light, Mesh, Parts, Pattern, Scene
from flyproof.scenarios.sites.description import REACH, Area
from flyproof.scenarios.sites.fixed import bare_scene, with_object
from flyproof.scenarios.sites.importing.cells import Cells, gather
from flyproof.scenarios.sites.importing.files import MAX_ELEMENTS, Model, Reading
from flyproof.scenarios.sites.importing.fit import Fit, measure_fit, scatter
from flyproof.scenarios.sites.importing.floor import find_floor, is_upside_down
from flyproof.scenarios.sites.importing.merging import EVEN, Boxes, merge
from flyproof.scenarios.sites.importing.reading import MAP_SUFFIXES, SINGLE_PRECISION, read_model
from flyproof.scenarios.sites.importing.surfaces import Samples, Surface, Triangles, joined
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
FLOOR_FILM = 0.002  # m above the slab, at which the floor's own triangles are drawn
COLOR_BOXES, FLOOR_COLOR_BOXES = 5000, 1000
OUTLINE_SHARE = 10  # an outline's colours show only on maps, so it is given this many times fewer boxes for them
MAP_HEIGHT = 3.0  # m
MESH_LIGHT = Light((0.56, 0.3, 0.772), key=0.5, ambient=0.42)  # from one side, since meshes cast no shadows
SURVEY = 200_000  # points from which the floor is found and the fit measured


@dataclass(frozen=True)
class ImportOptions:
    """All but `units` and `up` are metres, along the site's axes."""

    units: str | None = None  # None: as the file states
    up: str | None = None  # likewise
    cell: float = 0.1
    floor: float | None = None  # its height; None: the lowest broad level
    origin: tuple[float, float] = (0.0, 0.0)  # the place that becomes x = y = 0
    crop: tuple[float, float, float, float] | None = None  # low x, high x, low y, high y, from that origin
    boxes: bool = False  # keep only the boxes, and not the triangles
    height: float | None = None  # of all that an occupancy map shows

    def __post_init__(self) -> None:
        if self.units is not None and self.units not in UNITS:
            raise unknown_name("unit", self.units, UNITS)
        if self.up is not None and self.up not in AXES:
            raise unknown_name("up axis", self.up, AXES)
        if not CELLS[0] <= self.cell <= CELLS[1]:
            raise InputError(f"--cell must be {CELLS[0]:g} to {CELLS[1]:g} m, not {self.cell:g}.")
        if not np.isfinite([self.floor or 0, *self.origin, *(self.crop or ())]).all():
            raise InputError("--floor, --origin and --crop must be finite numbers.")
        if self.height is not None and not 0.5 <= self.height <= 50:
            raise InputError(f"--height must be 0.5 to 50 m, not {self.height:g}.")


@dataclass(frozen=True)
class Imported:
    """A scene of a floor and one object, `building`."""

    scene: Scene
    area: Area
    metres: float  # in one of the file's units
    up: str
    floor: float  # the height in the file, in metres, that became z = 0
    below: float  # the share of the surface that is under the floor, and left out
    fit: Fit
    warnings: tuple[str, ...]


def import_site(path: Path, options: ImportOptions) -> Imported:
    """Every part of the surface above the floor ends up solid."""
    if options.height is not None and path.suffix.lower() not in MAP_SUFFIXES:
        raise InputError(f"--height is for occupancy maps, and {path} has heights of its own.")
    reading = Reading(MAX_ELEMENTS if options.crop or options.boxes else MAX_TRIANGLES)
    model = read_model(path, reading, options.height or MAP_HEIGHT)
    try:
        metres, up = _frame(model, options, reading.warnings)
        if path.suffix.lower() in SINGLE_PRECISION:
            _require_precise(model.surfaces, metres)
        turn = np.array([np.eye(3)["xyz".index(axis[-1])] * (-1 if "-" in axis else 1) for axis in AXES[up]]) * metres
        surfaces = [replace(each, vertices=each.vertices @ turn.T - (*options.origin, 0)) for each in model.surfaces]
        options = replace(options, up=up, floor=model.floor if options.floor is None else options.floor)
        del model  # a large one should not be held twice
        return _convert(surfaces, options, metres, reading)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _frame(model: Model, options: ImportOptions, warnings: list[str]) -> tuple[float, str]:
    """Metres in a unit, and the axis that points up. An option overrules the file, which may be wrong."""
    metres, up = UNITS[options.units] if options.units else model.metres, options.up or model.up
    if metres is None or up is None:
        wanted = {f"--units {'|'.join(UNITS)}": metres, f"--up {'|'.join(AXES)}": up}
        raise InputError(f"it does not say, so give {' and '.join(key for key in wanted if wanted[key] is None)}")
    if model.metres is not None and not math.isclose(metres, model.metres, rel_tol=1e-4):
        warnings.append(f"the file says that its unit is {model.metres:g} m, and --units overrules it")
    if model.up not in (None, up):
        warnings.append(f"the file says that {model.up} is up, and --up overrules it")
    return metres, up


def _require_precise(surfaces: Sequence[Surface], metres: float) -> None:
    furthest = max(np.abs(surface.vertices).max() for surface in surfaces)
    if (step := np.spacing(np.float32(furthest)) * metres) > 0.01:
        raise InputError(
            f"this far from the origin it can be read only to the nearest {100 * step:.0f} cm: "
            "move it nearer, or save it as OBJ, or as PLY with double coordinates"
        )


def _convert(surfaces: list[Surface], options: ImportOptions, metres: float, reading: Reading) -> Imported:
    rng, cell, up = np.random.default_rng(0), options.cell, options.up or "z"
    area = _area(surfaces, options)
    surfaces = [kept for surface in surfaces if (kept := _near(surface, area))]
    meshed = [] if options.boxes else [surface for surface in surfaces if isinstance(surface, Triangles)]
    if (count := sum(len(surface.triangles) for surface in meshed)) > MAX_TRIANGLES:
        raise InputError(f"{count:,} faces, over the limit of {MAX_TRIANGLES:,}: give a smaller --crop, or --boxes")
    if sum(surface.count(cell / 2) for surface in surfaces) > MAX_SAMPLES:
        raise InputError(f"too much surface for cells of {cell:g} m: check --units, give a larger --cell, or --crop it")
    survey = scatter(surfaces, SURVEY, rng) if surfaces else np.empty((0, 3))
    if not len(survey := survey[_within(survey, area)]):
        raise InputError("there is nothing inside --crop")
    floor = find_floor(survey) if options.floor is None else options.floor
    surfaces = [replace(surface, vertices=surface.vertices - (0, 0, floor)) for surface in surfaces]
    survey[:, 2] -= floor
    turned = f"--up {up[1:] if up.startswith('-') else '-' + up}"
    if not (above := survey[:, 2] > FLOOR_BAND).any():
        raise InputError(f"nothing stands above the floor, at {floor:g} m: give --floor, or {turned} to turn it over")

    cells = gather(_samples(surfaces, area, cell), cell)
    if options.floor is None and is_upside_down(surfaces, survey, cells, cell):
        raise InputError(f"it seems to be upside down: give {turned}, or --floor {floor:g} if it is right as it is")
    is_floor, thrift = cells.indices[:, 2] < 0, OUTLINE_SHARE if meshed else 1
    building = _parts(merge(cells.select(~is_floor), cell, COLOR_BOXES // thrift))
    ground = _ground(cells.select(is_floor), area, cell, FLOOR_COLOR_BOXES // thrift)
    scene = with_object(ground, "building", "building", building)
    if meshed:
        scene.parts["pattern"][1:] = Pattern.OUTLINE  # all but the slab
        scene = replace(scene, meshes=_meshes(surfaces, area), light=MESH_LIGHT)
    fit, below = measure_fit(surfaces, survey[above], building, rng), float(np.mean(survey[:, 2] < -FLOOR_BAND))
    return Imported(scene, area, metres, up, floor, below, fit, tuple(dict.fromkeys(reading.warnings)))


def _meshes(surfaces: Sequence[Surface], area: Area) -> tuple[Mesh, ...]:
    """One for each texture on the floor and on the building. What is outside or underground is cut off."""
    by_texture = defaultdict(list)
    for surface in surfaces:
        if isinstance(surface, Triangles):
            by_texture[surface.texture].append(surface)
    meshes = []
    low, high = (area.x[0] - 1e-3, area.y[0] - 1e-3, -FLOOR_BAND), (area.x[1] + 1e-3, area.y[1] + 1e-3, np.inf)
    for texture, group in by_texture.items():
        vertices, faces = joined(group)
        colors = np.rint(255 * np.concatenate([each.colors[each.triangles].mean(axis=1) for each in group]))
        uv = np.concatenate([each.uv for each in group if each.uv is not None], dtype=np.float32) if texture else None
        whole = Mesh(1, vertices.astype(np.float32), faces.astype(np.uint32), colors.astype(np.uint8), uv, texture)
        for mesh in carve_mesh(whole, low, high)[0]:
            flat = mesh.vertices[:, 2][mesh.faces].max(axis=1) <= FLOOR_BAND
            meshes += selected(mesh, ~flat)
            for floor in selected(mesh, flat):
                # Pressed into a film that keeps its layers in order, under any pad or paint and over the slab.
                floor.vertices[:, 2] = FLOOR_FILM * (1 + 0.9 * np.cbrt(floor.vertices[:, 2] / FLOOR_BAND))
                meshes.append(replace(floor, object=0, solid=False))
    return tuple(meshes)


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
    if not isinstance(surface, Triangles):
        kept = _within(surface.vertices, area)
        return replace(surface, vertices=surface.vertices[kept], colors=surface.colors[kept]) if kept.any() else None
    low, high = np.transpose([area.x, area.y])
    beyond = np.hstack([surface.vertices[:, :2] < low, surface.vertices[:, :2] > high])
    kept = ~np.any(np.all(beyond[surface.triangles], axis=1), axis=-1)
    return replace(surface, triangles=surface.triangles[kept]) if kept.any() else None


def _samples(surfaces: Sequence[Surface], area: Area, cell: float) -> Iterator[Samples]:
    """The floor's are moved to the layer of cells under it, which nothing else is in."""
    for surface in surfaces:
        for samples in surface.cover(cell / 2):
            kept = _within(samples.points, area) & (samples.points[:, 2] >= -FLOOR_BAND)
            points, colors, weights = (column[kept] for column in samples)
            points[points[:, 2] <= FLOOR_BAND, 2] = -cell / 2
            yield Samples(points, colors, weights)


def _ground(cells: Cells, area: Area, cell: float, boxes: int) -> Scene:
    """A slab with no holes, in the floor's usual colour, and paint wherever the floor has another."""
    if not len(cells.keys):
        return bare_scene(area)
    usual = np.median(cells.colors, axis=0)
    scene, paint = bare_scene(area, tuple(usual)), _parts(merge(cells, cell, boxes))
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
