"""How far away labels and aisle signs can be read in rendered frames. docs/reference/warehouse.md has the results."""

import math
import sys

import numpy as np
import zxingcpp
from PIL import Image
from scipy.spatial.transform import Rotation

from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios import world

CAMERAS = ((640, 480, 90.0), (640, 480, 70.0), (1280, 960, 90.0))
DISTANCES = (0.6, 0.9, 1.1, 1.3, 1.5, 1.8, 2.2, 2.6)
SIGN_DISTANCES = (6, 8, 10, 12, 15, 18)
LETTERS = "ABCDEFGHJKLMN"


def level_pose(position, yaw):
    return CameraPose(np.array(position), Rotation.from_euler("z", yaw).as_quat())


def label_is_read(rng, renderer, label, distance, camera):
    """From up to 0.3 m to either side of it and 0.2 m above or below, facing the rack within 10 degrees."""
    normal = np.array(label.normal)
    offset = np.cross(normal, (0, 0, rng.uniform(-0.3, 0.3))) + np.array([0, 0, rng.uniform(-0.2, 0.2)])
    yaw = math.atan2(-normal[1], -normal[0]) + math.radians(rng.uniform(-10, 10))
    image = renderer.render(level_pose(label.code_center + normal * distance + offset, yaw), *camera).rgb
    return label.text in [code.text for code in zxingcpp.read_barcodes(image, zxingcpp.BarcodeFormat.QRCode)]


def read_sign(renderer, sign, position, yaw, look, side=224):
    """The letter whose print is most like the sign's patch of the frame, whether or not something hides it."""
    image = renderer.render(level_pose(position, yaw), side, side, 90.0).rgb
    right = np.cross((0, 0, 1), sign.normal)
    corners = [(-1, 1), (-1, -1), (1, -1), (1, 1)]
    points = [sign.center + right * x * sign.size[0] / 2 + np.array([0, 0, z * sign.size[1] / 2]) for x, z in corners]
    seen = Rotation.from_euler("z", -yaw).apply(np.array(points) - position)
    quad = side / 2 * (1 - seen[:, 1:] / seen[:, :1])
    patch = Image.fromarray(image).convert("L").transform((16, 16), Image.QUAD, quad.ravel().tolist(), Image.BILINEAR)
    prints = [Image.fromarray(world.print_sign(letter, *look.sign).image).convert("L") for letter in LETTERS]
    likeness = [np.corrcoef(np.ravel(patch), np.ravel(each.resize((16, 16), Image.BOX)))[0, 1] for each in prints]
    return LETTERS[int(np.argmax(likeness))]


def sign_views(rng, layout, distance):
    """Each hanging sign's face, from that far along the centre line of a cross aisle that its aisle opens on."""
    for cross in layout.cross_aisles:
        for sign in layout.signs:
            area, normal = world.area_of(cross), np.array(sign.normal[:2])
            if sign.names == "aisle" and abs(normal @ cross.direction) > 0.9 and area.clearance(sign.center) < 0:
                along = np.subtract(sign.center[:2], cross.entry) @ cross.direction
                spot = cross.entry + along * cross.direction + normal * distance
                if area.clearance(spot) < -0.5:
                    yield sign, np.array([*spot, rng.uniform(1.3, 2.0)]), math.atan2(-normal[1], -normal[0])


def main(warehouses):
    labels, signs = {}, {}
    for seed in range(warehouses):
        rng = np.random.default_rng(seed)
        plan, look = world.PLANS[seed % len(world.PLANS)], list(world.LOOKS)[seed % len(world.LOOKS)]
        warehouse = world.build_warehouse(rng, plan, look=look)
        layout, renderer = warehouse.layout, Renderer(warehouse.build())
        for distance in DISTANCES:
            pool = [label for aisle in layout.aisles if aisle.width > distance + 0.3 for label in aisle.labels]
            for camera in CAMERAS if pool else ():
                for index in rng.integers(len(pool), size=3):
                    read = label_is_read(rng, renderer, pool[index], distance, camera)
                    labels.setdefault((camera, distance), []).append(read)
        for distance in SIGN_DISTANCES:
            views = list(sign_views(rng, layout, distance))
            for index in rng.permutation(len(views))[:4]:
                sign, position, yaw = views[index]
                right = read_sign(renderer, sign, position, yaw, warehouse.look) == sign.text
                signs.setdefault(distance, []).append(right)
    for camera in CAMERAS:
        print(camera, *(f"{d} m: {sum(labels[camera, d])}/{len(labels[camera, d])}" for d in DISTANCES), sep="  ")
    print("signs", *(f"{distance} m: {sum(read)}/{len(read)}" for distance, read in sorted(signs.items())), sep="  ")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 36)
