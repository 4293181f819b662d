"""A UAV-Flow server that is right, examined through files that describe it wrongly."""

import numpy as np
import pytest

from flyproof.cli.main import main

GOALS = {"Turn left": (0, 0, 0, -90), "forward": (200, 0, 0, 0), "left": (0, -200, 0, 0), "up": (0, 0, 100, 0)}


def policy(request):
    goal = next((goal for words, goal in GOALS.items() if words in request["instr"]), (0, 0, 0, 0))
    left = np.subtract(goal, request["proprio"])
    pose = request["proprio"] + np.clip(left / 2, -15, 15)
    return {"actions": [[*pose[:3], np.radians(pose[3])]], "done": bool(np.abs(left).max() < 5)}


def in_degrees(request):
    reply = policy(request)
    return reply | {"actions": np.multiply(reply["actions"], [1, 1, 1, 180 / np.pi])}


def heavy(*case):
    return pytest.param(*case, marks=pytest.mark.heavy)


@pytest.mark.parametrize(
    ("server", "both", "action", "fault"),
    [
        (policy, {}, {"kind": "step"}, "absolute positions read as deltas"),
        heavy(policy, {}, {}, None),
        heavy(policy, {"axes": "flu", "yaw": "right"}, {}, "flipped y:"),
        heavy(policy, {}, {"axes": "flu", "yaw": "right"}, "flipped y:"),
        heavy(policy, {"yaw": "left"}, {}, "flipped yaw"),
        heavy(policy, {"axes": "fld", "yaw": "left"}, {}, "NED"),
        heavy(policy, {"length": "m"}, {}, "centimetres"),
        heavy(in_degrees, {}, {}, "degrees"),
    ],
)
def test_the_fault_in_the_file_is_named(stand_in, agent_file, tmp_path, capsys, server, both, action, fault):
    spec = agent_file(
        stand_in("uavflow", server).url, observation=both | {"image_size": [32, 32]}, action=both | action
    )
    with pytest.raises(SystemExit, match="1" if fault else "0"):
        main(["doctor", "--agent", spec, "--out", str(tmp_path)])
    printed = capsys.readouterr().out
    failures = [line.split(maxsplit=2)[2] for line in printed.splitlines() if line.startswith("  FAIL")]
    assert [line.startswith(fault) for line in failures] == [True] * bool(fault), printed
    assert "proprio" in printed and "it ignores the image" in printed
