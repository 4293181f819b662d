"""One flight in every format, and what goes wrong with each kind of binary file."""

import struct

import numpy as np
import pymap3d
import pytest

from flyproof.core.errors import InputError
from flyproof.scenarios.logs import LogOptions, read_log

TASK = """
stages:
  - {check: move, direction: up, distance: 1.5, heading: keep}
  - {check: orbit, center: [2, 0], radius: 2, direction: counterclockwise, facing_deg: 20}
  - {check: land, center: [0.1, 0.2, 0], radius: 0.6}
"""
NAMES = (
    "plain north_east_down east_north_up tum euroc airsim motive vicon airdata rostopic plotjuggler ulog ulog2csv "
    "ardupilot_bin ardupilot_log tlog tlog_of_fixes ros1_bag ros2_bag mcap tf_bag px4_bag"
)


@pytest.fixture(scope="module")
def logs(writers, tmp_path_factory):
    return writers.write_all(tmp_path_factory.mktemp("formats"), writers.mission())


@pytest.mark.parametrize("name", NAMES.split())
def test_one_flight_gets_one_verdict_in_every_format(writers, logs, score, name):
    flown, flight = writers.mission(), read_log(logs[name]).flight
    assert flight.time - flight.time[0] == pytest.approx(flown.time, abs=1e-5)
    assert np.abs(flight.position - flown.position).max() < 0.02
    assert np.abs(np.angle(np.exp(1j * (flight.yaw - flown.yaw)))).max() < 0.001
    ours, plain = score(logs[name], TASK), score(logs["plain"], TASK)
    assert (ours.code, plain.code) == (0, 0), ours.error
    for key, condition in plain.conditions.items():
        if condition["unit"] in ("m", "m/s"):
            assert ours.conditions[key]["margin"] == pytest.approx(condition["margin"], abs=0.02), key
    assert score(logs[name], TASK.replace("counterclockwise", "clockwise")).cause == "orbit: direction"


@pytest.mark.parametrize("name", ["ulog", "ulog2csv", "ardupilot_bin", "ardupilot_log", "tlog", "px4_bag"])
def test_energy_and_contact_come_from_the_battery_and_the_land_detector(logs, name):
    flight = read_log(logs[name]).flight
    assert flight.energy[-1] == pytest.approx(15 * 12 * 27 / 3600)
    assert flight.time[~flight.contact][[0, -1]] == pytest.approx([1.25, 22.9], abs=0.11)


def test_a_bin_file_reads_as_pymavlink_reads_it_even_when_damaged(logs, tmp_path):
    from pymavlink import DFReader

    with DFReader.DFReader_binary(str(logs["ardupilot_bin"])) as reader:
        theirs = [(m.PN, -m.PE) for m in iter(lambda: reader.recv_match(type="XKF1"), None) if m.C == 0]
    assert read_log(logs["ardupilot_bin"]).flight.position[:, :2] == pytest.approx(np.array(theirs), abs=1e-6)


@pytest.mark.parametrize("name", ["ardupilot_bin", "tlog"])
def test_a_damaged_stretch_and_a_torn_end_cost_only_their_samples(writers, logs, tmp_path, name):
    flown, content, rng = writers.mission(), logs[name].read_bytes(), np.random.default_rng(0)
    for cut in rng.integers(2000, len(content) - 2000, 20):
        (tmp_path / "log").write_bytes(content[:cut] + content[cut + 300 : -7])
        flight = read_log(tmp_path / "log").flight
        assert len(flight.time) > len(flown.time) - 6
        assert np.abs(flight.position[:, 0] - np.interp(flight.time, flown.time, flown.position[:, 0])).max() < 0.02


@pytest.mark.parametrize("name", ["ulog", "ardupilot_bin", "tlog", "ros1_bag", "mcap"])
def test_any_damage_is_bad_input_and_never_a_crash(logs, tmp_path, score, name):
    content, rng = bytearray(logs[name].read_bytes()), np.random.default_rng(1)
    path = tmp_path / logs[name].name
    for length in (16, 100, 700, len(content) // 2):
        path.write_bytes(content[:length])
        assert score(path, TASK).code in (1, 2)
    for _ in range(3):
        for place in rng.integers(16, len(content), 30):
            content[place] = rng.integers(256)
        path.write_bytes(content)
        assert score(path, TASK).code in (0, 1, 2)


def test_one_of_several_vehicles_or_topics_must_be_chosen(writers, tmp_path):
    flown = writers.mission(rate=2)
    path = writers.tlog(tmp_path, flown, systems=(1, 7))
    with pytest.raises(InputError, match="--vehicle from: 1, 7"):
        read_log(path)
    assert read_log(path, LogOptions(vehicle="7")).flight.position[0].tolist() == [5, -5, -5]
    topics = ("/uav1/mavros/local_position/pose", "/uav2/mavros/local_position/pose", "/uav1/setpoint", "/tf")
    path = writers.bag(tmp_path, flown, topics=topics)
    with pytest.raises(InputError, match=f"--topic from: {topics[0]}, {topics[1]}$"):
        read_log(path)
    assert read_log(path, LogOptions(vehicle="uav2")).format.endswith(topics[1])
    assert read_log(path, LogOptions(topic="tf")).format.endswith("base_link in map")
    for options in (LogOptions(vehicle="uav3", topic="uav1"), LogOptions(topic="/odom")):
        with pytest.raises(InputError, match=r"uav3|/odom"):
            read_log(path, options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (np.random.default_rng(0).bytes(5000), "a binary file of no known format"),
        (struct.pack("<500d", *range(500)), "a binary file of no known format"),
        (b"PK\x03\x04" + bytes(50), "zip archive or a spreadsheet"),
        (b"SQLite format 3\0" + bytes(500), "not a readable ROS bag"),
    ],
    ids=["random", "doubles", "zip", "database"],
)
def test_an_unknown_binary_file_is_not_called_a_faulty_table(tmp_path, content, message):
    (tmp_path / "log.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_log(tmp_path / "log.csv")


def test_a_frame_that_the_log_contradicts_is_refused(logs, score):
    assert "states its own frame" in score(logs["ulog"], TASK, "--frame", "enu").error
    assert score(logs["ulog"], TASK, "--frame", "ned").code == 0


def place(home, x, y, more=""):
    latitude, longitude, _ = pymap3d.ned2geodetic(x, -y, 0, *home)
    return f"{{lat: {latitude:.9f}, lon: {longitude:.9f}{more}}}"


@pytest.mark.parametrize("name", ["airdata", "ulog", "tlog_of_fixes", "north_east_down", "plain"])
def test_places_in_latitude_and_longitude(writers, logs, score, name):
    home = writers.HOME
    task = TASK.replace("[2, 0]", place(home, 2, 0)).replace("[0.1, 0.2, 0]", place(home, 0.1, 0.2, ", z: 0"))
    if name in ("north_east_down", "plain"):
        assert "give the task an `origin`" in score(logs[name], task).error
        task += f"origin: {place(home, 0, 0, ', heading_deg: 0' * (name == 'plain'))}"
    result = score(logs[name], task)
    assert result.code == 0, result.error
    assert result.conditions["land: position"]["value"] == pytest.approx(np.hypot(0.1, 0.2), abs=0.01)


def test_a_task_with_an_origin_of_its_own(writers, logs, score):
    """Its x points east from 10 m south of the take-off, so the pole is 12 m along its y."""
    origin = f"origin: {place(writers.HOME, -10, 0, ', heading_deg: 90')}"
    task = TASK.replace("[2, 0]", "[0, 12]").replace("[0.1, 0.2, 0]", place(writers.HOME, 0.1, 0.2, ", z: 0"))
    result = score(logs["airdata"], task + origin)
    assert result.code == 0 and result.conditions["land: position"]["value"] == pytest.approx(0.224, abs=0.01)
    turned = TASK.replace("[2, 0]", "[0, 12]").replace("[0.1, 0.2, 0]", "[0, 10, 1]")
    assert [score(logs["plain"], turned, *more).code for more in ((), ("--offset", "0,10,1,90"))] == [1, 0]
    for center, message in (
        ("[47.397742, 8.545594]", "for degrees write"),
        ("{lat: 8.5456, lon: 47.3977}", "over 100 km"),
        ("{lat: 47.3977}", "a place's lon"),
    ):
        assert message in score(logs["airdata"], TASK.replace("[2, 0]", center)).error
