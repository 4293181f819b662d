"""Props at their true sizes, in several shapes and states of wear."""

from dataclasses import replace
from functools import cache

import numpy as np

from flyproof.core.errors import unknown_name
from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import PROPS, Rgb
from flyproof.scenarios.world.props import Prop, assemble, make_prop, rgb_of
from flyproof.scenarios.world.varied.shapes import SHAPES

# For each finish: how much of the colour is left, how far it has faded to grey, and its drift in red, green and blue.
_FINISHES = (
    (1.0, 0.0, (0.0, 0.0, 0.0)),
    (0.92, 0.08, (0.02, 0.0, -0.02)),
    (0.86, 0.04, (-0.02, 0.01, 0.02)),
    (0.97, 0.16, (0.0, 0.01, 0.0)),
)
FINISHES = len(_FINISHES)


def _finished(color: str, finish: int) -> Rgb:
    left, faded, drift = _FINISHES[finish]
    rgb = np.array(rgb_of(color))
    if color in ("white", "yellow"):  # darkened, they would be grey and olive
        left = max(left, 0.95)
    red, green, blue = (left * (rgb + faded * (rgb.max() - rgb)) + np.multiply(drift, np.ptp(rgb))).clip(0, 1).tolist()
    return red, green, blue


@cache
def make_shaped(kind: str, color: str, shape: str, finish: int = 0) -> Prop:
    """A prop in one of its kind's `SHAPES`. Finish 0 is new, and the others are faded, dirty and chipped."""
    if kind not in PROPS:
        raise unknown_name("prop", kind, PROPS)
    if kind not in SHAPES:  # pads, hoops and gates are made to measure
        return make_prop(kind, color)
    if shape not in SHAPES[kind]:
        raise unknown_name(f"shape of {kind}", shape, SHAPES[kind])
    rows = SHAPES[kind][shape](_finished(color, finish))
    if finish:
        rows = [
            (row[0], Pattern.WORN if row[1] in (Pattern.PLAIN, Pattern.METAL) else row[1], *row[2:]) for row in rows
        ]
    return replace(assemble(kind, rows), traits={"color": color, "shape": shape})
