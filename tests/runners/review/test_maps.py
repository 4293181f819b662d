import numpy as np
import pytest
from PIL import ImageColor
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from flyproof.runners.maps import draw_map, make_chart
from flyproof.runners.maps.footprints import footprints
from flyproof.runners.maps.style import COLORS
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import PART, Shape
from flyproof.scenarios.task import Task

LYING = Rotation.from_euler("y", 90, degrees=True).as_quat()
TURNED = Rotation.from_euler("z", 30, degrees=True).as_quat()


def seen(*rows):
    parts = np.array([(shape, 0, True, 0, at, turn, half, (0, 0, 0)) for shape, at, turn, half in rows], dtype=PART)
    return footprints(parts, np.zeros(2), np.array([5.0, 5.0]), 3.0)


@pytest.mark.parametrize(
    ("shape", "turn", "half", "area"),
    [
        (Shape.BOX, TURNED, (1, 0.5, 0.2), 2),
        (Shape.CYLINDER, TURNED, (0.5, 0.5, 1), np.pi / 4),
        (Shape.CYLINDER, LYING, (0.5, 0.5, 1), 2),
        (Shape.CAPSULE, LYING, (0.5, 0.5, 1), 2 + np.pi / 4),
        (Shape.SPHERE, LYING, (1, 1, 1), np.pi),
    ],
)
def test_a_footprint_has_the_area_of_the_parts_shadow(shape, turn, half, area):
    [footprint] = seen((shape, (1, 2, 1), turn, half))
    assert ConvexHull(footprint.points).volume == pytest.approx(area, rel=0.03)
    assert footprint.points.mean(axis=0) == pytest.approx((1, 2))


def test_the_roof_and_what_is_covered_or_far_away_are_left_out():
    places = {(0, 0, 2): 1, (0, 0, 1): 0.5, (0, 0, 6): 4, (20, 0, 1): 1}
    [top] = seen(*((Shape.BOX, at, (0, 0, 0, 1), (half, half, 0.1)) for at, half in places.items()))
    assert np.abs(top.points).tolist() == [[1, 1]] * 4


def test_a_bare_log_is_drawn_with_x_to_the_right_and_y_up():
    corner = np.array([[100, 50, 1], [108, 50, 1], [108, 54, 1.0]])
    flight, task = Flight(np.array([7.0, 15, 19]), corner), Task(stages=[LandCheck(center=(101, 54, 0), radius=1)])
    chart, picture = make_chart(task, flight), np.asarray(draw_map(task, flight, failed_at=11, size=400), dtype=int)

    def drawn(color):
        rows, columns = np.nonzero(np.abs(picture - ImageColor.getrgb(COLORS[color])).max(axis=2) < 25)
        return chart.center + (np.column_stack([columns, 399 - rows]) + 0.5 - 200) * chart.span / 400

    x, y = drawn("path").T
    assert (np.minimum(abs(y - 50), abs(x - 108)) < 0.2).all() and np.ptp(x) > 7.5 and np.ptp(y) > 3.5
    assert drawn("failure").mean(axis=0) == pytest.approx((104, 50), abs=0.1)
    assert np.median(np.linalg.norm(drawn("target") - (101, 54), axis=1)) == pytest.approx(1, abs=0.1)
