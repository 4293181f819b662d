"""Each convention is worked out by hand for a vehicle at (1, 2, 0.5) that has turned to face the start's left."""

import math
from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents import Stop
from flyproof.agents.registry import load_agent
from flyproof.agents.remote.actions import read_reply
from flyproof.agents.remote.inputs import inputs_of
from flyproof.agents.remote.wiring import ActionWiring, Wiring
from flyproof.agents.trajectory import anchor
from flyproof.core.errors import InputError

QUARTER = math.pi / 2


@pytest.fixture
def seen(observe):
    return observe(position=(1, 2, 0.5), yaw=QUARTER, tilt=-0.5)


@pytest.mark.parametrize(
    ("wiring", "rows", "end"),
    [
        ({"period": 2}, [[0.5, 0.25, 0.1, 0]], [0.5, 3, 0.7, QUARTER]),
        ({"period": 2, "frame": "start"}, [[0.5, 0.25, 0.1, 0.3]] * 2, [3, 3, 0.9, QUARTER + 1.2]),
        ({"kind": "step"}, [[1, 0, 0, QUARTER], [1, 0, 0, 0]], [0, 3, 0.5, math.pi]),
        ({"kind": "step", "frame": "start"}, [[1, 0, 0, QUARTER], [1, 0, 0, 0]], [3, 2, 0.5, math.pi]),
        ({"kind": "pose"}, [[0, 0, 0, 1], [4, 5, 6, 2]], [4, 5, 6, 2]),
        ({"kind": "pose"}, [[1, 2, 0.5, -3]], [1, 2, 0.5, math.tau - 3]),
        ({"kind": "pose", "columns": ["x", "y", "z"]}, [[4, 5, 6]], [4, 5, 6, QUARTER]),
        ({"kind": "pose", "frame": "heading"}, [[1, 0, 0, 1], [2, 1, 0, 1]], [0, 4, 0.5, QUARTER + 1]),
        ({"kind": "step", "axes": "ned", "length": "cm", "angle": "deg"}, [[100, 50, 20, 90]], [1.5, 3, 0.3, 0]),
        ({"kind": "step", "axes": "fru", "yaw": "left"}, [[0, 1, 0, 1]], [2, 2, 0.5, QUARTER + 1]),
        ({"kind": "step", "axes": "rdf"}, [[1, 0.2, 3, 1]], [2, 5, 0.3, QUARTER - 1]),
        ({"kind": "step", "columns": ["skip", "yaw", "skip", "x"]}, [9, 1, np.nan, 2], [1, 4, 0.5, QUARTER + 1]),
        ({"kind": "step", "scale": [2, 1, 1, 1], "offset": [0, 0, 1, 0]}, [[1, 0, 0, 0]], [1, 4, 1.5, QUARTER]),
        ({"kind": "step", "chunk": 2}, [[[1, 0, 0, 0]] * 50], [1, 4, 0.5, QUARTER]),
        ({"kind": "step", "columns": ["x", "stop"]}, [[1, 0], [1, 0.4], [1, 0.9], [1, 0]], [1, 4, 0.5, QUARTER]),
    ],
)
def test_actions_lead_where_their_convention_says(seen, wiring, rows, end):
    plan, last = read_reply({"actions": rows}, ActionWiring(**wiring), seen.odometry)
    assert anchor(plan, seen.odometry).states[-1, :4] == pytest.approx(end)
    assert not last


def test_a_policy_stops_by_a_column_or_a_key_and_tilts_by_a_column(seen):
    wiring = ActionWiring(columns=["x", "tilt", "stop"], angle="deg", stop_key="info::over")
    assert isinstance(read_reply({"actions": [[1, 0, 0.6]]}, wiring, seen.odometry)[0], Stop)
    assert isinstance(read_reply({"actions": [], "info": {"over": True}}, wiring, seen.odometry)[0], Stop)
    assert read_reply({"actions": [[1, -90, 0]]}, wiring, seen.odometry)[0].tilt == pytest.approx(-QUARTER)


def test_the_state_is_given_in_the_servers_axes_and_units(seen):
    seen = replace(seen, odometry=replace(seen.odometry, yaw=QUARTER + math.tau, velocity=np.array([0.1, 0.3, 0.2])))
    state = {"pose": ["x", "y", "z", "yaw", "turned", "sin_yaw"], "more::motion": ["vx", "vy", "vz", "tilt", "zero"]}
    wiring = Wiring.layered({"observation": {"state": state, "axes": "frd", "length": "cm", "angle": "deg"}})
    request = inputs_of(seen, wiring, 0, True).merged()
    assert request["pose"] == pytest.approx([100, -200, -50, -90, -450, -1])
    assert request["more"]["motion"] == pytest.approx([30, 10, -20, math.degrees(-0.5), 0])


def test_images_are_laid_out_as_asked(seen):
    seen = replace(seen, image=np.full((2, 5, 3), [10, 20, 30], np.uint8))
    wanted = {"image": "front", "blank_images": ["wrist"], "image_layout": "chw", "colors": "bgr"}
    request = inputs_of(seen, Wiring.layered({"observation": wanted | {"constants": {"a": 1}}}), 0, True).merged()
    assert request["front"].shape == request["wrist"].shape == (3, 2, 5)
    assert (request["front"][:, 0, 0].tolist(), request["wrist"].any(), request["a"]) == ([30, 20, 10], False, 1)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"action": {"lenght": "cm"}}, "line 4: action.lenght: unknown key. Did you mean 'length'"),
        ({"action": {"axes": "ffu"}}, "three of f, b, l, r, u, d"),
        ({"action": {"columns": ["x", "x"]}}, "x is listed twice"),
        ({"action": {"scale": [1, 2]}}, "2 numbers for 4 columns"),
        ({"observation": {"state": {"s": ["x", "roll"]}}}, "cannot be 'roll'"),
        ({"observation": {"image_size": [0, 10]}}, "greater than 0"),
        ({"training": "finetuned"}, "Did you mean 'fine-tuned'"),
    ],
)
def test_a_bad_file_is_refused_with_the_key(stand_in, agent_file, keys, words):
    with pytest.raises(InputError, match=words):
        load_agent(agent_file(stand_in("openpi", None).url, **keys))
