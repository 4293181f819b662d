import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from flyproof.cli.main import main

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="other people's logs in ../shared are absent")


@pytest.fixture
def score(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("task.yaml").write_text("stages: [{check: pass, center: [4, 0], side: left}]")
    Path("left.csv").write_text("t,x,y,z\n0,0,0,1\n2,4,1,1\n4,8,0,1\n")
    Path("right.csv").write_text("t,x,y,z\n0,0,0,1\n2,4,-1,1\n4,8,0,1\n")

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["score", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_exit_codes_and_one_json_line_a_flight(score):
    assert score("left.csv", "--task", "task.yaml")[0] == 0
    code, out, _ = score("left.csv", "right.csv", "--task", "task.yaml", "--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert (code, [(line["flight"], line["passed"]) for line in lines]) == (
        1,
        [("left.csv", True), ("right.csv", False)],
    )
    assert {"name", "passed", "value", "limit", "unit", "margin", "time", "reason"} <= set(lines[1]["conditions"][0])
    code, out, err = score("absent.csv", "right.csv", "--task", "task.yaml")
    assert (code, err.count("\n")) == (2, 1) and "absent.csv" in err and "FAIL  right.csv  pass: side" in out
    assert score("left.csv")[0] == 2


def test_part_of_a_log_is_judged_and_said_to_be_a_part(score):
    assert score("left.csv", "--task", "task.yaml", "--to", 2)[0] == 1
    assert "not judged: anything outside 0 to 2 s" in score("left.csv", "--task", "task.yaml", "--to", 2)[1]
    assert score("left.csv", "--task", "task.yaml", "--from", 9)[0] == 2


def test_flights_of_one_name_each_get_a_picture(score):
    Path("other").mkdir()
    Path("right.csv").rename("other/left.csv")
    score("left.csv", "other/left.csv", "--task", "task.yaml", "--picture", "maps")
    assert len({Image.open(path).tobytes() for path in Path("maps").iterdir()}) == 2


def test_scoring_imports_nothing_heavy(score):
    command = [sys.executable, "-X", "importtime", "-c", "from flyproof.cli.main import main; main()"]
    done = subprocess.run([*command, "score", "left.csv", "--task", "task.yaml"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "numpy" in imported
    assert not imported & {"scipy", "torch", "numba", "pybullet", "matplotlib", "PIL"}


def test_every_sample_flight_gets_its_expected_verdict_and_cause(score):
    folder = Path(__file__).parents[1] / "scenarios/samples/flights"
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    found = {}
    for name in (row["name"] for row in rows):
        cause = json.loads(score(folder / f"{name}.csv", "--task", folder / f"{name}.yaml", "--json")[1])["cause"]
        found[name] = cause and cause["key"].split(": ")[1]
    assert found == {row["name"]: None if row["passed"] == "true" else row["why"].split(":")[0] for row in rows}


@needs_shared
def test_a_real_airsim_recording(score):
    log = SHARED / "logs/airsim_rec/airsim_rec.txt"
    for west, code in ((1, 0), (-1, 1)):
        points = [[0, 0], [978, 671 * west], [-9, 671 * west]]
        Path("task.yaml").write_text(f"stages: [{{check: lane, points: {points}, half_width: 15, finish: 5}}]")
        assert score(log, "--task", "task.yaml")[0] == code


@needs_shared
def test_a_real_ulog_without_horizontal_position_is_judged_only_on_request(score):
    pytest.importorskip("pyulog")
    log = SHARED / "logs/px4_ulog/sample_log_small.ulg"
    Path("task.yaml").write_text("stages: [{check: turn, direction: left, degrees: 12, drift: 2}]")
    code, _, err = score(log, "--task", "task.yaml")
    assert code == 2 and "xy_valid" in err
    code, out, _ = score(log, "--task", "task.yaml", "--height-only")
    assert code == 0 and "turned 12° left" in out and "not judged: horizontal" in out
    Path("cut.ulg").write_bytes(log.read_bytes()[:200])
    assert score("cut.ulg", "--task", "task.yaml")[0] == 2
