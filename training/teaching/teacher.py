"""What to do next from a state: the reference's motion, once the vehicle has seen enough to know it."""

import math
from typing import NamedTuple

import numpy as np

from flyproof.agents.diffwam.sizes import POSE_TIMES
from flyproof.agents.mission.manager import Mission
from flyproof.agents.mission.prompts import ALL_ROUND
from flyproof.agents.trajectory import Trajectory
from flyproof.agents.vision.percept import PRINTED, fits
from flyproof.agents.vocabulary import PRINT
from flyproof.core.frames import Floats, Pose, clamp
from flyproof.scenarios.legs.relative import TurnLeg
from flyproof.scenarios.reference import Progress, Reference, moved
from flyproof.scenarios.vehicle import Vehicle
from flyproof.training.teaching.stages import Stage

STEPS = (0.1,) * 4 + (0.2,) * 5 + (0.36,) * 10  # s; the early ones are flown, and the late ones seldom
PLAUSIBLE = 0.15  # the probability of the right kind and colours, from which a thing is worth flying to
NEARLY = np.array([0.22, 0.22, 0.15, 0.15])  # m and rad left to go, within which a stage is done
EXACT = 0.45  # of those, where the words state the amount


class Lesson(NamedTuple):
    path: Trajectory  # in the world, timed from now. A landing goes on through its surface, or it would end above it.
    floor: float  # the z at which a surface would really stop it
    done: bool
    declines: bool
    progress: Progress  # to give at the next frame


def must_look_round(stage: Stage, mission: Mission) -> bool:
    """The reference knows where everything is. A pupil that has seen nothing like it can only learn to search."""
    intent, classes = stage.intent, mission.shown["classes"]
    if mission.looked >= ALL_ROUND or intent.here or intent.verb == "follow_line":
        return False
    if intent.aisle:
        return not (classes[:, PRINTED.start + PRINT.index(intent.aisle)] > 0.4).any()
    if intent.target is None:
        return False
    shares = fits(classes, intent.target)[:, : 3 if intent.target.kind == "loading_door" else 2]
    return stage.target is None or not (shares.prod(1) > PLAUSIBLE).any()


def lesson(
    stage: Stage, state: Floats, time: float, progress: Progress, vehicle: Vehicle, looked: float | None = None
) -> Lesson:
    """From x, y, z, yaw and tilt. With `looked`, it turns to the left until it has looked all round."""
    reference, later = stage.reference, progress
    if looked is not None:
        reference, later = Reference((TurnLeg(ALL_ROUND - looked + 0.8),)), Progress()
    pose, tilt = Pose(*state[:4].tolist()), float(state[4])
    times, states, floor, ends = [0.0], [(*pose, tilt)], -math.inf, False
    for step in STEPS:
        command, later = reference.step(pose, time + times[-1], later)
        if len(times) == 1 and looked is None:
            progress = later
        if ends := command is None:
            break
        assert command is not None
        floor = command.floor if command.vz < 0 else floor
        # A landing leg knows that it is down by its height, so it is shown the surface.
        sunk = states[-1][2] + command.vz * step if command.vz < 0 and pose.z <= floor else None
        pose, tilt = moved(pose, command, step), slewed(vehicle, tilt, command.tilt, step)
        states.append((*pose[:2], pose.z if sunk is None else sunk, pose.yaw, tilt))
        times.append(times[-1] + step)
    path = Trajectory(np.array(times), np.array(states))
    if math.isfinite(floor):
        if ends:
            path = _pressing(path)
        return Lesson(path, floor, ends and state[2] <= floor + 0.02, False, progress)
    within = NEARLY * (EXACT if stage.intent.verb in ("move", "turn") else 1.0)
    still = (np.abs(path.states[:, :4] - state[:4]) < within).all() and stage.intent.verb != "hold"
    done = ends and looked is None and bool(still or times[-1] < 0.25)
    declines = done and stage.reference.declines is not None
    return Lesson(path, floor, done and not declines, declines, progress)


def _pressing(path: Trajectory) -> Trajectory:
    last = path.states[-1] - (0, 0, 0.35 * (POSE_TIMES[-1] + 0.1 - path.end), 0, 0)
    return Trajectory(np.append(path.times, POSE_TIMES[-1] + 0.1), np.vstack([path.states, last]))


def motion_of(path: Trajectory) -> Floats:
    """(38, 5): the change of x, y, z, yaw and tilt at each pose's time, in the heading frame at its start."""
    start = path.states[0]
    motion = path.at(POSE_TIMES) - start
    cos, sin = math.cos(start[3]), math.sin(start[3])
    motion[:, :2] = motion[:, :2] @ np.array([[cos, -sin], [sin, cos]])
    return motion


def slewed(vehicle: Vehicle, tilt: float, wanted: float, seconds: float) -> float:
    """The camera's tilt after turning towards `wanted`."""
    low, high = vehicle.camera.tilt_range_deg
    reachable = min(max(wanted, math.radians(low)), math.radians(high))
    return tilt + clamp(reachable - tilt, math.radians(vehicle.camera.tilt_rate_deg) * seconds)
