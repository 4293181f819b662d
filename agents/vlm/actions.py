"""What a model may answer, and the plan that each answer stands for."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from flyproof.agents.plans import Decline, Plan, Steps, Stop
from flyproof.agents.vlm.prompt import Prompt
from flyproof.core.frames import Floats, turned
from flyproof.envs.observation import Observation

POINTED = ("fly", "land")
MOVES = {
    "forward": (1, 0, 0),
    "back": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
TURNS = {"turn_left": 1, "turn_right": -1}
TILTS = {"look_down": -math.pi / 3, "look_ahead": 0.0}
ACTIONS = (*POINTED, *MOVES, *TURNS, *TILTS, "stop", "decline")

USUAL_MOVE = 1.0  # m, for a named move that gives no distance
MAX_DISTANCE = 1000.0  # m
MAX_TEXT = 20_000  # characters at the end of a reply in which its answer is looked for
OVERHEAD = 0.3  # m from straight above a landing point, within which the vehicle comes down
CLIMB, SINK = 0.7, 0.35  # m/s up or down in flight, and down to a landing
PRESS = 0.05  # m by which a landing aims beyond its point, since the camera may be above the feet or below them
YAW_RATE = 1.0  # rad/s
SHORTEST = 1.0  # s for any answer, in which the camera can also tilt


class UnreadableError(ValueError):
    """A reply holds no answer. The message can follow "it could not be read:"."""


@dataclass(frozen=True)
class Action:
    """One answer."""

    name: str
    point: tuple[float, float] | None = None  # as shares of the image's width and height, from its top left corner
    distance: float | None = None  # m
    reason: str = ""


def answer_schema() -> dict[str, Any]:
    """For `response_format`. OpenAI's strict mode needs every key to be required, so unused ones are ignored."""
    properties = {
        "action": {"type": "string", "enum": list(ACTIONS)},
        "point": {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2},
        "distance": {"type": "number"},
    }
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "action", "strict": True, "schema": schema}}


def read_action(text: str, prompt: Prompt) -> Action:
    """From the last JSON object that has an `action` or a `point`, whatever prose, fence or thinking is round it."""
    given = _last_answer(text.rpartition("</think>")[2][-MAX_TEXT:])
    name = re.sub(r"[\s-]+", "_", str(given.get("action", "fly")).strip().lower())
    if name not in ACTIONS:
        raise UnreadableError(f"the action must be one of {', '.join(ACTIONS)}")
    distance = _number(given.get("distance"))
    if name in POINTED:
        if distance is None or not 0 <= distance <= MAX_DISTANCE:
            raise UnreadableError(f"{name} needs a distance in metres, from 0 to {MAX_DISTANCE:g}")
        return Action(name, _point(given.get("point"), prompt), distance)
    if name in MOVES and given.get("distance") is not None and (distance is None or distance < 0):
        raise UnreadableError(f"the distance of {name} must be a number of metres, 0 or more")
    return Action(name, distance=distance, reason=str(given.get("reason") or ""))


def plan_of(action: Action, observation: Observation, prompt: Prompt) -> Plan:
    """A straight line of at most `max_step`, after which the model sees a new picture."""
    if action.name in ("stop", "decline"):
        return Stop() if action.name == "stop" else Decline(action.reason)
    if action.name in TURNS:
        return _step(np.zeros(3), TURNS[action.name] * math.radians(prompt.turn_deg), None, prompt)
    if action.name in TILTS:
        return _step(np.zeros(3), 0.0, TILTS[action.name], prompt)
    if action.name in MOVES:
        metres = USUAL_MOVE if action.distance is None else action.distance
        return _step(min(metres, prompt.max_step) * np.array(MOVES[action.name], dtype=float), 0.0, None, prompt)
    assert action.point is not None and action.distance is not None
    camera, ray = _lift(action.point, observation)
    if action.name == "land":
        return _landing(camera + action.distance * ray, prompt)
    return _step(min(action.distance, prompt.max_step) * ray, _bearing(ray), 0.0, prompt)


def _lift(point: tuple[float, float], observation: Observation) -> tuple[Floats, Floats]:
    """The camera's offset from the vehicle, and the unit ray through the point, both in the heading frame."""
    lens, odometry = observation.intrinsics, observation.odometry
    assert lens is not None
    pixel = point[0] * lens.width - 0.5, point[1] * lens.height - 0.5, 1.0  # a pixel's centre has whole coordinates
    ray = turned(odometry.camera_rotation @ np.linalg.solve(lens.matrix, pixel), -odometry.yaw)
    return turned(odometry.camera_position - odometry.position, -odometry.yaw), ray / np.linalg.norm(ray)


def _landing(place: Floats, prompt: Prompt) -> Steps:
    """Level flight until the place is beneath, with the camera kept on it, and then a slow descent."""
    away, drop = math.hypot(*place[:2]), max(-place[2], 0.0)
    if away > OVERHEAD:
        share = min(1.0, prompt.max_step / away)
        tilt = -math.atan2(drop, (1 - share) * away)
        return _step(np.array([*share * place[:2], 0.0]), _bearing(place), tilt, prompt)
    down = min(drop + PRESS, prompt.max_step)
    return _step(np.array([*place[:2], -down]), 0.0, -math.pi / 2, prompt, SINK)


def _bearing(offset: Floats) -> float:
    """None to speak of for what is nearly straight above or below."""
    return math.atan2(offset[1], offset[0]) if math.hypot(*offset[:2]) > 0.3 * abs(offset[2]) else 0.0


def _step(offset: Floats, turn: float, tilt: float | None, prompt: Prompt, climb: float = CLIMB) -> Steps:
    seconds = max(float(np.linalg.norm(offset)) / prompt.speed, abs(offset[2]) / climb, abs(turn) / YAW_RATE, SHORTEST)
    return Steps(np.array([[*offset, turn]]), seconds, tilt=tilt)


def _last_answer(text: str) -> dict[str, Any]:
    decoder = json.JSONDecoder()
    for brace in reversed(list(re.finditer(r"\{", text))):
        with suppress(ValueError, RecursionError):
            found = {key.lower(): value for key, value in decoder.raw_decode(text, brace.start())[0].items()}
            if found.keys() & {"action", "point"}:
                return found
    raise UnreadableError('it holds no JSON object with an "action"')


def _number(given: object) -> float | None:
    """Models also write "2.5" and "2.5 m"."""
    with suppress(ValueError):
        number = float(str(given).strip().removesuffix("m"))
        return number if math.isfinite(number) else None
    return None


def _point(given: object, prompt: Prompt) -> tuple[float, float]:
    if isinstance(given, dict):
        given = [given.get(axis) for axis in prompt.point_order]
    numbers = [_number(each) for each in given] if isinstance(given, list) else []
    x, y = (numbers if prompt.point_order == "xy" else numbers[::-1]) if len(numbers) == 2 else (None, None)
    width, height = prompt.image_size if prompt.point_scale == "pixels" else (prompt.point_scale,) * 2
    if x is None or y is None or not (0 <= x <= width and 0 <= y <= height):
        order = ", ".join(prompt.point_order)
        raise UnreadableError(f"the point must be [{order}], with x from 0 to {width:g} and y from 0 to {height:g}")
    return x / width, y / height
