"""Landings and estimator resets, on made-up logs in which the truth is known."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest

from flyproof.scenarios.checks import judge
from flyproof.scenarios.checks.land import LandCheck
from flyproof.scenarios.logs import read_log
from flyproof.scenarios.task import Task

FINE = np.arange(0, 20, 0.005)
DOWN = 10.0  # s at which it touches down
PAD = Task(stages=[LandCheck(center=(1, -2, 0), radius=0.5)])
ERRORS = {  # of the height estimate, by seconds since touchdown
    "none": lambda since, speed: 0 * since,
    "settles": lambda since, speed: np.interp(since, [-9, -4, 0, 2.5], [0, 0.12, 0.12, 0]),
    "sinks": lambda since, speed: np.interp(since, [0, 0.5, 1.4, 6], [0, -0.35 * min(speed, 0.7), -0.4, 0]),
    "coasts": lambda since, speed: -speed * np.maximum(since, 0) * np.exp(-np.maximum(since, 0) / 1.2),
}


def landing(speeds, error="none", sensors=(), rate=10, lag=2.0, after=None, seed=0):
    """`speeds` are (seconds before touchdown, m/s downwards). `after` gives the true height from then on."""
    since, rng = FINE - DOWN, np.random.default_rng(seed)
    descent = np.interp(-since, *np.transpose(sorted(speeds))) * (since < 0)
    true = np.cumsum(descent[::-1])[::-1] * 0.005 + (0 if after is None else after(since))
    estimate = true + ERRORS[error](since, descent[since < 0][-1])
    stamps, rows = (20e6 + 1e6 * FINE).round(), slice(rng.integers(200 // rate), None, 200 // rate)
    local = {"x": 1.0, "y": 2.0, "z": -estimate[rows], "heading": 0.5, "xy_valid": 1, "z_valid": 1}
    if "velocity" in sensors:
        local["vz"] = -np.gradient(estimate, FINE)[rows] + rng.normal(0, 0.01, len(FINE[rows]))
    topics = {
        "vehicle_local_position": {"timestamp": stamps[rows], **local},
        "vehicle_land_detected": {"timestamp": stamps[::50], "landed": since[::50] >= lag},
    }
    if "accelerometer" in sensors:
        lift = np.convolve(np.gradient(np.gradient(true, FINE), FINE), np.ones(10) / 10, "same")
        lift[:20] = 0
        lift += 9.81 + rng.normal(0, 1.0, len(FINE))
        fields = {f"accelerometer_m_s2[{index}]": -lift * (index == 2) for index in range(3)}
        topics["sensor_combined"] = {"timestamp": stamps, **fields}
    if "range" in sensors:
        topics["distance_sensor"] = {"timestamp": stamps[::10], "current_distance": true[::10] + 0.1, "orientation": 25}
    return topics


@pytest.fixture
def read(writers, tmp_path):
    return lambda topics: read_log(writers.write_ulog(tmp_path / "log.ulg", topics))


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("sensors", [(), ("velocity",), ("velocity", "accelerometer"), ("velocity", "range")])
def test_the_speed_of_impact_is_found_whatever_the_estimate_does_next(read, error, sensors):
    logging = itertools.cycle([(10, 1.0), (50, 7.0), (10, 7.0), (50, 1.0)])
    for seed, (speed, (rate, lag)) in enumerate(zip((0.3, 0.68, 0.9, 0.9, 2.0), logging, strict=False)):
        topics = landing([(0, speed), (3, speed), (5, 0)], error, sensors, rate, lag, seed=seed)
        verdict = judge(read(topics).flight, PAD)
        assert (verdict.cause and verdict.cause.key) == (None if speed < 0.75 else "land: speed"), (speed, rate, lag)
        assert verdict.conditions[1].time == pytest.approx(DOWN, abs=0.45)
        if speed > 0.75:
            assert verdict.conditions[1].value == pytest.approx(speed, rel=0.15)


@pytest.mark.parametrize("sensors", [(), ("velocity",), ("velocity", "accelerometer"), ("velocity", "range")])
@pytest.mark.parametrize(
    "speeds",
    [
        [(0, 0.3), (0.8, 0.3), (1.3, 1.5), (3, 1.5), (4, 0)],
        [(0, 0.2), (1.5, 0.2), (1.6, 0), (4, 0), (4.5, 1.2), (6, 1.2), (7, 0)],
        [(0, 0.05), (1, 1.5), (3, 1.5), (4, 0)],
    ],
    ids=["flare", "low hover", "smooth stop"],
)
def test_braking_in_the_air_is_no_impact(read, speeds, sensors):
    assert judge(read(landing(speeds, sensors=sensors)).flight, PAD).passed


@pytest.mark.parametrize("sensors", [(), ("velocity", "accelerometer")])
def test_a_bounce_and_a_fall_after_disarming_are_not_hidden(read, sensors):
    def hop(since):
        return 0.25 * np.sin(np.pi * np.clip(since / 1.5, 0, 1))

    bounced = landing([(0, 0.6), (3, 0.6), (5, 0)], sensors=sensors, lag=3, after=hop)
    assert judge(read(bounced).flight, PAD).cause.reason.startswith("rose 0.")
    dropped = landing([(0, 4.9), (0.5, 0)], sensors=sensors, lag=-0.5)
    assert judge(read(dropped).flight, PAD).cause.key == "land: speed"


def reset(ref_timestamp, ref_lat):
    """A hover whose estimate jumps 5 m north at 3 s."""
    after = (FINE[::20] > 3).astype(int)
    local = landing([(0, 0)])["vehicle_local_position"] | {"timestamp": 20e6 + 1e6 * FINE[::20]}
    local |= {"x": 1 + 5.0 * after, "xy_reset_counter": after, "delta_xy[0]": 5.0 * after, "delta_xy[1]": 0}
    local |= {"heading": 0.5 + after, "heading_reset_counter": after, "delta_heading": after}
    local |= {"ref_timestamp": np.take(ref_timestamp, after), "ref_lat": np.take(ref_lat, after), "ref_lon": 8.0}
    return {"vehicle_local_position": local | {"xy_valid": FINE[::20] >= 1}}


def test_a_reset_moves_earlier_samples_only_if_the_origin_moved(read):
    corrected = read(reset([1, 1], [47, 47]))
    assert corrected.flight.position[[0, -1], 0].tolist() == [1, 6]
    assert "jumps by up to 5.00 m" in corrected.notes[0] and "left out 10 of 200 rows" in corrected.notes[1]
    assert np.ptp(corrected.flight.yaw) == 0
    for origin in (([1, 2], [47, 46.99995]), ([0, 2], [np.nan, 47])):
        assert set(read(reset(*origin)).flight.position[:, 0]) == {6.0}


@pytest.mark.heavy
def test_the_automatic_landing_in_pyulogs_sample_passes(score):
    if "PYULOG" not in os.environ:
        pytest.skip("set PYULOG to a checkout of PX4/pyulog")
    log = Path(os.environ["PYULOG"]) / "test/sample_px4_events.ulg"
    assert score(log, "stages: [{check: land, center: [0, 0, 0], radius: 0.5}]").code == 0
