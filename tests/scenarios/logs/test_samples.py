"""Logs that release 0.2.0 misread or refused, each with its right result."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "samples/logs"


@pytest.mark.parametrize(
    ("log", "task", "options", "code", "words"),
    [
        ("airdata-lat-lon/flight.csv", "task", "", 0, "x north, y west"),
        ("airsim-two-vehicles/airsim_rec.txt", "task", "", 2, "--vehicle from: Drone1, Drone2"),
        ("airsim-two-vehicles/airsim_rec.txt", "task", "--vehicle Drone1", 0, "Drone1"),
        ("airsim-two-vehicles/airsim_rec.txt", "task", "--vehicle Drone2", 1, "orbit"),
        ("ardupilot-bin/00000001.BIN", "task", "", 0, "XKF1"),
        ("mocap-one-short-row/flight.csv", "task", "", 0, "left out 1 of 67 rows"),
        ("mocap-one-short-row/flight.csv", "task", "--to 12.7", 0, "outside 0 to 12.6 s"),
        ("motive-csv/take.csv", "task", "", 0, "y up"),
        ("motive-csv/renamed.csv", "task", "", 0, "y up"),
        ("px4-gentle-landing-fails/flight.ulg", "task", "", 0, "touchdown at 6.0 s"),
        ("px4-gentle-landing-fails/flight.ulg", "../tables/land", "", 0, "landed at 0.60 m/s"),
        ("px4-hard-landing-passes/flight.ulg", "task", "", 1, "landed at 2.00 m/s"),
        ("rostopic-csv/pose.csv", "task", "", 0, "rostopic"),
        ("tum-sensor-x-up/groundtruth.txt", "task", "", 0, "turned 0°"),
        ("tum-sensor-x-up/groundtruth.txt", "task", "--nose x", 2, "x axis points up"),
        ("ulog2csv-ned/log_vehicle_local_position_0.csv", "task", "", 0, "north-east-down"),
        ("ulog2csv-ned/renamed.csv", "task", "", 0, "north-east-down"),
        ("ulog2csv-ned/renamed.csv", "opposite", "", 1, "orbit: direction"),
        ("tables/drop_ms.csv", "land", "", 2, "--units ms"),
        ("tables/drop_ms.csv", "land", "--units ms", 1, "land: speed"),
        ("tables/no_turn_deg.csv", "turn90", "", 2, "--units deg"),
        ("tables/no_turn_deg.csv", "turn90", "--units deg", 1, "turned 2°"),
    ],
)
def test_a_sample_has_its_right_result(score, log, task, options, code, words):
    if log.endswith((".ulg", ".BIN")):
        pytest.importorskip("pyulog" if log.endswith(".ulg") else "pymavlink")
    result = score(SAMPLES / log, (SAMPLES / log).parent / f"{task}.yaml", *options.split())
    assert (result.code, words in f"{result.verdict}{result.error}") == (code, True), result


@pytest.mark.parametrize("name", ["gentle", "thousands", "iso", "excel_ansi"])
def test_a_gentle_landing_reads_the_same_however_its_time_was_written(score, name):
    result = score(SAMPLES / f"tables/{name}.csv", SAMPLES / "tables/land.yaml")
    start = 5 * (name == "thousands")
    assert (result.code, [one["time"] - start for one in result.conditions.values()]) == (0, [5, 5, 8])
