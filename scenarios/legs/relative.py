"""Motions measured from wherever the leg begins, which their memory keeps."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose, clamp, wrap
from flyproof.scenarios.legs.steering import GAIN, TURN_GAIN, TURN_RATE, climb_to, limited, towards, turn_to
from flyproof.scenarios.reference import Command, Memory

CRUISE_TILT = math.radians(-15)
ARRIVED = 0.1  # m
ALIGNED = math.radians(3)
WEAVE_LEAD = 0.4  # m along a weave at which it points its nose, since turning lags


@dataclass(frozen=True)
class PauseLeg:
    """Stand still, so that a check sees the stop between two stages. Memory: when it began."""

    seconds: float = 1.2

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        (began,) = memory or (time,)
        return (None if time - began >= self.seconds else Command(0.0, 0.0, 0.0, 0.0, CRUISE_TILT)), (began,)


@dataclass(frozen=True)
class MoveLeg:
    """A straight line, given in the heading frame. Memory: the pose at which it began."""

    forward: float
    left: float
    up: float
    turn: float = 0.0  # the change of heading, less than half a turn
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y, z, yaw = memory = memory or tuple(pose)
        cos, sin = math.cos(yaw), math.sin(yaw)
        dx, dy = self.forward * cos - self.left * sin, self.forward * sin + self.left * cos
        goal = (x + dx, y + dy, z + self.up)
        if math.dist(pose[:3], goal) < ARRIVED and abs(wrap(yaw + self.turn - pose.yaw)) < ALIGNED:
            return None, memory
        # Aim at most a metre down the line, so that a vehicle beside it comes back to it and not only to its end.
        length = math.hypot(dx, dy)
        share = min(1.0, (((pose.x - x) * dx + (pose.y - y) * dy) / length + 1.0) / length) if length else 1.0
        vx, vy = towards(pose, x + share * dx, y + share * dy, self.speed)
        return Command(vx, vy, climb_to(pose, goal[2]), turn_to(pose, yaw + self.turn), CRUISE_TILT), memory


@dataclass(frozen=True)
class TurnLeg:
    """Turn on the spot. Memory: that spot, the last heading, and the angle turned."""

    angle: float  # positive to the left; of any size

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y, z, last_yaw, turned = memory or (*pose, 0.0)
        turned += wrap(pose.yaw - last_yaw)
        memory = (x, y, z, pose.yaw, turned)
        if abs(self.angle - turned) < min(ALIGNED, abs(self.angle) / 10):
            return None, memory
        yaw_rate = clamp(TURN_GAIN * (self.angle - turned), TURN_RATE)
        return Command(*towards(pose, x, y, 0.5), climb_to(pose, z), yaw_rate, CRUISE_TILT), memory


@dataclass(frozen=True)
class WeaveLeg:
    """A sine wave flown nose first, which sets out along the heading. Memory: the pose at which it began."""

    bends: int
    amplitude: float  # positive if the first bend curves to the left
    bend_length: float
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        x, y, z, yaw = memory = memory or tuple(pose)
        length, pitch = self.bends * self.bend_length, math.pi / self.bend_length
        axis, swing = yaw + math.atan(self.amplitude * pitch), -self.amplitude
        cos, sin = math.cos(axis), math.sin(axis)
        along, left = (pose.x - x) * cos + (pose.y - y) * sin, (pose.y - y) * cos - (pose.x - x) * sin
        if math.hypot(length - along, left) < 2 * ARRIVED:
            return None, memory
        phase = pitch * min(max(along, 0.0), length)
        onward = clamp(GAIN * (length - along), 0.7 * self.speed)
        slope = swing * pitch * math.cos(phase)
        onward, sideways = limited(onward, onward * slope + GAIN * (swing * math.sin(phase) - left), self.speed)
        vx, vy = onward * cos - sideways * sin, onward * sin + sideways * cos
        ahead = axis + math.atan(swing * pitch * math.cos(min(phase + WEAVE_LEAD * pitch, length * pitch)))
        return Command(vx, vy, climb_to(pose, z), turn_to(pose, ahead), CRUISE_TILT), memory
