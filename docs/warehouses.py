"""Write docs/warehouses.jpg: a view in each of 24 warehouses. Plans and looks take turns, and seeds draw the rest."""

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


def start_view(seed: int) -> Image.Image:
    """Along an aisle, along a cross aisle, or from the open floor towards the doors or the racks."""
    rng = np.random.default_rng(seed)
    plan, look = world.PLANS[seed % len(world.PLANS)], list(world.LOOKS)[seed % len(world.LOOKS)]
    warehouse = world.build_warehouse(rng, plan, "test", look)
    layout = warehouse.layout
    aisle, cross, floor = layout.aisles[rng.integers(len(layout.aisles))], layout.cross_aisles[0], layout.open_floor[0]
    in_aisle = aisle.entry + aisle.direction * rng.uniform(-2.0, 2.0), aisle.end
    in_cross_aisle = cross.entry + cross.direction * rng.uniform(1.0, 4.0), cross.end
    to_doors, to_racks = (cross.entry + cross.direction * 3, layout.doors[0].position), (floor.center, aisle.entry)
    spot, aim = (in_aisle, to_racks, in_cross_aisle, to_doors, to_racks)[seed % 5]
    warehouse.add_worker(world.draw_outfit(rng), world.walk_track(layout.route(aisle.end, cross.entry), 1.2))
    warehouse.scatter_clutter(rng, [world.Circle(spot, 2.0)])
    yaw = math.atan2(aim[1] - spot[1], aim[0] - spot[0]) + rng.uniform(-0.3, 0.3)
    pose = CameraPose(np.array([*spot, rng.uniform(1.2, 2.2)]), Rotation.from_euler("z", yaw).as_quat())
    return Image.fromarray(Renderer(warehouse.build()).render(pose, WIDTH, HEIGHT, 90.0, time=1.0).rgb)


def make_sheet(first: int = 0) -> Image.Image:
    sheet = Image.new("RGB", (COLUMNS * (WIDTH + GAP) - GAP, ROWS * (HEIGHT + GAP) - GAP), "white")
    for number in range(COLUMNS * ROWS):
        row, column = divmod(number, COLUMNS)
        sheet.paste(start_view(first + number), (column * (WIDTH + GAP), row * (HEIGHT + GAP)))
    return sheet


if __name__ == "__main__":
    make_sheet().save(Path(__file__).with_name("warehouses.jpg"), quality=60, optimize=True)
