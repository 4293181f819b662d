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

from flyproof.core.errors import InputError
from flyproof.core.escaping import one_line
from flyproof.runners.maps.footprints import footprints
from flyproof.runners.user_files import require_free, write_files
from flyproof.scenarios.scenario import Scenario, make_episode
from flyproof.scenarios.sites.description import FORMAT
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.importing import Imported, ImportOptions, import_site
from flyproof.scenarios.sites.importing.conversion import AXES
from flyproof.scenarios.sites.targets import TARGET_TASKS
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import save_scene

CUT = 2.0  # m; whatever begins higher, such as the roof, is left out
INCHES = 10.0  # along the longer side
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


def write_site(source: Path, options: ImportOptions, out: Path, force: bool) -> str:
    """Import, write and report. A site file that exists holds someone's work, so even `force` leaves it."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out must name a .yaml file, not {out}.")
    scene, plan = out.with_suffix(".npz"), out.with_suffix(".png")
    if not force:
        require_free([scene, plan])
        if out.exists():
            raise InputError(f"{out} exists: name another file, or keep it and import its scene again with --force.")
    imported = import_site(source, options)
    files = {scene: save_scene(imported.scene), plan: draw_plan(FixedSite("", imported.scene, imported.area, {}, ()))}
    if not out.exists():
        name = json.dumps(scene.name, ensure_ascii=False)
        files[out] = TEMPLATE.format(format=FORMAT, scene=name, **dict(imported.area)).encode()
    write_files(files)
    kept = "" if out in files else f" Kept {out} as it was."
    return "\n".join([*_report(imported, options), f"Wrote {', '.join(map(str, files))}.{kept}"])


def _report(imported: Imported, options: ImportOptions) -> list[str]:
    (x, y), scene = (imported.area.x, imported.area.y), imported.scene
    solid = int(scene.parts["solid"].sum())
    ways = {"missed (surface to boxes)": imported.fit.missed, "added (boxes to surface)": imported.fit.added}
    return [
        *(f"Open3D warns: {warning}" for warning in imported.warnings),
        "Size:  {:.1f} x {:.1f} m, {:.1f} m high; ".format(*scene.size)
        + f"x {x[0]:.1f} to {x[1]:.1f}, y {y[0]:.1f} to {y[1]:.1f}",
        f"Axes:  x, y, z are the file's {', '.join(AXES[options.up])}, in {options.units}",
        f"Floor: {'found' if options.floor is None else 'given'} at {imported.floor:g} m, now z = 0; "
        f"{imported.below:.0%} of the surface is under it and left out",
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
            scenario = Scenario.model_validate({"site": site, "stages": [{"task": task, "targets": [name]}]})
            try:
                for split in splits:
                    make_episode(scenario, 0, split, vehicle=vehicle)
                yield f"  {task:9} yes"
            except InputError as error:
                yield f"  {task:9} no: {one_line(str(error.__cause__).removeprefix(f'{name}: '))}"
