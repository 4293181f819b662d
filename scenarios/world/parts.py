"""Shorthand for writing parts. Each function gives one row; `pack` makes the array. Sizes are full sizes."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.scene import PART, Parts, Pattern, Shape
from flyproof.scenarios.world.catalogue import Rgb

Row = tuple[Any, ...]
Point = Sequence[float] | Floats
Quaternion = tuple[float, float, float, float]

UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)
PAINT_THICKNESS = 0.004

RUBBER: Rgb = (0.09, 0.09, 0.1)
DARK_STEEL: Rgb = (0.2, 0.21, 0.23)
STEEL: Rgb = (0.6, 0.62, 0.65)
WHITE: Rgb = (0.95, 0.95, 0.95)
TIMBER: Rgb = (0.68, 0.55, 0.37)
CARDBOARD: Rgb = (0.7, 0.54, 0.36)
SAFETY_YELLOW: Rgb = (0.9, 0.74, 0.12)


def pack(rows: Iterable[Row]) -> Parts:
    """The rows as an array of parts."""
    return np.array(list(rows), dtype=PART)


def shade(color: Rgb, factor: float) -> Rgb:
    """The same hue, darker or lighter."""
    return min(color[0] * factor, 1.0), min(color[1] * factor, 1.0), min(color[2] * factor, 1.0)


def about(axis: int, angle: float) -> Quaternion:
    """A turn about x (0), y (1) or z (2)."""
    sine = math.sin(angle / 2)
    return sine * (axis == 0), sine * (axis == 1), sine * (axis == 2), math.cos(angle / 2)


def box(center: Point, size: Point, color: Rgb, pattern: Pattern = Pattern.PLAIN, turn: Quaternion = UPRIGHT) -> Row:
    """A box about its centre."""
    return Shape.BOX, pattern, True, 0, center, turn, (size[0] / 2, size[1] / 2, size[2] / 2), color


def block(base: Point, size: Point, color: Rgb, pattern: Pattern = Pattern.PLAIN, yaw: float = 0.0) -> Row:
    """A box standing on the centre of its base."""
    return box((base[0], base[1], base[2] + size[2] / 2), size, color, pattern, about(2, yaw))


def paint(base: Point, size: Point, color: Rgb, pattern: Pattern = Pattern.PLAIN, yaw: float = 0.0) -> Row:
    """A rectangle of paint on a level surface."""
    half_size = (size[0] / 2, size[1] / 2, PAINT_THICKNESS / 2)
    return Shape.BOX, pattern, False, 0, (base[0], base[1], base[2] + half_size[2]), about(2, yaw), half_size, color


def disc(base: Point, radius: float, height: float, color: Rgb, pattern: Pattern = Pattern.PLAIN) -> Row:
    """An upright cylinder standing on the centre of its base."""
    center = (base[0], base[1], base[2] + height / 2)
    return Shape.CYLINDER, pattern, True, 0, center, UPRIGHT, (radius, radius, height / 2), color


def ball(center: Point, radius: float, color: Rgb, pattern: Pattern = Pattern.PLAIN) -> Row:
    """A sphere."""
    return Shape.SPHERE, pattern, True, 0, center, UPRIGHT, (radius, radius, radius), color


def rod(
    start: Point, end: Point, radius: float, color: Rgb, pattern: Pattern = Pattern.PLAIN, shape: Shape = Shape.CYLINDER
) -> Row:
    """A cylinder, capsule or square bar between two points."""
    dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    center = (start[0] + dx / 2, start[1] + dy / 2, start[2] + dz / 2)
    length = math.hypot(dx, dy, dz)
    if dz < 0:  # the shapes are symmetric, and the half-way quaternion is singular straight down
        dx, dy, dz = -dx, -dy, -dz
    norm = math.hypot(dx, dy, length + dz)
    turn = (-dy / norm, dx / norm, 0.0, (length + dz) / norm)
    return shape, pattern, True, 0, center, turn, (radius, radius, length / 2), color


def limb(start: Point, end: Point, radius: float, color: Rgb, pattern: Pattern = Pattern.PLAIN) -> Row:
    """A capsule whose caps are centred on two points."""
    return rod(start, end, radius, color, pattern, Shape.CAPSULE)


def bar(start: Point, end: Point, width: float, color: Rgb, pattern: Pattern = Pattern.METAL) -> Row:
    """A square bar between two points."""
    return rod(start, end, width / 2, color, pattern, Shape.BOX)


def stretch(rows: Iterable[Row], across: float, up: float) -> list[Row]:
    """The rows made wider and taller about the origin. Exact for equal factors; round parts stay round."""
    stretched = []
    for shape, pattern, solid, owner, (x, y, z), turn, half, color in rows:
        upright = 1 - 2 * (turn[0] ** 2 + turn[1] ** 2) > 0.7 and shape != Shape.SPHERE
        size = (half[0] * across, half[1] * across, half[2] * (up if upright else across))
        stretched.append((shape, pattern, solid, owner, (x * across, y * across, z * up), turn, size, color))
    return stretched
