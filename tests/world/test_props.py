import itertools
import math

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from flyproof.core.errors import InputError
from flyproof.scenarios.geometry import distances
from flyproof.scenarios.world import CLOTHING, COLORS, PROPS, build_warehouse, make_gate, make_hoop, make_pad, make_prop


def test_catalogue_words_and_colours_are_unambiguous():
    words = [word for entry in PROPS.values() for word in (*entry.nouns, *entry.uses)]
    assert len(words) == len(set(words))
    entries = [*PROPS.values(), *(style for styles in CLOTHING.values() for style in styles.values())]
    assert {color for entry in entries for color in entry.colors} == set(COLORS)
    assert min(math.dist(a.rgb, b.rgb) for a, b in itertools.combinations(COLORS.values(), 2)) > 0.4


@pytest.mark.parametrize("kind", PROPS)
def test_a_prop_is_one_piece_on_the_floor_within_its_stated_size(kind, bounds):
    prop = make_prop(kind)
    low, high = bounds(prop.parts[prop.parts["solid"]])
    touching = ((low[:, None] <= high + 1e-6) & (high[:, None] >= low - 1e-6)).all(axis=2)
    assert connected_components(touching)[0] == 1
    assert low[:, 2].min() == pytest.approx(0, abs=0.005)
    assert high[:, 2].max() == pytest.approx(prop.height)
    reach = np.abs([low[:, :2], high[:, :2]]).max()
    assert reach - 1e-9 <= prop.radius <= 1.5 * reach


def test_a_turned_hoop_is_clear_to_exactly_its_inner_radius():
    builder = build_warehouse(np.random.default_rng(0))
    index = builder.add(make_hoop("red", inner_radius=0.7, center_height=1.4), (2, 3), yaw=0.6)
    parts = builder.build().parts
    hoop, center = parts[parts["object"] == index], np.array([2, 3, 1.4])
    assert distances(hoop, center[None]).min() == pytest.approx(0.7, abs=1e-4)
    assert np.allclose((hoop["position"] - center) @ (math.cos(0.6), math.sin(0.6), 0), 0)


def test_a_gate_is_clear_to_exactly_its_opening():
    gate = make_gate("blue", width=2.0, height=1.2, center_height=1.5)
    for point in [(0, 0.9, 1.5), (0, -0.9, 1.5), (0, 0, 2.0), (0, 0, 1.0)]:
        assert distances(gate.parts, np.array([point])).min() == pytest.approx(0.1, abs=1e-4)


@pytest.mark.parametrize(("on_table", "top"), [(False, 0.04), (True, 0.84)])
def test_a_pad_is_solid_at_its_height_out_to_its_radius(on_table, top):
    pad = make_pad("green", radius=0.7, on_table=on_table)
    assert (pad.height, pad.surface_radius) == (pytest.approx(top), 0.7)
    for x in (0.0, 0.69):
        above = np.array([(x, 0, top + 0.1)])
        assert distances(pad.parts[pad.parts["solid"]], above).min() == pytest.approx(0.1, abs=1e-4)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: make_prop("drun"), "Did you mean 'drum'"),
        (lambda: make_prop("drum", "bleu"), "Did you mean 'blue'"),
        (lambda: make_hoop("red", inner_radius=1.0, center_height=0.8), "into the floor"),
    ],
)
def test_bad_props_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
