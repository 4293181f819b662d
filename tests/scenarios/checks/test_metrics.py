import numpy as np
import pytest

from flyproof.scenarios.checks.follow import FollowCheck
from flyproof.scenarios.checks.move import MoveCheck
from flyproof.scenarios.metrics import measure, ndtw
from flyproof.scenarios.task import Task

TASK = Task(stages=[MoveCheck(direction="forward", distance=4)])


def test_ndtw_matches_the_textbook_recurrence():
    rng = np.random.default_rng(0)
    for _ in range(20):
        reference, points = (rng.normal(size=(rng.integers(1, 12), 3)) for _ in range(2))
        table = np.full((len(reference) + 1, len(points) + 1), np.inf)
        table[0, 0] = 0
        for i, j in np.ndindex(len(reference), len(points)):
            best = min(table[i, j], table[i, j + 1], table[i + 1, j])
            table[i + 1, j + 1] = np.linalg.norm(reference[i] - points[j]) + best
        assert ndtw(points, reference) == pytest.approx(np.exp(-table[-1, -1] / len(reference)))


def test_a_parallel_flight_has_the_errors_of_its_offset(pilot):
    flight = pilot(y=0.5).to(4).flight(clearance=lambda t: 0.3 + abs(t - 1))
    errors = dict.fromkeys(("navigation_error", "rmse", "ade", "fde"), 0.5)
    others = {"endpoint_success": True, "oracle_success": True, "spl": 1, "least_clearance": 0.3}
    others["time"] = 4 * np.arccos(1 - 2 * 3.5 / 4) / np.pi  # when it came within 0.5 m of where it stayed
    assert measure(flight, pilot().to(4).flight(), TASK) == pytest.approx(
        {**errors, **others, "ndtw": np.exp(-0.5)}, abs=0.01
    )


def test_detours_overshoots_and_slowness_each_show_in_their_own_metric(pilot):
    reference = pilot().to(4).flight()
    assert measure(pilot().to(0, 3).to(4, 0).flight(), reference, TASK)["spl"] == pytest.approx(4 / 8)
    past = measure(pilot().to(8).flight(), reference, TASK)
    assert (past["endpoint_success"], past["oracle_success"], past["spl"]) == (False, True, 0)
    slow = measure(pilot().to(4, seconds=8).flight(rate=240), reference, TASK)
    assert (slow["ndtw"], slow["navigation_error"], slow["fde"]) == pytest.approx((1, 0, 2))


def test_hovering_reaches_an_orbits_endpoint_but_scores_low_on_ndtw(pilot):
    metrics = measure(pilot().wait().flight(), pilot().around(2, 0, 360).flight(), TASK)
    assert metrics["endpoint_success"] and metrics["ndtw"] < 0.1


def test_following_counts_occlusions_and_unflown_time(pilot):
    task = Task(stages=[FollowCheck(track=((0, 3, 0),), duration=20, catch_up=0)])
    flight = pilot().wait(20).flight(target_in_view=lambda t: (t < 4) | ((t >= 6) & (t < 17)))
    metrics = measure(flight, flight, task)
    names = ("time_in_view", "time_in_range", "recovery_rate", "recovery_time")
    assert [metrics[name] for name in names] == pytest.approx([0.75, 1, 0.5, 2])
    assert measure(flight.part(0, 41), flight, task)["time_in_range"] == pytest.approx(0.2)
