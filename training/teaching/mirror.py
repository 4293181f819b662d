"""A frame as it would be in a mirrored warehouse, which is a second sample for little work."""

from dataclasses import replace
from typing import Any

import numpy as np

from flyproof.agents.language.intent import Intent
from flyproof.agents.mission.manager import Mission, Situation
from flyproof.agents.mission.prompts import Origin, progress_of, prompt_of
from flyproof.agents.mission.tokens import tokens_of
from flyproof.envs.observation import Observation, Odometry

_PAIRS = {"left": "right", "left_of": "right_of", "leftmost": "rightmost"}
_SWAPS: dict[str, Any] = _PAIRS | {right: left for left, right in _PAIRS.items()}


def has_mirror(intent: Intent) -> bool:
    """Numbering has a hand, and so has a direction that the words leave open."""
    numbered = (
        intent.aisle or intent.verb in ("scan", "face_slot") or (intent.target and intent.target.kind == "loading_door")
    )
    return not numbered and not (intent.verb in ("circle", "turn", "weave") and not intent.direction)


def mirrored(situation: Situation, mission: Mission, observation: Observation) -> Situation:
    """Its landmarks are in the same order."""
    said = {name: getattr(mission.intent, name) for name in ("direction", "place", "relation")}
    intent = replace(mission.intent, **{name: _SWAPS.get(word, word) for name, word in said.items()})
    origin = Origin(_flipped(mission.origin.odometry), mission.origin.time)
    observation, known = replace(observation, odometry=_flipped(observation.odometry)), mission.shown.copy()
    for name in ("at", "velocity", "facing"):
        known[name] = known[name].conj()
    known["swept"] *= -1
    progress = progress_of(intent, origin, observation, mission.surroundings.floor, mission.looked)
    parts = prompt_of(intent), progress, tokens_of(known, intent, origin, observation)[0]
    return Situation._make(part.astype(np.float32) for part in (*parts, situation.scan[::-1], situation.paint[:, ::-1]))


def _flipped(odometry: Odometry) -> Odometry:
    return replace(odometry, position=odometry.position * (1, -1, 1), yaw=-odometry.yaw)
