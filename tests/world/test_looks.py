"""Labels, colours and bodies, as the camera shows them."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import zxingcpp
from PIL import Image
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios import world
from flyproof.scenarios.world.varied.props import FINISHES

HUES = {"red": 0, "orange": 28, "yellow": 55, "green": 125, "blue": 222, "purple": 282}  # degrees


def pose(position, yaw, pitch=0.0):
    return CameraPose(np.array(position), Rotation.from_euler("ZY", (yaw, pitch)).as_quat())


def color_names(pixels):
    """By hue, saturation and value, with no knowledge of the light."""
    hue, saturation, value = np.array(Image.fromarray(pixels[None]).convert("HSV"))[0].T / 255
    apart = np.abs((360 * hue[:, None] - list(HUES.values()) + 180) % 360 - 180)
    names = np.array(list(HUES))[apart.argmin(axis=1)]
    return np.select(
        [value < 0.17, (saturation < 0.3) & (value > 0.4), saturation < 0.3], ["black", "white", ""], names
    )


def darkest_spot(warehouse):
    spots = np.array([warehouse.layout.open_floor[0].draw_point(np.random.default_rng(n), 3.0) for n in range(30)])
    pools = warehouse.look.light.pools
    gain = sum(pool.gain * np.exp(-((spots - pool[:2]) ** 2).sum(axis=1) / pool.radius**2) for pool in pools)
    return spots[gain.argmin()]


def seen_colors(warehouse, prop, spot):
    """The name of each pixel of a prop, seen from a little above."""
    trial = warehouse.copy()
    index = trial.add(prop, spot, 2.4)
    scene = trial.build()
    alone = replace(scene, parts=scene.parts[scene.parts["object"] == index], decals=())
    reach = 1.5 * max(prop.height, 2 * prop.radius)
    frame = Renderer(alone, antialias=False).render(
        pose((spot[0] - reach, spot[1], prop.height / 2 + 0.4 * reach), 0.0, 0.38), 48, 48, 50.0
    )
    return color_names(frame.rgb[frame.ids == index])


@pytest.mark.parametrize("look", world.LOOKS)
def test_labels_are_decoded_from_the_middle_of_an_aisle_in_every_look(look):
    rng = np.random.default_rng(len(look))
    warehouse = world.build_warehouse(rng, "narrow", look=look)
    renderer, labels = Renderer(warehouse.build()), warehouse.layout.labels
    for label in (labels[index] for index in rng.integers(len(labels), size=2)):
        yaw = math.atan2(-label.normal[1], -label.normal[0])
        image = renderer.render(pose(label.code_center + 0.9 * np.array(label.normal), yaw), 640, 480, 90.0).rgb
        [code] = [code for code in zxingcpp.read_barcodes(image) if code.text == label.text]
        corners = np.array([(point.x, point.y) for point in (code.position.top_left, code.position.bottom_right)])
        assert corners.mean(axis=0) == pytest.approx((320, 240), abs=2.0)
        assert corners[1] - corners[0] == pytest.approx([320 * label.code_size / 0.9] * 2, abs=2.0)


def test_a_label_too_long_for_its_code_is_refused():
    assert zxingcpp.read_barcode(world.print_label("ZONE4-AISLE12-07-2").image).text == "ZONE4-AISLE12-07-2"
    with pytest.raises(InputError, match="too long"):
        world.print_label("north warehouse, aisle 12, bay 7")


@pytest.mark.parametrize("look", world.LOOKS)
def test_a_colours_name_stays_true_when_it_is_worn_and_in_the_darkest_corner(look):
    warehouse = world.build_warehouse(np.random.default_rng(len(look)), "cross_dock", look=look)
    spot = darkest_spot(warehouse)
    for color, finish in product(world.COLORS, range(1, FINISHES)):
        names = seen_colors(warehouse, world.make_shaped("drum", color, "steel", finish), spot)
        assert np.mean(names == color) > 0.6, (color, finish, np.unique(names, return_counts=True))


@pytest.mark.parametrize("kind", world.SHAPES)
def test_each_shape_stands_on_the_floor_and_is_mostly_of_its_colour(kind, bounds):
    warehouse = world.build_warehouse(np.random.default_rng(0), "cross_dock", look="distribution")
    color = next(color for color in world.PROPS[kind].colors if color in ("red", "green"))
    props = [world.make_shaped(kind, color, shape, 1) for shape in world.SHAPES[kind]]
    assert len({prop.parts.tobytes() for prop in props}) >= 2
    for prop in props:
        assert bounds(prop.parts)[0][:, 2].min() == pytest.approx(0, abs=0.02) and prop.height < world.HEADROOM
        names = seen_colors(warehouse, prop, warehouse.layout.open_floor[0].center)
        least = 0.3 if kind == "forklift" else 0.5  # its mast, forks and tyres are black
        assert np.mean(names == color) > least, prop.traits


@pytest.mark.parametrize(
    ("kind", "shape", "height", "radius"),
    [("drum", "steel", 0.88, 0.295), ("cone", "traffic", 0.75, 0.3), ("pallet", "euro", 0.144, 0.72)],
)
def test_standard_things_have_their_standard_sizes(kind, shape, height, radius):
    prop = world.make_shaped(kind, "blue", shape)
    assert (prop.height, prop.radius) == pytest.approx((height, radius), abs=0.01)


def test_workers_differ_in_build_but_not_by_what_they_wear(bounds):
    rng = np.random.default_rng(0)
    warehouse = world.build_warehouse(rng, "grid")
    outfit, starts = world.draw_outfit(rng), rng.uniform(-8, 8, (20, 2))
    workers = [warehouse.add_worker(outfit, world.walk_track([start, start + 5], 1.2)) for start in starts]
    heights, radii = np.array([(warehouse.objects[i].height, warehouse.objects[i].radius) for i in workers]).T
    assert 1.55 < heights.min() < heights.max() - 0.25 < 1.75 and np.ptp(radii / heights) > 0.04
    hat = {"headwear": outfit["headwear"]}
    twin = warehouse.add_worker({**world.draw_outfit(rng), **hat}, world.standing_track(starts[0], 0.0))
    assert warehouse.objects[twin].height == heights[0]
    for mover, time in product(warehouse.build().movers, (0.0, 1.0, 1.3)):
        assert bounds(mover.parts_at(time))[0][:, 2].min() == pytest.approx(0, abs=0.04)
