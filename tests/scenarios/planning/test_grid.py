"""The grid search and the distances that it is given, against slower ways of finding the same."""

import math

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.spatial.transform import Rotation

from flyproof.scenarios.geometry import distances
from flyproof.scenarios.planning.distances import SNUG, distance_field
from flyproof.scenarios.planning.grid import Grid
from flyproof.scenarios.planning.limits import NoFlyZone
from flyproof.scenarios.scene import PART, Shape

AXES = np.arange(-3, 3, 0.25), np.arange(-2, 2, 0.25), np.arange(-2, 2, 0.4)
CELLS = np.stack(np.meshgrid(*AXES, indexing="ij"), axis=-1)


@pytest.mark.parametrize("shape", Shape)
def test_distances_are_never_too_long_and_only_a_little_short(shape):
    rng, parts = np.random.default_rng(shape), np.zeros(12, PART)
    parts["shape"], parts["position"] = shape, rng.uniform(-3, 3, (12, 3))
    parts["half_size"] = rng.choice([0.004, 0.05, 0.3, 1.0], (12, 3))
    parts["half_size"][:, 1] = parts["half_size"][:, 1 if shape == Shape.BOX else 0]
    parts["half_size"][:, 2] = parts["half_size"][:, 0 if shape == Shape.SPHERE else 2]
    parts["quaternion"] = [(0, 0, 0, 1)] * 4 + Rotation.random(8, rng=rng).as_quat().tolist()
    short = distances(parts, CELLS).clip(0, 0.9) - distance_field(parts, AXES, 0.9).ravel()
    assert short.min() > -1e-5 and short.max() < 2 * SNUG


@pytest.mark.parametrize("order", [1, -1])
def test_a_zone_with_a_notch_is_inside_where_matplotlib_says(order):
    corners = ((-2.1, -1.6), (2.13, -1.41), (2.21, 1.63), (0.05, -0.3), (-2.2, 1.4))[::order]
    found = NoFlyZone(corners, (-0.5, 0.5)).distances(*AXES)
    inside = Path(corners).contains_points(CELLS.reshape(-1, 3)[:, :2]).reshape(found.shape)
    assert np.array_equal(found == 0, inside & (np.abs(CELLS[..., 2]) <= 0.5))


def test_a_map_from_depth_is_searched_through_its_one_door():
    occupied = np.zeros((60, 50, 1), dtype=bool)
    occupied[30, :35] = occupied[30, 45:] = True  # a wall at x = 6, open from y = 7 to 9
    route = Grid.from_occupancy(occupied, (0, 0, 1.5), 0.2, radius=0.2).route_to((10, 2, 1.5))
    way = route.way((2, 2, 1.5))
    assert way.points[1, 1] > 6.5 and 2 * math.hypot(4, 5) < way.length < 2 * math.hypot(4, 7)
    assert route.costs()[10, 10, 0] == pytest.approx(way.length, rel=0.15) and np.isinf(route.costs()[30, 10, 0])

    occupied[30] = True
    assert Grid.from_occupancy(occupied, (0, 0, 1.5), 0.2, radius=0.2).route_to((10, 2, 1.5)).way((2, 2, 1.5)) is None


def test_a_toll_is_gone_round_and_empty_or_full_maps_are_no_error():
    toll = np.zeros((50, 50, 1))
    toll[20:30, 15:35] = 5.0
    free = np.zeros(toll.shape, dtype=bool)
    ways = [
        Grid.from_occupancy(free, (0, 0, 0), 0.2, 0.2, each).route_to((9, 5, 0)).way((1, 5, 0)) for each in (None, toll)
    ]
    assert ways[0].length == pytest.approx(8) and ways[1].length > 9
    full = Grid.from_occupancy(~free, (0, 0, 0), 0.2, 0.2).route_to((9, 5, 0))
    assert full.way((1, 5, 0)) is None and np.isinf(full.costs()).all()
