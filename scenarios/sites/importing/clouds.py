"""PCD and PLY point clouds, through Open3D. It reports faults by printing, and may then return stray memory."""

import io
import re
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.scenarios.sites.description import GREY
from flyproof.scenarios.sites.importing.files import MAX_ELEMENTS, Model, Reading
from flyproof.scenarios.sites.importing.surfaces import Cloud


def read_cloud(path: Path, reading: Reading, header: bytes) -> Model:
    """`header` is how the file begins."""
    count = max(map(int, re.findall(rb"(?m)^(?:element \w+|POINTS) +(\d+)", header)), default=0)
    if count > MAX_ELEMENTS:
        raise InputError(f"{count:,} points, over the limit of {MAX_ELEMENTS:,}")
    if text := re.search(rb"(?m)^DATA ascii\s*?\n", header):
        with path.open("rb") as file:
            file.seek(text.end())  # Open3D does not notice when this form is cut short
            if (rows := sum(not line.isspace() for line in file)) < count:
                raise InputError(f"cut short, with {rows:,} of its {count:,} points")
    open3d = import_extra("open3d", "open3d")
    with redirect_stdout(io.StringIO()) as printed:
        # A depth camera's cloud has NaN wherever it saw nothing.
        cloud = open3d.io.read_point_cloud(path, remove_nan_points=True, remove_infinite_points=True)
    warnings = re.findall(r"\[Open3D WARNING\] ([^\x1b\n]*)", printed.getvalue())
    if any(re.match(r"Read (PLY|PCD) failed", warning) for warning in warnings):
        raise InputError(f"damaged, or with no triangles or points. {' '.join(dict.fromkeys(warnings))}")
    reading.warnings += warnings
    points = np.array(cloud.points)
    colors = np.array(cloud.colors).clip(0, 1) if cloud.has_colors() else np.broadcast_to(GREY, points.shape)
    return Model([Cloud(points, colors)] if len(points) else [])
