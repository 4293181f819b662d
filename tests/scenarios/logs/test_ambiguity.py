"""A table that states no frame or unit gets the right verdict, or a refusal that names the option that gives it."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

LAP = "stages: [{check: orbit, center: [%s, 0], radius: 2, direction: %s}]"
TIME = np.arange(141) / 10
ANGLE = 2 * np.pi * TIME / 13


def lap(x=0.0):
    return np.column_stack([x + 2 * np.cos(ANGLE), 2 * np.sin(ANGLE), np.full(len(TIME), 1.5)])


@pytest.fixture
def write(tmp_path):
    def table(header, *columns):
        np.savetxt(tmp_path / "log.csv", np.column_stack(columns), "%.4f", ",", header=header, comments="")
        return tmp_path / "log.csv"

    return table


@pytest.mark.parametrize(
    ("frame", "order", "signs"),
    [("ned", [0, 1, 2], [1, -1, -1]), ("y-up", [0, 2, 1], [1, 1, -1])],
)
def test_a_lap_in_another_frame_never_gets_the_wrong_verdict(write, score, frame, order, signs):
    log = write("t,x,y,z", TIME, lap()[:, order] * signs)
    assert f"--frame {frame}" in score(log, LAP % (0, "counterclockwise")).error
    assert score(log, LAP % (0, "clockwise")).code != 0
    assert [score(log, LAP % (0, way), "--frame", frame).code for way in ("counterclockwise", "clockwise")] == [0, 1]


def test_y_up_is_suspected_even_where_z_stays_above_ground(write, score):
    position, task = lap()[:, [0, 2, 1]] * [1, 1, -1] + [0, 0, 5], LAP.replace("[%s, 0]", "[0, -5]") % "either"
    assert "--frame y-up" in score(write("t,x,y,z", TIME, position), task).error
    turn = Rotation.from_euler("y", ANGLE[:, None]).as_quat()
    assert "turns about a level axis" in score(write("t,x,y,z,qx,qy,qz,qw", TIME, position, turn), task).error


@pytest.mark.parametrize(
    ("frame", "order", "signs", "axis", "sense"),
    [
        ("optical", [1, 2, 0], [-1, -1, 1], "y", -1),
        ("unity", [1, 2, 0], [-1, 1, 1], "y", -1),
        ("unreal", [0, 1, 2], [1, -1, 1], "z", -1),
        ("y-up", [0, 2, 1], [1, 1, -1], "y", 1),
    ],
)
def test_a_named_frame_turns_positions_and_headings_alike(write, score, frame, order, signs, axis, sense):
    task = (LAP % (0, "counterclockwise")).replace("}", ", facing_deg: 5}")
    yaw, position = sense * (ANGLE + np.pi), lap()[:, order] * signs
    turn = Rotation.from_euler(axis, yaw[:, None]).as_quat()
    assert score(write("t,x,y,z,qx,qy,qz,qw", TIME, position, turn), task, "--frame", frame).code == 0
    assert score(write("t,x,y,z,yaw_rad", TIME, position, yaw), task, "--frame", frame).code == 0


@pytest.mark.parametrize(("unit", "step"), [("ms", 1), ("ms", 2), ("ms", 100), ("us", 2000), ("ns", 10**7)])
def test_a_finer_clock_is_never_read_as_seconds(write, score, unit, step):
    ticks = {"ms": 1e3, "us": 1e6, "ns": 1e9}[unit]
    time = np.arange(0, 3, step / ticks)
    height = np.maximum(1.5 - 4.9 * np.maximum(time - 0.5, 0) ** 2, 0.05)
    task = "stages: [{check: land, center: [0, 0, 0], radius: 1}]"
    log = write("timestamp,x,y,z", (time * ticks).round(), 0 * time, 0 * time, height)
    assert f"--units {unit}" in score(log, task).error
    assert score(log, task, "--units", unit).cause == "land: speed"
    dated = write("timestamp,x,y,z", ((time + 1.7e9) * ticks).round(), 0 * time, 0 * time, height)
    assert score(dated, task).cause == "land: speed"


def test_unlabelled_angles_are_read_by_their_values_or_refused(write, score):
    task, hover = "stages: [{check: turn, direction: left, degrees: 90}]", np.tile([0, 0, 1.5], (len(TIME), 1))
    ramp = np.clip(TIME / 12, 0, 1)
    for yaw, code in (
        (1.6123 * ramp, 2),  # a drift in degrees, or the turn in radians
        (88 * ramp, 2),  # the turn in degrees, or a spin in radians
        (170 + 88 * ramp, 0),
        (np.angle(np.exp(1j * (2.5 + 1.55 * ramp))), 0),
        (np.pi / 2 * ramp, 0),
        (0.3 * ramp, 1),  # too little in either
    ):
        result = score(write("t,x,y,z,yaw", TIME, hover, yaw), task)
        assert (result.code, "--units deg" in result.error) == (code, code == 2), yaw[-1]
    assert "compass" in score(write("t,x,y,z,heading_deg", TIME, hover, 90 * ramp), task).error


@pytest.mark.parametrize(("unit", "factor"), [("mm", 1000), ("cm", 100)])
def test_smaller_units_are_never_read_as_metres(write, score, unit, factor):
    for slower in (1, 5):
        log = write("t_s,x,y,z", slower * TIME, factor * lap())
        assert "--units" in score(log, LAP % (0, "either")).error
        assert score(log, LAP % (0, "either"), "--units", unit).code == 0


def test_a_camera_is_not_taken_to_look_along_its_x_axis(write, score):
    camera = Rotation.from_euler("z", ANGLE[:, None] + np.pi) * Rotation.from_matrix(
        [[0, 0, 1], [-1, 0, 0], [0, -1, 0]]
    )
    log = write("t,x,y,z,qx,qy,qz,qw", TIME, lap(), camera.as_quat())
    task = (LAP % (0, "either")).replace("}", ", facing_deg: 5}")
    assert "--nose z" in score(log, task).error
    assert (score(log, task, "--nose", "z").code, score(log, LAP % (0, "either")).code) == (0, 0)


@pytest.mark.parametrize(
    ("lost", "cause"), [((5, 5.5), None), ((5, 8), "gap in the log"), ((14, 99), "gap in the log")]
)
def test_rows_without_a_position_are_counted_and_a_long_run_is_a_gap(write, score, lost, cause):
    time = np.arange(200) / 10
    position = np.vstack([lap(), np.tile(lap()[-1], (59, 1))])
    position[(time > lost[0]) & (time < lost[1])] = np.nan
    result = score(write("t,x,y,z", time, position), LAP % (0, "either"))
    assert result.cause == cause
    assert result.verdict["log"]["notes"] == [
        f"left out {np.isnan(position[:, 0]).sum()} of 200 rows, which had no position"
    ]


def test_a_yaw_beside_north_east_and_up_may_run_either_way(write, score):
    x, y, z = lap().T
    log = write("t,north,east,up,yaw_rad", TIME, x, -y, z, ANGLE + 1.5 * np.pi)
    task = (LAP % (0, "either")).replace("}", ", facing_deg: 5}")
    assert "heading=yaw_rad" in score(log, task).error
    assert [score(log, task, "--columns", f"{role}=yaw_rad").code for role in ("yaw", "heading")] == [0, 1]


@pytest.mark.parametrize(("speed", "cause"), [(0.3, None), (1.5, "land: speed")])
def test_dji_setting_its_height_to_zero_as_the_motors_stop_is_no_fall(write, score, speed, cause):
    true = np.minimum(np.clip(TIME - 1, 0, 3), np.maximum(speed * (13.3 - TIME), 0))
    height = np.round(true + 0.5 * (TIME > 1) * TIME / 14, 1) * (TIME < 14)
    header = "time(millisecond),latitude,longitude,height_above_takeoff(meters), zSpeed(m/s)"
    log = write(
        header, 1000 * TIME, 47 + 0 * TIME, 8 + (TIME > 5) * (TIME < 6) * 1e-4, height, -np.gradient(true, TIME)
    )
    assert score(log, "stages: [{check: land, center: [0, 0, 0], radius: 1}]").cause == cause


@pytest.mark.parametrize(("speed", "cause"), [(0.55, None), (1.5, "land: speed")])
def test_a_barometer_that_wanders_in_a_hover_does_not_discredit_the_velocity(write, score, speed, cause):
    time = np.arange(401) / 10
    true = np.minimum(np.clip(0.5 * (time - 1), 0, 1.5), np.maximum(speed * (38 - time), 0))
    error = 0.3 * np.sin(2 * time) * (time > 5) * (time < 33) + np.clip(1.5 * true, 0, 0.3)
    height = np.round(true + error + 0.1 * (time > 1), 1) * (time < 40)
    header = "time(millisecond),latitude,longitude,height_above_takeoff(meters), zSpeed(m/s)"
    log = write(header, 1000 * time, 47 + 0 * time, 8 + (time == 20) * 1e-6, height, -np.gradient(true, time))
    assert score(log, "stages: [{check: land, center: [0, 0, 0], radius: 1}]").cause == cause


def test_a_row_out_of_order_is_put_right(write, score):
    order = np.arange(len(TIME))
    order[[50, 51]] = 51, 50
    for rows in (order, np.arange(len(TIME))[::-1]):
        assert score(write("t,x,y,z", TIME[rows], lap()[rows]), LAP % (0, "counterclockwise")).code == 0
