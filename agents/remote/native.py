"""What `flyproof serve` adds to openpi's messages, so that an agent behind it flies exactly as it does in process.

It all travels under the key "flyproof": the card in the metadata, then calls that mirror the methods of `Agent`.
"""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from flyproof.agents.plans import Decline, Move, Moves, Plan, Poses, Steps, Stop, Velocities
from flyproof.agents.tensors import plain_notes
from flyproof.core.frames import Pose
from flyproof.envs.backend import CameraPose, VehicleState
from flyproof.envs.observation import CameraImage, ImuReading, Observation, Odometry, Truth
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.sensors import FORWARD, Intrinsics

KEY = "flyproof"
FORMAT = 1
_PLANS: dict[str, Any] = {kind.__name__: kind for kind in (Velocities, Steps, Moves, Poses, Decline, Stop)}
_FIRST_FIELDS = ("instruction", "time", "odometry", "image", "depth")  # all that a server of 0.2.0 takes


def observation_message(observation: Observation) -> dict[str, Any]:
    """The part of a call that holds it."""
    parts = _parts(observation)
    return {"observation": {name: parts.pop(name) for name in _FIRST_FIELDS}, "sensors": parts}


def _parts(observation: Observation) -> dict[str, Any]:
    cameras = {name: dict(vars(camera)) for name, camera in observation.cameras.items()}
    if FORWARD in cameras:  # sent once
        del cameras[FORWARD]["image"], cameras[FORWARD]["depth"]
    return vars(observation) | {
        "truth": observation.truth and _truth_parts(observation.truth),
        "odometry": vars(observation.odometry),
        "cameras": cameras,
        "imu": observation.imu and vars(observation.imu),
        "history": [_parts(earlier) for earlier in observation.history],
    }


def _truth_parts(truth: Truth) -> dict[str, Any]:
    return truth._asdict() | {
        "state": vars(truth.state),
        "cameras": {name: vars(one) for name, one in truth.cameras.items()},
    }


def _whole_truth(parts: dict[str, Any]) -> Truth:
    cameras = {name: CameraPose(**one) for name, one in parts["cameras"].items()}
    state, delays = VehicleState(**parts["state"]), tuple(parts["delays"])
    return Truth(Pose(*parts["pose"]), state, parts["touching"], delays, parts["ids"], cameras)


def read_observation(call: dict[str, Any]) -> Observation:
    return _whole(call["observation"] | call.get("sensors", {}))


def _whole(parts: dict[str, Any]) -> Observation:
    forward = {"image": parts["image"], "depth": parts["depth"]}
    cameras = {
        name: CameraImage(**(forward | camera | {"intrinsics": Intrinsics(*camera["intrinsics"])}))
        for name, camera in parts.get("cameras", {}).items()
    }
    return replace(
        Observation(**parts),
        odometry=Odometry(**parts["odometry"]),
        intrinsics=Intrinsics(*parts["intrinsics"]) if parts.get("intrinsics") else None,
        cameras=cameras,
        truth=_whole_truth(parts["truth"]) if parts.get("truth") else None,
        imu=ImuReading(**parts["imu"]) if parts.get("imu") else None,
        history=tuple(map(_whole, parts.get("history", ()))),
    )


def plan_message(plan: Plan) -> dict[str, Any]:
    """It is not validated here: a bad plan must fail on the other side for the same cause as in process."""
    kind = next((name for name, each in _PLANS.items() if isinstance(plan, each)), None)
    if kind is None:
        raise TypeError(f"the agent returned {type(plan).__name__}, not Velocities, Steps, Moves, Poses or Stop")
    message: dict[str, Any] = {"kind": kind, "notes": plain_notes(plan.notes)}
    for name in {field.name for field in fields(_PLANS[kind])} - {"notes"}:
        value = getattr(plan, name)
        if name == "moves":
            value = [move.name for move in value]
        elif value is not None and name != "reason":
            value = float(value) if name in ("tilt", "period") else np.asarray(value)
        message[name] = value
    return message


def read_plan(message: Any) -> Plan:
    """Any fault is a `ValueError`."""
    try:
        given = dict(message)
        if "moves" in given:
            given["moves"] = tuple(Move[name] for name in given["moves"])
        return _PLANS[given.pop("kind")](**given)
    except (KeyError, TypeError) as error:
        raise ValueError(f"it holds no plan ({type(error).__name__}: {error})") from error


def episode_message(episode: Episode) -> dict[str, Any]:
    """What generates the episode again, and its start and task, by which to tell that it did."""
    plain = {name: getattr(episode, name) for name in ("scenario", "seed", "split", "opposite", "instruction")}
    models = {name: getattr(episode, name).model_dump_json() for name in ("vehicle", "disturbance", "task")}
    return plain | models | {"start": list(episode.start)}


def read_episode(message: dict[str, Any]) -> Episode:
    """Only a shipped scenario's: a client must not be able to name a file on the server's machine."""
    from flyproof.scenarios.disturbance import Disturbance
    from flyproof.scenarios.scenario import TYPED, load_scenario, make_episode, scenario_names
    from flyproof.scenarios.vehicle import Vehicle

    wordings = ("", None), ("", message["instruction"]), (TYPED, None)
    for suffix, words in wordings if message["scenario"] in scenario_names() else ():
        episode = make_episode(
            load_scenario(message["scenario"] + suffix),
            message["seed"],
            message["split"],
            opposite=message["opposite"],
            vehicle=Vehicle.model_validate_json(message["vehicle"]),
            disturbance=Disturbance.model_validate_json(message["disturbance"]),
            instruction=words,
        )
        if episode_message(episode) == message:
            return episode
    raise LookupError(
        f"a served agent that sees the truth knows only the shipped scenarios, not this {message['scenario']!r}"
    )
