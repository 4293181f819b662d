"""Replies as models write them, and where each sends the vehicle."""

import math
from contextlib import closing

import numpy as np
import pytest

from flyproof.agents import AgentCard, Decline, Stop
from flyproof.agents.trajectory import anchor
from flyproof.agents.vlm.actions import Action, UnreadableError, plan_of, read_action
from flyproof.agents.vlm.prompt import Prompt, load_prompt
from flyproof.core.errors import InputError
from flyproof.core.frames import turned
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.vehicle import Vehicle
from tests.agents.vlm.pointer import SCENARIOS, verdicts

SHIPPED = load_prompt(None)
FLY = '{"action": "fly", "point": [250, 750], "distance": 2.5}'


@pytest.mark.parametrize(
    "text",
    [
        FLY,
        f"```json\n{FLY}\n```",
        f"The drum {{blue}} is on the left.\n{FLY}\nGood luck!",
        f'<think>Perhaps {{"action": "stop"}}</think>{FLY}',
        f'Not {{"action": "stop"}}, but {FLY}',
        f"[{FLY}]",
        '{"Action": "Fly", "Point": ["250", "750"], "Distance": "2.5 m"}',
        '{"point": {"x": 250, "y": 750}, "distance": 2.5, "label": "drum"}',
    ],
)
def test_an_answer_is_found_whatever_is_round_it(text):
    assert read_action(text, SHIPPED) == Action("fly", (0.25, 0.75), 2.5)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I would not stop here.",
        FLY[:-5],
        FLY.replace("fly", "dance"),
        FLY.replace("250", "1250"),
        FLY.replace("250, ", ""),
        FLY.replace("2.5", "-1"),
        FLY.replace("2.5", "NaN"),
        FLY.replace("2.5", "true"),
        FLY.replace("2.5", '"25 cm"'),
        '{"action": "up", "distance": -2}',
        '{"action": "land"}',
        '{"a":' * 3000,
    ],
    ids=lambda text: text[:70],
)
def test_nothing_is_guessed_from_a_reply_with_no_answer(text):
    with pytest.raises(UnreadableError):
        read_action(text, SHIPPED)


def test_a_point_may_be_in_pixels_with_y_first():
    prompt = Prompt.model_validate({"point_scale": "pixels", "point_order": "yx", "image_size": [1000, 500]})
    assert read_action('{"point": [125, 750], "distance": 1}', prompt).point == (0.75, 0.25)


@pytest.mark.parametrize("fov", [60, 110])
def test_a_point_and_its_distance_lead_to_what_the_pixel_shows(fov):
    """The renderer's depth and ids are the oracle."""
    vehicle = Vehicle.model_validate({"camera": {"fov_deg": fov}})
    episode = make_episode(load_scenario("navigate"), 1, "val", vehicle=vehicle)
    with closing(make_backend("bullet")) as backend:
        seen = Simulation(episode, backend).read(AgentCard(image_size=(320, 200), depth=True, sees_truth=True).request)
    rows, columns = np.nonzero(seen.truth.ids["forward"] == episode.target)
    row, column = rows[len(rows) // 2], int(np.median(columns[rows == rows[len(rows) // 2]]))
    slope = math.hypot(column - 159.5, row - 99.5) / 160 * math.tan(math.radians(fov / 2))
    action = Action("fly", ((column + 0.5) / 320, (row + 0.5) / 200), seen.depth[row, column] * math.hypot(1, slope))
    end = anchor(plan_of(action, seen, Prompt.model_validate({"max_step": 10})), seen.odometry).states[-1]
    camera = np.array(episode.start[:3]) + turned(end[:3] + vehicle.camera.position, episode.start.yaw)
    target = episode.scene.objects[episode.target]
    assert math.dist(camera[:2], target.position[:2]) < target.radius + 0.05
    assert 0 < camera[2] < target.height
    assert end[3] == pytest.approx(math.atan2(end[1], end[0]))


def test_named_moves_go_their_way_and_no_further_than_a_step():
    def step(text):
        return plan_of(read_action(text, SHIPPED), None, SHIPPED)

    assert step('{"action": "right", "distance": 0.5}').values.tolist() == [[0, -0.5, 0, 0]]
    assert step('{"action": "up", "distance": 40}').values.tolist() == [[0, 0, 2, 0]]
    assert step('{"action": "back"}').values.tolist() == [[-1, 0, 0, 0]]
    assert step('{"action": "turn left"}').values.tolist() == [[0, 0, 0, math.pi / 4]]
    assert type(step('{"action": "stop"}')) is Stop
    declined = step('{"action": "decline", "reason": "no pad"}')
    assert (type(declined), declined.reason) == (Decline, "no pad")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("user: Do $task", "task"),
        ("user: Fly well", r"\$instruction"),
        ("user: $instruction for 5$", r"write \$\$"),
        ("histroy: 2", "history"),
        ("history: 0\nhistory_images: 1", "more than history"),
        ("request: {model: other}", "cannot set model"),
        ("image_size: [5000, 100]", "image_size"),
    ],
)
def test_a_mistake_in_a_prompt_file_is_named(tmp_path, text, fault):
    (tmp_path / "prompt.yaml").write_text(text)
    with pytest.raises(InputError, match=fault):
        load_prompt(tmp_path / "prompt.yaml")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_model_that_points_perfectly_passes(scenario):
    assert [verdict.passed for verdict in verdicts(scenario, range(3), "val")] == [True] * 3
