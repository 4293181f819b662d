"""An episode's stages as a teacher holds them: each with its intent and the legs that fly it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from flyproof.agents.language.intent import Intent
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.legs.approach import ApproachLeg
from flyproof.scenarios.legs.control import UntilLeg
from flyproof.scenarios.legs.planned import FlyToLeg, HoldLeg
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.legs.trail import TrailLeg
from flyproof.scenarios.reference import Leg, Reference
from flyproof.training.language.labels import changes_of, first_intents

BRAKING = 1.0  # s by which a hold outlasts the time that is asked
LOOK_IN = 3.0  # m that it flies into an aisle before it says that something is not there


@dataclass(frozen=True, eq=False)
class Stage:
    intent: Intent
    reference: Reference
    target: int | None = None  # index into scene.objects
    until: float = math.inf  # when the flight ends, or the words change


def stages_of(episode: Episode) -> list[Stage]:
    """A stage that is carried on after a change appears again, with its own intent."""
    ends = np.cumsum([phase.legs for phase in episode.phases]).tolist()
    legs = [episode.reference.legs[end - phase.legs : end] for phase, end in zip(episode.phases, ends, strict=True)]
    targets, rules = [phase.target for phase in episode.phases], episode.task.rules
    until = rules.duration if rules and rules.duration else math.inf
    stages = [_stage(*each, until) for each in zip(first_intents(episode), legs, targets, strict=False)]
    for intents, own, target in zip(changes_of(episode), legs[len(stages) :], targets[len(stages) :], strict=True):
        for intent in intents:
            if intent.verb == "carry_on":
                stages.append(replace(stages[0], until=until))
            else:
                stages.append(_stage(intent, own[:1] if intent.verb == "hold" else own, target, until))
    return stages


def _stage(intent: Intent, legs: tuple[Leg, ...], target: int | None, until: float) -> Stage:
    if isinstance(first := legs[0], UntilLeg):
        legs, until = first.legs, first.time
    if intent.verb == "hold" and isinstance(first, HoldLeg):
        return Stage(intent, Reference((replace(first, seconds=(intent.seconds or 0.0) + BRAKING),)))
    # No picture shows how long a pause has lasted, so the mission manager makes those between stages.
    legs = tuple(_open_ended(leg) for leg in legs if not isinstance(leg, PauseLeg | HoldLeg))
    if Reference(legs).declines and isinstance(first, FlyToLeg) and first.yaw is not None:
        x, y, z = first.goal
        inside = x + LOOK_IN * math.cos(first.yaw), y + LOOK_IN * math.sin(first.yaw), z
        if first.airspace.room(np.array(inside)) > 0.2:
            legs = (replace(first, goal=inside), *legs[1:])
    return Stage(intent, Reference(legs), target, until)


def _open_ended(leg: Leg) -> Leg:
    """The words do not say for how long to follow, and a policy with a memory need not always search to the left."""
    if isinstance(leg, TrailLeg):
        return replace(leg, duration=math.inf)
    if isinstance(leg, ApproachLeg):
        return replace(leg, searches=False, until=leg.until and math.inf)
    return leg
