"""What stands or hangs across an aisle. Each fills a rectangle in the plane x = 0, so that nothing fits through."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world import Prop
from flyproof.scenarios.world.parts import CARDBOARD, DARK_STEEL, STEEL, TIMBER, Row, bar, block, box, rod
from flyproof.scenarios.world.props import assemble

Style = Literal["pallets", "poles", "fence", "chains", "banner", "net"]
PITCH = 0.2  # m between uprights, at most
TARPAULIN = (0.55, 0.6, 0.58)
ROPE = (0.75, 0.7, 0.55)


class Panel(NamedTuple):
    """The part of an aisle's cross-section that a barrier fills."""

    right: float  # m to the left of the centre line, so negative on the right
    left: float
    bottom: float
    top: float


def _uprights(span: Panel, radius: float, color: tuple[float, float, float]) -> list[Row]:
    count = int(np.ceil((span.left - span.right) / PITCH)) + 1
    places = np.linspace(span.right + radius, span.left - radius, count).tolist()
    return [rod((0, y, span.bottom), (0, y, span.top), radius, color, Pattern.METAL) for y in places]


def _rail(span: Panel, z: float, width: float, color: tuple[float, float, float] = DARK_STEEL) -> Row:
    return bar((0, span.right, z), (0, span.left, z), width, color)


def pallets(span: Panel) -> list[Row]:
    middle, width, tier = (span.right + span.left) / 2, span.left - span.right, span.top / 2
    return [
        row
        for z in (0.0, tier)
        for row in (
            block((0, middle, z), (0.8, width, 0.14), TIMBER, Pattern.PALLET),
            block((0, middle, z + 0.14), (0.76, width, tier - 0.14), CARDBOARD, Pattern.CARTONS),
        )
    ]


def poles(span: Panel) -> list[Row]:
    return [*_uprights(span, 0.02, STEEL), _rail(span, 0.04, 0.08)]


def fence(span: Panel) -> list[Row]:
    rails = [_rail(span, z, 0.03) for z in np.linspace(0.15, span.top - 0.015, 6).tolist()]
    return [*_uprights(span, 0.015, DARK_STEEL), *rails]


def chains(span: Panel) -> list[Row]:
    return [*_uprights(span, 0.018, STEEL), _rail(span, span.top, 0.08)]


def banner(span: Panel) -> list[Row]:
    middle = (0, (span.right + span.left) / 2, (span.bottom + span.top) / 2)
    cloth = box(middle, (0.02, span.left - span.right, span.top - span.bottom), TARPAULIN, Pattern.FABRIC)
    return [cloth, _rail(span, span.top, 0.06), _rail(span, span.bottom + 0.02, 0.04)]


def net(span: Panel) -> list[Row]:
    cords = [_rail(span, z, 0.025, ROPE) for z in np.linspace(0.1, span.top - 0.015, 7).tolist()]
    return [*_uprights(span, 0.014, ROPE), *cords]


class Barrier(NamedTuple):
    """One style."""

    rows: Callable[[Panel], list[Row]]
    passed: Literal["beside", "under", "over"]
    words: str  # a template that completes "behind the ..."


BARRIERS: dict[Style, Barrier] = {
    "pallets": Barrier(pallets, "beside", "(pallets|stacked pallets)"),
    "poles": Barrier(poles, "beside", "poles"),
    "fence": Barrier(fence, "beside", "fence"),
    "chains": Barrier(chains, "under", "(chains|hanging chains)"),
    "banner": Barrier(banner, "under", "(hanging sheet|tarpaulin)"),
    "net": Barrier(net, "over", "net"),
}


def make_barrier(style: Style, span: Panel) -> Prop:
    return assemble("barrier", BARRIERS[style].rows(span), {"name": f"of {style}" if style.endswith("s") else style})
