"""The reference planner: the right motion from any pose and progress, on the path or off it.

It is a velocity field, not a stored path. `expert` follows it, and training labels and endpoints come from it.
Legs use plain floats because labelling one training sample takes fifty steps.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from flyproof.core.frames import Pose
from flyproof.scenarios.flight import Flight

CONTROL_DT = 0.1  # s between commands


class Command(NamedTuple):
    """World-frame velocity, yaw rate and the camera tilt (positive up) to move towards."""

    vx: float
    vy: float
    vz: float
    yaw_rate: float
    tilt: float
    floor: float = -math.inf  # the z at which a surface that it means to touch stops the vehicle


Memory = tuple[float, ...]
"""What a leg remembers of the flight so far, such as the angle swept. Empty when the leg begins."""


class Leg(Protocol):
    """One immutable piece of a reference flight."""

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        """The command for this moment, or None once the leg is finished, and the memory to pass next time."""
        ...


class Progress(NamedTuple):
    """How far a flight has come through the reference."""

    leg: int = 0
    memory: Memory = ()


@dataclass(frozen=True)
class DeclineLeg:
    """The last leg of an instruction that cannot or should not be done: the flight ends with `Decline`, not `Stop`."""

    reason: str

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        return None, ()


@dataclass(frozen=True)
class Reference:
    """Legs flown in order."""

    legs: tuple[Leg, ...]
    missing: str = ""  # why there are no legs, for a task that nothing here knows how to fly

    @property
    def declines(self) -> str | None:
        """The reason to give when the legs are done, if the right answer is `Decline`."""
        return self.legs[-1].reason if self.legs and isinstance(self.legs[-1], DeclineLeg) else None

    def step(self, pose: Pose, time: float, progress: Progress) -> tuple[Command | None, Progress]:
        """Call about every `CONTROL_DT` with the pose really reached. The command is None when all is done."""
        leg, memory = progress
        while leg < len(self.legs):
            command, memory = self.legs[leg].step(pose, time, memory)
            if command is not None:
                return command, Progress(leg, memory)
            leg, memory = leg + 1, ()
        return None, Progress(leg)

    def rollout(self, pose: Pose, time: float, progress: Progress, seconds: float) -> Flight:
        """What a vehicle that obeys at once would fly, until the reference finishes or `seconds` have passed."""
        rows = []
        tilt, floor = 0.0, -math.inf
        for index in range(round(seconds / CONTROL_DT) + 1):
            now = time + index * CONTROL_DT
            command, progress = self.step(pose, now, progress)
            if command is not None:
                tilt, floor = command.tilt, command.floor
            rows.append((now, *pose, tilt, pose.z <= floor))
            if command is None:
                break
            pose = moved(pose, command, CONTROL_DT)
        table = np.array(rows)
        return Flight(table[:, 0], table[:, 1:4], yaw=table[:, 4], tilt=table[:, 5], contact=table[:, 6] > 0)


def moved(pose: Pose, command: Command, seconds: float) -> Pose:
    """Where a command takes a vehicle that obeys at once."""
    return Pose(
        pose.x + command.vx * seconds,
        pose.y + command.vy * seconds,
        max(pose.z + command.vz * seconds, command.floor),
        pose.yaw + command.yaw_rate * seconds,
    )
