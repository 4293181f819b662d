"""What a map shows, in metres. The video paints it with Pillow, and the report as SVG."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats
from flyproof.runners.maps.footprints import Footprint, footprints
from flyproof.scenarios.checks import Outline, outlines
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import Mover, Scene
from flyproof.scenarios.task import Task

LEAST_SPAN = 6.0  # m
BORDER = 1.1  # m around all that was flown or asked for
LABEL_RISE = (0.5, 1.0)  # m from the middle of an outline to its label: over its top, within these bounds
HEADROOM = 1.0  # m; what begins further above the flight than this would only hide it
SURROUNDINGS = np.array([2.6, 1.2])  # spans that are filled in along x and y, since a page's map is seldom square


class Label(NamedTuple):
    """The name of something in the task."""

    text: str
    at: Floats  # (2,), the middle of its foot
    look_alike: bool


@dataclass(frozen=True, eq=False)
class Chart:
    """A square of the world that holds the flight, the reference and the task's geometry."""

    center: Floats  # (2,)
    span: float
    flight: Flight
    reference: Flight | None
    outlines: list[Outline]
    footprints: list[Footprint]
    movers: list[tuple[Mover, list[Footprint]]]  # each with its footprints in its own frame

    @property
    def labels(self) -> list[Label]:
        """Each name once, over the first outline that bears it."""
        named = {" ".join(outline.label.split()): outline for outline in reversed(self.outlines) if outline.label}
        return [Label(text, _over(outline.points), outline.look_alike) for text, outline in named.items()]


def make_chart(task: Task, flight: Flight, scene: Scene | None = None, reference: Flight | None = None) -> Chart:
    """A real log has neither scene nor reference."""
    geometry = outlines(flight, task, scene)
    flights = [flight] if reference is None else [flight, reference]
    points = np.vstack([each.position[:, :2] for each in flights] + [outline.points for outline in geometry])
    low, high = points.min(axis=0), points.max(axis=0)
    center, span = (low + high) / 2, max(float((high - low).max()) + 2 * BORDER, LEAST_SPAN)
    if scene is None:
        return Chart(center, span, flight, reference, geometry, [], [])
    ceiling = max(float(each.position[:, 2].max()) for each in flights) + HEADROOM
    fixed = footprints(
        scene.parts, center, SURROUNDINGS * span / 2, ceiling, np.vstack([each.position for each in flights])
    )
    movers = [
        (mover, footprints(mover.parts, np.zeros(2), np.full(2, scene.objects[mover.object].radius + 1), np.inf))
        for mover in scene.movers
    ]
    return Chart(center, span, flight, reference, geometry, fixed, movers)


def _over(points: Floats) -> Floats:
    if len(points) > 2 and not np.allclose(points[0], points[-1]):  # the middle of a bent track may be far from it
        points = points[[len(points) // 2]]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return middle + np.array([0, np.clip(points[:, 1].max() - middle[1], *LABEL_RISE)])
