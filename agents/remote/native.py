"""What `flyproof serve` adds to openpi's messages, so that an agent behind it flies exactly as it does in process.

It all travels under the key "flyproof": the card in the metadata, then calls that mirror the methods of `Agent`.
"""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from flyproof.agents.plans import Move, Moves, Plan, Poses, Steps, Stop, Velocities
from flyproof.agents.tensors import plain_notes
from flyproof.envs.observation import Observation, Odometry
from flyproof.scenarios.episode import Episode

KEY = "flyproof"
FORMAT = 1
_PLANS: dict[str, Any] = {kind.__name__: kind for kind in (Velocities, Steps, Moves, Poses, Stop)}


def observation_message(observation: Observation) -> dict[str, Any]:
    return {
        name: value for name, value in vars(observation).items() if name in ("instruction", "time", "image", "depth")
    } | {"odometry": vars(observation.odometry)}


def read_observation(message: dict[str, Any]) -> Observation:
    return replace(Observation(**message), odometry=Odometry(**message["odometry"]))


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
        elif value is not None:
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
    from flyproof.scenarios.scenario import load_scenario, make_episode, scenario_names
    from flyproof.scenarios.vehicle import Vehicle

    if message["scenario"] in scenario_names():
        episode = make_episode(
            load_scenario(message["scenario"]),
            message["seed"],
            message["split"],
            opposite=message["opposite"],
            vehicle=Vehicle.model_validate_json(message["vehicle"]),
            disturbance=Disturbance.model_validate_json(message["disturbance"]),
            instruction=message["instruction"],
        )
        if episode_message(episode) == message:
            return episode
    raise LookupError(
        f"a served agent that sees the truth knows only the shipped scenarios, not this {message['scenario']!r}"
    )
