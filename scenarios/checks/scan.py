"""scan: have each label readable in some frame. It is geometry alone, so it judges any simulator and real logs."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import SLACK, CheckResult
from flyproof.scenarios.checks.drawing import Outline, line
from flyproof.scenarios.checks.gauges import Gauge, fact
from flyproof.scenarios.checks.labels import FLAWS, GRID, PROUD, Exposures, Label, Scanner, lens_of, views_of
from flyproof.scenarios.checks.sight import Occluders, camera_poses
from flyproof.scenarios.checks.stages import Judged, rivals
from flyproof.scenarios.checks.trajectory import SPARSE, DenseTrajectory, first, point
from flyproof.scenarios.sensors import Camera
from flyproof.scenarios.task import CheckSpec
from flyproof.scenarios.vehicle import Vehicle

__all__ = ["Label", "ScanCheck", "Scanner"]

PASSES = 2  # along each shelf, that the rule "do nothing else" allows: there and back, or again for what was missed
DISTANT, UNFRAMED, HIDDEN = "never within range", "never whole in the picture", "hidden"
FAULTS = (DISTANT, UNFRAMED, *FLAWS, HIDDEN, "")  # from the furthest from being read


class Read(NamedTuple):
    """What became of one label. Times are seconds since the flight's start."""

    first: float = np.inf
    last: float = -np.inf
    fault: str = ""  # why it was not read


class ScanCheck(CheckSpec):
    """Read a share of some labels, in any order."""

    check: Literal["scan"] = "scan"
    labels: tuple[Label, ...] = Field(min_length=1, max_length=5000)
    share: float = Field(default=0.95, gt=0, le=1)
    camera: Scanner = Scanner()  # for a vehicle that has no scanners of its own
    open_view: bool = False  # nothing stands in front of the labels, so the building need not be known

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        reads, time = self.reads(path, begin), path.time[begin:]
        firsts = np.sort([read.first for read in reads])
        percent = 100 * np.searchsorted(firsts, time + SLACK) / len(reads)
        done = first(percent >= 100 * self.share - SLACK)
        says = f"read {{}} of {len(reads)} label{'s' * (len(reads) > 1)}{self._missed(reads)}"
        reading = Gauge("read", "%", says, time, percent, low=100 * self.share).ever()
        if done is None:
            return CheckResult((reading,), None)
        unjudged = ("read",) if (lack := self._lack(path, begin, begin + done)) else ()
        return CheckResult(
            (fact("read", False, time[done], lack) if lack else reading,),
            begin + done,
            started=path.moment_at(firsts[0]),
            ended=path.moment_at(max(read.last for read in reads)),
            unjudged=unjudged,
            length=PASSES * self._length(),
        )

    def cameras(self, vehicle: Vehicle) -> list[Camera]:
        """Those that read the labels."""
        return list(vehicle.scanners.values()) or [self.camera]

    def reads(self, path: DenseTrajectory, begin: int, cameras: Sequence[Camera] = ()) -> list[Read]:
        """For each label. A label that no camera read has the fault of the one that came nearest."""
        path.heading("scan")
        cameras, found = cameras or self.cameras(path.vehicle), []
        for reads in zip(*(self._reads_by(camera, path, begin) for camera in cameras), strict=True):
            fault = max((read.fault for read in reads), key=FAULTS.index)
            found.append(Read(min(read.first for read in reads), max(read.last for read in reads), fault))
        return found

    def _reads_by(self, camera: Camera, path: DenseTrajectory, begin: int) -> list[Read]:
        """It takes its frames at its own rate, from the flight's start."""
        times = np.arange(np.ceil(path.time[begin] * camera.rate - SLACK), path.time[-1] * camera.rate + SLACK)
        times /= camera.rate
        if not len(times):
            return [Read(fault=DISTANT)] * len(self.labels)
        # The shutter of the flight's first and last frames is open inside it, where the motion is known.
        opens = (times - camera.exposure / 2).clip(0, max(path.time[-1] - camera.exposure, 0))
        places, turns = zip(*(camera_poses(path, camera, at) for at in (opens, opens + camera.exposure)), strict=True)
        frames, occluders = Exposures(np.array(places), np.array(turns)), Occluders(path) if path.scene else None
        return [_read(label, camera, frames, times, occluders) for label in self.labels]

    def _lack(self, path: DenseTrajectory, begin: int, done: int) -> str:
        """Why a scan that seems done is not shown to be."""
        if path.scene is None and not self.open_view:
            return "the building is not known, so the labels may have been hidden; give a site, or say open_view: true"
        step = float(np.median(np.diff(path.time[path.logged]))) if path.end else 0.0
        if max(step, path.longest_step(slice(begin, done + 1)) / 3) > SPARSE + SLACK:
            step = path.longest_step(slice(begin, done + 1))
            return f"samples {step:.1f} s apart cannot show how far motion smeared the labels"
        return ""

    def _missed(self, reads: list[Read]) -> str:
        faults = Counter(read.fault for read in reads if read.fault)
        if not faults:
            return ""
        example = next(label.text for label, read in zip(self.labels, reads, strict=True) if read.fault)
        counts = ", ".join(f"{count} {fault}" for fault, count in faults.most_common())
        return f" ({counts}{f'; the first is {example}' if example else ''})"

    def _rows(self) -> list[Floats]:
        """The centres (N, 3) of the labels of each shelf of each face, in order along it."""
        rows = defaultdict(list)
        for label in self.labels:
            out, along, _ = label.axes()
            key = *np.round(out, 1).tolist(), round(2 * out @ label.center), round(2 * label.center[2])
            rows[key].append((along @ label.center, label.center))
        return [np.array([center for _, center in sorted(row)]) for row in rows.values()]

    def _length(self) -> float:
        """Of a pass along each shelf in turn, from the nearer end of each."""
        rows = self._rows()
        along = sum(np.linalg.norm(row[-1] - row[0]) for row in rows)
        ends = [row[[0, -1]] for row in rows]
        between = [np.linalg.norm(one[:, None] - other, axis=2).min() for one, other in pairwise(ends)]
        return float(along + sum(between))

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        """A stroke out from each label, and for a stage a cross at each that was missed."""
        feet = {(point(label.center), point(label.axes()[0])) for label in self.labels}
        drawn = [line([foot, foot + 0.3 * out], "target") for foot, out in sorted(feet, key=str)]
        if self.instead_of is None:
            reads = zip(self.labels, self.reads(path, begin), strict=True)
            missed = {point(label.center) for label, read in reads if read.fault}
            cross = 0.12 * np.array([-1 - 1j, 1 + 1j, 0, -1 + 1j, 1 - 1j])
            drawn += [line(center + cross, "forbidden") for center in sorted(missed, key=str)]
        return drawn

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        """Reading its `share` of the labels that no stage asks for. A side camera cannot help what it sees."""
        ahead = [camera for camera in self.cameras(path.vehicle) if not camera.aim(0.0)[0]]
        scans = [judged.stage for judged in rivals(self, stages) if isinstance(judged.stage, ScanCheck)]
        asked = {label.center for scan in scans for label in scan.labels}
        others = tuple(label for label in self.labels if label.center not in asked)
        if not others or not ahead:
            return None
        reads = self.model_copy(update={"labels": others}).reads(path, path.moment_at(self.after or 0.0), ahead)
        done = sorted(read.first for read in reads)[math.ceil(self.share * len(reads) - SLACK) - 1]
        return path.moment_at(done) if np.isfinite(done) else None


def _read(label: Label, camera: Camera, frames: Exposures, times: Floats, occluders: Occluders | None) -> Read:
    # Further off than this, a cell is under a pixel across anywhere in the picture.
    lens = lens_of(camera)
    reach = label.cell * np.hypot(lens.fx, np.hypot(lens.width, lens.height) / 2)
    near = np.flatnonzero(np.linalg.norm(frames.places[0] - label.center, axis=1) <= reach)
    if not len(near):
        return Read(fault=DISTANT)
    views = views_of(label, camera, Exposures(frames.places[:, near], frames.turns[:, near]))
    if not views.framed.any():
        return Read(fault=UNFRAMED)
    if not views.readable.any():
        return Read(fault=FLAWS[views.flaws[:, views.difficulty.argmin()].argmax()])
    points, good = label.points(GRID, PROUD), near[views.readable].tolist()

    def is_clear(frame: int) -> bool:
        return occluders is None or not occluders.hide(points, frames.places[0, frame], times[frame]).any()

    earliest = next(filter(is_clear, good), None)
    if earliest is None:
        return Read(fault=HIDDEN)
    return Read(times[earliest], times[next(filter(is_clear, reversed(good)))])
