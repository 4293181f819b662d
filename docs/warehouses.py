"""Write docs/warehouses.jpg: a view from each of the first 24 warehouses of `test`, none of them chosen by eye."""

import math
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios import world

COLUMNS, ROWS = 4, 6
WIDTH, HEIGHT, GAP = 400, 260, 4


def start_view(seed: int, split: str = "test") -> Image.Image:
    """From an aisle, a cross aisle or the open floor, by turns."""
    rng = np.random.default_rng(seed)
    warehouse = world.build_warehouse(rng, "any", split)
    layout = warehouse.layout
    aisle, cross, floor = layout.aisles[rng.integers(len(layout.aisles))], layout.cross_aisles[0], layout.open_floor[0]
    if seed % 3 == 0:
        spot, aim = aisle.entry - aisle.direction * rng.uniform(-1.0, 2.5), aisle.end
    elif seed % 3 == 1:
        spot, aim = cross.entry + cross.direction * rng.uniform(1.0, 4.0), cross.end
    else:
        spot, aim = np.array(floor.draw_point(rng, 1.5)), (layout.doors[0].position, aisle.entry)[seed % 2]
    beat = layout.route(aisle.end, cross.entry)
    warehouse.add_worker(world.draw_outfit(rng), world.walk_track(beat, 1.2))
    warehouse.scatter_clutter(rng, [world.Circle(spot, 1.5)])
    yaw = math.atan2(aim[1] - spot[1], aim[0] - spot[0]) + rng.uniform(-0.3, 0.3)
    pose = CameraPose(np.array([*spot, rng.uniform(1.2, 2.2)]), Rotation.from_euler("z", yaw).as_quat())
    return Image.fromarray(Renderer(warehouse.build()).render(pose, WIDTH, HEIGHT, 90.0, time=2.0).rgb)


def make_sheet(first: int = 0, split: str = "test") -> Image.Image:
    sheet = Image.new("RGB", (COLUMNS * (WIDTH + GAP) - GAP, ROWS * (HEIGHT + GAP) - GAP), "white")
    for number in range(COLUMNS * ROWS):
        row, column = divmod(number, COLUMNS)
        sheet.paste(start_view(first + number, split), (column * (WIDTH + GAP), row * (HEIGHT + GAP)))
    return sheet


if __name__ == "__main__":
    make_sheet().save(Path(__file__).with_name("warehouses.jpg"), quality=72, optimize=True)
