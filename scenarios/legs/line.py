"""Keep to a line of straight pieces, from its first point to its last."""

import math
from dataclasses import dataclass

from flyproof.core.frames import Pose, wrap
from flyproof.scenarios.legs.approach import ARRIVED
from flyproof.scenarios.legs.steering import bearing, climb_to, towards, turn_to
from flyproof.scenarios.reference import Command, Memory

AIM = 0.7  # m down the line at which it steers
LOOK = 1.4  # m down the line at which it points the camera


@dataclass(frozen=True)
class LineLeg:
    """Pure pursuit. Memory: the piece it has reached."""

    points: tuple[tuple[float, float], ...]
    height: float
    tilt: float
    speed: float = 1.0

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        piece, last = int(memory[0]) if memory else 0, len(self.points) - 2
        along, length = self._along(pose, piece)
        if piece < last and along > length - AIM and (along >= length or self._nearer_the_next(pose, piece)):
            piece += 1
            along, length = self._along(pose, piece)
        if piece == last and math.dist(pose[:2], self.points[-1]) < ARRIVED:
            return None, (piece,)

        along = max(along, 0.0)
        aim = self._point(piece, along + AIM, beyond_end=False)
        yaw = bearing(pose, *self._point(piece, along + LOOK, beyond_end=True))
        speed = self.speed * max(0.3, 1.0 - abs(wrap(yaw - pose.yaw)))  # slow to turn, so that the line stays in view
        command = Command(*towards(pose, *aim, speed), climb_to(pose, self.height), turn_to(pose, yaw), self.tilt)
        return command, (piece,)

    def _along(self, pose: Pose, piece: int) -> tuple[float, float]:
        """How far along a piece the vehicle is, and the piece's length."""
        (x, y), (end_x, end_y) = self.points[piece : piece + 2]
        length = math.hypot(end_x - x, end_y - y)
        return ((pose.x - x) * (end_x - x) + (pose.y - y) * (end_y - y)) / length, length

    def _nearer_the_next(self, pose: Pose, piece: int) -> bool:
        along, length = self._along(pose, piece)
        return self._along(pose, piece + 1)[0] >= length - along

    def _point(self, piece: int, along: float, beyond_end: bool) -> tuple[float, float]:
        """The point that far down the line from the start of a piece."""
        while along > (length := math.dist(*self.points[piece : piece + 2])) and piece < len(self.points) - 2:
            piece, along = piece + 1, along - length
        (x, y), (end_x, end_y) = self.points[piece : piece + 2]
        share = along / length if beyond_end else min(along / length, 1.0)
        return x + share * (end_x - x), y + share * (end_y - y)
