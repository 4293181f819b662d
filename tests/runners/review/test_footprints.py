import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw

from flyproof.runners.maps.footprints import footprints
from flyproof.scenarios import world

REACH = np.array([30.0, 30.0])


def painted(scene, path):
    """At 10 cm a pixel."""
    image = Image.new("RGB", (600, 600), "white")
    for shape in footprints(scene.parts, np.zeros(2), REACH, path[:, 2].max() + 1.0, path):
        ImageDraw.Draw(image).polygon(((shape.points + REACH) * 10).ravel().tolist(), ImageColor.getrgb(shape.color))
    return image


def is_red(image, point):
    red, green, blue = image.getpixel(tuple(np.rint((point + REACH) * 10).astype(int).tolist()))
    return red > 200 and green < 140 and blue < 140


@pytest.mark.parametrize("arguments", [{}, {"plan": "grid", "look": "shed"}, {"plan": "narrow", "look": "precast"}])
def test_the_roof_does_not_cover_the_map_of_a_flight_that_reaches_it(arguments):
    builder = world.build_warehouse(np.random.default_rng(0), **arguments)
    spots = np.array([(x, y) for x in (-2.3, 0.4, 2.9) for y in (-2.1, 0.7, 3.2)])
    spots += builder.layout.open_floor[0].center if arguments else 0
    for spot in spots:
        builder.add(world.make_prop("drum", "red"), spot)
    scene = builder.build()
    image = painted(scene, np.linspace((*spots[0], 1.0), (*spots[-1], scene.size[2] - 0.05), 50))
    assert sum(is_red(image, spot) for spot in spots) >= 8  # a lamp that the flight rose past may hide one


def test_a_mezzanine_hides_what_is_under_it_only_from_a_flight_above_it():
    warehouse = world.build_warehouse(np.random.default_rng(0), "mezzanine", look="distribution")
    aisle = min(warehouse.layout.aisles, key=lambda aisle: aisle.headroom)
    spot = aisle.entry + 3 * aisle.direction
    warehouse.add(world.make_prop("drum", "red"), spot)
    scene = warehouse.build()
    # It climbs past the deck's height outside, then flies in.
    way_in = [(*aisle.junctions[0], 5.0), (*aisle.junctions[0], 2.0), (*aisle.entry, 2.0), (*aisle.end, 2.0)]
    assert is_red(painted(scene, np.array(way_in)), spot)
    assert not is_red(painted(scene, np.array([(*aisle.entry, 5.5), (*aisle.end, 5.5)])), spot)
