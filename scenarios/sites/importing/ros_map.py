"""A ROS occupancy map, as map_server saves it: a picture and a YAML file. All that is not known to be free is solid."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ConfigDict, PositiveFloat
from scipy import ndimage
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.core.settings import Settings, load_yaml, read_limited
from flyproof.scenarios.sites.importing.files import MAX_BYTES, Model, Reading, find_beside, open_image
from flyproof.scenarios.sites.importing.merging import join_cells
from flyproof.scenarios.sites.importing.shapes import solid
from flyproof.scenarios.sites.importing.surfaces import triangles_of

WALL, FLOOR = (0.78, 0.76, 0.7), (0.5, 0.5, 0.5)


class MapFile(Settings):
    model_config = ConfigDict(extra="ignore")

    image: str
    resolution: PositiveFloat  # m a pixel
    origin: tuple[float, float, float]  # x, y and yaw of the picture's lower left corner
    negate: bool = False
    occupied_thresh: float = 0.65
    free_thresh: float = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_ros_map(path: Path, reading: Reading, height: float) -> Model:
    """A map has no heights, so everything is given this one."""
    file = load_yaml(path, MapFile)
    if not (found := find_beside(path, file.image)):
        raise InputError(f"its picture {file.image} was not found")
    levels = np.asarray(open_image(read_limited(found, MAX_BYTES), found.name).convert("RGB"))[::-1].mean(2, np.float32)
    occupancy = levels / 100 if file.mode == "raw" else levels / 255 if file.negate else 1 - levels / 255
    # ROS 2 saves unknown as grey 205 beside a threshold that would read it back as free.
    free = (occupancy < file.free_thresh) & ((levels != 205) | (file.mode != "trinary"))
    occupied = (occupancy > file.occupied_thresh) & (occupancy <= 1)
    if not free.any():
        raise InputError("none of its picture is free: check `negate` and `free_thresh`")
    ((rows, columns),) = ndimage.find_objects((free | occupied).astype(np.uint8))
    # A laser leaves single unknown cells all over an open floor.
    blocked = occupied | ndimage.binary_opening(~free, np.ones((3, 3), bool), border_value=1)
    y, x = np.nonzero(blocked[rows, columns])
    cells = np.column_stack([x + columns.start, y + rows.start, 0 * x])
    boxes = join_cells(cells)
    reading.check_faces(12 * (count := boxes.max(initial=-1) + 1))
    low, high = (np.full((count, 3), start) for start in (np.inf, -np.inf))
    np.minimum.at(low, boxes, cells)
    np.maximum.at(high, boxes, cells + 1)
    frame = np.eye(4)
    frame[:3, :3] = Rotation.from_euler("z", file.origin[2]).as_matrix() * (file.resolution, file.resolution, height)
    frame[:2, 3] = file.origin[:2]
    surfaces = []
    known = np.array([[(columns.start, rows.start, 0)], [(columns.stop, rows.stop, 0)]])
    for kind, color, (lows, highs) in ("box", WALL, (low, high)), ("plane", FLOOR, known):
        matrices, shape = np.tile(np.eye(4), (len(lows), 1, 1)), solid(kind)
        matrices[:, range(3), range(3)], matrices[:, :3, 3] = highs - lows, (lows + highs) / 2
        surfaces.append(triangles_of(shape.vertices, shape.triangles, color).placed(frame @ matrices))
    return Model([*surfaces], 1.0, "z", floor=0.0)
