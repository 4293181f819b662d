"""A chart as pixels."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from flyproof.core.frames import Floats
from flyproof.runners.maps.chart import Chart, make_chart
from flyproof.runners.maps.footprints import Footprint
from flyproof.runners.maps.style import COLORS, font
from flyproof.scenarios.checks import Outline
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task

_DART = np.array([1, -0.7 + 0.65j, -0.35, -0.7 - 0.65j])
OVERSAMPLING = 2  # Pillow does not smooth its lines


class Pen:
    """`thin` is the width of a thin line in pixels, and colours are names in `COLORS`."""

    def __init__(self, image: Image.Image, chart: Chart, thin: float) -> None:
        self._draw, self._size = ImageDraw.Draw(image), image.width
        self._center, self._scale, self._thin = chart.center, image.width / chart.span, thin

    def line(self, points: Floats, color: str, width: float) -> None:
        """Through (N, 2) or (N, 3) points."""
        self._draw.line(self._pixels(points), COLORS[color], round(width * self._thin))

    def dashes(self, points: Floats, color: str, width: float) -> None:
        """Likewise, broken."""
        along = np.concatenate([[0], np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1).cumsum()])
        dash = 3.5 * self._thin / self._scale
        marks = np.arange(0, along[-1], 2 * dash)[:, None] + (0, dash)
        for ends in np.stack([np.interp(marks, along, axis) for axis in points.T[:2]], axis=2):
            self.line(ends, color, width)

    def ring(self, at: Floats, radius: float, color: str, fill: str | None = None) -> None:
        """A mark round a point."""
        (x, y), reach = self._pixels(at[None]), radius * self._thin
        box = [x - reach, y - reach, x + reach, y + reach]
        self._draw.ellipse(box, fill and COLORS[fill], COLORS[color], round(1.7 * self._thin))

    def dart(self, at: Floats, heading: float, length: float, color: str) -> None:
        """An arrowhead."""
        corners = complex(*at[:2]) + _DART * np.exp(1j * heading) * length * self._thin / self._scale
        self._draw.polygon(self._pixels(np.column_stack([corners.real, corners.imag])), COLORS[color])

    def footprints(self, shapes: Sequence[Footprint], edge: str, x: float = 0, y: float = 0, yaw: float = 0) -> None:
        """Of something at this pose."""
        cos, sin = self._scale * math.cos(yaw), self._scale * math.sin(yaw)
        turn, shift = np.array([[cos, -sin], [-sin, -cos]]), np.array(self._pixels(np.array([[x, y]])))
        for shape in shapes:
            self._draw.polygon((shape.points @ turn + shift).ravel().tolist(), shape.color, COLORS[edge])

    def label(self, at: Floats, text: str, color: str) -> None:
        """Centred above a point, or as near to that as the image's sides allow."""
        face, (x, y) = font(round(8.5 * self._thin)), self._pixels(at[None])
        half = min(face.getlength(text), self._size) / 2
        place = (min(max(x, half), self._size - half), y - 2 * self._thin)
        self._draw.text(
            place, text, COLORS[color], face, "mb", stroke_width=round(self._thin), stroke_fill=COLORS["paper"]
        )

    def _pixels(self, points: Floats) -> list[float]:
        return ((points[:, :2] - self._center) * (self._scale, -self._scale) + self._size / 2).ravel().tolist()


class MapPainter:
    """Paints what never moves once, so that each moment of a flight is cheap. `thin` is a thin line's width."""

    def __init__(self, chart: Chart, size: int, failed_at: float | None = None, thin: float = 1.0) -> None:
        self._chart, self._thin = chart, thin
        flight = chart.flight
        self._failure = (
            None if failed_at is None else [np.interp(failed_at, flight.time, axis) for axis in flight.position.T]
        )
        image = Image.new("RGB", (OVERSAMPLING * size,) * 2, COLORS["paper"])
        _paint_backdrop(Pen(image, chart, OVERSAMPLING * thin), chart)
        self._backdrop = image.reduce(OVERSAMPLING)

    def paint(self, sample: int = -1, proposal: Sequence[Sequence[float]] = ()) -> Image.Image:
        """The flight up to one of its samples, with the path that the agent was proposing then."""
        chart, flight = self._chart, self._chart.flight
        sample %= len(flight.time)
        image = self._backdrop.copy()
        pen = Pen(image, chart, self._thin)
        for mover, shapes in chart.movers:
            x, y, yaw = mover.pose_at(float(flight.time[sample]))
            if math.dist((x, y), chart.center) < chart.span:
                pen.footprints(shapes, "ink", x, y, yaw)
        pen.line(flight.position[: sample + 1], "path", 2)
        pen.ring(flight.position[0], 3.5, "path", "paper")
        if proposal:
            pen.line(np.array(proposal), "proposal", 2)
        if self._failure is not None:
            pen.ring(np.array(self._failure), 9, "failure")
        if flight.yaw is None:
            pen.ring(flight.position[sample], 3.5, "ink", "ink")
        else:
            pen.dart(flight.position[sample], float(flight.yaw[sample]), 7, "ink")
        return image


def draw_map(
    task: Task,
    flight: Flight,
    *,
    scene: Scene | None = None,
    reference: Flight | None = None,
    failed_at: float | None = None,
    size: int = 768,
) -> Image.Image:
    """Draw a whole flight against its task, seen from above with x to the right and y up.

    Args:
        task: Its stages and look-alikes are outlined.
        flight: The path to draw.
        scene: If given, its objects are drawn beneath.
        reference: Another flight, drawn dotted.
        failed_at: A time on the flight's own clock, at which to draw a ring.
        size: Pixels a side.
    """
    chart, thin = make_chart(task, flight, scene, reference), math.sqrt(size / 256)
    return MapPainter(chart, OVERSAMPLING * size, failed_at, OVERSAMPLING * thin).paint().reduce(OVERSAMPLING)


def _paint_backdrop(pen: Pen, chart: Chart) -> None:
    step = _round_length(chart.span / 6)
    low, high = chart.center - chart.span / 2, chart.center + chart.span / 2
    for x, y in np.floor(low / step) * step + np.arange(0, chart.span + step, step)[:, None]:
        pen.line(np.array([[x, low[1]], [x, high[1]]]), "grid", 0.7)
        pen.line(np.array([[low[0], y], [high[0], y]]), "grid", 0.7)
    pen.footprints(chart.footprints, "edge")
    for outline in sorted(chart.outlines, key=lambda outline: not outline.look_alike):
        _paint_outline(pen, outline)
    if chart.reference is not None:
        pen.dashes(chart.reference.position, "reference", 1.2)
    pen.line(chart.flight.position, "ahead", 1.5)
    for label in chart.labels:
        pen.label(label.at, label.text, "lookalike" if label.look_alike else "target")
    bar = low + 0.03 * chart.span + np.array([[0, 0], [step, 0]])
    pen.line(bar, "ink", 1.5)
    pen.label(bar.mean(axis=0), f"{step:g} m", "ink")


def _paint_outline(pen: Pen, outline: Outline) -> None:
    points, color = outline.points, "lookalike" if outline.look_alike else "target"
    color = "failure" if outline.role == "forbidden" else color
    if outline.role in ("limit", "forbidden"):
        pen.dashes(points, color, 1)
    else:
        pen.line(points, color, 1 if outline.look_alike else 1.5)
    if outline.role == "arrow":
        east, north = points[-1] - points[-2]
        pen.dart(points[-1], math.atan2(north, east), 4.5, color)


def _round_length(most: float) -> float:
    """The longest of 1, 2 or 5 times a power of ten that is no more than `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(digit * power for digit in (1, 2, 5) if digit * power <= most * (1 + 1e-9))
