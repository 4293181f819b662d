"""Imperfect flights along a reference. A policy cloned from perfect ones never learns to recover."""

import math
from typing import NamedTuple

import numpy as np

from flyproof.agents.trajectory import Trajectory
from flyproof.core.frames import Pose, clamp
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.reference import CONTROL_DT, Command, Progress, Reference, moved
from flyproof.scenarios.vehicle import Vehicle

ERROR_SIZES = np.array([0.3, 0.3, 0.15, 0.3, 0.2])  # m/s across, across and up; rad/s of yaw; rad of tilt
ERROR_MEMORY = 1.5  # s
OVERRUN = 2.0  # s flown past the end, where the right answer is to stop
LONGEST = 90.0  # s


class Moment(NamedTuple):
    """A state of a flight, with the distance flown and the reference's progress since its stage began."""

    time: float
    pose: Pose
    tilt: float
    path_length: float = 0.0
    progress: Progress = Progress()

    def afresh(self) -> "Moment":
        """As the start of a stage."""
        return Moment(self.time, self.pose, self.tilt)


class Future(NamedTuple):
    """What the reference would fly from a moment on."""

    path: Trajectory  # world frame, timed from that moment
    floor: float  # the z at which a landing surface would really stop it
    done: bool  # already


def stage_references(episode: Episode) -> list[Reference]:
    """One for each phase, without the pause that ends it: no picture shows how long a pause has lasted."""
    ends = np.cumsum([phase.legs for phase in episode.phases])
    stages = [episode.reference.legs[end - phase.legs : end] for phase, end in zip(episode.phases, ends, strict=True)]
    return [Reference(legs[:-1] if isinstance(legs[-1], PauseLeg) else legs) for legs in stages]


def wander(
    reference: Reference, start: Moment, vehicle: Vehicle, rng: np.random.Generator, tilts: bool
) -> list[Moment]:
    """One moment a control period, flown with a random pace, lag and slowly changing errors."""
    pace, lag, size = rng.uniform(0.7, 1.2), rng.uniform(0.15, 0.7), rng.uniform(0.1, 1.3)
    keep = math.exp(-CONTROL_DT / ERROR_MEMORY)
    kicks = rng.normal(size=(round(LONGEST / CONTROL_DT), 5)) * ERROR_SIZES * size * math.sqrt(1 - keep**2)
    error, rates = np.zeros(5), np.zeros(4)
    moments = [start]
    last, overrun = Command(0.0, 0.0, 0.0, 0.0, start.tilt), 0.0
    for kick in kicks:
        time, pose, tilt, path_length, progress = moments[-1]
        command, progress = reference.step(pose, time, progress)
        if command is None:
            overrun += CONTROL_DT
            if overrun > OVERRUN or pose.z <= last.floor:  # the simulator ends a landing by itself
                break
        last = command or last
        error = keep * error + kick if command else 0.7 * error
        wanted = pace * np.array(last[:4]) + error[:4] * min(1.0, (pose.z - last.floor) / 0.7)
        rates += (wanted - rates) * CONTROL_DT / lag
        vx, vy, vz, yaw_rate = rates.tolist()
        after = moved(pose, Command(vx, vy, vz, yaw_rate, tilt, max(last.floor, vehicle.height / 2)), CONTROL_DT)
        tilt = slewed(vehicle, tilt, last.tilt + error[4]) if tilts else tilt
        moments.append(Moment(time + CONTROL_DT, after, tilt, path_length + math.dist(pose[:3], after[:3]), progress))
    return moments


def right_future(reference: Reference, moment: Moment, vehicle: Vehicle, seconds: float) -> Future:
    """A landing is continued through the surface: a policy that aimed only at it would hover a hair above."""
    time, pose, tilt, _, progress = moment
    states, floor = [(*pose, tilt)], -math.inf
    for index in range(round(seconds / CONTROL_DT)):
        command, progress = reference.step(pose, time + index * CONTROL_DT, progress)
        if command is None:
            break
        floor = command.floor
        pose, tilt = moved(pose, command._replace(floor=-math.inf), CONTROL_DT), slewed(vehicle, tilt, command.tilt)
        states.append((*pose, tilt))
    path = Trajectory(CONTROL_DT * np.arange(len(states), dtype=float), np.array(states))
    return Future(path, floor, done=len(states) <= 3 and math.isinf(floor))


def slewed(vehicle: Vehicle, tilt: float, wanted: float, seconds: float = CONTROL_DT) -> float:
    """The camera's tilt after turning towards `wanted`."""
    low, high = vehicle.camera.tilt_range_deg
    reachable = min(max(wanted, math.radians(low)), math.radians(high))
    return tilt + clamp(reachable - tilt, math.radians(vehicle.camera.tilt_rate_deg) * seconds)
