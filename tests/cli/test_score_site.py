"""A real flight against its building."""

import json
from pathlib import Path

import numpy as np
import pytest

from flyproof.cli.main import main

SITE = """
format: 1
floor: {x: [-5, 12], y: [-5, 5]}
solids:
  - {name: rack left, x: [2, 8], y: [1.2, 2.2], z: [0, 3]}
  - {name: rack right, x: [2, 8], y: [-2.2, -1.2], z: [0, 3]}
aisles:
  B: {entry: [2, 0], end: [8, 0], width: 2.4, bays: 3, shelves: [1.2, 2.4]}
targets:
  base: {prop: {kind: pad, color: green, at: [0, 0]}}
starts: [{x: [-2, 1], y: [-1, 1]}]
"""
TASK = """
stages:
  - {check: takeoff}
  - {check: scan, aisle: B, side: left, shelves: 1}
  - {check: land, center: base}
rules:
  - {rule: stand_off, objects: racks, distance: 0.5}
  - {rule: energy, budget: 3}
"""


def fly(y=0.2, yaw=90, watts=150, origin=(0, 0)):
    """Up from the pad, along the aisle at 0.4 m/s, and back."""
    time = np.arange(0, 42, 0.1)
    x = np.interp(time, [4, 6, 23, 31], [0, 1.8, 8.2, 0]) - origin[0]
    across = np.interp(time, [4, 6, 26, 31], [0, y, y, 0]) - origin[1]
    z = np.interp(time, [1, 4, 32, 36], [0.05, 1.2, 1.2, 0.05])
    rows = np.column_stack([time, x, across, z, 0 * time + yaw, 0 * time + 15, 0 * time + watts / 15])
    np.savetxt("log.csv", rows, "%.4f", ",", header="t,x,y,z,yaw_deg,voltage,current", comments="")


@pytest.fixture
def score(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("site.yaml").write_text(SITE)

    def run(*options, task=TASK):
        Path("task.yaml").write_text(task)
        with pytest.raises(SystemExit):
            main(["score", "log.csv", "--task", "task.yaml", "--site", "site.yaml", "--json", *options])
        out, err = capsys.readouterr()
        return err or (json.loads(out)["cause"] or {"key": "pass"})["key"]

    return run


@pytest.mark.parametrize(
    ("flown", "options", "result"),
    [
        ({}, "", "pass"),
        ({"yaw": 0}, "", "scan: read"),
        ({"yaw": 0}, "--vehicle inventory", "pass"),  # which has a camera on each side
        ({"y": 0.6, "yaw": 0}, "--vehicle inventory", "rule: stand_off"),
        ({"y": 1.1}, "", "collision"),
        ({"watts": 400}, "", "rule: energy"),
        ({"watts": 0}, "", "not judged"),
        ({"origin": (30, 1)}, "", "--offset"),
        ({"origin": (30, 1)}, "--offset 30,1,0", "pass"),
    ],
)
def test_a_mission_is_judged_against_the_site(score, flown, options, result):
    fly(**flown)
    assert result in score(*options.split())


def test_a_name_that_the_site_lacks_is_bad_input(score):
    fly()
    for old, new, message in (
        ("B,", "C,", "aisle 'C'"),
        ("shelves: 1", "shelves: 3", "shelf 3"),
        ("base", "bas", "'base'"),
    ):
        assert message in score(task=TASK.replace(old, new))
    assert "face" in score(task="stages: [{check: face, slot: B-03-2}]")
