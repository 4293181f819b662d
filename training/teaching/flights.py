"""Flights of the teacher or of a pupil, with what the mission manager made of each frame and the lesson there."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from flyproof.agents.diffwam.sizes import POSE_TIMES
from flyproof.agents.mission.manager import Mission, Situation
from flyproof.agents.trajectory import Trajectory
from flyproof.agents.vision.crops import IMAGE_SIZE
from flyproof.agents.vision.percept import Percept
from flyproof.agents.vision.seeing import Vision
from flyproof.core.frames import Floats, Pose
from flyproof.envs.observation import Observation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import Progress
from flyproof.training.teaching.drifting import Drifter
from flyproof.training.teaching.errands import Errands
from flyproof.training.teaching.mirror import has_mirror, mirrored
from flyproof.training.teaching.pointers import Places, pointers_of
from flyproof.training.teaching.stages import Stage, stages_of
from flyproof.training.teaching.syllabus import Syllabus
from flyproof.training.teaching.teacher import Lesson, lesson, must_look_round
from flyproof.training.vision.pictures import LENSES
from flyproof.training.vision.truth import Sights, View

PERIOD = 0.4  # s between frames
LONGEST = 100.0  # s of one stage
STUCK = 8  # frames after which a pupil that gets nowhere is led for as many
Pupil = Callable[[Situation], Floats]
"""Gives a motion, as `motion_of` does."""


class Frame(NamedTuple):
    stage: Stage
    situation: Situation
    mirrored: Situation | None  # None where left and right are not alike
    lesson: Lesson
    pointers: tuple[int, int]  # to the target, and to the anchor or the second of a pair
    view: View
    percept: Percept
    age: int  # frames since its stage began


class Flight:
    def __init__(
        self,
        episode: Episode,
        sights: Sights,
        vision: Vision,
        syllabus: Syllabus,
        rng: np.random.Generator,
        pupil: Pupil | None,
    ) -> None:
        self._episode, self._sights, self._vision, self._rng, self._pupil = episode, sights, vision, rng, pupil
        self._fov = 90.0 if rng.random() < 0.65 else rng.uniform(*LENSES)
        self._sensed = rng.random() < syllabus.sensed
        self._vehicle = Drifter(episode, rng, rng.uniform(0.0, 0.5) if pupil else rng.uniform(0.1, 1.2), syllabus.tilts)
        self._mission, self._over = Mission(), False

    def frames(self, errands: int = 0) -> Iterator[Frame]:
        """Through that many stages that are made up, or with none through the episode's own."""
        vehicle, draw = self._vehicle, Errands(self._episode, self._sights, self._rng).draw
        made_up = (draw(Pose(*vehicle.state[:4].tolist()), vehicle.time, vehicle.landed) for _ in range(errands))
        for stage in made_up if errands else stages_of(self._episode):
            if stage is None or self._over:
                return
            yield from self._fly(stage)

    def _fly(self, stage: Stage) -> Iterator[Frame]:
        vehicle, mission, rng = self._vehicle, self._mission, self._rng
        mission.obey([stage.intent])
        progress, lingers, led, trail = Progress(), int(rng.integers(2, 5)), 0, []
        for age in range(round(LONGEST / PERIOD)):
            view, observation, percept = self._look()
            situation = mission.situation(observation, percept)
            looked = mission.looked if must_look_round(stage, mission) else None
            taught = lesson(stage, vehicle.state, vehicle.time, progress, self._episode.vehicle, looked)
            mirror = mirrored(situation, mission, observation) if looked is None and has_mirror(stage.intent) else None
            places = Places(
                self._episode, self._sights.tops_at(vehicle.time), partial(vehicle.to_odometry, observation)
            )
            pointers = pointers_of(stage, taught.progress, mission.shown, places, 1.0 if self._sensed else 1.8)
            yield Frame(stage, situation, mirror, taught, pointers, view, percept, age)
            progress, lingers = taught.progress, lingers - (taught.done or taught.declines)
            if not lingers or vehicle.time + PERIOD / 2 >= stage.until:
                self._over = taught.declines
                return
            trail.append(vehicle.state[:4].copy())
            stuck = len(trail) > STUCK and np.abs(trail[-1] - trail[-STUCK]).max() < 0.35
            led = STUCK if stuck or (rng.random() < 0.01 * (age > 40)) else led - 1
            path = taught.path if led > 0 or not self._pupil else _in_world(self._pupil(situation), vehicle.state)
            vehicle.fly(path, PERIOD, taught.floor)
            if self._has_crashed(taught):
                break
        self._over = True

    def _look(self) -> tuple[View, Observation, Percept]:
        vehicle = self._vehicle
        view = self._sights.view(vehicle.state, vehicle.time, IMAGE_SIZE, self._fov)
        depth = view.frame.depth if self._sensed else None
        return view, vehicle.observe(view.lens), self._vision.look(view.frame.rgb, depth, view.lens, vehicle.state[4])

    def _has_crashed(self, taught: Lesson) -> bool:
        """Only if well inside something: a near miss has the most to teach."""
        state = self._vehicle.state
        near_surface = state[2] < max(taught.floor, 0.1) + 0.3
        return not near_surface and self._sights.clearance(state[None, :3], self._vehicle.time) < 0.08


def _in_world(motion: Floats, state: Floats) -> Trajectory:
    cos, sin = math.cos(state[3]), math.sin(state[3])
    turned = np.column_stack([motion[:, :2] @ np.array([[cos, sin], [-sin, cos]]), motion[:, 2:]])
    return Trajectory(np.r_[0.0, POSE_TIMES], np.vstack([state, state + turned]))
