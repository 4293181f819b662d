"""What jobs lay on the floor: a vehicle's pad, and the stripes of a no-fly zone."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from flyproof.scenarios.checks.added.zones import NoFlyRule
from flyproof.scenarios.planning.limits import NoFlyZone
from flyproof.scenarios.scene import Decal
from flyproof.scenarios.world import Prop, print_sign
from flyproof.scenarios.world.parts import DARK_STEEL, SAFETY_YELLOW, WHITE, Row, block, pack, paint
from flyproof.scenarios.world.props import assemble, rgb_of

DOCK_TOP = 0.03
STRIPE, EDGE = 0.22, 0.12  # m across
MOST_STRIPES = 60
LIFT = 0.002  # m above the building's own floor paint
ZONE = "no_fly_zone"  # its kind, in the scene


def make_dock(half: float) -> Prop:
    """A square pad with a white mark at its centre, and an arrow along its x axis."""
    top = DOCK_TOP
    rows = [block((0, 0, 0), (2 * half, 2 * half, top), DARK_STEEL), paint((0, 0, top), (0.2, 0.2), WHITE)]
    for side in (-1, 1):
        rows += [
            paint((0, side * (half - 0.04), top), (2 * half, 0.08), SAFETY_YELLOW),
            paint((side * (half - 0.04), 0, top), (0.08, 2 * half - 0.16), SAFETY_YELLOW),
            paint((half - 0.21, side * 0.085, top), (0.28, 0.06), WHITE, yaw=-side * math.pi / 4),
        ]
    return replace(assemble("dock", rows), surface_radius=half)


def mark_zone(rule: NoFlyRule) -> tuple[Prop, tuple[float, float]]:
    """Red stripes and a border over a zone's floor, with NO FLY in print; and the place to lay them, unturned."""
    ring = _outline(rule)
    middle = complex(ring[:-1].mean())
    ring = ring - middle
    rows = [_stroke(one, other, EDGE, LIFT + 0.001) for one, other in pairwise(ring.tolist()) if one != other]
    slant = np.exp(1j * math.pi / 4)
    turned = ring / slant
    low, high = turned.imag.min(), turned.imag.max()
    for level in np.arange(low + STRIPE, high, max(2.5 * STRIPE, (high - low) / MOST_STRIPES)):
        cut = [(a, b) for a, b in pairwise(turned.tolist()) if (a.imag > level) != (b.imag > level)]
        ends = sorted(a.real + (b - a).real * (level - a.imag) / (b - a).imag for a, b in cut)
        for first, last in zip(ends[::2], ends[1::2], strict=True):
            if last - first > 2 * STRIPE:  # its square ends stay inside the border
                ends_ = (complex(first + STRIPE / 2, level), complex(last - STRIPE / 2, level))
                rows.append(_stroke(ends_[0] * slant, ends_[1] * slant, STRIPE, LIFT))
    face_up = (0.0, -math.sqrt(0.5), 0.0, math.sqrt(0.5))
    sign = Decal(0, (0.0, 0.0, 0.009), face_up, (1.2, 0.5), print_sign("NO FLY", rgb_of("red"), WHITE, 2.4), "NO FLY")
    return Prop(ZONE, pack(rows), float(np.abs(ring).max()), 0.0, decals=(sign,)), (middle.real, middle.imag)


def _outline(rule: NoFlyRule) -> np.ndarray:
    """Closed, as complex numbers."""
    if rule.center is not None and rule.radius is not None:
        return complex(*rule.center) + rule.radius * np.exp(1j * np.linspace(0, math.tau, 25))
    corners = NoFlyZone.of(rule).corners
    return np.array([complex(*corner) for corner in (*corners, corners[0])])


def _stroke(start: complex, end: complex, width: float, z: float) -> Row:
    middle, yaw = (start + end) / 2, float(np.angle(end - start))
    return paint((middle.real, middle.imag, z), (abs(end - start), width), rgb_of("red"), yaw=yaw)
