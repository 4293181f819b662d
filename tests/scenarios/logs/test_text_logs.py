import csv
import io
from dataclasses import fields

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.logs import LogOptions, as_written, read_flight, read_log, trajectory
from flyproof.scenarios.logs.conversion import to_log
from flyproof.scenarios.logs.text.reading import read_text

CLEAN = "t,x,y,z,yaw,contact\n0.0,1.5,-2.25,0.0,0.5,1\n0.5,1.75,-2.0,1.0,0.75,0\n"
SAVED_AS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "CRLF with a byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "upper case": CLEAN.upper(),
    "title and blank rows": "Flight 7, hall B\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n"),
    "full-width brackets": CLEAN.replace("yaw", "yaw\uff08rad\uff09"),
    "numpy's header": "# " + CLEAN,
    "quoted decimal commas": 't,x,y,z,yaw,contact\n0,"1,5","-2,25",0,"0,5",1\n"0,5","1,75",-2,1,"0,75",0',
    "other order and extra columns": (
        'Z, note, Contact, Yaw, Y, X, Time\n0, "a, b", TRUE, .5, -2.25, 1.5, 0\n1, , FALSE, .75, -2, 1.75, .5\n'
    ),
    "units": "t_ms,x (cm),y [mm],z,yaw_deg,contact\n0,150,-2250,0,28.6478898,1\n500,175,-2000,1,42.9718346,0\n",
    "a row of units": "t,x,y,z,yaw,contact\nms,cm,m,ft,rad,-\n0,150,-2.25,0,0.5,1\n500,175,-2,3.28083990,0.75,0\n",
    "other titles": CLEAN.replace("t,x,y,z,yaw", "Elapsed (sec),pos_x,PosY,Position Z [metres],Yaw angle"),
    "axes with their ways": CLEAN.replace("x,y,z", "x (east),y_north_m,Height"),
    "a row of totals": CLEAN + "Total,3.25,-4.25,1,1.25,1\n",
    "units after spaces": CLEAN.replace(",", " ").replace("t x y z", "t (s) x (m) y [m] z"),
    "ISO times in two zones": CLEAN.replace("0.0,1.5", "2026-03-04T23:59:59.75Z,1.5").replace(
        "0.5,1.75", "2026-03-05T01:00:00.25+01:00,1.75"
    ),
    "clock times past midnight": CLEAN.replace("0.0,1.5", "23:59:59.9,1.5").replace("0.5,1.75", "0:00:00.4,1.75"),
    "a spreadsheet's dates": CLEAN.replace("0.0,1.5", "3/4/2026 11:59:59.5 AM,1.5").replace(
        "0.5,1.75", "3/4/2026 12:00:00 PM,1.75"
    ),
    "points for thousands": "t;x (mm);y (mm);z;yaw;contact\n0;1.500;-2.250;0;0,5;1\n0,5;1.750;-2.000;1;0,75;0\n",
    "spaces for thousands": "t;x (mm);y;z;yaw;contact\n0;1 500;-2,25;0;0,5;1\n0,5;1\xa0750,0;-2;1;0,75;0\n",
    "rows without a position": CLEAN.replace("\n0.5", "\n0.1,nan,nan,nan,,\n0.2\n0.3,#N/A,,,,\n0.5"),
    "a last row cut short": CLEAN + "1.0,2.0,-1",
    "a last row cut in a quote": CLEAN + '1.0,"2.0',
    "zeros from a card that lost power": CLEAN + "1.0,2" + "\0" * 500,
    "the header again, and a footer": CLEAN.replace("\n0.5", "\nt,x,y,z,yaw,contact\n0.5") + "End of log\n",
}


def parse_flight(text, source="log", **options):
    return to_log(source, read_text(source, text, LogOptions(**options)), LogOptions(**options)).flight


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", SAVED_AS)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, name, encoding):
    text = SAVED_AS[name] if encoding == "utf-8" else SAVED_AS[name].removeprefix("\ufeff")
    (tmp_path / "log.csv").write_bytes(text.encode(encoding))
    flight = read_log(tmp_path / "log.csv").flight
    table = np.column_stack([flight.time, flight.position, flight.yaw, flight.contact])
    assert table == pytest.approx(np.array([[0, 1.5, -2.25, 0, 0.5, 1], [0.5, 1.75, -2, 1, 0.75, 0]]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_degree_sign_and_a_name_survive_the_encoding(tmp_path, encoding):
    text = "t;x;y;z;yaw (°);contact;contact_with\n0;0;0;1;0;0;\n1;0;0;1;90;1;Kübel\n"
    (tmp_path / "log.csv").write_bytes(text.encode(encoding))
    flight = read_log(tmp_path / "log.csv").flight
    assert (flight.yaw[1], flight.contact_with[1]) == (pytest.approx(np.pi / 2), "Kübel")


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk", "cp1251"])
def test_a_title_in_another_code_page_does_no_harm(tmp_path, encoding):
    (tmp_path / "log.csv").write_bytes(
        ("Полёт № 7\n" if encoding == "cp1251" else "飛行、七\n").encode(encoding) + CLEAN.encode()
    )
    assert read_log(tmp_path / "log.csv").flight.position.tolist() == [[1.5, -2.25, 0], [1.75, -2, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "log: the file is empty"),
        ("t,x,y,z\n", "no samples"),
        ("t,x,y,z\n0,0,0,0\n", "two or more"),
        ("t,x,y,Höhe\n0,0,0,0\n", "line 1: no column named z"),
        ("hello\n", "no header"),
        (CLEAN + "#REF!,0,0,0,0,0\n", "line 4: t is '#REF!'"),
        (CLEAN + "0.25,0,0,0,0,0\n", "line 4: time runs backwards"),
        (CLEAN + "0.5,0,0,0,0,0\n", "line 4: the same time"),
        (CLEAN + "1,0,0,0,0,2\n", "line 4: contact is '2'"),
        (CLEAN + "1,0,5,0,0,0,0\n", "line 4: has 7 values for 6 columns"),
        ("title\n" + CLEAN + "\n1,0,abc,0,0,0\n", "line 6: y is 'abc'"),
        ('t_ms,x,y,z\n"5,000",0,0,1\n"6,000",0,0,1\n', "line 2: t_ms is '5,000'.* --decimal-mark"),
        ("t,x,y,z\n0,0,0,1500\n0.1,40,0,1500\n0.2,80,0,1500\n", "400 m/s; give --units mm"),
        ("t,lat,lon,alt\n0,473977419,85455938,1500\n0.1,473977419,85455938,1500\n", "--units mm"),
        ("0,0,0,1\n0.1,0,0,1\n", "--columns t,x,y,z"),
        (CLEAN + '1,"0,0,0,0,0\n2,0,0,0,0,0\n', "line 5"),
        ("t,x,y,z,X\n0,0,0,0,1\n", "both x"),
        ("t,x (yd),y,z\n0,0,0,0\n", "unknown unit 'yd'"),
        ("t,x,y,z\n" + "".join(f"{10 * row},0,0,0\n" for row in range(30)), "t_ms"),
        ("0 0 0 0 0 0 0 1\n1 0 0 0 5 0 0 1\n", "line 2: the quaternion"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_flight(text, "log")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(trajectory.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 300 MB"):
        read_log(tmp_path / "big.csv")


@pytest.mark.parametrize("count", [1, 5])
def test_every_field_survives_writing_and_text_stays_text(count):
    rng = np.random.default_rng(0)
    flight = Flight(
        time=np.arange(count) / 10,
        position=rng.normal(size=(count, 3)),
        person_distance=np.full(count, np.inf),
        contact_with=("=1+1", "", 'a, "b"', "'tis", "Kübel")[:count],
        held_up=(("worker 1", 'a, "b"'), (), (), ("forklift",), ())[:count],
        ending=Ending.AGENT_ERROR,
        ending_detail="@SUM(A1)",
        **{name: rng.normal(size=count) for name in ("yaw", "roll", "pitch", "tilt", "clearance", "energy")},
        **{name: rng.random(count) < 0.5 for name in ("contact", "target_in_view", "waiting", "braking")},
    )
    text, written = as_written(flight)
    assert text.startswith("t,x,y,z,yaw,")
    assert not any(cell.startswith(("=", "@")) for row in csv.reader(io.StringIO(text)) for cell in row)
    for field in fields(Flight):
        given = getattr(flight, field.name)
        assert given is not None
        expected = pytest.approx(given, abs=5e-5) if getattr(given, "dtype", None) == np.float64 else given
        assert np.all(getattr(written, field.name) == expected), field.name
    assert as_written(written)[0] == text == as_written(parse_flight(text))[0]


@pytest.mark.parametrize("comment", ["", "# ground truth\n# timestamp tx ty tz qx qy qz qw\n", "# notes\n"])
def test_tum(comment):
    turn = " ".join(map(str, Rotation.from_euler("ZYX", [2.0, 0.3, -0.2]).as_quat()))
    flight = parse_flight(f"{comment}1305031102.1 1 2 3 {turn}\n1305031102.2 1 2 3.5 {turn}\n")
    assert flight.position.tolist() == [[1, 2, 3], [1, 2, 3.5]]
    assert flight.yaw == pytest.approx([2.0, 2.0])


def test_airsim_is_turned_from_north_east_down():
    header = "VehicleName\tTimeStamp\tPOS_X\tPOS_Y\tPOS_Z\tQ_W\tQ_X\tQ_Y\tQ_Z\tImageFile\n"
    rows = "A\t1700000000000\t0\t0\t0\t1\t0\t0\t0\t\nA\t1700000000250\t1\t2\t-3\t0.7071\t0\t0\t0.7071\ta.png;b.png\n"
    flight = parse_flight(header + rows)
    assert [flight.time[1], *flight.position[1], flight.yaw[1]] == pytest.approx([0.25, 1, -2, 3, -np.pi / 2])
    with pytest.raises(InputError, match="--vehicle from: A, B"):
        parse_flight(header + rows + rows.replace("A", "B"))


def test_a_stored_trajectory_with_a_row_that_is_not_whole_is_refused(tmp_path):
    (tmp_path / "trajectory.csv").write_text(CLEAN + "1,0,0\n")
    with pytest.raises(InputError, match="line 4: z is empty"):
        read_flight(tmp_path / "trajectory.csv")


def test_a_last_number_that_was_cut_short_is_no_fall():
    assert parse_flight("t,x,y,z\n0,0,0,12.500\n0.1,0,0,12.500\n0.2,0,0,1").position[:, 2].tolist() == [12.5, 12.5]


def test_options_name_what_the_file_does_not():
    rows = "7,0,100,200,300\n8,500,100,200,400\n"
    units = {"time": "ms", "length": "cm"}
    for text, columns in (
        (rows, "_,t,x,y,z"),
        (rows, "t=2,x=3,y=4,z=5"),
        ("x,Zeit,A,B,Höhe\n" + rows, "t=zeit,x=a,y=B,z=Höhe"),
    ):
        flight = parse_flight(text, columns=tuple(columns.split(",")), units=units)
        assert [flight.time[1], *flight.position[1]] == pytest.approx([0.5, 1, 2, 4])
    ambiguous = "t_ms;x;y;z\n5,000;0;0;1\n6,000;0;0;1\n"
    assert [parse_flight(ambiguous, decimal_mark=mark).time[1] for mark in ".,"] == pytest.approx([6, 0.006])
