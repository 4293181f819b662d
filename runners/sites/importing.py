"""From a mesh to the three files of a new site."""

import json
from pathlib import Path

from flyproof.runners.new_files import require_free, write_files
from flyproof.runners.sites.plan import draw_plan
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.sites.description import FORMAT
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.importing import Imported, ImportOptions, import_site
from flyproof.scenarios.sites.importing.conversion import AXES
from flyproof.scenarios.world import save_scene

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
