"""Making a site from a mesh, drawing its plan, and saying which tasks it can hold."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageDraw

from flyproof.core.errors import InputError
from flyproof.core.escaping import one_line
from flyproof.core.frames import level
from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.runners.maps.footprints import footprints
from flyproof.runners.user_files import require_free, write_files
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.scenario import Scenario, make_episode
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.sites.description import FORMAT, Area
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.importing import Imported, ImportOptions, import_site
from flyproof.scenarios.sites.importing.conversion import AXES, UNITS
from flyproof.scenarios.sites.racking import SiteBuilder
from flyproof.scenarios.sites.targets import TARGET_TASKS
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import save_scene

CUT = 2.0  # m; whatever begins higher, such as the roof, is left out
INCHES = 10.0  # along the longer side
EYE, VIEW = 1.6, (640, 480)  # m above the floor, and pixels
TEMPLATE = """\
# Metres, z up. Read places off the plan; `flyproof site check` says what can be flown.
format: {format}
scene: {scene}
starts:
  - {{x: [{x[0]:.2f}, {x[1]:.2f}], y: [{y[0]:.2f}, {y[1]:.2f}]}}
# targets:
#   pallet stack:
#     region: {{x: [1.0, 2.4], y: [3.0, 4.2], z: [0, 2]}}
#     words: [pallet stack, stack of pallets]
#   dock door:
#     opening: {{at: [6.0, 0.0], yaw_deg: 0, width: 2.4, z: [0, 3]}}
#   blue pad:
#     prop: {{kind: pad, color: blue, at: [-2.0, 1.0]}}
# aisles:
#   A: {{entry: [2.0, 0.0], end: [10.1, 0.0], width: 2.4, bays: 3, shelves: [0.4, 1.6]}}
"""


def draw_plan(site: FixedSite) -> bytes:
    """A PNG."""
    spans = np.array([site.floor.x, site.floor.y])
    reach = np.diff(spans).ravel() / 2
    figure = Figure(figsize=tuple(INCHES * reach / reach.max() + 1.2), dpi=100, layout="constrained")
    axes = figure.subplots()
    shapes = footprints(site.scene.parts[site.scene.parts["solid"]], spans.mean(axis=1), reach, CUT)
    colors = [shape.color for shape in shapes]
    axes.add_collection(PolyCollection([shape.points for shape in shapes], fc=colors, ec="dimgray", lw=0.3))
    for start in site.starts:
        corner, (length, width) = (start.x[0], start.y[0]), np.diff([start.x, start.y]).ravel()
        axes.add_patch(Rectangle(corner, length, width, fill=False, ec="green", ls="--", lw=1.5))
        axes.text(*corner, f" start: {', '.join(start.splits)}", color="green", va="bottom", clip_on=True)
    for aisle in SiteBuilder.of(site).layout.aisles:
        axes.annotate("", aisle.end, aisle.entry, arrowprops={"arrowstyle": "->", "color": "navy"})
        axes.text(*aisle.entry, f" aisle {aisle.name}", color="navy", va="bottom", clip_on=True)
        xs, ys = np.array([label.center[:2] for label in aisle.labels]).T
        axes.scatter(xs, ys, s=14, c="navy", marker="s")
    for name, target in site.targets.items():
        x, y, _ = site.scene.objects[target.index].position
        axes.add_patch(Circle((x, y), target.prop.radius, fill=False, ec="crimson", lw=1.5))
        axes.text(x, y + target.prop.radius, name, color="crimson", ha="center", va="bottom", parse_math=False)
    axes.set(xlim=spans[0], ylim=spans[1], aspect="equal", xlabel="x, m", ylabel="y, m", title=f"Below {CUT:g} m")
    for axis, half in zip((axes.xaxis, axes.yaxis), reach, strict=True):
        axis.set_major_locator(MaxNLocator(max(2, round(24 * half / reach.max())), steps=[1, 2, 5]))
    axes.grid(alpha=0.4)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def draw_views(scene: Scene, area: Area) -> bytes:
    """A PNG of what a vehicle would see all round it, from an open place near the middle."""
    grid = np.stack(np.meshgrid(np.linspace(*area.x, 17), np.linspace(*area.y, 17), [EYE]), axis=-1).reshape(-1, 3)
    room = distances(scene.parts[scene.parts["solid"] & (scene.parts["object"] > 0)], grid)
    eye = grid[np.argmax(room.clip(max=2.0) - 0.15 * np.linalg.norm(grid - grid.mean(axis=0), axis=1))]
    renderer, sheet = Renderer(scene, antialias=True), Image.new("RGB", (2 * VIEW[0], 2 * VIEW[1]))
    for number, heading in enumerate(("+x", "+y", "-x", "-y")):
        view = Image.fromarray(renderer.render(CameraPose(eye, level(number * np.pi / 2)), *VIEW, 90).rgb)
        caption = f"Towards {heading}, from x {eye[0]:.1f}, y {eye[1]:.1f}"
        ImageDraw.Draw(view).text((8, 6), caption, font_size=16, stroke_width=2, stroke_fill="black")
        sheet.paste(view, (number % 2 * VIEW[0], number // 2 * VIEW[1]))
    picture = io.BytesIO()
    sheet.save(picture, "PNG")
    return picture.getvalue()


def write_site(source: Path, options: ImportOptions, out: Path, force: bool) -> str:
    """Import, write and report. A site file that exists holds someone's work, so even `force` leaves it."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out must name a .yaml file, not {out}.")
    scene, plan, view = out.with_suffix(".npz"), out.with_suffix(".png"), out.with_name(f"{out.stem}-view.png")
    if source.resolve() == out.resolve():
        raise InputError(f"--out names the map itself, {source}: give another name.")
    if not force:
        require_free([scene, plan, view])
        if out.exists():
            raise InputError(f"{out} exists: name another file, or keep it and import its scene again with --force.")
    imported = import_site(source, options)
    files = {scene: save_scene(imported.scene), plan: draw_plan(FixedSite("", imported.scene, imported.area, {}, ()))}
    files[view] = draw_views(imported.scene, imported.area)
    if not out.exists():
        name = json.dumps(scene.name, ensure_ascii=False)
        files[out] = TEMPLATE.format(format=FORMAT, scene=name, **dict(imported.area)).encode()
    write_files(files)
    kept = "" if out in files else f" Kept {out} as it was."
    return "\n".join([*_report(imported, options), f"Wrote {', '.join(map(str, files))}.{kept}"])


def _report(imported: Imported, options: ImportOptions) -> list[str]:
    (x, y), scene = (imported.area.x, imported.area.y), imported.scene
    solid = int(scene.parts["solid"].sum())
    unit = next((name for name in UNITS if np.isclose(UNITS[name], imported.metres)), f"units of {imported.metres:g} m")
    triangles, textures = (
        sum(len(mesh.faces) for mesh in scene.meshes),
        {mesh.texture for mesh in scene.meshes} - {None},
    )
    drawn = f"Mesh:  {triangles:,} triangles and {len(textures)} textures are drawn and hit, and boxes outline them"
    ways = {"missed (surface to boxes)": imported.fit.missed, "added (boxes to surface)": imported.fit.added}
    return [
        *(f"Note:  {one_line(warning)}" for warning in imported.warnings),
        "Size:  {:.1f} x {:.1f} m, {:.1f} m high; ".format(*scene.size)
        + f"x {x[0]:.1f} to {x[1]:.1f}, y {y[0]:.1f} to {y[1]:.1f}",
        f"Axes:  x, y, z are the file's {', '.join(AXES[imported.up])}, in {unit}",
        f"Floor: {'found' if options.floor is None else 'given'} at {imported.floor:g} m, now z = 0; "
        f"{imported.below:.0%} of the surface is under it and left out",
        *[drawn] * bool(triangles),
        f"Boxes: {solid:,} solid, {len(scene.parts) - solid:,} of floor paint, from {options.cell:g} m cells",
        *(
            f"Fit:   {way}: mean {100 * gap.mean:.1f} cm, 95% within {100 * gap.p95:.1f}, worst {100 * gap.worst:.1f}"
            for way, gap in ways.items()
        ),
    ]


def describe_targets(site: FixedSite, vehicle: Vehicle) -> Iterator[str]:
    """Lines to print. "yes" means that an episode was made in every split that has starts."""
    splits = dict.fromkeys(split for start in site.starts for split in start.splits)
    yield f"{len(site.scene.parts):,} parts, {len(site.targets)} targets, starts for {', '.join(splits)}"
    for name, target in site.targets.items():
        (x, y, _), prop = site.scene.objects[target.index].position, target.prop
        yield f"{one_line(name)}: at x {x:.2f}, y {y:.2f}; radius {prop.radius:.2f}, top {prop.height:.2f}"
        for task in TARGET_TASKS:
            yield _tried({"task": task, "targets": [name]}, site, vehicle, name)
    for aisle in SiteBuilder.of(site).layout.aisles:
        texts = [label.text for label in aisle.labels]
        yield f"aisle {aisle.name}: {aisle.length:.1f} m long; {len(texts)} labels, {texts[0]} to {texts[-1]}"
        yield _tried({"task": "scan", "aisles": [aisle.name]}, site, vehicle, aisle.name)


def _tried(stage: dict[str, object], site: FixedSite, vehicle: Vehicle, name: str) -> str:
    scenario = Scenario.model_validate({"site": site, "stages": [stage]})
    try:
        for split in dict.fromkeys(split for start in site.starts for split in start.splits):
            make_episode(scenario, 0, split, vehicle=vehicle)
    except InputError as error:
        return f"  {stage['task']:9} no: {one_line(str(error.__cause__).removeprefix(f'{name}: '))}"
    return f"  {stage['task']:9} yes"
