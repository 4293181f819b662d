"""Legs that decide when a flight changes or ends, and fly nothing of their own."""

from dataclasses import dataclass

from flyproof.core.frames import Pose
from flyproof.scenarios.legs.relative import CRUISE_TILT
from flyproof.scenarios.reference import Command, Leg, Memory, Progress, Reference


@dataclass(frozen=True)
class UntilLeg:
    """Fly these legs up to the time at which the instruction changes. Memory: the leg reached, then its own."""

    legs: tuple[Leg, ...]
    time: float  # on the flight's clock; it hovers until then if the legs end sooner

    def step(self, pose: Pose, time: float, memory: Memory) -> tuple[Command | None, Memory]:
        if time >= self.time - 1e-6:
            return None, memory
        progress = Progress(int(memory[0]), memory[1:]) if memory else Progress()
        command, progress = Reference(self.legs).step(pose, time, progress)
        return command or Command(0.0, 0.0, 0.0, 0.0, CRUISE_TILT), (progress.leg, *progress.memory)
