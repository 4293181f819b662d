"""face: stop in front of a slot, a door or any upright rectangle, and look at it."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import CheckResult
from flyproof.scenarios.checks.drawing import Outline, line
from flyproof.scenarios.checks.gauges import Gauge
from flyproof.scenarios.checks.reach import in_region
from flyproof.scenarios.checks.stages import Judged, rivals
from flyproof.scenarios.checks.trajectory import DenseTrajectory, first, point
from flyproof.scenarios.task import CheckSpec, DistanceSpan, LevelDirection

STEEPEST = np.radians(85.0)  # a camera that is turned further from a face is taken to look along it


class FaceCheck(CheckSpec):
    """The middle of the picture must lie in the rectangle: the camera's axis, by heading and tilt, meets it."""

    check: Literal["face"] = "face"
    center: tuple[float, float, float]  # of the rectangle
    normal: LevelDirection  # out of it, towards the vehicle
    width: PositiveFloat
    height: PositiveFloat
    distance: DistanceSpan = (0.4, 2.5)  # out from its plane
    square_deg: float = Field(default=40.0, gt=0, le=80)  # between the heading and straight at its plane
    steep_deg: float = Field(default=60.0, gt=0, le=80)  # by which the camera may look up or down
    stop: bool = True

    JUDGES_STOP: ClassVar = True

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        bounds, speeds = self._gauges(path), path.speed()
        there = in_region(bounds)
        completed = first(there & path.stopped(speeds, self.stop_speed) if self.stop else there, begin)
        window = slice(begin, path.stage_end(completed, last) + 1)
        if last and self.stop:
            moment = path.end
        elif completed is not None:
            moment = completed
        elif there[begin:].any():
            moment = begin + int(np.where(there, speeds, np.inf)[begin:].argmin())
        else:
            moment = begin + int(np.linalg.norm(path.position[begin:] - self.center, axis=1).argmin())
        if self.stop:
            bounds.append(Gauge("stopped", "m/s", "was moving at {}", path.time, speeds, high=self.stop_speed))
        readings = [replace(one, time=one.time[window], values=one.values[window]).at(moment - begin) for one in bounds]
        return CheckResult(tuple(readings), completed, started=moment, ended=moment)

    def _gauges(self, path: DenseTrajectory) -> list[Gauge]:
        out = point(self.normal) / abs(point(self.normal))
        local, time = (path.xy - point(self.center)) / out, path.time
        askew = np.angle(-np.exp(1j * path.heading("face")) / out)
        tilt: Floats = np.zeros(len(time)) if path.flight.tilt is None else path.between_samples(path.flight.tilt)
        if not path.vehicle.camera.gimbal and path.flight.pitch is not None:
            tilt = tilt - path.between_samples(path.flight.pitch)
        turned = askew.clip(-STEEPEST, STEEPEST)
        beside = local.imag - np.abs(local.real) * np.tan(turned)
        aimed = path.z + np.abs(local.real) / np.cos(turned) * np.tan(tilt.clip(-STEEPEST, STEEPEST))
        bottom, top = self.center[2] - self.height / 2, self.center[2] + self.height / 2
        return [
            Gauge("distance", "m", "was {} out from its front", time, local.real, *self.distance),
            Gauge("facing", "°", "faced {} from square to it", time, np.degrees(np.abs(askew)), high=self.square_deg),
            Gauge("beside", "m", "looked {} beside its middle", time, np.abs(beside), high=self.width / 2),
            Gauge("steep", "°", "looked {} up or down", time, np.degrees(np.abs(tilt)), high=self.steep_deg),
            Gauge("height", "m", "looked at a height of {}", time, aimed, bottom, top),
        ]

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        center, out = point(self.center), point(self.normal) / abs(point(self.normal))
        (near, far), half = self.distance, 0.5j * self.width
        ground = np.array([near - half, near + half, far + half, far - half, near - half])
        return [line(center + out * np.array([-half, half]), "target"), line(center + out * ground, "limit")]

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        """Only ending there counts: stopping to read another slot's label is how the right one is found."""
        if any(judged.last and judged.result.passed for judged in rivals(self, stages)):
            return None
        finished = stages[-1].stage.check == self.check and self.judge(path, 0, True).passed
        return path.end if finished else None
