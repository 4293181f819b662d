"""One flight's stages, and what the networks are told at each frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.language.intent import Intent, Referent
from flyproof.agents.mission.landmarks import Landmarks
from flyproof.agents.mission.prompts import Origin, progress_of, prompt_of
from flyproof.agents.mission.surroundings import PAINT_SIDE, Surroundings
from flyproof.agents.mission.tokens import tokens_of
from flyproof.agents.vision.percept import Percept
from flyproof.agents.vocabulary import COLORS
from flyproof.envs.observation import Observation

ON_CIRCLE = 0.5  # m outside a circle within which flying round counts
USUAL_RADIUS = 2.0  # m
RULES = ("ceiling", "speed_limit", "from_people", "from_racks")


class Situation(NamedTuple):
    """All that the rewriter is told."""

    prompt: NDArray[np.float32]
    progress: NDArray[np.float32]
    landmarks: NDArray[np.float32]  # (TOKENS, TOKEN_WIDTH)
    scan: NDArray[np.float32]  # (SECTORS, bands), in metres
    paint: NDArray[np.float32]  # (PAINT_SIDE, PAINT_SIDE)

    def batch(self) -> dict[str, NDArray[np.float32]]:
        """Each part by name, as a batch of one."""
        return {name: part[None] for name, part in self._asdict().items()}


@dataclass
class _Stage:
    intent: Intent
    origin: Origin | None = None  # None until it begins
    headings: tuple[float, float] = (math.inf, -math.inf)  # the least and the greatest since


class Mission:
    def __init__(self) -> None:
        self.landmarks, self.surroundings = Landmarks(), Surroundings()
        self.shown = self.landmarks.rows  # those that the last situation's rows stand for
        self.finished = 0  # stages
        self._stages: list[_Stage] = []  # the first is active
        self._set_aside: list[_Stage] = []

    @property
    def intent(self) -> Intent:
        """Of the active stage."""
        return self._stages[0].intent

    @property
    def at_last_stage(self) -> bool:
        return len(self._stages) == 1

    @property
    def origin(self) -> Origin:
        """Of the active stage, once it has had a situation."""
        assert self._stages[0].origin is not None
        return self._stages[0].origin

    @property
    def looked(self) -> float:
        """The angle between the furthest that it has turned each way in this stage."""
        return self._stages[0].headings[1] - self._stages[0].headings[0]

    def obey(self, intents: Sequence[Intent]) -> None:
        """New words replace the stages but not the rules. "Carry on" stands for the stages that were left."""
        rules = _stated(self.intent, RULES) if self._stages else {}
        self._set_aside = [stage for stage in self._stages if stage.intent.verb != "hold"] or self._set_aside
        named, stages = self._set_aside[0].intent.target if self._set_aside else None, list[_Stage]()
        for intent in intents:
            if intent.verb == "carry_on":
                changes = rules | _stated(intent, (*RULES, "speed", "height"))
                stages += [replace(stage, intent=replace(stage.intent, **changes)) for stage in self._set_aside]
                continue
            target = _completed(intent.target, named)
            stages.append(_Stage(replace(intent, target=target, **rules | _stated(intent, RULES))))
            named = target or named
        self._stages = stages or [_Stage(Intent("hold"))]

    def advance(self) -> None:
        """On to the next stage."""
        del self._stages[0]
        self.finished += 1

    def situation(self, observation: Observation, percept: Percept) -> Situation:
        stage, odometry = self._stages[0], observation.odometry
        intent = stage.intent
        if stage.origin is None:
            stage.origin = Origin(odometry, observation.time)
            if intent.verb != "hold":  # an orbit may be carried on afterwards
                self.landmarks.begin_stage()
        stage.headings = min(stage.headings[0], odometry.yaw), max(stage.headings[1], odometry.yaw)
        self.landmarks.update(percept, odometry, observation.time, (intent.distance or USUAL_RADIUS) + ON_CIRCLE)
        scan = self.surroundings.update(percept, odometry)
        tokens, self.shown = tokens_of(self.landmarks.rows, intent, stage.origin, observation)
        paint = np.zeros((PAINT_SIDE, PAINT_SIDE))
        if intent.verb == "follow_line":
            paint = self.surroundings.paint(COLORS.index(intent.target.color if intent.target else ""), odometry)
        progress = progress_of(intent, stage.origin, observation, self.surroundings.floor, self.looked)
        parts = prompt_of(intent), progress, tokens, scan, paint
        return Situation(*(part.astype(np.float32) for part in parts))


def _stated(intent: Intent, names: Sequence[str]) -> dict[str, Any]:
    return {name: number for name in names if (number := getattr(intent, name)) is not None}


def _completed(target: Referent | None, before: Referent | None) -> Referent | None:
    """After a drum has been named, "it" is that drum, and "the green one" is a drum."""
    if target is None or before is None or target.kind:
        return target
    return before if target == Referent() else replace(target, kind=before.kind)
