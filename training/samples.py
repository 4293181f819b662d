"""The frames of one scene's imperfect flights, each labelled with the reference's next five seconds.

Simulator truth (object ids, depth, the target's place) appears only as training targets.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.diffwam.sizes import FUTURE_SIZE, FUTURE_TIMES, HORIZON, POSE_TIMES
from flyproof.agents.situation import ESTIMATE_WIDTH, sighting_of
from flyproof.agents.sizes import CELL
from flyproof.core.frames import Floats, Pose, level, turned
from flyproof.envs.backend import Frame, camera_pose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT, Progress, Reference
from flyproof.scenarios.world import COLORS, PROPS
from flyproof.training.meanings import TRAITS, color_of, sayings
from flyproof.training.perturbed_rollouts import LONGEST, Future, Moment, right_future, stage_references, wander

KINDS = ("", "lane", "worker", *PROPS)  # 0 is anything that no instruction names
COLOR_NAMES = ("", *COLORS)
SEEN_PIXELS = 6  # of the target, from which it counts as in view
EARLY = 3.0  # s: until about then the words, not the flight so far, pick the target
LATE = 4.0  # s before the end, where stopping is learned
# Stages whose words pick out their target from anywhere. Others, such as "second from the left", hold at the start.
NAMED_ALONE = {"navigate", "orbit", "land", "traverse", "search", "past", "corner", "arrive", "approach", "follow"}

Samples = NDArray[Any]


@dataclass(frozen=True)
class Sampling:
    """What a model wants of each stage of each flight."""

    image_size: int
    moments: int  # at random, besides the first, an early and a late one
    glances: int  # frames of any flight in the scene, as if the stage began there
    video: bool  # with the frames to come, from a camera that tilts; otherwise it keeps its starting tilt

    @cached_property
    def row(self) -> np.dtype[Any]:
        cells = (self.image_size // CELL) ** 2
        return np.dtype(
            [
                ("image", np.uint8, (self.image_size, self.image_size, 3)),
                ("future", np.uint8, (len(FUTURE_TIMES) * self.video, FUTURE_SIZE, FUTURE_SIZE, 3)),
                ("meaning", "S400"),  # JSON
                ("glance", np.bool_),
                ("since_first", np.int64),  # how many samples back the first frame of this stage lies
                ("since_glimpse", np.int64),  # likewise the flight's first frame, seen with this stage's words
                ("origin", np.float32, 4),  # x, y, z, yaw of the stage's start, from the flight's
                ("odometry", np.float32, 6),  # x, y, z, yaw and path length from the stage's start, and tilt
                ("motion", np.float32, (len(POSE_TIMES), 5)),
                ("done", np.float32),
                ("estimate", np.float32, ESTIMATE_WIDTH),  # what a perfect encoder would say
                ("target_pixels", np.uint8, cells),
                ("traits", np.uint8, (cells, 1 + len(TRAITS))),  # indices into KINDS, then into COLOR_NAMES
                ("log_depth", np.float16, cells),
            ]
        )


@dataclass(frozen=True, eq=False)
class _Stage:
    """One stage of one flight."""

    reference: Reference
    meaning: dict[str, str]
    target: int | None
    flight: list[Moment]
    is_first: bool


def scene_samples(pair: Sequence[Episode], sampling: Sampling, rng: np.random.Generator) -> list[tuple[Any, ...]]:
    """Rows of `sampling.row` for episodes that share a scene and a start."""
    labeller = _Labeller(pair[0], sampling)
    stages = [stage for episode in pair for stage in _fly(episode, rng, sampling.video)]
    everywhere = [moment for stage in stages for moment in stage.flight]
    opening = stages[0].flight[0]
    early, late = (round(seconds / CONTROL_DT) for seconds in (EARLY, LATE))
    rows = []
    for stage in stages:
        flight, first = stage.flight, stage.flight[0]
        if not stage.is_first:
            rows.append(labeller.glance(stage, opening))
        picks = [0, rng.integers(1, early), *rng.integers(len(flight), size=sampling.moments), -rng.integers(1, late)]
        end = _end(stage.reference, first, LONGEST)
        for count, pick in enumerate(np.array(picks).tolist()):
            moment = flight[pick % len(flight)]
            history = count, count + (not stage.is_first), relative(first.pose, opening.pose)
            rows.append(labeller.row(stage, moment, first.pose, end, (False, *history)))
        if stage.meaning["task"] in NAMED_ALONE:
            glanced = rng.integers(len(everywhere), size=sampling.glances).tolist()
            rows += [labeller.glance(stage, everywhere[pick].afresh()) for pick in glanced]
    return rows


def relative(pose: Pose, origin: Pose) -> Floats:
    """x, y, z and yaw in the heading frame of `origin`."""
    return np.array([*turned(np.subtract(pose[:3], origin[:3]), -origin.yaw), pose.yaw - origin.yaw])


def motion_of(future: Future) -> Floats:
    """(38, 5): the change of x, y, z, yaw and tilt at each pose's time, in the heading frame at its start."""
    start = future.path.states[0]
    motion = future.path.at(POSE_TIMES) - start
    cos, sin = math.cos(start[3]), math.sin(start[3])
    motion[:, :2] = motion[:, :2] @ np.array([[cos, -sin], [sin, cos]])
    return motion


def _fly(episode: Episode, rng: np.random.Generator, tilts: bool) -> list[_Stage]:
    stages: list[_Stage] = []
    start = Moment(0.0, episode.start, episode.start_tilt)
    for phase, reference, saying in zip(episode.phases, stage_references(episode), sayings(episode), strict=True):
        flight = wander(reference, start, episode.vehicle, rng, tilts)
        stages.append(_Stage(reference, dict(saying.meaning), phase.target, flight, is_first=not stages))
        finished = next((at for at, moment in enumerate(flight) if moment.progress.leg == len(reference.legs)), -1)
        start = flight[min(finished + int(rng.integers(6)), len(flight) - 1)].afresh()
    return stages


def _end(reference: Reference, start: Moment, seconds: float) -> Pose:
    flight = reference.rollout(start.pose, start.time, Progress(), seconds)
    assert flight.yaw is not None
    x, y, z = flight.position[-1]
    return Pose(x, y, z, flight.yaw[-1])


class Filmer:
    """The vehicle's camera in one scene, with no physics."""

    def __init__(self, episode: Episode) -> None:
        self._vehicle, self._renderer = episode.vehicle, Renderer(episode.scene)

    def view(self, state: Floats, time: float, size: int) -> Frame:
        """From x, y, z, yaw and tilt."""
        pose = camera_pose(self._vehicle, state[:3], level(state[3]), state[4])
        return self._renderer.render(pose, size, size, self._vehicle.camera.fov_deg, time)

    def video(self, future: Future, time: float) -> NDArray[np.uint8]:
        """(slots, FUTURE_SIZE, FUTURE_SIZE, 3), each pixel the mean of four rays."""
        states = future.path.at(FUTURE_TIMES)
        states[:, 2] = np.maximum(states[:, 2], future.floor)
        ahead = zip(states, time + FUTURE_TIMES, strict=True)
        fine = np.array([self.view(state, when, 2 * FUTURE_SIZE).rgb for state, when in ahead], dtype=np.uint16)
        rows = fine[:, ::2] + fine[:, 1::2]
        return ((rows[:, :, ::2] + rows[:, :, 1::2] + 2) // 4).astype(np.uint8)


class _Labeller(Filmer):
    def __init__(self, episode: Episode, sampling: Sampling) -> None:
        super().__init__(episode)
        self._scene, self._sampling = episode.scene, sampling

    def glance(self, stage: _Stage, moment: Moment) -> tuple[Any, ...]:
        return self.row(stage, moment, moment.pose, _end(stage.reference, moment, 30.0), (True, 0, 0, np.zeros(4)))

    def row(self, stage: _Stage, moment: Moment, origin: Pose, end: Pose, history: tuple[Any, ...]) -> tuple[Any, ...]:
        future = right_future(stage.reference, moment, self._vehicle, HORIZON)
        state = future.path.states[0].copy()
        state[2] = max(state[2], future.floor)
        frame = self.view(state, moment.time, self._sampling.image_size)
        assert frame.ids is not None
        ids, depths = _in_cells(frame.ids), _in_cells(frame.depth)
        sighting, target_pixels = np.zeros(3), np.zeros(len(ids))
        if stage.target is not None:
            sighting = sighting_of(turned(self._middle(stage.target, moment.time) - state[:3], -state[3]))
            target_pixels = (ids == stage.target).sum(1)
        # A cell stands for its nearest nameable thing, however few pixels that covers: a far hoop is a thin line.
        shown = ids[np.arange(len(ids)), np.where(self._traits[:, 0][ids] > 0, depths, np.inf).argmin(1)]
        return (
            frame.rgb,
            self.video(future, moment.time) if self._sampling.video else 0,
            json.dumps(stage.meaning, sort_keys=True),
            *history,
            (*relative(moment.pose, origin), moment.path_length, moment.tilt),
            motion_of(future),
            future.done,
            (*sighting, 1.0 if target_pixels.sum() >= SEEN_PIXELS else -1.0, *relative(end, moment.pose)),
            target_pixels,
            self._traits[shown],
            np.log(depths.clip(0.05, 50.0)).mean(1),
        )

    def _middle(self, target: int, time: float) -> Floats:
        thing = self._scene.objects[target]
        walking = (mover.pose_at(time)[:2] for mover in self._scene.movers if mover.object == target)
        return np.array([*next(walking, thing.position[:2]), thing.position[2] + thing.height / 2])

    @cached_property
    def _traits(self) -> NDArray[np.uint8]:
        """A row for each object, and a last one for nothing."""
        table = np.zeros((len(self._scene.objects) + 1, 1 + len(TRAITS)), np.uint8)
        for row, thing in zip(table, self._scene.objects, strict=False):
            if thing.kind in KINDS:
                row[:] = KINDS.index(thing.kind), *(COLOR_NAMES.index(color_of(thing, trait)) for trait in TRAITS)
        return table


def _in_cells(image: NDArray[Any]) -> NDArray[Any]:
    """(cells, pixels of a cell)."""
    side = len(image) // CELL
    return image.reshape(side, CELL, side, CELL).swapaxes(1, 2).reshape(side * side, -1)
