"""Made-up episodes in UAV-Flow's format. With UAV_FLOW set to a checkout, the real benchmark as well."""

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from flyproof.cli.main import main
from flyproof.scenarios.checks import judge
from flyproof.scenarios.logs.uav_flow import read_benchmark, task_for

SHARE = np.linspace(0, 1, 41)[1:, None]
LAP = 2 * np.pi * SHARE
# Steps are x, y (to the right) and z in centimetres, and yaw (to the right) in degrees. The target is at (600, 200).
EPISODES = {
    "Turn": ("Turn towards the cat", SHARE * [0, 0, 0, 18]),
    "Rotate": ("Spin 120 degrees to the left", SHARE * [0, 0, 0, -120]),
    "Move": ("Be 3.0 meters from the cat", SHARE * [315, 105, 0, 0]),
    "Shift": ("Fly 4.0 meters at 30 degrees to the right", SHARE * [346, 200, 0, 0]),
    "Ascend/Descend": ("Descend 2.0 meters at 30 degrees", SHARE * [173, 0, -100, 0]),
    "Surround": (
        "Go round the cat at a radius of 6.0 meters in the right sense",
        (1 - np.cos(LAP)) * [600, 200, 0, 0] + np.sin(LAP) * [-200, 600, 0, 0],
    ),
    "Approach": ("Go to the cat's right", SHARE * [600, 400, 0, 0]),
    "Land": ("Land left of the cat", SHARE * [600, 50, -200, 0]),
    "Retreat": ("Leave the cat", SHARE * [-300, -100, 0, 0]),
    "Pass": ("Fly by the cat on the right", SHARE * [900, 600, 0, 0]),
}


@pytest.fixture
def benchmark(tmp_path):
    """The vehicle starts at (1000, 2000, 300), facing along the world's y axis."""
    (tmp_path / "test_jsons").mkdir()
    for number, (instruction, steps) in enumerate(EPISODES.values()):
        episode = {
            "instruction_unified": instruction,
            "initial_pos": [1000, 2000, 300, 0, 90, 0],
            "target_pos": [800, 2600, 0, 0, 0, 0],
            "reference_path_raw": [[1000 - y, 2000 + x, 300 + z, 0, 90 + yaw, 0] for x, y, z, yaw in steps],
        }
        (tmp_path / "test_jsons" / f"{number}.json").write_text(json.dumps(episode))
    classes = {kind: [f"{number}.json"] for number, kind in enumerate(EPISODES)}
    (tmp_path / "classified_instr.json").write_text(json.dumps(classes))
    return tmp_path


def score(benchmark, capsys, change, skip=None):
    (benchmark / "results").mkdir()
    for number, (kind, (_, steps)) in enumerate(EPISODES.items()):
        if kind != skip:
            result = [{"state": [[x, y, z], [0, yaw, 0]]} for x, y, z, yaw in change(steps)]
            (benchmark / "results" / f"{number}.json").write_text(json.dumps(result))
    with pytest.raises(SystemExit) as stop:
        main(["score", str(benchmark / "results"), "--uav-flow", str(benchmark), "--json"])
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    return stop.value.code, {line["class"]: line["cause"]["key"] for line in lines if not line["passed"]}


def test_right_flights_pass_in_every_class(benchmark, capsys):
    assert score(benchmark, capsys, lambda steps: steps) == (0, {})


def test_a_missing_result_is_a_failure(benchmark, capsys):
    assert score(benchmark, capsys, lambda steps: steps, skip="Pass") == (1, {"Pass": "no result"})


@pytest.mark.parametrize(
    "change",
    [lambda steps: steps * [-1, -1, -1, -1], lambda steps: steps[:10], lambda steps: [], lambda steps: steps * np.nan],
    ids=["opposite", "truncated", "empty", "not a number"],
)
def test_wrong_flights_fail_in_every_class(benchmark, capsys, change):
    code, failed = score(benchmark, capsys, change)
    assert (code, set(failed)) == (1, set(EPISODES))


@pytest.mark.skipif("UAV_FLOW" not in os.environ, reason="set UAV_FLOW to a checkout of buaa-colalab/UAV-Flow")
def test_the_real_benchmarks_references_pass_and_spoiled_ones_fail():
    def cut(flight, share):
        effort = np.linalg.norm(np.diff(flight.position, axis=0), axis=1) + np.abs(np.diff(np.unwrap(flight.yaw)))
        rows = np.minimum(np.arange(len(flight.time)), np.searchsorted(np.cumsum(effort), share * effort.sum()))
        return replace(flight, position=flight.position[rows], yaw=flight.yaw[rows])

    def passing(change):
        return Counter(one.kind for one in episodes if judge(change(one.reference), task_for(one)).passed)

    episodes = read_benchmark(Path(os.environ["UAV_FLOW"]))
    assert passing(lambda flight: flight).total() == len(episodes) == 273
    assert not passing(lambda flight: cut(flight, 0))
    assert passing(lambda flight: cut(flight, 0.5)) == {"Pass": 23, "Retreat": 12}
    mirrored = passing(lambda flight: replace(flight, position=flight.position * [1, -1, 1], yaw=-flight.yaw))
    assert mirrored == {"Ascend/Descend": 19, "Move": 15, "Retreat": 12, "Shift": 2, "Approach": 16, "Land": 14}
