"""What the public sample cannot show, since it never leaves the ground, is tested on made-up topics."""

import numpy as np
import pytest

from flyproof.scenarios.checks import judge
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.logs.ulog import flight_from
from flyproof.scenarios.task import Task

TIME = np.arange(400) / 50


def local_position(height, **more):
    ones = np.ones(len(TIME))
    stamps = (20e6 + 1e6 * TIME).round().astype(np.uint64)
    topic = {"timestamp": stamps, "x": ones, "y": 2 * ones, "z": -height, "heading": ones / 2}
    return topic | {"xy_valid": ones, "z_valid": ones} | more


@pytest.mark.parametrize(("speed", "passed"), [(0.5, True), (3.0, False)])
def test_a_late_land_detector_does_not_hide_the_speed_of_impact(speed, passed):
    landed = {"timestamp": np.array([19e6, 25.5e6]), "landed": np.array([0, 1])}
    flight = flight_from("log", local_position(np.clip(speed * (4 - TIME), 0, 2)), landed)
    assert [*flight.position[0], flight.yaw[0]] == [1, -2, 2, -0.5]
    verdict = judge(flight, Task(stages=[LandCheck(center=(1, -2, 0), radius=0.5)]))
    assert (verdict.passed, verdict.conditions[1].passed) == (passed, passed)


def test_an_estimator_reset_is_not_motion_and_invalid_samples_are_left_out():
    reset = (TIME > 3).astype(np.uint8)
    jump = {"x": 1 + 5.0 * reset, "xy_reset_counter": reset, "delta_xy[0]": 5.0 * reset, "xy_valid": TIME >= 1}
    flight = flight_from("log", local_position(TIME, **jump), None)
    assert set(flight.position[:, 0]) == {6.0}
    assert len(flight.time) == 350
