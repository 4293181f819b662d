"""no_fly and ceiling: where the vehicle's centre may not go."""

from dataclasses import replace
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from flyproof.core.frames import Floats
from flyproof.scenarios.checks.conditions import Reading
from flyproof.scenarios.checks.drawing import Outline, arc, line
from flyproof.scenarios.checks.gauges import Gauge
from flyproof.scenarios.checks.stages import Stretch
from flyproof.scenarios.checks.trajectory import DenseTrajectory, Points, distance_to_line, inside, point
from flyproof.scenarios.task import Point, RuleSpec, Span


class NoFlyRule(RuleSpec):
    """Keep out of a polygon or a circle, at every height or between two."""

    rule: Literal["no_fly"] = "no_fly"
    corners: tuple[Point, ...] = Field(default=(), max_length=200)  # in order round it, or two opposite ones of a box
    center: Point | None = None
    radius: PositiveFloat | None = None
    height: Span | None = None  # world z
    clearance: NonNegativeFloat = 0.0  # m to keep from its edge

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.center is None) != (self.radius is None) or (self.center is None) != bool(self.corners):
            raise ValueError("give either corners, or center and radius")
        if self.corners:
            ring = self._ring() - self._ring()[0]
            if np.linalg.matrix_rank(np.column_stack([ring.real, ring.imag])) < 2:
                raise ValueError("its corners enclose nothing")
            # With the corners out of order, part of the zone that was meant would be left open.
            sides = (np.conj(np.diff(ring))[:, None] * (ring - ring[:-1, None])).imag
            parted = sides[:, :-1] * sides[:, 1:] < -1e-12
            if (parted & parted.T).any():
                raise ValueError("its edges cross: give the corners in order round the zone")
        return self

    def _ring(self) -> Points:
        corners = [point(corner) for corner in self.corners]
        if len(corners) == 2:
            one, other = corners
            corners = [one, complex(other.real, one.imag), other, complex(one.real, other.imag)]
        return np.array([*corners, corners[0]])

    def _depth(self, xy: Points) -> Floats:
        """Seen from above; negative outside."""
        if self.center is not None and self.radius is not None:
            return self.radius - np.abs(xy - point(self.center))
        ring, edge, winding = self._ring(), np.full(len(xy), np.inf), np.zeros(len(xy))
        for start, end in pairwise(ring):
            edge = np.minimum(edge, distance_to_line(xy, start, end))
            winding += np.angle((end - xy) * np.conj(start - xy))
        return np.where(np.abs(winding) > np.pi, edge, -edge)

    def judge(self, path: DenseTrajectory, stretch: Stretch) -> list[Reading]:
        time, depth = path.time[stretch.window], self._depth(path.xy[stretch.window])
        if self.height is not None:
            level = inside(path.z[stretch.window], self.height)
            depth = np.minimum(depth, level).clip(min=0) - np.hypot(depth.clip(max=0), level.clip(max=0))
        zone = self.name or "the no-fly zone"
        if depth.max() > 0 and not self.clearance:
            return [Gauge("no_fly", "m", f"went {{}} into {zone}", time, depth, high=0.0).throughout()]
        says = f"entered {zone}, with a clearance of {{}}" if depth.max() > 0 else f"came within {{}} of {zone}"
        return [Gauge("no_fly", "m", says, time, -depth, low=self.clearance).throughout()]

    def outlines(self, path: DenseTrajectory) -> list[Outline]:
        if self.center is not None and self.radius is not None:
            edge = arc(point(self.center), self.radius, "forbidden")
        else:
            edge = line(self._ring(), "forbidden")
        return [replace(edge, label=self.name or "no-fly zone")]


class CeilingRule(RuleSpec):
    """Stay at or below a height."""

    rule: Literal["ceiling"] = "ceiling"
    height: float  # world z

    def judge(self, path: DenseTrajectory, stretch: Stretch) -> list[Reading]:
        time, z = path.time[stretch.window], path.z[stretch.window]
        return [Gauge("ceiling", "m", "rose to {}", time, z, high=self.height).throughout()]
